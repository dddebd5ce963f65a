/* The windows for which nodes are set aside, each with its set of nodes.
 *
 * They are few, and alike on all their nodes, so they are kept apart from the timelines. An index
 * with none has no chunk for them.
 */
#ifndef INDEX_WINDOWS_H
#define INDEX_WINDOWS_H

#include "index/view.h"

struct indexed_window {
    int64_t start;
    int64_t end;
    uint32_t is_expiration;
    uint32_t size; /* in bytes, with the nodes and the name that follows them */
    uint64_t nodes[];
};

void windows_index(struct index *index, const struct node_windows *windows, struct arena *scratch);

/* The one after `last`, or the first if that is NULL; NULL at the end. All of them are valid until
 * windows_index(). */
const struct indexed_window *windows_next(struct index *index, const struct indexed_window *last);

#define WINDOWS_EACH(each, index)                                                                  \
    for (const struct indexed_window *each = NULL; ((each) = windows_next(index, each));)

const char *windows_name(const struct index *index, const struct indexed_window *set_aside);
/* NULL if there is none of that name. */
const struct indexed_window *windows_find(struct index *index, const char *name);
/* When the cluster ends, or TIME_NEVER. */
int64_t windows_expiration(struct index *index);

/* Whether it keeps a hold over that time off its nodes. */
bool windows_closes(const struct index *index, const struct indexed_window *set_aside,
                    const struct window *window);
/* The nodes that any does; NULL if none does. */
const uint64_t *windows_closed(struct index *index, const struct window *window,
                               struct arena *arena);
/* The first end of any after the start, or TIME_NEVER. Until then a later start opens no node. */
int64_t windows_next_opening(struct index *index, const struct window *window);

#endif
