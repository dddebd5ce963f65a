#include "ledger/charges.h"

#include "ledger/private.h"

/* TABLE_CHARGES has two sorts of key:
 *
 *     account, class marks, class name    ->  a `struct stored_sums` for each measure, in order
 *     DEBITS, debit, enum charged         ->  how many groups list that debit
 */
enum { DEBITS = 0, COLUMNS = CHARGED_RESERVED + 1 };

struct stored_sums {
    uint64_t measure;
    charge_sum sums[COLUMNS];
} __attribute__((packed));

static int measure_order(const void *a, const void *b)
{
    return NUMBER_ORDER(((const struct bill_entry *)a)->measure,
                        ((const struct bill_entry *)b)->measure);
}

/* Sums that come to nothing are dropped, so that the table is the same however it came about. */
static void post_row(struct ledger *ledger, struct bill_row *row, enum charged column, int sign)
{
    struct slice key = NUMBERS(row->account, row->class.marks, row->class.name);
    struct slice bytes = store_get(ledger->store, TABLE_CHARGES, key);
    const struct stored_sums *old = bytes.data;
    size_t olds = bytes.size / sizeof *old;
    struct stored_sums *merged = ARENA_NEW(&ledger->scratch, struct stored_sums, olds + row->count);
    size_t count = 0;
    size_t next = 0;
    LIST_SORT(row, measure_order);
    LIST_EACH(entry, row) {
        while (next < olds && old[next].measure < entry->measure)
            merged[count++] = old[next++];
        struct stored_sums sums = {.measure = entry->measure};
        if (next < olds && old[next].measure == entry->measure)
            sums = old[next++];
        sums.sums[column] += entry->value * sign;
        if (sums.sums[CHARGED_SHOWN] || sums.sums[CHARGED_HELD] || sums.sums[CHARGED_RESERVED])
            merged[count++] = sums;
    }
    while (next < olds)
        merged[count++] = old[next++];
    ledger_derive(ledger, TABLE_CHARGES, key, (struct slice){merged, count * sizeof *merged},
                  count ? 1 : -1);
}

void charges_post(struct ledger *ledger, struct bill *bill, enum charged column, int sign)
{
    for (size_t i = 0; i < bill->rows.capacity; i++)
        if (bill->rows.slots[i].value)
            post_row(ledger, bill->rows.slots[i].value, column, sign);
}

void ledger_post_charges(struct ledger *ledger)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    for (enum charged column = CHARGED_SHOWN; column <= CHARGED_RESERVED; column++) {
        charges_post(ledger, &ledger->unposted[column], column, 1);
        ledger->unposted[column].rows = (struct map){0};
    }
    arena_reset(&ledger->unposted_arena);
    arena_rewind(&ledger->scratch, mark);
}

void ledger_charged(struct ledger *ledger, const struct quota *quota, uint64_t account,
                    enum charged upto, int64_t *sums)
{
    ledger_post_charges(ledger);
    struct scan scan;
    store_scan(ledger->store, TABLE_CHARGES, NUMBERS(account), sizeof account, &scan);
    while (scan_next(&scan)) {
        struct charge_class class = {number_at(scan.key, 1), number_at(scan.key, 2)};
        if (!quota_covers(quota, class))
            continue;
        const struct stored_sums *stored = scan.value.data;
        const struct stored_sums *end = stored + scan.value.size / sizeof *stored;
        for (uint32_t i = 0; i < quota->ceilings.count; i++) {
            uint64_t measure = measure_of_ceiling(quota, &quota->ceilings.items[i]);
            const struct stored_sums *found = stored;
            while (found < end && found->measure != measure)
                found++;
            for (enum charged column = CHARGED_SHOWN; found < end && column <= upto; column++)
                sums[i] = number_add(sums[i], charge_clamped(found->sums[column]));
        }
    }
}

void charges_add_pod(struct bill *bill, const struct pod *pod)
{
    /* The objects that came with a pod that exists are counted as themselves. */
    struct charge own = pod->charge ? *pod->charge : (struct charge){0};
    own.objects = (struct amounts){0};
    /* Volcano charges a queue only for pods that have a node. */
    if (!pod->node)
        own.queue = NULL;
    bill_add_lot(bill, &(struct pod_lot){pod->workload.namespace, &pod->amounts, &own, 1, 0});
}

void charges_count_pod(struct ledger *ledger, const struct pod *pod, int sign)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct bill bill = {.arena = &ledger->scratch};
    charges_add_pod(&bill, pod);
    charges_post(ledger, &bill, CHARGED_SHOWN, sign);
    arena_rewind(&ledger->scratch, mark);
}

