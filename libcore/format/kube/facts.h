/* Facts: the objects that shape a request without being one.
 *
 * A fact's text is its object as JSON, cut down to the fields that are read.
 * It is decoded when a request first needs it, and then remembered.
 */
#ifndef FORMAT_KUBE_FACTS_H
#define FORMAT_KUBE_FACTS_H

#include "format/kube/workload.h"

enum fact_kind {
    FACT_OF_NAMESPACE,
    FACT_OF_LIMIT_RANGE,
    FACT_OF_RUNTIME_CLASS,
    FACT_OF_VOLUME,
    FACT_OF_CLAIM,
    FACT_OF_STORAGE_CLASS,
    FACT_OF_DRIVER,
    FACT_OF_NODE_DRIVERS,
    FACT_OF_SPACE,
    FACT_OF_ATTACHMENT,
    FACT_OF_DEVICE_CLASS,
    FACT_OF_DEVICE_SLICE,
    FACT_OF_DEVICE_TAINT_RULE,
    FACT_OF_RESOURCE_CLAIM,
    FACT_OF_RESOURCE_CLAIM_TEMPLATE,
    FACT_OF_PRIORITY,
    FACT_OF_KUEUE_PRIORITY,
    FACT_OF_AUTOSCALER,
    FACT_OF_SCALED_OBJECT,
    FACT_OF_BUDGET,
    FACT_OF_RESOURCE_QUOTA,
    FACT_OF_SERVICE,
    FACT_OF_CONFIG_MAP,
    FACT_OF_SECRET,
    FACT_OF_LOCAL_QUEUE,
    FACT_OF_CLUSTER_QUEUE,
    FACT_OF_COHORT,
    FACT_OF_RESOURCE_FLAVOR,
    FACT_OF_VOLCANO_QUEUE,
    FACT_OF_POD_GROUP,
    FACT_OF_POD_GROUPS, /* Kubernetes 1.35's Workload */
    FACT_OF_POD_TEMPLATE,
    FACT_OF_WORKFLOW_TEMPLATE,
    FACT_OF_CLUSTER_WORKFLOW_TEMPLATE,
    FACT_OF_TRAINING_RUNTIME,
    FACT_OF_CLUSTER_TRAINING_RUNTIME,
    FACT_OF_SERVING_RUNTIME,
    FACT_OF_CLUSTER_SERVING_RUNTIME,
    FACT_OF_SERVING_CONFIG,
    FACT_OF_KAFKA,
    FACT_OF_HYPERNODE,
};

struct runtime_class {
    struct amounts overhead;
    struct labels selector;
    struct tolerations tolerations;
};

struct priority_class {
    const char *name;
    int64_t value;
    bool is_default;
    bool never_preempts;
};

struct pod_group {
    const char *name;
    uint32_t minimum;
    bool basic; /* its pods are no gang */
    struct amounts role_minimums;
    const char *queue;
    const char *priority_class;
    const char *topology;
    struct network_tier network;
    bool has_subgroup_tiers; /* a part of it has a `networkTopology` of its own */
    const char *gang_groups; /* as in a membership */
};

struct pod_groups {
    LIST_OF(struct pod_group);
};

struct fact_type {
    const char *stored;  /* a fact's `kind` */
    const char *spelled; /* an object's */
    const char *const *groups;
    bool namespaced;
    const struct keep *keep;
    const void *(*decode)(struct fields *fields, const struct object *object);
    bool has_quota; /* what `decode` gives begins with one, which the fact keeps too */
    bool unasked;   /* it is read where a snapshot has it, but is not among the kinds to list */
};

extern const struct fact_type fact_types[]; /* by enum fact_kind */
extern const size_t fact_type_count;

/* NULL for an object that is no fact. */
const struct fact_type *fact_type_find(const char *api_version, const char *spelled);

/* As the API server names a kind's resource: `deployments.apps`. */
const char *resource_name(const char *kind, const char *group, struct arena *arena);
const char *resource_of_kind(const struct kind *kind, struct arena *arena);

/* Gathers facts. Of two with one name the later counts. */
struct fact_sink {
    struct arena *arena;
    struct facts *facts;
    struct map positions;
};

/* A faulty object fails `fields`. */
void fact_sink_add(struct fact_sink *sink, struct fields *fields, const struct fact_type *type,
                   const struct object *object);
/* That the cluster has a workload, and its `replicas`. Once for each; `ref`'s strings are shared.
 */
void fact_sink_add_workload(struct fact_sink *sink, const struct workload_ref *ref,
                            uint32_t replicas, struct revision revision);

/* Answers from the facts of the input, and then from the cluster's. */
struct knowledge {
    struct arena *arena;
    const struct fact_sink *input;
    const struct fact_source *cluster; /* may be NULL */
    struct map answers;
    bool input_is_live; /* it is a listing of the cluster, as when binding */
};

struct decoded_facts {
    LIST_OF(const void *);
};

/* The struct above that goes with `kind`, or NULL. `namespace` is "" for a kind that has none. */
const void *knowledge_find(struct knowledge *knowledge, enum fact_kind kind, const char *namespace,
                           const char *name);
const struct decoded_facts *knowledge_list(struct knowledge *knowledge, enum fact_kind kind,
                                           const char *namespace);
/* The same over all namespaces. `query` needs no `kind`, and the answer is not remembered. */
struct decoded_facts knowledge_search(struct knowledge *knowledge, enum fact_kind kind,
                                      struct fact_query query);
/* Whether the cluster is known to have any object of the kind. The input's own do not count, since
 * a chart does not show what else there is. */
bool knowledge_lists(struct knowledge *knowledge, enum fact_kind kind);
/* Whether it is the input that has the object, as opposed to the cluster alone. */
bool knowledge_in_input(const struct knowledge *knowledge, enum fact_kind kind,
                        const char *namespace, const char *name);
/* The text of the fact, the input's before the cluster's; or NULL. */
const char *knowledge_text(struct knowledge *knowledge, enum fact_kind kind, const char *namespace,
                           const char *name);
/* The value that was worked out for `key`, which a caller hashes from a text of its own; NULL at
 * first. The slot is valid until the next question. */
void **knowledge_memo(struct knowledge *knowledge, uint64_t key);
/* False if the cluster is not known to have the workload. */
bool knowledge_replicas(struct knowledge *knowledge, const struct workload_ref *ref,
                        uint32_t *replicas);
/* Zeroed if the cluster is not known to have the workload's template. */
struct revision knowledge_revision(struct knowledge *knowledge, const struct workload_ref *ref);

/* Adds what the API server and the scheduler would add to a pod. That completes the template's
 * role, but for its name and counts. Call it once. */
void defaults_apply(struct knowledge *knowledge, struct template *template);

/* NULL if `membership` is, or if neither the input nor the cluster has its PodGroup. */
const struct pod_group *pod_group_of(struct knowledge *knowledge, const char *namespace,
                                     const struct membership *membership);
/* The class of that name, or the default one if `name` is NULL. NULL if there is none. */
const struct priority_class *priority_class_find(struct knowledge *knowledge, const char *name);
int64_t priority_of(struct knowledge *knowledge, const struct terms *terms);

#endif
