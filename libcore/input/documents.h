/* Documents, the handler that receives them, and the call that reads them. */
#ifndef INPUT_DOCUMENTS_H
#define INPUT_DOCUMENTS_H

#include "input/values.h"

enum document_part {
    DOCUMENT_WHOLE,    /* a top-level value, or an element of a top-level array */
    DOCUMENT_ITEM,     /* an element of `items` */
    DOCUMENT_VERTEX,   /* of `graph.nodes` or `scheduling.graph.nodes` */
    DOCUMENT_EDGE,     /* of `graph.edges` or `scheduling.graph.edges` */
    DOCUMENT_ENVELOPE, /* what had `items`, even null or empty, or a graph; after its elements */
};

/* What stands for a NUL in a text or a key of a live object. */
#define MENDED_NUL "\xef\xbf\xbd"

/* A value that resmatch cannot take as it stands, although an API server would.
 *
 * Harmless: a quantity over the limit is clamped, and a negative one in a LimitRange is 0; a time
 * out of range is absent; a long name is cut, and ends in ~ and a hash; a NUL is U+FFFD; what nests
 * too deep is passed over. Unreadable: a list over its limit, or a gang minimum, topology or
 * annotation that does not parse. A bound pod counts either way. */
enum oddness {
    ODD_NOT,
    ODD_HARMLESS,   /* it was clamped or passed over, on the safe side */
    ODD_UNREADABLE, /* what its object asks for is not known */
};

/* The first of the worst in one object. */
struct oddity {
    enum oddness level;
    const char *text; /* with its place */
    bool any_sign;    /* the server lets the quantities that are being read be negative */
};

/* Valid only during the call that delivers it: copy what you keep, and take no reference. */
struct document {
    const struct tree *value; /* an object */
    enum document_part part;
    /* Its own, or for an item with none, its typed list's (Pod in a PodList). May be NULL. */
    const char *api_version;
    const char *kind;
    const char *file; /* as messages name it: stdin, job.yaml, bundle.tgz:dir/nodes.json */
    long line;
    bool yaml;
    bool in_array; /* an element of a top-level array, whose closing bracket proves it whole */
    /* It is from inside an archive or a compressed file, whose end may yet prove it damaged. */
    bool unverified;
    /* The folder or archive's path to this file, or NULL for a file that was named itself. */
    const char *member;
    const char *mended; /* what had to be changed to read it, for a `live` handler; or NULL */
    /* A reader sets this on its copy of an object from a live cluster's listing. While it is NULL,
     * an odd value is a fault like any other. */
    struct oddity *oddity;
    const struct document_source *source; /* for finding the line of a field */
};

/* The members of an object that are worth parsing; the last has a NULL key. `below` applies to
 * the value, or to each element if that is an array, and is NULL to keep all of it. */
struct keep {
    size_t length; /* of the key */
    const char *key;
    const struct keep *below;
};

// clang-format off
#define KEEP(...) ((const struct keep[]){__VA_ARGS__, {0}})
#define SOME_BY(key, table) {sizeof "" key - 1, key, table}
#define SOME(key, ...) SOME_BY(key, KEEP(__VA_ARGS__))
#define ALL(key) SOME_BY(key, NULL)
// clang-format on

enum line_claim { CLAIM_NOT_YET, CLAIM_YES, CLAIM_NO };

/* A format of plain lines, for a handler that reads one. */
struct input_lines {
    /* Whether a file is in this format, from its first 256 bytes or more, where it has them. */
    bool (*claims)(struct slice start);
    /* Each line of such a file, without its newline. */
    bool (*line)(void *context, struct slice line, const char *file, long number,
                 struct error *error);
    void *context;
    /* In the place of `claims`, where a file must not be waited for: asked of each line in turn,
     * unless the file opens as JSON does. `memo` starts as 0. */
    enum line_claim (*claims_line)(struct slice line, long number, unsigned *memo);
    const struct input_lines *next; /* is asked about a file that this does not claim; or NULL */
};

/* Any callback but `document` may be NULL. One that returns false stops the reading. */
struct input_handler {
    bool (*document)(void *context, const struct document *document, struct error *error);
    /* What to parse of an object of this kind; NULL for all. It is a hint: more may arrive.
     * Not asked about an object of no kind; `api_version` may be NULL. */
    const struct keep *(*keep)(void *context, const char *api_version, const char *kind);
    /* Whether to read a file that was found in a folder or an archive. */
    bool (*wants)(void *context, const char *member);
    /* Called when all that has arrived is delivered and the next read would wait; but never
     * while documents are unverified. */
    bool (*idle)(void *context, struct error *error);
    void *context;
    const struct input_lines *lines; /* or NULL */
    /* The input may be a live cluster's listing. What an API server can hold, and no other input
     * may, is mended and not refused. */
    bool live;
};

struct input_report {
    int64_t modified; /* the oldest mtime if all input is regular files, else TIME_NONE */
    bool saw_lines;   /* a format of plain lines claimed a file */
    bool saw_logs;    /* the log markers of `kubectl cluster-info dump` were passed over */
    bool saw_errors;  /* so was a bundle's NAME-errors.json, with a list of messages in it */
    bool unverified;  /* the reading stopped where documents are so: believe none of the latest */
    char empty[256];  /* a file that should hold objects and has no bytes, once unpacked; or "" */
};

/* Reads each path in turn; stdin for "-", or if there are none. `report` may be NULL. */
bool input_read(const struct strings *paths, const struct input_handler *handler,
                struct input_report *report, struct error *error);

#endif
