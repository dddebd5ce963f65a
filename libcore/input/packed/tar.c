/* tar and cpio, and binary data that is no archive at all. */
#include "input/packed/unpacker.h"

static bool refuse_binary(struct input_file *file, const struct stream *stream)
{
    if (stream->failed || (file->member && file_is_named_packed(file)))
        return packed_fail(file, stream, "it does not begin as its name says");
    file_refuse(file, 0,
                "this is binary data, not JSON, YAML or an archive; if it is UTF-16 text, "
                "save it as UTF-8");
    return file->passed_over;
}

/* libarchive takes a tar that stops between entries for a whole one, but reads no end marker. */
static bool check_end(struct unpacker *unpacker)
{
    struct archive *archive = unpacker->archive;
    int64_t end = (int64_t)unpacker_catch_up(unpacker);
    if ((libarchive.format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
        end == libarchive.read_header_position(archive))
        return packed_fail(unpacker->file, unpacker->packed, "it has no end marker");
    return packed_expect_end(unpacker->file, unpacker->packed);
}

static bool read_entries(struct unpacker *unpacker)
{
    struct input_file *file = unpacker->file;
    libarchive.read_set_format_option(unpacker->archive, "tar", "read_concatenated_archives", "1");
    if (!unpacker_open(unpacker))
        return refuse_binary(file, unpacker->packed);
    int found = unpacker_next(unpacker);
    /* Zeros are an empty tar, and also what a crash leaves of any file. */
    if (found == 0 && !file_is_named_packed(file))
        return refuse_binary(file, unpacker->packed);
    if (found == 0)
        file_note_empty(file);
    for (; found > 0; found = unpacker_next(unpacker)) {
        struct stream inner = {
            .read = unpacker_read, .source = unpacker, .error = file->reading->error};
        if (!packed_read_member(file, unpacker->path, &inner))
            return false;
    }
    return found == 0 && check_end(unpacker);
}

bool tar_read(struct input_file *file, struct stream *stream)
{
    static const char *const formats[] = {"tar", "cpio", NULL};
    struct unpacker unpacker;
    bool done = unpacker_begin(&unpacker, file, stream, NULL, formats) && read_entries(&unpacker);
    unpacker_end(&unpacker);
    return done;
}
