/* How a command describes itself to cli_main(), and what its `run` is given. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "cli/flags.h"
#include "cli/output.h"

struct cli {
    struct command command; /* its report goes to `output` */
    struct output output;
    const char *verb;
    const struct arguments *arguments;
    struct arena arena; /* lives as long as the command */
};

struct program {
    const char *name;
    const char *usage;    /* what follows the name: [OPTION...] [FILE...] */
    const char *summary;  /* a sentence or two, with line breaks */
    const char *epilogue; /* lines that follow the flags in --help, or NULL */

    const char *verbs;        /* the first operand is one of these; NULL if there are none */
    const char *default_verb; /* NULL if one must be given */
    /* `value`, `type`, `target` and `verbs` of the other operands; zeroed if there are none. */
    struct flag operands;
    struct flag other_operands;      /* for the verbs that those do not go with */
    const struct flag *flags;        /* or NULL */
    const struct flag *shared_flags; /* a second table, or NULL */
    const char *wants;               /* one of these conditions must hold; or NULL */

    const char *formats;                    /* of -o; NULL for "json table" */
    const struct table_form *const *tables; /* NULL for those of answers and events */
    bool prints_only; /* it changes nothing, so a reader that stops early needs no message */

    bool (*run)(struct cli *cli, struct error *error);
};

int cli_main(const struct program *program, int argc, char **argv);

/* Whether a condition holds, such as "dry-run" or OPERANDS. */
bool cli_given(const struct cli *cli, const char *condition);

/* A row for a table. It sets the command's `dry_run`. */
#define FLAG_DRY_RUN                                                                               \
    {                                                                                              \
        .name = "dry-run", .type = &VALUE_SWITCH, .help = "print the result, and change nothing"   \
    }

/* A row for a table. It sets the command's `max_age`, which holds for --cluster too. */
extern int64_t cli_max_age;
#define FLAG_MAX_AGE                                                                               \
    {                                                                                              \
        .name = "max-age", .value = "D", .type = &VALUE_DURATION, .target = &cli_max_age,          \
        .help = "exit 3 if the snapshot is older than this"                                        \
    }

/* A row for the commands that read a snapshot. */
#define FLAG_WHOLE(bool_target)                                                                    \
    {                                                                                              \
        .name = "whole", .type = &VALUE_SWITCH, .target = (bool_target),                           \
        .help = "the listing succeeded, for all namespaces and kinds"                              \
    }

/* A row for the commands that read Kubernetes objects. */
extern struct strings cli_kind_files;
#define FLAG_KINDS(for_verbs)                                                                      \
    {                                                                                              \
        .name = "kinds", .value = "FILE", .type = &VALUE_FILES, .target = &cli_kind_files,         \
        .help = "add or override kinds of workload by the rows of this file", .verbs = (for_verbs) \
    }

#endif
