/* The replay itself, which tells a listener what happens, and the page of its results.
 *
 * The simulator only keeps the clock and plays the users. Every decision is
 * made by admit_submit(), dispatch() and end_group(), as for the real commands.
 */
#ifndef LAB_SIM_SIMULATE_H
#define LAB_SIM_SIMULATE_H

#include "format/format.h"
#include "lab/sim/gauge.h"
#include "lab/sim/score.h"

struct simulate_options {
    struct strings files;
    struct load_options cluster;
    /* Their names. There is a run for each pair; an empty list leaves it to the configuration. */
    struct strings queue_policies;
    struct strings match_policies;
    bool kill;    /* every job ends at its limit */
    bool no_kill; /* none does, not even a trace's */
    const char *namespace;
};

/* Of one run. */
struct simulation_result {
    enum queue_policy queue_policy;
    enum match_policy match_policy;
    const char *label; /* the policies in which it differs from the other runs */
    struct score score;
    struct gauge gauge;
};

struct simulation_results {
    struct simulation_result *items; /* in the order of the runs */
    uint32_t count;
    uint32_t done; /* so this is also the one in progress */
    struct cluster_words words;
};

/* What is passed lives for the call. Warnings go to the command's report. */
struct simulation_listener {
    /* Once for each job of each run: when it ends, or when it is clear that it will not. */
    void (*fate)(void *context, const struct simulation_results *results, struct ledger *ledger,
                 const struct fate *fate);
    /* Often; `elapsed` is virtual. Nothing is ever taken back, so this may print. */
    bool (*progress)(void *context, const struct simulation_results *results, int64_t elapsed,
                     struct error *error);
    bool (*finish)(void *context, const struct simulation_results *results, struct error *error);
    void *context;
};

/* The command's store is not used. A run starts at `now` if that was given, and else at 0. */
bool ops_simulate(const struct command *command, const struct simulate_options *options,
                  const struct simulation_listener *listener, struct error *error);

/* One HTML page that needs no script and loads nothing. */
void page_write(struct buffer *out, const struct simulation_results *results);

#endif
