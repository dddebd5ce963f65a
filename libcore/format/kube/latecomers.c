/* The pods that a controller makes only once others of their workload run.
 *
 * An MPIJob with two workers and `WaitForWorkersReady` is a gang of three, of which only two can
 * exist before any is bound. Those two are bound, and the launcher is a role with no members, whose
 * room stays held for the pod that comes.
 */
#include "format/kube/gang.h"

bool gang_is_placed(const struct knowledge *knowledge, const struct kube_gang *gang)
{
    const struct fact_source *cluster = knowledge->cluster;
    LIST_EACH(item, &gang->entries) {
        const struct kube_entry *entry = *item;
        const struct workload_ref *outer = &entry->descent.outer;
        if (cluster &&
            cluster->has_placed(cluster->context, outer->kind ? outer : &entry->workload.ref))
            return true;
        if (gang->owner)
            break;
    }
    return false;
}

static const char *gang_of_set(const struct pod_set *set)
{
    return set->template->membership ? set->template->membership->name : NULL;
}

static bool names_gang(const struct pod_set *set, const struct kube_gang *gang)
{
    return text_equal(gang_of_set(set), gang->labelled ? gang->name : NULL);
}

static bool is_of_set(const struct kube_entry *pod, const struct pod_set *set)
{
    return set->role ? text_equal(pod->descent.role, set->role)
                     : text_equal(pod->descent.owner.name, set->of);
}

/* Once the first pod of a set exists the others follow at once, unless they take turns. They are
 * waited for then, but for those whose room is held. */
static uint32_t count_to_come(const struct kube_gang *gang, const struct pod_set *set, bool placed)
{
    if (set->arrival == ARRIVAL_AT_ONCE)
        return 0;
    int64_t present = 0;
    LIST_EACH(entry, &gang->entries)
        present += is_of_set(*entry, set);
    bool comes = present == 0 || set->arrival == ARRIVAL_IN_TURN ||
                 (set->arrival == ARRIVAL_BESIDE && placed);
    return comes ? (uint32_t)number_max(set->count - present, 0) : 0;
}

struct latecomers latecomers_find(struct knowledge *knowledge, const struct kube_gang *gang)
{
    const struct pod_sets *sets = &gang->owner->workload.sets;
    struct latecomers late = {0};
    /* Where no template names the gang, a webhook has named it for them all. */
    bool named = false;
    bool staggered = false;
    LIST_EACH(set, sets) {
        named |= names_gang(set, gang);
        staggered |= set->arrival != ARRIVAL_AT_ONCE;
    }
    staggered &= gang->labelled || gang->is_workload;
    bool placed = staggered && gang_is_placed(knowledge, gang);
    LIST_EACH(set, sets) {
        bool in_gang = !named || names_gang(set, gang);
        uint32_t count = staggered ? count_to_come(gang, set, placed) : 0;
        if (count > 0 && (in_gang || !gang_of_set(set)))
            *LIST_PUSH(knowledge->arena, &late) = (struct latecomer){set, count};
        if (in_gang) {
            late.total += count;
            late.size += set->count;
            late.least += set->min;
        }
    }
    return late;
}

uint32_t latecomers_of_role(const struct latecomers *latecomers, const char *role)
{
    LIST_EACH(late, latecomers) {
        const struct membership *membership = late->set->template->membership;
        if (text_equal(late->set->role, role) || (membership && text_equal(membership->role, role)))
            return late->count;
    }
    return 0;
}

void latecomers_hold(struct knowledge *knowledge, const struct latecomers *latecomers,
                     int64_t needed, struct drafts *drafts, struct request *request)
{
    LIST_EACH(late, latecomers) {
        const struct pod_set *set = late->set;
        struct draft draft = draft_of_set(knowledge, set);
        struct role *role = &draft.role;
        if (set->arrival == ARRIVAL_AFTER)
            role->min = 0;
        else if (!set->min_is_own)
            role->min = (uint32_t)number_min(late->count, needed);
        needed = number_max(needed - role->min, 0);
        /* Spare room must not count toward a minimum that the pods have to meet themselves. */
        if (set->arrival == ARRIVAL_IN_TURN || request->min_total > 0)
            role->count = role->min;
        if (role->count == 0 || set->faulty)
            continue;
        if (request->min_total > 0)
            request->min_total += role->min;
        *LIST_PUSH(knowledge->arena, drafts) = draft;
    }
}
