/* Flux's formats to the model, and back: R (RFC 20), JGF, jobspecs (RFC 14, 25, 31).
 *
 * Ask flux_knows_*() of a document, and then call flux_read_*(). A cluster takes
 * flux_cluster_create(), _add() for each document, and _destroy().
 */
#ifndef FORMAT_FLUX_FLUX_H
#define FORMAT_FLUX_FLUX_H

#include "format/values.h"

/* R, JGF, or a vertex or an edge of a graph. */
bool flux_knows_cluster(const struct document *document);
bool flux_knows_jobspec(const struct document *document);
/* The JSON of `flux config get`, with no key of the native configuration. */
bool flux_knows_config(const struct document *document);

/* Reads clusters into the snapshot. A graph becomes nodes when its envelope arrives. An R with
 * times becomes a grant, since a job's looks just like an instance's. */
void *flux_cluster_create(struct snapshot *snapshot);
bool flux_cluster_add(void *state, const struct document *document, struct error *error);
void flux_cluster_destroy(void *state);

/* What `flux jobs --json` prints, of all jobs or of one. `state` is the snapshot. */
bool flux_knows_jobs(const struct document *document);
bool flux_add_jobs(void *state, const struct document *document, struct error *error);

/* Each reads into the arena of `fields`, and reports through it. */
void flux_read_jobspec(struct fields *fields, const struct tree *jobspec, struct request *request);
void flux_read_config(struct fields *fields, const struct tree *object, struct config *config);
/* The nodes of `resource.config`, if it has that. */
struct nodes flux_read_config_nodes(struct fields *fields, const struct tree *object);
/* Replaces the record's shares and times with those of an allocation's R. A share with a count of 0
 * is held but not granted. */
void flux_read_allocation(struct fields *fields, const struct tree *resources,
                          struct seen_record *record);

struct node_source {
    const struct node *(*find)(void *context, uint32_t id);
    void *context;
};

/* Writes a placement as R, under `key` of the object that is open in `out`. */
void flux_write_allocation(struct buffer *out, const char *key, const struct group *group,
                           const struct node_source *nodes, struct arena *scratch);

#endif
