/* The cluster: nodes, what runs on them, and the facts that shape a request. */
#ifndef MODEL_CLUSTER_H
#define MODEL_CLUSTER_H

#include "model/labels.h"
#include "model/layout.h"
#include "model/quota.h"
#include "model/storage.h"
#include "model/window.h"

/* Only taints that filter are kept: NoSchedule and NoExecute. */
struct taint {
    const char *key;
    const char *value; /* "" for none */
    const char *effect;
    bool transient; /* a cordon or a node condition: it makes a request busy, not unsatisfiable */
};

/* Transient taints by which a node's own scheduler says so. */
#define TAINT_DRAINED "drained"
#define TAINT_RESERVED "reserved"

struct taints {
    LIST_OF(struct taint);
};

/* What dates the word on a node. Each only grows, and is 0 if the input lacks it. */
struct node_version {
    int64_t created;
    int64_t heartbeat;
    int64_t revision;
};

/* A node, or a domain above nodes, such as a rack. A state's nodes all have a layout (Flux) or
 * none has (Kubernetes). */
struct node {
    uint32_t id;        /* stable, from 1, never reused; 0 until stored */
    const char *name;   /* a domain's is its path */
    uint32_t twin;      /* Flux may repeat a name: 0 for its first node, 1 for the second */
    bool domain;        /* its type is that of its layout's part 0 */
    const char *parent; /* the name of the domain above, or NULL */
    uint32_t rank;      /* on Flux; a domain's id among its siblings */
    struct amounts capacity;
    struct labels labels;
    struct taints taints;
    const struct layout *layout;
    bool cordoned; /* these two are for display: taints do the filtering */
    bool unready;
    bool gone; /* not in the cluster, and kept only while a pod or a hold names it */
    struct node_version version;
    bool podless;            /* it has no layout, and yet runs jobs, not pods */
    struct amounts attached; /* in use now, and by no one pod */
};

struct nodes {
    LIST_OF(struct node);
};

/* What a node can do. Outside format/, ask this and never which scheduler it came from. */
struct capabilities {
    bool runs_pods; /* snapshots show its pods, and they are its usage */
    bool has_units; /* its cores and GPUs have ids, and are given whole, by its layout */
    bool ranked;    /* R names it by a rank */
};

/* All of a state's nodes have the same. NULL stands for a cluster that has no node yet. */
struct capabilities node_capabilities(const struct node *node);

struct port {
    uint32_t number;
    const char *protocol;
    const char *address; /* NULL for every address */
};

struct ports {
    LIST_OF(struct port);
};

/* Picks out pods, to be counted in each domain of `topology`, a node label. */
struct peer_term {
    const char *topology;
    bool matches_nothing; /* a null selector */
    struct selector selector;
    /* A pod's namespace must be listed or selected. The reader lists the default one. */
    struct strings namespaces;
    const struct selector *namespace_selector;
};

struct peer_terms {
    LIST_OF(struct peer_term);
};

struct device_claims {
    LIST_OF(struct device_claim);
};

/* How a disruption budget sees a pod. */
enum readiness {
    READINESS_READY,
    READINESS_UNREADY,
    READINESS_STARTING, /* still Pending, so no budget keeps it */
};

/* All that other pods can notice of a pod or a member, amounts aside. Many share one. */
struct traits {
    uint64_t hash; /* of the rest, by traits_seal(); never 0 */
    const char *namespace;
    struct labels labels;
    struct peer_terms repels; /* required anti-affinity */
    struct ports ports;
    struct strings sole_claims;  /* volume claims of the namespace that only one pod may use */
    struct volume_mounts mounts; /* a pod has only those that count against an attach limit */
    struct inline_disks disks;
    struct device_claims device_claims;
    bool terminating;
    bool permanent; /* a DaemonSet's or a static pod: it is there on the idle cluster too */
    enum readiness readiness; /* this and the rest are of a stored pod */
    int64_t priority;
    /* What else restricts its node, in its reader's own words. Where this is NULL, a release that
     * kept none of these three has stored the pod. */
    const char *constraints;
};

#define UNCHECKED_OLD_PODS "snapshot: an earlier release stored the pods, without what they need"

void traits_seal(struct traits *traits);

