#include "base/jsonout.h"

#define EIGHT true, true, true, true, true, true, true, true

/* Bytes that may begin a character to escape. 0xc2 leads the C1 range. */
static const bool suspects[256] = {
    EIGHT, EIGHT, EIGHT, EIGHT, ['"'] = true, ['\\'] = true, [0x7f] = true, [0xc2] = true,
};

/* Writes the suspect character at `text`, and gives its length. */
static size_t escape(struct buffer *out, const unsigned char *text)
{
    if (text[0] == 0xc2 && (text[1] < 0x80 || text[1] > 0x9f)) {
        buffer_append(out, text, 1);
        return 1;
    }
    size_t length = text[0] == 0xc2 ? 2 : 1;
    buffer_format(out, text[0] == '"' || text[0] == '\\' ? "\\%c" : "\\u%04x", text[length - 1]);
    return length;
}

/* Copies up to the first suspect. Most texts are short, so this beats finding their end first. */
static inline const unsigned char *copy_plain(struct buffer *out, const unsigned char *text)
{
    enum { PIECE = 64 };
    for (;; text += PIECE) {
        if (out->capacity - out->size < PIECE)
            buffer_reserve(out, PIECE);
        char *to = out->data + out->size;
        size_t length = 0;
        for (; length < PIECE && !suspects[text[length]]; length++)
            to[length] = (char)text[length];
        out->size += length;
        if (length < PIECE)
            return text + length;
    }
}

static inline void quote(struct buffer *out, const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    buffer_byte(out, '"');
    while (*(at = copy_plain(out, at)))
        at += escape(out, at);
    buffer_byte(out, '"');
}

void jsonout_key(struct buffer *out, const char *key)
{
    int last = out->size ? out->data[out->size - 1] : '\n';
    if (last != '{' && last != '[' && last != ':' && last != '\n')
        buffer_byte(out, ',');
    if (key) {
        quote(out, key);
        buffer_byte(out, ':');
    }
}

void jsonout_open(struct buffer *out, const char *key, char bracket)
{
    jsonout_key(out, key);
    buffer_byte(out, bracket);
}

void jsonout_close(struct buffer *out, char bracket)
{
    buffer_byte(out, bracket);
}

void jsonout_string(struct buffer *out, const char *key, const char *text)
{
    jsonout_key(out, key);
    if (text)
        quote(out, text);
    else
        buffer_string(out, "null");
}

void jsonout_strings(struct buffer *out, const char *key, const struct strings *texts)
{
    jsonout_open(out, key, '[');
    LIST_EACH(text, texts)
        jsonout_string(out, NULL, *text);
    jsonout_close(out, ']');
}

void jsonout_integer(struct buffer *out, const char *key, int64_t number)
{
    jsonout_key(out, key);
    buffer_integer(out, number);
}

void jsonout_thousandths(struct buffer *out, const char *key, int64_t number)
{
    jsonout_key(out, key);
    if (number < 0 && number > -1000)
        buffer_byte(out, '-');
    buffer_integer(out, number / 1000);
    int64_t rest = number < 0 ? -(number % 1000) : number % 1000;
    if (rest)
        buffer_byte(out, '.');
    for (int64_t place = 100; rest; place /= 10) {
        buffer_byte(out, (char)('0' + rest / place));
        rest %= place;
    }
}

void jsonout_bool(struct buffer *out, const char *key, bool value)
{
    jsonout_key(out, key);
    buffer_string(out, value ? "true" : "false");
}
