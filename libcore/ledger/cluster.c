/* The records that snapshots and operators write: nodes, pods, facts and drains. */
#include "ledger/private.h"

#include <stdlib.h>

const struct node *ledger_node(struct ledger *ledger, uint32_t id)
{
    struct node *node = map_find(&ledger->nodes, id);
    if (node)
        return node;
    node = ARENA_NEW(&ledger->arena, struct node, 1);
    ledger_decode(ledger, &schema_node, store_get(ledger->store, TABLE_NODES, NUMBERS(id)),
                  &ledger->arena, node);
    *map_slot(&ledger->nodes, &ledger->arena, id) = node;
    return node;
}

struct nodes ledger_nodes(struct ledger *ledger, struct arena *arena)
{
    struct nodes nodes = {.capacity = (uint32_t)store_count(ledger->store, TABLE_NODES)};
    nodes.items = ARENA_NEW(arena, struct node, nodes.capacity);
    struct scan scan;
    store_scan(ledger->store, TABLE_NODES, NOTHING, 0, &scan);
    while (scan_next(&scan))
        ledger_decode(ledger, &schema_node, scan.value, arena, LIST_PUSH(arena, &nodes));
    return nodes;
}

void ledger_put_node(struct ledger *ledger, struct node *node)
{
    if (node->id == 0)
        node->id = ledger->counters.next_node++;
    else if (map_find(&ledger->nodes, node->id))
        *map_slot(&ledger->nodes, &ledger->arena, node->id) = NULL;
    ledger_put(ledger, TABLE_NODES, NUMBERS(node->id), &schema_node, node);
}

const struct traits *traits_decode(struct ledger *ledger, uint64_t hash, struct slice value,
                                   struct arena *arena)
{
    struct traits *traits = ARENA_NEW(arena, struct traits, 1);
    /* A whole decoding would work the hash out again. */
    if (!codec_decode_front(&schema_traits, schema_traits.tag_end, value, arena, traits))
        store_damaged(ledger->store,
                      value.data ? "a record cannot be decoded" : "a record is missing");
    traits->hash = hash;
    return traits;
}

static const struct traits *stored_traits(struct ledger *ledger, uint64_t hash)
{
    void **slot = map_slot(&ledger->traits, &ledger->arena, hash);
    if (!*slot)
        *slot = (void *)traits_decode(
            ledger, hash, store_get(ledger->store, TABLE_TRAITS, NUMBERS(hash)), &ledger->arena);
    return *slot;
}

void ledger_pods(struct ledger *ledger, const struct workload_ref *workload, struct pod_walk *walk)
{
    walk->ledger = ledger;
    if (workload)
        store_scan(ledger->store, TABLE_PODS, NUMBERS(workload_hash(workload)), sizeof(uint64_t),
                   &walk->scan);
    else
        store_scan(ledger->store, TABLE_PODS, NOTHING, 0, &walk->scan);
}

/* A pod's value is the hash of its traits, and then its encoding. */
uint64_t pod_decode_own(struct ledger *ledger, struct slice value, struct arena *arena,
                        struct pod *pod)
{
    uint64_t traits = number_at(value, 0);
    if (traits == 0)
        store_damaged(ledger->store, "a pod has no traits");
    value = (struct slice){(const char *)value.data + sizeof traits, value.size - sizeof traits};
    ledger_decode(ledger, &schema_pod, value, arena, pod);
    return traits;
}

void pod_decode(struct ledger *ledger, struct slice value, struct arena *arena, struct pod *pod)
{
    uint64_t traits = pod_decode_own(ledger, value, arena, pod);
    pod->traits = stored_traits(ledger, traits);
}

bool pod_walk_next(struct pod_walk *walk, struct arena *arena)
{
    if (!scan_next_item(&walk->scan))
        return false;
    if (walk->scan.item)
        walk->pod = *(const struct pod *)walk->scan.item;
    else
        pod_decode(walk->ledger, walk->scan.value, arena, &walk->pod);
    return true;
}

