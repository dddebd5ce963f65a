/* Matching: where a request would go. It reads the index, and knows no format, store or clock.
 *
 *   matcher_prepare()    chooses the placer: nest for shapes on nodes with units, or else gang
 *   matcher_place()      a placement for one window of time; any number of times
 *   matcher_explain()    after FIT_NO or FIT_UNKNOWN: why not
 *   matcher_earliest()   or when
 *
 * The caller counts a placement into the index. joint_place() places several requests at once.
 */
#ifndef MATCH_MATCH_H
#define MATCH_MATCH_H

#include "match/joint.h"
#include "match/lower.h"

struct matcher {
    struct scope scope;
    bool counts_peers; /* by affinity or spread */
    struct gang *gang; /* one of these two */
    struct nest *nest;
};

/* NULL, with the cause, for a request that has no meaning on this cluster. The request must
 * outlive the matcher, which lives in the scope's arena. */
struct matcher *matcher_prepare(const struct scope *scope, const struct request *request,
                                struct strings *unchecked, struct error *error);
/* The same, for a caller that reports neither the cause nor what is unchecked. */
struct matcher *matcher_prepare_quietly(const struct scope *scope, const struct request *request);

enum fit matcher_place(struct matcher *matcher, const struct window *window, struct holds *holds);
/* The same question, asked only of the request's minimum. */
enum fit matcher_fits(struct matcher *matcher, const struct window *window);
/* Whether a placement that it once got is still one; and the same, whatever is free. */
bool matcher_keeps(struct matcher *matcher, const struct window *window, const struct holds *holds);
bool matcher_allows(struct matcher *matcher, const struct window *window,
                    const struct holds *holds);
struct refusal matcher_explain(struct matcher *matcher, const struct window *window);
/* Whether other pods matter to it, beyond the room that they take. */
bool matcher_heeds_pods(const struct matcher *matcher);
struct needs matcher_needs(struct matcher *matcher);
/* Whether a node with room for none of those needs is of no account to it. */
bool matcher_needs_tell_all(const struct matcher *matcher);
/* Its one need, if that is all there is to placing it: it fits wherever the need is met, and takes
 * just that, each time of the demand a whole node if that is `vacant`. Otherwise NULL. */
const struct need *matcher_sole_need(struct matcher *matcher);
/* Whether a count alone shows that it has no room at `time` or before, whatever is reserved.
 * TIME_NONE asks about what is held now. */
bool matcher_falls_short(struct matcher *matcher, int64_t time);
struct candidate_sets matcher_candidates(struct matcher *matcher, const struct window *window);
/* For each node and role, the nearest first. */
struct misses matcher_misses(struct matcher *matcher, const struct window *window);
int64_t matcher_copies(struct matcher *matcher, const struct window *window);

/* The first start, from the window's to `latest`, at which a plan has room for the window's
 * duration, and the placement then. TIME_NONE if there is none. */
int64_t matcher_earliest(struct matcher *matcher, const struct window *window, int64_t latest,
                         struct holds *holds);

#endif
