/* Choosing cores, GPUs and pools for members that were placed by amount. */
#ifndef MATCH_GANG_UNITS_H
#define MATCH_GANG_UNITS_H

#include "match/common/common.h"

/* Fills `taken` and `granted` of holds on Flux nodes. The holds on one node are covered together,
 * so this cannot fail where their amounts, with cpu in whole cores, are free in the view. An
 * exclusive node is taken and granted whole. */
void units_assign(const struct scope *scope, struct view *view, struct holds *holds);

#endif
