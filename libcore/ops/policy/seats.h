/* Which declared roles can stand for each role of a real child, amounts aside. */
#ifndef OPS_POLICY_SEATS_H
#define OPS_POLICY_SEATS_H

#include "ops/policy/attempt.h"

/* One level of a child chain beside its declaration. */
struct child_level {
    struct session *session;
    const struct group *parent;
    const struct request *declared;
    const struct request *child;
    enum match_policy policy; /* the child's */
    struct request lowered;   /* the child as roles */
    struct strings lost;      /* what those cannot say of a jobspec */
};

/* What rules out the whole child, or NULL. */
const char *seats_excess(const struct child_level *level);
/* By role of `lowered`, then by declared role: what rules that seat out, or NULL. The whole table
 * is NULL if every seat will do. */
const char **seats_misfits(const struct child_level *level);

#endif
