/* From a workload's queue label to its ClusterQueue, and the flavors that each role may have. */
#include "format/kube/admission/kueue.h"

#define DEFAULT_QUEUE "default"
#define LABEL_NAMESPACE "kubernetes.io/metadata.name"

struct queueing {
    struct knowledge *knowledge;
    struct arena *arena;
    struct request *request;
    const struct cluster_queue *queue;
    const char *title;
    bool all_topologies; /* each of its flavors has one */
};

static void note_unchecked(struct queueing *queueing, const char *field, const char *name,
                           const char *cause)
{
    strings_add_once(&queueing->request->unchecked, queueing->arena,
                     arena_format(queueing->arena, "%s %s: %s", field, name, cause));
}

/* What is missing is a no if the snapshot has others of its kind, and otherwise not known. */
static const void *require(struct queueing *queueing, enum fact_kind kind, const char *field,
                           const char *namespace, const char *name)
{
    const void *found = knowledge_find(queueing->knowledge, kind, namespace, name);
    if (found)
        return found;
    const char *title = arena_format(queueing->arena, "%s %s%s%s", fact_types[kind].spelled,
                                     namespace, *namespace ? "/" : "", name);
    if (knowledge_lists(queueing->knowledge, kind))
        refuse_request(queueing->request, queueing->arena, admission_reason(title),
                       "Kueue would never admit it: the cluster has no %s", title);
    else
        note_unchecked(queueing, field, name, "not in the snapshot");
    return NULL;
}

/* A namespace's queue of this name takes the workloads that name none. */
static const char *queue_name(struct knowledge *knowledge, const struct kube_gang *gang)
{
    bool may_default = true;
    LIST_EACH(entry, &gang->entries) {
        const struct workload *workload = &(*entry)->workload;
        if (workload->terms.kueue_queue)
            return workload->terms.kueue_queue;
        may_default &= !workload->kind->permanent && !(*entry)->descent.outer.kind;
        LIST_EACH(set, &workload->sets) {
            if (set->template->admission->kueue_queue)
                return set->template->admission->kueue_queue;
            may_default &= !set->template->admission->charge.queue;
        }
    }
    return may_default &&
                   knowledge_find(knowledge, FACT_OF_LOCAL_QUEUE, gang->namespace, DEFAULT_QUEUE)
               ? DEFAULT_QUEUE
               : NULL;
}

static void check_namespace(struct queueing *queueing, const char *name)
{
    const struct selector *selector = queueing->queue->namespaces;
    const struct namespace_terms *known =
        knowledge_find(queueing->knowledge, FACT_OF_NAMESPACE, "", name);
    bool selected = selector != NULL;
    for (uint32_t i = 0; selector && i < selector->count; i++) {
        const struct requirement *requirement = &selector->items[i];
        if (text_equal(requirement->key, LABEL_NAMESPACE))
            selected &= requirement_holds(requirement, name);
        else if (known)
            selected &=
                requirement_holds(requirement, labels_get(&known->labels, requirement->key));
        else
            note_unchecked(queueing, "namespace", name, "labels not known");
    }
    if (!selected)
        refuse_request(queueing->request, queueing->arena, admission_reason(queueing->title),
                       "Kueue would never admit it: the namespaceSelector of %s leaves out %s",
                       queueing->title, name);
}

/* Kueue tests only the labels that the flavor has. */
static bool may_pass(const struct filter *filter, const struct labels *labels)
{
    if (filter->kind == FILTER_LABEL) {
        const char *value = labels_get(labels, filter->requirement.key);
        return !value || requirement_holds(&filter->requirement, value);
    }
    if (filter->kind != FILTER_ALL && filter->kind != FILTER_ANY)
        return true;
    LIST_EACH(part, &filter->parts)
        if (may_pass(part, labels) == (filter->kind == FILTER_ANY))
            return filter->kind == FILTER_ANY;
    return filter->kind == FILTER_ALL || filter->parts.count == 0;
}

static bool tolerates(const struct tolerations *tolerations, const struct taint *taint)
{
    struct toleration exact = {taint->key, taint->value, taint->effect};
    LIST_EACH(toleration, tolerations)
        if (toleration_covers(toleration, &exact))
            return true;
    return false;
}

/* Why the role cannot have the flavor, or NULL. */
static const char *mismatch(const struct queueing *queueing, const struct role *role,
                            const struct resource_flavor *offered)
{
    const struct pod_admission *admission = admission_of(role);
    const struct flavor *flavor = &offered->flavor;
    bool wants_topology = role->locality.key || role->locality.slice_key || admission->any_topology;
    if (wants_topology && !flavor->minds_room)
        return "has no topology";
    if (!wants_topology && flavor->minds_room && !queueing->all_topologies)
        return "is for workloads that ask for a topology";
    LIST_EACH(taint, &offered->taints)
        if (!tolerates(&admission->own_tolerations, taint) &&
            !tolerates(&flavor->tolerations, taint))
            return arena_format(queueing->arena, "has the taint %s", taint->key);
    LIST_EACH(rule, &role->rules) {
        enum reason_code code = reason_named(rule->code);
        if ((code == REASON_SELECTOR || code == REASON_NODE_AFFINITY) &&
            !may_pass(&rule->filter, &flavor->labels))
            return "is outside its selector or node affinity";
    }
    return NULL;
}

