/* The quota that a running workload may have of its ClusterQueue, where no Workload is listed and
 * its pods do not tell. A yes that needs it is unchecked. */
#include "ops/admit/presume.h"

#include "ops/admit/existing.h"
#include "ops/policy/policy.h"

static bool blames_queue(const struct answer *answer, const char *queue)
{
    LIST_EACH(reason, &answer->refusal.reasons)
        if (reason->code == REASON_QUOTA && text_equal(reason->queue, queue))
            return true;
    return false;
}

/* Takes one share of the role's amounts in every flavor that it may have, out of `unexplained`. */
static void add_share(const struct role *role, const struct amounts *each, int64_t count,
                      struct amounts *unexplained, struct debit *debit, struct arena *arena)
{
    LIST_EACH(group, &role->flavors) {
        LIST_EACH(resource, &group->resources) {
            int64_t one = text_equal(*resource, RESOURCE_PODS) ? 1 : amounts_get(each, *resource);
            LIST_EACH(flavor, &group->flavors) {
                const char *measure = flavor_measure(flavor->name, *resource, arena);
                int64_t *left = amounts_slot(unexplained, arena, measure);
                int64_t share = number_min(*left, number_multiply(one, count));
                *left -= share;
                if (share > 0)
                    *amounts_slot(&debit->amounts, arena, measure) += share;
            }
        }
    }
}

/* What the queue's status has beyond all that the state knows the owner of. */
static struct amounts unexplained_use(struct session *session, const char *name)
{
    struct arena *arena = session->scratch;
    const struct quota *queue =
        quota_named(ledger_quotas(session->ledger, FACT_CLUSTER_QUEUE, ""), name);
    struct amounts use = {0};
    for (uint32_t i = 0; queue && i < queue->ceilings.count; i++) {
        const struct ceiling *ceiling = &queue->ceilings.items[i];
        *amounts_slot(&use, arena, flavor_measure(ceiling->flavor, ceiling->resource, arena)) =
            ceiling->unseen;
    }
    return use;
}

/* A job is admitted whole, and may have quota for pods that it has not made. A workload that has a
 * strategy has it for its pods, which Kueue always labels: only their flavor can be in doubt. */
static struct debits presumed_debits(struct session *session, const struct request *request)
{
    struct arena *arena = session->scratch;
    struct amounts unexplained = unexplained_use(session, request->cluster_queue);
    struct debits presumed = {0};
    if (!request->notes.update) {
        struct debits doubtful = ledger_doubtful(session->ledger, request, arena);
        LIST_EACH(debit, &doubtful)
            if (text_equal(debit->name, request->cluster_queue))
                LIST_EACH(amount, &debit->amounts) {
                    int64_t *sum = amounts_slot(&unexplained, arena, amount->name);
                    *sum = number_add(*sum, amount->value);
                }
        struct debit whole = {.name = request->cluster_queue};
        LIST_EACH(role, &request->roles)
            add_share(role, &role->resources, role->count, &unexplained, &whole, arena);
        if (whole.amounts.count)
            *LIST_PUSH(arena, &presumed) = whole;
        return presumed;
    }
    struct pod_walk walk;
    struct amounts largest = request->roles.items->resources;
    for (ledger_pods(session->ledger, request->workloads.items, &walk);
         pod_walk_next(&walk, arena);)
        largest = amounts_larger(&largest, &walk.pod.amounts, arena);
    struct debits admitted = ledger_admitted(session->ledger, request, arena);
    LIST_EACH(known, &admitted) {
        struct debit one = {.name = request->cluster_queue};
        if (known->amounts.count == 0 && text_equal(known->name, one.name))
            add_share(request->roles.items, &largest, 1, &unexplained, &one, arena);
        if (one.amounts.count)
            *LIST_PUSH(arena, &presumed) = one;
    }
    return presumed;
}

static bool has_any_pod(struct session *session, const struct request *request)
{
    LIST_EACH(workload, &request->workloads) {
        struct facts facts = ledger_charged_facts(session->ledger, workload, session->scratch);
        LIST_EACH(fact, &facts)
            if (!fact->wait || !fact->wait->is_gated)
                return true;
    }
    return request->notes.runs_already || existing_has_pods(session, request);
}

const struct request *presume_quota(struct session *session, const struct request *request,
                                    const struct answer *answer)
{
    struct arena *arena = session->scratch;
    if (!request->cluster_queue || answer->status != STATUS_BUSY ||
        !blames_queue(answer, request->cluster_queue) || !has_any_pod(session, request) ||
        flavors_know_workloads(session->ledger, arena))
        return NULL;
    struct debits presumed = presumed_debits(session, request);
    if (presumed.count == 0)
        return NULL;
    struct request *again = arena_copy(arena, request, sizeof *request);
    again->notes.presumed = arena_copy(arena, &presumed, sizeof presumed);
    again->unchecked.capacity = 0;
    *LIST_PUSH(arena, &again->unchecked) = arena_format(
        arena, "workloads %s: what it has of this ClusterQueue already is not in the snapshot",
        request->cluster_queue);
    return again;
}
