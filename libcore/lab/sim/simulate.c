/* The clock of one run. At each instant: the ends, one dispatch, then the submissions. */
#include "lab/sim/run.h"

#include <inttypes.h>

enum { STEPS_BETWEEN_PROGRESS = 16 };

static bool configure(struct session *session, void *context, struct error *error)
{
    (void)error;
    struct sim_run *run = context;
    struct simulation_result *result = run->result;
    struct config config = *ledger_config(session->ledger);
    if (result->match_policy != POLICY_UNSAID)
        config.match_policy = result->match_policy;
    if (result->queue_policy != QUEUE_UNSAID) {
        config.queue_policy = result->queue_policy;
        config.queues.items = arena_copy(&run->arena, config.queues.items,
                                         config.queues.count * sizeof *config.queues.items);
        LIST_EACH(queue, &config.queues)
            queue->queue_policy = QUEUE_UNSAID;
    }
    result->match_policy = config.match_policy;
    result->queue_policy = config_queue_policy(&config, NULL);
    ledger_put_config(session->ledger, &config);
    ledger_reindex(session->ledger);
    return true;
}

/* What ran when the snapshot was taken has no place beside a record of all that ran before. */
static bool is_outdated(const struct sim_run *run, const struct group *group)
{
    return run->script->whole_cluster ||
           (run->script->traced && text_equal(group->name, GROUP_UNLISTED));
}

/* The snapshot's times mean something only on a clock that --now has set. */
static void meet_snapshot(struct sim_run *run)
{
    struct session *session = run->session;
    bool timed = run->command.now_given;
    const struct group *group;
    for (uint64_t id = 0; (timed || run->script->traced) &&
                          (group = ledger_group_after(session->ledger, id, session->scratch));) {
        id = group->id;
        if (!timed && is_outdated(run, group))
            end_group(session, group, &(struct release){.purged = true, .reason = "gone"});
        else if (group->status == GROUP_ALLOCATED)
            run_expect_end(run, group);
        else if (timed)
            run_wake(run, number_max(group->request.begin, run->first_submission));
        arena_reset(session->scratch);
    }
    WINDOWS_EACH(each, ledger_index(session->ledger)) {
        run_wake(run, each->start);
        run_wake(run, each->end);
    }
}

static bool finish_step(struct sim_run *run, struct error *error)
{
    arena_reset(run->session->scratch);
    return run->steps++ % STEPS_BETWEEN_PROGRESS != 0 ||
           run->listener->progress(run->listener->context, run->results, run_elapsed(run), error);
}

/* A refused child may let its parent end, and then the same instant is played again. Under fair
 * share the order changes with time alone, so any instant may have something to start. */
static bool play_instant(struct sim_run *run, struct error *error)
{
    struct session *session = run->session;
    struct appointment appointment;
    bool dispatches = ledger_config(session->ledger)->priority.fair_share != 0;
    while (agenda_take(&run->agenda, session->now, true, &appointment)) {
        dispatches |= run_end(run, &appointment);
        if (!finish_step(run, error))
            return false;
    }
    if (dispatches)
        dispatch(session);
    while (agenda_take(&run->agenda, session->now, false, &appointment)) {
        run_submit(run, &appointment);
        if (!finish_step(run, error))
            return false;
    }
    gauge_read(&run->result->gauge, ledger_index(session->ledger), session->now, run_elapsed(run),
               session->scratch);
    arena_reset(session->scratch);
    return true;
}

static bool play(struct session *session, void *context, struct error *error)
{
    struct sim_run *run = context;
    struct score *score = &run->result->score;
    run->session = session;
    run->first_id = ledger_counters(session->ledger)->next_group;
    run->first_submission = run->start + run->script->jobs.items[0]->submit;
    score_open(score, run->script->jobs.count, run->script->traced);
    gauge_open(&run->result->gauge, ledger_index(session->ledger));
    meet_snapshot(run);
    run_announce(run);
    while (agenda_next(&run->agenda) != TIME_NONE && score->settled < score->jobs) {
        session_set_time(session, agenda_next(&run->agenda));
        if (session->now > LIMIT_SECONDS)
            return fail_input(error, "the run goes on past the limit of the year 9999");
        if (!play_instant(run, error))
            return false;
    }
    run->command.now = session->now;
    gauge_close(&run->result->gauge, run_elapsed(run));
    return true;
}

static bool conclude(struct session *session, void *context, struct error *error)
{
    struct sim_run *run = context;
    struct map deadlocked = {0};
    LIST_EACH(deadlock, &run->result->score.deadlocks)
        LIST_EACH(name, &deadlock->groups)
            *map_slot_string(&deadlocked, &run->arena, *name) = deadlock;
    run->session = session;
    int64_t endless = 0;
    LIST_EACH(job, &run->script->jobs) {
        endless += (*job)->stage == STAGE_RUNNING;
        run_conclude(run, *job, &deadlocked);
        if (!finish_step(run, error))
            return false;
    }
    if (endless)
        report_warning(session,
                       "jobs with neither a runtime nor a duration never end: %" PRId64 " of them",
                       endless);
    return true;
}

bool run_play(struct sim_run *run, struct error *error)
{
    const struct command *command = &run->command;
    struct score *score = &run->result->score;
    if (!command_transact(command, ACCESS_WRITE, configure, run, error) ||
        !command_transact(command, ACCESS_WRITE, play, run, error))
        return false;
    if (score->settled < score->jobs &&
        (!ops_deadlocks(command, error) ||
         !command_transact(command, ACCESS_WRITE, conclude, run, error)))
        return false;
    score_close(score);
    return true;
}
