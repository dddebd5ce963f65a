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
__attribute__((noinline)) static uint32_t *slot_of(const struct tree *object, const char *key,
                                                   size_t length)
{
    size_t room = room_for(object->size);
    uint32_t *slots = (uint32_t *)(void *)(object->values + room);
    for (size_t at = hash_bytes(key, length, random_secret());; at++) {
        uint32_t *slot = &slots[at & (2 * room - 1)];
        if (*slot == 0 || key_is(object->keys[*slot - 1], key, length))
            return slot;
    }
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

/* The number of the key's member, as in a slot; or 0. */
static inline uint32_t find(const struct tree *object, const char *key)
{
    if (object->size > LISTED_MOST)
        return *slot_of(object, key, strlen(key));
    for (uint32_t i = 0; i < object->size; i++)
        if (keys_equal(object->keys[i], key))
            return i + 1;
    return 0;
}

const struct tree *tree_get(const struct tree *object, const char *key)
{
    uint32_t found = key && tree_is_object(object) ? find(object, key) : 0;
    return found ? object->values[found - 1] : NULL;
}

const struct tree *tree_getn(const struct tree *object, const char *key, size_t length)
{
    if (tree_is_object(object) && object->size > LISTED_MOST) {
        uint32_t found = *slot_of(object, key, length);
        return found ? object->values[found - 1] : NULL;
    }
    KEY_EACH(own, object)
        if (key_is(own, key, length))
            return VALUE_OF(own);
    return NULL;
}

/* A longer array that begins with the same pointers, and has `extra` zeroed bytes after its room.
 */
static inline void *enlarged(struct arena *arena, const void *old, size_t count, size_t extra)
{
    size_t bytes = room_for(count + 1) * sizeof(void *);
    char *array = arena_take(arena, bytes + extra);
    if (count)
        memcpy(array, old, count * sizeof(void *));
    if (extra)
        memset(array + bytes, 0, extra);
    return array;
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
    uint32_t at = object->size;
    if (is_full(object)) {
        size_t table = at < LISTED_MOST ? 0 : 2 * room_for(at + 1) * sizeof(uint32_t);
        object->keys = enlarged(arena, object->keys, at, 0);
        object->values = enlarged(arena, object->values, at, table);
    }
    object->size++;
    object->keys[at] = key;
    object->values[at] = value;
    if (at >= LISTED_MOST)
        index_keys(object);
}

bool tree_put(struct arena *arena, struct tree *object, const char *key, const struct tree *value)
{
    uint32_t found = find(object, key);
    if (found)
        object->values[found - 1] = value;
    else
        tree_add(arena, object, key, value);
    return !found;
}

void tree_append(struct arena *arena, struct tree *array, const struct tree *value)
{
    if (is_full(array))
        array->values = enlarged(arena, array->values, array->size, 0);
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
