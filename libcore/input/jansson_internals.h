/* All that the readers know of jansson beyond its manual, and the versions of which it is true.
 *
 * - A value starts its own allocation, so the allocator can put a note just before it.
 * - A value whose reference count is (size_t)-1 is never counted or freed.
 * - True, false and null are a bare json_t, told by its type and not by its address.
 * - All memory comes from the functions given to json_set_alloc_funcs(), and none is kept between
 *   calls, so they may change from one call to the next.
 *
 * To admit a version, hold this list against its value.c and memory.c.
 */
#ifndef INPUT_JANSSON_INTERNALS_H
#define INPUT_JANSSON_INTERNALS_H

#include <jansson.h>
#include <stdbool.h>

#define JANSSON_KNOWN "jansson 2.14 and 2.15"

_Static_assert(JANSSON_VERSION_HEX >= 0x020e00 && JANSSON_VERSION_HEX < 0x021000,
               "resmatch knows the internals of " JANSSON_KNOWN " only");

/* The library that was loaded need not be the one whose header the build saw. */
static inline bool jansson_is_known(void)
{
    return jansson_version_cmp(2, 14, 0) >= 0 && jansson_version_cmp(2, 16, 0) < 0;
}

/* Lies just before the value. */
struct value_note {
    const char *spelling; /* of a number or a boolean, unless it is the obvious one */
    long position;        /* a line, or an offset into the document_source's text */
};

/* Adopts a value that jansson has just made in the arena. */
static inline json_t *values_adopt(json_t *value, long position, const char *spelling)
{
    ((struct value_note *)value)[-1] = (struct value_note){spelling, position};
    value->refcount = (size_t)-1;
    return value;
}

/* NULL for a value that was not adopted. */
static inline const struct value_note *values_note(const json_t *value)
{
    if (value->refcount != (size_t)-1 || value == json_true() || value == json_false() ||
        value == json_null())
        return NULL;
    return (const struct value_note *)value - 1;
}

#endif
