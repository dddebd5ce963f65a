/* rm-slim: a snapshot that is fit to share. */
#include "cli/cli.h"

static struct slim_arguments arguments = {.slim.as_of = TIME_NONE};

static const struct flag flags[] = {
    FLAG_WHOLE(&arguments.slim.whole),
    {"as-of", 0, "T", &VALUE_TIME, &arguments.slim.as_of,
     .help = "when the snapshot was taken, in place of its files' time"},
    {"kinds", .type = &VALUE_SWITCH, .excludes = "whole as-of",
     .help = "print what to ask kubectl for, as far as FILE or - lists it"},
    {"config", 0, "FILE", &VALUE_FILE, (void *)&arguments.config,
     .help = "take the rows of kinds from this, and not from the state"},
    {"rows", 0, "FILE", &VALUE_FILES, &cli_kind_files,
     .help = "add or override kinds of workload by the rows of this file"},
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return slim_run(cli, &arguments, error);
}

static const struct program program = {
    .name = "rm-slim",
    .usage = "[OPTION...] [FILE...]",
    .summary = "Write a Kubernetes snapshot again as one List, with only what resmatch reads.\n"
               "With no FILE, or for -, read stdin.",
    .epilogue = "Examples:\n"
                "  rm-slim must-gather.tar.gz >prod.json\n"
                "  kubectl api-resources -o name | rm-slim --kinds -",
    .operands = {.value = "FILE", .type = &VALUE_FILES, .target = &arguments.slim.files},
    .flags = flags,
    .formats = "json",
    .prints_only = true,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
