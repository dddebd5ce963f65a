/* rm-plan: can I drain it, can I lose it, and what would make this run? */
#include "cli/cli.h"

static struct plan_options options;

static const struct flag flags[] = {
    {"cluster", 0, "SNAPSHOT", &VALUE_FILES, &request_options.cluster.files,
     .help = "plan on this, and use no state; several merge"},
    {"config", 0, "FILE", &VALUE_FILE, (void *)&request_options.cluster.config,
     .help = "the configuration to go with --cluster", .needs = "cluster"},
    {"whole", 0, NULL, &VALUE_SWITCH, &request_options.cluster.whole,
     .help = "kubectl succeeded, for all namespaces and kinds", .needs = "cluster"},
    FLAG_MAX_AGE,
    {"selector", 'l', "SELECTOR", &VALUE_TEXT, (void *)&options.selector,
     .help = "only the nodes that match", .verbs = "drain lose shrink"},
    {"each", 0, "LABEL", &VALUE_NAME, (void *)&options.each,
     .help = "answer apart for the nodes of each value of this label", .verbs = "drain lose"},
    {"explain", 0, NULL, &VALUE_SWITCH, &request_options.admit.check.explain,
     .help = "tell for each node what rules a pod out, nearest first",
     .verbs = "drain lose room pending"},
    {"eventually", .type = &VALUE_SWITCH, .help = "exit 0 also where waiting may help",
     .verbs = "pending"},
    {"additional", 0, NULL, &VALUE_SWITCH, &request_options.admit.check.additional,
     .help = "judge a running workload as one more copy, not its replacement", .verbs = "room"},
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return plans_run(cli, &options, error);
}

static const struct program program = {
    .name = "rm-plan",
    .usage = "[OPTION...] drain|lose [NODES...] | room [FILE...] | pending | shrink",
    .summary = "Ask what would happen, and change nothing.\n"
               "  drain    would kubectl drain finish, and every pod run again?\n"
               "  lose     would every pod run again if the nodes failed?\n"
               "  room     what would make the requests run?\n"
               "  pending  why does each waiting workload wait?\n"
               "  shrink   which nodes could all be drained and given back?",
    .epilogue = "Examples:\n"
                "  rm-plan drain 'gpu[1-2]'\n"
                "  rm-plan lose --each topology.kubernetes.io/zone -o junit\n"
                "  rm-plan --cluster prod.json.gz room train.yaml",
    .verbs = PLAN_VERBS,
    .operands = {.value = "NODES",
                 .type = &VALUE_HOSTLISTS,
                 .target = &options.nodes,
                 .verbs = "drain lose"},
    .other_operands = {.value = "FILE",
                       .type = &VALUE_FILES,
                       .target = &request_options.admit.files,
                       .verbs = "room"},
    .flags = flags,
    .shared_flags = REQUEST_FLAGS,
    .formats = "json table junit markdown",
    .tables = PLAN_TABLES,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
