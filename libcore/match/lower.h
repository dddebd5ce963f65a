/* A jobspec's shapes as roles: for nodes that have no layout, and for comparing sizes. */
#ifndef MATCH_LOWER_H
#define MATCH_LOWER_H

#include "model/model.h"

/* The same request with roles in place of shapes. What roles cannot say is added to `unchecked`. */
struct request lower_shapes(const struct request *request, struct arena *arena,
                            struct strings *unchecked);

#endif