static void add_fact(struct bill *bill, const struct fact *fact)
{
    if (fact->debit)
        bill_add_debit(bill, fact->debit);
    else if (fact->pod && text_equal(fact->kind, FACT_FINISHED))
        bill_add_finished(bill, fact->pod, fact->text ? strtoll(fact->text, NULL, 10) : 0);
    else if (fact->pod)
        charges_add_pod(bill, fact->pod);
}

void charges_add_facts(struct ledger *ledger, struct bill *bill)
{
    static const char *const kinds[] = {FACT_UNBOUND, FACT_FINISHED, FACT_ADMITTED};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct facts facts = ledger_facts_of_kind(ledger, kinds[i], &ledger->scratch);
        LIST_EACH(fact, &facts)
            add_fact(bill, fact);
    }
}

/* Most states have none. A kind that has had one stays marked, since a what-if may put it back. */
static bool may_have(struct ledger *ledger, const char *kind)
{
    static bool answers[] = {false, true};
    void **slot = map_slot(&ledger->charged_kinds, &ledger->arena, hash_string(kind, 0));
    if (!*slot) {
        struct fact_source source = ledger_fact_source(ledger);
        struct fact_query any = {kind, .most = 1};
        *slot = &answers[source.search(source.context, &any, &ledger->arena).count > 0];
    }
    return *(const bool *)*slot;
}

static struct facts facts_of(struct ledger *ledger, const char *kind,
                             const struct workload_ref *workload, const char *name,
                             struct arena *arena)
{
    struct fact_source source = ledger_fact_source(ledger);
    if (!may_have(ledger, kind))
        return (struct facts){0};
    return source.find(source.context, kind, workload_path(workload, arena), name, arena);
}

struct facts ledger_charged_facts(struct ledger *ledger, const struct workload_ref *workload,
                                  struct arena *arena)
{
    struct facts facts = facts_of(ledger, FACT_UNBOUND, workload, NULL, arena);
    struct facts admitted = facts_of(ledger, FACT_ADMITTED, workload, NULL, arena);
    LIST_EACH(fact, &admitted)
        *LIST_PUSH(arena, &facts) = *fact;
    return facts;
}

/* Kueue has reserved what a job's template asks for, however a webhook has raised its pods. */
static struct debit surely_reserved(const struct fact *fact, const struct request *request,
                                    struct arena *arena)
{
    struct debit debit = *fact->debit;
    if (request->notes.update || !text_equal(fact->text, ADMITTED_BY_PODS) ||
        text_starts(fact->name, ADMITTED_REST))
        return debit;
    debit.amounts = amounts_larger(&(struct amounts){0}, &debit.amounts, arena);
    LIST_EACH(amount, &debit.amounts) {
        const char *resource = flavor_resource(amount->name);
        int64_t most = text_equal(resource, RESOURCE_PODS);
        LIST_EACH(role, &request->roles)
            most = number_max(most, amounts_get(&role->resources, resource));
        amount->value = number_min(amount->value, most);
    }
    return debit;
}

/* The facts that tell what Kueue has reserved for the request's workloads. Each has a debit. */
static struct facts admitted_facts(struct ledger *ledger, const struct request *request,
                                   struct arena *arena)
{
    struct facts facts = {0};
    LIST_EACH(workload, &request->workloads) {
        struct facts found = facts_of(ledger, FACT_ADMITTED, workload, NULL, arena);
        LIST_EACH(fact, &found)
            if (fact->debit)
                *LIST_PUSH(arena, &facts) = *fact;
    }
    return facts;
}

struct debits ledger_admitted(struct ledger *ledger, const struct request *request,
                              struct arena *arena)
{
    struct debits debits = {0};
    struct facts facts = admitted_facts(ledger, request, arena);
    LIST_EACH(fact, &facts)
        *LIST_PUSH(arena, &debits) = surely_reserved(fact, request, arena);
    return debits;
}

struct debits ledger_doubtful(struct ledger *ledger, const struct request *request,
                              struct arena *arena)
{
    struct debits debits = {0};
    struct facts facts = admitted_facts(ledger, request, arena);
    LIST_EACH(fact, &facts) {
        struct debit sure = surely_reserved(fact, request, arena);
        struct debit rest = {.name = sure.name};
        LIST_EACH(amount, &fact->debit->amounts) {
            int64_t more = amount->value - amounts_get(&sure.amounts, amount->name);
            if (more > 0)
                *LIST_PUSH(arena, &rest.amounts) = (struct amount){amount->name, more};
        }
        if (rest.amounts.count)
            *LIST_PUSH(arena, &debits) = rest;
    }
    return debits;
}

