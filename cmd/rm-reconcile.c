/* rm-reconcile: make the state agree with a snapshot. */
#include "cli/cli.h"

static struct reconcile_options options = {
    .grace = DEFAULT_GRACE,
    .as_of = TIME_NONE,
    .max_purge = -1,
};

static const struct flag flags[] = {
    FLAG_DRY_RUN,
    {"grace", 0, "D", &VALUE_DURATION, &options.grace,
     .help = "how long a group may take to appear (default 5m)"},
    {"as-of", 0, "T", &VALUE_TIME, &options.as_of, .help = "when the snapshot was taken"},
    {"namespace", 'n', "NS", &VALUE_NAMES, &options.namespaces,
     .help = "the snapshot speaks only for this namespace; may be repeated"},
    {"live", 0, "FILE", &VALUE_FILE, (void *)&options.live,
     .help = "the live groups, one name a line, in place of pods"},
    {"max-purge", 0, "N", &VALUE_COUNT, &options.max_purge,
     .help = "if more are stale, purge N a run after --grace, and exit 1"},
    FLAG_WHOLE(&options.whole),
    {"allow-empty", 0, NULL, &VALUE_SWITCH, &options.allow_empty,
     .help = "believe a snapshot with no pods, or an empty --live"},
    {"force", 0, NULL, &VALUE_SWITCH, &options.force,
     .help = "believe input that cannot show that it is whole"},
    FLAG_KINDS(NULL),
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    bool held_back = false;
    bool done = ops_reconcile(&cli->command, &options, &held_back, error);
    output_judge(&cli->output, held_back ? EXIT_NO : EXIT_YES);
    return done;
}

static const struct program program = {
    .name = "rm-reconcile",
    .usage = "[OPTION...] [FILE...]",
    .summary = "Take a snapshot as the whole truth: load it, remove the nodes that it lacks, and\n"
               "purge stale groups. Refuse input that may be partial.\n"
               "With no FILE, or for -, read stdin.",
    .epilogue = "Example:\n  kubectl get nodes,pods,jobs -A -o json | rm-reconcile",
    .operands = {.value = "FILE", .type = &VALUE_FILES, .target = &options.files},
    .flags = flags,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
