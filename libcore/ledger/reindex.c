/* Deriving the index and every derived table afresh from the records. */
#include "ledger/private.h"

struct rebuild {
    struct ledger *ledger;
    struct map named_traits;
    struct map named_nodes; /* of those that are gone */
};

static void name_node(struct rebuild *rebuild, uint32_t id)
{
    struct ledger *ledger = rebuild->ledger;
    if (index_position(ledger->index, id) == NO_POSITION)
        *map_slot(&rebuild->named_nodes, &ledger->arena, id) = rebuild;
}

/* Like pods come one after another. Where each has traits of its own, keeping them all would cost
 * as much memory as the snapshot. */
static void count_each_pod(struct rebuild *rebuild, struct bill *bill, struct residents *residents)
{
    struct ledger *ledger = rebuild->ledger;
    struct arena_mark start = arena_mark(&ledger->scratch);
    struct arena_mark mark = start;
    const struct traits *traits = NULL;
    struct scan scan;
    store_scan(ledger->store, TABLE_PODS, NOTHING, 0, &scan);
    while (scan_next(&scan)) {
        uint64_t hash = number_at(scan.value, 0);
        if (hash && (!traits || traits->hash != hash)) {
            arena_rewind(&ledger->scratch, start);
            traits = traits_decode(ledger, hash, &ledger->scratch);
            mark = arena_mark(&ledger->scratch);
            *map_slot(&rebuild->named_traits, &ledger->arena, hash) = rebuild;
        }
        struct pod pod;
        pod_decode_own(ledger, scan.value, &ledger->scratch, &pod);
        pod.traits = traits;
        name_node(rebuild, pod.node);
        usage_count_pod(ledger->index, &pod, 1);
        charges_add_pod(bill, &pod);
        if (residents->count < residents->capacity)
            residents->items[residents->count++] = resident_of(&pod);
        arena_rewind(&ledger->scratch, mark);
    }
}

static void count_pods(struct rebuild *rebuild)
{
    struct ledger *ledger = rebuild->ledger;
    struct arena_mark start = arena_mark(&ledger->scratch);
    struct residents residents = {.capacity = (uint32_t)store_count(ledger->store, TABLE_PODS)};
    residents.items = ARENA_NEW(&ledger->scratch, struct resident, residents.capacity);
    struct bill bill = {.arena = &ledger->arena};
    count_each_pod(rebuild, &bill, &residents);
    charges_add_facts(ledger, &bill);
    charges_post(ledger, &bill, CHARGED_SHOWN, 1);
    residents_derive(ledger, &residents, &ledger->scratch);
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
        ledger_derive_group(ledger, &group);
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

static void drop_unnamed_traits(struct rebuild *rebuild)
{
    struct ledger *ledger = rebuild->ledger;
    struct scan scan;
    store_scan(ledger->store, TABLE_TRAITS, NOTHING, 0, &scan);
    while (scan_next(&scan)) {
        uint64_t hash = number_at(scan.key, 0);
        if (!map_find(&rebuild->named_traits, hash))
            store_delete(ledger->store, TABLE_TRAITS, NUMBERS(hash));
    }
    ledger->traits_written = (struct map){0};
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
    struct rebuild rebuild = {.ledger = ledger};
    struct arena_mark mark = arena_mark(&ledger->scratch);
    ledger->changes++;
    if (ledger->marks)
        *LIST_PUSH(&ledger->arena, &ledger->earlier) = ledger->index;
    else
        index_close(ledger->index);
    ledger->index = NULL;
    for (enum table table = TABLE_DERIVED; table <= TABLE_LAST; table++)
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
    drop_unnamed_traits(&rebuild);
    count_groups(&rebuild);
    lines_note_new_nodes(ledger);
    ledger_derive_dependants(ledger);
    ledger_derive_endings(ledger);
    drop_unnamed_nodes(&rebuild, &nodes);
    arena_rewind(&ledger->scratch, mark);
}
