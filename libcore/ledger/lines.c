#include "ledger/lines.h"

#include "ledger/private.h"

/* TABLE_LINES:        line, lane, ordinary, demerit, id -> reserved, shape, duration, user
 * TABLE_RESERVATIONS: line, ordinary, demerit, id       -> start, lane, user
 * TABLE_PARKED:       id                                -> line, shape
 * TABLE_USERS:        line or EVERY_LINE, user          -> running, managers
 * Lines and reservations have the user only under fair share. */

/* In TABLE_META, from a change of the nodes until the waiters have been looked at. */
#define REVIEW_KEY ((struct slice){"review", 6})

struct lane {
    struct waiter next;
    struct scan scan;
    uint32_t counter;
};

struct line_walk {
    struct arena *arena;
    struct heap lanes;
    struct lane *current; /* taken off the heap */
};

uint64_t line_of_queue(const struct config *config, const struct queue *queue)
{
    queue = config_real_queue(config, queue);
    return queue ? LINE_FIRST_QUEUE + (uint64_t)(queue - config->queues.items) : LINE_UNNAMED;
}

uint64_t line_of(const struct config *config, const struct group *group)
{
    return group->queued ? line_of_queue(config, config_queue(config, group->request.queue))
                         : LINE_UNQUEUED;
}

const struct queue *line_queue(const struct config *config, uint64_t line)
{
    return line >= LINE_FIRST_QUEUE ? &config->queues.items[line - LINE_FIRST_QUEUE] : NULL;
}

static uint64_t lane_of(const struct config *config, const struct group *group)
{
    uint64_t parent = group->goes_first ? group->parent : 0;
    uint64_t lane = parent << 1 | (group->request.children != NULL);
    bool by_user = config_limits_users(config) || config->priority.fair_share;
    return by_user ? hash_string(group->request.user, lane) : lane;
}

uint64_t shape_of(const struct request *request)
{
    struct request shape = {
        .queue = request->queue,
        .roles = request->roles,
        .min_total = request->min_total,
        .within = request->within,
        .begin = request->begin,
        .window = request->window,
        .shapes = request->shapes,
        .rules = request->rules,
        .children = request->children,
        .debits = request->debits,
        .local_queue = request->local_queue,
        .cluster_queue = request->cluster_queue,
        .user = request->children ? request->user : NULL,
    };
    return codec_hash(&schema_request, &shape);
}

struct user_totals ledger_user_totals(struct ledger *ledger, const char *user,
                                      const struct queue *queue)
{
    uint64_t line = queue ? line_of_queue(&ledger->config, queue) : EVERY_LINE;
    struct slice value = store_get(ledger->store, TABLE_USERS, NUMBERS(line, hash_string(user, 0)));
    return (struct user_totals){(int64_t)number_at(value, 0), (int64_t)number_at(value, 1)};
}

static void count_user(struct ledger *ledger, const struct request *request,
                       const struct queue *queue, int sign)
{
    uint64_t line = queue ? line_of_queue(&ledger->config, queue) : EVERY_LINE;
    struct user_totals totals = ledger_user_totals(ledger, request->user, queue);
    totals.running += sign;
    totals.managers += request->children ? sign : 0;
    ledger_derive(ledger, TABLE_USERS, NUMBERS(line, hash_string(request->user, 0)),
                  NUMBERS((uint64_t)totals.running, (uint64_t)totals.managers),
                  totals.running > 0 ? 1 : -1);
}

static bool has_dependency(struct ledger *ledger, const struct group *group)
{
    struct scan scan;
    if (group->request.after.count == 0)
        return false;
    store_scan(ledger->store, TABLE_DEPENDENCIES, NUMBERS(group->id), sizeof group->id, &scan);
    return scan_next(&scan);
}

/* Of a value that ends with the user. */
static struct slice as_stored(const struct config *config, struct slice value)
{
    value.size -= config->priority.fair_share ? 0 : sizeof(uint64_t);
    return value;
}

