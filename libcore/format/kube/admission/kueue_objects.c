/* Reading Kueue's queues, cohorts and flavors, and what it has reserved for a Workload. */
#include "format/kube/admission/kueue.h"

#define USAGE(key) SOME(key, ALL("name"), SOME("resources", ALL("name"), ALL("total")))

const struct keep cluster_queue_keep[] = {
    SOME("metadata", ALL("name")),
    SOME("spec", ALL("resourceGroups"), ALL("cohort"), ALL("cohortName"), ALL("parent"),
         ALL("parentName"), ALL("namespaceSelector"), ALL("stopPolicy"), ALL("queueingStrategy"),
         ALL("flavorFungibility"), ALL("admissionChecks"), ALL("admissionChecksStrategy")),
    SOME("status", USAGE("flavorsReservation"), USAGE("flavorsUsage"), ALL("pendingWorkloads"),
         SOME("conditions", ALL("type"), ALL("status"), ALL("reason"))),
    {0},
};

const struct keep local_queue_keep[] = {
    SOME("metadata", ALL("name"), ALL("namespace")),
    SOME("spec", ALL("clusterQueue"), ALL("stopPolicy")),
    {0},
};

const struct keep resource_flavor_keep[] = {
    SOME("metadata", ALL("name")),
    SOME("spec", ALL("nodeLabels"), ALL("nodeTaints"), ALL("tolerations"), ALL("topologyName")),
    {0},
};

static const char *name_of(struct fields *fields, const struct tree *json)
{
    return text_or(given_string(fields, json, "name"), "");
}

static int64_t limit_read(struct fields *fields, const struct tree *json, const char *key,
                          const char *resource)
{
    return field_value(json, key) ? ceiling_amount(fields, json, key, resource) : NO_CEILING;
}

static struct resource_group group_read(struct fields *fields, const struct tree *json,
                                        struct quota *quota)
{
    struct resource_group group = {.resources = field_strings(fields, json, "coveredResources")};
    within_limit(fields, json, "flavors", LIMIT_ENTRIES);
    ELEMENT_EACH(flavor, fields, json, "flavors") {
        const char *flavor_name = name_of(fields, flavor);
        *LIST_PUSH(fields->arena, &group.flavors) = flavor_name;
        ELEMENT_EACH(resource, fields, flavor, "resources") {
            const char *name = name_of(fields, resource);
            *LIST_PUSH(fields->arena, &quota->ceilings) = (struct ceiling){
                .resource = name,
                .flavor = flavor_name,
                .most = ceiling_amount(fields, resource, "nominalQuota", name),
                .borrows = limit_read(fields, resource, "borrowingLimit", name),
                .lends = limit_read(fields, resource, "lendingLimit", name),
            };
        }
    }
    return group;
}

static void usage_read(struct fields *fields, const struct tree *status, const char *key,
                       struct quota *quota)
{
    ELEMENT_EACH(flavor, fields, status, key) {
        const char *flavor_name = name_of(fields, flavor);
        ELEMENT_EACH(resource, fields, flavor, "resources") {
            const char *name = name_of(fields, resource);
            LIST_EACH(ceiling, &quota->ceilings)
                if (text_equal(ceiling->flavor, flavor_name) && text_equal(ceiling->resource, name))
                    ceiling->unseen = ceiling->reported = number_max(
                        ceiling->reported, ceiling_amount(fields, resource, "total", name));
        }
    }
}

static const char *stop_read(struct fields *fields, const struct object *object)
{
    const char *policy = given_text(fields, object->spec, "stopPolicy");
    if (policy && !text_equal(policy, "None"))
        return arena_format(fields->arena, "its stopPolicy is %s", policy);
    ELEMENT_EACH(condition, fields, object->status, "conditions")
        if (text_equal(field_text(fields, condition, "type"), "Active") &&
            text_equal(field_text(fields, condition, "status"), "False"))
            return arena_format(
                fields->arena, "it is not active (%s)",
                text_or(given_text(fields, condition, "reason"), "no reason given"));
    return NULL;
}

/* v1beta2 has renamed some fields. */
static const char *either_string(struct fields *fields, const struct tree *spec, const char *key,
                                 const char *old_key)
{
    return text_or(given_string(fields, spec, key), given_string(fields, spec, old_key));
}

static void checks_read(struct fields *fields, const struct tree *spec, struct cluster_queue *queue)
{
    struct strings names = field_strings(fields, spec, "admissionChecks");
    LIST_EACH(name, &names)
        *LIST_PUSH(fields->arena, &queue->checks) = (struct admission_check){.name = *name};
    ELEMENT_EACH(rule, fields, field_object(fields, spec, "admissionChecksStrategy"),
                 "admissionChecks")
        *LIST_PUSH(fields->arena, &queue->checks) = (struct admission_check){
            name_of(fields, rule), field_strings(fields, rule, "onFlavors")};
}

