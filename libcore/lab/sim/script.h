/* The script of a simulation: every job of the input, and who waits for whom.
 *
 * Input need not be in the order of time, so all of it is read first. A request
 * is kept encoded until it is submitted, which takes a tenth of the room.
 */
#ifndef LAB_SIM_SCRIPT_H
#define LAB_SIM_SCRIPT_H

#include "format/format.h"
#include "ops/ops.h"

enum job_stage {
    STAGE_UNSUBMITTED,
    STAGE_WAITING,
    STAGE_RUNNING,
    STAGE_LINGERING, /* its own work is done, and its children's is not */
    STAGE_ENDED,
    STAGE_NEVER_RAN,
};

struct job {
    uint32_t order; /* in the input */
    enum job_stage stage;
    const char *name;
    const char *origin;
    const char *error;
    bool traced;
    bool dated; /* until the script is finished, `submit` is a date */
    bool incomplete;
    bool killed;   /* its limit ends it */
    bool forsaken; /* a job that it comes after was never accepted */
    bool related;  /* it names a parent or a dependency */
    struct slice request;
    int64_t submit;
    int64_t runtime;
    int64_t recorded_wait; /* or TIME_NONE */

    /* It is submitted when its time has come, its parent has started and each dependency has been
     * submitted. This counts those that have yet to happen. */
    uint32_t gates;
    uint32_t open_children;
    struct job *parent;
    struct job_link *children;
    struct job_link *dependants;

    uint64_t id;
};

struct job_link {
    struct job *job;
    struct job_link *next;
};

struct script {
    struct arena arena;
    struct {
        LIST_OF(struct job *);
    } jobs;               /* by `submit` and then by `order`, once it is finished */
    struct job *unplayed; /* a copy of each, once it has been rewound */
    bool traced;          /* some job is from a trace */
    bool whole_cluster;   /* and from one that the cluster's own scheduler kept */

    const struct config *config;
    struct map strays; /* the queues of a trace that the configuration lacks */
    struct intake intake;
    struct arena scratch;
    struct buffer encoding;
    const struct report *report;
};

/* The script starts zeroed, but for `config`, `report` and the intake's options. */
bool script_read(struct script *script, const struct strings *files, struct error *error);
/* Adds the Kubernetes workloads, links the families and sorts. False if there is no job. */
bool script_finish(struct script *script, const struct fact_source *facts, struct error *error);
/* Before each run, if there are several. */
void script_rewind(struct script *script);
void script_free(struct script *script);

struct request job_request(const struct job *job, struct arena *arena);

#endif
