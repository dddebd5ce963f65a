/* rm-state's verbs. */
#ifndef CLI_STATE_H
#define CLI_STATE_H

#include "cli/program.h"

#define STATE_VERBS "check dump restore"

/* `files` are those to restore. */
bool state_run(struct cli *cli, const struct strings *files, struct error *error);

#endif
