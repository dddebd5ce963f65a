/* Coverage: what a snapshot speaks for. */
#ifndef OPS_RECONCILE_COVERAGE_H
#define OPS_RECONCILE_COVERAGE_H

#include "ops/group/group.h"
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
    const struct snapshot *snapshot;
    bool complete;       /* it has every node, if it has any */
    bool keeps_pods;     /* it adds pods, and removes only those that it shows finished */
    struct reach pods;   /* where it has every pod */
    struct reach judged; /* where a group that it lacks is stale */
    struct map listed;   /* names of groups that run, by --live or by a record */
    struct moment moment;
    int64_t max_purge; /* -1 for any number */
};

/* Believes what rm-load does: the pods of the namespaces that have some, and the records.
 * `modified` is the input's mtime, or TIME_NONE. Names that are `listed` already stay. */
void coverage_take(struct coverage *coverage, struct snapshot *snapshot,
                   const struct command *command, int64_t modified);

bool coverage_has_system_pods(const struct snapshot *snapshot);
/* The time now, which is later than the command's start if the input was slow to come. */
int64_t coverage_clock(const struct command *command);
/* Fails if `file`, the value of `flag`, and one of `files` are both stdin. */
bool coverage_check_stdin(const char *file, const char *flag, const struct strings *files,
                          struct error *error);

#endif
