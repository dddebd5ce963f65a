/* Gathering the vertices and edges of JGF, a few bytes for each. */
#include "format/flux/graph.h"

#include <ctype.h>

enum {
    MOST_VERTICES = 1 << 25,
    /* Ids below this are found by position, at 4 bytes each, rather than by hashing. */
    DENSE_IDS = 1 << 22,
};

static uint32_t new_vertex(struct graph *graph)
{
    static const struct jgf_vertex blank;
    if (!graph_size(graph))
        buffer_append(&graph->vertices, &blank, sizeof blank);
    buffer_append(&graph->vertices, &blank, sizeof blank);
    return graph_size(graph) - 1;
}

/* The number that a text ends with, or NO_NUMBER. */
static uint32_t final_number(const char *text)
{
    const char *digits = text + strlen(text);
    while (digits > text && isdigit((unsigned char)digits[-1]))
        digits--;
    return *digits && strlen(digits) < 10 ? (uint32_t)strtoul(digits, NULL, 10) : NO_NUMBER;
}

static uint32_t *index_slot(struct graph *graph, const char *id)
{
    bool plain = !id[strspn(id, "0123456789")] && (id[0] != '0' || !id[1]);
    uint32_t number = plain ? final_number(id) : NO_NUMBER;
    if (number >= DENSE_IDS)
        return slot_value(map_slot_string(&graph->by_name, &graph->scratch, id), &graph->scratch,
                          sizeof(uint32_t));
    static const uint32_t none[256];
    while (graph->by_number.size <= number * sizeof *none)
        buffer_append(&graph->by_number, none, sizeof none);
    return (uint32_t *)(void *)graph->by_number.data + number;
}

/* The vertex that a field names, made if this is its first mention. 0 on a fault. */
static uint32_t named_vertex(struct graph *graph, struct fields *fields, const struct tree *object,
                             const char *key)
{
    const char *id = field_text(fields, object, key);
    if (!id)
        field_fail(fields, object, key, "expected the id of a vertex");
    else if (graph_size(graph) >= MOST_VERTICES)
        field_fail(fields, object, key, "over the limit of %d vertices", MOST_VERTICES);
    if (!id || fields->failed)
        return 0;
    uint32_t *index = index_slot(graph, id);
    if (!*index)
        *index = new_vertex(graph);
    return *index;
}

static const char *kept_text(struct graph *graph, struct fields *fields, const char *text)
{
    if (!text)
        return NULL;
    void **slot = map_slot_string(&graph->texts, &graph->scratch, text);
    if (!*slot)
        *slot = arena_string(fields->arena, text);
    return *slot;
}

static struct vertex_type *find_type(struct graph *graph, struct fields *fields, const char *name)
{
    void **slot = map_slot_string(&graph->types, &graph->scratch, name);
    if (!*slot) {
        struct vertex_type *type = ARENA_NEW(&graph->scratch, struct vertex_type, 1);
        type->name = arena_string(fields->arena, name);
        type->atomic = unit_is_processor(name);
        *slot = type;
    }
    return *slot;
}

/* Older graphs list the names in an array. */
static struct labels read_properties(struct graph *graph, struct fields *fields,
                                     const struct tree *metadata)
{
    const struct tree *properties = field_value(metadata, "properties");
    struct labels labels = {0};
    struct strings names = {0};
    if (tree_is_array(properties))
        names = field_strings(fields, metadata, "properties");
    else
        KEY_EACH(key, field_object(fields, metadata, "properties"))
            *LIST_PUSH(&graph->scratch, &names) = kept_text(graph, fields, key);
    LIST_SORT(&names, text_order);
    LIST_EACH(name, &names) {
        const char *text = tree_string(tree_get(properties, *name));
        if (**name)
            labels_set(&labels, fields->arena, *name, text_or(kept_text(graph, fields, text), ""));
    }
    return labels;
}

/* Writers leave out what a reader can tell from the rest. */
static const char *stated_name(struct fields *fields, const struct tree *metadata, const char *path)
{
    const char *name = field_text(fields, metadata, "name");
    const char *slash = path ? strrchr(path, '/') : NULL;
    return name ? name : slash ? slash + 1 : NULL;
}

/* Pools are many and alike, and their names are never shown. */
static const struct vertex_details *
pool_details(struct graph *graph, const struct vertex_type *type, const char *measure, int64_t size)
{
    uint64_t key[] = {(uintptr_t)type, (uintptr_t)measure, (uint64_t)size};
    void **slot = map_slot_bytes(&graph->pools, &graph->scratch, key, sizeof key);
    if (!*slot) {
        struct vertex_details details = {.name = type->name, .measure = measure, .size = size};
        *slot = arena_copy(&graph->scratch, &details, sizeof details);
    }
    return *slot;
}

