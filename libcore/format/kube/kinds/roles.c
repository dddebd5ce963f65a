/* The pods of a kind whose row gives its roles by path. */
#include "format/kube/kinds/roles.h"

/* One role of a row, in one object. */
struct role_reading {
    struct workload *workload;
    struct fields *fields;
    const struct role_row *row;
    const struct tree *element;
    const char *name;
};

/* Takes the next key or index off `*path`. NULL if what follows is malformed. */
static const char *next_step(const char **path, size_t *length)
{
    const char *step = *path + (**path == '[');
    *length = strcspn(step, step == *path ? ".[]" : "]");
    const char *rest = step + *length;
    if (*length == 0 || (step != *path && *rest++ != ']'))
        return NULL;
    if (*rest == '.' ? rest[1] == '\0' : *rest != '\0' && *rest != '[')
        return NULL;
    *path = rest + (*rest == '.');
    return step;
}

static const char *past_element(const char *path)
{
    return path[0] == '@' ? path + 1 + (path[1] == '.') : path;
}

bool path_is_sound(const char *path)
{
    size_t length;
    if (!*path)
        return false;
    for (path = past_element(path); *path;)
        if (!next_step(&path, &length))
            return false;
    return true;
}

struct field_spot path_follow(struct fields *fields, const struct tree *root, const char *path)
{
    struct field_spot spot = {root, NULL};
    while (*path && spot.parent) {
        size_t length;
        const char *step = next_step(&path, &length);
        const struct tree *parent = field_value(spot.parent, spot.key);
        if (!step)
            return (struct field_spot){NULL, ""};
        const char *key = arena_substring(fields->arena, step, length);
        if (tree_is_array(parent) && strspn(key, "0123456789") == length)
            spot = (struct field_spot){tree_item(parent, strtoul(key, NULL, 10)), NULL};
        else
            spot = (struct field_spot){field_object(fields, spot.parent, spot.key), key};
    }
    return spot.parent ? spot : (struct field_spot){NULL, ""};
}

static struct field_spot spot_of(const struct role_reading *role, const char *path)
{
    if (!path)
        return (struct field_spot){NULL, ""};
    const struct tree *root = path[0] == '@' ? role->element : role->workload->reading->object.json;
    return path_follow(role->fields, root, past_element(path));
}

static const struct tree *value_of(const struct role_reading *role, const char *path)
{
    struct field_spot spot = spot_of(role, path);
    return field_value(spot.parent, spot.key);
}

static const struct tree *object_of(const struct role_reading *role, const char *path)
{
    struct field_spot spot = spot_of(role, path);
    return field_object(role->fields, spot.parent, spot.key);
}

static const struct tree *list_of(const struct role_reading *role, const char *path)
{
    struct field_spot spot = spot_of(role, path);
    return field_array(role->fields, spot.parent, spot.key);
}

static uint32_t count_of(const struct role_reading *role, const char *path, uint32_t otherwise)
{
    struct field_spot spot = spot_of(role, path);
    return (uint32_t)field_integer(role->fields, spot.parent, spot.key, 0, INT32_MAX, otherwise);
}

static const char *filled(const struct role_reading *role, const char *pattern)
{
    struct buffer text = {0};
    while (*pattern) {
        const char *value = NULL;
        if (text_starts(pattern, "{name}"))
            value = workload_name(role->workload);
        else if (text_starts(pattern, "{role}"))
            value = role->name;
        if (value)
            buffer_string(&text, value);
        else
            buffer_byte(&text, *pattern);
        pattern += value ? strlen("{name}") : 1;
    }
    const char *result = arena_string(role->fields->arena, buffer_text(&text));
    buffer_free(&text);
    return result;
}

/* The bare `resources` are the first container's, unless it has its own. */
static const struct tree *with_resources(const struct role_reading *role,
                                         const struct tree *template)
{
    struct arena *arena = role->fields->arena;
    const struct tree *resources = object_of(role, role->row->resources);
    const struct tree *containers = tree_at(template, CONTAINERS);
    if (!containers || (tree_is_array(containers) && tree_length(containers) == 0))
        return pod_with_container(arena, template, CONTAINERS, role->name, resources);
    if (!resources || !within_limit(role->fields, containers, NULL, LIMIT_ENTRIES))
        return template;
    const struct tree *changed = NULL;
    for (size_t i = 0; i < tree_length(containers) && i < LIMIT_ENTRIES; i++) {
        const struct tree *container = tree_item(containers, i);
        if (i == 0)
            container =
                tree_with(arena, container, "resources",
                          tree_merged(arena, resources, tree_at(container, "resources"), NULL));
        changed = tree_with_element(arena, changed, NULL, container);
    }
    return tree_with(arena, template, CONTAINERS, changed);
}

