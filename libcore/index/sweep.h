/* Sweeps over one column of a block: 64 values at a time, in vector code where there is any. */
#ifndef INDEX_SWEEP_H
#define INDEX_SWEEP_H

#include <stdbool.h>
#include <stdint.h>

struct sweeps {
    uint64_t (*at_least)(const int64_t *values, int64_t bound);
    void (*extent)(const int64_t *values, int64_t *least, int64_t *most);
    /* The least of `loads[slot] ^ flip` over the slots of a mask that is not empty. */
    uint32_t (*lowest)(const uint32_t *loads, uint64_t slots, uint32_t flip);
};

extern const struct sweeps sweeps_portable;
/* The portable ones where the processor has nothing better. */
const struct sweeps *sweeps_fastest(void);

/* The slots whose value is at least `bound`. */
uint64_t sweep_at_least(const int64_t *values, int64_t bound);
/* Over the first `count` values, at least one. */
void sweep_extent(const int64_t *values, uint32_t count, int64_t *least, int64_t *most);
/* The lowest or the highest load of a mask's slots, which must not be none. */
uint32_t sweep_best_load(const uint32_t *loads, uint64_t slots, bool highest);

#endif
