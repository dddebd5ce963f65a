/* Synthetic clusters as Flux writes them: R (RFC 20), and Fluxion's JGF. */
#include "lab/gen/node.h"

#include <inttypes.h>
#include <stdio.h>

enum { MEMORY_POOLS_MOST = 64, PATH_BYTES = 128 };

static void write_ids(struct buffer *out, const char *key, int64_t count)
{
    jsonout_key(out, key);
    if (count == 1)
        buffer_string(out, "\"0\"");
    else
        buffer_format(out, "\"0-%" PRId64 "\"", count - 1);
}

/* The ranks of each shape, each zone and each rack. */
struct rank_sets {
    struct arena arena;
    struct idset *shapes;
    struct idset *zones;
    struct idset *racks;
};

static void gather_ranks(const struct cluster_plan *plan, struct rank_sets *sets)
{
    struct arena *arena = &sets->arena;
    sets->shapes = ARENA_NEW(arena, struct idset, plan->shapes.count);
    sets->zones = ARENA_NEW(arena, struct idset, (size_t)plan->zones);
    sets->racks = ARENA_NEW(arena, struct idset, (size_t)plan->racks + 1);
    for (uint32_t rank = 0; rank < plan->nodes; rank++) {
        struct made_node node = generate_node(plan, rank);
        idset_append(&sets->shapes[node.shape - plan->shapes.items], arena, rank, rank);
        idset_append(&sets->zones[node.zone], arena, rank, rank);
        idset_append(&sets->racks[node.rack], arena, rank, rank);
    }
}

static void write_properties(struct buffer *out, const char *prefix, const struct idset *sets,
                             int64_t count, struct arena *arena)
{
    for (int64_t i = 0; i < count; i++)
        if (sets[i].count > 0)
            idset_write_json(out, arena_format(arena, "%s%" PRId64, prefix, i), &sets[i]);
}

static void write_entry(struct buffer *out, const struct node_shape *shape,
                        const struct idset *ranks)
{
    jsonout_open(out, NULL, '{');
    idset_write_json(out, "rank", ranks);
    jsonout_open(out, "children", '{');
    write_ids(out, "core", shape->cores);
    if (shape->gpus)
        write_ids(out, "gpu", shape->gpus);
    buffer_string(out, "}}");
}

bool generate_resource_set(const struct cluster_plan *plan, const struct sink *sink,
                           struct error *error)
{
    struct buffer *out = sink->out;
    struct rank_sets sets = {0};
    gather_ranks(plan, &sets);
    buffer_string(out, "{\"version\":1,\"execution\":{\"R_lite\":[");
    for (uint32_t i = 0; i < plan->shapes.count; i++)
        if (sets.shapes[i].count > 0)
            write_entry(out, &plan->shapes.items[i], &sets.shapes[i]);
    buffer_string(out, "],\"starttime\":0,\"expiration\":0,\"nodelist\":[");
    if (plan->nodes == 1)
        buffer_string(out, "\"node0\"");
    else
        buffer_format(out, "\"node[%0*d-%" PRId64 "]\"", generate_digits(plan), 0, plan->nodes - 1);
    buffer_string(out, "],\"properties\":{");
    write_properties(out, "zone", sets.zones, plan->zones, &sets.arena);
    write_properties(out, "rack", sets.racks, plan->racks, &sets.arena);
    buffer_string(out, "}}}\n");
    arena_free(&sets.arena);
    return sink_drain(sink, error);
}

struct generated_vertex {
    const char *type;
    int64_t id;
    const char *name; /* NULL for the type and the id */
    int64_t rank;
    int64_t gigabytes; /* of a pool of memory */
    const struct made_node *node;

    int64_t number; /* these two are set by the walk */
    char path[PATH_BYTES];
};

/* The tree is walked twice, for its vertices and then for its edges. */
struct graph_writer {
    const struct sink *sink;
    bool edges;
    int64_t vertices;
};

