/* The conventions by which plain pods say that they are a gang. */
#include "format/kube/pod.h"

#define KUEUE_GROUP "kueue.x-k8s.io/pod-group-name"
#define VOLCANO_GROUP "scheduling.k8s.io/group-name"

struct mark {
    enum { LABEL, ANNOTATION } in;
    const char *key;
};

/* In each table the first mark that a pod has counts. */
static const struct mark names[] = {
    {LABEL, "scheduling.x-k8s.io/pod-group"},
    {LABEL, "pod-group.scheduling.sigs.k8s.io"},
    {LABEL, "pod-group.scheduling.sigs.k8s.io/name"},
    {ANNOTATION, VOLCANO_GROUP},
    {ANNOTATION, "scheduling.volcano.sh/group-name"},
    {LABEL, KUEUE_GROUP},
    {ANNOTATION, KUEUE_GROUP},
    {ANNOTATION, "gang.scheduling.koordinator.sh/name"},
    {LABEL, "yunikorn.apache.org/app-id"},
    {ANNOTATION, "yunikorn.apache.org/app-id"},
    {LABEL, "applicationId"},
    {LABEL, "spark-app-selector"},
    {0},
};

static const struct mark minimums[] = {
    {LABEL, "pod-group.scheduling.sigs.k8s.io/min-available"},
    {LABEL, "fluence.group-size"},
    {ANNOTATION, "scheduling.volcano.sh/group-min-member"},
    {ANNOTATION, "kueue.x-k8s.io/pod-group-total-count"},
    {ANNOTATION, "gang.scheduling.koordinator.sh/min-available"},
    {ANNOTATION, "gang.scheduling.koordinator.sh/total-number"},
    {ANNOTATION, "leaderworkerset.sigs.k8s.io/size"},
    {0},
};

static const struct mark roles[] = {
    {ANNOTATION, "yunikorn.apache.org/task-group-name"},
    {ANNOTATION, "volcano.sh/task-spec"},
    {LABEL, "volcano.sh/task-spec"},
    {0},
};

static const struct mark queues[] = {
    {LABEL, "kueue.x-k8s.io/queue-name"},
    {ANNOTATION, "scheduling.volcano.sh/queue-name"},
    {LABEL, "yunikorn.apache.org/queue"},
    {ANNOTATION, "yunikorn.apache.org/queue"},
    {0},
};

/* The Kueue Workload of a group of plain pods has the group's name. */
static const struct mark shadow_names[] = {
    {ANNOTATION, "kueue.x-k8s.io/workload"},
    {LABEL, KUEUE_GROUP},
    {ANNOTATION, KUEUE_GROUP},
    {0},
};

static const struct mark shadow_roles[] = {
    {LABEL, "kueue.x-k8s.io/podset"},
    {ANNOTATION, "kueue.x-k8s.io/podset"},
    {0},
};

const struct keep *conventions_keep(struct arena *arena, const struct keep *annotations)
{
    const struct mark *const tables[] = {names,  minimums,     roles,
                                         queues, shadow_names, shadow_roles};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct mark *mark = tables[i]; mark->key; mark++)
            if (mark->in == ANNOTATION)
                annotations = keep_with(arena, annotations, mark->key, NULL);
    return annotations;
}

static struct field_spot find_mark(struct fields *fields, const struct object *pod,
                                   const struct mark *mark)
{
    for (; mark->key; mark++) {
        const struct tree *map = mark->in == LABEL ? pod->labels : pod->annotations;
        if (tree_get(map, mark->key) && given_text(fields, map, mark->key))
            return (struct field_spot){map, mark->key};
    }
    return (struct field_spot){NULL, ""};
}

static const char *mark_text(struct fields *fields, const struct object *pod,
                             const struct mark *marks)
{
    struct field_spot spot = find_mark(fields, pod, marks);
    return spot.parent ? given_string(fields, spot.parent, spot.key) : NULL;
}

/* Volcano makes up a group for each of its Jobs and for each owner of ungrouped pods. Such a name
 * holds a uid, so no manifest can have it, and the workload's own name serves better. */
