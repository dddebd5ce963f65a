/* LeaderWorkerSet: numbered groups, each of a leader and its workers. */
#include "format/kube/kinds/roles.h"

#define LWS "leaderworkerset.sigs.k8s.io/"

/* One group. Where its number is not given, all groups are read as one and alike. */
struct leader_group {
    const struct tree *spec; /* `leaderWorkerTemplate` */
    uint32_t size;
    const char *leader; /* its pod's name, which the workers' StatefulSet has too; or NULL */
    struct labels labels;
    const char *topology;
    const char *subgroup_topology;
    uint32_t subgroup_size; /* 0 unless subgroups matter */
};

/* The leader is one more in the first subgroup, where that makes the others come out even. */
static uint32_t subgroup_of(const struct leader_group *group, uint32_t worker)
{
    uint32_t each = group->subgroup_size;
    bool extra_leader = (group->size - 1) % each == 0 && group->size % each != 0;
    return (worker - extra_leader) / each;
}

/* `subgroup` is -1 for none. */
static struct pod_set *add_members(struct workload *workload, const struct leader_group *group,
                                   bool leads, uint32_t count, int64_t subgroup)
{
    struct fields *fields = workload->reading->fields;
    struct labels added = {0};
    LIST_EACH(label, &group->labels)
        workload_label(workload, &added, label->key, label->value);
    workload_label(workload, &added, LWS "worker-index", leads ? "0" : NULL);
    if (subgroup >= 0) {
        const char *index = arena_format(fields->arena, "%lld", (long long)subgroup);
        workload_label(workload, &added, LWS "subgroup-index", index);
        workload_label(workload, &added, LWS "subgroup-key",
                       exclusive_key(fields->arena, group->leader, index));
    }
    bool own_template = leads && field_value(group->spec, "leaderTemplate");
    struct pod_set *set = workload_add_set(
        workload, group->spec, own_template ? "leaderTemplate" : "workerTemplate", count, &added);
    set->role = leads ? "leader" : "worker";
    if (!group->leader)
        return set;
    if (group->topology)
        template_make_exclusive(fields->arena, set->template, group->topology, LWS "group-key",
                                false);
    if (subgroup >= 0)
        template_make_exclusive(fields->arena, set->template, group->subgroup_topology,
                                LWS "subgroup-key", false);
    claim_templates_add(fields, group->spec, "volumeClaimTemplates",
                        leads ? workload->ref.name : group->leader, set->template);
    return set;
}

static void add_workers(struct workload *workload, const struct leader_group *group, bool later)
{
    uint32_t first = 1;
    do {
        uint32_t count = group->size - first;
        int64_t subgroup = group->subgroup_size && count ? (int64_t)subgroup_of(group, first) : -1;
        if (subgroup >= 0) {
            count = (uint32_t)number_min(count, group->subgroup_size);
            count -= subgroup_of(group, first + count - 1) != subgroup;
        }
        struct pod_set *set = add_members(workload, group, false, count, subgroup);
        set->first_ordinal = first;
        set->arrival = later ? ARRIVAL_BESIDE : ARRIVAL_AT_ONCE;
        first += count;
    } while (first < group->size && !workload->reading->fields->failed);
}

static struct leader_group group_read(struct workload *workload, const struct tree *spec)
{
    struct object_reading *reading = workload->reading;
    struct fields *fields = reading->fields;
    const struct tree *annotations = reading->object.annotations;
    struct leader_group group = {
        .spec = field_object(fields, spec, "leaderWorkerTemplate"),
        .labels = workload_own_labels(workload, NULL),
        .topology = given_string(fields, annotations, LWS "exclusive-topology"),
        .subgroup_topology = given_string(fields, annotations, LWS "subgroup-exclusive-topology"),
    };
    group.size = (uint32_t)field_integer(fields, group.spec, "size", 1, INT32_MAX, 1);
    if (!reading->group)
        return group;
    group.leader = arena_format(fields->arena, "%s-%u", workload_name(workload), *reading->group);
    workload_label(workload, &group.labels, LWS "group-index",
                   arena_format(fields->arena, "%u", *reading->group));
    workload_label(workload, &group.labels, LWS "group-key",
                   exclusive_key(fields->arena, workload->ref.namespace, group.leader));
    if (group.subgroup_topology)
        group.subgroup_size = count_at(fields, group.spec, "subGroupPolicy.subGroupSize", 0);
    return group;
}

static void shape_leader_workers(struct workload *workload, const struct tree *spec)
{
    struct object_reading *reading = workload->reading;
    struct fields *fields = reading->fields;
    workload->groups = count_at(fields, spec, "replicas", 1);
    if (workload->groups > LIMIT_GROUPS) {
        field_odd(fields, ODD_HARMLESS, spec, "replicas", "over the limit of %d groups",
                  LIMIT_GROUPS);
        workload->groups = LIMIT_GROUPS;
    }
    workload->count_omitted = !field_value(spec, "replicas");

    struct leader_group group = group_read(workload, spec);
    bool outside = text_equal(text_at(fields, group.spec, "subGroupPolicy.subGroupPolicyType"),
                              "LeaderExcluded");
    add_members(workload, &group, true, 1, group.subgroup_size && !outside ? 0 : -1)
        ->first_ordinal = reading->group ? *reading->group : 0;
    /* An exclusive topology is that of the leader's node, so the workers wait for that too. */
    add_workers(workload, &group,
                group.topology ||
                    text_equal(field_text(fields, spec, "startupPolicy"), "LeaderReady"));
    /* Live pods have their own labels, affinity and claims. */
    if (reading_is_live(reading))
        return;
    workload->differs_by_group =
        group.topology || group.subgroup_topology ||
        tree_length(field_array(fields, group.spec, "volumeClaimTemplates")) > 0;
    LIST_EACH(set, &workload->sets)
        workload->differs_by_group |= template_lacks_label(set->template, LWS "group-");
}

static bool claims_leader_worker(struct label_claim *claim)
{
    const char *index = given_text(claim->fields, claim->pod->labels, LWS "worker-index");
    claim->role = text_equal(index, "0") ? "leader" : "worker";
    return true;
}

const struct kind leader_worker_kinds[] = {
    {"LeaderWorkerSet", "leaderworkerset.x-k8s.io", .shape = shape_leader_workers, .batch = true,
     .name_labels = {LWS "name"}, .group_label = LWS "group-index", .claims = claims_leader_worker,
     .serves = true},
    {0},
};
