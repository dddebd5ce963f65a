/* What the files of planning share. */
#ifndef OPS_PLAN_PRIVATE_H
#define OPS_PLAN_PRIVATE_H

#include "ops/plan/plan.h"
#include "ops/queue/queue.h"

struct planning {
    struct session *session;
    const struct plan_options *options;
    struct mover mover;
    struct map holders; /* by node: the struct ids of the running groups that hold room there */
    bool knows_holders;
};

/* Each takes the set of the nodes that were named. */
bool plan_departures(struct planning *planning, const uint64_t *nodes, struct error *error);
void plan_shrink(struct planning *planning, const uint64_t *nodes);
void plan_pending(struct planning *planning);
struct request backlog_request(struct planning *planning, const struct backlog *backlog);
void plan_room(struct session *session, const struct requests *requests,
               const struct admit_options *options);

/* The nodes that must stay. What waits takes its room in the what-if, which must be undone. */
uint64_t *plan_needed_nodes(struct planning *planning, struct whatif *whatif);

/* All that is on some nodes, by what becomes of it when they go. */
struct departure {
    struct evacuees evacuees;
    struct strings lost;
    int64_t last_end; /* of the lost, if all are groups that have one; else TIME_NEVER */
};

/* Takes out what is lost, and with `fails` what goes with its node too. The what-if must be undone.
 */
struct departure departure_gather(struct planning *planning, struct whatif *whatif,
                                  const uint64_t *nodes, bool fails);

struct plan_answer plan_begin(enum plan_verb verb);
/* Withholds a yes for what is unchecked, and reports the plan. */
void plan_conclude(struct planning *planning, struct plan_answer *plan);
/* Whether a release that kept nothing of what pods need has stored the state's. */
bool plan_has_old_pods(struct session *session);
void plan_doubt_old_pods(struct session *session, struct answer *answer);
struct strings plan_node_names(struct session *session, const uint64_t *nodes);
/* "1 pod", "2 pods" */
const char *plan_counted(struct arena *arena, int64_t count, const char *noun);

#endif
