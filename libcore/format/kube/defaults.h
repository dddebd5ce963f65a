/* What the API server and the scheduler would add to a pod, from the cluster's facts. */
#ifndef FORMAT_KUBE_DEFAULTS_H
#define FORMAT_KUBE_DEFAULTS_H

#include "format/kube/facts.h"
#include "format/kube/workload.h"

/* Completes the template's role, but for its name and counts. Call it once. */
void defaults_apply(struct knowledge *knowledge, struct template *template);

/* Keeps `role` to the nodes that can reach the claim's volume, under `key`. NULL, or else what
 * could not be checked. */
const char *claim_apply(struct knowledge *knowledge, const char *namespace, const char *name,
                        const char *key, struct role *role);

/* NULL if `membership` is, or if neither the input nor the cluster has its PodGroup. */
const struct pod_group *pod_group_of(struct knowledge *knowledge, const char *namespace,
                                     const struct membership *membership);
int64_t priority_of(struct knowledge *knowledge, const struct terms *terms);

#endif
