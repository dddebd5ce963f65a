/* Rows are dealt into buckets that divide the range of one key evenly, and each bucket is sorted
 * in the same way. So hashes and small numbers alike take about two rounds. */
#include "base/sort.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { FEW_ROWS = 16, BUCKET_BITS = 10 };

typedef uint64_t __attribute__((may_alias)) row_word;

struct row_sort {
    size_t words;
    size_t keys;
};

static inline void swap_rows(const struct row_sort *sort, row_word *a, row_word *b)
{
    for (size_t word = 0, words = sort->words; word < words; word++) {
        uint64_t held = a[word];
        a[word] = b[word];
        b[word] = held;
    }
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
    for (size_t i = 1; i < count; i++)
        for (row_word *at = rows + i * sort.words;
             at > rows && precedes(&sort, at, at - sort.words, key); at -= sort.words)
            swap_rows(&sort, at, at - sort.words);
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
    size_t next[1 << BUCKET_BITS]; /* a bucket's first place that is not settled */
    size_t ends[1 << BUCKET_BITS];
    memset(ends, 0, buckets * sizeof *ends);
    for (const row_word *row = rows; row < end; row += sort.words)
        ends[(row[key] - least) >> shift]++;
    for (size_t bucket = 0, first = 0; bucket < buckets; bucket++) {
        next[bucket] = first;
        first = ends[bucket] += first;
    }
    /* Each swap settles one row. The row that it brings waits for the next sweep, so that no swap
     * has to wait for the one before it. */
    for (size_t unsettled = count; unsettled > 0;)
        for (size_t bucket = 0; bucket < buckets; bucket++)
            for (size_t at = next[bucket]; at < ends[bucket]; at++, unsettled--) {
                row_word *row = rows + at * sort.words;
                swap_rows(&sort, row, rows + next[(row[key] - least) >> shift]++ * sort.words);
            }
    for (size_t bucket = 0, first = 0; bucket < buckets; first = ends[bucket++])
        if (ends[bucket] - first > 1)
            deal(sort, rows + first * sort.words, ends[bucket] - first, key);
}

void sort_rows(void *rows, size_t count, size_t size, size_t keys)
{
    deal((struct row_sort){size / sizeof(row_word), keys}, rows, count, 0);
}
