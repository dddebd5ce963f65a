/* The table of statuses. */
#include "cli/status.h"

static const struct {
    const char *name;
    enum exit_verdict now;
    enum exit_verdict eventually;
} statuses[] = {
    [STATUS_ALLOCATED] = {"allocated", EXIT_YES, EXIT_YES},
    [STATUS_RESERVED] = {"reserved", EXIT_YES, EXIT_YES},
    [STATUS_PENDING] = {"pending", EXIT_YES, EXIT_YES},
    [STATUS_FITS] = {"fits", EXIT_YES, EXIT_YES},
    [STATUS_BUSY] = {"busy", EXIT_NO, EXIT_YES},
    [STATUS_DEADLOCK] = {"deadlock", EXIT_NO, EXIT_YES},
    [STATUS_UNSATISFIABLE] = {"unsatisfiable", EXIT_NO, EXIT_NO},
    [STATUS_DENIED] = {"denied", EXIT_NO, EXIT_NO},
    [STATUS_CONFLICT] = {"conflict", EXIT_NO, EXIT_NO},
    [STATUS_INVALID] = {"invalid", EXIT_INVALID, EXIT_INVALID},
    [STATUS_UNDECIDED] = {"undecided", EXIT_UNDECIDED, EXIT_UNDECIDED},
};

const char *status_name(enum status status)
{
    return statuses[status].name;
}

enum status status_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (text_equal(statuses[i].name, name))
            return (enum status)i;
    return STATUS_INVALID;
}

enum exit_verdict status_verdict(enum status status, bool eventually)
{
    return eventually ? statuses[status].eventually : statuses[status].now;
}

enum exit_verdict status_verdict_of_plan(enum status status, bool eventually, bool is_shrink,
                                         bool has_options)
{
    enum exit_verdict verdict = status_verdict(status, eventually);
    return (is_shrink && verdict != EXIT_INVALID) || (has_options && verdict == EXIT_NO) ? EXIT_YES
                                                                                         : verdict;
}
