/* Which documents are Kubernetes', and which of their fields are worth parsing.
 *
 * Most of a pod is managedFields, env, mounts and status that matching never
 * reads. A field that a reader starts to use must be added here too.
 */
#include "format/kube/keep.h"

#include "format/kube/dumps.h"
#include "format/kube/facts.h"
#include "format/kube/kinds/kinds.h"
#include "format/kube/kube.h"

#define OWNERS                                                                                     \
    SOME("ownerReferences", ALL("apiVersion"), ALL("kind"), ALL("name"), ALL("uid"),               \
         ALL("controller"))
#define IDENTITY ALL("name"), ALL("namespace"), ALL("uid"), ALL("creationTimestamp"), OWNERS
#define PORTS SOME("ports", ALL("hostPort"), ALL("containerPort"), ALL("hostIP"), ALL("protocol"))

/* Annotations can be large, and a snapshot needs only those that name a gang, a role or a user. */
static const struct keep snapshot_annotations[] = {
    ALL("scheduling.k8s.io/group-name"),
    ALL("scheduling.volcano.sh/group-name"),
    ALL("scheduling.volcano.sh/queue-name"),
    ALL("kueue.x-k8s.io/pod-group-name"),
    ALL("kueue.x-k8s.io/workload"),
    ALL("kueue.x-k8s.io/podset"),
    ALL("gang.scheduling.koordinator.sh/name"),
    ALL("yunikorn.apache.org/app-id"),
    ALL("yunikorn.apache.org/queue"),
    ALL("yunikorn.apache.org/task-group-name"),
    ALL("volcano.sh/task-spec"),
    ALL("kubernetes.io/config.mirror"),
    ALL("resmatch/user"),
    ALL("resmatch/queue"),
    {0},
};

static const struct keep snapshot_metadata[] = {
    IDENTITY, ALL("labels"), {"annotations", snapshot_annotations}, ALL("deletionTimestamp"), {0},
};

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
    SOME("conditions", ALL("type"), ALL("status"), ALL("reason"), ALL("lastTransitionTime")),
    {"containerStatuses", container_status},
    {"initContainerStatuses", container_status},
    {0},
};

static const struct keep snapshot_pod[] = {
    {"metadata", snapshot_metadata},
    SOME("spec", ALL("nodeName"), {"containers", running_container},
         {"initContainers", running_container}, ALL("resources"), ALL("overhead"),
         ALL("hostNetwork"), ALL("activeDeadlineSeconds"), ALL("schedulingGroup"),
         ALL("workloadRef"), SOME("volumes", ALL("persistentVolumeClaim")),
         SOME("affinity",
              SOME("podAntiAffinity", ALL("requiredDuringSchedulingIgnoredDuringExecution")))),
    {"status", pod_status},
    {0},
};

static const struct keep snapshot_node[] = {
    SOME("metadata", ALL("name"), ALL("labels")),
    SOME("spec", ALL("taints"), ALL("unschedulable")),
    SOME("status", ALL("allocatable"), ALL("capacity"),
         SOME("conditions", ALL("type"), ALL("status"))),
    {0},
};

/* Kubernetes' own kinds come in thousands, and their templates matter only for the gang. */
static const struct keep snapshot_builtin_spec[] = {
    ALL("replicas"),
    ALL("parallelism"),
    ALL("completions"),
    ALL("backoffLimit"),
    ALL("suspend"),
    ALL("activeDeadlineSeconds"),
    SOME("jobTemplate", {"spec", snapshot_builtin_spec}),
    SOME("template", {"metadata", snapshot_metadata},
         SOME("spec", ALL("activeDeadlineSeconds"), ALL("priorityClassName"),
              ALL("schedulingGroup"), ALL("workloadRef"))),
    {0},
};

static const struct keep snapshot_builtin[] = {
    {"metadata", snapshot_metadata},
    {"spec", snapshot_builtin_spec},
    SOME("status", ALL("conditions"), ALL("succeeded"), ALL("startTime"), ALL("completionTime"),
         ALL("desiredNumberScheduled")),
    {0},
};

static const struct keep snapshot_custom[] = {
    {"metadata", snapshot_metadata}, ALL("spec"), ALL("status"), {0}};

static const struct keep snapshot_other[] = {SOME("metadata", ALL("namespace")), {0}};

static const struct keep request_metadata[] = {
    IDENTITY, ALL("labels"), ALL("annotations"), ALL("deletionTimestamp"), {0}};

static const struct keep request_pod[] = {
    {"metadata", request_metadata},
    SOME("spec", {"containers", running_container}, {"initContainers", running_container},
         ALL("nodeName"), ALL("nodeSelector"), ALL("affinity"), ALL("tolerations"),
         ALL("topologySpreadConstraints"), ALL("resources"), ALL("overhead"), ALL("hostNetwork"),
         ALL("runtimeClassName"), ALL("volumes"), ALL("resourceClaims"), ALL("priority"),
         ALL("priorityClassName"), ALL("activeDeadlineSeconds"), ALL("schedulerName"),
         ALL("schedulingGates"), ALL("schedulingGroup"), ALL("workloadRef")),
    {"status", pod_status},
    {0},
};

static const struct keep request_workload[] = {
    {"metadata", request_metadata}, ALL("spec"), ALL("status"), {0}};

bool kube_knows(const struct document *document)
{
    /* A native request with a stray `kind` is to be refused by name, not passed over. */
    if (!document->api_version && json_object_get(document->value, "roles"))
        return false;
    if (document->kind || is_listing_error(document))
        return true;
    if (document->part == DOCUMENT_ENVELOPE)
        return json_object_get(document->value, "items");
    return document->part == DOCUMENT_ITEM && json_object_get(document->value, "metadata");
}

const struct keep *kube_snapshot_keep(const char *api_version, const char *kind)
{
    if (!kind || text_ends(kind, "List") || text_equal(kind, "Status"))
        return NULL;
    if (text_equal(kind, "Node"))
        return snapshot_node;
    const struct kind *row = kind_find(api_version, kind);
    if (!row) {
        const struct keep *fact = fact_keep(api_version, kind);
        return fact ? fact : snapshot_other;
    }
    if (text_equal(row->name, KIND_POD))
        return snapshot_pod;
    /* Without an apiVersion, a Job may yet turn out to be Volcano's. */
    return api_version && !strchr(row->group, '.') ? snapshot_builtin : snapshot_custom;
}

const struct keep *kube_request_keep(const char *api_version, const char *kind)
{
    const struct kind *row = kind_find(api_version, kind);
    if (row)
        return text_equal(row->name, KIND_POD) ? request_pod : request_workload;
    return text_equal(kind, "Node") ? snapshot_other : fact_keep(api_version, kind);
}
