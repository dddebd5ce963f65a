/* rm-load: add and update nodes, and what runs on them. */
#include "cli/cli.h"

static struct load_options options;

static const struct flag flags[] = {
    {"config", 0, "FILE", &VALUE_FILE, (void *)&options.config,
     .help = "replace the configuration; with no FILE, read no stdin"},
    FLAG_WHOLE(&options.whole),
    FLAG_KINDS(NULL),
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return ops_load(&cli->command, &options, error);
}

static const struct program program = {
    .name = "rm-load",
    .usage = "[OPTION...] [FILE...]",
    .summary = "Add and update nodes, and what runs on them, from Kubernetes, Flux or Slurm.\n"
               "Create the state if need be; remove no node and release no group.\n"
               "With no FILE, or for -, read stdin.",
    .epilogue = "Example:\n  kubectl get nodes,pods,jobs -A -o json | rm-load",
    .operands = {.value = "FILE", .type = &VALUE_FILES, .target = &options.files},
    .flags = flags,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
