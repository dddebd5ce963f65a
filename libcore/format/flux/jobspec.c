/* Jobspecs (RFC 14 and 25) to requests. Tasks, the environment and files are never read. */
#include "format/flux/jobspec.h"

#include "format/flux/flux.h"
#include "format/native/native.h"

struct shape_reader {
    struct fields *fields;
    struct request *request;
    struct strings labels;
    uint32_t shapes;
};

bool flux_knows_jobspec(const struct document *document)
{
    const struct tree *value = document->value;
    if (document->kind || field_value(value, "roles"))
        return false;
    const struct tree *resources = field_value(value, "resources");
    if (field_value(value, "version"))
        return resources || field_value(value, "tasks");
    return field_value(tree_item(resources, 0), "type") != NULL;
}

static const char *read_label(struct shape_reader *reader, const struct tree *resource)
{
    const char *label = field_string(reader->fields, resource, "label");
    if (!label)
        return NULL;
    LIST_EACH(other, &reader->labels)
        if (text_equal(*other, label))
            field_fail(reader->fields, resource, "label", "\"%s\" is used twice", label);
    *LIST_PUSH(reader->fields->arena, &reader->labels) = label;
    return label;
}

static void check_shape(struct fields *fields, const struct tree *resource,
                        const struct shape *shape)
{
    if (!shape->type || !*shape->type)
        field_fail(fields, resource, "type", "is required");
    else if (!unit_amount(shape->type, shape->measure))
        field_fail(fields, resource, "unit", "expected a unit of memory, such as GB or MB");
    else if (shape_is(shape, TYPE_SLOT) && !shape->label)
        field_fail(fields, resource, "label", "a slot needs a label");
    else if (shape_is(shape, TYPE_SLOT) && !field_value(resource, "with"))
        field_fail(fields, resource, "with", "a slot needs resources");
}

static struct shapes read_shapes(struct shape_reader *reader, const struct tree *parent,
                                 const char *key, int64_t copies);

static void read_qualifiers(struct shape_reader *reader, const struct tree *resource,
                            struct shape *shape)
{
    static const char *const keys[] = {"type",      "count", "with", "label",
                                       "exclusive", "unit",  "id",   NULL};
    struct fields *fields = reader->fields;
    const char *measure = field_string(fields, resource, "unit");
    field_only(fields, resource, keys);
    shape->measure = measure && *measure ? measure : NULL;
    if (field_value(resource, "exclusive"))
        shape->exclusive =
            field_bool(fields, resource, "exclusive", false) ? EXCLUSIVE_YES : EXCLUSIVE_NO;
    if (field_value(resource, "id"))
        *LIST_PUSH(fields->arena, &reader->request->unchecked) =
            arena_format(fields->arena, "id of %s", text_or(shape->type, ""));
}

/* `copies` is how many of the shape's parent the job needs at least. */
static void read_shape(struct shape_reader *reader, const struct tree *resource, int64_t copies,
                       struct shape *shape)
{
    struct fields *fields = reader->fields;
    bool nests = field_value(field_object(fields, resource, NULL), "with") != NULL;
    shape->type = field_string(fields, resource, "type");
    shape->label = read_label(reader, resource);
    read_qualifiers(reader, resource, shape);
    check_shape(fields, resource, shape);
    shape->count = flux_read_count(fields, resource);
    copies = number_multiply(copies, shape->count.min);
    if (copies > LIMIT_MEMBERS && (shape_is(shape, TYPE_SLOT) || shape_is(shape, TYPE_NODE)))
        field_fail(fields, resource, "count", "over the limit of %d slots or nodes", LIMIT_MEMBERS);
    if (nests && !fields->failed)
        shape->with = read_shapes(reader, resource, "with", copies);
}

