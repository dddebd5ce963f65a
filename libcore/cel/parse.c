/* An expression to a tree, by recursive descent.
 *
 * The first fault is kept, and moves the parser to the end of the text, so that every loop ends.
 */
#include "cel/private.h"

#include <ctype.h>

struct cel_parser {
    const char *at;
    struct arena *arena;
    const char *fault;
    uint32_t depth;
    uint32_t variables;
    const char *names[CEL_MOST_VARIABLES];
};

/* From the loosest binding to the tightest. One that begins another comes after it. */
static const char *const binary_operators[][8] = {
    {"||"}, {"&&"}, {"==", "!=", "<=", ">=", "<", ">", "in"}, {"+", "-"}, {"*", "/", "%"},
};

static const struct {
    const char *name;
    enum cel_form form;
} macros[] = {
    {"all", FORM_ALL},       {"exists", FORM_EXISTS}, {"exists_one", FORM_EXISTS_ONE},
    {"filter", FORM_FILTER}, {"map", FORM_TRANSFORM},
};

static struct cel_program *expression(struct cel_parser *parser);

static void fail(struct cel_parser *parser, const char *fault)
{
    parser->fault = text_or(parser->fault, fault);
    parser->at = "";
}

static void fail_here(struct cel_parser *parser)
{
    /* A message must stay valid UTF-8, so it stops at the first byte that may not be. */
    int length = 0;
    while (length < 12 && parser->at[length] >= ' ' && parser->at[length] <= '~')
        length++;
    fail(parser, *parser->at ? arena_format(parser->arena, "unexpected `%.*s`", length, parser->at)
                             : "it ends too soon");
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static char peek(struct cel_parser *parser)
{
    for (;;) {
        parser->at += strspn(parser->at, " \t\r\n\f");
        if (!text_starts(parser->at, "//"))
            return *parser->at;
        parser->at += strcspn(parser->at, "\n");
    }
}

static bool accept(struct cel_parser *parser, const char *token)
{
    size_t length = strlen(token);
    if (peek(parser) != *token || !text_starts(parser->at, token) ||
        (is_in_name(*token) && is_in_name(parser->at[length])))
        return false;
    parser->at += length;
    return true;
}

static void expect(struct cel_parser *parser, const char *token)
{
    if (!accept(parser, token))
        fail_here(parser);
}

static const char *identifier(struct cel_parser *parser)
{
    if (!is_in_name(peek(parser)) || decimal_is_digit(*parser->at))
        fail_here(parser);
    const char *first = parser->at;
    while (is_in_name(*parser->at))
        parser->at++;
    return arena_substring(parser->arena, first, (size_t)(parser->at - first));
}

static void add_part(struct cel_parser *parser, struct cel_program *node,
                     const struct cel_program *part)
{
    *LIST_PUSH(parser->arena, &node->parts) = part;
    node->height = (uint32_t)number_max(node->height, part->height + 1);
    if (node->height > CEL_MOST_DEPTH)
        fail(parser, "it nests too deeply");
}

/* Either part may be NULL. */
static struct cel_program *node_of(struct cel_parser *parser, enum cel_form form,
                                   const struct cel_program *first,
                                   const struct cel_program *second)
{
    struct cel_program *node = ARENA_NEW(parser->arena, struct cel_program, 1);
    node->form = form;
    if (first)
        add_part(parser, node, first);
    if (second)
        add_part(parser, node, second);
    return node;
}

static struct cel_program *literal(struct cel_parser *parser, struct cel_value value)
{
    struct cel_program *node = node_of(parser, FORM_LITERAL, NULL, NULL);
    node->literal = value;
    if (cel_failed(value))
        fail(parser, value.text);
    return node;
}

/* A pattern that is spelled out is tried at once, so that no device is needed to find it beyond. */
static void try_pattern(struct cel_parser *parser, const struct cel_program *pattern)
{
    if (pattern->form != FORM_LITERAL || pattern->literal.type != CEL_STRING)
        return;
    struct cel_run run = {parser->arena, .steps = CEL_MOST_STEPS};
    struct cel_value outcome = cel_matches(&run, "", pattern->literal.text);
    if (cel_failed(outcome))
        fail(parser, outcome.text);
}

static struct cel_program *resolve(struct cel_parser *parser, const char *name,
                                   struct cel_program *call)
{
    const struct cel_function *const tables[] = {cel_operators, cel_string_functions,
                                                 cel_kube_functions};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct cel_function *row = tables[i]; row->name; row++)
            if (text_equal(row->name, name) && strlen(row->signature) == call->parts.count)
                *LIST_PUSH(parser->arena, &call->overloads) = row;
    if (call->overloads.count == 0)
        fail(parser, arena_format(parser->arena, "unknown function %.40s", name + (*name == '.')));
    else if (text_ends(name, "matches") && call->parts.count == 2)
        try_pattern(parser, call->parts.items[1]);
    return call;
}

