/* Deriving the index and every derived table afresh from the records. */
#include "ledger/private.h"

/* How far ahead of the pod that is counted the next ones are prefetched. */
enum { AHEAD = 4 };

struct rebuild {
    struct ledger *ledger;
    struct map named_nodes; /* of those that are gone */
    /* A snapshot has made all the groups that there are, and with them the tables that find them.
     */
    bool keeps_identities;
};

/* A stored pod, to be counted with the others of its traits; and after that, what is left of it. */
union pod_row {
    struct {
        uint64_t traits;
        const void *data; /* its record; or the pod itself, if it is lent */
        size_t size;      /* of the record, or 0 */
    };
    struct resident resident;
};

_Static_assert(sizeof(union pod_row) == sizeof(struct resident), "the rows become residents");

/* False if the node is gone. */
static bool name_node(struct rebuild *rebuild, uint32_t id)
{
    struct ledger *ledger = rebuild->ledger;
    if (index_position(ledger->index, id) != NO_POSITION)
        return true;
    *map_slot(&rebuild->named_nodes, &ledger->arena, id) = rebuild;
    return false;
}

/* Fills `pod_rows`, in the order of the traits. Gives how many there are. */
static size_t list_pods(struct ledger *ledger)
{
    size_t most = store_count(ledger->store, TABLE_PODS);
    union pod_row *rows = ledger->pod_rows = memory_resize(NULL, most, sizeof *rows);
    size_t count = 0;
    struct scan scan;
    for (store_scan(ledger->store, TABLE_PODS, NOTHING, 0, &scan); scan_next_item(&scan); count++) {
        const struct pod *lent = scan.item;
        if (count == most)
            store_damaged(ledger->store, "it does not have the records that its header counts");
        rows[count].traits = lent ? lent->traits->hash : number_at(scan.value, 0);
        rows[count].data = lent ? lent : scan.value.data;
        rows[count].size = scan.value.size;
        if (rows[count].traits == 0)
            store_damaged(ledger->store, "a pod has no traits");
    }
    sort_rows(rows, count, sizeof *rows, 1);
    return count;
}

/* False if its node is gone. */
static bool count_pod(struct rebuild *rebuild, union pod_row *row, const struct traits *traits,
                      struct bill *bill)
{
    struct ledger *ledger = rebuild->ledger;
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct pod pod;
    if (row->size)
        pod_decode_own(ledger, (struct slice){row->data, row->size}, &ledger->scratch, &pod);
    else
        pod = *(const struct pod *)row->data;
    pod.traits = traits;
    usage_count_pod(ledger->index, &pod, 1);
    charges_add_pod(bill, &pod);
    row->resident = resident_of(&pod);
    arena_rewind(&ledger->scratch, mark);
    return name_node(rebuild, pod.node);
}

/* Walks the traits beside the pods, so that each is read once, and drops those that no pod has. */
static void count_by_traits(struct rebuild *rebuild, union pod_row *next, const union pod_row *end,
                            struct bill *bill)
{
    struct ledger *ledger = rebuild->ledger;
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct scan scan;
    store_scan(ledger->store, TABLE_TRAITS, NOTHING, 0, &scan);
    for (; scan_next_item(&scan); arena_rewind(&ledger->scratch, mark)) {
        uint64_t hash = number_at(scan.key, 0);
        if (next == end || next->traits > hash) {
            store_delete(ledger->store, TABLE_TRAITS, scan.key);
            continue;
        }
        if (next->traits < hash)
            break;
        const struct traits *traits =
            scan.item ? scan.item : traits_decode(ledger, hash, scan.value, &ledger->scratch);
        bool counted = false;
        for (; next < end && next->traits == hash; next++) {
            if (end - next > AHEAD)
                memory_prefetch(next[AHEAD].data, 3 * sizeof(struct pod));
            counted |= count_pod(rebuild, next, traits, bill);
        }
        if (counted)
            census_describe(ledger->index, traits);
    }
    if (next < end)
        store_damaged(ledger->store, "a record is missing");
    ledger->traits_written = (struct map){0};
}

