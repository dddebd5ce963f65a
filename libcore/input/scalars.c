#include "input/scalars.h"

#include "input/documents.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Anything longer is left as text, which the fields still read as a number. */
enum { NUMBER_MOST = 100 };

static const struct word {
    char text[6];
    json_type type;
} words[] = {
    {"true", JSON_TRUE},   {"True", JSON_TRUE},   {"TRUE", JSON_TRUE}, {"yes", JSON_TRUE},
    {"Yes", JSON_TRUE},    {"YES", JSON_TRUE},    {"on", JSON_TRUE},   {"On", JSON_TRUE},
    {"ON", JSON_TRUE},     {"y", JSON_TRUE},      {"Y", JSON_TRUE},    {"false", JSON_FALSE},
    {"False", JSON_FALSE}, {"FALSE", JSON_FALSE}, {"no", JSON_FALSE},  {"No", JSON_FALSE},
    {"NO", JSON_FALSE},    {"off", JSON_FALSE},   {"Off", JSON_FALSE}, {"OFF", JSON_FALSE},
    {"n", JSON_FALSE},     {"N", JSON_FALSE},     {"null", JSON_NULL}, {"Null", JSON_NULL},
    {"NULL", JSON_NULL},   {"~", JSON_NULL},      {"", JSON_NULL},
};

json_type scalar_word(const char *text)
{
    for (const struct word *word = words; word < words + COUNT_OF(words); word++) {
        if (word->text[0] == text[0] && strcmp(word->text, text) == 0)
            return word->type;
    }
    return JSON_STRING;
}

/* 12, -0x1f, 0o17, 017 or 0b101. */
static bool read_integer(const char *text, json_int_t *number)
{
    const char *digits = text + (*text == '-' || *text == '+');
    int base = 10;
    if (digits[0] == '0' && digits[1]) {
        int letter = tolower((unsigned char)digits[1]);
        base = letter == 'x' ? 16 : 8;
        base = letter == 'b' ? 2 : base;
        digits += strchr("xob", letter) ? 2 : 1;
    }
    if (!*digits || digits[strspn(digits, "0123456789abcdefABCDEF")])
        return false;
    char *rest;
    errno = 0;
    *number = strtoll(digits, &rest, base) * (*text == '-' ? -1 : 1);
    return errno == 0 && *rest == '\0';
}

/* NULL if it is no number. */
static json_t *read_number(const char *text)
{
    char bare[NUMBER_MOST + 1];
    size_t length = 0;
    for (; *text; text++) {
        if (*text != '_')
            bare[length++] = *text;
    }
    bare[length] = '\0';
    json_int_t integer;
    if (read_integer(bare, &integer))
        return json_integer(integer);
    struct decimal decimal;
    const char *rest = decimal_read(bare + (*bare == '-' || *bare == '+'), &decimal);
    /* jansson makes no infinity, so a hash such as 12e45678 stays text. */
    return rest && *rest == '\0' ? json_real(strtod(bare, NULL)) : NULL;
}

json_t *scalar_resolve(struct arena *arena, const char *text, size_t length, long line)
{
    bool numeric = decimal_is_digit(*text) || *text == '-' || *text == '+' || *text == '.';
    json_t *number = numeric && length <= NUMBER_MOST ? read_number(text) : NULL;
    if (number)
        return values_adopt(number, line, arena_string(arena, text));
    json_type type = length < sizeof words[0].text ? scalar_word(text) : JSON_STRING;
    if (type != JSON_STRING)
        return values_constant(type, line, arena_string(arena, text));
    return values_adopt(json_stringn_nocheck(text, length), line, NULL);
}

const char *scalar_without_nuls(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, strlen(MENDED_NUL));
    char *end = copy;
    for (size_t i = 0; i < length; i++) {
        if (text[i])
            *end++ = text[i];
        else
            end = stpcpy(end, MENDED_NUL);
    }
    *end = '\0';
    return copy;
}
