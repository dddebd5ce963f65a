/* Backfill under easy. The head of a line is owed its start, and not the nodes that it has booked.
 *
 * So a request that finds no room around those nodes gets a second look: it starts if every head in
 * its way can be placed again, beside it, at the same start. Two ways are tried:
 *
 *   1. The request takes what it likes, and the heads take what is left. This is exact where any
 *      processor is as good as another.
 *   2. The heads keep off as many as they can of the nodes that the request could use, and the
 *      request takes what is left. This finds room where a head needs some nodes more than others.
 *
 * Most requests fail a sum first: the request and a head ask for more than will be free together.
 */
#include "ops/queue/queue.h"

/* The heads that start before the request would end. */
static struct waiters heads_in_the_way(const struct attempt *attempt)
{
    struct session *session = attempt->session;
    const struct config *config = ledger_config(session->ledger);
    struct window window = attempt_window(attempt);
    struct waiters heads = {0};
    if (window.ignore_reservations)
        return heads;
    for (uint64_t line = LINE_UNNAMED; line < LINE_FIRST_QUEUE + config->queues.count; line++) {
        if (queue_policy_of(config, line) != QUEUE_EASY)
            continue;
        struct waiters reserved =
            ledger_reservations(session->ledger, line, NULL, UINT32_MAX, session->scratch);
        LIST_EACH(head, &reserved)
            if (head->start != TIME_NONE && head->start < window_end(&window) &&
                head->rank.id != attempt->group->id)
                *LIST_PUSH(session->scratch, &heads) = *head;
    }
    return heads;
}

/* Only a count that falls short has gone through all the nodes, and is worth keeping. */
static bool will_have(struct session *session, const uint64_t *nodes, struct demand_part wanted,
                      int64_t time)
{
    struct index *index = ledger_index(session->ledger);
    uint32_t column = wanted.column;
    const uint64_t parts[] = {ledger_changes(session->ledger), (uint64_t)time, column};
    uint64_t key = hash_bytes(nodes, index_survey(index)->node_blocks * sizeof *nodes,
                              hash_bytes(parts, sizeof parts, 0));
    struct amount_known *known = &session->amounts[column % COUNT_OF(session->amounts)];
    struct demand one = {.items = &(struct demand_part){column, 1}, .count = 1};
    struct supply_query supply = {PLANE_NOW, time, nodes, &one, INT64_MAX};
    int64_t amount = known->key == key ? known->amount : gaps_supply(index, &supply, wanted.value);
    if (amount < wanted.value)
        *known = (struct amount_known){key, amount};
    return amount >= wanted.value;
}

static bool exceed_together(struct session *session, const struct need *a, const struct need *b,
                            int64_t time)
{
    uint32_t words = index_survey(ledger_index(session->ledger))->node_blocks;
    uint64_t *nodes = arena_copy(session->scratch, a->nodes, words * sizeof *nodes);
    bitmap_add(nodes, b->nodes, words);
    LIST_EACH(first, &a->demand) {
        LIST_EACH(second, &b->demand) {
            struct demand_part both = {first->column,
                                       number_add(number_multiply(first->value, a->count),
                                                  number_multiply(second->value, b->count))};
            if (first->column == second->column && !will_have(session, nodes, both, time))
                return true;
        }
    }
    return false;
}

static bool delays(struct attempt *attempt, const struct waiter *head)
{
    struct session *session = attempt->session;
    const struct group *group =
        ledger_listed_request(session->ledger, head->rank.id, session->scratch);
    struct scope scope = attempt_scope(session, &group->request, group->policy);
    struct matcher *matcher = matcher_prepare_quietly(&scope, &group->request);
    if (!matcher)
        return false;
    struct needs own = matcher_needs(attempt->matcher);
    struct needs others = matcher_needs(matcher);
    LIST_EACH(need, &own)
        LIST_EACH(other, &others)
            if (exceed_together(session, need, other, number_max(head->start, session->now)))
                return true;
    return false;
}

static bool is_hopeless(struct attempt *attempt, const struct waiters *heads)
{
    if (matcher_falls_short(attempt->matcher, TIME_NONE))
        return true;
    LIST_EACH(head, heads)
        if (delays(attempt, head))
            return true;
    return false;
}

void backfill_screen(struct attempt *attempt)
{
    if (!attempt->session->plans_hold)
        return;
    struct waiters heads = heads_in_the_way(attempt);
    attempt->lacks_room = heads.count > 0 && is_hopeless(attempt, &heads);
    attempt->screened = ledger_changes(attempt->session->ledger) + 1;
}

/* A head that leaves its nodes. */
struct shift {
    const struct group *head;
    struct holds holds; /* where it goes */
};

struct shifts {
    LIST_OF(struct shift);
};

static bool place_head(struct session *session, struct shift *shift, const uint64_t *avoid)
{
    const struct group *head = shift->head;
    int64_t start = number_max(head->start, session->now);
    struct scope scope = attempt_scope(session, &head->request, head->policy);
    struct attempt attempt;
    struct error error;
    scope.avoid = avoid;
    if (!attempt_begin(&attempt, session, head, &scope, &error) ||
        attempt_plan(&attempt, start, start) == TIME_NONE)
        return false;
    shift->holds = attempt.holds;
    return true;
}

