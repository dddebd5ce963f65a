/* rm-state check: the file, the records against each other, and all that is derived from them. */
#include "ops/inspect/state_rules.h"

#include <stdio.h>
#include <stdlib.h>

struct audit {
    struct ledger *ledger;
    const struct counters *counters;
    struct arena arena;
    struct arena scratch; /* for one record */
    struct map sites;     /* by node id */
    struct map kin;       /* by group id */
    struct map names;
    struct map resources;
    const char *fault;
};

struct audited_node {
    const struct node *node;
    uint64_t *taken; /* by the running holds seen so far */
};

struct kin {
    const char *name;
    uint64_t parent;
    uint64_t ancestor;
    bool pending;
    const struct kin *reached_from; /* the descendant whose walk upwards came here first */
};

/* Keeps a fault as that of a record. True if there is none. */
static bool passes(struct audit *audit, const char *kind, const char *name, const char *fault)
{
    if (fault)
        audit->fault =
            arena_format(&audit->arena, "%s%s%.200s: %s", kind, *name ? " " : "", name, fault);
    return !fault;
}

static bool is_new_name(struct audit *audit, const char *name, uint64_t space)
{
    void **slot = map_slot(&audit->names, &audit->arena, hash_string(name, space));
    bool is_new = !*slot;
    *slot = audit;
    return is_new;
}

static const char *admit_node(struct audit *audit, const struct node *node)
{
    if (node->id >= audit->counters->next_node)
        return "its id is not below the next id";
    if (!is_new_name(audit, node->name, (uint64_t)node->twin + 1) || (node->domain && node->twin))
        return "another node has its name";
    struct audited_node *site = ARENA_NEW(&audit->arena, struct audited_node, 1);
    *map_slot(&audit->sites, &audit->arena, node->id) = site;
    site->node = node;
    if (node->gone)
        return NULL;
    if (node->layout) {
        LIST_EACH(amount, &node->capacity)
            map_intern(&audit->resources, &audit->arena, amount->name);
        site->taken = layout_no_bits(node->layout, &audit->arena).items;
        LIST_EACH(run, &node->layout->runs)
            map_intern(&audit->resources, &audit->arena, run->resource);
    }
    return audit->resources.count > LIMIT_RESOURCES ? "the state has too many resource names"
                                                    : NULL;
}

static bool audit_nodes(struct audit *audit, uint64_t *count)
{
    struct nodes nodes = ledger_nodes(audit->ledger, &audit->arena);
    const struct node *first = NULL;
    uint32_t present = 0;
    LIST_EACH(node, &nodes) {
        const char *fault = fault_of_node(node);
        if (!passes(audit, "node", node->name, fault ? fault : admit_node(audit, node)))
            return false;
        if (node->gone)
            continue;
        first = first ? first : node;
        if (!node->layout != !first->layout)
            return passes(audit, "node", node->name, "Flux and Kubernetes nodes are mixed");
        if (++present > LIMIT_NODES)
            return passes(audit, "node", node->name, "the state has too many nodes");
        *count += !node->domain;
    }
    return true;
}

static bool audit_pods(struct audit *audit)
{
    struct pod_walk walk;
    ledger_pods(audit->ledger, NULL, &walk);
    for (; pod_walk_next(&walk, &audit->scratch); arena_reset(&audit->scratch)) {
        const struct pod *pod = &walk.pod;
        const char *fault = fault_of_pod(pod);
        if (!map_find(&audit->sites, pod->node))
            fault = "its node is not in the state";
        else if (pod->group >= audit->counters->next_group)
            fault = "its group's id is not below the next id";
        if (!passes(audit, "pod", pod->name, fault))
            return false;
    }
    return true;
}

static const char *admit_hold(struct audit *audit, const struct hold *hold, bool running)
{
    const struct audited_node *site = map_find(&audit->sites, hold->node);
    if (!site)
        return "it holds a node that is not in the state";
    if (site->node->gone)
        return NULL;
    uint32_t bits = site->node->layout ? layout_bits(site->node->layout) : 0;
    for (uint32_t word = 0; word < hold->taken.count; word++) {
        uint64_t taken = hold->taken.items[word];
        if (taken && (word >= bitmap_words(bits) || taken & ~bitmap_range_word(word, 0, bits)))
            return arena_format(&audit->arena, "it holds a unit that %s lacks", site->node->name);
        if (!taken || !running)
            continue;
        if (site->taken[word] & taken)
            return arena_format(&audit->arena, "a unit of %s is held twice", site->node->name);
        site->taken[word] |= taken;
    }
    return NULL;
}

static const char *admit_group(struct audit *audit, const struct group *group)
{
    const char *fault = fault_of_group(group);
    if (group->id >= audit->counters->next_group)
        return "its id is not below the next id";
    if (!is_new_name(audit, group->name, 0))
        return "another group has its name";
    for (uint32_t i = 0; i < group->holds.count && !fault; i++)
        fault = admit_hold(audit, &group->holds.items[i], group->status == GROUP_ALLOCATED);
    struct kin kin = {arena_string(&audit->arena, group->name), group->parent, group->ancestor,
                      group->status == GROUP_PENDING, NULL};
    *map_slot(&audit->kin, &audit->arena, group->id) = arena_copy(&audit->arena, &kin, sizeof kin);
    return fault;
}

