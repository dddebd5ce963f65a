/* What a ResourceQuota charges for an object that is no pod. */
#include "format/kube/admission/private.h"

#define OF_STORAGE_CLASS ".storageclass.storage.k8s.io/"
#define OF_DEVICE_CLASS ".deviceclass.resource.k8s.io/devices"
#define CLAIMS "persistentvolumeclaims"
#define STORAGE "requests.storage"

/* A quota may count these without `count/`. */
static const char *const short_counts[] = {
    "configmaps", CLAIMS, "replicationcontrollers", "resourcequotas", "secrets", "services", NULL,
};

const struct keep service_keep[] = {
    SOME("metadata", ALL("name"), ALL("namespace")),
    SOME("spec", ALL("type"), ALL("allocateLoadBalancerNodePorts"), SOME("ports", ALL("nodePort"))),
    {0},
};

const void *bare_object_decode(struct fields *fields, const struct object *object)
{
    (void)object;
    return ARENA_NEW(fields->arena, struct amounts, 1);
}

/* Nothing else is wanted of a Service, so no fault in one is a reason to stop. */
const void *service_decode(struct fields *fields, const struct object *object)
{
    struct error ignored;
    struct fields lenient = fields_aside(fields, &ignored);
    struct amounts *amounts = ARENA_NEW(fields->arena, struct amounts, 1);
    const char *type = field_text(&lenient, object->spec, "type");
    bool balanced = text_equal(type, "LoadBalancer");
    if (!balanced && !text_equal(type, "NodePort"))
        return amounts;
    bool all =
        !balanced || field_bool(&lenient, object->spec, "allocateLoadBalancerNodePorts", true);
    ELEMENT_EACH(port, &lenient, object->spec, "ports")
        *amounts_slot(amounts, fields->arena, "services.nodeports") +=
            all || field_integer(&lenient, port, "nodePort", 0, UINT16_MAX, 0) > 0;
    if (balanced)
        *amounts_slot(amounts, fields->arena, "services.loadbalancers") = 1;
    return amounts;
}

static void add(struct amounts *amounts, const char *name, int64_t value, struct arena *arena)
{
    int64_t *sum = amounts_slot(amounts, arena, name);
    *sum = number_min(number_add(*sum, value), LIMIT_AMOUNT);
}

void measure_count(const char *resource, struct amounts *amounts, struct arena *arena)
{
    add(amounts, arena_format(arena, "count/%s", resource), 1, arena);
    if (is_one_of(resource, short_counts))
        add(amounts, resource, 1, arena);
}

static void measure_claim(struct knowledge *knowledge, const void *decoded, struct amounts *amounts)
{
    struct arena *arena = knowledge->arena;
    const struct volume_claim *claim = decoded;
    const char *class = claim->terms.class;
    if (!class && !claim->live) {
        const struct storage_class *usual = default_storage_class(knowledge);
        class = usual ? usual->name : NULL;
    }
    add(amounts, STORAGE, claim->terms.bytes, arena);
    if (!class || !*class)
        return;
    add(amounts, arena_format(arena, "%s" OF_STORAGE_CLASS CLAIMS, class), 1, arena);
    add(amounts, arena_format(arena, "%s" OF_STORAGE_CLASS STORAGE, class), claim->terms.bytes,
        arena);
}

static void measure_service(struct knowledge *knowledge, const void *decoded,
                            struct amounts *amounts)
{
    amounts_add(amounts, knowledge->arena, decoded, 1);
}

/* A request is charged the most that any of its alternatives could take of each class. */
static void measure_devices(struct knowledge *knowledge, const void *decoded,
                            struct amounts *amounts)
{
    enum { DEVICES_OF_ALL = 32 };
    struct arena *arena = knowledge->arena;
    LIST_EACH(request, &((const struct resource_claim *)decoded)->spec.requests) {
        struct amounts most = {0};
        LIST_EACH(option, &request->options) {
            const char *name =
                arena_format(arena, "%s" OF_DEVICE_CLASS, text_or(option->class, ""));
            int64_t *count = amounts_slot(&most, arena, name);
            *count = number_max(*count, option->count ? option->count : DEVICES_OF_ALL);
        }
        amounts_add(amounts, arena, &most, 1);
    }
}

