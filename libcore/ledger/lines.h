/* The groups that wait, in the order to serve them, and what each user has running.
 *
 * Each queue has a line, and reservations made by --reserve have one more. A
 * line is stored as lanes: groups that one cause would hold back together, such
 * as one user's under a limit or fair share, or one parent's children. A walk merges the lanes
 * and can drop one whole, so a blocked lane costs the same however long it is.
 * A pending group that is parked is in no line, and costs a walk nothing.
 */
#ifndef LEDGER_LINES_H
#define LEDGER_LINES_H

#include "ledger/ranks.h"

/* Lines are numbered: these two, and then the configuration's queues in order. */
enum { LINE_UNQUEUED, LINE_UNNAMED, LINE_FIRST_QUEUE };

struct waiter {
    uint64_t line;
    uint64_t lane;
    struct rank rank;
    bool reserved;
    int64_t start;    /* of a reservation, as ledger_reservations() gives it */
    uint64_t shape;   /* equal for requests that differ in nothing that placing reads but time */
    int64_t duration; /* of the hold that it needs; TIME_NEVER for no limit */
};

struct waiters {
    LIST_OF(struct waiter);
};

uint64_t line_of(const struct config *config, const struct group *group);
uint64_t line_of_queue(const struct config *config, const struct queue *queue);
/* NULL for the first two lines. */
const struct queue *line_queue(const struct config *config, uint64_t line);
uint64_t shape_of(const struct request *request);

bool ledger_has_waiters(struct ledger *ledger);

/* True once after the nodes, the drains or the configuration may have changed under any waiter. */
bool ledger_take_review(struct ledger *ledger);
/* They have only a line, an id and a shape. */
struct waiters ledger_parked(struct ledger *ledger, struct arena *arena);

struct line_walk;

#define EVERY_LINE UINT64_MAX

/* A walk survives writes, but may then give a waiter as it was: read its group before acting. */
struct line_walk *ledger_walk_lines(struct ledger *ledger, uint64_t line, struct arena *arena);
/* NULL at the end. Valid until the next call. */
const struct waiter *line_walk_next(struct line_walk *walk);
/* Passes over the rest of the lane of the waiter last given. */
void line_walk_drop_lane(struct line_walk *walk);
/* The caller's own counter for that lane, 0 at first. */
uint32_t *line_walk_lane_counter(struct line_walk *walk);

/* Whether `count` in the waiter's lane precede a rank that the waiter precedes. It tells without
 * reading them, and so says no unless that lane is the only one of all lines. */
bool ledger_lane_has_ahead(struct ledger *ledger, const struct waiter *waiter,
                           const struct rank *rank, uint32_t count);

/* At most `most` of the reserved groups of a line, in their stored order; only those that `behind`
 * outranks, unless that is NULL. They have no `shape` or `duration`. */
struct waiters ledger_reservations(struct ledger *ledger, uint64_t line, const struct rank *behind,
                                   uint32_t most, struct arena *arena);

bool ledger_is_reserved(struct ledger *ledger, const struct waiter *waiter);
/* TIME_NONE if it has no reservation, or one with no start. */
int64_t ledger_reserved_start(struct ledger *ledger, const struct waiter *waiter);

struct user_totals {
    int64_t running;
    int64_t managers;
};

/* In one queue, or in all if that is NULL. Kept only where the configuration limits users. */
struct user_totals ledger_user_totals(struct ledger *ledger, const char *user,
                                      const struct queue *queue);

#endif
