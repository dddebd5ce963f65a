/* zlib and libarchive, each opened when an input first needs it: libarchive would triple the
 * start-up of every command. Their functions are members, named without libarchive's prefix. */
#ifndef INPUT_PACKED_LIBRARIES_H
#define INPUT_PACKED_LIBRARIES_H

#include "input/reading.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#define ZLIB_FUNCTIONS(X) X(inflateInit2_) X(inflate) X(inflateReset) X(inflateEnd) X(crc32)

#define LIBARCHIVE_FUNCTIONS(X)                                                                    \
    X(read_new)                                                                                    \
    X(read_free)                                                                                   \
    X(read_open)                                                                                   \
    X(read_next_header)                                                                            \
    X(read_data)                                                                                   \
    X(read_data_skip)                                                                              \
    X(read_header_position)                                                                        \
    X(read_set_format_option)                                                                      \
    X(error_string)                                                                                \
    X(entry_symlink)                                                                               \
    X(format)                                                                                      \
    X(filter_count) X(filter_bytes) X(entry_filetype) X(entry_pathname) X(entry_pathname_utf8)

extern struct zlib {
#define DECLARE(name) __typeof__(name) *name;
    ZLIB_FUNCTIONS(DECLARE)
#undef DECLARE
    bool loaded;
} zlib;

extern struct libarchive {
#define DECLARE(name) __typeof__(archive_##name) *name;
    LIBARCHIVE_FUNCTIONS(DECLARE)
#undef DECLARE
    void *handle;
} libarchive;

/* A library that is missing is a system error. */
bool zlib_load(struct input_file *file);
bool libarchive_load(struct input_file *file);
/* Switches on a "filter" or a "format" by its name. */
bool libarchive_support(struct input_file *file, struct archive *archive, const char *sort,
                        const char *name);

#endif
