/* shrink: the nodes are drained one by one, the emptiest first, into the fullest that have room.
 *
 * A node that has taken a pod stays, so no pod moves twice. Then all that went are drained at once,
 * as kube-scheduler would place their pods, to tell whether the plan is tight.
 */
#include "ops/plan/private.h"

struct shrinking {
    struct planning *planning;
    uint64_t *leaving;
    uint64_t *staying;
    struct relocation all;
    uint32_t doubted; /* the nodes that stay only for what is unchecked */
};

static int rank_order(const void *first, const void *second)
{
    return NUMBER_ORDER(*(const uint64_t *)first, *(const uint64_t *)second);
}

/* The low half of each is a position. A node that a reservation counts on is not among them. */
static struct ids emptiest_first(struct session *session, const uint64_t *nodes)
{
    struct index *index = ledger_index(session->ledger);
    struct window window = {PLANE_NOW, session->now, .start = session->now};
    struct view *view = view_open(index, &window, session->scratch);
    struct ids ranks = {0};
    BITMAP_EACH(position, nodes, index_survey(index)->nodes)
        if (!view_reserved(view, position / BLOCK_NODES, bitmap_bit(position)))
            *LIST_PUSH(session->scratch, &ranks) =
                load_rank(POLICY_SPREAD, view_load(view, position, NULL, 0), position);
    LIST_SORT(&ranks, rank_order);
    return ranks;
}

static void keep_moves(struct shrinking *shrinking, const struct relocation *relocation)
{
    struct mover *mover = &shrinking->planning->mover;
    struct index *index = ledger_index(mover->session->ledger);
    LIST_EACH(move, &relocation->moves) {
        *LIST_PUSH(mover->arena, &shrinking->all.moves) = pod_move_kept(move, mover->arena);
        bitmap_set(shrinking->staying, index_position(index, move->to));
    }
    LIST_EACH(entry, &relocation->unchecked)
        strings_add_once(&shrinking->all.unchecked, mover->arena,
                         arena_string(mover->arena, *entry));
}

static bool is_done(const struct relocation *relocation)
{
    return relocation->fit == FIT_YES && relocation->blocked.count == 0;
}

/* A node whose pods may or may not run again stays. */
static bool is_sure(struct planning *planning, const struct relocation *relocation)
{
    struct answer answer = {.unchecked = relocation->unchecked};
    return !assume_withholds(planning->session, &planning->options->admit.terms, &answer);
}

static void try_node(struct shrinking *shrinking, uint32_t position)
{
    struct planning *planning = shrinking->planning;
    struct session *session = planning->session;
    uint64_t *node = filter_no_node(ledger_index(session->ledger), session->scratch);
    bitmap_set(node, position);
    bitmap_set(shrinking->leaving, position);
    struct whatif whatif = whatif_begin(session);
    struct departure departure = departure_gather(planning, &whatif, node, false);
    struct relocation relocation = {.fit = FIT_NO};
    if (departure.lost.count == 0)
        relocation = relocate(&whatif, &departure.evacuees,
                              &(struct relocation_terms){shrinking->leaving, .evicts = true,
                                                         .packs = true, .is_trial = true});
    bool goes = is_done(&relocation) && is_sure(planning, &relocation);
    shrinking->doubted += is_done(&relocation) && !goes;
    whatif_end(&whatif, goes);
    if (goes)
        keep_moves(shrinking, &relocation);
    else
        bitmap_clear(shrinking->leaving, position);
}

static void drain_at_once(struct shrinking *shrinking)
{
    struct whatif whatif = whatif_begin(shrinking->planning->session);
    struct departure departure =
        departure_gather(shrinking->planning, &whatif, shrinking->leaving, false);
    struct relocation spread =
        relocate(&whatif, &departure.evacuees,
                 &(struct relocation_terms){shrinking->leaving, .evicts = true, .spreads = true,
                                            .is_trial = true});
    whatif_undo(&whatif);
    shrinking->all.tight = !is_done(&spread);
    if (is_done(&spread))
        shrinking->all.moves = spread.moves;
}

static struct amounts capacity_of(struct session *session, const uint64_t *nodes)
{
    struct index *index = ledger_index(session->ledger);
    struct amounts sums = {0};
    for (uint32_t column = 0; column < index_survey(index)->columns; column++) {
        const char *name = index_resource(index, column);
        int64_t sum = 0;
        BITMAP_EACH(position, nodes, index_survey(index)->nodes)
            sum = number_add(sum, index_capacity(index, position, column));
        if (sum > 0 && !text_equal(name, RESOURCE_PODS) &&
            !text_starts(name, "attachable-volumes-"))
            *amounts_slot(&sums, session->scratch, name) = sum;
    }
    return sums;
}

static const char *describe(const struct plan_answer *plan, uint32_t doubted, struct arena *arena)
{
    const char *text = "no node can go";
    if (plan->nodes.count)
        text = arena_format(arena, "%s can go, with %s%s",
                            plan_counted(arena, plan->nodes.count, "node"),
                            plan_counted(arena, plan->relocation.moves.count, "move"),
                            plan->relocation.tight
                                ? "; it is tight: placed one at a time on the emptiest node, as by "
                                  "kube-scheduler, some pods would find none"
                                : "");
    if (doubted)
        text = arena_format(arena, "%s; %s kept for pods of which something is unchecked", text,
                            plan_counted(arena, doubted, "node"));
    return text;
}

void plan_shrink(struct planning *planning, const uint64_t *nodes)
{
    struct session *session = planning->session;
    struct arena *arena = session->scratch;
    struct index *index = ledger_index(session->ledger);
    struct whatif needs = whatif_begin(session);
    struct shrinking shrinking = {planning, filter_no_node(index, arena),
                                  .staying = plan_needed_nodes(planning, &needs)};
    struct plan_answer plan = plan_begin(PLAN_SHRINK);
    struct ids ranks = emptiest_first(session, nodes);
    struct whatif whatif = whatif_begin(session);
    LIST_EACH(rank, &ranks) {
        uint32_t position = (uint32_t)*rank;
        struct arena_mark mark = arena_mark(arena);
        if (!bitmap_test(shrinking.staying, position))
            try_node(&shrinking, position);
        arena_rewind(arena, mark);
        if (bitmap_test(shrinking.leaving, position))
            *LIST_PUSH(arena, &plan.nodes) = index_name(index, position);
    }
    whatif_undo(&whatif);
    drain_at_once(&shrinking);
    whatif_undo(&needs);
    plan.relocation = shrinking.all;
    plan.freed = capacity_of(session, shrinking.leaving);
    plan.answer.unchecked = shrinking.all.unchecked;
    plan.answer.refusal.message = describe(&plan, shrinking.doubted, arena);
    plan_conclude(planning, &plan);
}
