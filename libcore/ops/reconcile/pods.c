/* Applying the pods of a snapshot: which stored ones go, and which of the input's count. */
#include "ops/reconcile/apply.h"

/* A name is one pod's at a time, whoever owns it. */
static uint64_t pod_key(const struct pod *pod)
{
    return hash_string(pod->name, hash_string(pod->workload.namespace, 0));
}

static void keep_in_doubt(struct application *application, const struct pod *pod, enum doubt doubt)
{
    struct arena *arena = application->arena;
    if (!pod->group)
        return;
    struct kept_pods *kept =
        slot_value(map_slot(&application->kept_pods, arena, pod->group), arena, sizeof *kept);
    kept->doubt = doubt;
    *LIST_PUSH(arena, &kept->pods) = *(struct pod *)codec_copy(&schema_pod, pod, arena);
}

static void judge_absent(struct application *application, const struct pod *pod)
{
    const struct coverage *coverage = application->coverage;
    const char *namespace = pod->workload.namespace;
    if (!reach_has(&coverage->pods, namespace)) {
        ages_leave_pod(&application->ages, pod);
        return;
    }
    enum doubt doubt = ages_pod_is_newer(&application->ages, pod)
                           ? DOUBT_OLDER
                           : doubt_of_object(coverage, KIND_POD, namespace, pod->name);
    if (!doubt) {
        ledger_change_pod(application->session->ledger, pod, NULL);
        return;
    }
    ages_leave_pod(&application->ages, pod);
    keep_in_doubt(application, pod, doubt);
    doubted_add(&application->doubted, application->arena, KIND_POD, doubt);
    application->has_unseen_namespace |= doubt == DOUBT_NAMESPACE;
}

/* Takes out of `given` each pod of which the state has later news. */
static void judge_stored(struct application *application, struct map *given)
{
    struct session *session = application->session;
    struct arena_mark mark = arena_mark(session->scratch);
    struct pod_walk walk;
    ledger_pods(session->ledger, NULL, &walk);
    for (; pod_walk_next(&walk, session->scratch); arena_rewind(session->scratch, mark)) {
        const struct pod *pod = &walk.pod;
        struct seen_pod **place = map_find(given, pod_key(pod));
        if (!place || !*place) {
            judge_absent(application, pod);
        } else if (ages_pod_is_newer(&application->ages, pod)) {
            keep_in_doubt(application, pod, DOUBT_OLDER);
            *place = NULL;
        } else if (!pod_is_live(*place) ||
                   workload_hash(&(*place)->pod.workload) != workload_hash(&pod->workload)) {
            ledger_change_pod(session->ledger, pod, NULL);
        }
    }
}

/* Older input must not bring back a group that has ended since. */
static bool has_ended_since(const struct application *application, const struct seen_pod *seen)
{
    const struct workload_ref *workload = &seen->pod.workload;
    struct session *session = application->session;
    if (!seen->adoptable || !ages_is_older(&application->ages, KIND_POD, workload->namespace))
        return false;
    struct arena_mark mark = arena_mark(session->scratch);
    const char *name = usual_group_name(workload, seen->gang, session->scratch);
    const struct ending *ending = ledger_ending(session->ledger, name, session->scratch);
    bool ended =
        ending && ending->purged &&
        (application->ages.older_by_content || ending->ended >= application->coverage->moment.time);
    arena_rewind(session->scratch, mark);
    return ended;
}

struct seen_pods pods_sift(struct application *application)
{
    struct session *session = application->session;
    const struct seen_pods *input = &application->coverage->snapshot->pods;
    struct seen_pod **pods = ARENA_NEW(application->arena, struct seen_pod *, input->count);
    for (uint32_t i = 0; i < input->count; i++)
        pods[i] = has_ended_since(application, input->items[i]) ? NULL : input->items[i];

    if (coverage_shows_usage(application->coverage) &&
        store_count(ledger_store(session->ledger), TABLE_PODS) > 0) {
        struct arena_mark mark = arena_mark(session->scratch);
        struct map given = {0};
        for (uint32_t i = 0; i < input->count; i++)
            if (pods[i])
                *map_slot(&given, session->scratch, pod_key(&pods[i]->pod)) = (void *)&pods[i];
        judge_stored(application, &given);
        arena_rewind(session->scratch, mark);
    }
    struct seen_pods current = {pods, 0, input->count};
    for (uint32_t i = 0; i < input->count; i++)
        if (pods[i])
            pods[current.count++] = pods[i];
    return current;
}

void pods_store(struct application *application, const struct seen_pods *pods,
                struct observation *const *of_pod)
{
    struct arena *scratch = application->session->scratch;
    struct arena_mark mark = arena_mark(scratch);
    const struct pod **live =
        (const struct pod **)arena_table(scratch, pods->count, sizeof(void *));
    uint32_t count = 0;
    const char *namespace = NULL;
    int64_t shown = 0;
    for (uint32_t i = 0; i < pods->count; i++) {
        struct seen_pod *seen = pods->items[i];
        if (!pod_is_live(seen))
            continue;
        struct pod *pod = &seen->pod;
        if (pod->workload.namespace != namespace)
            shown = ages_shown(&application->ages, namespace = pod->workload.namespace);
        pod->shown = shown;
        pod->node = nodes_id(&application->nodes, seen->node);
        pod->group = of_pod[i] ? of_pod[i]->id : 0;
        live[count++] = pod;
    }
    ledger_lend_pods(application->session->ledger, live, count);
    arena_rewind(scratch, mark);
}
