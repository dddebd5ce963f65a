/* Node objects to the model's nodes. */
#include "format/kube/cluster.h"

#include <stdlib.h>

#define CORDON "node.kubernetes.io/unschedulable"

/* Taints that Kubernetes lifts when the node is well, or is put back into service. */
static const char *const transient_taints[] = {
    CORDON,
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
    "node.kubernetes.io/memory-pressure",
    "node.kubernetes.io/disk-pressure",
    "node.kubernetes.io/pid-pressure",
    "node.kubernetes.io/network-unavailable",
    "node.kubernetes.io/out-of-service",
    "node.cloudprovider.kubernetes.io/uninitialized",
    "node.cloudprovider.kubernetes.io/shutdown",
    NULL,
};

static void add_taint(struct node *node, struct interner *interner, const char *key,
                      const char *value, const char *effect)
{
    *LIST_PUSH(interner->arena, &node->taints) = (struct taint){
        .key = intern_text(interner, key),
        .value = intern_text(interner, value),
        .effect = intern_text(interner, effect),
        .transient = is_one_of(key, transient_taints),
    };
    node->cordoned |= text_equal(key, CORDON);
    node->unready |= text_equal(key, "node.kubernetes.io/not-ready") ||
                     text_equal(key, "node.kubernetes.io/unreachable");
}

static void taints_read(struct fields *fields, const struct tree *spec, struct interner *interner,
                        struct node *node)
{
    ELEMENT_EACH(taint, fields, spec, "taints") {
        const char *key = given_text(fields, taint, "key");
        const char *effect = field_text(fields, taint, "effect");
        if (!key)
            field_fail(fields, taint, "key", "missing");
        else if (text_equal(effect, "NoSchedule") || text_equal(effect, "NoExecute"))
            add_taint(node, interner, key, text_or(field_text(fields, taint, "value"), ""), effect);
        else if (!text_equal(effect, "PreferNoSchedule"))
            field_fail(fields, taint, "effect",
                       "expected NoSchedule, NoExecute or PreferNoSchedule");
    }
    /* The scheduler honours the flag before the node controller has added its taint. */
    if (field_bool(fields, spec, "unschedulable", false) && !node->cordoned)
        add_taint(node, interner, CORDON, "", "NoSchedule");
}

/* These only order snapshots, so one that cannot be read counts as none. */
static int64_t version_time(const struct tree *parent, const char *key)
{
    const char *text = tree_string(tree_get(parent, key));
    int64_t time = 0;
    return text && time_parse(text, &time) ? time : 0;
}

static struct node_version version_read(struct fields *fields, const struct object *object)
{
    const char *revision = tree_string(tree_get(object->metadata, "resourceVersion"));
    struct node_version version = {.created = version_time(object->metadata, "creationTimestamp")};
    if (revision && revision[strspn(revision, "0123456789")] == '\0')
        version.revision = strtoll(revision, NULL, 10);
    /* Other agents add conditions, each by its own clock. The kubelet's all move together. */
    ELEMENT_EACH(condition, fields, object->status, "conditions")
        if (text_equal(field_text(fields, condition, "type"), "Ready"))
            version.heartbeat = version_time(condition, "lastHeartbeatTime");
    return version;
}

struct node node_read(struct fields *fields, const struct object *object, struct interner *interner)
{
    struct node node = {.name = intern_text(interner, object->name)};
    if (!node.name)
        field_fail(fields, object->json, "metadata", "a Node needs a name");
    else if (strlen(node.name) > LIMIT_NAME_BYTES)
        field_fail(fields, object->metadata, "name", "over the limit of %d bytes in a name",
                   LIMIT_NAME_BYTES);

    struct amounts capacity = amounts_read(fields, object->status, "allocatable");
    if (capacity.count == 0)
        capacity = amounts_read(fields, object->status, "capacity");
    node.capacity = intern_amounts(interner, &capacity);
    struct labels labels = labels_read(fields, object->labels);
    node.labels = intern_labels(interner, &labels);
    taints_read(fields, object->spec, interner, &node);

    ELEMENT_EACH(condition, fields, object->status, "conditions")
        if (text_equal(field_text(fields, condition, "type"), "Ready"))
            node.unready |= !object_condition(fields, object, "Ready");
    node.version = version_read(fields, object);
    return node;
}
