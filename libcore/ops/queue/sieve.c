#include "ops/queue/sieve.h"

/* So many tries of one demand cost about as much as finding out how long its room lasts. */
enum { TRIES_BEFORE_LEASES = 4 };

/* What some nodes have of one demand. Each count comes with the moment of its taking. */
struct known_supply {
    struct supply_query query;
    uint64_t counted;
    int64_t now;
    bool is_whole; /* else that count stopped at enough */
    uint64_t counted_aside;
    int64_t aside;  /* on the nodes that the head has no use for */
    uint32_t tries; /* since it was counted, at the time `tried` */
    int64_t tried;
    struct leases leases; /* after TRIES_BEFORE_LEASES of those */
};

struct known_need {
    struct known_supply *supply;
    int64_t count;
};

struct known_shape {
    LIST_OF(struct known_need); /* none unless it is plain */
};

struct known_head {
    uint64_t moment; /* at which its start was read */
    int64_t start;
    bool is_surveyed; /* at that moment, and then: */
    int64_t spare;    /* how many of the useful nodes it can lose; INT64_MAX if that is not known */
    uint64_t *useful;
};

struct matcher *sieve_plain_matcher(struct session *session, const struct waiter *waiter)
{
    const struct config *config = ledger_config(session->ledger);
    const struct group *group =
        ledger_listed_request(session->ledger, waiter->rank.id, session->scratch);
    const struct request *request = &group->request;
    struct scope scope = attempt_scope(session, request, group->policy);
    bool plain = !request->children && !request->window && request->begin <= session->now &&
                 !request->debits.count && !request->local_queue && !request->cluster_queue &&
                 !request_counts_peers(request) &&
                 (scope.queue || !request->queue || !config->queues.count);
    LIST_EACH(role, &request->roles)
        plain = plain && !role->traits;
    return plain ? matcher_prepare_quietly(&scope, request) : NULL;
}

static struct known_supply *supply_of(struct sieve *sieve, struct index *index,
                                      const struct need *need)
{
    struct arena *arena = &sieve->arena;
    struct supply_query query = need_supply(need, TIME_NONE);
    uint64_t key = hash_number(need_hash(index, need) + (uint64_t)query.per_node);
    struct known_supply *supply =
        slot_value(map_slot(&sieve->supplies, arena, key), arena, sizeof *supply);
    if (supply->query.nodes)
        return supply;
    struct demand *demand = arena_copy(arena, &need->demand, sizeof *demand);
    demand->items = arena_copy(arena, demand->items, demand->count * sizeof *demand->items);
    query.demand = demand;
    query.nodes =
        arena_copy(arena, need->nodes, index_survey(index)->node_blocks * sizeof *need->nodes);
    supply->query = query;
    return supply;
}

static const struct known_shape *learn_shape(struct sieve *sieve, struct session *session,
                                             const struct waiter *waiter)
{
    struct known_shape *shape = ARENA_NEW(&sieve->arena, struct known_shape, 1);
    struct arena_mark mark = arena_mark(session->scratch);
    struct matcher *matcher = sieve_plain_matcher(session, waiter);
    struct needs needs = matcher ? matcher_needs(matcher) : (struct needs){0};
    LIST_EACH(need, &needs) {
        struct known_supply *supply = supply_of(sieve, ledger_index(session->ledger), need);
        *LIST_PUSH(&sieve->arena, shape) = (struct known_need){supply, need->count};
    }
    arena_rewind(session->scratch, mark);
    *map_slot(&sieve->shapes, &sieve->arena, waiter->shape) = shape;
    return shape;
}

static const struct known_shape *shape_of_waiter(struct sieve *sieve, struct session *session,
                                                 const struct waiter *waiter)
{
    const struct known_shape *shape = map_find(&sieve->shapes, waiter->shape);
    return shape ? shape : learn_shape(sieve, session, waiter);
}

static void survey_head(struct known_head *head, const struct known_shape *shape,
                        struct session *session)
{
    struct index *index = ledger_index(session->ledger);
    head->is_surveyed = true;
    head->spare = INT64_MAX;
    if (shape->count == 0 || !shape->items->supply->query.demand->vacant)
        return;
    struct supply_query query = shape->items->supply->query;
    query.time = head->start;
    head->spare = timeline_vacant_supply(index, &query, head->useful) - shape->items->count;
}

static int64_t count_aside(struct session *session, const struct known_supply *supply,
                           const struct known_head *head)
{
    struct index *index = ledger_index(session->ledger);
    uint32_t words = index_survey(index)->node_blocks;
    struct arena_mark mark = arena_mark(session->scratch);
    struct supply_query query = supply->query;
    uint64_t *nodes = arena_copy(session->scratch, query.nodes, words * sizeof *nodes);
    bitmap_remove(nodes, head->useful, words);
    query.nodes = nodes;
    int64_t count = supply_count(index, &query, INT64_MAX);
    arena_rewind(session->scratch, mark);
    return count;
}

