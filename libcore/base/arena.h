/* Arenas own what lives for one request or one command.
 *
 * A zeroed struct arena is empty and ready. What it hands out is zeroed,
 * aligned to 8 bytes and never NULL.
 */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

struct arena {
    struct arena_slab *slab;
    struct arena_slab *spare;
    size_t used;
    char *data;   /* of the slab */
    size_t limit; /* of `used`, within which arena_take() needs no help */
    struct arena_block *blocks;
};

struct arena_mark {
    struct arena_slab *slab;
    size_t used;
    struct arena_block *blocks;
};

enum { ARENA_ALIGNMENT = 8 };

void *arena_take_slowly(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* The one exception: this is not zeroed. */
static inline void *arena_take(struct arena *arena, size_t size)
{
    size_t padded = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (size >= arena->limit || arena->used + padded > arena->limit)
        return arena_take_slowly(arena, size);
    arena->used += padded;
    return arena->data + arena->used - padded;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size)
    __attribute__((returns_nonnull));
/* NULL stays NULL. */
char *arena_string(struct arena *arena, const char *text);
char *arena_substring(struct arena *arena, const char *text, size_t length);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Like arena_alloc(), for a table that may be outgrown or done with long before the arena is.
 * Releasing one that is large frees it at once. */
void *arena_table(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void arena_release(struct arena *arena, void *table, size_t count, size_t size);

/* An arena that ends with this one, and may be reset or freed before that. */
struct arena *arena_child(struct arena *arena) __attribute__((returns_nonnull));

/* Rewinding frees what was allocated since the mark, and keeps the room for reuse. */
static inline struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->slab, arena->used, arena->blocks};
}

void arena_rewind(struct arena *arena, struct arena_mark mark);
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* A list is a struct of these three members. `capacity` may be 0 beside any
 * count, so a list can point at an array that it does not own. */
#define LIST_OF(type)                                                                              \
    type *items;                                                                                   \
    uint32_t count;                                                                                \
    uint32_t capacity

/* Appends one zeroed item and yields its address. Evaluates `list` several times. */
#define LIST_PUSH(arena, list)                                                                     \
    ((list)->items = arena_grow(arena, (void *)(list)->items, (list)->count, &(list)->capacity,    \
                                sizeof(__typeof__(*(list)->items))),                               \
     &(list)->items[(list)->count++])

/* Visits each item by address. */
#define LIST_EACH(item, list)                                                                      \
    for (__typeof__((list)->items + 0) item = (list)->items;                                       \
         (item) && (item) != (list)->items + (list)->count; (item)++)

/* An empty list may have no array, which qsort() does not accept. */
#define LIST_SORT(list, order)                                                                     \
    ((list)->count > 1 ? qsort((void *)(list)->items, (list)->count, sizeof *(list)->items, order) \
                       : (void)0)

void *arena_grow(struct arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* For many small objects that come and go one by one: it has neither the time nor the headers of
 * malloc(). A zeroed recycler is ready. What it gives is not zeroed, and must be given back, with
 * its size, before the arena is freed. No size is 0. */
enum { RECYCLED_MOST = 512 };

struct recycler {
    struct arena arena;
    void *unused[RECYCLED_MOST / sizeof(void *) + 1]; /* a chain for each size in words */
};

void *recycler_take(struct recycler *recycler, size_t size) __attribute__((returns_nonnull));
void recycler_give(struct recycler *recycler, void *memory, size_t size);

struct strings {
    LIST_OF(const char *);
};

/* Appends the text, without copying it, unless an equal one is in the list. */
void strings_add_once(struct strings *strings, struct arena *arena, const char *text);

#endif
