#include "input/tokens.h"

#include <stdlib.h>

enum {
    /* Pieces start small, since a comment or a log after a value wastes the rest of one. */
    PIECE_LEAST = 512,
    PIECE_MOST = 16 << 10,
    /* A value takes at most five tokens: its key, a colon, two brackets and a comma. */
    TOKENS_MOST = 5 * LIMIT_OBJECT_VALUES + PIECE_MOST,
};

void tokens_restart(struct tokens *tokens)
{
    if (!tokens->scanner)
        tokens->scanner = scan_for(cpu_level());
    tokens->scan = (struct json_scan){0};
    tokens->scanned = tokens->stream->at;
    tokens->piece = PIECE_LEAST;
    tokens->first = 0;
    tokens->count = 0;
}

void tokens_free(struct tokens *tokens)
{
    free(tokens->offsets);
    free(tokens->spans);
}

long tokens_line(struct tokens *tokens, size_t token)
{
    return stream_line(tokens->stream, tokens->offsets[token]);
}

static long current_line(struct tokens *tokens)
{
    if (tokens->first < tokens->count)
        return tokens_line(tokens, tokens->first);
    return stream_line(tokens->stream, tokens->stream->at);
}

static void drop_consumed(struct tokens *tokens)
{
    if (tokens->first == 0)
        return;
    tokens->count -= tokens->first;
    memmove(tokens->offsets, tokens->offsets + tokens->first, tokens->count * sizeof(uint32_t));
    memmove(tokens->spans, tokens->spans + tokens->first, tokens->count * sizeof(uint32_t));
    tokens->first = 0;
}

static bool read_more(struct tokens *tokens)
{
    struct stream *stream = tokens->stream;
    uint32_t shift = (uint32_t)stream->at;
    bool more = stream_fill(stream);
    drop_consumed(tokens);
    for (size_t i = 0; shift && i < tokens->count; i++)
        tokens->offsets[i] -= shift;
    tokens->scanned -= shift;
    tokens->failed = stream->failed;
    return more;
}

static void make_room(struct tokens *tokens, size_t more)
{
    if (tokens->capacity - tokens->count >= more)
        return;
    drop_consumed(tokens);
    if (tokens->capacity - tokens->count >= more)
        return;
    tokens->capacity = tokens->count + tokens->count / 2 + more + more / 2;
    tokens->offsets = memory_resize(tokens->offsets, tokens->capacity, sizeof(uint32_t));
    tokens->spans = memory_resize(tokens->spans, tokens->capacity, sizeof(uint32_t));
}

static bool may_scan(struct tokens *tokens)
{
    struct stream *stream = tokens->stream;
    if (tokens->scan.faulty) {
        char byte = stream->data[tokens->scan.fault];
        const char *cause = "a string has a bad escape";
        if (byte == '\n' || byte == '\r')
            cause = "a string is not closed on its line; was the input cut short?";
        else if ((unsigned char)byte < ' ')
            cause = "a string has a control character";
        tokens->unexpected = '"';
        return file_fail(tokens->file, stream_line(stream, tokens->scan.fault), "invalid JSON: %s",
                         cause);
    }
    tokens->excessive = tokens->scanned - stream->at > LIMIT_OBJECT_BYTES;
    if (tokens->excessive)
        return file_fail_bytes(tokens->file, current_line(tokens));
    if (tokens->count - tokens->first > TOKENS_MOST)
        return file_fail_values(tokens->file, current_line(tokens));
    return true;
}

/* Scans one more piece, which may hold no token. False at the end or on failure. */
static bool scan_more(struct tokens *tokens)
{
    struct stream *stream = tokens->stream;
    tokens->failed = tokens->failed || !may_scan(tokens);
    if (tokens->failed || (tokens->scanned == stream->size && !read_more(tokens)))
        return false;
    size_t size = stream->size - tokens->scanned;
    if (size > tokens->piece)
        size = tokens->piece;
    if (tokens->piece < PIECE_MOST)
        tokens->piece *= 2;
    make_room(tokens, size + SCAN_BLOCK);
    uint32_t from = (uint32_t)tokens->scanned;
    tokens->scanned += size;
    tokens->count += tokens->scanner(&tokens->scan, stream->data, from, (uint32_t)tokens->scanned,
                                     tokens->offsets + tokens->count);
    return true;
}

int tokens_peek(struct tokens *tokens, size_t ahead)
{
    while (tokens->first + ahead >= tokens->count) {
        if (!scan_more(tokens))
            return STREAM_END;
    }
    return (unsigned char)*tokens_text(tokens, tokens->first + ahead);
}

