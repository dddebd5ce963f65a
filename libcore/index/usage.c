#include "index/usage.h"

#include "index/attached.h"
#include "index/bytes.h"
#include "index/headcount.h"

#define HARMLESS_AMOUNT (INT64_C(1) << 40)

/* From this many like holds in one block on, summing the block up once is the cheaper way. */
enum { ROW_LEAST = 6 };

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
    if (value <= HARMLESS_AMOUNT || column < 0)
        return value;
    int64_t capacity = index_capacity(index, position, (uint32_t)column);
    return number_min(value, number_max(capacity + 1, HARMLESS_AMOUNT));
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

/* Like nodes are taken in turn, so a site that is as the changed one was is mostly the next. */
static inline uint32_t slot_after(const struct block *block, uint32_t slot)
{
    return slot + 1 < block->count ? slot + 1 : 0;
}

/* The block is scanned only when the site that changes was at an end of the summary's range, and
 * the next is not. */
static void change_free(struct block *block, struct summary *summary, uint32_t slot,
                        uint32_t column, int64_t change)
{
    int64_t *free = block->free + column * BLOCK_NODES;
    struct extent *extent = &summary->free[column];
    int64_t before = free[slot];
    free[slot] = number_add(before, change);
    extent->least = number_min(extent->least, free[slot]);
    extent->most = number_max(extent->most, free[slot]);
    if (free[slot_after(block, slot)] == before)
        return;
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
    if (block->load[slot_after(block, slot)] == before)
        return;
    if (before == summary->least_load)
        summary->least_load = block->load[block_best_slot(block, summary, slots, false)];
    if (before == summary->most_load)
        summary->most_load = block->load[block_best_slot(block, summary, slots, true)];
}

/* All of a claim but its amounts. */
static inline void occupy(struct index *index, struct block *block, uint32_t slot,
                          const struct claim *claim, int sign)
{
    uint64_t *taken = block_taken(&index->survey, block, slot);
    for (uint32_t word = 0; word < claim->taken.count; word++)
        taken[word] = sign > 0 ? taken[word] | claim->taken.items[word]
                               : taken[word] & ~claim->taken.items[word];
    block->occupants[slot] += (uint32_t)sign * claim->occupants;
    block->seals[slot] += (uint32_t)sign * claim->exclusive;
}

static void apply(struct index *index, enum plane plane, uint32_t position,
                  const struct claim *claim, int sign)
{
    uint32_t slot = position % BLOCK_NODES;
    struct block *block = plane_edit_block(index, plane, position / BLOCK_NODES);
    struct summary *summary = plane_edit_summary(index, plane, position / BLOCK_NODES);
    for (uint32_t i = 0; i < claim->part_count; i++)
        change_free(block, summary, slot, claim->parts[i].column, -sign * claim->parts[i].value);
    occupy(index, block, slot, claim, sign);
    set_load(block, summary, slot,
             plane_load(index, position, block->free + slot, BLOCK_NODES, block->occupants[slot]));
    summary->sealed = with_bit(summary->sealed, slot, block->seals[slot] > 0);
    summary->occupied = with_bit(summary->occupied, slot, block->occupants[slot] > 0);
}

/* For a change to the idle cluster: the planes to make it in. One that still shares the idle one's
 * chunks follows it by itself. */
static void part_planes(struct index *index, uint32_t position, bool parted[PLANE_COUNT])
{
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
        parted[plane] = chunks_read(index->chunks, CHUNK_SUMMARY, plane).data != NULL;
        if (parted[plane] && plane != PLANE_IDLE)
            (void)plane_edit_block(index, plane, position / BLOCK_NODES);
    }
}

static bool has_mounts(const struct index *index, const struct traits *traits)
{
    return index->limits_attachments && traits && traits->mounts.count > 0;
}

/* Each user pays for a shared volume, since it may be the last, even if its amounts leave that out.
 */
static void claim_shared(struct index *index, const struct traits *traits, int64_t count,
                         struct claim_room *room)
{
    LIST_EACH(mount, &traits->mounts) {
        int column = attached_volume(mount) ? index_column(index, mount->attaches) : NO_COLUMN;
        if (column < 0)
            continue;
        int64_t lacking = mounts_shared(&traits->mounts, mount->attaches) * count;
        for (uint32_t i = 0; i < room->claim.part_count; i++)
            lacking -= room->parts[i].column == (uint32_t)column ? room->parts[i].value : 0;
        add_part(room, column, number_max(lacking, 0));
    }
}

