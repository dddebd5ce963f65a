/* Nodes as an operator names them on a command line: a hostlist, or a label selector. */
#include "format/native/native.h"

#include <ctype.h>

bool native_parse_hosts(const char *text, struct arena *arena, struct filter *filter,
                        struct error *error)
{
    *filter = label_filter(LABEL_NAME, RELATION_IN, filter->requirement.values);
    return hostlist_parse(text, arena, &filter->requirement.values, error);
}

struct parser {
    const char *at;
    struct arena *arena;
    struct error *error;
};

/* A sign comes before those that it begins with. */
static const struct {
    const char *sign;
    enum relation relation;
} comparisons[] = {
    {"==", RELATION_IN},     {"=", RELATION_IN},   {"!=", RELATION_NOT_IN},
    {">", RELATION_GREATER}, {"<", RELATION_LESS},
};

static void skip_space(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool take(struct parser *parser, const char *sign)
{
    skip_space(parser);
    if (!text_starts(parser->at, sign))
        return false;
    parser->at += strlen(sign);
    return true;
}

/* A key, a value or an operator's name; "" if there is none. */
static const char *take_word(struct parser *parser)
{
    skip_space(parser);
    const char *first = parser->at;
    parser->at += strcspn(first, " \t\n\v\f\r=!(),<>");
    return arena_substring(parser->arena, first, (size_t)(parser->at - first));
}

static bool expected(struct parser *parser, const char *what)
{
    skip_space(parser);
    if (*parser->at == '\0')
        return fail_input(parser->error, "expected %s at the end of the selector", what);
    return fail_input(parser->error, "expected %s in the selector, at '%.40s'", what, parser->at);
}

static bool is_integer(const char *text)
{
    text += *text == '-';
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits <= 18 && text[digits] == '\0';
}

static bool parse_comparison(struct parser *parser, struct requirement *requirement)
{
    const char *before = parser->at;
    const char *value = take_word(parser);
    *LIST_PUSH(parser->arena, &requirement->values) = value;
    bool ordered =
        requirement->relation == RELATION_GREATER || requirement->relation == RELATION_LESS;
    if (!ordered || is_integer(value))
        return true;
    parser->at = before;
    return expected(parser, "an integer");
}

static bool parse_set(struct parser *parser, struct requirement *requirement)
{
    if (!take(parser, "("))
        return expected(parser, "'('");
    do {
        *LIST_PUSH(parser->arena, &requirement->values) = take_word(parser);
    } while (take(parser, ","));
    return take(parser, ")") || expected(parser, "',' or ')'");
}

static bool parse_requirement(struct parser *parser, struct requirement *requirement)
{
    bool absent = take(parser, "!");
    requirement->key = take_word(parser);
    requirement->relation = absent ? RELATION_ABSENT : RELATION_EXISTS;
    if (requirement->key[0] == '\0')
        return expected(parser, "a label's key");
    if (absent)
        return true;
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (take(parser, comparisons[i].sign)) {
            requirement->relation = comparisons[i].relation;
            return parse_comparison(parser, requirement);
        }
    }
    const char *before = parser->at;
    const char *word = take_word(parser);
    if (text_equal(word, "in") || text_equal(word, "notin")) {
        requirement->relation = text_equal(word, "in") ? RELATION_IN : RELATION_NOT_IN;
        return parse_set(parser, requirement);
    }
    parser->at = before;
    return word[0] == '\0' || expected(parser, "=, ==, !=, <, >, in or notin");
}

/* kubectl takes an empty selector for everything; here that is more likely an unset variable. */
bool native_parse_selector(const char *text, struct arena *arena, struct filter *filter,
                           struct error *error)
{
    struct parser parser = {text, arena, error};
    *filter = (struct filter){.kind = FILTER_ALL};
    do {
        struct filter *part = LIST_PUSH(arena, &filter->parts);
        part->kind = FILTER_LABEL;
        if (!parse_requirement(&parser, &part->requirement))
            return false;
    } while (take(&parser, ","));
    return *parser.at == '\0' || expected(&parser, "','");
}
