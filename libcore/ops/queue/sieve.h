/* Showing by counts alone, with no group read, that a waiter cannot start now.
 *
 * A shape is prepared once, and only its needs are kept. Many shapes need the same of the same
 * nodes, so one count serves them all until the ledger changes. It has no room if:
 *
 *   1. what is free now falls short of a need;
 *   2. it would still run when a head starts, the head needs its nodes vacant, and it cannot do
 *      with the nodes that are of no use to the head and those that the head can spare; or
 *   3. it is reserved, and too little of what is free lasts until its end or its own reservation.
 *
 * Six nodes will be vacant when a head of five starts, and all others are full until after. Then a
 * long job of two nodes has no room, though the cores that will be free may be enough for both.
 */
#ifndef OPS_QUEUE_SIEVE_H
#define OPS_QUEUE_SIEVE_H

#include "ops/policy/policy.h"

/* It starts zeroed; free its arena. The nodes must stay as they are while it is in use. */
struct sieve {
    struct arena arena;
    struct map shapes;
    struct map supplies;
    struct map heads; /* by line */
};

/* The matcher of a request that only room, its user's limits and an expiration can hold back; or
 * NULL for any other. It lives in the session's scratch arena. */
struct matcher *sieve_plain_matcher(struct session *session, const struct waiter *waiter);

/* `head` is reserved, in the waiter's line and ahead of it. True only for such a request. */
bool sieve_rules_out(struct sieve *sieve, struct session *session, const struct waiter *head,
                     const struct waiter *waiter);
/* The same for one that is reserved for `start`, which is after now. */
bool sieve_holds_to_plan(struct sieve *sieve, struct session *session, const struct waiter *waiter,
                         int64_t start);
/* Whether it can have no earlier start either, by the gaps and with its reservation left in place.
 */
bool sieve_finds_no_earlier(struct sieve *sieve, struct session *session,
                            const struct waiter *waiter, int64_t start);

#endif
