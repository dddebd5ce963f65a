/* The values of a document, which live in an arena and remember where, and how, they were written.
 *
 * A snapshot has millions of them, so one costs a few stores to make and nothing to release. Each
 * reading function takes NULL, or a value of another type, and then gives NULL, 0 or false.
 */
#ifndef INPUT_VALUES_H
#define INPUT_VALUES_H

#include "base/base.h"

/* The numbers reach the state file, in the digest of a pod template. */
enum tree_type {
    TREE_OBJECT,
    TREE_ARRAY,
    TREE_STRING,
    TREE_INTEGER,
    TREE_REAL,
    TREE_TRUE,
    TREE_FALSE,
    TREE_NULL,
};

/* The position of a value that no document has. */
enum { TREE_NOWHERE = -1 };

struct tree {
    enum tree_type type;
    uint32_t size; /* members, elements, or the bytes of a string */
    long position; /* a line, or an offset into the document_source's text */
    union {
        const char *text;     /* may hold a NUL, and has one after it */
        const char *spelling; /* of any other scalar, unless it is the obvious one */
        const char **keys;    /* in the order written */
    };
    union {
        int64_t integer;
        double real;
        const struct tree **values;
    };
};

struct document_source {
    const char *text; /* NULL where positions are lines */
};

#define TREE_IS(name, test)                                                                        \
    static inline bool tree_is_##name(const struct tree *value)                                    \
    {                                                                                              \
        return value && (test);                                                                    \
    }
TREE_IS(object, value->type == TREE_OBJECT)
TREE_IS(array, value->type == TREE_ARRAY)
TREE_IS(string, value->type == TREE_STRING)
TREE_IS(integer, value->type == TREE_INTEGER)
TREE_IS(real, value->type == TREE_REAL)
TREE_IS(number, value->type == TREE_INTEGER || value->type == TREE_REAL)
TREE_IS(boolean, value->type == TREE_TRUE || value->type == TREE_FALSE)
TREE_IS(true, value->type == TREE_TRUE)
TREE_IS(false, value->type == TREE_FALSE)
TREE_IS(null, value->type == TREE_NULL)
#undef TREE_IS

static inline const char *tree_string(const struct tree *value)
{
    return tree_is_string(value) ? value->text : NULL;
}

static inline size_t tree_string_size(const struct tree *value)
{
    return tree_is_string(value) ? value->size : 0;
}

static inline int64_t tree_integer(const struct tree *value)
{
    return tree_is_integer(value) ? value->integer : 0;
}

/* Of an integer too. */
static inline double tree_real(const struct tree *value)
{
    return tree_is_real(value) ? value->real : (double)tree_integer(value);
}

/* How a number, a boolean or null was written, or NULL if in the obvious way. */
static inline const char *tree_spelling(const struct tree *value)
{
    return value && value->type > TREE_STRING ? value->spelling : NULL;
}

static inline size_t tree_length(const struct tree *array)
{
    return tree_is_array(array) ? array->size : 0;
}

static inline const struct tree *tree_item(const struct tree *array, size_t index)
{
    return index < tree_length(array) ? array->values[index] : NULL;
}

/* How many keys an object has. */
static inline size_t tree_keys(const struct tree *object)
{
    return tree_is_object(object) ? object->size : 0;
}

static inline const char *tree_key(const struct tree *object, size_t index)
{
    return index < tree_keys(object) ? object->keys[index] : NULL;
}

const struct tree *tree_get(const struct tree *object, const char *key);
/* By the first `length` bytes of the key. */
const struct tree *tree_getn(const struct tree *object, const char *key, size_t length);

/* Visits the keys of an object. Inside the loop, VALUE_OF(key) is the value of that key. */
#define KEY_EACH(key, object)                                                                      \
    for (const struct tree *key##_of = (object); key##_of; key##_of = NULL)                        \
        for (const char *key = ""; key; key = NULL)                                                \
            for (size_t key##_index = 0; (key = tree_key(key##_of, key##_index)); key##_index++)
#define VALUE_OF(key) (key##_of->values[key##_index])

#define VALUE_EACH(value, array)                                                                   \
    for (const struct tree *value##_array = (array), *value; value##_array; value##_array = NULL)  \
        for (size_t value##_index = 0; (value = tree_item(value##_array, value##_index));          \
             value##_index++)

/* An empty object, array or string, a zero, or a constant. */
static inline struct tree *tree_new(struct arena *arena, enum tree_type type, long position)
{
    struct tree *value = arena_take(arena, sizeof *value);
    *value = (struct tree){type, .position = position};
    return value;
}

/* The text is copied. */
static inline struct tree *tree_new_string(struct arena *arena, const char *text, size_t length,
                                           long position)
{
    struct tree *value = arena_take(arena, sizeof *value + length + 1);
    char *copy = memcpy(value + 1, text, length);
    copy[length] = '\0';
    *value = (struct tree){TREE_STRING, (uint32_t)length, position, .text = copy};
    return value;
}

/* A decimal number with an optional sign: an integer if it is written as one and fits. */
struct tree *tree_new_number(struct arena *arena, const char *text, size_t length, long position);

/* These take room from the arena of the container. The key is not copied. A key that is there
 * already keeps its place, takes the new value, and gives false. */
bool tree_put(struct arena *arena, struct tree *object, const char *key, const struct tree *value);
/* The same for a key that is known to be new. */
void tree_add(struct arena *arena, struct tree *object, const char *key, const struct tree *value);
void tree_append(struct arena *arena, struct tree *array, const struct tree *value);

#endif
