/* The state's nodes while a snapshot is applied. */
#include "ops/reconcile/nodes.h"

static struct known_node *find(const struct known_nodes *known, const char *name, uint32_t twin)
{
    return map_find(&known->by_name, hash_string(name, twin));
}

const struct known_node *nodes_find(const struct known_nodes *known, const char *name,
                                    uint32_t twin)
{
    return find(known, name, twin);
}

const struct known_node *nodes_by_id(const struct known_nodes *known, uint32_t id)
{
    return map_find(&known->by_id, id);
}

static struct known_node *enter(struct known_nodes *known, const struct node *node)
{
    struct known_node *entry = ARENA_NEW(known->arena, struct known_node, 1);
    entry->node = *node;
    if (node->id == 0)
        ledger_put_node(known->ledger, &entry->node);
    *LIST_PUSH(known->arena, &known->all) = entry;
    *map_slot(&known->by_name, known->arena, hash_string(node->name, node->twin)) = entry;
    *map_slot(&known->by_id, known->arena, entry->node.id) = entry;
    if (known->can.runs_pods)
        known->can = node_capabilities(node);
    return entry;
}

void nodes_open(struct known_nodes *known, struct ledger *ledger, struct arena *arena)
{
    *known = (struct known_nodes){.ledger = ledger, .arena = arena, .can = node_capabilities(NULL)};
    struct nodes nodes = ledger_nodes(ledger, arena);
    LIST_EACH(node, &nodes)
        enter(known, node);
}

static bool is_present(const struct known_node *entry)
{
    return entry && !entry->node.gone && !entry->node.domain;
}

bool nodes_is_foreign(const struct known_nodes *known, const struct nodes *nodes)
{
    LIST_EACH(node, nodes)
        if (is_present(find(known, node->name, node->twin)))
            return false;
    LIST_EACH(entry, &known->all)
        if (is_present(*entry))
            return nodes->count > 0;
    return false;
}

struct signs {
    bool older;
    bool newer;
};

static void add_sign(struct signs *signs, int64_t given, int64_t stored)
{
    signs->older |= given && given < stored;
    signs->newer |= stored && given > stored;
}

static void add_signs(struct signs *signs, const struct node *given, const struct node *stored)
{
    add_sign(signs, given->version.created, stored->version.created);
    add_sign(signs, given->version.heartbeat, stored->version.heartbeat);
    add_sign(signs, given->version.revision, stored->version.revision);
}

bool nodes_are_older(const struct known_nodes *known, const struct nodes *nodes)
{
    struct signs signs = {0};
    LIST_EACH(node, nodes) {
        const struct known_node *entry = find(known, node->name, node->twin);
        if (entry)
            add_signs(&signs, node, &entry->node);
    }
    return signs.older && !signs.newer;
}

uint32_t nodes_id(struct known_nodes *known, const char *name)
{
    const struct known_node *entry = find(known, name, 0);
    return (entry ? entry : enter(known, &(struct node){.name = name, .gone = true}))->node.id;
}

const struct known_node *nodes_expect(struct known_nodes *known, const char *name)
{
    if (known->all.count > 0 && (known->can.runs_pods || known->can.has_units))
        return NULL;
    return enter(known, &(struct node){.name = name, .gone = true, .podless = true});
}

static bool layouts_differ(const struct layout *a, const struct layout *b)
{
    return a && b && codec_hash(&schema_layout, a) != codec_hash(&schema_layout, b);
}

/* An R describes a cluster for as long as it lasts, so its date says nothing. */
static bool is_outdated(const struct node *node, const struct node *stored, bool older)
{
    struct signs signs = {0};
    add_signs(&signs, node, stored);
    bool has_description = stored->capacity.count > 0 && node_capabilities(node).runs_pods;
    return has_description && !signs.newer && (signs.older || older);
}

static bool descriptions_differ(struct node given, const struct node *stored)
{
    given.id = stored->id;
    given.version = stored->version;
    given.attached = stored->attached;
    if (amounts_same_size(&given.capacity, &stored->capacity))
        given.capacity = stored->capacity;
    return codec_hash(&schema_node, &given) != codec_hash(&schema_node, stored);
}

