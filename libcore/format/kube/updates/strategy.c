/* A workload's update strategy, and whether there is anything to update. */
#include "format/kube/gang.h"

enum { WHOLE_PERCENT = 100, DEFAULT_PERCENT = 25 };

struct allowance allowance_read(struct fields *fields, const struct tree *limits, const char *key,
                                struct allowance otherwise)
{
    const char *text = tree_string(field_value(limits, key));
    if (!field_value(limits, key))
        return otherwise;
    if (!text_ends(text, "%"))
        return (struct allowance){(uint32_t)field_integer(fields, limits, key, 0, INT32_MAX, 0),
                                  false};
    int64_t percent = 0;
    const char *end = decimal_read_integer(text, &percent);
    if (!text_equal(end, "%") || percent < 0 || percent > INT32_MAX)
        field_fail(fields, limits, key, "expected a number of pods, or a percentage such as 25%%");
    return (struct allowance){(uint32_t)percent, true};
}

static void check_share(struct fields *fields, const struct tree *limits, const char *key,
                        struct allowance allowance)
{
    if (allowance.percent && allowance.value > WHOLE_PERCENT)
        field_fail(fields, limits, key, "must not be greater than 100%%");
}

static void limits_read(struct fields *fields, const struct tree *limits, struct update *update)
{
    update->surge = allowance_read(fields, limits, "maxSurge", update->surge);
    update->unavailable = allowance_read(fields, limits, "maxUnavailable", update->unavailable);
    check_share(fields, limits, "maxUnavailable", update->unavailable);
    if (update->surge.value == 0 && update->unavailable.value == 0)
        field_fail(fields, limits, "maxUnavailable", "may not be 0 when maxSurge is 0");
}

/* Gives the `rollingUpdate`, or NULL if the type is the kind's other one. */
static const struct tree *type_read(struct fields *fields, const struct tree *strategy,
                                    const char *other, enum strategy meaning, struct update *update)
{
    const char *type = given_text(fields, strategy, "type");
    if (!type || text_equal(type, "RollingUpdate"))
        return field_object(fields, strategy, "rollingUpdate");
    update->strategy = meaning;
    if (!text_equal(type, other))
        field_fail(fields, strategy, "type", "expected RollingUpdate or %s", other);
    else if (update->identity != IDENTITY_NODE && field_value(strategy, "rollingUpdate"))
        field_fail(fields, strategy, "rollingUpdate", "may not be given when the type is %s",
                   other);
    return NULL;
}

static void read_for_replicas(struct fields *fields, const struct tree *spec, struct update *update)
{
    const struct tree *strategy = field_object(fields, spec, "strategy");
    update->surge = update->unavailable = (struct allowance){DEFAULT_PERCENT, true};
    update->paused = field_bool(fields, spec, "paused", false);
    limits_read(fields, type_read(fields, strategy, "Recreate", STRATEGY_RECREATE, update), update);
}

/* maxUnavailable is behind a feature gate here. One pod at a time is the harder case. */
static void read_for_ordinals(struct fields *fields, const struct tree *spec, struct update *update)
{
    const struct tree *strategy = field_object(fields, spec, "updateStrategy");
    const struct tree *limits = type_read(fields, strategy, "OnDelete", STRATEGY_ON_DELETE, update);
    update->partition = count_at(fields, limits, "partition", 0);
    update->first_ordinal = count_at(fields, spec, "ordinals.start", 0);
    update->in_order = !text_equal(field_text(fields, spec, "podManagementPolicy"), "Parallel");
}

static void read_for_nodes(struct fields *fields, const struct tree *spec, struct update *update)
{
    const struct tree *strategy = field_object(fields, spec, "updateStrategy");
    const struct tree *limits = type_read(fields, strategy, "OnDelete", STRATEGY_ON_DELETE, update);
    update->unavailable.value = 1;
    limits_read(fields, limits, update);
    check_share(fields, limits, "maxSurge", update->surge);
    if (update->surge.value > 0 && update->unavailable.value > 0)
        field_fail(fields, limits, "maxSurge", "needs maxUnavailable: 0, whose default is 1");
}

