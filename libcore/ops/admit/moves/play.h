/* One playing of a relocation: pods are evicted as their budgets allow, and each is placed again as
 * soon as it has gone. */
#ifndef OPS_ADMIT_MOVES_PLAY_H
#define OPS_ADMIT_MOVES_PLAY_H

#include "ops/admit/moves/moves.h"

/* Evacuees that have one replacement. They go, and are placed, in this order. */
struct batch {
    const struct replacement *replacement;
    LIST_OF(const struct evacuee *);
    struct request request; /* the replacement's, with a role whose counts may be changed */
    struct holds pins;      /* where its pods must go; empty for anywhere */
    uint32_t evicted;
    uint32_t placed;
    uint64_t stuck_at; /* the play's count of changes when a pod of it last found no node; or 0 */
    int64_t *spare;    /* of its budget, if it has just one */
};

struct batches {
    LIST_OF(struct batch *);
};

struct scope play_scope(struct session *session, const struct relocation_terms *terms,
                        enum match_policy policy);
struct window play_window(const struct session *session);
/* Takes the pods of a batch out that are not evicted yet, up to `count` in all. */
void play_evict(struct whatif *whatif, struct batch *batch, uint32_t count);
/* Fills `moves`, `blocked` and `unchecked` afresh. True if every pod is placed. */
bool play(struct whatif *whatif, const struct batches *batches,
          const struct relocation_terms *terms, enum match_policy policy,
          struct relocation *relocation);

#endif
