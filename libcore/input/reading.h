/* What the JSON and the YAML reader share: which arrays are streamed, the limits on one object,
 * and the delivery of documents to the handler. */
#ifndef INPUT_READING_H
#define INPUT_READING_H

#include "input/documents.h"
#include "input/values.h"

/* One call of input_read(). */
struct input_reading {
    const struct input_handler *handler;
    struct input_report *report;
    struct error *error;
    struct arena values; /* rewound after each document */
    bool busy;           /* something was delivered since the handler was last idle */
};

/* What one object has taken so far, with the lists that it is an element of. */
struct object_weight {
    size_t values;
    size_t bytes;
};

/* One file, or one member of an archive. */
struct input_file {
    struct input_reading *reading;
    const char *name;
    const char *member;
    int layers; /* of archives and compression around it */
    bool decompressed;
    bool yaml;
    bool dry_run;     /* the heading of a release has come, as `helm install --dry-run` prints it */
    size_t objects;   /* that were read from it */
    bool passed_over; /* the reading stopped, with no error, since it holds no objects */
    struct object_weight weight;
    const char *mended; /* for the next document */
};

/* The way from a document down to the arrays that are streamed. One that reaches SPOT_GRAPH or a
 * later spot is an envelope. */
enum document_spot {
    SPOT_NONE,
    SPOT_DOCUMENT,
    SPOT_SCHEDULING,
    SPOT_GRAPH,
    SPOT_ITEMS,
    SPOT_VERTICES,
    SPOT_EDGES,
};

/* The spot of the value under `key`, which opens with `bracket`. */
enum document_spot spot_below(enum document_spot spot, const char *key, size_t length, int bracket);

/* A document whose arrays are being streamed. */
struct envelope {
    struct tree *value;
    bool streamed;
    /* Items of no kind wait here while their list's is unknown: sorted keys put it last. */
    struct buffer held;
    size_t held_items;
};

/* Where an object stands. */
struct document_slot {
    enum document_part part;
    bool in_array;
    struct envelope *list; /* for an item */
};

/* The slot of the elements of a streamed array. */
struct document_slot slot_at(enum document_spot spot, struct envelope *envelope);

static inline bool slot_takes_lists(const struct document_slot *slot)
{
    return slot->part == DOCUMENT_WHOLE || slot->part == DOCUMENT_ITEM;
}

/* Completes an item's apiVersion and kind from its list. False if it must wait for them. */
bool file_find_type(struct input_file *file, const struct document_slot *slot,
                    const char **api_version, const char **kind);
const struct keep *file_keep(struct input_file *file, const char *api_version, const char *kind);

/* The caller has set the document's value, line, source, and its own apiVersion and kind. */
bool file_deliver(struct input_file *file, const struct document_slot *slot,
                  struct document *document);
/* For an object whose positions are lines: delivers the items that were held, and then the object,
 * as an envelope if it is one. */
bool file_deliver_envelope(struct input_file *file, const struct document_slot *slot,
                           struct envelope *envelope, long line);

/* Whether it should hold objects: it was named itself, or its name in a folder or an archive says
 * so. The name never chooses the format. */
bool file_is_meant(const struct input_file *file);
/* Whether its name promises an archive, or a compression that has not been undone. */
bool file_is_named_packed(const struct input_file *file);
void file_note_empty(const struct input_file *file);

bool reading_wants(struct input_reading *reading, const char *member);
bool reading_idle(struct input_reading *reading);

/* All of these return false. A `line` of 0 is left out. */
bool file_fail(struct input_file *file, long line, const char *format, ...) PRINTF_LIKE(3);
/* For a key with a NUL: gives it mended, or fails with NULL. */
const char *file_mend_key(struct input_file *file, long line, struct arena *arena,
                          struct slice key);
bool file_fail_nesting(struct input_file *file, long line);
bool file_fail_bytes(struct input_file *file, long line);
bool file_fail_values(struct input_file *file, long line);
bool file_fail_repeated(struct input_file *file, long line, const char *key, size_t length);
/* An error, unless the file is not meant to hold objects and has shown none. */
bool file_refuse(struct input_file *file, long line, const char *cause);
/* For what is no object, where this part of a document should be. */
bool file_refuse_element(struct input_file *file, enum document_part part, long line);

/* The member of that key, or NULL. */
static inline const struct keep *keep_find(const struct keep *keep, struct slice key)
{
    for (; keep->key; keep++)
        if (keep->length == key.size && (!key.size || *keep->key == *(const char *)key.data) &&
            memcmp(keep->key, key.data, key.size) == 0)
            return keep;
    return NULL;
}

#endif
