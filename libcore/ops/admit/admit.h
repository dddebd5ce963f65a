/* Admission: from requests to answers, for rm-grpcheck, rm-match and the simulator.
 *
 *     ops_admit()               reads the input, and for each batch, in one transaction:
 *         admit_request()       each request, or admit_together() for all or none, by one of
 *             admit_check()     would it run?
 *             admit_submit()    hold its room, reserve it or queue it
 *             admit_bind()      give its pods their nodes
 *
 * The three share one decision (admission.h), so they cannot disagree. An answer lives in the
 * session's scratch arena. Only ops_admit() and admit_together() report theirs.
 */
#ifndef OPS_ADMIT_ADMIT_H
#define OPS_ADMIT_ADMIT_H

#include "ops/group/group.h"

#define DEFAULT_SCHEDULER_NAME "resmatch"

struct admit_terms {
    enum match_policy policy;
    struct strings assume;      /* the classes of what may stay unchecked in a yes */
    bool strict;                /* none may, whatever `assume` and the configuration say */
    bool assumes_all;           /* the caller promises nothing, or withholds the yes itself */
    bool unexplained;           /* no one reads why a request has no room now, or when it will */
    const char *snapshot_doubt; /* unchecked in every request; or NULL */
    const struct relocation *recovery; /* of the pods of the nodes that are taken away; or NULL */
    const struct holds *placement;     /* found for the request beside others; or NULL */
    struct binder *binder;             /* when binding; ops_admit() provides it */
};

enum preemption_mode {
    PREEMPTION_IGNORED,
    PREEMPTION_HINTED, /* a `busy` that it would cure says so */
    PREEMPTION_EVICTS,
};

struct check_options {
    enum preemption_mode preemption;
    bool additional;
    bool candidates;
    bool copies;
    bool explain;
    bool eventually;            /* the caller takes `busy` for a yes */
    bool takes_room;            /* a yes is recorded, until the caller's what-if ends */
    struct rollout *rollout;    /* beside `additional`: one that the caller has begun; or NULL */
    const struct requests *set; /* that it is one of, whose pods are no victims; or NULL */
};

struct submit_options {
    bool reserve;
    bool enqueue;
    bool replace;
};

struct answer admit_check(struct session *session, const struct request *request,
                          struct admit_terms terms, const struct check_options *options);
struct answer admit_submit(struct session *session, const struct request *request,
                           struct admit_terms terms, const struct submit_options *options);
struct answer admit_bind(struct session *session, const struct request *request,
                         struct admit_terms terms);

/* Unless the terms and the configuration let all that is unchecked pass, makes the answer
 * undecided, with the cure, and gives true. */
bool assume_withholds(struct session *session, const struct admit_terms *terms,
                      struct answer *answer);

/* Flags that replace what a request says. Strings are NULL, and durations TIME_NONE, if not given.
 */
struct overrides {
    const char *group;
    const char *user;
    const char *queue;
    const char *parent;
    const char *window;
    int64_t begin; /* 0 if not given */
    bool has_priority;
    int64_t priority;
    int64_t duration;
    int64_t startup;
};

enum admit_mode { ADMIT_SUBMIT, ADMIT_CHECK, ADMIT_BIND };

struct admit_options {
    enum admit_mode mode;
    struct admit_terms terms;
    struct check_options check;
    struct submit_options submit;
    struct strings files;
    struct overrides overrides;
    bool together;
    const char *namespace;      /* NULL for default */
    const char *scheduler_name; /* when binding; NULL for resmatch */
    bool chooses_volumes;       /* when binding: the caller passes an answer's `choices` on */
    bool chooses_devices;       /* and its pods' `devices` */
    struct strings without;     /* hostlists */
    /* Takes the place of the usual answers, for each request or set of them; or NULL. */
    void (*instead)(struct session *session, const struct requests *requests,
                    const struct admit_options *options);
};

/* For --cluster, load a store in memory first. */
bool ops_admit(const struct command *command, const struct admit_options *options,
               struct error *error);
/* The set of the nodes that the hostlists name. NULL if the cluster lacks one of them. */
uint64_t *admit_named_nodes(struct session *session, const struct strings *hostlists,
                            struct error *error);
struct answer admit_request(struct session *session, const struct request *request,
                            const struct admit_options *options);
/* The ledger changes only if every answer is a yes, and never for a check. */
void admit_together(struct session *session, const struct requests *requests,
                    const struct admit_options *options);

#endif
