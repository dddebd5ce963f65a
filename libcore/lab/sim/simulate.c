/* The simulator's clock. At each instant: the ends, one dispatch, then the submissions. */
#include "lab/sim/run.h"

#include <inttypes.h>

enum { STEPS_BETWEEN_PROGRESS = 128 };

struct simulation {
    struct sim_run run;
    struct command command;
    int64_t now;
    uint64_t steps;
};

static bool configure(struct session *session, void *context, struct error *error)
{
    struct sim_run *run = context;
    const struct simulate_options *options = run->options;
    struct config config = *ledger_config(session->ledger);
    if (index_survey(ledger_index(session->ledger))->nodes == 0)
        return fail_input(error, "the cluster has no nodes");
    if (options->match_policy != POLICY_UNSAID)
        config.match_policy = options->match_policy;
    if (options->queue_policy != QUEUE_UNSAID) {
        config.queue_policy = options->queue_policy;
        config.queues.items = arena_copy(&run->arena, config.queues.items,
                                         config.queues.count * sizeof *config.queues.items);
        LIST_EACH(queue, &config.queues)
            queue->queue_policy = QUEUE_UNSAID;
    }
    run->result.match_policy = config.match_policy;
    run->result.queue_policy = config_queue_policy(&config, NULL);
    ledger_put_config(session->ledger, &config);
    ledger_reindex(session->ledger);
    return true;
}

/* The snapshot's times mean something only on a clock that --now has set. */
static void appoint_snapshot_ends(struct sim_run *run)
{
    struct session *session = run->session;
    const struct group *group;
    for (uint64_t id = 0; (group = ledger_group_after(session->ledger, id, session->scratch));) {
        id = group->id;
        int64_t end = number_max(group->end, run->first_submission);
        if (end != TIME_NEVER)
            agenda_add(&run->agenda, (struct appointment){end, HAPPENING_END, id, NULL});
        arena_reset(session->scratch);
    }
}

static bool finish_step(struct simulation *simulation, struct error *error)
{
    struct sim_run *run = &simulation->run;
    arena_reset(run->session->scratch);
    return simulation->steps++ % STEPS_BETWEEN_PROGRESS != 0 ||
           run->listener->progress(run->listener->context, &run->score, run_elapsed(run), error);
}

/* A refused child may let its parent end, and then the same instant is played again. */
static bool play_instant(struct simulation *simulation, struct error *error)
{
    struct sim_run *run = &simulation->run;
    struct session *session = run->session;
    struct appointment appointment;
    bool freed = false;
    while (agenda_take(&run->agenda, session->now, true, &appointment)) {
        freed |= run_end(run, &appointment);
        if (!finish_step(simulation, error))
            return false;
    }
    if (freed)
        dispatch(session);
    while (agenda_take(&run->agenda, session->now, false, &appointment)) {
        run_submit(run, &appointment);
        if (!finish_step(simulation, error))
            return false;
    }
    gauge_read(&run->gauge, ledger_index(session->ledger), session->now, run_elapsed(run),
               session->scratch);
    arena_reset(session->scratch);
    return true;
}

static bool play(struct session *session, void *context, struct error *error)
{
    struct simulation *simulation = context;
    struct sim_run *run = &simulation->run;
    struct fact_source facts = ledger_fact_source(session->ledger);
    if (!script_finish(&run->script, &facts, error))
        return false;
    run->session = session;
    run->first_id = ledger_counters(session->ledger)->next_group;
    run->first_submission = run->start + run->script.jobs.items[0]->submit;
    score_open(&run->score, run->script.jobs.count);
    gauge_open(&run->gauge, ledger_index(session->ledger));
    if (simulation->command.now_given)
        appoint_snapshot_ends(run);
    run_announce(run);
    while (agenda_next(&run->agenda) != TIME_NONE && run->score.settled < run->score.jobs) {
        session_set_time(session, agenda_next(&run->agenda));
        if (session->now > LIMIT_SECONDS)
            return fail_input(error, "the run goes on past the limit of the year 9999");
        if (!play_instant(simulation, error))
            return false;
    }
    simulation->now = session->now;
    gauge_close(&run->gauge, run_elapsed(run));
    return true;
}

static bool conclude(struct session *session, void *context, struct error *error)
{
    struct simulation *simulation = context;
    struct sim_run *run = &simulation->run;
    struct map deadlocked = {0};
    LIST_EACH(deadlock, &run->score.deadlocks)
        LIST_EACH(name, &deadlock->groups)
            *map_slot_string(&deadlocked, &run->arena, *name) = deadlock;
    run->session = session;
    int64_t endless = 0;
    LIST_EACH(job, &run->script.jobs) {
        endless += (*job)->stage == STAGE_RUNNING;
        run_conclude(run, *job, &deadlocked);
        if (!finish_step(simulation, error))
            return false;
    }
    if (endless)
        report_warning(session,
                       "jobs with neither a runtime nor a duration never end: %" PRId64 " of them",
                       endless);
    return true;
}

static bool simulate(struct simulation *simulation, struct error *error)
{
    struct sim_run *run = &simulation->run;
    struct command *command = &simulation->command;
    if (!ops_load(command, &run->options->cluster, error) ||
        !command_transact(command, ACCESS_WRITE, configure, run, error) ||
        !script_read(&run->script, &run->options->files, error) ||
        !command_transact(command, ACCESS_WRITE, play, simulation, error))
        return false;
    command->now = simulation->now;
    if (run->score.settled < run->score.jobs &&
        (!ops_deadlocks(command, error) ||
         !command_transact(command, ACCESS_WRITE, conclude, simulation, error)))
        return false;
    score_close(&run->score);
    run->result.score = &run->score;
    run->result.gauge = &run->gauge;
    return run->listener->result(run->listener->context, &run->result, error);
}

bool ops_simulate(const struct command *command, const struct simulate_options *options,
                  const struct simulation_listener *listener, struct error *error)
{
    struct simulation simulation = {
        .run = {.options = options, .listener = listener, .outer = &command->report},
        .command = {.store = store_create(NULL), .now_given = command->now_given},
    };
    struct sim_run *run = &simulation.run;
    run->start = command->now_given ? command->now : 0;
    run->script.report = &command->report;
    run->script.intake.options.namespace = options->namespace;
    simulation.command.now = run->start;
    simulation.command.report = run_report(run);

    bool done = simulate(&simulation, error);
    store_destroy(simulation.command.store);
    script_free(&run->script);
    score_free(&run->score);
    gauge_free(&run->gauge);
    arena_free(&run->agenda.arena);
    arena_free(&run->arena);
    return done;
}