static void drop_attachments(struct index *index, struct claim_room *room)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < room->claim.part_count; i++)
        if (!resource_is_attachments(index_resource(index, room->parts[i].column)))
            room->parts[kept++] = room->parts[i];
    room->claim.part_count = kept;
}

/* Lists the users of the mounts' volumes, and gives the planes what they have paid twice. A volume
 * of one pod is listed only to go when the pod's group ends. */
static void count_users(struct index *index, uint32_t position, const struct traits *traits,
                        struct volume_users users)
{
    bool changed[PLANE_COUNT];
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        changed[plane] = true;
    if (users.kind == USER_PERMANENT)
        part_planes(index, position, changed);
    LIST_EACH(mount, &traits->mounts) {
        int column = mount->attaches ? index_column(index, mount->attaches) : NO_COLUMN;
        users.volume = attached_volume(mount);
        if (column < 0 || (!users.volume && (users.kind > USER_POD || !users.group)))
            continue;
        users.column = (uint32_t)column;
        int64_t gains[PLANE_COUNT];
        attached_count(index, position, users, gains);
        for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
            struct demand_part gain = {users.column, gains[plane]};
            if (gain.value && changed[plane])
                apply(index, plane, position, &(struct claim){&gain, .part_count = 1}, -1);
        }
    }
}

static struct volume_users pod_as_user(const struct pod *pod, int sign)
{
    if (pod->traits->permanent)
        return (struct volume_users){.kind = USER_PERMANENT, .count = sign};
    return (struct volume_users){
        .group = pod->group, .kind = pod->lasting ? USER_LASTING : USER_POD, .count = sign};
}

void usage_count_pod(struct index *index, const struct pod *pod, int sign)
{
    uint32_t position = index_position(index, pod->node);
    if (position == NO_POSITION)
        return;
    struct claim_room room;
    claim_amounts(index, position, &pod->amounts, 1, &room);
    headcount_add(index, pod->traits, position, sign, &(struct span){.group = pod->group});
    if (has_mounts(index, pod->traits)) {
        claim_shared(index, pod->traits, 1, &room);
        count_users(index, position, pod->traits, pod_as_user(pod, sign));
    }
    if (!pod->traits->permanent) {
        apply(index, PLANE_NOW, position, &room.claim, sign);
        if (pod->lasting)
            apply(index, PLANE_LASTING, position, &room.claim, sign);
        return;
    }
    room.claim.occupants = 0;
    bool parted[PLANE_COUNT];
    part_planes(index, position, parted);
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        if (parted[plane])
            apply(index, plane, position, &room.claim, sign);
}

