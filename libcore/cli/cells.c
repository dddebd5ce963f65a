/* A record's values as a person reads them, and the tables of answers and of events. */
#include "cli/table.h"

#include "model/model.h"

#include <math.h>

static void write_members(struct buffer *out, const json_t *object)
{
    const char *key;
    json_t *value;
    const char *joint = "";
    json_object_foreach((json_t *)object, key, value) {
        buffer_format(out, "%s%s=", joint, key);
        cell_plain(out, value);
        joint = " ";
    }
}

static void write_elements(struct buffer *out, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        buffer_string(out, i > 0 ? ", " : "");
        cell_plain(out, json_array_get(array, i));
    }
}

void cell_plain(struct buffer *out, const json_t *value)
{
    if (json_is_string(value))
        buffer_string(out, json_string_value(value));
    else if (json_is_integer(value))
        buffer_integer(out, json_integer_value(value));
    else if (json_is_real(value))
        buffer_format(out, "%.12g", json_real_value(value));
    else if (json_is_boolean(value))
        buffer_string(out, json_is_true(value) ? "yes" : "no");
    else if (json_is_array(value))
        write_elements(out, value);
    else if (json_is_object(value))
        write_members(out, value);
    else
        buffer_byte(out, '-');
}

void cell_time(struct buffer *out, const json_t *value)
{
    time_format(out, json_integer_value(value));
}

void cell_duration(struct buffer *out, const json_t *value)
{
    duration_format(out, (int64_t)json_number_value(value));
}

void cell_bytes(struct buffer *out, const json_t *value)
{
    bytes_spell(out, json_number_value(value));
}

void cell_hostlist(struct buffer *out, const json_t *value)
{
    struct arena arena = {0};
    struct strings names = {0};
    for (size_t i = 0; i < json_array_size(value); i++)
        *LIST_PUSH(&arena, &names) = text_or(json_string_value(json_array_get(value, i)), "");
    hostlist_format(out, &names);
    arena_free(&arena);
}

static bool agree(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

/* Neighbours of one role and count share a hostlist: worker: 2 on each of n[1-4], 1 on n5. */
static void cell_placement(struct buffer *out, const json_t *placement)
{
    size_t size = json_array_size(placement);
    for (size_t at = 0; at < size;) {
        const json_t *entry = json_array_get(placement, at);
        const char *role = text_or(json_string_value(json_object_get(entry, "role")), "");
        buffer_string(out, at > 0 ? ", " : "");
        if (*role && (at == 0 || !agree(entry, json_array_get(placement, at - 1), "role")))
            buffer_format(out, "%s: ", role);
        json_t *nodes = json_array();
        for (const json_t *next = entry; agree(entry, next, "role") && agree(entry, next, "count");
             next = json_array_get(placement, ++at))
            json_array_append(nodes, json_object_get(next, "node"));
        cell_plain(out, json_object_get(entry, "count"));
        buffer_string(out, json_array_size(nodes) > 1 ? " on each of " : " on ");
        cell_hostlist(out, nodes);
        json_decref(nodes);
    }
}

static void cell_candidates(struct buffer *out, const json_t *candidates)
{
    const char *role;
    json_t *nodes;
    const char *joint = "";
    json_object_foreach((json_t *)candidates, role, nodes) {
        buffer_format(out, "%s%s: %s", joint, role, json_array_size(nodes) ? "" : "none");
        cell_hostlist(out, nodes);
        joint = ", ";
    }
}

void cell_amount(struct buffer *out, const char *resource, const json_t *value)
{
    double scale = text_equal(resource, RESOURCE_CPU) ? MILLICORES : 1;
    amount_spell(out, resource, llround(json_number_value(value) * scale));
}

void cell_reasons(struct buffer *out, const json_t *reasons)
{
    buffer_string(out, json_array_size(reasons) ? "" : "has room");
    for (size_t i = 0; i < json_array_size(reasons); i++) {
        const json_t *reason = json_array_get(reasons, i);
        const char *key = json_string_value(json_object_get(reason, "key"));
        json_int_t nodes = json_integer_value(json_object_get(reason, "nodes"));
        buffer_string(out, i > 0 ? ", " : "");
        cell_plain(out, json_object_get(reason, "code"));
        if (key)
            buffer_format(out, " %s", key);
        if (nodes > 0)
            buffer_format(out, " on %lld node%s", nodes, nodes == 1 ? "" : "s");
        if (!key || !json_object_get(reason, "want"))
            continue;
        buffer_string(out, " (");
        cell_amount(out, key, json_object_get(reason, "free"));
        buffer_string(out, " of ");
        cell_amount(out, key, json_object_get(reason, "want"));
        buffer_byte(out, ')');
    }
}

/* A row with no `cell` is a flag, and its words say it all. */
static const struct {
    const char *key;
    const char *words;
    void (*cell)(struct buffer *out, const json_t *value);
} remarks[] = {
    {"error", "", cell_plain},
    {"placement", "", cell_placement},
    {"message", "", cell_plain},
    {"pending_pods", "pods waiting: ", cell_plain},
    {"overrun", "overrun", NULL},
    {"degraded", "degraded", NULL},
    {"existing", "existing", NULL},
    {"replaces", "replaces ", cell_plain},
    {"preempts", "preempts ", cell_plain},
    {"cause", "because of ", cell_plain},
    {"nodes", "nodes: ", cell_hostlist},
    {"resources", "resources: ", cell_plain},
    {"groups", "stuck: ", cell_plain},
    {"cancel", "cancel: ", cell_plain},
    {"unchecked", "unchecked: ", cell_plain},
    {"candidates", "candidates for ", cell_candidates},
};

void cell_remarks(struct buffer *out, const json_t *record)
{
    size_t start = out->size;
    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        const json_t *value = json_object_get(record, remarks[i].key);
        if (!value || (json_is_array(value) && json_array_size(value) == 0))
            continue;
        buffer_format(out, "%s%s", out->size > start ? "; " : "", remarks[i].words);
        if (remarks[i].cell)
            remarks[i].cell(out, value);
    }
}

