/* Bitmaps as plain arrays of 64-bit words. The caller knows their length. */
#ifndef BASE_BITMAP_H
#define BASE_BITMAP_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* A bitmap that carries its length, for records. Missing words are zero. */
struct bits {
    LIST_OF(uint64_t);
};

static inline uint32_t bitmap_words(uint32_t bits)
{
    return (bits + 63) / 64;
}

static inline uint64_t bitmap_bit(uint32_t bit)
{
    return UINT64_C(1) << bit % 64;
}

static inline bool bitmap_test(const uint64_t *map, uint32_t bit)
{
    return (map[bit / 64] & bitmap_bit(bit)) != 0;
}

static inline void bitmap_set(uint64_t *map, uint32_t bit)
{
    map[bit / 64] |= bitmap_bit(bit);
}

static inline void bitmap_clear(uint64_t *map, uint32_t bit)
{
    map[bit / 64] &= ~bitmap_bit(bit);
}

static inline uint32_t word_count(uint64_t word)
{
    return (uint32_t)__builtin_popcountll(word);
}

/* Both need a word that is not zero. */
static inline uint32_t word_lowest(uint64_t word)
{
    return (uint32_t)__builtin_ctzll(word);
}

static inline uint32_t word_highest(uint64_t word)
{
    return 63 - (uint32_t)__builtin_clzll(word);
}

/* The part of [first, end) that falls in one word, which the range must touch. */
static inline uint64_t bitmap_range_word(uint32_t word, uint32_t first, uint32_t end)
{
    uint64_t mask = word == first / 64 ? ~(bitmap_bit(first) - 1) : UINT64_MAX;
    return word == end / 64 ? mask & (bitmap_bit(end) - 1) : mask;
}

static inline void bitmap_set_range(uint64_t *map, uint32_t first, uint32_t end)
{
    for (uint32_t word = first / 64; word < bitmap_words(end); word++)
        map[word] |= bitmap_range_word(word, first, end);
}

static inline uint32_t bitmap_count_range(const uint64_t *map, uint32_t first, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t word = first / 64; word < bitmap_words(end); word++)
        count += word_count(map[word] & bitmap_range_word(word, first, end));
    return count;
}

/* The lowest set bit in [first, end), or `end`. */
static inline uint32_t bitmap_next(const uint64_t *map, uint32_t first, uint32_t end)
{
    for (uint32_t word = first / 64; first < end && word < bitmap_words(end); word++) {
        uint64_t rest = map[word] & bitmap_range_word(word, first, end);
        if (rest)
            return word * 64 + word_lowest(rest);
    }
    return end;
}

/* In these three, `other` may be NULL, which leaves `map` as it is. */
static inline void bitmap_add(uint64_t *map, const uint64_t *other, uint32_t words)
{
    for (uint32_t word = 0; other && word < words; word++)
        map[word] |= other[word];
}

static inline void bitmap_keep(uint64_t *map, const uint64_t *other, uint32_t words)
{
    for (uint32_t word = 0; other && word < words; word++)
        map[word] &= other[word];
}

static inline void bitmap_remove(uint64_t *map, const uint64_t *other, uint32_t words)
{
    for (uint32_t word = 0; other && word < words; word++)
        map[word] &= ~other[word];
}

static inline bool bitmap_overlaps(const uint64_t *map, const uint64_t *other, uint32_t words)
{
    for (uint32_t word = 0; word < words; word++)
        if (map[word] & other[word])
            return true;
    return false;
}

#define BITMAP_EACH(bit, map, end)                                                                 \
    for (uint32_t bit = bitmap_next(map, 0, end); (bit) < (end);                                   \
         (bit) = bitmap_next(map, (bit) + 1, end))

#endif