static bool is_made_up(struct fields *fields, const struct object *pod, const char *name)
{
    enum { UID_LENGTH = 36 };
    const char *job = given_text(fields, pod->labels, "volcano.sh/job-name");
    if (job && text_starts(name, job) && name[strlen(job)] == '-')
        return true;
    return text_starts(name, "podgroup-") && strlen(name) == strlen("podgroup-") + UID_LENGTH;
}

static const char *workload_ref_name(struct fields *fields, const struct tree *reference)
{
    const char *name = given_text(fields, reference, "name");
    const char *group = given_text(fields, reference, "podGroup");
    const char *replica = given_text(fields, reference, "podGroupReplicaKey");
    if (!name || !group)
        return NULL;
    return arena_format(fields->arena, "%s.%s%s%s", name, group, replica ? "." : "",
                        text_or(replica, ""));
}

const char *gang_name(struct fields *fields, const struct object *pod)
{
    struct field_spot spot = find_mark(fields, pod, names);
    const char *name = spot.parent ? given_string(fields, spot.parent, spot.key) : NULL;
    if (name && !(text_equal(spot.key, VOLCANO_GROUP) && is_made_up(fields, pod, name)))
        return name_fitted(fields, spot, pod->namespace, name);
    name = text_at(fields, pod->spec, "schedulingGroup.podGroupName");
    return name ? name : workload_ref_name(fields, field_object(fields, pod->spec, "workloadRef"));
}

const char *gang_role(struct fields *fields, const struct object *pod)
{
    return mark_text(fields, pod, roles);
}

const char *shadow_name(struct fields *fields, const struct object *pod)
{
    return mark_text(fields, pod, shadow_names);
}

const char *shadow_role(struct fields *fields, const struct object *pod)
{
    return mark_text(fields, pod, shadow_roles);
}

static void read_native(struct fields *fields, const struct object *pod,
                        struct membership *membership)
{
    if (find_mark(fields, pod, names).parent)
        return;
    const struct tree *reference = field_object(fields, pod->spec, "workloadRef");
    membership->needs_pod_group = true;
    membership->workload = given_string(fields, reference, "name");
    membership->entry = given_string(fields, reference, "podGroup");
}

static const char *queue_read(struct fields *fields, const struct object *pod)
{
    struct field_spot spot = find_mark(fields, pod, queues);
    return name_fitted(fields, spot, NULL, given_string(fields, spot.parent, spot.key));
}

static uint32_t minimum_read(struct fields *fields, const struct object *pod)
{
    struct field_spot spot = find_mark(fields, pod, minimums);
    struct error error;
    struct fields aside = fields_aside(fields, &error);
    int64_t minimum = field_integer(&aside, spot.parent, spot.key, 0, LIMIT_MEMBERS, 0);
    fields_rejoin(fields, &aside, ODD_UNREADABLE);
    return (uint32_t)minimum;
}

const struct membership *membership_read(struct fields *fields, const struct object *pod)
{
    struct membership membership = {
        .name = gang_name(fields, pod),
        .queue = queue_read(fields, pod),
        .minimum = minimum_read(fields, pod),
    };
    membership.pod_group = text_or(membership.name, object_annotation(fields, pod, VOLCANO_GROUP));
    if (!membership.pod_group && !membership.queue && !membership.minimum)
        return NULL;
    if (text_equal(membership.queue, "default") &&
        !given_text(fields, pod->labels, "kueue.x-k8s.io/queue-name"))
        membership.queue = NULL;
    if (membership.name) {
        membership.role = gang_role(fields, pod);
        membership.drives = text_equal(given_text(fields, pod->labels, "spark-role"), "driver");
        membership.task_groups = object_annotation(fields, pod, "yunikorn.apache.org/task-groups");
        membership.gang_groups = object_annotation(fields, pod, ANNOTATION_GANG_GROUPS);
        read_native(fields, pod, &membership);
    }
    return arena_copy(fields->arena, &membership, sizeof membership);
}
