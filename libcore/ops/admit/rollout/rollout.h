/* Rollouts: a workload that already runs gets its new pods as its controller would make them.
 *
 *     rollout_begin()      takes out what goes whatever happens: its holds, and surplus pods
 *     rollout_play()       steps through the update, in a what-if of its own
 *     rollout_finish()     if it ends: lifts the pods that went, and gives the admission the rest
 *     rollout_explain()    if it sticks: where, whether for ever, and what would cure it
 *
 * Take three replicas that keep apart, on three nodes, with a surge of 1 and none unavailable. No
 * old pod may go before a fourth pod runs, and the fourth has no node: it sticks at once. Played
 * again with one pod unavailable, each new pod takes the node of an old one, so that is the cure.
 */
#ifndef OPS_ADMIT_ROLLOUT_ROLLOUT_H
#define OPS_ADMIT_ROLLOUT_ROLLOUT_H

#include "ops/admit/admission.h"

struct rollout;

/* NULL where the request's pods simply take the place of all that the cluster has of it, which is
 * then lifted. `replaces` and the request's count are as existing_lift() gives them. */
struct rollout *rollout_begin(struct whatif *whatif, struct request *request,
                              const char **replaces);
/* Lifts the pods that rollout_begin() has left. */
void rollout_lift(const struct rollout *rollout, struct whatif *whatif);
/* Adds a warning to the request if its pods will not get its template. */
void rollout_warn(const struct rollout *rollout, struct request *request, struct arena *arena);
/* Whether the workload takes more of anything afterwards. */
bool rollout_grows(const struct rollout *rollout, const struct request *request);
/* The request, cut down to the pods that need room beside the old ones for it to get under way. */
struct request rollout_headroom(const struct rollout *rollout, const struct request *request,
                                struct arena *arena);

/* Each takes an admission that is vetted. True if the update ends. With `explains`, the answer
 * to one that sticks says what each node lacks at that step. */
bool rollout_play(struct rollout *rollout, struct admission *admission, bool explains);
void rollout_finish(const struct rollout *rollout, struct admission *admission);
/* The answer must be that to the request with all its old pods lifted, and they must be back. */
void rollout_explain(const struct rollout *rollout, struct admission *admission);

/* The holds that keep a finished update's placement free, while its `old` pods still count. False
 * if there are none such. */
bool rollout_growth(struct session *session, const struct group *updated, const struct pods *old,
                    struct holds *growth);

#endif
