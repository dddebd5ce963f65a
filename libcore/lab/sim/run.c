/* The life of a simulated job: held back, submitted, waiting, running, ended. */
#include "lab/sim/run.h"

/* A simulation promises nothing, so what is unchecked does not stop a job. */
static const struct admit_terms TERMS = {.assumes_all = true};

static void appoint(struct sim_run *run, int64_t time, enum happening what, struct job *job)
{
    uint64_t order = what == HAPPENING_END ? job->id : job->order;
    agenda_add(&run->agenda, (struct appointment){time, what, order, job});
}

void run_announce(struct sim_run *run)
{
    if (run->arrivals == run->script->jobs.count)
        return;
    struct job *job = run->script->jobs.items[run->arrivals++];
    appoint(run, run->start + job->submit, HAPPENING_ARRIVAL, job);
}

void run_wake(struct sim_run *run, int64_t time)
{
    if (time >= number_max(run->session->now, run->first_submission) && time <= LIMIT_SECONDS)
        agenda_add(&run->agenda, (struct appointment){time, HAPPENING_END, 0, NULL});
}

void run_expect_end(struct sim_run *run, const struct group *group)
{
    int64_t end = number_max(group->end, run->first_submission);
    if (run->command.now_given && end != TIME_NEVER)
        agenda_add(&run->agenda, (struct appointment){end, HAPPENING_END, group->id, NULL});
}

static void open_gates(struct sim_run *run, struct job_link **list)
{
    for (; *list; *list = (*list)->next)
        if (--(*list)->job->gates == 0)
            appoint(run, run->session->now, HAPPENING_SUBMISSION, (*list)->job);
}

static void count_stage(struct sim_run *run, enum job_stage stage, int change)
{
    if (stage == STAGE_WAITING)
        series_change(&run->result->gauge.waiting, run_elapsed(run), change);
    else if (stage == STAGE_RUNNING || stage == STAGE_LINGERING)
        series_change(&run->result->gauge.running, run_elapsed(run), change);
}

static void enter(struct sim_run *run, struct job *job, enum job_stage stage)
{
    count_stage(run, job->stage, -1);
    job->stage = stage;
    count_stage(run, stage, 1);
    for (struct job_link *link = job->dependants; link; link = link->next)
        link->job->forsaken |= stage == STAGE_NEVER_RAN;
    open_gates(run, &job->dependants);
    if (stage != STAGE_WAITING)
        open_gates(run, &job->children);
    struct job *parent = stage >= STAGE_ENDED ? job->parent : NULL;
    if (parent && --parent->open_children == 0 && parent->stage == STAGE_LINGERING)
        appoint(run, run->session->now, HAPPENING_END, parent);
}

static void tell(struct sim_run *run, const struct fate *fate)
{
    score_add(&run->result->score, fate);
    run->listener->fate(run->listener->context, run->results, run->session->ledger, fate);
}

/* `finish` is TIME_NONE for a job that never ends. */
static void tell_ran(struct sim_run *run, const struct job *job, const struct group *group,
                     int64_t finish)
{
    struct answer answer = answer_of_group(group);
    struct fate fate = {
        .answer = &answer,
        .submitted = group->submitted,
        .wait = group->start - group->submitted,
        .turnaround = finish == TIME_NONE ? TIME_NONE : finish - group->submitted,
        .recorded_wait = job->recorded_wait,
        .cpu = ledger_held_cpu(run->session->ledger, &group->holds),
        .held_for = run->session->now - group->start,
        .killed = job->killed,
    };
    tell(run, &fate);
}

static void tell_never_ran(struct sim_run *run, const struct answer *answer, enum why why,
                           int64_t submitted)
{
    tell(run,
         &(struct fate){answer, why, submitted, TIME_NONE, TIME_NONE, .recorded_wait = TIME_NONE});
}

/* For a job that the engine has no word on: it never saw it, or has dropped it. */
static void tell_passed_over(struct sim_run *run, const struct job *job, enum why why)
{
    static const struct {
        enum reason_code code;
        const char *message;
    } causes[WHY_COUNT] = {
        [WHY_PARENT] = {REASON_UNKNOWN_PARENT, "its parent never ran, or was killed"},
        [WHY_DEPENDENCY] = {REASON_UNKNOWN_DEPENDENCY, "a job that it comes after never ran"},
        [WHY_INCOMPLETE] = {REASON_INCOMPLETE, "the trace does not give its size or its run time"},
    };
    struct request request = job_request(job, run->session->scratch);
    struct reason reason = {causes[why].code, .key = why == WHY_PARENT ? request.parent : NULL};
    struct answer answer = answer_for(STATUS_DENIED, &request);
    answer.refusal = (struct refusal){causes[why].message, {&reason, 1, 0}};
    tell_never_ran(run, &answer, why, TIME_NONE);
}

