/* The table of readers. A document goes to the first row that knows it. */
#ifndef FORMAT_READERS_H
#define FORMAT_READERS_H

#include "format/format.h"

/* A format leaves NULL the functions of what it cannot describe. */
struct format_reader {
    bool (*knows_cluster)(const struct document *document);
    /* Gives the `state` of the next four. If this is NULL, the state is the snapshot. */
    void *(*begin)(struct snapshot *snapshot);
    const struct keep *(*keep)(void *state, const char *api_version, const char *kind);
    bool (*add)(void *state, const struct document *document, struct error *error);
    void (*end)(void *state, const struct input_report *report); /* once all input is read */
    void (*destroy)(void *state);                                /* also after a fault */

    bool (*knows_request)(const struct document *document);
    void (*read_request)(struct fields *fields, const struct tree *object, struct request *request);
    /* In place of `read_request`, where several documents may make one request. */
    bool (*gather_request)(struct intake *intake, const struct document *document,
                           struct error *error);

    bool (*knows_config)(const struct document *document);
    void (*read_config)(struct fields *fields, const struct tree *object, struct config *config);
    /* The nodes that such a configuration describes. */
    struct nodes (*read_config_nodes)(struct fields *fields, const struct tree *object);

    /* For a cluster in lines of text, in the place of `knows_cluster` and `add`. */
    struct input_lines *(*lines)(void *state);
};

struct format_readers {
    LIST_OF(const struct format_reader);
};

extern const struct format_readers format_readers;

/* Reads a configuration into the snapshot that is `state`. Of several, the first counts. */
bool config_add(void *state, const struct document *document, struct error *error);

/* NULL for a document that is no request. */
const struct format_reader *request_reader(const struct document *document);

#endif
