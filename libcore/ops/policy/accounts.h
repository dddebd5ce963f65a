/* The quotas that one request meets, and how much of each is in use. */
#ifndef OPS_POLICY_ACCOUNTS_H
#define OPS_POLICY_ACCOUNTS_H

#include "ops/group/group.h"

/* How deep queues and cohorts may nest. Parents that form a cycle end there. */
enum { QUEUE_DEPTH_MOST = 64 };

struct accounts {
    struct ledger *ledger;
    struct arena *arena;
    const struct quotas *input; /* these prevail over the stored ones; may be NULL */
    enum charged upto;
};

/* `namespace` is "" for queues and cohorts. */
struct quotas accounts_quotas(const struct accounts *accounts, const char *kind,
                              const char *namespace);
/* NULL if `name` is, or if the list has no such quota. */
const struct quota *quota_named(const struct quotas *quotas, const char *name);

/* A number for each ceiling. A Volcano queue is charged for those below it too. */
int64_t *accounts_charged(const struct accounts *accounts, const struct quota *quota);
/* The same with what is unseen. */
int64_t *accounts_used(const struct accounts *accounts, const struct quota *quota);

/* How far a request is over one ceiling. */
struct excess {
    const struct quota *quota; /* NULL if it is over none */
    const struct ceiling *ceiling;
    int64_t needed;
    int64_t left;
    bool of_whole; /* `left` is all that it could ever have */
};

struct refusal excess_refusal(const struct excess *excess, struct arena *arena);
struct refusal closed_refusal(const struct quota *quota, struct arena *arena);

#endif
