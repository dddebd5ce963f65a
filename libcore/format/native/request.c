/* The native request: a gang of roles, with its limits and its family. */
#include "format/native/native.h"

static const char *const request_keys[] = {
    "group",   "roles",  "user",    "queue",  "priority", "duration", "submit",
    "runtime", "within", "startup", "parent", "after",    "children", NULL,
};
static const char *const children_keys[] = {"roles",  "queue",    "duration",
                                            "within", "children", NULL};
static const char *const role_keys[] = {
    "name", "count", "resources", "min", "exclusive", "selector", "tolerations", NULL,
};
static const char *const toleration_keys[] = {
    "key", "operator", "value", "effect", "tolerationSeconds", NULL,
};

static int rule_order(const void *a, const void *b)
{
    return strcmp(((const struct node_rule *)a)->key, ((const struct node_rule *)b)->key);
}

/* Sorted, so that a retry is the same request whatever the order of its keys. */
static struct node_rules read_selector(struct fields *fields, const struct tree *role)
{
    struct node_rules rules = {0};
    const struct tree *selector = field_object(fields, role, "selector");
    KEY_EACH(key, selector) {
        struct strings values = native_strings(fields, selector, key);
        if (key[0] == '\0')
            field_fail(fields, role, "selector", "a label's key cannot be empty");
        else if (values.count == 0)
            field_fail(fields, selector, key, "expected a value, or a list of values");
        const char *label = arena_string(fields->arena, key);
        rules_add(&rules, fields->arena, REASON_SELECTOR, label,
                  label_filter(label, RELATION_IN, values));
    }
    LIST_SORT(&rules, rule_order);
    return rules;
}

static const char *unless_empty(const char *text)
{
    return text && text[0] ? text : NULL;
}

/* As a pod writes it. */
static struct toleration read_toleration(struct fields *fields, const struct tree *object)
{
    field_only(fields, object, toleration_keys);
    struct toleration toleration = {
        .key = unless_empty(field_string(fields, object, "key")),
        .value = unless_empty(field_string(fields, object, "value")),
        .effect = unless_empty(field_string(fields, object, "effect")),
    };
    const char *relation = text_or(unless_empty(field_text(fields, object, "operator")), "Equal");
    if (text_equal(relation, "Exists")) {
        if (toleration.value)
            field_fail(fields, object, "value", "must be empty when the operator is Exists");
    } else if (!text_equal(relation, "Equal")) {
        field_fail(fields, object, "operator", "expected Equal or Exists");
    } else if (!toleration.key) {
        field_fail(fields, object, "key", "required unless the operator is Exists");
    } else {
        toleration.value = text_or(toleration.value, "");
    }
    return toleration;
}

static void read_role(struct fields *fields, const struct tree *object, struct role *role)
{
    field_only(fields, object, role_keys);
    role->name = native_name(fields, object, "name");
    int64_t count = field_integer(fields, object, "count", 1, INT64_MAX, 1);
    if (count > LIMIT_MEMBERS) {
        field_fail(fields, object, "count", "over the limit of %d members in a gang",
                   LIMIT_MEMBERS);
        return;
    }
    role->count = (uint32_t)count;
    role->min = (uint32_t)field_integer(fields, object, "min", 0, count, count);
    role->exclusive = field_bool(fields, object, "exclusive", false);
    role->resources = native_amounts(fields, object);
    role->rules = read_selector(fields, object);
    size_t tolerations = tree_length(field_array(fields, object, "tolerations"));
    if (tolerations > LIMIT_ROLES)
        field_fail(fields, object, "tolerations", "over the limit of %d entries", LIMIT_ROLES);
    for (size_t i = 0; i < tolerations && !fields->failed; i++) {
        const struct tree *element = native_element(fields, object, "tolerations", i);
        if (element)
            *LIST_PUSH(fields->arena, &role->tolerations) = read_toleration(fields, element);
    }
}

