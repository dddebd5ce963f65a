/* The pods of each node, by rising priority: a derived table, for drains and preemption.
 *
 * A key is the node, the priority and the pod's own key. No node has the id 0, so under that stands
 * how many pods there are of each priority.
 */
#include "ledger/private.h"

/* Keys sort as unsigned numbers. */
#define SIGN_BIT (UINT64_C(1) << 63)

struct resident resident_of(const struct pod *pod)
{
    int64_t priority = pod->traits->constraints ? pod->traits->priority : PRIORITY_UNKNOWN;
    return (struct resident){pod->node, (uint64_t)priority ^ SIGN_BIT,
                             workload_hash(&pod->workload), hash_string(pod->name, 0)};
}

static void count_priority(struct ledger *ledger, uint64_t priority, int64_t change)
{
    struct slice key = NUMBERS(0, priority);
    uint64_t count =
        number_at(store_get(ledger->store, TABLE_RESIDENTS, key), 0) + (uint64_t)change;
    ledger_derive(ledger, TABLE_RESIDENTS, key, NUMBERS(count), count ? 1 : -1);
}

static void count_pod(struct ledger *ledger, const struct pod *pod, int sign)
{
    struct resident resident = resident_of(pod);
    ledger_derive(ledger, TABLE_RESIDENTS,
                  NUMBERS(resident.node, resident.priority, resident.workload, resident.name),
                  NOTHING, sign);
    count_priority(ledger, resident.priority, sign);
}

void residents_change(struct ledger *ledger, const struct pod *old, const struct pod *pod)
{
    if (old && pod && old->node == pod->node && old->traits == pod->traits &&
        old->name == pod->name)
        return;
    if (old)
        count_pod(ledger, old, -1);
    if (pod)
        count_pod(ledger, pod, 1);
}

void residents_derive(struct ledger *ledger, struct resident *all, size_t count)
{
    struct arena *arena = &ledger->scratch;
    struct map counts = {0};
    for (size_t i = 0; i < count; i++)
        ++*(int64_t *)slot_value(map_slot(&counts, arena, all[i].priority), arena, sizeof(int64_t));
    count = rows_to_keys(all, count, sizeof *all, sizeof *all / sizeof(uint64_t));
    store_lend(ledger->store, TABLE_RESIDENTS, (struct loan){all, count, .key_size = sizeof *all});
    for (size_t i = 0; i < counts.capacity; i++)
        if (counts.slots[i].value)
            count_priority(ledger, counts.slots[i].number, *(int64_t *)counts.slots[i].value);
}

static int64_t priority_in(struct slice key)
{
    return (int64_t)(number_at(key, 1) ^ SIGN_BIT);
}

int64_t ledger_lowest_priority(struct ledger *ledger)
{
    struct scan scan;
    store_scan(ledger->store, TABLE_RESIDENTS, NUMBERS(0), sizeof(uint64_t), &scan);
    return scan_next(&scan) ? priority_in(scan.key) : INT64_MAX;
}

struct pods ledger_pods_on(struct ledger *ledger, uint32_t node, int64_t below, struct arena *arena)
{
    struct pods pods = {0};
    struct scan scan;
    store_scan(ledger->store, TABLE_RESIDENTS, NUMBERS(node), sizeof(uint64_t), &scan);
    while (scan_next(&scan) && priority_in(scan.key) < below) {
        struct slice key = NUMBERS(number_at(scan.key, 2), number_at(scan.key, 3));
        pod_decode(ledger, store_get(ledger->store, TABLE_PODS, key), arena,
                   LIST_PUSH(arena, &pods));
    }
    return pods;
}
