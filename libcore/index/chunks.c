#include "index/chunks.h"

#include <stdlib.h>

enum { PAGE_CHUNKS = 64 };

struct contents {
    char *data;
    size_t size;
    size_t capacity; /* 0 while `data` is the source's */
    uint64_t stamp;  /* 0 until it is written */
    size_t saved;    /* 1 + the index of its latest undo entry, or 0 */
};

struct chunk {
    struct contents now;
    enum chunk_kind kind;
    uint64_t number;
    struct chunk *next;
};

struct chunk_undo {
    struct chunk *chunk;
    struct contents before;
};

struct chunks {
    struct chunk_source source;
    struct arena arena;
    struct map by_number[CHUNK_KINDS];
    struct chunk *all;
    /* A wide gang asks for the same few chunks, and for neighbouring timelines, over and over. */
    struct chunk *last[CHUNK_KINDS];
    struct chunk **page; /* in `by_number`, timelines come in pages of PAGE_CHUNKS */
    uint64_t page_number;
    uint64_t writes;
    struct {
        LIST_OF(struct chunk_undo);
    } log;
    struct {
        LIST_OF(uint32_t); /* the length of the log at each mark */
    } marks;
};

struct chunks *chunks_create(struct chunk_source source)
{
    struct chunks *chunks = memory_zeroed(1, sizeof *chunks);
    chunks->source = source;
    return chunks;
}

static void release(const struct contents *contents)
{
    if (contents->capacity)
        free(contents->data);
}

void chunks_destroy(struct chunks *chunks)
{
    LIST_EACH(undo, &chunks->log)
        release(&undo->before);
    for (struct chunk *chunk = chunks->all; chunk; chunk = chunk->next)
        release(&chunk->now);
    arena_free(&chunks->arena);
    free(chunks);
}

static struct chunk *load(struct chunks *chunks, enum chunk_kind kind, uint64_t number)
{
    struct slice stored = {0};
    if (chunks->source.load)
        stored = chunks->source.load(chunks->source.context, kind, number);
    if ((uintptr_t)stored.data % 8 != 0)
        stored.data = arena_copy(&chunks->arena, stored.data, stored.size);
    struct chunk *chunk = ARENA_NEW(&chunks->arena, struct chunk, 1);
    *chunk = (struct chunk){
        .now = {.data = (char *)stored.data, .size = stored.size},
        .kind = kind,
        .number = number,
        .next = chunks->all,
    };
    chunks->all = chunk;
    return chunk;
}

static struct chunk *look_up(struct chunks *chunks, enum chunk_kind kind, uint64_t number)
{
    struct map *known = &chunks->by_number[kind];
    if (kind != CHUNK_TIMELINE) {
        struct chunk *chunk = map_find(known, number);
        if (!chunk) {
            chunk = load(chunks, kind, number);
            *map_slot(known, &chunks->arena, number) = chunk;
        }
        return chunks->last[kind] = chunk;
    }
    chunks->page_number = number / PAGE_CHUNKS;
    chunks->page = (struct chunk **)slot_value(map_slot(known, &chunks->arena, chunks->page_number),
                                               &chunks->arena, PAGE_CHUNKS * sizeof(void *));
    struct chunk **slot = &chunks->page[number % PAGE_CHUNKS];
    if (!*slot)
        *slot = load(chunks, kind, number);
    return *slot;
}

static inline struct chunk *find(struct chunks *chunks, enum chunk_kind kind, uint64_t number)
{
    struct chunk *chunk = chunks->last[kind];
    if (kind == CHUNK_TIMELINE && chunks->page && chunks->page_number == number / PAGE_CHUNKS)
        chunk = chunks->page[number % PAGE_CHUNKS];
    return chunk && chunk->number == number ? chunk : look_up(chunks, kind, number);
}

static struct slice bytes_of(const struct chunk *chunk)
{
    return (struct slice){chunk->now.size ? chunk->now.data : NULL, chunk->now.size};
}

