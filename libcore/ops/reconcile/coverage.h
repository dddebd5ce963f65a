/* Coverage: what a snapshot speaks for. */
#ifndef OPS_RECONCILE_COVERAGE_H
#define OPS_RECONCILE_COVERAGE_H

#include "ops/reconcile/evidence.h"

#define SYSTEM_NAMESPACE "kube-system"

/* A set of namespaces. */
struct reach {
    bool all; /* and what has no namespace */
    struct map names;
};

static inline bool reach_has(const struct reach *reach, const char *namespace)
{
    return reach->all || (namespace && map_find_string(&reach->names, namespace));
}

/* The maps live in the snapshot's arena. */
struct coverage {
    const struct command *command;
    struct counters at_start; /* before the input was read */
    const struct snapshot *snapshot;
    bool complete;       /* it removes the nodes and the facts that it lacks */
    struct reach pods;   /* where it removes the pods that it lacks */
    struct reach judged; /* where a group that it lacks is stale */
    struct map listed;   /* names of groups that run, by --live or by a record */
    bool lists_live;     /* those names stand in for pods */
    struct moment moment;
    int64_t max_purge; /* -1 for any number */

    /* What doubt.h goes by, within those bounds. */
    bool whole;         /* the caller vouches for the pages and the namespaces */
    bool has_all_kinds; /* and for the kinds */
    bool is_one_object;
    bool lacks_pods;                      /* it is known not to be a whole list of them */
    struct reach looked_in;               /* as far as the input shows */
    const struct kind_extent *pod_extent; /* or NULL */
};

/* Call it before the input is read. */
bool coverage_begin(struct coverage *coverage, const struct command *command, struct error *error);
/* Believes what rm-load does: the pods of the namespaces that have some, and the records.
 * `modified` is the input's mtime, or TIME_NONE. Names that are `listed` already stay. Set `whole`
 * first. */
void coverage_take(struct coverage *coverage, struct snapshot *snapshot, int64_t modified);

/* Whether another input has been applied since coverage_begin(). */
bool coverage_is_overtaken(const struct coverage *coverage, const struct counters *counters);
/* Whether it says what runs, anywhere. */
bool coverage_shows_usage(const struct coverage *coverage);
/* Whether its pods may end where a page failed. */
bool coverage_has_whole_pages(const struct coverage *coverage);
bool coverage_has_system_pods(const struct snapshot *snapshot);
/* Fails if `file`, the value of `flag`, and one of `files` are both stdin. */
bool coverage_check_stdin(const char *file, const char *flag, const struct strings *files,
                          struct error *error);

#endif
