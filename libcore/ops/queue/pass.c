#include "ops/queue/pass.h"

/* Past this many walks, only a start or an earlier reservation brings another. */
enum { WALKS_FOR_PLANS = 32 };

static enum turn turn_of(enum verdict verdict)
{
    if (verdict == VERDICT_STARTS)
        return TURN_LEFT;
    if (waits_for_room(verdict))
        return TURN_NEEDS_ROOM;
    if (verdict == VERDICT_RESERVED_AHEAD)
        return TURN_NEEDS_TIME;
    return verdict == VERDICT_OVER_LIMIT ? TURN_LANE_WAITS : TURN_BLOCKS_NO_ONE;
}

static bool has_passed(const struct pass *pass)
{
    return pass->passed_any || pass->passed_spared;
}

static uint64_t hash_nodes(const struct holds *holds)
{
    uint64_t hash = 0;
    LIST_EACH(hold, holds)
        hash = hash_number(hash + hold->node) + hold->count;
    return hash;
}

static void touch(struct pass *pass, const struct group *group)
{
    if (pass->mirror)
        mirror_touch(pass->mirror, group->id);
}

struct before *pass_note(struct pass *pass, const struct group *group)
{
    void **slot = map_slot(&pass->noted, &pass->arena, group->id);
    touch(pass, group);
    if (!*slot) {
        struct before before = {group->id, group->status, group->start,
                                .nodes = hash_nodes(&group->holds)};
        *slot = arena_copy(&pass->arena, &before, sizeof before);
        *LIST_PUSH(&pass->arena, &pass->changes) = *slot;
    }
    return *slot;
}

void pass_lift(struct pass *pass, uint64_t id)
{
    struct session *session = pass->session;
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group = ledger_listed_group(session->ledger, id, session->scratch);
    pass_note(pass, group);
    life_unreserve(session, group);
    pass->failures = (struct map){0};
    arena_rewind(session->scratch, mark);
}

/* A reservation that is due keeps its start for as long as it has to wait. */
static void reserve(struct pass *pass, const struct group *group, int64_t start,
                    const struct holds *holds)
{
    const struct before *before = pass_note(pass, group);
    if (start == pass->session->now && before->start != TIME_NONE)
        start = number_min(start, before->start);
    life_reserve(pass->session, group, start, *holds);
    if (pass->memory && start == TIME_NONE)
        pass->memory->upsets++;
    pass->again |= pass->passed_swayed && start != TIME_NONE && pass->walks < WALKS_FOR_PLANS;
    pass->failures = (struct map){0};
}

/* For a group with no reservation in the index. */
static bool plan(struct pass *pass, struct attempt *attempt, int64_t from)
{
    int64_t start = attempt_plan(attempt, from, TIME_NEVER);
    if (start == TIME_NONE && !(attempt->group->queued && attempt_plan_open(attempt)))
        return false;
    reserve(pass, attempt->group, start, &attempt->holds);
    return true;
}

/* `old` is the reservation that it has just lost, which it gets back if it can; or NULL. */
static bool plan_pending(struct pass *pass, uint64_t id, int64_t from, const struct holds *old)
{
    struct session *session = pass->session;
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group = ledger_listed_group(session->ledger, id, session->scratch);
    struct attempt attempt;
    struct error error;
    bool planned =
        group->status == GROUP_PENDING && attempt_begin(&attempt, session, group, NULL, &error);
    if (planned && old && attempt_keeps(&attempt, from, old))
        reserve(pass, group, from, old);
    else
        planned = planned && plan(pass, &attempt, from);
    arena_rewind(session->scratch, mark);
    return planned;
}

bool pass_plan(struct pass *pass, uint64_t id, int64_t from)
{
    return plan_pending(pass, id, from, NULL);
}

static int start_order(const void *left, const void *right)
{
    const struct waiter *a = left;
    const struct waiter *b = right;
    if (a->start != b->start)
        return NUMBER_ORDER((uint64_t)a->start, (uint64_t)b->start); /* unknown ones last */
    return rank_precedes(&a->rank, &b->rank) ? -1 : 1;
}

void pass_repair(struct pass *pass)
{
    stalled_restore(pass);
    struct waiters reservations =
        ledger_reservations(pass->session->ledger, EVERY_LINE, NULL, UINT32_MAX, &pass->arena);
    pass->repaired = true;
    LIST_SORT(&reservations, start_order);
    struct holds *old = ARENA_NEW(&pass->arena, struct holds, reservations.count);
    for (uint32_t i = 0; i < reservations.count; i++) {
        uint64_t id = reservations.items[i].rank.id;
        old[i] = ledger_listed_group(pass->session->ledger, id, &pass->arena)->holds;
        pass_lift(pass, id);
    }
    for (uint32_t i = 0; i < reservations.count; i++)
        plan_pending(pass, reservations.items[i].rank.id, reservations.items[i].start, &old[i]);
    pass->again |= has_passed(pass);
}

