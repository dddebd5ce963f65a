/* Telling the layers apart, and reading what is inside each to its end. */
#include "input/layers.h"
#include "input/packed/private.h"

enum { ANY = '?', DRAIN_BYTES = 32 << 10 };

#define MAGIC(text) text, sizeof text - 1

static const struct packing {
    const char *magic;
    size_t size;
    bool (*read)(struct input_file *file, struct stream *stream);
    const char *filter;
} packings[] = {
    {MAGIC("\x1f\x8b\x08"), .read = gzip_read},
    {MAGIC("PK\3\4"), .read = zip_read},
    {MAGIC("PK\5\6"), .read = zip_read},
    {MAGIC("PK00PK\3\4"), .read = zip_read},
    {MAGIC("PK\7\10PK\3\4"), .read = zip_read},
    {MAGIC("\x28\xb5\x2f\xfd"), .filter = "zstd"},
    {MAGIC("?\x2a\x4d\x18"), .filter = "zstd"}, /* a skippable frame, as pzstd writes first */
    {MAGIC("\3757zXZ\0"), .filter = "xz"},
    {MAGIC("BZh?1AY&SY"), .filter = "bzip2"},
    {MAGIC("BZh?\x17rE8P\x90"), .filter = "bzip2"},
    {MAGIC("\x04\x22\x4d\x18"), .filter = "lz4"},
    {MAGIC("\x02\x21\x4c\x18"), .filter = "lz4"},
    {MAGIC("LZIP\1"), .filter = "lzip"},
    {MAGIC("\x1f\x9d"), .filter = "compress"},
};

static bool has_magic(struct stream *stream, const char *magic, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (magic[i] != ANY && stream_peek(stream, i) != (unsigned char)magic[i])
            return false;
    return true;
}

static bool read_layer(struct input_file *file, struct stream *stream)
{
    /* AppleDouble: the attributes that macOS keeps beside a file, under its name with ._ before. */
    if (has_magic(stream, MAGIC("\0\5\26\7"))) {
        file->passed_over = true;
        return true;
    }
    for (const struct packing *row = packings; row < packings + COUNT_OF(packings); row++)
        if (has_magic(stream, row->magic, row->size))
            return row->read ? row->read(file, stream) : compressed_read(file, stream, row->filter);
    return tar_read(file, stream);
}

bool packed_read(struct input_file *file, struct stream *stream)
{
    struct input_report *report = file->reading->report;
    bool outer = report->unverified;
    report->unverified = true;
    if (!read_layer(file, stream))
        return false;
    report->unverified = outer;
    return true;
}

/* False on damage within about `most` bytes. */
static bool drain(struct stream *stream, uint64_t most)
{
    char unwanted[DRAIN_BYTES];
    ssize_t count = stream->failed ? -1 : !stream->ended;
    for (uint64_t total = 0; count > 0 && total < most; total += (uint64_t)count)
        count = stream->read(stream->source, unwanted, sizeof unwanted, stream->error);
    return count >= 0;
}

/* Bad syntax may come of damage, which is the better thing to report. But input past a limit may
 * have no end. */
static bool read_inner(struct input_file *file, struct stream *inner)
{
    if (file->layers > LIMIT_ARCHIVE_NESTING)
        return packed_fail_layers(file);
    bool done = content_read(file, inner);
    return drain(inner, done ? UINT64_MAX : LIMIT_OBJECT_BYTES) && done;
}

bool packed_read_contents(struct input_file *file, int layers, struct stream *inner)
{
    file->layers += layers;
    file->decompressed = true;
    return read_inner(file, inner);
}

bool packed_read_member(struct input_file *archive, const char *path, struct stream *inner)
{
    if (!path)
        return drain(inner, UINT64_MAX);
    while (text_starts(path, "./"))
        path += 2;
    struct arena names = {0};
    struct input_file file = {
        .reading = archive->reading,
        .name = arena_format(&names, "%s:%s", archive->name, path),
        .member = archive->member ? arena_format(&names, "%s/%s", archive->member, path)
                                  : arena_string(&names, path),
        .layers = archive->layers + 1,
    };
    bool done = reading_wants(file.reading, file.member) ? read_inner(&file, inner)
                                                         : drain(inner, UINT64_MAX);
    arena_free(&names);
    return done;
}

bool packed_expect_end(struct input_file *file, struct stream *stream)
{
    while (stream_peek(stream, 0) == 0)
        stream->at++;
    return (stream_peek(stream, 0) == STREAM_END && !stream->failed) ||
           packed_fail(file, stream, "other bytes follow its end");
}

bool packed_fail(struct input_file *file, const struct stream *stream, const char *detail)
{
    return !stream->failed && file_fail(file, 0, "the archive is damaged or cut short%s%s",
                                        detail ? ": " : "", text_or(detail, ""));
}

bool packed_fail_layers(struct input_file *file)
{
    return file_fail(file, 0, "archive nesting is deeper than the limit of %d layers",
                     LIMIT_ARCHIVE_NESTING);
}
