/* What every command shares: its arguments, its state, its output and its exit code.
 *
 * A file in cmd/ fills a `struct program` with its tables of flags, and hands it to cli_main().
 * That parses the arguments into the tables' targets, adds -s, --now, -o, --help and --version,
 * calls the program's `run`, writes what is left of the output, and returns the exit code.
 *
 * `run` calls one operation, whose report becomes records. A record of its own goes between
 * output_begin() and output_end(), and is filled by the record_*() functions.
 */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "cli/console.h"
#include "cli/listing/listing.h"
#include "cli/markup.h"
#include "cli/plans.h"
#include "cli/program.h"
#include "cli/record.h"
#include "cli/requests.h"
#include "format/format.h"

/* rm-list. The verbs that show the state are in the order of enum listing. */
#define LISTING_VERBS "groups nodes queues summary history windows kinds"

/* rm-state. `files` are those to restore. */
#define STATE_VERBS "check dump restore"
bool state_run(struct cli *cli, const struct strings *files, struct error *error);

/* rm-slim. */
struct slim_arguments {
    struct slim_options slim; /* as far as flags give them */
    const char *config;       /* a file, or NULL */
};

bool slim_run(struct cli *cli, const struct slim_arguments *arguments, struct error *error);

#endif
