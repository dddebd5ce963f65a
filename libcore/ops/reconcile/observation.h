/* Observations: a snapshot's pods and workload objects, sorted by the group that they belong to.
 *
 * They are assigned by owner, label and name, never by a remembered id, so this
 * works on an empty state too. The closest match wins: a workload that the group
 * remembers, then its gang, then its name.
 */
#ifndef OPS_RECONCILE_OBSERVATION_H
#define OPS_RECONCILE_OBSERVATION_H

#include "ledger/ledger.h"

struct seen_workload_list {
    LIST_OF(const struct seen_workload *);
};

struct observation {
    uint64_t id;
    const char *name;
    const char *namespace; /* NULL if nothing tells */
    const char *gang;
    bool adopted;    /* the state lacks it; its id and name are taken already */
    bool unclaimed;  /* it has neither workload nor gang yet, so its name alone may match it */
    bool is_one_pod; /* it was bound alone: its workload, and other pods of that, are not its own */
    bool gang_seen;  /* a pod of its workload carries its gang's name */

    struct seen_pods pods;
    struct seen_workload_list workloads;
};

struct observation_list {
    LIST_OF(struct observation *);
};

struct observations {
    struct observation_list groups; /* every group of the state and then the adopted, by id */
    struct observation_list strays; /* finished work with no group, by the name it would have */
    struct observation **of_pod;    /* for each of `pods`, its group or NULL */
};

/* `pods` are those of the snapshot that count. With `adopt`, live pods of a gang or a batch
 * workload that the state lacks begin a new group. */
struct observations observations_gather(struct ledger *ledger, const struct snapshot *snapshot,
                                        const struct seen_pods *pods, bool adopt,
                                        struct arena *arena, struct arena *scratch);

#endif
