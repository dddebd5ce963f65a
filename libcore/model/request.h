/* A request: a gang of roles, or a jobspec's nested shape. */
#ifndef MODEL_REQUEST_H
#define MODEL_REQUEST_H

#include "model/cluster.h"
#include "model/config.h"
#include "model/division.h"
#include "model/member.h"
#include "model/refusal.h"
#include "model/update.h"

/* A NULL key, value or effect matches any. */
struct toleration {
    const char *key;
    const char *value;
    const char *effect;
};

struct tolerations {
    LIST_OF(struct toleration);
};

bool tolerations_cover(const struct tolerations *tolerations, const struct taint *taint);

/* One test that a node must pass. A refusal counts the nodes that fail it under `code` and `key`.
 */
struct node_rule {
    const char *code; /* by reason_name(), since it is stored */
    const char *key;  /* a label, a claim, a queue; or NULL */
    struct filter filter;
};

struct node_rules {
    LIST_OF(struct node_rule);
};

/* A topology spread constraint that must be met. */
struct spread {
    struct peer_term term;
    uint32_t max_skew;
    uint32_t min_domains; /* 0 for none */
    bool honor_rules;     /* count only nodes that pass the selector and node-affinity rules */
    bool honor_taints;
};

struct spreads {
    LIST_OF(struct spread);
};

/* Each `size` members of a slice share one domain of `key`. */
struct slice_layer {
    const char *key;
    uint32_t size;
};

struct slice_layers {
    LIST_OF(struct slice_layer);
};

/* Keeps a role inside one domain of a node label. */
struct locality {
    const char *key; /* NULL for anywhere */
    bool preferred;
    const char *set; /* roles with the same name here share their domain */
    /* Each `slice_size` members share one domain of `slice_key`. */
    const char *slice_key;
    uint32_t slice_size;
    struct slice_layers layers; /* that divide those slices further, the coarsest first */
};

/* One of Kueue's kinds of node, and what it adds to a pod that is given it. */
struct flavor {
    const char *name;
    struct labels labels;
    struct tolerations tolerations;
    bool minds_room; /* it has a topology, so Kueue gives it only where its nodes have room */
};

/* Resources that a role gets in one flavor, and the flavors that it may have, in Kueue's order. */
struct flavor_group {
    struct strings resources;
    struct {
        LIST_OF(struct flavor);
    } flavors;
};

struct flavor_groups {
    LIST_OF(struct flavor_group);
};

struct role {
    const char *name;
    uint32_t count;
    uint32_t min;      /* equal to `count` unless the role is elastic */
    bool exclusive;    /* each member has a node to itself */
    bool one_per_node; /* no two members of this role share a node */
    bool every_node;   /* one on each node that its rules and tolerations admit; count is 1 */
    struct amounts resources; /* of one member; no zeros */
    struct node_rules rules;
    struct tolerations tolerations;
    const struct traits *traits; /* NULL for a member that is no pod */
    struct peer_terms attracts;  /* required affinity */
    struct spreads spreads;
    struct locality locality;
    const struct division *division; /* only in a request of one role; or NULL */
    const struct charge *charge;     /* NULL for a member that is no pod */
    struct flavor_groups flavors;    /* in the request's ClusterQueue */
    /* Of a pod, as its scheduler sees it. Neither is stored. */
    int64_t priority;
    bool never_preempts;
};

struct roles {
    LIST_OF(struct role);
};

int64_t roles_members(const struct roles *roles);

static inline bool role_has_port_or_repels(const struct role *role)
{
    return role->traits &&
           (role->traits->ports.count || role->traits->repels.count || role->traits->disks.count);
}

/* Whether its members are judged by how many of some other pods there are. */
static inline bool role_counts_peers(const struct role *role)
{
    return role->attracts.count || role->spreads.count;
}

enum series {
    SERIES_ADD,
    SERIES_MULTIPLY,
    SERIES_POWER,
    SERIES_LISTED,
};

/* The counts that a shape accepts: from `min`, by `series` and `operand`, up to `max`. */
struct count_range {
    int64_t min;
    int64_t max; /* INT64_MAX if open */
    enum series series;
    int64_t operand;
    struct idset listed;
};

enum exclusivity {
    EXCLUSIVE_UNSAID,
    EXCLUSIVE_YES,
    EXCLUSIVE_NO,
};

struct shapes {
    LIST_OF(struct shape);
};

/* One vertex of a jobspec's resources (RFC 14). */
struct shape {
    const char *type;
    const char *label;
    const char *measure; /* the jobspec's `unit`, or NULL */
    struct count_range count;
    enum exclusivity exclusive;
    struct shapes with;
};

