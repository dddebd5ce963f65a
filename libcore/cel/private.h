/* What the files of the evaluator share: the tree, and the tables of functions. */
#ifndef CEL_PRIVATE_H
#define CEL_PRIVATE_H

#include "cel/cel.h"

enum { CEL_MOST_VARIABLES = 16, CEL_MOST_ARGUMENTS = 4 };

enum cel_form {
    FORM_LITERAL,
    FORM_VARIABLE,
    FORM_LIST,
    FORM_MAP,
    FORM_INDEX, /* a[b], and a.b with b as a string */
    FORM_MAYBE, /* a[?b] and a.?b */
    FORM_HAS,
    FORM_AND,
    FORM_OR,
    FORM_CHOICE,
    FORM_CALL, /* a function or an operator; a receiver is its first part */
    /* These give a variable a value from their first part, for use in the others. */
    FORM_BIND,
    FORM_ALL,
    FORM_EXISTS,
    FORM_EXISTS_ONE,
    FORM_FILTER,
    FORM_TRANSFORM, /* the macro `map` */
};

struct cel_overloads {
    LIST_OF(const struct cel_function *);
};

struct cel_program {
    enum cel_form form;
    uint32_t height;
    uint32_t variable;
    struct cel_value literal;
    struct cel_overloads overloads;
    struct {
        LIST_OF(const struct cel_program *);
    } parts;
};

struct cel_run {
    struct arena *arena;
    int64_t steps; /* that are left */
    struct cel_value variables[CEL_MOST_VARIABLES];
};

struct cel_call {
    struct cel_run *run;
    const struct cel_value *arguments;
    uint32_t count;
    int variant;
};

struct cel_function {
    const char *name;      /* a method's begins with a dot */
    const char *signature; /* a type for each argument, or * for any */
    struct cel_value (*call)(const struct cel_call *call);
    int variant; /* for a function that serves several rows */
};

/* Each ends with a row that has no name. */
extern const struct cel_function cel_operators[], cel_string_functions[], cel_kube_functions[];

/* The variant of a comparison: the outcomes for which it is true, or none to give the order. */
enum { WHEN_LESS = 1, WHEN_EQUAL = 2, WHEN_GREATER = 4 };

static inline struct cel_value cel_ordered(int order, int variant)
{
    order = NUMBER_ORDER(order, 0);
    return variant ? cel_bool(variant & 1 << (order + 1)) : cel_int(order);
}

static inline struct cel_value cel_error(const char *cause)
{
    return (struct cel_value){CEL_ERROR, .text = cause};
}

static inline struct cel_value cel_double(double real)
{
    return (struct cel_value){CEL_DOUBLE, .real = real};
}

static inline bool cel_failed(struct cel_value value)
{
    return value.type == CEL_ERROR || value.type == CEL_BEYOND;
}

static inline bool cel_is(struct cel_value value, bool truth)
{
    return value.type == CEL_BOOL && value.number == truth;
}

/* False once the steps have run out. Pay before taking memory or time. */
static inline bool cel_spend(struct cel_run *run, size_t steps)
{
    run->steps -= (int64_t)steps;
    return run->steps >= 0;
}

#define CEL_SPENT cel_beyond("it takes too many steps")
#define CEL_MISMATCH cel_error("no such overload")

/* operators.c */
struct cel_value cel_equal(struct cel_run *run, struct cel_value a, struct cel_value b);
/* An optional: what a list or a map has under the key. */
struct cel_value cel_find(struct cel_run *run, struct cel_value whole, struct cel_value key);

/* kube.c: by precedence. Both must be valid. */
int cel_semver_order(const char *a, const char *b);

/* pattern.c: whether an RE2 pattern matches anywhere in the text. */
struct cel_value cel_matches(struct cel_run *run, const char *text, const char *pattern);

/* literals.c: reads a number or a string at `*at`, and moves past it. A number takes the sign. */
struct cel_value cel_read_number(const char **at, bool negative);
struct cel_value cel_read_string(const char **at, struct arena *arena);

#endif
