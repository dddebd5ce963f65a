/* How a controller brings pods to a new template, and how many may go. None of this is stored. */
#ifndef MODEL_UPDATE_H
#define MODEL_UPDATE_H

#include "model/labels.h"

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

static inline int64_t allowance_pods(struct allowance allowance, int64_t all, bool round_up)
{
    const int64_t whole = 100;
    if (!allowance.percent)
        return allowance.value;
    return (allowance.value * all + (round_up ? whole - 1 : 0)) / whole;
}

/* A disruption budget: how many of some pods of a namespace may be evicted. */
struct disruption_budget {
    const char *name;
    bool selects_nothing;
    struct selector selector;
    struct allowance limit;
    bool limits_unavailable; /* and not the available ones */
    bool lets_unready_go;
    bool counted; /* its controller has given the next three */
    int64_t healthy;
    int64_t desired;
    int64_t allowed;
};

struct budgets {
    LIST_OF(const struct disruption_budget *);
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
    bool first; /* it runs before an install, when none of those objects exists */
    bool stays; /* its pods do not run to an end, so Helm goes on beside them */
    int32_t weight;
};

#endif
