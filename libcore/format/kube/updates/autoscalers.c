/* HorizontalPodAutoscalers and KEDA's ScaledObjects, as far as they keep a workload from being
 * small.
 */
#include "format/kube/facts.h"

#define ANNOTATION_PAUSED_REPLICAS "autoscaling.keda.sh/paused-replicas"

struct autoscaler {
    const char *api_version; /* of its target; NULL for any */
    const char *kind;
    const char *name;
    struct autoscaler_floor floor;
};

const struct keep autoscaler_keep[] = {
    SOME("metadata", ALL("name"), ALL("namespace")),
    SOME("spec", ALL("scaleTargetRef"), ALL("minReplicas")),
    {0},
};

const struct keep scaled_object_keep[] = {
    SOME("metadata", ALL("name"), ALL("namespace"),
         SOME("annotations", ALL(ANNOTATION_PAUSED_REPLICAS))),
    SOME("spec", ALL("scaleTargetRef"), ALL("minReplicaCount")),
    {0},
};

static struct autoscaler *target_read(struct fields *fields, const struct object *object)
{
    const struct tree *target = field_object(fields, object->spec, "scaleTargetRef");
    struct autoscaler *autoscaler = ARENA_NEW(fields->arena, struct autoscaler, 1);
    autoscaler->api_version = given_string(fields, target, "apiVersion");
    autoscaler->kind = given_string(fields, target, "kind");
    autoscaler->name = given_string(fields, target, "name");
    return autoscaler;
}

const void *autoscaler_decode(struct fields *fields, const struct object *object)
{
    struct autoscaler *autoscaler = target_read(fields, object);
    autoscaler->floor.replicas = count_at(fields, object->spec, "minReplicas", 1);
    return autoscaler;
}

const void *scaled_object_decode(struct fields *fields, const struct object *object)
{
    struct autoscaler *autoscaler = target_read(fields, object);
    autoscaler->kind = text_or(autoscaler->kind, "Deployment");
    autoscaler->floor.wakes = true;
    autoscaler->floor.replicas =
        (uint32_t)field_integer(fields, object->annotations, ANNOTATION_PAUSED_REPLICAS, 0,
                                INT32_MAX, count_at(fields, object->spec, "minReplicaCount", 0));
    return autoscaler;
}

static uint64_t target_key(const struct kind *kind, const char *name)
{
    return hash_string(name, hash_string(kind->name, 0));
}

/* KEDA makes an autoscaler of its own for each ScaledObject, so the ScaledObject has the say. */
static void add_floors(struct knowledge *knowledge, enum fact_kind fact, const char *namespace,
                       struct map *floors)
{
    const struct decoded_facts *autoscalers = knowledge_list(knowledge, fact, namespace);
    LIST_EACH(item, autoscalers) {
        const struct autoscaler *autoscaler = *item;
        const struct kind *kind = kind_find(autoscaler->api_version, autoscaler->kind);
        if (!kind || !autoscaler->name)
            continue;
        void **slot = map_slot(floors, knowledge->arena, target_key(kind, autoscaler->name));
        struct autoscaler_floor *floor = slot_value(slot, knowledge->arena, sizeof *floor);
        if (autoscaler->floor.wakes != floor->wakes || autoscaler->floor.replicas > floor->replicas)
            *floor = autoscaler->floor;
    }
}

struct autoscaler_floor autoscaler_floor(struct knowledge *knowledge,
                                         const struct workload *workload)
{
    const struct workload_ref *ref = &workload->ref;
    uint64_t key = hash_string(ref->namespace, hash_string("autoscalers", 0));
    struct map *floors = *knowledge_memo(knowledge, key);
    if (!floors) {
        floors = ARENA_NEW(knowledge->arena, struct map, 1);
        add_floors(knowledge, FACT_OF_AUTOSCALER, ref->namespace, floors);
        add_floors(knowledge, FACT_OF_SCALED_OBJECT, ref->namespace, floors);
        *knowledge_memo(knowledge, key) = floors;
    }
    const struct autoscaler_floor *floor =
        floors->count ? map_find(floors, target_key(workload->kind, ref->name)) : NULL;
    return floor ? *floor : (struct autoscaler_floor){0};
}
