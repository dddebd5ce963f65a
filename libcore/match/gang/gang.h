/* Placing a request's roles.
 *
 * A gang is prepared once and may then be tried in any number of views. None
 * of this changes the index.
 */
#ifndef MATCH_GANG_GANG_H
#define MATCH_GANG_GANG_H

#include "match/common/common.h"

struct gang;

/* Adds to `unchecked` what this cluster cannot tell. NULL, with the cause, for a request that has
 * no meaning here. The scope and the request must outlive the gang. */
struct gang *gang_prepare(const struct scope *scope, const struct request *request,
                          struct strings *unchecked, struct error *error);

/* On FIT_YES, `holds` is the whole placement. With `least`, elastic roles stop at their minimum. */
enum fit gang_place(struct gang *gang, struct view *view, bool least, struct holds *holds);
/* Why gang_place() failed in this view. */
struct refusal gang_explain(struct gang *gang, struct view *view);
/* For views of PLANE_NOW. */
struct needs gang_needs(struct gang *gang);
struct candidate_sets gang_candidates(struct gang *gang, struct view *view);
/* How many of the whole request fit together, each at its minimum, up to LIMIT_MEMBERS. */
int64_t gang_copies(struct gang *gang, const struct window *window);

#endif
