/* A workload object of any kind, read by its row of the table: the pods that it makes, and on what
 * terms. Snapshots and requests share this reading, so they agree. */
#ifndef FORMAT_KUBE_WORKLOAD_H
#define FORMAT_KUBE_WORKLOAD_H

#include "format/kube/kinds/kinds.h"
#include "format/kube/pod.h"
#include "format/kube/updates/updates.h"

/* When the controller makes the pods of a set. */
enum coming {
    ARRIVAL_AT_ONCE,
    ARRIVAL_BESIDE,  /* once others of the workload run, as a launcher after its workers */
    ARRIVAL_AFTER,   /* once others have completed, so perhaps in their room */
    ARRIVAL_IN_TURN, /* each once the one before it is ready */
};

/* The like pods of one template. */
struct pod_set {
    const char *role; /* as the pods' labels will give it, or NULL */
    const char *of;   /* the name of the object that has the template */
    uint32_t count;
    uint32_t min;
    bool min_is_own; /* else the workload's minimum may lower `min` */
    enum coming arrival;
    bool faulty; /* the template of a live workload could not be read */
    struct template *template;
    uint32_t first_ordinal; /* of its pods, for the names of their claims */
};

struct pod_sets {
    LIST_OF(struct pod_set);
};

/* On what terms a workload runs. Strings are NULL when not given. */
struct terms {
    int64_t deadline; /* 0 for none */
    const char *deadline_from;
    bool suspended;
    bool has_priority;
    int64_t priority;
    const char *priority_class;
    const char *kueue_priority_class;
    const char *queue;
    const char *kueue_queue; /* the same, apart by whose queue it is */
    const char *volcano_queue;
    const struct wishes *wishes; /* NULL if it has no resmatch/ annotation */
};

/* What the resmatch/ annotations ask for. */
struct wishes {
    const char *user;
    const char *queue;
    const char *parent;
    const char *within;
    struct strings after;
    const struct request *children;
    int64_t submit;
    int64_t runtime;
};

struct fact_sink;

/* The object being read. Valid only while its document is. */
struct object_reading {
    struct fields *fields;
    struct object object;
    /* Takes the facts that an AppWrapper wraps. NULL for a snapshot, which wants only the outline
     * and may have been given no pod specs. */
    struct fact_sink *facts;
    unsigned depth;        /* of wrappers around it */
    struct template *like; /* of an earlier pod that this one repeats, or NULL */
    /* Only in a second reading, which a shape may ask for and which comes once all input is in. */
    struct knowledge *knowledge;
    const struct map *workloads; /* the input's, by workload_hash() */
    const uint32_t *group;       /* the one group to read, of a kind that has several; or NULL */
};

/* Whether it is of a live cluster's listing, as opposed to a manifest. */
static inline bool reading_is_live(const struct object_reading *reading)
{
    return reading->fields->document->oddity;
}

/* Some of a workload's pod sets, by their indexes, that run at the same time. */
struct stage {
    LIST_OF(uint32_t);
};

struct stages {
    LIST_OF(struct stage);
};

struct workload {
    struct object_reading *reading; /* NULL once the object is read */
    const struct kind *kind;
    struct workload_ref ref; /* the name is NULL beside generateName */
    struct pod_sets sets;
    uint32_t minimum; /* over all sets; 0 to go by theirs */
    uint32_t groups;  /* a LeaderWorkerSet's: each is a gang of `sets` */
    /* By its status: the pods that are done with, and how many fewer it runs at once for that.
     * `sets` and `minimum` allow for them. */
    uint32_t done;
    uint32_t spent;
    bool count_omitted;
    struct surplus surplus;
    struct update *update; /* with `revision`, of a manifest whose kind has an `identity` */
    uint64_t revision;
    struct terms terms;
    struct workload_refs wrapped;
    struct strings warnings;
    struct strings unchecked; /* beside that of its templates */
    struct stages stages;     /* none if all its sets run together */
    bool reads_again;         /* it needs other objects, which only a second reading can have */
    bool differs_by_group;    /* each group needs a second reading of its own */
    bool fails_with_a_pod;    /* it has no retry left for a pod that is evicted */
    bool fails_with_a_job;    /* the same for a Job of its own that fails */
    bool size_unknown;        /* it may want more pods than `sets` has */
};

void workload_read(struct workload *workload, const struct kind *kind,
                   struct object_reading *reading);
uint64_t workload_members(const struct workload *workload);
/* The gang that its pods say they are in, or NULL. */
const struct membership *workload_membership(const struct workload *workload);
const char *workload_queue(const struct workload *workload);

/* For the shapes. Adds the pod template under `key`; `added` may be NULL. */
struct pod_set *workload_add_set(struct workload *workload, const struct tree *parent,
                                 const char *key, uint32_t count, const struct labels *added);
/* The same for an object that is, or stands for, a pod. */
struct pod_set *workload_add_pod(struct workload *workload, const struct object *pod,
                                 uint32_t count, const struct labels *added);
/* Sets a label that the controller adds, unless `value` is NULL. */
void workload_label(struct workload *workload, struct labels *labels, const char *key,
                    const char *value);
/* Takes that many pods, which will not run again, out of a set of a live workload. */
void workload_discount(struct workload *workload, struct pod_set *set, int64_t done);
/* Shortens the deadline to the seconds at that spot, if it has any. */
void workload_limit(struct workload *workload, struct field_spot spot, const char *from);

/* The entry of that name in a list of the object's status, or NULL. */
const struct tree *status_entry(struct workload *workload, const char *list, const char *name);

/* A bare pod's, as workload_read() would find it; 0 for none. */
int64_t pod_deadline(struct fields *fields, const struct object *pod);

/* How far a pod or a workload has come, by its status. Times are TIME_NONE if unknown. */
enum phase pod_phase(struct fields *fields, const struct object *pod);
/* Fills `up` and `finished`. A Running pod with a container that is not up goes back to waiting. */
void pod_times(struct fields *fields, const struct object *pod, struct seen_pod *seen);

/* Fills only `state`, `clock_start` and `finished`. */
struct seen_workload workload_progress(struct fields *fields, const struct object *object,
                                       const struct workload *workload);

#endif
