/* What a group holds, as members of its record. */
#ifndef CLI_PLACEMENT_H
#define CLI_PLACEMENT_H

#include "ledger/ledger.h"

/* Writes `placement`, `R` on a Flux cluster, and `roles`: enough to adopt the group again. */
void placement_write(struct buffer *out, struct ledger *ledger, const struct group *group,
                     struct arena *scratch);

#endif
