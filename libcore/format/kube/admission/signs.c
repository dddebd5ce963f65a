/* What a snapshot shows of admission: each pod's charge, what Kueue has reserved, and whether
 * ExtendedResourceToleration runs. */
#include "format/kube/admission/private.h"

/* A pod whose Volcano queue is its PodGroup's. */
struct grouped_pod {
    struct seen_pod *seen;
    const char *pod_group;
};

static const struct charge *intern_charge(struct admission_signs *signs,
                                          const struct charge *charge)
{
    struct charge_class class = class_of_pod(charge);
    if (!class.marks && !class.name && !charge->limits.count && !charge->queue)
        return NULL;
    struct arena *arena = signs->interner->arena;
    uint64_t key = hash_string(charge->queue, hash_number(class.name + class.marks));
    LIST_EACH(limit, &charge->limits)
        key = hash_string(limit->name, hash_number(key ^ (uint64_t)limit->value));
    void **slot = map_slot(&signs->charges, arena, key);
    if (!*slot)
        *slot = codec_copy(&schema_charge, charge, arena);
    return *slot;
}

const struct charge *signs_charge(struct admission_signs *signs, struct fields *fields,
                                  const struct object *pod, const struct pod_demand *demand)
{
    struct charge charge = {0};
    charge_read(fields, pod, &charge);
    charge_total(demand, &charge, fields->arena);
    return intern_charge(signs, &charge);
}

static bool member_is(const struct tree *object, const char *key, const char *value)
{
    return text_equal(tree_string(field_value(object, key)), value);
}

/* The plug-in appends its toleration after the two that every pod gets for node conditions. One
 * that the pod's author wrote comes before them, or else beside one that makes them needless. */
static void weigh_tolerations(struct admission_signs *signs, const struct tree *list,
                              const char *resource)
{
    bool found = false;
    bool by_author = false;
    for (size_t i = 0; i < tree_length(list); i++) {
        const struct tree *entry = tree_item(list, i);
        const char *key = tree_string(field_value(entry, "key"));
        by_author |= !key || !*key || (found && text_starts(key, "node.kubernetes.io/"));
        found |= text_equal(key, resource) && member_is(entry, "operator", "Exists") &&
                 member_is(entry, "effect", "NoSchedule");
    }
    signs->toleration_added |= found && !by_author;
    signs->toleration_lacking |= !found;
}

void signs_add_pod(struct admission_signs *signs, struct fields *fields, const struct object *pod,
                   struct seen_pod *seen)
{
    LIST_EACH(request, &seen->pod.amounts)
        if (resource_is_extended(request->name))
            weigh_tolerations(signs, field_value(pod->spec, "tolerations"), request->name);
    const char *pod_group = volcano_group_of(fields, pod);
    if (pod_group && !(seen->pod.charge && seen->pod.charge->queue))
        *LIST_PUSH(signs->interner->arena, &signs->grouped) =
            (struct grouped_pod){seen, intern_text(signs->interner, pod_group)};
}

void signs_add_shadow(struct admission_signs *signs, struct fields *fields,
                      const struct object *object)
{
    struct arena *arena = signs->interner->arena;
    const struct debit *debit = object->name ? reservation_read(fields, object) : NULL;
    if (!debit)
        return;
    struct descent descent = descent_of_workload(fields, object);
    struct pod stand_in = {object->name,
                           .workload = {object->namespace, KIND_KUEUE, object->name, NULL}};
    if (descent.owner.kind)
        stand_in.workload = descent.owner;
    ELEMENT_EACH(owner, fields, object->metadata, "ownerReferences")
        if (member_is(owner, "kind", KIND_POD) && given_text(fields, owner, "name"))
            stand_in.workload = (struct workload_ref){object->namespace, KIND_POD,
                                                      given_text(fields, owner, "name"), NULL};
    *LIST_PUSH(arena, &signs->reservations) =
        (struct fact){FACT_ADMITTED, .pod = codec_copy(&schema_pod, &stand_in, arena),
                      .debit = codec_copy(&schema_debit, debit, arena)};
}

/* The Workload of a Deployment's pod is that Deployment's, which gives it back when it is replaced.
 */
static void add_reservations(struct admission_signs *signs)
{
    struct snapshot *snapshot = signs->snapshot;
    struct arena *arena = &snapshot->arena;
    struct map of_pod = {0};
    LIST_EACH(fact, &signs->reservations)
        if (workload_is_bare_pod(&fact->pod->workload))
            *map_slot(&of_pod, arena, workload_hash(&fact->pod->workload)) = (void *)fact->pod;
    for (uint32_t i = 0; of_pod.count && i < snapshot->pods.count; i++) {
        const struct pod *pod = &snapshot->pods.items[i]->pod;
        struct workload_ref own = {pod->workload.namespace, KIND_POD, pod->name, NULL};
        struct pod *stand_in = map_find(&of_pod, workload_hash(&own));
        if (stand_in)
            stand_in->workload = pod->workload;
    }
    LIST_EACH(fact, &signs->reservations) {
        fact->namespace = workload_path(&fact->pod->workload, arena);
        fact->name = fact->pod->name;
        *LIST_PUSH(arena, &snapshot->facts) = *fact;
    }
}

static void follow_pod_groups(struct admission_signs *signs, struct knowledge *knowledge)
{
    LIST_EACH(grouped, &signs->grouped) {
        struct pod *pod = &grouped->seen->pod;
        const struct pod_group *group = knowledge_find(knowledge, FACT_OF_POD_GROUP,
                                                       pod->workload.namespace, grouped->pod_group);
        if (!group)
            continue;
        struct charge charge = pod->charge ? *pod->charge : (struct charge){0};
        charge.queue = text_or(group->queue, "default");
        pod->charge = intern_charge(signs, &charge);
    }
}

/* Only where a node is tainted with the name of a resource does the plug-in make a difference. */
static bool has_resource_taint(const struct snapshot *snapshot)
{
    LIST_EACH(node, &snapshot->nodes)
        LIST_EACH(taint, &node->taints)
            if (amount_stated(&node->capacity, taint->key))
                return true;
    return false;
}

void signs_end(struct admission_signs *signs, struct knowledge *knowledge)
{
    struct snapshot *snapshot = signs->snapshot;
    follow_pod_groups(signs, knowledge);
    add_reservations(signs);
    /* A pod that lacks the toleration may be older than the plug-in, so it only counts alone. */
    if (signs->toleration_added || (signs->toleration_lacking && has_resource_taint(snapshot)))
        *LIST_PUSH(&snapshot->arena, &snapshot->facts) =
            (struct fact){FACT_PLUGIN, "", RESOURCE_TOLERATION,
                          .text = signs->toleration_added ? PLUGIN_RUNS : "false"};
}
