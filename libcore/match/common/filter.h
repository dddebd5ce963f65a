/* Where a role may go, by node rules, taints and drains. */
#ifndef MATCH_COMMON_FILTER_H
#define MATCH_COMMON_FILTER_H

#include "match/common/scope.h"

/* Nodes that one cause rules out. */
struct bar {
    enum reason_code code;
    const char *key;
    const uint64_t *nodes;
    bool transient;
};

struct bars {
    LIST_OF(struct bar);
};

/* Where a role may go, amounts and other pods aside. */
struct eligibility {
    const uint64_t *ever; /* on PLANE_IDLE */
    const uint64_t *now;  /* on the other planes */
    struct bars bars;     /* lasting ones first */
};

/* By the scope, the request's rules and the role's rules and tolerations. `role` is NULL for a
 * jobspec, which tolerates nothing. The scope's `avoid` is a transient bar, `reserved`. */
struct eligibility filter_eligible(const struct scope *scope, const struct request *request,
                                   const struct role *role);

#endif
