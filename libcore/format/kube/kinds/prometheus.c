/* The Prometheus operator's kinds. Each makes a StatefulSet for every shard, of a main container
 * and a reloader, which the object's own `containers` change or add to by name. */
#include "format/kube/kinds/roles.h"

#define OPERATOR "operator.prometheus.io/"

struct prometheus_details {
    const char *application; /* as its pods' name label gives it, and their role */
    const char *container;
    const char *prefix; /* of its StatefulSets' names */
    const char *volume; /* the end of its claim template's name, unless that has one */
    const char *label;  /* a further label with the object's name, or NULL */
    const char *memory; /* that it requests unless it says otherwise, or NULL */
    bool has_shards;
    bool prepares; /* it runs the reloader once before it starts */
};

static const struct tree *pod_of(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct prometheus_details *details = workload->kind->details;
    /* The operator's flags can change these, which are its defaults. */
    const struct tree *reloader = resources_of(arena, "10m", "50Mi", "10m", "50Mi");
    const struct tree *resources =
        tree_merged(arena, resources_of(arena, NULL, details->memory, NULL, NULL),
                    field_object(fields, spec, "resources"), NULL);
    const struct tree *pod =
        pod_with_container(arena, NULL, CONTAINERS, details->container, resources);
    pod = pod_with_container(arena, pod, CONTAINERS, "config-reloader", reloader);
    if (details->prepares)
        pod = pod_with_container(arena, pod, INIT_CONTAINERS, "init-config-reloader", reloader);
    if (field_object(fields, spec, "thanos"))
        pod = pod_with_container(arena, pod, CONTAINERS, "thanos-sidecar",
                                 object_at(fields, spec, "thanos.resources"));
    pod = tree_with(arena, pod, "metadata", field_object(fields, spec, "podMetadata"));
    return pod_patched(arena, pod, pod_of_fields(arena, spec));
}

/* A spread may ask for the operator's own labels to be added to its selector. */
static const struct tree *with_spreads(struct fields *fields, const struct tree *pod,
                                       const struct labels *own)
{
    struct arena *arena = fields->arena;
    const struct tree *spreads = NULL;
    within_limit(fields, tree_at(pod, "spec"), "topologySpreadConstraints", LIMIT_ENTRIES);
    ELEMENT_EACH(spread, fields, tree_at(pod, "spec"), "topologySpreadConstraints") {
        const char *more = given_text(fields, spread, "additionalLabelSelectors");
        const struct tree *labels = object_at(fields, spread, "labelSelector.matchLabels");
        LIST_EACH(label, own)
            if (more && (text_equal(more, "OnShard") || !text_equal(label->key, OPERATOR "shard")))
                labels =
                    tree_with_key(arena, labels, label->key, tree_of_text(arena, label->value));
        spreads = tree_with_element(arena, spreads, NULL,
                                    tree_with(arena, spread, "labelSelector.matchLabels", labels));
    }
    return tree_with(arena, pod, "spec.topologySpreadConstraints", spreads);
}

static const struct tree *with_zone(struct fields *fields, const struct tree *spec,
                                    const struct tree *pod, uint32_t shard)
{
    const struct tree *zones =
        field_array(fields, object_at(fields, spec, "shardingStrategy.topology"), "values");
    if (!text_equal(text_at(fields, spec, "shardingStrategy.mode"), "Topology") ||
        tree_length(zones) == 0)
        return pod;
    return tree_with(fields->arena, pod, "spec.nodeSelector",
                     tree_with_key(fields->arena, tree_at(pod, "spec.nodeSelector"),
                                   "topology.kubernetes.io/zone",
                                   tree_item(zones, shard % tree_length(zones))));
}

