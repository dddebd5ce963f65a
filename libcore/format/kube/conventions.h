/* The conventions by which plain pods say that they are a gang. */
#ifndef FORMAT_KUBE_CONVENTIONS_H
#define FORMAT_KUBE_CONVENTIONS_H

#include "format/kube/object.h"

#define ANNOTATION_MIRROR "kubernetes.io/config.mirror"
#define ANNOTATION_USER "resmatch/user"
#define ANNOTATION_QUEUE "resmatch/queue"

/* What a pod says of its gang. Any field may be absent. */
struct membership {
    const char *name;
    const char *pod_group; /* the name of its PodGroup, even one that gives the gang no name */
    const char *role;
    const char *queue;
    uint32_t minimum;     /* 0 where a PodGroup is to tell, or nothing does */
    bool needs_pod_group; /* the scheduler makes the pod wait until its PodGroup exists */
    /* Kubernetes 1.35: the Workload object and its entry, which give the minimum. */
    const char *workload;
    const char *entry;
    const char *task_groups; /* YuniKorn's annotation, unparsed */
    const char *gang_groups; /* Koordinator's list of the gangs that start together, unparsed */
};

/* The gang's name within the namespace, or NULL. */
const char *gang_name(struct fields *fields, const struct object *pod);
/* The role that a gang convention gives, or NULL. */
const char *gang_role(struct fields *fields, const struct object *pod);
/* The name of the Kueue Workload that a pod says it is of, and of its pod set there; or NULL. */
const char *shadow_name(struct fields *fields, const struct object *pod);
const char *shadow_role(struct fields *fields, const struct object *pod);
/* `annotations`, and those by which a pod of a snapshot names its gang, role or queue. */
const struct keep *conventions_keep(struct arena *arena, const struct keep *annotations);
/* NULL for a pod that says nothing of gangs or queues. */
const struct membership *membership_read(struct fields *fields, const struct object *pod);

#endif
