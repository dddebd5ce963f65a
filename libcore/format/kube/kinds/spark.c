/* The Spark operator's kinds: a driver, and the executors that it starts. Their pods are built as
 * spark-submit builds them, from the object's fields and else from its `sparkConf`. */
#include "format/kube/kinds/roles.h"

#include <ctype.h>

#define SPARK "sparkoperator.k8s.io/"

enum { LEAST_OVERHEAD_MEBIBYTES = 384, MEBIBYTE_BITS = 20 };

/* The driver or the executors. */
struct spark_role {
    struct fields *fields;
    const struct tree *application;
    const struct tree *conf;
    const struct tree *spec;
    const char *name;
};

/* The field if it is given, else the property spark.BEFORE.ROLE.AFTER. */
static struct field_spot setting(const struct spark_role *role, const char *field,
                                 const char *before, const char *after)
{
    if (field && field_value(role->spec, field))
        return (struct field_spot){role->spec, field};
    return (struct field_spot){
        role->conf, arena_format(role->fields->arena, "spark.%s%s.%s", before, role->name, after)};
}

static const struct tree *value_at(struct field_spot spot)
{
    return field_value(spot.parent, spot.key);
}

/* A JVM's size, such as 512m or 2g, in MiB. A bare number is in units of 2^`bits` bytes. */
static int64_t mebibytes_at(struct fields *fields, struct field_spot spot, int bits,
                            int64_t otherwise)
{
    static const char units[] = "bkmgtp";
    const char *text = given_text(fields, spot.parent, spot.key);
    int64_t number = 0;
    if (!text)
        return otherwise;
    const char *rest = decimal_read_integer(text, &number);
    const char *unit = rest && *rest ? strchr(units, tolower((unsigned char)*rest)) : NULL;
    if (unit) {
        bits = 10 * (int)(unit - units);
        rest += 1 + (tolower((unsigned char)rest[1]) == 'i');
        rest += tolower((unsigned char)*rest) == 'b';
    }
    if (!rest || *rest)
        field_fail(fields, spot.parent, spot.key, "expected a size such as 512m or 2g");
    return number_min(number_multiply(number, INT64_C(1) << bits), LIMIT_AMOUNT) >> MEBIBYTE_BITS;
}

static int64_t overhead_of(const struct spark_role *role, int64_t heap)
{
    const char *type = given_text(role->fields, role->application, "type");
    struct field_spot spot = setting(role, NULL, "", "memoryOverheadFactor");
    if (!value_at(spot))
        spot = (struct field_spot){role->application, "memoryOverheadFactor"};
    if (!value_at(spot))
        spot = (struct field_spot){role->conf, "spark.kubernetes.memoryOverheadFactor"};
    int64_t thousandths = text_equal(type, "Python") || text_equal(type, "R") ? 400 : 100;
    if (value_at(spot))
        thousandths = field_quantity(role->fields, spot.parent, spot.key, true);
    return mebibytes_at(
        role->fields, setting(role, "memoryOverhead", "", "memoryOverhead"), MEBIBYTE_BITS,
        number_max(number_multiply(heap, thousandths) / 1000, LEAST_OVERHEAD_MEBIBYTES));
}

static int64_t memory_of(const struct spark_role *role)
{
    struct fields *fields = role->fields;
    int64_t heap = mebibytes_at(fields, setting(role, "memory", "", "memory"), MEBIBYTE_BITS, 1024);
    int64_t total = number_add(heap, overhead_of(role, heap));
    if (!text_equal(role->name, "executor"))
        return total;
    if (text_equal(given_text(fields, role->application, "type"), "Python"))
        total = number_add(total, mebibytes_at(fields, setting(role, NULL, "", "pyspark.memory"),
                                               MEBIBYTE_BITS, 0));
    if (field_bool(fields, role->conf, "spark.memory.offHeap.enabled", false))
        total = number_add(
            total, mebibytes_at(
                       fields, (struct field_spot){role->conf, "spark.memory.offHeap.size"}, 0, 0));
    return total;
}

static const char *cores_at(struct fields *fields, struct field_spot spot)
{
    field_quantity(fields, spot.parent, spot.key, true);
    return given_text(fields, spot.parent, spot.key);
}

