#include "ops/queue/mirror.h"

struct mirrored_waiter {
    struct waiter waiter; /* with the `start` of its reservation */
    bool touched;         /* since it was read */
    struct mirrored_waiter *next;
};

struct mirrored_lane {
    struct mirrored_waiter *first;
    struct mirrored_waiter **link; /* to the next that is to be read, or copied */
    struct waiter given;           /* as it was when the walk came to it */
    uint32_t counter;
};

static void forget(struct mirror *mirror)
{
    arena_reset(&mirror->arena);
    *mirror = (struct mirror){mirror->arena, .ledger = mirror->ledger};
}

static struct mirrored_lane *lane_for(struct mirror *mirror, struct map *lanes,
                                      const struct waiter *waiter)
{
    const uint64_t key[] = {waiter->line, waiter->lane};
    struct mirrored_lane *lane = slot_value(map_slot_bytes(lanes, &mirror->arena, key, sizeof key),
                                            &mirror->arena, sizeof *lane);
    if (!lane->link) {
        lane->link = &lane->first;
        *LIST_PUSH(&mirror->arena, &mirror->lanes) = lane;
    }
    return lane;
}

static void copy_lines(struct mirror *mirror)
{
    struct map lanes = {0};
    struct line_walk *walk = ledger_walk_lines(mirror->ledger, EVERY_LINE, &mirror->arena);
    for (const struct waiter *waiter; (waiter = line_walk_next(walk));) {
        if (!waiter->rank.ordinary) {
            forget(mirror);
            return;
        }
        struct mirrored_lane *lane = lane_for(mirror, &lanes, waiter);
        struct mirrored_waiter *copy = ARENA_NEW(&mirror->arena, struct mirrored_waiter, 1);
        *copy = (struct mirrored_waiter){*waiter, .touched = waiter->reserved};
        *lane->link = copy;
        lane->link = &copy->next;
        *map_slot(&mirror->by_id, &mirror->arena, waiter->rank.id) = copy;
    }
    mirror->is_copied = true;
}

/* The waiter at a link, once those that have left the line are cut out; or NULL. */
static struct mirrored_waiter *settle(struct mirror *mirror, struct mirrored_waiter **link)
{
    for (struct mirrored_waiter *copy; (copy = *link) && copy->touched;) {
        struct waiter *waiter = &copy->waiter;
        copy->touched = false;
        waiter->start = ledger_reserved_start(mirror->ledger, waiter);
        waiter->reserved = waiter->start != TIME_NONE || ledger_is_reserved(mirror->ledger, waiter);
        if (waiter->reserved)
            break;
        struct arena_mark mark = arena_mark(&mirror->arena);
        const struct group *group = ledger_group(mirror->ledger, waiter->rank.id, &mirror->arena);
        if (!group || group->status != GROUP_PENDING || group->parked)
            *link = copy->next;
        arena_rewind(&mirror->arena, mark);
    }
    return *link;
}

void mirror_review(struct mirror *mirror, struct ledger *ledger)
{
    struct store *store = ledger_store(ledger);
    uint64_t waiting = store_count(store, TABLE_LINES);
    mirror->ledger = ledger;
    /* Between dispatches a group joins its line when its last dependency ends, and none leaves. */
    if (mirror->is_copied && mirror->count != waiting)
        forget(mirror);
    if (!mirror->is_copied && mirror->read > waiting && store_count(store, TABLE_CHILDREN) == 0 &&
        !ledger_config(ledger)->priority.fair_share)
        copy_lines(mirror);
}

void mirror_close(struct mirror *mirror)
{
    if (mirror->is_copied)
        mirror->count = store_count(ledger_store(mirror->ledger), TABLE_LINES);
}

void mirror_touch(struct mirror *mirror, uint64_t id)
{
    struct mirrored_waiter *copy = map_find(&mirror->by_id, id);
    if (copy)
        copy->touched = true;
}

static bool advance(struct mirror *mirror, struct mirrored_lane *lane)
{
    struct mirrored_waiter *copy = *lane->link;
    if (copy && copy->touched)
        copy = settle(mirror, lane->link);
    if (!copy)
        return false;
    lane->given = copy->waiter;
    lane->link = &copy->next;
    return true;
}

static bool lane_precedes(const void *a, const void *b)
{
    return rank_precedes(&((const struct mirrored_lane *)a)->given.rank,
                         &((const struct mirrored_lane *)b)->given.rank);
}

struct mirror_walk mirror_walk(struct mirror *mirror, struct ledger *ledger, struct arena *arena)
{
    if (!mirror || !mirror->is_copied)
        return (struct mirror_walk){mirror, .stored = ledger_walk_lines(ledger, EVERY_LINE, arena)};
    struct mirror_walk walk = {mirror, .arena = arena, .lanes.precedes = lane_precedes};
    LIST_EACH(each, &mirror->lanes) {
        struct mirrored_lane *lane = *each;
        lane->link = &lane->first;
        lane->counter = 0;
        if (advance(mirror, lane))
            heap_push(&walk.lanes, arena, lane);
    }
    return walk;
}

const struct waiter *mirror_next(struct mirror_walk *walk)
{
    if (walk->stored) {
        if (walk->mirror)
            walk->mirror->read++;
        return line_walk_next(walk->stored);
    }
    if (walk->current && advance(walk->mirror, walk->current)) {
        if (walk->lanes.count == 0)
            return &walk->current->given;
        heap_push(&walk->lanes, walk->arena, walk->current);
    }
    walk->current = heap_pop(&walk->lanes);
    return walk->current ? &walk->current->given : NULL;
}

void mirror_drop_lane(struct mirror_walk *walk)
{
    if (walk->stored)
        line_walk_drop_lane(walk->stored);
    walk->current = NULL;
}

uint32_t *mirror_lane_counter(struct mirror_walk *walk)
{
    return walk->stored ? line_walk_lane_counter(walk->stored) : &walk->current->counter;
}

/* The only lane's waiter was read just now. Another may have been changed since. */
int64_t mirror_start(const struct mirror *mirror, const struct waiter *waiter)
{
    if (mirror->is_copied && mirror->lanes.count == 1)
        return waiter->start;
    return ledger_reserved_start(mirror->ledger, waiter);
}

bool mirror_is_punctual(struct mirror *mirror, int64_t now, uint32_t open)
{
    if (!mirror || !mirror->is_copied)
        return false;
    uint64_t unseen = store_count(ledger_store(mirror->ledger), TABLE_RESERVATIONS);
    LIST_EACH(lane, &mirror->lanes) {
        for (struct mirrored_waiter *copy = settle(mirror, &(*lane)->first);
             unseen > 0 && copy && copy->waiter.reserved; copy = settle(mirror, &copy->next)) {
            if (copy->waiter.start < now && (copy->waiter.start != TIME_NONE || open-- == 0))
                return false;
            unseen--;
        }
    }
    return unseen == 0;
}
