/* The state in Prometheus's text exposition format. A metric's samples must stand together, and no
 * two may have the same labels: node_exporter drops the whole file otherwise. */
#include "cli/listing/listing.h"

#include <inttypes.h>

struct exposition {
    struct buffer *out;
    const struct metrics *metrics;
    const char *name; /* of the metric that is being written */
    bool labelled;    /* the sample has its opening brace */
};

static void begin_metric(struct exposition *exposition, const char *name, const char *help)
{
    exposition->name = name;
    buffer_format(exposition->out, "# HELP resmatch_%s %s\n# TYPE resmatch_%s %s\n", name, help,
                  name, text_ends(name, "_total") ? "counter" : "gauge");
}

static void begin_sample(struct exposition *exposition)
{
    buffer_format(exposition->out, "resmatch_%s", exposition->name);
    exposition->labelled = false;
}

/* The format has no escape for other controls than a line feed, so they become the text \xNN, as in
 * tables. So does the backslash of a \x, lest two values become one. */
static void write_value(struct buffer *out, const char *text)
{
    buffer_string(out, "=\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f)
            buffer_format(out, "\\\\xc2\\\\x%02x", *++at);
        else if (*at == '\n')
            buffer_string(out, "\\n");
        else if (*at < ' ' || *at == 0x7f || (at[0] == '\\' && at[1] == 'x'))
            buffer_format(out, "\\\\x%02x", *at);
        else if (*at == '\\' || *at == '"')
            buffer_format(out, "\\%c", *at);
        else
            buffer_byte(out, (char)*at);
    }
    buffer_byte(out, '"');
}

static void begin_label(struct exposition *exposition)
{
    buffer_byte(exposition->out, exposition->labelled ? ',' : '{');
    exposition->labelled = true;
}

static void add_label(struct exposition *exposition, const char *name, const char *value)
{
    begin_label(exposition);
    buffer_string(exposition->out, name);
    write_value(exposition->out, text_or(value, ""));
}

/* As kube-state-metrics has it, the prefix keeps a node's label apart from the metric's own. */
static void write_label_name(struct buffer *out, const char *key)
{
    buffer_string(out, "label_");
    for (; *key; key++) {
        bool allowed = (*key >= 'a' && *key <= 'z') || (*key >= 'A' && *key <= 'Z') ||
                       (*key >= '0' && *key <= '9');
        buffer_byte(out, (char)(allowed ? *key : '_'));
    }
}

static void end_sample(struct exposition *exposition, int64_t value, bool thousandths)
{
    struct buffer *out = exposition->out;
    buffer_string(out, exposition->labelled ? "} " : " ");
    buffer_integer(out, thousandths ? value / MILLICORES : value);
    if (thousandths && value % MILLICORES != 0) {
        buffer_format(out, ".%03" PRId64, value % MILLICORES);
        while (out->data[out->size - 1] == '0')
            out->size--;
    }
    buffer_byte(out, '\n');
}

static void write_node_sample(struct exposition *exposition, const struct breakdown_row *row,
                              struct label own, int64_t value)
{
    begin_sample(exposition);
    for (uint32_t i = 0; i < row->values.count; i++) {
        begin_label(exposition);
        write_label_name(exposition->out, exposition->metrics->by->items[i]);
        write_value(exposition->out, text_or(row->values.items[i], ""));
    }
    add_label(exposition, own.key, own.value);
    end_sample(exposition, value, text_equal(own.value, RESOURCE_CPU));
}

static const struct {
    const char *name;
    size_t offset;
    const char *help;
} amount_metrics[] = {
    {"capacity", offsetof(struct breakdown_row, capacity),
     "What the nodes offer, down or not; cpu in cores, memory in bytes."},
    {"used", offsetof(struct breakdown_row, used), "What pods and groups take of the capacity."},
    {"free", offsetof(struct breakdown_row, free), "What is free on ready nodes."},
    {"largest_free", offsetof(struct breakdown_row, largest_free),
     "The most that one ready node has free."},
    {"largest_capacity", offsetof(struct breakdown_row, largest_capacity),
     "The most that one ready node offers."},
};

