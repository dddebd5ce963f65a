/* Applying a snapshot: nodes, facts, pods, groups, purges, and then the index. */
#include "ops/reconcile/apply.h"

static uint64_t pod_key(const struct pod *pod)
{
    return hash_string(pod->name, workload_hash(&pod->workload));
}

static void drop_stale_pods(struct application *application)
{
    const struct coverage *coverage = application->coverage;
    struct session *session = application->session;
    struct arena_mark start = arena_mark(session->scratch);
    struct map given = {0};
    LIST_EACH(seen, &coverage->snapshot->pods)
        if (pod_is_live(*seen) || coverage->keeps_pods)
            *map_slot(&given, session->scratch, pod_key(&(*seen)->pod)) = *seen;

    struct arena_mark mark = arena_mark(session->scratch);
    struct pod_walk walk;
    ledger_pods(session->ledger, NULL, &walk);
    while (pod_walk_next(&walk, session->scratch)) {
        const struct seen_pod *seen = map_find(&given, pod_key(&walk.pod));
        bool stale = seen ? !pod_is_live(seen) : !coverage->keeps_pods;
        if (stale && reach_has(&coverage->pods, walk.pod.workload.namespace))
            ledger_change_pod(session->ledger, &walk.pod, NULL);
        arena_rewind(session->scratch, mark);
    }
    arena_rewind(session->scratch, start);
}

static void apply_pods(struct application *application, const struct observations *observations)
{
    const struct coverage *coverage = application->coverage;
    struct ledger *ledger = application->session->ledger;
    bool reaches = coverage->pods.all || coverage->pods.names.count > 0;
    if (reaches && store_count(ledger_store(ledger), TABLE_PODS) > 0)
        drop_stale_pods(application);
    for (uint32_t i = 0; i < coverage->snapshot->pods.count; i++) {
        const struct seen_pod *seen = coverage->snapshot->pods.items[i];
        if (!pod_is_live(seen))
            continue;
        struct pod pod = seen->pod;
        pod.node = nodes_id(&application->nodes, seen->node);
        pod.group = observations->of_pod[i] ? observations->of_pod[i]->id : 0;
        ledger_change_pod(ledger, NULL, &pod);
    }
}

struct purge {
    uint64_t id;
    struct release release;
};

struct purges {
    LIST_OF(struct purge);
};

static struct purges follow_groups(struct application *application,
                                   const struct observation_list *observations)
{
    const struct coverage *coverage = application->coverage;
    struct arena *scratch = application->session->scratch;
    struct purges purges = {0};
    LIST_EACH(item, observations) {
        const struct observation *observation = *item;
        struct arena_mark mark = arena_mark(scratch);
        struct evidence evidence;
        const struct group *group = follow_group(application, observation, &evidence);
        const char *reason = evidence_purge_reason(group, &evidence, &coverage->moment);
        if (reason && reach_has(&coverage->judged, observation->namespace))
            *LIST_PUSH(application->arena, &purges) = (struct purge){
                group->id, {.purged = true, .reason = reason, .outcome = evidence.outcome}};
        arena_rewind(scratch, mark);
    }
    return purges;
}

static void purge_groups(struct session *session, const struct purges *purges)
{
    LIST_EACH(purge, purges) {
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *group = ledger_group(session->ledger, purge->id, session->scratch);
        if (group)
            end_group(session, group, &purge->release);
        arena_rewind(session->scratch, mark);
    }
}

static void settle_stray(struct session *session, const struct observation *stray)
{
    if (strlen(stray->name) > LIMIT_NAME_BYTES)
        return;
    const struct ending *ending = ledger_ending(session->ledger, stray->name, session->scratch);
    int64_t since = ending ? ending->submitted : 0;
    end_settle(session, stray->name, evidence_of(stray, since, false).outcome);
}

/* A group purged for its finished pods has no outcome until a snapshot shows their owner. */
static void settle_strays(struct application *application, const struct observation_list *strays)
{
    struct session *session = application->session;
    LIST_EACH(stray, strays) {
        struct arena_mark mark = arena_mark(session->scratch);
        if (reach_has(&application->coverage->judged, (*stray)->namespace))
            settle_stray(session, *stray);
        arena_rewind(session->scratch, mark);
    }
}

static void apply_groups(struct application *application)
{
    const struct coverage *coverage = application->coverage;
    struct session *session = application->session;
    bool runs_pods = application->nodes.can.runs_pods;
    struct observations observations = observations_gather(
        session->ledger, coverage->snapshot, runs_pods, application->arena, session->scratch);
    if (runs_pods)
        apply_pods(application, &observations);
    else if (coverage->snapshot->pods.count > 0)
        report_warning(session, "pods name no cores, so on a Flux cluster they only show which "
                                "groups are alive, and are not counted as usage");

    struct purges purges = follow_groups(application, &observations.groups);
    application->held_back = coverage->max_purge >= 0 && purges.count > coverage->max_purge;
    if (application->held_back) {
        report_warning(session, "%u stale group%s, over --max-purge %lld; none was purged",
                       purges.count, purges.count == 1 ? "" : "s", (long long)coverage->max_purge);
        return;
    }
    purge_groups(session, &purges);
    settle_strays(application, &observations.strays);
}

bool apply_snapshot(struct application *application, struct error *error)
{
    const struct coverage *coverage = application->coverage;
    struct session *session = application->session;
    LIST_EACH(warning, &coverage->snapshot->warnings)
        report_warning(session, "%s", *warning);

    ledger_suspend_index(session->ledger);
    if (!nodes_update(&application->nodes, &coverage->snapshot->nodes, coverage->complete, error))
        return false;
    apply_facts(application);
    /* Pods must find the groups that records describe, and a record may need the cores of a group
     * that is stale. The first can only happen on Kubernetes, and the second only on Flux. */
    bool runs_pods = application->nodes.can.runs_pods;
    if (runs_pods && !adopt_records(application, error))
        return false;
    apply_groups(application);
    if (!runs_pods && !adopt_records(application, error))
        return false;
    struct ids returned = application->returned;
    returned.items =
        arena_copy(session->scratch, returned.items, returned.count * sizeof *returned.items);
    /* The index needs about as much memory as the nodes and the observations took. */
    arena_free(application->arena);
    ledger_reindex(session->ledger);
    LIST_EACH(id, &returned) {
        struct arena_mark mark = arena_mark(session->scratch);
        overcommit_yield(session, *id, true);
        arena_rewind(session->scratch, mark);
    }
    if (runs_pods)
        overcommit_report(session, application->arena);
    return true;
}
