/* Who uses each volume that is attached to a node, so that a volume counts once there.
 *
 * Every pod and every member has an attachment for each of its volumes among its amounts. Where
 * three use one volume, their amounts come to three, and two of those are its surplus, which the
 * planes give back. So it does not matter which of the users came first, or which goes first.
 *
 * A timeline has the members' amounts and none of the pods' attachments. attached_correct() turns
 * what it says into what is free at a moment.
 */
#ifndef INDEX_ATTACHED_H
#define INDEX_ATTACHED_H

#include "index/timeline.h"

enum user_kind {
    USER_PERMANENT, /* these three are pods */
    USER_LASTING,
    USER_POD,
    USER_HELD, /* with no end */
    USER_TIMED,
    USER_RESERVED,
};

/* CHUNK_ATTACHED is these, in the order of their first four fields. */
struct volume_users {
    uint64_t volume; /* by attached_volume(); 0 for volumes that are each one pod's own */
    uint64_t group;  /* with which they come and go */
    uint32_t column;
    uint32_t kind;
    int64_t count;
};

/* What stands for the volume of a mount: 0 unless others may mount it too. */
uint64_t attached_volume(const struct volume_mount *mount);

/* Counts users in, or out if their count is negative. Gives what each plane gains by that. */
void attached_count(struct index *index, uint32_t position, struct volume_users users,
                    int64_t gains[PLANE_COUNT]);
/* How many pods and held members use the volume on the node now. */
int64_t attached_users(struct index *index, uint32_t position, uint64_t volume);
/* Whether one more user of the volume takes no attachment from anyone during the window. */
bool attached_throughout(struct index *index, uint32_t position, uint64_t volume,
                         const struct window *window, struct arena *arena);

/* A node's users with their times. NULL if it has none. It is stale once the index changes. */
struct attached_times *attached_times(struct index *index, uint32_t position, int64_t now,
                                      struct arena *arena);
/* `free` is by column: the plane's, with the timeline's steps up to `time`, which are its ends and,
 * with `reserved`, its reservations. */
void attached_correct(const struct attached_times *times, int64_t time, bool reserved,
                      int64_t *free);
/* Whether any volume's users are listed on the node. */
bool attached_any(struct index *index, uint32_t position);

#endif
