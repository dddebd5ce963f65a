/* The table that shows each kind of listing. */
#include "cli/cli.h"

#include "format/format.h"

#include <ctype.h>

static void write_amount(struct buffer *out, const json_t *record, const char *key,
                         const char *resource)
{
    bool in_bytes = text_equal(resource, RESOURCE_MEMORY) || text_starts(resource, "hugepages-") ||
                    text_equal(resource, "ephemeral-storage");
    (in_bytes ? cell_bytes : cell_plain)(out,
                                         json_object_get(json_object_get(record, key), resource));
}

/* Appends `free/capacity` of one resource of a node's record, if the node has it. */
static void write_share(struct buffer *out, const json_t *node, const char *resource)
{
    if (!json_object_get(json_object_get(node, "capacity"), resource))
        return;
    write_amount(out, node, "free", resource);
    buffer_byte(out, '/');
    write_amount(out, node, "capacity", resource);
}

static void cell_cpu(struct buffer *out, const json_t *node)
{
    write_share(out, node, RESOURCE_CPU);
}

static void cell_memory(struct buffer *out, const json_t *node)
{
    write_share(out, node, RESOURCE_MEMORY);
}

static void cell_pods(struct buffer *out, const json_t *node)
{
    write_share(out, node, RESOURCE_PODS);
}

static void write_others(struct buffer *out, const json_t *node,
                         void (*write_one)(struct buffer *, const json_t *, const char *))
{
    const char *joint = "";
    const char *resource;
    json_t *amount;
    json_object_foreach(json_object_get(node, "capacity"), resource, amount) {
        if (words_find(RESOURCE_CPU " " RESOURCE_MEMORY " " RESOURCE_PODS, resource) >= 0)
            continue;
        buffer_format(out, "%s%s ", joint, resource);
        write_one(out, node, resource);
        joint = ", ";
    }
}

static void cell_other_resources(struct buffer *out, const json_t *node)
{
    write_others(out, node, write_share);
}

/* Appends `used/capacity (share)` of one resource of a breakdown's record, if it has that. */
static void write_use(struct buffer *out, const json_t *record, const char *resource)
{
    const json_t *share = json_object_get(json_object_get(record, "share"), resource);
    if (!share)
        return;
    write_amount(out, record, "used", resource);
    buffer_byte(out, '/');
    write_amount(out, record, "capacity", resource);
    buffer_format(out, " (%.3g%%)", json_number_value(share) * 100);
}

static void cell_used_cpu(struct buffer *out, const json_t *record)
{
    write_use(out, record, RESOURCE_CPU);
}

static void cell_used_memory(struct buffer *out, const json_t *record)
{
    write_use(out, record, RESOURCE_MEMORY);
}

static void cell_used_other(struct buffer *out, const json_t *record)
{
    write_others(out, record, write_use);
}

static void cell_largest(struct buffer *out, const json_t *record)
{
    const char *joint = "";
    const char *resource;
    json_t *amount;
    json_object_foreach(json_object_get(record, "largest_free"), resource, amount) {
        if (words_find(RESOURCE_CPU " " RESOURCE_MEMORY, resource) < 0 &&
            !resource_is_gpu(resource))
            continue;
        buffer_format(out, "%s%s ", joint, resource);
        write_amount(out, record, "largest_free", resource);
        joint = ", ";
    }
}

/* A label that is there and empty, as a role or a Flux property is, must not look absent. */
static void cell_label(struct buffer *out, const json_t *value)
{
    buffer_string(out, json_string_length(value) > 0 ? json_string_value(value) : "\"\"");
}

static const struct table_column breakdown_columns[] = {
    {"NODES", "nodes", cell_plain, true},
    {"DOWN", "down", cell_plain, true},
    {"USED-CPU", NULL, cell_used_cpu, true},
    {"USED-MEMORY", NULL, cell_used_memory, true},
    {"USED-OTHER", NULL, cell_used_other, false},
    {"LARGEST-FREE", NULL, cell_largest, false},
    {0},
};

static const struct table_column node_columns[] = {
    {"NODE", "node", cell_plain, false},
    {"RANK", "rank", cell_plain, true},
    {"STATE", "state", cell_plain, false},
    {"FREE-CPU", NULL, cell_cpu, true},
    {"FREE-MEMORY", NULL, cell_memory, true},
    {"FREE-PODS", NULL, cell_pods, true},
    {"FREE-OTHER", NULL, cell_other_resources, false},
    {"EXCLUSIVE", "exclusive", cell_plain, false},
    {"OVERCOMMITTED", "overcommitted", cell_plain, false},
    {"REASON", "reason", cell_plain, false},
    {0},
};

