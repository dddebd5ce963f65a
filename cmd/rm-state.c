/* rm-state: verify the state, write it as JSON lines, and read that back. */
#include "cli/cli.h"

static struct strings files;

static const struct flag flags[] = {
    {"force", .type = &VALUE_SWITCH, .help = "overwrite a state that exists", .verbs = "restore"},
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return state_run(cli, &files, error);
}

static const struct program program = {
    .name = "rm-state",
    .usage = "[OPTION...] check | dump | restore [FILE...]",
    .summary = "Look after the state file.\n"
               "  check    verify every checksum and invariant\n"
               "  dump     write the state as JSON lines\n"
               "  restore  read a dump back; with no FILE, or for -, from stdin",
    .epilogue = "Example:\n  rm-state dump | rm-state restore -s copy",
    .verbs = STATE_VERBS,
    .operands = {.value = "FILE", .type = &VALUE_FILES, .target = &files, .verbs = "restore"},
    .flags = flags,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
