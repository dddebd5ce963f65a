/* When groups hold what is not room: a slot under a limit, a manager's safety, a count of peers.
 *
 * Only groups that such a rule concerns are listed, so that others pay nothing.
 */
#ifndef LEDGER_BOOKINGS_H
#define LEDGER_BOOKINGS_H

#include "model/model.h"

struct ledger;

struct booking {
    uint64_t id;
    int64_t start; /* TIME_NONE if it is not known. One that is due starts now, and ends later */
    int64_t end;
    bool manager;
};

struct bookings {
    LIST_OF(struct booking);
};

enum booked {
    BOOKED_MANAGERS, /* the reserved managers */
    BOOKED_TIED,     /* the reserved groups with affinity or spread */
    BOOKED_SLOTS,    /* one user's reserved groups that a limit counts */
    BOOKED_ENDS,     /* and those that run and have an end */
};

struct booking_query {
    enum booked kind;
    const char *user;          /* for the last two kinds */
    const struct queue *queue; /* whose limits; NULL for the cluster's */
    int64_t now;
    int64_t before; /* only those that start before this */
};

/* In order of start. */
struct bookings ledger_bookings(struct ledger *ledger, const struct booking_query *query,
                                struct arena *arena);

#endif