static void add_storage(struct workload *workload, const struct tree *spec, uint32_t shard,
                        struct pod_set *set)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct prometheus_details *details = workload->kind->details;
    const struct tree *storage = field_object(fields, spec, "storage");
    const struct tree *ephemeral = object_at(fields, storage, "ephemeral.volumeClaimTemplate");
    const struct tree *claim = field_object(fields, storage, "volumeClaimTemplate");
    const char *name = arena_format(arena, "%s-%s", details->prefix, workload_name(workload));
    const char *key = text_or(text_at(fields, claim, "metadata.name"),
                              arena_format(arena, "%s-%s", name, details->volume));
    if (field_value(storage, "emptyDir") || (!ephemeral && !claim))
        return;
    if (ephemeral) {
        workload_add_claim(workload, set, ephemeral,
                           (struct claim_template){CLAIM_EPHEMERAL, .key = key});
        return;
    }
    if (!tree_at(claim, "spec.accessModes"))
        claim = tree_with_element(arena, claim, "spec.accessModes",
                                  tree_of_text(arena, "ReadWriteOnce"));
    const char *prefix = shard ? arena_format(arena, "%s-%s-shard-%u-", key, name, shard)
                               : arena_format(arena, "%s-%s-", key, name);
    workload_add_claim(workload, set, claim,
                       (struct claim_template){CLAIM_NUMBERED, key, .prefix = prefix});
}

static struct labels labels_of(struct workload *workload)
{
    const struct prometheus_details *details = workload->kind->details;
    struct labels labels = workload_own_labels(workload, details->application);
    workload_label(workload, &labels, LABEL_APP "instance", workload->ref.name);
    workload_label(workload, &labels, LABEL_APP "managed-by", "prometheus-operator");
    if (details->label)
        workload_label(workload, &labels, details->label, workload->ref.name);
    return labels;
}

static void add_daemons(struct workload *workload, const struct tree *pod)
{
    struct labels labels = labels_of(workload);
    shape_daemons(workload, tree_with(workload_arena(workload), NULL, "template", pod));
    LIST_EACH(label, &labels)
        workload_label(workload, &workload->sets.items[0].template->traits.labels, label->key,
                       label->value);
    workload->size_unknown = true;
}

static void shape_prometheus(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct prometheus_details *details = workload->kind->details;
    const struct tree *pod = pod_of(workload, spec);
    if (text_equal(given_text(fields, spec, "mode"), "DaemonSet")) {
        add_daemons(workload, pod);
        return;
    }
    uint32_t replicas = count_at(fields, spec, "replicas", 1);
    int64_t shards = details->has_shards ? number_max(count_at(fields, spec, "shards", 1), 1) : 1;
    for (uint32_t shard = 0; shard < shards && !fields->failed; shard++) {
        struct labels added = labels_of(workload);
        if (details->has_shards)
            workload_label(workload, &added, OPERATOR "shard",
                           arena_format(fields->arena, "%u", shard));
        const struct tree *own = with_zone(fields, spec, with_spreads(fields, pod, &added), shard);
        add_storage(workload, spec, shard,
                    workload_add_role(workload, details->application, own, replicas, &added));
    }
}

#define MONITORING(name_label, application, ...)                                                   \
    .group = "monitoring.coreos.com", .shape = shape_prometheus, .serves = true,                   \
    .name_labels = {name_label}, .role_labels = {LABEL_APP "name"},                                \
    .mark = {LABEL_APP "name", application}, .claims = is_managed,                                 \
    .details = &(const struct prometheus_details)                                                  \
    {                                                                                              \
        application, __VA_ARGS__                                                                   \
    }

static bool is_managed(struct label_claim *claim)
{
    return text_equal(given_text(claim->fields, claim->pod->labels, LABEL_APP "managed-by"),
                      "prometheus-operator");
}

const struct kind prometheus_kinds[] = {
    {"Prometheus", MONITORING(OPERATOR "name", "prometheus", "prometheus", "prometheus", "db",
                              "prometheus", .has_shards = true, .prepares = true)},
    {"PrometheusAgent", MONITORING(OPERATOR "name", "prometheus-agent", "prometheus", "prom-agent",
                                   "db", .has_shards = true, .prepares = true)},
    {"Alertmanager", MONITORING("alertmanager", "alertmanager", "alertmanager", "alertmanager",
                                "db", .memory = "200Mi", .prepares = true)},
    {"ThanosRuler", MONITORING("thanos-ruler", "thanos-ruler", "thanos-ruler", "thanos-ruler",
                               "data", .memory = "200Mi")},
    {0},
};
