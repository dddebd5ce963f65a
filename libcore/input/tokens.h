/* JSON tokens over a stream, checked against the grammar one whole value at a time.
 *
 * Checking notes how many tokens each object and array spans, so that what is not wanted is
 * then skipped in one step, and yet nothing cut or malformed passes for whole.
 */
#ifndef INPUT_TOKENS_H
#define INPUT_TOKENS_H

#include "input/reading.h"
#include "input/scan.h"
#include "input/stream.h"

/* Set `file` and `stream`, and call tokens_restart(). Reading more renumbers the tokens. */
struct tokens {
    struct input_file *file;
    struct stream *stream;
    scan_function *scanner;
    struct json_scan scan;
    size_t scanned; /* the offset that the scan has reached */
    size_t piece;   /* how much it takes next */

    uint32_t *offsets;
    uint32_t *spans; /* at each opening bracket that was checked */
    size_t first;    /* the next token */
    size_t count;
    size_t capacity;

    bool pinned;    /* consumed text stays in the stream, since it may yet be read as YAML */
    bool failed;    /* the error is set */
    bool excessive; /* its cause is the limit of nesting or of bytes */
    bool pruned;    /* the text is prune_object()'s copy */
    int unexpected; /* if its cause is the syntax, the byte at fault; else 0 */
};

/* Forgets all tokens, and scans on from the stream's `at`. */
void tokens_restart(struct tokens *tokens);
void tokens_free(struct tokens *tokens);

/* The first byte of the token `ahead` of the next, or STREAM_END at the end or on failure. */
int tokens_peek(struct tokens *tokens, size_t ahead);
void tokens_consume(struct tokens *tokens, size_t count);
/* Lets the stream drop all up to the bracket that was just consumed. */
void tokens_unpin(struct tokens *tokens);

enum check {
    CHECK_FAILED,
    CHECK_WHOLE,
    CHECK_STREAMED, /* it holds a list or a graph, and must be taken a member at a time */
};

/* Checks the next value, which stands at `spot` inside `depth` brackets. Consumes nothing. */
enum check tokens_check(struct tokens *tokens, enum document_spot spot, int depth);
/* Fails at the token `ahead` of the next, or at the end of the input if there is none. */
bool tokens_fail(struct tokens *tokens, size_t ahead, const char *expected);
long tokens_line(struct tokens *tokens, size_t token);

/* The rest is for tokens of a checked value, by index. */

static inline const char *tokens_text(const struct tokens *tokens, size_t token)
{
    return tokens->stream->data + tokens->offsets[token];
}

static inline size_t tokens_span(const struct tokens *tokens, size_t token)
{
    char first = *tokens_text(tokens, token);
    return first == '{' || first == '[' ? tokens->spans[token] : 1;
}

/* Of a string with its quotes, a number or a word: all up to the blanks before the next token. */
static inline size_t tokens_length(const struct tokens *tokens, size_t token)
{
    const char *start = tokens_text(tokens, token);
    const char *end = tokens_text(tokens, token + 1);
    if (end[-1] == '"')
        return (size_t)(end - start);
    while (end - start > 8 && memcmp(end - 8, "        ", 8) == 0)
        end -= 8;
    while (end[-1] == ' ' || end[-1] == '\n' || end[-1] == '\r' || end[-1] == '\t')
        end--;
    return (size_t)(end - start);
}

#endif
