/* A sorted array of sorted leaves. No leaf is empty.
 *
 * Each slot keeps the first eight bytes of its key as a number, so that most
 * comparisons follow no pointer.
 */
#include "store/sorted.h"

#include <endian.h>
#include <stdlib.h>

enum { LEAF_SLOTS = 128, HEAD_BYTES = 8 };

struct sorted_slot {
    uint64_t head;
    struct sorted_entry *entry;
};

struct sorted_branch {
    struct sorted_slot first; /* a copy of slots[0] */
    struct sorted_slot *slots;
    size_t count;
};

struct probe {
    uint64_t head;
    struct slice key;
};

struct sorted_entry *entry_create(struct recycler *recycler, struct slice key, struct slice value)
{
    if (value.size > UINT32_MAX)
        memory_exhausted();
    struct sorted_entry *entry = recycler_take(recycler, sizeof *entry + value.size + key.size);
    entry->value_size = (uint32_t)value.size;
    entry->key_size = (uint32_t)key.size;
    if (value.size)
        memcpy(entry->bytes, value.data, value.size);
    if (key.size)
        memcpy(entry->bytes + value.size, key.data, key.size);
    return entry;
}

static size_t entry_size(const struct sorted_entry *entry)
{
    return (size_t)entry->key_size + entry->value_size;
}

void entry_free(struct recycler *recycler, struct sorted_entry *entry)
{
    if (entry)
        recycler_give(recycler, entry, sizeof *entry + entry_size(entry));
}

static inline uint64_t word_at(struct slice key, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)key.data + index * sizeof word, sizeof word);
    return be64toh(word);
}

static inline struct probe probe_of(struct slice key)
{
    if (key.size >= HEAD_BYTES)
        return (struct probe){word_at(key, 0), key};
    uint64_t head = 0;
    for (size_t i = 0; i < key.size; i++)
        head |= (uint64_t)((const unsigned char *)key.data)[i] << (56 - 8 * i);
    return (struct probe){head, key};
}

static inline int compare(const struct sorted_slot *slot, const struct probe *probe)
{
    if (slot->head != probe->head)
        return slot->head < probe->head ? -1 : 1;
    size_t size = slot->entry->key_size;
    if (size <= HEAD_BYTES || probe->key.size <= HEAD_BYTES)
        return (size > probe->key.size) - (size < probe->key.size);
    struct slice key = entry_key(slot->entry);
    if (size >= 2 * HEAD_BYTES && probe->key.size >= 2 * HEAD_BYTES) {
        uint64_t own = word_at(key, 1);
        uint64_t other = word_at(probe->key, 1);
        if (own != other)
            return own < other ? -1 : 1;
    }
    return slice_order(key, probe->key);
}

