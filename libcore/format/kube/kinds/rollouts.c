/* Argo Rollouts: a Rollout, which may borrow its template, and an Experiment. */
#include "format/kube/kinds/roles.h"

const struct keep pod_template_keep[] = {
    NAMED,
    SOME("template", SOME("metadata", ALL("labels"), ALL("annotations")),
         SOME_BY("spec", pod_spec_keep)),
    {0},
};

/* The workload of the input that `reference` names, or NULL. */
static const struct workload *lender_of(struct workload *workload, const struct tree *reference,
                                        const char *name)
{
    struct fields *fields = workload->reading->fields;
    const struct kind *kind = kind_find(given_text(fields, reference, "apiVersion"),
                                        given_text(fields, reference, "kind"));
    if (!kind || !workload_knowledge(workload))
        return NULL;
    struct workload_ref ref = {workload->ref.namespace, kind->name, name, NULL};
    const struct workload *lender = map_find(workload->reading->workloads, workload_hash(&ref));
    return lender && lender != workload && lender->sets.count == 1 ? lender : NULL;
}

static void borrow_template(struct workload *workload, const struct tree *reference, uint32_t count)
{
    struct fields *fields = workload->reading->fields;
    const char *name = given_string(fields, reference, "name");
    if (!name) {
        field_fail(fields, reference, "name", "missing");
        return;
    }
    const struct workload *lender = lender_of(workload, reference, name);
    const struct tree *template = NULL;
    if (text_equal(given_text(fields, reference, "kind"), "PodTemplate"))
        template = tree_at(workload_referent(workload, FACT_OF_POD_TEMPLATE, name, "workloadRef"),
                           "template");
    else if (!lender && workload_knowledge(workload))
        *LIST_PUSH(fields->arena, &workload->unchecked) =
            arena_format(fields->arena, "workloadRef %s: not in the input", name);
    if (!template)
        template = pod_with_container(fields->arena, NULL, CONTAINERS, "main", NULL);
    struct pod_set *set = workload_add_role(workload, NULL, template, count, NULL);
    if (!lender)
        return;
    set->template = lender->sets.items[0].template;
    workload->terms.priority_class = lender->terms.priority_class;
}

static void shape_rollout(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *reference = field_object(fields, spec, "workloadRef");
    uint32_t count = count_at(fields, spec, "replicas", 1);
    workload->count_omitted = !field_value(spec, "replicas");
    if (reference)
        borrow_template(workload, reference, count);
    else
        workload_add_set(workload, spec, "template", count, NULL);
}

const struct kind rollout_kinds[] = {
    {KIND_ROLLOUT, "argoproj.io", .shape = shape_rollout, .serves = true, .rolls = true,
     .owns_workloads = true, .spec_reads = KEEP(ALL("replicas"))},
    {"Experiment", "argoproj.io", .shape = shape_roles, .owns_only_pods = true,
     .roles = ROLES(
         {"main", "@.name", "spec.templates", .count = "@.replicas", 1, .template = "@.template"})},
    {0},
};
