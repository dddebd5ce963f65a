#include "match/common/misses.h"

static void add_cause(struct arena *arena, struct miss *miss, enum reason_code code,
                      const char *key)
{
    *LIST_PUSH(arena, miss) = (struct miss_cause){code, arena_string(arena, key), 0, 0};
}

static bool add_window(const struct scope *scope, struct view *view, struct miss *miss)
{
    WINDOWS_EACH(each, scope->index) {
        if (windows_closes(scope->index, each, view_window(view)) &&
            bitmap_test(each->nodes, miss->position)) {
            add_cause(scope->arena, miss, REASON_WINDOW, windows_name(scope->index, each));
            return true;
        }
    }
    return false;
}

static void add_shortages(const struct scope *scope, struct view *view, struct view *idle,
                          const struct demand *demand, struct miss *miss)
{
    uint32_t block = miss->position / BLOCK_NODES;
    uint64_t site = bitmap_bit(miss->position);
    uint32_t before = miss->count;
    LIST_EACH(part, demand) {
        int64_t free = number_max(view_free(view, miss->position, part->column), 0);
        if (free >= part->value)
            continue;
        *LIST_PUSH(scope->arena, miss) = (struct miss_cause){
            REASON_INSUFFICIENT, index_resource(scope->index, part->column), part->value, free};
        miss->lack += 1 - (double)free / (double)part->value;
        miss->lasting += view_free(idle, miss->position, part->column) < part->value;
    }
    if (add_window(scope, view, miss))
        return;
    if (view_sealed(view, block, site))
        add_cause(scope->arena, miss, REASON_EXCLUSIVE, NULL);
    else if (miss->count == before && !view_fits(view, block, site, demand))
        add_cause(scope->arena, miss, REASON_OCCUPIED, NULL);
    if (miss->count > before && view_reserved(view, block, site))
        add_cause(scope->arena, miss, REASON_RESERVED, NULL);
}

void misses_add(const struct scope *scope, struct view *view, const char *role,
                const struct bars *bars, const struct demand *demand, struct misses *misses)
{
    struct view *idle =
        view_open(scope->index, &(struct window){.plane = PLANE_IDLE}, scope->arena);
    for (uint32_t position = 0; position < index_survey(scope->index)->nodes; position++) {
        if ((scope->without && bitmap_test(scope->without, position)) ||
            (scope->leaving && bitmap_test(scope->leaving, position)))
            continue;
        struct miss miss = {index_name(scope->index, position), role, .position = position};
        LIST_EACH(bar, bars) {
            if (!bitmap_test(bar->nodes, position))
                continue;
            add_cause(scope->arena, &miss, bar->code, bar->key);
            miss.lasting += !bar->transient;
        }
        add_shortages(scope, view, idle, demand, &miss);
        *LIST_PUSH(scope->arena, misses) = miss;
    }
}

static int nearest_first(const void *first, const void *second)
{
    const struct miss *a = first;
    const struct miss *b = second;
    const int orders[] = {
        NUMBER_ORDER(a->lasting, b->lasting),
        NUMBER_ORDER(a->count, b->count),
        NUMBER_ORDER(a->lack, b->lack),
        NUMBER_ORDER(a->position, b->position),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return strcmp(text_or(a->role, ""), text_or(b->role, ""));
}

void misses_sort(struct misses *misses)
{
    LIST_SORT(misses, nearest_first);
}

void nearest_try(const struct scope *scope, const struct demand *demand, uint32_t position,
                 const int64_t *free, struct nearest *nearest)
{
    double share = 1;
    for (uint32_t i = 0; i < demand->count; i++)
        if ((double)free[i] < share * (double)demand->items[i].value)
            share = (double)number_max(free[i], 0) / (double)demand->items[i].value;
    if (share >= 1 || share <= nearest->share)
        return;
    struct buffer words = {0};
    const char *joint = ", with ";
    buffer_string(&words, index_name(scope->index, position));
    for (uint32_t i = 0; i < demand->count; i++) {
        const char *resource = index_resource(scope->index, demand->items[i].column);
        if (free[i] >= demand->items[i].value)
            continue;
        buffer_string(&words, joint);
        amount_spell(&words, resource, free[i]);
        buffer_string(&words, " of ");
        amount_spell(&words, resource, demand->items[i].value);
        buffer_byte(&words, ' ');
        buffer_string(&words, resource);
        joint = " and ";
    }
    *nearest = (struct nearest){arena_string(scope->arena, buffer_text(&words)), share};
    buffer_free(&words);
}

void nearest_among(const struct scope *scope, struct view *view, const struct demand *demand,
                   const uint64_t *nodes, struct nearest *nearest)
{
    struct demand_part parts[LIMIT_RESOURCES];
    struct demand nearer = {.items = parts, .count = demand->count};
    int64_t free[LIMIT_RESOURCES];
    for (uint32_t block = 0; block < index_survey(scope->index)->node_blocks; block++) {
        for (uint64_t sites = nodes[block]; sites; sites &= sites - 1) {
            for (uint32_t i = 0; i < demand->count; i++) {
                parts[i] = demand->items[i];
                parts[i].value = (int64_t)(nearest->share * (double)parts[i].value) + 1;
            }
            sites = view_fits(view, block, sites, &nearer);
            if (!sites)
                break;
            uint32_t position = block * BLOCK_NODES + bitmap_next(&sites, 0, BLOCK_NODES);
            for (uint32_t i = 0; i < demand->count; i++)
                free[i] = view_free(view, position, parts[i].column);
            nearest_try(scope, demand, position, free, nearest);
        }
    }
}
