/* Parsing a command line. A flag that would be ignored, or contradicts another, is an error. */
#include "cli/arguments.h"

#include <getopt.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

/* What getopt_long() returns for an operand, and for the first long name. */
enum { CODE_OPERAND = 1, CODE_FIRST_NAME = 256 };

static void add_flags(struct arguments *arguments, const struct flag *flags, bool common)
{
    for (const struct flag *flag = flags; flag && flag->name; flag++)
        *LIST_PUSH(arguments->arena, arguments) = (struct argument){*flag, common, NULL};
}

/* The choices as a sentence would list them, each after `prefix`. */
static const char *list_choices(const char *words, const char *prefix, struct arena *arena)
{
    const char *list = "";
    const char *word;
    size_t length;
    while ((word = words_next(&words, &length))) {
        const char *joint = !*list ? "" : *words ? ", " : " or ";
        list = arena_format(arena, "%s%s%s%.*s", list, joint, prefix, (int)length, word);
    }
    return list;
}

static bool parse_format(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    const struct value_type *format = target;
    return words_find(format->choices, text) >= 0;
}

void arguments_open(struct arguments *arguments, const struct program *program, struct arena *arena)
{
    *arguments = (struct arguments){
        .program = program,
        .arena = arena,
        .now = TIME_NONE,
        .format = {parse_format, .choices = text_or(program->formats, "json table")},
    };
    const struct flag common[] = {
        {"state", 's', "FILE", &VALUE_FILE, (void *)&arguments->state,
         .help = "the state file, in place of $RM_STATE"},
        {"now", 0, "T", &VALUE_TIME, &arguments->now,
         .help = "take this as the time: epoch seconds or RFC 3339"},
        {"output", 'o', "FORMAT", &arguments->format, &arguments->format,
         .help = "by default a table on a terminal, else JSON lines"},
        {"help", 'h', .type = &VALUE_SWITCH, .help = "print this help"},
        {"version", .type = &VALUE_SWITCH, .help = "print the version"},
        {0},
    };
    add_flags(arguments, program->flags, false);
    add_flags(arguments, program->shared_flags, false);
    add_flags(arguments, common, true);
}

struct argument *arguments_named(const struct arguments *arguments, const char *name)
{
    size_t length = strcspn(name, "=");
    LIST_EACH(argument, arguments)
        if (strncmp(argument->flag.name, name, length) == 0 && argument->flag.name[length] == '\0')
            return argument;
    return NULL;
}

struct argument *arguments_lettered(const struct arguments *arguments, char letter)
{
    LIST_EACH(argument, arguments)
        if (letter && argument->flag.letter == letter)
            return argument;
    return NULL;
}

bool arguments_hold(const struct arguments *arguments, const char *condition)
{
    if (text_equal(condition, OPERANDS))
        return arguments->operand != NULL;
    const struct argument *argument = arguments_named(arguments, condition);
    const char *value = strchr(condition, '=');
    return argument && argument->given && (!value || text_equal(argument->given, value + 1));
}

bool arguments_admit(const struct arguments *arguments, const struct flag *flag)
{
    const char *verb = text_or(arguments->verb, arguments->program->default_verb);
    return !flag->verbs || !verb || words_find(flag->verbs, verb) >= 0;
}

const struct flag *arguments_operands(const struct arguments *arguments)
{
    const struct flag *rows[] = {&arguments->program->operands,
                                 &arguments->program->other_operands};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i]->type && arguments_admit(arguments, rows[i]))
            return rows[i];
    return NULL;
}

static bool take_value(struct arguments *arguments, const struct flag *flag, const char *text,
                       struct error *error)
{
    const struct value_type *type = flag->type;
    if (type->parse(text, flag->target, arguments->arena))
        return true;
    const char *expected =
        type->expected ? type->expected : list_choices(type->choices, "", arguments->arena);
    return fail_input(error, "%s%s: expected %s, not '%.100s'", flag->name ? "--" : "",
                      text_or(flag->name, flag->value), expected, text);
}

static bool take_flag(struct arguments *arguments, struct argument *argument, const char *text,
                      struct error *error)
{
    const struct flag *flag = &argument->flag;
    if (!flag->value) {
        argument->given = "";
        if (flag->target)
            *(bool *)flag->target = true;
        return true;
    }
    if (argument->given && !argument->common && !flag->type->repeats &&
        !text_equal(argument->given, text))
        return fail_input(error, "--%s is given twice, with different values", flag->name);
    argument->given = text;
    return take_value(arguments, flag, text, error);
}

static bool take_operand(struct arguments *arguments, const char *text, struct error *error)
{
    const struct program *program = arguments->program;
    if (program->verbs && !arguments->verb) {
        arguments->verb = text;
        if (words_find(program->verbs, text) >= 0)
            return true;
        return fail_input(error, "expected %s, not '%.100s'",
                          list_choices(program->verbs, "", arguments->arena), text);
    }
    const struct flag *operands = arguments_operands(arguments);
    if (!operands || (arguments->operand && !operands->type->repeats))
        return fail_input(error, "unexpected argument '%.100s'", text);
    arguments->operand = text_or(arguments->operand, text);
    return take_value(arguments, operands, text, error);
}