static const struct tree *resources_of_role(const struct spark_role *role)
{
    struct fields *fields = role->fields;
    struct arena *arena = fields->arena;
    const char *cores =
        text_or(cores_at(fields, setting(role, "coreRequest", "kubernetes.", "request.cores")),
                cores_at(fields, setting(role, "cores", "", "cores")));
    int64_t memory = memory_of(role);
    int64_t limit =
        mebibytes_at(fields, (struct field_spot){role->spec, "memoryLimit"}, MEBIBYTE_BITS, memory);
    const struct tree *resources =
        resources_of(arena, text_or(cores, "1"), arena_format(arena, "%lldMi", (long long)memory),
                     cores_at(fields, setting(role, "coreLimit", "kubernetes.", "limit.cores")),
                     arena_format(arena, "%lldMi", (long long)limit));
    const struct tree *limits = tree_at(resources, "limits");
    const char *device = text_at(fields, role->spec, "gpu.name");
    struct field_spot vendor = setting(role, NULL, "", "resource.gpu.vendor");
    if (device)
        limits = tree_with_key(arena, limits, device, tree_at(role->spec, "gpu.quantity"));
    else if (value_at(vendor))
        limits =
            tree_with_key(arena, limits,
                          arena_format(arena, "%s/gpu",
                                       text_or(field_text(fields, vendor.parent, vendor.key), "")),
                          value_at(setting(role, NULL, "", "resource.gpu.amount")));
    return tree_with(arena, resources, "limits", limits);
}

/* `map` with the properties that begin with `prefix`, under the rest of their keys. */
static const struct tree *with_properties(const struct spark_role *role, const struct tree *map,
                                          const char *prefix)
{
    KEY_EACH(key, role->conf)
        if (text_starts(key, prefix))
            map = tree_with_key(role->fields->arena, map, key + strlen(prefix),
                                tree_get(role->conf, key));
    return map;
}

/* Spark makes a claim for each pod where its name is OnDemand. */
static const struct tree *with_claims(const struct spark_role *role, const struct tree *pod)
{
    struct arena *arena = role->fields->arena;
    const struct tree *options = with_properties(
        role, NULL, setting(role, NULL, "kubernetes.", "volumes.persistentVolumeClaim.").key);
    KEY_EACH(key, options) {
        if (!text_ends(key, ".options.claimName"))
            continue;
        const char *name = arena_substring(arena, key, strlen(key) - strlen(".options.claimName"));
        const struct tree *volume = tree_with(arena, NULL, "name", tree_of_text(arena, name));
        const struct tree *claim =
            tree_with_element(arena, NULL, "accessModes", tree_of_text(arena, "ReadWriteOnce"));
        claim =
            tree_with(arena, claim, "storageClassName",
                      field_value(options, arena_format(arena, "%s.options.storageClass", name)));
        claim = tree_with(arena, claim, "resources.requests.storage",
                          field_value(options, arena_format(arena, "%s.options.sizeLimit", name)));
        if (text_equal(tree_string(field_value(options, key)), "OnDemand"))
            volume = tree_with(arena, volume, "ephemeral.volumeClaimTemplate.spec", claim);
        else
            volume = tree_with(arena, volume, "persistentVolumeClaim.claimName",
                               field_value(options, key));
        pod = tree_with_element(arena, pod, "spec.volumes", volume);
    }
    return pod;
}

/* In a template, Spark takes the container of its own name, and else the first. */
static const struct tree *with_containers(const struct spark_role *role, const struct tree *pod)
{
    struct fields *fields = role->fields;
    struct arena *arena = fields->arena;
    const struct tree *containers = tree_at(pod, CONTAINERS);
    const char *name = arena_format(arena, "spark-kubernetes-%s", role->name);
    if (!tree_named(containers, name))
        name = text_or(tree_text_at(tree_item(containers, 0), "name"), name);
    pod = pod_patched(arena, pod,
                      pod_with_container(arena, NULL, CONTAINERS, name, resources_of_role(role)));
    pod = pod_patched(
        arena, pod,
        tree_with(arena, NULL, CONTAINERS, field_array(fields, role->spec, "sidecars")));
    within_limit(fields, role->application, "volumes", LIMIT_ENTRIES);
    ELEMENT_EACH(volume, fields, role->application, "volumes") {
        const char *volume_name = field_text(fields, volume, "name");
        if (tree_named(field_array(fields, role->spec, "volumeMounts"), volume_name) ||
            pod_mounts(pod, volume_name))
            pod = tree_with_element(arena, pod, "spec.volumes", volume);
    }
    return with_claims(role, pod);
}

