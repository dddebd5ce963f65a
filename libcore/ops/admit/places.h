/* Places: the room that a group holds for each of its pods, as binding fills it. */
#ifndef OPS_ADMIT_PLACES_H
#define OPS_ADMIT_PLACES_H

#include "ops/group/group.h"

/* The holds of the request's bound members. Those that are stored are added to `own_pods`. */
struct holds places_fixed(struct session *session, const struct request *request,
                          const struct group *standing, struct pods *own_pods);

/* Divides the room that `standing` holds with no pod in it. The places of the `unheard` Bindings
 * are `kept` first, one hold each. Then one place is `offered` for each unbound member of the
 * request, and the rest is `kept` for pods that do not exist yet. */
void places_divide(const struct group *standing, const struct request *request,
                   const struct bindings *unheard, struct holds *offered, struct holds *kept,
                   struct arena *arena);
/* The request's roles, grown by the kept members, whose holds may get a role of their own. */
struct roles places_roles(const struct group *standing, const struct request *request,
                          struct holds *kept, struct arena *arena);

/* For each member that is neither bound nor `seated`, the hold among `placed` that has a place for
 * it, or NULL. One that `standing` has a Binding for comes first, and gets the same node. */
const struct hold **places_assign(const struct group *standing, const struct request *request,
                                  const struct holds *placed, const struct hold *const *seated,
                                  struct arena *arena);

#endif
