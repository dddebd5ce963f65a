/* How far a pod or a workload has come, from its status. */
#include "format/kube/workload.h"

/* The words that the kinds use, as a phase or as the type of a condition. */
static const struct {
    const char *word;
    enum workload_state state;
} endings[] = {
    {"Failed", WORKLOAD_FAILED},       {"ValidationFailed", WORKLOAD_FAILED},
    {"Terminated", WORKLOAD_FAILED},   {"Complete", WORKLOAD_COMPLETED},
    {"Completed", WORKLOAD_COMPLETED}, {"Succeeded", WORKLOAD_COMPLETED},
    {"Finished", WORKLOAD_COMPLETED},  {"JobFinished", WORKLOAD_COMPLETED},
    {"Aborted", WORKLOAD_SUSPENDED},   {"Error", WORKLOAD_FAILED},
    {"COMPLETED", WORKLOAD_COMPLETED}, {"FAILED", WORKLOAD_FAILED},
};

/* Where the kinds keep the start of their deadline's clock, and their end. */
static const char *const start_fields[] = {"startTime", "controllerfirstdispatchtimestamp",
                                           "startedAt"};
static const char *const end_fields[] = {"completionTime", "endTime", "state.lastTransitionTime",
                                         "finishedAt", "terminationTime"};

enum phase pod_phase(struct fields *fields, const struct object *pod)
{
    const char *phase = given_text(fields, pod->status, "phase");
    if (text_equal(phase, "Running"))
        return PHASE_RUNNING;
    if (text_equal(phase, "Succeeded"))
        return PHASE_SUCCEEDED;
    return text_equal(phase, "Failed") ? PHASE_FAILED : PHASE_WAITING;
}

static int64_t condition_time(struct fields *fields, const struct tree *condition)
{
    return field_time(fields, condition, "lastTransitionTime");
}

void pod_times(struct fields *fields, const struct object *pod, struct seen_pod *seen)
{
    seen->up = TIME_NONE;
    seen->finished = TIME_NONE;
    if (seen->phase == PHASE_WAITING)
        return;
    bool waiting = false;
    ELEMENT_EACH(container, fields, pod->status, "containerStatuses") {
        const struct tree *state = field_object(fields, container, "state");
        const struct tree *running = field_object(fields, state, "running");
        const struct tree *ended = running ? NULL : field_object(fields, state, "terminated");
        waiting |= state && !running && !ended;
        seen->up = number_max(seen->up, field_time(fields, running ? running : ended, "startedAt"));
        if (seen->phase != PHASE_RUNNING)
            seen->finished = number_max(seen->finished, field_time(fields, ended, "finishedAt"));
    }
    if (seen->phase != PHASE_RUNNING) {
        if (seen->finished == TIME_NONE)
            ELEMENT_EACH(condition, fields, pod->status, "conditions")
                seen->finished = number_max(seen->finished, condition_time(fields, condition));
        return;
    }
    if (waiting) {
        seen->phase = PHASE_WAITING;
        seen->up = TIME_NONE;
        return;
    }
    if (seen->up == TIME_NONE)
        seen->up = condition_time(fields, object_condition(fields, pod, "Ready"));
    if (seen->up == TIME_NONE)
        seen->up = field_time(fields, pod->status, "startTime");
}

static int64_t first_time(struct fields *fields, const struct tree *status,
                          const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        /* `state` is a word in some kinds, and an object in others. */
        if (strchr(paths[i], '.') && !tree_is_object(field_value(status, "state")))
            continue;
        struct field_spot spot = spot_at(fields, status, paths[i]);
        if (given_text(fields, spot.parent, spot.key))
            return field_time(fields, spot.parent, spot.key);
    }
    return TIME_NONE;
}

const struct tree *status_entry(struct workload *workload, const char *list, const char *name)
{
    struct fields *fields = workload->reading->fields;
    ELEMENT_EACH(entry, fields, workload->reading->object.status, list)
        if (text_equal(field_text(fields, entry, "name"), name))
            return entry;
    return NULL;
}

/* Kueue and Ray say that a job is over in one field, and how it went in another. */
static bool went_wrong(struct fields *fields, const struct object *object, const struct kind *kind,
                       const struct tree *condition)
{
    static const char *const words[] = {"Failed", "FAILED", "STOPPED", NULL};
    const char *reason = given_text(fields, condition, "reason");
    if (kind->success_reason)
        return !text_equal(reason, kind->success_reason);
    return is_one_of(reason, words) ||
           is_one_of(given_text(fields, object->status, "jobStatus"), words);
}

static void ending_read(struct fields *fields, const struct object *object, const struct kind *kind,
                        struct seen_workload *progress)
{
    const char *phase = text_at(fields, object->json, kind->phase);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        /* MCAD's conditions are a log of all the states that it has been in. */
        const struct tree *condition =
            phase ? NULL : object_condition(fields, object, endings[i].word);
        if (!condition && !text_equal(phase, endings[i].word))
            continue;
        progress->state =
            went_wrong(fields, object, kind, condition) ? WORKLOAD_FAILED : endings[i].state;
        progress->finished = first_time(fields, object->status, end_fields, COUNT_OF(end_fields));
        if (progress->finished == TIME_NONE)
            progress->finished =
                condition_time(fields, object_condition(fields, object, endings[i].word));
        return;
    }
}

struct seen_workload workload_progress(struct fields *fields, const struct object *object,
                                       const struct workload *workload)
{
    struct seen_workload progress = {.clock_start = TIME_NONE, .finished = TIME_NONE};
    progress.state = workload->terms.suspended ? WORKLOAD_SUSPENDED : WORKLOAD_ACTIVE;
    if (!object->status)
        return progress;
    /* A resumed workload's clock starts again. */
    if (!workload->terms.suspended)
        progress.clock_start =
            workload->kind->is_a_shadow
                ? condition_time(fields, object_condition(fields, object, "Admitted"))
                : first_time(fields, object->status, start_fields, COUNT_OF(start_fields));
    if (workload->kind->batch || workload->kind->phase)
        ending_read(fields, object, workload->kind, &progress);
    struct field_spot success = spot_at(fields, object->json, workload->kind->success_time);
    if (!workload_is_finished(&progress) && given_text(fields, success.parent, success.key)) {
        progress.state = WORKLOAD_COMPLETED;
        progress.finished = field_time(fields, success.parent, success.key);
    }
    return progress;
}
