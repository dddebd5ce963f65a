/* rm-load: add what the input shows, and take it as the whole truth about nothing but the pods of
 * its own namespaces. */
#include "ops/reconcile/reconcile.h"

#include "format/format.h"
#include "ops/reconcile/apply.h"
#include "ops/reconcile/grants.h"

#include <inttypes.h>

struct loading {
    const struct command *command;
    const struct load_options *options;
    struct snapshot snapshot;
    struct coverage coverage;
    struct arena arena; /* of one run of the transaction */
};

/* The time only moves on, so that loading an old file lets no older snapshot purge. */
static void note_snapshot(struct session *session, const struct loading *loading)
{
    struct counters *counters = ledger_counters(session->ledger);
    int64_t time = loading->coverage.moment.time;
    bool in_future =
        !loading->command->now_given && counters->snapshot_time > command_clock(loading->command);
    bool shows_cluster = loading->snapshot.nodes.count + loading->snapshot.pods.count > 0;
    counters->same_second +=
        shows_cluster && !loading->command->now_given && time == counters->snapshot_time;
    if (shows_cluster && (time > counters->snapshot_time || in_future))
        counters->snapshot_time = time;
    counters->saw_kube_system |= coverage_has_system_pods(&loading->snapshot);
}

static bool load(struct session *session, void *context, struct error *error)
{
    struct loading *loading = context;
    const char *gap = text_or(loading->snapshot.cut_short, loading->snapshot.one_page);
    if (gap)
        report_warning(session, "%s; pods are added, and none is removed", gap);
    struct application application = {
        .session = session, .coverage = &loading->coverage, .arena = &loading->arena};
    apply_open(&application);
    if (!application.ages.older_by_content)
        note_snapshot(session, loading);
    return apply_snapshot(&application, error);
}

static bool read_input(struct loading *loading, struct error *error)
{
    const struct load_options *options = loading->options;
    struct snapshot *snapshot = &loading->snapshot;
    if (!coverage_check_stdin(options->config, "--config", &options->files, error))
        return false;
    if (options->config && !snapshot_read_config(options->config, snapshot, error))
        return false;
    if (options->config && options->files.count == 0)
        return grants_settle(loading->command, snapshot, false, error);
    if (options->config ? !kube_kinds_from_config(&snapshot->config->kinds, error)
                        : !command_learn_kinds(loading->command, error))
        return false;
    snapshot->read_at = command_input_time(loading->command, TIME_NONE);
    if (!snapshot_read_or(&options->files, options->stand_in, snapshot, error) ||
        !grants_settle(loading->command, snapshot, false, error))
        return false;
    /* A bundle that records a failed listing is still the best that there is of its cluster. */
    const char *gap = text_or(snapshot->cut_short, snapshot->empty_file);
    return !gap || snapshot->is_dump || fail_input(error, "%s", gap);
}

static void believe(struct loading *loading)
{
    struct snapshot *snapshot = &loading->snapshot;
    struct coverage *coverage = &loading->coverage;
    coverage->whole = coverage->has_all_kinds = loading->options->whole || snapshot->whole;
    coverage_take(coverage, snapshot, snapshot->modified);
    coverage->lacks_pods =
        snapshot->cut_short || snapshot->one_page || (snapshot->loose_pods && !coverage->whole);
    coverage->pods.all = coverage->whole && snapshot->pods.count > 0 && !snapshot->is_dump;
}

static bool check_age(const struct loading *loading, struct error *error)
{
    const struct command *command = loading->command;
    int64_t age = command->now - loading->coverage.moment.time;
    return !command->max_age || age <= *command->max_age ||
           fail_system(error,
                       "the snapshot is %" PRId64 " s old, which is more than --max-age: take a "
                       "new one",
                       age);
}

bool ops_load_for_check(const struct command *command, const struct load_options *options,
                        const char **doubt, struct error *error)
{
    struct loading loading = {.command = command, .options = options};
    struct snapshot *snapshot = &loading.snapshot;
    bool loaded = coverage_begin(&loading.coverage, command, error) && read_input(&loading, error);
    *doubt = NULL;
    if (loaded && !(options->stand_in && options->stand_in->used)) {
        struct command ageless = *command;
        ageless.max_age = NULL;
        believe(&loading);
        *doubt = doubt_of_usage(&loading.coverage);
        loaded = check_age(&loading, error) &&
                 command_transact(&ageless, ACCESS_CREATE, load, &loading, error);
    }
    arena_free(&loading.arena);
    arena_free(&snapshot->arena);
    return loaded;
}

bool ops_load(const struct command *command, const struct load_options *options,
              struct error *error)
{
    const char *doubt;
    return ops_load_for_check(command, options, &doubt, error);
}