void tokens_consume(struct tokens *tokens, size_t count)
{
    tokens->first += count;
    if (!tokens->pinned)
        tokens->stream->at = tokens->offsets[tokens->first - 1] + 1;
}

void tokens_unpin(struct tokens *tokens)
{
    tokens->pinned = false;
    tokens_consume(tokens, 0);
}

/* What other programs write or accept, and JSON does not. */
static const char *hint_at_cause(const struct tokens *tokens, size_t token)
{
    const char *text = tokens_text(tokens, token);
    bool after_comma = token > tokens->first && *tokens_text(tokens, token - 1) == ',';
    if (after_comma && (*text == '}' || *text == ']'))
        return ", after a trailing comma";
    if (text_starts(text, "//") || text_starts(text, "/*"))
        return ", not a comment";
    if (text_starts(text, "NaN") || text_starts(text + (*text == '-'), "Infinity"))
        return "; JSON has no NaN or Infinity";
    return "";
}

bool tokens_fail(struct tokens *tokens, size_t ahead, const char *expected)
{
    if (tokens->failed)
        return false;
    tokens->failed = true;
    if (tokens->first + ahead >= tokens->count)
        return file_fail(tokens->file,
                         stream_line(tokens->stream, tokens->stream->size - !!tokens->stream->size),
                         "the JSON is cut short: the input ends inside a value");
    size_t token = tokens->first + ahead;
    tokens->unexpected = (unsigned char)*tokens_text(tokens, token);
    return file_fail(tokens->file, tokens_line(tokens, token), "invalid JSON: expected %s%s",
                     expected, hint_at_cause(tokens, token));
}

static const char *skip_digits(const char *text)
{
    if (!decimal_is_digit(*text))
        return NULL;
    while (decimal_is_digit(*text))
        text++;
    return text;
}

/* What follows the number or the word at `text`, or NULL if there is none. */
static const char *skip_word(const char *text)
{
    if (*text == 't' || *text == 'n')
        return memcmp(text, *text == 't' ? "true" : "null", 4) == 0 ? text + 4 : NULL;
    if (*text == 'f')
        return memcmp(text, "false", 5) == 0 ? text + 5 : NULL;
    text += *text == '-';
    text = *text == '0' ? text + 1 : skip_digits(text);
    if (text && *text == '.')
        text = skip_digits(text + 1);
    if (text && (*text == 'e' || *text == 'E'))
        text = skip_digits(text + 1 + (text[1] == '+' || text[1] == '-'));
    return text;
}

static bool is_word(const struct tokens *tokens, size_t token)
{
    const char *text = tokens_text(tokens, token);
    return skip_word(text) == text + tokens_length(tokens, token);
}

/* What the grammar waits for. Each is the place of a 6-bit field in a row of `moves`, which makes
 * a move one shift. Strings, colons and commas are most of the tokens, and need no more. */
enum state {
    STOP = 0,
    FIRST_KEY = 6,
    KEY = 12,
    COLON = 18,
    MEMBER = 24,
    AFTER_MEMBER = 30,
    FIRST_ELEMENT = 36,
    ELEMENT = 42,
    AFTER_ELEMENT = 48,
    STATE_MASK = 63,
};

#define MOVE(from, to) ((uint64_t)(to) << (from))

static const uint64_t moves[256] = {
    ['"'] = MOVE(FIRST_KEY, COLON) | MOVE(KEY, COLON) | MOVE(MEMBER, AFTER_MEMBER) |
            MOVE(FIRST_ELEMENT, AFTER_ELEMENT) | MOVE(ELEMENT, AFTER_ELEMENT),
    [':'] = MOVE(COLON, MEMBER),
    [','] = MOVE(AFTER_MEMBER, KEY) | MOVE(AFTER_ELEMENT, ELEMENT),
};

static enum state after_value(enum state state)
{
    const uint64_t row = MOVE(MEMBER, AFTER_MEMBER) | MOVE(FIRST_ELEMENT, AFTER_ELEMENT) |
                         MOVE(ELEMENT, AFTER_ELEMENT);
    return row >> state & STATE_MASK;
}

static bool closes(int byte, enum state state)
{
    if (byte == '}')
        return state == FIRST_KEY || state == AFTER_MEMBER;
    return byte == ']' && (state == FIRST_ELEMENT || state == AFTER_ELEMENT);
}

static const char *expectation(enum state state)
{
    switch (state) {
    case FIRST_KEY:
    case KEY:
        return "a key in double quotes";
    case COLON:
        return "a colon after the key";
    case AFTER_MEMBER:
        return "a comma or }";
    case AFTER_ELEMENT:
        return "a comma or ]";
    default:
        return "a value";
    }
}

struct bracket {
    uint32_t token;
    uint8_t after; /* the state once it closes */
    uint8_t spot;
};

