/* Reservations that can never get a start, in a series of dispatches that is only played.
 *
 * A dispatch lifts each reservation that has no start, and makes it again in its turn. One is
 * stalled if the holds with no end, and the stalled ones ahead of it, leave it too little for good.
 * It then comes back on the same nodes every time, and all that others notice of it is which nodes
 * it is the first to close. So it keeps only those holds, is put back with no search, and is not
 * lifted at all if it has none. Each waiter finds the same nodes closed as in the dispatch before,
 * so the lifting is no gain.
 *
 * Of 100 nodes, n10 to n99 are held with no end. Jobs of 20, 50 and 30 nodes wait in that order,
 * each reserved from n0 on. The first keeps n0 to n9, and the other two nothing.
 *
 * Whatever could tell the difference calls stalled_restore() first.
 */
#include "ops/queue/pass.h"

struct stalled_group {
    uint64_t line;
    struct rank rank;
    struct holds whole;
    struct holds kept;
};

bool queue_lacks_room_for_good(struct session *session, uint64_t id, const uint64_t *closed)
{
    struct index *index = ledger_index(session->ledger);
    uint32_t words = index_survey(index)->node_blocks;
    if (!queue_heeds_room_alone(session))
        return false;
    struct arena_mark mark = arena_mark(session->scratch);
    struct matcher *matcher = sieve_plain_matcher(session, &(struct waiter){.rank.id = id});
    struct needs needs = matcher ? matcher_needs(matcher) : (struct needs){0};
    bool lacks = false;
    LIST_EACH(need, &needs) {
        struct supply_query supply = need_supply(need, TIME_NEVER - 1);
        uint64_t *nodes = arena_copy(session->scratch, need->nodes, words * sizeof *nodes);
        if (closed)
            bitmap_remove(nodes, closed, words);
        supply.nodes = nodes;
        lacks = lacks || supply_count(index, &supply, need->count) < need->count;
    }
    arena_rewind(session->scratch, mark);
    return lacks;
}

static bool is_sealed_for_good(struct session *session, uint32_t position)
{
    struct window last = {.plane = PLANE_NOW,
                          .now = session->now,
                          .start = TIME_NEVER - 1,
                          .planned = true,
                          .ignore_reservations = true};
    return timeline_standing(ledger_index(session->ledger), position, &last, session->scratch)
        ->sealed;
}

static bool is_stalled(struct pass *pass, const struct waiter *waiter)
{
    struct session *session = pass->session;
    const struct stalled *stalled = &pass->memory->stalled;
    uint32_t count = stalled->groups.count;
    return waiter->line != LINE_UNQUEUED && waiter->rank.ordinary &&
           queue_policy_of(pass->config, waiter->line) == QUEUE_CONSERVATIVE &&
           (count == 0 || rank_precedes(&stalled->groups.items[count - 1].rank, &waiter->rank)) &&
           ledger_is_reserved(session->ledger, waiter) &&
           ledger_reserved_start(session->ledger, waiter) == TIME_NONE &&
           ledger_running_managers(session->ledger, NULL, session->scratch).count == 0 &&
           !ledger_reservations(session->ledger, waiter->line, &waiter->rank, 1, session->scratch)
                .count &&
           queue_lacks_room_for_good(session, waiter->rank.id, stalled->closed);
}

static void set_holds(struct pass *pass, uint64_t id, struct holds holds)
{
    struct session *session = pass->session;
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group = ledger_listed_group(session->ledger, id, session->scratch);
    pass_note(pass, group)->served = true;
    life_reserve(session, group, TIME_NONE, holds);
    arena_rewind(session->scratch, mark);
}