void lines_count_group(struct ledger *ledger, const struct group *group, int sign)
{
    const struct config *config = &ledger->config;
    if (group->status == GROUP_ALLOCATED) {
        if (!config_limits_users(config))
            return;
        const struct queue *queue = config_queue(config, group->request.queue);
        count_user(ledger, &group->request, NULL, sign);
        if (queue)
            count_user(ledger, &group->request, queue, sign);
        return;
    }
    if (has_dependency(ledger, group))
        return;
    uint64_t line = line_of(config, group);
    uint64_t lane = lane_of(config, group);
    struct rank rank = ranks_stored(ledger, group);
    uint64_t user = config->priority.fair_share ? user_number(group->request.user) : 0;
    bool reserved = group->status == GROUP_RESERVED;
    int64_t span = group_span(group);
    uint64_t shape = sign > 0 ? hash_number(shape_of(&group->request) + group->policy) : 0;
    if (group->parked && !reserved) {
        ledger_derive(ledger, TABLE_PARKED, NUMBERS(group->id), NUMBERS(line, shape), sign);
        return;
    }
    ledger_derive(
        ledger, TABLE_LINES, NUMBERS(line, lane, rank.ordinary, rank.demerit, rank.id),
        as_stored(config, NUMBERS(reserved, shape, (uint64_t)(span ? span : TIME_NEVER), user)),
        sign);
    if (reserved)
        ledger_derive(ledger, TABLE_RESERVATIONS,
                      NUMBERS(line, rank.ordinary, rank.demerit, rank.id),
                      as_stored(config, NUMBERS((uint64_t)group->start, lane, user)), sign);
}

bool ledger_has_waiters(struct ledger *ledger)
{
    return store_count(ledger->store, TABLE_LINES) > 0;
}

static bool has_pending(struct ledger *ledger)
{
    return ledger_has_waiters(ledger) || store_count(ledger->store, TABLE_PARKED) > 0 ||
           store_count(ledger->store, TABLE_DEPENDENCIES) > 0;
}

void lines_note_new_nodes(struct ledger *ledger)
{
    if (has_pending(ledger))
        store_put(ledger->store, TABLE_META, REVIEW_KEY, NUMBERS(1));
}

bool ledger_take_review(struct ledger *ledger)
{
    if (!has_pending(ledger) || !store_get(ledger->store, TABLE_META, REVIEW_KEY).data)
        return false;
    store_delete(ledger->store, TABLE_META, REVIEW_KEY);
    return true;
}

struct waiters ledger_parked(struct ledger *ledger, struct arena *arena)
{
    struct waiters parked = {0};
    struct scan scan;
    store_scan(ledger->store, TABLE_PARKED, NOTHING, 0, &scan);
    while (scan_next(&scan))
        *LIST_PUSH(arena, &parked) = (struct waiter){.line = number_at(scan.value, 0),
                                                     .rank.id = number_at(scan.key, 0),
                                                     .shape = number_at(scan.value, 1)};
    return parked;
}

static struct rank rank_at(struct slice key, size_t first, uint64_t penalty)
{
    return (struct rank){number_at(key, first) != 0, number_at(key, first + 1),
                         number_at(key, first + 2), penalty};
}

static bool advance(struct lane *lane)
{
    if (!scan_next(&lane->scan))
        return false;
    struct slice key = lane->scan.key;
    struct slice value = lane->scan.value;
    lane->next = (struct waiter){
        .line = number_at(key, 0),
        .lane = number_at(key, 1),
        .rank = rank_at(key, 2, lane->next.rank.penalty),
        .reserved = number_at(value, 0) != 0,
        .shape = number_at(value, 1),
        .duration = (int64_t)number_at(value, 2),
    };
    return true;
}

static bool lane_precedes(const void *a, const void *b)
{
    return rank_precedes(&((const struct lane *)a)->next.rank,
                         &((const struct lane *)b)->next.rank);
}

struct line_walk *ledger_walk_lines(struct ledger *ledger, uint64_t line, struct arena *arena)
{
    struct line_walk *walk = ARENA_NEW(arena, struct line_walk, 1);
    walk->lanes.precedes = lane_precedes;
    size_t prefix = line == EVERY_LINE ? 0 : sizeof line;
    struct scan seek;
    store_scan(ledger->store, TABLE_LINES, NUMBERS(prefix ? line : 0), prefix, &seek);
    while (scan_next(&seek)) {
        uint64_t found_line = number_at(seek.key, 0);
        uint64_t found_lane = number_at(seek.key, 1);
        struct lane *lane = ARENA_NEW(arena, struct lane, 1);
        store_scan(ledger->store, TABLE_LINES, NUMBERS(found_line, found_lane), 2 * sizeof line,
                   &lane->scan);
        lane->next.rank.penalty = ranks_penalty(ledger, number_at(seek.value, 3));
        if (advance(lane))
            heap_push(&walk->lanes, arena, lane);
        store_scan(ledger->store, TABLE_LINES, NUMBERS(found_line, found_lane, UINT64_MAX), prefix,
                   &seek);
    }
    walk->arena = arena;
    return walk;
}

