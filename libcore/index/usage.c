#include "index/usage.h"

#include "index/bytes.h"
#include "index/headcount.h"

/* A claim has at most one part for each column, and one more for the pod slots. */
struct claim_room {
    struct claim claim;
    struct demand_part parts[LIMIT_RESOURCES + 1];
};

static void add_part(struct claim_room *room, int column, int64_t value)
{
    if (column < 0 || value == 0)
        return;
    for (uint32_t i = 0; i < room->claim.part_count; i++) {
        if (room->parts[i].column == (uint32_t)column) {
            room->parts[i].value = number_add(room->parts[i].value, value);
            return;
        }
    }
    if (room->claim.part_count <= LIMIT_RESOURCES)
        room->parts[room->claim.part_count++] = (struct demand_part){(uint32_t)column, value};
}

/* A pod that names its node may ask for anything. More than all of the node fills it no further,
 * and would soon take the sum out of 64 bits. */
static int64_t within_reason(struct index *index, uint32_t position, int column, int64_t value)
{
    const int64_t harmless = INT64_C(1) << 40;
    if (value <= harmless || column < 0)
        return value;
    int64_t capacity = index_capacity(index, position, (uint32_t)column);
    return number_min(value, number_max(capacity + 1, harmless));
}

static void claim_amounts(struct index *index, uint32_t position, const struct amounts *each,
                          uint32_t count, struct claim_room *room)
{
    room->claim = (struct claim){.parts = room->parts, .occupants = count};
    LIST_EACH(amount, each) {
        int column = index_column(index, amount->name);
        add_part(room, column,
                 within_reason(index, position, column, number_multiply(amount->value, count)));
    }
    add_part(room, index->pods_column, count);
}

static void claim_units(const struct indexed_layout *indexed, struct bits taken,
                        struct claim_room *room)
{
    const struct unit_runs *runs = &indexed->layout.runs;
    taken.count = (uint32_t)number_min(taken.count, bitmap_words(layout_bits(&indexed->layout)));
    room->claim = (struct claim){.parts = room->parts, .occupants = 1, .taken = taken};
    for (uint32_t i = 0; i < runs->count; i++) {
        const struct unit_run *run = &runs->items[i];
        uint32_t end = (uint32_t)number_min(run->first_bit + run->count, taken.count * 64);
        if (run->first_bit < end)
            add_part(room, (int)indexed->columns[i],
                     bitmap_count_range(taken.items, run->first_bit, end) * run->amount);
    }
}

static void claim_hold(struct index *index, uint32_t position, const struct hold *hold,
                       struct claim_room *room)
{
    const struct indexed_layout *layout = index_indexed_layout(index, position);
    if (layout)
        claim_units(layout, hold->taken, room);
    else
        claim_amounts(index, position, &hold->each, hold->count, room);
    room->claim.exclusive = hold->exclusive;
}

static uint64_t with_bit(uint64_t mask, uint32_t slot, bool set)
{
    return set ? mask | bitmap_bit(slot) : mask & ~bitmap_bit(slot);
}

/* The block is scanned only when the site that changes was at an end of the summary's range. */
static void change_free(struct block *block, struct summary *summary, uint32_t slot,
                        uint32_t column, int64_t change)
{
    int64_t *free = block->free + column * BLOCK_NODES;
    struct extent *extent = &summary->free[column];
    int64_t before = free[slot];
    free[slot] = number_add(before, change);
    extent->least = number_min(extent->least, free[slot]);
    extent->most = number_max(extent->most, free[slot]);
    if (before == extent->least)
        extent->least = values_extreme(free, block->count, false, before);
    if (before == extent->most)
        extent->most = values_extreme(free, block->count, true, before);
}

static void set_load(struct block *block, struct summary *summary, uint32_t slot, uint32_t load)
{
    uint64_t slots = bitmap_range_word(0, 0, block->count);
    uint32_t before = block->load[slot];
    block->load[slot] = load;
    summary->least_load = (uint32_t)number_min(summary->least_load, load);
    summary->most_load = (uint32_t)number_max(summary->most_load, load);
    if (before == summary->least_load)
        summary->least_load = block->load[block_best_slot(block, summary, slots, false)];
    if (before == summary->most_load)
        summary->most_load = block->load[block_best_slot(block, summary, slots, true)];
}

