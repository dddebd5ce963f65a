/* What Kueue has reserved for a pod, told by the pod itself where its Workload is not listed.
 *
 * The labels name the queue. They do not name the flavor, but Kueue gave the pod that flavor's node
 * labels as a selector, and the ClusterQueue's status shows the pod's amounts under it.
 */
#include "format/kube/admission/kueue.h"
#include "format/kube/updates/updates.h"

#define LABEL_CLUSTER_QUEUE "kueue.x-k8s.io/cluster-queue-name"
#define LABEL_LOCAL_QUEUE "kueue.x-k8s.io/local-queue-name"
#define LABEL_POD_SET "kueue.x-k8s.io/podset"
#define LABEL_MANAGED "kueue.x-k8s.io/managed"

struct kube_admissions {
    struct facts no_facts;
    struct fact_sink no_input;
    struct knowledge knowledge;
    struct map told; /* by a queue's name: for each ceiling, the use that pods have explained */
};

/* A pod, and what is known of its place. */
struct admitted_pod {
    const struct pod *pod;
    const struct traits *traits;
    const struct labels *node; /* NULL while it waits for one */
    const struct quota *queue;
    int64_t *told;
};

struct kube_admissions *kube_admissions_open(const struct fact_source *cluster, struct arena *arena)
{
    struct kube_admissions *all = ARENA_NEW(arena, struct kube_admissions, 1);
    all->no_input = (struct fact_sink){.arena = arena, .facts = &all->no_facts};
    all->knowledge =
        (struct knowledge){.arena = arena, .input = &all->no_input, .cluster = cluster};
    return knowledge_lists(&all->knowledge, FACT_OF_CLUSTER_QUEUE) ? all : NULL;
}

/* Where all of a namespace's LocalQueues lead, if that is one place. */
static const char *only_queue(struct knowledge *knowledge, const char *namespace)
{
    const char *name = NULL;
    const struct decoded_facts *queues = knowledge_list(knowledge, FACT_OF_LOCAL_QUEUE, namespace);
    LIST_EACH(item, queues) {
        const struct local_queue *local = *item;
        if (name && !text_equal(name, local->cluster_queue))
            return NULL;
        name = local->cluster_queue;
    }
    return name;
}

static const char *queue_of(struct knowledge *knowledge, const struct traits *traits)
{
    const struct labels *labels = &traits->labels;
    const char *name = labels_get(labels, LABEL_CLUSTER_QUEUE);
    if (name)
        return name;
    name = text_or(labels_get(labels, LABEL_LOCAL_QUEUE), labels_get(labels, KUEUE_QUEUE_LABEL));
    if (!name)
        return labels_get(labels, LABEL_POD_SET) ? only_queue(knowledge, traits->namespace) : NULL;
    const struct local_queue *local =
        knowledge_find(knowledge, FACT_OF_LOCAL_QUEUE, traits->namespace, name);
    return local ? local->cluster_queue : NULL;
}

static int64_t use_of(const struct pod *pod, const char *resource)
{
    return text_equal(resource, RESOURCE_PODS) ? 1 : amounts_get(&pod->amounts, resource);
}

static bool is_under(const struct ceiling *ceiling, const struct resource_group *group,
                     const char *flavor)
{
    LIST_EACH(resource, &group->resources)
        if (text_equal(ceiling->resource, *resource))
            return text_equal(ceiling->flavor, flavor);
    return false;
}

/* Whether the status has the pod's amounts under the flavor, beside the pods that came before. */
static bool is_reported(const struct admitted_pod *admitted, const struct resource_group *group,
                        const char *flavor)
{
    const struct ceilings *ceilings = &admitted->queue->ceilings;
    for (uint32_t i = 0; i < ceilings->count; i++) {
        const struct ceiling *ceiling = &ceilings->items[i];
        if (is_under(ceiling, group, flavor) &&
            use_of(admitted->pod, ceiling->resource) > ceiling->reported - admitted->told[i])
            return false;
    }
    return true;
}

static bool node_has(const struct labels *node, const struct labels *labels)
{
    LIST_EACH(label, labels)
        if (!text_equal(labels_get(node, label->key), label->value))
            return false;
    return true;
}

