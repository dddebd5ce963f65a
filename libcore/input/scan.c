#include "input/scan.h"

#include <ctype.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINED static inline __attribute__((always_inline))
#define RARE(bits) __builtin_expect((bits) != 0, 0)

/* One bit for each byte of a block. */
struct classes {
    uint64_t quote;
    uint64_t backslash;
    uint64_t punctuation;
    uint64_t blank;
    uint64_t control;
};

/* The bytes that a backslash escapes. Backslashes are few, so they are visited one by one. */
INLINED uint64_t find_escaped(struct json_scan *scan, uint64_t backslash, unsigned size)
{
    uint64_t escaped = scan->escaping;
    uint64_t last = 0;
    for (backslash &= ~escaped; backslash; backslash &= ~(last | last << 1)) {
        last = backslash & -backslash;
        escaped |= last << 1;
    }
    scan->escaping = last >> (size - 1);
    return escaped;
}

/* The bit of the first byte that spoils an escape, or 0. */
static uint64_t check_escapes(unsigned *hex_owed, const unsigned char *block, uint64_t escaped,
                              unsigned size)
{
    for (unsigned at = 0; at < size; at++) {
        if (*hex_owed) {
            --*hex_owed;
            if (!isxdigit(block[at]))
                return UINT64_C(1) << at;
            continue;
        }
        if (!(escaped >> at))
            break;
        at += (unsigned)__builtin_ctzll(escaped >> at);
        if (block[at] == 'u')
            *hex_owed = 4;
        else if (!strchr("/bfnrt", block[at]))
            return UINT64_C(1) << at;
    }
    return 0;
}

/* Stores in rounds of eight, needed or not, since a loop of uneven length is mispredicted. */
INLINED uint32_t *store_offsets(uint32_t *offsets, uint32_t base, uint64_t tokens)
{
    uint32_t *end = offsets + __builtin_popcountll(tokens);
    do {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            *offsets++ = base + (uint32_t)__builtin_ctzll(tokens | UINT64_C(1) << 63);
            tokens &= tokens - 1;
        }
    } while (tokens);
    return end;
}

/* `parity` sets each bit to the exclusive or of all up to it: between quotes, that is one. */
INLINED uint64_t find_tokens(struct json_scan *scan, const char *text, uint32_t from, unsigned size,
                             struct classes found, uint64_t (*parity)(uint64_t))
{
    uint64_t present = UINT64_MAX >> (SCAN_BLOCK - size);
    uint64_t escaped = 0;
    if (RARE(found.backslash | scan->escaping))
        escaped = find_escaped(scan, found.backslash & present, size) & present;
    uint64_t quotes = found.quote & ~escaped & present;
    uint64_t inside = parity(quotes) ^ scan->in_string;
    scan->in_string = -(inside >> 63);

    uint64_t word = ~(found.punctuation | found.blank | quotes | inside);
    uint64_t word_starts = word & ~(word << 1 | scan->in_word);
    scan->in_word = word >> (size - 1) & 1;
    uint64_t tokens = ((found.punctuation & ~inside) | (quotes & inside) | word_starts) & present;

    uint64_t faults = found.control & inside & present;
    uint64_t unusual = escaped & inside & ~(found.quote | found.backslash);
    if (RARE(unusual | scan->hex_owed)) {
        unsigned hex_owed = scan->hex_owed;
        faults |= check_escapes(&hex_owed, (const unsigned char *)text + from, unusual, size);
        scan->hex_owed = hex_owed;
    }
    if (RARE(faults)) {
        scan->faulty = true;
        scan->fault = from + (uint32_t)__builtin_ctzll(faults);
        tokens &= (faults & -faults) - 1;
    }
    return tokens;
}

INLINED size_t scan_blocks(struct json_scan *carried, const char *text, uint32_t from, uint32_t to,
                           uint32_t *offsets, struct classes (*classify)(const char *),
                           uint64_t (*parity)(uint64_t),
                           uint32_t *(*store)(uint32_t *, uint32_t, uint64_t))
{
    struct json_scan scan = *carried;
    uint32_t *next = offsets;
    for (; to - from >= SCAN_BLOCK && !scan.faulty; from += SCAN_BLOCK) {
        uint64_t tokens = find_tokens(&scan, text, from, SCAN_BLOCK, classify(text + from), parity);
        next = store(next, from, tokens);
    }
    if (from < to && !scan.faulty) {
        uint64_t tokens = find_tokens(&scan, text, from, to - from, classify(text + from), parity);
        next = store(next, from, tokens);
    }
    *carried = scan;
    return (size_t)(next - offsets);
}

/* The lowest bit of each of eight bytes, as one byte. */
INLINED uint64_t gather_bits(uint64_t bytes)
{
    return (bytes & UINT64_C(0x0101010101010101)) * UINT64_C(0x0102040810204080) >> 56;
}

