/* The kinds that operators add: Kubeflow's training jobs, and Kueue's Workload. */
#include "format/kube/kinds/roles.h"

#include <strings.h>

#define KUBEFLOW "training.kubeflow.org/"

struct replica_type {
    const char *type;
    const char *role;
    uint32_t replicas;
    bool leads; /* the job cannot run without it */
};

struct kubeflow_details {
    const char *specs;
    const char *operator_name;    /* NULL for the MPI operator, which labels `job-role` instead */
    struct replica_type types[7]; /* in the order of the roles; the last has no type */
};

static void add_replicas(struct workload *workload, const struct tree *spec,
                         const struct tree *replicas, const struct replica_type *row)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *elastic = row->leads ? NULL : field_object(fields, spec, "elasticPolicy");
    uint32_t least = count_at(fields, elastic, "minReplicas", 0);
    uint32_t count = count_at(fields, replicas, "replicas", least ? least : row->replicas);
    const struct kubeflow_details *details = workload->kind->details;
    struct labels added = workload_own_labels(workload, row->role);
    if (!details->operator_name)
        workload_label(workload, &added, workload->kind->role_labels[1], row->role);
    struct pod_set *set = workload_add_set(workload, replicas, "template", count, &added);
    set->role = row->role;
    set->min_is_own = row->leads || least > 0;
    if (least > 0 && least < count)
        set->min = least;
    if (row->leads &&
        text_equal(field_text(fields, spec, "launcherCreationPolicy"), "WaitForWorkersReady"))
        set->arrival = ARRIVAL_BESIDE;
    const struct tree *statuses =
        field_object(fields, workload->reading->object.status, "replicaStatuses");
    workload_discount(workload, set,
                      count_at(fields, field_object(fields, statuses, row->type), "succeeded", 0));
}

static void shape_kubeflow(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct kubeflow_details *details = workload->kind->details;
    const struct tree *specs = field_object(fields, spec, details->specs);
    for (const struct replica_type *row = details->types; row->type; row++) {
        /* The operators accept these names in any case. */
        KEY_EACH(type, specs)
            if (strcasecmp(type, row->type) == 0)
                add_replicas(workload, spec, field_object(fields, specs, type), row);
    }
    if (workload->sets.count == 0 || workload->sets.count != field_members(specs))
        field_fail(fields, spec, details->specs, "expected the replica types of a %s",
                   workload->kind->name);
}

/* Kubeflow's kinds share their labels, so the row with no operator's name must come last. */
static bool claims_kubeflow(struct label_claim *claim)
{
    const struct kubeflow_details *details = claim->kind->details;
    if (claim->owner && claim->owner->shape == shape_kubeflow)
        return claim->owner == claim->kind;
    const char *name = given_text(claim->fields, claim->pod->labels, KUBEFLOW "operator-name");
    return !details->operator_name || text_equal(name, details->operator_name);
}

static void shape_pod_sets(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    ELEMENT_EACH(entry, fields, spec, "podSets") {
        uint32_t count = count_at(fields, entry, "count", 1);
        struct pod_set *set = workload_add_set(workload, entry, "template", count, NULL);
        set->role = text_or(given_string(fields, entry, "name"), "main");
        set->min = (uint32_t)field_integer(fields, entry, "minCount", 0, count, count);
        template_set_topology(fields, field_object(fields, entry, "topologyRequest"),
                              set->template);
        workload_discount(
            workload, set,
            count_at(fields, status_entry(workload, "reclaimablePods", set->role), "count", 0));
    }
}

#define KUBEFLOW_JOB(...)                                                                          \
    .group = "kubeflow.org", .shape = shape_kubeflow, .batch = true, .is_gang = true,              \
    .details = &(const struct kubeflow_details){__VA_ARGS__},                                      \
    .minimum = "spec.runPolicy.schedulingPolicy.minAvailable",                                     \
    .deadline = "spec.runPolicy.activeDeadlineSeconds", .suspend = "spec.runPolicy.suspend",       \
    .priority_class = "spec.runPolicy.schedulingPolicy.priorityClass",                             \
    .queue = "spec.runPolicy.schedulingPolicy.queue", .default_queue = "default",                  \
    .name_labels = {KUBEFLOW "job-name"}, .claims = claims_kubeflow,                               \
    .role_labels = {KUBEFLOW "replica-type", KUBEFLOW "job-role"}
#define KUEUE                                                                                      \
    .shape = shape_pod_sets, .batch = true, .deadline = "spec.maximumExecutionTimeSeconds",        \
    .active = "spec.active", .priority = "spec.priority", .queue = "spec.queueName",               \
    .is_a_shadow = true, .success_reason = "Succeeded"

// clang-format off
const struct kind operator_kinds[] = {
    {"PyTorchJob", KUBEFLOW_JOB("pytorchReplicaSpecs", "pytorchjob-controller",
     {{"Master", "master", 1, true}, {"Worker", "worker", 1, false}})},
    {"TFJob", KUBEFLOW_JOB("tfReplicaSpecs", "tfjob-controller",
     {{"Chief", "chief", 1, true}, {"Master", "master", 1, true}, {"PS", "ps", 1, false},
      {"Worker", "worker", 1, false}, {"Evaluator", "evaluator", 1, false}})},
    {"XGBoostJob", KUBEFLOW_JOB("xgbReplicaSpecs", "xgboostjob-controller",
     {{"Master", "master", 1, true}, {"Worker", "worker", 1, false}})},
    {"PaddleJob", KUBEFLOW_JOB("paddleReplicaSpecs", "paddlejob-controller",
     {{"Master", "master", 1, true}, {"Worker", "worker", 1, false}})},
    {"JAXJob", KUBEFLOW_JOB("jaxReplicaSpecs", "jaxjob-controller",
     {{"Worker", "worker", 1, false}})},
    {"MXJob", KUBEFLOW_JOB("mxReplicaSpecs", "mxjob-controller",
     {{"Scheduler", "scheduler", 1, true}, {"Server", "server", 1, false},
      {"Worker", "worker", 1, false}, {"TunerTracker", "tunertracker", 1, true},
      {"TunerServer", "tunerserver", 1, false}, {"Tuner", "tuner", 1, false}})},
    {"MPIJob", KUBEFLOW_JOB("mpiReplicaSpecs", NULL,
     {{"Launcher", "launcher", 1, true}, {"Worker", "worker", 0, false}})},
    {KIND_KUEUE, "kueue.x-k8s.io", "v1beta1", KUEUE, .priority_class = "spec.priorityClassName"},
    {KIND_KUEUE, "kueue.x-k8s.io", KUEUE, .priority_class = "spec.priorityClassRef.name"},
    {0},
};
// clang-format on
