/* The gaps of a block, between gaps.c, which keeps them true, and sweep.c, which counts them. */
#ifndef INDEX_GAP_CACHE_H
#define INDEX_GAP_CACHE_H

#include "index/bytes.h"
#include "index/gaps.h"

struct gap_layer {
    int64_t start;
    int64_t end;
    int32_t floor; /* the room below it */
    int32_t top;
    uint64_t sites; /* those of its block that have it */
};

struct block_gaps {
    LIST_OF(struct gap_layer); /* by start */
    uint64_t stamp;            /* of the block's chunk */
    int64_t now;
    int64_t first_reserved;
    uint64_t *keys; /* by slot: a hash of all that its gaps follow from. NULL until it is read */
};

/* What a block last gave to gaps_supply(), and for what question. */
struct block_supply {
    uint64_t stamp;
    uint64_t sites;
    int64_t per_node;
    int64_t time;
    int64_t count;
};

struct demand_gaps {
    struct demand demand;
    bool ignore_reservations;
    struct block_supply
        *supplies;       /* for each block one with no end passed, and one with; or NULL */
    uint64_t *one_block; /* an empty set of nodes, to count a block with */
    struct block_gaps blocks[];
};

struct demand_gaps *gaps_of(struct index *index, const struct demand *demand,
                            bool ignore_reservations);
bool gaps_are_current(struct index *index, const struct demand_gaps *gaps, uint32_t block,
                      int64_t now);
const struct block_gaps *gaps_refresh(struct index *index, struct demand_gaps *gaps, uint32_t block,
                                      int64_t now, struct arena *scratch);

#endif