INLINED struct classes classify_portable(const char *block)
{
    enum { QUOTE = 1, BACKSLASH = 2, PUNCTUATION = 4, BLANK = 8, CONTROL = 16 };
    static const unsigned char kinds[256] = {
        ['"'] = QUOTE,       ['\\'] = BACKSLASH,  ['{'] = PUNCTUATION, ['}'] = PUNCTUATION,
        ['['] = PUNCTUATION, [']'] = PUNCTUATION, [':'] = PUNCTUATION, [','] = PUNCTUATION,
        [' '] = BLANK,       ['\t'] = BLANK,      ['\n'] = BLANK,      ['\r'] = BLANK,
    };
    struct classes found = {0};
    for (int start = 0; start < SCAN_BLOCK; start += 8) {
        uint64_t eight = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            unsigned char byte = (unsigned char)block[start + i];
            eight |= (uint64_t)(kinds[byte] | (byte < ' ' ? CONTROL : 0)) << 8 * i;
        }
        found.quote |= gather_bits(eight / QUOTE) << start;
        found.backslash |= gather_bits(eight / BACKSLASH) << start;
        found.punctuation |= gather_bits(eight / PUNCTUATION) << start;
        found.blank |= gather_bits(eight / BLANK) << start;
        found.control |= gather_bits(eight / CONTROL) << start;
    }
    return found;
}

INLINED uint64_t parity_portable(uint64_t bits)
{
    for (int distance = 1; distance < SCAN_BLOCK; distance *= 2)
        bits ^= bits << distance;
    return bits;
}

static size_t scan_portable(struct json_scan *scan, const char *text, uint32_t from, uint32_t to,
                            uint32_t *offsets)
{
    return scan_blocks(scan, text, from, to, offsets, classify_portable, parity_portable,
                       store_offsets);
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))
#define AVX512 __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul,avx512bw,avx512vbmi2")))

/* The four blanks differ in their low four bits, so one lookup by those finds them all. So does
 * the punctuation, once one bit is set that makes square brackets curly. That bit also makes a
 * colon and a comma of two control characters. */
#define BLANKS _mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0)
#define MARKS _mm_setr_epi8(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ':', '{', ',', '}', 0, 0)

AVX2 INLINED uint64_t where_equal(__m256i a, __m256i b)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b));
}

AVX2 INLINED struct classes classify_avx2(const char *block)
{
    const __m256i blanks = _mm256_broadcastsi128_si256(BLANKS);
    const __m256i marks = _mm256_broadcastsi128_si256(MARKS);
    struct classes found = {0};
#pragma GCC unroll 2
    for (int start = 0; start < SCAN_BLOCK; start += 32) {
        __m256i bytes = _mm256_loadu_si256((const void *)(block + start));
        __m256i curled = _mm256_or_si256(bytes, _mm256_set1_epi8('{' ^ '['));
        __m256i lowered = _mm256_min_epu8(bytes, _mm256_set1_epi8(' ' - 1));
        found.quote |= where_equal(bytes, _mm256_set1_epi8('"')) << start;
        found.backslash |= where_equal(bytes, _mm256_set1_epi8('\\')) << start;
        found.punctuation |= where_equal(curled, _mm256_shuffle_epi8(marks, bytes)) << start;
        found.blank |= where_equal(bytes, _mm256_shuffle_epi8(blanks, bytes)) << start;
        found.control |= where_equal(bytes, lowered) << start;
    }
    found.punctuation &= ~found.control;
    return found;
}

AVX2 INLINED uint64_t parity_avx2(uint64_t bits)
{
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

AVX2 static size_t scan_avx2(struct json_scan *scan, const char *text, uint32_t from, uint32_t to,
                             uint32_t *offsets)
{
    return scan_blocks(scan, text, from, to, offsets, classify_avx2, parity_avx2, store_offsets);
}

AVX512 INLINED struct classes classify_avx512(const char *block)
{
    __m512i bytes = _mm512_loadu_si512(block);
    __m512i curled = _mm512_or_si512(bytes, _mm512_set1_epi8('{' ^ '['));
    __m512i marks = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(MARKS), bytes);
    __m512i blanks = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(BLANKS), bytes);
    uint64_t control = _mm512_cmplt_epu8_mask(bytes, _mm512_set1_epi8(' '));
    return (struct classes){
        .quote = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')),
        .backslash = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\')),
        .punctuation = _mm512_cmpeq_epi8_mask(curled, marks) & ~control,
        .blank = _mm512_cmpeq_epi8_mask(bytes, blanks),
        .control = control,
    };
}

/* One instruction packs the places of a block's tokens, which are then widened 16 at a time. */
AVX512 INLINED uint32_t *store_avx512(uint32_t *offsets, uint32_t base, uint64_t tokens)
{
#define FROM(first) (INT64_C(0x0706050403020100) + (first)*INT64_C(0x0101010101010101))
    const __m512i all = _mm512_setr_epi64(FROM(0), FROM(8), FROM(16), FROM(24), FROM(32), FROM(40),
                                          FROM(48), FROM(56));
#undef FROM
    uint32_t *end = offsets + __builtin_popcountll(tokens);
    __m512i places = _mm512_mask_compress_epi8(all, tokens, all);
    do {
        __m512i wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
        _mm512_storeu_si512(offsets, _mm512_add_epi32(wide, _mm512_set1_epi32((int)base)));
        places = _mm512_alignr_epi32(places, places, 4);
        offsets += 16;
    } while (offsets < end);
    return end;
}

AVX512 static size_t scan_avx512(struct json_scan *scan, const char *text, uint32_t from,
                                 uint32_t to, uint32_t *offsets)
{
    return scan_blocks(scan, text, from, to, offsets, classify_avx512, parity_avx2, store_avx512);
}
#endif

scan_function *scan_for(enum cpu_level level)
{
    static scan_function *const scanners[] = {
        [CPU_PORTABLE] = scan_portable,
#ifdef __x86_64__
        [CPU_AVX2] = scan_avx2,
        [CPU_AVX512] = scan_avx512,
#endif
    };
    return scanners[level];
}
