/* The remedy of moving pods: the fewest that make room, and that all run again.
 *
 * Victims are first chosen node by node, among the pods that have room elsewhere, and again without
 * any that turn out not to. On a small cluster, every smaller choice is then tried.
 */
#include "ops/plan/trial.h"

/* Rounds of choosing; and the pods of a cluster in which every choice may be tried. */
enum { MOST_ROUNDS = 8, MOST_PODS = 2048 };

struct moving {
    struct trial *trial;
    struct session *session;
    struct pods pods;       /* that the picks are of */
    struct map refuges;     /* by replacement: the struct refuge */
    struct map stuck;       /* by name: the pods that a choice has stranded */
    struct pod_moves moves; /* of the best choice so far */
};

/* The nodes that have room for one more such pod now: how many, and the first. */
struct refuge {
    uint32_t nodes;
    uint32_t first;
};

static bool is_movable(struct moving *moving, const struct pod *pod)
{
    if (pod_needs_no_move(pod) || !pod_is_made_again(pod))
        return false;
    LIST_EACH(request, moving->trial->requests)
        if (request_owns(request, pod))
            return false;
    const struct replacement *replacement = replacement_of(&moving->trial->mover, pod);
    struct answer doubts = {.unchecked = replacement->request.unchecked};
    struct admit_terms terms = moving->trial->options.terms;
    terms.assumes_all = false;
    return !replacement->refusal.message && !replacement_is_blocked(replacement) &&
           !assume_withholds(moving->session, &terms, &doubts);
}

static const struct refuge *refuge_of(struct moving *moving, const struct pod *pod)
{
    struct session *session = moving->session;
    struct mover *mover = &moving->trial->mover;
    const struct replacement *replacement = replacement_of(mover, pod);
    void **slot = map_slot(&moving->refuges, mover->arena, replacement_key(replacement, pod));
    if (*slot)
        return *slot;
    struct refuge *refuge = slot_value(slot, mover->arena, sizeof *refuge);
    struct scope scope = attempt_scope(session, &(struct request){0}, POLICY_LONODE);
    struct window window = {PLANE_NOW, session->now, .start = session->now,
                            .ignore_reservations = true};
    scope.queue = NULL;
    struct whatif whatif = whatif_begin(session);
    whatif_free_pod(&whatif, pod);
    struct request request = replacement_request(replacement, pod, session->scratch);
    struct matcher *matcher = matcher_prepare_quietly(&scope, &request);
    uint32_t end = index_survey(scope.index)->nodes;
    if (matcher) {
        const uint64_t *nodes = matcher_candidates(matcher, &window).items->nodes;
        BITMAP_EACH(position, nodes, end) {
            uint32_t id = index_site(scope.index, position)->id;
            if (id != pod->node && refuge->nodes++ == 0)
                refuge->first = id;
            if (refuge->nodes > 1)
                break;
        }
    }
    whatif_undo(&whatif);
    return refuge;
}

static bool may_go(void *context, const struct pod *pod)
{
    struct moving *moving = context;
    if (!is_movable(moving, pod) ||
        (moving->stuck.count &&
         map_find_string(&moving->stuck, pod_full_name(pod, moving->session->scratch))))
        return false;
    const struct refuge *refuge = refuge_of(moving, pod);
    return refuge->nodes > 1 || (refuge->nodes == 1 && refuge->first != pod->node);
}

/* A moved pod keeps its quota, so only the engine is told. */
static void free_pod(void *context, struct whatif *whatif, uint32_t number)
{
    whatif_free_pod(whatif, &((struct moving *)context)->pods.items[number]);
}

static struct answers answers_without(struct moving *moving, const struct picks *picks)
{
    struct whatif whatif = whatif_begin(moving->session);
    LIST_EACH(number, picks)
        free_pod(moving, &whatif, *number);
    struct answers answers = trial_answers(moving->trial, &moving->trial->options);
    whatif_undo(&whatif);
    return answers;
}

/* The requests take the room that they found, or else are placed together with the pods. */
static struct relocation relocate_beside(struct moving *moving, struct evacuees *evacuees,
                                         const struct answers *answers, bool jointly)
{
    struct joint_parts parts = {0};
    struct relocation_terms terms = {.evicts = true, .is_trial = jointly};
    struct whatif whatif = whatif_begin(moving->session);
    LIST_EACH(answer, answers) {
        struct group group = *answer->group;
        group.end = TIME_NEVER;
        const struct config *config = ledger_config(moving->session->ledger);
        if (jointly)
            *LIST_PUSH(moving->session->scratch, &parts) = (struct joint_part){
                &answer->group->request, .queue = config_queue(config, group.request.queue)};
        else
            whatif_take_room(&whatif, &group);
    }
    terms.beside = jointly ? &parts : NULL;
    struct relocation relocation = relocate(&whatif, evacuees, &terms);
    whatif_undo(&whatif);
    return relocation;
}

