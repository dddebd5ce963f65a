/* Ages: when the state last heard of each kind, so that older input undoes nothing newer.
 *
 *     ages_open()         before anything is applied
 *     ages_is_older()     for a kind, or for the pods of a namespace
 *     ages_leave_pod()    for each stored pod that the input neither shows nor removes
 *     ages_close()        stores the new times
 *
 * Pods have one time for the whole cluster, which is the age of the usage, and a later one for each
 * namespace that has been listed on its own since.
 */
#ifndef OPS_RECONCILE_AGE_H
#define OPS_RECONCILE_AGE_H

#include "ops/reconcile/coverage.h"

struct ages {
    struct ledger *ledger;
    const struct coverage *coverage;
    struct arena *arena;
    struct listing_times times;
    struct map by_subject;
    bool older_by_content;
    bool older_on_a_tie; /* another input was applied while this one was read */
    int64_t future;      /* a stored time past this is from a clock that has stepped back */
    int64_t usage;       /* TIME_NONE if there is none */
    int64_t oldest_left; /* when the pods that the input leaves were last listed */
};

void ages_open(struct ages *ages, struct ledger *ledger, const struct coverage *coverage,
               bool older_by_content, struct arena *arena);

/* `namespace` is "" for any kind but pods. */
bool ages_is_older(const struct ages *ages, const char *kind, const char *namespace);
/* Whether a later input than this one showed the stored pod. */
bool ages_pod_is_newer(const struct ages *ages, const struct pod *pod);
/* What to store as `shown` of a pod of the input. */
int64_t ages_shown(const struct ages *ages, const char *namespace);
void ages_leave_pod(struct ages *ages, const struct pod *pod);
void ages_close(struct ages *ages);

#endif
