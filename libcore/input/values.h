/* jansson values that live in an arena and remember where, and how, they were written.
 *
 * jansson has one allocator for the whole process. It takes from an arena only between
 * values_use(arena) and values_use(NULL), which never enclose a callback; at all other times it
 * is malloc(). Values made here have the reference count that jansson never frees.
 */
#ifndef INPUT_VALUES_H
#define INPUT_VALUES_H

#include "base/base.h"
#include "input/jansson_internals.h"

struct document_source {
    const char *text; /* NULL where positions are lines */
};

/* Gives jansson that allocator. What it made before with malloc() stays good. */
void values_prepare(void);
/* Returns the arena that was in use. */
struct arena *values_use(struct arena *arena);

/* True, false or null. jansson's own are shared, and so could carry no note. */
json_t *values_constant(json_type type, long position, const char *spelling);
/* A decimal number with an optional sign: an integer if it is written as one and fits. */
json_t *values_number(const char *text, size_t length, long position);

#endif
