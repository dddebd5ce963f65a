/* The conventions by which plain pods say that they are a gang. */
#ifndef FORMAT_KUBE_CONVENTIONS_H
#define FORMAT_KUBE_CONVENTIONS_H

#include "format/kube/object.h"

/* A pod's word on its gang. All of it may be absent. */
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
    const char *ties;        /* Koordinator's list of the gangs that start together, unparsed */
};

/* The gang's name within the namespace, or NULL. */
const char *gang_name(struct fields *fields, const struct object *pod);
/* The role that a gang convention gives, or NULL. */
const char *gang_role(struct fields *fields, const struct object *pod);
/* NULL for a pod that says nothing of gangs or queues. */
const struct membership *membership_read(struct fields *fields, const struct object *pod);

#endif
