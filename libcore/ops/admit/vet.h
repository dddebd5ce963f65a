/* A request against the configuration and its family, before any thought of nodes. */
#ifndef OPS_ADMIT_VET_H
#define OPS_ADMIT_VET_H

#include "ops/group/group.h"

/* The cause if a name is empty or too long, else NULL. */
const char *vet_names(const struct request *request, struct arena *arena);

/* Equal for a retry: it leaves out what a manifest gains by being applied, and where its duration
 * came from. Never 0. */
uint64_t vet_digest(const struct request *request, struct arena *arena);

/* False if the request is denied. Otherwise links the group to its parent, whose user it takes if
 * it has none, and gives the dependencies that have yet to complete. `replaced` is the id of the
 * group whose place it takes, or 0. */
bool vet_group(struct session *session, struct group *group, uint64_t replaced,
               struct strings *awaited, struct refusal *refusal);

#endif
