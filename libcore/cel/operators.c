/* The operators, and the functions of numbers, lists, maps and optionals. */
#include "cel/private.h"

#include <math.h>

static bool is_number(struct cel_value value)
{
    return value.type == CEL_INT || value.type == CEL_DOUBLE;
}

static double real_of(struct cel_value value)
{
    return value.type == CEL_INT ? (double)value.number : value.real;
}

static struct cel_value equal_at(struct cel_run *run, struct cel_value a, struct cel_value b,
                                 uint32_t depth);

static struct cel_value equal_inside(struct cel_run *run, struct cel_value a, struct cel_value b,
                                     uint32_t depth)
{
    struct cel_value same = cel_bool(a.count == b.count);
    for (size_t i = 0; i < a.count && cel_is(same, true); i++) {
        if (a.type != CEL_MAP) {
            same = equal_at(run, a.items[i], b.items[i], depth);
            continue;
        }
        struct cel_value found = cel_find(run, b, a.items[2 * i]);
        if (cel_failed(found))
            return found;
        same =
            found.count ? equal_at(run, a.items[2 * i + 1], *found.items, depth) : cel_bool(false);
    }
    return same.type == CEL_ERROR ? cel_beyond("it compares lists of unlike types") : same;
}

static struct cel_value equal_at(struct cel_run *run, struct cel_value a, struct cel_value b,
                                 uint32_t depth)
{
    if (cel_failed(a) || cel_failed(b))
        return cel_failed(a) ? a : b;
    if (!cel_spend(run, 1) || depth > CEL_MOST_DEPTH)
        return CEL_SPENT;
    if (a.type != b.type && is_number(a) && is_number(b))
        return cel_bool(real_of(a) == real_of(b));
    /* Kubernetes' own types refuse a comparison that the built-in ones answer with false. */
    if (a.type != b.type)
        return (a.type == CEL_QUANTITY || a.type == CEL_SEMVER) && b.type != CEL_NULL
                   ? CEL_MISMATCH
                   : cel_bool(false);
    switch (a.type) {
    case CEL_DOUBLE:
        return cel_bool(a.real == b.real);
    case CEL_STRING:
    case CEL_SEMVER:
        if (!cel_spend(run, strlen(a.text) / 16))
            return CEL_SPENT;
        return cel_bool((a.type == CEL_STRING ? strcmp : cel_semver_order)(a.text, b.text) == 0);
    case CEL_LIST:
    case CEL_MAP:
    case CEL_OPTIONAL:
        return equal_inside(run, a, b, depth + 1);
    default:
        return cel_bool(a.number == b.number);
    }
}

struct cel_value cel_equal(struct cel_run *run, struct cel_value a, struct cel_value b)
{
    return equal_at(run, a, b, 0);
}

static struct cel_value optional_of(const struct cel_value *value)
{
    return (struct cel_value){CEL_OPTIONAL, value != NULL, .items = value};
}

struct cel_value cel_find(struct cel_run *run, struct cel_value whole, struct cel_value key)
{
    if (whole.type != CEL_LIST && whole.type != CEL_MAP)
        return cel_failed(whole) ? whole : CEL_MISMATCH;
    if (key.type != CEL_INT && key.type != CEL_STRING && key.type != CEL_BOOL)
        return cel_beyond("a key is of an unusual type");
    if (whole.type == CEL_LIST && key.type != CEL_INT)
        return CEL_MISMATCH;
    if (whole.type == CEL_LIST)
        return optional_of(key.number >= 0 && key.number < whole.count ? &whole.items[key.number]
                                                                       : NULL);
    bool by_text = key.type == CEL_STRING;
    if (!cel_spend(run, whole.count * (1 + (by_text ? strlen(key.text) / 16 : 0))))
        return CEL_SPENT;
    for (size_t i = 0; i < whole.count; i++) {
        const struct cel_value *own = &whole.items[2 * i];
        if (own->type == key.type &&
            (by_text ? strcmp(own->text, key.text) == 0 : own->number == key.number))
            return optional_of(own + 1);
    }
    return optional_of(whole.fallback);
}

static struct cel_value equals(const struct cel_call *call)
{
    struct cel_value same = cel_equal(call->run, call->arguments[0], call->arguments[1]);
    if (call->variant || same.type == CEL_BEYOND)
        return same;
    /* Unlike ==, != takes a refused comparison for a difference. */
    return cel_bool(!cel_is(same, true));
}

static struct cel_value compare(const struct cel_call *call)
{
    struct cel_value a = call->arguments[0];
    struct cel_value b = call->arguments[1];
    if (a.type == b.type && (a.type == CEL_INT || a.type == CEL_BOOL))
        return cel_ordered(NUMBER_ORDER(a.number, b.number), call->variant);
    if (a.type == b.type && a.type == CEL_STRING)
        return cel_ordered(strcmp(a.text, b.text), call->variant);
    if (!is_number(a) || !is_number(b) || isnan(real_of(a)) || isnan(real_of(b)))
        return CEL_MISMATCH;
    return cel_ordered(NUMBER_ORDER(real_of(a), real_of(b)), call->variant);
}

static struct cel_value negate(const struct cel_call *call)
{
    struct cel_value value = call->arguments[0];
    if (value.type == CEL_INT)
        return value.number == INT64_MIN ? cel_error("integer overflow") : cel_int(-value.number);
    return value.type == CEL_BOOL ? cel_bool(!value.number) : cel_double(-value.real);
}

