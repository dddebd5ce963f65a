/* A containment tree to nodes and domains.
 *
 * A vertex of type node is a node. Below it, a vertex of a type that has
 * children is a part, and any other is a unit. Above it, the former is a domain
 * and the latter one of that domain's units.
 */
#include "format/flux/graph.h"

struct jgf_tree {
    struct graph *graph;
    struct fields *fields;
    const struct tree *object;
    struct nodes *nodes;
    uint32_t *first_child; /* by vertex, and one more: where its children begin */
    const struct jgf_vertex **children;
    struct arena draft; /* the layout being built */
    struct map layouts; /* to a struct node with that layout and its capacity */
    struct map paths;
};

#define EACH_CHILD(each, tree, vertex)                                                             \
    for (const struct jgf_vertex **each = children_of(tree, vertex),                               \
                                 **last = children_of(tree, (vertex) + 1);                         \
         (each) < last && !(tree)->fields->failed; (each)++)

static const struct jgf_vertex **children_of(const struct jgf_tree *tree,
                                             const struct jgf_vertex *vertex)
{
    return tree->children + tree->first_child[vertex - graph_vertex(tree->graph, 0)];
}

static bool is_node(const struct jgf_vertex *vertex)
{
    return text_equal(vertex->type->name, TYPE_NODE);
}

static bool is_unit(const struct jgf_vertex *vertex)
{
    return vertex->type->atomic || (!vertex->type->inner && !is_node(vertex));
}

static int by_type_and_id(const void *left, const void *right)
{
    const struct jgf_vertex *a = *(const struct jgf_vertex *const *)left;
    const struct jgf_vertex *b = *(const struct jgf_vertex *const *)right;
    if (a->type != b->type)
        return strcmp(a->type->name, b->type->name);
    return a->id != b->id ? NUMBER_ORDER(a->id, b->id) : NUMBER_ORDER(a, b);
}

/* Every chain of parents must soon reach a root, which rules out cycles and bounds recursion. */
static void check_vertices(struct jgf_tree *tree)
{
    for (uint32_t i = 1; i < graph_size(tree->graph) && !tree->fields->failed; i++) {
        uint32_t above = i;
        for (int depth = 0; above && depth < LIMIT_NESTING; depth++)
            above = graph_vertex(tree->graph, above)->parent;
        if (!graph_vertex(tree->graph, i)->type)
            field_fail(tree->fields, tree->object, "edges",
                       "an edge names a vertex that is absent");
        else if (above)
            field_fail(tree->fields, tree->object, "edges",
                       "containment has a cycle, or is over the limit of %d levels", LIMIT_NESTING);
    }
}

static void link_children(struct jgf_tree *tree)
{
    struct graph *graph = tree->graph;
    uint32_t size = graph_size(graph);
    uint32_t *first = ARENA_NEW(&graph->scratch, uint32_t, size + 1);
    tree->first_child = first;
    tree->children = ARENA_NEW(&graph->scratch, const struct jgf_vertex *, size);
    for (uint32_t i = 1; i < size; i++)
        first[graph_vertex(graph, i)->parent] += !graph_vertex(graph, i)->foreign;
    for (uint32_t i = 1; i <= size; i++)
        first[i] += first[i - 1];
    for (uint32_t i = size - 1; i > 0; i--) {
        const struct jgf_vertex *vertex = graph_vertex(graph, i);
        if (!vertex->foreign)
            tree->children[--first[vertex->parent]] = vertex;
    }
    for (uint32_t i = 0; i < size; i++) {
        uint32_t count = first[i + 1] - first[i];
        if (count > 1)
            qsort((void *)(tree->children + first[i]), count, sizeof *tree->children,
                  by_type_and_id);
        if (count && i)
            graph_vertex(graph, i)->type->inner = true;
    }
}

/* A unit that is down is left out: the state has no other way to keep work off it. So is a core
 * outside any node, which R could not name. */
static void add_units(struct jgf_tree *tree, const struct jgf_vertex *parent, bool in_node,
                      struct layout *layout)
{
    EACH_CHILD(child, tree, parent) {
        const struct jgf_vertex *unit = *child;
        struct unit_run run = {
            .type = unit->type->name, .first_id = unit->id, .count = 1, .size = 1};
        if (unit->details) {
            run.measure = unit->details->measure;
            run.size = unit->details->size;
        }
        bool stray = !in_node && text_equal(run.type, TYPE_CORE);
        if (is_unit(unit) && !unit->down && !stray && run.size)
            layout_add_units(layout, &tree->draft, run);
    }
}