static void write_vertex(struct buffer *out, const struct generated_vertex *vertex)
{
    buffer_format(out,
                  "{\"id\":\"%" PRId64 "\",\"metadata\":{\"type\":\"%s\",\"basename\":\"%s\","
                  "\"name\":\"%s\",\"id\":%" PRId64 ",\"uniq_id\":%" PRId64 ",\"rank\":%" PRId64
                  ",\"exclusive\":false,\"unit\":\"%s\",\"size\":%" PRId64,
                  vertex->number, vertex->type, vertex->type, strrchr(vertex->path, '/') + 1,
                  vertex->id, vertex->number, vertex->rank, vertex->gigabytes ? "GB" : "",
                  vertex->gigabytes ? vertex->gigabytes : 1);
    if (vertex->node)
        buffer_format(out, ",\"properties\":{\"zone%" PRId64 "\":\"\"}", vertex->node->zone);
    buffer_format(out, ",\"paths\":{\"containment\":\"%s\"}}}", vertex->path);
}

static void visit(struct graph_writer *walk, const struct generated_vertex *parent,
                  struct generated_vertex *vertex)
{
    struct buffer *out = walk->sink->out;
    vertex->number = walk->vertices++;
    if (walk->edges) {
        if (parent)
            buffer_format(out,
                          "%s\n{\"source\":\"%" PRId64 "\",\"target\":\"%" PRId64
                          "\",\"metadata\":{\"subsystem\":\"containment\"}}",
                          vertex->number > 1 ? "," : "", parent->number, vertex->number);
        return;
    }
    const char *above = parent ? parent->path : "";
    if (vertex->name)
        snprintf(vertex->path, PATH_BYTES, "%.64s/%s", above, vertex->name);
    else
        snprintf(vertex->path, PATH_BYTES, "%.64s/%s%" PRId64, above, vertex->type, vertex->id);
    buffer_string(out, parent ? ",\n" : "\n");
    write_vertex(out, vertex);
}

static void visit_units(struct graph_writer *walk, const struct generated_vertex *node,
                        const char *type, int64_t count)
{
    for (int64_t id = 0; id < count; id++)
        visit(walk, node, &(struct generated_vertex){.type = type, .id = id, .rank = node->rank});
}

/* Pools are taken whole, so memory comes in many small ones. */
static void visit_memory(struct graph_writer *walk, const struct generated_vertex *node,
                         int64_t gigabytes)
{
    int64_t pools = gigabytes < MEMORY_POOLS_MOST ? gigabytes : MEMORY_POOLS_MOST;
    for (int64_t id = 0; id < pools; id++) {
        int64_t size = gigabytes / pools + (id < gigabytes % pools);
        visit(walk, node,
              &(struct generated_vertex){
                  .type = "memory", .id = id, .rank = node->rank, .gigabytes = size});
    }
}

static bool walk_tree(const struct cluster_plan *plan, struct graph_writer *walk,
                      struct error *error)
{
    struct generated_vertex cluster = {.type = "cluster", .rank = -1};
    struct generated_vertex rack = {.type = "rack", .id = -1, .rank = -1};
    visit(walk, NULL, &cluster);
    for (int64_t rank = 0; rank < plan->nodes; rank++) {
        struct made_node node = generate_node(plan, rank);
        if (plan->racks && node.rack != rack.id) {
            rack.id = node.rack;
            visit(walk, &cluster, &rack);
        }
        struct generated_vertex vertex = {"node", rank, node.name, rank, .node = &node};
        visit(walk, plan->racks ? &rack : &cluster, &vertex);
        visit_units(walk, &vertex, "core", node.shape->cores);
        visit_units(walk, &vertex, "gpu", node.shape->gpus);
        visit_memory(walk, &vertex, node.shape->memory >> 30);
        if (!sink_drain(walk->sink, error))
            return false;
    }
    return true;
}

bool generate_graph(const struct cluster_plan *plan, const struct sink *sink, struct error *error)
{
    buffer_string(sink->out, "{\"graph\":{\"nodes\":[");
    if (!walk_tree(plan, &(struct graph_writer){.sink = sink}, error))
        return false;
    buffer_string(sink->out, "\n],\"edges\":[");
    if (!walk_tree(plan, &(struct graph_writer){.sink = sink, .edges = true}, error))
        return false;
    buffer_string(sink->out, "\n]}}\n");
    return true;
}
