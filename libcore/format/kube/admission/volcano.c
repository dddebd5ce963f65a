/* Volcano's queues: which one a workload is in, and its capability. */
#include "format/kube/admission/private.h"

#define DEFAULT_QUEUE "default"

const struct keep volcano_queue_keep[] = {
    SOME("metadata", ALL("name")),
    SOME("spec", ALL("capability"), ALL("parent")),
    SOME("status", ALL("state"), ALL("allocated")),
    {0},
};

const void *volcano_queue_decode(struct fields *fields, const struct object *object)
{
    struct arena *arena = fields->arena;
    struct quota quota = {FACT_VOLCANO_QUEUE, "", text_or(object->name, ""),
                          .parent = given_string(fields, object->spec, "parent")};
    const char *state = given_text(fields, object->status, "state");
    if (state && !text_equal(state, "Open"))
        quota.closed = arena_format(arena, "it is %s", state);
    const struct tree *capability = field_object(fields, object->spec, "capability");
    const struct tree *allocated = field_object(fields, object->status, "allocated");
    KEY_EACH(name, capability) {
        int64_t most = ceiling_amount(fields, capability, name, name);
        /* Volcano takes a zero of these two for no limit. */
        if (most > 0 || (!text_equal(name, RESOURCE_CPU) && !text_equal(name, RESOURCE_MEMORY)))
            *LIST_PUSH(arena, &quota.ceilings) = ceiling_of(
                arena_string(arena, name), most, ceiling_amount(fields, allocated, name, name));
    }
    return arena_copy(arena, &quota, sizeof quota);
}

const char *volcano_group_of(struct fields *fields, const struct object *pod)
{
    if (!pod->annotations)
        return NULL;
    return text_or(given_text(fields, pod->annotations, "scheduling.k8s.io/group-name"),
                   given_text(fields, pod->annotations, "scheduling.volcano.sh/group-name"));
}

/* NULL for pods that are not Volcano's. */
static const char *queue_of(struct knowledge *knowledge, const struct workload *workload,
                            const struct template *template)
{
    const struct pod_admission *admission = template->admission;
    const char *namespace = template->traits.namespace;
    const char *name = text_or(admission->charge.queue, workload->terms.volcano_queue);
    if (!name && !admission->by_volcano && !text_equal(workload->kind->group, "batch.volcano.sh"))
        return NULL;
    const struct pod_group *group = pod_group_of(knowledge, namespace, template->membership);
    if (group && group->queue)
        name = group->queue;
    if (name && !text_equal(name, DEFAULT_QUEUE))
        return name;
    const struct namespace_terms *terms =
        knowledge_find(knowledge, FACT_OF_NAMESPACE, "", namespace);
    return text_or(terms ? terms->volcano_queue : NULL, DEFAULT_QUEUE);
}

static void check_queue(struct knowledge *knowledge, const char *name, struct request *request)
{
    struct arena *arena = knowledge->arena;
    const struct decoded_facts *queues = knowledge_list(knowledge, FACT_OF_VOLCANO_QUEUE, "");
    /* Volcano makes the default queue itself. */
    bool exists = text_equal(name, DEFAULT_QUEUE);
    bool is_parent = false;
    LIST_EACH(item, queues) {
        const struct quota *queue = *item;
        exists |= text_equal(queue->name, name);
        is_parent |= text_equal(queue->parent, name);
    }
    if (is_parent || (!exists && knowledge_lists(knowledge, FACT_OF_VOLCANO_QUEUE)))
        refuse_request(request, arena, admission_reason(arena_format(arena, "Queue %s", name)),
                       is_parent
                           ? "Volcano's Queue %s has queues below it, and takes no work itself"
                           : "Volcano has no Queue %s",
                       name);
}

void volcano_apply(struct knowledge *knowledge, const struct kube_gang *gang,
                   struct request *request)
{
    const char *checked = NULL;
    LIST_EACH(entry, &gang->entries) {
        LIST_EACH(set, &(*entry)->workload.sets) {
            const char *name = queue_of(knowledge, &(*entry)->workload, set->template);
            set->template->admission->charge.queue = name;
            if (name && !text_equal(name, checked))
                check_queue(knowledge, checked = name, request);
        }
    }
}