static const struct table_column answer_columns[] = {
    {"GROUP", "group", cell_plain, false},
    {"STATUS", "status", cell_plain, false},
    {"ID", "id", cell_plain, true},
    {"USER", "user", cell_plain, false},
    {"QUEUE", "queue", cell_plain, false},
    {"START", "start", cell_time, false},
    {"END", "end", cell_time, false},
    {"WAITED", "waited", cell_duration, true},
    {"SUGGESTED", "suggested_deadline", cell_duration, true},
    {"COPIES", "copies", cell_plain, true},
    {"DETAIL", NULL, cell_remarks, false},
    {0},
};

static const struct table_column event_columns[] = {
    {"EVENT", "event", cell_plain, false},     {"WINDOW", "window", cell_plain, false},
    {"GROUP", "group", cell_plain, false},     {"ID", "id", cell_plain, true},
    {"NODE", "node", cell_plain, false},       {"KIND", "kind", cell_plain, false},
    {"COUNT", "count", cell_plain, true},      {"REASON", "reason", cell_plain, false},
    {"OUTCOME", "outcome", cell_plain, false}, {"STILL-RUNNING", "still_running", cell_plain, true},
    {"DETAIL", NULL, cell_remarks, false},     {0},
};

static const struct table_column miss_columns[] = {
    {"NODE", "node", cell_plain, false},
    {"ROLE", "role", cell_plain, false},
    {"REASONS", "reasons", cell_reasons, false},
    {0},
};

static const struct table_column option_columns[] = {
    {"OPTION", "action", cell_plain, false},
    {"DETAIL", NULL, cell_option, false},
    {0},
};

static const struct table_column move_columns[] = {
    {"POD", "pod", cell_plain, false},
    {"FROM", "from", cell_plain, false},
    {"TO", "to", cell_plain, false},
    {0},
};

static const struct table_column stranded_columns[] = {
    {"STRANDED", "pod", cell_plain, false},
    {"WHY", "message", cell_plain, false},
    {0},
};

static const struct table_column blocked_columns[] = {
    {"BLOCKED", "pod", cell_plain, false},
    {"BUDGET", "budget", cell_plain, false},
    {0},
};

const struct table_form TABLES_OF_DETAILS[] = {
    {"options", .columns = option_columns},    {"moves", .columns = move_columns},
    {"stranded", .columns = stranded_columns}, {"blocked", .columns = blocked_columns},
    {"explain", .columns = miss_columns},      {0},
};
const struct table_form TABLE_OF_ANSWERS = {"status", .columns = answer_columns};
const struct table_form TABLE_OF_EVENTS = {"event", .columns = event_columns};