static bool lists(const struct strings *names, const char *name)
{
    LIST_EACH(listed, names)
        if (text_equal(*listed, name))
            return true;
    return false;
}

static void note_checks(struct queueing *queueing, const char *flavor)
{
    LIST_EACH(check, &queueing->queue->checks)
        if (check->flavors.count == 0 || lists(&check->flavors, flavor))
            note_unchecked(queueing, "admissionChecks", check->name, "another controller decides");
}

static void offer_group(struct queueing *queueing, const struct resource_group *offered,
                        struct role *role)
{
    struct arena *arena = queueing->arena;
    struct flavor_group group = {0};
    LIST_EACH(resource, &offered->resources)
        if (text_equal(*resource, RESOURCE_PODS) || amounts_get(&role->resources, *resource) > 0)
            *LIST_PUSH(arena, &group.resources) = *resource;
    if (group.resources.count == 0)
        return;
    const char *why = "it has no flavor";
    LIST_EACH(name, &offered->flavors) {
        const struct resource_flavor *flavor =
            knowledge_find(queueing->knowledge, FACT_OF_RESOURCE_FLAVOR, "", *name);
        const char *cause = flavor ? mismatch(queueing, role, flavor) : NULL;
        if (cause) {
            why = arena_format(arena, "flavor %s %s", *name, cause);
            continue;
        }
        *LIST_PUSH(arena, &group.flavors) =
            flavor ? flavor->flavor : (struct flavor){.name = *name};
        note_checks(queueing, *name);
    }
    struct reason reason = admission_reason(queueing->title);
    reason.role = role->name;
    if (group.flavors.count)
        *LIST_PUSH(arena, &role->flavors) = group;
    else
        refuse_request(queueing->request, arena, reason, "%s: %s has no flavor of %s for it: %s",
                       role->name, queueing->title, group.resources.items[0], why);
}

static void offer_flavors(struct queueing *queueing, struct role *role)
{
    LIST_EACH(amount, &role->resources) {
        bool covered = resource_is_attachments(amount->name); /* which Kueue does not see */
        LIST_EACH(group, &queueing->queue->groups)
            covered |= lists(&group->resources, amount->name);
        if (!covered)
            refuse_request(queueing->request, queueing->arena,
                           (struct reason){REASON_QUOTA, role->name, amount->name,
                                           .queue = queueing->queue->quota.name},
                           "%s: %s has no quota of %s", role->name, queueing->title, amount->name);
    }
    LIST_EACH(group, &queueing->queue->groups)
        offer_group(queueing, group, role);
}

/* One flavor that does not exist stops the whole queue. */
static void require_flavors(struct queueing *queueing)
{
    queueing->all_topologies = true;
    LIST_EACH(group, &queueing->queue->groups) {
        LIST_EACH(name, &group->flavors) {
            const struct resource_flavor *flavor =
                require(queueing, FACT_OF_RESOURCE_FLAVOR, "flavors", "", *name);
            queueing->all_topologies &= flavor && flavor->flavor.minds_room;
        }
    }
}

static void require_priority(struct queueing *queueing, const struct kube_gang *gang)
{
    LIST_EACH(entry, &gang->entries) {
        const char *name = (*entry)->workload.terms.kueue_priority_class;
        if (name && knowledge_lists(queueing->knowledge, FACT_OF_KUEUE_PRIORITY))
            require(queueing, FACT_OF_KUEUE_PRIORITY, "priorityClassName", "", name);
    }
}

static bool cluster_has_kueue(struct knowledge *knowledge)
{
    return knowledge_lists(knowledge, FACT_OF_LOCAL_QUEUE) ||
           knowledge_lists(knowledge, FACT_OF_CLUSTER_QUEUE);
}

void kueue_apply(struct knowledge *knowledge, const struct kube_gang *gang, struct request *request)
{
    struct queueing queueing = {knowledge, knowledge->arena, .request = request};
    const char *name = queue_name(knowledge, gang);
    if (!name || request->roles.count == 0 ||
        (!cluster_has_kueue(knowledge) &&
         !knowledge_find(knowledge, FACT_OF_LOCAL_QUEUE, gang->namespace, name)))
        return;
    const struct local_queue *local =
        require(&queueing, FACT_OF_LOCAL_QUEUE, "queueName", gang->namespace, name);
    if (!local)
        return;
    request->local_queue = name;
    queueing.queue =
        require(&queueing, FACT_OF_CLUSTER_QUEUE, "clusterQueue", "", local->cluster_queue);
    if (!queueing.queue)
        return;
    queueing.title = arena_format(queueing.arena, "ClusterQueue %s", local->cluster_queue);
    request->cluster_queue = local->cluster_queue;
    check_namespace(&queueing, gang->namespace);
    require_flavors(&queueing);
    require_priority(&queueing, gang);
    LIST_EACH(role, &request->roles)
        if (role->charge)
            offer_flavors(&queueing, role);
    if (queueing.queue->has_line)
        note_unchecked(&queueing, "queueingStrategy", local->cluster_queue,
                       "under StrictFIFO, the workloads that wait may be ahead");
}
