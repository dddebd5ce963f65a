/* The kinds of workload, one table row each. */
#include "format/kube/kinds/kinds.h"

#include "format/kube/kinds/shapes.h"

/* The fields that several rows share. */
#define KUBEFLOW                                                                                   \
    "kubeflow.org", .shape = shape_kubeflow, .batch = true, .is_gang = true,                       \
                    .minimum = "spec.runPolicy.schedulingPolicy.minAvailable",                     \
                    .deadline = "spec.runPolicy.activeDeadlineSeconds",                            \
                    .suspend = "spec.runPolicy.suspend",                                           \
                    .priority_class = "spec.runPolicy.schedulingPolicy.priorityClass",             \
                    .queue = "spec.runPolicy.schedulingPolicy.queue", .default_queue = "default"
#define MCAD                                                                                       \
    .shape = shape_mcad, .batch = true, .minimum = "spec.schedulingSpec.minAvailable",             \
    .deadline = "spec.schedulingSpec.dispatchDuration.limit", .priority = "spec.priority",         \
    .phase = "status.state"
#define KUEUE                                                                                      \
    .shape = shape_pod_sets, .batch = true, .deadline = "spec.maximumExecutionTimeSeconds",        \
    .active = "spec.active", .priority = "spec.priority", .queue = "spec.queueName",               \
    .is_a_shadow = true

static const struct kind kinds[] = {
    {KIND_POD, "", .shape = shape_pod, .deadline = "spec.activeDeadlineSeconds",
     .priority = "spec.priority", .phase = "status.phase"},
    {KIND_JOB, "batch", .shape = shape_job, .batch = true,
     .minimum = "spec.scheduling.schedulingPolicy.gang.minCount",
     .deadline = "spec.activeDeadlineSeconds", .suspend = "spec.suspend"},
    {KIND_REPLICASET, "apps", .shape = shape_replicas},
    {KIND_DEPLOYMENT, "apps", .shape = shape_replicas},
    {"StatefulSet", "apps", .shape = shape_stateful},
    {KIND_DAEMONSET, "apps", .shape = shape_daemons},
    {"ReplicationController", "", .shape = shape_replicas},
    {KIND_CRONJOB, "batch", .shape = shape_job, .shape_at = "spec.jobTemplate.spec", .batch = true,
     .minimum = "spec.jobTemplate.spec.scheduling.schedulingPolicy.gang.minCount",
     .deadline = "spec.jobTemplate.spec.activeDeadlineSeconds", .suspend = "spec.suspend"},
    {KIND_JOBSET, "jobset.x-k8s.io", .shape = shape_jobset, .batch = true,
     .suspend = "spec.suspend", .phase = "status.terminalState"},
    {KIND_LWS, "leaderworkerset.x-k8s.io", .shape = shape_leader_workers, .batch = true},
    {KIND_MPIJOB, KUBEFLOW},
    {"PyTorchJob", KUBEFLOW},
    {"TFJob", KUBEFLOW},
    {KIND_RAYCLUSTER, "ray.io", .shape = shape_ray_cluster, .batch = true,
     .suspend = "spec.suspend", .priority_label = "ray.io/priority-class-name"},
    {KIND_RAYJOB, "ray.io", .shape = shape_ray_job, .batch = true,
     .deadline = "spec.activeDeadlineSeconds", .suspend = "spec.suspend",
     .priority_label = "ray.io/priority-class-name", .phase = "status.jobDeploymentStatus"},
    {KIND_VOLCANO, "batch.volcano.sh", .spelled = "Job", .shape = shape_volcano, .batch = true,
     .is_gang = true, .minimum = "spec.minAvailable", .priority_class = "spec.priorityClassName",
     .queue = "spec.queue", .default_queue = "default", .phase = "status.state.phase"},
    {KIND_APPWRAPPER, "workload.codeflare.dev", "v1beta1", MCAD},
    {KIND_APPWRAPPER, "mcad.ibm.com", NULL, MCAD},
    {KIND_APPWRAPPER, "workload.codeflare.dev", .shape = shape_components, .batch = true,
     .suspend = "spec.suspend", .phase = "status.phase"},
    {KIND_MINICLUSTER, "flux-framework.org", .shape = shape_minicluster, .batch = true,
     .is_gang = true, .minimum = "spec.minSize", .deadline = "spec.deadlineSeconds",
     .no_deadline = 31500000, .is_its_job = true},
    {KIND_KUEUE, "kueue.x-k8s.io", "v1beta1", KUEUE, .priority_class = "spec.priorityClassName"},
    {KIND_KUEUE, "kueue.x-k8s.io", KUEUE, .priority_class = "spec.priorityClassRef.name"},
};

static bool has_version(const struct kind *kind, const char *api_version)
{
    return !kind->version || text_ends(api_version, kind->version);
}

const struct kind *kind_find(const char *api_version, const char *spelled)
{
    for (const struct kind *kind = kinds; spelled && kind < kinds + COUNT_OF(kinds); kind++)
        if (strcmp(text_or(kind->spelled, kind->name), spelled) == 0 &&
            in_group(api_version, kind->group) && has_version(kind, api_version))
            return kind;
    return NULL;
}

const struct kind *kind_named(const char *name)
{
    const struct kind *kind = kinds;
    while (kind + 1 < kinds + COUNT_OF(kinds) && !text_equal(kind->name, name))
        kind++;
    return kind;
}
