/* What a snapshot may have left out of one group: pods of it, or its workload's object. */
#include "ops/reconcile/apply.h"

static enum doubt doubt_of_its_pods(const struct application *application,
                                    const struct group *group, const char *namespace)
{
    const struct coverage *coverage = application->coverage;
    if (!coverage->pods.all && coverage->pods.names.count == 0)
        return DOUBT_NONE;
    if (namespace)
        return doubt_of_members(coverage, group, namespace);
    /* Pods of any namespace may bear its name. */
    if (coverage->is_one_object)
        return DOUBT_PARTIAL;
    if (coverage_has_whole_pages(coverage))
        return DOUBT_PAGES;
    return application->has_unseen_namespace ? DOUBT_NAMESPACE : DOUBT_NONE;
}

static enum doubt doubt_of_its_object(const struct coverage *coverage,
                                      const struct workload_ref *ref)
{
    if (coverage->snapshot->is_dump)
        return DOUBT_KIND;
    enum doubt doubt = doubt_of_object(coverage, ref->kind, ref->namespace, ref->name);
    return doubt == DOUBT_KIND && coverage->whole ? DOUBT_NONE : doubt;
}

/* A live pod shows that an object exists which the snapshot files under its owner. */
static bool pods_descend_from(const struct observation *observation, const struct map *absent)
{
    LIST_EACH(seen, &observation->pods) {
        struct ancestry ancestry = pod_ancestry(*seen);
        for (uint32_t i = 0; i < ancestry.count && !pod_is_finished(*seen); i++)
            if (map_find(absent, workload_hash(&ancestry.refs[i])))
                return true;
    }
    return false;
}

static void find_missing_objects(const struct application *application, const struct group *group,
                                 const struct observation *observation, struct evidence *evidence)
{
    struct arena *arena = application->session->scratch;
    struct map shown = {0};
    struct map absent = {0};
    LIST_EACH(workload, &observation->workloads)
        *map_slot(&shown, arena, workload_hash(&(*workload)->ref)) = &shown;
    LIST_EACH(ref, &group->request.workloads) {
        if (workload_is_bare_pod(ref) || observation->is_one_pod ||
            map_find(&shown, workload_hash(ref)))
            continue;
        *map_slot(&absent, arena, workload_hash(ref)) = &absent;
        enum doubt doubt = doubt_of_its_object(application->coverage, ref);
        if (doubt && (!evidence->objects_doubt || evidence->objects_doubt == DOUBT_KIND))
            evidence->objects_doubt = doubt;
    }
    bool accounted_for =
        absent.count == 0 || (application->coverage->complete && !evidence->objects_doubt &&
                              !pods_descend_from(observation, &absent));
    /* A request that names no workload yet, and a group of which nothing shows, go by no count. */
    bool has_workload =
        shown.count > 0 || (group->request.workloads.count > 0 && observation->pods.count > 0);
    evidence->wanted_is_known = has_workload && accounted_for && !evidence->may_want_more;
}

void gaps_find(const struct application *application, const struct group *group,
               const struct observation *observation, struct evidence *evidence)
{
    const struct kept_pods *kept = map_find(&application->kept_pods, group->id);
    if (kept)
        evidence->kept_pods = kept->pods;
    evidence->pods_doubt =
        kept ? kept->doubt : doubt_of_its_pods(application, group, observation->namespace);
    find_missing_objects(application, group, observation, evidence);
}
