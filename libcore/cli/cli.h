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
#include "cli/listing.h"
#include "cli/markup.h"
#include "cli/program.h"
#include "cli/record.h"
#include "cli/requests.h"
#include "cli/state.h"

#endif
