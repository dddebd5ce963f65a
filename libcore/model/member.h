/* Members that exist already as pods, as binding sees them. None of this is stored. */
#ifndef MODEL_MEMBER_H
#define MODEL_MEMBER_H

#include "model/labels.h"

/* The `uid` and the `version` of an object, either of which may be NULL, keep a change from being
 * applied to an object that has changed since it was listed. */
struct object_ref {
    const char *namespace;
    const char *name;
    const char *uid;
    const char *version;
};

/* A volume that exists, and that no claim has. */
struct spare_volume {
    struct object_ref ref;
    struct filter nodes; /* that can reach it */
};

struct spare_volumes {
    LIST_OF(const struct spare_volume *);
};

/* A claim that gets its volume only once a node is chosen for its pod. */
struct open_claim {
    struct object_ref ref;
    struct spare_volumes spares;    /* that would serve it, the smallest first */
    const struct filter *provision; /* the nodes for which a volume can be made; NULL if none */
};

struct open_claims {
    LIST_OF(struct open_claim);
};

/* A claim for devices that a scheduler has yet to reserve for the pod, and perhaps to allocate. */
struct open_devices {
    struct object_ref ref;
    uint32_t number; /* among the claims of the pod's role; none of them if it is allocated */
    /* The claim, and its classes by name. Only the reader that wrote these knows their meaning. */
    const char *text;
    struct labels classes;
};

struct open_device_claims {
    LIST_OF(struct open_devices);
};

struct member {
    const char *namespace;
    const char *name;
    const char *uid;
    uint32_t role;
    const char *node;          /* NULL while it is unbound */
    const char *nominated;     /* the node that a scheduler means it to have, or NULL */
    int64_t priority;          /* the pod's own, which may not be its gang's */
    const char *obstacle;      /* why no node will do for now, or NULL */
    const char *unmet_request; /* of a device claim, if that is the obstacle */
    const char *awaits; /* a claim that must get its volume before the pod is bound, or NULL */
    struct open_claims claims; /* members of one role have claims that are alike */
    struct open_device_claims devices;
    const char *awaits_devices; /* a claim that is open, or whose devices are not ready; or NULL */
};

struct members {
    LIST_OF(struct member);
};

/* For an open claim: the spare volume that it is to have, or else the node to make one for. */
struct volume_choice {
    const struct open_claim *claim;
    const struct spare_volume *volume;
    const char *node;
};

struct volume_choices {
    LIST_OF(struct volume_choice);
};

#endif
