#include "input/build.h"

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

static json_t *decode_string(struct tokens *tokens, size_t token, const char *text, size_t length)
{
    char *decoded = arena_alloc(&tokens->file->reading->values, length, 1);
    json_t *string = json_stringn(decoded, unescape(text, length, decoded));
    if (!string)
        file_fail(tokens->file, tokens_line(tokens, token), "a string is not valid UTF-8");
    return string;
}

static struct slice decode_key(struct tokens *tokens, size_t token, struct slice raw)
{
    json_t *string = decode_string(tokens, token, raw.data, raw.size);
    struct slice key = {json_string_value(string), json_string_length(string)};
    if (key.data && strlen(key.data) != key.size) {
        key.data = file_mend_key(tokens->file, tokens_line(tokens, token),
                                 &tokens->file->reading->values, key);
        key.size = key.data ? strlen(key.data) : 0;
    }
    return key;
}

inline struct slice build_key(struct tokens *tokens, size_t token)
{
    struct slice raw = {tokens_text(tokens, token) + 1, tokens_length(tokens, token) - 2};
    return is_plain(raw.data, raw.size) ? raw : decode_key(tokens, token, raw);
}

static long position_of(const struct json_builder *builder, size_t token)
{
    if (builder->origin)
        return tokens_text(builder->tokens, token) - builder->origin;
    return tokens_line(builder->tokens, token);
}

static json_t *build_object(const struct json_builder *builder, size_t token,
                            const struct keep *keep, bool unique)
{
    struct tokens *tokens = builder->tokens;
    json_t *object = values_adopt(json_object(), position_of(builder, token), NULL);
    size_t end = token + tokens->spans[token] - 1;
    size_t members = 0;
    /* A member is a key, a colon, a value and a comma. */
    for (token++; token < end; token += 3 + tokens_span(tokens, token + 2)) {
        struct slice key = build_key(tokens, token);
        if (!key.data)
            return NULL;
        const struct keep *kept = keep ? keep_find(keep, key) : NULL;
        if (keep && !kept)
            continue;
        json_t *value = build_value(builder, token + 2, kept ? kept->below : NULL);
        if (!value)
            return NULL;
        json_object_setn_new_nocheck(object, key.data, key.size, value);
        if (unique && json_object_size(object) != ++members) {
            file_fail_repeated(tokens->file, tokens_line(tokens, token), key.data, key.size);
            return NULL;
        }
    }
    return object;
}

static json_t *build_array(const struct json_builder *builder, size_t token,
                           const struct keep *keep)
{
    struct tokens *tokens = builder->tokens;
    json_t *array = values_adopt(json_array(), position_of(builder, token), NULL);
    size_t end = token + tokens->spans[token] - 1;
    for (token++; token < end; token += 1 + tokens_span(tokens, token)) {
        json_t *element = build_value(builder, token, keep);
        if (!element)
            return NULL;
        json_array_append_new(array, element);
    }
    return array;
}

static json_t *build_string(const struct json_builder *builder, size_t token)
{
    const char *text = tokens_text(builder->tokens, token) + 1;
    size_t length = tokens_length(builder->tokens, token) - 2;
    json_t *string = is_plain(text, length) ? json_stringn_nocheck(text, length)
                                            : decode_string(builder->tokens, token, text, length);
    return string ? values_adopt(string, position_of(builder, token), NULL) : NULL;
}

json_t *build_value(const struct json_builder *builder, size_t token, const struct keep *keep)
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
        return values_constant(JSON_TRUE, position_of(builder, token), NULL);
    case 'f':
        return values_constant(JSON_FALSE, position_of(builder, token), NULL);
    case 'n':
        return values_constant(JSON_NULL, position_of(builder, token), NULL);
    default:
        return values_number(text, tokens_length(tokens, token), position_of(builder, token));
    }
}

json_t *build_document(const struct json_builder *builder, size_t token, const struct keep *keep)
{
    return build_object(builder, token, keep, true);
}
