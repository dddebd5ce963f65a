/* One run for each pair of policies. The input is read once, and each run gets a copy of the state.
 */
#include "lab/sim/run.h"

struct simulation {
    const struct simulate_options *options;
    const struct simulation_listener *listener;
    const struct command *outer;
    struct command loaded;
    struct script script;
    struct simulation_results results;
    struct arena arena;
};

static bool prepare(struct session *session, void *context, struct error *error)
{
    struct simulation *simulation = context;
    struct fact_source facts = ledger_fact_source(session->ledger);
    const struct survey *survey = index_survey(ledger_index(session->ledger));
    if (survey->nodes == 0)
        return fail_input(error, "the cluster has no nodes");
    simulation->results.words = cluster_words_of(survey->can, &facts, session->scratch);
    simulation->script.config =
        codec_copy(&schema_config, ledger_config(session->ledger), &simulation->arena);
    return true;
}

static bool finish_script(struct session *session, void *context, struct error *error)
{
    struct fact_source facts = ledger_fact_source(session->ledger);
    return script_finish(context, &facts, error);
}

static void plan_runs(struct simulation *simulation)
{
    const struct strings *queues = &simulation->options->queue_policies;
    const struct strings *matches = &simulation->options->match_policies;
    struct simulation_results *results = &simulation->results;
    uint32_t columns = (uint32_t)number_max(matches->count, 1);
    results->count = (uint32_t)number_max(queues->count, 1) * columns;
    results->items = ARENA_NEW(&simulation->arena, struct simulation_result, results->count);
    for (uint32_t i = 0; i < results->count; i++) {
        struct simulation_result *result = &results->items[i];
        if (queues->count)
            (void)queue_policy_parse(queues->items[i / columns], &result->queue_policy);
        if (matches->count)
            (void)match_policy_parse(matches->items[i % columns], &result->match_policy);
        const char *queue =
            queue_policy_name(queues->count ? result->queue_policy
                                            : config_queue_policy(simulation->script.config, NULL));
        const char *match = match_policy_name(result->match_policy);
        result->label = columns == 1 ? queue
                        : queues->count < 2
                            ? match
                            : arena_format(&simulation->arena, "%s, %s", queue, match);
    }
}

static bool copy_tables(struct store *to, void *context, struct error *error)
{
    (void)error;
    struct store *from = context;
    for (enum table table = TABLE_META; table <= TABLE_LAST; table++) {
        struct scan scan;
        store_scan(from, table, (struct slice){"", 0}, 0, &scan);
        while (scan_next(&scan))
            store_put(to, table, scan.key, scan.value);
    }
    return true;
}

static bool copy_state(struct store *from, void *to, struct error *error)
{
    return store_transact(to, ACCESS_CREATE, copy_tables, from, error);
}

static bool play_next(struct simulation *simulation, struct error *error)
{
    struct simulation_results *results = &simulation->results;
    struct simulation_result *result = &results->items[results->done];
    bool is_last = results->done + 1 == results->count;
    struct store *loaded = simulation->loaded.store;
    struct store *store = is_last ? loaded : store_create(NULL);
    struct sim_run run = {
        .options = simulation->options,
        .listener = simulation->listener,
        .results = results,
        .outer = &simulation->outer->report,
        .command = simulation->loaded,
        .script = &simulation->script,
        .start = simulation->loaded.now,
        .result = result,
    };
    run.command.store = store;
    run.command.report = run_report(&run);
    if (results->count > 1)
        script_rewind(&simulation->script);
    bool done = (is_last || store_transact(loaded, ACCESS_READ, copy_state, store, error)) &&
                run_play(&run, error);
    if (!is_last)
        store_destroy(store);
    arena_free(&run.agenda.arena);
    arena_free(&run.arena);
    return done;
}

static bool simulate(struct simulation *simulation, struct error *error)
{
    const struct command *loaded = &simulation->loaded;
    struct simulation_results *results = &simulation->results;
    if (!ops_load(loaded, &simulation->options->cluster, error) ||
        !command_transact(loaded, ACCESS_READ, prepare, simulation, error) ||
        !script_read(&simulation->script, &simulation->options->files, error) ||
        !command_transact(loaded, ACCESS_READ, finish_script, &simulation->script, error))
        return false;
    if (simulation->script.traced)
        results->words.occupant = "job";
    plan_runs(simulation);
    for (; results->done < results->count; results->done++)
        if (!play_next(simulation, error))
            return false;
    return simulation->listener->finish(simulation->listener->context, results, error);
}

bool ops_simulate(const struct command *command, const struct simulate_options *options,
                  const struct simulation_listener *listener, struct error *error)
{
    struct simulation_result unplayed = {0};
    struct sim_run loading = {.outer = &command->report, .result = &unplayed};
    struct simulation simulation = {
        .options = options,
        .listener = listener,
        .outer = command,
        .loaded = {.store = store_create(NULL),
                   .now_given = command->now_given,
                   .now = command->now_given ? command->now : 0,
                   .report = run_report(&loading)},
        .script = {.report = &command->report, .intake = {.options.namespace = options->namespace}},
    };
    bool done = simulate(&simulation, error);
    store_destroy(simulation.loaded.store);
    script_free(&simulation.script);
    LIST_EACH(result, &simulation.results) {
        score_free(&result->score);
        gauge_free(&result->gauge);
    }
    score_free(&unplayed.score);
    arena_free(&simulation.arena);
    return done;
}
