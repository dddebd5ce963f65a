/* What rm-load and rm-reconcile both make of their input. */
#include "ops/reconcile/coverage.h"

#include "ops/reconcile/reconcile.h"

void coverage_take(struct coverage *coverage, struct snapshot *snapshot,
                   const struct command *command, int64_t modified)
{
    /* A file from a host whose clock is ahead must not age the groups. */
    bool dated = !command->now_given && modified != TIME_NONE;
    coverage->snapshot = snapshot;
    coverage->max_purge = -1;
    coverage->moment = (struct moment){
        .time = dated ? number_min(modified, command->now) : command->now,
        .grace = DEFAULT_GRACE,
        .first_later_id = UINT64_MAX,
        .lists_workloads = !snapshot->is_dump,
    };
    const char *last = NULL;
    LIST_EACH(seen, &snapshot->pods) {
        const char *namespace = (*seen)->pod.workload.namespace;
        if (!text_equal(namespace, last))
            last = map_intern(&coverage->pods.names, &snapshot->arena, namespace);
    }
    LIST_EACH(record, &snapshot->records)
        map_intern(&coverage->listed, &snapshot->arena, record->request.group);
}

bool coverage_has_system_pods(const struct snapshot *snapshot)
{
    LIST_EACH(seen, &snapshot->pods)
        if (text_equal((*seen)->pod.workload.namespace, SYSTEM_NAMESPACE))
            return true;
    return false;
}

int64_t coverage_clock(const struct command *command)
{
    return command->clock ? command->clock() : command->now;
}

bool coverage_check_stdin(const char *file, const char *flag, const struct strings *files,
                          struct error *error)
{
    LIST_EACH(other, files)
        if (text_equal(file, "-") && text_equal(*other, "-"))
            return fail_input(error, "%s and a FILE cannot both be stdin", flag);
    return true;
}