static bool keep_if_it_works(struct moving *moving, const struct relocation *relocation)
{
    struct arena *arena = moving->trial->mover.arena;
    if (relocation->fit != FIT_YES || relocation->blocked.count)
        return false;
    struct whatif whatif = whatif_begin(moving->session);
    moves_record(&whatif, &relocation->moves);
    bool works = trial_fits(moving->trial);
    whatif_undo(&whatif);
    if (!works)
        return false;
    moving->moves = (struct pod_moves){0};
    LIST_EACH(move, &relocation->moves)
        if (move->to != move->from)
            *LIST_PUSH(arena, &moving->moves) = pod_move_kept(move, arena);
    return true;
}

static bool all_run_again(void *context, const struct picks *picks)
{
    struct moving *moving = context;
    struct arena *arena = moving->trial->mover.arena;
    struct answers answers = answers_without(moving, picks);
    struct evacuees evacuees = {0};
    if (!answers_all_fit(&answers))
        return false;
    LIST_EACH(number, picks)
        evacuees_add_pod(&moving->trial->mover, &evacuees, &moving->pods.items[*number]);
    struct relocation relocation = relocate_beside(moving, &evacuees, &answers, false);
    if (keep_if_it_works(moving, &relocation))
        return true;
    LIST_EACH(pod, &relocation.stranded)
        *map_slot_string(&moving->stuck, arena, pod->pod) = moving;
    LIST_EACH(pod, &relocation.blocked)
        *map_slot_string(&moving->stuck, arena, pod->pod) = moving;
    relocation = relocate_beside(moving, &evacuees, &answers, true);
    return keep_if_it_works(moving, &relocation);
}

/* Each request of a set keeps the room that it is given, so they are chosen for as one. */
static struct request as_one(const struct requests *requests, struct arena *arena)
{
    if (requests->count == 1)
        return requests->items[0];
    struct request whole = {0};
    LIST_EACH(request, requests) {
        struct request part =
            request->shapes.count ? lower_shapes(request, arena, &(struct strings){0}) : *request;
        LIST_EACH(role, &part.roles)
            *LIST_PUSH(arena, &whole.roles) = *role;
        LIST_EACH(workload, &part.workloads)
            *LIST_PUSH(arena, &whole.workloads) = *workload;
        whole.within = text_or(whole.within, part.within);
    }
    return whole;
}

static void choose_by_node(struct moving *moving, const struct pick_search *search)
{
    struct arena *arena = moving->session->scratch;
    struct request whole = as_one(moving->trial->requests, arena);
    struct victim_terms rules = {.fewest = true, .allows = may_go, .context = moving};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        size_t stuck = moving->stuck.count;
        victims_choose(&moving->trial->mover, &whole, moving->trial->options.terms, &rules,
                       &moving->pods);
        struct picks picks = picks_all(moving->pods.count, arena);
        if (picks.count == 0 || !picks_make_room(search, &picks))
            return;
        picks = picks_trim(search, &picks);
        if (all_run_again(moving, &picks) || moving->stuck.count == stuck)
            return;
    }
}

static void try_every_choice(struct moving *moving, const struct pick_search *search)
{
    struct session *session = moving->session;
    struct pod_walk walk;
    moving->pods = (struct pods){0};
    ledger_pods(session->ledger, NULL, &walk);
    while (pod_walk_next(&walk, session->scratch))
        if (is_movable(moving, &walk.pod))
            *LIST_PUSH(session->scratch, &moving->pods) = walk.pod;
    struct picks all = picks_all(moving->pods.count, session->scratch);
    struct picks found;
    if (all.count && picks_make_room(search, &all))
        picks_fewest(search, &all, moving->moves.count ? moving->moves.count - 1 : all.count,
                     &found);
}

void remedy_move(struct trial *trial)
{
    struct moving moving = {trial, .session = trial->session};
    struct pick_search search = {trial, free_pod, all_run_again, &moving};
    uint64_t pods = store_count(ledger_store(trial->session->ledger), TABLE_PODS);
    if (pods == 0)
        return;
    choose_by_node(&moving, &search);
    if (moving.moves.count != 1 && pods <= MOST_PODS)
        try_every_choice(&moving, &search);
    if (moving.moves.count)
        *LIST_PUSH(trial->mover.arena, &trial->remedies) =
            (struct remedy){ACTION_MOVE, .moves = moving.moves};
}
