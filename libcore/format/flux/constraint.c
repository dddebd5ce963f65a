/* Job constraints (RFC 31) to node filters. */
#include "format/flux/jobspec.h"

#include "format/flux/rset.h"

struct constraint_reader {
    struct fields *fields;
    uint64_t hosts; /* over the whole constraint, so that many lists cannot pass the limit */
};

static struct filter read_object(struct constraint_reader *reader, const struct tree *object);

struct filter flux_read_properties(struct fields *fields, const struct tree *parent,
                                   const char *key)
{
    struct strings names = field_strings(fields, parent, key);
    struct filter all = {.kind = FILTER_ALL};
    LIST_EACH(name, &names) {
        bool negated = **name == '^';
        struct requirement requirement = {.key = *name + negated};
        requirement.relation = negated ? RELATION_ABSENT : RELATION_EXISTS;
        if (!*requirement.key || strpbrk(requirement.key, "!&'\"^`|()"))
            field_fail(fields, parent, key, "\"%s\" is not the name of a property", *name);
        *LIST_PUSH(fields->arena, &all.parts) =
            (struct filter){.kind = FILTER_LABEL, .requirement = requirement};
    }
    return all;
}

static struct filter read_properties(struct constraint_reader *reader, const struct tree *values)
{
    return flux_read_properties(reader->fields, values, NULL);
}

static struct filter read_hostlists(struct constraint_reader *reader, const struct tree *values)
{
    struct strings hosts = {0};
    VALUE_EACH(value, values)
        field_hostlist(reader->fields, value, NULL, &hosts);
    reader->hosts += hosts.count;
    if (reader->hosts > LIMIT_EXPANSION)
        field_fail(reader->fields, values, NULL, "over the limit of %d hosts", LIMIT_EXPANSION);
    return label_filter(LABEL_NAME, RELATION_IN, hosts);
}

static struct filter read_ranks(struct constraint_reader *reader, const struct tree *values)
{
    struct filter any = {.kind = FILTER_ANY};
    VALUE_EACH(value, values) {
        struct filter part = {.kind = FILTER_RANK,
                              .ranks = field_idset(reader->fields, value, NULL)};
        *LIST_PUSH(reader->fields->arena, &any.parts) = part;
    }
    return any;
}

static struct filter read_and(struct constraint_reader *reader, const struct tree *values)
{
    struct filter all = {.kind = FILTER_ALL};
    VALUE_EACH(value, values)
        *LIST_PUSH(reader->fields->arena, &all.parts) = read_object(reader, value);
    return all;
}

/* The RFC has an empty `or` match everything. */
static struct filter read_or(struct constraint_reader *reader, const struct tree *values)
{
    struct filter filter = read_and(reader, values);
    filter.kind = filter.parts.count ? FILTER_ANY : FILTER_ALL;
    return filter;
}

static struct filter read_not(struct constraint_reader *reader, const struct tree *values)
{
    struct filter filter = read_and(reader, values);
    filter.kind = FILTER_NOT;
    return filter;
}

static const struct {
    const char *name;
    struct filter (*read)(struct constraint_reader *reader, const struct tree *values);
} operators[] = {
    {"properties", read_properties},
    {"hostlist", read_hostlists},
    {"ranks", read_ranks},
    {"and", read_and},
    {"or", read_or},
    {"not", read_not},
};

static struct filter read_operator(struct constraint_reader *reader, const struct tree *object,
                                   const char *name)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (text_equal(operators[i].name, name))
            return operators[i].read(reader, field_array(reader->fields, object, name));
    field_fail(reader->fields, object, name,
               "unknown operator; expected properties, hostlist, ranks, and, or, not");
    return (struct filter){0};
}

static struct filter read_object(struct constraint_reader *reader, const struct tree *object)
{
    const struct tree *members = field_object(reader->fields, object, NULL);
    struct filter all = {.kind = FILTER_ALL};
    KEY_EACH(name, members) {
        struct filter part = read_operator(reader, object, name);
        if (tree_keys(members) == 1)
            return part;
        *LIST_PUSH(reader->fields->arena, &all.parts) = part;
    }
    return all;
}

struct filter flux_read_constraint(struct fields *fields, const struct tree *constraint)
{
    return read_object(&(struct constraint_reader){.fields = fields}, constraint);
}
