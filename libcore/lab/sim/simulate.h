/* The replay itself, which tells a listener what happens, and the page of its result.
 *
 * The simulator only keeps the clock and plays the users. Every decision is
 * made by admit_submit(), dispatch() and end_group(), as for the real commands.
 */
#ifndef LAB_SIM_SIMULATE_H
#define LAB_SIM_SIMULATE_H

#include "lab/sim/gauge.h"
#include "lab/sim/score.h"

struct simulate_options {
    struct strings files;
    struct load_options cluster;
    enum queue_policy queue_policy; /* if said, these two replace the configuration's */
    enum match_policy match_policy;
    const char *namespace;
};

struct simulation_result {
    enum queue_policy queue_policy;
    enum match_policy match_policy;
    const struct score *score;
    const struct gauge *gauge;
};

/* What is passed lives for the call. Warnings go to the command's report. */
struct simulation_listener {
    /* Once for each job: when it ends, or when it is clear that it will not. */
    void (*fate)(void *context, struct ledger *ledger, const struct fate *fate);
    /* Often; `elapsed` is virtual. Nothing is ever taken back, so this may print. */
    bool (*progress)(void *context, const struct score *score, int64_t elapsed,
                     struct error *error);
    bool (*result)(void *context, const struct simulation_result *result, struct error *error);
    void *context;
};

/* The command's store is not used. The run starts at `now` if that was given, and else at 0. */
bool ops_simulate(const struct command *command, const struct simulate_options *options,
                  const struct simulation_listener *listener, struct error *error);

/* The result as one HTML page that needs no script and loads nothing. */
void page_write(struct buffer *out, const struct simulation_result *result);

#endif
