/* A course: one playing of an update, under one strategy and on one plane.
 *
 * A controller is a function that removes old pods and places new ones until it is done or stuck.
 * Every new pod is taken to become ready, and every removed one to go.
 */
#ifndef OPS_ADMIT_ROLLOUT_COURSE_H
#define OPS_ADMIT_ROLLOUT_COURSE_H

#include "ops/admit/rollout/rollout.h"

#define NO_REPLICA UINT32_MAX

struct old_pod {
    struct pod pod;
    uint32_t replica; /* its ordinal less the first one; NO_REPLICA if the request has none such */
    bool made;        /* in this course, from the old template */
    bool gone;
    const struct debit *debit; /* what it has of its ClusterQueue, or NULL */
};

struct old_pods {
    LIST_OF(struct old_pod);
};

struct course {
    struct session *session;
    const struct group *group; /* with the whole request */
    struct update update;
    enum plane plane;
    struct whatif whatif;

    struct old_pods old;
    uint32_t old_left;
    struct holds placed; /* of the new pods */
    uint32_t updated;    /* their number */
    struct debit
        credit; /* what the steps so far have freed in the ClusterQueue, less what they took */

    /* Of the last placement that failed. */
    struct attempt attempt;
    enum verdict verdict;
    const char *stuck_at; /* the pod or the node, where pods have an identity */
    struct refusal cause; /* these two once the course has ended */
    struct misses misses;
};

struct rollout {
    struct update update;
    struct old_pods old;
    bool blocked;         /* by a pod that waits, and that the controller does not replace */
    bool explains;        /* a course that sticks says what each node lacks */
    struct course course; /* as rollout_play() left it */
};

static inline bool update_replaces_pods(const struct update *update)
{
    return !update->unchanged && !update->paused && update->strategy != STRATEGY_ON_DELETE;
}

/* A Deployment's limits, in pods. */
struct pace {
    int64_t surge;
    int64_t unavailable;
};

struct pace pace_of(const struct update *update, int64_t replicas);
uint32_t role_of_replica(const struct request *request, uint32_t replica);

/* Plays the update and takes it back. True if it ends. */
bool course_play(struct course *course, const struct rollout *rollout, const struct group *group,
                 struct session *session, struct update update, enum plane plane);

/* For the controllers. Each placement is of all its pods or of none. */
void course_remove(struct course *course, struct old_pod *old);
bool course_place(struct course *course, struct roles roles, const struct holds *fixed);
bool course_place_role(struct course *course, struct role role, uint32_t count);
/* Places pods like a stored one, which then count as old. */
bool course_place_old(struct course *course, const struct pod *like, struct role role,
                      uint32_t count, uint32_t replica);

void credit_open(struct course *course);
void credit_return(struct course *course, const struct old_pod *old);
/* Gives what each pod of the step takes, or NULL. */
const struct debit *credit_spend(struct course *course, const struct holds *step);

bool roll_replicas(struct course *course);
bool roll_ordinals(struct course *course);
bool roll_nodes(struct course *course);

/* Sorts the pods into the order in which a ReplicaSet removes them. Where that is
 * left to chance, the pod whose room is of least use to the request goes first. */
void removal_sort(struct session *session, struct old_pods *pods, const struct request *request,
                  enum plane plane);

#endif
