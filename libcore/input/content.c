#include "input/layers.h"
#include "input/packed/packed.h"

#include <errno.h>
#include <iconv.h>

/* Every archive and compressed stream has a control character this early; tar's is the latest. */
enum { SNIFF_MOST = 512, ESCAPE = 0x1b };

struct converter {
    struct input_file *file;
    struct stream *from;
    iconv_t state;
};

static ssize_t read_converted(void *source, char *into, size_t room, struct error *error)
{
    (void)error;
    struct converter *converter = source;
    struct stream *from = converter->from;
    size_t left = room;
    do {
        char *bytes = from->data + from->at;
        size_t size = stream_available(from);
        bool invalid =
            iconv(converter->state, &bytes, &size, &into, &left) == (size_t)-1 && errno == EILSEQ;
        from->at = from->size - size;
        if (left < room)
            return (ssize_t)(room - left);
        if (invalid)
            break;
    } while (stream_fill(from));
    if (from->failed)
        return -1;
    if (stream_available(from) == 0)
        return 0;
    file_fail(converter->file, 0, "the UTF-16 text is damaged or cut short");
    return -1;
}

static bool read_utf16(struct input_file *file, struct stream *stream)
{
    struct converter converter = {file, stream, iconv_open("UTF-8", "UTF-16")};
    if ((intptr_t)converter.state == -1)
        return file_fail(file, 0, "this system cannot read UTF-16; save the file as UTF-8");
    struct stream converted = {
        .read = read_converted, .source = &converter, .error = stream->error};
    bool done = text_read(file, &converted);
    stream_free(&converted);
    iconv_close(converter.state);
    return done;
}

/* Waits for no more than a line, nor for that if the text opens as JSON. */
static bool is_binary(struct stream *stream)
{
    bool enough = stream_starts(stream, "{") || stream_starts(stream, "[");
    if (stream_starts(stream, "{\"") || stream_starts(stream, "{\n"))
        return false;
    for (size_t i = 0; i < SNIFF_MOST && (i < stream_available(stream) || !enough); i++) {
        int byte = stream_peek(stream, i);
        if (byte == STREAM_END)
            break;
        if (byte < '\t' || (byte > '\r' && byte < ' ' && byte != ESCAPE))
            return !logs_start_within(stream, i); /* a log may hold any byte */
        enough |= byte == '\n';
    }
    return false;
}

static bool read_by_content(struct input_file *file, struct stream *stream)
{
    if (stream_peek(stream, 0) == STREAM_END)
        file_note_empty(file);
    if (stream_starts(stream, "\xff\xfe") || stream_starts(stream, "\xfe\xff")) {
        if (stream_peek(stream, 2) != 0 || stream_peek(stream, 3) != 0)
            return read_utf16(file, stream);
        return file_refuse(file, 0, "this is UTF-32; save the file as UTF-8") || file->passed_over;
    }
    if (is_binary(stream))
        return packed_read(file, stream);
    return !stream->failed && text_read(file, stream);
}

bool content_read(struct input_file *file, struct stream *stream)
{
    bool done = read_by_content(file, stream);
    stream_free(stream);
    return done;
}
