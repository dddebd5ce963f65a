/* PodDisruptionBudgets. */
#include "format/kube/facts.h"

const struct keep budget_keep[] = {
    SOME("metadata", ALL("name"), ALL("namespace"), ALL("generation")),
    ALL("spec"),
    SOME("status", ALL("observedGeneration"), ALL("currentHealthy"), ALL("desiredHealthy"),
         ALL("disruptionsAllowed")),
    {0},
};

static int64_t number_in(struct fields *fields, const struct tree *parent, const char *key)
{
    return field_integer(fields, parent, key, 0, INT64_MAX, 0);
}

/* A status of zeroes is the API server's, before the controller has seen the object. */
static void status_read(struct fields *fields, const struct object *object,
                        struct disruption_budget *budget)
{
    const struct tree *status = object->status;
    int64_t observed = number_in(fields, status, "observedGeneration");
    budget->healthy = number_in(fields, status, "currentHealthy");
    budget->desired = number_in(fields, status, "desiredHealthy");
    budget->allowed = number_in(fields, status, "disruptionsAllowed");
    budget->counted = observed >= number_in(fields, object->metadata, "generation") &&
                      (observed || budget->healthy || budget->desired || budget->allowed);
}

const void *budget_decode(struct fields *fields, const struct object *object)
{
    const struct tree *spec = object->spec;
    const struct tree *selector = field_object(fields, spec, "selector");
    struct disruption_budget budget = {
        .name = qualified(fields->arena, object->namespace, text_or(object->name, "")),
        .selects_nothing = !selector,
        .selector = selector_read(fields, selector),
        .limits_unavailable = field_value(spec, "maxUnavailable"),
        .lets_unready_go =
            text_equal(field_text(fields, spec, "unhealthyPodEvictionPolicy"), "AlwaysAllow"),
    };
    budget.limit =
        allowance_read(fields, spec, budget.limits_unavailable ? "maxUnavailable" : "minAvailable",
                       (struct allowance){0});
    status_read(fields, object, &budget);
    return arena_copy(fields->arena, &budget, sizeof budget);
}

struct budgets kube_budgets(const struct fact_source *cluster, const char *namespace,
                            struct arena *arena)
{
    struct budgets budgets = {0};
    struct knowledge knowledge = {arena, &(struct fact_sink){.facts = &(struct facts){0}},
                                  .cluster = cluster};
    LIST_EACH(budget, knowledge_list(&knowledge, FACT_OF_BUDGET, namespace))
        *LIST_PUSH(arena, &budgets) = *budget;
    return budgets;
}
