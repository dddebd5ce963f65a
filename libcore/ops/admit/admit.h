/* Deciding one request: the one path behind rm-match, rm-grpcheck and the simulator. */
#ifndef OPS_ADMIT_ADMIT_H
#define OPS_ADMIT_ADMIT_H

#include "ops/group/group.h"

struct admit_options {
    enum match_policy policy;
    bool strict;

    /* rm-match */
    bool reserve;
    bool enqueue;
    bool replace;
    bool bind;

    /* rm-grpcheck */
    bool check;
    bool additional;
    bool candidates;
    bool copies;

    /* --together */
    bool together;
    const struct holds *placement; /* found for the request beside the others; or NULL */
};

/* Decides, and records the group if the answer is a yes. A check records it only under `together`,
 * for the caller to roll back. The answer lives in the session's scratch arena, and is not
 * reported. */
struct answer admit(struct session *session, const struct request *request,
                    const struct admit_options *options);

#endif
