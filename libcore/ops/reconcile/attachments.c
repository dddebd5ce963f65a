/* Attach limits, counted over all that the state has: one input may bring the pods, and another
 * their claims or the drivers. */
#include "ops/reconcile/apply.h"

#include "format/format.h"

static const char *node_of(const struct application *application, const struct pod *pod)
{
    const struct known_node *known = nodes_by_id(&application->nodes, pod->node);
    return known ? known->node.name : "";
}

static bool has_attachments(const struct pod *pod)
{
    LIST_EACH(amount, &pod->amounts)
        if (resource_is_attachments(amount->name))
            return true;
    return false;
}

static struct pods pods_with_volumes(struct application *application,
                                     struct kube_attachments *count)
{
    struct arena *scratch = application->session->scratch;
    struct arena_mark mark = arena_mark(scratch);
    struct pods pods = {0};
    struct pod_walk walk;
    ledger_pods(application->session->ledger, NULL, &walk);
    for (; pod_walk_next(&walk, scratch); arena_rewind(scratch, mark)) {
        if (!kube_attachments_note(count, &walk.pod, node_of(application, &walk.pod), scratch) &&
            !has_attachments(&walk.pod))
            continue;
        struct pod *pod = LIST_PUSH(application->arena, &pods);
        *pod = *(struct pod *)codec_copy(&schema_pod, &walk.pod, application->arena);
        pod->traits = codec_copy(&schema_traits, walk.pod.traits, application->arena);
    }
    return pods;
}

void apply_attachments(struct application *application)
{
    struct ledger *ledger = application->session->ledger;
    struct arena *arena = application->arena;
    struct fact_source facts = ledger_fact_source(ledger);
    struct kube_attachments *count = kube_attachments_open(&facts, arena);
    if (!count)
        return;
    struct pods pods = pods_with_volumes(application, count);
    LIST_EACH(stored, &pods) {
        struct pod pod =
            kube_attachments_of_pod(count, stored, node_of(application, stored), arena);
        if (!amounts_equal(&pod.amounts, &stored->amounts) ||
            pod.traits->hash != stored->traits->hash)
            ledger_change_pod(ledger, stored, &pod);
    }
    kube_attachments_note_rest(count);
    LIST_EACH(entry, &application->nodes.all) {
        struct node *node = &(*entry)->node;
        struct node counted = kube_attachments_of_node(count, node, arena);
        if (node->gone || (amounts_equal(&counted.capacity, &node->capacity) &&
                           amounts_equal(&counted.attached, &node->attached)))
            continue;
        *node = counted;
        ledger_put_node(ledger, node);
    }
}
