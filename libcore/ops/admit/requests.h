/* rm-match and rm-grpcheck: from input to answers. */
#ifndef OPS_ADMIT_REQUESTS_H
#define OPS_ADMIT_REQUESTS_H

#include "ops/admit/admit.h"

/* Flags that replace what a request says. Strings are NULL, and durations TIME_NONE, if not given.
 */
struct overrides {
    const char *group;
    const char *user;
    const char *queue;
    const char *parent;
    bool has_priority;
    int64_t priority;
    int64_t duration;
    int64_t startup;
};

struct submit_options {
    struct strings files;
    struct admit_options admit;
    struct overrides overrides;
    bool together;
    const char *namespace;      /* NULL for default */
    const char *scheduler_name; /* when binding; NULL for resmatch */
    int64_t max_age;            /* TIME_NONE for any */
    struct strings without;     /* hostlists */
};

/* The answers go to the report. For --cluster, load a store in memory first. */
bool ops_submit(const struct command *command, const struct submit_options *options,
                struct error *error);

#endif
