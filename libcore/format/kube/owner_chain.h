/* Owner chains: the way from a pod or an object back to the outermost workload.
 *
 * Only the direct owner is on record. Labels and names tell of the rest, and the
 * owners' own objects, where the input has them, overrule any guess from a name. Three owners are
 * guessed:
 *
 *     ReplicaSet NAME-HASH, with the pod's pod-template-hash    Deployment NAME
 *     Job NAME-MINUTE, with a plausible minute of the epoch     CronJob NAME
 *     RayCluster NAME-XXXXX, as Kubernetes generates names      RayJob NAME
 */
#ifndef FORMAT_KUBE_OWNER_CHAIN_H
#define FORMAT_KUBE_OWNER_CHAIN_H

#include "format/kube/kinds/kinds.h"

/* What an object says of its owners. A ref's kind is NULL where there is none. */
struct descent {
    struct workload_ref owner;   /* its controller, if that is a known kind */
    struct workload_ref outer;   /* the furthest that its labels name, else the owner */
    struct workload_ref foreign; /* its controller, if that is of no known kind */
    const char *role;
    bool permanent; /* a pod that stays as long as its node does */
};

struct descent descent_of_pod(struct fields *fields, const struct object *pod);
struct descent descent_of_workload(struct fields *fields, const struct object *object);
/* Each group of a LeaderWorkerSet is a workload of its own, named as its leader is. */
struct workload_ref group_ref(struct arena *arena, const struct workload_ref *set, uint32_t index);

/* What follows the last dash of a name, or "". */
const char *name_suffix(const char *name);
/* A ref of that kind, whose name lacks the last `suffix` characters and the dash before them. */
struct workload_ref ref_shortened(struct arena *arena, const struct workload_ref *ref,
                                  const char *kind, size_t suffix);

/* The workload objects of one input. A zeroed one but for `arena` is empty. */
struct owner_chains {
    struct arena *arena;
    struct map objects;
    struct map shown;   /* workloads that only a pod's labels have shown */
    struct map shadows; /* Kueue Workloads, by their owners */
};

/* Neither ref's strings are copied. `outer` may have no kind. */
void owner_chains_add(struct owner_chains *chains, const struct workload_ref *object,
                      const struct workload_ref *outer);
void owner_chains_add_pod(struct owner_chains *chains, const struct descent *descent);
void owner_chains_add_shadow(struct owner_chains *chains, const struct workload_ref *shadow,
                             const struct descent *descent);
/* Whether an object or a pod of the input shows that the workload exists. */
bool owner_chains_has(const struct owner_chains *chains, const struct workload_ref *ref);
/* The Kueue Workload that the input has for this object, or NULL. */
const struct workload_ref *owner_chains_shadow(const struct owner_chains *chains,
                                               const struct workload_ref *owner);
/* Whether resolving that descent would go beyond the owner by the owner's name alone. */
bool owner_chains_guesses(struct owner_chains *chains, const struct descent *descent);
/* The outermost workload of what has that descent, which must name one. `listed`, if not NULL,
 * tells whether the input has any object on the way there. */
struct workload_ref owner_chains_resolve(struct owner_chains *chains, const struct descent *descent,
                                         bool *listed);

#endif
