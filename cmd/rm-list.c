/* rm-list: show the state. */
#include "cli/cli.h"

static const struct flag flags[] = {
    {"tree", .type = &VALUE_SWITCH, .help = "show families, with counts of each one's children",
     .verbs = "groups"},
    {0},
};

static const struct program program = {
    .name = "rm-list",
    .usage = "[OPTION...] [groups|nodes|queues|summary|history]",
    .summary = "Show the state.\n"
               "  groups   what is allocated, reserved and pending (the default)\n"
               "  nodes    each node's state, capacity and free amounts\n"
               "  queues   each queue's policy, limits, nodes and counts of groups\n"
               "  summary  nodes, cores and GPUs by state and queue\n"
               "  history  the groups that ended last",
    .verbs = LISTING_VERBS,
    .default_verb = "groups",
    .flags = flags,
    .prints_only = true,
    .run = listing_run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
