/* A Flux cluster's description, R or JGF or both, to the nodes of a snapshot. */
#include "format/flux/flux.h"

#include "format/flux/graph.h"

struct flux_cluster {
    struct snapshot *snapshot;
    struct graph graph;
};

bool flux_knows_cluster(const struct document *document)
{
    if (document->part == DOCUMENT_VERTEX || document->part == DOCUMENT_EDGE)
        return true;
    return !document->kind &&
           (field_value(document->value, "execution") || field_value(document->value, "graph"));
}

void *flux_cluster_create(struct snapshot *snapshot)
{
    struct flux_cluster reader = {.snapshot = snapshot};
    return arena_copy(&snapshot->arena, &reader, sizeof reader);
}

void flux_cluster_destroy(void *state)
{
    graph_clear(&((struct flux_cluster *)state)->graph);
}

/* A node with these children, for all ranks that have them to copy. */
static struct node model_node(const struct seen_unit_sets *children, struct arena *arena)
{
    struct layout *layout = ARENA_NEW(arena, struct layout, 1);
    struct node node = {.layout = layout};
    layout_open_part(layout, arena, TYPE_NODE, 0, 0);
    LIST_EACH(units, children) {
        LIST_EACH(ids, &units->ids) {
            struct unit_run run = {.type = units->type, .first_id = ids->first, .size = 1};
            run.count = ids->last - ids->first + 1;
            layout_add_units(layout, arena, run);
        }
    }
    layout_amounts(layout, NULL, arena, &node.capacity);
    node.capacity.capacity = 0;
    return node;
}

static void add_ranks(const struct rset *rset, struct arena *arena, struct nodes *nodes)
{
    struct node *models = ARENA_NEW(arena, struct node, rset->entries.count);
    for (uint32_t i = 0; i < rset->entries.count; i++)
        models[i] = model_node(&rset->entries.items[i], arena);
    if (!nodes->count)
        *nodes =
            (struct nodes){ARENA_NEW(arena, struct node, rset->ranks.count), 0, rset->ranks.count};
    LIST_EACH(rank, &rset->ranks) {
        struct node *node = LIST_PUSH(arena, nodes);
        *node = models[rank->entry];
        node->name = rank->host;
        node->rank = rank->rank;
        node->labels = rank->labels;
    }
}

/* Checks the names of the nodes from `first` on, and tells apart those that share one. */
static void settle_names(struct fields *fields, struct nodes *nodes, uint32_t first)
{
    struct arena scratch = {0};
    struct map names = {0};
    for (uint32_t i = first; i < nodes->count && !fields->failed; i++) {
        struct node *node = &nodes->items[i];
        size_t length = strlen(node->name);
        if (!length || length > LIMIT_NAME_BYTES)
            field_fail(fields, fields->document->value, NULL,
                       "the name \"%.40s\" is empty or over the limit of %d bytes", node->name,
                       LIMIT_NAME_BYTES);
        void **earlier = map_slot_bytes(&names, &scratch, node->name, length);
        if (*earlier)
            node->twin = ((struct node *)*earlier)->twin + 1;
        *earlier = node;
    }
    arena_free(&scratch);
}

/* A graph that was not streamed, as in a top-level array, still holds its elements. */
static void add_elements(struct graph *graph, struct fields *fields, const json_t *object)
{
    json_t *vertices = field_array(fields, object, "nodes");
    json_t *edges = field_array(fields, object, "edges");
    VALUE_EACH(element, vertices)
        graph_add_vertex(graph, fields, element);
    VALUE_EACH(element, edges)
        graph_add_edge(graph, fields, element);
}

static void read_cluster(struct flux_cluster *reader, struct fields *fields, const json_t *value)
{
    struct nodes *nodes = &reader->snapshot->nodes;
    uint32_t before = nodes->count;
    json_t *execution = field_value(value, "execution");
    const json_t *holder = execution ? field_object(fields, value, "scheduling") : value;
    json_t *graph = field_object(fields, holder, "graph");
    struct rset rset = execution ? rset_read(fields, value) : (struct rset){0};
    if (rset.ranks.count && !rset.ranks.items[0].host)
        field_fail(fields, execution, "nodelist", "is required");
    add_elements(&reader->graph, fields, graph);
    if (fields->failed)
        return;
    if (graph_size(&reader->graph))
        graph_to_nodes(&reader->graph, &rset, fields, graph, nodes);
    else if (rset.ranks.count)
        add_ranks(&rset, fields->arena, nodes);
    else
        field_fail(fields, value, execution ? "execution" : "graph", "describes no nodes");
    settle_names(fields, nodes, before);
    graph_clear(&reader->graph);
}

bool flux_cluster_add(void *state, const struct document *document, struct error *error)
{
    struct flux_cluster *reader = state;
    struct fields fields = {document, &reader->snapshot->arena, error, false};
    if (document->part == DOCUMENT_VERTEX)
        graph_add_vertex(&reader->graph, &fields, document->value);
    else if (document->part == DOCUMENT_EDGE)
        graph_add_edge(&reader->graph, &fields, document->value);
    else
        read_cluster(reader, &fields, document->value);
    return !fields.failed;
}
