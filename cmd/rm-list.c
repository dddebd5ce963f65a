/* rm-list: show the state. */
#include "cli/cli.h"

static struct strings files;

static const struct flag flags[] = {
    {"tree", .type = &VALUE_SWITCH, .help = "show families, with counts of each one's children",
     .verbs = "groups"},
    FLAG_KINDS("kinds"),
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return listing_run(cli, &files, error);
}

static const struct program program = {
    .name = "rm-list",
    .usage = "[OPTION...] [groups|nodes|queues|summary|history|windows|kinds [FILE]]",
    .summary = "Show the state.\n"
               "  groups   what is allocated, reserved and pending (the default)\n"
               "  nodes    each node's state, capacity and free amounts\n"
               "  queues   each queue's policy, limits, nodes and counts of groups\n"
               "  summary  nodes, cores and GPUs by state and queue\n"
               "  history  the groups that ended last\n"
               "  windows  when nodes are set aside, for maintenance or a reservation\n"
               "  kinds    what to ask kubectl for; with FILE or -, as far as that list has it",
    .epilogue = "Example:\n  kubectl api-resources -o name | rm-list kinds -",
    .verbs = LISTING_VERBS,
    .default_verb = "groups",
    .operands = {.value = "FILE", .type = &VALUE_FILES, .target = &files, .verbs = "kinds"},
    .flags = flags,
    .prints_only = true,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
