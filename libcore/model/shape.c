/* Questions about a jobspec's shapes and their counts. */
#include "model/shape.h"

/* Stops at INT64_MAX. */
static int64_t next_in_series(const struct count_range *range, int64_t value)
{
    if (range->series == SERIES_MULTIPLY)
        return number_multiply(value, range->operand);
    int64_t power = value;
    for (int64_t i = 1; i < range->operand && power < INT64_MAX; i++)
        power = number_multiply(power, value);
    return power;
}

int64_t count_best(const struct count_range *range, int64_t available)
{
    int64_t most = number_min(available, range->max);
    int64_t best = range->min;
    if (most <= best)
        return most == best ? best : 0;
    if (range->series == SERIES_ADD)
        return most - (most - best) % range->operand;
    if (range->series == SERIES_LISTED) {
        LIST_EACH(listed, &range->listed)
            if (listed->first <= most)
                best = number_min(listed->last, most);
        return best;
    }
    for (;;) {
        int64_t next = next_in_series(range, best);
        if (next > most || next == INT64_MAX)
            return best;
        best = next;
    }
}

bool count_is_dense(const struct count_range *range)
{
    return range->series == SERIES_ADD && range->operand == 1;
}

bool shape_is(const struct shape *shape, const char *type)
{
    return text_equal(shape->type, type);
}

const struct shape *shapes_find(const struct shapes *shapes, const char *type)
{
    LIST_EACH(shape, shapes) {
        const struct shape *found = shape_is(shape, type) ? shape : shapes_find(&shape->with, type);
        if (found)
            return found;
    }
    return NULL;
}

bool shape_is_held(const struct shape *shape, bool in_slot)
{
    return shape->exclusive == EXCLUSIVE_YES || (in_slot && shape->exclusive == EXCLUSIVE_UNSAID);
}
