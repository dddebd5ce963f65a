/* The order of waiting groups, and the accounts of use that fair share goes by.
 *
 * A weighted priority changes with the clock, and yet no waiter is ever written again for it. All
 * waiters age at one rate, so the time of submission orders them for good. It goes into the stored
 * key, with the size and the request's own priority. Fair share is the same for all of one user's
 * groups, which are one lane; so it is added as a walk merges the lanes.
 */
#ifndef LEDGER_RANKS_H
#define LEDGER_RANKS_H

#include "model/model.h"

struct ledger;

/* Lower goes first: the children of running parents, then by priority, then by id. */
struct rank {
    bool ordinary;
    uint64_t demerit; /* the part of the priority that is stored */
    uint64_t id;
    uint64_t penalty; /* for its user's share of recent use; it adds to the demerit */
};

/* The time at which ranks are taken and accounts are charged. */
void ledger_set_time(struct ledger *ledger, int64_t now);

struct rank ledger_rank(struct ledger *ledger, const struct group *group);
/* Whether `a` goes first; and whether it does by more than its id. */
bool rank_precedes(const struct rank *a, const struct rank *b);
bool rank_outranks(const struct rank *a, const struct rank *b);
/* The request's own priority with what the weights add, in thousandths. */
int64_t ledger_weighted_priority(struct ledger *ledger, const struct group *group);

/* In millicores. A node that is held whole counts whole. */
int64_t ledger_held_cpu(struct ledger *ledger, const struct holds *holds);

/* These three do nothing without a weight for fair share, but that the last drops all accounts. */

/* Follows a change of a group. Either may be NULL. */
void ledger_charge(struct ledger *ledger, const struct group *old, const struct group *next);
/* For a group that was running before the state knew of it. */
void ledger_charge_arrears(struct ledger *ledger, const struct group *group);
/* After the nodes or the configuration have changed: counts afresh what each user holds. */
void ledger_settle_accounts(struct ledger *ledger);

void ledger_put_account(struct ledger *ledger, const struct account *account);

#endif
