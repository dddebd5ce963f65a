/* A simulation in progress, and the steps in the life of its jobs. */
#ifndef LAB_SIM_RUN_H
#define LAB_SIM_RUN_H

#include "lab/sim/agenda.h"
#include "lab/sim/simulate.h"

struct sim_run {
    const struct simulate_options *options;
    const struct simulation_listener *listener;
    const struct report *outer; /* the command's own */
    const struct simulation_results *results;
    struct command command;
    struct session *session;
    struct arena arena;

    struct script *script;
    uint32_t arrivals; /* jobs of the script that have been put on the agenda */
    struct agenda agenda;
    int64_t start; /* what `submit` counts from */
    int64_t first_submission;
    uint64_t first_id;
    struct {
        LIST_OF(struct job *);
    } accepted; /* by id, from `first_id` */

    uint64_t steps;
    struct simulation_result *result;
};

/* The gauge's time. */
static inline int64_t run_elapsed(const struct sim_run *run)
{
    return run->session->now - run->first_submission;
}

/* Plays the script on the command's state, and fills the result. */
bool run_play(struct sim_run *run, struct error *error);

/* Hears what a dispatch or a release does to the run's jobs. */
struct report run_report(struct sim_run *run);

/* Puts the next job of the script on the agenda. */
void run_announce(struct sim_run *run);
/* Puts a dispatch on it, for when something other than an end may let a job start. */
void run_wake(struct sim_run *run, int64_t time);
/* The same for the end of a running group of the snapshot. */
void run_expect_end(struct sim_run *run, const struct group *group);
/* An arrival or a submission. */
void run_submit(struct sim_run *run, const struct appointment *appointment);
/* False if the job's children keep it running. */
bool run_end(struct sim_run *run, const struct appointment *appointment);
/* Once nothing more can happen: tells the fate of a job that has none yet. */
void run_conclude(struct sim_run *run, struct job *job, const struct map *deadlocked);

#endif
