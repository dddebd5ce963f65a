/* The queue policies.
 *
 * One walk serves every line in order of rank. Each waiter is tried now; if it
 * cannot start it blocks its line (fcfs) or may get a reservation (the head
 * under easy, each one under conservative).
 */

#include "ops/queue/pass.h"

/* Moving a reservation up costs a search past all those before it. So only this many of a line
 * are moved; the others keep their start until they come to the front, unless they can start now.
 */
enum { MOVED_UP = 32 };

struct failure {
    int64_t duration; /* the shortest that failed */
    enum turn turn;
};

static bool keeps_reservation(struct pass *pass, uint64_t line)
{
    enum queue_policy policy = queue_policy_of(pass->config, line);
    return policy == QUEUE_CONSERVATIVE || (policy == QUEUE_EASY && !pass->lines[line].has_head);
}

/* A newcomer may be the peer that it lacks, or steer it to a safe place. Or it may take the last
 * slot of a head's user, and so open the line. */
static bool is_swayed(const struct pass *pass, const struct waiter *waiter,
                      const struct request *request)
{
    return request_counts_peers(request) || request->children ||
           (queue_policy_of(pass->config, waiter->line) == QUEUE_FCFS &&
            config_limits_users(pass->config));
}

static bool moves_up(const struct pass *pass, const struct waiter *waiter)
{
    return pass->lines[waiter->line].reserved < MOVED_UP;
}

static enum turn offer(struct pass *pass, struct attempt *attempt, const struct waiter *waiter)
{
    uint64_t upsets = pass->memory ? pass->memory->upsets : 0;
    enum turn turn = pass_offer(pass, attempt, waiter->line);
    if (turn == TURN_NEEDS_ROOM && pass->memory && pass->memory->upsets != upsets)
        stalled_adopt(pass, waiter);
    return turn;
}

/* `reserved` tells whether it has a reservation afterwards. */
static enum turn serve(struct pass *pass, const struct waiter *waiter, bool *reserved)
{
    struct session *session = pass->session;
    const struct group *group =
        ledger_listed_group(session->ledger, waiter->rank.id, session->scratch);
    struct attempt attempt;
    struct error error;
    enum turn turn = TURN_BLOCKS_NO_ONE;
    if (group->status == GROUP_ALLOCATED)
        return TURN_LEFT;
    if (first_lapses(session, group)) {
        pass->again = true; /* its turn comes further back */
        return TURN_LEFT;
    }
    /* Managers change where a reservation with no start is put. */
    if (group->request.children && pass->memory) {
        stalled_restore(pass);
        pass->memory->stalled.is_allowed = false;
    }
    if (group->status == GROUP_RESERVED) {
        pass_note(pass, group)->served = true;
        if (!keeps_reservation(pass, waiter->line))
            group = life_unreserve(session, group);
    }
    bool queue_known = !pass->config->queues.count || !group->request.queue ||
                       config_queue(pass->config, group->request.queue);
    if (!queue_known && pass->starts && pass->walks == 1)
        report_warning(session, "%s cannot start: the configuration no longer has its queue %s",
                       group->name, group->request.queue);
    if (!queue_known || !attempt_begin(&attempt, session, group, NULL, &error)) {
        if (group->status == GROUP_RESERVED)
            pass_lift(pass, group->id);
        return turn;
    }
    if (group->status == GROUP_PENDING) {
        attempt.lacks_room = pass->ruled_out;
        turn = offer(pass, &attempt, waiter);
    } else if (!pass_advance(pass, &attempt, moves_up(pass, waiter), &turn)) {
        if (pass->repaired)
            pass_lift(pass, group->id);
        else
            pass_repair(pass);
        return serve(pass, waiter, reserved);
    }
    *reserved = turn != TURN_LEFT && ledger_is_reserved(session->ledger, waiter);
    if (*reserved)
        pass_note(pass, group)->served = true;
    if (*reserved && turn == TURN_NEEDS_ROOM && pass->memory)
        spare_note(pass, waiter, &attempt);
    pass->lines[waiter->line].reserved += *reserved;
    pass->passed_any |= *reserved && pass->starts;
    pass->passed_swayed |= turn != TURN_LEFT && is_swayed(pass, waiter, &group->request);
    return turn;
}

