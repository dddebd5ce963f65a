/* rm-sim: a workload replayed on virtual time, in a state in memory.
 *
 * The command's flags fill a `struct simulate_flags`. simulate_run() replays the workload, and
 * prints a record for each job, the summary, the progress and the page.
 */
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
