/* rm-sim: replay a workload on virtual time. */
#include "lab/sim/sim.h"

static struct simulate_flags given;

static const struct flag flags[] = {
    {"cluster", 0, "SNAPSHOT", &VALUE_FILES, &given.options.cluster.files,
     .help = "the cluster to run on; several merge"},
    {"config", 0, "FILE", &VALUE_FILE, (void *)&given.options.cluster.config,
     .help = "its configuration"},
    {"queue-policy", 0, "P", &VALUE_QUEUE_POLICY, &given.options.queue_policy,
     .help = "the policy of every queue, in place of the configured ones"},
    {"match-policy", 0, "P", &VALUE_MATCH_POLICY, &given.options.match_policy,
     .help = "which nodes to prefer, in place of the configured policy"},
    {"namespace", 'n', "NS", &VALUE_NAME, (void *)&given.options.namespace,
     .help = "the namespace of objects that name none"},
    {"report", 0, "FILE", &VALUE_FILE, (void *)&given.report,
     .help = "write a page of plots, in HTML"},
    {"summary", 0, NULL, &VALUE_SWITCH, &given.summary_only, .help = "print the summary alone"},
    FLAG_KINDS(NULL),
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return simulate_run(cli, &given, error);
}

static const struct program program = {
    .name = "rm-sim",
    .usage = "--cluster SNAPSHOT [OPTION...] [FILE...]",
    .summary = "Replay requests or an SWF trace through the same engine as rm-match, on a\n"
               "virtual clock that starts at 0 or at --now. Touch no state. With no FILE, or\n"
               "for -, read stdin.",
    .epilogue = "Examples:\n"
                "  rm-gen jobs 10000 | rm-sim --cluster c.json --report out.html\n"
                "  rm-sim --cluster c.json --queue-policy easy --summary trace.swf.gz",
    .operands = {.value = "FILE", .type = &VALUE_FILES, .target = &given.options.files},
    .flags = flags,
    .wants = "cluster",
    .prints_only = true,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