static struct shapes read_shapes(struct shape_reader *reader, const struct tree *parent,
                                 const char *key, int64_t copies)
{
    struct fields *fields = reader->fields;
    const struct tree *resources = field_array(fields, parent, key);
    uint32_t count = (uint32_t)tree_length(resources);
    reader->shapes += count;
    if (!count)
        field_fail(fields, parent, key, "expected a list of one resource or more");
    else if (reader->shapes > LIMIT_ROLES)
        field_fail(fields, parent, key, "over the limit of %d resources in a jobspec", LIMIT_ROLES);
    if (fields->failed)
        return (struct shapes){0};
    struct shapes shapes = {ARENA_NEW(fields->arena, struct shape, count), count, 0};
    for (uint32_t i = 0; i < count && !fields->failed; i++)
        read_shape(reader, tree_item(resources, i), copies, &shapes.items[i]);
    return shapes;
}

static int64_t read_begin(struct fields *fields, const struct tree *dependency, const char *value)
{
    int64_t time;
    if (*value >= '0' && *value <= '9' && duration_parse(value, &time))
        return time;
    field_fail(fields, dependency, "value", "expected epoch seconds");
    return 0;
}

/* Of the schemes that name a job (RFC 26), only afterok means what `after` does. */
static void read_dependencies(struct fields *fields, const struct tree *system,
                              struct request *request)
{
    VALUE_EACH(dependency, field_array(fields, system, "dependencies")) {
        const char *scheme = field_string(fields, field_object(fields, dependency, NULL), "scheme");
        const char *value = field_string(fields, dependency, "value");
        if (!scheme || !value)
            field_fail(fields, dependency, NULL, "a dependency needs a scheme and a value");
        else if (text_equal(scheme, "afterok"))
            *LIST_PUSH(fields->arena, &request->after) = value;
        else if (text_equal(scheme, "begin-time"))
            request->begin = number_max(request->begin, read_begin(fields, dependency, value));
        else
            *LIST_PUSH(fields->arena, &request->unchecked) =
                arena_format(fields->arena, "dependency %s: %s", scheme, value);
    }
}

static void read_system(struct fields *fields, const struct tree *system, struct request *request)
{
    const struct tree *constraints = field_object(fields, system, "constraints");
    request->duration = field_duration(fields, system, "duration", 0);
    if (request->duration)
        request->duration_from = "attributes.system.duration";
    request->queue = native_name(fields, system, "queue");
    if (tree_keys(constraints))
        rules_add(&request->rules, fields->arena, REASON_CONSTRAINT, NULL,
                  flux_read_constraint(fields, constraints));
    read_dependencies(fields, system, request);
}

static void read_user(struct fields *fields, const struct tree *user, struct request *request)
{
    request->group = native_name(fields, user, "group");
    request->user = native_name(fields, user, "user");
    request->parent = native_name(fields, user, "parent");
    request->priority = field_integer(fields, user, "priority", -INT64_MAX, INT64_MAX, 0);
    request->after = native_strings(fields, user, "after");
    request->notes.submit = field_duration(fields, user, "submit", 0);
    request->notes.runtime = field_duration(fields, user, "runtime", 0);
    request->children = native_read_children(fields, field_object(fields, user, "children"), true);
}

void flux_read_jobspec(struct fields *fields, const struct tree *jobspec, struct request *request)
{
    struct shape_reader reader = {.fields = fields, .request = request};
    const struct tree *attributes = field_object(fields, jobspec, "attributes");
    const struct tree *user = field_object(fields, attributes, "user");
    /* First, so that the record of an invalid jobspec still has its name. */
    if (user)
        read_user(fields, user, request);
    field_integer(fields, jobspec, "version", 1, INT32_MAX, 1);
    request->shapes = read_shapes(&reader, jobspec, "resources", 1);
    if (!fields->failed && !shapes_find(&request->shapes, TYPE_SLOT))
        field_fail(fields, jobspec, "resources", "there is no slot for the tasks to run in");
    read_system(fields, field_object(fields, attributes, "system"), request);
}
