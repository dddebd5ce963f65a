/* Unbound pods count against a quota, so each is a fact until it is seen on a node, or finished. */
#ifndef OPS_GROUP_UNBOUND_H
#define OPS_GROUP_UNBOUND_H

#include "ops/group/session.h"

/* Drops the fact of each of these pods that waits no more. */
void unbound_forget(struct session *session, const struct seen_pods *pods);

#endif
