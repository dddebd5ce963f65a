/* The shapes of the kinds that operators add: JobSet, LeaderWorkerSet, Kubeflow, Ray, Volcano and
 * Kueue. */
#include "base/limits.h"
#include "format/kube/kinds/shapes.h"

#include <strings.h>

#define JOBSET_EXCLUSIVE "alpha.jobset.sigs.k8s.io/exclusive-topology"

/* Counts stop just past the limit, where the workload is refused. */
static uint32_t times(uint32_t a, uint32_t b)
{
    return (uint32_t)number_min((int64_t)a * b, LIMIT_MEMBERS + 1);
}

/* A JobSet ends by a deadline only if all its Jobs start together and each has one. */
static void limit_jobset(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    if (text_equal(text_at(fields, spec, "startupPolicy.startupPolicyOrder"), "InOrder") ||
        count_at(fields, spec, "failurePolicy.maxRestarts", 0) > 0)
        return;
    struct spot longest = {NULL, ""};
    int64_t most = 0;
    ELEMENT_EACH(job, fields, spec, "replicatedJobs")
    {
        struct spot spot = spot_at(fields, job, "template.spec.activeDeadlineSeconds");
        int64_t seconds = field_integer(fields, spot.parent, spot.key, 0, INT64_MAX, 0);
        if (seconds == 0 || json_array_size(field_array(fields, job, "dependsOn")) > 0)
            return;
        if (seconds > most) {
            most = seconds;
            longest = spot;
        }
    }
    workload_limit(workload, longest, "spec.replicatedJobs[].template.spec.activeDeadlineSeconds");
}

void shape_jobset(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    ELEMENT_EACH(job, fields, spec, "replicatedJobs")
    {
        const char *name = given_string(fields, job, "name");
        const json_t *job_spec = object_at(fields, job, "template.spec");
        uint32_t width = job_width(fields, job_spec, 0);
        struct labels added = {0};
        shape_label(workload, &added, "jobset.sigs.k8s.io/jobset-name", workload->ref.name);
        shape_label(workload, &added, "jobset.sigs.k8s.io/replicatedjob-name", name);
        struct pod_set *set =
            workload_add_set(workload, job_spec, "template",
                             times(count_at(fields, job, "replicas", 1), width), &added);
        set->role = name;
        struct locality *locality = &set->template->role.locality;
        if (locality->slice_key && locality->slice_size == 0)
            locality->slice_size = width;
        shape_note_annotation(workload, workload->reading->object.json, JOBSET_EXCLUSIVE, set);
        shape_note_annotation(workload, field_value(job, "template"), JOBSET_EXCLUSIVE, set);
    }
    limit_jobset(workload, spec);
}

void shape_leader_workers(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    const json_t *group = field_object(fields, spec, "leaderWorkerTemplate");
    uint32_t size = (uint32_t)field_integer(fields, group, "size", 1, INT32_MAX, 1);
    const char *leads = field_value(group, "leaderTemplate") ? "leaderTemplate" : "workerTemplate";
    struct labels added = {0};
    shape_label(workload, &added, "leaderworkerset.sigs.k8s.io/name", workload->ref.name);
    workload->groups = count_at(fields, spec, "replicas", 1);
    if (workload->groups > LIMIT_GROUPS)
        field_fail(fields, spec, "replicas", "over the limit of %d groups", LIMIT_GROUPS);
    workload->count_omitted = !field_value(spec, "replicas");

    workload_add_set(workload, group, "workerTemplate", size - 1, &added)->role = "worker";
    shape_label(workload, &added, "leaderworkerset.sigs.k8s.io/worker-index", "0");
    struct pod_set *leader = workload_add_set(workload, group, leads, 1, &added);
    leader->role = "leader";
    const json_t *object = workload->reading->object.json;
    shape_note_annotation(workload, object, "leaderworkerset.sigs.k8s.io/exclusive-topology",
                          leader);
    shape_note_annotation(workload, object,
                          "leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology", leader);
    struct pod_set first = *leader;
    *leader = workload->sets.items[0];
    workload->sets.items[0] = first;
}

