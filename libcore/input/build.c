#include "input/build.h"

#include <jansson.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

/* Whether the text is ASCII with no backslash. Loads up to seven bytes past it. */
static inline bool is_plain(const char *text, size_t length)
{
    static const unsigned char masks[16] = {128, 128, 128, 128, 128, 128, 128, 128};
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (size_t at = 0; at < length; at += 8) {
        uint64_t bytes;
        uint64_t within;
        memcpy(&bytes, text + at, 8);
        memcpy(&within, masks + (length - at < 8 ? 8 - (length - at) : 0), 8);
        /* Among ASCII bytes, only a backslash becomes zero, and so borrows. */
        if ((bytes | ((bytes ^ ones * '\\') - ones)) & within)
            return false;
    }
    return true;
}

static uint32_t read_hex(const char *digits)
{
    uint32_t code = 0;
    for (int i = 0; i < 4; i++)
        code = code * 16 +
               (uint32_t)(digits[i] <= '9' ? digits[i] - '0' : (digits[i] | 32) - 'a' + 10);
    return code;
}

/* Reads the \u escape at `*at`, or a pair of them. Half a pair stands for no character. */
static uint32_t read_code_point(const char **at)
{
    uint32_t code = read_hex(*at + 2);
    *at += 6;
    if (code < 0xd800 || code > 0xdfff)
        return code;
    uint32_t low = (*at)[0] == '\\' && (*at)[1] == 'u' ? read_hex(*at + 2) : 0;
    if (code > 0xdbff || low < 0xdc00 || low > 0xdfff)
        return REPLACEMENT_CHARACTER;
    *at += 6;
    return 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
}

static char *write_utf8(char *out, uint32_t code)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

/* The scan has checked the escapes. */
static size_t unescape(const char *text, size_t length, char *into)
{
    static const char letters[128] = {
        ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
    };
    char *out = into;
    for (const char *end = text + length; text < end;) {
        if (*text != '\\') {
            *out++ = *text++;
        } else if (text[1] == 'u') {
            out = write_utf8(out, read_code_point(&text));
        } else {
            *out++ = letters[(unsigned char)text[1]];
            text += 2;
        }
    }
    return (size_t)(out - into);
}

static struct arena *arena_of(const struct tokens *tokens)
{
    return &tokens->file->reading->values;
}

static struct slice decode_string(struct tokens *tokens, size_t token, struct slice raw)
{
    char *decoded = arena_alloc(arena_of(tokens), raw.size + 1, 1);
    size_t length = unescape(raw.data, raw.size, decoded);
    json_t *checked = json_stringn(decoded, length);
    if (!checked) {
        file_fail(tokens->file, tokens_line(tokens, token), "a string is not valid UTF-8");
        return (struct slice){0};
    }
    json_decref(checked);
    return (struct slice){decoded, length};
}

static struct slice decode_key(struct tokens *tokens, size_t token, struct slice raw)
{
    struct slice key = decode_string(tokens, token, raw);
    if (key.data && strlen(key.data) != key.size) {
        key.data = file_mend_key(tokens->file, tokens_line(tokens, token), arena_of(tokens), key);
        key.size = key.data ? strlen(key.data) : 0;
    }
    return key;
}

static inline struct slice within_quotes(const struct tokens *tokens, size_t token)
{
    return (struct slice){tokens_text(tokens, token) + 1, tokens_length(tokens, token) - 2};
}

struct slice build_key(struct tokens *tokens, size_t token)
{
    struct slice raw = within_quotes(tokens, token);
    return is_plain(raw.data, raw.size) ? raw : decode_key(tokens, token, raw);
}

static long position_of(const struct json_builder *builder, size_t token)
{
    if (builder->origin)
        return tokens_text(builder->tokens, token) - builder->origin;
    return tokens_line(builder->tokens, token);
}

static struct tree *build_object(const struct json_builder *builder, size_t token,
                                 const struct keep *keep, bool unique)
{
    struct tokens *tokens = builder->tokens;
    struct arena *arena = arena_of(tokens);
    struct tree *object = tree_new(arena, TREE_OBJECT, position_of(builder, token));
    size_t end = token + tokens->spans[token] - 1;
    uint64_t rows_seen = 0; /* of `keep` */
    /* A member is a key, a colon, a value and a comma. */
    for (token++; token < end; token += 3 + tokens_span(tokens, token + 2)) {
        struct slice key = within_quotes(tokens, token);
        const struct keep *kept = keep ? keep_find(keep, key) : NULL;
        if (!kept && !is_plain(key.data, key.size)) {
            key = decode_key(tokens, token, key);
            if (!key.data)
                return NULL;
            kept = keep ? keep_find(keep, key) : NULL;
        }
        if (keep && !kept)
            continue;
        struct tree *value = build_value(builder, token + 2, kept ? kept->below : NULL);
        if (!value)
            return NULL;
        const char *name = kept ? kept->key : arena_substring(arena, key.data, key.size);
        uint64_t row = kept ? UINT64_C(1) << (kept - keep) % 64 : 0;
        if (row & ~rows_seen) {
            rows_seen |= row;
            tree_add(arena, object, name, value);
        } else if (!tree_put(arena, object, name, value) && unique) {
            file_fail_repeated(tokens->file, tokens_line(tokens, token), key.data, key.size);
            return NULL;
        }
    }
    return object;
}

static struct tree *build_array(const struct json_builder *builder, size_t token,
                                const struct keep *keep)
{
    struct tokens *tokens = builder->tokens;
    struct tree *array = tree_new(arena_of(tokens), TREE_ARRAY, position_of(builder, token));
    size_t end = token + tokens->spans[token] - 1;
    for (token++; token < end; token += 1 + tokens_span(tokens, token)) {
        struct tree *element = build_value(builder, token, keep);
        if (!element)
            return NULL;
        tree_append(arena_of(tokens), array, element);
    }
    return array;
}

static struct tree *build_string(const struct json_builder *builder, size_t token)
{
    struct tokens *tokens = builder->tokens;
    struct slice text = within_quotes(tokens, token);
    if (!is_plain(text.data, text.size))
        text = decode_string(tokens, token, text);
    if (!text.data)
        return NULL;
    return tree_new_string(arena_of(tokens), text.data, text.size, position_of(builder, token));
}

struct tree *build_value(const struct json_builder *builder, size_t token, const struct keep *keep)
{
    struct tokens *tokens = builder->tokens;
    if (++tokens->file->weight.values > LIMIT_OBJECT_VALUES) {
        file_fail_values(tokens->file, tokens_line(tokens, token));
        return NULL;
    }
    const char *text = tokens_text(tokens, token);
    switch (*text) {
    case '"':
        return build_string(builder, token);
    case '{':
        return build_object(builder, token, keep, false);
    case '[':
        return build_array(builder, token, keep);
    case 't':
        return tree_new(arena_of(tokens), TREE_TRUE, position_of(builder, token));
    case 'f':
        return tree_new(arena_of(tokens), TREE_FALSE, position_of(builder, token));
    case 'n':
        return tree_new(arena_of(tokens), TREE_NULL, position_of(builder, token));
    default:
        return tree_new_number(arena_of(tokens), text, tokens_length(tokens, token),
                               position_of(builder, token));
    }
}

struct tree *build_document(const struct json_builder *builder, size_t token,
                            const struct keep *keep)
{
    return build_object(builder, token, keep, true);
}
