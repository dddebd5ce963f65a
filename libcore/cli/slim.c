/* rm-slim writes as it reads, and not through the records that wait for a commit. */
#include "cli/cli.h"

#include <errno.h>

static bool write_part(void *context, struct slice bytes, struct error *error)
{
    struct output *output = context;
    bool written = console_write(bytes, error);
    output->reader_left = !written && errno == EPIPE;
    return written;
}

static bool learn_kinds(struct cli *cli, const char *file, struct error *error)
{
    if (!file)
        return command_learn_kinds(&cli->command, error);
    struct snapshot snapshot = {0};
    bool learned = snapshot_read_config(file, &snapshot, error) &&
                   kube_kinds_from_config(&snapshot.config->kinds, error);
    arena_free(&snapshot.arena);
    return learned;
}

bool slim_run(struct cli *cli, const struct slim_arguments *arguments, struct error *error)
{
    struct slim_options options = arguments->slim;
    cli->output.format = FORMAT_JSON;
    if (!learn_kinds(cli, arguments->config, error))
        return false;
    if (cli_given(cli, "kinds"))
        return listing_kinds(cli, &options.files, error);
    options.now = cli->command.now;
    options.now_given = cli->command.now_given;
    options.write = write_part;
    options.context = &cli->output;
    return kube_slim(&options, error);
}
