/* Walking the tree. Whatever has a part with no value has none, but for the logical forms. */
#include "cel/private.h"

static struct cel_value evaluate(struct cel_run *run, const struct cel_program *node);

static struct cel_value part(struct cel_run *run, const struct cel_program *node, uint32_t number)
{
    return evaluate(run, node->parts.items[number]);
}

static struct cel_value truth_of(struct cel_value value)
{
    return value.type == CEL_BOOL || cel_failed(value) ? value : CEL_MISMATCH;
}

/* One operand that is `decisive` settles && or ||, whatever fails in the others. Short of that, an
 * operand that is beyond might have been decisive. */
static struct cel_value combine(struct cel_value so_far, struct cel_value next, bool decisive)
{
    next = truth_of(next);
    if (cel_is(next, decisive) || next.type == CEL_BEYOND)
        return next;
    return cel_failed(so_far) ? so_far : next;
}

static struct cel_value logical(struct cel_run *run, const struct cel_program *node, bool decisive)
{
    struct cel_value result = cel_bool(!decisive);
    for (uint32_t i = 0; i < node->parts.count && !cel_is(result, decisive); i++)
        result = combine(result, part(run, node, i), decisive);
    return result;
}

/* Gives the first failure, or else a list of the parts' values, which are put in `values`. */
static struct cel_value all_parts(struct cel_run *run, const struct cel_program *node,
                                  struct cel_value *values)
{
    for (uint32_t i = 0; i < node->parts.count; i++) {
        values[i] = part(run, node, i);
        if (cel_failed(values[i]))
            return values[i];
    }
    return (struct cel_value){CEL_LIST, node->parts.count, .items = values};
}

static struct cel_value collection(struct cel_run *run, const struct cel_program *node)
{
    if (!cel_spend(run, node->parts.count))
        return CEL_SPENT;
    struct cel_value *items = ARENA_NEW(run->arena, struct cel_value, node->parts.count);
    struct cel_value list = all_parts(run, node, items);
    if (cel_failed(list) || node->form == FORM_LIST)
        return list;
    struct cel_value map = {CEL_MAP, .items = items};
    for (; map.count < list.count / 2; map.count++) {
        struct cel_value earlier = cel_find(run, map, items[2 * (size_t)map.count]);
        if (cel_failed(earlier) || earlier.count)
            return cel_beyond("a map has an odd or repeated key");
    }
    return map;
}

static struct cel_value look_up(struct cel_run *run, const struct cel_program *node)
{
    struct cel_value whole = part(run, node, 0);
    struct cel_value key = cel_failed(whole) ? whole : part(run, node, 1);
    if (cel_failed(key))
        return key;
    bool optional = whole.type == CEL_OPTIONAL;
    struct cel_value found = whole;
    if (!optional || whole.count)
        found = cel_find(run, optional ? *whole.items : whole, key);
    if (cel_failed(found))
        return found;
    if (node->form == FORM_HAS)
        return cel_bool(found.count);
    if (optional || node->form == FORM_MAYBE)
        return found;
    if (found.count)
        return *found.items;
    return cel_error(key.type == CEL_STRING && strlen(key.text) <= LIMIT_NAME_BYTES
                         ? arena_format(run->arena, "no such key: %s", key.text)
                         : "no such key");
}

static bool takes(const struct cel_function *function, const struct cel_value *arguments)
{
    for (size_t i = 0; function->signature[i]; i++)
        if (function->signature[i] != '*' && function->signature[i] != (char)arguments[i].type)
            return false;
    return true;
}

static struct cel_value call(struct cel_run *run, const struct cel_program *node)
{
    struct cel_value arguments[CEL_MOST_ARGUMENTS] = {0};
    struct cel_value all = all_parts(run, node, arguments);
    if (cel_failed(all))
        return all;
    /* That pays for any function that goes through its strings once. */
    for (uint32_t i = 0; i < all.count; i++)
        if ((arguments[i].type == CEL_STRING || arguments[i].type == CEL_SEMVER) &&
            !cel_spend(run, strlen(arguments[i].text) / 16))
            return CEL_SPENT;
    LIST_EACH(function, &node->overloads)
        if (takes(*function, arguments))
            return (*function)->call(
                &(struct cel_call){run, arguments, all.count, (*function)->variant});
    return CEL_MISMATCH;
}

