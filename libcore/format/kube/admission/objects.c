/* The objects that come with a request, as debits: its workloads, what their controllers make, and
 * the rest of the chart. Only what is new, and what a quota counts, becomes a debit.
 */
#include "format/kube/admission/private.h"

struct chart_object {
    const char *namespace;
    const char *name;
    const struct fact_type *fact; /* or NULL, and then: */
    const char *group;
    const char *spelled;
};

/* What a controller makes for a new workload, beside its pods. */
static const struct label offspring[] = {
    {"deployments.apps", "replicasets.apps"},
    {"statefulsets.apps", "controllerrevisions.apps"},
    {"daemonsets.apps", "controllerrevisions.apps"},
    {"cronjobs.batch", "jobs.batch"},
};

static bool is_limited(const struct quotas *quotas, const char *measure)
{
    LIST_EACH(quota, quotas)
        LIST_EACH(ceiling, &(*quota)->ceilings)
            if (text_equal(ceiling->resource, measure))
                return true;
    return false;
}

static struct amounts limited_part(struct knowledge *knowledge, const char *namespace,
                                   const struct amounts *amounts)
{
    const struct quotas *quotas = namespace_quotas(knowledge, namespace);
    struct amounts part = {0};
    LIST_EACH(amount, amounts)
        if (amount->value > 0 && is_limited(quotas, amount->name))
            *LIST_PUSH(knowledge->arena, &part) = *amount;
    return part;
}

static void add_debit(struct knowledge *knowledge, struct debit debit, struct request *request)
{
    debit.amounts = limited_part(knowledge, debit.namespace, &debit.amounts);
    if (debit.amounts.count)
        *LIST_PUSH(knowledge->arena, &request->debits) = debit;
}

static void add_counted(struct knowledge *knowledge, const char *resource, struct debit debit,
                        struct request *request)
{
    measure_count(resource, &debit.amounts, knowledge->arena);
    add_debit(knowledge, debit, request);
}

/* An object with a generated name is new each time. */
static void add_workload(struct knowledge *knowledge, const struct kube_entry *entry,
                         struct request *request)
{
    struct arena *arena = knowledge->arena;
    const struct workload *workload = &entry->workload;
    const struct workload_ref *ref =
        workload->surplus.set.name ? &workload->surplus.set : &workload->ref;
    const char *resource = resource_of_kind(workload->kind, arena);
    struct debit debit = {ref->namespace, .name = text_or(ref->name, entry->origin),
                          .kind = arena_format(arena, FACT_WORKLOAD "%s", ref->kind)};
    add_counted(knowledge, resource, debit, request);
    for (size_t i = 0; i < COUNT_OF(offspring); i++)
        if (text_equal(resource, offspring[i].key))
            add_counted(knowledge, offspring[i].value, debit, request);
}

static bool cluster_has(struct knowledge *knowledge, const char *kind, const char *namespace,
                        const char *name)
{
    const struct fact_source *cluster = knowledge->cluster;
    return cluster &&
           cluster->find(cluster->context, kind, namespace, name, knowledge->arena).count;
}

/* A claim that the cluster or the chart has is not made from the template. */
static void add_claims(struct knowledge *knowledge, const struct pod_set *set,
                       const struct claim_template *own, struct request *request)
{
    struct template *template = set->template;
    const char *namespace = template->traits.namespace;
    struct debit debit = {namespace, .kind = fact_types[FACT_OF_CLAIM].stored,
                          .class = own->claim.attributes_class, .with_pods = true};
    measure_fact(knowledge, FACT_OF_CLAIM, &own->claim, &debit.amounts);
    debit.amounts = limited_part(knowledge, namespace, &debit.amounts);
    struct request trial = {0};
    ranges_check_claim(knowledge, namespace, own->key, &own->claim, &trial);
    if (debit.amounts.count == 0 && !trial.notes.refused)
        return;
    for (uint32_t i = 0; i < (own->naming == CLAIM_NUMBERED ? set->count : 1); i++) {
        debit.name = claim_template_name(own, (uint64_t)set->first_ordinal + i, knowledge->arena);
        if (debit.name && (cluster_has(knowledge, debit.kind, namespace, debit.name) ||
                           knowledge_find(knowledge, FACT_OF_CLAIM, namespace, debit.name)))
            continue;
        if (!request->notes.refused)
            request->notes.refused = trial.notes.refused;
        if (debit.name && debit.amounts.count)
            *LIST_PUSH(knowledge->arena, &request->debits) = debit;
    }
}

