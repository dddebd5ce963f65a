/* Crowds: how many pods that a spread selects are on each node, kept from one placement to the
 * next.
 *
 * Where each pod has labels of its own, as in a StatefulSet, the census has to be asked once for
 * each. So a caller that moves many such pods tells of each move, and a crowd follows the moves
 * from the state that it was counted in to the present one, back through any that were undone.
 * After a change that nobody told of, it is counted afresh. Crowds live as long as the index.
 */
#ifndef MATCH_COMMON_CROWDS_H
#define MATCH_COMMON_CROWDS_H

#include "match/common/scope.h"

/* Call the first before a pod is counted in (1) or out (-1), and the second after. */
uint64_t crowds_state(struct index *index);
void crowds_note(struct index *index, uint64_t state, const struct pod *pod, int sign);

/* For a spread that has selected many breeds. `key` is a hash of its term. */
void crowds_watch(struct index *index, uint64_t key, const struct spread *spread);
/* By position: those that run now and are not terminating. NULL unless it is watched. */
const int32_t *crowds_find(struct index *index, uint64_t key, struct arena *scratch);

#endif
