/* What a quota sees of a pod: its limits, and all that a scope can ask about. */
#include "format/kube/admission/private.h"

const struct amount *amount_stated(const struct amounts *amounts, const char *name)
{
    LIST_EACH(amount, amounts)
        if (text_equal(amount->name, name))
            return amount;
    return NULL;
}

bool resource_is_extended(const char *name)
{
    return strchr(name, '/') && !strstr(name, "kubernetes.io/");
}

static bool term_crosses(const struct tree *term)
{
    return tree_length(field_value(term, "namespaces")) > 0 ||
           field_value(term, "namespaceSelector");
}

static bool terms_cross(const struct tree *affinity)
{
    const struct tree *required = field_value(affinity, REQUIRED);
    const struct tree *preferred = field_value(affinity, PREFERRED);
    for (size_t i = 0; i < tree_length(required); i++)
        if (term_crosses(tree_item(required, i)))
            return true;
    for (size_t i = 0; i < tree_length(preferred); i++)
        if (term_crosses(field_value(tree_item(preferred, i), "podAffinityTerm")))
            return true;
    return false;
}

void charge_read(struct fields *fields, const struct object *pod, struct charge *charge)
{
    const struct tree *affinity = field_value(pod->spec, "affinity");
    charge->priority_class = given_string(fields, pod->spec, "priorityClassName");
    charge->has_deadline = field_value(pod->spec, "activeDeadlineSeconds");
    charge->crosses_namespaces =
        affinity && (terms_cross(field_value(affinity, "podAffinity")) ||
                     terms_cross(field_value(affinity, "podAntiAffinity")));
    charge->queue = text_or(object_label(fields, pod, "volcano.sh/queue-name"),
                            object_annotation(fields, pod, VOLCANO_QUEUE_ANNOTATION));
}

static void override(struct amounts *total, const struct amounts *own, struct arena *arena)
{
    LIST_EACH(amount, own)
        *amounts_slot(total, arena, amount->name) = amount->value;
}

static struct amounts pod_limits(const struct pod_demand *demand, struct arena *arena)
{
    struct amounts limits = containers_total(&demand->containers, true, arena);
    override(&limits, &demand->pod_limits, arena);
    return limits;
}

struct container pod_resources(const struct pod_demand *demand, struct arena *arena)
{
    struct container whole = {.requests = containers_total(&demand->containers, false, arena),
                              .limits = pod_limits(demand, arena)};
    override(&whole.requests, &demand->pod_level, arena);
    return whole;
}

static bool has_cpu_or_memory(const struct amounts *amounts)
{
    return amounts_get(amounts, RESOURCE_CPU) > 0 || amounts_get(amounts, RESOURCE_MEMORY) > 0;
}

static bool is_best_effort(const struct pod_demand *demand)
{
    if (demand->pod_level.count || demand->pod_limits.count)
        return !has_cpu_or_memory(&demand->pod_level) && !has_cpu_or_memory(&demand->pod_limits);
    LIST_EACH(container, &demand->containers)
        if (has_cpu_or_memory(&container->requests) || has_cpu_or_memory(&container->limits))
            return false;
    return true;
}

void charge_total(const struct pod_demand *demand, struct charge *charge, struct arena *arena)
{
    charge->best_effort = is_best_effort(demand);
    charge->limits = pod_limits(demand, arena);
    uint32_t kept = 0;
    LIST_EACH(limit, &charge->limits) {
        bool counts = text_equal(limit->name, RESOURCE_CPU) ||
                      text_equal(limit->name, RESOURCE_MEMORY) ||
                      text_equal(limit->name, EPHEMERAL_STORAGE);
        if (!counts || limit->value == 0)
            continue;
        int64_t value = number_add(limit->value, amounts_get(&demand->overhead, limit->name));
        charge->limits.items[kept++] =
            (struct amount){limit->name, number_min(value, LIMIT_AMOUNT)};
    }
    charge->limits.count = kept;
}
