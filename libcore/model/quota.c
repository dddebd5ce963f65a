#include "model/quota.h"

#define REQUESTS "requests."
#define LIMITS "limits."

enum { SEED_NAMESPACE = 1, SEED_REQUEST, SEED_LIMIT, SEED_FLAVOR, SEED_OTHER };

static uint64_t class_name(const char *name)
{
    return name ? hash_string(name, 0) | 1 : 0;
}

struct charge_class class_of_pod(const struct charge *charge)
{
    if (!charge)
        return (struct charge_class){0};
    uint64_t marks = (charge->has_deadline ? CLASS_DEADLINE : 0) |
                     (charge->best_effort ? CLASS_BEST_EFFORT : 0) |
                     (charge->crosses_namespaces ? CLASS_CROSSING : 0);
    return (struct charge_class){marks, class_name(charge->priority_class)};
}

struct charge_class class_of_object(const char *name)
{
    return (struct charge_class){CLASS_OBJECT, class_name(name)};
}

/* A scope takes the classes whose marks under `mask` are `marks`. */
static const struct scope_rule {
    const char *name;
    uint64_t mask;
    uint64_t marks;
    bool by_name;
} scope_rules[] = {
    {"Terminating", CLASS_OBJECT | CLASS_DEADLINE, CLASS_DEADLINE, false},
    {"NotTerminating", CLASS_OBJECT | CLASS_DEADLINE, 0, false},
    {"BestEffort", CLASS_OBJECT | CLASS_BEST_EFFORT, CLASS_BEST_EFFORT, false},
    {"NotBestEffort", CLASS_OBJECT | CLASS_BEST_EFFORT, 0, false},
    {"CrossNamespacePodAffinity", CLASS_OBJECT | CLASS_CROSSING, CLASS_CROSSING, false},
    {"PriorityClass", CLASS_OBJECT, 0, true},
    {"VolumeAttributesClass", CLASS_OBJECT, CLASS_OBJECT, true},
};

static bool name_meets(const struct requirement *scope, uint64_t name)
{
    if (scope->relation == RELATION_EXISTS || scope->relation == RELATION_ABSENT)
        return (name != 0) == (scope->relation == RELATION_EXISTS);
    bool listed = false;
    LIST_EACH(value, &scope->values)
        listed |= class_name(*value) == name;
    return listed == (scope->relation == RELATION_IN);
}

/* A scope that is not known here may take anything. */
static bool scope_takes(const struct requirement *scope, struct charge_class class)
{
    for (const struct scope_rule *rule = scope_rules; rule < scope_rules + COUNT_OF(scope_rules);
         rule++)
        if (text_equal(rule->name, scope->key))
            return (class.marks & rule->mask) == rule->marks &&
                   (!rule->by_name || name_meets(scope, class.name));
    return true;
}

bool quota_covers(const struct quota *quota, struct charge_class class)
{
    LIST_EACH(scope, &quota->scopes)
        if (!scope_takes(scope, class))
            return false;
    return true;
}

uint64_t account_of_namespace(const char *namespace)
{
    return hash_string(namespace, SEED_NAMESPACE);
}

uint64_t account_of_queue(const char *kind, const char *name)
{
    return hash_string(name, hash_string(kind, 0));
}

uint64_t account_of_quota(const struct quota *quota)
{
    return *quota->namespace ? account_of_namespace(quota->namespace)
                             : account_of_queue(quota->kind, quota->name);
}

uint64_t measure_of_request(const char *resource)
{
    return hash_string(resource, SEED_REQUEST);
}

uint64_t measure_of_limit(const char *resource)
{
    return hash_string(resource, SEED_LIMIT);
}

uint64_t measure_named(const char *name)
{
    /* Only flavor_measure() puts a space in a name. */
    const char *space = strchr(name, ' ');
    if (space)
        return hash_string(space + 1, hash_bytes(name, (size_t)(space - name), SEED_FLAVOR));
    if (text_starts(name, REQUESTS))
        return measure_of_request(name + strlen(REQUESTS));
    if (text_starts(name, LIMITS))
        return measure_of_limit(name + strlen(LIMITS));
    bool is_request = text_equal(name, RESOURCE_CPU) || text_equal(name, RESOURCE_MEMORY) ||
                      text_equal(name, RESOURCE_PODS) || text_equal(name, "ephemeral-storage") ||
                      text_starts(name, "hugepages-");
    if (is_request)
        return measure_of_request(name);
    return hash_string(name, SEED_OTHER);
}

uint64_t measure_of_ceiling(const struct quota *quota, const struct ceiling *ceiling)
{
    if (ceiling->flavor)
        return hash_string(ceiling->resource,
                           hash_bytes(ceiling->flavor, strlen(ceiling->flavor), SEED_FLAVOR));
    return *quota->namespace ? measure_named(ceiling->resource)
                             : measure_of_request(ceiling->resource);
}

const char *flavor_measure(const char *flavor, const char *resource, struct arena *arena)
{
    return arena_format(arena, "%s %s", flavor, resource);
}

const char *flavor_resource(const char *measure)
{
    const char *space = strchr(measure, ' ');
    return space ? space + 1 : measure;
}

bool measure_is_cpu(const char *name)
{
    return text_equal(name, RESOURCE_CPU) || text_equal(name, REQUESTS RESOURCE_CPU) ||
           text_equal(name, LIMITS RESOURCE_CPU);
}
