/* Making a group follow what a snapshot shows of it: its workloads, its holds, its lost nodes. */
#include "ops/reconcile/apply.h"

struct following {
    struct application *application;
    const struct observation *observation;
    const struct evidence *evidence;
    struct arena *arena;
};

static struct group new_group(const struct observation *observation, int64_t time)
{
    struct request request = {.group = observation->name};
    const struct seen_workload_list *objects = &observation->workloads;
    if (objects->count > 0) {
        request.user = objects->items[0]->user;
        request.queue = objects->items[0]->queue;
        request.priority = objects->items[0]->priority;
    }
    struct group group = group_of(&request, follow_start(observation, time));
    group.id = observation->id;
    group.name = observation->name;
    group.adopted = true;
    return group;
}

static struct attendance attendance_of(const struct following *following, const struct group *group)
{
    const struct moment *moment = &following->application->coverage->moment;
    uint32_t live = following->evidence->live_pods;
    struct attendance attendance = {
        .live = {ARENA_NEW(following->arena, struct pod, live), 0, live},
        .wanted = moment_precedes(moment, group) || following->evidence->may_want_more
                      ? UINT64_MAX
                      : following->evidence->wanted,
        .time = moment->time,
        .grace = moment->grace,
    };
    LIST_EACH(item, &following->observation->pods) {
        const struct seen_pod *seen = *item;
        struct pod pod = seen->pod;
        if (seen->node)
            pod.node = nodes_id(&following->application->nodes, seen->node);
        if (!pod_is_finished(seen))
            *LIST_PUSH(following->arena, seen->node ? &attendance.live : &attendance.waiting) = pod;
        else if (evidence_counts_pod(seen, group->start))
            *LIST_PUSH(following->arena, &attendance.finished) = pod;
    }
    return attendance;
}

/* A workload that runs although its group still waits has been placed by something else. */
static void start_running(const struct following *following, struct group *group)
{
    int64_t time = following->application->coverage->moment.time;
    int64_t start =
        number_max(follow_start(following->observation, time), number_min(group->submitted, time));
    life_enter(group, GROUP_ALLOCATED, start, (struct holds){0});
}

static void forget_earlier_run(const struct following *following, struct group *group)
{
    int64_t time = following->application->coverage->moment.time;
    group->start = number_max(group->start, follow_start(following->observation, time));
    group->clock_start = TIME_NONE;
    group->ready = TIME_NONE;
    group->first_deadline = 0;
}

/* Returns whether the group has moved. */
static bool follow_pods(const struct following *following, struct group *group)
{
    const struct application *application = following->application;
    const struct evidence *evidence = following->evidence;
    bool starts = group->status != GROUP_ALLOCATED && evidence->live_pods > 0;
    if (starts && application->nodes.can.runs_pods)
        start_running(following, group);
    enum renewal renewal = remember_workloads(group, following->observation, following->arena);
    if (group->status != GROUP_ALLOCATED)
        return false;
    if (renewal == RENEWAL_WHOLE)
        forget_earlier_run(following, group);

    uint64_t members = members_held(&group->holds);
    if (starts || group->adopted)
        members = (uint64_t)number_max(evidence->live_pods + evidence->unbound_pods,
                                       (int64_t)evidence->wanted);
    bool moved = false;
    if (application->nodes.can.runs_pods &&
        reach_has(&application->coverage->pods, following->observation->namespace)) {
        struct attendance attendance = attendance_of(following, group);
        bindings_follow(group, &attendance, following->arena);
        moved = members_follow(group, &attendance, following->arena);
    }
    follow_time(application, group, following->observation, members);
    group->seen_running |= evidence->listed || evidence->live_pods > 0;
    return moved || renewal != RENEWAL_NONE;
}

