/* rm-list: show the state. */
#include "cli/cli.h"

static struct listing_options options;

static const struct flag flags[] = {
    {"cluster", 0, "SNAPSHOT", &VALUE_FILES, &options.cluster.files,
     .help = "show this, and use no state; several merge",
     .verbs = "groups nodes queues summary windows"},
    {"config", 0, "FILE", &VALUE_FILE, (void *)&options.cluster.config,
     .help = "the configuration to go with --cluster", .needs = "cluster"},
    {"whole", 0, NULL, &VALUE_SWITCH, &options.cluster.whole,
     .help = "kubectl succeeded, for all namespaces and kinds", .needs = "cluster"},
    {"selector", 'l', "SELECTOR", &VALUE_TEXT, (void *)&options.selector,
     .help = "only the nodes that match, or the groups on them", .verbs = "groups nodes summary"},
    {"namespace", 'n', "NS", &VALUE_NAME, (void *)&options.terms.namespace,
     .help = "only this namespace's groups", .verbs = "groups queues history"},
    {"user", 0, "NAME", &VALUE_USER, (void *)&options.terms.user, .help = "only this user's groups",
     .verbs = "groups queues history"},
    {"queue", 0, "NAME", &VALUE_QUEUE, (void *)&options.terms.queue,
     .help = "only this queue's groups or nodes", .verbs = "groups nodes queues summary history"},
    {"label-columns", 'L', "KEYS", &VALUE_NAMES, &options.columns,
     .help = "add a column for each of these labels", .excludes = "output=prometheus",
     .verbs = "nodes"},
    {"by", 0, "KEYS", &VALUE_NAMES, &options.by,
     .help = "sum a summary or the metrics by these node labels"},
    {"sort-by", 0, "FIELD", &VALUE_NAME, (void *)&options.sort_by,
     .help = "sort by a field, such as .free.cpu; after a -, in reverse",
     .excludes = "tree output=prometheus", .verbs = "groups nodes queues summary history windows"},
    {"waiting", 0, NULL, &VALUE_SWITCH, &options.terms.backlogs,
     .help = "add the workloads that have waiting pods and no group",
     .excludes = "output=prometheus", .verbs = "groups"},
    {"tree", .type = &VALUE_SWITCH, .help = "show families, with counts of each one's children",
     .excludes = "output=prometheus", .verbs = "groups"},
    FLAG_KINDS(NULL),
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return listing_run(cli, &options, error);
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
    .epilogue = "Examples:\n"
                "  rm-list summary --by topology.kubernetes.io/zone\n"
                "  rm-list nodes -l pool=a100 --sort-by .free.cpu\n"
                "  kubectl api-resources -o name | rm-list kinds -",
    .verbs = LISTING_VERBS,
    .default_verb = "groups",
    .operands = {.value = "FILE", .type = &VALUE_FILES, .target = &options.files, .verbs = "kinds"},
    .flags = flags,
    .formats = "json table markdown prometheus",
    .prints_only = true,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