void stalled_adopt(struct pass *pass, const struct waiter *waiter)
{
    struct session *session = pass->session;
    struct index *index = ledger_index(session->ledger);
    struct stalled *stalled = &pass->memory->stalled;
    struct arena *arena = &stalled->arena;
    if (!stalled->is_allowed || !is_stalled(pass, waiter))
        return;
    if (!stalled->closed)
        stalled->closed = filter_no_node(index, arena);
    struct stalled_group group = {
        waiter->line, waiter->rank,
        .whole = ledger_listed_group(session->ledger, waiter->rank.id, arena)->holds};
    LIST_EACH(hold, &group.whole) {
        uint32_t position = index_position(index, hold->node);
        if (position >= index_survey(index)->nodes ||
            !(bitmap_test(stalled->closed, position) || is_sealed_for_good(session, position)))
            *LIST_PUSH(arena, &group.kept) = *hold;
    }
    attempt_mark_nodes(index, &group.whole, stalled->closed, true);
    uint64_t gains = session->gains;
    set_holds(pass, waiter->rank.id, group.kept);
    session->gains = gains;
    pass->memory->upsets -= group.kept.count == 0; /* it is in the way of nothing after all */
    stalled->misleads |= group.kept.count > 0;
    *LIST_PUSH(arena, &stalled->groups) = group;
    *map_slot(&stalled->ids, arena, waiter->rank.id) = stalled;
    stalled->next = stalled->in_place = stalled->groups.count;
}

static struct stalled *stalled_of(const struct pass *pass)
{
    return pass->memory && pass->memory->stalled.groups.count ? &pass->memory->stalled : NULL;
}

void stalled_lift(struct pass *pass)
{
    struct stalled *stalled = stalled_of(pass);
    if (!stalled)
        return;
    uint64_t gains = pass->session->gains;
    LIST_EACH(group, &stalled->groups)
        if (group->kept.count)
            pass_lift(pass, group->rank.id);
    pass->session->gains = gains + stalled->misleads;
    pass->memory->upsets += stalled->misleads;
    pass->no_room = (struct map){0};
    stalled->misleads = false;
    stalled->in_place = 0;
}

void stalled_begin_turns(struct pass *pass)
{
    struct stalled *stalled = stalled_of(pass);
    if (!stalled)
        return;
    stalled->next = 0;
    if (stalled->in_place == 0)
        return;
    /* Not having been lifted, they are now in the way of those ahead of them too. */
    stalled->misleads = true;
    pass->memory->upsets++;
}

bool stalled_turn(struct pass *pass, const struct waiter *waiter)
{
    struct stalled *stalled = stalled_of(pass);
    if (!stalled || stalled->next == stalled->groups.count ||
        stalled->groups.items[stalled->next].rank.id != waiter->rank.id)
        return false;
    const struct stalled_group *group = &stalled->groups.items[stalled->next++];
    if (stalled->next <= stalled->in_place)
        return true;
    stalled->in_place = stalled->next;
    pass->failures = (struct map){0};
    if (group->kept.count)
        set_holds(pass, group->rank.id, group->kept);
    return true;
}

void stalled_restore(struct pass *pass)
{
    struct stalled *stalled = stalled_of(pass);
    if (!stalled)
        return;
    for (uint32_t i = 0; i < stalled->groups.count; i++) {
        const struct stalled_group *group = &stalled->groups.items[i];
        if (i < stalled->in_place)
            set_holds(pass, group->rank.id, group->whole);
        else if (group->kept.count == 0)
            pass_lift(pass, group->rank.id);
    }
    pass->session->gains++;
    pass->memory->upsets++;
    arena_reset(&stalled->arena);
    *stalled = (struct stalled){stalled->arena, .is_allowed = stalled->is_allowed};
}

void stalled_before_offer(struct pass *pass, uint64_t line, const struct rank *rank)
{
    struct stalled *stalled = stalled_of(pass);
    if (!stalled)
        return;
    uint64_t reserved = store_count(ledger_store(pass->session->ledger), TABLE_RESERVATIONS);
    bool takes_over = false;
    bool passes_one = false;
    for (uint32_t i = 0; i < stalled->groups.count; i++) {
        const struct stalled_group *group = &stalled->groups.items[i];
        if (group->line != line)
            continue;
        takes_over |= rank_outranks(rank, &group->rank) || rank_outranks(&group->rank, rank);
        passes_one |= i >= stalled->in_place;
        reserved += i >= stalled->in_place && group->kept.count;
    }
    if (takes_over || (passes_one && reserved >= queue_depth(pass->config)))
        stalled_restore(pass);
}
