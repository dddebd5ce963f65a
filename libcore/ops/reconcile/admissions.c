/* What Kueue has reserved for each workload, worked out from the pods where the state has
 * ClusterQueues and no Workload. One input may bring the pods, and another the queues. */
#include "ops/reconcile/apply.h"

#include "format/format.h"
#include "ops/policy/policy.h"

#include <inttypes.h>

/* A group that was given quota, and what its pods have not shown of that. */
struct given_quota {
    uint64_t group; /* 0 if it was given none */
    struct workload_ref workload;
    struct debit rest;
    bool is_held; /* no pod of it has run, so it goes on counting as a hold */
};

struct inference {
    struct application *application;
    struct kube_admissions *admissions;
    struct map by_group; /* struct given_quota */
    struct facts facts;
};

static void add_fact(struct inference *inference, const struct workload_ref *workload,
                     const char *name, uint64_t group, const struct debit *debit)
{
    struct arena *arena = inference->application->arena;
    const struct pod *stand_in =
        codec_copy(&schema_pod, &(struct pod){name, .workload = *workload, .group = group}, arena);
    *LIST_PUSH(arena, &inference->facts) =
        (struct fact){FACT_ADMITTED,   workload_path(workload, arena),
                      stand_in->name,  ADMITTED_BY_PODS,
                      .pod = stand_in, .debit = codec_copy(&schema_debit, debit, arena)};
}

static uint64_t group_with_pod(struct session *session, const struct pod *pod)
{
    if (pod->group)
        return pod->group;
    struct ids ids = ledger_groups_of(session->ledger, &pod->workload, session->scratch);
    return ids.count ? ids.items[0] : 0;
}

static struct given_quota *given_to(struct inference *inference, const struct pod *pod)
{
    struct session *session = inference->application->session;
    struct arena *arena = inference->application->arena;
    uint64_t id = group_with_pod(session, pod);
    if (!id)
        return NULL;
    void **slot = map_slot(&inference->by_group, arena, id);
    if (*slot)
        return *slot;
    struct given_quota *given = *slot = ARENA_NEW(arena, struct given_quota, 1);
    const struct group *group = ledger_group(session->ledger, id, arena);
    if (!group || group->status == GROUP_PENDING || !group->debit || group->debit->with_pods ||
        group->request.workloads.count == 0)
        return given;
    *given = (struct given_quota){id, group->request.workloads.items[0], *group->debit,
                                  !group->seen_running};
    return given;
}

static void infer(struct inference *inference, const struct pod *pod, const struct traits *traits,
                  const struct labels *node)
{
    const struct debit *debit = kube_admission_of_pod(inference->admissions, pod, traits, node,
                                                      inference->application->session->scratch);
    if (!debit)
        return;
    struct given_quota *given = given_to(inference, pod);
    if (given && given->is_held)
        return;
    add_fact(inference, &pod->workload, pod->name, given ? given->group : 0, debit);
    if (given && text_equal(given->rest.name, debit->name))
        LIST_EACH(amount, &given->rest.amounts)
            amount->value -= number_min(amount->value, amounts_get(&debit->amounts, amount->name));
}

/* These facts take the place of a group's own debit, so they must come to no less. No pod has a
 * tilde in its name, which sorts after theirs. */
static void add_rests(struct inference *inference)
{
    for (size_t i = 0; i < inference->by_group.capacity; i++) {
        const struct given_quota *given = inference->by_group.slots[i].value;
        if (!given || given->is_held)
            continue;
        bool remains = false;
        LIST_EACH(amount, &given->rest.amounts)
            remains |= amount->value > 0;
        if (remains)
            add_fact(
                inference, &given->workload,
                arena_format(inference->application->arena, ADMITTED_REST "%" PRIu64, given->group),
                given->group, &given->rest);
    }
}

static void infer_from_pods(struct inference *inference)
{
    struct application *application = inference->application;
    struct session *session = application->session;
    struct arena_mark mark = arena_mark(session->scratch);
    struct pod_walk walk;
    ledger_pods(session->ledger, NULL, &walk);
    for (; pod_walk_next(&walk, session->scratch); arena_rewind(session->scratch, mark)) {
        const struct known_node *known = nodes_by_id(&application->nodes, walk.pod.node);
        infer(inference, &walk.pod, walk.pod.traits, known ? &known->node.labels : NULL);
    }
    /* Kueue keeps a pod that it has not admitted behind a scheduling gate. */
    struct facts waiting = ledger_facts_of_kind(session->ledger, FACT_UNBOUND, session->scratch);
    LIST_EACH(fact, &waiting)
        if (fact->pod && fact->wait && fact->wait->traits && !fact->wait->is_gated)
            infer(inference, fact->pod, fact->wait->traits, NULL);
    arena_rewind(session->scratch, mark);
}

void apply_admissions(struct application *application)
{
    struct ledger *ledger = application->session->ledger;
    struct arena *arena = application->arena;
    struct fact_source facts = ledger_fact_source(ledger);
    struct facts stale = facts.search(
        facts.context, &(struct fact_query){FACT_ADMITTED, .having = ADMITTED_BY_PODS}, arena);
    LIST_EACH(fact, &stale)
        ledger_delete_fact(ledger, fact);
    if (flavors_know_workloads(ledger, arena))
        return;
    struct inference inference = {application, .admissions = kube_admissions_open(&facts, arena)};
    if (!inference.admissions)
        return;
    infer_from_pods(&inference);
    add_rests(&inference);
    LIST_EACH(fact, &inference.facts)
        ledger_put_fact(ledger, fact);
}