#define POD_KEY(pod) NUMBERS(workload_hash(&(pod)->workload), hash_string((pod)->name, 0))

bool ledger_pod(struct ledger *ledger, const struct pod *like, struct arena *arena, struct pod *pod)
{
    struct pod_walk walk = {.ledger = ledger};
    struct slice key = POD_KEY(like);
    store_scan(ledger->store, TABLE_PODS, key, key.size, &walk.scan);
    if (!pod_walk_next(&walk, arena))
        return false;
    *pod = walk.pod;
    return true;
}

static void put_traits(struct ledger *ledger, const struct traits *traits)
{
    void **written = map_slot(&ledger->traits_written, &ledger->arena, traits->hash);
    if (!*written)
        ledger_put(ledger, TABLE_TRAITS, NUMBERS(traits->hash), &schema_traits, traits);
    *written = ledger;
}

static void encode_traits(const void *traits, struct buffer *out)
{
    codec_encode(&schema_traits, traits, out);
}

static void encode_pod(const void *pod, struct buffer *out)
{
    struct slice traits = NUMBERS(((const struct pod *)pod)->traits->hash);
    buffer_append(out, traits.data, traits.size);
    codec_encode(&schema_pod, pod, out);
}

static void warm_traits(const void *item)
{
    const struct traits *traits = item;
    LIST_EACH(label, &traits->labels)
        __builtin_prefetch(label->value);
}

static void warm_pod(const void *item)
{
    const struct pod *pod = item;
    __builtin_prefetch(pod->name);
    __builtin_prefetch(pod->workload.name);
    __builtin_prefetch(pod->traits);
}

static void put_pod(struct ledger *ledger, const struct pod *pod)
{
    ledger->encoded.size = 0;
    encode_pod(pod, &ledger->encoded);
    store_put(ledger->store, TABLE_PODS, POD_KEY(pod), buffer_slice(&ledger->encoded));
}

struct lent_traits {
    uint64_t key;
    const struct traits *traits;
};

struct lent_pod {
    uint64_t key[2];
    const struct pod *pod;
};

void ledger_lend_pods(struct ledger *ledger, const struct pod *const *pods, uint32_t count)
{
    enum { AHEAD = 8 };
    struct lent_pod *rows = memory_resize(NULL, count, sizeof *rows);
    struct lent_traits *traits = memory_resize(NULL, count, sizeof *traits);
    size_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct pod *pod = pods[i];
        if (i + AHEAD < count)
            warm_pod(pods[i + AHEAD]);
        rows[i] =
            (struct lent_pod){{workload_hash(&pod->workload), hash_string(pod->name, 0)}, pod};
        if (i == 0 || pod->traits != pods[i - 1]->traits)
            traits[listed++] = (struct lent_traits){pod->traits->hash, pod->traits};
    }
    ledger->changes += count;
    listed = rows_to_keys(traits, listed, sizeof *traits, 1);
    traits = memory_resize(traits, listed, sizeof *traits);
    store_lend(ledger->store, TABLE_TRAITS,
               (struct loan){traits, listed, sizeof traits->key, encode_traits, warm_traits});
    listed = rows_to_keys(rows, count, sizeof *rows, COUNT_OF(rows->key));
    store_lend(ledger->store, TABLE_PODS,
               (struct loan){rows, listed, sizeof rows->key, encode_pod, warm_pod});
}

void ledger_change_pod(struct ledger *ledger, const struct pod *old, const struct pod *pod)
{
    bool counts = !ledger->index_suspended;
    ledger->changes++;
    if (counts && old)
        usage_count_pod(ledger_index(ledger), old, -1);
    if (pod)
        put_traits(ledger, pod->traits);
    if (counts && pod)
        usage_count_pod(ledger_index(ledger), pod, 1);
    if (counts && old)
        charges_count_pod(ledger, old, -1);
    if (counts && pod)
        charges_count_pod(ledger, pod, 1);
    if (counts)
        residents_change(ledger, old, pod);
    if (pod)
        put_pod(ledger, pod);
    else if (old)
        store_delete(ledger->store, TABLE_PODS, POD_KEY(old));
}

