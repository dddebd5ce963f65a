/* What the API server and the scheduler would add to a pod, from the cluster's facts. */
#include "format/kube/facts.h"

/* Sorted as toleration_order() would. */
static struct toleration default_tolerations[] = {
    {"node.kubernetes.io/not-ready", NULL, "NoExecute"},
    {"node.kubernetes.io/unreachable", NULL, "NoExecute"},
};

static const struct {
    const char *name;
    int64_t value;
} system_priorities[] = {
    {"system-cluster-critical", 2000000000},
    {"system-node-critical", 2000001000},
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

static const struct amount *amount_find(const struct amounts *amounts, const char *name)
{
    LIST_EACH(amount, amounts)
        if (text_equal(amount->name, name))
            return amount;
    return NULL;
}

/* The API server would refuse the pod, so no node will do. */
static void forbid(struct template *template, struct arena *arena, const struct limit_range *range,
                   const char *resource, const char *fault)
{
    const char *key = arena_format(arena, "LimitRange %s: %s %s", range->name, resource, fault);
    rules_add(&template->role.rules, arena, REASON_CONSTRAINT, key,
              (struct filter){.kind = FILTER_ANY});
}

static bool check_bounds(struct template *template, struct arena *arena,
                         const struct limit_range *range, const struct bounds *bounds,
                         const struct container *asked)
{
    LIST_EACH(most, &bounds->max) {
        if (amounts_get(&asked->requests, most->name) > most->value ||
            amounts_get(&asked->limits, most->name) > most->value) {
            forbid(template, arena, range, most->name, "above max");
            return false;
        }
    }
    LIST_EACH(least, &bounds->min) {
        if (amounts_get(&asked->requests, least->name) < least->value) {
            forbid(template, arena, range, least->name, "below min");
            return false;
        }
    }
    return true;
}

static void check_limit_range(struct template *template, struct arena *arena,
                              const struct limit_range *range)
{
    LIST_EACH(container, &template->demand.containers)
        if (!check_bounds(template, arena, range, &range->container, container))
            return;
    if (range->pod.min.count == 0 && range->pod.max.count == 0)
        return;
    struct pod_demand bare = template->demand;
    bare.overhead = (struct amounts){0};
    struct container whole = {.requests = demand_total(&bare, arena)};
    LIST_EACH(container, &bare.containers)
        if (container->kind != CONTAINER_INIT)
            amounts_add(&whole.limits, arena, &container->limits, 1);
    check_bounds(template, arena, range, &range->pod, &whole);
}

static void fill_container(struct template *template, struct arena *arena,
                           const struct limit_range *range, struct container *container)
{
    amounts_fill(&container->requests, arena, &range->requests);
    /* The server refuses a request above its limit, unless a webhook has raised the limit. */
    LIST_EACH(limit, &range->limits)
        if (!amount_find(&container->limits, limit->name) &&
            amounts_get(&container->requests, limit->name) > limit->value)
            strings_add_once(&template->unchecked, arena,
                             arena_format(arena,
                                          "LimitRange %s: %s request above the default limit",
                                          range->name, limit->name));
    amounts_fill(&container->limits, arena, &range->limits);
}

static void apply_limit_ranges(struct knowledge *knowledge, struct template *template)
{
    const struct decoded_facts *ranges =
        knowledge_list(knowledge, FACT_OF_LIMIT_RANGE, template->traits.namespace);
    LIST_EACH(range, ranges)
        LIST_EACH(container, &template->demand.containers)
            fill_container(template, knowledge->arena, *range, container);
    LIST_EACH(range, ranges)
        check_limit_range(template, knowledge->arena, *range);
}

static void apply_runtime_class(struct knowledge *knowledge, struct template *template)
{
    struct arena *arena = knowledge->arena;
    const struct runtime_class *class =
        knowledge_find(knowledge, FACT_OF_RUNTIME_CLASS, "", template->runtime_class);
    if (!class) {
        *LIST_PUSH(arena, &template->unchecked) =
            arena_format(arena, "runtimeClass %s: not in the snapshot", template->runtime_class);
        return;
    }
    if (template->demand.overhead.count == 0)
        template->demand.overhead = class->overhead;
    LIST_EACH(label, &class->selector) {
        const char *own = labels_get(&template->selector, label->key);
        if (!own)
            labels_set(&template->selector, arena, label->key, label->value);
        else if (!text_equal(own, label->value))
            rules_add_selector(&template->role.rules, arena, &(struct labels){label, 1, 0});
    }
    LIST_EACH(toleration, &class->tolerations)
        *LIST_PUSH(arena, &template->role.tolerations) = *toleration;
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
    if (!template->admitted) {
        apply_limit_ranges(knowledge, template);
        if (template->runtime_class)
            apply_runtime_class(knowledge, template);
    }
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

int64_t priority_of(struct knowledge *knowledge, const struct terms *terms)
{
    const struct priority_class *class = NULL;
    if (terms->kueue_priority_class)
        class = knowledge_find(knowledge, FACT_OF_KUEUE_PRIORITY, "", terms->kueue_priority_class);
    if (class)
        return class->value;
    if (terms->has_priority)
        return terms->priority;
    for (size_t i = 0; i < COUNT_OF(system_priorities); i++)
        if (text_equal(terms->priority_class, system_priorities[i].name))
            return system_priorities[i].value;
    class = terms->priority_class
                ? knowledge_find(knowledge, FACT_OF_PRIORITY, "", terms->priority_class)
                : default_priority(knowledge);
    return class ? class->value : 0;
}
