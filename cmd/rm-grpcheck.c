/* rm-grpcheck: would it fit, and if not, why and when. */
#include "cli/cli.h"

static const struct flag flags[] = {
    {"cluster", 0, "SNAPSHOT", &VALUE_FILES, &request_options.cluster.files,
     .help = "check against this, and use no state; several merge"},
    {"config", 0, "FILE", &VALUE_FILE, (void *)&request_options.cluster.config,
     .help = "the configuration to go with --cluster", .needs = "cluster"},
    {"whole", 0, NULL, &VALUE_SWITCH, &request_options.cluster.whole,
     .help = "kubectl succeeded, for all namespaces and kinds", .needs = "cluster"},
    FLAG_MAX_AGE,
    {"eventually", .type = &VALUE_SWITCH, .help = "exit 0 also where waiting may help"},
    {"additional", 0, NULL, &VALUE_SWITCH, &request_options.admit.check.additional,
     .help = "judge a running workload as one more copy, not its replacement"},
    {"copies", 0, NULL, &VALUE_SWITCH, &request_options.admit.check.copies,
     .help = "tell how many of the whole request fit now"},
    {"candidates", 0, NULL, &VALUE_SWITCH, &request_options.admit.check.candidates,
     .help = "tell which nodes could take one member of each role now"},
    {"explain", 0, NULL, &VALUE_SWITCH, &request_options.admit.check.explain,
     .help = "tell for each node and role what rules it out, nearest first"},
    {"preempt", .type = &VALUE_SWITCH,
     .help = "let pods of lower priority be evicted, and name them"},
    {"without", 0, "NODES", &VALUE_HOSTLISTS, &request_options.admit.without,
     .help = "judge as if the nodes of this hostlist were gone"},
    {"deadlocks", .type = &VALUE_SWITCH,
     .help = "report running parents whose children can never start",
     .excludes = OPERANDS " cluster eventually additional copies candidates explain preempt "
                          "without " REQUEST_FLAG_NAMES},
    {0},
};

static const struct program program = {
    .name = "rm-grpcheck",
    .usage = "[OPTION...] [FILE...]",
    .summary = "Tell whether each request would fit, and if not, why and when. Change nothing.\n"
               "With no FILE, or for -, read stdin.",
    .epilogue = "Examples:\n"
                "  rm-grpcheck --copies train.yaml\n"
                "  helm template . | rm-grpcheck -n shop --cluster prod.json.gz --together",
    .operands = {.value = "FILE", .type = &VALUE_FILES, .target = &request_options.admit.files},
    .flags = flags,
    .shared_flags = REQUEST_FLAGS,
    .formats = "json table junit markdown",
    .run = requests_check,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
