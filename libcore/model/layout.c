/* Building layouts, and reading sets of their bits. */
#include "model/layout.h"

#include <ctype.h>
#include <strings.h>

int64_t measure_bytes(const char *measure)
{
    static const char prefixes[] = "KMGTP";
    if (!measure || !*measure)
        return 0;
    if (!strcasecmp(measure, "B") || !strcasecmp(measure, "bytes"))
        return 1;
    const char *prefix = strchr(prefixes, toupper((unsigned char)*measure));
    const char *rest = measure + 1;
    rest += *rest == 'i';
    rest += *rest == 'B';
    return prefix && !*rest ? INT64_C(1) << 10 * (prefix - prefixes + 1) : 0;
}

int64_t pool_bytes(const char *type, const char *measure)
{
    return measure_bytes(!measure && text_equal(type, TYPE_MEMORY) ? "GB" : measure);
}

bool unit_is_processor(const char *type)
{
    return text_equal(type, TYPE_CORE) || text_equal(type, TYPE_GPU);
}

const char *unit_resource(const char *type)
{
    return text_equal(type, TYPE_CORE) ? RESOURCE_CPU : type;
}

int64_t unit_amount(const char *type, const char *measure)
{
    if (text_equal(type, TYPE_CORE))
        return 1000;
    return text_equal(type, TYPE_MEMORY) ? pool_bytes(type, measure) : 1;
}

/* The part opened last ends at the last bit so far. */
static struct part *last_part(struct layout *layout)
{
    return &layout->parts.items[layout->parts.count - 1];
}

uint32_t layout_open_part(struct layout *layout, struct arena *arena, const char *type, uint32_t id,
                          uint32_t parent)
{
    uint32_t bit = layout->parts.count ? last_part(layout)->end_bit : 0;
    *LIST_PUSH(arena, &layout->parts) = (struct part){type, id, parent, bit, bit + 1};
    return layout->parts.count - 1;
}

static bool continues(const struct unit_run *run, const struct unit_run *next)
{
    return run->part == next->part && (uint64_t)run->first_id + run->count == next->first_id &&
           run->size == next->size && text_equal(run->type, next->type) &&
           text_equal(run->measure, next->measure);
}

void layout_add_units(struct layout *layout, struct arena *arena, struct unit_run units)
{
    struct unit_runs *runs = &layout->runs;
    units.part = layout->parts.count - 1;
    units.first_bit = last_part(layout)->end_bit;
    last_part(layout)->end_bit += units.count;
    if (runs->count && continues(&runs->items[runs->count - 1], &units)) {
        runs->items[runs->count - 1].count += units.count;
        return;
    }
    units.resource = unit_resource(units.type);
    units.amount = number_multiply(units.size, unit_amount(units.type, units.measure));
    *LIST_PUSH(arena, runs) = units;
}

void layout_close_part(struct layout *layout, uint32_t part)
{
    layout->parts.items[part].end_bit = last_part(layout)->end_bit;
}

uint64_t word_first_bits(uint64_t word, int64_t count, bool highest)
{
    uint64_t rest = count < 64 ? word : 0;
    for (; rest && count > 0; count--)
        rest &= highest ? ~bitmap_bit(word_highest(rest)) : rest - 1;
    return word & ~rest;
}

static uint32_t count_within(const struct unit_run *run, const struct bits *units)
{
    uint32_t end = (uint32_t)number_min(run->first_bit + run->count, (int64_t)units->count * 64);
    return run->first_bit < end ? bitmap_count_range(units->items, run->first_bit, end) : 0;
}

void layout_amounts(const struct layout *layout, const struct bits *units, struct arena *arena,
                    struct amounts *amounts)
{
    LIST_EACH(run, &layout->runs) {
        uint32_t count = units ? count_within(run, units) : run->count;
        if (!count)
            continue;
        int64_t *total = amounts_slot(amounts, arena, run->resource);
        *total = number_add(*total, number_multiply(run->amount, count));
    }
}

struct bits layout_no_bits(const struct layout *layout, struct arena *arena)
{
    uint32_t words = bitmap_words(layout_bits(layout));
    return (struct bits){ARENA_NEW(arena, uint64_t, words), words, words};
}

/* For each bit, a number that tells the same part or unit in any layout. */
static uint64_t *identities(const struct layout *layout, struct arena *arena)
{
    uint64_t *keys = ARENA_NEW(arena, uint64_t, layout_bits(layout));
    for (uint32_t i = 1; i < layout->parts.count; i++) {
        const struct part *part = &layout->parts.items[i];
        uint64_t above = keys[layout->parts.items[part->parent].first_bit];
        keys[part->first_bit] = hash_string(part->type, above + part->id + 1);
    }
    LIST_EACH(run, &layout->runs)
        for (uint32_t i = 0; i < run->count; i++)
            keys[run->first_bit + i] = hash_string(run->type, ~(uint64_t)(run->first_id + i));
    return keys;
}

struct bits layout_translate(const struct layout *from, const struct layout *to,
                             const struct bits *units, struct arena *arena)
{
    struct bits translated = layout_no_bits(to, arena);
    struct arena_mark mark = arena_mark(arena);
    uint64_t *old_keys = identities(from, arena);
    uint64_t *new_keys = identities(to, arena);
    uint32_t end = (uint32_t)number_min(layout_bits(from), (int64_t)units->count * 64);
    struct map present = {0};
    BITMAP_EACH(bit, units->items, end)
        *map_slot(&present, arena, old_keys[bit]) = &old_keys[bit];
    for (uint32_t bit = 0; bit < layout_bits(to); bit++)
        if (map_find(&present, new_keys[bit]))
            bitmap_set(translated.items, bit);
    arena_rewind(arena, mark);
    return translated;
}
