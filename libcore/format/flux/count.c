/* The counts of a jobspec, in each spelling of RFC 14. */
#include "format/flux/jobspec.h"

#include <ctype.h>

static const char operators[] = {
    [SERIES_ADD] = '+', [SERIES_MULTIPLY] = '*', [SERIES_POWER] = '^', 0};

static bool parse_operator(char sign, enum series *series)
{
    const char *found = sign ? strchr(operators, sign) : NULL;
    if (found)
        *series = (enum series)(found - operators);
    return found != NULL;
}

static bool skip(const char **text, char expected)
{
    bool found = **text == expected;
    *text += found;
    return found;
}

/* A positive number with no leading zero. */
static bool parse_number(const char **text, int64_t *number)
{
    if (!isdigit((unsigned char)**text) || **text == '0')
        return false;
    for (*number = 0; isdigit((unsigned char)**text) && *number <= LIMIT_AMOUNT; (*text)++)
        *number = *number * 10 + (**text - '0');
    return *number <= LIMIT_AMOUNT;
}

/* RFC 45: 4, 2-8, 2+, 1-9:2, [2-64:2:*]. */
static bool parse_range(const char *text, struct count_range *range)
{
    bool bracketed = skip(&text, '[');
    if (!parse_number(&text, &range->min))
        return false;
    range->max = range->min;
    if (skip(&text, '+'))
        range->max = INT64_MAX;
    else if (skip(&text, '-') && !parse_number(&text, &range->max))
        return false;
    if (skip(&text, ':')) {
        if (!parse_number(&text, &range->operand))
            return false;
        if (skip(&text, ':') && !parse_operator(*text++, &range->series))
            return false;
    }
    return text_equal(text, bracketed ? "]" : "");
}

static void read_text(struct fields *fields, const struct tree *resource, struct count_range *range)
{
    const char *text = text_or(field_text(fields, resource, "count"), "");
    struct idset *listed = &range->listed;
    struct error cause;
    if (!strchr(text, ',')) {
        if (!parse_range(text, range))
            field_fail(fields, resource, "count",
                       "expected a positive integer, an idset, or a range such as 2-8 or 2+:2:*");
    } else if (!idset_parse(text, fields->arena, listed, &cause)) {
        field_fail(fields, resource, "count", "%s", cause.text);
    } else if (!listed->count || listed->items[0].first == 0) {
        field_fail(fields, resource, "count", "every count must be positive");
    } else {
        range->series = listed->count > 1 ? SERIES_LISTED : SERIES_ADD;
        range->min = listed->items[0].first;
        range->max = listed->items[listed->count - 1].last;
    }
}

static void read_dictionary(struct fields *fields, const struct tree *count,
                            struct count_range *range)
{
    static const char *const keys[] = {"min", "max", "operator", "operand", NULL};
    const char *sign = field_text(fields, count, "operator");
    field_only(fields, count, keys);
    if (!field_value(count, "min"))
        field_fail(fields, count, "min", "is required");
    range->min = field_integer(fields, count, "min", 1, LIMIT_AMOUNT, 1);
    range->max = field_integer(fields, count, "max", 1, INT64_MAX, INT64_MAX);
    range->operand = field_integer(fields, count, "operand", 1, LIMIT_AMOUNT, 1);
    if (sign && (!parse_operator(sign[0], &range->series) || sign[1]))
        field_fail(fields, count, "operator", "expected +, * or ^");
    if (!sign != !field_value(count, "operand"))
        field_fail(fields, count, NULL, "operator and operand must be given together");
}

static const char *fault_in(const struct count_range *range)
{
    if (range->max < range->min)
        return "the maximum is below the minimum";
    if ((range->series == SERIES_MULTIPLY || range->series == SERIES_POWER) && range->operand < 2)
        return "the operand of * or ^ must be 2 or more";
    if (range->series == SERIES_POWER && range->min < 2)
        return "with ^ the minimum must be 2 or more";
    return NULL;
}

struct count_range flux_read_count(struct fields *fields, const struct tree *resource)
{
    struct count_range range = {.min = 1, .max = 1, .operand = 1};
    const struct tree *count = field_value(resource, "count");
    if (!count)
        field_fail(fields, resource, "count", "is required");
    else if (tree_is_object(count))
        read_dictionary(fields, count, &range);
    else if (tree_is_string(count))
        read_text(fields, resource, &range);
    else
        range.min = range.max = field_integer(fields, count, NULL, 1, LIMIT_AMOUNT, 1);
    const char *fault = fault_in(&range);
    if (fault)
        field_fail(fields, resource, "count", "%s", fault);
    return range;
}
