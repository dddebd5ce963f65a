/* Running a listing in its transaction. */
#include "ops/inspect/list.h"

static void list_history(struct session *session, const struct lister *lister)
{
    struct endings history = ledger_history(session->ledger, session->scratch);
    LIST_EACH(ending, &history)
        if (list_wants(&lister->terms, ending->name, ending->namespace, ending->user,
                       ending->queue))
            lister->ending(lister->context, ending);
}

static void list_windows(struct session *session, const struct lister *lister)
{
    struct node_windows windows = ledger_windows(session->ledger, session->scratch);
    LIST_EACH(window, &windows)
        if (window->end > session->now)
            lister->window(lister->context, window);
}

/* A counter that first appears at 1 shows no increase, so each reason is there from the start. */
static void list_metrics(struct session *session, const struct lister *lister)
{
    static const char *const reasons[] = {"finished", "gone", "never-started", "suspended"};
    struct metrics metrics = {.now = session->now, .by = &lister->terms.by};
    metrics.nodes = list_sum_nodes(session, &lister->terms, "true");
    metrics.queues = list_count_queues(session, &lister->terms);
    metrics.snapshot_time = ledger_usage_time(session->ledger, session->scratch);
    metrics.purges = ledger_purges(session->ledger, session->scratch);
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        amounts_slot(&metrics.purges, session->scratch, reasons[i]);
    lister->metrics(lister->context, &metrics);
}

static void (*const listings[])(struct session *session, const struct lister *lister) = {
    [LISTING_GROUPS] = list_groups,   [LISTING_NODES] = list_nodes,
    [LISTING_QUEUES] = list_queues,   [LISTING_SUMMARY] = list_summary,
    [LISTING_HISTORY] = list_history, [LISTING_TREE] = list_tree,
    [LISTING_WINDOWS] = list_windows, [LISTING_BREAKDOWN] = list_breakdown,
    [LISTING_METRICS] = list_metrics,
};

struct list_job {
    enum listing listing;
    const struct lister *lister;
};

/* With no queues configured, every name has all of the nodes. */
static bool check_queue(const struct session *session, const struct list_job *job,
                        struct error *error)
{
    const struct config *config = ledger_config(session->ledger);
    const char *name = job->lister->terms.queue;
    bool of_nodes = job->listing == LISTING_NODES || job->listing == LISTING_SUMMARY ||
                    job->listing == LISTING_BREAKDOWN || job->listing == LISTING_METRICS;
    return !name || !of_nodes || config->queues.count == 0 || config_queue(config, name) ||
           fail_input(error, "--queue: the configuration has no queue %s", name);
}

static bool list(struct session *session, void *context, struct error *error)
{
    const struct list_job *job = context;
    if (!check_queue(session, job, error))
        return false;
    listings[job->listing](session, job->lister);
    return job->lister->finish(job->lister->context, error);
}

bool ops_list(const struct command *command, enum listing listing, const struct lister *lister,
              struct error *error)
{
    return command_transact(command, ACCESS_READ, list, &(struct list_job){listing, lister}, error);
}
