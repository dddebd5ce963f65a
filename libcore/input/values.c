#include "input/values.h"

#include <errno.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* Any number of this many digits fits in 63 bits. */
enum { SAFE_DIGITS = 18 };

static struct arena *current;

static void *allocate(size_t size)
{
    if (!current)
        return memory_resize(NULL, 1, size);
    struct value_note *note = arena_take(current, sizeof *note + size);
    return note + 1;
}

static void release(void *memory)
{
    if (!current)
        free(memory);
}

/* Objects keep their order whatever the seed. The kernel's random bytes defeat keys that are
 * made to collide, and cost no visit to /dev/urandom. */
void values_prepare(void)
{
    uint32_t seed;
    memcpy(&seed, (const void *)getauxval(AT_RANDOM), sizeof seed); // NOLINT(*-int-to-ptr)
    json_object_seed(seed | 1);
    json_set_alloc_funcs(allocate, release);
}

struct arena *values_use(struct arena *arena)
{
    struct arena *previous = current;
    current = arena;
    return previous;
}

json_t *values_constant(json_type type, long position, const char *spelling)
{
    json_t *value = allocate(sizeof *value);
    value->type = type;
    return values_adopt(value, position, spelling);
}

/* Digits with no leading zero, few enough to need no check. */
static bool read_plain_integer(const char *text, size_t length, json_int_t *number)
{
    if (length > SAFE_DIGITS || (*text == '0' && length > 1))
        return false;
    *number = 0;
    for (size_t i = 0; i < length; i++) {
        if (!decimal_is_digit(text[i]))
            return false;
        *number = *number * 10 + (text[i] - '0');
    }
    return true;
}

json_t *values_number(const char *text, size_t length, long position)
{
    json_int_t integer;
    if (read_plain_integer(text, length, &integer))
        return values_adopt(json_integer(integer), position, NULL);
    const char *spelling = arena_substring(current, text, length);
    char *rest;
    errno = 0;
    integer = strtoll(spelling, &rest, 10);
    if (errno == 0 && *rest == '\0')
        return values_adopt(json_integer(integer), position, spelling);
    /* jansson holds no infinity. Fields are read from the spelling, so nothing is lost. */
    double real = strtod(spelling, NULL);
    if (real > DBL_MAX || real < -DBL_MAX)
        real = real > 0 ? DBL_MAX : -DBL_MAX;
    return values_adopt(json_real(real), position, spelling);
}
