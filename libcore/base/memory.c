#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, LARGE = 2 * HUGE_PAGE, LARGE_HEAP = 3 * LARGE };

static void (*exhaustion_handler)(void);

static void use_huge_pages(char *start, const char *end)
{
    start -= (uintptr_t)start % (uintptr_t)getpagesize();
    madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}

/* A large input spends a fifth of its time on the first touch of each page, and a what-if that is
 * undone would hand its pages back each time. So a heap that has grown large grows in large steps,
 * in huge pages, and does not shrink. A small one is left alone, since a huge page is zeroed whole.
 */
void memory_watch_heap(void)
{
    static char *start;
    static char *advised;
    char *end = sbrk(0);
    if (!start)
        start = advised = end;
    if (end <= advised)
        return;
    mallopt(M_TRIM_THRESHOLD, 16 * LARGE);
    if (end - start >= LARGE_HEAP) {
        mallopt(M_TOP_PAD, 2 * LARGE);
        use_huge_pages(advised, end);
    }
    mallopt(M_MMAP_THRESHOLD, LARGE);
    advised = end;
}

static void *watch(void *memory, size_t size)
{
    if (size >= LARGE)
        use_huge_pages(memory, (char *)memory + size);
    memory_watch_heap();
    return memory;
}

void memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void memory_exhausted(void)
{
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

void *memory_zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        memory_exhausted();
    return watch(memory, count * size);
}

void *memory_resize(void *old, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        memory_exhausted();
    void *memory = realloc(old, total ? total : 1);
    if (!memory)
        memory_exhausted();
    return watch(memory, total);
}
