/* The kinds that operators add: JobSet, LeaderWorkerSet, Kubeflow, Ray, Volcano and Kueue. */
#include "format/kube/owner_chain.h"
#include "format/kube/workload.h"

#include <strings.h>

#define JOBSET_EXCLUSIVE "alpha.jobset.sigs.k8s.io/exclusive-topology"
#define KIND_RAYJOB "RayJob"
#define KUBEFLOW "training.kubeflow.org/"
#define LWS "leaderworkerset.sigs.k8s.io/"
#define RAY "ray.io/"

/* Counts stop just past the limit, where the workload is refused. */
static uint32_t times(uint32_t a, uint32_t b)
{
    return (uint32_t)number_min((int64_t)a * b, LIMIT_MEMBERS + 1);
}

/* The labels by which the controller gives a pod the workload's name, and `role` if not NULL. */
static struct labels own_labels(struct workload *workload, const char *role)
{
    struct labels labels = {0};
    workload_label(workload, &labels, workload->kind->name_labels[0], workload->ref.name);
    workload_label(workload, &labels, workload->kind->role_labels[0], role);
    return labels;
}

/* Reports an annotation of `object` that changes the placement in a way that is not modelled. */
static void note_annotation(struct fields *fields, const json_t *object, const char *key,
                            struct pod_set *set)
{
    if (given_text(fields, object_at(fields, object, "metadata.annotations"), key))
        strings_add_once(&set->template->unchecked, fields->arena, key);
}

static bool jobset_is_in_order(struct fields *fields, const json_t *spec)
{
    return text_equal(text_at(fields, spec, "startupPolicy.startupPolicyOrder"), "InOrder");
}

static bool jobset_may_restart(struct fields *fields, const json_t *spec)
{
    const json_t *policy = field_object(fields, spec, "failurePolicy");
    ELEMENT_EACH(rule, fields, policy, "rules")
        if (text_ends(field_text(fields, rule, "action"), "AndIgnoreMaxRestarts"))
            return true;
    return count_at(fields, policy, "maxRestarts", 0) > 0;
}

