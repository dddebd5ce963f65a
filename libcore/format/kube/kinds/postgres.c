/* CloudNativePG: a Cluster, which owns its instances' pods itself, and a Pooler. */
#include "format/kube/kinds/roles.h"

#include <ctype.h>

#define CNPG "cnpg.io/"
#define ANTI_AFFINITY "spec.affinity.podAntiAffinity." REQUIRED

/* The operator's own term is only a preference, unless it is asked to require it. */
static const struct tree *with_instances_apart(struct workload *workload,
                                               const struct tree *affinity, const struct tree *pod)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    if (!field_bool(fields, affinity, "enablePodAntiAffinity", true) ||
        !text_equal(given_text(fields, affinity, "podAntiAffinityType"), "required"))
        return pod;
    const struct tree *labels =
        tree_with_key(arena, NULL, CNPG "cluster", tree_of_text(arena, workload_name(workload)));
    labels = tree_with_key(arena, labels, CNPG "podRole", tree_of_text(arena, "instance"));
    const char *topology = text_or(given_text(fields, affinity, "topologyKey"), LABEL_HOSTNAME);
    const struct tree *term = tree_with(arena, NULL, "topologyKey", tree_of_text(arena, topology));
    return tree_with_element(arena, pod, ANTI_AFFINITY,
                             tree_with(arena, term, "labelSelector.matchLabels", labels));
}

static const struct tree *instance_pod(struct workload *workload, const struct tree *spec)
{
    static const struct label moved[] = {
        {"affinity.nodeSelector", "spec.nodeSelector"},
        {"affinity.tolerations", "spec.tolerations"},
        {"affinity.nodeAffinity", "spec.affinity.nodeAffinity"},
        {"affinity.additionalPodAffinity", "spec.affinity.podAffinity"},
        {"affinity.additionalPodAntiAffinity", "spec.affinity.podAntiAffinity"},
        {"topologySpreadConstraints", "spec.topologySpreadConstraints"},
        {"priorityClassName", "spec.priorityClassName"},
        {"schedulerName", "spec.schedulerName"},
        {"inheritedMetadata", "metadata"},
    };
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *resources = field_object(fields, spec, "resources");
    const struct tree *pod = pod_with_container(arena, NULL, CONTAINERS, "postgres", resources);
    pod = pod_with_container(arena, pod, INIT_CONTAINERS, "bootstrap-controller", resources);
    for (size_t i = 0; i < COUNT_OF(moved); i++)
        pod = tree_with(arena, pod, moved[i].value, tree_at(spec, moved[i].key));
    const struct tree *ephemeral = field_object(fields, spec, "ephemeralVolumeSource");
    if (ephemeral)
        pod = tree_with_element(
            arena, pod, "spec.volumes",
            tree_with(arena, tree_with(arena, NULL, "name", tree_of_text(arena, "scratch-data")),
                      "ephemeral", ephemeral));
    return with_instances_apart(workload, field_object(fields, spec, "affinity"), pod);
}

static void add_storage(struct workload *workload, struct pod_set *set, const struct tree *storage,
                        struct claim_template named)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    if (!storage)
        return;
    const struct tree *claim =
        tree_with(arena, NULL, "spec", field_object(fields, storage, "pvcTemplate"));
    claim = tree_with(arena, claim, "spec.storageClassName", field_value(storage, "storageClass"));
    if (given_text(fields, storage, "size")) {
        field_quantity(fields, storage, "size", false);
        claim = tree_with(arena, claim, "spec.resources.requests.storage",
                          field_value(storage, "size"));
    }
    if (!tree_at(claim, "spec.accessModes"))
        claim = tree_with_element(arena, claim, "spec.accessModes",
                                  tree_of_text(arena, "ReadWriteOnce"));
    workload_add_claim(workload, set, claim, named);
}