void update_read(struct workload *workload)
{
    static void (*const readers[])(struct fields *, const struct tree *, struct update *) = {
        [IDENTITY_NONE] = read_for_replicas,
        [IDENTITY_ORDINAL] = read_for_ordinals,
        [IDENTITY_NODE] = read_for_nodes,
    };
    struct fields *fields = workload->reading->fields;
    const struct tree *spec = workload->reading->object.spec;
    struct update *update = ARENA_NEW(fields->arena, struct update, 1);
    update->identity = workload->kind->identity;
    readers[update->identity](fields, spec, update);
    workload->update = update;
    workload->revision = template_digest(field_value(spec, "template"));
}

struct revision revision_read(struct fields *fields, const struct object *object)
{
    const struct tree *status = object->status;
    const struct tree *template = field_value(object->spec, "template");
    int64_t generation = field_integer(fields, object->metadata, "generation", 0, INT64_MAX, 0);
    int64_t observed = field_integer(fields, status, "observedGeneration", 0, INT64_MAX, 0);
    /* In its first generation an object has had no other template. */
    if (!template || (generation > 1 && observed < generation))
        return (struct revision){0};
    int64_t pods = number_max(count_at(fields, status, "replicas", 0),
                              count_at(fields, status, "currentNumberScheduled", 0));
    int64_t updated = number_max(count_at(fields, status, "updatedReplicas", 0),
                                 count_at(fields, status, "updatedNumberScheduled", 0));
    /* The count of updated pods is left out when it is 0, but only a controller's status has it. */
    bool counted = observed > 0 || updated > 0;
    const char *slimmed = tree_text_at(template, TEMPLATE_DIGEST);
    return (struct revision){slimmed ? strtoull(slimmed, NULL, 16) : template_digest(template),
                             counted ? (uint32_t)number_max(pods - updated, 0) : 0};
}

static void compare(struct knowledge *knowledge, const struct workload *workload)
{
    struct update *update = workload->update;
    struct revision live = knowledge_revision(knowledge, &workload->ref);
    update->changed = live.digest && live.digest != workload->revision;
    update->unchanged = live.digest == workload->revision && live.behind <= update->partition;
}

/* The controllers of one gang's workloads do not keep step with each other. */
static void doubt_shared_gang(struct knowledge *knowledge, const struct kube_gang *gang,
                              struct request *request)
{
    LIST_EACH(item, &gang->entries) {
        const struct workload *workload = &(*item)->workload;
        if (!workload->update || !(*item)->known)
            continue;
        compare(knowledge, workload);
        if (!workload->update->unchanged && workload->update->strategy == STRATEGY_ROLLING)
            *LIST_PUSH(knowledge->arena, &request->unchecked) =
                arena_format(knowledge->arena, "rollout %s/%s: in a gang with other workloads",
                             workload->ref.namespace, workload->ref.name);
    }
}

void update_settle(struct knowledge *knowledge, const struct kube_gang *gang,
                   struct request *request)
{
    const struct kube_entry *entry = gang->entries.items[0];
    const struct workload *workload = &entry->workload;
    if (gang->binding)
        return;
    if (gang->entries.count > 1) {
        doubt_shared_gang(knowledge, gang, request);
        return;
    }
    request->notes.least_replicas = entry->least_replicas;
    /* Helm deletes a hook's earlier object before it makes the new one. */
    if (entry->hook.before || entry->hook.after) {
        request->notes.hook = entry->hook;
        request->notes.hook.stays =
            workload->kind->serves || workload->kind->permanent || workload->kind->recurs;
        return;
    }
    if (!workload->update || !workload->ref.name || entry->descent.outer.kind)
        return;
    if (entry->known)
        compare(knowledge, workload);
    request->revision = workload->revision;
    request->notes.update = workload->update;
}