static bool selects(const struct traits *traits, const struct labels *labels, struct arena *arena)
{
    if (labels->count == 0)
        return true;
    const struct tree *selector = tree_get(kept_spec(traits, arena), "nodeSelector");
    LIST_EACH(label, labels)
        if (!text_equal(tree_string(tree_get(selector, label->key)), label->value))
            return false;
    return true;
}

static const struct labels *labels_of(struct knowledge *knowledge, const char *flavor)
{
    static const struct labels none;
    const struct resource_flavor *known =
        knowledge_find(knowledge, FACT_OF_RESOURCE_FLAVOR, "", flavor);
    return known ? &known->flavor.labels : &none;
}

/* NULL unless just one can be the pod's. */
static const char *flavor_of(struct knowledge *knowledge, const struct admitted_pod *admitted,
                             const struct resource_group *group, struct arena *arena)
{
    struct strings possible = {0};
    LIST_EACH(name, &group->flavors)
        if (is_reported(admitted, group, *name) &&
            (!admitted->node || node_has(admitted->node, labels_of(knowledge, *name))))
            *LIST_PUSH(arena, &possible) = *name;
    if (possible.count == 1)
        return possible.items[0];
    struct strings selected = {0};
    LIST_EACH(name, &possible)
        if (selects(admitted->traits, labels_of(knowledge, *name), arena))
            *LIST_PUSH(arena, &selected) = *name;
    return selected.count == 1 ? selected.items[0] : NULL;
}

static bool uses_group(const struct pod *pod, const struct resource_group *group)
{
    LIST_EACH(resource, &group->resources)
        if (use_of(pod, *resource) > 0)
            return true;
    return false;
}

static void add_use(const struct admitted_pod *admitted, const struct resource_group *group,
                    const char *flavor, struct debit *debit, struct arena *arena)
{
    const struct ceilings *ceilings = &admitted->queue->ceilings;
    for (uint32_t i = 0; i < ceilings->count; i++) {
        const char *resource = ceilings->items[i].resource;
        int64_t use = use_of(admitted->pod, resource);
        if (use <= 0 || !is_under(&ceilings->items[i], group, flavor))
            continue;
        admitted->told[i] = number_add(admitted->told[i], use);
        *amounts_slot(&debit->amounts, arena, flavor_measure(flavor, resource, arena)) = use;
    }
}

/* Kueue goes by the pod itself only where it admits pods. Any other Workload is made from a
 * template, which lacks the sidecars that are injected later. */
static struct amounts reserved_at_least(const struct pod *pod, const struct traits *traits,
                                        struct arena *arena)
{
    const struct kind *kind = kind_of(&pod->workload);
    bool by_pod = text_equal(labels_get(&traits->labels, LABEL_MANAGED), "true") ||
                  (kind && (kind->identity || (kind->is_pod && !pod->controlled)));
    return by_pod ? pod->amounts : kept_least_amounts(&pod->amounts, traits, arena);
}

const struct debit *kube_admission_of_pod(struct kube_admissions *all, const struct pod *pod,
                                          const struct traits *traits, const struct labels *node,
                                          struct arena *arena)
{
    struct knowledge *knowledge = &all->knowledge;
    const char *name = traits->terminating ? NULL : queue_of(knowledge, traits);
    const struct cluster_queue *queue =
        name ? knowledge_find(knowledge, FACT_OF_CLUSTER_QUEUE, "", name) : NULL;
    if (!queue)
        return NULL;
    struct pod reserved = *pod;
    reserved.amounts = reserved_at_least(pod, traits, arena);
    struct admitted_pod admitted = {
        &reserved, traits, node, &queue->quota,
        slot_value(map_slot_string(&all->told, knowledge->arena, queue->quota.name),
                   knowledge->arena, (queue->quota.ceilings.count + 1) * sizeof(int64_t))};
    struct debit *debit = ARENA_NEW(arena, struct debit, 1);
    const char **flavors = ARENA_NEW(arena, const char *, queue->groups.count);
    debit->name = queue->quota.name;
    for (uint32_t i = 0; i < queue->groups.count; i++) {
        if (!uses_group(&reserved, &queue->groups.items[i]))
            continue;
        flavors[i] = flavor_of(knowledge, &admitted, &queue->groups.items[i], arena);
        if (!flavors[i])
            return debit;
    }
    for (uint32_t i = 0; i < queue->groups.count; i++)
        if (flavors[i])
            add_use(&admitted, &queue->groups.items[i], flavors[i], debit, arena);
    return debit;
}