void ledger_date_pod(struct ledger *ledger, struct pod *stored, int64_t shown)
{
    stored->shown = shown;
    put_pod(ledger, stored);
}

#define FACT_KEY(kind, namespace, name)                                                            \
    NUMBERS(hash_string(kind, 0), hash_string(namespace, 0), hash_string(name, 0))

static int fact_order(const void *left, const void *right)
{
    return strcmp(((const struct fact *)left)->name, ((const struct fact *)right)->name);
}

static struct facts facts_under(struct ledger *ledger, struct slice prefix, struct arena *arena)
{
    struct facts facts = {0};
    struct scan scan;
    if (store_count(ledger->store, TABLE_FACTS) == 0)
        return facts;
    store_scan(ledger->store, TABLE_FACTS, prefix, prefix.size, &scan);
    while (scan_next(&scan))
        ledger_decode(ledger, &schema_fact, scan.value, arena, LIST_PUSH(arena, &facts));
    LIST_SORT(&facts, fact_order);
    return facts;
}

static struct facts find_facts(void *context, const char *kind, const char *namespace,
                               const char *name, struct arena *arena)
{
    struct slice key = FACT_KEY(kind, namespace, name);
    if (!name)
        key.size -= sizeof(uint64_t);
    return facts_under(context, key, arena);
}

/* A text is stored as it is, so a record that does not qualify need not be decoded. */
static bool record_has(struct slice record, const char *text)
{
    return memmem(record.data, record.size, text, strlen(text)) != NULL;
}

static struct facts search_facts(void *context, const struct fact_query *query, struct arena *arena)
{
    struct ledger *ledger = context;
    struct facts facts = {0};
    struct scan scan;
    if (store_count(ledger->store, TABLE_FACTS) == 0)
        return facts;
    struct slice prefix = NUMBERS(hash_string(query->kind, 0));
    store_scan(ledger->store, TABLE_FACTS, prefix, prefix.size, &scan);
    while ((!query->most || facts.count < query->most) && scan_next(&scan))
        if ((!query->having || record_has(scan.value, query->having)) &&
            !(query->lacking && record_has(scan.value, query->lacking)))
            ledger_decode(ledger, &schema_fact, scan.value, arena, LIST_PUSH(arena, &facts));
    return facts;
}

static bool is_placed(const struct group *group)
{
    LIST_EACH(hold, &group->holds)
        if (!hold->bound)
            return true;
    return group->has_request;
}

/* A pod that was bound alone has a group that lists the pod first, and then its workload. */
static bool find_group(struct ledger *ledger, const struct workload_ref *workload, bool placed)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct ids ids = ledger_groups_of(ledger, workload, &ledger->scratch);
    bool found = false;
    for (uint32_t i = 0; i < ids.count && !found; i++) {
        const struct group *group = ledger_listed_group(ledger, ids.items[i], &ledger->scratch);
        found = workload_hash(&group->request.workloads.items[0]) == workload_hash(workload) &&
                (!placed || is_placed(group));
    }
    arena_rewind(&ledger->scratch, mark);
    return found;
}

static bool has_group(void *context, const struct workload_ref *workload)
{
    return find_group(context, workload, false);
}

static bool has_placed(void *context, const struct workload_ref *workload)
{
    return find_group(context, workload, true);
}

struct fact_source ledger_fact_source(struct ledger *ledger)
{
    return (struct fact_source){find_facts, has_group,    has_placed,
                                ledger,     search_facts, ledger->config.admission_plugins};
}

struct facts ledger_facts(struct ledger *ledger, struct arena *arena)
{
    return facts_under(ledger, NOTHING, arena);
}

struct facts ledger_facts_of_kind(struct ledger *ledger, const char *kind, struct arena *arena)
{
    return facts_under(ledger, NUMBERS(hash_string(kind, 0)), arena);
}