static bool is_mortal(const struct sim_run *run, const struct job *job)
{
    return run->options->kill || (job->traced && !run->options->no_kill);
}

/* The group's duration is the one after the configuration's defaults. */
static void start(struct sim_run *run, struct job *job, const struct group *group)
{
    int64_t runtime = job->runtime ? job->runtime : group->request.duration;
    int64_t finish = number_add(run->session->now, runtime);
    enter(run, job, STAGE_RUNNING);
    gauge_touch(&run->result->gauge, ledger_index(run->session->ledger), &group->holds);
    job->killed = is_mortal(run, job) && finish > group->end;
    if (runtime)
        appoint(run, job->killed ? number_max(group->end, run->session->now) : finish,
                HAPPENING_END, job);
}

static enum why why_refused(const struct answer *answer)
{
    if (answer->existing)
        return WHY_CONFLICT;
    switch (answer->status) {
    case STATUS_ALLOCATED:
    case STATUS_RESERVED:
    case STATUS_PENDING:
        return WHY_NONE;
    case STATUS_UNSATISFIABLE:
        return WHY_UNSATISFIABLE;
    case STATUS_CONFLICT:
        return WHY_CONFLICT;
    case STATUS_INVALID:
        return WHY_INVALID;
    case STATUS_UNDECIDED:
        return WHY_UNDECIDED;
    default:
        return WHY_DENIED;
    }
}

static void accept(struct sim_run *run, struct job *job, const struct answer *answer)
{
    job->id = answer->group->id;
    while (run->accepted.count <= job->id - run->first_id)
        (void)LIST_PUSH(&run->arena, &run->accepted);
    run->accepted.items[job->id - run->first_id] = job;
    if (answer->status == STATUS_ALLOCATED)
        start(run, job, answer->group);
    else
        enter(run, job, STAGE_WAITING);
    if (answer->group->request.begin > run->session->now)
        run_wake(run, answer->group->request.begin);
}

static void submit(struct sim_run *run, struct job *job)
{
    struct request request = job_request(job, run->session->scratch);
    struct admit_terms terms = TERMS;
    terms.unexplained = true;
    struct answer answer =
        admit_submit(run->session, &request, terms, &(struct submit_options){.enqueue = true});
    enum why why = why_refused(&answer);
    run->result->score.decisions++;
    if (why == WHY_NONE) {
        accept(run, job, &answer);
        return;
    }
    /* To the engine this was a retry, but here each request is a job of its own. */
    if (answer.existing) {
        answer = answer_for(STATUS_CONFLICT, &request);
        answer.refusal.message = "a job of this name is still there";
    }
    tell_never_ran(run, &answer, why, run->session->now);
    enter(run, job, STAGE_NEVER_RAN);
}

void run_submit(struct sim_run *run, const struct appointment *appointment)
{
    struct job *job = appointment->job;
    if (appointment->what == HAPPENING_ARRIVAL) {
        run_announce(run);
        if (--job->gates > 0)
            return;
    }
    bool orphan = job->parent && job->parent->stage >= STAGE_ENDED;
    if (!orphan && !job->incomplete && !job->forsaken) {
        submit(run, job);
        return;
    }
    tell_passed_over(run, job,
                     orphan            ? WHY_PARENT
                     : job->incomplete ? WHY_INCOMPLETE
                                       : WHY_DEPENDENCY);
    enter(run, job, STAGE_NEVER_RAN);
}

/* False once its limit has come, if that ends it. */
static bool waits_for_children(struct sim_run *run, struct job *job, const struct group *group)
{
    bool mortal = is_mortal(run, job) && group->end != TIME_NEVER;
    if (job->open_children == 0 || job->killed)
        return false;
    job->killed = mortal && group->end <= run->session->now;
    if (job->killed)
        return false;
    if (mortal)
        appoint(run, group->end, HAPPENING_END, job);
    enter(run, job, STAGE_LINGERING);
    return true;
}

