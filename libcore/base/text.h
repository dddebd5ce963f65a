/* Strings that may be NULL. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

/* NULL equals only NULL. */
static inline bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && *a == *b && strcmp(a, b) == 0);
}

static inline bool text_starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool text_ends(const char *text, const char *suffix)
{
    size_t length = text ? strlen(text) : 0;
    return text && length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static inline const char *text_or(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

/* For qsort over an array of strings. */
static inline int text_order(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

#endif
