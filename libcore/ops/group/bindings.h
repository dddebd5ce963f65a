/* The Bindings that a group remembers.
 *
 * Whoever prints a Binding cannot see whether it is applied. Until an input shows what became of
 * the pod, its place goes to no other.
 */
#ifndef OPS_GROUP_BINDINGS_H
#define OPS_GROUP_BINDINGS_H

#include "ops/group/members.h"

/* Changes the list in place. */
void bindings_forget(struct group *group, const char *pod);
/* Keeps those whose pods still wait, and those that the snapshot is too early to speak of. */
void bindings_follow(struct group *group, const struct attendance *attendance, struct arena *arena);

#endif
