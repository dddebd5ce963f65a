/* Devices that are allocated one by one, by what they are, and the claims that ask for them.
 *
 * A driver publishes a pool of devices in one or more slices. A claim has requests, each of which
 * is met by one of its options. Capacities and counters are in thousandths.
 */
#ifndef MODEL_DEVICES_H
#define MODEL_DEVICES_H

#include "model/request.h"

#define FACT_DEVICE_SLICE "ResourceSlice"
#define FACT_DEVICE_CLAIM "ResourceClaim"

/* Kubernetes' own limits. */
enum { CLAIM_MOST_DEVICES = 32, CLAIM_MOST_PODS = 256 };

enum attribute_type {
    ATTRIBUTE_UNKNOWN,
    ATTRIBUTE_STRING,
    ATTRIBUTE_INT,
    ATTRIBUTE_BOOL,
    ATTRIBUTE_VERSION,
};

/* A name with no `domain/` is in the driver's. Equal values have equal texts. */
struct device_attribute {
    const char *name;
    enum attribute_type type;
    const char *text;
};

struct device_attributes {
    LIST_OF(struct device_attribute);
};

/* All after `value` matters where claims share the device: how much one of them takes. */
struct device_capacity {
    const char *name;
    const char *text; /* the quantity as it was written */
    int64_t value;
    int64_t usual; /* if it does not say */
    /* What it asks for is rounded up: into the range, or to one of the ascending `sizes`. */
    int64_t least;
    int64_t most; /* 0 for no limit */
    int64_t step; /* 0 for any */
    struct {
        LIST_OF(uint64_t);
    } sizes;
};

struct device_capacities {
    LIST_OF(struct device_capacity);
};

struct device {
    const char *name;
    struct device_attributes attributes;
    struct device_capacities capacities;
    struct taints taints;
    struct amounts counters;    /* that it takes of its pool's while it is in use */
    const struct filter *nodes; /* that reach it, where its slice does not say; or NULL */
    /* That its claim must show before a pod is bound, and that tell when it never will. */
    struct strings conditions;
    struct strings failures;
    bool shared;        /* by as many claims as its capacities allow */
    bool binds_to_node; /* once allocated, it serves that node alone */
};

struct devices {
    LIST_OF(struct device);
};

struct device_slice {
    const char *driver;
    const char *pool;
    int64_t generation;
    int64_t pool_slices;        /* how many this generation of the pool has */
    const char *node;           /* the one that reaches its devices, or NULL */
    const struct filter *nodes; /* or else those that do; NULL for all */
    struct amounts counters;    /* that the pool's devices share, by SET/NAME */
    struct devices devices;
    bool unsettled; /* in the index: its pool lacks a slice, or repeats a device */
};

struct device_slices {
    LIST_OF(struct device_slice);
};

/* One device, or where a NULL stands for any, several. */
struct device_ref {
    const char *driver;
    const char *pool;
    const char *name;
    struct amounts capacities; /* what an allocation takes of a shared device */
};

struct device_refs {
    LIST_OF(struct device_ref);
};

struct device_option {
    const char *name; /* REQUEST, or REQUEST/ALTERNATIVE */
    const char *class;
    struct strings selectors; /* in CEL: the class's, and then its own */
    uint32_t count;           /* 0 for all that the selectors match */
    bool admin;               /* it may have devices that are in use, and keeps them from no one */
    struct tolerations tolerations;
    struct amounts capacities;
    struct device_refs shunned; /* for a taint that a rule gives them */
};

struct device_options {
    LIST_OF(struct device_option);
};

struct device_request {
    const char *name;
    struct device_options options; /* in order of preference */
    const char *fault; /* for which it is never allocated, such as a missing class; or NULL */
};

struct device_requests {
    LIST_OF(struct device_request);
};

/* The devices of some requests all have one value of an attribute, or all have different ones. */
struct device_constraint {
    const char *attribute;
    bool distinct;
    struct strings requests; /* or options; none for all */
};

struct device_constraints {
    LIST_OF(struct device_constraint);
};

struct device_claim {
    const char *name; /* in the pod's namespace; NULL if each pod gets its own */
    bool by_name;     /* as for a pod that exists: it has what the cluster's record says */
    /* The extended resource that it stands for, in a cluster where no node offers that; or NULL. */
    const char *resource;
    struct device_requests requests;
    struct device_constraints constraints;
};

/* A claim that the cluster has. Its devices are in use while a pod names it, or it is pinned. */
struct claim_record {
    bool allocated;
    bool pinned;        /* something other than the snapshot's bound pods keeps it allocated */
    uint32_t strangers; /* the consumers that are no such pods */
    struct device_refs devices;
    const struct filter *nodes; /* that can use them; NULL for all */
};

/* One device for one of a pod's claims. */
struct device_choice {
    uint32_t claim; /* its place among the pod's */
    const struct device_option *option;
    const struct device_slice *slice;
    const struct device *device;
    struct amounts shares; /* of a shared device's capacities */
};

struct device_choices {
    LIST_OF(struct device_choice);
};

static inline bool role_claims_devices(const struct role *role)
{
    return role->traits && role->traits->device_claims.count > 0;
}

#endif
