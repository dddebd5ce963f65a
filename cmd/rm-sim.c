/* rm-sim: replay a workload on virtual time. */
#include "lab/sim/sim.h"

static struct simulate_flags given;

static const struct flag flags[] = {
    {"cluster", 0, "SNAPSHOT", &VALUE_FILES, &given.options.cluster.files,
     .help = "the cluster to run on; several merge"},
    {"config", 0, "FILE", &VALUE_FILE, (void *)&given.options.cluster.config,
     .help = "its configuration"},
    {"queue-policy", 0, "P,...", &VALUE_QUEUE_POLICIES, &given.options.queue_policies,
     .help = "the policy of every queue; several are compared"},
    {"match-policy", 0, "P,...", &VALUE_MATCH_POLICIES, &given.options.match_policies,
     .help = "which nodes to prefer; several are compared"},
    {"kill", 0, NULL, &VALUE_SWITCH, &given.options.kill,
     .help = "end each job at its limit, as those of a trace are"},
    {"no-kill", 0, NULL, &VALUE_SWITCH, &given.options.no_kill,
     .help = "let the jobs of a trace run past their limits", .excludes = "kill"},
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
    .summary = "Replay requests, an SWF trace or a log of sacct through the same engine as\n"
               "rm-match, on a virtual clock that starts at 0 or at --now. Touch no state. With\n"
               "no FILE, or for -, read stdin.",
    .epilogue = "Examples:\n"
                "  rm-gen jobs 10000 | rm-sim --cluster c.json --report out.html\n"
                "  rm-sim --cluster c.json --queue-policy fcfs,easy --summary trace.swf.gz",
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
