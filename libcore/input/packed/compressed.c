/* The compressions that libarchive undoes. It verifies their checksums, but takes a damaged header
 * after the first member for the end. */
#include "input/packed/unpacker.h"

struct decompressor {
    struct unpacker unpacker;
    bool empty;
    bool has_end; /* compress(1) has none: it runs to the last byte */
};

static ssize_t read_decompressed(void *source, char *into, size_t room, struct error *error)
{
    struct decompressor *decompressor = source;
    struct unpacker *unpacker = &decompressor->unpacker;
    ssize_t count = decompressor->empty ? 0 : unpacker_read(unpacker, into, room, error);
    if (count != 0 || !decompressor->has_end)
        return count;
    unpacker_catch_up(unpacker);
    return packed_expect_end(unpacker->file, unpacker->packed) ? 0 : -1;
}

static bool read_contents(struct decompressor *decompressor)
{
    struct unpacker *unpacker = &decompressor->unpacker;
    if (!unpacker_open(unpacker))
        return unpacker_fail(unpacker);
    /* The last filter is the plain read. */
    int layers = libarchive.filter_count(unpacker->archive) - 1;
    if (layers == 0)
        return packed_fail(unpacker->file, unpacker->packed, "its header is not valid");
    int found = unpacker_next(unpacker);
    decompressor->empty = found == 0;
    struct stream inner = {
        .read = read_decompressed, .source = decompressor, .error = unpacker->packed->error};
    return found >= 0 && packed_read_contents(unpacker->file, layers, &inner);
}

bool compressed_read(struct input_file *file, struct stream *stream, const char *filter)
{
    static const char *const formats[] = {"empty", "raw", NULL};
    struct decompressor decompressor = {.has_end = !text_equal(filter, "compress")};
    bool done = unpacker_begin(&decompressor.unpacker, file, stream, filter, formats) &&
                read_contents(&decompressor);
    unpacker_end(&decompressor.unpacker);
    return done;
}