/* The heap never grows past its first size here, so the caller may rewind its arena meanwhile. */
const struct waiter *line_walk_next(struct line_walk *walk)
{
    if (walk->current && advance(walk->current))
        heap_push(&walk->lanes, walk->arena, walk->current);
    walk->current = heap_pop(&walk->lanes);
    return walk->current ? &walk->current->next : NULL;
}

void line_walk_drop_lane(struct line_walk *walk)
{
    walk->current = NULL;
}

uint32_t *line_walk_lane_counter(struct line_walk *walk)
{
    return &walk->current->counter;
}

bool ledger_lane_has_ahead(struct ledger *ledger, const struct waiter *waiter,
                           const struct rank *rank, uint32_t count)
{
    struct scan scan;
    store_scan(ledger->store, TABLE_LINES, NOTHING, 0, &scan);
    if (waiter->rank.penalty != rank->penalty || !scan_next(&scan) ||
        number_at(scan.key, 0) != waiter->line || number_at(scan.key, 1) != waiter->lane ||
        number_at(scan.key, 2) != rank->ordinary)
        return false;
    uint64_t ahead = store_count(ledger->store, TABLE_LINES);
    store_scan(ledger->store, TABLE_LINES,
               NUMBERS(waiter->line, waiter->lane, rank->ordinary, rank->demerit, rank->id), 0,
               &scan);
    /* Past so many behind, reading those ahead is less work. */
    for (uint32_t behind = 0; scan_next(&scan); behind++, ahead--)
        if (behind == count / 8 || number_at(scan.key, 0) != waiter->line ||
            number_at(scan.key, 1) != waiter->lane)
            return false;
    return ahead >= count;
}

struct waiters ledger_reservations(struct ledger *ledger, uint64_t line, const struct rank *behind,
                                   uint32_t most, struct arena *arena)
{
    struct waiters reservations = {0};
    if (store_count(ledger->store, TABLE_RESERVATIONS) == 0)
        return reservations;
    struct scan scan;
    /* Under fair share, one that is stored ahead may rank behind. */
    struct rank from = behind && !ledger->config.priority.fair_share
                           ? (struct rank){behind->ordinary, behind->demerit, UINT64_MAX, 0}
                           : (struct rank){0};
    store_scan(ledger->store, TABLE_RESERVATIONS,
               NUMBERS(line == EVERY_LINE ? 0 : line, from.ordinary, from.demerit, from.id),
               line == EVERY_LINE ? 0 : sizeof line, &scan);
    uint64_t user = 0;
    uint64_t penalty = 0;
    while (reservations.count < most && scan_next(&scan)) {
        if (number_at(scan.value, 2) != user) {
            user = number_at(scan.value, 2);
            penalty = ranks_penalty(ledger, user);
        }
        struct rank rank = rank_at(scan.key, 1, penalty);
        if (behind && !rank_outranks(behind, &rank))
            continue;
        *LIST_PUSH(arena, &reservations) = (struct waiter){
            .line = number_at(scan.key, 0),
            .lane = number_at(scan.value, 1),
            .rank = rank,
            .reserved = true,
            .start = (int64_t)number_at(scan.value, 0),
        };
    }
    return reservations;
}

static struct slice reservation_of(struct ledger *ledger, const struct waiter *waiter)
{
    const struct rank *rank = &waiter->rank;
    if (store_count(ledger->store, TABLE_RESERVATIONS) == 0)
        return (struct slice){0};
    return store_get(ledger->store, TABLE_RESERVATIONS,
                     NUMBERS(waiter->line, rank->ordinary, rank->demerit, rank->id));
}

bool ledger_is_reserved(struct ledger *ledger, const struct waiter *waiter)
{
    return reservation_of(ledger, waiter).data != NULL;
}

int64_t ledger_reserved_start(struct ledger *ledger, const struct waiter *waiter)
{
    struct slice value = reservation_of(ledger, waiter);
    return value.data ? (int64_t)number_at(value, 0) : TIME_NONE;
}
