#include "input/packed/unpacker.h"

enum { PIECE_MOST = 64 << 10 };

size_t unpacker_catch_up(struct unpacker *unpacker)
{
    struct stream *packed = unpacker->packed;
    int64_t consumed = libarchive.filter_bytes(unpacker->archive, -1);
    if (consumed > (int64_t)stream_position(packed))
        packed->at = (size_t)consumed - packed->dropped;
    return stream_position(packed);
}

static la_ssize_t supply(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    struct unpacker *unpacker = context;
    struct stream *packed = unpacker->packed;
    size_t ahead = unpacker->given - unpacker_catch_up(unpacker);
    if (stream_peek(packed, ahead) == STREAM_END)
        return packed->failed ? -1 : 0;
    size_t size = (size_t)number_min((int64_t)(stream_available(packed) - ahead), PIECE_MOST);
    unpacker->piece.size = 0;
    buffer_append(&unpacker->piece, packed->data + packed->at + ahead, size);
    unpacker->given += size;
    *block = unpacker->piece.data;
    return (la_ssize_t)size;
}

bool unpacker_begin(struct unpacker *unpacker, struct input_file *file, struct stream *stream,
                    const char *filter, const char *const *formats)
{
    *unpacker = (struct unpacker){.file = file, .packed = stream};
    if (!libarchive_load(file))
        return false;
    unpacker->archive = libarchive.read_new();
    if (!unpacker->archive)
        memory_exhausted();
    for (; *formats; formats++)
        if (!libarchive_support(file, unpacker->archive, "format", *formats))
            return false;
    return !filter || libarchive_support(file, unpacker->archive, "filter", filter);
}

void unpacker_end(struct unpacker *unpacker)
{
    if (unpacker->archive)
        libarchive.read_free(unpacker->archive);
    buffer_free(&unpacker->piece);
}

bool unpacker_open(struct unpacker *unpacker)
{
    return libarchive.read_open(unpacker->archive, unpacker, NULL, supply, NULL) == ARCHIVE_OK &&
           !unpacker->packed->failed;
}

bool unpacker_fail(struct unpacker *unpacker)
{
    const char *detail = libarchive.error_string(unpacker->archive);
    /* libarchive gives up by itself on a deep enough stack. */
    if (detail && strstr(detail, "too many filters"))
        return packed_fail_layers(unpacker->file);
    return packed_fail(unpacker->file, unpacker->packed, detail);
}

/* A name that the locale cannot spell, or permissions. Other warnings tell of skipped headers. */
static bool is_harmless(const char *warning)
{
    return warning && (strstr(warning, "convert") || strcasestr(warning, "acl") ||
                       strcasestr(warning, "xattr"));
}

int unpacker_next(struct unpacker *unpacker)
{
    struct archive_entry *entry;
    int status = libarchive.read_next_header(unpacker->archive, &entry);
    if (status == ARCHIVE_WARN && is_harmless(libarchive.error_string(unpacker->archive)))
        status = ARCHIVE_OK;
    if (unpacker->packed->failed || (status != ARCHIVE_OK && status != ARCHIVE_EOF)) {
        unpacker_fail(unpacker);
        return -1;
    }
    if (status == ARCHIVE_EOF)
        return 0;
    const char *path = libarchive.entry_pathname(entry);
    if (!path)
        path = text_or(libarchive.entry_pathname_utf8(entry), "?");
    unpacker->name = path;
    unpacker->target = libarchive.entry_symlink(entry);
    unpacker->path = libarchive.entry_filetype(entry) == AE_IFREG ? path : NULL;
    return 1;
}

ssize_t unpacker_read(void *source, char *into, size_t room, struct error *error)
{
    (void)error;
    struct unpacker *unpacker = source;
    la_ssize_t count = libarchive.read_data(unpacker->archive, into, room);
    if (count >= 0 && !unpacker->packed->failed)
        return count;
    unpacker_fail(unpacker);
    return -1;
}