static uint64_t failure_key(const struct waiter *waiter, bool for_its_lane)
{
    uint64_t key = hash_number(waiter->shape) + waiter->rank.ordinary;
    return for_its_lane ? hash_number(key + hash_number(waiter->lane + 1)) : key;
}

/* Where the slots of its user may be why it got nothing, that tells nothing of other users. */
static void remember_failure(struct pass *pass, const struct waiter *waiter, enum turn turn)
{
    bool for_its_lane =
        config_limits_users(pass->config) &&
        (turn == TURN_NEEDS_TIME || queue_owes_reservation(pass->session, waiter->line));
    void **slot = map_slot(&pass->failures, &pass->arena, failure_key(waiter, for_its_lane));
    struct failure *failure = slot_value(slot, &pass->arena, sizeof *failure);
    *failure = (struct failure){waiter->duration, turn};
}

/* Room only shrinks as a walk goes on, so what failed for one duration fails for any longer. */
static const struct failure *known_failure(const struct pass *pass, const struct waiter *waiter)
{
    for (int for_its_lane = 0; for_its_lane < 2 && !waiter->reserved; for_its_lane++) {
        const struct failure *failure =
            map_find(&pass->failures, failure_key(waiter, for_its_lane));
        if (failure && waiter->duration >= failure->duration)
            return failure;
    }
    return NULL;
}

/* Spares a wide head the reading of all its holds. */
static bool head_stays(struct pass *pass, const struct waiter *waiter, enum turn *turn)
{
    bool within_limits;
    if (!waiter->reserved || !pass->plans_held ||
        queue_policy_of(pass->config, waiter->line) != QUEUE_EASY ||
        pass->lines[waiter->line].has_head ||
        !backfill_head_stays(pass->session, waiter, &within_limits))
        return false;
    *map_slot(&pass->stayed, &pass->arena, waiter->rank.id) = pass;
    pass->lines[waiter->line].reserved++;
    pass->passed_any = true;
    *turn = within_limits ? TURN_NEEDS_ROOM : TURN_NEEDS_TIME;
    return true;
}

static bool is_ruled_out(struct pass *pass, const struct waiter *waiter)
{
    const struct waiter *head = &pass->lines[waiter->line].head;
    return pass->memory && head->rank.id && !waiter->reserved && waiter->rank.ordinary &&
           pass->session->plans_hold &&
           sieve_rules_out(&pass->memory->sieve, pass->session, head, waiter);
}

static enum turn pass_over(struct pass *pass, const struct waiter *waiter)
{
    pass->lines[waiter->line].reserved++;
    pass->passed_spared = true;
    *LIST_PUSH(&pass->arena, &pass->spared) = waiter->rank.id;
    return TURN_NEEDS_ROOM;
}

static enum turn judge(struct pass *pass, const struct waiter *waiter, bool *reserved)
{
    if (stalled_turn(pass, waiter)) {
        *reserved = true;
        return pass_over(pass, waiter);
    }
    const struct failure *failure = known_failure(pass, waiter);
    if (failure)
        return failure->turn;
    *reserved =
        waiter->reserved && !pass->starts && ledger_is_reserved(pass->session->ledger, waiter);
    if (*reserved)
        return TURN_NEEDS_ROOM;
    *reserved =
        waiter->reserved && pass->memory && spare_turn(pass, waiter, moves_up(pass, waiter));
    if (*reserved)
        return pass_over(pass, waiter);
    struct arena_mark mark = arena_mark(pass->session->scratch);
    enum turn turn = TURN_NEEDS_ROOM;
    *reserved = head_stays(pass, waiter, &turn);
    pass->ruled_out = is_ruled_out(pass, waiter);
    if (!*reserved && !(pass->ruled_out && pass->waits_for_room_alone))
        turn = serve(pass, waiter, reserved);
    pass->ruled_out = false;
    arena_rewind(pass->session->scratch, mark);
    if (!*reserved && turn != TURN_LEFT && turn != TURN_LANE_WAITS)
        remember_failure(pass, waiter, turn);
    return turn;
}

