#include "ops/policy/family.h"

#include "ops/policy/bank.h"
#include "ops/policy/chain.h"
#include "ops/policy/limits.h"

#include <stdlib.h>

/* How many other nodes and other starts are tried. Every few starts, it skips to a manager's end.
 */
enum { OTHER_PLACES = 64, OTHER_STARTS = 24, STARTS_BETWEEN_SKIPS = 3 };

/* The search for a safe placement of one manager in one window. */
struct safety_search {
    struct attempt *attempt;
    struct window window;
    struct bank bank;
    struct group_list reserved; /* the other managers that are reserved for some of the window */
    const struct group *upset;  /* one of those that a safe placement has made unsafe, or NULL */
};

/* As the group would run under its booking. One with no start has its nodes whole only while
 * it waits. */
static const struct group *as_booked(const struct safety_search *search,
                                     const struct booking *booking)
{
    struct session *session = search->attempt->session;
    struct group *group = ledger_listed_group(session->ledger, booking->id, session->scratch);
    group->start = booking->start;
    group->end = booking->end;
    LIST_EACH(hold, &group->holds)
        hold->exclusive &= booking->start != TIME_NONE;
    return group;
}

static struct group_list reserved_at(const struct safety_search *search, int64_t time,
                                     const struct group *except)
{
    struct group_list found = {0};
    LIST_EACH(each, &search->reserved) {
        const struct group *group = *each;
        if (group != except && group->start != TIME_NONE && group->start <= time &&
            time < group->end)
            *LIST_PUSH(search->attempt->session->scratch, &found) = group;
    }
    return found;
}

static struct safety_search begin_search(struct attempt *attempt, struct window window)
{
    struct session *session = attempt->session;
    struct safety_search search = {
        attempt, window,
        .bank = {session, .newcomer.group = attempt->group, .fixed = attempt->scope.fixed}};
    if (window.plane != PLANE_NOW)
        return search;
    struct bookings bookings =
        attempt_bookings(attempt, (struct booking_query){.kind = BOOKED_MANAGERS});
    LIST_EACH(booking, &bookings)
        if (booking->end > window.start)
            *LIST_PUSH(session->scratch, &search.reserved) = as_booked(&search, booking);
    if (window.planned) {
        search.bank.planned_for = window.start;
        search.bank.coming = reserved_at(&search, window.start, NULL);
    }
    return search;
}

/* Whether a reserved manager is safe at its start, beside `guest` unless that is NULL. */
static bool stays_safe(const struct safety_search *search, const struct group *reserved,
                       const struct group *guest)
{
    struct session *session = search->attempt->session;
    struct arena_mark mark = arena_mark(session->scratch);
    int64_t start = number_max(reserved->start, search->window.start);
    struct bank bank = {session, .newcomer.group = reserved, .planned_for = start,
                        .coming = reserved_at(search, start, reserved)};
    if (guest)
        *LIST_PUSH(session->scratch, &bank.coming) = guest;
    bool safe = bank_is_safe(&bank, &reserved->holds);
    arena_rewind(session->scratch, mark);
    return safe;
}

static bool spares_reserved(struct safety_search *search, const struct holds *holds)
{
    struct group guest = *search->attempt->group;
    guest.holds = *holds;
    LIST_EACH(each, &search->reserved) {
        const struct group *reserved = *each;
        bool follows = reserved->start == TIME_NONE || reserved->start >= search->window.start;
        if (follows && !stays_safe(search, reserved, &guest) &&
            stays_safe(search, reserved, NULL)) {
            search->upset = reserved;
            return false;
        }
    }
    return true;
}

static bool is_safe(struct safety_search *search, const struct holds *holds)
{
    return bank_is_safe(&search->bank, holds) &&
           (search->window.kept || spares_reserved(search, holds));
}

/* FIT_NO if there is no placement in the scope, and FIT_UNKNOWN if the one found is not safe. */
static enum fit try_scope(struct safety_search *search, const struct scope *scope,
                          const struct request *request, struct holds *holds)
{
    struct matcher *matcher = matcher_prepare_quietly(scope, request);
    if (!matcher || matcher_place(matcher, &search->window, holds) != FIT_YES)
        return FIT_NO;
    return is_safe(search, holds) ? FIT_YES : FIT_UNKNOWN;
}

