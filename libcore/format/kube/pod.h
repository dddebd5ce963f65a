/* What a pod or a pod template says: its gang, its demand, and where it may run. */
#ifndef FORMAT_KUBE_POD_H
#define FORMAT_KUBE_POD_H

#include "format/kube/devices/devices.h"
#include "format/kube/volumes/volumes.h"

#define ANNOTATION_MIRROR "kubernetes.io/config.mirror"
#define ANNOTATION_GANG_GROUPS "gang.scheduling.koordinator.sh/groups"
#define ANNOTATION_USER "resmatch/user"
#define ANNOTATION_QUEUE "resmatch/queue"
#define ANNOTATION_CHILDREN "resmatch/children"

/* What a pod says of its gang. Any field may be absent. */
struct membership {
    const char *name;
    const char *pod_group; /* the name of its PodGroup, even one that gives the gang no name */
    const char *role;
    const char *queue;
    uint32_t minimum;     /* 0 where a PodGroup is to tell, or nothing does */
    bool drives;          /* it makes the gang's other pods once it runs, as Spark's driver does */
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

enum container_kind {
    CONTAINER_MAIN,
    CONTAINER_INIT,
    CONTAINER_SIDECAR,
};

/* A stated zero is kept, since it stops a default from applying. */
struct container {
    enum container_kind kind;
    struct amounts requests;
    struct amounts limits;
};

struct containers {
    LIST_OF(struct container);
};

/* What a pod asks of its node: amounts and host ports, as kube-scheduler counts them. */
struct pod_demand {
    struct containers containers; /* init containers and sidecars in their order, then the rest */
    struct amounts pod_level;     /* overrides the containers' total */
    struct amounts pod_limits;
    const char *pod_level_stray; /* a resource that cannot be set for the whole pod, or NULL */
    struct amounts overhead;
    struct ports ports;
    struct amounts names; /* of the containers after the first, to bound their number */
};

struct amounts amounts_read(struct fields *fields, const struct tree *parent, const char *key);
/* Copies the amounts that `amounts` has no entry for. */
void amounts_fill(struct amounts *amounts, struct arena *arena, const struct amounts *defaults);
void amounts_add(struct amounts *sum, struct arena *arena, const struct amounts *more,
                 int64_t times);

/* The same, with a fault at `json` once the sum has more names than any cluster may. */
void amounts_gather(struct fields *fields, const struct tree *json, struct amounts *sum,
                    const struct amounts *more, int64_t times);

/* From an object with `requests` and `limits`. A limit without a request is the request. */
struct container container_read(struct fields *fields, const struct tree *resources,
                                enum container_kind kind);
/* Appends a container, which `json` describes. */
void demand_add(struct fields *fields, const struct tree *json, struct pod_demand *demand,
                struct container container);
/* `status` tells of resizes, and is NULL for a template. */
struct pod_demand demand_read(struct fields *fields, const struct tree *spec,
                              const struct tree *status);
/* The larger of what runs for good, and of each init container beside the sidecars before it. */
struct amounts containers_total(const struct containers *containers, bool limits,
                                struct arena *arena);
/* The pod's effective request, without zeros. */
struct amounts demand_total(const struct pod_demand *demand, struct arena *arena);

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

/* The pod whose terms are read: a term may default to its namespace and refer to its labels. */
struct term_subject {
    const char *namespace;
    struct labels *labels;
    /* For a pod that does not exist yet: the name of its workload, which stands in for the
     * revision labels that a controller will add, and where to report other such labels. */
    const char *revision;
    struct strings *unchecked;
};

/* Labels whose values differ between two runs of one manifest. */
extern const char *const revision_labels[];
/* Labels whose values differ between the pods of one template. */
extern const char *const index_labels[];

struct filter filter_label_is(struct arena *arena, const char *key, const char *value);

/* From an object with `matchLabels` and `matchExpressions`. */
struct selector selector_read(struct fields *fields, const struct tree *json);

/* One rule for each label of a nodeSelector. */
void rules_add_selector(struct node_rules *rules, struct arena *arena, const struct labels *labels);
/* From an object with `nodeSelectorTerms`. */
struct filter node_terms_read(struct fields *fields, const struct tree *required);
void node_affinity_read(struct fields *fields, const struct tree *affinity,
                        struct node_rules *rules);
void tolerations_read(struct fields *fields, const struct tree *parent,
                      struct tolerations *tolerations);

/* `key` is podAffinity or podAntiAffinity. */
struct peer_terms peer_terms_read(struct fields *fields, const struct tree *affinity,
                                  const char *key, const struct term_subject *subject);
struct spreads spreads_read(struct fields *fields, const struct tree *spec,
                            const struct term_subject *subject);

struct template
{
    /* Its rules, tolerations, affinity, spreads and locality. defaults_apply() completes it. */
    struct role role;
    struct traits traits;
    struct pod_demand demand;
    struct pod_admission *admission;
    const struct membership *membership; /* or NULL */
    const char *container;               /* the first one's name */
    struct labels selector;
    const char *node_name;
    const char *runtime_class;
    struct strings claims;
    uint32_t named_claims; /* the rest of `claims` are those of the pod's ephemeral volumes */
    struct claim_templates claim_templates;
    const struct map *claim_users; /* of one pod among several: how many use each claim; or NULL */
    uint64_t unmounted;            /* a hash of the role before its volumes; 0 if it has none */
    const char *obstacle;          /* why a claim will get no volume, or NULL */
    struct strings unchecked;
    bool bound; /* it is a pod that has its node already */
    struct device_uses device_uses;
    bool has_devices; /* binding has given it its device claims */
    bool admitted;    /* the API server has applied its defaults already */
};

/* `added` are the labels that the controller puts on each pod. `workload` is the controller's name,
 * and is NULL if `pod` is a Pod itself. */
struct template *template_read(struct fields *fields, const struct object *pod,
                               const struct labels *added, const char *workload);
/* A Kueue Workload's `topologyRequest`, which replaces the template's annotations. */
void template_set_topology(struct fields *fields, const struct tree *request,
                           struct template *template);

#endif
