/* tar and cpio, and binary data that is no archive at all. */
#include "input/packed/links.h"
#include "input/packed/unpacker.h"

#include <stdlib.h>

/* A header of `cpio -H crc` ends in the sum of its member's bytes, which libarchive ignores. */
#define SUMMED_MAGIC "070702"
enum { SUM_AT = 102, SUM_DIGITS = 8 };

struct sum {
    struct unpacker *unpacker;
    bool stated;
    uint32_t left; /* the stated sum, less the bytes so far */
};

/* From the header that the stream is at. */
static struct sum peek_sum(struct unpacker *unpacker)
{
    struct sum sum = {.unpacker = unpacker};
    unpacker_catch_up(unpacker);
    if (!stream_starts(unpacker->packed, SUMMED_MAGIC))
        return sum;
    char digits[SUM_DIGITS + 1];
    stream_copy_line(unpacker->packed, SUM_AT, digits, sizeof digits);
    sum.stated = true;
    sum.left = (uint32_t)strtoul(digits, NULL, 16);
    return sum;
}

static ssize_t read_summed(void *source, char *into, size_t room, struct error *error)
{
    struct sum *sum = source;
    ssize_t count = unpacker_read(sum->unpacker, into, room, error);
    for (ssize_t i = 0; sum->stated && i < count; i++)
        sum->left -= (unsigned char)into[i];
    return count;
}

/* Leaves the stream at the next header. */
static bool read_member(struct sum *sum)
{
    struct unpacker *unpacker = sum->unpacker;
    struct input_file *file = unpacker->file;
    struct stream inner = {.read = read_summed, .source = sum, .error = file->reading->error};
    if (!packed_read_member(file, unpacker->path, &inner))
        return false;
    if (sum->stated && sum->left != 0 && unpacker->path &&
        (libarchive.format(unpacker->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_CPIO)
        return packed_fail(file, unpacker->packed, "a member's checksum is wrong");
    return libarchive.read_data_skip(unpacker->archive) == ARCHIVE_OK || unpacker_fail(unpacker);
}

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

static bool read_entries(struct unpacker *unpacker, struct links *links)
{
    struct input_file *file = unpacker->file;
    libarchive.read_set_format_option(unpacker->archive, "tar", "read_concatenated_archives", "1");
    if (!unpacker_open(unpacker))
        return refuse_binary(file, unpacker->packed);
    struct sum sum = peek_sum(unpacker);
    int found = unpacker_next(unpacker);
    /* Zeros are an empty tar, and also what a crash leaves of any file. */
    if (found == 0 && !file_is_named_packed(file))
        return refuse_binary(file, unpacker->packed);
    if (found == 0)
        file_note_empty(file);
    for (; found > 0; found = unpacker_next(unpacker)) {
        links_add(links, file, unpacker->name, unpacker->target);
        if (!read_member(&sum))
            return false;
        sum = peek_sum(unpacker);
    }
    return found == 0 && check_end(unpacker) && links_check(links, file);
}

bool tar_read(struct input_file *file, struct stream *stream)
{
    static const char *const formats[] = {"tar", "cpio", NULL};
    struct unpacker unpacker;
    struct links links = {0};
    bool done =
        unpacker_begin(&unpacker, file, stream, NULL, formats) && read_entries(&unpacker, &links);
    arena_free(&links.arena);
    unpacker_end(&unpacker);
    return done;
}
