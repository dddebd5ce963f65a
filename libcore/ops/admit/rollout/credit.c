/* Kueue's part in a course. Each new pod needs quota, and an old one frees its own as it goes. */
#include "ops/admit/rollout/course.h"

#include "ops/policy/policy.h"

static void add(struct course *course, const struct debit *debit, int sign)
{
    if (!debit || !text_equal(debit->name, course->credit.name))
        return;
    LIST_EACH(amount, &debit->amounts) {
        int64_t *sum =
            amounts_slot(&course->credit.amounts, course->session->scratch, amount->name);
        *sum = number_add(*sum, sign * amount->value);
    }
}

static const struct debit *part_of(const struct debit *whole, uint32_t parts, struct arena *arena)
{
    struct debit part = {.name = whole->name};
    LIST_EACH(amount, &whole->amounts)
        *amounts_slot(&part.amounts, arena, amount->name) = amount->value / parts;
    return arena_copy(arena, &part, sizeof part);
}

/* A Deployment has a Workload for each pod, and a StatefulSet one for all. What no old pod uses is
 * reserved for pods that wait, which the update replaces. */
void credit_open(struct course *course)
{
    const struct request *request = &course->group->request;
    struct arena *arena = course->session->scratch;
    if (!request->cluster_queue || course->plane == PLANE_IDLE)
        return;
    course->credit.name = request->cluster_queue;
    struct debits reserved = flavors_reserved(course->session->ledger, request, arena);
    LIST_EACH(debit, &reserved)
        add(course, debit, 1);
    for (uint32_t i = 0; i < course->old.count; i++) {
        struct old_pod *old = &course->old.items[i];
        if (reserved.count == 1 && course->update.identity == IDENTITY_ORDINAL)
            old->debit = part_of(reserved.items, course->old.count, arena);
        else if (i < reserved.count)
            old->debit = &reserved.items[i];
        add(course, old->debit, -1);
    }
}

void credit_return(struct course *course, const struct old_pod *old)
{
    add(course, old->debit, 1);
}

const struct debit *credit_spend(struct course *course, const struct holds *step)
{
    const struct debit *debit = step->count ? step->items[0].debit : NULL;
    uint32_t pods = 0;
    LIST_EACH(hold, step)
        pods += hold->count;
    add(course, debit, -1);
    return debit && pods ? part_of(debit, pods, course->session->scratch) : NULL;
}
