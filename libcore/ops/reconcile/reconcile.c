/* rm-reconcile: take the input as the whole truth, once nothing suggests that it is not.
 *
 * A purge frees resources that may be in use. So input that is plainly not whole is refused, with
 * the flag that overrides that, if any. Where it only may not be, doubt.h keeps what it lacks.
 */
#include "ops/reconcile/reconcile.h"

#include "format/format.h"
#include "ops/reconcile/apply.h"
#include "ops/reconcile/grants.h"

#define UNCHANGED "; nothing was changed"

struct reconciliation {
    const struct command *command;
    const struct reconcile_options *options;
    struct snapshot snapshot;
    struct coverage coverage;
    struct arena arena; /* of one run of the transaction */
    bool held_back;
};

static bool check_whole(const struct snapshot *snapshot, const struct reconcile_options *options,
                        struct error *error)
{
    const char *gap =
        text_or(snapshot->cut_short, text_or(snapshot->one_page, snapshot->empty_file));
    if (gap)
        return fail_input(error, "%s" UNCHANGED, gap);
    if (snapshot->loose_pods && !options->force)
        return fail_input(error, "%s" UNCHANGED " (--force takes them as all there are)",
                          snapshot->loose_pods);
    return true;
}

static bool check_not_empty(const struct coverage *coverage,
                            const struct reconcile_options *options, struct error *error)
{
    const struct snapshot *snapshot = coverage->snapshot;
    if (snapshot->pods.count > 0 || coverage->listed.count > (snapshot->usage.count > 0) ||
        options->allow_empty || snapshot->lists_jobs)
        return true;
    if (options->live)
        return fail_input(error,
                          "%s: the list of live groups is empty" UNCHANGED
                          " (--allow-empty if nothing runs)",
                          text_equal(options->live, "-") ? "stdin" : options->live);
    if (options->namespaces.count > 0 && snapshot->nodes.count > 0)
        return true;
    const struct node *first = snapshot->nodes.count > 0 ? snapshot->nodes.items : NULL;
    return fail_input(
        error, "the input has no pods at all" UNCHANGED " (%s--allow-empty if nothing runs)",
        node_capabilities(first).runs_pods ? "" : "--live FILE to name the jobs that run, or ");
}

static bool check_cluster(const struct reconciliation *reconciliation,
                          const struct application *application, struct error *error)
{
    const struct reconcile_options *options = reconciliation->options;
    const struct snapshot *snapshot = &reconciliation->snapshot;
    if (options->force)
        return true;
    if (nodes_is_foreign(&application->nodes, &snapshot->nodes))
        return fail_input(error, "the input has nodes, but none that the state knows, so it may be "
                                 "another cluster's" UNCHANGED " (--force if they were replaced)");
    if (ledger_counters(application->session->ledger)->saw_kube_system &&
        options->namespaces.count == 0 && snapshot->pods.count > 0 &&
        reach_has(&reconciliation->coverage.judged, SYSTEM_NAMESPACE) &&
        !coverage_has_system_pods(snapshot))
        return fail_input(error, "the input has no pods from " SYSTEM_NAMESPACE
                                 ", and the last snapshot had some" UNCHANGED
                                 " (list with -A; or --namespace NS if it is one namespace's, or "
                                 "--force)");
    return true;
}

static bool time_is_given(const struct reconciliation *reconciliation)
{
    return reconciliation->options->as_of != TIME_NONE || reconciliation->command->now_given;
}

static bool is_outdated(const struct reconciliation *reconciliation,
                        const struct counters *counters)
{
    return precedence_is_outdated(&(struct precedence){
        .time = reconciliation->coverage.moment.time,
        .time_given = time_is_given(reconciliation),
        .clock = command_clock(reconciliation->command),
        .last = counters->snapshot_time,
        .overtaken = coverage_is_overtaken(&reconciliation->coverage, counters),
    });
}

static bool reconcile(struct session *session, void *context, struct error *error)
{
    struct reconciliation *reconciliation = context;
    const struct coverage *coverage = &reconciliation->coverage;
    struct counters *counters = ledger_counters(session->ledger);
    reconciliation->held_back = false;
    struct application application = {
        .session = session, .coverage = coverage, .arena = &reconciliation->arena};
    apply_open(&application);
    if (application.ages.older_by_content || is_outdated(reconciliation, counters)) {
        report_event(session, &(struct event){
                                  .name = "skipped",
                                  .reason = "older",
                                  .refusal.message = "the state has a later snapshot than this one",
                              });
        return true;
    }
    if (!check_cluster(reconciliation, &application, error))
        return false;

    counters->same_second +=
        !time_is_given(reconciliation) && counters->snapshot_time == coverage->moment.time;
    counters->snapshot_time = coverage->moment.time;
    if (reach_has(&coverage->pods, SYSTEM_NAMESPACE))
        counters->saw_kube_system = coverage_has_system_pods(coverage->snapshot);
    if (!apply_snapshot(&application, error))
        return false;
    reconciliation->held_back = application.held_back;
    return true;
}

