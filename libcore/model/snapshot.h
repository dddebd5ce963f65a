/* A snapshot: all that the cluster input of one command said. */
#ifndef MODEL_SNAPSHOT_H
#define MODEL_SNAPSHOT_H

#include "model/group.h"

/* A fact that the cluster has a workload is of this kind, followed by the workload's own. */
#define FACT_WORKLOAD "workload:"

/* The kind of a bare pod's workload. */
#define KIND_POD "Pod"
#define KIND_KUEUE "Workload"
#define KIND_NODE "Node"

enum phase {
    PHASE_WAITING, /* unbound, or bound and not yet up */
    PHASE_RUNNING,
    PHASE_SUCCEEDED,
    PHASE_FAILED,
};

/* Any pod of the input, each once. Times are TIME_NONE if unknown. */
struct seen_pod {
    struct pod pod;                /* `node`, `group` and `shown` are 0 until it is stored */
    const char *node;              /* NULL while unbound */
    const struct nominee *nominee; /* while it waits, if its scheduler has nominated a node */
    const char *gang;              /* namespace/name of its pod group, or NULL */
    /* What else a group may know it by, if `kind` is set: the direct owner, where that is not
     * `pod.workload`, or its Kueue Workload. */
    struct workload_ref owner;
    bool guessed;   /* `pod.workload` rests on nothing but the name of `owner` */
    bool adoptable; /* of a gang or a batch workload */
    bool is_gated;  /* these two while it waits */
    enum phase phase : 8;
    uint32_t gang_minimum;
    int64_t created;
    int64_t up; /* when its containers came up */
    int64_t finished;
    int64_t deadline;    /* a bare pod's own, or 0 */
    int64_t clock_start; /* of that deadline */
};

enum workload_state {
    WORKLOAD_ACTIVE,
    WORKLOAD_SUSPENDED,
    WORKLOAD_COMPLETED,
    WORKLOAD_FAILED,
};

/* A workload object of the input. Times are TIME_NONE if unknown. */
struct seen_workload {
    struct workload_ref ref;
    const char *gang; /* namespace/name of the pod group that its pods will join, or NULL */
    enum workload_state state;
    /* The pods that it wants at once from now on, or once it is resumed. Those that its controller
     * makes later are among them; those that are done with are not. */
    uint32_t members;
    /* The object is faulty or new, or only objects that it owns were listed: it may want more. */
    bool members_unknown;
    int64_t created;
    int64_t clock_start;
    int64_t finished;
    int64_t deadline; /* 0 for none */
    const char *deadline_from;
    /* The object is faulty, or only objects that it owns were listed: `deadline` tells nothing. */
    bool deadline_unknown;
    bool inferred; /* from the objects that it owns */
    const char *user;
    const char *queue;
    int64_t priority;
    const struct request *children; /* as a manager declares them, or NULL */
};

/* Units of one type on one node, by the ids that R gives them. */
struct seen_units {
    const char *type;
    struct idset ids;
};

struct seen_unit_sets {
    LIST_OF(struct seen_units);
};

/* A record's share of one node: `units` from R, else `count` members of `each`. */
struct seen_share {
    const char *node; /* NULL if R names only the rank */
    bool ranked;
    uint32_t rank;
    const char *role;
    uint32_t count;
    struct amounts each;
    bool exclusive;
    struct seen_unit_sets units;
};

struct seen_shares {
    LIST_OF(struct seen_share);
};

enum record_state {
    RECORD_RUNNING,
    /* It has no shares. Its request has roles or shapes, and `after` names the dependencies that
     * are not met yet. Among equal priorities, the first submitted goes first. */
    RECORD_WAITING,
    RECORD_FINISHED, /* only its name, its times and `outcome` count */
};

/* A job of the input, to be adopted as a group of the name `request.group`. */
struct seen_record {
    const char *origin; /* file:line */
    struct request request;
    int64_t start; /* TIME_NONE if not given */
    int64_t end;   /* TIME_NEVER if not given */
    struct seen_shares shares;
    enum record_state state;
    int64_t submitted; /* 0 if not given */
    enum outcome outcome;
    /* Its times and amounts are those of the scheduler that runs it, and replace the state's. Its
     * nodes may come with a later input. */
    bool from_scheduler;
    /* The cores of all its shares together, where its scheduler tells no more than that; or 0. */
    int64_t cores;
};

/* Begins the name that is made up for a job whose description has none. */
#define UNNAMED_JOB "R-"

/* What is in use on a node, by the node's own account. */
struct seen_usage {
    const char *node;
    struct amounts amounts;
    struct amounts untold; /* what it does not account for, so that a job unknown may have it all */
};

struct seen_usages {
    LIST_OF(struct seen_usage);
};

/* The group that holds what of that usage no job explains. */
#define GROUP_UNLISTED "(unlisted)"

/* Pods are many and large, so their list holds pointers. */
struct seen_pods {
    LIST_OF(struct seen_pod *);
};

struct seen_workloads {
    LIST_OF(struct seen_workload);
};

struct seen_records {
    LIST_OF(struct seen_record);
};

