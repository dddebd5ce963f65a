/* Sparing a reserved group a turn that could change nothing.
 *
 * Under conservative every waiter has a turn in each walk, and nearly all stay as they are. Three
 * things show that without reading the group:
 *
 *   1. A search has found no earlier start for it, and no plan has gained room since.
 *   2. It is too far back to be moved up, and cannot start now: the sieve shows so, or one of its
 *      shape, and no longer, could not.
 *   3. Its reservation was good at a search, and the gaps still show no room before it.
 *
 * Each holds only for a group that waits for room and nothing else.
 */
#include "ops/queue/pass.h"

/* After so many dispatches with no gain, a search for each reservation is likely to pay. */
enum { CALM_DISPATCHES = 4 };

struct known_start {
    uint64_t gains;  /* the session's, at the search */
    uint64_t upsets; /* the memory's */
    int64_t earliest;
    bool is_reserved_then;
};

struct no_room {
    int64_t duration;        /* the shortest that does not fit now around the reservations */
    int64_t duration_at_all; /* and without them */
};

void spare_begin(struct pass *pass)
{
    struct plan_memory *memory = pass->memory;
    memory->calm = memory->gains == pass->session->gains ? memory->calm + 1 : 0;
    memory->upsets += !pass->session->plans_hold;
    memory->gains = pass->session->gains;
}

static bool waits_for_room_alone(const struct pass *pass, const struct waiter *waiter,
                                 const struct attempt *attempt)
{
    const struct request *request = &attempt->group->request;
    return queue_policy_of(pass->config, waiter->line) == QUEUE_CONSERVATIVE &&
           waiter->rank.ordinary && !config_limits_users(pass->config) && !request->children &&
           !request->window && request->begin <= pass->session->now && !request->debits.count &&
           !request->local_queue && !request->cluster_queue && !attempt->matcher->counts_peers &&
           !matcher_heeds_pods(attempt->matcher);
}

static const struct known_start *known_start_of(const struct pass *pass, uint64_t id)
{
    const struct known_start *known = map_find(&pass->memory->starts, id);
    return known && known->gains == pass->session->gains ? known : NULL;
}

static void note_start(struct pass *pass, uint64_t id, int64_t earliest, int64_t reserved_for)
{
    struct plan_memory *memory = pass->memory;
    struct known_start *known =
        slot_value(map_slot(&memory->starts, &memory->arena, id), &memory->arena, sizeof *known);
    *known = (struct known_start){pass->session->gains, memory->upsets, earliest,
                                  earliest == reserved_for};
}

static void search_start(struct pass *pass, struct attempt *attempt)
{
    const struct group *group = attempt->group;
    struct whatif whatif = whatif_begin(pass->session);
    whatif_free_room(&whatif, group);
    int64_t earliest = attempt_keeps(attempt, group->start, &group->holds)
                           ? attempt_plan(attempt, pass->session->now, group->start)
                           : TIME_NONE;
    whatif_undo(&whatif);
    note_start(pass, group->id, attempt->refusals ? TIME_NONE : earliest, group->start);
}

static uint64_t no_room_key(const struct pass *pass, const struct waiter *waiter)
{
    return hash_number(waiter->shape) + pass->session->gains;
}

static void note_no_room(struct pass *pass, const struct waiter *waiter, bool at_all)
{
    void **slot = map_slot(&pass->no_room, &pass->arena, no_room_key(pass, waiter));
    if (!*slot)
        *slot = arena_copy(&pass->arena, &(struct no_room){-1, -1}, sizeof(struct no_room));
    struct no_room *known = *slot;
    int64_t *duration = at_all ? &known->duration_at_all : &known->duration;
    if (*duration < 0 || waiter->duration < *duration)
        *duration = waiter->duration;
}

void spare_note(struct pass *pass, const struct waiter *waiter, struct attempt *attempt)
{
    if (!waits_for_room_alone(pass, waiter, attempt))
        return;
    int64_t start = ledger_reserved_start(pass->session->ledger, waiter);
    if (start <= pass->session->now)
        return;
    if (pass->tried == TRIED_ALL_STARTS) {
        if (attempt->refusals == 0)
            note_start(pass, waiter->rank.id, start, start);
        return;
    }
    if (!waiter->duration) /* no walk has given it, so it has no shape either */
        return;
    note_no_room(pass, waiter, pass->tried == TRIED_NOW_ALONE);
    if (pass->memory->calm >= CALM_DISPATCHES && !known_start_of(pass, waiter->rank.id))
        search_start(pass, attempt);
}

static bool shape_has_no_room(const struct pass *pass, const struct waiter *waiter, int64_t start)
{
    const struct no_room *known = map_find(&pass->no_room, no_room_key(pass, waiter));
    if (!known)
        return false;
    if (known->duration_at_all >= 0 && waiter->duration >= known->duration_at_all)
        return true;
    /* Its own reservation may be what is in the way, unless that begins after it would end. */
    return known->duration >= 0 && waiter->duration >= known->duration &&
           start >= number_add(pass->session->now, waiter->duration);
}

static bool is_still_earliest(struct pass *pass, const struct waiter *waiter, int64_t start)
{
    const struct known_start *known = map_find(&pass->memory->starts, waiter->rank.id);
    if (!known || !known->is_reserved_then || known->earliest != start ||
        known->upsets != pass->memory->upsets ||
        !sieve_finds_no_earlier(&pass->memory->sieve, pass->session, waiter, start))
        return false;
    note_start(pass, waiter->rank.id, start, start);
    return true;
}

bool spare_turn(struct pass *pass, const struct waiter *waiter, bool moves_up)
{
    const struct known_start *known = known_start_of(pass, waiter->rank.id);
    if (known)
        return known->earliest > pass->session->now && (known->is_reserved_then || !moves_up);
    if (!pass->plans_held || !pass->session->plans_hold || !waiter->rank.ordinary ||
        queue_policy_of(pass->config, waiter->line) != QUEUE_CONSERVATIVE)
        return false;
    int64_t start = mirror_start(pass->mirror, waiter);
    if (start <= pass->session->now)
        return false;
    if (!moves_up && pass->memory->calm < CALM_DISPATCHES && shape_has_no_room(pass, waiter, start))
        return true;
    return pass->waits_for_room_alone &&
           ((!moves_up &&
             sieve_holds_to_plan(&pass->memory->sieve, pass->session, waiter, start)) ||
            is_still_earliest(pass, waiter, start));
}