static struct pod_set *add_role(struct workload *workload, const struct spark_role *role,
                                uint32_t count)
{
    struct fields *fields = role->fields;
    struct arena *arena = fields->arena;
    const struct tree *selector =
        with_properties(role, field_object(fields, role->application, "nodeSelector"),
                        "spark.kubernetes.node.selector.");
    selector =
        with_properties(role, selector, setting(role, NULL, "kubernetes.", "node.selector.").key);
    const struct tree *pod = pod_patched(arena, field_object(fields, role->spec, "template"),
                                         tree_with(arena, NULL, "spec.nodeSelector", selector));
    const struct tree *bare = pod_of_fields(arena, role->spec);
    bare = tree_with(arena, bare, "metadata.labels", field_object(fields, role->spec, "labels"));
    bare = tree_with(arena, bare, "metadata.annotations",
                     field_object(fields, role->spec, "annotations"));
    if (value_at(setting(role, NULL, "kubernetes.", "podTemplateFile")))
        strings_add_once(&workload->unchecked, arena, "podTemplateFile");
    struct labels added = workload_own_labels(workload, role->name);
    return workload_add_role(workload, role->name,
                             with_containers(role, pod_patched(arena, pod, bare)), count, &added);
}

static uint32_t executors_at(const struct spark_role *role, const char *key)
{
    struct fields *fields = role->fields;
    const char *property = arena_format(fields->arena, "spark.dynamicAllocation.%s", key);
    return count_at(fields, field_object(fields, role->application, "dynamicAllocation"), key,
                    (uint32_t)field_integer(fields, role->conf, property, 0, INT32_MAX, 0));
}

/* Under dynamic allocation it begins with the most that any setting asks for, and can do with
 * fewer. */
static void add_executors(struct workload *workload, const struct spark_role *role)
{
    struct fields *fields = role->fields;
    struct field_spot instances = setting(role, "instances", "", "instances");
    int64_t count = field_integer(fields, instances.parent, instances.key, 0, INT32_MAX, 1);
    int64_t least = count;
    if (field_bool(fields, field_object(fields, role->application, "dynamicAllocation"), "enabled",
                   field_bool(fields, role->conf, "spark.dynamicAllocation.enabled", false))) {
        least = number_max(executors_at(role, "minExecutors"), 1);
        count = number_max(number_max(count, least), executors_at(role, "initialExecutors"));
    }
    struct pod_set *set = add_role(workload, role, (uint32_t)count);
    set->min = (uint32_t)least;
    set->arrival = ARRIVAL_BESIDE;
}

static void shape_spark(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *conf = field_object(fields, spec, "sparkConf");
    if (!within_limit(fields, spec, "sparkConf", LIMIT_ENTRIES))
        return;
    struct spark_role role = {fields, spec, conf,
                              field_object(fields, spec, workload->kind->details), "driver"};
    if (!text_equal(given_text(fields, spec, "mode"), "client"))
        add_role(workload, &role, 1);
    role.spec = field_object(fields, spec, "executor");
    role.name = "executor";
    add_executors(workload, &role);
}

#define SPARK_KIND(driver, label)                                                                  \
    .group = "sparkoperator.k8s.io", .shape = shape_spark, .details = (driver),                    \
    .name_labels = {SPARK label}, .role_labels = {"spark-role"}
#define APPLICATION(spec)                                                                          \
    .batch = true, .suspend = "spec.suspend", .queue = spec ".batchSchedulerOptions.queue",        \
    .default_queue = "default", .priority_class = spec ".batchSchedulerOptions.priorityClassName"

const struct kind spark_kinds[] = {
    {"ScheduledSparkApplication", SPARK_KIND("driver", "scheduled-app-name"),
     APPLICATION("spec.template"), .shape_at = "spec.template", .recurs = true,
     .live_members = count_runs, .owns_workloads = true},
    {"SparkApplication", SPARK_KIND("driver", "app-name"), APPLICATION("spec"),
     .phase = "status.applicationState.state"},
    {"SparkConnect", SPARK_KIND("server", "connect-name"), .serves = true},
    {0},
};
