/* How far each disruption budget is from its limit.
 *
 * The eviction API goes by the budget's status. A budget that has none is counted here, as its
 * controller would.
 */
#include "format/format.h"
#include "ops/admit/moves/moves.h"

/* Like pods of one workload. */
struct flock {
    const struct traits *traits;
    struct workload_ref workload;
    bool is_bare;
    int64_t pods;
};

struct flocks {
    LIST_OF(struct flock);
};

static void gather_flocks(struct mover *mover)
{
    struct arena *scratch = mover->session->scratch;
    struct arena_mark mark = arena_mark(scratch);
    struct pod_walk walk;
    ledger_pods(mover->session->ledger, NULL, &walk);
    for (; pod_walk_next(&walk, scratch); arena_rewind(scratch, mark)) {
        const struct pod *pod = &walk.pod;
        struct flocks *flocks =
            slot_value(map_slot_string(&mover->pods, mover->arena, pod->workload.namespace),
                       mover->arena, sizeof *flocks);
        struct flock *last = flocks->count ? &flocks->items[flocks->count - 1] : NULL;
        if (last && last->traits == pod->traits &&
            workload_hash(&last->workload) == workload_hash(&pod->workload)) {
            last->pods++;
            continue;
        }
        const struct pod *kept = codec_copy(&schema_pod, pod, mover->arena);
        *LIST_PUSH(mover->arena, flocks) =
            (struct flock){pod->traits, kept->workload, !pod_is_made_again(pod), 1};
    }
}

static bool selects(const struct disruption_budget *budget, const struct traits *traits)
{
    return !budget->selects_nothing && selector_matches(&budget->selector, &traits->labels, NULL);
}

/* A share, or a most that may be unavailable, is of what the pods' controllers want. */
static void count(struct mover *mover, const char *namespace, struct disruption_budget *budget)
{
    if (mover->pods.count == 0)
        gather_flocks(mover);
    const struct flocks *flocks = map_find_string(&mover->pods, namespace);
    bool by_controllers = budget->limits_unavailable || budget->limit.percent;
    int64_t expected = 0;
    uint64_t last = 0;
    budget->healthy = 0;
    for (uint32_t i = 0; flocks && i < flocks->count; i++) {
        const struct flock *flock = &flocks->items[i];
        if (flock->traits->terminating || !selects(budget, flock->traits))
            continue;
        budget->healthy += flock->traits->readiness == READINESS_READY ? flock->pods : 0;
        expected += by_controllers && flock->is_bare ? 0 : flock->pods;
        if (workload_hash(&flock->workload) != last)
            expected += ledger_waiting(mover->session->ledger, &flock->workload, mover->arena);
        last = workload_hash(&flock->workload);
    }
    int64_t limit = allowance_pods(budget->limit, expected, true);
    budget->desired = budget->limits_unavailable ? number_max(expected - limit, 0) : limit;
    budget->allowed = expected > 0 ? number_max(budget->healthy - budget->desired, 0) : 0;
}

static const struct margins *margins_in(struct mover *mover, const char *namespace)
{
    struct margins *margins = map_find_string(&mover->budgets, namespace);
    if (margins)
        return margins;
    margins = ARENA_NEW(mover->arena, struct margins, 1);
    *map_slot_string(&mover->budgets, mover->arena, namespace) = margins;
    struct fact_source facts = ledger_fact_source(mover->session->ledger);
    struct budgets budgets = kube_budgets(&facts, namespace, mover->arena);
    LIST_EACH(given, &budgets) {
        struct disruption_budget now = **given;
        if (!now.counted)
            count(mover, namespace, &now);
        struct margin margin = {
            *given, now.allowed > 0 ? now.allowed : number_min(now.healthy - now.desired, 0),
            now.desired > 0};
        *LIST_PUSH(mover->arena, margins) = arena_copy(mover->arena, &margin, sizeof margin);
    }
    return margins;
}

struct margins margins_of(struct mover *mover, const struct traits *traits, struct arena *arena)
{
    struct margins selecting = {0};
    const struct margins *all = margins_in(mover, traits->namespace);
    LIST_EACH(margin, all)
        if (selects((*margin)->budget, traits))
            *LIST_PUSH(arena, &selecting) = *margin;
    return selecting;
}