struct slice chunks_read(struct chunks *chunks, enum chunk_kind kind, uint64_t number)
{
    return bytes_of(find(chunks, kind, number));
}

uint64_t chunks_stamp(struct chunks *chunks, enum chunk_kind kind, uint64_t number)
{
    return find(chunks, kind, number)->now.stamp;
}

static bool saved_since_last_mark(const struct chunks *chunks, const struct contents *contents)
{
    return chunks->marks.count == 0 ||
           contents->saved > chunks->marks.items[chunks->marks.count - 1];
}

void *chunks_write(struct chunks *chunks, enum chunk_kind kind, uint64_t number, size_t size)
{
    struct chunk *chunk = find(chunks, kind, number);
    struct contents *now = &chunk->now;
    if (!saved_since_last_mark(chunks, now)) {
        *LIST_PUSH(&chunks->arena, &chunks->log) = (struct chunk_undo){chunk, *now};
        now->saved = chunks->log.count;
        now->capacity = 0;
    }
    if (size > 0 && now->capacity == 0) {
        char *copy = memory_resize(NULL, size, 1);
        if (now->size)
            memcpy(copy, now->data, now->size < size ? now->size : size);
        now->data = copy;
        now->capacity = size;
    } else if (size > now->capacity) {
        now->capacity = size + size / 2;
        now->data = memory_resize(now->data, now->capacity, 1);
    }
    if (size > now->size)
        memset(now->data + now->size, 0, size - now->size);
    now->size = size;
    now->stamp = ++chunks->writes;
    return size ? now->data : NULL;
}

size_t chunks_mark(struct chunks *chunks)
{
    *LIST_PUSH(&chunks->arena, &chunks->marks) = chunks->log.count;
    return chunks->marks.count - 1;
}

void chunks_rollback(struct chunks *chunks, size_t mark)
{
    while (chunks->log.count > chunks->marks.items[mark]) {
        const struct chunk_undo *undo = &chunks->log.items[--chunks->log.count];
        release(&undo->chunk->now);
        undo->chunk->now = undo->before;
    }
    chunks->marks.count = (uint32_t)mark;
}

/* The enclosing mark needs only the first entry of each chunk, so the log stays as small as the
 * set of chunks touched, however many marks come and go inside it. */
void chunks_keep(struct chunks *chunks, size_t mark)
{
    uint32_t first = chunks->marks.items[mark];
    uint32_t end = chunks->log.count;
    chunks->marks.count = (uint32_t)mark;
    chunks->log.count = first;
    for (uint32_t i = end; i > first; i--)
        chunks->log.items[i - 1].chunk->now.saved = chunks->log.items[i - 1].before.saved;
    for (uint32_t i = first; i < end; i++) {
        struct chunk_undo undo = chunks->log.items[i];
        if (saved_since_last_mark(chunks, &undo.chunk->now)) {
            release(&undo.before);
        } else {
            chunks->log.items[chunks->log.count++] = undo;
            undo.chunk->now.saved = chunks->log.count;
        }
    }
}

void chunks_each_changed(struct chunks *chunks,
                         void (*save)(void *context, enum chunk_kind kind, uint64_t number,
                                      struct slice bytes),
                         void *context)
{
    for (const struct chunk *chunk = chunks->all; chunk; chunk = chunk->next)
        if (chunk->now.stamp)
            save(context, chunk->kind, chunk->number, bytes_of(chunk));
}

void chunks_drain(struct chunks *chunks, enum chunk_kind kind,
                  void (*save)(void *context, enum chunk_kind kind, uint64_t number,
                               struct slice bytes),
                  void *context)
{
    for (struct chunk *chunk = chunks->all; chunk; chunk = chunk->next) {
        if (chunk->kind != kind || !chunk->now.stamp)
            continue;
        save(context, kind, chunk->number, bytes_of(chunk));
        release(&chunk->now);
        chunk->now = (struct contents){0};
    }
}
