/* The Flux Operator's MiniCluster, which has no pod template: its pods are built from its fields.
 */
#include "format/kube/kinds/roles.h"

/* A map from a label to its allowed values. */
static void affinity_read(struct fields *fields, const struct tree *map, struct node_rules *rules)
{
    struct labels keys = {0};
    if (!within_limit(fields, map, NULL, LIMIT_ENTRIES))
        return;
    KEY_EACH(key, map)
        labels_set(&keys, fields->arena, arena_string(fields->arena, key), "");
    LIST_EACH(label, &keys) {
        struct filter filter =
            label_filter(label->key, RELATION_IN, field_strings(fields, map, label->key));
        rules_add(rules, fields->arena, REASON_NODE_AFFINITY, label->key, filter);
    }
}

static void add_containers(struct fields *fields, const struct tree *spec, const char *key,
                           struct template *template)
{
    ELEMENT_EACH(json, fields, spec, key) {
        struct container container =
            container_read(fields, field_object(fields, json, "resources"), CONTAINER_MAIN);
        demand_add(fields, json, &template->demand, container);
        const struct tree *volumes = field_object(fields, json, "volumes");
        KEY_EACH(name, volumes) {
            const char *claim =
                given_string(fields, field_object(fields, volumes, name), "claimName");
            if (claim)
                *LIST_PUSH(fields->arena, &template->claims) = claim;
        }
    }
    LIST_SORT(&template->claims, text_order);
    template->named_claims = template->claims.count;
}

static struct pod_set *add_pods(struct workload *workload, const struct tree *pod, uint32_t count,
                                const struct labels *added)
{
    struct fields *fields = workload->reading->fields;
    /* `pod` spells its selector, tolerations and runtime class as a pod's spec does. */
    struct object stand_in = {
        .labels = field_object(fields, pod, "labels"),
        .annotations = field_object(fields, pod, "annotations"),
        .spec = pod,
        .namespace = workload->ref.namespace,
    };
    struct pod_set *set = workload_add_pod(workload, &stand_in, count, added);
    struct pod_demand *demand = &set->template->demand;
    *demand = (struct pod_demand){.overhead = amounts_read(fields, pod, "resources")};
    return set;
}

static void shape_minicluster(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *pod = field_object(fields, spec, "pod");
    uint32_t size = count_at(fields, spec, "size", 1);
    if (workload->minimum > size)
        field_fail(fields, spec, "minSize", "more than size");
    if (tree_length(field_array(fields, spec, "containers")) == 0)
        field_fail(fields, spec, "containers", "expected at least one container");

    struct labels added = job_labels(workload);
    workload_label(workload, &added, workload->kind->name_labels[0], workload->ref.name);
    workload_label(workload, &added, "app", "flux-operator");
    struct template *template = add_pods(workload, pod, size, &added)->template;
    if (!field_bool(fields, field_object(fields, spec, "network"), "disableAffinity", false))
        affinity_read(fields, field_object(fields, pod, "nodeAffinity"), &template->role.rules);
    struct container view =
        container_read(fields, object_at(fields, spec, "flux.container.resources"), CONTAINER_INIT);
    *LIST_PUSH(fields->arena, &template->demand.containers) = view;
    add_containers(fields, spec, "containers", template);

    if (tree_length(field_array(fields, spec, "services")) == 0)
        return;
    struct pod_set *services = add_pods(workload, pod, 1, &added);
    services->role = workload->kind->owned_role;
    services->min_is_own = true;
    /* The operator gives this pod the selector, but not the overhead or the tolerations. */
    services->template->demand.overhead = (struct amounts){0};
    services->template->role.tolerations = (struct tolerations){0};
    add_containers(fields, spec, "services", services->template);
    workload->minimum += workload->minimum > 0;
}

/* Users put the name label on pods of any kind. */
static bool claims_pod(struct label_claim *claim)
{
    return (!claim->owner || claim->owner->runs_for_others) &&
           text_equal(given_text(claim->fields, claim->pod->labels, "app"), "flux-operator");
}

const struct kind minicluster_kinds[] = {
    {"MiniCluster", "flux-framework.org", .shape = shape_minicluster, .batch = true,
     .is_gang = true, .minimum = "spec.minSize", .deadline = "spec.deadlineSeconds",
     .no_deadline = 31500000, .name_labels = {"app.kubernetes.io/name"}, .claims = claims_pod,
     .owned_role = "services", .namesake = KIND_JOB},
    {0},
};
