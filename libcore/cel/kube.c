/* Kubernetes' libraries for quantities and semantic versions. */
#include "cel/private.h"

#define DIGITS "0123456789"
#define IN_IDENTIFIER DIGITS "-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define INEXACT cel_beyond("a quantity is too large or too fine")

enum { THOUSAND = 1000 };

static struct cel_value thousandths(int64_t number)
{
    if (number == INT64_MAX || number <= -INT64_MAX)
        return INEXACT;
    return (struct cel_value){CEL_QUANTITY, .number = number};
}

struct cel_value cel_quantity(const char *text)
{
    int64_t number;
    if (!quantity_read(text, true, &number))
        return cel_error("a string is no quantity");
    /* Each of these may have been rounded to a thousandth. */
    const char *point = strchr(text, '.');
    if (strpbrk(text, "un") || strchr(text + 1, '-') ||
        (point && (strspn(point + 1, DIGITS) > 3 || text_ends(text, "m"))))
        return INEXACT;
    return thousandths(number);
}

static struct cel_value quantity_sum(const struct cel_call *call)
{
    struct cel_value other = call->arguments[1];
    if (other.type == CEL_INT)
        other = thousandths(number_multiply(other.number, THOUSAND));
    if (cel_failed(other))
        return other;
    return thousandths(number_add(call->arguments[0].number, call->variant * other.number));
}

static struct cel_value quantity_aspect(const struct cel_call *call)
{
    int64_t number = call->arguments[0].number;
    bool whole = number % THOUSAND == 0;
    switch (call->variant) {
    case CEL_BOOL:
        return cel_bool(whole);
    case CEL_INT:
        return whole ? cel_int(number / THOUSAND) : cel_error("a quantity is no integer");
    default:
        return cel_double((double)number / THOUSAND);
    }
}

static struct cel_value quantity_order(const struct cel_call *call)
{
    int64_t other = call->count == 2 ? call->arguments[1].number : 0;
    return cel_ordered(NUMBER_ORDER(call->arguments[0].number, other), call->variant);
}

static bool is_numeric(const char *identifier, size_t length)
{
    return strspn(identifier, DIGITS) >= length;
}

/* Past identifiers that dots separate, or NULL if one is malformed. */
static const char *past_identifiers(const char *text, bool zeros_lead)
{
    for (;; text++) {
        size_t length = strspn(text, IN_IDENTIFIER);
        if (length == 0 || (!zeros_lead && length > 1 && *text == '0' && is_numeric(text, length)))
            return NULL;
        text += length;
        if (*text != '.')
            return text;
    }
}

struct cel_value cel_semver(const char *text)
{
    const char *at = text;
    for (int part = 0; at && part < 3; part++) {
        size_t length = strspn(at, DIGITS);
        if (length > 18)
            return cel_beyond("a version's number is too large");
        bool sound = length > 0 && (length == 1 || *at != '0') && (part == 2 || at[length] == '.');
        at = sound ? at + length + (part < 2) : NULL;
    }
    if (at && *at == '-')
        at = past_identifiers(at + 1, false);
    if (at && *at == '+')
        at = past_identifiers(at + 1, true);
    return at && !*at ? (struct cel_value){CEL_SEMVER, .text = text}
                      : cel_error("a string is no semantic version");
}

/* Compares one identifier of each, and moves past them. Numbers have no leading zeros. */
static int identifier_order(const char **a, const char **b, const char *letters)
{
    size_t length = strspn(*a, letters);
    size_t other = strspn(*b, letters);
    bool numeric = is_numeric(*a, length);
    int order = is_numeric(*b, other) - numeric;
    if (order == 0 && numeric)
        order = NUMBER_ORDER(length, other);
    if (order == 0)
        order = strncmp(*a, *b, length < other ? length : other);
    *a += length;
    *b += other;
    return order ? order : NUMBER_ORDER(length, other);
}

int cel_semver_order(const char *a, const char *b)
{
    int order = 0;
    for (int part = 0; order == 0 && part < 3; part++) {
        a += part > 0;
        b += part > 0;
        order = identifier_order(&a, &b, DIGITS);
    }
    /* A pre-release comes before its release, and before one that goes on from it. */
    if (order || *a != '-' || *b != '-')
        return order ? order : (*b == '-') - (*a == '-');
    do {
        a++;
        b++;
        order = identifier_order(&a, &b, IN_IDENTIFIER);
    } while (order == 0 && *a == '.' && *b == '.');
    return order ? order : (*a == '.') - (*b == '.');
}

/* Drops a leading v and leading zeros, and adds a missing minor and patch. */
static const char *normalized(const char *text, struct arena *arena)
{
    const char *parts[] = {"0", "0", "0"};
    char *rest = arena_string(arena, text + (*text == 'v'));
    for (size_t i = 0; rest && i < COUNT_OF(parts); i++) {
        char *dot = i < 2 ? strchr(rest, '.') : NULL;
        if (dot)
            *dot = '\0';
        while (*rest == '0' && decimal_is_digit(rest[1]))
            rest++;
        parts[i] = rest;
        rest = dot ? dot + 1 : NULL;
    }
    return arena_format(arena, "%s.%s.%s", parts[0], parts[1], parts[2]);
}

static struct cel_value construct(const struct cel_call *call)
{
    const char *text = call->arguments[0].text;
    if (call->count == 2 && call->arguments[1].number)
        text = normalized(text, call->run->arena);
    return call->variant == CEL_QUANTITY ? cel_quantity(text) : cel_semver(text);
}

static struct cel_value is_valid(const struct cel_call *call)
{
    struct cel_value value = construct(call);
    return value.type == CEL_BEYOND ? value : cel_bool(value.type != CEL_ERROR);
}

static struct cel_value semver_part(const struct cel_call *call)
{
    const char *at = call->arguments[0].text;
    for (int part = 0; part < call->variant; part++)
        at += strspn(at, DIGITS) + 1;
    return cel_int(strtoll(at, NULL, 10));
}

static struct cel_value semver_order(const struct cel_call *call)
{
    return cel_ordered(cel_semver_order(call->arguments[0].text, call->arguments[1].text),
                       call->variant);
}

const struct cel_function cel_kube_functions[] = {
    {"quantity", "s", construct, CEL_QUANTITY},
    {"isQuantity", "s", is_valid, CEL_QUANTITY},
    {".compareTo", "qq", quantity_order, 0},
    {".isLessThan", "qq", quantity_order, WHEN_LESS},
    {".isGreaterThan", "qq", quantity_order, WHEN_GREATER},
    {"sign", "q", quantity_order, 0},
    {".add", "qq", quantity_sum, 1},
    {".add", "qi", quantity_sum, 1},
    {".sub", "qq", quantity_sum, -1},
    {".sub", "qi", quantity_sum, -1},
    {".isInteger", "q", quantity_aspect, CEL_BOOL},
    {".asInteger", "q", quantity_aspect, CEL_INT},
    {".asApproximateFloat", "q", quantity_aspect, CEL_DOUBLE},
    {"semver", "s", construct, CEL_SEMVER},
    {"semver", "sb", construct, CEL_SEMVER},
    {"isSemver", "s", is_valid, CEL_SEMVER},
    {"isSemver", "sb", is_valid, CEL_SEMVER},
    {".compareTo", "vv", semver_order, 0},
    {".isLessThan", "vv", semver_order, WHEN_LESS},
    {".isGreaterThan", "vv", semver_order, WHEN_GREATER},
    {".major", "v", semver_part, 0},
    {".minor", "v", semver_part, 1},
    {".patch", "v", semver_part, 2},
    {0},
};
