/* Heap memory that is never NULL.
 *
 * No command can do anything useful without memory, and nothing reaches the
 * state before its commit, so exhaustion goes to one handler that must not
 * return. Release with free().
 */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Without a handler, exhaustion aborts. */
void memory_on_exhaustion(void (*handler)(void));
_Noreturn void memory_exhausted(void);

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* For a loop in which a library takes much memory by itself: gives the heap huge pages if it has
 * grown large, as the two above do. */
void memory_watch_heap(void);

/* A hint that the bytes will soon be read. They need not exist. */
static inline void memory_prefetch(const void *start, size_t size)
{
    enum { CACHE_LINE = 64 };
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}

#endif
