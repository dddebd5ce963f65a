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

/* Most texts are short, so this copies in pieces and does not find their end first. */
void jsonout_quote(struct buffer *out, const char *text)
{
    enum { PIECE = 64 };
    if (!text) {
        buffer_string(out, "null");
        return;
    }
    const unsigned char *at = (const unsigned char *)text;
    buffer_byte(out, '"');
    for (;;) {
        if (out->capacity - out->size <= PIECE)
            buffer_reserve(out, PIECE + 1);
        char *to = out->data + out->size;
        size_t length = 0;
#pragma GCC unroll 8
        for (; length < PIECE; length++) {
            unsigned char byte = at[length];
            if (suspects[byte])
                break;
            to[length] = (char)byte;
        }
        out->size += length;
        at += length;
        if (!*at)
            break;
        if (length < PIECE)
            at += escape(out, at);
    }
    out->data[out->size++] = '"';
}

void jsonout_strings(struct buffer *out, const char *key, const struct strings *texts)
{
    jsonout_open(out, key, '[');
    LIST_EACH(text, texts)
        jsonout_string(out, NULL, *text);
    jsonout_close(out, ']');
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
