/* Hash maps to pointers, keyed by a number or by bytes, and string interning.
 *
 * A zeroed map is empty and ready. Its slots live in the arena that each
 * insertion names, which must always be the same one, so nothing needs freeing.
 * A copy of a map is good until the next insertion into either. Use one kind of
 * key in one map. A NULL value is an absent key.
 */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/arena.h"

struct map_slot {
    uint64_t number; /* the key, or the hash of its bytes */
    const struct map_key *key;
    void *value;
};

/* To visit every value, walk `capacity` slots and skip those with none. */
struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

void *map_find(const struct map *map, uint64_t key);
void *map_find_bytes(const struct map *map, const void *key, size_t size);
void *map_find_string(const struct map *map, const char *key);

/* The address of the key's value, which is NULL at first; valid until the next insertion.
 * The key is copied. */
void **map_slot(struct map *map, struct arena *arena, uint64_t key);
void **map_slot_bytes(struct map *map, struct arena *arena, const void *key, size_t size);
void **map_slot_string(struct map *map, struct arena *arena, const char *key);

/* A hint that the key will soon be looked up. */
void map_prefetch(const struct map *map, uint64_t key);

/* Makes room for that many keys in all, which saves growing step by step. */
void map_reserve(struct map *map, struct arena *arena, size_t count);
/* Empties the map, and frees its slots if they are many. Interned texts stay. */
void map_release(struct map *map, struct arena *arena);

/* The value in a slot, which is made of zeroes if the slot is empty. */
static inline void *slot_value(void **slot, struct arena *arena, size_t size)
{
    if (!*slot)
        *slot = arena_alloc(arena, 1, size);
    return *slot;
}

/* One copy of each distinct text. NULL stays NULL. */
const char *map_intern(struct map *map, struct arena *arena, const char *text);

#endif
