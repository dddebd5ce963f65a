#include "base/map.h"

#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

struct map_key {
    uint32_t size;
    char bytes[];
};

/* Marks a slot that is in use under a numeric key. */
static const struct map_key numeric_key;

/* The slot that has the key, or the empty one where it belongs. `bytes` is NULL for a number. */
static struct map_slot *probe(const struct map *map, uint64_t number, const void *bytes,
                              size_t size)
{
    size_t mask = map->capacity - 1;
    for (size_t at = hash_number(number) & mask;; at = (at + 1) & mask) {
        struct map_slot *slot = &map->slots[at];
        if (!slot->key)
            return slot;
        if (slot->number == number &&
            (!bytes || (slot->key->size == size && memcmp(slot->key->bytes, bytes, size) == 0)))
            return slot;
    }
}

static bool has_room(size_t capacity, size_t count)
{
    return count * 3 < capacity * 2;
}

void map_release(struct map *map, struct arena *arena)
{
    arena_release(arena, map->slots, map->capacity, sizeof *map->slots);
    *map = (struct map){0};
}

void map_reserve(struct map *map, struct arena *arena, size_t count)
{
    if (has_room(map->capacity, count))
        return;
    struct map old = *map;
    for (map->capacity = 16; !has_room(map->capacity, count);)
        map->capacity *= 2;
    map->slots = arena_table(arena, map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        const struct map_slot *slot = &old.slots[i];
        if (slot->key)
            *probe(map, slot->number, slot->key->size ? slot->key->bytes : NULL, slot->key->size) =
                *slot;
    }
    map_release(&old, arena);
}

static struct map_slot *insert(struct map *map, struct arena *arena, uint64_t number,
                               const void *bytes, size_t size)
{
    if (!has_room(map->capacity, map->count))
        map_reserve(map, arena, map->count);
    struct map_slot *slot = probe(map, number, bytes, size);
    if (slot->key)
        return slot;
    map->count++;
    slot->number = number;
    slot->key = &numeric_key;
    if (bytes) {
        if (size > UINT32_MAX)
            memory_exhausted();
        struct map_key *key = arena_take(arena, sizeof *key + size + 1);
        key->size = (uint32_t)size;
        memcpy(key->bytes, bytes, size);
        key->bytes[size] = '\0';
        slot->key = key;
    }
    return slot;
}

void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->count)
        __builtin_prefetch(&map->slots[hash_number(key) & (map->capacity - 1)]);
}

void *map_find(const struct map *map, uint64_t key)
{
    return map->count ? probe(map, key, NULL, 0)->value : NULL;
}

void *map_find_bytes(const struct map *map, const void *key, size_t size)
{
    return map->count ? probe(map, hash_bytes(key, size, 0), key, size)->value : NULL;
}

void *map_find_string(const struct map *map, const char *key)
{
    return map_find_bytes(map, key, strlen(key));
}

void **map_slot(struct map *map, struct arena *arena, uint64_t key)
{
    return &insert(map, arena, key, NULL, 0)->value;
}

void **map_slot_bytes(struct map *map, struct arena *arena, const void *key, size_t size)
{
    return &insert(map, arena, hash_bytes(key, size, 0), key, size)->value;
}

void **map_slot_string(struct map *map, struct arena *arena, const char *key)
{
    return map_slot_bytes(map, arena, key, strlen(key));
}

const char *map_intern(struct map *map, struct arena *arena, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text);
    struct map_slot *slot = insert(map, arena, hash_bytes(text, size, 0), text, size);
    slot->value = (void *)slot->key->bytes;
    return slot->value;
}
