/* KubeRay's kinds: a RayCluster, and those that make one. */
#include "format/kube/kinds/roles.h"
#include "format/kube/owner_chain.h"

#define KIND_RAYJOB "RayJob"
#define RAY "ray.io/"

enum { RANDOM_LETTERS = 5 };

static struct pod_set *add_ray_group(struct workload *workload, const struct tree *group,
                                     const char *type, const char *name, uint32_t count)
{
    /* The cluster that another kind makes gets a name that no manifest can foresee. */
    struct labels added =
        workload->kind->owns_workloads ? (struct labels){0} : workload_own_labels(workload, NULL);
    workload_label(workload, &added, RAY "is-ray-node", "yes");
    workload_label(workload, &added, RAY "node-type", type);
    workload_label(workload, &added, RAY "group", name);
    return workload_add_set(workload, group, "template", count, &added);
}

/* KubeRay has defaults for the containers that it adds. */
static void add_container(struct workload *workload, struct pod_set *set,
                          const struct tree *resources, const struct tree *otherwise)
{
    struct fields *fields = workload->reading->fields;
    *LIST_PUSH(fields->arena, &set->template->demand.containers) =
        container_read(fields, resources ? resources : otherwise, CONTAINER_MAIN);
}

static void add_submitter(struct workload *workload, struct pod_set *set)
{
    add_container(workload, set, NULL,
                  resources_of(workload_arena(workload), "500m", "200Mi", "1", "1Gi"));
}

static void add_collector(struct workload *workload, const struct tree *spec, struct pod_set *set)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *options = object_at(fields, spec, "historyServerOptions.collectorOptions");
    if (options)
        add_container(workload, set, field_object(fields, options, "resources"),
                      resources_of(fields->arena, "50m", "64Mi", "200m", "256Mi"));
}

static void shape_ray_cluster(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    bool scales = field_bool(fields, spec, "enableInTreeAutoscaling", false);
    struct pod_set *head = add_ray_group(workload, field_object(fields, spec, "headGroupSpec"),
                                         "head", "headgroup", 1);
    head->role = "head";
    add_collector(workload, spec, head);
    if (scales)
        add_container(workload, head, object_at(fields, spec, "autoscalerOptions.resources"),
                      resources_of(fields->arena, "500m", "512Mi", "500m", "512Mi"));
    ELEMENT_EACH(group, fields, spec, "workerGroupSpecs") {
        if (field_bool(fields, group, "suspend", false))
            continue;
        uint32_t least = count_at(fields, group, "minReplicas", 0);
        uint32_t most = count_at(fields, group, "maxReplicas", INT32_MAX);
        uint32_t hosts = count_at(fields, group, "numOfHosts", 1);
        int64_t replicas = number_max(count_at(fields, group, "replicas", 0), least);
        uint32_t count = count_times((uint32_t)number_min(replicas, most), hosts);
        const char *name = given_string(fields, group, "groupName");
        struct pod_set *set = add_ray_group(workload, group, "worker", name, count);
        set->role = text_or(name, "worker");
        add_collector(workload, spec, set);
        if (scales)
            set->min = (uint32_t)number_min(count_times(least, hosts), count);
    }
}

static void shape_ray_job(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const char *mode = text_or(given_text(fields, spec, "submissionMode"), "K8sJobMode");
    /* Each attempt has the whole of `activeDeadlineSeconds`. */
    if (count_at(fields, spec, "backoffLimit", 0) == 0)
        workload_limit(workload, (struct field_spot){spec, "activeDeadlineSeconds"},
                       "spec.activeDeadlineSeconds");
    if (field_members(field_object(fields, spec, "clusterSelector")) == 0) {
        shape_ray_cluster(workload, field_object(fields, spec, "rayClusterSpec"));
        if (text_equal(mode, "SidecarMode"))
            add_submitter(workload, &workload->sets.items[0]);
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
        add_submitter(workload, set);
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

/* Older releases put a word between the maker's name and the random letters. */
static struct workload_ref maker_of(struct arena *arena, const struct workload_ref *cluster,
                                    const char *kind)
{
    struct workload_ref maker = ref_shortened(arena, cluster, kind, RANDOM_LETTERS);
    if (!text_equal(name_suffix(maker.name), "raycluster"))
        return maker;
    return ref_shortened(arena, &maker, kind, strlen("raycluster"));
}

/* A RayJob's cluster ends in five random characters, which are never vowels. */
static bool guess_ray_job(struct owner_chains *chains, struct workload_ref *ref)
{
    const char *suffix = name_suffix(ref->name);
    if (strlen(suffix) != RANDOM_LETTERS)
        return false;
    struct workload_ref job = maker_of(chains->arena, ref, KIND_RAYJOB);
    if (strspn(suffix, "bcdfghjklmnpqrstvwxz2456789") != RANDOM_LETTERS &&
        !owner_chains_has(chains, &job))
        return false;
    *ref = job;
    return true;
}

static void shape_ray_service(struct workload *workload, const struct tree *spec)
{
    shape_ray_cluster(workload, field_object(workload->reading->fields, spec, "rayClusterConfig"));
}

/* Only a RayService's pods have this label. Each of its clusters has its name and a suffix. */
static bool claims_for_ray_service(struct label_claim *claim)
{
    if (!field_value(claim->pod->labels, RAY "serve") ||
        strlen(name_suffix(claim->name)) != RANDOM_LETTERS)
        return false;
    struct workload_ref cluster = {.name = claim->name};
    claim->name = maker_of(claim->fields->arena, &cluster, NULL).name;
    return true;
}

#define RAY_KIND                                                                                   \
    .group = "ray.io", .batch = true, .suspend = "spec.suspend",                                   \
    .priority_label = RAY "priority-class-name", .role_labels = {RAY "group"}

const struct kind ray_kinds[] = {
    {"RayCronJob", RAY_KIND, .shape = shape_ray_job, .shape_at = "spec.jobTemplate", .recurs = true,
     .live_members = count_runs, .owns_workloads = true},
    {"RayService", RAY_KIND, .shape = shape_ray_service, .sized_by_child = true, .serves = true,
     .name_labels = {RAY "cluster"}, .claims = claims_for_ray_service, .is_guessed = true,
     .owns_workloads = true},
    {KIND_RAYJOB, RAY_KIND, .shape = shape_ray_job, .sized_by_child = true,
     .phase = "status.jobDeploymentStatus", .name_labels = {RAY "originated-from-cr-name"},
     .claims = claims_for_ray_job, .owns_workloads = true, .shown_by_pods = true},
    {"RayCluster", RAY_KIND, .shape = shape_ray_cluster, .name_labels = {RAY "cluster"},
     .outer_by_name = guess_ray_job, .serves = true},
    {0},
};
