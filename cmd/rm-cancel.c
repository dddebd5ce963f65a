/* rm-cancel: release groups. */
#include "cli/cli.h"

static struct cancel_options options;

static const struct flag flags[] = {
    {"id", 0, "ID", &VALUE_IDS, &options.ids, .help = "the group with this id; may be repeated"},
    {"user", 0, "NAME", &VALUE_USER, (void *)&options.user, .help = "this user's groups"},
    {"expired", 0, NULL, &VALUE_SWITCH, &options.expired, .help = "groups that are past their end"},
    {"outcome", 0, "OUTCOME", &VALUE_OUTCOME, &options.outcome,
     .help = "how they ended, for the groups that wait on them"},
    {"force", 0, NULL, &VALUE_SWITCH, &options.force,
     .help = "also forget their pods that were last seen running"},
    FLAG_DRY_RUN,
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return ops_cancel(&cli->command, &options, error);
}

static const struct program program = {
    .name = "rm-cancel",
    .usage = "[OPTION...] [GROUP...]",
    .summary = "Release the holds and the names of groups, and of their descendants. Selectors\n"
               "combine with AND. For -, read records from stdin.",
    .epilogue = "Examples:\n"
                "  rm-cancel --outcome completed ml/train\n"
                "  rm-list | jq -c 'select(.user == \"ana\")' | rm-cancel -",
    .operands = {.value = "GROUP", .type = &VALUE_GROUPS, .target = &options.groups},
    .flags = flags,
    .wants = OPERANDS " id user expired",
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