/* In the order of the roles, which must not depend on how a map was written. */
static const struct replica_type {
    const char *kind;
    const char *specs;
    const char *type;
    const char *role;
    uint32_t replicas;
    bool leads; /* the job cannot run without it */
} replica_types[] = {
    {KIND_MPIJOB, "mpiReplicaSpecs", "Launcher", "launcher", 1, true},
    {KIND_MPIJOB, "mpiReplicaSpecs", "Worker", "worker", 0, false},
    {"PyTorchJob", "pytorchReplicaSpecs", "Master", "master", 1, true},
    {"PyTorchJob", "pytorchReplicaSpecs", "Worker", "worker", 1, false},
    {"TFJob", "tfReplicaSpecs", "Chief", "chief", 1, true},
    {"TFJob", "tfReplicaSpecs", "Master", "master", 1, true},
    {"TFJob", "tfReplicaSpecs", "PS", "ps", 1, false},
    {"TFJob", "tfReplicaSpecs", "Worker", "worker", 1, false},
    {"TFJob", "tfReplicaSpecs", "Evaluator", "evaluator", 1, false},
};

static void add_replicas(struct workload *workload, const json_t *spec, const json_t *replicas,
                         const struct replica_type *row)
{
    struct fields *fields = workload->reading->fields;
    const json_t *elastic = row->leads ? NULL : field_object(fields, spec, "elasticPolicy");
    uint32_t least = count_at(fields, elastic, "minReplicas", 0);
    uint32_t count = count_at(fields, replicas, "replicas", least ? least : row->replicas);
    struct labels added = {0};
    shape_label(workload, &added, "training.kubeflow.org/job-name", workload->ref.name);
    shape_label(workload, &added, "training.kubeflow.org/replica-type", row->role);
    if (text_equal(row->kind, KIND_MPIJOB))
        shape_label(workload, &added, "training.kubeflow.org/job-role", row->role);
    struct pod_set *set = workload_add_set(workload, replicas, "template", count, &added);
    set->role = row->role;
    set->min_is_own = row->leads || least > 0;
    if (least > 0 && least < count)
        set->min = least;
}

void shape_kubeflow(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    const json_t *specs = NULL;
    const char *field = NULL;
    for (size_t i = 0; i < COUNT_OF(replica_types); i++) {
        const struct replica_type *row = &replica_types[i];
        if (!text_equal(row->kind, workload->kind->name))
            continue;
        field = row->specs;
        specs = field_object(fields, spec, field);
        /* The operators accept these names in any case. */
        KEY_EACH(type, specs)
        if (strcasecmp(type, row->type) == 0)
            add_replicas(workload, spec, field_object(fields, specs, type), row);
    }
    if (workload->sets.count == 0 || workload->sets.count != json_object_size(specs))
        field_fail(fields, spec, field, "expected the replica types of a %s", workload->kind->name);
}

static struct pod_set *add_ray_group(struct workload *workload, const json_t *group,
                                     const char *type, const char *name, uint32_t count)
{
    struct labels added = {0};
    if (text_equal(workload->kind->name, KIND_RAYCLUSTER))
        shape_label(workload, &added, "ray.io/cluster", workload->ref.name);
    shape_label(workload, &added, "ray.io/is-ray-node", "yes");
    shape_label(workload, &added, "ray.io/node-type", type);
    shape_label(workload, &added, "ray.io/group", name);
    return workload_add_set(workload, group, "template", count, &added);
}

/* The container that KubeRay adds to the head, and the pod that it makes to submit a job. */
static struct container ray_default(struct arena *arena, enum container_kind kind,
                                    int64_t mebibytes)
{
    struct container container = {.kind = kind};
    *amounts_slot(&container.requests, arena, RESOURCE_CPU) = 500;
    *amounts_slot(&container.requests, arena, RESOURCE_MEMORY) = mebibytes << 20;
    return container;
}

static void add_to_head(struct workload *workload, struct container container)
{
    struct demand *demand = &workload->sets.items[0].template->demand;
    *LIST_PUSH(workload->reading->fields->arena, &demand->containers) = container;
}

