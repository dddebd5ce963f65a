/* Keys and small values of the ledger's tables. Numbers are big-endian, so keys sort by them. */
#ifndef LEDGER_KEYS_H
#define LEDGER_KEYS_H

#include "base/base.h"

#include <endian.h>

enum { KEY_NUMBERS_MOST = 6 };

struct numbers {
    uint64_t stored[KEY_NUMBERS_MOST];
};

static inline struct slice numbers_pack(struct numbers *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers->stored[i] = htobe64(numbers->stored[i]);
    return (struct slice){numbers->stored, count * sizeof(uint64_t)};
}

/* A slice of up to six numbers, valid to the end of the enclosing block. */
#define NUMBERS(...)                                                                               \
    numbers_pack(&(struct numbers){{__VA_ARGS__}},                                                 \
                 sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* Sorts rows that begin with `numbers` numbers, and makes a key of those. Of rows with one key,
 * one stays. Gives how many are left. */
size_t rows_to_keys(void *rows, size_t count, size_t size, size_t numbers);

#define NOTHING ((struct slice){"", 0})

/* 0 past the end of the slice. */
static inline uint64_t number_at(struct slice bytes, size_t index)
{
    uint64_t stored = 0;
    if (bytes.size >= (index + 1) * sizeof stored)
        memcpy(&stored, (const char *)bytes.data + index * sizeof stored, sizeof stored);
    return be64toh(stored);
}

struct name_key {
    char bytes[LIMIT_NAME_BYTES + sizeof(uint64_t)];
};

/* The name itself, or the start of one past the limit and its hash. */
static inline struct slice name_key(const char *name, struct name_key *room)
{
    size_t length = strlen(name);
    if (length <= LIMIT_NAME_BYTES)
        return (struct slice){name, length};
    uint64_t hash = htobe64(hash_string(name, 0));
    memcpy(room->bytes, name, LIMIT_NAME_BYTES);
    memcpy(room->bytes + LIMIT_NAME_BYTES, &hash, sizeof hash);
    return (struct slice){room->bytes, sizeof room->bytes};
}

#define NAME_KEY(name) name_key(name, &(struct name_key){{0}})

#endif
