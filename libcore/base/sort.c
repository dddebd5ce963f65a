/* Rows are dealt into buckets that divide the range of one key evenly, and each bucket is sorted
 * in the same way. So hashes and small numbers alike take about two rounds. */
#include "base/sort.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_ROWS = 16, BUCKET_BITS = 10 };

typedef uint64_t __attribute__((may_alias)) row_word;

struct row_sort {
    size_t words;
    size_t keys;
    row_word *spare; /* room for all rows */
};

static inline void copy_row(const struct row_sort *sort, row_word *to, const row_word *from)
{
    for (size_t word = 0, words = sort->words; word < words; word++)
        to[word] = from[word];
}

static inline bool precedes(const struct row_sort *sort, const row_word *a, const row_word *b,
                            size_t key)
{
    while (key + 1 < sort->keys && a[key] == b[key])
        key++;
    return a[key] < b[key];
}

static void insert_each(struct row_sort sort, row_word *rows, size_t count, size_t key)
{
    for (size_t i = 1; i < count; i++) {
        row_word *at = rows + i * sort.words;
        if (!precedes(&sort, at, at - sort.words, key))
            continue;
        copy_row(&sort, sort.spare, at);
        for (; at > rows && precedes(&sort, sort.spare, at - sort.words, key); at -= sort.words)
            copy_row(&sort, at, at - sort.words);
        copy_row(&sort, at, sort.spare);
    }
}

static int bits_of(uint64_t number)
{
    return 64 - __builtin_clzll(number);
}

/* The rows agree in the keys before `key`. */
static void deal(struct row_sort sort, row_word *rows, size_t count, size_t key)
{
    if (count <= FEW_ROWS) {
        insert_each(sort, rows, count, key);
        return;
    }
    const row_word *end = rows + count * sort.words;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (const row_word *row = rows; row < end; row += sort.words) {
        least = row[key] < least ? row[key] : least;
        most = row[key] > most ? row[key] : most;
    }
    if (least == most) {
        if (key + 1 < sort.keys)
            deal(sort, rows, count, key + 1);
        return;
    }
    int bits = bits_of(count) < BUCKET_BITS ? bits_of(count) : BUCKET_BITS;
    int shift = bits_of(most - least) > bits ? bits_of(most - least) - bits : 0;
    size_t buckets = (size_t)((most - least) >> shift) + 1;
    size_t next[(1 << BUCKET_BITS) + 1]; /* where a bucket's next row goes */
    memset(next, 0, (buckets + 1) * sizeof *next);
    for (const row_word *row = rows; row < end; row += sort.words)
        next[((row[key] - least) >> shift) + 1]++;
    for (size_t bucket = 1; bucket < buckets; bucket++)
        next[bucket] += next[bucket - 1];
    for (const row_word *row = rows; row < end; row += sort.words)
        copy_row(&sort, sort.spare + next[(row[key] - least) >> shift]++ * sort.words, row);
    memcpy(rows, sort.spare, count * sort.words * sizeof *rows);
    for (size_t bucket = 0, first = 0; bucket < buckets; first = next[bucket++])
        if (next[bucket] - first > 1)
            deal(sort, rows + first * sort.words, next[bucket] - first, key);
}

void sort_rows(void *rows, size_t count, size_t size, size_t keys)
{
    if (count < 2)
        return;
    struct row_sort sort = {size / sizeof(row_word), keys, memory_resize(NULL, count, size)};
    deal(sort, rows, count, 0);
    free(sort.spare);
}
