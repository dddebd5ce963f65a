/* The course of every command: arguments, one operation, the output, the exit code. */
#include "cli/cli.h"

#include "cli/arguments.h"
#include "cli/version.h"
#include "format/format.h"

#include <time.h>
#include <unistd.h>

static const int exit_codes[] = {
    [EXIT_YES] = 0,
    [EXIT_NO] = 1,
    [EXIT_INVALID] = 2,
    [EXIT_UNDECIDED] = 4,
};

struct strings cli_kind_files;

int64_t cli_max_age;

bool cli_given(const struct cli *cli, const char *condition)
{
    return arguments_hold(cli->arguments, condition);
}

static int64_t read_clock(void)
{
    return time(NULL);
}

static enum format choose_format(const struct arguments *arguments)
{
    const char *name = arguments_named(arguments, "output")->given;
    if (!name)
        return isatty(STDOUT_FILENO) ? FORMAT_TABLE : FORMAT_JSON;
    return (enum format)words_find("json table junit bindings markdown prometheus", name);
}

static bool run(struct cli *cli, const struct arguments *arguments, struct error *error)
{
    static const struct table_form *const usual_tables[] = {&TABLE_OF_EVENTS, &TABLE_OF_ANSWERS,
                                                            NULL};
    const struct program *program = arguments->program;
    bool now_given = arguments->now != TIME_NONE;
    cli->verb = arguments->verb;
    cli->command = (struct command){
        .store = store_create(arguments_state_path(arguments)),
        .now_given = now_given,
        .now = now_given ? arguments->now : read_clock(),
        .clock = now_given ? NULL : read_clock,
        .dry_run = cli_given(cli, "dry-run"),
        .max_age = cli_given(cli, "max-age") ? &cli_max_age : NULL,
        .report = output_report(&cli->output),
    };
    cli->output.format = choose_format(arguments);
    cli->output.tables = program->tables ? program->tables : usual_tables;
    bool done = kube_kinds_from_files(&cli_kind_files, error) && program->run(cli, error);
    store_destroy(cli->command.store);
    return done;
}

static bool obey(struct cli *cli, struct arguments *arguments, int argc, char **argv,
                 struct error *error)
{
    struct buffer *out = &cli->output.records;
    const char *name = arguments->program->name;
    if (argc > 1 && text_equal(argv[1], "--complete")) {
        complete_write(out, arguments, argc - 2, argv + 2);
        return true;
    }
    if (!arguments_parse(arguments, argc, argv, error)) {
        const char *cause = arena_string(&cli->arena, error->text);
        return fail_input(error, "%s; see %s --help", cause, name);
    }
    if (cli_given(cli, "help"))
        help_write(out, arguments);
    else if (cli_given(cli, "version"))
        buffer_format(out, "%s (resmatch) %s\n", name, RESMATCH_VERSION);
    else
        return run(cli, arguments, error);
    return true;
}

static int fail(const struct cli *cli, const struct error *error)
{
    if (!cli->output.reader_left || !cli->arguments->program->prints_only)
        console_say("%s", error->text);
    return error->kind == ERROR_INPUT ? ERROR_INPUT : ERROR_SYSTEM;
}

static int conclude(struct cli *cli, bool done, struct error *error)
{
    int failure = 0;
    if (!done) {
        failure = fail(cli, error);
        output_abandon(&cli->output, error);
    }
    if (!output_finish(&cli->output, error))
        return fail(cli, error);
    return done ? exit_codes[cli->output.flushed] : failure;
}

int cli_main(const struct program *program, int argc, char **argv)
{
    struct cli cli = {0};
    struct arguments arguments;
    struct error error = {0};
    cli.arguments = &arguments;
    cli.output.command = &cli.command;
    bool opened = console_open(program->name, &error);
    arguments_open(&arguments, program, &cli.arena);
    int code = conclude(&cli, opened && obey(&cli, &arguments, argc, argv, &error), &error);
    output_free(&cli.output);
    arena_free(&cli.arena);
    return code;
}
