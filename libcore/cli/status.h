/* Statuses: their names, and what each means for the exit code. */
#ifndef CLI_STATUS_H
#define CLI_STATUS_H

#include "ops/ops.h"

/* In rising order of precedence. */
enum exit_verdict {
    EXIT_YES,
    EXIT_UNDECIDED,
    EXIT_NO,
    EXIT_INVALID,
};

const char *status_name(enum status status);
/* STATUS_INVALID for a name that is none. */
enum status status_named(const char *name);
/* With `eventually`, what waiting may cure is a yes. */
enum exit_verdict status_verdict(enum status status, bool eventually);
/* A shrink is always a yes, and so is a no that has options. */
enum exit_verdict status_verdict_of_plan(enum status status, bool eventually, bool is_shrink,
                                         bool has_options);

#endif
