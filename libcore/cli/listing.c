/* The rows of a listing as records, and the table that shows each kind. */
#include "cli/cli.h"

#include "format/format.h"

static void take_group(void *context, struct ledger *ledger, const struct group *group,
                       const struct tree_place *branch)
{
    struct output *output = context;
    struct buffer *out = output_begin(output);
    record_group(out, ledger, group, branch, output->command->now, &output->scratch);
    output_end(output);
}

static void take_node(void *context, const struct node_row *row)
{
    struct buffer *out = output_begin(context);
    jsonout_string(out, "node", row->name);
    jsonout_string(out, "state", row->state);
    record_amounts(out, "capacity", &row->capacity);
    record_amounts(out, "free", &row->free);
    if (row->ranked)
        jsonout_integer(out, "rank", row->rank);
    record_text(out, "reason", row->reason);
    record_flag(out, "exclusive", row->exclusive);
    record_flag(out, "overcommitted", row->overcommitted);
    output_end(context);
}

static void write_hostlist(struct buffer *out, const struct strings *nodes)
{
    struct buffer hostlist = {0};
    hostlist_format(&hostlist, nodes);
    jsonout_string(out, "hostlist", buffer_text(&hostlist));
    buffer_free(&hostlist);
}

static void take_summary(void *context, const struct summary_row *row)
{
    struct buffer *out = output_begin(context);
    jsonout_string(out, "state", row->state);
    jsonout_string(out, "queue", row->queue);
    jsonout_integer(out, "nodes", row->nodes.count);
    jsonout_thousandths(out, "cores", row->cpu);
    jsonout_integer(out, "gpus", row->gpus);
    write_hostlist(out, &row->nodes);
    output_end(context);
}

static void take_queue(void *context, const struct queue_row *row)
{
    struct buffer *out = output_begin(context);
    jsonout_string(out, "queue", row->name);
    jsonout_bool(out, "configured", row->configured);
    jsonout_bool(out, "default", row->is_default);
    jsonout_string(out, "policy", queue_policy_name(row->policy));
    jsonout_integer(out, "running", row->running);
    jsonout_integer(out, "reserved", row->reserved);
    jsonout_integer(out, "pending", row->pending);
    jsonout_open(out, "limits", '{');
    record_count(out, "duration", row->limits.duration == TIME_NEVER ? 0 : row->limits.duration);
    record_count(out, "user_running", row->limits.user_running);
    record_count(out, "user_managers", row->limits.user_managers);
    jsonout_close(out, '}');
    jsonout_integer(out, "nodes", row->nodes.count);
    write_hostlist(out, &row->nodes);
    output_end(context);
}

static void take_ending(void *context, const struct ending *ending)
{
    struct buffer *out = output_begin(context);
    jsonout_string(out, "event", ending->purged ? "purged" : "cancelled");
    jsonout_string(out, "group", ending->name);
    jsonout_integer(out, "id", (int64_t)ending->id);
    record_text(out, "reason", ending->reason);
    record_text(out, "cause", ending->cause);
    jsonout_string(out, "outcome", outcome_name(ending->outcome));
    record_time(out, "submitted", ending->submitted);
    record_time(out, "start", ending->start);
    record_time(out, "ended", ending->ended);
    record_text(out, "user", ending->user);
    record_text(out, "queue", ending->queue);
    record_text(out, "parent", ending->parent);
    output_end(context);
}

static void take_window(void *context, const struct node_window *window)
{
    struct buffer *out = output_begin(context);
    jsonout_string(out, "window", window->name);
    record_time(out, "start", window->start);
    record_time(out, "end", window->end);
    jsonout_string(out, "source", window->by_operator ? "drain" : "snapshot");
    record_flag(out, "expiration", window->is_expiration);
    if (!window->is_expiration) {
        jsonout_integer(out, "nodes", window->nodes.count);
        write_hostlist(out, &window->nodes);
    }
    record_text(out, "reason", window->reason);
    output_end(context);
}

/* Appends `free/capacity` of one resource of a node's record, if the node has it. */
static void write_share(struct buffer *out, const json_t *node, const char *resource)
{
    const json_t *capacity = json_object_get(json_object_get(node, "capacity"), resource);
    if (!capacity)
        return;
    bool in_bytes = text_equal(resource, RESOURCE_MEMORY) || text_starts(resource, "hugepages-") ||
                    text_equal(resource, "ephemeral-storage");
    void (*cell)(struct buffer *, const json_t *) = in_bytes ? cell_bytes : cell_plain;
    cell(out, json_object_get(json_object_get(node, "free"), resource));
    buffer_byte(out, '/');
    cell(out, capacity);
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

static void cell_other_resources(struct buffer *out, const json_t *node)
{
    const char *joint = "";
    const char *resource;
    json_t *amount;
    json_object_foreach(json_object_get(node, "capacity"), resource, amount) {
        if (words_find(RESOURCE_CPU " " RESOURCE_MEMORY " " RESOURCE_PODS, resource) >= 0)
            continue;
        buffer_format(out, "%s%s ", joint, resource);
        write_share(out, node, resource);
        joint = ", ";
    }
}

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
    {"LONGEST", "limits.duration", cell_duration, true},
    {"USER-RUNNING", "limits.user_running", cell_plain, true},
    {"USER-MANAGERS", "limits.user_managers", cell_plain, true},
    {"NODES", "nodes", cell_plain, true},
    {"HOSTLIST", "hostlist", cell_plain, false},
    {0},
};

static const struct table_column summary_columns[] = {
    {"STATE", "state", cell_plain, false},
    {"QUEUE", "queue", cell_plain, false},
    {"NODES", "nodes", cell_plain, true},
    {"CORES", "cores", cell_plain, true},
    {"GPUS", "gpus", cell_plain, true},
    {"HOSTLIST", "hostlist", cell_plain, false},
    {0},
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
    [LISTING_NODES] = {&(const struct table_form){"node", node_columns, false}},
    [LISTING_QUEUES] = {&(const struct table_form){"queue", queue_columns, false}},
    [LISTING_SUMMARY] = {&(const struct table_form){"state", summary_columns, false}},
    [LISTING_HISTORY] = {&(const struct table_form){"group", history_columns, false}},
    [LISTING_WINDOWS] = {&(const struct table_form){"window", window_columns, false}},
    [LISTING_TREE] = {&(const struct table_form){"group", tree_columns, true}},
};

/* One word, for kubectl's command line. */
static bool list_kinds(struct cli *cli, const struct strings *files, struct error *error)
{
    struct strings names;
    if (!command_learn_kinds(&cli->command, error) ||
        !kube_resources(files, &cli->arena, &names, error))
        return false;
    cli->output.format = FORMAT_JSON;
    for (uint32_t i = 0; i < names.count; i++)
        buffer_format(&cli->output.records, "%s%c", names.items[i],
                      i + 1 < names.count ? ',' : '\n');
    return true;
}

bool listing_run(struct cli *cli, const struct strings *files, struct error *error)
{
    if (text_equal(cli->verb, "kinds"))
        return list_kinds(cli, files, error);
    enum listing listing =
        cli_given(cli, "tree") ? LISTING_TREE : (enum listing)words_find(LISTING_VERBS, cli->verb);
    const struct lister lister = {
        .group = take_group,
        .node = take_node,
        .summary = take_summary,
        .queue = take_queue,
        .ending = take_ending,
        .window = take_window,
        .context = &cli->output,
    };
    cli->output.tables = tables[listing];
    return ops_list(&cli->command, listing, &lister, error);
}
