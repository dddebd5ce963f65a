/* rm-grpcheck --preempt: the victims that kube-scheduler would choose, and the check without them.
 */
#include "ops/admit/moves/moves.h"

#include "ops/admit/existing.h"

struct preemption {
    struct mover mover;
    const struct request *request;
    struct admit_terms terms;
    struct check_options check;
    struct victim_terms rules;
    struct pods victims;
};

bool answer_lacks_room(const struct answer *answer)
{
    if (answer->status != STATUS_BUSY && answer->status != STATUS_UNSATISFIABLE)
        return false;
    LIST_EACH(reason, &answer->refusal.reasons)
        if (!reason_is_of_nodes(reason->code) && reason->code != REASON_ROLLOUT)
            return false;
    return true;
}

static int64_t highest_priority(const struct request *request)
{
    int64_t highest = request->roles.count ? INT64_MIN : request->priority;
    LIST_EACH(role, &request->roles)
        if (!role->never_preempts)
            highest = number_max(highest, role->charge ? role->priority : request->priority);
    return highest;
}

/* A chart that evicted its own pods would not run whole. */
static struct map workloads_of(const struct requests *set, struct arena *arena)
{
    struct map workloads = {0};
    LIST_EACH(request, set)
        LIST_EACH(workload, &request->workloads)
            *map_slot(&workloads, arena, workload_hash(workload)) = workload;
    return workloads;
}

static bool is_stranger(void *workloads, const struct pod *pod)
{
    return !map_find(workloads, workload_hash(&pod->workload));
}

static void lift(struct whatif *whatif, const struct pods *victims, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        whatif_lift_pod(whatif, &victims->items[i]);
}

static bool fits_without(struct preemption *preemption, uint32_t count)
{
    struct session *session = preemption->mover.session;
    struct arena_mark mark = arena_mark(session->scratch);
    struct whatif whatif = whatif_begin(session);
    lift(&whatif, &preemption->victims, count);
    enum status status =
        admit_check(session, preemption->request, preemption->terms, &preemption->check).status;
    whatif_undo(&whatif);
    arena_rewind(session->scratch, mark);
    return status == STATUS_FITS;
}

static bool choose_in_its_place(struct preemption *preemption)
{
    struct request request = *preemption->request;
    struct whatif whatif = whatif_begin(preemption->mover.session);
    if (!preemption->check.additional || preemption->check.rollout)
        existing_lift(&whatif, &request);
    bool seated = victims_choose(&preemption->mover, &request, preemption->terms,
                                 &preemption->rules, &preemption->victims);
    whatif_undo(&whatif);
    return seated && preemption->victims.count &&
           fits_without(preemption, preemption->victims.count);
}

/* An update that has room in the end may still need some for its surge. */
static bool choose_beside_it(struct preemption *preemption)
{
    if (!existing_has_pods(preemption->mover.session, preemption->request))
        return false;
    victims_choose(&preemption->mover, preemption->request, preemption->terms, &preemption->rules,
                   &preemption->victims);
    uint32_t *enough = &preemption->victims.count;
    if (*enough == 0 || !fits_without(preemption, *enough))
        return false;
    for (uint32_t too_few = 0; too_few + 1 < *enough;) {
        uint32_t middle = too_few + (*enough - too_few) / 2;
        *(fits_without(preemption, middle) ? enough : &too_few) = middle;
    }
    return true;
}

static struct answer check_without_victims(const struct preemption *preemption,
                                           struct admit_terms terms,
                                           const struct check_options *options)
{
    struct session *session = preemption->mover.session;
    struct whatif whatif = whatif_begin(session);
    lift(&whatif, &preemption->victims, preemption->victims.count);
    struct answer answer = admit_check(session, preemption->request, terms, options);
    whatif_end(&whatif, options->takes_room && answer.status == STATUS_FITS);
    LIST_EACH(victim, &preemption->victims)
        *LIST_PUSH(session->scratch, &answer.preempts) = pod_full_name(victim, session->scratch);
    LIST_SORT(&answer.preempts, text_order);
    return answer;
}

struct answer preempt_check(struct session *session, const struct request *request,
                            struct admit_terms terms, const struct check_options *options)
{
    struct answer answer = admit_check(session, request, terms, options);
    bool evicts = options->preemption == PREEMPTION_EVICTS;
    if (options->preemption == PREEMPTION_IGNORED || !answer_lacks_room(&answer) ||
        (!evicts && answer.status != STATUS_BUSY))
        return answer;
    int64_t lowest = ledger_lowest_priority(session->ledger);
    if (lowest == PRIORITY_UNKNOWN && evicts) {
        answer.status = STATUS_UNDECIDED;
        answer.refusal = refusal_of(
            session->scratch, (struct reason){.code = REASON_UNCHECKED, .key = UNCHECKED_OLD_PODS},
            "the state has no priorities of its pods until the next snapshot");
    }
    if (lowest == PRIORITY_UNKNOWN || lowest >= highest_priority(request))
        return answer;
    struct preemption preemption = {
        mover_open(session),
        request,
        terms,
        .check = {.additional = options->additional, .rollout = options->rollout},
        .rules = {.any_node = !evicts},
    };
    preemption.terms.assumes_all = preemption.terms.unexplained = true;
    struct map own = options->set ? workloads_of(options->set, session->scratch) : (struct map){0};
    preemption.rules.allows = own.count ? is_stranger : NULL;
    preemption.rules.context = &own;
    preemption.terms.placement = NULL;
    bool cured = choose_in_its_place(&preemption) || choose_beside_it(&preemption);
    mover_close(&preemption.mover);
    if (cured && evicts)
        return check_without_victims(&preemption, terms, options);
    if (cured)
        answer.refusal.message = arena_format(
            session->scratch, "%s; it could preempt pods of lower priority, which --preempt names",
            answer.refusal.message);
    return answer;
}
