/* The output of rm-sim: a record for each job, the summary, progress and the page. */
#ifndef LAB_SIM_SIM_H
#define LAB_SIM_SIM_H

#include "cli/cli.h"
#include "lab/sim/simulate.h"

struct simulate_flags {
    struct simulate_options options;
    const char *report; /* a file, or NULL */
    bool summary_only;
};

bool simulate_run(struct cli *cli, const struct simulate_flags *flags, struct error *error);

#endif