void ledger_put_fact(struct ledger *ledger, const struct fact *fact)
{
    if (fact->quota)
        ledger->quotas = (struct map){0};
    if (fact->pod && ledger->charged_kinds.count)
        ledger->charged_kinds = (struct map){0};
    ledger_put(ledger, TABLE_FACTS, FACT_KEY(fact->kind, fact->namespace, fact->name), &schema_fact,
               fact);
}

void ledger_delete_fact(struct ledger *ledger, const struct fact *fact)
{
    if (fact->quota)
        ledger->quotas = (struct map){0};
    store_delete(ledger->store, TABLE_FACTS, FACT_KEY(fact->kind, fact->namespace, fact->name));
}

struct drains ledger_drains(struct ledger *ledger, struct arena *arena)
{
    struct drains drains = {0};
    struct scan scan;
    store_scan(ledger->store, TABLE_DRAINS, NOTHING, 0, &scan);
    while (scan_next(&scan))
        ledger_decode(ledger, &schema_drain, scan.value, arena, LIST_PUSH(arena, &drains));
    return drains;
}

void ledger_put_drain(struct ledger *ledger, const struct drain *drain)
{
    ledger_put(ledger, TABLE_DRAINS, NAME_KEY(drain->node), &schema_drain, drain);
}

void ledger_delete_drain(struct ledger *ledger, const char *node)
{
    store_delete(ledger->store, TABLE_DRAINS, NAME_KEY(node));
}

static const char *waiting_name(const struct workload_ref *workload, struct arena *arena)
{
    return arena_format(arena, "%s/%s", workload->kind, workload->name);
}

void ledger_put_waiting(struct ledger *ledger, const struct workload_ref *workload, uint32_t pods,
                        struct arena *arena)
{
    ledger_put_fact(ledger, &(struct fact){.kind = FACT_WAITING,
                                           .namespace = workload->namespace,
                                           .name = waiting_name(workload, arena),
                                           .text = arena_format(arena, "%u", pods)});
}

uint32_t ledger_waiting(struct ledger *ledger, const struct workload_ref *workload,
                        struct arena *arena)
{
    struct facts found =
        find_facts(ledger, FACT_WAITING, workload->namespace, waiting_name(workload, arena), arena);
    return found.count && found.items[0].text ? (uint32_t)strtoul(found.items[0].text, NULL, 10)
                                              : 0;
}

static struct fact listing_fact(const struct listing_time *listed)
{
    return (struct fact){.kind = FACT_LISTED, .namespace = listed->namespace, .name = listed->kind};
}

static int64_t listing_time_of(const struct fact *fact)
{
    int64_t time = fact->text ? strtoll(fact->text, NULL, 10) : TIME_NONE;
    return number_max(time, TIME_NONE);
}

struct listing_times ledger_listing_times(struct ledger *ledger, struct arena *arena)
{
    struct listing_times times = {0};
    struct facts facts = ledger_facts_of_kind(ledger, FACT_LISTED, arena);
    LIST_EACH(fact, &facts)
        *LIST_PUSH(arena, &times) =
            (struct listing_time){fact->name, fact->namespace, listing_time_of(fact)};
    return times;
}

int64_t ledger_listing_time(struct ledger *ledger, const char *kind, struct arena *arena)
{
    struct facts found = find_facts(ledger, FACT_LISTED, "", kind, arena);
    return found.count ? listing_time_of(&found.items[0]) : TIME_NONE;
}

void ledger_put_listing_time(struct ledger *ledger, const struct listing_time *listed,
                             struct arena *arena)
{
    struct fact fact = listing_fact(listed);
    fact.text = arena_format(arena, "%lld", (long long)listed->time);
    ledger_put_fact(ledger, &fact);
}

void ledger_delete_listing_time(struct ledger *ledger, const struct listing_time *listed)
{
    struct fact fact = listing_fact(listed);
    ledger_delete_fact(ledger, &fact);
}

int64_t ledger_usage_time(struct ledger *ledger, struct arena *arena)
{
    struct facts found = find_facts(ledger, FACT_LISTED, "", KIND_POD, arena);
    return found.count ? listing_time_of(&found.items[0]) : ledger->counters.snapshot_time;
}
