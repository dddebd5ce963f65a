#include "model/amounts.h"

int64_t *amounts_slot(struct amounts *amounts, struct arena *arena, const char *name)
{
    uint32_t at = 0;
    for (uint32_t end = amounts->count; at < end;) {
        uint32_t middle = at + (end - at) / 2;
        int order = strcmp(amounts->items[middle].name, name);
        if (order == 0)
            return &amounts->items[middle].value;
        if (order < 0)
            at = middle + 1;
        else
            end = middle;
    }
    (void)LIST_PUSH(arena, amounts);
    struct amount *slot = &amounts->items[at];
    memmove(slot + 1, slot, (amounts->count - 1 - at) * sizeof *slot);
    *slot = (struct amount){name, 0};
    return &slot->value;
}

int64_t amounts_get(const struct amounts *amounts, const char *name)
{
    LIST_EACH(amount, amounts)
        if (strcmp(amount->name, name) == 0)
            return amount->value;
    return 0;
}

bool amounts_equal(const struct amounts *a, const struct amounts *b)
{
    if (a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->items[i].value != b->items[i].value ||
            !text_equal(a->items[i].name, b->items[i].name))
            return false;
    return true;
}

bool resource_is_gpu(const char *name)
{
    return text_equal(name, RESOURCE_GPU) || text_ends(name, "/gpu");
}

void amount_spell(struct buffer *out, const char *resource, int64_t value)
{
    if (text_equal(resource, RESOURCE_CPU))
        buffer_format(out, "%.12g", (double)value / MILLICORES);
    else if (text_equal(resource, RESOURCE_MEMORY) || text_ends(resource, "storage") ||
             text_starts(resource, "hugepages-"))
        bytes_spell(out, (double)value);
    else
        buffer_integer(out, value);
}

struct amounts amounts_larger(const struct amounts *a, const struct amounts *b, struct arena *arena)
{
    if (b->count == 0)
        return (struct amounts){a->items, a->count, 0};
    struct amounts larger = {arena_copy(arena, b->items, b->count * sizeof *b->items), b->count, 0};
    LIST_EACH(amount, a) {
        int64_t *value = amounts_slot(&larger, arena, amount->name);
        *value = number_max(*value, amount->value);
    }
    return larger;
}