/* It keeps off the first `count` nodes of the set. */
static bool place_head_off(struct session *session, struct shift *shift, const uint64_t *wanted,
                           uint32_t count)
{
    struct index *index = ledger_index(session->ledger);
    uint64_t *avoid = filter_no_node(index, session->scratch);
    BITMAP_EACH(position, wanted, index_survey(index)->nodes) {
        if (count-- == 0)
            break;
        bitmap_set(avoid, position);
    }
    return place_head(session, shift, avoid);
}

static bool place_head_aside(struct session *session, struct shift *shift, const uint64_t *wanted)
{
    uint32_t nodes = index_survey(ledger_index(session->ledger))->nodes;
    bool placed = false;
    for (uint32_t low = 0, high = bitmap_count_range(wanted, 0, nodes) + 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        bool fits = place_head_off(session, shift, wanted, middle);
        placed |= fits;
        if (fits)
            low = middle + 1;
        else
            high = middle;
    }
    return placed;
}

static const uint64_t *wanted_nodes(struct attempt *attempt)
{
    struct index *index = attempt->scope.index;
    struct window window = attempt_window(attempt);
    struct candidate_sets sets = matcher_candidates(attempt->matcher, &window);
    uint64_t *nodes = filter_no_node(index, attempt->session->scratch);
    LIST_EACH(set, &sets)
        bitmap_add(nodes, set->nodes, index_survey(index)->node_blocks);
    return nodes;
}

static void take_room(struct whatif *whatif, const struct group *group, enum group_status status,
                      int64_t start, struct holds holds)
{
    struct group copy = *group;
    copy.id = group->id ? group->id : ledger_counters(whatif->session->ledger)->next_group;
    life_enter(&copy, status, start, holds);
    whatif_take_room(whatif, &copy);
}

/* With the heads out of the index. */
static bool find_shifts(struct attempt *attempt, struct shifts *shifts, bool request_first)
{
    struct session *session = attempt->session;
    struct whatif whatif = whatif_begin(session);
    const uint64_t *wanted = request_first ? NULL : wanted_nodes(attempt);
    bool found = true;
    if (request_first)
        take_room(&whatif, attempt->group, GROUP_ALLOCATED, session->now, attempt->holds);
    for (uint32_t i = 0; found && i < shifts->count; i++) {
        struct shift *shift = &shifts->items[i];
        found =
            wanted ? place_head_aside(session, shift, wanted) : place_head(session, shift, NULL);
        if (found && (wanted || i + 1 < shifts->count))
            take_room(&whatif, shift->head, GROUP_RESERVED, shift->head->start, shift->holds);
    }
    found = found && (request_first || attempt_start(attempt, NULL) == VERDICT_STARTS);
    whatif_undo(&whatif);
    return found;
}

struct moved_heads backfill_make_room(struct attempt *attempt)
{
    struct session *session = attempt->session;
    struct moved_heads moved = {0};
    if (attempt->lacks_room)
        return moved;
    struct waiters heads = heads_in_the_way(attempt);
    bool has_passed_screen = attempt->screened == ledger_changes(session->ledger) + 1;
    if (heads.count == 0 || (!has_passed_screen && is_hopeless(attempt, &heads)))
        return moved;
    struct shifts shifts = {0};
    struct whatif whatif = whatif_begin(session);
    LIST_EACH(head, &heads) {
        const struct group *group =
            ledger_listed_group(session->ledger, head->rank.id, session->scratch);
        /* Two managers are found safe together only on the nodes that they have. */
        if (group->request.children && attempt->group->request.children)
            continue;
        LIST_PUSH(session->scratch, &shifts)->head = group;
        whatif_free_room(&whatif, group);
    }
    bool found = attempt_start(attempt, NULL) == VERDICT_STARTS &&
                 (find_shifts(attempt, &shifts, true) || find_shifts(attempt, &shifts, false));
    whatif_undo(&whatif);
    for (uint32_t i = 0; found && i < shifts.count; i++) {
        const struct shift *shift = &shifts.items[i];
        life_reserve(session, shift->head, shift->head->start, shift->holds);
        *LIST_PUSH(session->scratch, &moved) = shift->head;
    }
    return moved;
}

bool backfill_head_stays(struct session *session, const struct waiter *waiter, bool *within_limits)
{
    if (!session->plans_hold)
        return false;
    struct waiters reserved =
        ledger_reservations(session->ledger, waiter->line, NULL, 2, session->scratch);
    const struct waiter *head = reserved.items;
    if (reserved.count != 1 || head->rank.id != waiter->rank.id || head->start <= session->now ||
        !head->rank.ordinary)
        return false;
    const struct group *group =
        ledger_listed_request(session->ledger, head->rank.id, session->scratch);
    struct scope scope = attempt_scope(session, &group->request, group->policy);
    struct matcher *matcher = matcher_prepare_quietly(&scope, &group->request);
    *within_limits = limits_room(session, &group->request);
    return matcher && !matcher->counts_peers && !group->request.children &&
           matcher_falls_short(matcher, head->start - 1);
}