void pass_start(struct pass *pass, const struct attempt *attempt)
{
    struct answer answer =
        answer_of_group(life_start(pass->session, attempt->group, attempt->holds, &pass->again));
    pass->again |= pass->passed_swayed;
    pass->started = true;
    touch(pass, attempt->group);
    if (pass->starts)
        report_answer(pass->session, &answer);
}

/* Asked before the dearer question of whether it fits around the other reservations. */
static bool has_no_room(struct attempt *attempt)
{
    struct window window = attempt_window(attempt);
    window.ignore_reservations = true;
    return matcher_fits(attempt->matcher, &window) == FIT_NO;
}

static bool may_use_its_nodes(struct attempt *attempt)
{
    struct window window = attempt_own_window(attempt, attempt->group->start);
    return matcher_allows(attempt->matcher, &window, &attempt->group->holds);
}

/* Its earliest start, which is no later than the one that it has; or TIME_NONE. */
static int64_t move_up(struct attempt *attempt)
{
    const struct group *group = attempt->group;
    int64_t now = attempt->session->now;
    int64_t latest = group->start == TIME_NONE ? TIME_NEVER : number_max(group->start, now);
    if (!attempt_keeps(attempt, group->start, &group->holds))
        return attempt_plan(attempt, now, latest);
    int64_t earlier = attempt_plan(attempt, now, latest - 1);
    if (earlier != TIME_NONE)
        return earlier;
    attempt->holds = group->holds;
    return latest;
}

/* Tries a reserved group as if it had no reservation. Gives its earliest start if it must wait.
 * A limit or a manager that holds it back now may be gone by then. */
static int64_t try_anew(struct attempt *attempt, bool replan, enum turn *turn)
{
    const struct group *group = attempt->group;
    bool due = group->start != TIME_NONE && group->start <= attempt->session->now;
    struct whatif whatif = whatif_begin(attempt->session);
    whatif_free_room(&whatif, group);
    *turn = turn_of(attempt_start(attempt, NULL));
    if (*turn != TURN_LEFT && due && attempt_start_as_reserved(attempt))
        *turn = TURN_LEFT;
    if (*turn != TURN_LEFT && *turn != TURN_NEEDS_ROOM)
        *turn = TURN_NEEDS_TIME;
    int64_t earliest = replan && *turn != TURN_LEFT ? move_up(attempt) : TIME_NONE;
    whatif_undo(&whatif);
    return earliest;
}

/* A reservation with no start waits for all that is on its nodes, timed reservations too. So it
 * must not keep those from starting. Gives `earliest` back if none is in the way. */
static int64_t try_under_open(struct attempt *attempt, int64_t earliest, enum turn *turn)
{
    struct session *session = attempt->session;
    struct map own = {0};
    LIST_EACH(hold, &attempt->group->holds)
        *map_slot(&own, session->scratch, hold->node) = hold;
    struct waiters reservations =
        ledger_reservations(session->ledger, EVERY_LINE, NULL, UINT32_MAX, session->scratch);
    struct whatif whatif = whatif_begin(session);
    bool freed = false;
    LIST_EACH(reservation, &reservations) {
        if (reservation->start != TIME_NONE)
            continue;
        const struct group *open =
            ledger_listed_group(session->ledger, reservation->rank.id, session->scratch);
        bool overlaps = matcher_heeds_pods(attempt->matcher);
        LIST_EACH(hold, &open->holds)
            overlaps |= map_find(&own, hold->node) != NULL;
        if (overlaps)
            whatif_free_room(&whatif, open);
        freed |= overlaps;
    }
    if (freed)
        earliest = try_anew(attempt, true, turn);
    whatif_undo(&whatif);
    return earliest;
}

bool pass_advance(struct pass *pass, struct attempt *attempt, bool replan, enum turn *turn)
{
    const struct group *group = attempt->group;
    int64_t reserved_for = number_max(group->start, pass->session->now);
    replan = replan || group->start <= pass->session->now || !may_use_its_nodes(attempt);
    pass->tried = replan ? TRIED_ALL_STARTS : TRIED_NOW;
    if (!replan && has_no_room(attempt)) {
        pass->tried = TRIED_NOW_ALONE;
        *turn = limits_room(pass->session, &group->request) ? TURN_NEEDS_ROOM : TURN_NEEDS_TIME;
        return true;
    }
    int64_t earliest = try_anew(attempt, replan, turn);
    bool displaced = earliest == TIME_NONE ||
                     (earliest == reserved_for && !life_same_holds(&group->holds, &attempt->holds));
    if (replan && *turn != TURN_LEFT && displaced && group->start != TIME_NONE) {
        stalled_restore(pass);
        earliest = try_under_open(attempt, earliest, turn);
    }
    if (*turn == TURN_LEFT) {
        uint64_t gains = pass->session->gains;
        pass_start(pass, attempt);
        pass->again |= gains == pass->session->gains ? pass->passed_any : has_passed(pass);
        pass->failures = (struct map){0};
        return true;
    }
    if (earliest == TIME_NONE)
        return group->start == TIME_NONE || !replan;
    /* The same start on other nodes is taken only once, so that the walks come to an end. */
    struct before *before = pass_note(pass, group);
    bool gains = earliest != reserved_for || group->start == TIME_NONE;
    if (gains || (!before->shifted && !life_same_holds(&group->holds, &attempt->holds))) {
        before->shifted |= !gains;
        pass->again |= has_passed(pass);
        reserve(pass, group, earliest, &attempt->holds);
    }
    return true;
}

