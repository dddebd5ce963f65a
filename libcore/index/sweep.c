#include "index/sweep.h"

#include "base/bitmap.h"
#include "base/cpu.h"
#include "base/number.h"

enum { SLOTS = 64 };

static uint64_t at_least_portable(const int64_t *values, int64_t bound)
{
    uint64_t slots = 0;
    for (uint32_t slot = 0; slot < SLOTS; slot++)
        slots |= (uint64_t)(values[slot] >= bound) << slot;
    return slots;
}

static void extent_of(const int64_t *values, uint32_t count, int64_t *least, int64_t *most)
{
    int64_t low = values[0];
    int64_t high = values[0];
    for (uint32_t slot = 1; slot < count; slot++) {
        low = number_min(low, values[slot]);
        high = number_max(high, values[slot]);
    }
    *least = low;
    *most = high;
}

static void extent_portable(const int64_t *values, int64_t *least, int64_t *most)
{
    extent_of(values, SLOTS, least, most);
}

static uint32_t lowest_portable(const uint32_t *loads, uint64_t slots, uint32_t flip)
{
    int64_t lowest = UINT32_MAX;
    for (; slots; slots &= slots - 1)
        lowest = number_min(lowest, loads[word_lowest(slots)] ^ flip);
    return (uint32_t)lowest;
}

const struct sweeps sweeps_portable = {at_least_portable, extent_portable, lowest_portable};

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

AVX2 static __m256i load_vector(const void *values)
{
    return _mm256_loadu_si256(values);
}

AVX2 static uint64_t at_least_avx2(const int64_t *values, int64_t bound)
{
    __m256i bounds = _mm256_set1_epi64x(bound);
    uint64_t below = 0;
    for (uint32_t slot = 0; slot < SLOTS; slot += 4) {
        __m256i less = _mm256_cmpgt_epi64(bounds, load_vector(values + slot));
        below |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(less)) << slot;
    }
    return ~below;
}

AVX2 static void extent_avx2(const int64_t *values, int64_t *least, int64_t *most)
{
    __m256i low = load_vector(values);
    __m256i high = low;
    for (uint32_t slot = 4; slot < SLOTS; slot += 4) {
        __m256i next = load_vector(values + slot);
        low = _mm256_blendv_epi8(low, next, _mm256_cmpgt_epi64(low, next));
        high = _mm256_blendv_epi8(high, next, _mm256_cmpgt_epi64(next, high));
    }
    int64_t lanes[8];
    _mm256_storeu_si256((void *)lanes, low);
    _mm256_storeu_si256((void *)(lanes + 4), high);
    extent_of(lanes, 8, least, most);
}

AVX2 static uint32_t lowest_avx2(const uint32_t *loads, uint64_t slots, uint32_t flip)
{
    __m256i lane_bits = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
    __m256i flips = _mm256_set1_epi32((int)flip);
    __m256i lowest = _mm256_set1_epi32(-1);
    for (uint32_t slot = 0; slot < SLOTS; slot += 8) {
        __m256i chosen = _mm256_and_si256(_mm256_set1_epi32((int)(slots >> slot & 255)), lane_bits);
        __m256i left_out = _mm256_cmpeq_epi32(chosen, _mm256_setzero_si256());
        __m256i next = _mm256_xor_si256(load_vector(loads + slot), flips);
        lowest = _mm256_min_epu32(lowest, _mm256_or_si256(next, left_out));
    }
    uint32_t lanes[8];
    _mm256_storeu_si256((void *)lanes, lowest);
    return lowest_portable(lanes, 255, 0);
}

static const struct sweeps sweeps_vector = {at_least_avx2, extent_avx2, lowest_avx2};
#else
#define sweeps_vector sweeps_portable
#endif

const struct sweeps *sweeps_fastest(void)
{
    static const struct sweeps *chosen;
    if (!chosen)
        chosen = cpu_has_avx2() ? &sweeps_vector : &sweeps_portable;
    return chosen;
}

uint64_t sweep_at_least(const int64_t *values, int64_t bound)
{
    return sweeps_fastest()->at_least(values, bound);
}

void sweep_extent(const int64_t *values, uint32_t count, int64_t *least, int64_t *most)
{
    if (count == SLOTS)
        sweeps_fastest()->extent(values, least, most);
    else
        extent_of(values, count, least, most);
}

uint32_t sweep_best_load(const uint32_t *loads, uint64_t slots, bool highest)
{
    uint32_t flip = highest ? UINT32_MAX : 0;
    return sweeps_fastest()->lowest(loads, slots, flip) ^ flip;
}
