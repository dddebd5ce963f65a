/* What a listing's terms leave in. */
#include "ops/inspect/list.h"

const uint64_t *list_selected_nodes(const struct session *session, const struct list_terms *terms)
{
    return filter_nodes(ledger_index(session->ledger), &terms->selector, session->scratch);
}

const uint64_t *list_wanted_nodes(const struct session *session, const struct list_terms *terms)
{
    const struct queue *queue =
        terms->queue ? config_queue(ledger_config(session->ledger), terms->queue) : NULL;
    if (!queue)
        return list_selected_nodes(session, terms);
    struct filter parts[] = {terms->selector, queue->requires};
    struct filter both = {.kind = FILTER_ALL, .parts = {parts, COUNT_OF(parts), 0}};
    return filter_nodes(ledger_index(session->ledger), &both, session->scratch);
}

bool list_wants(const struct list_terms *terms, const char *name, const char *namespace,
                const char *user, const char *queue)
{
    const char *wanted = terms->namespace;
    bool in_namespace =
        !wanted || (namespace ? text_equal(namespace, wanted) : name_is_in_namespace(name, wanted));
    return in_namespace && (!terms->user || text_equal(user, terms->user)) &&
           (!terms->queue || text_equal(queue, terms->queue));
}

bool list_wants_group(const struct list_terms *terms, const struct group *group)
{
    return list_wants(terms, group->name, group_namespace(group), group->request.user,
                      group->request.queue);
}

bool list_wants_backlog(const struct list_terms *terms, const struct backlog *backlog)
{
    const struct unbound_pod *pod = backlog->oldest;
    return list_wants(terms, backlog->name, pod->pod.workload.namespace, pod->wait.user,
                      pod->wait.queue);
}