const void *cluster_queue_decode(struct fields *fields, const struct object *object)
{
    const struct tree *spec = object->spec;
    struct cluster_queue *queue = ARENA_NEW(fields->arena, struct cluster_queue, 1);
    queue->quota = (struct quota){
        .kind = FACT_CLUSTER_QUEUE,
        .namespace = "",
        .name = text_or(object->name, ""),
        .parent = either_string(fields, spec, "cohortName", "cohort"),
        .closed = stop_read(fields, object),
        .borrows_last =
            text_equal(text_at(fields, spec, "flavorFungibility.whenCanBorrow"), "TryNextFlavor"),
    };
    ELEMENT_EACH(group, fields, spec, "resourceGroups")
        *LIST_PUSH(fields->arena, &queue->groups) = group_read(fields, group, &queue->quota);
    usage_read(fields, object->status, "flavorsReservation", &queue->quota);
    usage_read(fields, object->status, "flavorsUsage", &queue->quota);
    const struct tree *namespaces = field_object(fields, spec, "namespaceSelector");
    struct selector selector = selector_read(fields, namespaces);
    if (namespaces)
        queue->namespaces = arena_copy(fields->arena, &selector, sizeof selector);
    checks_read(fields, spec, queue);
    queue->has_line = text_equal(field_text(fields, spec, "queueingStrategy"), "StrictFIFO") &&
                      count_at(fields, object->status, "pendingWorkloads", 0) > 0;
    return queue;
}

const void *cohort_decode(struct fields *fields, const struct object *object)
{
    struct quota quota = {FACT_COHORT, "", text_or(object->name, ""),
                          .parent = either_string(fields, object->spec, "parentName", "parent")};
    ELEMENT_EACH(group, fields, object->spec, "resourceGroups")
        group_read(fields, group, &quota);
    return arena_copy(fields->arena, &quota, sizeof quota);
}

const void *local_queue_decode(struct fields *fields, const struct object *object)
{
    struct local_queue queue = {
        {FACT_LOCAL_QUEUE, arena_string(fields->arena, object->namespace),
         text_or(object->name, ""), .closed = stop_read(fields, object)},
        text_or(given_string(fields, object->spec, "clusterQueue"), ""),
    };
    return arena_copy(fields->arena, &queue, sizeof queue);
}

const void *resource_flavor_decode(struct fields *fields, const struct object *object)
{
    const struct tree *spec = object->spec;
    struct resource_flavor *flavor = ARENA_NEW(fields->arena, struct resource_flavor, 1);
    flavor->flavor.name = text_or(object->name, "");
    flavor->flavor.labels = labels_read(fields, field_object(fields, spec, "nodeLabels"));
    flavor->flavor.minds_room = given_text(fields, spec, "topologyName");
    tolerations_read(fields, spec, &flavor->flavor.tolerations);
    ELEMENT_EACH(taint, fields, spec, "nodeTaints") {
        const char *effect = given_string(fields, taint, "effect");
        if (text_equal(effect, "NoSchedule") || text_equal(effect, "NoExecute"))
            *LIST_PUSH(fields->arena, &flavor->taints) =
                (struct taint){text_or(given_string(fields, taint, "key"), ""),
                               text_or(given_string(fields, taint, "value"), ""), effect, false};
    }
    return flavor;
}

static const struct tree *entry_named(struct fields *fields, const struct tree *parent,
                                      const char *key, const char *name)
{
    ELEMENT_EACH(entry, fields, parent, key)
        if (text_equal(field_text(fields, entry, "name"), name))
            return entry;
    return NULL;
}

/* Kueue has taken back the part of the pods that are done with. */
static void assignment_read(struct fields *fields, const struct object *object,
                            const struct tree *assignment, struct amounts *amounts)
{
    const char *set = name_of(fields, assignment);
    const struct tree *flavors = field_object(fields, assignment, "flavors");
    const struct tree *usage = field_object(fields, assignment, "resourceUsage");
    int64_t pods = count_at(fields, assignment, "count", 0);
    int64_t done =
        count_at(fields, entry_named(fields, object->status, "reclaimablePods", set), "count", 0);
    KEY_EACH(resource, flavors) {
        int64_t value = ceiling_amount(fields, usage, resource, resource);
        const char *flavor = text_or(field_text(fields, flavors, resource), "");
        if (pods > 0 && done > 0)
            value -= value / pods * number_min(done, pods);
        int64_t *sum =
            amounts_slot(amounts, fields->arena, flavor_measure(flavor, resource, fields->arena));
        *sum = number_add(*sum, value);
    }
}

const struct debit *reservation_read(struct fields *fields, const struct object *object)
{
    const struct tree *admission = field_object(fields, object->status, "admission");
    struct debit debit = {.name = given_string(fields, admission, "clusterQueue")};
    if (!debit.name || object_condition(fields, object, "Finished"))
        return NULL;
    ELEMENT_EACH(assignment, fields, admission, "podSetAssignments")
        assignment_read(fields, object, assignment, &debit.amounts);
    return fields->failed ? NULL : arena_copy(fields->arena, &debit, sizeof debit);
}
