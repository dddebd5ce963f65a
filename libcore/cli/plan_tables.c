/* Plans as a person reads them: a few sentences, and below them the tables of their details. */
#include "cli/plans.h"

#include <ctype.h>

static const char *text_in(const json_t *record, const char *key)
{
    return json_string_value(json_object_get(record, key));
}

void cell_plan_title(struct buffer *out, const json_t *plan)
{
    const json_t *nodes = json_object_get(plan, "nodes");
    buffer_format(out, "%s", text_in(plan, "plan"));
    buffer_string(out, nodes && json_array_size(nodes) == 0 ? "" : " ");
    if (text_in(plan, "value"))
        buffer_format(out, "%s=%s", text_in(plan, "label"), text_in(plan, "value"));
    else if (nodes)
        cell_hostlist(out, nodes);
    else
        buffer_format(out, "for %s", text_or(text_in(plan, "group"), "the request"));
}

static void cell_moves(struct buffer *out, const json_t *moves)
{
    for (size_t i = 0; i < json_array_size(moves); i++) {
        const json_t *move = json_array_get(moves, i);
        buffer_format(out, "%s%s from %s to %s", i ? ", " : "", text_in(move, "pod"),
                      text_in(move, "from"), text_in(move, "to"));
    }
}

void cell_option(struct buffer *out, const json_t *option)
{
    json_int_t count = json_integer_value(json_object_get(option, "count"));
    const json_t *names = json_object_get(
        option, text_equal(text_in(option, "action"), "cancel") ? "groups" : "pods");
    if (json_object_get(option, "start")) {
        buffer_string(out, "until ");
        cell_time(out, json_object_get(option, "start"));
    } else if (names) {
        cell_plain(out, names);
    } else if (count) {
        buffer_format(out, "%lld node%s like %s", count, count == 1 ? "" : "s",
                      text_in(option, "like"));
    } else {
        cell_moves(out, json_object_get(option, "moves"));
    }
}

static void cell_headline(struct buffer *out, const json_t *plan)
{
    size_t first = out->size;
    cell_plan_title(out, plan);
    out->data[first] = (char)toupper((unsigned char)out->data[first]);
    buffer_format(out, ": %s.", text_in(plan, "status"));
}

/* A message may begin with a name, so it keeps its case. */
static void cell_story(struct buffer *out, const json_t *plan)
{
    json_t *rest = json_copy((json_t *)plan);
    json_object_del(rest, "nodes");
    cell_remarks(out, rest);
    json_decref(rest);
}

static void cell_lost(struct buffer *out, const json_t *lost)
{
    if (json_array_size(lost) < 2)
        return;
    buffer_string(out, "Lost: ");
    cell_plain(out, lost);
}

static void cell_freed(struct buffer *out, const json_t *freed)
{
    const char *name;
    json_t *value;
    const char *joint = "That gives back ";
    json_object_foreach((json_t *)freed, name, value) {
        buffer_string(out, joint);
        cell_amount(out, name, value);
        buffer_format(out, " %s", name);
        joint = ", ";
    }
    buffer_string(out, json_object_size(freed) ? "." : "");
}

static void cell_deadline(struct buffer *out, const json_t *plan)
{
    if (!json_object_get(plan, "deadline"))
        return;
    cell_duration(out, json_object_get(plan, "deadline_used"));
    buffer_string(out, " of ");
    cell_duration(out, json_object_get(plan, "deadline"));
}

static const struct table_column prose_columns[] = {
    {"PLAN", NULL, cell_headline, false},
    {"DETAIL", NULL, cell_story, false},
    {"LOST", "lost", cell_lost, false},
    {"FREED", "freed", cell_freed, false},
    {0},
};

static const struct table_column each_columns[] = {
    {"PLAN", NULL, cell_plan_title, false},
    {"STATUS", "status", cell_plain, false},
    {"DETAIL", NULL, cell_story, false},
    {0},
};

static const struct table_column pending_columns[] = {
    {"GROUP", "group", cell_plain, false},    {"STATUS", "status", cell_plain, false},
    {"PODS", "pods", cell_plain, true},       {"WAITED", "waited", cell_duration, true},
    {"DEADLINE", NULL, cell_deadline, false}, {"START", "start", cell_time, false},
    {"DETAIL", NULL, cell_remarks, false},    {0},
};

const struct table_form *const PLAN_TABLES[] = {
    &(const struct table_form){"value", each_columns, .omits = "moves"},
    &(const struct table_form){"waited", .columns = pending_columns},
    &(const struct table_form){"plan", prose_columns, .is_prose = true},
    NULL,
};
