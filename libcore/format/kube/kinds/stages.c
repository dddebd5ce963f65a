/* A request from a workload whose pods do not all run at once.
 *
 * A JobSet loads its data with 2 cores, and trains with 8 once that has completed. It needs 8 cores
 * and not 10. Its request is the larger stage, and has the other in its notes, to be checked alone.
 */
#include "format/kube/gang.h"

/* What is scarcest decides which stage is held: devices, then cores, then memory. */
struct stage_weight {
    int64_t amounts[3];
};

static struct stage_weight weight_of(const struct request *request)
{
    struct stage_weight weight = {0};
    LIST_EACH(role, &request->roles) {
        LIST_EACH(amount, &role->resources) {
            bool is_device = strchr(amount->name, '/');
            bool is_cpu = text_equal(amount->name, RESOURCE_CPU);
            if (!is_device && !is_cpu && !text_equal(amount->name, RESOURCE_MEMORY))
                continue;
            int64_t *sum = &weight.amounts[is_device ? 0 : 2 - is_cpu];
            *sum = number_add(*sum, number_multiply(amount->value, role->count));
        }
    }
    return weight;
}

static bool is_heavier(const struct request *a, const struct request *b)
{
    struct stage_weight first = weight_of(a);
    struct stage_weight second = weight_of(b);
    for (size_t i = 0; i < COUNT_OF(first.amounts); i++)
        if (first.amounts[i] != second.amounts[i])
            return first.amounts[i] > second.amounts[i];
    return false;
}

/* With `spare`, the sets outside the stage are there too, and are held only if there is room. */
static void build_stage(struct knowledge *knowledge, const struct kube_gang *gang,
                        const struct stage *stage, bool spare, struct request *request)
{
    struct arena *arena = knowledge->arena;
    struct kube_entry *entry = arena_copy(arena, gang->entries.items[0], sizeof *entry);
    struct pod_sets all = entry->workload.sets;
    bool *inside = ARENA_NEW(arena, bool, all.count);
    LIST_EACH(index, stage)
        inside[*index] = true;
    entry->workload.sets = (struct pod_sets){0};
    for (uint32_t i = 0; i < all.count; i++) {
        struct pod_set set = all.items[i];
        if (!inside[i]) {
            set.min = 0;
            set.min_is_own = true;
        }
        if (inside[i] || spare)
            *LIST_PUSH(arena, &entry->workload.sets) = set;
    }
    struct kube_gang part = *gang;
    part.entries = (struct kube_entries){&entry, 1, 0};
    gang_build(knowledge, &part, request);
}

void stages_build(struct knowledge *knowledge, const struct kube_gang *gang,
                  struct request *request)
{
    const struct kube_entry *entry = gang->entries.items[0];
    const struct stages *stages = &entry->workload.stages;
    /* A pod group starts whole, so its pods all run at once whatever their controller would allow.
     */
    if (stages->count < 2 || gang->entries.count > 1 || gang->labelled || entry->error) {
        gang_build(knowledge, gang, request);
        return;
    }
    struct arena *arena = knowledge->arena;
    struct requests *built = ARENA_NEW(arena, struct requests, 1);
    uint32_t largest = 0;
    for (uint32_t i = 0; i < stages->count; i++) {
        build_stage(knowledge, gang, &stages->items[i], false, LIST_PUSH(arena, built));
        if (is_heavier(&built->items[i], &built->items[largest]))
            largest = i;
    }
    *request = built->items[largest];
    if (!entry->workload.kind->runs_steps)
        build_stage(knowledge, gang, &stages->items[largest], true, request);
    built->items[largest] = built->items[--built->count];
    LIST_EACH(stage, built)
        LIST_EACH(text, &stage->unchecked)
            strings_add_once(&request->unchecked, arena, *text);
    request->notes.stages = built;
}