static bool backfills(struct pass *pass, struct attempt *attempt)
{
    struct moved_heads moved = backfill_make_room(attempt);
    LIST_EACH(head, &moved)
        pass_note(pass, *head)->served = true;
    /* The nodes that a head has left may suit one that was passed over. */
    pass->again |= moved.count > 0 && has_passed(pass);
    return moved.count > 0;
}

enum turn pass_offer(struct pass *pass, struct attempt *attempt, uint64_t line)
{
    struct session *session = pass->session;
    struct rank rank = ledger_rank(session->ledger, attempt->group);
    struct waiters behind = {0};
    struct whatif whatif;
    stalled_before_offer(pass, line, &rank);
    if (line != LINE_UNQUEUED)
        behind = ledger_reservations(session->ledger, line, &rank, UINT32_MAX, session->scratch);
    if (behind.count)
        whatif = whatif_begin(session);
    LIST_EACH(reservation, &behind)
        pass_lift(pass, reservation->rank.id);
    pass->tried = TRIED_ALL_STARTS;
    bool blocks = queue_policy_of(pass->config, line) == QUEUE_FCFS;
    if (!attempt->lacks_room)
        backfill_screen(attempt);
    enum turn turn = turn_of(blocks ? attempt_as_head(attempt) : attempt_start(attempt, NULL));
    if (pass->starts && (turn == TURN_NEEDS_ROOM || turn == TURN_NEEDS_TIME) &&
        backfills(pass, attempt))
        turn = TURN_LEFT;
    if (turn == TURN_LEFT && !pass->starts)
        turn = TURN_NEEDS_ROOM; /* it has room now, which only a reservation keeps */
    if (turn == TURN_LEFT)
        pass_start(pass, attempt);
    bool may_reserve = turn == TURN_NEEDS_ROOM || turn == TURN_NEEDS_TIME;
    bool gained = turn == TURN_LEFT || (may_reserve && queue_owes_reservation(session, line) &&
                                        plan(pass, attempt, session->now));
    if (behind.count)
        whatif_end(&whatif, gained);
    pass->again |= behind.count && gained && has_passed(pass) && pass->walks < WALKS_FOR_PLANS;
    return turn;
}

/* A due reservation slides with the clock, into whatever was planned right after it. And one with
 * no start keeps every other off its nodes, even one that is ahead of it. */
void pass_clear_the_way(struct pass *pass, bool lift_open)
{
    const struct stalled *stalled = pass->memory ? &pass->memory->stalled : &(struct stalled){0};
    if (mirror_is_punctual(pass->mirror, pass->session->now, stalled->groups.count)) {
        stalled_lift(pass);
        return;
    }
    struct waiters reservations =
        ledger_reservations(pass->session->ledger, EVERY_LINE, NULL, UINT32_MAX, &pass->arena);
    bool late = false;
    LIST_EACH(reservation, &reservations)
        late |= reservation->start != TIME_NONE && reservation->start < pass->session->now;
    if (late && reservations.count > 1) {
        pass_repair(pass);
        reservations =
            ledger_reservations(pass->session->ledger, EVERY_LINE, NULL, UINT32_MAX, &pass->arena);
    }
    LIST_EACH(reservation, &reservations)
        if (lift_open && reservation->start == TIME_NONE &&
            !map_find(&stalled->ids, reservation->rank.id))
            pass_lift(pass, reservation->rank.id);
    stalled_lift(pass);
}

void pass_report_plans(struct pass *pass)
{
    struct session *session = pass->session;
    LIST_EACH(change, &pass->changes) {
        const struct before *before = *change;
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *group =
            ledger_listed_group(session->ledger, before->id, session->scratch);
        struct answer answer = answer_of_group(group);
        if (group->status != GROUP_ALLOCATED &&
            (group->status != before->status || group->start != before->start ||
             hash_nodes(&group->holds) != before->nodes))
            report_answer(session, &answer);
        arena_rewind(session->scratch, mark);
    }
}