/* The numbered parts of a workload, NAME-INDEX from `first` on, that its manifest does not have. */
struct surplus {
    struct workload_ref set; /* with no name if there can be none */
    uint32_t first;
};

/* Where a request came from, and what else is not part of its identity. None of this is stored. */
struct request_notes {
    const char *origin; /* file:line */
    const char *error;  /* with file, place and field: the request is invalid */
    struct strings warnings;
    const struct refusal *denial;    /* its own scheduler would not take it; or NULL */
    const struct request *otherwise; /* another queue, or other rules, that would do; or NULL */
    const char *follows;             /* it waits for this group too, if the state has it */
    struct strings judged_at_once;   /* windows; see ways_estimate() */
    const char *obstacle;            /* why one of its claims will get no volume, or NULL */
    /* Stands for the roles in the digest, if they depend on how far their claims have come. */
    uint64_t unmounted;
    struct members members;
    struct surplus surplus;
    const struct update *update;        /* NULL unless it is one workload that has a strategy */
    struct replica_roles replica_roles; /* where a workload's replicas are split into roles */
    struct hook hook;
    uint32_t least_replicas;       /* by an autoscaler, for when `count_omitted` */
    uint32_t missing;              /* pods that the gang's minimum still lacks */
    const struct quotas *quotas;   /* of the input, which prevail over the cluster's; or NULL */
    const struct refusal *refused; /* why it is never admitted, or NULL */
    struct debit *credit;          /* in a rollout's step: stands for what Kueue has reserved */
    const struct debits *presumed; /* what Kueue may have reserved besides; or NULL */
    bool additional;               /* it is one more copy, so the workload's pods are not its own */
    /* Pods of the workload that run before or after those of `roles`. Each must fit by itself. */
    const struct requests *stages;
    /* The groups that start with it or not at all, itself among them; sorted. */
    struct strings partners;
    struct strings unmet; /* of those, the ones that the input does not have */
    const char *part_of;  /* the object, where that makes several requests */
    bool takes_turns;     /* when binding: its pods may need the room that is held for later ones */
    bool well_formed;     /* a live cluster holds its pods, so `error` is no fault of the input */
    bool runs_already;    /* a check has found its pods, or its allocation */
    bool begun;           /* when binding: an earlier run gave it a volume, or room that is lost */
    bool renamed;         /* its group was named by a flag */
    bool count_omitted;   /* the manifest gave no `replicas`, and no fact gave the live count */
    bool known_workload;  /* a fact shows that the cluster has this workload */
    bool suspended;       /* the workload makes no pods until it is resumed */
    int64_t forming; /* when binding a gang of unknown size: when its newest pod was made; or 0 */
    int64_t clock_start; /* when the workload's deadline began to run; 0 if it has not */
    int64_t submit;      /* seconds from the start of a simulation */
    int64_t runtime;     /* in a simulation; 0 if not given */
};

/* Strings are NULL when not given. */
struct request {
    const char *group; /* namespace/name for a Kubernetes workload */
    const char *user;
    const char *queue;
    int64_t priority;          /* higher goes first */
    int64_t duration;          /* 0 for no limit */
    const char *duration_from; /* the field or flag that gave it */
    int64_t startup;
    int64_t begin;      /* it starts no earlier; 0 for any time, and TIME_NEVER while it is held */
    const char *window; /* it runs only inside the window of this name, on its nodes */
    bool outlasts_window; /* it need only start inside that */

    /* Either roles, with what follows them, or shapes with their rules. */
    struct roles roles;
    uint32_t min_total; /* members over all roles, where that is more than the sum of `min` */
    const char *within;
    struct shapes shapes;
    struct node_rules rules; /* for every role or shape */

    const char *parent;
    struct strings after;
    const struct request *children; /* the largest child: roles or shapes, queue, children */

    struct workload_refs workloads; /* the objects whose pods are its members */
    const char *gang;               /* namespace/name of its pod group, if it has one */
    struct strings unchecked;
    uint64_t revision;       /* the digest of its pod template, beside `notes.update`; else 0 */
    struct debits debits;    /* the objects that come with it, where a quota counts them */
    const char *local_queue; /* these two are Kueue's */
    const char *cluster_queue;

    struct request_notes notes;
};

struct requests {
    LIST_OF(struct request);
};

static inline bool request_is_divided(const struct request *request)
{
    return request->roles.count == 1 && request->roles.items[0].division;
}

/* The least that a request asks for. */
struct request_size {
    int64_t cpu;
    int64_t whole_nodes; /* that it has to itself */
};

struct request_size request_size(const struct request *request);
bool request_counts_peers(const struct request *request);

/* Gives the request and its declared children the configured queue and duration. */
void request_apply_defaults(const struct config *config, struct request *request,
                            struct arena *arena);

#endif
