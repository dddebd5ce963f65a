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
    for (uint32_t i = 0; i < objects->count && !request.children; i++)
        request.children = objects->items[i]->children;
    struct group group = group_of(&request, follow_start(observation, time));
    group.id = observation->id;
    group.name = observation->name;
    group.adopted = true;
    return group;
}

/* A workload may be applied, or scaled up, some time after its room is held. */
static uint64_t most_members(const struct following *following, const struct group *group)
{
    const struct moment *moment = &following->application->coverage->moment;
    const struct evidence *evidence = following->evidence;
    if (!evidence->wanted_is_known || !moment_is_past_grace(moment, group, group_made(group)))
        return UINT64_MAX;
    uint64_t most = evidence->wanted;
    LIST_EACH(seen, &following->observation->pods)
        most += pod_is_bare(*seen) && !pod_is_finished(*seen);
    return most;
}

static struct attendance attendance_of(const struct following *following, const struct group *group)
{
    const struct moment *moment = &following->application->coverage->moment;
    const struct evidence *evidence = following->evidence;
    uint32_t live = evidence->live_pods + evidence->kept_pods.count;
    bool earlier = moment_precedes(moment, group);
    struct attendance attendance = {
        .live = {ARENA_NEW(following->arena, struct pod, live), 0, live},
        .wanted = earlier || evidence->may_want_more ? UINT64_MAX : evidence->wanted,
        .most = most_members(following, group),
        .in_doubt = earlier || evidence->pods_doubt || evidence_doubt(group, evidence),
        .time = moment->time,
        .grace = moment->grace,
    };
    LIST_EACH(pod, &evidence->kept_pods)
        *LIST_PUSH(following->arena, &attendance.live) = *pod;
    LIST_EACH(item, &following->observation->pods) {
        const struct seen_pod *seen = *item;
        struct pod pod = seen->pod;
        if (seen->node && !pod_is_live(seen)) /* pods_store() has looked up the others */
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
    enum renewal renewal =
        remember_workloads(group, following->observation, !evidence->pods_doubt, following->arena);
    if (group->status != GROUP_ALLOCATED)
        return false;
    bool was_idle = group->end == TIME_NEVER && group->request.duration > 0;
    bool wakes = was_idle && evidence->wanted + evidence->live_pods + evidence->unbound_pods > 0;
    if (renewal == RENEWAL_WHOLE || wakes)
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
    follow_time(application, group, following->observation, evidence, members);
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
                              struct group *group, bool leaving)
{
    const struct coverage *coverage = following->application->coverage;
    struct strings lost = {0};
    add_nodes(following, &group->holds, true, &lost);
    if (old && members_held(&group->holds) < members_held(&old->holds))
        add_nodes(following, &old->holds, true, &lost);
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
           old->seen_running == group->seen_running && old->seen_workload == group->seen_workload &&
           old->stale_since == group->stale_since;
}

static void note_workload(struct group *group, const struct observation *observation,
                          const struct evidence *evidence)
{
    if (!group->seen_workload && evidence_shows_workload(evidence))
        group->seen_workload = group->object_unseen = true;
    LIST_EACH(workload, &observation->workloads)
        group->object_unseen &= (*workload)->inferred;
}

static struct purge judge(const struct following *following, struct group *group)
{
    struct application *application = following->application;
    const struct coverage *coverage = application->coverage;
    const struct evidence *evidence = following->evidence;
    if (!reach_has(&coverage->judged, following->observation->namespace))
        return (struct purge){0};
    const char *reason = evidence_purge_reason(group, evidence, &coverage->moment);
    enum doubt doubt = evidence_doubt(group, evidence);
    if (reason && doubt) {
        doubted_report_group(application->session, group, doubt);
        return (struct purge){0};
    }
    if (!reason) {
        group->stale_since = 0;
        if (evidence_is_unclaimed(group, evidence, &coverage->moment))
            *LIST_PUSH(application->arena, &application->unclaimed) = group->id;
        return (struct purge){0};
    }
    if (coverage->max_purge >= 0 &&
        (group->stale_since == 0 || group->stale_since > coverage->moment.time))
        group->stale_since = coverage->moment.time;
    return (struct purge){group->id,
                          group->stale_since,
                          {.purged = true, .reason = reason, .outcome = evidence->outcome}};
}

static bool holds_for_lost_pods(const struct group *group)
{
    LIST_EACH(hold, &group->holds)
        if (!hold->bound && hold->vacated)
            return true;
    return false;
}

/* What a later input showed of the group stands. */
static bool knows_better(const struct application *application, const struct group *group,
                         const struct observation *observation)
{
    bool older = observation->pods.count > 0 &&
                 ages_is_older(&application->ages, KIND_POD, observation->namespace);
    LIST_EACH(workload, &observation->workloads)
        older |= ages_is_older(&application->ages, (*workload)->ref.kind, "") &&
                 observation->pods.count == 0;
    return older && group->seen_workload;
}

struct purge follow_group(struct application *application, const struct observation *observation)
{
    const struct coverage *coverage = application->coverage;
    struct session *session = application->session;
    struct arena *arena = session->scratch;
    const struct group *old =
        observation->adopted ? NULL : ledger_group(session->ledger, observation->id, arena);
    if (old && knows_better(application, old, observation))
        return (struct purge){0};
    struct group *group = ARENA_NEW(arena, struct group, 1);
    *group = old ? *old : new_group(observation, coverage->moment.time);
    group->holds = nodes_translate(&application->nodes, &group->holds, arena);

    struct evidence evidence = evidence_of(observation, group_made(group), group->seen_running);
    evidence.listed = map_find_string(&coverage->listed, group->name) != NULL;
    gaps_find(application, group, observation, &evidence);
    note_workload(group, observation, &evidence);

    struct following following = {application, observation, &evidence, arena};
    if (follow_pods(&following, group)) {
        struct strings nodes = {0};
        add_nodes(&following, &group->holds, false, &nodes);
        report_nodes(&following, old ? "moved" : "adopted", group, nodes);
    }
    if (holds_for_lost_pods(group))
        *LIST_PUSH(application->arena, &application->yielding) = group->id;
    struct purge purge = judge(&following, group);
    follow_lost_nodes(&following, old, group, purge.id != 0);
    drop_lost_vacancies(&following, group);
    if (!old)
        life_begin(session, group, NULL, NULL);
    else if (!is_untouched(observation, old, group))
        life_change(session, old, group);
    return purge;
}
