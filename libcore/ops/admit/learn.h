/* What the input of binding tells of the pods that are bound or nominated. */
#ifndef OPS_ADMIT_LEARN_H
#define OPS_ADMIT_LEARN_H

#include "ops/group/group.h"

/* Stores the bound pods that the state lacks, so that nothing is bound on top of them. One that
 * went where its group held room takes that room over. The input is dated as a snapshot is, and
 * undoes nothing that a later one has shown. */
void learn_pods(struct session *session, const struct command *command,
                const struct seen_pods *pods, int64_t modified);

#endif
