/* What the state already has of a request: its group, which is called the standing one, and the
 * pods of its workload. */
#ifndef OPS_ADMIT_EXISTING_H
#define OPS_ADMIT_EXISTING_H

#include "ops/group/group.h"

/* The group that the request is a retry of or conflicts with, or NULL. Gives the request the name
 * namespace/name:kind where another kind holds its own. With `of_pods`, any group of its
 * workload is its own, whatever that is called. */
const struct group *existing_group(struct session *session, struct request *request, bool of_pods);

/* Whether the two have nothing in common: no workload and no pod group. A native request's group
 * is a stranger to none. */
bool existing_is_stranger(const struct request *request, const struct request *holder,
                          struct arena *arena);

/* Whether this is a pod, whose name the group knows as another's. */
bool existing_had_namesake(const struct group *group, const struct workload_ref *pod);

/* The stored pods of the request's workloads that no other group has. `standing` may be NULL. */
struct pods existing_pods(struct session *session, const struct request *request,
                          const struct group *standing);
/* Whether the state has any pod of its workloads, in whatever group. */
bool existing_has_pods(struct session *session, const struct request *request);
/* Those of them that can be its members: of this incarnation, staying, and as large as their role.
 */
struct pods existing_members(const struct request *request, const struct pods *pods,
                             struct arena *arena);

/* Takes the workload's pods and groups out, so that the request can be judged as its replacement.
 * Gives the name of what it replaces, or NULL. A request that gave no count gets that of the live
 * pods. */
const char *existing_lift(struct whatif *whatif, struct request *request);
/* The same, but the pods that are not on their way out stay, and are listed in `staying`. */
const char *existing_lift_holds(struct whatif *whatif, struct request *request,
                                struct pods *staying);
/* Whether existing_lift() could find anything. */
bool existing_suspected(struct session *session, const struct request *request);

#endif