void objects_of_gang(struct knowledge *knowledge, const struct kube_gang *gang,
                     struct request *request)
{
    bool has_quotas = namespace_quotas(knowledge, gang->namespace)->count > 0;
    if (!has_quotas && knowledge_list(knowledge, FACT_OF_LIMIT_RANGE, gang->namespace)->count == 0)
        return;
    LIST_EACH(item, &gang->entries) {
        const struct kube_entry *entry = *item;
        if (has_quotas && !entry_is_pod(entry) && !entry->known && !entry->workload.ref.uid)
            add_workload(knowledge, entry, request);
        LIST_EACH(set, &entry->workload.sets)
            LIST_EACH(own, &set->template->claim_templates)
                if (set->count > 0)
                    add_claims(knowledge, set, own, request);
    }
}

void objects_of_pod(struct knowledge *knowledge, struct template *template)
{
    struct amounts each = {0};
    const char *namespace = template->traits.namespace;
    if (namespace_quotas(knowledge, namespace)->count == 0)
        return;
    LIST_EACH(own, &template->claim_templates)
        if (own->naming == CLAIM_EPHEMERAL)
            measure_fact(knowledge, FACT_OF_CLAIM, &own->claim, &each);
    LIST_EACH(use, &template->device_uses) {
        const struct resource_claim *claim =
            use->template && !use->claim
                ? knowledge_find(knowledge, FACT_OF_RESOURCE_CLAIM_TEMPLATE, namespace,
                                 use->template)
                : NULL;
        if (claim)
            measure_fact(knowledge, FACT_OF_RESOURCE_CLAIM, claim, &each);
    }
    template->admission->charge.objects = limited_part(knowledge, namespace, &each);
}

void chart_objects_add(struct chart_objects *objects, struct fields *fields,
                       const struct object *object, const struct fact_type *fact)
{
    const struct document *document = fields->document;
    const char *spelled = document_kind(document);
    /* One with a uid comes from the cluster. */
    if (!object->name || object->uid || !spelled || (fact && !fact->namespaced))
        return;
    struct chart_object *added = LIST_PUSH(fields->arena, objects);
    *added = (struct chart_object){object->namespace, object->name, .fact = fact};
    if (fact)
        return;
    const char *version = text_or(document->api_version, "");
    const char *slash = strchr(version, '/');
    added->group = arena_substring(fields->arena, version, slash ? (size_t)(slash - version) : 0);
    added->spelled = arena_string(fields->arena, spelled);
}

/* Where the cluster has the object, only its growth is charged. */
static void add_fact(struct knowledge *knowledge, struct knowledge *before,
                     const struct chart_object *object, struct request *request)
{
    enum fact_kind kind = (enum fact_kind)(object->fact - fact_types);
    const char *namespace = object->namespace;
    struct knowledge alone = {.arena = knowledge->arena, .input = knowledge->input};
    const void *own = knowledge_find(&alone, kind, namespace, object->name);
    const void *old = knowledge_find(before, kind, namespace, object->name);
    if (!own)
        return;
    struct debit debit = {namespace, object->name, .kind = old ? NULL : object->fact->stored,
                          .class = class_of_fact(kind, own)};
    struct volume_claim claim;
    if (kind == FACT_OF_CLAIM) {
        const struct volume_claim *live = old;
        claim = *(const struct volume_claim *)own;
        if (live)
            claim.terms.class = text_or(live->terms.class, "");
        if (!live || live->terms.bytes != claim.terms.bytes)
            ranges_check_claim(knowledge, namespace, object->name, &claim, request);
        own = &claim;
    }
    struct amounts had = {0};
    measure_fact(knowledge, kind, own, &debit.amounts);
    if (old)
        measure_fact(before, kind, old, &had);
    amounts_add(&debit.amounts, knowledge->arena, &had, -1);
    add_debit(knowledge, debit, request);
}

/* A hook is gone by the time that the others run. NULL if no request can be judged. */
static struct request *bearer_of(struct requests *requests, const char *namespace)
{
    enum { SCORE_BEST = 4 };
    struct request *best = NULL;
    int best_score = 0;
    LIST_EACH(request, requests) {
        const struct workload_refs *workloads = &request->workloads;
        bool is_hook = request->notes.hook.before || request->notes.hook.after;
        int score = 1 + 2 * !is_hook +
                    (workloads->count && text_equal(workloads->items[0].namespace, namespace));
        if (request->notes.error || score <= best_score)
            continue;
        best = request;
        best_score = score;
        if (score == SCORE_BEST)
            break;
    }
    return best;
}

