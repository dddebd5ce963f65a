/* gzip through zlib, which verifies the CRC and the length of each member. libarchive does not. */
#include "input/packed/libraries.h"
#include "input/packed/private.h"

enum { GZIP_WRAPPER = 16, PIECE_MOST = 1 << 30 };

struct inflater {
    struct input_file *file;
    struct stream *packed;
    z_stream state;
    bool between; /* a member has ended, and no other has begun */
};

/* Takes what has arrived, and adds to the output. */
static bool inflate_piece(struct inflater *inflater)
{
    struct stream *packed = inflater->packed;
    z_stream *state = &inflater->state;
    bool ended = stream_peek(packed, 0) == STREAM_END;
    uInt size = (uInt)number_min((int64_t)stream_available(packed), PIECE_MOST);
    state->next_in = (Bytef *)packed->data + packed->at;
    state->avail_in = size;
    int status = zlib.inflate(state, Z_NO_FLUSH);
    packed->at += size - state->avail_in;
    if (status == Z_MEM_ERROR)
        memory_exhausted();
    inflater->between = status == Z_STREAM_END;
    return status == Z_OK || inflater->between ||
           packed_fail(inflater->file, packed, ended ? "it ends inside a gzip member" : state->msg);
}

static ssize_t read_inflated(void *source, char *into, size_t room, struct error *error)
{
    (void)error;
    struct inflater *inflater = source;
    z_stream *state = &inflater->state;
    state->next_out = (Bytef *)into;
    state->avail_out = (uInt)room;
    while (state->avail_out == room) {
        if (inflater->between && !stream_starts(inflater->packed, "\x1f\x8b"))
            return packed_expect_end(inflater->file, inflater->packed) ? 0 : -1;
        if (inflater->between)
            zlib.inflateReset(state);
        if (!inflate_piece(inflater))
            return -1;
    }
    return (ssize_t)(room - state->avail_out);
}

bool gzip_read(struct input_file *file, struct stream *stream)
{
    if (!zlib_load(file))
        return false;
    struct inflater inflater = {.file = file, .packed = stream};
    if (zlib.inflateInit2_(&inflater.state, GZIP_WRAPPER + MAX_WBITS, ZLIB_VERSION,
                           sizeof inflater.state) != Z_OK)
        memory_exhausted();
    struct stream inner = {.read = read_inflated, .source = &inflater, .error = stream->error};
    bool done = packed_read_contents(file, 1, &inner);
    zlib.inflateEnd(&inflater.state);
    return done;
}
