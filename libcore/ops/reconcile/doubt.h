/* Doubt: why the input's lack of something does not prove that it is gone.
 *
 * That an object is present is a fact. That it is absent counts only where the input shows that it
 * was looked for, since a pipe hides that kubectl failed. What is in doubt stays in the state.
 */
#ifndef OPS_RECONCILE_DOUBT_H
#define OPS_RECONCILE_DOUBT_H

#include "ops/group/group.h"

struct coverage;

enum doubt {
    DOUBT_NONE,
    DOUBT_PAGES,     /* its kind has whole pages, and it sorts after the last */
    DOUBT_NAMESPACE, /* the input seems to have been listed without -A */
    DOUBT_PARTIAL,   /* one object, loose pods, or a list that says it is not whole */
    DOUBT_OLDER,     /* a later input showed it */
    DOUBT_KIND,      /* the input has no list of its kind */
    DOUBTS,
};

/* Of one object that the input lacks. `namespace` is "" for a kind that has none. */
enum doubt doubt_of_object(const struct coverage *coverage, const char *kind, const char *namespace,
                           const char *name);
/* Whether the input could lack a pod whose name begins with `prefix`. */
enum doubt doubt_of_pods(const struct coverage *coverage, const char *namespace,
                         const char *prefix);
/* The same, for any pod that the group's workloads may have made. */
enum doubt doubt_of_members(const struct coverage *coverage, const struct group *group,
                            const char *namespace);
/* Why the nodes may be fuller than the input shows, as an entry of `unchecked`; or NULL. */
const char *doubt_of_usage(const struct coverage *coverage);

/* What was kept, other than groups, to be reported as one event for each kind and doubt. */
struct doubted {
    LIST_OF(struct doubted_kind {
        const char *kind;
        enum doubt doubt;
        int64_t count;
        struct strings nodes;
    });
};

struct doubted_kind *doubted_add(struct doubted *doubted, struct arena *arena, const char *kind,
                                 enum doubt doubt);
void doubted_report(const struct session *session, const struct doubted *doubted);
void doubted_report_group(const struct session *session, const struct group *group,
                          enum doubt doubt);

#endif