static struct cel_value integer_arithmetic(const struct cel_call *call)
{
    int64_t a = call->arguments[0].number;
    int64_t b = call->arguments[1].number;
    int64_t result = 0;
    bool overflows = a == INT64_MIN && b == -1;
    if (call->variant == '+')
        overflows = __builtin_add_overflow(a, b, &result);
    else if (call->variant == '-')
        overflows = __builtin_sub_overflow(a, b, &result);
    else if (call->variant == '*')
        overflows = __builtin_mul_overflow(a, b, &result);
    else if (b == 0)
        return cel_error("division by zero");
    else if (!overflows)
        result = call->variant == '/' ? a / b : a % b;
    return overflows ? cel_error("integer overflow") : cel_int(result);
}

static struct cel_value real_arithmetic(const struct cel_call *call)
{
    double a = call->arguments[0].real;
    double b = call->arguments[1].real;
    if (call->variant == '+' || call->variant == '-')
        return cel_double(call->variant == '+' ? a + b : a - b);
    return cel_double(call->variant == '*' ? a * b : a / b);
}

static struct cel_value join_lists(const struct cel_call *call)
{
    struct cel_value a = call->arguments[0];
    struct cel_value b = call->arguments[1];
    if (!cel_spend(call->run, (size_t)a.count + b.count))
        return CEL_SPENT;
    struct cel_value *items = ARENA_NEW(call->run->arena, struct cel_value, a.count + b.count);
    for (uint32_t i = 0; i < a.count + b.count; i++)
        items[i] = i < a.count ? a.items[i] : b.items[i - a.count];
    return (struct cel_value){CEL_LIST, a.count + b.count, .items = items};
}

/* Where the list has the value, or -1. */
static struct cel_value place_in(struct cel_run *run, struct cel_value list, struct cel_value value,
                                 bool last)
{
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t place = last ? list.count - 1 - i : i;
        struct cel_value same = cel_equal(run, value, list.items[place]);
        if (same.type == CEL_BEYOND)
            return same;
        if (cel_is(same, true))
            return cel_int(place);
    }
    return cel_int(-1);
}

static struct cel_value index_in_list(const struct cel_call *call)
{
    return place_in(call->run, call->arguments[0], call->arguments[1], call->variant);
}

static struct cel_value in_list(const struct cel_call *call)
{
    struct cel_value place = place_in(call->run, call->arguments[1], call->arguments[0], false);
    return cel_failed(place) ? place : cel_bool(place.number >= 0);
}

/* `in` does not see a map's fallback, though `has` and indexing do. */
static struct cel_value in_map(const struct cel_call *call)
{
    struct cel_value map = call->arguments[1];
    map.fallback = NULL;
    struct cel_value found = cel_find(call->run, map, call->arguments[0]);
    return cel_failed(found) ? found : cel_bool(found.count);
}

static struct cel_value count_of(const struct cel_call *call)
{
    uint32_t count = call->arguments[0].count;
    return call->arguments[0].type == CEL_OPTIONAL ? cel_bool(count) : cel_int(count);
}

static struct cel_value unwrap(const struct cel_call *call)
{
    if (call->arguments[0].count)
        return call->variant ? call->arguments[0] : *call->arguments[0].items;
    return call->count == 2 ? call->arguments[1] : cel_error("an optional has no value");
}

static struct cel_value itself(const struct cel_call *call)
{
    return call->arguments[0];
}

static struct cel_value convert_number(const struct cel_call *call)
{
    struct cel_value value = call->arguments[0];
    if (value.type == CEL_INT)
        return cel_double((double)value.number);
    return fabs(value.real) < 0x1p63 ? cel_int((int64_t)value.real) : cel_error("integer overflow");
}

const struct cel_function cel_operators[] = {
    {"==", "**", equals, true},
    {"!=", "**", equals, false},
    {"<", "**", compare, WHEN_LESS},
    {"<=", "**", compare, WHEN_LESS | WHEN_EQUAL},
    {">", "**", compare, WHEN_GREATER},
    {">=", "**", compare, WHEN_GREATER | WHEN_EQUAL},
    {"!", "b", negate, 0},
    {"-", "i", negate, 0},
    {"-", "d", negate, 0},
    {"+", "ii", integer_arithmetic, '+'},
    {"-", "ii", integer_arithmetic, '-'},
    {"*", "ii", integer_arithmetic, '*'},
    {"/", "ii", integer_arithmetic, '/'},
    {"%", "ii", integer_arithmetic, '%'},
    {"+", "dd", real_arithmetic, '+'},
    {"-", "dd", real_arithmetic, '-'},
    {"*", "dd", real_arithmetic, '*'},
    {"/", "dd", real_arithmetic, '/'},
    {"+", "ll", join_lists, 0},
    {"in", "*l", in_list, 0},
    {"in", "*m", in_map, 0},
    {".indexOf", "l*", index_in_list, false},
    {".lastIndexOf", "l*", index_in_list, true},
    {"size", "l", count_of, 0},
    {"size", "m", count_of, 0},
    {".size", "l", count_of, 0},
    {".size", "m", count_of, 0},
    {".hasValue", "o", count_of, 0},
    {".value", "o", unwrap, false},
    {".orValue", "o*", unwrap, false},
    {".or", "oo", unwrap, true},
    {"dyn", "*", itself, 0},
    {"bool", "b", itself, 0},
    {"string", "s", itself, 0},
    {"int", "i", itself, 0},
    {"int", "d", convert_number, 0},
    {"double", "d", itself, 0},
    {"double", "i", convert_number, 0},
    {0},
};