static void add_part(struct jgf_tree *tree, const struct jgf_vertex *vertex, uint32_t id,
                     uint32_t parent, struct layout *layout)
{
    uint32_t part = layout_open_part(layout, &tree->draft, vertex->type->name, id, parent);
    uint32_t ordinal = 0;
    add_units(tree, vertex, true, layout);
    EACH_CHILD(child, tree, vertex) {
        const struct jgf_vertex *inner = *child;
        if (is_node(inner))
            field_fail(tree->fields, tree->object, "edges", "node %s lies inside another node",
                       inner->details->name);
        else if (!is_unit(inner) && !inner->down)
            add_part(tree, inner, inner->id == NO_NUMBER ? ordinal++ : inner->id, part, layout);
    }
    layout_close_part(layout, part);
}

struct numbering {
    uint32_t next;
    bool ambiguous;
};

/* R names a unit by its type and id alone. Where ids are missing, or start again in each socket,
 * that type's units are numbered from 0 in order. */
static void number_units(struct layout *layout, struct arena *arena)
{
    struct map types = {0};
    struct map seen = {0};
    LIST_EACH(run, &layout->runs) {
        void **slot = map_slot_string(&types, arena, run->type);
        struct numbering *numbering = slot_value(slot, arena, sizeof *numbering);
        numbering->ambiguous |= run->first_id == NO_NUMBER;
        for (uint32_t i = 0; i < run->count; i++) {
            uint64_t key[] = {(uintptr_t)numbering, run->first_id + i};
            slot = map_slot_bytes(&seen, arena, key, sizeof key);
            numbering->ambiguous |= *slot != NULL;
            *slot = numbering;
        }
    }
    LIST_EACH(run, &layout->runs) {
        struct numbering *numbering = map_find_string(&types, run->type);
        if (numbering->ambiguous)
            run->first_id = numbering->next;
        numbering->next += run->count;
    }
}

static struct node *keep_layout(struct jgf_tree *tree, struct layout *draft, const char *name)
{
    struct arena *arena = tree->fields->arena;
    struct node *model = ARENA_NEW(&tree->graph->scratch, struct node, 1);
    struct layout *layout = ARENA_NEW(arena, struct layout, 1);
    number_units(draft, &tree->draft);
    LIST_EACH(part, &draft->parts)
        *LIST_PUSH(arena, &layout->parts) = *part;
    LIST_EACH(run, &draft->runs)
        *LIST_PUSH(arena, &layout->runs) = *run;
    model->layout = layout;
    layout_amounts(layout, NULL, arena, &model->capacity);
    model->capacity.capacity = 0;
    LIST_EACH(amount, &model->capacity)
        if (amount->value > LIMIT_AMOUNT)
            field_fail(tree->fields, tree->object, "nodes", "%s is over the limit of 2^56 in %s",
                       name, amount->name);
    return model;
}

/* Appends a node of that layout. Its strings are interned, so equal layouts have equal bytes. */
static struct node *add_site(struct jgf_tree *tree, const struct jgf_vertex *vertex,
                             struct layout *draft)
{
    const char *name = vertex->details->name;
    if (layout_bits(draft) - 1 > LIMIT_UNITS)
        field_fail(tree->fields, tree->object, "nodes",
                   "%s is over the limit of %d cores, GPUs and pools", name, LIMIT_UNITS);
    if (tree->nodes->count >= LIMIT_NODES)
        field_fail(tree->fields, tree->object, "nodes", "over the limit of %d nodes", LIMIT_NODES);
    struct buffer key = {0};
    buffer_append(&key, &draft->parts.count, sizeof draft->parts.count);
    buffer_append(&key, draft->parts.items, draft->parts.count * sizeof(struct part));
    buffer_append(&key, draft->runs.items, draft->runs.count * sizeof(struct unit_run));
    void **model = map_slot_bytes(&tree->layouts, &tree->graph->scratch, key.data, key.size);
    if (!*model)
        *model = keep_layout(tree, draft, name);
    buffer_free(&key);
    arena_reset(&tree->draft);
    struct node *node = LIST_PUSH(tree->fields->arena, tree->nodes);
    *node = *(struct node *)*model;
    return node;
}

static void add_node(struct jgf_tree *tree, const struct jgf_vertex *vertex, const char *parent,
                     bool down)
{
    static struct taint taint = {"down", "", "NoSchedule", true};
    struct layout draft = {0};
    add_part(tree, vertex, 0, 0, &draft);
    struct node *node = add_site(tree, vertex, &draft);
    node->name = arena_string(tree->fields->arena, vertex->details->name);
    node->parent = parent;
    node->rank = vertex->details->rank;
    node->labels = vertex->details->labels;
    node->unready = down;
    if (down)
        node->taints = (struct taints){&taint, 1, 0};
}