static void apply(struct index *index, enum plane plane, uint32_t position,
                  const struct claim *claim, int sign)
{
    uint32_t slot = position % BLOCK_NODES;
    struct block *block = plane_edit_block(index, plane, position / BLOCK_NODES);
    struct summary *summary = plane_edit_summary(index, plane, position / BLOCK_NODES);
    for (uint32_t i = 0; i < claim->part_count; i++)
        change_free(block, summary, slot, claim->parts[i].column, -sign * claim->parts[i].value);
    uint64_t *taken = block_taken(&index->survey, block, slot);
    for (uint32_t word = 0; word < claim->taken.count; word++)
        taken[word] = sign > 0 ? taken[word] | claim->taken.items[word]
                               : taken[word] & ~claim->taken.items[word];
    block->occupants[slot] += (uint32_t)sign * claim->occupants;
    block->seals[slot] += (uint32_t)sign * claim->exclusive;
    set_load(block, summary, slot,
             plane_load(index, position, block->free + slot, BLOCK_NODES, block->occupants[slot]));
    summary->sealed = with_bit(summary->sealed, slot, block->seals[slot] > 0);
    summary->occupied = with_bit(summary->occupied, slot, block->occupants[slot] > 0);
}

void usage_count_pod(struct index *index, const struct pod *pod, int sign)
{
    uint32_t position = index_position(index, pod->node);
    if (position == NO_POSITION)
        return;
    struct claim_room room;
    claim_amounts(index, position, &pod->amounts, 1, &room);
    headcount_add(index, pod->traits, position, sign, &(struct span){.group = pod->group});
    if (!pod->traits->permanent) {
        apply(index, PLANE_NOW, position, &room.claim, sign);
        if (pod->lasting)
            apply(index, PLANE_LASTING, position, &room.claim, sign);
        return;
    }
    /* A plane that still shares the idle one's chunks follows it by itself. */
    room.claim.occupants = 0;
    bool parted[PLANE_COUNT];
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
        parted[plane] = chunks_read(index->chunks, CHUNK_SUMMARY, plane).data != NULL;
        if (parted[plane] && plane != PLANE_IDLE)
            (void)plane_edit_block(index, plane, position / BLOCK_NODES);
    }
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        if (parted[plane])
            apply(index, plane, position, &room.claim, sign);
}

void usage_count_holds(struct index *index, enum plane plane, const struct holds *holds, int sign)
{
    struct claim_room room;
    LIST_EACH(hold, holds) {
        uint32_t position = index_position(index, hold->node);
        if (position == NO_POSITION)
            continue;
        claim_hold(index, position, hold, &room);
        apply(index, plane, position, &room.claim, sign);
    }
}

void usage_count_occupants(struct index *index, const struct holds *holds, int sign)
{
    LIST_EACH(hold, holds) {
        uint32_t position = index_position(index, hold->node);
        if (position != NO_POSITION)
            apply(index, PLANE_NOW, position, &(struct claim){.occupants = hold->count}, sign);
    }
}

static const struct traits *traits_of(const struct request *request, const struct hold *hold)
{
    LIST_EACH(role, &request->roles)
        if (text_equal(role->name, hold->role))
            return role->traits;
    return NULL;
}

/* Where the plane has the hold's pods already, only its claim to the whole node is left to count.
 */
static void count_hold(struct index *index, enum plane plane, bool has_pods, uint32_t position,
                       const struct claim *claim, int sign)
{
    if (!has_pods)
        apply(index, plane, position, claim, sign);
    else if (claim->exclusive)
        apply(index, plane, position, &(struct claim){.exclusive = true}, sign);
}

void usage_count_group(struct index *index, const struct group *group, int sign)
{
    bool running = group->status == GROUP_ALLOCATED;
    struct span span = {group->id, 0, !running, group->start, group->end};
    struct claim_room room;
    if (group->status == GROUP_PENDING)
        return;
    for (; span.hold < group->holds.count; span.hold++) {
        const struct hold *hold = &group->holds.items[span.hold];
        uint32_t position = index_position(index, hold->node);
        if (position == NO_POSITION)
            continue;
        claim_hold(index, position, hold, &room);
        if (running)
            count_hold(index, PLANE_NOW, hold->bound, position, &room.claim, sign);
        const struct traits *traits = hold->bound ? NULL : traits_of(&group->request, hold);
        if (traits && hold->count)
            headcount_add(index, traits, position, sign * (int64_t)hold->count, &span);
        if (running && group->request.children) {
            apply(index, PLANE_MANAGED, position, &room.claim, sign);
            count_hold(index, PLANE_LASTING, hold->lasting, position, &room.claim, sign);
        }
        if (running && group->end == TIME_NEVER)
            continue;
        if (sign > 0)
            timeline_add(index, position, &span, &room.claim);
        else
            timeline_remove(index, position, &span);
    }
}

uint32_t index_occupants(struct index *index, uint32_t position)
{
    return plane_block(index, PLANE_NOW, position / BLOCK_NODES)->occupants[position % BLOCK_NODES];
}
