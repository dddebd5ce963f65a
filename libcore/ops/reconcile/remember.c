/* The workloads that a group remembers, and their incarnations.
 *
 * Names repeat after an object is deleted and made again; uids do not.
 */
#include "ops/reconcile/apply.h"

struct memory {
    struct workload_ref ref;
    const char *uid; /* of the incarnation that the snapshot shows */
    int64_t created; /* of the pod that told that uid */
    bool seen;
    bool runs; /* that incarnation has a live pod */
};

struct memories {
    LIST_OF(struct memory *);
    struct map by_workload;
    struct arena *arena;
};

static struct memory *recall(struct memories *memories, const struct workload_ref *ref)
{
    void **slot = map_slot(&memories->by_workload, memories->arena, workload_hash(ref));
    if (!*slot) {
        struct memory *memory = ARENA_NEW(memories->arena, struct memory, 1);
        memory->ref = *ref;
        memory->created = TIME_NONE;
        *LIST_PUSH(memories->arena, memories) = memory;
        *slot = memory;
    }
    return *slot;
}

/* An object is the last word on its uid. */
static void see_object(struct memories *memories, const struct seen_workload *workload)
{
    struct memory *memory = workload_is_finished(workload)
                                ? map_find(&memories->by_workload, workload_hash(&workload->ref))
                                : recall(memories, &workload->ref);
    if (!memory)
        return;
    memory->seen = true;
    if (workload->ref.uid) {
        memory->uid = workload->ref.uid;
        memory->created = TIME_NEVER;
    }
}

/* Without the object, the newest live pod tells. */
static void see_pod(struct memories *memories, const struct seen_pod *seen)
{
    struct ancestry ancestry = pod_ancestry(seen);
    const struct workload_ref *ref = ancestry.refs;
    while (ref != &ancestry.refs[ancestry.count - 1] &&
           !map_find(&memories->by_workload, workload_hash(ref)))
        ref++;
    if (pod_is_finished(seen) && !map_find(&memories->by_workload, workload_hash(ref)))
        return;
    struct memory *memory = recall(memories, ref);
    memory->seen = true;
    if (!pod_is_live(seen) || !ref->uid)
        return;
    bool newer = seen->created > memory->created ||
                 (seen->created == memory->created && text_equal(memory->uid, memory->ref.uid));
    if (!memory->uid || newer) {
        memory->uid = ref->uid;
        memory->created = seen->created;
    }
    memory->runs |= text_equal(memory->uid, ref->uid);
}

enum renewal remember_workloads(struct group *group, const struct observation *observation,
                                bool has_all_pods, struct arena *arena)
{
    struct request *request = &group->request;
    if (observation->pods.count + observation->workloads.count == 0)
        return RENEWAL_NONE;
    struct memories memories = {.arena = arena};
    LIST_EACH(ref, &request->workloads)
        recall(&memories, ref);
    LIST_EACH(workload, &observation->workloads)
        see_object(&memories, *workload);
    LIST_EACH(seen, &observation->pods)
        see_pod(&memories, *seen);

    bool renewed = false;
    bool continued = false;
    request->gang = observation->gang;
    request->workloads = (struct workload_refs){
        ARENA_NEW(arena, struct workload_ref, memories.count), 0, memories.count};
    LIST_EACH(item, &memories) {
        struct memory *memory = *item;
        if (memory->runs && memory->ref.uid) {
            bool same = text_equal(memory->uid, memory->ref.uid);
            renewed |= !same && group->seen_running;
            continued |= same;
        }
        if (memory->runs)
            memory->ref.uid = memory->uid;
        /* The gang's label finds them again, and a long life would gather names for ever. */
        bool departed = has_all_pods && request->gang && memory->ref.uid && !memory->seen &&
                        observation->pods.count > 0;
        if (!departed)
            *LIST_PUSH(arena, &request->workloads) = memory->ref;
    }
    if (!renewed)
        return RENEWAL_NONE;
    return continued ? RENEWAL_PART : RENEWAL_WHOLE;
}
