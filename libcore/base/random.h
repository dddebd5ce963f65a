/* Seeded random numbers and distributions.
 *
 * All of it is integer arithmetic, so a seed gives the same numbers on every
 * machine and with every C library.
 */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include "base/arena.h"

struct random {
    uint64_t state;
};

/* The streams of one seed are independent, so any item can be made again by its number alone. */
struct random random_stream(uint64_t seed, uint64_t stream);
uint64_t random_bits(struct random *random);
/* From `least` to `most`, both included. */
int64_t random_between(struct random *random, int64_t least, int64_t most);
bool random_chance(struct random *random, int64_t thousandths);
/* Rounded to the nearest integer. */
int64_t random_exponential(struct random *random, int64_t mean);

enum distribution_kind {
    DISTRIBUTION_LISTED,
    DISTRIBUTION_UNIFORM,
    DISTRIBUTION_LOG_UNIFORM,
    DISTRIBUTION_EXPONENTIAL,
};

struct distribution {
    enum distribution_kind kind;
    struct {
        LIST_OF(int64_t);
    } values; /* the choices; the two ends; or the mean */
};

/* 4; 1,2,8; 1-8; log:1-64; or exp:10. `number` reads each value, and refuses what is out of range.
 */
bool distribution_parse(const char *text, bool (*number)(const char *text, int64_t *value),
                        struct arena *arena, struct distribution *distribution);
/* An exponential one never gives less than 1. */
int64_t distribution_draw(const struct distribution *distribution, struct random *random);

/* The kernel's random bytes for this process. As a seed, they defeat keys that are made to
 * collide, and cost no visit to /dev/urandom. */
uint64_t random_secret(void);

#endif