/* Adds the names of the nodes of these holds: all, or only those that are gone. */
static void add_nodes(const struct following *following, const struct holds *holds, bool gone_only,
                      struct strings *names)
{
    LIST_EACH(hold, holds) {
        const struct known_node *entry = nodes_by_id(&following->application->nodes, hold->node);
        if (entry && (entry->node.gone || !gone_only))
            *LIST_PUSH(following->arena, names) = entry->node.name;
    }
}

static void report_nodes(const struct following *following, const char *name,
                         const struct group *group, struct strings nodes)
{
    struct event event = {.name = name, .group = group->name, .id = group->id};
    LIST_SORT(&nodes, text_order);
    for (uint32_t i = 0; i < nodes.count; i++)
        if (i == 0 || !text_equal(nodes.items[i - 1], nodes.items[i]))
            *LIST_PUSH(following->arena, &event.nodes) = nodes.items[i];
    report_event(following->application->session, &event);
}

static void drop_lost_vacancies(const struct following *following, struct group *group)
{
    struct holds kept = {0};
    LIST_EACH(hold, &group->vacancies) {
        const struct known_node *entry = nodes_by_id(&following->application->nodes, hold->node);
        if (entry && !entry->node.gone)
            *LIST_PUSH(following->arena, &kept) = *hold;
    }
    group->vacancies = kept;
}

/* The nodes that took members with them count too, unless those members run again elsewhere. */
static void follow_lost_nodes(const struct following *following, const struct group *old,
                              struct group *group)
{
    const struct coverage *coverage = following->application->coverage;
    struct strings lost = {0};
    add_nodes(following, &group->holds, true, &lost);
    if (old && members_held(&group->holds) < members_held(&old->holds))
        add_nodes(following, &old->holds, true, &lost);
    bool leaving = reach_has(&coverage->judged, following->observation->namespace) &&
                   evidence_purge_reason(group, following->evidence, &coverage->moment);
    if (lost.count == 0) {
        group->degraded = false;
    } else if (coverage->complete && !group->degraded && !leaving) {
        group->degraded = true;
        report_nodes(following, "degraded", group, lost);
    }
}

/* Of a group that no pod or object belongs to, only these can have changed. */
static bool is_untouched(const struct observation *observation, const struct group *old,
                         const struct group *group)
{
    return observation->pods.count + observation->workloads.count == 0 &&
           old->holds.items == group->holds.items && old->vacancies.count == 0 &&
           old->bindings.count == group->bindings.count && old->degraded == group->degraded &&
           old->seen_running == group->seen_running && old->seen_workload == group->seen_workload;
}

const struct group *follow_group(struct application *application,
                                 const struct observation *observation, struct evidence *evidence)
{
    const struct coverage *coverage = application->coverage;
    struct session *session = application->session;
    struct arena *arena = session->scratch;
    const struct group *old =
        observation->adopted ? NULL : ledger_group(session->ledger, observation->id, arena);
    struct group *group = ARENA_NEW(arena, struct group, 1);
    *group = old ? *old : new_group(observation, coverage->moment.time);
    group->holds = nodes_translate(&application->nodes, &group->holds, arena);

    *evidence = evidence_of(observation, group_made(group), group->seen_running);
    evidence->listed = map_find_string(&coverage->listed, group->name) != NULL;
    group->seen_workload |= evidence_shows_workload(evidence);

    struct following following = {application, observation, evidence, arena};
    if (follow_pods(&following, group)) {
        struct strings nodes = {0};
        add_nodes(&following, &group->holds, false, &nodes);
        report_nodes(&following, old ? "moved" : "adopted", group, nodes);
    }
    if (old && old->vacancies.count > 0 && evidence->unbound_pods + evidence->wanted > 0)
        *LIST_PUSH(application->arena, &application->returned) = group->id;
    follow_lost_nodes(&following, old, group);
    drop_lost_vacancies(&following, group);
    if (!old)
        life_begin(session, group, NULL, NULL);
    else if (!is_untouched(observation, old, group))
        life_change(session, old, group);
    return group;
}
