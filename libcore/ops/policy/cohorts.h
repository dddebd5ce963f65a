/* What a ClusterQueue can have of one resource in one flavor, by Kueue's rules of borrowing.
 *
 * Queues and cohorts form a tree. Each has its own quota and what those below it lend, and lends
 * that to its parent, up to its lending limit. It keeps the rest, and uses that first.
 *
 *     a: 4 cores, 1 in use, lends at most 2        b: 2 cores, borrows at most 5
 *
 * The cohort has 2 from a and 2 from b. What a uses is within the 2 that it keeps, so b can have 4.
 */
#ifndef OPS_POLICY_COHORTS_H
#define OPS_POLICY_COHORTS_H

#include "model/model.h"

struct lender {
    uint32_t parent; /* an earlier one; the first is the root, and has none */
    int64_t own;
    int64_t borrows; /* these two may be NO_CEILING */
    int64_t lends;
    int64_t used;
};

/* How much more the one at `place` can have; negative if it is over. Adds to each `own` and `used`
 * the part of those below. */
int64_t cohort_available(struct lender *tree, uint32_t count, uint32_t place);

#endif