/* A PostgreSQL identifier may have what a Kubernetes name may not. */
static const char *tablespace_suffix(struct arena *arena, const char *name)
{
    char *suffix =
        arena_format(arena, "-tbs-%s%s", name[0] == '_' ? "1" : "", name + (name[0] == '_'));
    for (char *letter = suffix; *letter; letter++)
        *letter = (char)(*letter == '_' || *letter == '$' ? '-' : tolower((unsigned char)*letter));
    return suffix;
}

static void add_volumes(struct workload *workload, const struct tree *spec, const char *prefix,
                        struct pod_set *set)
{
    struct fields *fields = workload->reading->fields;
    add_storage(workload, set, field_object(fields, spec, "storage"),
                (struct claim_template){CLAIM_NUMBERED, "storage", .prefix = prefix});
    add_storage(workload, set, field_object(fields, spec, "walStorage"),
                (struct claim_template){CLAIM_NUMBERED, "walStorage", prefix, .suffix = "-wal"});
    within_limit(fields, spec, "tablespaces", LIMIT_ENTRIES);
    ELEMENT_EACH(tablespace, fields, spec, "tablespaces") {
        const char *name = text_or(given_string(fields, tablespace, "name"), "");
        add_storage(workload, set, field_object(fields, tablespace, "storage"),
                    (struct claim_template){CLAIM_NUMBERED, name, prefix,
                                            .suffix = tablespace_suffix(fields->arena, name)});
    }
}

static struct labels labels_of(struct workload *workload, const char *cluster,
                               const char *component)
{
    struct labels labels = workload_own_labels(workload, NULL);
    workload_label(workload, &labels, CNPG "cluster", cluster);
    workload_label(workload, &labels, LABEL_APP "name", "postgresql");
    workload_label(workload, &labels, LABEL_APP "instance", cluster);
    workload_label(workload, &labels, LABEL_APP "component", component);
    workload_label(workload, &labels, LABEL_APP "managed-by", "cloudnative-pg");
    return labels;
}

static void shape_cluster(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *annotations = workload->reading->object.annotations;
    const struct tree *pod = instance_pod(workload, spec);
    const char *prefix = arena_format(fields->arena, "%s-", workload_name(workload));
    struct labels added = labels_of(workload, workload->ref.name, "database");
    /* An instance that is replaced gets the next number, so the claims tell which there are. */
    struct ordinal_runs runs =
        workload_ordinals(workload, prefix, 1, count_at(fields, spec, "instances", 1));
    for (uint32_t i = 0; i < runs.count && !fields->failed; i++) {
        struct pod_set *set =
            workload_add_role(workload, "postgres", pod, runs.items[i].count, &added);
        set->first_ordinal = runs.items[i].first;
        add_volumes(workload, spec, prefix, set);
    }
    workload->terms.suspended =
        text_equal(given_text(fields, annotations, CNPG "hibernation"), "on");
    if (given_text(fields, annotations, CNPG "podPatch"))
        *LIST_PUSH(fields->arena, &workload->unchecked) = CNPG "podPatch";
}

static void shape_pooler(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *template = field_object(fields, spec, "template");
    const struct tree *pod = pod_with_container(arena, NULL, CONTAINERS, "pgbouncer", NULL);
    pod = pod_with_container(arena, pod, INIT_CONTAINERS, "bootstrap-controller",
                             object_at(fields, template, "spec.resources"));
    struct labels added = labels_of(workload, text_at(fields, spec, "cluster.name"), "pooler");
    workload_add_role(workload, "pgbouncer", pod_patched(arena, pod, template),
                      count_at(fields, spec, "instances", 1), &added);
}

const struct kind postgres_kinds[] = {
    {"Pooler", "postgresql.cnpg.io", .shape = shape_pooler, .serves = true,
     .name_labels = {CNPG "poolerName"}, .mark = {CNPG "podRole", "pooler"}},
    {"PostgresCluster", "postgresql.cnpg.io", .spelled = "Cluster", .shape = shape_cluster,
     .serves = true, .name_labels = {CNPG "cluster"}, .mark = {CNPG "podRole", "instance"}},
    {0},
};
