#include "input/layers.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>

#ifndef LIBARCHIVE_SONAME
#define LIBARCHIVE_SONAME "libarchive.so.13"
#endif

#define FUNCTIONS(X)                                                                               \
    X(read_new)                                                                                    \
    X(read_free)                                                                                   \
    X(read_open)                                                                                   \
    X(read_next_header)                                                                            \
    X(read_data)                                                                                   \
    X(read_header_position)                                                                        \
    X(read_set_format_option)                                                                      \
    X(error_string)                                                                                \
    X(format)                                                                                      \
    X(filter_count) X(filter_bytes) X(entry_filetype) X(entry_pathname) X(entry_pathname_utf8)

typedef int support_function(struct archive *);

/* Not all that libarchive has: some filters run programs, mtree opens the files that it names, and
 * lzma has no magic number, so that other binary files pass for it. */
static const char *const supports[] = {
    "archive_read_support_filter_gzip",
    "archive_read_support_filter_zstd",
    "archive_read_support_filter_xz",
    "archive_read_support_filter_bzip2",
    "archive_read_support_filter_lz4",
    "archive_read_support_filter_lzip",
    "archive_read_support_filter_compress",
    "archive_read_support_format_tar",
    "archive_read_support_format_zip_streamable",
    "archive_read_support_format_cpio",
    "archive_read_support_format_empty",
    "archive_read_support_format_raw",
};

static struct {
#define DECLARE(name) __typeof__(archive_##name) *name;
    FUNCTIONS(DECLARE)
#undef DECLARE
    support_function *supports[COUNT_OF(supports)];
    bool loaded;
} library;

/* A library that was built without a filter warns, and would run a program in its place. */
static support_function *find_support(void *handle, const char *name)
{
    support_function *support = (support_function *)dlsym(handle, name);
    struct archive *trial = library.read_new();
    if (!trial)
        memory_exhausted();
    bool built_in = support && support(trial) == ARCHIVE_OK;
    library.read_free(trial);
    return built_in ? support : NULL;
}