/* Up to and past `close`. A list or a map may end with a comma, and a call may not. */
static struct cel_program *sequence(struct cel_parser *parser, struct cel_program *node,
                                    const char *close)
{
    for (bool first = true; !parser->fault && !accept(parser, close); first = false) {
        if (!first)
            expect(parser, ",");
        if (!first && node->form != FORM_CALL && accept(parser, close))
            break;
        add_part(parser, node, expression(parser));
        if (node->form == FORM_MAP) {
            expect(parser, ":");
            add_part(parser, node, expression(parser));
        }
    }
    return node;
}

/* The rest of a macro's arguments, in which `name` is a variable. */
static struct cel_program *scoped(struct cel_parser *parser, struct cel_program *node,
                                  const char *name)
{
    if (parser->variables == CEL_MOST_VARIABLES) {
        fail(parser, "it has too many variables");
        return node;
    }
    node->variable = parser->variables;
    parser->names[parser->variables++] = name;
    expect(parser, ",");
    add_part(parser, node, expression(parser));
    if (node->form == FORM_TRANSFORM && accept(parser, ","))
        add_part(parser, node, expression(parser));
    parser->variables--;
    expect(parser, ")");
    return node;
}

static struct cel_program *has_macro(struct cel_parser *parser)
{
    struct cel_program *field = expression(parser);
    /* Only a.b is allowed here, whose node has its field as a literal too. */
    if (field->form != FORM_INDEX || field->literal.type != CEL_STRING)
        fail(parser, "has() needs a field");
    field->form = FORM_HAS;
    expect(parser, ")");
    return field;
}

static struct cel_program *bind_macro(struct cel_parser *parser)
{
    expect(parser, "(");
    const char *name = identifier(parser);
    expect(parser, ",");
    return scoped(parser, node_of(parser, FORM_BIND, expression(parser), NULL), name);
}

static struct cel_program *named(struct cel_parser *parser)
{
    const char *name = identifier(parser);
    if (accept(parser, "("))
        return text_equal(name, "has")
                   ? has_macro(parser)
                   : resolve(parser, name,
                             sequence(parser, node_of(parser, FORM_CALL, NULL, NULL), ")"));
    struct cel_program *node = node_of(parser, FORM_VARIABLE, NULL, NULL);
    for (node->variable = parser->variables; node->variable-- > 0;)
        if (text_equal(parser->names[node->variable], name))
            return node;
    if (text_equal(name, "cel") && accept(parser, ".") && accept(parser, "bind"))
        return bind_macro(parser);
    fail(parser, arena_format(parser->arena, "unknown name %.40s", name));
    return node;
}

static bool at_number(struct cel_parser *parser)
{
    char first = peek(parser);
    return decimal_is_digit(first) || (first == '.' && decimal_is_digit(parser->at[1]));
}