static struct known_head *head_at(struct sieve *sieve, struct session *session,
                                  const struct waiter *reserved)
{
    struct known_head *head = slot_value(map_slot(&sieve->heads, &sieve->arena, reserved->line),
                                         &sieve->arena, sizeof *head);
    const uint64_t parts[] = {ledger_changes(session->ledger), (uint64_t)session->now,
                              reserved->rank.id};
    uint64_t moment = hash_bytes(parts, sizeof parts, 0);
    if (!head->useful)
        head->useful = filter_no_node(ledger_index(session->ledger), &sieve->arena);
    if (head->moment != moment) {
        int64_t start = ledger_reserved_start(session->ledger, reserved);
        *head = (struct known_head){
            moment, start == TIME_NONE ? TIME_NEVER : number_max(start, session->now),
            .useful = head->useful};
    }
    return head;
}

static bool falls_short(struct session *session, const struct known_shape *shape)
{
    uint64_t changes = ledger_changes(session->ledger) + 1;
    LIST_EACH(need, shape) {
        struct known_supply *supply = need->supply;
        if (supply->counted != changes) {
            supply->counted = changes;
            supply->now = supply->tries = 0;
            supply->is_whole = false;
        }
        if (supply->now < need->count && !supply->is_whole) {
            supply->now = gaps_supply(ledger_index(session->ledger), &supply->query, need->count);
            supply->is_whole = supply->now < need->count;
        }
        if (supply->now < need->count)
            return true;
    }
    return false;
}

bool sieve_rules_out(struct sieve *sieve, struct session *session, const struct waiter *head,
                     const struct waiter *waiter)
{
    const struct known_shape *shape = shape_of_waiter(sieve, session, waiter);
    if (shape->count == 0 || falls_short(session, shape))
        return shape->count > 0;
    struct known_head *known = head_at(sieve, session, head);
    if (known->start >= number_add(session->now, waiter->duration))
        return false;
    if (!known->is_surveyed)
        survey_head(known, shape_of_waiter(sieve, session, head), session);
    LIST_EACH(need, shape) {
        struct known_supply *supply = need->supply;
        int64_t spared = number_multiply(number_max(known->spare, 0), supply->query.per_node);
        if (spared >= need->count)
            continue;
        if (supply->counted_aside != known->moment)
            supply->aside = count_aside(session, supply, known);
        supply->counted_aside = known->moment;
        if (supply->aside < need->count - spared)
            return true;
    }
    return false;
}

/* NULL while they are not worth the work. */
static const struct leases *leases_of(struct sieve *sieve, struct session *session,
                                      struct known_supply *supply)
{
    supply->tries = supply->tried == session->now ? supply->tries + 1 : 1;
    supply->tried = session->now;
    if (supply->tries == TRIES_BEFORE_LEASES) {
        struct arena_mark mark = arena_mark(session->scratch);
        struct leases leases = sweep_leases(ledger_index(session->ledger), session->now,
                                            &supply->query, session->scratch);
        supply->leases.count = 0;
        LIST_EACH(lease, &leases)
            *LIST_PUSH(&sieve->arena, &supply->leases) = *lease;
        arena_rewind(session->scratch, mark);
    }
    return supply->tries >= TRIES_BEFORE_LEASES ? &supply->leases : NULL;
}

bool sieve_holds_to_plan(struct sieve *sieve, struct session *session, const struct waiter *waiter,
                         int64_t start)
{
    const struct known_shape *shape = shape_of_waiter(sieve, session, waiter);
    int64_t end = number_add(session->now, waiter->duration);
    if (falls_short(session, shape))
        return true;
    LIST_EACH(need, shape) {
        const struct leases *leases = leases_of(sieve, session, need->supply);
        if (!leases)
            continue;
        int64_t room = leases_until(leases, number_min(start, end));
        /* A node that stays vacant past the start is not one of those that it has reserved. */
        if (start < end && need->supply->query.demand->vacant)
            room -= leases_until(leases, start + 1) - leases_until(leases, end);
        if (room < need->count)
            return true;
    }
    return false;
}

bool sieve_finds_no_earlier(struct sieve *sieve, struct session *session,
                            const struct waiter *waiter, int64_t start)
{
    const struct known_shape *shape = shape_of_waiter(sieve, session, waiter);
    struct index *index = ledger_index(session->ledger);
    struct arena *arena = session->scratch;
    if (shape->count == 0)
        return false;
    struct arena_mark mark = arena_mark(arena);
    const struct group *group = ledger_listed_group(session->ledger, waiter->rank.id, arena);
    struct window window = {
        .now = session->now, .start = session->now, .duration = group_span(group)};
    uint64_t *own = filter_no_node(index, arena);
    attempt_mark_nodes(index, &group->holds, own, true);
    bool finds = true;
    LIST_EACH(need, shape)
        finds = finds && sweep_finds_earlier(index, &window, start - 1, &need->supply->query,
                                             need->count, own, arena);
    arena_rewind(arena, mark);
    return !finds;
}