static bool may_exist_unlisted(struct knowledge *knowledge, const struct debit *debit,
                               const struct chart_objects *objects)
{
    const struct fact_source *cluster = knowledge->cluster;
    if (!debit->kind) {
        LIST_EACH(object, objects)
            if (!object->fact && object->name == debit->name)
                return true;
        return false;
    }
    struct fact_query any = {debit->kind, .most = 1};
    return cluster->search(cluster->context, &any, knowledge->arena).count == 0;
}

/* In an upgrade, an object of a kind that the snapshot does not list may be among those that the
 * quota has counted. That matters only if there is no room for it as a new one. */
static void doubt_ceiling(struct knowledge *knowledge, const struct chart_objects *objects,
                          const struct quota *quota, const struct ceiling *ceiling,
                          struct requests *requests)
{
    struct {
        LIST_OF(int64_t *);
    } doubtful = {0};
    struct request *first = NULL;
    int64_t sum = 0;
    LIST_EACH(request, requests) {
        LIST_EACH(debit, &request->debits) {
            if (!text_equal(debit->namespace, quota->namespace) ||
                amounts_get(&debit->amounts, ceiling->resource) == 0 ||
                !may_exist_unlisted(knowledge, debit, objects))
                continue;
            /* The claims of one template share their amounts. */
            debit->amounts.items = arena_copy(knowledge->arena, debit->amounts.items,
                                              debit->amounts.count * sizeof(struct amount));
            int64_t *value = amounts_slot(&debit->amounts, knowledge->arena, ceiling->resource);
            *LIST_PUSH(knowledge->arena, &doubtful) = value;
            sum = number_add(sum, *value);
            first = first ? first : request;
        }
    }
    if (!first || sum > ceiling->most || number_add(sum, ceiling->reported) <= ceiling->most)
        return;
    LIST_EACH(value, &doubtful)
        **value = 0;
    *LIST_PUSH(knowledge->arena, &first->unchecked) = arena_format(
        knowledge->arena, "quota %s/%s: %s is exceeded unless the chart's objects exist already",
        quota->namespace, quota->name, ceiling->resource);
}

static void doubt_unlisted(struct knowledge *knowledge, const struct chart_objects *objects,
                           struct requests *requests)
{
    struct strings namespaces = {0};
    LIST_EACH(request, requests)
        LIST_EACH(debit, &request->debits)
            strings_add_once(&namespaces, knowledge->arena, debit->namespace);
    LIST_EACH(namespace, &namespaces) {
        const struct quotas *quotas = namespace_quotas(knowledge, *namespace);
        LIST_EACH(quota, quotas)
            LIST_EACH(ceiling, &(*quota)->ceilings)
                if (ceiling->reported > 0)
                    doubt_ceiling(knowledge, objects, *quota, ceiling, requests);
    }
}

void chart_objects_end(struct knowledge *knowledge, const struct chart_objects *objects,
                       struct requests *requests)
{
    bool upgrade = false;
    LIST_EACH(request, requests)
        upgrade |= request->notes.known_workload;
    struct arena *arena = knowledge->arena;
    struct fact_sink none = {.arena = arena, .facts = &(struct facts){0}};
    struct knowledge before = {.arena = arena, .input = &none, .cluster = knowledge->cluster};
    LIST_EACH(object, objects) {
        bool is_claim = object->fact == &fact_types[FACT_OF_CLAIM];
        if (namespace_quotas(knowledge, object->namespace)->count == 0 &&
            (!is_claim ||
             knowledge_list(knowledge, FACT_OF_LIMIT_RANGE, object->namespace)->count == 0))
            continue;
        struct request *request = bearer_of(requests, object->namespace);
        if (request && object->fact)
            add_fact(knowledge, &before, object, request);
        else if (request)
            add_counted(knowledge, resource_name(object->spelled, object->group, arena),
                        (struct debit){object->namespace, .name = object->name}, request);
    }
    if (upgrade && knowledge->cluster)
        doubt_unlisted(knowledge, objects, requests);
}
