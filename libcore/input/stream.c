#include "input/stream.h"

#include <stdlib.h>
#include <string.h>

/* A small input touches little memory, and a large one stays in the processor's cache. */
enum { STEP_LEAST = 8 << 10, STEP_MOST = 256 << 10 };

static void drop_consumed(struct stream *stream)
{
    if (stream->at == 0)
        return;
    stream_line(stream, stream->at);
    memmove(stream->data, stream->data + stream->at, stream_available(stream));
    stream->dropped += stream->at;
    stream->size -= stream->at;
    stream->counted = 0;
    stream->at = 0;
}

bool stream_fill(struct stream *stream)
{
    drop_consumed(stream);
    if (stream->ended)
        return false;
    if (stream->step < STEP_MOST && stream->dropped + stream->size >= stream->step)
        stream->step = stream->step ? stream->step * 2 : STEP_LEAST;
    if (stream->capacity - stream->size < stream->step) {
        stream->capacity = stream->size + stream->size / 2 + stream->step;
        stream->data = memory_resize(stream->data, stream->capacity + STREAM_PADDING, 1);
    }
    ssize_t count =
        stream->read(stream->source, stream->data + stream->size, stream->step, stream->error);
    stream->failed = count < 0;
    stream->ended = count <= 0;
    stream->size += stream->ended ? 0 : (size_t)count;
    memset(stream->data + stream->size, 0, STREAM_PADDING);
    return !stream->ended;
}

bool stream_has(struct stream *stream, size_t from, const char *text)
{
    for (size_t i = 0; text[i]; i++) {
        if (stream_peek(stream, from + i) != (unsigned char)text[i])
            return false;
    }
    return true;
}

size_t stream_copy_line(struct stream *stream, size_t from, char *line, size_t room)
{
    size_t length = 0;
    for (int byte; length + 1 < room && (byte = stream_peek(stream, from + length)) > 0 &&
                   byte != '\n' && byte != '\r';)
        line[length++] = (char)byte;
    line[length] = '\0';
    return length;
}

long stream_count_newlines(const char *text, size_t size)
{
    /* Compilers make vector code of the lanes at -O2. Each counts to what fits a byte. */
    enum { LANES = 64, ROWS_MOST = 255 };
    long count = 0;
    while (size >= LANES) {
        unsigned char lanes[LANES] = {0};
        for (int row = 0; row < ROWS_MOST && size >= LANES; row++, text += LANES, size -= LANES)
#pragma GCC unroll 4
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] += text[lane] == '\n';
        unsigned sum = 0;
        for (int lane = 0; lane < LANES; lane++)
            sum += lanes[lane];
        count += sum;
    }
    for (const char *end = text + size; size && (text = memchr(text, '\n', size)); count++)
        size = (size_t)(end - ++text);
    return count;
}

long stream_line(struct stream *stream, size_t offset)
{
    if (offset > stream->counted)
        stream->newlines +=
            stream_count_newlines(stream->data + stream->counted, offset - stream->counted);
    else if (offset < stream->counted)
        stream->newlines -= stream_count_newlines(stream->data + offset, stream->counted - offset);
    stream->counted = offset;
    return stream->newlines + 1;
}

void stream_free(struct stream *stream)
{
    free(stream->data);
    stream->data = NULL;
}

ssize_t stream_read_slice(void *source, char *into, size_t room, struct error *error)
{
    struct slice *rest = source;
    size_t size = rest->size < room ? rest->size : room;
    (void)error;
    memcpy(into, rest->data, size);
    *rest = (struct slice){(const char *)rest->data + size, rest->size - size};
    return (ssize_t)size;
}
