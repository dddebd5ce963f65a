#include "base/idset.h"

#include "base/decimal.h"
#include "base/jsonout.h"
#include "base/limits.h"

/* Returns what follows the id, or NULL. The largest number is left for callers to loop to. */
static const char *read_id(const char *text, int64_t *id, struct error *error)
{
    const char *rest = decimal_read_integer(text, id);
    if (!rest)
        fail_input(error, "expected an idset such as 0-3,7");
    else if (*text == '0' && rest - text > 1)
        fail_input(error, "an id of an idset has a leading zero");
    else if (*id >= UINT32_MAX)
        fail_input(error, "an id of an idset is above the limit of %u", UINT32_MAX - 1);
    else
        return rest;
    return NULL;
}

bool idset_parse(const char *text, struct arena *arena, struct idset *set, struct error *error)
{
    bool bracketed = *text == '[';
    const char *closing = bracketed ? "]" : "";
    const char *at = text + bracketed;
    int64_t size = 0;
    *set = (struct idset){0};
    while (strcmp(at, closing) != 0) {
        if (set->count && *at++ != ',')
            return fail_input(error, "expected an idset such as 0-3,7");
        int64_t first;
        if (!(at = read_id(at, &first, error)))
            return false;
        int64_t last = first;
        if (*at == '-' && !(at = read_id(at + 1, &last, error)))
            return false;
        if (last < first || (set->count && first <= set->items[set->count - 1].last))
            return fail_input(error, "the ids of an idset must ascend, with no repeats");
        size += last - first + 1;
        if (size > LIMIT_EXPANSION)
            return fail_input(error, "the idset expands past the limit of %d ids", LIMIT_EXPANSION);
        idset_append(set, arena, (uint32_t)first, (uint32_t)last);
    }
    return true;
}

void idset_format(struct buffer *out, const struct idset *set)
{
    LIST_EACH(range, set) {
        if (range != set->items)
            buffer_byte(out, ',');
        buffer_integer(out, range->first);
        if (range->last > range->first) {
            buffer_byte(out, '-');
            buffer_integer(out, range->last);
        }
    }
}

void idset_append(struct idset *set, struct arena *arena, uint32_t first, uint32_t last)
{
    if (set->count && set->items[set->count - 1].last + 1 == first)
        set->items[set->count - 1].last = last;
    else
        *LIST_PUSH(arena, set) = (struct id_range){first, last};
}

bool idset_has(const struct idset *set, uint32_t id)
{
    uint32_t low = 0;
    uint32_t high = set->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (set->items[middle].last < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set->count && set->items[low].first <= id;
}

uint64_t idset_size(const struct idset *set)
{
    uint64_t size = 0;
    LIST_EACH(range, set)
        size += (uint64_t)range->last - range->first + 1;
    return size;
}

void idset_write_json(struct buffer *out, const char *key, const struct idset *set)
{
    jsonout_key(out, key);
    buffer_byte(out, '"');
    idset_format(out, set);
    buffer_byte(out, '"');
}
