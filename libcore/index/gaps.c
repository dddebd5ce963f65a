/* Working out the gaps of the nodes that have changed. */
#include "index/gap_cache.h"
#include "index/timeline.h"

/* Past this many gaps and nodes, over all demands, they are forgotten. It is some 100 MB. */
enum { GAPS_MOST = 1 << 21 };

struct gap_layers {
    LIST_OF(struct gap_layer);
};

void gaps_tidy(struct index *index)
{
    if (index->gaps.weight < GAPS_MOST)
        return;
    arena_reset(&index->gaps.arena);
    index->gaps.by_demand = (struct map){0};
    index->gaps.weight = 0;
}

struct demand_gaps *gaps_of(struct index *index, const struct demand *demand,
                            bool ignore_reservations)
{
    struct arena *arena = &index->gaps.arena;
    int64_t key[2 * (LIMIT_RESOURCES + 1) + 1];
    uint32_t length = 0;
    key[length++] = demand->vacant * 2 + ignore_reservations;
    LIST_EACH(part, demand) {
        key[length++] = part->column;
        key[length++] = part->value;
    }
    void **slot = map_slot_bytes(&index->gaps.by_demand, arena, key, length * sizeof *key);
    if (*slot)
        return *slot;
    struct demand_gaps *gaps = slot_value(
        slot, arena, sizeof *gaps + index->survey.node_blocks * sizeof(struct block_gaps));
    gaps->demand = *demand;
    gaps->demand.items = arena_copy(arena, demand->items, demand->count * sizeof *demand->items);
    gaps->ignore_reservations = ignore_reservations;
    index->gaps.weight += 2 * index->survey.node_blocks;
    return gaps;
}

bool gaps_are_current(struct index *index, const struct demand_gaps *gaps, uint32_t block,
                      int64_t now)
{
    const struct block_gaps *known = &gaps->blocks[block];
    /* A reservation that is due slides along with the clock. */
    return known->keys && known->stamp == plane_block_stamp(index, PLANE_NOW, block) &&
           (known->now == now || known->first_reserved >= number_max(now, known->now));
}

