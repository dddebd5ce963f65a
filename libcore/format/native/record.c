/* Printed records, read back so that what they describe can be adopted as running.
 *
 * Records gain fields over time, so keys that are not read here are no fault.
 */
#include "format/native/native.h"

bool native_knows_record(const struct document *document)
{
    const struct tree *object = document->value;
    const char *status = tree_string(field_value(object, "status"));
    if (!field_value(object, "group"))
        return false;
    return status ? text_equal(status, "allocated")
                  : field_value(object, "R") || field_value(object, "placement");
}

static struct roles read_roles(struct fields *fields, const struct tree *record)
{
    struct roles roles = {0};
    size_t count = tree_length(field_array(fields, record, "roles"));
    if (count > LIMIT_ROLES)
        field_fail(fields, record, "roles", "over the limit of %d roles in a gang", LIMIT_ROLES);
    for (size_t i = 0; i < count && !fields->failed; i++) {
        const struct tree *object = native_element(fields, record, "roles", i);
        struct role *role = LIST_PUSH(fields->arena, &roles);
        role->name = text_or(native_name(fields, object, "name"), "role-1");
        role->count = (uint32_t)field_integer(fields, object, "count", 0, LIMIT_MEMBERS, 1);
        role->min = (uint32_t)field_integer(fields, object, "min", 0, role->count, role->count);
        role->exclusive = field_bool(fields, object, "exclusive", false);
        role->resources = native_amounts(fields, object);
    }
    return roles;
}

static struct workload_refs read_workloads(struct fields *fields, const struct tree *record)
{
    struct workload_refs workloads = {0};
    size_t count = tree_length(field_array(fields, record, "workloads"));
    for (size_t i = 0; i < count && !fields->failed; i++) {
        const struct tree *object = native_element(fields, record, "workloads", i);
        struct workload_ref *workload = LIST_PUSH(fields->arena, &workloads);
        workload->namespace = native_name(fields, object, "namespace");
        workload->kind = native_name(fields, object, "kind");
        workload->name = native_name(fields, object, "name");
        workload->uid = field_string(fields, object, "uid");
        if (!workload->namespace || !workload->kind || !workload->name)
            field_fail(fields, record, "workloads", "each needs a namespace, a kind and a name");
    }
    return workloads;
}

/* An entry's own `resources` stand before its role's. A bare record gives neither. */
static void read_share(struct fields *fields, const struct tree *entry, const struct map *roles,
                       struct seen_share *share)
{
    share->node = native_name(fields, entry, "node");
    share->role = native_name(fields, entry, "role");
    share->count = (uint32_t)field_integer(fields, entry, "count", 0, LIMIT_MEMBERS, 1);
    const struct role *role = map_find_string(roles, text_or(share->role, "role-1"));
    share->exclusive = field_bool(fields, entry, "exclusive", role && role->exclusive);
    if (!share->node)
        field_fail(fields, entry, "node", "required");
    else if (field_value(entry, "resources"))
        share->each = native_amounts(fields, entry);
    else if (role)
        share->each = role->resources;
    else if (roles->count > 0)
        field_fail(fields, entry, "role", "not among the record's `roles`");
}

static void read_placement(struct fields *fields, const struct tree *object,
                           struct seen_record *record)
{
    struct map roles = {0};
    LIST_EACH(role, &record->request.roles)
        *map_slot_string(&roles, fields->arena, role->name) = role;
    const struct tree *placement = field_array(fields, object, "placement");
    if (!placement)
        field_fail(fields, object, "placement", "required of a running group that has no R");
    for (size_t i = 0; i < tree_length(placement) && !fields->failed; i++) {
        const struct tree *entry = native_element(fields, object, "placement", i);
        read_share(fields, entry, &roles, LIST_PUSH(fields->arena, &record->shares));
    }
}

void native_read_record(struct fields *fields, const struct tree *object,
                        struct seen_record *record)
{
    struct request *request = &record->request;
    request->group = native_name(fields, object, "group");
    request->user = native_name(fields, object, "user");
    request->queue = native_name(fields, object, "queue");
    request->parent = native_name(fields, object, "parent");
    request->gang = field_string(fields, object, "gang");
    request->priority = field_integer(fields, object, "priority", -INT64_MAX, INT64_MAX, 0);
    request->duration = field_duration(fields, object, "duration", 0);
    request->duration_from = field_string(fields, object, "duration_from");
    request->startup = field_duration(fields, object, "startup", 0);
    request->roles = read_roles(fields, object);
    request->workloads = read_workloads(fields, object);
    /* In a tree, a parent that declared nothing has `children` too, with counts alone. */
    const struct tree *children = field_object(fields, object, "children");
    if (field_value(children, "roles"))
        request->children = native_read_children(fields, children, false);

    record->start = field_time(fields, object, "start");
    int64_t end = field_time(fields, object, "end");
    record->end = end == TIME_NONE ? TIME_NEVER : end;
    if (field_value(object, "placement") || !field_value(object, "R"))
        read_placement(fields, object, record);
}