static struct cel_program *primary(struct cel_parser *parser, bool negative)
{
    if (at_number(parser))
        return literal(parser, cel_read_number(&parser->at, negative));
    char quote = parser->at[*parser->at == 'r' || *parser->at == 'R'];
    if (quote == '"' || quote == '\'')
        return literal(parser, cel_read_string(&parser->at, parser->arena));
    if (accept(parser, "true"))
        return literal(parser, cel_bool(true));
    if (accept(parser, "false"))
        return literal(parser, cel_bool(false));
    if (accept(parser, "null"))
        return literal(parser, (struct cel_value){.type = CEL_NULL});
    if (accept(parser, "["))
        return sequence(parser, node_of(parser, FORM_LIST, NULL, NULL), "]");
    if (accept(parser, "{"))
        return sequence(parser, node_of(parser, FORM_MAP, NULL, NULL), "}");
    if (!accept(parser, "("))
        return named(parser);
    struct cel_program *inner = expression(parser);
    expect(parser, ")");
    return inner;
}

static struct cel_program *after_dot(struct cel_parser *parser, const struct cel_program *whole)
{
    bool maybe = accept(parser, "?");
    const char *name = identifier(parser);
    if (maybe || !accept(parser, "(")) {
        struct cel_program *field = node_of(parser, maybe ? FORM_MAYBE : FORM_INDEX, whole,
                                            literal(parser, cel_string(name)));
        field->literal = cel_string(name);
        return field;
    }
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (text_equal(macros[i].name, name))
            return scoped(parser, node_of(parser, macros[i].form, whole, NULL), identifier(parser));
    return resolve(parser, arena_format(parser->arena, ".%s", name),
                   sequence(parser, node_of(parser, FORM_CALL, whole, NULL), ")"));
}

static struct cel_program *member(struct cel_parser *parser, bool negative)
{
    struct cel_program *node = primary(parser, negative);
    for (;;) {
        if (accept(parser, ".")) {
            node = after_dot(parser, node);
        } else if (accept(parser, "[")) {
            enum cel_form form = accept(parser, "?") ? FORM_MAYBE : FORM_INDEX;
            node = node_of(parser, form, node, expression(parser));
            expect(parser, "]");
        } else {
            return node;
        }
    }
}

/* The grammar has runs of one sign, and no mix of the two. */
static struct cel_program *unary(struct cel_parser *parser)
{
    const char *sign = peek(parser) == '!' ? "!" : "-";
    uint32_t signs = 0;
    while (accept(parser, sign))
        signs++;
    bool negative = signs > 0 && *sign == '-' && at_number(parser);
    struct cel_program *node = member(parser, negative);
    return (signs - negative) % 2 ? resolve(parser, sign, node_of(parser, FORM_CALL, node, NULL))
                                  : node;
}

static struct cel_program *binary(struct cel_parser *parser, size_t level)
{
    if (level == COUNT_OF(binary_operators))
        return unary(parser);
    struct cel_program *left = binary(parser, level + 1);
    for (const char *const *token = binary_operators[level]; *token;) {
        if (!accept(parser, *token)) {
            token++;
            continue;
        }
        const struct cel_program *right = binary(parser, level + 1);
        enum cel_form logical = level == 0 ? FORM_OR : FORM_AND;
        if (level > 1)
            left = resolve(parser, *token, node_of(parser, FORM_CALL, left, right));
        else if (left->form == logical)
            add_part(parser, left, right);
        else
            left = node_of(parser, logical, left, right);
        token = binary_operators[level];
    }
    return left;
}

static struct cel_program *expression(struct cel_parser *parser)
{
    if (parser->depth == CEL_MOST_DEPTH)
        return literal(parser, cel_beyond("it nests too deeply"));
    parser->depth++;
    struct cel_program *node = binary(parser, 0);
    if (accept(parser, "?")) {
        node = node_of(parser, FORM_CHOICE, node, binary(parser, 0));
        expect(parser, ":");
        add_part(parser, node, expression(parser));
    }
    parser->depth--;
    return node;
}

const struct cel_program *cel_compile(const char *text, const char *variable, struct arena *arena,
                                      const char **cause)
{
    struct cel_parser parser = {text, arena, .variables = 1, .names = {variable}};
    if (strlen(text) > CEL_MOST_BYTES)
        fail(&parser, "it is too long");
    const struct cel_program *program = expression(&parser);
    if (peek(&parser))
        fail_here(&parser);
    *cause = parser.fault;
    return parser.fault ? NULL : program;
}
