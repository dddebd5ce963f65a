/* What is charged to each account of model/quota.h: a derived table, like the index.
 *
 * Each pod counts once. A bound one counts by its record, one that waits by a fact, and a member
 * that has no pod yet by its group's hold. So a hold is not charged while a pod waits to fill it.
 */
#ifndef LEDGER_CHARGES_H
#define LEDGER_CHARGES_H

#include "model/model.h"

struct ledger;

/* The sum of many amounts must come apart again exactly, so it cannot saturate. */
typedef __int128 charge_sum __attribute__((aligned(8))); /* as an arena aligns */

static inline int64_t charge_clamped(charge_sum sum)
{
    return sum < 0 ? 0 : sum > INT64_MAX ? INT64_MAX : (int64_t)sum;
}

struct bill_entry {
    uint64_t measure;
    charge_sum value;
};

struct bill_row {
    uint64_t account;
    struct charge_class class;
    LIST_OF(struct bill_entry);
};

/* Charges that are being added up. A zeroed one but for `arena` is empty. */
struct bill {
    struct arena *arena;
    struct map rows;
};

/* Like members of one group. */
struct pod_lot {
    const char *namespace; /* NULL for members that are no pods */
    const struct amounts *requests;
    const struct charge *charge; /* may be NULL */
    int64_t count;
    int64_t made; /* of them, those whose pods exist, and wait */
};

struct pod_lots {
    LIST_OF(struct pod_lot);
};

struct pod_lot lot_of_role(const struct role *role, int64_t count);
/* Charges the namespace for the members that are not made, and Volcano's queue for all. */
void bill_add_lot(struct bill *bill, const struct pod_lot *lot);
void bill_add_finished(struct bill *bill, const struct pod *like, int64_t count);
void bill_add_debit(struct bill *bill, const struct debit *debit);
/* Adds to a number for each ceiling of the quota what the bill charges to `account`. */
void bill_against(const struct bill *bill, const struct quota *quota, uint64_t account,
                  int64_t *sums);

/* Sets `made` by the unbound pods of the request's workloads. */
void ledger_count_made(struct ledger *ledger, const struct request *request, struct pod_lots *lots);
/* Whether the object exists, or a group is charged for it. */
bool ledger_has_debit(struct ledger *ledger, const struct debit *debit);
/* What Kueue has reserved for the request's workloads. */
struct debits ledger_admitted(struct ledger *ledger, const struct request *request,
                              struct arena *arena);
/* What a job's pods tell beyond that, which may as well be another workload's. */
struct debits ledger_doubtful(struct ledger *ledger, const struct request *request,
                              struct arena *arena);
/* Keeps that charged in a what-if that is about to drop the workloads' facts. */
void ledger_charge_doubtful(struct ledger *ledger, const struct request *request);

enum charged {
    CHARGED_SHOWN,    /* for what snapshots have shown, which a quota's status has too */
    CHARGED_HELD,     /* and for what running groups hold beyond that */
    CHARGED_RESERVED, /* and for reservations */
};

/* Adds to a number for each ceiling of the quota what is charged to `account`, `upto` included. */
void ledger_charged(struct ledger *ledger, const struct quota *quota, uint64_t account,
                    enum charged upto, int64_t *sums);
/* Counts a group in or out. Writing a group does that, so this is for what-ifs. */
void ledger_charge_group(struct ledger *ledger, const struct group *group, int sign);

/* The stored quotas of a kind, in a namespace or under "". They are shared until facts change. */
const struct quotas *ledger_quotas(struct ledger *ledger, const char *kind, const char *namespace);

/* The facts of a workload's unbound pods, and of what Kueue has reserved for it. */
struct facts ledger_charged_facts(struct ledger *ledger, const struct workload_ref *workload,
                                  struct arena *arena);
/* Deletes stored facts of those two kinds, and keeps the charges in step. */
void ledger_drop_charged_facts(struct ledger *ledger, const struct facts *facts);

#endif