static void write_nodes(struct exposition *exposition)
{
    const struct breakdown *rows = &exposition->metrics->nodes;
    begin_metric(exposition, "nodes", "Nodes. Drained, cordoned and unready ones are down.");
    LIST_EACH(row, rows) {
        write_node_sample(exposition, *row, (struct label){"state", "ready"},
                          (*row)->nodes.count - (*row)->down);
        write_node_sample(exposition, *row, (struct label){"state", "down"}, (*row)->down);
    }
    for (size_t i = 0; i < COUNT_OF(amount_metrics); i++) {
        begin_metric(exposition, amount_metrics[i].name, amount_metrics[i].help);
        LIST_EACH(row, rows) {
            const struct amounts *amounts =
                (const void *)((const char *)*row + amount_metrics[i].offset);
            LIST_EACH(amount, amounts)
                write_node_sample(exposition, *row, (struct label){"resource", amount->name},
                                  amount->value);
        }
    }
}

static void write_queue_sample(struct exposition *exposition, const struct queue_row *row,
                               const char *status, int64_t value)
{
    begin_sample(exposition);
    add_label(exposition, "queue", row->name);
    if (status)
        add_label(exposition, "status", status);
    end_sample(exposition, value, false);
}

static int64_t age_of(const struct metrics *metrics, int64_t time)
{
    return time == TIME_NONE ? 0 : number_max(metrics->now - time, 0);
}

static void write_queues(struct exposition *exposition)
{
    const struct queue_rows *rows = &exposition->metrics->queues;
    begin_metric(exposition, "groups",
                 "Groups. A workload with waiting pods and no group counts as pending.");
    LIST_EACH(row, rows) {
        write_queue_sample(exposition, *row, "allocated", (*row)->running);
        write_queue_sample(exposition, *row, "reserved", (*row)->reserved);
        write_queue_sample(exposition, *row, "pending", (*row)->pending);
    }
    begin_metric(exposition, "pending_pods", "Pods that wait for a node.");
    LIST_EACH(row, rows)
        write_queue_sample(exposition, *row, NULL, (*row)->pending_pods);
    begin_metric(exposition, "oldest_wait_seconds", "The longest wait of a queued group or a pod.");
    LIST_EACH(row, rows)
        write_queue_sample(exposition, *row, NULL,
                           age_of(exposition->metrics, (*row)->waiting_since));
    begin_metric(exposition, "overrun_groups", "Allocated groups that are past their end.");
    LIST_EACH(row, rows)
        write_queue_sample(exposition, *row, NULL, (*row)->overrun);
}

static void write_snapshots(struct exposition *exposition)
{
    const struct metrics *metrics = exposition->metrics;
    begin_metric(exposition, "snapshot_timestamp_seconds",
                 "When the last snapshot of all pods was taken; 0 if there was none.");
    begin_sample(exposition);
    end_sample(exposition, number_max(metrics->snapshot_time, 0), false);
    if (metrics->snapshot_time != TIME_NONE) {
        begin_metric(exposition, "snapshot_age_seconds", "Its age when this was written.");
        begin_sample(exposition);
        end_sample(exposition, age_of(metrics, metrics->snapshot_time), false);
    }
    begin_metric(exposition, "purges_total", "Groups that snapshots have purged.");
    LIST_EACH(purges, &metrics->purges) {
        begin_sample(exposition);
        add_label(exposition, "reason", purges->name);
        end_sample(exposition, purges->value, false);
    }
}

void metrics_write(struct buffer *out, const struct metrics *metrics)
{
    struct exposition exposition = {.out = out, .metrics = metrics};
    write_nodes(&exposition);
    write_queues(&exposition);
    write_snapshots(&exposition);
}

bool metrics_check_labels(const struct strings *by, struct arena *arena, struct error *error)
{
    struct map names = {0};
    LIST_EACH(key, by) {
        struct buffer name = {0};
        write_label_name(&name, *key);
        void **slot = map_slot_string(&names, arena, buffer_text(&name));
        buffer_free(&name);
        if (*slot)
            return fail_input(error, "--by: %s and %s would be one label in Prometheus",
                              (const char *)*slot, *key);
        *slot = (void *)*key;
    }
    return true;
}
