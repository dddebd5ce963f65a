#include "ops/policy/slots.h"

#include "ops/policy/limits.h"

/* One limit on the attempt's user. */
struct cap {
    const struct queue *queue;
    bool managers_only;
    int64_t limit;
};

struct caps {
    struct cap items[4];
    uint32_t count;
};

struct slot_change {
    int64_t time;
    int sign;
    uint64_t id;
};

struct slot_changes {
    LIST_OF(struct slot_change);
};

static void add_caps(struct caps *caps, const struct limits *limits, const struct queue *queue,
                     bool manager)
{
    if (limits->user_running)
        caps->items[caps->count++] = (struct cap){queue, false, limits->user_running};
    if (limits->user_managers && manager)
        caps->items[caps->count++] = (struct cap){queue, true, limits->user_managers};
}

static struct caps caps_on(const struct attempt *attempt)
{
    const struct config *config = ledger_config(attempt->session->ledger);
    const struct request *request = &attempt->group->request;
    const struct queue *queue = config_queue(config, request->queue);
    struct caps caps = {0};
    if (queue)
        add_caps(&caps, &queue->limits, queue, request->children != NULL);
    add_caps(&caps, &config->limits, NULL, request->children != NULL);
    return caps;
}

static int64_t running_under(const struct attempt *attempt, const struct cap *cap)
{
    struct user_totals totals =
        ledger_user_totals(attempt->session->ledger, attempt->group->request.user, cap->queue);
    return cap->managers_only ? totals.managers : totals.running;
}

static struct bookings booked_under(const struct attempt *attempt, const struct cap *cap,
                                    enum booked kind, int64_t before)
{
    struct booking_query query = {kind, attempt->group->request.user, cap->queue, .before = before};
    struct bookings bookings = attempt_bookings(attempt, query);
    uint32_t kept = 0;
    LIST_EACH(booking, &bookings)
        if (booking->manager || !cap->managers_only)
            bookings.items[kept++] = *booking;
    bookings.count = kept;
    return bookings;
}

/* Ends come first at one time. */
static int change_order(const void *left, const void *right)
{
    const struct slot_change *a = left;
    const struct slot_change *b = right;
    if (a->time != b->time)
        return NUMBER_ORDER(a->time, b->time);
    return a->sign != b->sign ? a->sign - b->sign : NUMBER_ORDER(a->id, b->id);
}

static struct slot_changes changes_under(const struct attempt *attempt, const struct cap *cap,
                                         const struct bookings *reserved)
{
    struct arena *arena = attempt->session->scratch;
    struct bookings running = booked_under(attempt, cap, BOOKED_ENDS, TIME_NEVER);
    struct slot_changes changes = {0};
    LIST_EACH(booking, &running)
        *LIST_PUSH(arena, &changes) = (struct slot_change){booking->end, -1, booking->id};
    LIST_EACH(booking, reserved) {
        *LIST_PUSH(arena, &changes) = (struct slot_change){booking->start, 1, booking->id};
        *LIST_PUSH(arena, &changes) = (struct slot_change){booking->end, -1, booking->id};
    }
    LIST_SORT(&changes, change_order);
    return changes;
}

/* The first start, from the window's, with a slot for the window's duration; or TIME_NEVER. Of the
 * reservations it knows those that start `before`. `owed` gets one that fills the limit, if any. */
static int64_t first_opening(const struct attempt *attempt, const struct cap *cap, int64_t before,
                             uint64_t *owed)
{
    const struct window *window = &attempt->window;
    struct bookings reserved = booked_under(attempt, cap, BOOKED_SLOTS, before);
    int64_t level = running_under(attempt, cap);
    if (level + reserved.count < cap->limit)
        return window->start;
    struct slot_changes changes = changes_under(attempt, cap, &reserved);
    int64_t duration = window->duration ? window->duration : TIME_NEVER;
    int64_t opening = level < cap->limit ? window->start : TIME_NEVER;
    LIST_EACH(change, &changes) {
        if (change->time >= number_add(opening, duration))
            break;
        level += change->sign;
        if (change->sign > 0 && level >= cap->limit && opening <= window->start)
            *owed = change->id;
        opening = level < cap->limit ? number_min(opening, number_max(change->time, window->start))
                                     : TIME_NEVER;
    }
    return opening;
}

static struct refusal explain(const struct attempt *attempt, const struct cap *cap, uint64_t owed)
{
    struct session *session = attempt->session;
    struct reason reason = {
        .code = REASON_LIMIT,
        .key = cap->managers_only ? "user_managers" : "user_running",
        .limit = cap->limit,
        .count = running_under(attempt, cap),
        .queue = cap->queue ? cap->queue->name : NULL,
    };
    const char *name = ledger_listed_group(session->ledger, owed, session->scratch)->name;
    *LIST_PUSH(session->scratch, &reason.groups) = name;
    struct refusal refusal =
        limits_refusal(&reason, attempt->group->request.user, session->scratch);
    refusal.message = arena_format(session->scratch,
                                   "%s, and %s is promised the last slot before this one would end",
                                   refusal.message, name);
    return refusal;
}

enum verdict slots_gate(struct attempt *attempt, enum verdict so_far)
{
    const struct window *window = &attempt->window;
    struct caps caps = caps_on(attempt);
    LIST_EACH(cap, &caps) {
        uint64_t owed = 0;
        struct arena_mark mark = arena_mark(attempt->session->scratch);
        bool seeks = window->planned && !window->kept;
        attempt->later =
            first_opening(attempt, cap, seeks ? TIME_NEVER : window_end(window), &owed);
        arena_rewind(attempt->session->scratch, mark);
        if (attempt->later == window->start)
            continue;
        if (owed && !window->planned)
            attempt->refusal = explain(attempt, cap, owed);
        return VERDICT_RESERVED_AHEAD;
    }
    return so_far;
}

enum verdict slots_gate_open(struct attempt *attempt, enum verdict so_far)
{
    struct caps caps = caps_on(attempt);
    LIST_EACH(cap, &caps) {
        int64_t taken = running_under(attempt, cap);
        struct bookings reserved = booked_under(attempt, cap, BOOKED_SLOTS, TIME_NEVER);
        LIST_EACH(booking, &reserved)
            taken += booking->start == TIME_NONE;
        if (taken >= cap->limit)
            return VERDICT_RESERVED_AHEAD;
    }
    return so_far;
}