static const struct tree *template_of(const struct role_reading *role)
{
    struct arena *arena = role->fields->arena;
    const struct role_row *row = role->row;
    const struct tree *bare = pod_of_fields(arena, object_of(role, row->pod));
    bare = tree_with(arena, bare, "metadata", object_of(role, row->metadata));
    bare = tree_with(arena, bare, "spec.nodeSelector", object_of(role, row->node_selector));
    bare = tree_with(arena, bare, "spec.affinity", object_of(role, row->affinity));
    bare = tree_with(arena, bare, "spec.tolerations", list_of(role, row->tolerations));
    bare = tree_with(arena, bare, "spec.topologySpreadConstraints", list_of(role, row->spreads));
    bare = tree_with(arena, bare, "spec.priorityClassName", value_of(role, row->priority_class));
    const struct tree *template = object_of(role, row->template);
    field_object(role->fields, template, "spec");
    return with_resources(role, pod_patched(arena, bare, template));
}

static void add_claim(const struct role_reading *role, struct pod_set *set,
                      const struct tree *claim)
{
    struct arena *arena = role->fields->arena;
    if (tree_is_string(claim)) {
        workload_use_claim(role->workload, set, given_string(role->fields, claim, NULL));
        return;
    }
    if (!field_object(role->fields, claim, NULL))
        return;
    const char *key = text_or(text_at(role->fields, claim, "metadata.name"), "data");
    const char *prefix = arena_format(arena, "%s-%s-", key,
                                      filled(role, text_or(role->row->stateful_set, "{name}")));
    workload_add_claim(role->workload, set,
                       field_value(claim, "spec") ? claim : tree_with(arena, NULL, "spec", claim),
                       (struct claim_template){CLAIM_NUMBERED, key, .prefix = prefix});
}

static void add_claims(const struct role_reading *role, struct pod_set *set)
{
    LIST_EACH(path, &role->row->claims) {
        const struct tree *claims = value_of(role, *path);
        if (!tree_is_array(claims))
            add_claim(role, set, claims);
        else if (within_limit(role->fields, claims, NULL, LIMIT_ENTRIES))
            for (size_t i = 0; i < tree_length(claims); i++)
                add_claim(role, set, tree_item(claims, i));
    }
}

static void add_role(struct role_reading role)
{
    struct workload *workload = role.workload;
    const struct role_row *row = role.row;
    struct field_spot name = spot_of(&role, row->name_at);
    const struct tree *condition = value_of(&role, row->when);
    if (role.fields->failed || (row->when && (!condition || tree_is_false(condition))))
        return;
    role.name = text_or(given_string(role.fields, name.parent, name.key), role.name);
    struct labels added = workload_own_labels(workload, role.name);
    LIST_EACH(label, &row->labels)
        workload_label(workload, &added, label->key, filled(&role, label->value));
    uint32_t factor = count_of(&role, row->times, 1);
    uint32_t count = count_times(count_of(&role, row->count, row->otherwise), factor);
    struct pod_set *set = workload_add_role(workload, role.name, template_of(&role), count, &added);
    set->min =
        (uint32_t)number_min(count_times(count_of(&role, row->minimum, count), factor), count);
    add_claims(&role, set);
}

void shape_roles(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    (void)spec;
    for (const struct role_row *row = workload->kind->roles; row->name; row++) {
        struct role_reading role = {workload, fields, row, .name = row->name};
        if (!row->each) {
            add_role(role);
            continue;
        }
        const struct tree *elements = value_of(&role, row->each);
        if (!tree_is_object(elements))
            elements = list_of(&role, row->each);
        KEY_EACH(key, elements) {
            role.element = field_object(fields, elements, key);
            role.name = arena_string(fields->arena, key);
            add_role(role);
        }
        for (size_t i = 0; i < tree_length(elements); i++) {
            role.element = element_at(fields, elements, i);
            add_role(role);
        }
    }
}
