/* What decides how a workload that already runs is updated.
 *
 * Of a snapshot:
 *     revision_read()        what to remember of a workload's template
 *     constraints_write()    what to remember of a pod, so that it can be placed again
 * Of a request:
 *     hook_read()            when Helm runs the object, if at all
 *     update_read()          its strategy
 *     autoscaler_floor()     the fewest replicas that an autoscaler leaves it
 *     update_settle()        whether its template is the one that runs
 */
#ifndef FORMAT_KUBE_UPDATES_UPDATES_H
#define FORMAT_KUBE_UPDATES_UPDATES_H

#include "format/kube/object.h"

struct knowledge;
struct kube_gang;
struct pod_demand;
struct workload;

/* Equal for two pod templates only if the API server would store the same one. Never 0. */
uint64_t template_digest(const struct tree *template);

/* In the template of a slim snapshot: the digest that it had when it was whole, in hex. */
#define TEMPLATE_DIGEST "resmatchDigest"

/* The template of a live workload. */
struct revision {
    uint64_t digest; /* 0 if it is not known, or if the controller has yet to see it */
    uint32_t behind; /* the pods that still have an earlier one */
};

struct revision revision_read(struct fields *fields, const struct object *object);

/* Sets `update` and `revision`, of a manifest whose kind has an `identity`. A strategy that the API
 * server would refuse is a fault. */
void update_read(struct workload *workload);
/* Gives the request of a gang its `revision`, and the notes on its update and its hook. */
void update_settle(struct knowledge *knowledge, const struct kube_gang *gang,
                   struct request *request);

/* A number of pods, or a percentage. */
struct allowance allowance_read(struct fields *fields, const struct tree *limits, const char *key,
                                struct allowance otherwise);

/* False for a hook that runs at neither an install nor an upgrade. */
bool hook_read(const struct tree *object, struct hook *hook);

struct autoscaler_floor {
    uint32_t replicas; /* 0 if nothing scales the workload */
    bool wakes;        /* it holds for a workload that was scaled to 0, too */
};

struct autoscaler_floor autoscaler_floor(struct knowledge *knowledge,
                                         const struct workload *workload);

/* For the rows of fact_types. */
extern const struct keep autoscaler_keep[], scaled_object_keep[], budget_keep[];
const void *budget_decode(struct fields *fields, const struct object *object);
const void *autoscaler_decode(struct fields *fields, const struct object *object);
const void *scaled_object_decode(struct fields *fields, const struct object *object);

/* False for the two that the API server gives every pod, and reading a request adds again. */
bool toleration_is_own(const struct tree *toleration);
/* A pod's spec as JSON, cut down to what restricts its node beyond its amounts and its traits, and
 * to what admission sees of its containers beyond their sums. `spec` may be NULL. */
const char *constraints_write(const struct tree *spec, const struct pod_demand *demand,
                              struct arena *arena);
/* That spec again. */
const struct tree *kept_spec(const struct traits *traits, struct arena *arena);
/* What a stored pod's template asks for at the least, if a webhook may have added any of its
 * containers but one. */
struct amounts kept_least_amounts(const struct amounts *amounts, const struct traits *traits,
                                  struct arena *arena);

#endif
