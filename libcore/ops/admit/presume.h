#ifndef OPS_ADMIT_PRESUME_H
#define OPS_ADMIT_PRESUME_H

#include "ops/admit/admission.h"

/* For a request that its ClusterQueue has refused: the same, credited with the most that it may
 * have there already, and with that unchecked. NULL if the state knows all that it has. */
const struct request *presume_quota(struct session *session, const struct request *request,
                                    const struct answer *answer);

#endif