/* Refuses a name that is used twice, and numbers the roles that have none. */
static void name_roles(struct fields *fields, const struct tree *array, struct roles *roles)
{
    struct map taken = {0};
    for (uint32_t i = 0; i < roles->count; i++) {
        struct role *role = &roles->items[i];
        void **slot = role->name ? map_slot_string(&taken, fields->arena, role->name) : NULL;
        if (slot && *slot)
            field_fail(fields, tree_item(array, i), "name", "another role has this name");
        else if (slot)
            *slot = role;
    }
    uint32_t number = 0;
    LIST_EACH(role, roles) {
        while (!role->name) {
            const char *name = arena_format(fields->arena, "role-%u", ++number);
            role->name = map_find_string(&taken, name) ? NULL : name;
        }
    }
}

static void read_roles(struct fields *fields, const struct tree *object, struct request *request)
{
    const struct tree *array = field_array(fields, object, "roles");
    size_t count = tree_length(array);
    if (count == 0)
        field_fail(fields, object, "roles", "expected a list of at least one role");
    else if (count > LIMIT_ROLES)
        field_fail(fields, object, "roles", "over the limit of %d roles in a gang", LIMIT_ROLES);
    if (fields->failed)
        return;

    struct roles *roles = &request->roles;
    roles->items = ARENA_NEW(fields->arena, struct role, count);
    uint64_t members = 0;
    uint64_t least = 0;
    for (size_t i = 0; i < count; i++) {
        const struct tree *element = native_element(fields, object, "roles", i);
        if (!element)
            return;
        struct role *role = &roles->items[roles->count++];
        read_role(fields, element, role);
        members += role->count;
        least += role->min;
    }
    if (members > LIMIT_MEMBERS)
        field_fail(fields, object, "roles", "over the limit of %d members in a gang",
                   LIMIT_MEMBERS);
    /* Every role may be optional, but a gang of no one is not a placement. */
    if (least == 0)
        request->min_total = 1;
    if (count > 1)
        name_roles(fields, array, roles);
    else
        roles->items[0].name = text_or(roles->items[0].name, "role-1");
}

/* What a request and the description of its largest child have in common. */
static void read_gang(struct fields *fields, const struct tree *object, struct request *request)
{
    read_roles(fields, object, request);
    request->queue = native_name(fields, object, "queue");
    request->within = native_name(fields, object, "within");
    request->duration = field_duration(fields, object, "duration", 0);
    request->duration_from = request->duration ? "duration" : NULL;
}

const struct request *native_read_children(struct fields *fields, const struct tree *object,
                                           bool strict)
{
    const struct request *first = NULL;
    const struct request **link = &first;
    object = field_object(fields, object, NULL);
    for (int depth = 1; object && !fields->failed; depth++) {
        if (depth > LIMIT_FAMILY_DEPTH)
            field_fail(fields, object, NULL, "over the limit of %d levels of children",
                       LIMIT_FAMILY_DEPTH);
        struct request *child = ARENA_NEW(fields->arena, struct request, 1);
        if (strict)
            field_only(fields, object, children_keys);
        read_gang(fields, object, child);
        *link = child;
        link = &child->children;
        object = field_object(fields, object, "children");
    }
    return first;
}

static struct strings read_after(struct fields *fields, const struct tree *object)
{
    struct strings names = native_strings(fields, object, "after");
    LIST_EACH(name, &names)
        if (!*name || **name == '\0' || strlen(*name) > LIMIT_NAME_BYTES)
            field_fail(fields, object, "after", "a name has 1 to %d bytes", LIMIT_NAME_BYTES);
    return names;
}

bool native_knows_request(const struct document *document)
{
    return field_value(document->value, "roles");
}

void native_read_request(struct fields *fields, const struct tree *object, struct request *request)
{
    /* The name comes first, so that the record of an invalid request can show it. */
    request->group = native_name(fields, object, "group");
    field_only(fields, object, request_keys);
    read_gang(fields, object, request);
    request->user = native_name(fields, object, "user");
    request->priority = field_integer(fields, object, "priority", -INT64_MAX, INT64_MAX, 0);
    request->startup = field_duration(fields, object, "startup", 0);
    request->parent = native_name(fields, object, "parent");
    request->after = read_after(fields, object);
    request->children =
        native_read_children(fields, field_object(fields, object, "children"), true);
    request->notes.submit = field_duration(fields, object, "submit", 0);
    /* A runtime of 0 is the shortest there is, and not the absence of one. */
    int64_t runtime = field_duration(fields, object, "runtime", TIME_NONE);
    request->notes.runtime = runtime == TIME_NONE ? 0 : runtime + (runtime == 0);
}
