/* The lines in memory, for a series of dispatches that would each read them from the ledger.
 *
 *     mirror_review()     before each dispatch
 *     mirror_walk()       and mirror_next(), for each walk
 *     mirror_touch()      for each waiter that the dispatch may change
 *     mirror_close()      after each dispatch
 *
 * A walk gives what ledger_walk_lines() would. It is the ledger's own until the walks have read as
 * many waiters as a copy takes, and always under fair share or with families, which reorder a line.
 */
#ifndef OPS_QUEUE_MIRROR_H
#define OPS_QUEUE_MIRROR_H

#include "ops/policy/policy.h"

/* It starts zeroed; free its arena. */
struct mirror {
    struct arena arena;
    struct ledger *ledger;
    bool is_copied;
    uint64_t read;  /* from the ledger, since the last try to copy */
    uint64_t count; /* of the waiters, after the last dispatch */
    struct {
        LIST_OF(struct mirrored_lane *);
    } lanes;
    struct map by_id;
};

struct mirror_walk {
    struct mirror *mirror;
    struct line_walk *stored; /* or NULL, and then: */
    struct arena *arena;
    struct heap lanes;
    struct mirrored_lane *current;
};

void mirror_review(struct mirror *mirror, struct ledger *ledger);
void mirror_touch(struct mirror *mirror, uint64_t id);
void mirror_close(struct mirror *mirror);

/* One at a time. `mirror` may be NULL. */
struct mirror_walk mirror_walk(struct mirror *mirror, struct ledger *ledger, struct arena *arena);
/* These three are as their namesakes in ledger/lines.h. */
const struct waiter *mirror_next(struct mirror_walk *walk);
void mirror_drop_lane(struct mirror_walk *walk);
uint32_t *mirror_lane_counter(struct mirror_walk *walk);

/* As ledger_reserved_start(), for the waiter that the walk has just given. */
int64_t mirror_start(const struct mirror *mirror, const struct waiter *waiter);
/* True only if at most `open` reservations have no start, and no start is before `now`. `mirror`
 * may be NULL. */
bool mirror_is_punctual(struct mirror *mirror, int64_t now, uint32_t open);

#endif