void ledger_charge_doubtful(struct ledger *ledger, const struct request *request)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct bill bill = {.arena = &ledger->scratch};
    struct debits doubtful = ledger_doubtful(ledger, request, &ledger->scratch);
    LIST_EACH(debit, &doubtful)
        bill_add_debit(&bill, debit);
    charges_post(ledger, &bill, CHARGED_SHOWN, 1);
    arena_rewind(&ledger->scratch, mark);
}

/* A webhook may have made a pod larger than its template. */
static bool can_fill(const struct pod *pod, const struct pod_lot *lot, bool exactly)
{
    if (exactly)
        return amounts_equal(&pod->amounts, lot->requests);
    LIST_EACH(amount, lot->requests)
        if (amounts_get(&pod->amounts, amount->name) < amount->value &&
            !resource_is_attachments(amount->name))
            return false;
    return true;
}

static bool fill_lot(const struct pod *pod, struct pod_lots *lots, bool exactly)
{
    LIST_EACH(lot, lots) {
        if (lot->made < lot->count && can_fill(pod, lot, exactly)) {
            lot->made++;
            return true;
        }
    }
    return false;
}

void ledger_count_made(struct ledger *ledger, const struct request *request, struct pod_lots *lots)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    const struct workload_refs *workloads = &request->workloads;
    /* Such a group stands for one pod, and not for the others of its workload. */
    const char *only = workloads_are_one_pod(workloads) ? workloads->items[0].name : NULL;
    LIST_EACH(workload, workloads) {
        struct facts waiting = facts_of(ledger, FACT_UNBOUND, workload, only, &ledger->scratch);
        LIST_EACH(fact, &waiting)
            if (fact->pod && !fill_lot(fact->pod, lots, true))
                fill_lot(fact->pod, lots, false);
    }
    arena_rewind(&ledger->scratch, mark);
}

static struct pod_lot lot_of_hold(const struct request *request, const struct hold *hold)
{
    LIST_EACH(role, &request->roles)
        if (role->traits && text_equal(role->name, hold->role))
            return lot_of_role(role, hold->count);
    const char *namespace = request->workloads.count ? request->workloads.items[0].namespace : NULL;
    return (struct pod_lot){namespace, &hold->each, NULL, hold->count, 0};
}

/* The members that no bound pod fills. The holds of one role come together. */
static struct pod_lots lots_held(const struct group *group, struct arena *arena)
{
    struct pod_lots lots = {0};
    const struct hold *last = NULL;
    LIST_EACH(hold, &group->holds) {
        if (hold->bound || hold->count == 0)
            continue;
        if (last && text_equal(last->role, hold->role) && amounts_equal(&last->each, &hold->each))
            lots.items[lots.count - 1].count += hold->count;
        else
            *LIST_PUSH(arena, &lots) = lot_of_hold(&group->request, hold);
        last = hold;
    }
    return lots;
}

static bool object_exists(struct ledger *ledger, const struct debit *debit)
{
    struct fact_source source = ledger_fact_source(ledger);
    struct arena_mark mark = arena_mark(&ledger->scratch);
    bool exists =
        debit->kind && debit->namespace &&
        source.find(source.context, debit->kind, debit->namespace, debit->name, &ledger->scratch)
            .count;
    arena_rewind(&ledger->scratch, mark);
    return exists;
}

static uint64_t listings_of(struct ledger *ledger, uint64_t debit, enum charged column)
{
    return number_at(store_get(ledger->store, TABLE_CHARGES, NUMBERS(DEBITS, debit, column)), 0);
}

bool ledger_has_debit(struct ledger *ledger, const struct debit *debit)
{
    uint64_t hash = codec_hash(&schema_debit, debit);
    return listings_of(ledger, hash, CHARGED_HELD) || listings_of(ledger, hash, CHARGED_SHOWN) ||
           object_exists(ledger, debit);
}

/* An object is made once, however many groups list it. True if this one is the first or the last.
 */
static bool count_listing(struct ledger *ledger, const struct debit *debit, enum charged column,
                          int sign)
{
    uint64_t hash = codec_hash(&schema_debit, debit);
    uint64_t before = listings_of(ledger, hash, column);
    uint64_t after = sign > 0 ? before + 1 : before - (before > 0);
    ledger_derive(ledger, TABLE_CHARGES, NUMBERS(DEBITS, hash, column), NUMBERS(after),
                  after ? 1 : -1);
    return (before == 0) != (after == 0);
}

static bool has_pods(const struct request *request)
{
    return request->workloads.count || (request->roles.count && request->roles.items[0].traits);
}

/* Whether charged facts take the place of the group's debit. Those told by pods know nothing of
 * what was given since the snapshot, or to another copy of the workload. */
