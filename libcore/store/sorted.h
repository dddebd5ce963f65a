/* A set of keys with values, in memcmp order, in memory. A zeroed one is empty and ready. */
#ifndef STORE_SORTED_H
#define STORE_SORTED_H

#include "base/base.h"

/* One allocation from a recycler. The value comes first, and so is aligned to 8 bytes. */
struct sorted_entry {
    uint32_t value_size;
    uint32_t key_size;
    unsigned char bytes[];
};

struct sorted {
    struct sorted_branch *branches;
    size_t count;
    size_t capacity;
    size_t bytes; /* of its keys and values */
    /* Where the last search ended, since the next is often for that key or the one after. */
    size_t branch;
    size_t slot;
};

static inline int slice_order(struct slice a, struct slice b)
{
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline struct slice entry_key(const struct sorted_entry *entry)
{
    return (struct slice){entry->bytes + entry->value_size, entry->key_size};
}

static inline struct slice entry_value(const struct sorted_entry *entry)
{
    return (struct slice){entry->bytes, entry->value_size};
}

struct sorted_entry *entry_create(struct recycler *recycler, struct slice key, struct slice value);
/* It may be NULL. */
void entry_free(struct recycler *recycler, struct sorted_entry *entry);

/* The entry of `key`; and the first at or `after` it. NULL if there is none. */
struct sorted_entry *sorted_find(struct sorted *set, struct slice key);
struct sorted_entry *sorted_seek(struct sorted *set, struct slice key, bool after);

/* The set owns what it holds. These hand over the entry that the key had, or NULL. */
struct sorted_entry *sorted_put(struct sorted *set, struct sorted_entry *entry);
struct sorted_entry *sorted_remove(struct sorted *set, struct slice key);
/* Empties the set in order. `take` may keep an entry by setting its pointer to NULL. If it unwinds,
 * the set is good only for sorted_free(). */
void sorted_drain(struct sorted *set, struct recycler *recycler,
                  void (*take)(void *context, struct sorted_entry **entry), void *context);
void sorted_free(struct sorted *set, struct recycler *recycler);

#endif
