#include "model/snapshot.h"

#include <ctype.h>

bool workload_is_bare_pod(const struct workload_ref *workload)
{
    return text_equal(workload->kind, KIND_POD);
}

bool workloads_are_one_pod(const struct workload_refs *workloads)
{
    const struct workload_ref *refs = workloads->items;
    return workloads->count == 2 && workload_is_bare_pod(&refs[0]) &&
           !workload_is_bare_pod(&refs[1]) && !text_equal(refs[1].kind, KIND_KUEUE);
}

bool pod_is_bare(const struct seen_pod *seen)
{
    return workload_is_bare_pod(&seen->pod.workload);
}

bool workload_stands_alone(const struct fact_source *cluster, const struct workload_ref *workload,
                           struct arena *arena)
{
    const char *kind = arena_format(arena, FACT_WORKLOAD "%s", workload->kind);
    return cluster->has_group(cluster->context, workload) ||
           cluster->find(cluster->context, kind, workload->namespace, workload->name, arena).count;
}

void pods_overrule_guesses(const struct seen_pods *pods, const struct fact_source *cluster,
                           struct arena *arena)
{
    static bool answers[] = {false, true};
    struct map asked = {0};
    LIST_EACH(item, pods) {
        struct seen_pod *seen = *item;
        if (!seen->guessed)
            continue;
        void **answer = map_slot(&asked, arena, workload_hash(&seen->owner));
        if (!*answer)
            *answer = &answers[workload_stands_alone(cluster, &seen->owner, arena)];
        if (!*(const bool *)*answer)
            continue;
        seen->pod.workload = seen->owner;
        seen->owner = (struct workload_ref){0};
        seen->guessed = false;
    }
}

struct ancestry pod_ancestry(const struct seen_pod *seen)
{
    const struct pod *pod = &seen->pod;
    struct ancestry ancestry = {0};
    if (!pod_is_bare(seen))
        ancestry.refs[ancestry.count++] =
            (struct workload_ref){pod->workload.namespace, KIND_POD, pod->name, pod->uid};
    if (seen->owner.kind)
        ancestry.refs[ancestry.count++] = seen->owner;
    ancestry.refs[ancestry.count++] = pod->workload;
    return ancestry;
}

const struct kind_extent *extent_find(const struct snapshot *snapshot, const char *kind)
{
    LIST_EACH(extent, &snapshot->extents)
        if (text_equal(extent->kind, kind))
            return extent;
    return NULL;
}

const char *usual_group_name(const struct workload_ref *workload, const char *gang,
                             struct arena *arena)
{
    return gang ? gang : arena_format(arena, "%s/%s", workload->namespace, workload->name);
}

const char *name_with_kind(const char *name, const char *kind, struct arena *arena)
{
    char *longer = arena_format(arena, "%s:%s", name, kind);
    for (char *letter = longer + strlen(name); *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return longer;
}
