/* The part of the Common Expression Language that device selectors use.
 *
 *   cel_compile()     once for each expression
 *   cel_evaluate()    for each value of its one variable
 *
 * It has null, booleans, integers, doubles, strings, lists, maps and optionals; Kubernetes'
 * quantities and semantic versions; `has`, `cel.bind` and the list macros; and the functions in the
 * tables of this folder. Types are checked as it runs.
 *
 * There are two ways to have no value. CEL_ERROR is the language's own error, such as a missing
 * key, which Kubernetes would meet too. CEL_BEYOND means that this module cannot tell what
 * Kubernetes would get. No input takes it past the limits below.
 */
#ifndef CEL_CEL_H
#define CEL_CEL_H

#include "base/base.h"

enum {
    CEL_MOST_BYTES = 10240, /* of an expression, as in Kubernetes */
    CEL_MOST_DEPTH = 200,   /* of its tree */
    CEL_MOST_STEPS = 100000 /* of one evaluation: one for each operation, item or 16 bytes */
};

/* Each is the letter that stands for it in a function's signature. */
enum cel_type {
    CEL_NULL = 'n',
    CEL_BOOL = 'b',
    CEL_INT = 'i',
    CEL_DOUBLE = 'd',
    CEL_STRING = 's',
    CEL_LIST = 'l',
    CEL_MAP = 'm',
    CEL_OPTIONAL = 'o',
    CEL_QUANTITY = 'q',
    CEL_SEMVER = 'v',
    CEL_ERROR = '!',
    CEL_BEYOND = '?',
};

struct cel_value {
    enum cel_type type;
    uint32_t count; /* of a list's items or a map's entries; 0 or 1 in an optional */
    union {
        int64_t number; /* a boolean, an integer, or a quantity in thousandths */
        double real;
        const char *text;              /* a string, a valid version, or why there is no value */
        const struct cel_value *items; /* a map has each key followed by its value */
    };
    const struct cel_value *fallback; /* what a map has under any other key, or NULL */
};

struct cel_program;

/* NULL, with the cause, for what is beyond this module or is no CEL at all. */
const struct cel_program *cel_compile(const char *text, const char *variable, struct arena *arena,
                                      const char **cause);
/* The result may point into the arena, the program and the variable. */
struct cel_value cel_evaluate(const struct cel_program *program, struct cel_value variable,
                              struct arena *arena);

static inline struct cel_value cel_bool(bool truth)
{
    return (struct cel_value){CEL_BOOL, .number = truth};
}

static inline struct cel_value cel_int(int64_t number)
{
    return (struct cel_value){CEL_INT, .number = number};
}

static inline struct cel_value cel_string(const char *text)
{
    return (struct cel_value){CEL_STRING, .text = text};
}

static inline struct cel_value cel_beyond(const char *cause)
{
    return (struct cel_value){CEL_BEYOND, .text = cause};
}

/* Both give CEL_ERROR for a malformed text. */
struct cel_value cel_quantity(const char *text);
struct cel_value cel_semver(const char *text);

#endif
