#include "model/group.h"

struct group group_of(const struct request *request, int64_t now)
{
    return (struct group){
        .status = GROUP_PENDING,
        .request = *request,
        .submitted = now,
        .start = TIME_NONE,
        .end = TIME_NEVER,
        .clock_start = request->notes.clock_start ? request->notes.clock_start : TIME_NONE,
        .ready = TIME_NONE,
        .first_deadline = request->duration,
    };
}

int64_t group_span(const struct group *group)
{
    const struct request *request = &group->request;
    if (request->duration == 0)
        return 0;
    /* A deadline that was raised for start-up already has the allowance in it. */
    if (request->duration >= group->first_deadline && group->first_deadline > 0)
        return number_max(request->duration, group->first_deadline + request->startup);
    return request->duration + request->startup;
}

void group_begin(struct group *group, int64_t start)
{
    int64_t span = group_span(group);
    bool ticking = group->status == GROUP_ALLOCATED && group->clock_start != TIME_NONE;
    group->start = start;
    group->end = TIME_NEVER;
    if (start != TIME_NONE && span > 0)
        group->end = (ticking ? group->clock_start : start) + span;
}

const char *group_namespace(const struct group *group)
{
    const struct workload_refs *workloads = &group->request.workloads;
    return workloads->count > 0 ? workloads->items[0].namespace : NULL;
}

bool name_is_in_namespace(const char *name, const char *namespace)
{
    return namespace && text_starts(name, namespace) && name[strlen(namespace)] == '/';
}

bool group_is_overrun(const struct group *group, int64_t now)
{
    return group->status == GROUP_ALLOCATED && now > group->end;
}

int64_t group_waited(const struct group *group)
{
    if (group->ready == TIME_NONE)
        return TIME_NONE;
    int64_t since = group->clock_start != TIME_NONE ? group->clock_start : group->start;
    return number_max(group->ready - since, 0);
}

int64_t group_suggested_deadline(const struct group *group)
{
    int64_t waited = group_waited(group);
    if (group->first_deadline == 0 || (waited == TIME_NONE && group->request.startup == 0))
        return 0;
    return group->first_deadline + (waited != TIME_NONE ? waited : group->request.startup);
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[OUTCOME_COUNT] = {"unknown", "completed", "failed", "cancelled"};
    return names[outcome];
}