static const struct table_column queue_columns[] = {
    {"QUEUE", "queue", cell_plain, false},
    {"DEFAULT", "default", cell_plain, false},
    {"POLICY", "policy", cell_plain, false},
    {"RUNNING", "running", cell_plain, true},
    {"RESERVED", "reserved", cell_plain, true},
    {"PENDING", "pending", cell_plain, true},
    {"PENDING-PODS", "pending_pods", cell_plain, true},
    {"WAITING-SINCE", "waiting_since", cell_time, false},
    {"LONGEST", "limits.duration", cell_duration, true},
    {"USER-RUNNING", "limits.user_running", cell_plain, true},
    {"USER-MANAGERS", "limits.user_managers", cell_plain, true},
    {"NODES", "nodes", cell_plain, true},
    {"HOSTLIST", "hostlist", cell_plain, false},
    {0},
};

static const struct table_column summary_columns[] = {
    {"STATE", "state", cell_plain, false},       {"QUEUE", "queue", cell_plain, false},
    {"NODES", "nodes", cell_plain, true},        {"CORES", "cores", cell_plain, true},
    {"GPUS", "gpus", cell_plain, true},          {"LARGEST-FREE", NULL, cell_largest, false},
    {"HOSTLIST", "hostlist", cell_plain, false}, {0},
};

static const struct table_column history_columns[] = {
    {"GROUP", "group", cell_plain, false},
    {"ID", "id", cell_plain, true},
    {"USER", "user", cell_plain, false},
    {"QUEUE", "queue", cell_plain, false},
    {"START", "start", cell_time, false},
    {"ENDED", "ended", cell_time, false},
    {"EVENT", "event", cell_plain, false},
    {"OUTCOME", "outcome", cell_plain, false},
    {"REASON", "reason", cell_plain, false},
    {"CAUSE", "cause", cell_plain, false},
    {0},
};

static const struct table_column window_columns[] = {
    {"WINDOW", "window", cell_plain, false}, {"START", "start", cell_time, false},
    {"END", "end", cell_time, false},        {"SOURCE", "source", cell_plain, false},
    {"NODES", "nodes", cell_plain, true},    {"HOSTLIST", "hostlist", cell_plain, false},
    {"REASON", "reason", cell_plain, false}, {0},
};

static const struct table_column tree_columns[] = {
    {"GROUP", "group", cell_plain, false},
    {"STATUS", "status", cell_plain, false},
    {"ID", "id", cell_plain, true},
    {"USER", "user", cell_plain, false},
    {"PENDING", "children.pending", cell_plain, true},
    {"RUNNING", "children.running", cell_plain, true},
    {"COMPLETED", "children.completed", cell_plain, true},
    {"FAILED", "children.failed", cell_plain, true},
    {"CANCELLED", "children.cancelled", cell_plain, true},
    {"DETAIL", NULL, cell_remarks, false},
    {0},
};

/* Each row ends with NULL. */
static const struct table_form *const tables[][2] = {
    [LISTING_GROUPS] = {&TABLE_OF_ANSWERS},
    [LISTING_NODES] = {&(const struct table_form){"node", .columns = node_columns}},
    [LISTING_QUEUES] = {&(const struct table_form){"queue", .columns = queue_columns}},
    [LISTING_SUMMARY] = {&(const struct table_form){"state", .columns = summary_columns}},
    [LISTING_HISTORY] = {&(const struct table_form){"group", .columns = history_columns}},
    [LISTING_WINDOWS] = {&(const struct table_form){"window", .columns = window_columns}},
    [LISTING_TREE] = {&(const struct table_form){"group", tree_columns, .tree = true}},
    [LISTING_BREAKDOWN] = {&(const struct table_form){"labels", .columns = breakdown_columns}},
    [LISTING_METRICS] = {NULL},
};

struct table_columns {
    LIST_OF(struct table_column);
};

/* As in kubectl, the title is what follows the key's slash, in capitals. */
static void add_label_columns(struct table_columns *columns, const struct strings *keys,
                              struct arena *arena)
{
    LIST_EACH(key, keys) {
        const char *slash = strrchr(*key, '/');
        char *title = arena_string(arena, slash && slash[1] ? slash + 1 : *key);
        for (char *letter = title; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        *LIST_PUSH(arena, columns) =
            (struct table_column){title, arena_format(arena, "labels.%s", *key), cell_label, false};
    }
}

static const struct table_form *const *with_labels(const struct table_form *plain,
                                                   const struct strings *before,
                                                   const struct strings *after, struct arena *arena)
{
    struct table_columns columns = {0};
    add_label_columns(&columns, before, arena);
    for (const struct table_column *column = plain->columns; column->title; column++)
        *LIST_PUSH(arena, &columns) = *column;
    add_label_columns(&columns, after, arena);
    (void)LIST_PUSH(arena, &columns);
    const struct table_form **forms = ARENA_NEW(arena, const struct table_form *, 2);
    forms[0] = arena_copy(arena, &(struct table_form){plain->key, .columns = columns.items},
                          sizeof *plain);
    return forms;
}

const struct table_form *const *listing_tables(enum listing listing, const struct strings *by,
                                               const struct strings *columns, struct arena *arena)
{
    if (listing == LISTING_NODES || listing == LISTING_BREAKDOWN)
        return with_labels(tables[listing][0], by, columns, arena);
    return tables[listing];
}
