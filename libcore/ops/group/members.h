/* Pods as the members of a group: which role each fills, and what stays held beside them.
 *
 * What these functions return lives in `arena`, and borrows names and amounts
 * from their arguments.
 */
#ifndef OPS_GROUP_MEMBERS_H
#define OPS_GROUP_MEMBERS_H

#include "model/model.h"

/* The role of a member that names none, in a group that has none. */
#define ONLY_ROLE "main"

/* For each pod, the number of the role that it fills: the one that it names, else one of equal
 * amounts with room, else any with room, else the likeliest. NULL if there are no roles. */
uint32_t *members_roles(const struct roles *roles, const struct pods *pods, struct arena *arena);

/* The `bound` holds of these bound pods. `filled` is NULL, or has a number for each role, to which
 * its pods are added; that may be more than the role's count. */
struct holds members_bound(const struct roles *roles, const struct pods *pods, uint32_t *filled,
                           struct arena *arena);

/* What a snapshot shows of one group's members. */
struct attendance {
    struct pods live;     /* bound and unfinished */
    struct pods waiting;  /* unbound */
    struct pods finished; /* since the allocation was made */
    uint64_t wanted;      /* pods that an active owner runs at once; 0 without one */
    uint64_t most;        /* members that it can still have; UINT64_MAX if that is not known */
    bool in_doubt;        /* it may lack pods that wait, so what is held for them stays */
    int64_t time;
    int64_t grace;
};

/* Makes a group's holds follow its pods. Each live pod is in a `bound` hold. A member that never
 * had a pod stays held where it was planned, within `most`. One that had a pod is held only while
 * an unbound pod waits for it, or, under an active owner, for the grace period. The rest are
 * vacancies. Returns whether a pod runs elsewhere than planned. */
bool members_follow(struct group *group, const struct attendance *attendance, struct arena *arena);

/* The holds that are `bound`, or those that are not. */
struct holds members_where(const struct holds *holds, bool bound, struct arena *arena);
struct holds members_joined(const struct holds *first, const struct holds *second,
                            struct arena *arena);
uint64_t members_held(const struct holds *holds);

#endif
