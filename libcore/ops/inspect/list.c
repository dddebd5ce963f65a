/* Running a listing in its transaction. */
#include "ops/inspect/list.h"

static void list_history(struct session *session, const struct lister *lister)
{
    struct endings history = ledger_history(session->ledger, session->scratch);
    LIST_EACH(ending, &history)
        lister->ending(lister->context, ending);
}

static void list_windows(struct session *session, const struct lister *lister)
{
    struct node_windows windows = ledger_windows(session->ledger, session->scratch);
    LIST_EACH(window, &windows)
        if (window->end > session->now)
            lister->window(lister->context, window);
}

static void (*const listings[])(struct session *session, const struct lister *lister) = {
    [LISTING_GROUPS] = list_groups,   [LISTING_NODES] = list_nodes,
    [LISTING_QUEUES] = list_queues,   [LISTING_SUMMARY] = list_summary,
    [LISTING_HISTORY] = list_history, [LISTING_TREE] = list_tree,
    [LISTING_WINDOWS] = list_windows,
};

struct list_job {
    enum listing listing;
    const struct lister *lister;
};

static bool list(struct session *session, void *context, struct error *error)
{
    (void)error;
    const struct list_job *job = context;
    listings[job->listing](session, job->lister);
    return true;
}

bool ops_list(const struct command *command, enum listing listing, const struct lister *lister,
              struct error *error)
{
    return command_transact(command, ACCESS_READ, list, &(struct list_job){listing, lister}, error);
}
