/* One synthetic job, as the writers of every request format see it. */
#ifndef LAB_GEN_JOB_H
#define LAB_GEN_JOB_H

#include "lab/gen/generate.h"

struct job_size {
    int64_t members;
    int64_t cores; /* of each member, as the GPUs are */
    int64_t gpus;
};

/* Jobs are numbered from 1, and a number of 0 names none. */
struct made_job {
    int64_t number;
    int64_t user;
    int64_t submit;
    int64_t runtime;
    int64_t duration; /* 0 for no limit */
    struct job_size size;

    int64_t parent;
    int64_t first_awaited; /* it comes after this job and all others up to itself */
    const struct job_size *child;
};

/* Appends one line. */
void generate_write_job(struct buffer *out, const struct jobs_plan *plan,
                        const struct made_job *job);

#endif