/* False when the rest of the waiter's lane need not be looked at. */
static bool take_turn(struct pass *pass, const struct waiter *waiter, uint32_t *lane_count)
{
    struct line_progress *line = &pass->lines[waiter->line];
    enum queue_policy policy = queue_policy_of(pass->config, waiter->line);
    uint32_t depth = waiter->line == LINE_UNQUEUED ? UINT32_MAX : queue_depth(pass->config);
    if (waiter->rank.ordinary && (line->blocked || line->examined >= depth))
        return false;
    if (!pass->starts && (policy == QUEUE_FCFS || line->has_head || waiter->line == LINE_UNQUEUED))
        return false;
    bool reserved = false;
    enum turn turn = judge(pass, waiter, &reserved);
    if (turn == TURN_LANE_WAITS)
        return waiter->line == LINE_UNQUEUED;
    if (policy == QUEUE_EASY && waiter->reserved && !reserved && line->passed && !line->has_head)
        line->has_head = pass_plan(pass, line->passed, pass->session->now);
    if (turn == TURN_LEFT)
        return true;
    if (turn == TURN_NEEDS_ROOM || turn == TURN_NEEDS_TIME) {
        if (reserved && policy == QUEUE_EASY) {
            line->has_head = true;
            line->head = *waiter;
        }
        pass->passed_any |= !reserved;
        if (!reserved && !line->passed)
            line->passed = waiter->rank.id;
    }
    if (turn == TURN_NEEDS_ROOM) {
        line->examined += waiter->rank.ordinary;
        line->blocked = policy == QUEUE_FCFS;
        if (line->blocked)
            return false;
    }
    return ++*lane_count < depth;
}

static void walk_lines(struct pass *pass)
{
    pass->lines = ARENA_NEW(&pass->arena, struct line_progress,
                            LINE_FIRST_QUEUE + pass->config->queues.count);
    pass->failures = (struct map){0};
    pass->passed_any = false;
    pass->passed_spared = false;
    pass->passed_swayed = false;
    pass->walks++;
    stalled_begin_turns(pass);
    pass->gains = pass->session->gains;
    struct mirror_walk walk = mirror_walk(pass->mirror, pass->session->ledger, &pass->arena);
    for (const struct waiter *waiter; (waiter = mirror_next(&walk));)
        if (!take_turn(pass, waiter, mirror_lane_counter(&walk)))
            mirror_drop_lane(&walk);
}

/* Whether the walk has come to every reservation. With no gain, none that it passed has gone. */
static bool saw_all_reservations(const struct pass *pass)
{
    uint64_t seen = 0;
    for (uint64_t line = 0; line < LINE_FIRST_QUEUE + pass->config->queues.count; line++)
        seen += pass->lines[line].reserved;
    return pass->gains == pass->session->gains &&
           seen == store_count(ledger_store(pass->session->ledger), TABLE_RESERVATIONS);
}

/* Reservations in lanes that the walk dropped must still start, or be given up. */
static void serve_stragglers(struct pass *pass)
{
    if (saw_all_reservations(pass))
        return;
    LIST_EACH(id, &pass->spared)
        *map_slot(&pass->stayed, &pass->arena, *id) = pass;
    pass->spared.count = 0;
    struct waiters reservations =
        ledger_reservations(pass->session->ledger, EVERY_LINE, NULL, UINT32_MAX, &pass->arena);
    LIST_EACH(reservation, &reservations) {
        const struct before *before = map_find(&pass->noted, reservation->rank.id);
        if ((before && (before->served || before->status == GROUP_PENDING)) ||
            map_find(&pass->stayed, reservation->rank.id))
            continue;
        struct arena_mark mark = arena_mark(pass->session->scratch);
        bool reserved = false;
        stalled_begin_turns(pass);
        serve(pass, reservation, &reserved);
        pass->again |= !reserved;
        arena_rewind(pass->session->scratch, mark);
    }
}

