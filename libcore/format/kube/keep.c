/* Which fields of an object are worth parsing.
 *
 * Most of a pod is managedFields, env, mounts and status that matching never reads. The fields of
 * pods and nodes are listed here. Those of a workload are derived from the row of its kind, and the
 * annotations from the gang conventions, once for each kind that a snapshot has.
 */
#include "format/kube/cluster.h"

#define METADATA                                                                                   \
    ALL("name"), ALL("namespace"), ALL("uid"), ALL("creationTimestamp"), ALL("labels"),            \
        ALL("deletionTimestamp"),                                                                  \
        SOME("ownerReferences", ALL("apiVersion"), ALL("kind"), ALL("name"), ALL("uid"),           \
             ALL("controller"))
#define PORTS SOME("ports", ALL("hostPort"), ALL("containerPort"), ALL("hostIP"), ALL("protocol"))
#define GANG_FIELDS ALL("schedulingGroup"), ALL("workloadRef")
#define POD_SPEC                                                                                   \
    ALL("nodeName"), SOME_BY("containers", running_container),                                     \
        SOME_BY("initContainers", running_container), ALL("resources"), ALL("overhead"),           \
        ALL("hostNetwork"), ALL("activeDeadlineSeconds"), GANG_FIELDS

static const struct keep running_container[] = {
    ALL("name"), SOME("resources", ALL("requests"), ALL("limits")), PORTS, ALL("restartPolicy"),
    {0},
};

static const struct keep container_status[] = {
    ALL("name"),
    SOME("resources", ALL("requests")),
    ALL("allocatedResources"),
    SOME("state", SOME("running", ALL("startedAt")),
         SOME("terminated", ALL("startedAt"), ALL("finishedAt"))),
    {0},
};

static const struct keep pod_status[] = {
    ALL("phase"),
    ALL("startTime"),
    ALL("resize"),
    ALL("nominatedNodeName"),
    ALL("resourceClaimStatuses"),
    SOME("extendedResourceClaimStatus", ALL("resourceClaimName")),
    SOME("conditions", ALL("type"), ALL("status"), ALL("reason"), ALL("lastTransitionTime")),
    SOME_BY("containerStatuses", container_status),
    SOME_BY("initContainerStatuses", container_status),
    {0},
};

/* A preference matters only to a quota on terms that reach into other namespaces. */
static const struct keep peer_terms[] = {
    ALL(REQUIRED),
    SOME(PREFERRED, SOME("podAffinityTerm", ALL("namespaces"), ALL("namespaceSelector"))),
    {0},
};

static const struct keep snapshot_pod[] = {
    SOME("spec", POD_SPEC, ALL("priority"), ALL("priorityClassName"),
         SOME_BY("volumes", pod_volume_keep),
         SOME("affinity", SOME_BY("podAntiAffinity", peer_terms),
              SOME_BY("podAffinity", peer_terms), SOME("nodeAffinity", ALL(REQUIRED))),
         ALL("nodeSelector"),
         SOME("tolerations", ALL("key"), ALL("operator"), ALL("value"), ALL("effect")),
         ALL("topologySpreadConstraints"), ALL("resourceClaims"), ALL("schedulingGates")),
    SOME_BY("status", pod_status),
    {0},
};

static const struct keep snapshot_node[] = {
    SOME("metadata", ALL("name"), ALL("labels"), ALL("creationTimestamp"), ALL("resourceVersion")),
    SOME("spec", ALL("taints"), ALL("unschedulable")),
    SOME("status", ALL("allocatable"), ALL("capacity"),
         SOME("conditions", ALL("type"), ALL("status"), ALL("lastHeartbeatTime"))),
    {0},
};

static const struct keep workload_status[] = {
    SOME("status", ALL("conditions"), ALL("startTime"), ALL("completionTime")), {0}};
static const struct keep gang_template[] = {SOME("spec", ALL("priorityClassName"), GANG_FIELDS),
                                            {0}};
static const struct keep plain_metadata[] = {METADATA, {0}};
static const struct keep namespace_alone[] = {SOME("metadata", ALL("namespace")), {0}};
static const struct keep whole_workload[] = {ALL("spec"), ALL("status"), {0}};
static const struct keep request_workload[] = {
    SOME("metadata", METADATA, ALL("annotations")), ALL("spec"), ALL("status"), {0}};

static const struct keep request_pod[] = {
    SOME("metadata", METADATA, ALL("annotations")),
    SOME("spec", POD_SPEC, ALL("nodeSelector"), ALL("affinity"), ALL("tolerations"),
         ALL("topologySpreadConstraints"), ALL("runtimeClassName"), ALL("volumes"),
         ALL("resourceClaims"), ALL("priority"), ALL("priorityClassName"), ALL("schedulerName"),
         ALL("preemptionPolicy"), ALL("schedulingGates")),
    SOME_BY("status", pod_status),
    {0},
};

