/* The banker's question of family.h, for one manager on given holds, now or in a plan. */
#ifndef OPS_POLICY_BANK_H
#define OPS_POLICY_BANK_H

#include "ops/policy/attempt.h"

/* Only its own user's managers can free a slot for the newcomer, so they are often enough to read.
 */
enum circle { CIRCLE_NONE, CIRCLE_USER, CIRCLE_ALL };

struct manager {
    const struct group *group;
    uint64_t need; /* equal for managers whose children need the same room */
    struct manager *parent;
    uint32_t unfinished; /* sub-managers */
    bool finished;
};

struct group_list {
    LIST_OF(const struct group *);
};

/* The caller fills in the first part, and may then ask about any number of placements. */
struct bank {
    struct session *session;
    struct manager newcomer;   /* its `group` alone */
    const struct holds *fixed; /* as in struct scope */
    int64_t planned_for;       /* managers that end by then are gone; 0 to take them as they are */
    struct group_list coming;  /* managers that do not run yet, and will by then */

    struct whatif whatif;
    struct {
        LIST_OF(struct manager);
    } others;
    enum circle circle;     /* of `others` */
    bool lacked_room;       /* a manager had its slots, and could not finish */
    struct map slots;       /* by user and queue: what finishing and the newcomer have changed */
    struct refusal refusal; /* why the newcomer's child cannot start */
};

bool bank_is_safe(struct bank *bank, const struct holds *holds);
/* These two are for after a no. If it was for slots, no other placement would do. */
bool bank_lacks_slots(const struct bank *bank);
struct refusal bank_explain(struct bank *bank);

#endif
