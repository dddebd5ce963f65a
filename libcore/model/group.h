/* A group: a request that the state has accepted, and what it holds. */
#ifndef MODEL_GROUP_H
#define MODEL_GROUP_H

#include "model/request.h"

/* Like members of one role on one node, or a jobspec's share of one node or domain. */
struct hold {
    uint32_t node;       /* by stable id */
    const char *role;    /* a role's name or a slot's label; NULL where no member runs */
    uint32_t count;      /* members or slots; 0 where none runs, as on a rack */
    struct amounts each; /* one member's, under the cluster's names; unused beside a layout */
    bool exclusive;      /* no other group may use the node */
    /* Stored pods fill these members. The pods are the usage, so the hold adds none. */
    bool bound;
    bool lasting; /* bound, and by the pods of a service */
    /* When a snapshot first lacked the pods that once filled these members; 0 if never. */
    int64_t vacated;
    /* Beside a layout: the bits that no one else may use, and those of them that R shows.
     * No two running holds overlap in `taken`, not even in one group. */
    struct bits taken;
    struct bits granted;
    /* What the whole placement takes of a ClusterQueue. life_enter() makes that the group's. */
    const struct debit *debit;
};

struct holds {
    LIST_OF(struct hold);
};

/* A Binding that was printed, and of whose fate nothing is known: its pod may be on the node. */
struct binding {
    const char *pod;
    const char *uid;
    uint32_t node;
    const char *role; /* of the hold that it was given */
    int64_t printed;
};

struct bindings {
    LIST_OF(struct binding);
};

enum group_status {
    GROUP_ALLOCATED,
    GROUP_RESERVED,
    GROUP_PENDING,
};

enum outcome {
    OUTCOME_UNKNOWN,
    OUTCOME_COMPLETED,
    OUTCOME_FAILED,
    OUTCOME_CANCELLED,
    OUTCOME_COUNT,
};

struct group {
    uint64_t id;
    const char *name; /* @ID if the request gave none */
    enum group_status status;
    struct request request; /* after defaults; its `duration` follows an edited deadline */
    bool has_request;       /* an adopted group has none until one is submitted for it */
    uint64_t digest;        /* of the request as submitted, for retries */
    enum match_policy policy;
    struct holds holds;
    const struct debit *debit; /* what it was given of a ClusterQueue, or NULL */

    int64_t submitted;
    int64_t start;    /* when the allocation was made or is planned; TIME_NONE if unknown */
    int64_t end;      /* TIME_NEVER without a limit or a start */
    bool queued;      /* it came by --enqueue, so its reservation belongs to the queue's policy */
    bool parked;      /* the nodes in service cannot hold it, so it is in no line while pending */
    int64_t bound_at; /* if binding began it, when its pods last got Bindings; else 0 */
    struct bindings bindings;

    uint64_t parent; /* its parent's id, while the parent is in the state */
    /* Once it has outlived its parent, the nearest ancestor in the state. Only a cancel follows it.
     */
    uint64_t ancestor;
    bool goes_first; /* it waits as the child of a running parent, or for such a child's sake */
    int64_t children_completed;
    int64_t children_failed;
    int64_t children_cancelled;

    /* What snapshots have shown. Times are TIME_NONE until then. */
    bool adopted;
    bool seen_running;
    bool seen_workload;
    bool object_unseen; /* of its workload they have shown only pods, or objects that it owns */
    bool degraded;
    int64_t stale_since; /* while --max-purge keeps it, when one first found it stale; else 0 */
    int64_t blocked_at;  /* when one last found its reservation due but unable to start; or 0 */
    /* Where members that are no longer held last ran. They take nothing until a pod waits. */
    struct holds vacancies;
    int64_t clock_start;    /* when the workload's deadline began to run */
    int64_t ready;          /* when the last member came up */
    int64_t first_deadline; /* the duration first seen; 0 for none */
};

/* What history remembers of a group. */
struct ending {
    uint64_t id;
    const char *name;
    const char *user;
    const char *queue;
    const char *parent;
    uint64_t parent_id;
    bool purged;        /* by a snapshot; else it was cancelled */
    const char *reason; /* finished, gone, suspended, never-started, parent, dependency; or NULL */
    const char *cause;  /* the parent or the dependency that ended it */
    enum outcome outcome;
    int64_t submitted;
    int64_t start; /* TIME_NONE if it never ran */
    int64_t ended;
    const char *namespace; /* of its workload, unless its name tells that; or NULL */
};

/* A pending group's dependency that has not completed yet. */
struct dependency {
    uint64_t group;
    const char *on;
};

#define ACCOUNT_MOST (INT64_C(1) << 61)

/* One user's use of the cluster, for fair share. */
struct account {
    const char *user; /* NULL for requests that name none */
    bool everyone;    /* it is the sum of the others */
    int64_t used;     /* millicores times seconds, each faded by the half-life */
    int64_t held;     /* millicores, since `as_of` */
    int64_t as_of;
};

/* A pending group of that request, with no id, no name and nothing seen. */
struct group group_of(const struct request *request, int64_t now);
/* The duration with the start-up allowance; 0 for no limit. */
int64_t group_span(const struct group *group);
/* Sets `start`, and `end` from the duration, the start-up allowance and the deadline's clock. */
void group_begin(struct group *group, int64_t start);

/* That of its workloads, or NULL if it has none. */
const char *group_namespace(const struct group *group);
/* Whether a group's name is NAMESPACE/... False for a NULL namespace. */
bool name_is_in_namespace(const char *name, const char *namespace);

bool group_is_overrun(const struct group *group, int64_t now);
/* How long start-up took, or TIME_NONE. */
int64_t group_waited(const struct group *group);
/* The first deadline plus `waited`, or else plus the allowance. 0 without a deadline or either. */
int64_t group_suggested_deadline(const struct group *group);

const char *outcome_name(enum outcome outcome);

#endif
