/* The stages of a workload whose pods do not all run at once, such as a workflow's steps.
 *
 * A request's roles are those of its largest stage, and only they are held. Each other stage must
 * fit too, in the place of that one.
 */
#ifndef OPS_ADMIT_STAGES_H
#define OPS_ADMIT_STAGES_H

#include "ops/admit/admit.h"

/* True, with the answer for the whole request, if one of its `notes.stages` stands in the way. */
bool stages_refuse(struct session *session, const struct request *request,
                   const struct admit_options *options, struct answer *answer);

#endif