/* The kinds that are charged for more than their number, and a text in each such measure. */
static const struct {
    enum fact_kind kind;
    const char *mark;
    void (*measure)(struct knowledge *knowledge, const void *decoded, struct amounts *amounts);
} sized_kinds[] = {
    {FACT_OF_CLAIM, STORAGE, measure_claim},
    {FACT_OF_CLAIM, OF_STORAGE_CLASS, measure_claim},
    {FACT_OF_SERVICE, "services.nodeports", measure_service},
    {FACT_OF_SERVICE, "services.loadbalancers", measure_service},
    {FACT_OF_RESOURCE_CLAIM, OF_DEVICE_CLASS, measure_devices},
};

void measure_fact(struct knowledge *knowledge, enum fact_kind kind, const void *decoded,
                  struct amounts *amounts)
{
    const struct fact_type *type = &fact_types[kind];
    measure_count(resource_name(type->spelled, type->groups[0], knowledge->arena), amounts,
                  knowledge->arena);
    for (size_t i = 0; i < COUNT_OF(sized_kinds); i++) {
        if (sized_kinds[i].kind == kind) {
            sized_kinds[i].measure(knowledge, decoded, amounts);
            return;
        }
    }
}

const char *class_of_fact(enum fact_kind kind, const void *decoded)
{
    return kind == FACT_OF_CLAIM ? ((const struct volume_claim *)decoded)->attributes_class : NULL;
}

static bool counts_objects(const char *measure, const char *resource)
{
    return text_equal(measure, resource) ||
           (text_starts(measure, "count/") && text_equal(measure + strlen("count/"), resource));
}

static int64_t sum_of_facts(struct knowledge *knowledge, const struct quota *quota,
                            enum fact_kind kind, const char *measure)
{
    int64_t sum = 0;
    const struct decoded_facts *facts = knowledge_list(knowledge, kind, quota->namespace);
    LIST_EACH(fact, facts) {
        struct amounts amounts = {0};
        if (quota_covers(quota, class_of_object(class_of_fact(kind, *fact))))
            measure_fact(knowledge, kind, *fact, &amounts);
        sum = number_add(sum, amounts_get(&amounts, measure));
    }
    return sum;
}

static int64_t count_known(struct knowledge *knowledge, const struct quota *quota,
                           const char *measure)
{
    struct arena *arena = knowledge->arena;
    for (size_t i = 0; i < COUNT_OF(sized_kinds); i++)
        if (strstr(measure, sized_kinds[i].mark))
            return sum_of_facts(knowledge, quota, sized_kinds[i].kind, measure);
    if (text_equal(measure, MEASURE_POD_OBJECTS) ||
        (!text_starts(measure, "count/") && !is_one_of(measure, short_counts)))
        return 0;
    for (size_t kind = 0; kind < fact_type_count; kind++)
        if (fact_types[kind].namespaced &&
            counts_objects(measure, resource_name(fact_types[kind].spelled,
                                                  fact_types[kind].groups[0], arena)))
            return sum_of_facts(knowledge, quota, (enum fact_kind)kind, measure);
    const struct fact_source *cluster = knowledge->cluster;
    KIND_EACH(kind)
        if (quota->scopes.count == 0 && counts_objects(measure, resource_of_kind(kind, arena)))
            return cluster
                ->find(cluster->context, arena_format(arena, FACT_WORKLOAD "%s", kind->name),
                       quota->namespace, NULL, arena)
                .count;
    return 0;
}

int64_t *kube_count_objects(const struct fact_source *facts, const struct quota *quota,
                            struct arena *arena)
{
    int64_t *sums = ARENA_NEW(arena, int64_t, quota->ceilings.count);
    struct fact_sink none = {.arena = arena, .facts = &(struct facts){0}};
    struct knowledge knowledge = {.arena = arena, .input = &none, .cluster = facts};
    for (uint32_t i = 0; *quota->namespace && i < quota->ceilings.count; i++)
        sums[i] = count_known(&knowledge, quota, quota->ceilings.items[i].resource);
    return sums;
}