/* A JobSet ends by a deadline only if all its Jobs start together, once, and each has one. */
static void limit_jobset(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    if (jobset_is_in_order(fields, spec) || jobset_may_restart(fields, spec))
        return;
    struct field_spot longest = {NULL, ""};
    int64_t most = 0;
    ELEMENT_EACH(job, fields, spec, "replicatedJobs") {
        struct field_spot spot = spot_at(fields, job, "template.spec.activeDeadlineSeconds");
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

static enum arrival jobset_arrival(struct fields *fields, const json_t *job, bool has_predecessor)
{
    enum arrival arrival = has_predecessor ? ARRIVAL_BESIDE : ARRIVAL_AT_ONCE;
    ELEMENT_EACH(dependency, fields, job, "dependsOn") {
        if (text_equal(field_text(fields, dependency, "status"), "Complete"))
            return ARRIVAL_AFTER;
        arrival = ARRIVAL_BESIDE;
    }
    return arrival;
}

static void shape_jobset(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    ELEMENT_EACH(job, fields, spec, "replicatedJobs") {
        const char *name = given_string(fields, job, "name");
        const json_t *job_spec = object_at(fields, job, "template.spec");
        uint32_t width = job_width(fields, job_spec, 0);
        struct labels added = own_labels(workload, name);
        struct pod_set *set =
            workload_add_set(workload, job_spec, "template",
                             times(count_at(fields, job, "replicas", 1), width), &added);
        set->role = name;
        set->arrival = jobset_arrival(fields, job,
                                      workload->sets.count > 1 && jobset_is_in_order(fields, spec));
        const json_t *status = status_entry(workload, "replicatedJobsStatus", name);
        workload_discount(workload, set, times(count_at(fields, status, "succeeded", 0), width));
        struct locality *locality = &set->template->role.locality;
        /* Kueue lets only a JobSet leave the size of a slice out: each Job is then one slice. */
        if (locality->slice_key && locality->slice_size == 0)
            locality->slice_size = width;
        note_annotation(fields, workload->reading->object.json, JOBSET_EXCLUSIVE, set);
        note_annotation(fields, field_value(job, "template"), JOBSET_EXCLUSIVE, set);
    }
    limit_jobset(workload, spec);
}

static void shape_leader_workers(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    const json_t *group = field_object(fields, spec, "leaderWorkerTemplate");
    uint32_t size = (uint32_t)field_integer(fields, group, "size", 1, INT32_MAX, 1);
    const char *leads = field_value(group, "leaderTemplate") ? "leaderTemplate" : "workerTemplate";
    struct labels added = own_labels(workload, NULL);
    workload->groups = count_at(fields, spec, "replicas", 1);
    if (workload->groups > LIMIT_GROUPS) {
        field_odd(fields, ODD_HARMLESS, spec, "replicas", "over the limit of %d groups",
                  LIMIT_GROUPS);
        workload->groups = LIMIT_GROUPS;
    }
    workload->count_omitted = !field_value(spec, "replicas");

    const json_t *object = workload->reading->object.json;
    struct pod_set *workers = workload_add_set(workload, group, "workerTemplate", size - 1, &added);
    workers->role = "worker";
    /* An exclusive topology is that of the leader's node, so the workers wait for that too. */
    if (text_equal(field_text(fields, spec, "startupPolicy"), "LeaderReady") ||
        field_value(workload->reading->object.annotations, LWS "exclusive-topology"))
        workers->arrival = ARRIVAL_BESIDE;
    workload_label(workload, &added, LWS "worker-index", "0");
    struct pod_set *leader = workload_add_set(workload, group, leads, 1, &added);
    leader->role = "leader";
    note_annotation(fields, object, LWS "exclusive-topology", leader);
    note_annotation(fields, object, LWS "subgroup-exclusive-topology", leader);
    struct pod_set first = *leader;
    *leader = workload->sets.items[0];
    workload->sets.items[0] = first;
}

static bool claims_leader_worker(struct label_claim *claim)
{
    const char *index = given_text(claim->fields, claim->pod->labels, LWS "worker-index");
    claim->role = text_equal(index, "0") ? "leader" : "worker";
    return true;
}

struct replica_type {
    const char *type;
    const char *role;
    uint32_t replicas;
    bool leads; /* the job cannot run without it */
};

struct kubeflow_details {
    const char *specs;
    const char *operator_name;    /* NULL for the MPI operator, which labels `job-role` instead */
    struct replica_type types[6]; /* in the order of the roles; the last has no type */
};

static void add_replicas(struct workload *workload, const json_t *spec, const json_t *replicas,
                         const struct replica_type *row)
{
    struct fields *fields = workload->reading->fields;
    const json_t *elastic = row->leads ? NULL : field_object(fields, spec, "elasticPolicy");
    uint32_t least = count_at(fields, elastic, "minReplicas", 0);
    uint32_t count = count_at(fields, replicas, "replicas", least ? least : row->replicas);
    const struct kubeflow_details *details = workload->kind->details;
    struct labels added = own_labels(workload, row->role);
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
    const json_t *statuses =
        field_object(fields, workload->reading->object.status, "replicaStatuses");
    workload_discount(workload, set,
                      count_at(fields, field_object(fields, statuses, row->type), "succeeded", 0));
}

static void shape_kubeflow(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct kubeflow_details *details = workload->kind->details;
    const json_t *specs = field_object(fields, spec, details->specs);
    for (const struct replica_type *row = details->types; row->type; row++) {
        /* The operators accept these names in any case. */
        KEY_EACH(type, specs)
            if (strcasecmp(type, row->type) == 0)
                add_replicas(workload, spec, field_object(fields, specs, type), row);
    }
    if (workload->sets.count == 0 || workload->sets.count != json_object_size(specs))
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

static struct pod_set *add_ray_group(struct workload *workload, const json_t *group,
                                     const char *type, const char *name, uint32_t count)
{
    /* A RayJob's cluster gets a name that no manifest can foresee. */
    struct labels added =
        workload->kind->owns_workloads ? (struct labels){0} : own_labels(workload, NULL);
    workload_label(workload, &added, RAY "is-ray-node", "yes");
    workload_label(workload, &added, RAY "node-type", type);
    workload_label(workload, &added, RAY "group", name);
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
    struct pod_demand *demand = &workload->sets.items[0].template->demand;
    *LIST_PUSH(workload->reading->fields->arena, &demand->containers) = container;
}

static void shape_ray_cluster(struct workload *workload, const json_t *spec)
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
    ELEMENT_EACH(group, fields, spec, "workerGroupSpecs") {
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

static void shape_ray_job(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    const char *mode = text_or(given_text(fields, spec, "submissionMode"), "K8sJobMode");
    /* Each attempt has the whole of `activeDeadlineSeconds`. */
    if (count_at(fields, spec, "backoffLimit", 0) == 0)
        workload_limit(workload, (struct field_spot){spec, "activeDeadlineSeconds"},
                       "spec.activeDeadlineSeconds");
    if (json_object_size(field_object(fields, spec, "clusterSelector")) == 0) {
        shape_ray_cluster(workload, field_object(fields, spec, "rayClusterSpec"));
        if (text_equal(mode, "SidecarMode"))
            add_to_head(workload, ray_default(fields->arena, CONTAINER_MAIN, 200));
    }
    if (!text_equal(mode, "K8sJobMode"))
        return;
    struct labels added = job_labels(workload);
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
    set->arrival = ARRIVAL_BESIDE;
}

static bool claims_for_ray_job(struct label_claim *claim)
{
    const char *origin = given_text(claim->fields, claim->pod->labels, RAY "originated-from-crd");
    if (!given_text(claim->fields, claim->pod->labels, RAY "node-type"))
        claim->role = "submitter";
    if (origin)
        return text_equal(origin, claim->kind->name);
    return !claim->owner || claim->owner->runs_for_others;
}

/* A RayJob's cluster ends in five random characters, which are never vowels. */
static bool guess_ray_job(struct owner_chains *chains, struct workload_ref *ref)
{
    enum { RANDOM = 5 };
    const char *suffix = name_suffix(ref->name);
    if (strlen(suffix) != RANDOM)
        return false;
    struct workload_ref job = ref_shortened(chains->arena, ref, KIND_RAYJOB, RANDOM);
    if (text_ends(job.name, "-raycluster"))
        job = ref_shortened(chains->arena, &job, KIND_RAYJOB, strlen("raycluster"));
    if (strspn(suffix, "bcdfghjklmnpqrstvwxz2456789") != RANDOM && !owner_chains_has(chains, &job))
        return false;
    *ref = job;
    return true;
}

static void shape_volcano(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    uint64_t sum = 0;
    ELEMENT_EACH(task, fields, spec, "tasks") {
        const char *name = given_string(fields, task, "name");
        if (!name)
            name = arena_format(fields->arena, "default%u", workload->sets.count);
        uint32_t count = count_at(fields, task, "replicas", 0);
        struct labels added = own_labels(workload, name);
        struct pod_set *set = workload_add_set(workload, task, "template", count, &added);
        set->role = name;
        set->min = (uint32_t)number_min(count_at(fields, task, "minAvailable", count), count);
        sum += set->min;
        if (json_array_size(field_array(fields, field_object(fields, task, "dependsOn"), "name")))
            set->arrival = ARRIVAL_BESIDE;
        if (field_value(spec, "networkTopology"))
            strings_add_once(&set->template->unchecked, fields->arena, "networkTopology");
    }
    /* Volcano ignores the tasks' minimums when the job's own is below their sum. */
    LIST_EACH(set, &workload->sets)
        set->min_is_own = workload->minimum >= sum;
    if (workload->minimum > workload_members(workload))
        field_fail(fields, spec, "minAvailable", "more than the replicas of all tasks");
    const json_t *tasks = field_object(fields, workload->reading->object.status, "taskStatusCount");
    LIST_EACH(set, &workload->sets)
        workload_discount(
            workload, set,
            count_at(fields, field_object(fields, tasks, set->role), "phase.Succeeded", 0));
}

static void shape_pod_sets(struct workload *workload, const json_t *spec)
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
#define RAY_KIND                                                                                   \
    .group = "ray.io", .batch = true, .suspend = "spec.suspend",                                   \
    .priority_label = RAY "priority-class-name", .role_labels = {RAY "group"}
#define KUEUE                                                                                      \
    .shape = shape_pod_sets, .batch = true, .deadline = "spec.maximumExecutionTimeSeconds",        \
    .active = "spec.active", .priority = "spec.priority", .queue = "spec.queueName",               \
    .is_a_shadow = true, .success_reason = "Succeeded"

// clang-format off
const struct kind operator_kinds[] = {
    {"JobSet", "jobset.x-k8s.io", .shape = shape_jobset, .batch = true, .sizes_slices = true,
     .suspend = "spec.suspend", .phase = "status.terminalState",
     .name_labels = {"jobset.sigs.k8s.io/jobset-name"},
     .uid_labels = {"jobset.sigs.k8s.io/jobset-uid"},
     .role_labels = {"jobset.sigs.k8s.io/replicatedjob-name"}},
    {"LeaderWorkerSet", "leaderworkerset.x-k8s.io", .shape = shape_leader_workers, .batch = true,
     .name_labels = {LWS "name"}, .group_label = LWS "group-index", .claims = claims_leader_worker,
     .serves = true},
    {"PyTorchJob", KUBEFLOW_JOB("pytorchReplicaSpecs", "pytorchjob-controller",
     {{"Master", "master", 1, true}, {"Worker", "worker", 1, false}})},
    {"TFJob", KUBEFLOW_JOB("tfReplicaSpecs", "tfjob-controller",
     {{"Chief", "chief", 1, true}, {"Master", "master", 1, true}, {"PS", "ps", 1, false},
      {"Worker", "worker", 1, false}, {"Evaluator", "evaluator", 1, false}})},
    {"MPIJob", KUBEFLOW_JOB("mpiReplicaSpecs", NULL,
     {{"Launcher", "launcher", 1, true}, {"Worker", "worker", 0, false}})},
    {KIND_RAYJOB, RAY_KIND, .shape = shape_ray_job, .sized_by_child = true,
     .phase = "status.jobDeploymentStatus", .name_labels = {RAY "originated-from-cr-name"},
     .claims = claims_for_ray_job, .owns_workloads = true, .shown_by_pods = true},
    {"RayCluster", RAY_KIND, .shape = shape_ray_cluster, .name_labels = {RAY "cluster"},
     .outer_by_name = guess_ray_job, .serves = true},
    {"VolcanoJob", "batch.volcano.sh", .spelled = "Job", .shape = shape_volcano, .batch = true,
     .is_gang = true, .minimum = "spec.minAvailable", .priority_class = "spec.priorityClassName",
     .queue = "spec.queue", .default_queue = "default", .phase = "status.state.phase",
     .name_labels = {"volcano.sh/job-name"}, .role_labels = {"volcano.sh/task-spec"}},
    {KIND_KUEUE, "kueue.x-k8s.io", "v1beta1", KUEUE, .priority_class = "spec.priorityClassName"},
    {KIND_KUEUE, "kueue.x-k8s.io", KUEUE, .priority_class = "spec.priorityClassRef.name"},
    {0},
};
// clang-format on