/* Siblings may share a name, but the state knows a domain by its path. */
static const char *unique_path(struct jgf_tree *tree, const char *parent, const char *name)
{
    struct arena *arena = tree->fields->arena;
    const char *path = arena_format(arena, "%s/%s", text_or(parent, ""), name);
    void **uses = map_slot_string(&tree->paths, &tree->graph->scratch, path);
    if (*uses)
        return arena_format(arena, "%s#%u", path, ++*(uint32_t *)*uses);
    *uses = ARENA_NEW(&tree->graph->scratch, uint32_t, 1);
    return path;
}

static const char *add_domain(struct jgf_tree *tree, const struct jgf_vertex *vertex,
                              const char *parent, bool down)
{
    struct layout draft = {0};
    layout_open_part(&draft, &tree->draft, vertex->type->name, 0, 0);
    if (!down)
        add_units(tree, vertex, false, &draft);
    struct node *domain = add_site(tree, vertex, &draft);
    domain->name = unique_path(tree, parent, vertex->details->name);
    domain->domain = true;
    domain->parent = parent;
    domain->rank = vertex->id == NO_NUMBER ? 0 : vertex->id;
    return domain->name;
}

static void add_sites_below(struct jgf_tree *tree, const struct jgf_vertex *parent,
                            const char *path, bool parent_down)
{
    EACH_CHILD(child, tree, parent) {
        const struct jgf_vertex *vertex = *child;
        bool down = parent_down || vertex->down;
        if (is_node(vertex))
            add_node(tree, vertex, path, down);
        else if (!is_unit(vertex))
            add_sites_below(tree, vertex, add_domain(tree, vertex, path, down), down);
        else if (!path)
            field_fail(tree->fields, tree->object, "edges", "no edge leads to a vertex of type %s",
                       vertex->type->name);
    }
}

/* An instance ranks its nodes anew and leaves the graph as it was, so the host name is the link.
 * False for a node that is not in the instance. */
static bool link_to_rank(struct jgf_tree *tree, const struct rset *rset, const struct map *hosts,
                         struct node *node)
{
    const struct rset_rank *rank = rset_find(rset, node->rank);
    if (!rank || !text_equal(rank->host, node->name))
        rank = map_find_string(hosts, node->name);
    if (!rank)
        return false;
    node->rank = rank->rank;
    LIST_EACH(label, &rank->labels)
        labels_set(&node->labels, tree->fields->arena, label->key, label->value);
    return true;
}

static void apply_rset(struct jgf_tree *tree, const struct rset *rset, struct nodes *added)
{
    struct map hosts = {0};
    uint32_t kept = 0;
    uint32_t linked = 0;
    LIST_EACH(rank, &rset->ranks)
        *map_slot_string(&hosts, &tree->graph->scratch, rank->host) = rank;
    LIST_EACH(node, added) {
        if (!node->domain && !link_to_rank(tree, rset, &hosts, node))
            continue;
        linked += !node->domain;
        added->items[kept++] = *node;
    }
    added->count = kept;
    if (!linked)
        field_fail(tree->fields, tree->object, "nodes", "no node has a name from R's nodelist");
}

/* Nodes with no rank follow the others. */
static void settle_ranks(struct jgf_tree *tree, struct nodes *added)
{
    struct map ranks = {0};
    uint32_t next = 0;
    LIST_EACH(node, added) {
        if (node->domain || node->rank == NO_NUMBER)
            continue;
        void **other = map_slot(&ranks, &tree->graph->scratch, node->rank);
        if (*other)
            field_fail(tree->fields, tree->object, "nodes", "%s and %s both have rank %u",
                       ((struct node *)*other)->name, node->name, node->rank);
        *other = node;
        next = (uint32_t)number_max(next, node->rank + 1);
    }
    LIST_EACH(node, added)
        if (node->rank == NO_NUMBER)
            node->rank = next++;
    if (!next)
        field_fail(tree->fields, tree->object, "nodes", "no vertex is of type node");
}

void graph_to_nodes(struct graph *graph, const struct rset *rset, struct fields *fields,
                    const struct tree *object, struct nodes *nodes)
{
    struct jgf_tree tree = {.graph = graph, .fields = fields, .object = object, .nodes = nodes};
    uint32_t before = nodes->count;
    check_vertices(&tree);
    if (fields->failed)
        return;
    link_children(&tree);
    add_sites_below(&tree, graph_vertex(graph, 0), NULL, false);
    arena_free(&tree.draft);
    struct nodes added = {nodes->count ? nodes->items + before : NULL, nodes->count - before, 0};
    if (rset->ranks.count)
        apply_rset(&tree, rset, &added);
    nodes->count = before + added.count;
    settle_ranks(&tree, &added);
}
