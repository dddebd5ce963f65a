/* The output of binding: Bindings for stdout, and for three files what else the cluster is to hear.
 */
#ifndef CLI_BINDINGS_H
#define CLI_BINDINGS_H

#include "format/kube/kube.h"
#include "ops/ops.h"

struct side_file {
    const char *path; /* NULL if it was not asked for */
    int descriptor;
    struct buffer lines; /* not yet written */
};

struct binding_output {
    const char *scheduler;
    struct side_file claims;
    struct side_file allocations;
    struct side_file events;
    json_t *reservations; /* of devices, which are written last; or NULL */
};

/* Empties the files, so that none is left from an earlier run. */
bool bindings_open(struct binding_output *output, struct error *error);

struct output;

void bindings_take_answer(struct output *output, const struct answer *answer, bool yes);
void bindings_discard(struct binding_output *output);
bool bindings_flush(struct binding_output *output, struct error *error);
void bindings_close(struct binding_output *output);

#endif