/* `word` is the element of argv that getopt_long() answered with `code`. */
static bool take(struct arguments *arguments, int code, const char *word, struct error *error)
{
    if (code == CODE_OPERAND)
        return take_operand(arguments, optarg, error);
    bool refused = code == '?' || code == ':';
    bool named = text_starts(word, "--");
    char letter = (char)(refused ? optopt : code);
    /* The look-up is exact: an abbreviation that works today would break with the next flag. */
    struct argument *argument =
        named ? arguments_named(arguments, word + 2) : arguments_lettered(arguments, letter);
    if (!argument && named)
        return fail_input(error, "unknown option '%.*s'", (int)strcspn(word, "="), word);
    if (!argument)
        return fail_input(error, "unknown option '-%c'", letter);
    if (refused)
        return fail_input(error, "--%s %s", argument->flag.name,
                          argument->flag.value ? "needs a value" : "takes no value");
    return take_flag(arguments, argument, optarg, error);
}

/* The first of the conditions that holds, or NULL. */
static const char *first_held(const struct arguments *arguments, const char *conditions)
{
    const char *word;
    size_t length;
    while ((word = words_next(&conditions, &length))) {
        const char *condition = arena_substring(arguments->arena, word, length);
        if (arguments_hold(arguments, condition))
            return condition;
    }
    return NULL;
}

/* The conditions as the user would type them. OPERANDS may stand only first. */
static const char *describe(const struct arguments *arguments, const char *conditions)
{
    if (!text_starts(conditions, OPERANDS))
        return list_choices(conditions, "--", arguments->arena);
    const char *rest = list_choices(conditions + strlen(OPERANDS), "--", arguments->arena);
    return arena_format(arguments->arena, "%s%s%s", arguments->program->operands.value,
                        !*rest                 ? ""
                        : strstr(rest, " or ") ? ", "
                                               : " or ",
                        rest);
}

static bool check_flag(const struct arguments *arguments, const struct flag *flag,
                       struct error *error)
{
    if (!arguments_admit(arguments, flag))
        return fail_input(error, "--%s goes only with %s", flag->name,
                          list_choices(flag->verbs, "", arguments->arena));
    if (flag->needs && !first_held(arguments, flag->needs))
        return fail_input(error, "--%s needs %s", flag->name, describe(arguments, flag->needs));
    const char *rival = first_held(arguments, flag->excludes);
    if (rival)
        return fail_input(error, "--%s does not go with %s", flag->name,
                          describe(arguments, rival));
    return true;
}

static bool check(struct arguments *arguments, struct error *error)
{
    const struct program *program = arguments->program;
    arguments->verb = text_or(arguments->verb, program->default_verb);
    if (program->verbs && !arguments->verb)
        return fail_input(error, "expected %s", list_choices(program->verbs, "", arguments->arena));
    if (program->wants && !first_held(arguments, program->wants))
        return fail_input(error, "expected %s", describe(arguments, program->wants));
    LIST_EACH(argument, arguments)
        if (argument->given && !check_flag(arguments, &argument->flag, error))
            return false;
    return true;
}

/* Makes the two tables that getopt_long() wants. */
static const char *getopt_tables(const struct arguments *arguments, struct option **names)
{
    /* Operands come in order, so that argv is never permuted; messages are ours. */
    char *letters = ARENA_NEW(arguments->arena, char, 2 * arguments->count + 3);
    char *end = stpcpy(letters, "-:");
    *names = ARENA_NEW(arguments->arena, struct option, arguments->count + 1);
    for (uint32_t i = 0; i < arguments->count; i++) {
        const struct flag *flag = &arguments->items[i].flag;
        (*names)[i] = (struct option){flag->name, flag->value ? required_argument : no_argument,
                                      NULL, CODE_FIRST_NAME + (int)i};
        if (flag->letter)
            *end++ = flag->letter;
        if (flag->letter && flag->value)
            *end++ = ':';
    }
    return letters;
}

bool arguments_parse(struct arguments *arguments, int argc, char **argv, struct error *error)
{
    struct option *names;
    const char *letters = getopt_tables(arguments, &names);
    while (optind < argc) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, letters, names, NULL);
        if (code == -1)
            break;
        if (!take(arguments, code, word, error))
            return false;
        if (arguments_hold(arguments, "help") || arguments_hold(arguments, "version"))
            return true;
    }
    for (int i = optind; i < argc; i++)
        if (!take_operand(arguments, argv[i], error))
            return false;
    return check(arguments, error);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *arguments_state_path(const struct arguments *arguments)
{
    const char *path = text_or(arguments->state, variable("RM_STATE"));
    if (path)
        return path;
    /* The XDG specification has a relative path ignored. */
    const char *folder = variable("XDG_STATE_HOME");
    if (text_starts(folder, "/"))
        return arena_format(arguments->arena, "%s/resmatch/state", folder);
    const char *home = variable("HOME");
    const struct passwd *user = home ? NULL : getpwuid(getuid());
    return arena_format(arguments->arena, "%s/.local/state/resmatch/state",
                        user ? user->pw_dir : text_or(home, ""));
}
