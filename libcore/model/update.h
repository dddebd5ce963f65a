/* How a controller brings a workload's pods to a new template. None of this is stored. */
#ifndef MODEL_UPDATE_H
#define MODEL_UPDATE_H

#include "base/base.h"

/* What tells one of a workload's pods from another. */
enum identity {
    IDENTITY_UNKNOWN, /* its update is not stepped through: the new pods take the old ones' place */
    IDENTITY_NONE,    /* any pod stands for any other, as in a Deployment */
    IDENTITY_ORDINAL,
    IDENTITY_NODE,
};

enum strategy {
    STRATEGY_ROLLING,
    STRATEGY_RECREATE,
    STRATEGY_ON_DELETE,
};

/* A number of pods, or a share of them. */
struct allowance {
    uint32_t value;
    bool percent;
};

struct update {
    enum identity identity;
    enum strategy strategy;
    struct allowance surge;
    struct allowance unavailable;
    bool paused;
    bool in_order;          /* each pod is made only once those before it run */
    uint32_t first_ordinal; /* `partition` counts from here */
    uint32_t partition;
    /* By the cluster's object. With neither, the template is taken for a new one. */
    bool unchanged;
    bool changed;
};

/* The role of each replica, in the order of their ordinals. */
struct replica_roles {
    LIST_OF(uint32_t);
};

/* When Helm runs an object that is a hook, at an install or an upgrade. Zeroed for any other. */
struct hook {
    bool before; /* the release's own objects are applied */
    bool after;
    bool stays; /* its pods do not run to an end, so Helm goes on beside them */
    int32_t weight;
};

#endif
