/* A Flux cluster's description, R or JGF or both, to the nodes of a snapshot. */
#include "format/flux/flux.h"

#include "format/flux/graph.h"

#include <inttypes.h>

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
static void add_elements(struct graph *graph, struct fields *fields, const struct tree *object)
{
    const struct tree *vertices = field_array(fields, object, "nodes");
    const struct tree *edges = field_array(fields, object, "edges");
    VALUE_EACH(element, vertices)
        graph_add_vertex(graph, fields, element);
    VALUE_EACH(element, edges)
        graph_add_edge(graph, fields, element);
}

/* No two jobs have one unit at one time, so its start and its first unit name a job. */
static const char *job_name(const struct seen_record *job, struct arena *arena)
{
    const struct seen_share *first = job->shares.items;
    uint32_t unit = first->units.count ? first->units.items[0].ids.items[0].first : 0;
    return arena_format(arena, UNNAMED_JOB "%" PRId64 "-%" PRIu32 ".%" PRIu32,
                        number_max(job->start, 0), first->rank, unit);
}

/* NULL for an R with no times. */
static struct seen_grant *add_grant(struct snapshot *snapshot, struct fields *fields,
                                    const struct tree *resources)
{
    const struct tree *execution = field_value(resources, "execution");
    if (field_time(fields, execution, "starttime") <= 0 &&
        field_time(fields, execution, "expiration") <= 0)
        return NULL;
    struct seen_record job = {
        .origin =
            arena_format(fields->arena, "%s:%ld", fields->document->file, fields->document->line),
        .start = TIME_NONE,
        .end = TIME_NEVER,
        .from_scheduler = true,
    };
    flux_read_allocation(fields, resources, &job);
    if (fields->failed)
        return NULL;
    job.request.group = job_name(&job, fields->arena);
    const struct tree *start = field_value(execution, "starttime");
    double began = tree_is_number(start) ? tree_real(start) : (double)number_max(job.start, 0);
    struct seen_grant *grant = LIST_PUSH(fields->arena, &snapshot->grants);
    *grant = (struct seen_grant){.job = job, .began = arena_format(fields->arena, "%.6f", began)};
    return grant;
}

static void read_cluster(struct flux_cluster *reader, struct fields *fields,
                         const struct tree *value)
{
    struct snapshot *snapshot = reader->snapshot;
    const struct tree *execution = field_value(value, "execution");
    const struct tree *holder = execution ? field_object(fields, value, "scheduling") : value;
    const struct tree *graph = field_object(fields, holder, "graph");
    struct rset rset = execution ? rset_read(fields, value) : (struct rset){0};
    struct seen_grant *grant = rset.ranks.count ? add_grant(snapshot, fields, value) : NULL;
    struct nodes *nodes = grant ? &grant->nodes : &snapshot->nodes;
    uint32_t before = nodes->count;
    if (rset.ranks.count && !rset.ranks.items[0].host) {
        if (!grant)
            field_fail(fields, execution, "nodelist", "is required");
        graph_clear(&reader->graph);
        return;
    }
    if (!grant) {
        snapshot->origin = ORIGIN_UNDATED;
        snapshot->shows_expiration |= execution != NULL;
    }
    add_elements(&reader->graph, fields, graph);
    if (fields->failed)
        return;
    if (graph_size(&reader->graph))
        graph_to_nodes(&reader->graph, &rset, fields, graph, nodes);
    else if (rset.ranks.count)
        rset_add_nodes(&rset, fields->arena, nodes);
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