/* The outermost object that makes a pod. A bare pod is its own, of kind Pod. */
struct workload_ref {
    const char *namespace;
    const char *kind; /* distinct for each kind of workload: Job, VolcanoJob */
    const char *name;
    const char *uid; /* NULL if unknown, as in a manifest */
};

struct workload_refs {
    LIST_OF(struct workload_ref);
};

/* Of namespace, kind and name: the same for each incarnation. */
uint64_t workload_hash(const struct workload_ref *workload);
/* The same as a text: namespace/kind/name. */
const char *workload_path(const struct workload_ref *workload, struct arena *arena);

/* A bound, unfinished pod. Its namespace is its workload's. */
struct pod {
    const char *name;
    const char *uid;
    struct workload_ref workload;
    const char *role; /* the role of its workload that it fills, if a label tells */
    uint64_t group;   /* the id that the last snapshot or match gave it to, or 0 */
    /* The time of the input that showed it, unless that listed its whole namespace; else 0. */
    int64_t shown;
    int64_t created; /* by the API server, which orders the pods of one name; or 0 */
    uint32_t node;
    bool lasting;       /* a service's: it does not end by itself */
    bool controlled;    /* by an object of no known kind, so it is its own workload but not bare */
    bool irreplaceable; /* its workload would fail with it, and make no other */
    bool pinned;        /* its workload's template names its node */
    struct amounts amounts;
    const struct traits *traits; /* never NULL; stored once, under its hash */
    const struct charge *charge; /* NULL if quotas see no more of it than `amounts` */
    int64_t started;             /* when its node took it on; or 0 */
};

struct pods {
    LIST_OF(struct pod);
};

/* An unbound pod for which its scheduler keeps room on a node, as after a preemption. */
struct nominee {
    const char *node;
    int64_t priority;
    struct workload_ref workload;
    struct amounts amounts;
    const struct traits *traits;
};

/* What is known of a pod that waits for a node. Texts may be NULL, and numbers 0. */
struct pod_wait {
    const struct traits *traits;
    int64_t since;
    const char *gang;
    const char *group;
    const char *user;
    const char *queue;
    int64_t deadline; /* of its workload, and when that began to run */
    int64_t clock_start;
    uint32_t gang_minimum;
    bool is_gated;
};

/* An object that a reader consults when it turns a manifest into a request: a LimitRange, a
 * claim, a live replica count. Only the reader that wrote `text` knows its meaning. */
struct fact {
    const char *kind;
    const char *namespace; /* "" if it has none */
    const char *name;
    const char *text;
    struct labels labels;             /* of FACT_NAMESPACE, which the engine reads too */
    const struct nominee *nominee;    /* of FACT_NOMINATED, which has the pod's name */
    const struct device_slice *slice; /* of FACT_DEVICE_SLICE */
    const struct claim_record *claim; /* of FACT_DEVICE_CLAIM */
    struct quota *quota;
    /* Of a fact that is charged. Its namespace is then the workload_path() of the pod's workload.
     */
    const struct pod *pod;
    const struct debit *debit;
    const struct pod_wait *wait; /* of FACT_UNBOUND */
};

#define FACT_NAMESPACE "Namespace"
#define FACT_NOMINATED "nominated"

struct facts {
    LIST_OF(struct fact);
};

/* The facts of a kind, in any namespace, by what their text has and lacks; either may be NULL. */
struct fact_query {
    const char *kind;
    const char *having;
    const char *lacking;
    uint32_t most; /* 0 for all */
};

/* `find` gives the facts of a kind in a namespace: the one named, or all if `name` is NULL.
 * They live in `arena`. */
struct fact_source {
    struct facts (*find)(void *context, const char *kind, const char *namespace, const char *name,
                         struct arena *arena);
    /* Whether a group stands for the workload itself, and not for one of its pods. */
    bool (*has_group)(void *context, const struct workload_ref *workload);
    /* The same, but not for a group that is no more than the pods that a snapshot has shown. */
    bool (*has_placed)(void *context, const struct workload_ref *workload);
    void *context;
    struct facts (*search)(void *context, const struct fact_query *query, struct arena *arena);
    struct strings admission_plugins; /* as configured */
};

/* An operator's order to keep new work off the nodes of a name. */
struct drain {
    const char *node;
    const char *reason;
    int64_t since;
};

#endif
