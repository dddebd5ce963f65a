/* The gangs that wait for a scheduler, and the Binding objects that place their pods. */
#include "format/kube/gang.h"

/* The workload object of the gang's pods, if they all have the same and the input lists it. */
static const struct kube_entry *common_owner(const struct kube_gang *gang, const struct map *owners)
{
    const struct kube_entry *owner = NULL;
    LIST_EACH(entry, &gang->entries) {
        const struct workload_ref *outer = &(*entry)->descent.outer;
        const struct kube_entry *own = outer->kind ? map_find(owners, workload_hash(outer)) : NULL;
        if (!own || own->error || (owner && own != owner))
            return NULL;
        owner = own;
    }
    return owner;
}

void binding_add(struct waiting_gangs *waiting, struct knowledge *knowledge,
                 const struct map *owners, struct kube_gang *gang)
{
    bool waits = false;
    int64_t since = TIME_NEVER;
    LIST_EACH(item, &gang->entries) {
        const struct kube_entry *entry = *item;
        waits |= entry->workload.kind && !entry->node;
        if (entry->created != TIME_NONE)
            since = number_min(since, entry->created);
    }
    if (!waits)
        return;
    gang->owner = common_owner(gang, owners);
    struct waiting_gang added = {.order = gang->order, .since = since};
    gang_build(knowledge, gang, &added.request);
    *LIST_PUSH(knowledge->arena, waiting) = added;
}

static int waiting_order(const void *first, const void *second)
{
    const struct waiting_gang *a = first;
    const struct waiting_gang *b = second;
    if (a->request.priority != b->request.priority)
        return NUMBER_ORDER(b->request.priority, a->request.priority);
    if (a->since != b->since)
        return NUMBER_ORDER(a->since, b->since);
    int order = strcmp(a->request.group, b->request.group);
    return order ? order : strcmp(a->request.notes.origin, b->request.notes.origin);
}

void binding_sort(struct waiting_gangs *waiting)
{
    LIST_SORT(waiting, waiting_order);
}

void kube_write_binding(struct buffer *out, const char *namespace, const struct member *member,
                        const char *node)
{
    jsonout_open(out, NULL, '{');
    jsonout_string(out, "apiVersion", "v1");
    jsonout_string(out, "kind", "Binding");
    jsonout_open(out, "metadata", '{');
    jsonout_string(out, "name", member->name);
    jsonout_string(out, "namespace", namespace);
    /* With the uid, the server refuses to bind a newer pod of the same name. */
    if (member->uid)
        jsonout_string(out, "uid", member->uid);
    jsonout_close(out, '}');
    jsonout_open(out, "target", '{');
    jsonout_string(out, "apiVersion", "v1");
    jsonout_string(out, "kind", "Node");
    jsonout_string(out, "name", node);
    jsonout_close(out, '}');
    jsonout_close(out, '}');
    buffer_byte(out, '\n');
}
