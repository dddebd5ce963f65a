/* From the weights to a rank. */
#include "ledger/private.h"

/* A point of priority has so many parts, so that each second of age adds a whole number of them. */
#define PARTS ((int64_t)PRIORITY_AGE_UNIT)
/* In parts, and with all that the weights add, this stays inside 64 bits. */
#define OWN_PRIORITY_MOST INT64_C(1000000000000)

/* In TABLE_USERS, whose other keys are longer. */
#define CLUSTER_SIZE_KEY NUMBERS(0)

void ledger_set_time(struct ledger *ledger, int64_t now)
{
    ledger->now = now;
}

void ranks_measure_cluster(struct ledger *ledger, const struct nodes *nodes)
{
    uint64_t count = 0;
    int64_t cpu = 0;
    if (!ledger->config.priority.size)
        return;
    LIST_EACH(node, nodes) {
        count += !node->gone && !node->domain;
        cpu = number_add(cpu, node->gone ? 0 : amounts_get(&node->capacity, RESOURCE_CPU));
    }
    store_put(ledger->store, TABLE_USERS, CLUSTER_SIZE_KEY, NUMBERS(count, (uint64_t)cpu));
}

static double share_of(int64_t part, uint64_t whole)
{
    return whole == 0 ? 0 : (uint64_t)part >= whole ? 1 : (double)part / (double)whole;
}

static int64_t size_parts(struct ledger *ledger, const struct request *request)
{
    int64_t weight = ledger->config.priority.size;
    if (!weight)
        return 0;
    struct slice cluster = store_get(ledger->store, TABLE_USERS, CLUSTER_SIZE_KEY);
    struct request_size size = request_size(request);
    double of_nodes = share_of(size.whole_nodes, number_at(cluster, 0));
    double of_cpu = share_of(size.cpu, number_at(cluster, 1));
    return (int64_t)((double)(weight * PARTS) * (of_nodes > of_cpu ? of_nodes : of_cpu));
}

/* As it would have been at the time 0, for a user with no use. */
static int64_t stored_parts(struct ledger *ledger, const struct group *group)
{
    const struct request *request = &group->request;
    int64_t own = number_max(number_min(request->priority, OWN_PRIORITY_MOST), -OWN_PRIORITY_MOST);
    int64_t eligible =
        number_max(group->submitted, request->begin == TIME_NEVER ? 0 : request->begin);
    return own * PARTS + size_parts(ledger, request) -
           ledger->config.priority.age * number_min(eligible, LIMIT_SECONDS);
}

struct rank ranks_stored(struct ledger *ledger, const struct group *group)
{
    int64_t merit = config_weighs_priority(&ledger->config) ? stored_parts(ledger, group)
                                                            : group->request.priority;
    return (struct rank){!group->goes_first, (uint64_t)INT64_MAX - (uint64_t)merit, group->id, 0};
}

uint64_t ranks_penalty(struct ledger *ledger, uint64_t user)
{
    int64_t weight = ledger->config.priority.fair_share;
    return weight ? (uint64_t)((double)(weight * PARTS) * accounts_share(ledger, user)) : 0;
}

struct rank ledger_rank(struct ledger *ledger, const struct group *group)
{
    struct rank rank = ranks_stored(ledger, group);
    if (ledger->config.priority.fair_share)
        rank.penalty = ranks_penalty(ledger, user_number(group->request.user));
    return rank;
}

bool rank_outranks(const struct rank *a, const struct rank *b)
{
    return a->ordinary != b->ordinary ? b->ordinary
                                      : a->demerit + a->penalty < b->demerit + b->penalty;
}

bool rank_precedes(const struct rank *a, const struct rank *b)
{
    return rank_outranks(a, b) || (!rank_outranks(b, a) && a->id < b->id);
}

int64_t ledger_weighted_priority(struct ledger *ledger, const struct group *group)
{
    const struct priority_weights *weights = &ledger->config.priority;
    int64_t parts = stored_parts(ledger, group) +
                    weights->age * number_min(ledger->now, LIMIT_SECONDS) +
                    weights->fair_share * PARTS -
                    (int64_t)ranks_penalty(ledger, user_number(group->request.user));
    return parts / PARTS * 1000 + (parts % PARTS * 1000 + (parts < 0 ? -PARTS : PARTS) / 2) / PARTS;
}
