/* Formats: what users hand in, read into the model. One table, in readers.c, has a row for each.
 *
 *   snapshot_read(), snapshot_read_config(), snapshot_read_live()    before any transaction begins
 *   intake_read(), then intake_finish() if intake_waits()            requests, in their order
 *   traces_begin(), intake_read() with its lines, traces_end()       traces among them
 *   flux_write_allocation(), kube_write_binding()                    answers in a scheduler's form
 */
#ifndef FORMAT_FORMAT_H
#define FORMAT_FORMAT_H

#include "format/flux/flux.h"
#include "format/kube/kube.h"
#include "format/native/native.h"
#include "format/slurm/slurm.h"

/* Reads clusters and records of every format into a zeroed snapshot; stdin if there are no files.
 * Input that holds neither is an error. Free the snapshot's arena whatever the result. */
bool snapshot_read(const struct strings *files, struct snapshot *snapshot, struct error *error);

/* A reader, from outside format/, of what may come in a snapshot's place. */
struct stand_in {
    bool (*knows)(const struct document *first);
    bool (*add)(void *context, const struct document *document, struct error *error);
    void *context;
    bool used; /* it knew the first document, and so got them all */
};

/* As snapshot_read(). `stand_in` may be NULL. */
bool snapshot_read_or(const struct strings *files, struct stand_in *stand_in,
                      struct snapshot *snapshot, struct error *error);

/* Reads a native configuration or the JSON of `flux config get` into the snapshot, ahead of its
 * other files. A file with no document in it is the default configuration. */
bool snapshot_read_config(const char *file, struct snapshot *snapshot, struct error *error);

/* Adds the group names of a file, one a line, to a set. `modified` is the mtime of a regular file,
 * else TIME_NONE. */
bool snapshot_read_live(const char *file, struct arena *arena, struct map *names, int64_t *modified,
                        struct error *error);

/* Native requests and jobspecs are read as they come. From the first Kubernetes object or batch
 * script on, all requests wait for intake_finish(), so that they keep their order. */
struct intake {
    struct kube_request_options options;
    struct arena arena;       /* owns the requests; `ready` may reset it, having emptied them */
    struct requests requests; /* read, and not yet taken by the caller */
    /* Called, if set, when many requests have gathered or the input would wait. */
    bool (*ready)(struct intake *intake, struct error *error);
    /* Called, if set, before the first Kubernetes object is read. */
    bool (*prepare)(struct intake *intake, struct error *error);
    void *context;
    const struct input_lines *lines; /* a reader of plain text, or NULL */

    void *pods; /* from kube_snapshot_begin(), to read pods too; or NULL */

    uint64_t documents;
    int64_t modified; /* as a snapshot's, once all is read */
    struct kube_requests *kube;
    struct sbatch_reading scripts;
    struct sbatch_flags flags; /* for the caller to set */
};

static inline bool intake_waits(const struct intake *intake)
{
    return intake->kube || intake->scripts.count > 0;
}

bool intake_read(struct intake *intake, const struct strings *files, struct error *error);
/* Needed only if the intake waits. Adds the requests of Kubernetes objects and of scripts. */
void intake_finish(struct intake *intake, const struct fact_source *facts);

/* It starts zeroed, but for `take` and its context. A job lives for that call. */
struct trace_reading {
    void (*take)(void *context, struct trace_job *job);
    void *context;
    struct input_lines lines[2];
    struct sacct_reading log;
    struct arena scratch;
};

const struct input_lines *traces_begin(struct trace_reading *reading);
void traces_end(struct trace_reading *reading);

/* What the users of a cluster call things, in the singular. */
struct cluster_words {
    const char *core;
    const char *queue;
    const char *occupant; /* what runs on a node */
};

struct cluster_words cluster_words_of(struct capabilities can, const struct fact_source *facts,
                                      struct arena *arena);

#endif
