/* The solver: places all of a request's roles, or proves that they do not fit.
 *
 * Call gang_prepare() once, then gang_place() for each view, and gang_explain() after a failure.
 * None of this changes the index.
 *
 *   member         one pod or task. A role is a number of identical members; a gang, some roles.
 *   prepared role  a role in the cluster's terms: its demand, and the nodes that it may use.
 *   board          one attempt in one view: a stack of moves, each putting members on a node.
 *   role state     a prepared role on a board: its goal, and how many members are placed.
 *   slot           a node on a board: what it has left, and the members on it.
 *   bar            the nodes that one cause, such as a taint or a running pod, rules out.
 *   domain         the nodes with one value of a label, such as a rack.
 *   tie            a constraint among members. It counts its peers by domain, and the counts
 *                  restrict its subjects. See ties/ties.h.
 *   zone           the nodes that one part of an attempt stays inside; NULL for all.
 *   pool           the nodes that the search goes through. Twins are alike to the gang.
 *   step           the unit of the search's budget: about one member tried on one node.
 *
 * Take two `big` members of 3 cores and two `small` ones of 2, `within` one rack:
 *
 *   rack a:  n1 [4 cores free]  n2 [4]          rack b:  n3 [4]  n4 [3]  n5 [3]
 *
 * `within` is a tie with both roles as subjects and peers, so solve.c tries each rack as a zone,
 * the tightest first. In rack a, the greedy pass (greedy.c) puts a big member on each node and has
 * no room for a small one. That proves nothing, so the search (search.c) starts, and a bound
 * (measures.c) ends it at once: 10 cores are needed and 8 are free. In rack b, the greedy pass puts
 * the big members on n3 and n4, and again falls short. The search backtracks, and
 * puts both small members on n3 and a big one on each of n4 and n5: FIT_YES. A search that runs
 * out of steps answers FIT_UNKNOWN, never FIT_NO.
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
/* The same question, for the minimum and with no placement. */
enum fit gang_fits(struct gang *gang, struct view *view);
/* Whether these holds are a placement in the view; without `room`, whatever is free. */
bool gang_allows(struct gang *gang, struct view *view, const struct holds *holds, bool room);
/* Whether a pod that ends may let it in elsewhere than on that pod's node, or keep it out. */
bool gang_heeds_pods(const struct gang *gang);
/* Why gang_place() failed in this view. */
struct refusal gang_explain(struct gang *gang, struct view *view);
/* For views of PLANE_NOW. */
struct needs gang_needs(struct gang *gang);
bool gang_needs_tell_all(const struct gang *gang);
/* Whether it is a fixed number of like members, which only room and node rules constrain. */
bool gang_is_one_count(const struct gang *gang);
struct candidate_sets gang_candidates(struct gang *gang, struct view *view);
struct misses gang_misses(struct gang *gang, struct view *view);
/* How many of the whole request fit together, each at its minimum, up to LIMIT_MEMBERS. */
int64_t gang_copies(struct gang *gang, const struct window *window);

#endif
