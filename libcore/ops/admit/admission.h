/* One request on its way through admit(), for the files that take it there. */
#ifndef OPS_ADMIT_ADMISSION_H
#define OPS_ADMIT_ADMISSION_H

#include "ops/admit/admit.h"
#include "ops/group/group.h"
#include "ops/policy/policy.h"

struct admission {
    struct session *session;
    const struct admit_options *options;
    struct answer answer;
    struct group *group; /* as it will be recorded, with no id yet */
    struct strings awaited;
    struct attempt attempt;

    /* The group whose place it takes; it is out of the ledger meanwhile. One that is `continued`
     * lives on in the new one, with its id and its times. */
    const struct group *standing;
    bool continued;
    struct pods own_pods; /* stored pods that are its members */
    struct holds fixed;   /* and all its members that are bound */

    /* When binding: the standing group's places for the unbound members, and for absent ones. */
    struct holds offered;
    struct holds kept;

    struct whatif whatif; /* what a refusal must undo; it has a session once it has begun */
};

/* Begun on first use, which spares most requests its cost. */
struct whatif *admission_whatif(struct admission *admission);

/* Decides a request that is vetted, and whose attempt has begun. */
void admission_decide(struct admission *admission);

/* Records the group with these holds beside the fixed ones, and makes the answer a yes. */
void admission_accept(struct admission *admission, enum group_status status, int64_t start,
                      const struct holds *holds);

#endif