static void count_pods(struct rebuild *rebuild)
{
    struct ledger *ledger = rebuild->ledger;
    struct arena_mark start = arena_mark(&ledger->scratch);
    struct bill bill = {.arena = &ledger->arena};
    size_t count = list_pods(ledger);
    union pod_row *rows = ledger->pod_rows;
    census_begin_batch(ledger->index);
    count_by_traits(rebuild, rows, rows + count, &bill);
    census_end_batch(ledger->index);
    ledger->pod_rows = NULL;
    residents_derive(ledger, &rows->resident, count);
    charges_add_facts(ledger, &bill);
    charges_post(ledger, &bill, CHARGED_SHOWN, 1);
    arena_rewind(&ledger->scratch, start);
}

static void count_groups(struct rebuild *rebuild)
{
    struct ledger *ledger = rebuild->ledger;
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct scan scan;
    store_scan(ledger->store, TABLE_GROUPS, NOTHING, 0, &scan);
    while (scan_next(&scan)) {
        struct group group;
        ledger_decode(ledger, &schema_group, scan.value, &ledger->scratch, &group);
        LIST_EACH(hold, &group.holds)
            name_node(rebuild, hold->node);
        if (!rebuild->keeps_identities)
            ledger_derive_identity(ledger, &group, 1);
        ledger_derive_standing(ledger, &group, 1);
        arena_rewind(&ledger->scratch, mark);
    }
}

static void drop_unnamed_nodes(struct rebuild *rebuild, const struct nodes *nodes)
{
    struct ledger *ledger = rebuild->ledger;
    LIST_EACH(node, nodes)
        if (node->gone && !map_find(&rebuild->named_nodes, node->id))
            store_delete(ledger->store, TABLE_NODES, NUMBERS(node->id));
}

void ledger_index_drains(struct ledger *ledger)
{
    struct index *index = ledger_index(ledger);
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct filter named = label_filter(LABEL_NAME, RELATION_IN, (struct strings){0});
    struct drains drains = ledger_drains(ledger, &ledger->scratch);
    LIST_EACH(drain, &drains)
        *LIST_PUSH(&ledger->scratch, &named.requirement.values) = drain->node;
    index_change_node_set(index, SET_DRAINED, filter_nodes(index, &named, &ledger->scratch));
    lines_note_new_nodes(ledger);
    arena_rewind(&ledger->scratch, mark);
}

static void index_devices(struct ledger *ledger)
{
    struct arena arena = {0};
    struct facts slices = ledger_facts_of_kind(ledger, FACT_DEVICE_SLICE, &arena);
    struct facts claims = ledger_facts_of_kind(ledger, FACT_DEVICE_CLAIM, &arena);
    devices_index(ledger->index, &slices, &claims);
    arena_free(&arena);
}

void ledger_reindex(struct ledger *ledger)
{
    struct rebuild rebuild = {ledger, .keeps_identities =
                                          ledger->index_suspended && ledger->began_groupless};
    struct arena_mark mark = arena_mark(&ledger->scratch);
    ledger->changes++;
    ledger_catch_up(ledger);
    if (ledger->marks)
        *LIST_PUSH(&ledger->arena, &ledger->earlier) = ledger->index;
    else
        index_close(ledger->index);
    ledger->index = NULL;
    for (enum table table = TABLE_DERIVED; table <= TABLE_LAST; table++)
        if (!rebuild.keeps_identities || !table_finds_groups(table))
            store_clear(ledger->store, table);

    struct nodes nodes = ledger_nodes(ledger, &ledger->scratch);
    ledger_take_index(ledger, index_build(&nodes));
    ledger->index_suspended = false;
    ledger_index_drains(ledger);
    ledger_index_windows(ledger);
    if (ledger->config.exclude)
        index_change_node_set(
            ledger->index, SET_EXCLUDED,
            filter_nodes(ledger->index, ledger->config.exclude, &ledger->scratch));
    struct facts namespaces = ledger_facts_of_kind(ledger, FACT_NAMESPACE, &ledger->scratch);
    LIST_EACH(namespace, &namespaces)
        index_add_namespace(ledger->index, namespace->name, &namespace->labels);
    index_devices(ledger);

    ranks_measure_cluster(ledger, &nodes);
    LIST_EACH(node, &nodes)
        usage_count_node(ledger->index, node);
    count_pods(&rebuild);
    count_groups(&rebuild);
    lines_note_new_nodes(ledger);
    ledger_derive_dependants(ledger);
    ledger_derive_endings(ledger);
    drop_unnamed_nodes(&rebuild, &nodes);
    arena_rewind(&ledger->scratch, mark);
}