/* A macro goes through the items of a list, or the keys of a map. */
static void visit(struct cel_run *run, const struct cel_program *node, struct cel_value range,
                  size_t number)
{
    run->variables[node->variable] = range.items[range.type == CEL_MAP ? 2 * number : number];
}

static struct cel_value quantify(struct cel_run *run, const struct cel_program *node,
                                 struct cel_value range, bool decisive)
{
    struct cel_value result = cel_bool(!decisive);
    for (uint32_t i = 0; i < range.count && !cel_is(result, decisive); i++) {
        visit(run, node, range, i);
        result = combine(result, part(run, node, 1), decisive);
    }
    return result;
}

static struct cel_value gather(struct cel_run *run, const struct cel_program *node,
                               struct cel_value range)
{
    bool transforms = node->form == FORM_TRANSFORM;
    bool tests = !transforms || node->parts.count == 3;
    struct cel_value *items = ARENA_NEW(run->arena, struct cel_value, range.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < range.count; i++) {
        visit(run, node, range, i);
        struct cel_value passes = tests ? truth_of(part(run, node, 1)) : cel_bool(true);
        if (cel_failed(passes))
            return passes;
        if (!passes.number)
            continue;
        items[count] =
            transforms ? part(run, node, node->parts.count - 1) : run->variables[node->variable];
        if (cel_failed(items[count++]))
            return items[count - 1];
    }
    return node->form == FORM_EXISTS_ONE ? cel_bool(count == 1)
                                         : (struct cel_value){CEL_LIST, count, .items = items};
}

static struct cel_value comprehend(struct cel_run *run, const struct cel_program *node)
{
    struct cel_value range = part(run, node, 0);
    if (range.type != CEL_LIST && range.type != CEL_MAP)
        return cel_failed(range) ? range : CEL_MISMATCH;
    if (!cel_spend(run, range.count))
        return CEL_SPENT;
    if (node->form == FORM_ALL || node->form == FORM_EXISTS)
        return quantify(run, node, range, node->form == FORM_EXISTS);
    return gather(run, node, range);
}

static struct cel_value choose(struct cel_run *run, const struct cel_program *node)
{
    struct cel_value condition = truth_of(part(run, node, 0));
    return cel_failed(condition) ? condition : part(run, node, condition.number ? 1 : 2);
}

static struct cel_value evaluate(struct cel_run *run, const struct cel_program *node)
{
    if (!cel_spend(run, 1))
        return CEL_SPENT;
    switch (node->form) {
    case FORM_LITERAL:
        return node->literal;
    case FORM_VARIABLE:
        return run->variables[node->variable];
    case FORM_LIST:
    case FORM_MAP:
        return collection(run, node);
    case FORM_INDEX:
    case FORM_MAYBE:
    case FORM_HAS:
        return look_up(run, node);
    case FORM_AND:
    case FORM_OR:
        return logical(run, node, node->form == FORM_OR);
    case FORM_CHOICE:
        return choose(run, node);
    case FORM_CALL:
        return call(run, node);
    case FORM_BIND:
        /* A failure counts only where the variable is used. */
        run->variables[node->variable] = part(run, node, 0);
        return part(run, node, 1);
    default:
        return comprehend(run, node);
    }
}

struct cel_value cel_evaluate(const struct cel_program *program, struct cel_value variable,
                              struct arena *arena)
{
    struct cel_run run = {arena, CEL_MOST_STEPS, {variable}};
    struct cel_value result = evaluate(&run, program);
    return run.steps < 0 ? CEL_SPENT : result;
}
