/* Input from memory, in pieces of a chosen size, and the JSON reader held against jansson.
 * The fuzzers use it too. */
#ifndef UNIT_BYTES_H
#define UNIT_BYTES_H

#include "input/build.h"
#include "input/embedded.h"
#include "input/layers.h"

#include <stdlib.h>

struct bytes {
    struct slice left;
    size_t piece;
    struct input_report report;
    struct input_reading reading;
    struct input_file file;
    struct stream stream;
};

static inline ssize_t bytes_supply(void *source, char *into, size_t room, struct error *error)
{
    (void)error;
    struct bytes *bytes = source;
    size_t size = bytes->left.size < bytes->piece ? bytes->left.size : bytes->piece;
    size = size < room ? size : room;
    memcpy(into, bytes->left.data, size);
    bytes->left = (struct slice){(const char *)bytes->left.data + size, bytes->left.size - size};
    return (ssize_t)size;
}

static inline void bytes_open(struct bytes *bytes, struct slice text, size_t piece,
                              const struct input_handler *handler, struct error *error)
{
    *bytes = (struct bytes){
        .left = text,
        .piece = piece,
        .reading = {.handler = handler, .report = &bytes->report, .error = error},
        .file = {.reading = &bytes->reading, .name = "in"},
        .stream = {.read = bytes_supply, .source = bytes, .error = error},
    };
}

static inline void bytes_close(struct bytes *bytes)
{
    stream_free(&bytes->stream);
    arena_free(&bytes->reading.values);
}

/* As input_read() would read a file named "in". */
static inline bool bytes_read(struct slice text, size_t piece, const struct input_handler *handler,
                              struct error *error)
{
    struct bytes bytes;
    bytes_open(&bytes, text, piece, handler, error);
    bool done = content_read(&bytes.file, &bytes.stream);
    bytes_close(&bytes);
    return done;
}

/* jansson refuses some JSON that is well formed, which then says nothing about ours. */
static inline bool bytes_beyond_jansson(const json_error_t *error)
{
    enum json_error_code code = json_error_code(error);
    return code == json_error_invalid_utf8 || code == json_error_numeric_overflow ||
           code == json_error_null_byte_in_key || code == json_error_stack_overflow ||
           strstr(error->text, "invalid Unicode");
}

static inline bool bytes_same_value(struct arena *arena, const struct tree *a, const json_t *b)
{
    char *second = json_dumps(b, JSON_COMPACT);
    bool same = strcmp(tree_dump(arena, a), second) == 0;
    free(second);
    return same;
}

/* Whether the skipper and the builder agree with jansson on a text that opens with a bracket. */
static inline bool bytes_agree_with_jansson(struct slice text, size_t piece, scan_function *scanner,
                                            bool *valid)
{
    struct error error = {0};
    struct bytes bytes;
    bytes_open(&bytes, text, piece, NULL, &error);
    struct tokens tokens = {.file = &bytes.file, .stream = &bytes.stream, .scanner = scanner};
    tokens_restart(&tokens);
    *valid = tokens_check(&tokens, SPOT_NONE, 0) == CHECK_WHOLE;
    const struct tree *ours =
        *valid ? build_value(&(struct json_builder){&tokens, NULL}, 0, NULL) : NULL;

    json_error_t fault;
    json_t *theirs =
        json_loadb(text.data, text.size, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &fault);
    bool agree = !*valid || bytes_beyond_jansson(&fault);
    if (theirs)
        agree = ours ? bytes_same_value(&bytes.reading.values, ours, theirs)
                     : strstr(error.text, "nesting") != NULL;
    /* jansson passes over a NUL byte that follows a number or a word. */
    if (memchr(text.data, '\0', text.size) && !*valid)
        agree = true;
    json_decref(theirs);
    tokens_free(&tokens);
    bytes_close(&bytes);
    return agree;
}

static inline bool bytes_scan_agrees(struct slice text, size_t piece, scan_function *scanner)
{
    uint32_t size = (uint32_t)text.size;
    char *padded = memcpy(calloc(size + SCAN_BLOCK, 1), text.data, size);
    uint32_t *whole = calloc(size + SCAN_BLOCK, sizeof *whole);
    uint32_t *pieces = calloc(size + SCAN_BLOCK, sizeof *pieces);
    struct json_scan fast = {0};
    struct json_scan portable = {0};
    size_t count = scan_for(CPU_PORTABLE)(&portable, padded, 0, size, whole);
    size_t found = 0;
    for (uint32_t from = 0, to; from < size; from = to) {
        to = size - from < piece ? size : from + (uint32_t)piece;
        found += scanner(&fast, padded, from, to, pieces + found);
    }
    bool agree = found == count && memcmp(whole, pieces, count * sizeof *whole) == 0 &&
                 fast.faulty == portable.faulty && fast.fault == portable.fault;
    free(padded);
    free(whole);
    free(pieces);
    return agree;
}

/* Whether each scan, a piece at a time, finds what the portable one finds in one go. */
static inline bool bytes_scans_agree(struct slice text, size_t piece)
{
    for (enum cpu_level level = CPU_PORTABLE; level <= cpu_level(); level++)
        if (!bytes_scan_agrees(text, piece, scan_for(level)) ||
            !bytes_scan_agrees(text, SIZE_MAX, scan_for(level)))
            return false;
    return true;
}

#endif
