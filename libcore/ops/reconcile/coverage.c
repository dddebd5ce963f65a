/* What rm-load and rm-reconcile both make of their input. */
#include "ops/reconcile/coverage.h"

#include "ops/reconcile/reconcile.h"

/* About what a pod adds to the state; and one that has a group and traits of its own. */
enum { POD_BYTES = 320, ADOPTED_POD_BYTES = 1100 };

static bool note_counters(struct ledger *ledger, void *context, struct error *error)
{
    (void)error;
    *(struct counters *)context = *ledger_counters(ledger);
    return true;
}

bool coverage_begin(struct coverage *coverage, const struct command *command, struct error *error)
{
    coverage->command = command;
    return ledger_transact(command->store, ACCESS_TRY, note_counters, &coverage->at_start, error);
}

/* Few list kube-system alone, and a dump says for itself which namespaces it has. */
static struct reach looked_in(const struct coverage *coverage)
{
    const struct snapshot *snapshot = coverage->snapshot;
    const struct map *shown = &snapshot->shown_namespaces;
    return (struct reach){
        .all = coverage->whole || snapshot->spans_namespaces || snapshot->is_dump ||
               shown->count == 0 || map_find_string(shown, SYSTEM_NAMESPACE),
        .names = *shown,
    };
}

void coverage_take(struct coverage *coverage, struct snapshot *snapshot, int64_t modified)
{
    const struct command *command = coverage->command;
    coverage->snapshot = snapshot;
    coverage->max_purge = -1;
    coverage->moment = (struct moment){
        .time = command_input_time(command, modified),
        .grace = DEFAULT_GRACE,
        .first_later_id = UINT64_MAX,
    };
    if (snapshot->capped_jobs && !coverage->whole) {
        snapshot->lists_jobs = false;
        *LIST_PUSH(&snapshot->arena, &snapshot->warnings) = snapshot->capped_jobs;
    }
    if (snapshot->is_dated)
        coverage->moment.time = number_min(coverage->moment.time, snapshot->taken);
    coverage->is_one_object = snapshot->is_one_object;
    coverage->looked_in = looked_in(coverage);
    coverage->pod_extent = extent_find(snapshot, KIND_POD);
    const char *last = NULL;
    uint64_t bytes = 0;
    LIST_EACH(seen, &snapshot->pods) {
        const char *namespace = (*seen)->pod.workload.namespace;
        bytes += (*seen)->adoptable ? ADOPTED_POD_BYTES : POD_BYTES;
        if (!text_equal(namespace, last))
            last = map_intern(&coverage->pods.names, &snapshot->arena, namespace);
    }
    store_expect(command->store, bytes);
    LIST_EACH(record, &snapshot->records)
        if (record->state != RECORD_FINISHED)
            map_intern(&coverage->listed, &snapshot->arena, record->request.group);
    if (snapshot->usage.count > 0)
        map_intern(&coverage->listed, &snapshot->arena, GROUP_UNLISTED);
}

bool coverage_is_overtaken(const struct coverage *coverage, const struct counters *counters)
{
    return counters->snapshot_time != coverage->at_start.snapshot_time ||
           counters->same_second != coverage->at_start.same_second;
}

bool coverage_shows_usage(const struct coverage *coverage)
{
    return coverage->pods.all || coverage->pods.names.count > 0 || coverage->lists_live ||
           coverage->snapshot->lists_jobs;
}

bool coverage_has_whole_pages(const struct coverage *coverage)
{
    return !coverage->whole && coverage->pod_extent && coverage->pod_extent->cut;
}

bool coverage_has_system_pods(const struct snapshot *snapshot)
{
    LIST_EACH(seen, &snapshot->pods)
        if (text_equal((*seen)->pod.workload.namespace, SYSTEM_NAMESPACE))
            return true;
    return false;
}

bool coverage_check_stdin(const char *file, const char *flag, const struct strings *files,
                          struct error *error)
{
    LIST_EACH(other, files)
        if (text_equal(file, "-") && text_equal(*other, "-"))
            return fail_input(error, "%s and a FILE cannot both be stdin", flag);
    return true;
}
