/* --together: all requests or none. */
#ifndef OPS_ADMIT_TOGETHER_H
#define OPS_ADMIT_TOGETHER_H

#include "ops/admit/admit.h"

/* Reports an answer for each request. The ledger changes only if all are a yes of rm-match. */
void admit_together(struct session *session, const struct requests *requests,
                    const struct admit_options *options);

#endif