static const char *default_name(struct graph *graph, struct fields *fields,
                                const struct tree *metadata, const struct jgf_vertex *vertex)
{
    const char *base = text_or(field_text(fields, metadata, "basename"), vertex->type->name);
    uint32_t ordinal = (uint32_t)(vertex - graph_vertex(graph, 1));
    return arena_format(&graph->scratch, "%s%u", base,
                        vertex->id != NO_NUMBER ? vertex->id : ordinal);
}

static const struct vertex_details *read_details(struct graph *graph, struct fields *fields,
                                                 const struct tree *metadata, const char *name,
                                                 const struct jgf_vertex *vertex)
{
    int64_t size = field_integer(fields, metadata, "size", 0, LIMIT_AMOUNT, 1);
    if (vertex->type->atomic && size == 1)
        return NULL;
    const char *measure = field_text(fields, metadata, "unit");
    measure = measure && *measure ? kept_text(graph, fields, measure) : NULL;
    if (!unit_amount(vertex->type->name, measure))
        field_fail(fields, metadata, "unit", "expected a unit of memory, such as GB or MB");
    if ((measure || size != 1) && !text_equal(vertex->type->name, TYPE_NODE))
        return pool_details(graph, vertex->type, measure, size);
    struct vertex_details *details = ARENA_NEW(&graph->scratch, struct vertex_details, 1);
    details->name =
        name ? arena_string(&graph->scratch, name) : default_name(graph, fields, metadata, vertex);
    details->size = size;
    details->rank = (uint32_t)field_integer(fields, metadata, "rank", -1, INT32_MAX, -1);
    details->labels = read_properties(graph, fields, metadata);
    return details;
}

static bool is_down(struct fields *fields, const struct tree *metadata)
{
    const char *status = text_or(field_text(fields, metadata, "status"), "0");
    bool down = text_equal(status, "1") || strcasecmp(status, "down") == 0;
    if (!down && !text_equal(status, "0") && strcasecmp(status, "up") != 0)
        field_fail(fields, metadata, "status", "expected 0 (up) or 1 (down)");
    return down;
}

void graph_add_vertex(struct graph *graph, struct fields *fields, const struct tree *object)
{
    uint32_t index = named_vertex(graph, fields, object, "id");
    const struct tree *metadata = field_object(fields, object, "metadata");
    const char *type = field_text(fields, metadata, "type");
    if (!type || !*type)
        field_fail(fields, object, "metadata", "a vertex needs a type");
    else if (index && graph_vertex(graph, index)->type)
        field_fail(fields, object, "id", "two vertices have this id");
    if (fields->failed)
        return;
    struct jgf_vertex *vertex = graph_vertex(graph, index);
    const struct tree *paths = field_object(fields, metadata, "paths");
    const char *path = field_text(fields, paths, "containment");
    const char *name = stated_name(fields, metadata, path);
    int64_t id = field_integer(fields, metadata, "id", -1, INT64_MAX, -1);
    vertex->type = find_type(graph, fields, type);
    vertex->id = id >= 0 && id <= INT32_MAX ? (uint32_t)id : final_number(text_or(name, ""));
    vertex->foreign = !path && tree_keys(paths);
    vertex->down = is_down(fields, metadata);
    vertex->details = read_details(graph, fields, metadata, name, vertex);
}

/* Older graphs map subsystems to relations under `name`, and have an edge back up for each. */
static bool is_containment(struct fields *fields, const struct tree *edge)
{
    const struct tree *metadata = field_object(fields, edge, "metadata");
    const struct tree *relations = field_value(metadata, "name");
    if (tree_is_object(relations))
        return text_equal(field_text(fields, relations, "containment"), "contains");
    const char *subsystem = field_text(fields, metadata, "subsystem");
    return (!subsystem || text_equal(subsystem, "containment")) &&
           !text_equal(field_text(fields, metadata, "relationship"), "in");
}

void graph_add_edge(struct graph *graph, struct fields *fields, const struct tree *edge)
{
    if (!is_containment(fields, edge))
        return;
    uint32_t source = named_vertex(graph, fields, edge, "source");
    uint32_t target = named_vertex(graph, fields, edge, "target");
    if (fields->failed)
        return;
    struct jgf_vertex *child = graph_vertex(graph, target);
    if (child->parent && child->parent != source)
        field_fail(fields, edge, "target",
                   "this vertex has two parents, but containment is a tree");
    child->parent = source;
}

void graph_clear(struct graph *graph)
{
    arena_free(&graph->scratch);
    buffer_free(&graph->vertices);
    buffer_free(&graph->by_number);
    *graph = (struct graph){0};
}
