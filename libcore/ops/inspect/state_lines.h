/* The lines of a dump. Each is an object whose first key names its kind. */
#ifndef OPS_INSPECT_STATE_LINES_H
#define OPS_INSPECT_STATE_LINES_H

#include "ledger/ledger.h"

#define DUMP_PROGRAM "resmatch"

/* In the order of a dump. */
enum line_kind {
    LINE_DUMP,
    LINE_COUNTERS,
    LINE_CONFIG,
    LINE_NODE,
    LINE_POD,
    LINE_FACT,
    LINE_HOLD,
    LINE_VACANCY,
    LINE_GROUP,
    LINE_DEPENDENCY,
    LINE_DRAIN,
    LINE_WINDOW,
    LINE_ACCOUNT,
    LINE_ENDING,
    LINE_END,
    LINE_KINDS,
};

/* The first line and the last. Without the last, a cut at a line's end could not be told. */
struct dump_frame {
    const char *program;
    uint32_t format;
    uint64_t lines; /* before this one */
};

union line {
    struct dump_frame frame;
    struct counters counters;
    struct config config;
    struct node node;
    struct pod pod;
    struct fact fact;
    struct hold hold;
    struct group group;
    struct dependency dependency;
    struct drain drain;
    struct node_window window;
    struct account account;
    struct ending ending;
};

struct line_form {
    struct codec_field fields[3];             /* by tag; the first names the kind */
    const char *(*fault)(const void *record); /* or NULL */
    enum table table;                         /* where each line of the kind adds one key; else 0 */
    bool of_group;                            /* it is a part of the next group line */
};

extern const struct line_form line_forms[LINE_KINDS];

static inline const char *line_name(enum line_kind kind)
{
    return line_forms[kind].fields[1].name;
}

/* Of the whole line, over the struct of that kind. */
struct schema line_schema(enum line_kind kind);

#endif
