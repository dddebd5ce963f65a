#include "base/arena.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation is fenced, and what is rewound or released is unreadable.
 */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_FENCED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ARENA_FENCED)
#include <sanitizer/asan_interface.h>
enum { FENCE = 8, LARGE_TABLE = 1 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
enum { FENCE = 0, LARGE_TABLE = 128 << 10 };
#endif

enum { SLAB_LEAST = 8 << 10, SLAB_MOST = 256 << 10, LARGE_ITEM = 128 };

struct arena_slab {
    struct arena_slab *previous;
    size_t size;
    char data[];
};

/* A large table or a child, which has memory of its own. */
struct arena_block {
    struct arena_block *previous;
    void *table; /* NULL once it is released */
    struct arena child;
};

static void use_slab(struct arena *arena, struct arena_slab *slab)
{
    arena->slab = slab;
    arena->data = slab ? slab->data : NULL;
    arena->limit = slab && FENCE == 0 ? slab->size : 0;
}

static void add_slab(struct arena *arena, size_t least)
{
    struct arena_slab *slab = arena->spare;
    while (slab && slab->size < least) {
        arena->spare = slab->previous;
        free(slab);
        slab = arena->spare;
    }
    if (slab) {
        arena->spare = slab->previous;
    } else {
        size_t size = arena->slab ? arena->slab->size * 2 : SLAB_LEAST;
        if (size > SLAB_MOST)
            size = SLAB_MOST;
        if (size < least)
            size = least;
        slab = memory_resize(NULL, 1, sizeof *slab + size);
        slab->size = size;
        ASAN_POISON_MEMORY_REGION(slab->data, size);
    }
    slab->previous = arena->slab;
    use_slab(arena, slab);
    arena->used = 0;
}

void *arena_take_slowly(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        memory_exhausted();
    size_t padded = (size + FENCE + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (!arena->slab || padded > arena->slab->size - arena->used)
        add_slab(arena, padded);
    void *memory = arena->slab->data + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        memory_exhausted();
    return memset(arena_take(arena, total), 0, total);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_take(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_substring(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_take(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_string(struct arena *arena, const char *text)
{
    return text ? arena_substring(arena, text, strlen(text)) : NULL;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    char small[256];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (length < sizeof small)
        return arena_substring(arena, small, length);
    char *text = arena_take(arena, length + 1);
    va_start(arguments, format);
    vsnprintf(text, length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(struct arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t size)
{
    if (count >= *capacity) {
        if (count > UINT32_MAX / 2)
            memory_exhausted();
        *capacity = count ? count * 2 : size < LARGE_ITEM ? 2 : 1;
        void *larger = arena_take(arena, *capacity * size);
        items = count ? memcpy(larger, items, count * size) : larger;
    }
    memset((char *)items + count * size, 0, size);
    return items;
}

static bool is_large(size_t count, size_t size)
{
    return count > LARGE_TABLE / size;
}

void *arena_table(struct arena *arena, size_t count, size_t size)
{
    if (!is_large(count, size))
        return arena_alloc(arena, count, size);
    struct arena_block block = {arena->blocks, .table = memory_zeroed(count, size)};
    arena->blocks = arena_copy(arena, &block, sizeof block);
    return block.table;
}

void arena_release(struct arena *arena, void *table, size_t count, size_t size)
{
    if (!is_large(count, size))
        return;
    struct arena_block *block = arena->blocks;
    while (block && block->table != table)
        block = block->previous;
    if (block) {
        free(table);
        block->table = NULL;
    }
}

struct arena *arena_child(struct arena *arena)
{
    struct arena_block block = {.previous = arena->blocks};
    arena->blocks = arena_copy(arena, &block, sizeof block);
    return &arena->blocks->child;
}

void arena_rewind(struct arena *arena, struct arena_mark mark)
{
    for (; arena->blocks != mark.blocks; arena->blocks = arena->blocks->previous) {
        free(arena->blocks->table);
        arena_free(&arena->blocks->child);
    }
    while (arena->slab != mark.slab) {
        struct arena_slab *slab = arena->slab;
        use_slab(arena, slab->previous);
        slab->previous = arena->spare;
        arena->spare = slab;
        ASAN_POISON_MEMORY_REGION(slab->data, slab->size);
    }
    arena->used = mark.used;
    if (arena->slab)
        ASAN_POISON_MEMORY_REGION(arena->slab->data + mark.used, arena->slab->size - mark.used);
}

void arena_reset(struct arena *arena)
{
    arena_rewind(arena, (struct arena_mark){0});
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    while (arena->spare) {
        struct arena_slab *slab = arena->spare;
        arena->spare = slab->previous;
        free(slab);
    }
}

/* AddressSanitizer must see each object freed. */
static void **chain_for(struct recycler *recycler, size_t size)
{
    return size > RECYCLED_MOST || FENCE > 0
               ? NULL
               : &recycler->unused[(size + sizeof(void *) - 1) / sizeof(void *)];
}

void *recycler_take(struct recycler *recycler, size_t size)
{
    void **chain = chain_for(recycler, size);
    if (!chain)
        return memory_resize(NULL, 1, size);
    void *memory = *chain;
    if (!memory)
        return arena_take(&recycler->arena, size);
    memcpy((void *)chain, memory, sizeof *chain);
    return memory;
}

void recycler_give(struct recycler *recycler, void *memory, size_t size)
{
    void **chain = chain_for(recycler, size);
    if (!chain) {
        free(memory);
        return;
    }
    memcpy(memory, (void *)chain, sizeof *chain);
    *chain = memory;
}

void strings_add_once(struct strings *strings, struct arena *arena, const char *text)
{
    LIST_EACH(known, strings)
        if (text_equal(*known, text))
            return;
    *LIST_PUSH(arena, strings) = text;
}