static bool is_admitted(struct ledger *ledger, const struct group *group, struct arena *arena)
{
    struct facts facts = admitted_facts(ledger, &group->request, arena);
    LIST_EACH(fact, &facts)
        if (!text_equal(fact->text, ADMITTED_BY_PODS) ||
            (fact->pod && fact->pod->group == group->id))
            return true;
    return false;
}

void ledger_charge_group(struct ledger *ledger, const struct group *group, int sign)
{
    const struct request *request = &group->request;
    if (group->status == GROUP_PENDING || !has_pods(request))
        return;
    struct arena *arena = &ledger->scratch;
    struct arena_mark mark = arena_mark(arena);
    struct bill at_once[COLUMNS] = {{.arena = arena}, {.arena = arena}, {.arena = arena}};
    struct bill *bills = sign > 0 && ledger->marks == 0 ? ledger->unposted : at_once;
    enum charged own = group->status == GROUP_RESERVED ? CHARGED_RESERVED : CHARGED_HELD;
    struct pod_lots lots = lots_held(group, arena);
    if (lots.count)
        ledger_count_made(ledger, request, &lots);
    LIST_EACH(lot, &lots)
        bill_add_lot(&bills[own], lot);
    /* Where a snapshot does not list an object, its workload tells whether it has been made. */
    LIST_EACH(debit, &request->debits) {
        bool made = debit->with_pods ? group->seen_running && lots.count == 0
                                     : group->seen_workload || group->seen_running;
        enum charged column = made ? CHARGED_SHOWN : own;
        if (!object_exists(ledger, debit) && count_listing(ledger, debit, column, sign))
            bill_add_debit(&bills[column], debit);
    }
    if (group->debit && group->debit->with_pods) {
        if (lots.count > 0)
            bill_add_debit(&bills[own], group->debit);
    } else if (group->debit && !is_admitted(ledger, group, arena)) {
        bill_add_debit(&bills[group->seen_running ? CHARGED_SHOWN : own], group->debit);
    }
    for (enum charged column = CHARGED_SHOWN; column <= CHARGED_RESERVED; column++)
        charges_post(ledger, &at_once[column], column, sign);
    arena_rewind(arena, mark);
}

struct charged_groups {
    LIST_OF(const struct group *);
};

static struct charged_groups groups_concerned(struct ledger *ledger, const struct facts *facts)
{
    struct arena *arena = &ledger->scratch;
    struct charged_groups groups = {0};
    struct map asked = {0};
    struct map found = {0};
    LIST_EACH(fact, facts) {
        void **slot = map_slot_string(&asked, arena, fact->namespace);
        if (*slot || !fact->pod)
            continue;
        *slot = fact;
        struct ids ids = ledger_groups_of(ledger, &fact->pod->workload, arena);
        LIST_EACH(id, &ids) {
            void **group = map_slot(&found, arena, *id);
            if (!*group)
                *LIST_PUSH(arena, &groups) = *group = ledger_listed_group(ledger, *id, arena);
        }
    }
    return groups;
}

void ledger_drop_charged_facts(struct ledger *ledger, const struct facts *facts)
{
    if (ledger->index_suspended)
        LIST_EACH(fact, facts)
            ledger_delete_fact(ledger, fact);
    if (facts->count == 0 || ledger->index_suspended)
        return;
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct charged_groups groups = groups_concerned(ledger, facts);
    struct bill bill = {.arena = &ledger->scratch};
    ledger->changes++;
    LIST_EACH(group, &groups)
        ledger_charge_group(ledger, *group, -1);
    LIST_EACH(fact, facts) {
        add_fact(&bill, fact);
        ledger_delete_fact(ledger, fact);
    }
    charges_post(ledger, &bill, CHARGED_SHOWN, -1);
    LIST_EACH(group, &groups)
        ledger_charge_group(ledger, *group, 1);
    arena_rewind(&ledger->scratch, mark);
}

const struct quotas *ledger_quotas(struct ledger *ledger, const char *kind, const char *namespace)
{
    struct arena *arena = &ledger->arena;
    void **slot = map_slot(&ledger->quotas, arena, hash_string(namespace, hash_string(kind, 0)));
    if (*slot)
        return *slot;
    struct quotas *quotas = slot_value(slot, arena, sizeof *quotas);
    struct fact_source source = ledger_fact_source(ledger);
    struct facts facts = source.find(source.context, kind, namespace, NULL, arena);
    LIST_EACH(fact, &facts)
        if (fact->quota)
            *LIST_PUSH(arena, quotas) = fact->quota;
    return quotas;
}
