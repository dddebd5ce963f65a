/* What operations tell their caller.
 *
 * An operation reports from inside its transaction, so nothing may be printed
 * at once: the receiver keeps what it is told until `flush`, which comes after
 * the commit, and forgets it on `discard`, which comes before each run of a
 * transaction and after one that failed. What is passed lives for the call.
 */
#ifndef OPS_GROUP_REPORT_H
#define OPS_GROUP_REPORT_H

#include "ledger/ledger.h"
#include "match/match.h"

enum status {
    STATUS_ALLOCATED,
    STATUS_RESERVED,
    STATUS_PENDING,
    STATUS_FITS,
    STATUS_BUSY,
    STATUS_DEADLOCK,
    STATUS_UNSATISFIABLE,
    STATUS_DENIED,
    STATUS_CONFLICT,
    STATUS_INVALID,
    STATUS_UNDECIDED,
};

struct role_candidates {
    const char *role;
    struct strings nodes; /* sorted */
};

struct candidates {
    LIST_OF(struct role_candidates);
};

/* What becomes of a pod whose gang is a yes. Zeroed for one that is bound already. */
struct pod_answer {
    const char *node;  /* where it has room, or NULL */
    const char *waits; /* why it gets no Binding; NULL if it gets one */
    bool waits_for_devices;
    bool reserves; /* its open claims for devices are to be reserved for it, with these */
    struct device_choices devices;
};

/* A pod that must leave its node, and that no other can take. */
struct stranded_pod {
    const char *pod; /* namespace/name */
    struct refusal refusal;
};

struct stranded_pods {
    LIST_OF(struct stranded_pod);
};

/* The answer to one request, or news of a group that a dispatch changed. */
struct answer {
    enum status status;
    const char *name;              /* NULL for a request with no name that was not accepted */
    const struct request *request; /* never NULL; `notes.error` tells why it is invalid */
    /* As held, reserved or queued; for STATUS_FITS as it would be, with id 0. Otherwise NULL. */
    const struct group *group;
    bool existing;
    struct refusal refusal; /* also why a group is pending */
    int64_t start;          /* of a busy request: the earliest, or TIME_NONE */
    struct strings unchecked;
    const char *replaces;
    struct stranded_pods stranded;
    struct strings preempts;             /* namespace/name of each pod, sorted */
    const struct candidates *candidates; /* NULL unless asked for */
    struct misses explain;               /* empty unless asked for */
    int64_t copies;                      /* -1 unless asked for */
    /* Of a yes when binding: one for each of `notes.members`, and the volumes to ask for. */
    const struct pod_answer *pods;
    struct volume_choices choices;
};

/* Members that do not apply are NULL or 0. */
struct event {
    /* adopted, moved, purged, degraded, overcommitted, skipped, doubted, cancelled, not-found,
     * settled, drained, undrained, deadlock */
    const char *name;
    const char *group;
    uint64_t id;
    const char *reason;
    const char *cause;   /* the parent or the dependency behind a cancellation */
    const char *outcome; /* by outcome_name() */
    const char *node;
    const char *window;
    const char *kind; /* of the objects that are doubted, and their number */
    int64_t count;
    struct strings nodes;
    struct strings resources;
    int64_t still_running; /* shown on `cancelled` alone */
    struct refusal refusal;
    struct strings groups; /* of a deadlock: the parents that are stuck */
    struct strings cancel; /* and enough of them to cancel */
};

struct plan_answer;

/* Of `answer`, `event` and `warning`, one that is NULL is not told. */
struct report {
    void (*answer)(void *context, struct ledger *ledger, const struct answer *answer);
    void (*plan)(void *context, struct ledger *ledger, const struct plan_answer *plan);
    void (*event)(void *context, const struct event *event);
    void (*warning)(void *context, const char *text);
    void (*discard)(void *context);
    bool (*flush)(void *context, struct error *error);
    void *context;
};

/* An answer with nothing but its status. */
struct answer answer_for(enum status status, const struct request *request);
/* The record of a group as it stands. */
struct answer answer_of_group(const struct group *group);

#endif
