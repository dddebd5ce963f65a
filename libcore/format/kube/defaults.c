/* What the API server and the scheduler would add to a pod, from the cluster's facts. */
#include "format/kube/admission/admission.h"

/* Sorted as toleration_order() would. */
static struct toleration default_tolerations[] = {
    {"node.kubernetes.io/not-ready", NULL, "NoExecute"},
    {"node.kubernetes.io/unreachable", NULL, "NoExecute"},
};

static const struct priority_class system_priorities[] = {
    {"system-cluster-critical", .value = 2000000000},
    {"system-node-critical", .value = 2000001000},
};

static int optional_order(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : (a != NULL) - (b != NULL);
}

static int toleration_order(const void *first, const void *second)
{
    const struct toleration *a = first;
    const struct toleration *b = second;
    int order = optional_order(a->key, b->key);
    if (order == 0)
        order = optional_order(a->effect, b->effect);
    return order ? order : optional_order(a->value, b->value);
}

static bool speaks_of(const struct tolerations *tolerations, const struct toleration *fallback)
{
    LIST_EACH(own, tolerations)
        if ((!own->key || text_equal(own->key, fallback->key)) &&
            (!own->effect || text_equal(own->effect, fallback->effect)))
            return true;
    return false;
}

/* The result is sorted and has no repeats, so a live pod's equals its manifest's. */
static void settle_tolerations(struct tolerations *tolerations, struct arena *arena)
{
    if (tolerations->count == 0) {
        *tolerations = (struct tolerations){default_tolerations, COUNT_OF(default_tolerations), 0};
        return;
    }
    for (size_t i = 0; i < COUNT_OF(default_tolerations); i++)
        if (!speaks_of(tolerations, &default_tolerations[i]))
            *LIST_PUSH(arena, tolerations) = default_tolerations[i];
    qsort(tolerations->items, tolerations->count, sizeof *tolerations->items, toleration_order);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < tolerations->count; i++)
        if (toleration_order(&tolerations->items[kept - 1], &tolerations->items[i]) != 0)
            tolerations->items[kept++] = tolerations->items[i];
    tolerations->count = kept;
}

/* Such a pod never meets the scheduler, and the kubelet minds no NoSchedule taint. */
static void pin(struct template *template, struct arena *arena)
{
    struct filter filter = filter_label_is(arena, LABEL_NAME, template->node_name);
    rules_add(&template->role.rules, arena, REASON_SELECTOR, "nodeName", filter);
    *LIST_PUSH(arena, &template->role.tolerations) = (struct toleration){.effect = "NoSchedule"};
}

void defaults_apply(struct knowledge *knowledge, struct template *template)
{
    struct arena *arena = knowledge->arena;
    struct role *role = &template->role;
    if (!template->admitted)
        admission_apply(knowledge, template);
    if (template->selector.count > 0) {
        struct node_rules others = role->rules;
        role->rules = (struct node_rules){0};
        rules_add_selector(&role->rules, arena, &template->selector);
        LIST_EACH(rule, &others)
            *LIST_PUSH(arena, &role->rules) = *rule;
    }
    if (template->node_name)
        pin(template, arena);
    settle_tolerations(&role->tolerations, arena);
    role->resources = demand_total(&template->demand, arena);
    devices_apply(knowledge, template);
    charge_total(&template->demand, &template->admission->charge, arena);
    role->charge = &template->admission->charge;
    traits_seal(&template->traits);
    role->traits = &template->traits;
}

const struct pod_group *pod_group_of(struct knowledge *knowledge, const char *namespace,
                                     const struct membership *membership)
{
    if (!membership || !membership->pod_group)
        return NULL;
    if (!membership->workload)
        return knowledge_find(knowledge, FACT_OF_POD_GROUP, namespace, membership->pod_group);
    const struct pod_groups *groups =
        knowledge_find(knowledge, FACT_OF_POD_GROUPS, namespace, membership->workload);
    if (groups)
        LIST_EACH(group, groups)
            if (text_equal(group->name, membership->entry))
                return group;
    return NULL;
}

static const struct priority_class *default_priority(struct knowledge *knowledge)
{
    const struct priority_class *lowest = NULL;
    const struct decoded_facts *classes = knowledge_list(knowledge, FACT_OF_PRIORITY, "");
    LIST_EACH(item, classes) {
        const struct priority_class *class = *item;
        if (class->is_default && (!lowest || class->value < lowest->value))
            lowest = class;
    }
    return lowest;
}

const struct priority_class *priority_class_find(struct knowledge *knowledge, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(system_priorities); i++)
        if (text_equal(name, system_priorities[i].name))
            return &system_priorities[i];
    return name ? knowledge_find(knowledge, FACT_OF_PRIORITY, "", name)
                : default_priority(knowledge);
}

int64_t priority_of(struct knowledge *knowledge, const struct terms *terms)
{
    const struct priority_class *class = NULL;
    if (terms->kueue_priority_class)
        class = knowledge_find(knowledge, FACT_OF_KUEUE_PRIORITY, "", terms->kueue_priority_class);
    if (class)
        return class->value;
    if (terms->has_priority)
        return terms->priority;
    class = priority_class_find(knowledge, terms->priority_class);
    return class ? class->value : 0;
}