const struct keep *keep_with(struct arena *arena, const struct keep *keep, const char *key,
                             const struct keep *below)
{
    size_t count = 0;
    while (keep[count].key)
        count++;
    struct keep *copy =
        memcpy(ARENA_NEW(arena, struct keep, count + 2), keep, count * sizeof *keep);
    struct keep *member = copy;
    while (member->key && (member->key[0] != key[0] || strcmp(member->key, key) != 0))
        member++;
    if (!member->key || !below)
        *member = (struct keep){strlen(key), key, below};
    else
        for (; member->below && below->key; below++)
            member->below = keep_with(arena, member->below, below->key, below->below);
    return copy;
}

/* As keep_with(), at a dotted path, which may be NULL. */
static const struct keep *with_path(struct arena *arena, const struct keep *keep, const char *path,
                                    const struct keep *below)
{
    if (!path)
        return keep;
    const char *dot = strchr(path, '.');
    if (!dot)
        return keep_with(arena, keep, path, below);
    return keep_with(arena, keep, arena_substring(arena, path, (size_t)(dot - path)),
                     with_path(arena, KEEP({0}), dot + 1, below));
}

/* Such kinds come in thousands, and a snapshot needs of their templates only the gang. */
static const struct keep *workload_outline(struct arena *arena, const struct kind *kind,
                                           const struct keep *metadata)
{
    const char *const paths[] = {kind->deadline,       kind->suspend,     kind->active,
                                 kind->priority,       kind->queue,       kind->phase,
                                 kind->priority_class, kind->success_time};
    const struct keep *spec = keep_with(arena, kind->spec_reads, "template",
                                        keep_with(arena, gang_template, "metadata", metadata));
    spec = with_path(arena, spec, "template.spec.nodeName", NULL);
    const struct keep *keep =
        with_path(arena, workload_status, text_or(kind->shape_at, "spec"), spec);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        keep = with_path(arena, keep, paths[i], NULL);
    if (kind->identity)
        keep = with_path(arena, keep, "metadata.generation", NULL);
    return kind->status_reads ? keep_with(arena, keep, "status", kind->status_reads) : keep;
}

const struct keep *kept_fields_metadata(struct kept_fields *kept)
{
    /* Annotations can be large, so a snapshot keeps only those that it reads. */
    static const struct keep annotations[] = {ALL(ANNOTATION_MIRROR),
                                              ALL(ANNOTATION_USER),
                                              ALL(ANNOTATION_QUEUE),
                                              ALL(ANNOTATION_CHILDREN),
                                              {0}};
    struct arena *arena = kept->arena;
    if (!kept->metadata)
        kept->metadata = keep_with(
            arena, KEEP({0}), "metadata",
            keep_with(arena, plain_metadata, "annotations", conventions_keep(arena, annotations)));
    return kept->metadata;
}

/* `kind` is NULL to keep the whole spec and status. */
static const struct keep *derive(struct kept_fields *kept, const struct kind *kind)
{
    struct arena *arena = kept->arena;
    const struct keep *metadata = kept_fields_metadata(kept)->below;
    const struct keep *keep = kind && kind->is_pod ? snapshot_pod : whole_workload;
    if (kind && kind->spec_reads)
        keep = workload_outline(arena, kind, metadata);
    return keep_with(arena, keep, "metadata", metadata);
}

const struct keep *kept_fields_find(struct kept_fields *kept, const char *api_version,
                                    const char *spelled)
{
    if (text_equal(spelled, "Node"))
        return snapshot_node;
    const struct kind *kind = kind_find(api_version, spelled);
    if (!kind && (text_ends(spelled, "List") || text_equal(spelled, "Status")))
        return NULL;
    if (!kind) {
        const struct fact_type *fact = fact_type_find(api_version, spelled);
        return fact ? fact->keep : namespace_alone;
    }
    /* Without an apiVersion, a Job may yet turn out to be Volcano's. */
    if (!api_version && !kind->is_pod)
        kind = NULL;
    void **slot = map_slot(&kept->by_kind, kept->arena, (uintptr_t)kind);
    if (!*slot)
        *slot = (void *)derive(kept, kind);
    return *slot;
}

const struct keep *kube_request_keep(void *context, const char *api_version, const char *spelled)
{
    (void)context;
    const struct kind *kind = kind_find(api_version, spelled);
    if (kind)
        return kind->is_pod ? request_pod : request_workload;
    /* A fact is parsed whole, since it may be a hook. */
    return text_equal(spelled, "Node") ? namespace_alone : NULL;
}
