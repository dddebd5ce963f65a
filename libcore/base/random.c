/* A counter through a mixing function, and distributions that need no logarithm. */
#include "base/random.h"

#include "base/bitmap.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"

#include <sys/auxv.h>

enum { FRACTION_BITS = 16 };

struct random random_stream(uint64_t seed, uint64_t stream)
{
    return (struct random){hash_number(hash_number(seed + 1) + stream)};
}

uint64_t random_bits(struct random *random)
{
    random->state += UINT64_C(0xd1342543de82ef95);
    return hash_number(random->state);
}

int64_t random_between(struct random *random, int64_t least, int64_t most)
{
    return least + (int64_t)(random_bits(random) % ((uint64_t)(most - least) + 1));
}

bool random_chance(struct random *random, int64_t thousandths)
{
    return random_between(random, 0, 999) < thousandths;
}

/* Von Neumann's method: a falling run of uniform numbers that starts at x has an odd length with
 * probability exp(-x). The first such x is the fraction, and the failures are the whole part. */
int64_t random_exponential(struct random *random, int64_t mean)
{
    for (int64_t whole = 0;; whole++) {
        uint64_t first = random_bits(random);
        bool odd = true;
        for (uint64_t last = first, next; (next = random_bits(random)) < last; last = next)
            odd = !odd;
        if (!odd)
            continue;
        int64_t factor = whole << FRACTION_BITS | (int64_t)(first >> (64 - FRACTION_BITS));
        return number_add(number_multiply(mean, factor), 1 << (FRACTION_BITS - 1)) >> FRACTION_BITS;
    }
}

/* An octave is picked evenly, and a value in it is kept with a chance that falls as 1/x. */
static int64_t log_uniform(struct random *random, int64_t least, int64_t most)
{
    int64_t last_octave = word_highest((uint64_t)(most / least));
    for (;;) {
        int64_t low = least << random_between(random, 0, last_octave);
        int64_t high = last_octave == 0 ? most : 2 * low - 1;
        int64_t value = random_between(random, low, high);
        if (value <= most && random_between(random, 1, value) <= low)
            return value;
    }
}

int64_t distribution_draw(const struct distribution *distribution, struct random *random)
{
    const int64_t *values = distribution->values.items;
    switch (distribution->kind) {
    case DISTRIBUTION_UNIFORM:
        return random_between(random, values[0], values[1]);
    case DISTRIBUTION_LOG_UNIFORM:
        return log_uniform(random, values[0], values[1]);
    case DISTRIBUTION_EXPONENTIAL:
        return number_max(random_exponential(random, values[0]), 1);
    case DISTRIBUTION_LISTED:
        break;
    }
    return values[random_between(random, 0, distribution->values.count - 1)];
}

static bool is_sound(const struct distribution *distribution)
{
    const int64_t *values = distribution->values.items;
    uint32_t count = distribution->values.count;
    switch (distribution->kind) {
    case DISTRIBUTION_UNIFORM:
        return count == 2 && values[0] <= values[1];
    case DISTRIBUTION_LOG_UNIFORM:
        return count == 2 && values[0] > 0 && values[0] <= values[1];
    case DISTRIBUTION_EXPONENTIAL:
        return count == 1 && values[0] > 0;
    case DISTRIBUTION_LISTED:
        break;
    }
    return true;
}

bool distribution_parse(const char *text, bool (*number)(const char *text, int64_t *value),
                        struct arena *arena, struct distribution *distribution)
{
    *distribution = (struct distribution){0};
    if (text_starts(text, "log:") || text_starts(text, "exp:")) {
        distribution->kind = text[0] == 'l' ? DISTRIBUTION_LOG_UNIFORM : DISTRIBUTION_EXPONENTIAL;
        text = strchr(text, ':') + 1;
    } else if (strchr(text, '-')) {
        distribution->kind = DISTRIBUTION_UNIFORM;
    }
    const char *separator = distribution->kind == DISTRIBUTION_LISTED ? "," : "-";
    for (char *rest = arena_string(arena, text); rest;)
        if (!number(strsep(&rest, separator), LIST_PUSH(arena, &distribution->values)))
            return false;
    return is_sound(distribution);
}

uint64_t random_secret(void)
{
    uint64_t secret;
    memcpy(&secret, (const void *)getauxval(AT_RANDOM), sizeof secret); // NOLINT(*-int-to-ptr)
    return secret;
}
