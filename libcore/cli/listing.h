/* rm-list's records and tables. */
#ifndef CLI_LISTING_H
#define CLI_LISTING_H

#include "cli/program.h"

/* In the order of enum listing. */
#define LISTING_VERBS "groups nodes queues summary history"

bool listing_run(struct cli *cli, struct error *error);

#endif