static struct node_rule rule_for_node(struct index *index, uint32_t id, struct arena *arena)
{
    uint32_t position = index_position(index, id);
    uint32_t rank = index_site(index, position)->rank;
    struct node_rule rule = {.code = reason_name(REASON_CONSTRAINT), .filter.kind = FILTER_RANK};
    if (index_survey(index)->can.ranked) {
        idset_append(&rule.filter.ranks, arena, rank, rank);
        return rule;
    }
    rule.filter = label_filter(LABEL_NAME, RELATION_IN, (struct strings){0});
    *LIST_PUSH(arena, &rule.filter.requirement.values) = index_name(index, position);
    return rule;
}

/* The request with one role for each hold, under the hold's number, that can go only there. */
static struct request pinned_to(const struct scope *scope, const struct request *request,
                                const struct holds *holds)
{
    struct request pinned = {.rules = request->rules};
    LIST_EACH(hold, holds) {
        LIST_EACH(role, &request->roles) {
            if (!text_equal(role->name, hold->role))
                continue;
            struct role piece = *role;
            piece.name = arena_format(scope->arena, "%td", hold - holds->items);
            piece.count = piece.min = hold->count;
            piece.locality = (struct locality){0};
            piece.rules.capacity = 0;
            *LIST_PUSH(scope->arena, &piece.rules) =
                rule_for_node(scope->index, hold->node, scope->arena);
            *LIST_PUSH(scope->arena, &pinned.roles) = piece;
        }
    }
    return pinned;
}

/* Tries the very places that it has in a placement together with its child chain. Once ordinary
 * jobs have ended those are free, which is why a sub-manager that was counted on can always start.
 */
static bool move_beside_child(struct safety_search *search, const struct request *request,
                              struct holds *holds)
{
    struct scope scope = search->attempt->scope;
    struct refusal unused;
    struct holds planned;
    if (scope.fixed || chain_fits(search->attempt->session, &scope, request, false, PLANE_LASTING,
                                  &planned, &unused) != FIT_YES)
        return false;
    if (request->shapes.count || planned.count > LIMIT_ROLES) {
        uint64_t *elsewhere = filter_every_node(scope.index, scope.arena);
        attempt_mark_nodes(scope.index, &planned, elsewhere, false);
        scope.avoid = elsewhere;
        return try_scope(search, &scope, request, holds) == FIT_YES;
    }
    struct request pinned = pinned_to(&scope, request, &planned);
    if (try_scope(search, &scope, &pinned, holds) != FIT_YES)
        return false;
    LIST_EACH(hold, holds)
        hold->role = planned.items[strtoul(hold->role, NULL, 10)].role;
    return true;
}

/* Tries the places that leave room for its own child, then other policies, then other nodes. */
static bool move_to_safety(struct safety_search *search, struct holds *holds)
{
    static const enum match_policy policies[] = {POLICY_PACK, POLICY_SPREAD, POLICY_HINODE};
    struct scope scope = search->attempt->scope;
    const struct request *request = chain_at_minimum(&search->attempt->group->request, scope.arena);
    if (move_beside_child(search, request, holds))
        return true;
    for (size_t i = 0;
         i < sizeof policies / sizeof *policies && !policy_takes_whole_nodes(scope.policy); i++) {
        scope.policy = policies[i];
        if (try_scope(search, &scope, request, holds) == FIT_YES)
            return true;
    }
    scope = search->attempt->scope;
    uint64_t *tried = ARENA_NEW(scope.arena, uint64_t, index_survey(scope.index)->node_blocks);
    scope.avoid = tried;
    enum fit fit = FIT_UNKNOWN;
    for (int turn = 0; turn < OTHER_PLACES && fit == FIT_UNKNOWN; turn++) {
        fit = try_scope(search, &scope, request, holds);
        attempt_mark_nodes(scope.index, &(struct holds){holds->items, holds->count > 0, 0}, tried,
                           true);
    }
    return fit == FIT_YES;
}

