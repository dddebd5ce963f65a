/* Windows as `rm-list windows` prints them, and reservations written as records. */
#include "format/native/native.h"

/* A reserved group of resmatch's own has an id, and belongs to the state that printed it. */
static bool is_reservation(const struct tree *object)
{
    return text_equal(tree_string(field_value(object, "status")), "reserved") &&
           field_value(object, "group") && field_value(object, "start") &&
           field_value(object, "placement") && !field_value(object, "id");
}

bool native_knows_window(const struct document *document)
{
    const struct tree *object = document->value;
    return is_reservation(object) ||
           (field_value(object, "window") &&
            (field_value(object, "hostlist") || field_value(object, "expiration")));
}

static struct strings placed_nodes(struct fields *fields, const struct tree *object)
{
    struct strings nodes = {0};
    size_t count = tree_length(field_array(fields, object, "placement"));
    for (size_t i = 0; i < count && !fields->failed; i++) {
        const struct tree *entry = native_element(fields, object, "placement", i);
        const char *name = native_name(fields, entry, "node");
        if (name)
            strings_add_once(&nodes, fields->arena, name);
        else
            field_fail(fields, entry, "node", "required");
    }
    return nodes;
}

static void read_window(struct fields *fields, const struct tree *object,
                        struct node_window *window)
{
    bool is_record = is_reservation(object);
    const char *hostlist = is_record ? NULL : field_string(fields, object, "hostlist");
    int64_t end = field_time(fields, object, "end");
    struct error cause;
    window->name = native_name(fields, object, is_record ? "group" : "window");
    window->start = number_max(field_time(fields, object, "start"), 0);
    window->end = end == TIME_NONE ? TIME_NEVER : end;
    window->reason = field_string(fields, object, "reason");
    window->is_expiration = field_bool(fields, object, "expiration", false);
    window->by_operator = text_equal(field_string(fields, object, "source"), "drain");
    if (is_record)
        window->nodes = placed_nodes(fields, object);
    else if (hostlist && !hostlist_parse(hostlist, fields->arena, &window->nodes, &cause))
        field_fail(fields, object, "hostlist", "%s", cause.text);
    if (window->end <= window->start)
        field_fail(fields, object, "end", "must be after `start`");
}

bool native_add_window(void *state, const struct document *document, struct error *error)
{
    struct snapshot *snapshot = state;
    struct fields fields = {document, &snapshot->arena, error, false};
    struct node_window *window = LIST_PUSH(&snapshot->arena, &snapshot->windows);
    *window = (struct node_window){0};
    read_window(&fields, document->value, window);
    snapshot->lists_windows |= !window->is_expiration;
    return !fields.failed;
}
