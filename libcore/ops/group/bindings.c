#include "ops/group/bindings.h"

void bindings_forget(struct group *group, const char *pod)
{
    struct bindings *bindings = &group->bindings;
    LIST_EACH(binding, bindings) {
        if (text_equal(binding->pod, pod)) {
            *binding = bindings->items[--bindings->count];
            return;
        }
    }
}

static struct map by_name(const struct pods *pods, struct arena *arena)
{
    struct map named = {0};
    LIST_EACH(pod, pods)
        *map_slot_string(&named, arena, pod->name) = pod;
    return named;
}

static bool has_pod(const struct map *named, const struct binding *binding)
{
    const struct pod *pod = map_find_string(named, binding->pod);
    return pod && text_equal(pod->uid, binding->uid);
}

void bindings_follow(struct group *group, const struct attendance *attendance, struct arena *arena)
{
    if (group->bindings.count == 0)
        return;
    struct map waiting = by_name(&attendance->waiting, arena);
    struct map live = by_name(&attendance->live, arena);
    struct map finished = by_name(&attendance->finished, arena);
    struct bindings kept = {0};
    LIST_EACH(binding, &group->bindings) {
        bool settled = has_pod(&live, binding) || has_pod(&finished, binding);
        bool gone = !attendance->in_doubt && attendance->time > binding->printed &&
                    !has_pod(&waiting, binding);
        if (!settled && !gone)
            *LIST_PUSH(arena, &kept) = *binding;
    }
    group->bindings = kept;
}