/* The namespaces that the input speaks for: those asked for, as far as a dump lists them. */
static struct reach spoken_for(struct snapshot *snapshot, const struct reconcile_options *options)
{
    struct reach listed = {.all = !snapshot->is_dump};
    LIST_EACH(namespace, &snapshot->namespaces)
        map_intern(&listed.names, &snapshot->arena, *namespace);
    if (options->namespaces.count == 0)
        return listed;
    struct reach both = {0};
    LIST_EACH(namespace, &options->namespaces)
        if (reach_has(&listed, *namespace))
            map_intern(&both.names, &snapshot->arena, *namespace);
    return both;
}

static void believe(struct reconciliation *reconciliation)
{
    const struct reconcile_options *options = reconciliation->options;
    struct snapshot *snapshot = &reconciliation->snapshot;
    struct coverage *coverage = &reconciliation->coverage;
    coverage->complete = true;
    coverage->max_purge = options->max_purge;
    coverage->moment.grace = options->grace;
    if (options->as_of != TIME_NONE)
        coverage->moment.time = options->as_of;
    if (!time_is_given(reconciliation))
        coverage->moment.first_later_id = coverage->at_start.next_group;
    coverage->lists_live = options->live || snapshot->lists_jobs;
    coverage->is_one_object &= !options->force;
    coverage->looked_in.all |= options->namespaces.count > 0;

    /* Records, like loose pods, cannot show that they are all there. */
    bool podless = snapshot->pods.count == 0 &&
                   (options->live || snapshot->records.count > 0 || snapshot->lists_jobs);
    if (podless && !options->live && !snapshot->lists_jobs && !options->force &&
        !options->allow_empty) {
        *LIST_PUSH(&snapshot->arena, &snapshot->warnings) =
            "records cannot show that they are all there, so no group is purged (--live FILE, or "
            "--force to take them as all there are)";
        return;
    }
    coverage->judged = spoken_for(snapshot, options);
    if (podless)
        return;
    coverage->pods.all = coverage->judged.all;
    for (size_t i = 0; i < coverage->judged.names.capacity; i++)
        map_intern(&coverage->pods.names, &snapshot->arena, coverage->judged.names.slots[i].value);
}

static bool read_input(struct reconciliation *reconciliation, struct error *error)
{
    const struct reconcile_options *options = reconciliation->options;
    struct snapshot *snapshot = &reconciliation->snapshot;
    struct coverage *coverage = &reconciliation->coverage;
    if (!coverage_check_stdin(options->live, "--live", &options->files, error))
        return false;
    int64_t modified = TIME_NEVER;
    if (options->live &&
        !snapshot_read_live(options->live, &snapshot->arena, &coverage->listed, &modified, error))
        return false;
    if (!options->live || options->files.count > 0) {
        snapshot->read_at = options->as_of != TIME_NONE
                                ? options->as_of
                                : command_input_time(reconciliation->command, TIME_NONE);
        if (!command_learn_kinds(reconciliation->command, error) ||
            !snapshot_read(&options->files, snapshot, error) ||
            !grants_settle(reconciliation->command, snapshot, true, error))
            return false;
        /* Beside a list of names, an R that is never rewritten must not date the snapshot. */
        if (!options->live || snapshot->pods.count > 0)
            modified = number_min(modified, snapshot->modified);
    }
    bool whole = options->whole || snapshot->whole;
    coverage->whole = whole || options->force;
    coverage->has_all_kinds = whole && !snapshot->is_dump && !options->live;
    coverage_take(coverage, snapshot, modified);
    believe(reconciliation);
    return check_whole(snapshot, options, error) && check_not_empty(coverage, options, error);
}

bool ops_reconcile(const struct command *command, const struct reconcile_options *options,
                   bool *held_back, struct error *error)
{
    struct reconciliation reconciliation = {.command = command, .options = options};
    bool done = coverage_begin(&reconciliation.coverage, command, error) &&
                read_input(&reconciliation, error) &&
                command_transact(command, ACCESS_CREATE, reconcile, &reconciliation, error);
    *held_back = reconciliation.held_back;
    arena_free(&reconciliation.arena);
    arena_free(&reconciliation.snapshot.arena);
    return done;
}
