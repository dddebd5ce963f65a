/* rm-plan: from its arguments to the operation, and its records. */
#ifndef CLI_PLANS_H
#define CLI_PLANS_H

#include "cli/program.h"

/* `options->admit` is filled in from `request_options`. */
bool plans_run(struct cli *cli, struct plan_options *options, struct error *error);
/* For a report. */
void plans_take(void *output, struct ledger *ledger, const struct plan_answer *plan);

extern const struct table_form *const PLAN_TABLES[];

#endif
