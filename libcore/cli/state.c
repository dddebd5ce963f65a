/* A dump goes out as it is. A check and a restore print what the state holds. */
#include "cli/cli.h"

static bool dump(struct cli *cli, struct error *error)
{
    if (cli_given(cli, "output=table"))
        return fail_input(error, "a dump is JSON lines, and cannot be a table");
    cli->output.format = FORMAT_JSON;
    return ops_state_dump(&cli->command, &cli->output.records, error);
}

bool state_run(struct cli *cli, const struct strings *files, struct error *error)
{
    static const struct table_form *const fields_only[] = {NULL};
    if (text_equal(cli->verb, "dump"))
        return dump(cli, error);

    struct state_counts counts = {0};
    bool sound =
        text_equal(cli->verb, "check")
            ? ops_state_check(&cli->command, &counts, error)
            : ops_state_restore(&cli->command, files, cli_given(cli, "force"), &counts, error);
    if (!sound)
        return false;
    cli->output.tables = fields_only;
    struct buffer *out = output_begin(&cli->output);
    jsonout_string(out, "status", "ok");
    jsonout_integer(out, "nodes", (int64_t)counts.nodes);
    jsonout_integer(out, "pods", (int64_t)counts.pods);
    jsonout_integer(out, "groups", (int64_t)counts.groups);
    output_end(&cli->output);
    return true;
}
