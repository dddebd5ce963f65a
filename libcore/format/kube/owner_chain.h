/* The way from a pod or an object back to the outermost workload.
 *
 * Only the direct owner is on record. Labels and names tell of the rest, and the
 * owners' own objects, where the input has them, overrule any guess from a name.
 */
#ifndef FORMAT_KUBE_OWNER_CHAIN_H
#define FORMAT_KUBE_OWNER_CHAIN_H

#include "base/map.h"
#include "format/kube/kinds/kinds.h"

/* What an object says of itself. A ref's kind is NULL where there is none. */
struct descent {
    struct workload_ref owner;   /* its controller, if that is a known kind */
    struct workload_ref outer;   /* the furthest that its labels name, else the owner */
    struct workload_ref foreign; /* its controller, if that is of no known kind */
    const char *role;
    bool is_static;
};

struct descent descent_of_pod(struct fields *fields, const struct object *pod);
struct descent descent_of_workload(struct fields *fields, const struct object *object);
/* The name of the Kueue Workload that a pod says it is of, and of its pod set there; or NULL. */
const char *shadow_name(struct fields *fields, const struct object *pod);
const char *shadow_role(struct fields *fields, const struct object *pod);
/* Each group of a LeaderWorkerSet is a workload of its own, named as its leader is. */
struct workload_ref group_ref(struct arena *arena, const struct workload_ref *set, uint32_t index);

/* The workload objects of one input. A zeroed one but for `arena` is empty. */
struct lineage {
    struct arena *arena;
    struct map objects;
    struct map ray_jobs; /* that only a submitter pod has shown */
    struct map shadows;  /* Kueue Workloads, by their owners */
};

/* Neither ref's strings are copied. `outer` may have no kind. */
void lineage_add(struct lineage *lineage, const struct workload_ref *object,
                 const struct workload_ref *outer);
void lineage_add_pod(struct lineage *lineage, const struct descent *descent);
void lineage_add_shadow(struct lineage *lineage, const struct workload_ref *shadow,
                        const struct descent *descent);
/* The Kueue Workload that the input has for this object, or NULL. */
const struct workload_ref *lineage_shadow(const struct lineage *lineage,
                                          const struct workload_ref *owner);
/* The outermost workload of what has that descent, which must name one. `listed`, if not NULL,
 * tells whether the input has any object on the way there. */
struct workload_ref lineage_resolve(struct lineage *lineage, const struct descent *descent,
                                    bool *listed);

#endif