/* Tokens are counted from the value's first, which reading more does not change. */
struct checker {
    size_t next;
    enum state state;
    int depth;
    int depth_most;
    struct bracket open[LIMIT_NESTING];
};

enum halt { HALT_HUNGRY, HALT_WHOLE, HALT_STREAMED, HALT_MALFORMED, HALT_TOO_DEEP };

/* A key with an escape might spell anything, so it counts as the way to a list. */
static enum document_spot spot_of_member(const struct tokens *tokens, size_t value,
                                         enum document_spot parent)
{
    const char *key = tokens_text(tokens, value - 2) + 1;
    size_t length = tokens_length(tokens, value - 2) - 2;
    if (memchr(key, '\\', length))
        return SPOT_ITEMS;
    return spot_below(parent, key, length, *tokens_text(tokens, value));
}

/* Runs over the tokens at hand, inside the value's first bracket. */
static enum halt run_checker(struct checker *checker, struct tokens *tokens)
{
    const unsigned char *text = (const unsigned char *)tokens->stream->data;
    const uint32_t *offsets = tokens->offsets + tokens->first;
    uint32_t *spans = tokens->spans + tokens->first;
    size_t count = tokens->count - tokens->first;
    struct bracket *top = checker->open + checker->depth - 1;
    enum state state = checker->state;
    enum halt halt = HALT_MALFORMED;
    size_t next = checker->next;
    for (; next < count; next++) {
        unsigned char byte = text[offsets[next]];
        enum state moved = moves[byte] >> state & STATE_MASK;
        if (__builtin_expect(moved != STOP, 1)) {
            state = moved;
        } else if (closes(byte, state)) {
            spans[top->token] = (uint32_t)next + 1 - top->token;
            if (top == checker->open)
                return HALT_WHOLE;
            state = top->after;
            top--;
        } else if (after_value(state) == STOP) {
            break;
        } else if (byte == '{' || byte == '[') {
            enum document_spot spot =
                top->spot ? spot_of_member(tokens, tokens->first + next, top->spot) : SPOT_NONE;
            if (spot >= SPOT_GRAPH)
                return HALT_STREAMED;
            if (top + 1 == checker->open + checker->depth_most) {
                halt = HALT_TOO_DEEP;
                break;
            }
            *++top = (struct bracket){(uint32_t)next, after_value(state), spot};
            state = byte == '{' ? FIRST_KEY : FIRST_ELEMENT;
        } else if (next + 1 < count && is_word(tokens, tokens->first + next)) {
            state = after_value(state);
        } else {
            /* A word is known to be whole only from the token after it. */
            halt = next + 1 < count ? HALT_MALFORMED : HALT_HUNGRY;
            break;
        }
    }
    checker->next = next;
    checker->state = state;
    checker->depth = (int)(top - checker->open) + 1;
    return next == count ? HALT_HUNGRY : halt;
}

static enum check check_scalar(struct tokens *tokens, int byte)
{
    if (tokens_peek(tokens, 1) == STREAM_END)
        tokens_fail(tokens, 1, "a value");
    else if (byte != '"' && !is_word(tokens, tokens->first))
        tokens_fail(tokens, 0, "a value");
    return tokens->failed ? CHECK_FAILED : CHECK_WHOLE;
}

enum check tokens_check(struct tokens *tokens, enum document_spot spot, int depth)
{
    int byte = tokens_peek(tokens, 0);
    if (byte != '{' && byte != '[')
        return check_scalar(tokens, byte);
    /* Its stack is left as it is: zeroing that would show in the time of a small document. */
    struct checker checker;
    checker.next = depth < LIMIT_NESTING;
    checker.state = byte == '{' ? FIRST_KEY : FIRST_ELEMENT;
    checker.depth = 1;
    checker.depth_most = LIMIT_NESTING - depth;
    checker.open[0] = (struct bracket){.spot = spot};

    enum halt halt = depth < LIMIT_NESTING ? run_checker(&checker, tokens) : HALT_TOO_DEEP;
    while (halt == HALT_HUNGRY && scan_more(tokens))
        halt = run_checker(&checker, tokens);
    if (halt == HALT_WHOLE || halt == HALT_STREAMED)
        return halt == HALT_WHOLE ? CHECK_WHOLE : CHECK_STREAMED;
    if (halt == HALT_TOO_DEEP)
        tokens->failed = tokens->excessive =
            !file_fail_nesting(tokens->file, tokens_line(tokens, tokens->first + checker.next));
    size_t ahead = halt == HALT_HUNGRY ? tokens->count - tokens->first : checker.next;
    tokens_fail(tokens, ahead, expectation(checker.state));
    return CHECK_FAILED;
}
