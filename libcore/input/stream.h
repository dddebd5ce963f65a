/* A window on bytes that arrive in order: from a file, a pipe, an archive or a converter.
 *
 * The reader moves `at` past what it no longer needs. Nothing here waits for a byte that was not
 * asked for, so a client may write one request and wait for its answer.
 */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include "base/base.h"

#include <stddef.h>
#include <sys/types.h>

#define STREAM_BOM "\xef\xbb\xbf"

enum {
    STREAM_END = -1,     /* no such byte: the stream has ended or failed */
    STREAM_PADDING = 64, /* bytes past `size` that may be loaded, and mean nothing */
};

/* Set the first three members; the others start at zero. */
struct stream {
    /* Returns the count, 0 at the end, or -1 with the error set. */
    ssize_t (*read)(void *source, char *into, size_t room, struct error *error);
    void *source;
    struct error *error;

    char *data;
    size_t at;
    size_t size;
    size_t capacity;
    size_t step;    /* the size of the next read */
    size_t dropped; /* bytes that came before `data` */
    size_t counted; /* the offset before which there are `newlines` */
    long newlines;
    bool ended;
    bool failed;
};

/* A `read` whose source is a struct slice, which it uses up. */
ssize_t stream_read_slice(void *source, char *into, size_t room, struct error *error);

/* Drops what lies before `at`, which becomes 0, and reads once. False if nothing more came. */
bool stream_fill(struct stream *stream);
/* Whether these bytes lie `from` ahead of `at`. Reads no further than the first that differs. */
bool stream_has(struct stream *stream, size_t from, const char *text);
/* The line that starts `from` bytes ahead of `at`, or as much as fits with a NUL. Gives its length.
 */
size_t stream_copy_line(struct stream *stream, size_t from, char *line, size_t room);
/* The line of an offset in the window. Cheap near the offset that was asked about last. */
long stream_line(struct stream *stream, size_t offset);
void stream_free(struct stream *stream);

long stream_count_newlines(const char *text, size_t size);

static inline size_t stream_available(const struct stream *stream)
{
    return stream->size - stream->at;
}

static inline bool stream_starts(struct stream *stream, const char *prefix)
{
    return stream_has(stream, 0, prefix);
}

/* How many bytes came before `at`. */
static inline size_t stream_position(const struct stream *stream)
{
    return stream->dropped + stream->at;
}

/* The byte `ahead` of `at`, or STREAM_END. */
static inline int stream_peek(struct stream *stream, size_t ahead)
{
    while (ahead >= stream_available(stream)) {
        if (!stream_fill(stream))
            return STREAM_END;
    }
    return (unsigned char)stream->data[stream->at + ahead];
}

#endif
