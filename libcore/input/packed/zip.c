/* A zip's members in the order of the stream. libarchive unpacks each, and never sees the
 * directory; so what it read is noted here, and compared with that. */
#include "input/packed/unpacker.h"
#include "input/packed/zip_directory.h"

enum { MARKER_BYTES = 4 };

struct zip {
    struct unpacker unpacker;
    struct arena arena;
    struct zip_members members;
    size_t ahead; /* from the stream's `at` to the next header */
    /* Of the current member's data so far. */
    uint64_t size;
    uint32_t crc;
};

static ssize_t read_counted(void *source, char *into, size_t room, struct error *error)
{
    struct zip *zip = source;
    ssize_t count = unpacker_read(&zip->unpacker, into, room, error);
    if (count > 0) {
        zip->size += (uint64_t)count;
        zip->crc = (uint32_t)zlib.crc32(zip->crc, (Bytef *)into, (uInt)count);
    }
    return count;
}

static bool at_header(struct stream *stream, size_t from)
{
    return stream_has(stream, from, "PK\3\4");
}

/* libarchive leaves the descriptor of a folder unread. */
static size_t find_next(struct stream *stream, const struct zip_member *member)
{
    for (size_t from = 0; member->flags & ZIP_HAS_DESCRIPTOR && from <= ZIP_DESCRIPTOR_MOST;
         from += 4)
        if (at_header(stream, from) || stream_has(stream, from, "PK\1\2"))
            return from;
    return 0;
}

static bool read_data(struct zip *zip, struct zip_member *member)
{
    struct unpacker *unpacker = &zip->unpacker;
    struct stream inner = {.read = read_counted, .source = zip, .error = unpacker->packed->error};
    zip->size = 0;
    zip->crc = 0;
    if (!packed_read_member(unpacker->file, unpacker->path, &inner))
        return false;
    if (member->flags & ZIP_HAS_DESCRIPTOR) {
        member->size = zip->size;
        member->crc = zip->crc;
    } else if (unpacker->path && (member->size != zip->size || member->crc != zip->crc)) {
        return packed_fail(unpacker->file, unpacker->packed, "a member is not as its header says");
    }
    return libarchive.read_data_skip(unpacker->archive) == ARCHIVE_OK || unpacker_fail(unpacker);
}

static bool read_member(struct zip *zip)
{
    struct unpacker *unpacker = &zip->unpacker;
    struct zip_member *member = LIST_PUSH(&zip->arena, &zip->members);
    size_t header_size = zip_peek_header(unpacker->packed, zip->ahead, member);
    int found = header_size ? unpacker_next(unpacker) : 0;
    if (found == 0)
        return packed_fail(unpacker->file, unpacker->packed, "a member's header is not valid");
    if (found < 0 || !read_data(zip, member))
        return false;
    size_t end = unpacker_catch_up(unpacker);
    zip->ahead = find_next(unpacker->packed, member);
    member->span = end + zip->ahead - member->offset - header_size;
    return true;
}

static bool read_members(struct zip *zip)
{
    struct unpacker *unpacker = &zip->unpacker;
    struct stream *stream = unpacker->packed;
    if (!unpacker_open(unpacker))
        return unpacker_fail(unpacker);
    /* The mark of an archive that was to be split, and needed only one part. */
    if (stream_starts(stream, "PK00") || stream_starts(stream, "PK\7\10"))
        zip->ahead = MARKER_BYTES;
    while (at_header(stream, zip->ahead))
        if (!read_member(zip))
            return false;
    stream->at += zip->ahead;
    const char *fault = zip_check_directory(stream, &zip->members);
    return fault ? packed_fail(unpacker->file, stream, fault)
                 : packed_expect_end(unpacker->file, stream);
}

bool zip_read(struct input_file *file, struct stream *stream)
{
    static const char *const formats[] = {"zip_streamable", NULL};
    struct zip zip = {0};
    bool done = unpacker_begin(&zip.unpacker, file, stream, NULL, formats) && zlib_load(file) &&
                read_members(&zip);
    unpacker_end(&zip.unpacker);
    arena_free(&zip.arena);
    return done;
}