/* Fair share reorders users as time goes by, and a plan that was made in the old order would keep
 * it. Under easy the new head takes over in its turn. */
static void lift_outdated_plans(struct pass *pass)
{
    const struct config *config = pass->config;
    if (!config->priority.fair_share)
        return;
    for (uint64_t line = LINE_UNNAMED; line < LINE_FIRST_QUEUE + config->queues.count; line++) {
        struct waiters reserved =
            ledger_reservations(pass->session->ledger, line, NULL, UINT32_MAX, &pass->arena);
        bool mixed = false;
        LIST_EACH(waiter, &reserved)
            mixed |= waiter->rank.penalty != reserved.items->rank.penalty;
        for (uint32_t i = 0; mixed && i < reserved.count; i++)
            pass_lift(pass, reserved.items[i].rank.id);
    }
}

static struct pass begin_pass(struct session *session, bool starts)
{
    queue_review_parking(session);
    return (struct pass){
        .session = session, .config = ledger_config(session->ledger), .starts = starts};
}

static void end_pass(struct pass *pass)
{
    pass->session->reservations = (struct reservations_known){.all_made = true};
    arena_free(&pass->arena);
}

static void recall(struct pass *pass, struct plan_memory *memory)
{
    struct ledger *ledger = pass->session->ledger;
    pass->memory = memory;
    pass->mirror = &memory->mirror;
    pass->waits_for_room_alone = !config_limits_users(pass->config) &&
                                 windows_expiration(ledger_index(ledger)) == TIME_NEVER;
    mirror_review(pass->mirror, ledger);
    spare_begin(pass);
}

void plan_memory_free(struct plan_memory *memory)
{
    arena_free(&memory->arena);
    arena_free(&memory->mirror.arena);
    arena_free(&memory->sieve.arena);
    arena_free(&memory->stalled.arena);
}

void dispatch_again(struct session *session, struct plan_memory *memory)
{
    struct pass pass = begin_pass(session, true);
    pass.plans_held = session->plans_hold;
    session->plans_hold = true;
    if (ledger_has_waiters(session->ledger)) {
        if (memory)
            recall(&pass, memory);
        lift_outdated_plans(&pass);
        do {
            if (pass.walks == 0 || pass.started)
                pass_clear_the_way(&pass, true);
            pass.again = false;
            pass.started = false;
            walk_lines(&pass);
            serve_stragglers(&pass);
        } while (pass.again);
        pass_report_plans(&pass);
        if (memory)
            mirror_close(&memory->mirror);
    }
    end_pass(&pass);
}

void dispatch(struct session *session)
{
    struct plan_memory memory = {0};
    dispatch_again(session, &memory);
    plan_memory_free(&memory);
}

void dispatch_make_reservations(struct session *session)
{
    if (session->reservations.all_made)
        return;
    struct pass pass = begin_pass(session, false);
    if (ledger_has_waiters(session->ledger))
        walk_lines(&pass);
    end_pass(&pass);
}

void dispatch_retry(struct session *session, uint64_t id)
{
    struct pass pass = begin_pass(session, false);
    pass_clear_the_way(&pass, false);
    const struct group *group = ledger_listed_group(session->ledger, id, session->scratch);
    struct attempt attempt;
    struct error error;
    enum turn turn;
    if (first_lapses(session, group))
        group = ledger_listed_group(session->ledger, id, session->scratch);
    if (attempt_begin(&attempt, session, group, NULL, &error)) {
        if (group->status == GROUP_RESERVED && !pass_advance(&pass, &attempt, true, &turn))
            pass_repair(&pass);
        else if (group->status == GROUP_PENDING && !group->queued &&
                 attempt_start(&attempt, NULL) == VERDICT_STARTS)
            pass_start(&pass, &attempt);
    }
    arena_free(&pass.arena);
}

static bool dispatch_once(struct session *session, void *context, struct error *error)
{
    (void)context;
    (void)error;
    dispatch(session);
    return true;
}

bool ops_dispatch(const struct command *command, struct error *error)
{
    return command_transact(command, ACCESS_WRITE, dispatch_once, NULL, error);
}
