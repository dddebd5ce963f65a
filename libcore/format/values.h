/* What the readers of all formats share: the model's filters and rules. */
#ifndef FORMAT_VALUES_H
#define FORMAT_VALUES_H

#include "input/input.h"
#include "model/model.h"

#include <stdlib.h>

/* One job of a trace, which is a record of jobs that have run. */
struct trace_job {
    struct request request; /* a faulty line has `notes.error` */
    struct strings queues;  /* for a trace that only numbers them: what its queue may be called */
    int64_t wait;           /* as recorded, or TIME_NONE */
    bool incomplete;        /* the trace does not know its size or its run time */
    bool open_ended;    /* it set no limit, so that of its queue, if any, replaces its duration */
    bool dated;         /* `notes.submit` is a date, and does not count from the start */
    bool whole_cluster; /* the trace comes from the cluster's own scheduler */
};

enum trace_line {
    TRACE_NOTHING, /* a comment, a header, or one part of a job that another line sums up */
    TRACE_JOB,
    TRACE_FAILED, /* the file cannot be read as a trace */
};

static inline void rules_add(struct node_rules *rules, struct arena *arena, enum reason_code code,
                             const char *key, struct filter filter)
{
    *LIST_PUSH(arena, rules) = (struct node_rule){reason_name(code), key, filter};
}

#endif
