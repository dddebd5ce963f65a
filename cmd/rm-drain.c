/* rm-drain: take nodes out of service, or put them back. */
#include "cli/cli.h"

static struct drain_options options = {.from = TIME_NONE, .until = TIME_NONE};

static const struct flag flags[] = {
    {"selector", 'l', "SELECTOR", &VALUE_TEXT, (void *)&options.selector,
     .help = "the nodes that this label selector matches", .excludes = OPERANDS},
    {"reason", 0, "TEXT", &VALUE_TEXT, (void *)&options.reason,
     .help = "why, for rm-list nodes to show", .excludes = "undo"},
    {"from", 0, "T", &VALUE_TIME, &options.from,
     .help = "only from then on; jobs that end by then still start"},
    {"until", 0, "T", &VALUE_TIME, &options.until,
     .help = "only until then; starts are planned for after it"},
    {"name", 0, "NAME", &VALUE_NAME, (void *)&options.name,
     .help = "call the window this, so that requests can ask for it"},
    {"undo", 0, NULL, &VALUE_SWITCH, &options.undo, .help = "put the nodes back in service"},
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return ops_drain(&cli->command, &options, error);
}

static const struct program program = {
    .name = "rm-drain",
    .usage = "[OPTION...] NODES... | -l SELECTOR",
    .summary = "Keep new work off the nodes of a hostlist. What runs there stays, and no\n"
               "snapshot undoes a drain.",
    .epilogue = "Examples:\n"
                "  rm-drain --reason 'bad fan' 'hetchy[14-15]'\n"
                "  rm-drain --from 2026-03-01T08:00:00Z --until 2026-03-01T12:00:00Z 'n[0-63]'\n"
                "  rm-drain --undo -l pool=a100",
    .operands = {.value = "NODES", .type = &VALUE_HOSTLISTS, .target = &options.hostlists},
    .flags = flags,
    .wants = OPERANDS " selector name",
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
