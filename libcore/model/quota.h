/* Quotas, and what is charged against them.
 *
 * Charges add up in accounts: one for each namespace, and one for each queue of Kueue or Volcano.
 * A quota puts ceilings on one account. Its scopes may narrow it to some classes of charge.
 */
#ifndef MODEL_QUOTA_H
#define MODEL_QUOTA_H

#include "model/amounts.h"
#include "model/labels.h"

/* The kinds of fact that have a quota. */
#define FACT_RESOURCE_QUOTA "ResourceQuota"
#define FACT_CLUSTER_QUEUE "ClusterQueue"
#define FACT_LOCAL_QUEUE "LocalQueue"
#define FACT_COHORT "Cohort"
#define FACT_VOLCANO_QUEUE "VolcanoQueue"

/* Those that are charged, beside the stored pods and groups. */
#define FACT_UNBOUND "unbound"   /* a `pod` that waits for a node */
#define FACT_FINISHED "finished" /* `text` counts the finished pods that are like `pod` */
#define FACT_ADMITTED "admitted" /* the `debit` that Kueue has reserved for `pod`'s workload */
/* The text of a FACT_ADMITTED that stands for no Workload. Its debit has no amounts if the pod does
 * not tell its flavor. Its pod's `group` is the one whose debit it is a part of, or 0. */
#define ADMITTED_BY_PODS "as its pods show"
/* Begins the name of one such that is no pod's, but the rest of a group's debit. */
#define ADMITTED_REST "~rest-"

#define MEASURE_POD_OBJECTS "count/pods"

/* What quotas see of a pod, beside its requests. */
struct charge {
    struct amounts limits;  /* of cpu, memory and ephemeral storage */
    struct amounts objects; /* that are made with each pod, under a quota's names */
    const char *priority_class;
    bool has_deadline;
    bool best_effort;
    bool crosses_namespaces; /* by its pod affinity */
    const char *queue;       /* Volcano's */
};

/* A charge that is not a pod's: an object of a namespace, or a workload in a ClusterQueue. */
struct debit {
    const char *namespace;  /* NULL in a ClusterQueue */
    const char *name;       /* of the object, or of the ClusterQueue */
    const char *kind;       /* of the fact that shows that the object exists, or NULL */
    const char *class;      /* a claim's VolumeAttributesClass */
    bool with_pods;         /* it is made as the pods are, and not with their workload */
    struct amounts amounts; /* under a quota's names, or by flavor_measure() */
};

struct debits {
    LIST_OF(struct debit);
};

#define NO_CEILING (-1)

struct ceiling {
    const char *resource; /* as the quota spells it */
    const char *flavor;   /* Kueue's, or NULL */
    int64_t most;
    int64_t borrows; /* from the cohort; these two may be NO_CEILING */
    int64_t lends;
    int64_t reported; /* in use, by the quota's status */
    int64_t unseen;   /* in use by what the state has no charge for */
};

struct ceilings {
    LIST_OF(struct ceiling);
};

struct quota {
    const char *kind;
    const char *namespace; /* "" for a queue or a cohort */
    const char *name;
    struct ceilings ceilings;
    struct selector scopes; /* each key is the name of a scope */
    const char *parent;     /* its cohort, or the queue above it */
    const char *closed;     /* why it admits nothing for now, or NULL */
    bool borrows_last;      /* it prefers a later flavor to borrowing */
};

struct quotas {
    LIST_OF(struct quota *);
};

/* What scopes can tell apart. */
enum { CLASS_OBJECT = 1, CLASS_DEADLINE = 2, CLASS_BEST_EFFORT = 4, CLASS_CROSSING = 8 };

struct charge_class {
    uint64_t marks;
    uint64_t name; /* the hash of a pod's priority class or a debit's class; 0 for none */
};

/* `charge` may be NULL, for a pod of which only the requests are known. */
struct charge_class class_of_pod(const struct charge *charge);
/* `name` is a debit's class, or NULL. */
struct charge_class class_of_object(const char *name);
bool quota_covers(const struct quota *quota, struct charge_class class);

/* Accounts and measures go by number. A measure is what one ceiling limits. */
uint64_t account_of_namespace(const char *namespace);
uint64_t account_of_queue(const char *kind, const char *name);
uint64_t account_of_quota(const struct quota *quota);
uint64_t measure_of_request(const char *resource);
uint64_t measure_of_limit(const char *resource);
/* Of a name as a ResourceQuota spells it, so that `cpu` is `requests.cpu`. */
uint64_t measure_named(const char *name);
uint64_t measure_of_ceiling(const struct quota *quota, const struct ceiling *ceiling);
/* The name of a resource of one flavor in a debit. */
const char *flavor_measure(const char *flavor, const char *resource, struct arena *arena);
/* The resource in such a measure. */
const char *flavor_resource(const char *measure);

/* Whether a quota counts this name in thousandths. */
bool measure_is_cpu(const char *name);

#endif