static void update_node(struct known_nodes *known, const struct node *node, bool older,
                        struct strings *newer)
{
    struct known_node *entry = find(known, node->name, node->twin);
    if (!entry) {
        enter(known, node)->listed = true;
        return;
    }
    /* Of two in one input, the later counts. */
    if (!entry->listed && is_outdated(node, &entry->node, older)) {
        if (descriptions_differ(*node, &entry->node))
            *LIST_PUSH(known->arena, newer) = node->name;
        entry->listed = true;
        return;
    }
    if (!entry->former && layouts_differ(entry->node.layout, node->layout))
        entry->former = entry->node.layout;
    known->relaid |= entry->former != NULL;
    uint32_t id = entry->node.id;
    entry->node = *node;
    entry->node.id = id;
    entry->listed = true;
    ledger_put_node(known->ledger, &entry->node);
}

static bool check_limits(struct known_nodes *known, struct error *error)
{
    struct map resources = {0};
    int64_t present = 0;
    int64_t labels = 0;
    int64_t most_units = 0;
    LIST_EACH(entry, &known->all) {
        const struct node *node = &(*entry)->node;
        if (node->gone)
            continue;
        labels += node->labels.count;
        most_units = number_max(most_units, node->layout ? layout_bits(node->layout) : 0);
        if (++present > LIMIT_NODES)
            return fail_input(error, "over the limit of %d nodes in one state", LIMIT_NODES);
        LIST_EACH(amount, &node->capacity)
            map_intern(&resources, known->arena, amount->name);
        if (resources.count > LIMIT_RESOURCES && node->layout)
            return fail_input(error, "node %s: over the limit of %d resource names in one state",
                              node->name, LIMIT_RESOURCES);
    }
    if (labels > LIMIT_ALL_LABELS)
        return fail_input(error, "over the limit of %d labels and properties on all nodes",
                          LIMIT_ALL_LABELS);
    known->left_out = number_max((int64_t)resources.count - index_columns_most(present), 0);
    if (known->left_out > 0 && known->can.has_units)
        return fail_input(error, "over the limit of %d for nodes times resource names",
                          LIMIT_ALL_AMOUNTS);
    return present * most_units <= LIMIT_ALL_UNITS ||
           fail_input(
               error,
               "over the limit of %d for nodes times the cores, GPUs and pools of the largest",
               LIMIT_ALL_UNITS);
}

/* R names nodes by rank, so it could not describe a placement on two that share one. */
static bool check_ranks(struct known_nodes *known, struct error *error)
{
    LIST_EACH(entry, &known->all) {
        if (!known->can.ranked || !is_present(*entry))
            continue;
        const struct node *node = &(*entry)->node;
        void **slot = map_slot(&known->by_rank, known->arena, node->rank);
        const struct known_node *other = *slot;
        if (other)
            return fail_input(error,
                              "nodes %s and %s both have rank %u; to replace a cluster, use "
                              "rm-reconcile",
                              other->node.name, node->name, node->rank);
        *slot = *entry;
    }
    return true;
}

bool nodes_update(struct known_nodes *known, const struct nodes *nodes, bool older,
                  struct strings *newer, struct error *error)
{
    LIST_EACH(node, nodes) {
        struct capabilities can = node_capabilities(node);
        if (known->all.count > 0 &&
            (known->can.has_units != can.has_units || known->can.runs_pods != can.runs_pods))
            return fail_input(error,
                              "node %s: Kubernetes, Flux and Slurm nodes do not mix in one state; "
                              "keep a state for each cluster (--state)",
                              node->name);
        update_node(known, node, older, newer);
    }
    return true;
}

void nodes_remove(struct known_nodes *known, struct known_node *entry)
{
    entry->node.gone = true;
    ledger_put_node(known->ledger, &entry->node);
}

bool nodes_check(struct known_nodes *known, struct error *error)
{
    return check_limits(known, error) && check_ranks(known, error);
}

struct holds nodes_translate(const struct known_nodes *known, const struct holds *holds,
                             struct arena *arena)
{
    if (!known->relaid)
        return *holds;
    struct holds translated = {0};
    LIST_EACH(hold, holds) {
        struct hold *copy = LIST_PUSH(arena, &translated);
        *copy = *hold;
        const struct known_node *entry = nodes_by_id(known, hold->node);
        if (entry && entry->former) {
            copy->taken = layout_translate(entry->former, entry->node.layout, &hold->taken, arena);
            copy->granted =
                layout_translate(entry->former, entry->node.layout, &hold->granted, arena);
        }
    }
    return translated;
}