void usage_count_node(struct index *index, const struct node *node)
{
    uint32_t position = node->attached.count ? index_position(index, node->id) : NO_POSITION;
    if (position == NO_POSITION)
        return;
    struct claim_room room;
    room.claim = (struct claim){.parts = room.parts};
    LIST_EACH(amount, &node->attached)
        add_part(&room, index_column(index, amount->name), amount->value);
    apply(index, PLANE_NOW, position, &room.claim, 1);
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

static bool same_claim(const struct hold *a, const struct hold *b)
{
    return a->count == b->count && a->role == b->role && a->each.items == b->each.items &&
           a->each.count == b->each.count && a->exclusive == b->exclusive && !b->bound &&
           a->taken.count == b->taken.count &&
           (a->taken.count == 0 ||
            !memcmp(a->taken.items, b->taken.items, a->taken.count * sizeof *a->taken.items));
}

/* How many holds from `first` on, which is at `position`, claim the same of the next positions in
 * its block. */
static uint32_t row_length(struct index *index, const struct holds *holds, uint32_t first,
                           uint32_t position, const struct claim *claim)
{
    const struct hold *hold = &holds->items[first];
    uint32_t most =
        (uint32_t)number_min(holds->count - first, BLOCK_NODES - position % BLOCK_NODES);
    if (most < ROW_LEAST || hold->bound)
        return 1;
    for (uint32_t i = 0; i < claim->part_count; i++)
        if (claim->parts[i].value >= HARMLESS_AMOUNT)
            return 1;
    const struct site *sites = index_site(index, position);
    uint32_t length = 1;
    while (length < most && sites[length].id == hold[length].node &&
           sites[length].layout == sites->layout && same_claim(hold, hold + length))
        length++;
    return length;
}

static struct extent extent_of(const int64_t *values, uint32_t count)
{
    struct extent extent = {values[0], values[0]};
    for (uint32_t slot = 1; slot < count; slot++)
        extent = (struct extent){number_min(extent.least, values[slot]),
                                 number_max(extent.most, values[slot])};
    return extent;
}

static bool loads_as_last(struct index *index, const struct block *block, uint32_t position)
{
    uint32_t slot = position % BLOCK_NODES;
    const int64_t *capacity = index->sites[position / BLOCK_NODES]->capacity;
    LIST_EACH(column, &index->load_columns) {
        uint32_t at = *column * BLOCK_NODES + slot;
        if (block->free[at] != block->free[at - 1] || capacity[at] != capacity[at - 1])
            return false;
    }
    return block->occupants[slot] == block->occupants[slot - 1];
}

static void apply_row(struct index *index, uint32_t position, uint32_t length,
                      const struct claim *claim, int sign)
{
    struct block *block = plane_edit_block(index, PLANE_NOW, position / BLOCK_NODES);
    struct summary *summary = plane_edit_summary(index, PLANE_NOW, position / BLOCK_NODES);
    uint32_t first = position % BLOCK_NODES;
    for (uint32_t i = 0; i < claim->part_count; i++) {
        int64_t *free = block->free + claim->parts[i].column * BLOCK_NODES;
        int64_t change = -sign * claim->parts[i].value;
        for (uint32_t slot = first; slot < first + length; slot++)
            free[slot] = number_add(free[slot], change);
        summary->free[claim->parts[i].column] = extent_of(free, block->count);
    }
    for (uint32_t slot = first; slot < first + length; slot++, position++) {
        occupy(index, block, slot, claim, sign);
        block->load[slot] = slot > first && loads_as_last(index, block, position)
                                ? block->load[slot - 1]
                                : plane_load(index, position, block->free + slot, BLOCK_NODES,
                                             block->occupants[slot]);
        summary->sealed = with_bit(summary->sealed, slot, block->seals[slot] > 0);
        summary->occupied = with_bit(summary->occupied, slot, block->occupants[slot] > 0);
    }
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (uint32_t slot = 0; slot < block->count; slot++) {
        least = block->load[slot] < least ? block->load[slot] : least;
        most = block->load[slot] > most ? block->load[slot] : most;
    }
    summary->least_load = least;
    summary->most_load = most;
}

static void time_row(struct index *index, uint32_t position, uint32_t length, struct span span,
                     const struct claim *claim, int sign)
{
    struct block *block = plane_edit_block(index, PLANE_NOW, position / BLOCK_NODES);
    struct summary *summary = plane_edit_summary(index, PLANE_NOW, position / BLOCK_NODES);
    for (uint32_t end = position + length; position < end; position++, span.hold++) {
        uint32_t slot = position % BLOCK_NODES;
        if (sign > 0)
            timeline_add_entry(index, block, position, &span, claim);
        else
            timeline_remove_entry(index, block, position, &span);
        summary->reserved =
            with_bit(summary->reserved, slot, block->next_reserved[slot] != TIME_NEVER);
    }
    summary->next_end = extent_of(block->next_end, block->count).least;
}

static struct volume_users members_as_users(const struct span *span, int64_t count)
{
    if (!span->reserved && span->end == TIME_NEVER)
        return (struct volume_users){.kind = USER_HELD, .count = count};
    return (struct volume_users){
        .group = span->group, .kind = span->reserved ? USER_RESERVED : USER_TIMED, .count = count};
}

void usage_count_group(struct index *index, const struct group *group, int sign)
{
    bool running = group->status == GROUP_ALLOCATED;
    bool timed = !running || group->end != TIME_NEVER;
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
        const struct traits *traits = hold->bound ? NULL : traits_of(&group->request, hold);
        uint32_t length = traits || group->request.children
                              ? 1
                              : row_length(index, &group->holds, span.hold, position, &room.claim);
        if (length >= ROW_LEAST) {
            if (running)
                apply_row(index, position, length, &room.claim, sign);
            if (timed)
                time_row(index, position, length, span, &room.claim, sign);
            span.hold += length - 1;
            continue;
        }
        if (running && group->request.children) {
            apply(index, PLANE_MANAGED, position, &room.claim, sign);
            count_hold(index, PLANE_LASTING, hold->lasting, position, &room.claim, sign);
        }
        if (has_mounts(index, traits) && hold->count) {
            claim_shared(index, traits, hold->count, &room);
            count_users(index, position, traits,
                        members_as_users(&span, sign * (int64_t)hold->count));
        }
        if (running)
            count_hold(index, PLANE_NOW, hold->bound, position, &room.claim, sign);
        if (traits && hold->count)
            headcount_add(index, traits, position, sign * (int64_t)hold->count,
                          timed ? &span : &(struct span){0});
        if (!timed)
            continue;
        if (hold->bound && index->limits_attachments)
            drop_attachments(index, &room);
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
