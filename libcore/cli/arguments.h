/* A program's option tables, and what is made of them: parsing, --help and completion. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/program.h"

struct argument {
    struct flag flag;
    bool common;       /* to every command; given twice, the later counts */
    const char *given; /* the last value, "" for a switch; NULL if it was not given */
};

struct arguments {
    LIST_OF(struct argument);
    const struct program *program;
    struct arena *arena;
    const char *verb;
    const char *operand; /* the first after the verb, or NULL */

    const char *state;
    int64_t now;
    struct value_type format; /* of -o */
};

/* Gathers the program's flags and the common ones. */
void arguments_open(struct arguments *arguments, const struct program *program,
                    struct arena *arena);
/* Stops at --help or --version. */
bool arguments_parse(struct arguments *arguments, int argc, char **argv, struct error *error);
bool arguments_hold(const struct arguments *arguments, const char *condition);

/* By long name or by letter; NULL if there is none. */
struct argument *arguments_named(const struct arguments *arguments, const char *name);
struct argument *arguments_lettered(const struct arguments *arguments, char letter);
/* Whether the flag goes with the verb that was given. */
bool arguments_admit(const struct arguments *arguments, const struct flag *flag);
/* The row of the operands that go with the verb, or NULL. */
const struct flag *arguments_operands(const struct arguments *arguments);

/* -s, else $RM_STATE, else the default. */
const char *arguments_state_path(const struct arguments *arguments);

void help_write(struct buffer *out, const struct arguments *arguments);
/* `COMMAND --complete WORD...` answers for the last word, which may be empty. The first line is
 * `files`, to leave it to the shell, or `words`. Each further line is a whole word that could
 * stand there, with a tab and a description after a flag. */
void complete_write(struct buffer *out, struct arguments *arguments, int count, char **words);

#endif