/* Whether the attempt's `holds` are safe, or it `may_move` and has moved to some that are. */
static bool place_safely(struct safety_search *search, bool may_move)
{
    struct attempt *attempt = search->attempt;
    struct arena *arena = attempt->session->scratch;
    if (is_safe(search, &attempt->holds))
        return true;
    if (!search->upset)
        attempt->refusal = bank_explain(&search->bank);
    if (may_move && (search->upset || !bank_lacks_slots(&search->bank)) &&
        move_to_safety(search, &attempt->holds))
        return true;
    if (search->upset)
        attempt->refusal = refusal_of(
            arena, (struct reason){.code = REASON_QUEUED, .key = search->upset->name},
            arena_format(arena,
                         "the manager %s is reserved, and could not start its child beside it",
                         search->upset->name));
    return false;
}

enum verdict family_gate_safety(struct attempt *attempt, enum verdict so_far)
{
    if (!attempt->group->request.children)
        return so_far;
    struct window window = attempt->window;
    /* If a safe place comes free once ordinary jobs end, it waits for room and not for managers. */
    window.plane = so_far == VERDICT_STARTS ? PLANE_NOW : PLANE_LASTING;
    struct safety_search search = begin_search(attempt, window);
    if (so_far != VERDICT_STARTS) {
        bool unsafe = matcher_place(attempt->matcher, &window, &attempt->holds) == FIT_YES &&
                      !place_safely(&search, true);
        return unsafe ? VERDICT_UNSAFE : VERDICT_NO_ROOM;
    }
    if (place_safely(&search, !attempt->pinned))
        return so_far;
    return search.upset ? VERDICT_RESERVED_AHEAD : VERDICT_UNSAFE;
}

static int64_t next_manager_end(const struct safety_search *search)
{
    struct session *session = search->attempt->session;
    struct ids running = ledger_running_managers(session->ledger, NULL, session->scratch);
    int64_t next = TIME_NEVER;
    LIST_EACH(id, &running) {
        int64_t end = ledger_listed_group(session->ledger, *id, session->scratch)->end;
        if (end > search->window.start)
            next = number_min(next, end);
    }
    LIST_EACH(reserved, &search->reserved)
        next = number_min(next, (*reserved)->end);
    return next;
}

/* A manager's end may make it safe, and any end may free a place that is. */
static int64_t next_chance(const struct safety_search *search)
{
    const struct attempt *attempt = search->attempt;
    if (attempt->pinned || attempt->refusals >= OTHER_STARTS)
        return TIME_NEVER;
    if (bank_lacks_slots(&search->bank))
        return next_manager_end(search);
    int64_t next =
        (attempt->refusals + 1) % STARTS_BETWEEN_SKIPS == 0 ? next_manager_end(search) : TIME_NEVER;
    return next != TIME_NEVER ? next
                              : timeline_next_end(attempt->scope.index, &search->window, NULL);
}

enum verdict family_gate_plan(struct attempt *attempt, enum verdict so_far)
{
    if (!attempt->group->request.children)
        return so_far;
    struct safety_search search = begin_search(attempt, attempt->window);
    if (place_safely(&search, !attempt->pinned))
        return so_far;
    attempt->later = next_chance(&search);
    return VERDICT_UNSAFE;
}

static struct user_totals nothing_running(void *context, const char *user,
                                          const struct queue *queue)
{
    (void)context;
    (void)user;
    (void)queue;
    return (struct user_totals){0};
}

enum verdict family_gate_child(struct attempt *attempt, enum verdict so_far)
{
    struct session *session = attempt->session;
    const struct request *request = &attempt->group->request;
    if (!request->children)
        return so_far;
    struct refusal refusal;
    struct reason reason;
    enum fit fit = FIT_NO;
    if (limits_have_room(ledger_config(session->ledger),
                         &(struct totals_source){nothing_running, NULL}, request->user, request,
                         true, &reason))
        fit = chain_fits(session, &attempt->scope, request, false, PLANE_IDLE, NULL, &refusal);
    else
        refusal = refusal_of(session->scratch, reason,
                             arena_format(session->scratch, "the limit %s is %lld", reason.key,
                                          (long long)reason.limit));
    if (fit != FIT_YES) {
        attempt->refusal = refusal;
        attempt->refusal.message =
            arena_format(session->scratch, "its child cannot run beside it: %s", refusal.message);
    }
    return verdict_of_fit(fit, VERDICT_NEVER);
}
