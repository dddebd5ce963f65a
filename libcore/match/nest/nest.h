/* Placing a jobspec's nested shapes on a Flux cluster, by Fluxion's rule.
 *
 * Call nest_prepare() once, then nest_place() for each view, and nest_explain() after a failure.
 * Each function does for shapes what its namesake in gang.h does for roles.
 */
#ifndef MATCH_NEST_NEST_H
#define MATCH_NEST_NEST_H

#include "match/common/common.h"

struct nest;

struct nest *nest_prepare(const struct scope *scope, const struct request *request,
                          struct strings *unchecked, struct error *error);
enum fit nest_place(struct nest *nest, struct view *view, bool least, struct holds *holds);
struct refusal nest_explain(struct nest *nest, struct view *view);
/* Whether the jobspec may use the nodes of these holds, whatever is free. */
bool nest_allows(const struct nest *nest, const struct holds *holds);
struct needs nest_needs(struct nest *nest);
bool nest_needs_tell_all(const struct nest *nest);
bool nest_is_one_count(const struct nest *nest);
struct misses nest_misses(struct nest *nest, struct view *view);
struct candidate_sets nest_candidates(struct nest *nest, struct view *view);
int64_t nest_copies(struct nest *nest, const struct window *window);

#endif
