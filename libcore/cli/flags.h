/* Option tables. One table for each command drives parsing, --help and completion. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "base/base.h"

/* What the shell offers for a value that has no `choices`. */
enum offer {
    OFFER_NOTHING,
    OFFER_FILES,
    OFFER_GROUPS,
    OFFER_NODES,
    OFFER_QUEUES,
    OFFER_USERS,
};

struct value_type {
    /* Stores the value in `target`; false if the text is not one. NULL for a switch. */
    bool (*parse)(const char *text, void *target, struct arena *arena);
    const char *expected; /* for messages: "a duration, such as 90s"; NULL to list the choices */
    const char *choices;  /* words apart by spaces, or NULL */
    enum offer offer;
    bool repeats; /* each use adds to a list */
};

/* The comments give the type of the target. */
extern const struct value_type VALUE_SWITCH;                                     /* bool */
extern const struct value_type VALUE_TEXT, VALUE_FILE;                           /* const char * */
extern const struct value_type VALUE_NAME, VALUE_GROUP, VALUE_QUEUE, VALUE_USER; /* const char * */
extern const struct value_type VALUE_NAMES, VALUE_FILES;      /* struct strings */
extern const struct value_type VALUE_GROUPS, VALUE_HOSTLISTS; /* struct strings */
extern const struct value_type VALUE_CLASSES;                 /* struct strings */
extern const struct value_type VALUE_INTEGER, VALUE_COUNT;    /* int64_t; a count is not negative */
extern const struct value_type VALUE_DURATION, VALUE_TIME;    /* int64_t */
extern const struct value_type VALUE_IDS;                     /* struct ids */
extern const struct value_type VALUE_MATCH_POLICY, VALUE_OUTCOME;          /* the enum */
extern const struct value_type VALUE_MATCH_POLICIES, VALUE_QUEUE_POLICIES; /* struct strings */

/* A table ends with a zeroed row. Name the members: `{.name = "undo", .type = ...}`.
 *
 * `needs`, `excludes` and a program's `wants` are conditions, apart by spaces. A condition is a
 * flag's long name, `name=value`, or OPERANDS. */
struct flag {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* as --help names it; NULL for a switch */
    const struct value_type *type;
    void *target; /* left alone unless the flag is given */
    const char *help;
    const char *needs;    /* one of these must hold too */
    const char *excludes; /* none of these may */
    const char *verbs;    /* the verbs that it goes with; NULL for all */
};

#define OPERANDS "operands"

/* Steps through words apart by spaces: gives the next and its length, or NULL. `*words` may be
 * NULL. */
const char *words_next(const char **words, size_t *length);
/* The place of `word` among them, from 0, or -1. */
int words_find(const char *words, const char *word);

#endif
