/* The bytes of the index's chunks, for the files that build, change and read them.
 *
 * They are native structs, so that a command uses them straight from the map.
 * No struct here has padding, and equal contents give equal bytes.
 */
#ifndef INDEX_BYTES_H
#define INDEX_BYTES_H

#include "index/view.h"

enum { IDS_PER_CHUNK = 512 };

/* CHUNK_SURVEY is a struct survey and then the resource names, sorted.
 * CHUNK_POSITIONS is 1 + the position of each id, or 0.
 * CHUNK_TAINT is a count, that many positions, and the encoded taint. */

/* CHUNK_SITES. The names follow the capacities. */
struct sites {
    struct site sites[BLOCK_NODES];
    uint32_t name_offsets[BLOCK_NODES];
    int64_t capacity[]; /* [column][BLOCK_NODES] */
};

/* CHUNK_POSTINGS: `count` offsets of values, `count` + 1 starts among the positions, the
 * positions, and the values. */
struct postings {
    uint32_t count;
    uint32_t numbers[];
};

/* CHUNK_BLOCK. A plane that lacks a block or a summary has that of PLANE_IDLE. */
struct block {
    uint32_t count; /* sites in it */
    uint32_t words; /* of taken bits, for each site */
    uint32_t load[BLOCK_NODES];
    uint32_t occupants[BLOCK_NODES];
    uint32_t seals[BLOCK_NODES];
    int64_t next_end[BLOCK_NODES];      /* the first end in the site's timeline */
    int64_t next_reserved[BLOCK_NODES]; /* the first start of a reservation there */
    int64_t free[];                     /* [column][BLOCK_NODES], then the taken bits */
};

struct extent {
    int64_t least;
    int64_t most;
};

/* CHUNK_SUMMARY is one of these for each block. */
struct summary {
    uint64_t sealed;
    uint64_t occupied;
    uint64_t reserved;
    int64_t next_end;
    uint32_t least_load;
    uint32_t most_load;
    struct extent free[]; /* by column */
};

struct indexed_layout {
    struct layout layout;
    uint32_t *columns; /* of each run */
};

struct index {
    struct chunks *chunks;
    struct traits_source recorded;
    /* Between census_begin_batch() and its end: what is counted, and the namespaces met. */
    struct tally_batch *batch;
    struct map batch_spaces;
    struct arena arena;
    struct survey survey;
    const char **resources;
    int pods_column;
    int gpu_column;
    bool limits_attachments;
    struct {
        LIST_OF(uint32_t);
    } load_columns;
    const struct sites **sites; /* by block, once read */
    struct map layouts;
    struct map taints;
    struct map memos;
    /* What views have worked out from timelines. Opening a view empties it. */
    struct arena standings;
    uint64_t views_opened;
    struct {
        struct arena arena;
        struct map by_demand;
        size_t weight; /* about how many gaps would fill the arena */
    } gaps;
};

/* tally_add(), unless a batch is open, which takes the addition and gives 0. */
int census_add(struct index *index, uint64_t key, uint64_t item, int64_t count);

/* Reads the survey, once it is in the chunks. */
void index_attach(struct index *index);
const struct sites *index_sites(struct index *index, uint32_t block);
const struct indexed_layout *index_indexed_layout(struct index *index, uint32_t position);

static inline size_t block_size(const struct survey *survey, uint32_t words)
{
    return sizeof(struct block) + (survey->columns + words) * sizeof(int64_t[BLOCK_NODES]);
}

static inline uint64_t *block_taken(const struct survey *survey, const struct block *block,
                                    uint32_t slot)
{
    return (uint64_t *)(block->free + survey->columns * BLOCK_NODES) + slot * block->words;
}

static inline size_t summary_size(const struct survey *survey)
{
    return sizeof(struct summary) + survey->columns * sizeof(struct extent);
}

static inline struct summary *summary_at(const struct survey *survey, const void *summaries,
                                         uint32_t block)
{
    return (struct summary *)((const char *)summaries + block * summary_size(survey));
}

/* What the summary alone leaves of `sites`. */
static inline uint64_t summary_hopeful(const struct summary *summary, uint64_t sites,
                                       const struct demand *demand)
{
    sites &= ~(summary->sealed | (demand->vacant ? summary->occupied : 0));
    for (uint32_t i = 0; sites && i < demand->count; i++)
        if (summary->free[demand->items[i].column].most < demand->items[i].value)
            return 0;
    return sites;
}

static inline uint64_t block_number(enum plane plane, uint32_t block)
{
    return (uint64_t)plane << 32 | block;
}

const struct block *plane_block(struct index *index, enum plane plane, uint32_t block);
uint64_t plane_block_stamp(struct index *index, enum plane plane, uint32_t block);
const void *plane_summaries(struct index *index, enum plane plane);
struct block *plane_edit_block(struct index *index, enum plane plane, uint32_t block);
struct summary *plane_edit_summary(struct index *index, enum plane plane, uint32_t block);

/* The least or the greatest of a block's values. The scan stops at `bound`, which none passes. */
static inline int64_t values_extreme(const int64_t *values, uint32_t count, bool greatest,
                                     int64_t bound)
{
    int64_t extreme = values[0];
    for (uint32_t slot = 1; slot < count && extreme != bound; slot++)
        extreme = greatest ? number_max(extreme, values[slot]) : number_min(extreme, values[slot]);
    return extreme;
}

/* Of `slots`, which are not none, the first with the lowest or the highest load. */
static inline uint32_t block_best_slot(const struct block *block, const struct summary *summary,
                                       uint64_t slots, bool highest)
{
    uint32_t bound = highest ? summary->most_load : summary->least_load;
    uint32_t best = word_lowest(slots);
    for (; slots && block->load[best] != bound; slots &= slots - 1) {
        uint32_t load = block->load[word_lowest(slots)];
        if (highest ? load > block->load[best] : load < block->load[best])
            best = word_lowest(slots);
    }
    return best;
}

/* The load of a site whose column c has free[c * stride] left. */
uint32_t plane_load(struct index *index, uint32_t position, const int64_t *free, size_t stride,
                    int64_t occupants);

/* By position; `node` is NULL in the gap between the nodes and the domains. */
struct placed {
    const struct node *node;
    struct site site; /* but for `layout` */
};

/* order.c: fills the sizes of `survey`, and returns `survey->end` positions. */
struct placed *index_order(const struct nodes *nodes, struct survey *survey, struct arena *arena);

#endif