static bool audit_groups(struct audit *audit)
{
    const struct group *group;
    for (uint64_t id = 0; (group = ledger_group_after(audit->ledger, id, &audit->scratch));) {
        if (!passes(audit, "group", group->name, admit_group(audit, group)))
            return false;
        id = group->id;
        arena_reset(&audit->scratch);
    }
    return true;
}

/* A walk upwards stops where an earlier one passed, so each group is visited once. */
static bool audit_ancestors(struct audit *audit, struct kin *start)
{
    if (start->ancestor && !map_find(&audit->kin, start->ancestor))
        return passes(audit, "group", start->name, "its ancestor is not in the state");
    for (struct kin *kin = start; !kin->reached_from && kin->parent;) {
        kin->reached_from = start;
        struct kin *parent = map_find(&audit->kin, kin->parent);
        if (!parent)
            return passes(audit, "group", kin->name, "its parent is not in the state");
        if (parent->reached_from == start)
            return passes(audit, "group", kin->name, "it is its own ancestor");
        kin = parent;
    }
    return true;
}

static bool audit_families(struct audit *audit)
{
    for (size_t slot = 0; slot < audit->kin.capacity; slot++)
        if (audit->kin.slots[slot].value && !audit_ancestors(audit, audit->kin.slots[slot].value))
            return false;
    struct ids awaiting = ledger_awaiting(audit->ledger, &audit->arena);
    LIST_EACH(id, &awaiting) {
        const struct kin *kin = map_find(&audit->kin, *id);
        if (!kin || !kin->pending)
            return passes(audit, "a dependency", "", "it is not that of a pending group");
    }
    return true;
}

static bool audit_the_rest(struct audit *audit)
{
    struct drains drains = ledger_drains(audit->ledger, &audit->scratch);
    LIST_EACH(drain, &drains)
        if (!passes(audit, "the drain of", drain->node, fault_of_drain(drain)))
            return false;
    struct node_windows windows = ledger_windows(audit->ledger, &audit->scratch);
    LIST_EACH(window, &windows)
        if (!passes(audit, "window", window->name, fault_of_window(window)))
            return false;
    struct endings history = ledger_history(audit->ledger, &audit->scratch);
    LIST_EACH(ending, &history) {
        bool known = ending->id < audit->counters->next_group;
        if (!passes(audit, "the history of", ending->name,
                    known ? fault_of_ending(ending) : "its id is not below the next id"))
            return false;
    }
    (void)ledger_facts(audit->ledger, &audit->scratch);
    return passes(audit, "history", "", history.count > LIMIT_HISTORY ? "it is too long" : NULL) &&
           passes(audit, "the configuration", "", fault_of_config(ledger_config(audit->ledger)));
}

static void free_audit(void *context)
{
    struct audit *audit = context;
    arena_free(&audit->arena);
    arena_free(&audit->scratch);
    free(audit);
}

const char *fault_of_ledger(struct ledger *ledger, struct state_counts *counts)
{
    struct store *store = ledger_store(ledger);
    struct audit *audit = memory_zeroed(1, sizeof *audit);
    store_on_end(store, free_audit, audit);
    audit->ledger = ledger;
    audit->counters = ledger_counters(ledger);
    *counts = (struct state_counts){.pods = store_count(store, TABLE_PODS),
                                    .groups = store_count(store, TABLE_GROUPS)};
    bool sound = passes(audit, "the counters", "", fault_of_counters(audit->counters)) &&
                 audit_nodes(audit, &counts->nodes) && audit_pods(audit) && audit_groups(audit) &&
                 audit_families(audit) && audit_the_rest(audit);
    if (!sound)
        return audit->fault;
    arena_free(&audit->arena);
    return NULL;
}

static bool check(struct ledger *ledger, void *context, struct error *error)
{
    (void)error;
    struct store *store = ledger_store(ledger);
    store_verify(store);
    /* The index of another release was rebuilt on opening, and there is nothing to compare. */
    ledger_flush(ledger);
    bool rebuilt = store_differs(store, TABLE_CHUNKS);
    const char *fault = fault_of_ledger(ledger, context);
    if (fault)
        store_damaged(store, fault);
    ledger_reindex(ledger);
    ledger_flush(ledger);
    for (enum table table = TABLE_DERIVED; table < TABLE_END && !rebuilt; table++) {
        if (store_differs(store, table)) {
            char what[80];
            snprintf(what, sizeof what, "the index (table %d) does not agree with the records",
                     table);
            store_damaged(store, what);
        }
    }
    return true;
}

bool ops_state_check(const struct command *command, struct state_counts *counts,
                     struct error *error)
{
    return ledger_transact(command->store, ACCESS_READ, check, counts, error);
}
