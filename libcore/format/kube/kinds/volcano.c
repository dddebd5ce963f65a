/* Volcano's Job, and its CronJob. */
#include "format/kube/kinds/roles.h"

/* Every pod mounts every one of the Job's volumes. A claim that has no name gets a random one. */
static void add_volumes(struct workload *workload, const struct tree *spec, struct pod_set *set)
{
    struct fields *fields = workload->reading->fields;
    uint32_t index = 0;
    within_limit(fields, spec, "volumes", LIMIT_ENTRIES);
    ELEMENT_EACH(volume, fields, spec, "volumes") {
        const char *name = given_string(fields, volume, "volumeClaimName");
        const struct tree *claim = field_object(fields, volume, "volumeClaim");
        workload_use_claim(workload, set, name);
        if (name || !claim)
            continue;
        name = arena_format(fields->arena, "%s-pvc-new%u", workload_name(workload), index++);
        workload_add_claim(workload, set, tree_with(fields->arena, NULL, "spec", claim),
                           (struct claim_template){CLAIM_SHARED, name, .prefix = name});
    }
}

/* The node label of the HyperNodes that `networkTopology` allows, or NULL for anywhere. */
static const char *network_key(struct workload *workload, const struct tree *parent)
{
    struct network_tier tier = network_tier_read(workload->reading->fields, parent);
    struct knowledge *knowledge = tier.is_hard ? workload_knowledge(workload) : NULL;
    return knowledge ? network_tier_label(knowledge, &tier, &workload->unchecked) : NULL;
}

static uint32_t least_of_task(struct fields *fields, const struct tree *task, uint32_t count)
{
    uint32_t in_partitions =
        count_times(count_at(fields, task, "partitionPolicy.minPartitions", 0),
                    count_at(fields, task, "partitionPolicy.partitionSize", 0));
    return (uint32_t)number_min(
        count_at(fields, task, "minAvailable", in_partitions ? in_partitions : count), count);
}

static void add_task(struct workload *workload, const struct tree *spec, const struct tree *task)
{
    struct fields *fields = workload->reading->fields;
    const char *name = given_string(fields, task, "name");
    if (!name)
        name = arena_format(fields->arena, "default%u", workload->sets.count);
    uint32_t count = count_at(fields, task, "replicas", 0);
    struct labels added = workload_own_labels(workload, name);
    struct pod_set *set = workload_add_set(workload, task, "template", count, &added);
    set->role = name;
    set->min = least_of_task(fields, task, count);
    if (tree_length(field_array(fields, field_object(fields, task, "dependsOn"), "name")))
        set->arrival = ARRIVAL_BESIDE;
    add_volumes(workload, spec, set);

    struct locality *locality = &set->template->role.locality;
    const struct tree *partitions = field_object(fields, task, "partitionPolicy");
    uint32_t size = count_at(fields, partitions, "partitionSize", 0);
    const char *whole = network_key(workload, spec);
    const char *each = size > 0 ? network_key(workload, partitions) : NULL;
    if (whole)
        *locality = (struct locality){whole, .set = "networkTopology"};
    if (each) {
        locality->slice_key = each;
        locality->slice_size = (uint32_t)number_min(size, LIMIT_MEMBERS);
    }
}

static void shape_volcano(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    ELEMENT_EACH(task, fields, spec, "tasks")
        add_task(workload, spec, task);
    uint64_t sum = 0;
    LIST_EACH(set, &workload->sets)
        sum += set->min;
    /* Volcano ignores the tasks' minimums when the job's own is below their sum. */
    LIST_EACH(set, &workload->sets)
        set->min_is_own = workload->minimum >= sum;
    if (workload->minimum > workload_members(workload))
        field_fail(fields, spec, "minAvailable", "more than the replicas of all tasks");
    const struct tree *tasks =
        field_object(fields, workload->reading->object.status, "taskStatusCount");
    LIST_EACH(set, &workload->sets)
        workload_discount(
            workload, set,
            count_at(fields, field_object(fields, tasks, set->role), "phase.Succeeded", 0));
}

#define VOLCANO_JOB(spec)                                                                          \
    .group = "batch.volcano.sh", .shape = shape_volcano, .batch = true, .is_gang = true,           \
    .minimum = spec ".minAvailable", .priority_class = spec ".priorityClassName",                  \
    .queue = spec ".queue", .default_queue = "default"

const struct kind volcano_kinds[] = {
    {"VolcanoJob", VOLCANO_JOB("spec"), .spelled = "Job", .phase = "status.state.phase",
     .places_its_pods = true, .name_labels = {"volcano.sh/job-name"},
     .role_labels = {"volcano.sh/task-spec"}},
    /* Each run is a gang of its own, which runs that overlap must not join. */
    {"VolcanoCronJob", VOLCANO_JOB("spec.jobTemplate.spec"), .spelled = "CronJob",
     .shape_at = "spec.jobTemplate.spec", .suspend = "spec.suspend", .live_members = count_runs,
     .owns_only_pods = true},
    {0},
};
