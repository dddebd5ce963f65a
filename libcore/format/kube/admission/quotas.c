/* ResourceQuotas as facts, and the requests and limits that they make a container state. */
#include "format/kube/admission/private.h"

const struct keep resource_quota_keep[] = {
    SOME("metadata", ALL("name"), ALL("namespace")),
    SOME("spec", ALL("hard"), ALL("scopes"), ALL("scopeSelector")),
    SOME("status", ALL("hard"), ALL("used")),
    {0},
};

int64_t ceiling_amount(struct fields *fields, const struct tree *parent, const char *key,
                       const char *resource)
{
    struct oddity ignored = {.any_sign = true};
    struct document document = *fields->document;
    document.oddity = &ignored;
    struct fields lenient = {&document, fields->arena, fields->error, fields->failed};
    int64_t value = field_quantity(&lenient, parent, key, measure_is_cpu(resource));
    fields->failed = lenient.failed;
    return value;
}

struct ceiling ceiling_of(const char *resource, int64_t most, int64_t used)
{
    return (struct ceiling){resource, NULL, most, NO_CEILING, NO_CEILING, used, used};
}

static struct requirement scope_read(struct fields *fields, const struct tree *json)
{
    static const char *const operators[] = {
        [RELATION_IN] = "In",
        [RELATION_NOT_IN] = "NotIn",
        [RELATION_EXISTS] = "Exists",
        [RELATION_ABSENT] = "DoesNotExist",
    };
    struct requirement scope = {text_or(given_string(fields, json, "scopeName"), ""),
                                RELATION_EXISTS, field_strings(fields, json, "values")};
    const char *spelled = field_text(fields, json, "operator");
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (text_equal(spelled, operators[i])) {
            scope.relation = (enum relation)i;
            return scope;
        }
    }
    field_fail(fields, json, "operator", "expected In, NotIn, Exists or DoesNotExist");
    return scope;
}

const void *resource_quota_decode(struct fields *fields, const struct object *object)
{
    struct arena *arena = fields->arena;
    struct quota quota = {FACT_RESOURCE_QUOTA, arena_string(arena, object->namespace),
                          .name = text_or(object->name, "")};
    const struct tree *hard = field_object(fields, object->spec, "hard");
    const struct tree *used = field_object(fields, object->status, "used");
    if (!hard)
        hard = field_object(fields, object->status, "hard");
    KEY_EACH(name, hard)
        *LIST_PUSH(arena, &quota.ceilings) =
            ceiling_of(arena_string(arena, name), ceiling_amount(fields, hard, name, name),
                       ceiling_amount(fields, used, name, name));
    struct strings scopes = field_strings(fields, object->spec, "scopes");
    LIST_EACH(scope, &scopes)
        *LIST_PUSH(arena, &quota.scopes) = (struct requirement){*scope, RELATION_EXISTS, {0}};
    ELEMENT_EACH(scope, fields, field_object(fields, object->spec, "scopeSelector"),
                 "matchExpressions")
        *LIST_PUSH(arena, &quota.scopes) = scope_read(fields, scope);
    return arena_copy(arena, &quota, sizeof quota);
}

const struct quotas *input_quotas(struct knowledge *knowledge)
{
    void **slot = knowledge_memo(knowledge, hash_string("quotas of the input", 0));
    if (!*slot) {
        struct quotas *quotas = slot_value(slot, knowledge->arena, sizeof *quotas);
        LIST_EACH(fact, knowledge->input->facts)
            if (fact->quota)
                *LIST_PUSH(knowledge->arena, quotas) = fact->quota;
    }
    const struct quotas *quotas = *slot;
    return quotas->count ? quotas : NULL;
}

static bool has_quota_named(const struct quotas *quotas, const char *name)
{
    LIST_EACH(quota, quotas)
        if (text_equal((*quota)->name, name))
            return true;
    return false;
}

const struct quotas *namespace_quotas(struct knowledge *knowledge, const char *namespace)
{
    struct arena *arena = knowledge->arena;
    uint64_t key = hash_string(namespace, hash_string("quotas of a namespace", 0));
    struct quotas *quotas = *knowledge_memo(knowledge, key);
    if (quotas)
        return quotas;
    quotas = slot_value(knowledge_memo(knowledge, key), arena, sizeof *quotas);
    const struct quotas *own = input_quotas(knowledge);
    if (own)
        LIST_EACH(quota, own)
            if (text_equal((*quota)->kind, FACT_RESOURCE_QUOTA) &&
                text_equal((*quota)->namespace, namespace))
                *LIST_PUSH(arena, quotas) = *quota;
    const struct fact_source *cluster = knowledge->cluster;
    struct facts stored = {0};
    if (cluster)
        stored = cluster->find(cluster->context, FACT_RESOURCE_QUOTA, namespace, NULL, arena);
    LIST_EACH(fact, &stored)
        if (fact->quota && !has_quota_named(quotas, fact->name))
            *LIST_PUSH(arena, quotas) = fact->quota;
    return quotas;
}

/* A quota on one of these makes each container state it. No other resource is required. */
static const struct {
    const char *measure;
    const char *resource;
    bool limit;
} required[] = {
    {"cpu", RESOURCE_CPU, false},          {"memory", RESOURCE_MEMORY, false},
    {"requests.cpu", RESOURCE_CPU, false}, {"requests.memory", RESOURCE_MEMORY, false},
    {"limits.cpu", RESOURCE_CPU, true},    {"limits.memory", RESOURCE_MEMORY, true},
};

static void require_stated(struct template *template, const struct quota *quota,
                           const struct ceiling *ceiling, struct arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        if (!text_equal(required[i].measure, ceiling->resource))
            continue;
        LIST_EACH(container, &template->demand.containers) {
            if (amount_stated(required[i].limit ? &container->limits : &container->requests,
                              required[i].resource))
                continue;
            const char *title = arena_format(arena, "ResourceQuota %s", quota->name);
            refuse_template(template, arena, title, "under %s, %s must specify %s", title,
                            container_title(template, container, arena), ceiling->resource);
        }
    }
}

void quotas_require(struct knowledge *knowledge, struct template *template)
{
    const struct quotas *quotas = namespace_quotas(knowledge, template->traits.namespace);
    /* Resources of the whole pod excuse its containers. */
    if (quotas->count == 0 || template->demand.pod_level.count)
        return;
    struct charge *charge = &template->admission->charge;
    charge_total(&template->demand, charge, knowledge->arena);
    LIST_EACH(quota, quotas)
        if (quota_covers(*quota, class_of_pod(charge)))
            LIST_EACH(ceiling, &(*quota)->ceilings)
                require_stated(template, *quota, ceiling, knowledge->arena);
}