/* Resources that were granted for a time: to a job of the cluster, or else to the cluster itself,
 * which may be a job of a larger one. Only the nodes that are known already tell which. */
struct seen_grant {
    struct nodes nodes; /* none if it can only be a job's */
    struct seen_record job;
    const char *began; /* to the fraction of a second */
};

struct seen_grants {
    LIST_OF(struct seen_grant);
};

/* Where the cluster's nodes are from. Its text is the `began` of a grant, or one of these two. */
#define FACT_ORIGIN "origin"
#define ORIGIN_UNDATED "undated"
#define ORIGIN_CONFIG "config"

/* A workload of kind `outer` runs its pods through one of kind `inner` that has the same name. */
struct namesake {
    const char *inner;
    const char *outer;
};

struct namesakes {
    LIST_OF(struct namesake);
};

/* How far the input lists a kind of which it has objects. */
struct kind_extent {
    const char *kind; /* KIND_NODE, or that of a workload or a fact */
    uint64_t objects;
    bool is_one_object; /* in no list */
    /* Where a list of it may have been cut: the last object's namespace/name or name. Or NULL. */
    const char *cut;
};

struct kind_extents {
    LIST_OF(struct kind_extent);
};

struct snapshot {
    struct arena arena; /* owns all of the below */
    struct nodes nodes; /* of two with one name and twin, the later counts */
    struct seen_pods pods;
    struct seen_workloads workloads;
    struct seen_records records;
    struct node_windows windows;
    struct seen_grants grants;
    struct nodes configured;     /* that a configuration describes, for want of a better source */
    const char *origin;          /* the new text of FACT_ORIGIN, or NULL */
    const struct config *config; /* replaces the state's; or NULL */
    int64_t read_at;             /* set by the caller, for times that come with no date */
    /* It has a scheduler's own list of all its jobs, or of all its windows, which may be empty. So
     * what it lacks of those is gone. */
    bool lists_jobs;
    bool lists_windows;
    bool shows_expiration; /* it tells when the cluster ends, or that it does not */
    struct seen_usages usage;
    bool lists_queues; /* these two then replace the configuration's */
    struct queues queues;
    const char *default_queue;
    enum queue_policy queue_policy; /* for a configuration that names none */
    struct facts facts;
    struct namesakes namesakes;
    struct strings warnings;

    /* Signs that the input is not the whole truth. Each gives the cause, with its place. */
    const char *cut_short; /* a list with no end, a listing that failed */
    const char *one_page;
    const char *loose_pods;
    const char *capped_jobs; /* there are just as many as a listing shows by default */
    const char *empty_file;  /* one of several, as a command that failed leaves it */
    /* A dump or a bundle speaks only for `namespaces`, and lists no Jobs or custom resources. */
    bool is_dump;
    struct strings namespaces;
    bool omits_namespaces; /* it is a dump of a sort that leaves some out */
    struct kind_extents extents;
    struct map shown_namespaces; /* those in which it has any object */
    bool spans_namespaces;       /* one list has several, as -A gives */
    bool is_one_object;          /* in no list; or lists, and one pod beside them */

    /* The oldest mtime if all input is regular files, else TIME_NONE. For a slim snapshot, its own
     * time stands for that. */
    int64_t modified;
    bool is_dated; /* it says itself when it was `taken` */
    int64_t taken;
    bool whole; /* it says itself what --whole does */
};

static inline bool pod_is_finished(const struct seen_pod *seen)
{
    return seen->phase == PHASE_SUCCEEDED || seen->phase == PHASE_FAILED;
}

static inline bool pod_is_live(const struct seen_pod *seen)
{
    return seen->node && !pod_is_finished(seen);
}

static inline bool workload_is_finished(const struct seen_workload *workload)
{
    return workload->state == WORKLOAD_COMPLETED || workload->state == WORKLOAD_FAILED;
}

/* NULL if the input has no object of the kind. */
const struct kind_extent *extent_find(const struct snapshot *snapshot, const char *kind);

/* After its gang, which may be NULL, or else after its workload. */
const char *usual_group_name(const struct workload_ref *workload, const char *gang,
                             struct arena *arena);
/* What a group is called when another kind holds its name. */
const char *name_with_kind(const char *name, const char *kind, struct arena *arena);

bool workload_is_bare_pod(const struct workload_ref *workload);
/* Whether these are one pod and the workload that made it, and not a shadow of several pods. */
bool workloads_are_one_pod(const struct workload_refs *workloads);
bool pod_is_bare(const struct seen_pod *seen);

/* Whether the state has this as a workload in its own right, which no other owns. */
bool workload_stands_alone(const struct fact_source *cluster, const struct workload_ref *workload,
                           struct arena *arena);
/* Where that holds for a pod's owner, makes it the workload in the place of a guessed one. */
void pods_overrule_guesses(const struct seen_pods *pods, const struct fact_source *cluster,
                           struct arena *arena);

/* What a group may remember a pod by, innermost first: itself, its owner, its workload. */
struct ancestry {
    struct workload_ref refs[3];
    uint32_t count;
};

struct ancestry pod_ancestry(const struct seen_pod *seen);

#endif