/* Each number is hashed with its place, and apart from the others, so that they go side by side. */
static inline uint64_t hash_at(uint64_t number, uint64_t place)
{
    return hash_number(number ^ (place + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

static uint64_t key_of(struct index *index, const struct demand *demand, const struct block *block,
                       uint32_t position, int64_t now)
{
    uint32_t slot = position % BLOCK_NODES;
    uint64_t place = 0;
    uint64_t key = hash_at(chunks_stamp(index->chunks, CHUNK_TIMELINE, position), place++);
    key += hash_at((uint64_t)block->occupants[slot] << 32 | block->seals[slot], place++);
    LIST_EACH(part, demand)
        key += hash_at((uint64_t)block->free[part->column * BLOCK_NODES + slot], place++);
    for (uint32_t word = 0; word < block->words; word++)
        key += hash_at(block_taken(&index->survey, block, slot)[word], place++);
    return block->next_reserved[slot] < now ? key + hash_at((uint64_t)now, place) : key;
}

/* `open` holds the layers that have begun and not ended, the lowest first. */
static void cut_layers(const struct room_steps *steps, uint64_t site, struct gap_layers *layers,
                       struct arena *arena)
{
    struct gap_layer *open = ARENA_NEW(arena, struct gap_layer, steps->count);
    uint32_t count = 0;
    LIST_EACH(step, steps) {
        int32_t height = count ? open[count - 1].top : 0;
        if (step->room > height)
            open[count++] = (struct gap_layer){step->time, TIME_NEVER, height, step->room, site};
        while (count > 0 && open[count - 1].top > step->room) {
            struct gap_layer *last = &open[count - 1];
            int32_t floor = (int32_t)number_max(last->floor, step->room);
            *LIST_PUSH(arena, layers) =
                (struct gap_layer){last->start, step->time, floor, last->top, site};
            last->top = floor;
            count -= floor == last->floor;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        *LIST_PUSH(arena, layers) = open[i];
}

static int layer_order(const void *left, const void *right)
{
    const struct gap_layer *a = left;
    const struct gap_layer *b = right;
    if (a->start != b->start)
        return NUMBER_ORDER(a->start, b->start);
    if (a->end != b->end)
        return NUMBER_ORDER(a->end, b->end);
    return a->floor != b->floor ? NUMBER_ORDER(a->floor, b->floor) : NUMBER_ORDER(a->top, b->top);
}

/* Gives the `changed` sites the `fresh` layers in the place of theirs. Equal ones become one. */
static void replace_layers(struct index *index, struct block_gaps *known, uint64_t changed,
                           struct gap_layers *fresh, struct arena *scratch)
{
    struct gap_layer *old = arena_copy(scratch, known->items, known->count * sizeof *old);
    uint32_t old_count = known->count;
    LIST_SORT(fresh, layer_order);
    index->gaps.weight -= known->capacity;
    known->count = 0;
    for (uint32_t i = 0, j = 0; i < old_count || j < fresh->count;) {
        bool is_old =
            j == fresh->count || (i < old_count && layer_order(&old[i], &fresh->items[j]) <= 0);
        struct gap_layer layer = is_old ? old[i++] : fresh->items[j++];
        layer.sites &= is_old ? ~changed : UINT64_MAX;
        if (known->count > 0 && layer_order(&known->items[known->count - 1], &layer) == 0)
            known->items[known->count - 1].sites |= layer.sites;
        else if (layer.sites)
            *LIST_PUSH(&index->gaps.arena, known) = layer;
    }
    index->gaps.weight += known->capacity;
}

const struct block_gaps *gaps_refresh(struct index *index, struct demand_gaps *gaps, uint32_t block,
                                      int64_t now, struct arena *scratch)
{
    struct block_gaps *known = &gaps->blocks[block];
    if (gaps_are_current(index, gaps, block, now))
        return known;
    const struct block *stored = plane_block(index, PLANE_NOW, block);
    struct arena_mark mark = arena_mark(scratch);
    struct window window = {.now = now, .ignore_reservations = gaps->ignore_reservations};
    struct gap_layers fresh = {0};
    bool is_new = !known->keys;
    if (is_new) {
        known->keys = ARENA_NEW(&index->gaps.arena, uint64_t, BLOCK_NODES);
        index->gaps.weight += BLOCK_NODES / 4;
    }
    uint64_t changed = 0;
    uint32_t run = 0; /* where the layers of the last site that was worked out begin */
    for (uint32_t slot = 0; slot < stored->count; slot++) {
        uint32_t position = block * BLOCK_NODES + slot;
        uint64_t key = key_of(index, &gaps->demand, stored, position, now);
        if (!is_new && key == known->keys[slot])
            continue;
        known->keys[slot] = key;
        if (changed && timeline_alike(index, stored, position, word_highest(changed))) {
            for (uint32_t i = run; i < fresh.count; i++)
                fresh.items[i].sites |= bitmap_bit(slot);
        } else {
            struct room_steps steps =
                timeline_rooms(index, position, &window, &gaps->demand, scratch);
            run = fresh.count;
            cut_layers(&steps, bitmap_bit(slot), &fresh, scratch);
        }
        changed |= bitmap_bit(slot);
    }
    if (changed)
        replace_layers(index, known, changed, &fresh, scratch);
    known->stamp = plane_block_stamp(index, PLANE_NOW, block);
    known->now = now;
    known->first_reserved = values_extreme(stored->next_reserved, stored->count, false, INT64_MIN);
    arena_rewind(scratch, mark);
    return known;
}

int64_t gaps_supply(struct index *index, const struct supply_query *supply, int64_t enough)
{
    uint32_t blocks = index->survey.node_blocks;
    gaps_tidy(index);
    struct demand_gaps *gaps = gaps_of(index, supply->demand, true);
    if (!gaps->supplies) {
        gaps->supplies = ARENA_NEW(&index->gaps.arena, struct block_supply, 2 * (size_t)blocks);
        gaps->one_block = ARENA_NEW(&index->gaps.arena, uint64_t, blocks);
        index->gaps.weight += 3 * blocks;
    }
    struct supply_query part = *supply;
    part.nodes = gaps->one_block;
    const void *summaries = plane_summaries(index, PLANE_NOW);
    int64_t total = 0;
    for (uint32_t block = 0; block < blocks && total < enough; block++) {
        const struct summary *summary = summary_at(&index->survey, summaries, block);
        uint64_t sites = supply->nodes[block];
        bool ends = summary->next_end <= supply->time;
        if (!(ends ? sites : summary_hopeful(summary, sites, supply->demand)))
            continue;
        struct block_supply *known = &gaps->supplies[2 * block + ends];
        struct block_supply asked = {plane_block_stamp(index, PLANE_NOW, block), sites,
                                     supply->per_node, ends ? supply->time : TIME_NONE,
                                     known->count};
        if (memcmp(known, &asked, sizeof asked) != 0) {
            gaps->one_block[block] = sites;
            asked.count = supply_count(index, &part, INT64_MAX);
            gaps->one_block[block] = 0;
            *known = asked;
        }
        total = number_add(total, known->count);
    }
    return total;
}
