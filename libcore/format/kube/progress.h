/* How far a pod or a workload has come, from its status. Times are TIME_NONE if unknown. */
#ifndef FORMAT_KUBE_PROGRESS_H
#define FORMAT_KUBE_PROGRESS_H

#include "format/kube/workload.h"

enum phase pod_phase(struct fields *fields, const struct object *pod);
/* Fills `up` and `finished`. A Running pod with a container that is not up goes back to waiting. */
void pod_times(struct fields *fields, const struct object *pod, struct seen_pod *seen);

struct progress {
    enum workload_state state;
    int64_t clock_start;
    int64_t finished;
};

struct progress workload_progress(struct fields *fields, const struct object *object,
                                  const struct workload *workload);

static inline bool state_is_finished(enum workload_state state)
{
    return state == WORKLOAD_COMPLETED || state == WORKLOAD_FAILED;
}

#endif