void shape_ray_cluster(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    bool scales = field_bool(fields, spec, "enableInTreeAutoscaling", false);
    const json_t *head = field_object(fields, spec, "headGroupSpec");
    add_ray_group(workload, head, "head", "headgroup", 1)->role = "head";
    if (scales) {
        const json_t *resources = object_at(fields, spec, "autoscalerOptions.resources");
        add_to_head(workload, resources ? container_read(fields, resources, CONTAINER_MAIN)
                                        : ray_default(fields->arena, CONTAINER_MAIN, 512));
    }
    ELEMENT_EACH(group, fields, spec, "workerGroupSpecs")
    {
        if (field_bool(fields, group, "suspend", false))
            continue;
        uint32_t least = count_at(fields, group, "minReplicas", 0);
        uint32_t most = count_at(fields, group, "maxReplicas", INT32_MAX);
        uint32_t hosts = count_at(fields, group, "numOfHosts", 1);
        int64_t replicas = number_max(count_at(fields, group, "replicas", 0), least);
        uint32_t count = times((uint32_t)number_min(replicas, most), hosts);
        const char *name = given_string(fields, group, "groupName");
        struct pod_set *set = add_ray_group(workload, group, "worker", name, count);
        set->role = text_or(name, "worker");
        if (scales)
            set->min = (uint32_t)number_min(times(least, hosts), count);
    }
}

void shape_ray_job(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    const char *mode = text_or(given_text(fields, spec, "submissionMode"), "K8sJobMode");
    if (json_object_size(field_object(fields, spec, "clusterSelector")) == 0) {
        shape_ray_cluster(workload, field_object(fields, spec, "rayClusterSpec"));
        if (text_equal(mode, "SidecarMode"))
            add_to_head(workload, ray_default(fields->arena, CONTAINER_MAIN, 200));
    }
    if (!text_equal(mode, "K8sJobMode"))
        return;
    struct labels added = {0};
    shape_job_labels(workload, &added, workload->ref.name);
    struct pod_set *set;
    if (field_value(spec, "submitterPodTemplate")) {
        set = workload_add_set(workload, spec, "submitterPodTemplate", 1, &added);
    } else {
        struct object pod = {.namespace = workload->ref.namespace};
        set = workload_add_pod(workload, &pod, 1, &added);
        *LIST_PUSH(fields->arena, &set->template->demand.containers) =
            ray_default(fields->arena, CONTAINER_MAIN, 200);
    }
    set->role = "submitter";
}

void shape_volcano(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    uint64_t sum = 0;
    ELEMENT_EACH(task, fields, spec, "tasks")
    {
        const char *name = given_string(fields, task, "name");
        if (!name)
            name = arena_format(fields->arena, "default%u", workload->sets.count);
        uint32_t count = count_at(fields, task, "replicas", 0);
        struct labels added = {0};
        shape_label(workload, &added, "volcano.sh/job-name", workload->ref.name);
        shape_label(workload, &added, "volcano.sh/task-spec", name);
        struct pod_set *set = workload_add_set(workload, task, "template", count, &added);
        set->role = name;
        set->min = (uint32_t)number_min(count_at(fields, task, "minAvailable", count), count);
        sum += set->min;
        if (field_value(spec, "networkTopology"))
            strings_add(&set->template->unchecked, fields->arena, "networkTopology");
    }
    /* Volcano ignores the tasks' minimums when the job's own is below their sum. */
    LIST_EACH(set, &workload->sets)
        set->min_is_own = workload->minimum >= sum;
    if (workload->minimum > workload_members(workload))
        field_fail(fields, spec, "minAvailable", "more than the replicas of all tasks");
}

void shape_pod_sets(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    ELEMENT_EACH(entry, fields, spec, "podSets")
    {
        uint32_t count = count_at(fields, entry, "count", 1);
        struct pod_set *set = workload_add_set(workload, entry, "template", count, NULL);
        set->role = text_or(given_string(fields, entry, "name"), "main");
        set->min = (uint32_t)field_integer(fields, entry, "minCount", 0, count, count);
        template_set_topology(fields, field_object(fields, entry, "topologyRequest"),
                              set->template);
    }
}