/* The last branch that does not start above the key, else the first. */
static size_t find_branch(const struct sorted *set, const struct probe *probe)
{
    size_t low = 0;
    size_t high = set->count;
    if (set->branch < high) {
        if (set->branch > 0 && compare(&set->branches[set->branch].first, probe) > 0)
            high = set->branch;
        else if (set->branch + 1 == high ||
                 compare(&set->branches[set->branch + 1].first, probe) > 0)
            return set->branch;
        else
            low = set->branch + 1;
    }
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (compare(&set->branches[middle].first, probe) <= 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Moves to the key's place if that is where the last search ended, or just after: a put often
 * follows a get that found nothing, and a walk goes on. Gives how that slot compares, else -1. */
static inline int try_hint(struct sorted *set, const struct probe *probe)
{
    if (set->branch >= set->count || set->slot >= set->branches[set->branch].count)
        return -1;
    const struct sorted_branch *branch = &set->branches[set->branch];
    int order = compare(&branch->slots[set->slot], probe);
    if (order < 0)
        return ++set->slot < branch->count ? compare(&branch->slots[set->slot], probe) : -1;
    if (order > 0 && (set->slot == 0 || compare(&branch->slots[set->slot - 1], probe) >= 0))
        return -1;
    return order;
}

/* Moves to where the key is or would go, which may be the end of a leaf. The set is not empty. */
static bool locate(struct sorted *set, const struct probe *probe)
{
    int at_hint = try_hint(set, probe);
    if (at_hint >= 0)
        return at_hint == 0;
    set->branch = find_branch(set, probe);
    const struct sorted_branch *branch = &set->branches[set->branch];
    size_t low = 0;
    size_t high = branch->count;
    /* The last slot is tried first, as ids only grow. */
    for (size_t middle = high - 1; low < high; middle = (low + high) / 2) {
        int order = compare(&branch->slots[middle], probe);
        if (order == 0) {
            set->slot = middle;
            return true;
        }
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    set->slot = low;
    return false;
}

static inline struct sorted_slot *current(const struct sorted *set)
{
    return &set->branches[set->branch].slots[set->slot];
}

struct sorted_entry *sorted_find(struct sorted *set, struct slice key)
{
    if (set->count == 0)
        return NULL;
    struct probe probe = probe_of(key);
    return locate(set, &probe) ? current(set)->entry : NULL;
}

struct sorted_entry *sorted_seek(struct sorted *set, struct slice key, bool after)
{
    if (set->count == 0)
        return NULL;
    struct probe probe = probe_of(key);
    if (locate(set, &probe) && after)
        set->slot++;
    if (set->slot == set->branches[set->branch].count) {
        if (set->branch + 1 == set->count)
            return NULL;
        set->branch++;
        set->slot = 0;
    }
    /* Whoever seeks is likely to go on. */
    if (set->slot + 4 < set->branches[set->branch].count)
        __builtin_prefetch(current(set)[4].entry);
    return current(set)->entry;
}

static struct sorted_branch *add_branch(struct sorted *set, size_t position)
{
    if (set->count == set->capacity) {
        set->capacity = set->capacity ? set->capacity * 2 : 4;
        set->branches = memory_resize(set->branches, set->capacity, sizeof *set->branches);
    }
    struct sorted_branch *branch = &set->branches[position];
    memmove(branch + 1, branch, (set->count++ - position) * sizeof *branch);
    *branch = (struct sorted_branch){
        .slots = memory_resize(NULL, LEAF_SLOTS, sizeof(struct sorted_slot))};
    return branch;
}

/* Keys that come nearly in order, or in order before others, would leave half-empty leaves behind
 * them. So a full leaf first hands what is before the current position to the leaf on its left. */
static bool shift_left(struct sorted *set)
{
    if (set->branch == 0)
        return false;
    struct sorted_branch *branch = &set->branches[set->branch];
    struct sorted_branch *left = branch - 1;
    size_t moved = LEAF_SLOTS - left->count;
    if (moved < LEAF_SLOTS / 4 || moved >= set->slot)
        return false;
    memcpy(left->slots + left->count, branch->slots, moved * sizeof(struct sorted_slot));
    left->count += moved;
    branch->count -= moved;
    set->slot -= moved;
    memmove(branch->slots, branch->slots + moved, branch->count * sizeof(struct sorted_slot));
    return true;
}

/* Makes room at the current position, whose leaf is full. */
static void split(struct sorted *set)
{
    /* Keys that come in order leave full leaves behind them. */
    bool appending = set->slot == LEAF_SLOTS && set->branch + 1 == set->count;
    size_t kept = appending ? LEAF_SLOTS : LEAF_SLOTS / 2;
    struct sorted_branch *right = add_branch(set, set->branch + 1);
    struct sorted_branch *left = right - 1;
    left->count = kept;
    right->count = LEAF_SLOTS - kept;
    if (!appending) {
        memcpy(right->slots, left->slots + kept, right->count * sizeof(struct sorted_slot));
        right->first = right->slots[0];
    }
    if (set->slot >= kept) {
        set->branch++;
        set->slot -= kept;
    }
}

struct sorted_entry *sorted_put(struct sorted *set, struct sorted_entry *entry)
{
    struct probe probe = probe_of(entry_key(entry));
    struct sorted_entry *old = NULL;
    if (set->count == 0) {
        add_branch(set, 0);
        set->branch = 0;
        set->slot = 0;
    } else if (locate(set, &probe)) {
        old = current(set)->entry;
    } else if (set->branches[set->branch].count == LEAF_SLOTS && !shift_left(set)) {
        split(set);
    }
    struct sorted_branch *branch = &set->branches[set->branch];
    struct sorted_slot *slot = current(set);
    if (!old)
        memmove(slot + 1, slot, (branch->count++ - set->slot) * sizeof *slot);
    set->bytes += entry_size(entry) - (old ? entry_size(old) : 0);
    *slot = (struct sorted_slot){probe.head, entry};
    branch->first = branch->slots[0];
    return old;
}

static struct sorted_entry *remove_current(struct sorted *set)
{
    struct sorted_branch *branch = &set->branches[set->branch];
    struct sorted_slot *slot = current(set);
    struct sorted_entry *old = slot->entry;
    set->bytes -= entry_size(old);
    memmove(slot, slot + 1, (--branch->count - set->slot) * sizeof *slot);
    if (branch->count) {
        branch->first = branch->slots[0];
    } else {
        free(branch->slots);
        memmove(branch, branch + 1, (--set->count - set->branch) * sizeof *branch);
    }
    return old;
}

struct sorted_entry *sorted_remove(struct sorted *set, struct slice key)
{
    return sorted_find(set, key) ? remove_current(set) : NULL;
}

void sorted_drain(struct sorted *set, struct recycler *recycler,
                  void (*take)(void *context, struct sorted_entry **entry), void *context)
{
    enum { AHEAD = 8 };
    for (size_t i = 0; i < set->count; i++) {
        struct sorted_branch *branch = &set->branches[i];
        for (size_t at = 0; at < branch->count; at++) {
            if (at + AHEAD < branch->count)
                __builtin_prefetch(branch->slots[at + AHEAD].entry);
            take(context, &branch->slots[at].entry);
            entry_free(recycler, branch->slots[at].entry);
            branch->slots[at].entry = NULL;
        }
    }
    sorted_free(set, recycler);
}

void sorted_free(struct sorted *set, struct recycler *recycler)
{
    if (!set->branches)
        return;
    for (size_t i = 0; i < set->count; i++) {
        for (size_t slot = 0; slot < set->branches[i].count; slot++)
            entry_free(recycler, set->branches[i].slots[slot].entry);
        free(set->branches[i].slots);
    }
    free(set->branches);
    *set = (struct sorted){0};
}
