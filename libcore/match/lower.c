/* A jobspec's shapes as roles.
 *
 * A node, or a slot with no node around or in it, is one member, and asks for
 * the sum of the minimums below it. Levels above multiply the members. Sockets,
 * racks and the like cannot be told from labels and amounts, so they are
 * reported as unchecked. Any other type is a resource that the nodes must have.
 */
#include "match/lower.h"

struct lowering {
    struct arena *arena;
    struct strings *unchecked;
    struct roles roles;
};

/* What the levels above a shape have settled. */
struct above {
    int64_t least; /* copies of it */
    int64_t most;
    const char *label; /* of the slot that it lies in, or NULL */
};

/* Types that only group what is inside them. */
static const char *const places[] = {
    TYPE_SLOT, TYPE_NODE, TYPE_CLUSTER, "socket", "numanode", "rack", "chassis",
    "switch",  "numa",    "blade",      "board",  "cabinet",  "row",  "zone",
};

static bool is_amount(const struct shape *shape)
{
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (shape_is(shape, places[i]))
            return false;
    return true;
}

static void note_unchecked(struct lowering *lowering, const char *type)
{
    *LIST_PUSH(lowering->arena, lowering->unchecked) = type;
}

static void add_amounts(struct lowering *lowering, const struct shape *shape, int64_t copies,
                        struct amounts *amounts)
{
    int64_t count = number_multiply(copies, shape->count.min);
    if (!is_amount(shape)) {
        if (!shape_is(shape, TYPE_SLOT))
            note_unchecked(lowering, shape->type);
        LIST_EACH(inner, &shape->with)
            add_amounts(lowering, inner, count, amounts);
        return;
    }
    int64_t bytes = measure_bytes(shape->measure);
    int64_t each = bytes ? bytes : unit_amount(shape->type, NULL);
    int64_t *total = amounts_slot(amounts, lowering->arena, unit_resource(shape->type));
    *total = number_min(number_add(*total, number_multiply(count, each)), LIMIT_AMOUNT);
    LIST_EACH(inner, &shape->with)
        note_unchecked(lowering, inner->type);
}

static const char *unique_name(struct lowering *lowering, const char *name)
{
    LIST_EACH(role, &lowering->roles)
        if (text_equal(role->name, name))
            return unique_name(
                lowering, arena_format(lowering->arena, "%s-%u", name, lowering->roles.count + 1));
    return name;
}

/* An elastic role may get any count between its ends, so it can stand only for a range that
 * accepts them all, with nothing to multiply it. Any other range gets its minimum. */
static struct above times(struct above above, const struct count_range *range)
{
    if (range->min == 1 && range->max == 1)
        return above;
    bool elastic = above.most == 1 && count_is_dense(range);
    above.least = number_min(number_multiply(above.least, range->min), LIMIT_MEMBERS);
    above.most = elastic ? number_min(range->max, LIMIT_MEMBERS) : above.least;
    return above;
}

static struct role *add_role(struct lowering *lowering, const char *name, struct above members)
{
    name = unique_name(lowering, name);
    struct role *role = LIST_PUSH(lowering->arena, &lowering->roles);
    role->name = name;
    role->min = (uint32_t)members.least;
    role->count = (uint32_t)members.most;
    return role;
}

static void lower_shape(struct lowering *lowering, const struct shape *shape, struct above above)
{
    const struct shape *slot = shapes_find(&shape->with, TYPE_SLOT);
    bool node = shape_is(shape, TYPE_NODE);
    if (is_amount(shape)) {
        above.most = above.least;
        add_amounts(lowering, shape, 1, &add_role(lowering, shape->type, above)->resources);
        return;
    }
    struct above inside = times(above, &shape->count);
    if (shape_is(shape, TYPE_SLOT))
        inside.label = shape->label;
    else if (!node && !(shape_is(shape, TYPE_CLUSTER) && inside.least == 1 &&
                        shape->exclusive != EXCLUSIVE_YES))
        note_unchecked(lowering, shape->type);
    if (!node && (shapes_find(&shape->with, TYPE_NODE) || (slot && !shape_is(shape, TYPE_SLOT)))) {
        /* Two roles could come to different counts. */
        inside.most = shape->with.count > 1 ? inside.least : inside.most;
        LIST_EACH(inner, &shape->with)
            lower_shape(lowering, inner, inside);
        return;
    }
    const char *name = node && slot ? slot->label : text_or(inside.label, shape->type);
    struct role *role = add_role(lowering, name, inside);
    role->one_per_node = node;
    role->exclusive = node && shape_is_held(shape, above.label != NULL);
    LIST_EACH(inner, &shape->with)
        add_amounts(lowering, inner, 1, &role->resources);
}

/* Only Flux's nodes have ranks. A test of them becomes whichever answer lets a node pass. */
static struct filter without_ranks(struct lowering *lowering, const struct filter *filter,
                                   bool negated)
{
    if (filter->kind == FILTER_RANK) {
        note_unchecked(lowering, "ranks");
        return (struct filter){.kind = negated ? FILTER_ANY : FILTER_ALL};
    }
    struct filter copy = *filter;
    copy.parts = (struct filters){0};
    LIST_EACH(part, &filter->parts) {
        struct filter inner =
            without_ranks(lowering, part, negated != (filter->kind == FILTER_NOT));
        *LIST_PUSH(lowering->arena, &copy.parts) = inner;
    }
    return copy;
}

struct request lower_shapes(const struct request *request, struct arena *arena,
                            struct strings *unchecked)
{
    struct lowering lowering = {.arena = arena, .unchecked = unchecked};
    struct request lowered = *request;
    LIST_EACH(shape, &request->shapes)
        lower_shape(&lowering, shape, (struct above){1, 1, NULL});
    lowered.rules = (struct node_rules){0};
    LIST_EACH(rule, &request->rules)
        *LIST_PUSH(arena, &lowered.rules) = (struct node_rule){
            rule->code, rule->key, without_ranks(&lowering, &rule->filter, false)};
    lowered.shapes = (struct shapes){0};
    lowered.roles = lowering.roles;
    return lowered;
}
