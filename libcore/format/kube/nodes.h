/* Node objects to the model's nodes. */
#ifndef FORMAT_KUBE_NODES_H
#define FORMAT_KUBE_NODES_H

#include "format/kube/intern.h"
#include "format/kube/object.h"

/* All that the node points at is the interner's. */
struct node node_read(struct fields *fields, const struct object *object,
                      struct interner *interner);

#endif
