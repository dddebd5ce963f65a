/* Several requests as one gang, for when placing them in turn fails but they may fit together. */
#ifndef MATCH_JOINT_H
#define MATCH_JOINT_H

#include "match/common/common.h"

struct joint_part {
    const struct request *request;
    const struct queue *queue;
    const struct holds *fixed; /* as in struct scope */
    struct holds holds;        /* its share of the placement */
};

struct joint_parts {
    LIST_OF(struct joint_part);
};

/* Places every part at its minimum. The scope's `queue` and `fixed` are not used. Where one gang
 * cannot say all that the parts do, the answer that would be unsound is FIT_UNKNOWN instead.
 * Unless it is FIT_YES, `refusal` says why. */
enum fit joint_place(const struct scope *scope, struct joint_parts *parts,
                     const struct window *window, struct refusal *refusal);

#endif
