#include "index/windows.h"

#include "index/bytes.h"
#include "index/filter.h"
#include "index/timeline.h"

static const uint64_t *nodes_of(struct index *index, const struct node_window *window,
                                struct arena *arena)
{
    struct filter named = label_filter(LABEL_NAME, RELATION_IN, window->nodes);
    return window->is_expiration ? filter_every_node(index, arena)
                                 : filter_nodes(index, &named, arena);
}

void windows_index(struct index *index, const struct node_windows *windows, struct arena *scratch)
{
    size_t set_size = index->survey.node_blocks * sizeof(uint64_t);
    size_t used = 0;
    if (chunks_read(index->chunks, CHUNK_WINDOWS, 0).data)
        chunks_write(index->chunks, CHUNK_WINDOWS, 0, 0);
    LIST_EACH(window, windows) {
        const uint64_t *nodes = nodes_of(index, window, scratch);
        size_t length = strlen(window->name);
        size_t size = sizeof(struct indexed_window) + set_size +
                      (length / sizeof(uint64_t) + 1) * sizeof(uint64_t);
        char *at = (char *)chunks_write(index->chunks, CHUNK_WINDOWS, 0, used + size) + used;
        struct indexed_window *stored = (struct indexed_window *)at;
        memset(at, 0, size);
        *stored = (struct indexed_window){window->start, window->end, window->is_expiration,
                                          (uint32_t)size};
        if (set_size)
            memcpy(stored->nodes, nodes, set_size);
        memcpy(stored->nodes + index->survey.node_blocks, window->name, length + 1);
        used += size;
    }
}

const struct indexed_window *windows_next(struct index *index, const struct indexed_window *last)
{
    struct slice all = chunks_read(index->chunks, CHUNK_WINDOWS, 0);
    if (!last)
        return all.data;
    const char *next = (const char *)last + last->size;
    return next < (const char *)all.data + all.size ? (const struct indexed_window *)next : NULL;
}

const char *windows_name(const struct index *index, const struct indexed_window *set_aside)
{
    return (const char *)(set_aside->nodes + index->survey.node_blocks);
}

const struct indexed_window *windows_find(struct index *index, const char *name)
{
    WINDOWS_EACH(each, index)
        if (!each->is_expiration && text_equal(windows_name(index, each), name))
            return each;
    return NULL;
}

int64_t windows_expiration(struct index *index)
{
    WINDOWS_EACH(each, index)
        if (each->is_expiration)
            return each->start;
    return TIME_NEVER;
}

bool windows_closes(const struct index *index, const struct indexed_window *set_aside,
                    const struct window *window)
{
    if (window->ignore_windows || (window->plane != PLANE_NOW && !window->planned))
        return false;
    for (uint32_t i = 0; window->overlooked && i < window->overlooked->count; i++)
        if (text_equal(windows_name(index, set_aside), window->overlooked->items[i]))
            return false;
    if (set_aside->is_expiration && window->duration == 0)
        return window->plane == PLANE_NOW && window->start >= set_aside->start;
    return window->start < set_aside->end && set_aside->start < window_end(window) &&
           !text_equal(windows_name(index, set_aside), window->inside);
}

const uint64_t *windows_closed(struct index *index, const struct window *window,
                               struct arena *arena)
{
    uint64_t *closed = NULL;
    WINDOWS_EACH(each, index) {
        if (!windows_closes(index, each, window))
            continue;
        closed = closed ? closed : ARENA_NEW(arena, uint64_t, index->survey.blocks + 1);
        for (uint32_t block = 0; block < index->survey.node_blocks; block++)
            closed[block] |= each->nodes[block];
    }
    return closed;
}

int64_t windows_next_opening(struct index *index, const struct window *window)
{
    int64_t first = TIME_NEVER;
    WINDOWS_EACH(each, index)
        if (each->end > window->start)
            first = number_min(first, each->end);
    return first;
}
