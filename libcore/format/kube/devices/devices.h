/* Dynamic resource allocation: the objects of resource.k8s.io, in the layouts of v1 and its betas.
 *
 *   device_uses_read(), devices_apply()          a pod's claims become part of its traits
 *   devices_of_pod(), devices_record()          a snapshot's pods and claims
 *
 * A request carries its claims with their classes spelled out. The slices, and what the cluster has
 * allocated, reach the engine through the index.
 */
#ifndef FORMAT_KUBE_DEVICES_DEVICES_H
#define FORMAT_KUBE_DEVICES_DEVICES_H

#include "format/kube/object.h"

struct knowledge;
struct template;

struct device_class {
    const char *name;
    struct strings selectors;
    const char *resource; /* the extended one that its devices stand for, or NULL */
    int64_t created;
};

struct device_taint_rule {
    const char *name;
    struct device_ref devices;
    struct taints taints; /* none if it has no effect */
    bool unclear;         /* it picks devices by class or by CEL, as the first alpha could */
};

/* What a claim is reserved for. */
struct claim_consumers {
    LIST_OF(struct object_ref); /* with no name for what is no pod */
};

/* A ResourceClaim or a ResourceClaimTemplate. Its options have only their own selectors. */
struct resource_claim {
    struct object_ref ref;    /* with no uid in a manifest */
    struct device_claim spec; /* with no name in a template */
    struct claim_record record;
    struct claim_consumers consumers;
    bool leaving;
    bool preparing; /* one of its devices has a binding condition that is not yet true */
};

/* For the table of facts. A slice is a struct device_slice. */
extern const struct keep device_spec_keep[], resource_claim_keep[];
const void *device_slice_decode(struct fields *fields, const struct object *object);
/* Fills in a slice's fact, its text too. */
void device_slice_condense(const void *decoded, struct fact *fact, struct arena *arena);
const void *device_class_decode(struct fields *fields, const struct object *object);
const void *device_taint_rule_decode(struct fields *fields, const struct object *object);
const void *resource_claim_decode(struct fields *fields, const struct object *object);
const void *resource_claim_template_decode(struct fields *fields, const struct object *object);

/* One of a pod's `resourceClaims`. A live pod has both once its claim has been made. */
struct device_use {
    const char *name;
    const char *claim;
    const char *template;
};

struct device_uses {
    LIST_OF(struct device_use);
};

struct device_uses device_uses_read(struct fields *fields, const struct object *pod);

/* Once the role has its resources: puts the template's claims in its traits, and notes what cannot
 * be checked. */
void devices_apply(struct knowledge *knowledge, struct template *template);
/* Before it, for a member of a gang that is being bound. True if the pod waits, and has a claim
 * that is reserved for it already. */
bool devices_apply_to_member(struct knowledge *knowledge, struct template *template,
                             struct member *member);

/* The claims of a snapshot's pod, by name. */
struct device_claims devices_of_pod(struct fields *fields, const struct object *pod);
/* Once all of a snapshot is read: gives each claim's fact its record. */
void devices_record(struct knowledge *knowledge, struct snapshot *snapshot);

#endif
