/* Kueue's objects, as facts. */
#ifndef FORMAT_KUBE_ADMISSION_KUEUE_H
#define FORMAT_KUBE_ADMISSION_KUEUE_H

#include "format/kube/admission/private.h"

struct resource_group {
    struct strings resources;
    struct strings flavors;
};

/* A controller that must agree before a workload starts. */
struct admission_check {
    const char *name;
    struct strings flavors; /* to which it applies; none for all */
};

struct cluster_queue {
    struct quota quota;
    const struct selector *namespaces; /* NULL selects none */
    struct {
        LIST_OF(struct resource_group);
    } groups;
    struct {
        LIST_OF(struct admission_check);
    } checks;
    bool has_line; /* workloads wait in it, and none may pass another */
};

struct local_queue {
    struct quota quota; /* it has no ceilings, but may be closed */
    const char *cluster_queue;
};

struct resource_flavor {
    struct flavor flavor;
    struct taints taints;
};

#endif
