#include "index/bytes.h"

struct order_entries {
    LIST_OF(const struct node *);
};

/* A domain, or the root above all that has no parent. */
struct order_branch {
    struct order_branch *above;
    struct order_entries domains;
    struct order_entries nodes;
    uint32_t position;
    uint32_t visited; /* of `domains` */
};

struct order_tree {
    struct arena *arena;
    struct map branches;
    struct order_branch root;
};

static int node_order(const void *left, const void *right)
{
    const struct node *a = *(const struct node *const *)left;
    const struct node *b = *(const struct node *const *)right;
    int order =
        a->domain ? strcmp(a->layout->parts.items[0].type, b->layout->parts.items[0].type) : 0;
    if (order == 0)
        order = NUMBER_ORDER(a->rank, b->rank);
    if (order == 0)
        order = strcmp(a->name, b->name);
    return order ? order : NUMBER_ORDER(a->twin, b->twin);
}

/* A domain's name is a path that extends its parent's, so what this builds has no cycle. */
static struct order_branch *branch_above(struct order_tree *tree, const struct node *node)
{
    if (!node->parent || (node->domain && strlen(node->parent) >= strlen(node->name)))
        return &tree->root;
    struct order_branch *branch = map_find_string(&tree->branches, node->parent);
    return branch ? branch : &tree->root;
}

static void grow(struct order_tree *tree, const struct nodes *nodes, struct survey *survey)
{
    uint32_t domains = 0;
    LIST_EACH(node, nodes)
        if (node->domain && !node->gone)
            *map_slot_string(&tree->branches, tree->arena, node->name) =
                ARENA_NEW(tree->arena, struct order_branch, 1);
    survey->can = node_capabilities(NULL);
    LIST_EACH(node, nodes) {
        if (node->gone)
            continue;
        struct order_branch *above = branch_above(tree, node);
        struct order_entries *siblings = node->domain ? &above->domains : &above->nodes;
        *LIST_PUSH(tree->arena, siblings) = node;
        domains += node->domain;
        survey->nodes += !node->domain;
        survey->can = node_capabilities(node);
    }
    survey->node_blocks = bitmap_words(survey->nodes);
    survey->first_domain = survey->node_blocks * BLOCK_NODES;
    survey->end = survey->first_domain + domains;
    survey->blocks = bitmap_words(survey->end);
}

static struct placed placed_under(const struct node *node, const struct order_branch *above)
{
    return (struct placed){node, {.id = node->id, .rank = node->rank, .parent = above->position}};
}

struct placed *index_order(const struct nodes *nodes, struct survey *survey, struct arena *arena)
{
    struct order_tree tree = {.arena = arena, .root.position = NO_POSITION};
    grow(&tree, nodes, survey);
    struct placed *placed = ARENA_NEW(arena, struct placed, survey->end);
    uint32_t next_node = 0;
    uint32_t next_domain = survey->first_domain;
    struct order_branch *branch = &tree.root;
    while (branch) {
        if (branch->visited == 0)
            LIST_SORT(&branch->domains, node_order);
        if (branch->visited < branch->domains.count) {
            const struct node *domain = branch->domains.items[branch->visited++];
            struct order_branch *below = map_find_string(&tree.branches, domain->name);
            below->above = branch;
            below->position = next_domain++;
            placed[below->position] = placed_under(domain, branch);
            placed[below->position].site.first_node = next_node;
            branch = below;
            continue;
        }
        uint32_t own_node = next_node;
        LIST_SORT(&branch->nodes, node_order);
        LIST_EACH(node, &branch->nodes)
            placed[next_node++] = placed_under(*node, branch);
        if (branch->above) {
            struct site *site = &placed[branch->position].site;
            site->own_node = own_node;
            site->end_node = next_node;
            site->end_domain = next_domain;
        }
        branch = branch->above;
    }
    return placed;
}
