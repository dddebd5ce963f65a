/* The order of appointments. Their memory is used again, so it follows the jobs that run at once.
 */
#include "lab/sim/agenda.h"

static bool is_end(const struct appointment *appointment)
{
    return appointment->what == HAPPENING_END;
}

static bool precedes(const void *left, const void *right)
{
    const struct appointment *a = left;
    const struct appointment *b = right;
    if (a->time != b->time)
        return a->time < b->time;
    return is_end(a) != is_end(b) ? is_end(a) : a->order < b->order;
}

void agenda_add(struct agenda *agenda, struct appointment appointment)
{
    struct appointment *kept = agenda->spare.count
                                   ? agenda->spare.items[--agenda->spare.count]
                                   : ARENA_NEW(&agenda->arena, struct appointment, 1);
    *kept = appointment;
    agenda->heap.precedes = precedes;
    heap_push(&agenda->heap, &agenda->arena, kept);
}

int64_t agenda_next(const struct agenda *agenda)
{
    const struct appointment *first = heap_first(&agenda->heap);
    return first ? first->time : TIME_NONE;
}

bool agenda_take(struct agenda *agenda, int64_t time, bool ends, struct appointment *appointment)
{
    const struct appointment *first = heap_first(&agenda->heap);
    if (!first || first->time != time || is_end(first) != ends)
        return false;
    *appointment = *first;
    *LIST_PUSH(&agenda->arena, &agenda->spare) = heap_pop(&agenda->heap);
    return true;
}
