/* Strimzi's kinds. A Kafka's brokers are those of its KafkaNodePools, which inherit from it; its
 * own pods are the operators and tools beside them, and in older releases the brokers and
 * ZooKeeper. */
#include "format/kube/kinds/roles.h"

#define STRIMZI "strimzi.io/"
#define KIND_POOL "KafkaNodePool"
#define NODE_TERMS "spec.affinity.nodeAffinity." REQUIRED ".nodeSelectorTerms"

const struct keep kafka_keep[] = {
    NAMED,
    SOME("spec", SOME("kafka", ALL("rack"), ALL("resources"), SOME("template", ALL("pod")))),
    {0},
};

/* A part of a Strimzi object that has pods. Each has `resources` and `template.pod`. */
struct kafka_part {
    const struct tree *spec;
    const char *cluster;
    const char *type;   /* as its labels give it, and its role */
    const char *suffix; /* after the cluster's name in its own */
    const char *pool;   /* for brokers, or NULL */
    uint32_t count;
};

/* With a rack, a pod goes only to a node that can tell it its rack. */
static const struct tree *with_rack(struct fields *fields, const struct tree *pod, const char *key)
{
    struct arena *arena = fields->arena;
    if (!key)
        return pod;
    const struct tree *exists =
        tree_with(arena, tree_with(arena, NULL, "key", tree_of_text(arena, key)), "operator",
                  tree_of_text(arena, "Exists"));
    const struct tree *own = tree_at(pod, NODE_TERMS);
    const struct tree *terms = NULL;
    within_limit(fields, own, NULL, LIMIT_ENTRIES);
    for (size_t i = 0; !fields->failed && (i == 0 || i < tree_length(own)); i++)
        terms = tree_with_element(
            arena, terms, NULL,
            tree_with_element(arena, tree_item(own, i), "matchExpressions", exists));
    return tree_with(arena, pod, NODE_TERMS, terms);
}

static const struct tree *pod_of(struct fields *fields, const struct kafka_part *part)
{
    static const char *const operators[] = {"topicOperator", "userOperator", "tlsSidecar"};
    struct arena *arena = fields->arena;
    const struct tree *template = object_at(fields, part->spec, "template.pod");
    const struct tree *pod = tree_with(arena, pod_of_fields(arena, template), "metadata",
                                       field_object(fields, template, "metadata"));
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        const struct tree *container = field_object(fields, part->spec, operators[i]);
        if (container)
            pod = pod_with_container(arena, pod, CONTAINERS, operators[i],
                                     field_object(fields, container, "resources"));
    }
    if (!tree_at(pod, CONTAINERS))
        pod = pod_with_container(arena, pod, CONTAINERS, part->type,
                                 field_object(fields, part->spec, "resources"));
    return with_rack(fields, pod, text_at(fields, part->spec, "rack.topologyKey"));
}

static struct labels labels_of(struct workload *workload, const struct kafka_part *part)
{
    struct arena *arena = workload_arena(workload);
    const char *name = arena_format(arena, "%s-%s", part->cluster, part->suffix);
    struct labels labels = workload_own_labels(workload, part->type);
    workload_label(workload, &labels, STRIMZI "cluster", part->cluster);
    workload_label(workload, &labels, STRIMZI "name", name);
    workload_label(workload, &labels, STRIMZI "pool-name", part->pool);
    workload_label(workload, &labels, LABEL_APP "name", part->type);
    workload_label(workload, &labels, LABEL_APP "instance", part->cluster);
    workload_label(workload, &labels, LABEL_APP "part-of",
                   arena_format(arena, "strimzi-%s", part->cluster));
    workload_label(workload, &labels, LABEL_APP "managed-by", "strimzi-cluster-operator");
    if (!part->pool)
        return labels;
    struct strings roles = field_strings(workload->reading->fields, part->spec, "roles");
    workload_label(workload, &labels, STRIMZI "controller-name",
                   arena_format(arena, "%s-%s", part->cluster, part->pool));
    workload_label(workload, &labels, STRIMZI "broker-role", roles.count ? "false" : "true");
    workload_label(workload, &labels, STRIMZI "controller-role", "false");
    LIST_EACH(role, &roles)
        workload_label(workload, &labels, arena_format(arena, STRIMZI "%s-role", *role), "true");
    return labels;
}

struct kafka_disks {
    LIST_OF(struct kafka_disk {
        const struct tree *claim;
        struct claim_template named;
    });
};

static void add_disk(struct fields *fields, const struct kafka_part *part,
                     const struct tree *storage, const char *key, struct kafka_disks *disks)
{
    struct arena *arena = fields->arena;
    if (!text_equal(given_text(fields, storage, "type"), "persistent-claim"))
        return;
    field_quantity(fields, storage, "size", false);
    const struct tree *claim =
        tree_with_element(arena, NULL, "spec.accessModes", tree_of_text(arena, "ReadWriteOnce"));
    claim =
        tree_with(arena, claim, "spec.resources.requests.storage", field_value(storage, "size"));
    claim = tree_with(arena, claim, "spec.storageClassName", field_value(storage, "class"));
    claim = tree_with(arena, claim, "spec.selector.matchLabels", field_value(storage, "selector"));
    const char *prefix =
        arena_format(arena, "%s-%s-%s-", key, part->cluster, text_or(part->pool, part->suffix));
    *LIST_PUSH(arena, disks) = (struct kafka_disk){claim, {CLAIM_NUMBERED, key, .prefix = prefix}};
}

