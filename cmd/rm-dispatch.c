/* rm-dispatch: one pass over the pending and reserved requests. */
#include "cli/cli.h"

static const struct flag flags[] = {FLAG_DRY_RUN, {0}};

static bool run(struct cli *cli, struct error *error)
{
    return ops_dispatch(&cli->command, error);
}

static const struct program program = {
    .name = "rm-dispatch",
    .usage = "[OPTION...]",
    .summary = "Make one pass over the pending and reserved requests, start those that may\n"
               "start, and print a record for each that changed.",
    .flags = flags,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
