/* Adding charges up in memory. */
#include "ledger/charges.h"

static struct bill_row *row_of(struct bill *bill, uint64_t account, struct charge_class class)
{
    uint64_t key = hash_number(hash_number(account + class.marks) + class.name);
    struct bill_row *row =
        slot_value(map_slot(&bill->rows, bill->arena, key), bill->arena, sizeof *row);
    row->account = account;
    row->class = class;
    return row;
}

static void add(struct bill *bill, struct bill_row *row, uint64_t measure, charge_sum value)
{
    LIST_EACH(entry, row) {
        if (entry->measure == measure) {
            entry->value += value;
            return;
        }
    }
    *LIST_PUSH(bill->arena, row) = (struct bill_entry){measure, value};
}

static void add_each(struct bill *bill, struct bill_row *row, const struct amounts *amounts,
                     uint64_t (*measure)(const char *name), int64_t count)
{
    LIST_EACH(amount, amounts)
        add(bill, row, measure(amount->name), (charge_sum)amount->value * count);
}

static void add_requests(struct bill *bill, struct bill_row *row, const struct pod_lot *lot,
                         int64_t count)
{
    add_each(bill, row, lot->requests, measure_of_request, count);
    add(bill, row, measure_of_request(RESOURCE_PODS), count);
}

struct pod_lot lot_of_role(const struct role *role, int64_t count)
{
    return (struct pod_lot){role->traits ? role->traits->namespace : NULL, &role->resources,
                            role->charge, count, 0};
}

void bill_add_lot(struct bill *bill, const struct pod_lot *lot)
{
    const struct charge *charge = lot->charge;
    if (charge && charge->queue && lot->count > 0)
        add_requests(
            bill,
            row_of(bill, account_of_queue(FACT_VOLCANO_QUEUE, charge->queue), class_of_pod(NULL)),
            lot, lot->count);
    int64_t count = lot->count - lot->made;
    if (!lot->namespace || count <= 0)
        return;
    uint64_t account = account_of_namespace(lot->namespace);
    struct bill_row *row = row_of(bill, account, class_of_pod(charge));
    add_requests(bill, row, lot, count);
    add(bill, row, measure_named(MEASURE_POD_OBJECTS), count);
    if (!charge)
        return;
    add_each(bill, row, &charge->limits, measure_of_limit, count);
    if (charge->objects.count)
        add_each(bill, row_of(bill, account, class_of_object(NULL)), &charge->objects,
                 measure_named, count);
}

void bill_add_finished(struct bill *bill, const struct pod *like, int64_t count)
{
    add(bill,
        row_of(bill, account_of_namespace(like->workload.namespace), class_of_pod(like->charge)),
        measure_named(MEASURE_POD_OBJECTS), count);
}

void bill_add_debit(struct bill *bill, const struct debit *debit)
{
    uint64_t account = debit->namespace ? account_of_namespace(debit->namespace)
                                        : account_of_queue(FACT_CLUSTER_QUEUE, debit->name);
    add_each(bill, row_of(bill, account, class_of_object(debit->class)), &debit->amounts,
             measure_named, 1);
}

void bill_against(const struct bill *bill, const struct quota *quota, uint64_t account,
                  int64_t *sums)
{
    for (size_t slot = 0; slot < bill->rows.capacity; slot++) {
        const struct bill_row *row = bill->rows.slots[slot].value;
        if (!row || row->account != account || !quota_covers(quota, row->class))
            continue;
        for (uint32_t i = 0; i < quota->ceilings.count; i++) {
            uint64_t measure = measure_of_ceiling(quota, &quota->ceilings.items[i]);
            LIST_EACH(entry, row)
                if (entry->measure == measure)
                    sums[i] = number_add(sums[i], charge_clamped(entry->value));
        }
    }
}