static void add_part(struct workload *workload, const struct kafka_part *part)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *storage = field_object(fields, part->spec, "storage");
    struct kafka_disks disks = {0};
    add_disk(fields, part, storage, "data", &disks);
    within_limit(fields, storage, "volumes", LIMIT_ENTRIES);
    ELEMENT_EACH(volume, fields, storage, "volumes")
        add_disk(fields, part, volume,
                 arena_format(fields->arena, "data-%u", count_at(fields, volume, "id", 0)), &disks);
    const struct tree *pod = pod_of(fields, part);
    struct labels added = labels_of(workload, part);
    /* Node ids are given out across all pools, so the claims tell which this one has. */
    struct ordinal_runs runs = workload_ordinals(
        workload, disks.count ? disks.items[0].named.prefix : NULL, 0, part->count);
    for (uint32_t i = 0; i < runs.count && !fields->failed; i++) {
        struct pod_set *set =
            workload_add_role(workload, part->type, pod, runs.items[i].count, &added);
        set->first_ordinal = runs.items[i].first;
        LIST_EACH(disk, &disks)
            workload_add_claim(workload, set, disk->claim, disk->named);
    }
}

static void shape_kafka(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const char *name = workload_name(workload);
    const char *pools =
        given_text(fields, workload->reading->object.annotations, STRIMZI "node-pools");
    const struct tree *brokers = field_object(fields, spec, "kafka");
    const struct tree *keepers = field_object(fields, spec, "zookeeper");
    const struct tree *entities = field_object(fields, spec, "entityOperator");
    bool has_entities =
        field_value(entities, "topicOperator") || field_value(entities, "userOperator");
    const struct kafka_part parts[] = {
        {text_equal(pools, "enabled") ? NULL : brokers, name, "kafka", "kafka", "kafka",
         count_at(fields, brokers, "replicas", 0)},
        {keepers, name, "zookeeper", "zookeeper", NULL, count_at(fields, keepers, "replicas", 0)},
        {entities, name, "entity-operator", "entity-operator", NULL, has_entities},
        {field_object(fields, spec, "cruiseControl"), name, "cruise-control", "cruise-control",
         NULL, 1},
        {field_object(fields, spec, "kafkaExporter"), name, "kafka-exporter", "kafka-exporter",
         NULL, 1},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].spec && parts[i].count > 0)
            add_part(workload, &parts[i]);
}

static void shape_pool(struct workload *workload, const struct tree *spec)
{
    static const char *const inherited[] = {"rack", "resources", "template.pod"};
    struct fields *fields = workload->reading->fields;
    const char *cluster = object_label(fields, &workload->reading->object, STRIMZI "cluster");
    const struct tree *kafka =
        cluster ? workload_referent(workload, FACT_OF_KAFKA, cluster, STRIMZI "cluster") : NULL;
    const struct tree *own = spec;
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        if (!object_at(fields, spec, inherited[i]))
            own = tree_with(fields->arena, own, inherited[i],
                            tree_at(tree_at(kafka, "spec.kafka"), inherited[i]));
    add_part(workload,
             &(struct kafka_part){own, text_or(cluster, ""), "kafka", "kafka",
                                  workload_name(workload), count_at(fields, spec, "replicas", 0)});
}

static void shape_client(struct workload *workload, const struct tree *spec)
{
    struct kafka_part part = *(const struct kafka_part *)workload->kind->details;
    part.spec = spec;
    part.cluster = workload_name(workload);
    part.count = count_at(workload->reading->fields, spec, "replicas", part.count);
    add_part(workload, &part);
}

#define STRIMZI_KIND(name_label, kind)                                                             \
    .group = "kafka.strimzi.io", .serves = true, .name_labels = {STRIMZI name_label},              \
    .mark = {STRIMZI "kind", kind}, .role_labels = {STRIMZI "component-type", LABEL_APP "name"}
#define CLIENT(kind, ...)                                                                          \
    kind, STRIMZI_KIND("cluster", kind), .shape = shape_client,                                    \
                                         .details = &(const struct kafka_part)                     \
    {                                                                                              \
        .type = __VA_ARGS__                                                                        \
    }

/* The brokers of a Kafka that has no pools are labelled as if it had one, which is why a pod's
 * StrimziPodSet overrules its labels. */
const struct kind strimzi_kinds[] = {
    {KIND_POOL, STRIMZI_KIND("pool-name", "Kafka"), .shape = shape_pool, .is_guessed = true},
    {"Kafka", STRIMZI_KIND("cluster", "Kafka"), .shape = shape_kafka, .is_fact = true},
    {CLIENT("KafkaConnect", "kafka-connect", "connect", .count = 3)},
    {CLIENT("KafkaMirrorMaker2", "kafka-mirror-maker-2", "mirrormaker2", .count = 3)},
    {CLIENT("KafkaMirrorMaker", "kafka-mirror-maker", "mirror-maker", .count = 1)},
    {CLIENT("KafkaBridge", "kafka-bridge", "bridge", .count = 1)},
    {"StrimziPodSet", "core.strimzi.io", .shape = shape_roles, .serves = true,
     .roles = ROLES({"main", .each = "spec.pods", .otherwise = 1, .template = "@"})},
    {0},
};