bool run_end(struct sim_run *run, const struct appointment *appointment)
{
    struct session *session = run->session;
    struct job *job = appointment->job;
    const struct group *group = ledger_group(session->ledger, appointment->order, session->scratch);
    if (!group)
        return !job;
    if (job && waits_for_children(run, job, group))
        return false;
    if (job) {
        tell_ran(run, job, group, session->now);
        enter(run, job, STAGE_ENDED);
        gauge_extend_makespan(&run->result->gauge, run_elapsed(run));
    }
    gauge_touch(&run->result->gauge, ledger_index(session->ledger), &group->holds);
    /* In a trace, a job follows another however that one has ended. */
    bool failed = job && job->killed && !job->traced;
    end_group(
        session, group,
        &(struct release){true, "finished", failed ? OUTCOME_FAILED : OUTCOME_COMPLETED, true});
    return true;
}

/* Asks the engine about the same request under no name and ahead of all, to hear what it lacks. */
static struct answer ask_why(struct sim_run *run, const struct job *job)
{
    struct session *session = run->session;
    struct request request = job_request(job, session->scratch);
    request.group = NULL;
    request.workloads = (struct workload_refs){0};
    request.gang = NULL;
    request.priority = INT64_MAX;
    struct whatif whatif = whatif_begin(session);
    struct answer answer = admit_check(session, &request, TERMS, &(struct check_options){0});
    whatif_undo(&whatif);
    return answer;
}

static void tell_stuck(struct sim_run *run, const struct job *job, const struct group *group,
                       const struct map *deadlocked)
{
    struct answer answer = answer_of_group(group);
    answer.refusal = ask_why(run, job).refusal;
    answer.refusal.message =
        text_or(answer.refusal.message, "it waited behind a job that never started");
    bool deadlock = group->request.parent && map_find_string(deadlocked, group->request.parent);
    tell_never_ran(run, &answer, deadlock ? WHY_DEADLOCK : WHY_STUCK, group->submitted);
}

void run_conclude(struct sim_run *run, struct job *job, const struct map *deadlocked)
{
    struct session *session = run->session;
    if (job->stage >= STAGE_ENDED)
        return;
    if (job->stage == STAGE_UNSUBMITTED) {
        enum job_stage parent = job->parent ? job->parent->stage : STAGE_RUNNING;
        bool started = parent == STAGE_RUNNING || parent == STAGE_LINGERING;
        tell_passed_over(run, job, started ? WHY_DEPENDENCY : WHY_PARENT);
        return;
    }
    const struct group *group = ledger_group(session->ledger, job->id, session->scratch);
    if (job->stage == STAGE_WAITING)
        tell_stuck(run, job, group, deadlocked);
    else
        tell_ran(run, job, group, TIME_NONE);
}

/* NULL unless the group is a job of the script that waits. */
static struct job *waiting_job(const struct sim_run *run, uint64_t id)
{
    uint64_t place = id - run->first_id;
    struct job *job = place < run->accepted.count ? run->accepted.items[place] : NULL;
    return job && job->stage == STAGE_WAITING ? job : NULL;
}

static void hear_answer(void *context, struct ledger *ledger, const struct answer *answer)
{
    struct sim_run *run = context;
    struct job *job = answer->group ? waiting_job(run, answer->group->id) : NULL;
    run->result->score.decisions++;
    if (!run->session || !answer->group || answer->status != STATUS_ALLOCATED)
        return;
    if (job) {
        start(run, job, answer->group);
    } else {
        gauge_touch(&run->result->gauge, ledger_index(ledger), &answer->group->holds);
        run_expect_end(run, answer->group);
    }
}

static void hear_event(void *context, const struct event *event)
{
    struct sim_run *run = context;
    struct job *job = text_equal(event->name, "cancelled") ? waiting_job(run, event->id) : NULL;
    if (text_equal(event->name, "deadlock"))
        score_add_deadlock(&run->result->score, event);
    if (job) {
        tell_passed_over(run, job,
                         text_equal(event->reason, "parent") ? WHY_PARENT : WHY_DEPENDENCY);
        enter(run, job, STAGE_NEVER_RAN);
    }
}

static void hear_warning(void *context, const char *text)
{
    const struct sim_run *run = context;
    run->outer->warning(run->outer->context, text);
}

/* A state in memory never runs a transaction again, so there is nothing to take back; and the
 * listener prints when it likes. */
static void discard_nothing(void *context)
{
    (void)context;
}

static bool flush_nothing(void *context, struct error *error)
{
    (void)context;
    (void)error;
    return true;
}

struct report run_report(struct sim_run *run)
{
    return (struct report){.answer = hear_answer,
                           .event = hear_event,
                           .warning = hear_warning,
                           .discard = discard_nothing,
                           .flush = flush_nothing,
                           .context = run};
}
