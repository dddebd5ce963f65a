#include "input/values.h"

#include <errno.h>
#include <float.h>
#include <stdlib.h>

enum {
    SAFE_DIGITS = 18, /* any number of this many fits in 63 bits */
    ROOM_LEAST = 8,   /* a container has room for this many, or for the next power of two */
    LISTED_MOST = 16, /* an object with more members has a hash table after its values */
};

static size_t room_for(size_t size)
{
    return size <= ROOM_LEAST ? ROOM_LEAST : (size_t)2 << (63 - __builtin_clzll(size - 1));
}

static bool is_full(const struct tree *container)
{
    uint32_t size = container->size;
    return size % ROOM_LEAST == 0 && (size & (size - 1)) == 0;
}

static bool key_is(const char *key, const char *text, size_t length)
{
    return strncmp(key, text, length) == 0 && key[length] == '\0';
}

/* The slot of the key, or the empty one where it belongs. A slot counts members from 1. */
static uint32_t *slot_of(const struct tree *object, const char *key, size_t length)
{
    size_t room = room_for(object->size);
    uint32_t *slots = (uint32_t *)(void *)(object->values + room);
    for (size_t at = hash_bytes(key, length, random_secret());; at++) {
        uint32_t *slot = &slots[at & (2 * room - 1)];
        if (*slot == 0 || key_is(object->keys[*slot - 1], key, length))
            return slot;
    }
}

__attribute__((noinline)) static const struct tree **find_hashed(const struct tree *object,
                                                                 const char *key, size_t length)
{
    uint32_t slot = *slot_of(object, key, length);
    return slot ? &object->values[slot - 1] : NULL;
}

/* Most keys differ early, or are the same literal in a table of kept fields and in a reader. */
static inline bool keys_equal(const char *a, const char *b)
{
    if (*a != *b)
        return false;
    if (a == b)
        return true;
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    return a[same] == b[same];
}

static inline const struct tree **find(const struct tree *object, const char *key)
{
    if (object->size > LISTED_MOST)
        return find_hashed(object, key, strlen(key));
    for (uint32_t i = 0; i < object->size; i++) {
        if (keys_equal(object->keys[i], key))
            return &object->values[i];
    }
    return NULL;
}

const struct tree *tree_get(const struct tree *object, const char *key)
{
    const struct tree **found = key && tree_is_object(object) ? find(object, key) : NULL;
    return found ? *found : NULL;
}

const struct tree *tree_getn(const struct tree *object, const char *key, size_t length)
{
    if (tree_keys(object) > LISTED_MOST) {
        const struct tree **found = find_hashed(object, key, length);
        return found ? *found : NULL;
    }
    KEY_EACH(own, object)
        if (key_is(own, key, length))
            return VALUE_OF(own);
    return NULL;
}

static inline void enlarge(struct arena *arena, struct tree *container)
{
    size_t size = container->size;
    size_t room = room_for(size + 1);
    size_t keys = container->type == TREE_OBJECT ? room + 1 : 0;
    size_t table = keys && room > LISTED_MOST ? 2 * room * sizeof(uint32_t) : 0;
    void **block = (void **)arena_take(arena, (keys + room) * sizeof *block + table);
    if (size && keys)
        memcpy((void *)block, (const void *)container->keys, size * sizeof *block);
    if (size)
        memcpy((void *)(block + keys), (const void *)container->values, size * sizeof *block);
    if (table)
        memset((void *)(block + keys + room), 0, table);
    container->keys = keys ? (const char **)block : NULL;
    container->values = (const struct tree **)(block + keys);
}

/* Enters the latest key, or all of them if the table is new. */
__attribute__((noinline)) static void index_keys(struct tree *object)
{
    uint32_t latest = object->size - 1;
    for (uint32_t i = latest == room_for(latest) ? 0 : latest; i <= latest; i++)
        *slot_of(object, object->keys[i], strlen(object->keys[i])) = i + 1;
}

void tree_add(struct arena *arena, struct tree *object, const char *key, const struct tree *value)
{
    if (is_full(object))
        enlarge(arena, object);
    uint32_t at = object->size++;
    object->keys[at] = key;
    object->keys[at + 1] = NULL;
    object->values[at] = value;
    if (at >= LISTED_MOST)
        index_keys(object);
}

bool tree_put(struct arena *arena, struct tree *object, const char *key, const struct tree *value)
{
    const struct tree **found = find(object, key);
    if (found)
        *found = value;
    else
        tree_add(arena, object, key, value);
    return !found;
}

void tree_append(struct arena *arena, struct tree *array, const struct tree *value)
{
    if (is_full(array))
        enlarge(arena, array);
    array->values[array->size++] = value;
}

/* Digits with no leading zero, few enough to need no check. */
static bool read_plain_integer(const char *text, size_t length, int64_t *number)
{
    if (length > SAFE_DIGITS || (*text == '0' && length > 1))
        return false;
    *number = 0;
    for (size_t i = 0; i < length; i++) {
        if (!decimal_is_digit(text[i]))
            return false;
        *number = *number * 10 + (text[i] - '0');
    }
    return true;
}

struct tree *tree_new_number(struct arena *arena, const char *text, size_t length, long position)
{
    struct tree *value = tree_new(arena, TREE_INTEGER, position);
    if (read_plain_integer(text, length, &value->integer))
        return value;
    value->spelling = arena_substring(arena, text, length);
    char *rest;
    errno = 0;
    value->integer = strtoll(value->spelling, &rest, 10);
    if (errno == 0 && *rest == '\0')
        return value;
    /* JSON has no infinity. Fields are read from the spelling, so nothing is lost. */
    double real = strtod(value->spelling, NULL);
    value->type = TREE_REAL;
    value->real = real > DBL_MAX ? DBL_MAX : real < -DBL_MAX ? -DBL_MAX : real;
    return value;
}
