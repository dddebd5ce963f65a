/* JSON written straight into a buffer.
 *
 * A record is printed for every decision, and building a tree for each would
 * cost more than the decision. Commas are implied by the buffer's last byte.
 * `key` names a member of an object; it is NULL in an array and at the top.
 */
#ifndef BASE_JSONOUT_H
#define BASE_JSONOUT_H

#include "base/arena.h"
#include "base/buffer.h"

#include <stdbool.h>

/* A value alone. A NULL text is null. Control characters, DEL and the C1 range are
 * escaped. */
void jsonout_quote(struct buffer *out, const char *text);

#define JSONOUT_INLINE static inline __attribute__((always_inline))

/* Writes the comma and the key; the caller appends the value. Most of a record is keys that are
 * literals and need no escape, and inlined here each is a few stores. */
JSONOUT_INLINE void jsonout_key(struct buffer *out, const char *key)
{
    int last = out->size ? out->data[out->size - 1] : '\n';
    bool is_literal =
        key && __builtin_constant_p(strcspn(key, "\"\\")) && !key[strcspn(key, "\"\\")];
    size_t length = is_literal ? strlen(key) : 0;
    if (out->capacity - out->size < length + sizeof ",\"\":")
        buffer_reserve(out, length + sizeof ",\"\":");
    char *at = out->data + out->size;
    *at = ',';
    at += last != '{' && last != '[' && last != ':' && last != '\n';
    if (is_literal) {
        *at++ = '"';
        at = mempcpy(at, key, length);
        *at++ = '"';
        *at++ = ':';
    }
    out->size = (size_t)(at - out->data);
    if (key && !is_literal) {
        jsonout_quote(out, key);
        buffer_byte(out, ':');
    }
}

/* `bracket` is one of { [ to open and } ] to close. */
JSONOUT_INLINE void jsonout_open(struct buffer *out, const char *key, char bracket)
{
    jsonout_key(out, key);
    buffer_byte(out, bracket);
}

JSONOUT_INLINE void jsonout_close(struct buffer *out, char bracket)
{
    buffer_byte(out, bracket);
}

JSONOUT_INLINE void jsonout_string(struct buffer *out, const char *key, const char *text)
{
    jsonout_key(out, key);
    jsonout_quote(out, text);
}

JSONOUT_INLINE void jsonout_integer(struct buffer *out, const char *key, int64_t number)
{
    jsonout_key(out, key);
    buffer_integer(out, number);
}

JSONOUT_INLINE void jsonout_bool(struct buffer *out, const char *key, bool value)
{
    jsonout_key(out, key);
    buffer_string(out, value ? "true" : "false");
}

void jsonout_strings(struct buffer *out, const char *key, const struct strings *texts);
/* 6500 is written as 6.5, and 4000 as 4. */
void jsonout_thousandths(struct buffer *out, const char *key, int64_t number);

#endif
