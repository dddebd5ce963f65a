/* What one search has taken so far, in order, so that any tail of it can be given back. */
#ifndef MATCH_NEST_TRAIL_H
#define MATCH_NEST_TRAIL_H

#include "index/index.h"

/* A site that the search has looked into. */
struct site_spot {
    uint32_t position;
    uint32_t search; /* the rest holds for this search alone */
    const struct layout *layout;
    uint64_t *used; /* taken by others, or by this search */
    struct spot_share *shares;
    uint64_t *granted;
};

/* One slot of a placement. Slots of one label have rising numbers. */
struct slot_mark {
    const char *label; /* NULL outside any slot */
    uint32_t number;
};

struct trail {
    struct index *index;
    struct arena *arena;
    struct view *view;
    uint32_t search;
    struct map spots; /* by position; kept for the next search */
    struct {
        LIST_OF(struct pick);
    } picks;
};

void trail_begin(struct trail *trail, struct view *view);
struct site_spot *trail_spot(struct trail *trail, uint32_t position);
/* Whether nobody holds the part; with `wholly`, nor anything in it. */
bool spot_is_free(const struct site_spot *spot, uint32_t part, bool wholly);

/* Takes those of the bits that are free, and with `grant` shows them all in R. With no bits, it
 * records only that the slot is there. */
void trail_take(struct trail *trail, struct site_spot *spot, uint32_t word, uint64_t bits,
                bool grant, struct slot_mark slot);
void trail_take_part(struct trail *trail, struct site_spot *spot, uint32_t part, bool grant,
                     struct slot_mark slot);
/* Gives back all but the first `count` picks. */
void trail_undo(struct trail *trail, uint32_t count);

/* One hold for each site and label, in `arena`. It ends the search. */
struct holds trail_holds(struct trail *trail, bool whole_nodes, struct arena *arena);

#endif
