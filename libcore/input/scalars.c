#include "input/scalars.h"

#include "input/documents.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Anything longer is left as text, which the fields still read as a number. */
enum { NUMBER_MOST = 100 };

static const struct word {
    char text[6];
    enum tree_type type;
} words[] = {
    {"true", TREE_TRUE},   {"True", TREE_TRUE},   {"TRUE", TREE_TRUE}, {"yes", TREE_TRUE},
    {"Yes", TREE_TRUE},    {"YES", TREE_TRUE},    {"on", TREE_TRUE},   {"On", TREE_TRUE},
    {"ON", TREE_TRUE},     {"y", TREE_TRUE},      {"Y", TREE_TRUE},    {"false", TREE_FALSE},
    {"False", TREE_FALSE}, {"FALSE", TREE_FALSE}, {"no", TREE_FALSE},  {"No", TREE_FALSE},
    {"NO", TREE_FALSE},    {"off", TREE_FALSE},   {"Off", TREE_FALSE}, {"OFF", TREE_FALSE},
    {"n", TREE_FALSE},     {"N", TREE_FALSE},     {"null", TREE_NULL}, {"Null", TREE_NULL},
    {"NULL", TREE_NULL},   {"~", TREE_NULL},      {"", TREE_NULL},
};

enum tree_type scalar_word(const char *text)
{
    for (const struct word *word = words; word < words + COUNT_OF(words); word++) {
        if (word->text[0] == text[0] && strcmp(word->text, text) == 0)
            return word->type;
    }
    return TREE_STRING;
}

/* 12, -0x1f, 0o17, 017 or 0b101. */
static bool read_integer(const char *text, int64_t *number)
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

static bool read_number(const char *text, struct tree *value)
{
    char bare[NUMBER_MOST + 1];
    size_t length = 0;
    for (; *text; text++) {
        if (*text != '_')
            bare[length++] = *text;
    }
    bare[length] = '\0';
    value->type = TREE_INTEGER;
    if (read_integer(bare, &value->integer))
        return true;
    struct decimal decimal;
    const char *rest = decimal_read(bare + (*bare == '-' || *bare == '+'), &decimal);
    if (!rest || *rest)
        return false;
    value->type = TREE_REAL;
    value->real = strtod(bare, NULL);
    /* A hash such as 12e45678 stays text. */
    return isfinite(value->real);
}

struct tree *scalar_resolve(struct arena *arena, const char *text, size_t length, long line)
{
    bool numeric = decimal_is_digit(*text) || *text == '-' || *text == '+' || *text == '.';
    struct tree value = {.position = line};
    if (!numeric || length > NUMBER_MOST || !read_number(text, &value))
        value = (struct tree){length < sizeof words[0].text ? scalar_word(text) : TREE_STRING,
                              .position = line};
    if (value.type == TREE_STRING)
        return tree_new_string(arena, text, length, line);
    value.spelling = arena_substring(arena, text, length);
    return arena_copy(arena, &value, sizeof value);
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
