/* A slim snapshot: one List with only what the readers take of each object.
 *
 *     kube_slim()             slim.c: the stream, and what each kind of object keeps
 *         excerpt_write()     excerpt.c: one object
 *         origin_write()      origin.c: the List's metadata
 *     origin_add()            for whoever reads a snapshot, slim or not
 *
 * Of nodes and facts it has what their keep tables name. The table of a workload may name its whole
 * spec, so the readers are run on each workload and pod, and it has what they asked for (reads.h).
 */
#ifndef FORMAT_KUBE_SLIM_SLIM_H
#define FORMAT_KUBE_SLIM_SLIM_H

#include "format/kube/cluster.h"

/* What to write of an object. Any of the pointers may be NULL. */
struct excerpt {
    const struct keep *table;
    const struct keep *scalars; /* a table of which only the strings, numbers and booleans count */
    const struct reads *reads;
    bool only_table;             /* `reads` tells just how numbers were read */
    const struct tree *template; /* it gets its digest */
    struct arena *arena;
};

/* Appends the members of `object`, other than its apiVersion and kind, to an open JSON object. */
void excerpt_write(struct buffer *out, const struct excerpt *excerpt, const struct tree *object);

/* What a snapshot's objects do not tell: how they were listed, when, and by which rows they were
 * slimmed. Set the first three fields. */
struct origin {
    struct completeness *completeness;
    struct extent_reader *extents;
    struct owners *owners; /* may be NULL */
    struct map rows;       /* by apiVersion and kind: a struct slimmed_kind */
    bool has_other;        /* some input is no slim snapshot */
    bool doubted;          /* a slim one is not known to be whole */
};

/* Call it for each document. For a pod, call completeness_add_pod() too. */
void origin_add(struct origin *origin, struct fields *fields, const struct object_type *type);
/* When the input was taken, for one whose files have that time. */
int64_t origin_time(const struct origin *origin, int64_t modified);
void origin_end(const struct origin *origin, const struct input_report *report);

/* For the writer: that it met an object which is no node and no fact. */
void origin_note_kind(struct origin *origin, const char *api_version, const char *spelled);
/* Appends the member `metadata`. `dropped` objects were left out. */
void origin_write(struct buffer *out, const struct origin *origin, int64_t time, bool whole,
                  uint64_t dropped);

/* Whether the document is the List of a slim snapshot. */
bool is_slim_list(const struct document *document);

#endif
