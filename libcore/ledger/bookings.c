#include "ledger/bookings.h"

#include "ledger/private.h"

/* TABLE_BOOKINGS: kind, line or EVERY_LINE, user, start + 1, id -> end, manager */

static uint64_t line_for(const struct ledger *ledger, const struct queue *queue)
{
    return queue ? line_of_queue(&ledger->config, queue) : EVERY_LINE;
}

static void book(struct ledger *ledger, enum booked kind, const struct queue *queue,
                 const char *user, const struct group *group, int sign)
{
    ledger_derive(ledger, TABLE_BOOKINGS,
                  NUMBERS(kind, line_for(ledger, queue), hash_string(user, 0),
                          (uint64_t)group->start + 1, group->id),
                  NUMBERS((uint64_t)group->end, group->request.children != NULL), sign);
}

static void book_slot(struct ledger *ledger, const struct queue *queue, const struct group *group,
                      int sign)
{
    const struct limits *limits = queue ? &queue->limits : &ledger->config.limits;
    if (limits_count_group(limits, group->request.children != NULL))
        book(ledger, group->status == GROUP_RESERVED ? BOOKED_SLOTS : BOOKED_ENDS, queue,
             group->request.user, group, sign);
}

void bookings_count_group(struct ledger *ledger, const struct group *group, int sign)
{
    bool reserved = group->status == GROUP_RESERVED;
    if (!reserved && group->end == TIME_NEVER)
        return;
    if (config_limits_users(&ledger->config)) {
        const struct queue *queue = config_queue(&ledger->config, group->request.queue);
        book_slot(ledger, NULL, group, sign);
        if (queue)
            book_slot(ledger, queue, group, sign);
    }
    if (reserved && group->request.children)
        book(ledger, BOOKED_MANAGERS, NULL, NULL, group, sign);
    if (reserved && request_counts_peers(&group->request))
        book(ledger, BOOKED_TIED, NULL, NULL, group, sign);
}

struct bookings ledger_bookings(struct ledger *ledger, const struct booking_query *query,
                                struct arena *arena)
{
    struct bookings bookings = {0};
    if (store_count(ledger->store, TABLE_BOOKINGS) == 0)
        return bookings;
    struct scan scan;
    store_scan(ledger->store, TABLE_BOOKINGS,
               NUMBERS(query->kind, line_for(ledger, query->queue), hash_string(query->user, 0)),
               3 * sizeof(uint64_t), &scan);
    while (scan_next(&scan)) {
        struct booking booking = {number_at(scan.key, 4), (int64_t)(number_at(scan.key, 3) - 1),
                                  (int64_t)number_at(scan.value, 0), number_at(scan.value, 1) != 0};
        if (booking.start >= query->before)
            break;
        if (query->kind != BOOKED_ENDS && booking.start != TIME_NONE &&
            booking.start < query->now) {
            booking.end = number_add(booking.end, query->now - booking.start);
            booking.start = query->now;
        }
        *LIST_PUSH(arena, &bookings) = booking;
    }
    return bookings;
}