static bool load_library(struct input_file *file)
{
    if (library.loaded)
        return true;
    void *handle = dlopen(LIBARCHIVE_SONAME, RTLD_LAZY);
    bool found = handle != NULL;
#define FIND(name)                                                                                 \
    found = found && (library.name = (__typeof__(library.name))dlsym(handle, "archive_" #name));
    FUNCTIONS(FIND)
#undef FIND
    if (!found)
        return fail_system(file->reading->error, "%s: archives need libarchive: %s", file->name,
                           dlerror());
    for (size_t i = 0; i < COUNT_OF(supports); i++)
        library.supports[i] = find_support(handle, supports[i]);
    library.loaded = true;
    return true;
}

struct unpacker {
    struct input_file *file;
    struct stream *packed;
    struct archive *archive;
};

static la_ssize_t supply(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    struct stream *packed = context;
    if (stream_peek(packed, 0) == STREAM_END)
        return packed->failed ? -1 : 0;
    size_t size = stream_available(packed);
    *block = packed->data + packed->at;
    packed->at = packed->size;
    return (la_ssize_t)size;
}

static bool fail_layers(struct input_file *file)
{
    return file_fail(file, 0, "archive nesting is deeper than the limit of %d layers",
                     LIMIT_ARCHIVE_NESTING);
}

static bool fail_damaged(struct unpacker *unpacker)
{
    if (unpacker->packed->failed)
        return false;
    const char *detail = library.error_string(unpacker->archive);
    /* libarchive gives up by itself on a deep enough stack. */
    if (detail && strstr(detail, "too many filters"))
        return fail_layers(unpacker->file);
    return file_fail(unpacker->file, 0, "the archive is damaged or cut short%s%s",
                     detail ? ": " : "", text_or(detail, ""));
}

static ssize_t read_unpacked(void *source, char *into, size_t room, struct error *error)
{
    (void)error;
    struct unpacker *unpacker = source;
    la_ssize_t count = library.read_data(unpacker->archive, into, room);
    if (count >= 0 && !unpacker->packed->failed)
        return count;
    fail_damaged(unpacker);
    return -1;
}

static bool read_entry(struct unpacker *unpacker, const char *name, const char *member, int layers)
{
    struct input_reading *reading = unpacker->file->reading;
    struct input_file file = {.reading = reading, .name = name, .member = member, .layers = layers};
    struct stream stream = {.read = read_unpacked, .source = unpacker, .error = reading->error};
    return content_read(&file, &stream);
}

static bool read_member(struct unpacker *unpacker, struct archive_entry *entry, int layers)
{
    const struct input_file *outer = unpacker->file;
    if (library.entry_filetype(entry) != AE_IFREG)
        return true;
    const char *path = library.entry_pathname(entry);
    if (!path)
        path = text_or(library.entry_pathname_utf8(entry), "?");
    while (text_starts(path, "./"))
        path += 2;
    struct arena names = {0};
    const char *name = arena_format(&names, "%s:%s", outer->name, path);
    const char *member = outer->member ? arena_format(&names, "%s/%s", outer->member, path)
                                       : arena_string(&names, path);
    bool done =
        !reading_wants(outer->reading, member) || read_entry(unpacker, name, member, layers);
    arena_free(&names);
    return done;
}

static bool refuse_binary(struct unpacker *unpacker)
{
    struct input_file *file = unpacker->file;
    file_refuse(file, 0,
                "this is binary data, not JSON, YAML or an archive; if it is UTF-16 text, "
                "save it as UTF-8");
    return file->passed_over;
}

static int format_of(const struct unpacker *unpacker)
{
    return library.format(unpacker->archive) & ARCHIVE_FORMAT_BASE_MASK;
}

/* libarchive takes a tar that stops between entries for a whole one, but reads no end marker. */
static bool check_end(struct unpacker *unpacker)
{
    struct archive *archive = unpacker->archive;
    if (format_of(unpacker) == ARCHIVE_FORMAT_EMPTY)
        file_note_empty(unpacker->file);
    if (format_of(unpacker) == ARCHIVE_FORMAT_TAR &&
        library.filter_bytes(archive, 0) == library.read_header_position(archive))
        return file_fail(unpacker->file, 0, "the archive is cut short: it has no end marker");
    return true;
}

static bool read_entries(struct unpacker *unpacker)
{
    struct input_file *file = unpacker->file;
    /* The last filter is the plain read. */
    int filters = library.filter_count(unpacker->archive) - 1;
    for (;;) {
        struct archive_entry *entry;
        int status = library.read_next_header(unpacker->archive, &entry);
        if (unpacker->packed->failed)
            return false;
        if (status == ARCHIVE_EOF)
            return check_end(unpacker);
        /* A warning is about a name that the locale cannot spell. */
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_damaged(unpacker);
        bool raw = format_of(unpacker) == ARCHIVE_FORMAT_RAW;
        int layers = file->layers + filters + !raw;
        if (raw && filters == 0)
            return refuse_binary(unpacker);
        if (layers > LIMIT_ARCHIVE_NESTING)
            return fail_layers(file);
        if (raw)
            return read_entry(unpacker, file->name, file->member, layers);
        if (!read_member(unpacker, entry, layers))
            return false;
    }
}

bool unpack_read(struct input_file *file, struct stream *stream)
{
    if (!load_library(file))
        return false;
    struct unpacker unpacker = {file, stream, library.read_new()};
    if (!unpacker.archive)
        memory_exhausted();
    for (size_t i = 0; i < COUNT_OF(supports); i++) {
        if (library.supports[i])
            library.supports[i](unpacker.archive);
    }
    library.read_set_format_option(unpacker.archive, "tar", "read_concatenated_archives", "1");
    bool done = library.read_open(unpacker.archive, stream, NULL, supply, NULL) == ARCHIVE_OK
                    ? read_entries(&unpacker)
                    : fail_damaged(&unpacker);
    library.read_free(unpacker.archive);
    return done;
}
