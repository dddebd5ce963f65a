#include "index/timeline.h"

#include "index/attached.h"
#include "index/bytes.h"

enum { FEW_STEPS = 128 };

/* CHUNK_TIMELINE is a run of these, by group and hold. After its parts and its taken bits, each
 * repeats its size in 8 bytes, so that a new group finds its place from the end. */
struct stored_span {
    uint64_t group;
    int64_t start;
    int64_t end;
    uint32_t hold;
    uint32_t occupants;
    uint16_t part_count;
    uint16_t words;
    uint16_t reserved;
    uint16_t exclusive;
    struct stored_part {
        int64_t column;
        int64_t value;
    } parts[];
};

/* A moment when an entry starts or stops taking its amounts. */
struct level_change {
    int64_t time;
    int sign;
    const struct stored_span *entry;
};

struct level_changes {
    LIST_OF(struct level_change);
};

static size_t entry_size(uint32_t parts, uint32_t words)
{
    return sizeof(struct stored_span) + parts * sizeof(struct stored_part) +
           (words + 1) * sizeof(uint64_t);
}

static uint64_t *entry_taken(const struct stored_span *entry)
{
    return (uint64_t *)(entry->parts + entry->part_count);
}

/* The entry after `entry`, or the first if that is NULL; NULL at the end. */
static const struct stored_span *next_entry(struct slice timeline, const struct stored_span *entry)
{
    if (!entry)
        return timeline.data;
    const char *next = (const char *)entry + entry_size(entry->part_count, entry->words);
    return next < (const char *)timeline.data + timeline.size ? (const struct stored_span *)next
                                                              : NULL;
}

/* After one site's times have changed. */
static void sum_up_times(struct index *index, const struct block *block, uint32_t position,
                         int64_t old_end)
{
    uint32_t slot = position % BLOCK_NODES;
    struct summary *summary = plane_edit_summary(index, PLANE_NOW, position / BLOCK_NODES);
    if (block->next_end[slot] <= summary->next_end)
        summary->next_end = block->next_end[slot];
    else if (old_end == summary->next_end)
        summary->next_end = values_extreme(block->next_end, block->count, false, summary->next_end);
    summary->reserved &= ~bitmap_bit(slot);
    if (block->next_reserved[slot] != TIME_NEVER)
        summary->reserved |= bitmap_bit(slot);
}

static size_t insertion_offset(struct slice timeline, const struct span *span)
{
    size_t offset = timeline.size;
    while (offset > 0) {
        const char *at = (const char *)timeline.data + offset;
        uint64_t size = ((const uint64_t *)at)[-1];
        const struct stored_span *before = (const struct stored_span *)(at - size);
        if (before->group < span->group ||
            (before->group == span->group && before->hold < span->hold))
            break;
        offset -= size;
    }
    return offset;
}

void timeline_add_entry(struct index *index, struct block *block, uint32_t position,
                        const struct span *span, const struct claim *claim)
{
    struct slice old = chunks_read(index->chunks, CHUNK_TIMELINE, position);
    size_t offset = insertion_offset(old, span);
    size_t size = entry_size(claim->part_count, claim->taken.count);
    char *at =
        (char *)chunks_write(index->chunks, CHUNK_TIMELINE, position, old.size + size) + offset;
    memmove(at + size, at, old.size - offset);
    struct stored_span *entry = (struct stored_span *)at;
    *entry = (struct stored_span){
        .group = span->group,
        .start = span->start,
        .end = span->end,
        .hold = span->hold,
        .occupants = claim->occupants,
        .part_count = (uint16_t)claim->part_count,
        .words = (uint16_t)claim->taken.count,
        .reserved = span->reserved,
        .exclusive = claim->exclusive,
    };
    for (uint32_t i = 0; i < claim->part_count; i++)
        entry->parts[i] = (struct stored_part){claim->parts[i].column, claim->parts[i].value};
    for (uint32_t i = 0; i < claim->taken.count; i++)
        entry_taken(entry)[i] = claim->taken.items[i];
    entry_taken(entry)[entry->words] = size;

    uint32_t slot = position % BLOCK_NODES;
    block->next_end[slot] = number_min(block->next_end[slot], span->end);
    if (span->reserved)
        block->next_reserved[slot] = number_min(block->next_reserved[slot], span->start);
}

void timeline_remove_entry(struct index *index, struct block *block, uint32_t position,
                           const struct span *span)
{
    struct slice old = chunks_read(index->chunks, CHUNK_TIMELINE, position);
    int64_t next_end = TIME_NEVER;
    int64_t next_reserved = TIME_NEVER;
    size_t offset = 0;
    size_t size = 0;
    for (const struct stored_span *entry = NULL; (entry = next_entry(old, entry));) {
        if (entry->group == span->group && entry->hold == span->hold) {
            offset = (size_t)((const char *)entry - (const char *)old.data);
            size = entry_size(entry->part_count, entry->words);
            continue;
        }
        next_end = number_min(next_end, entry->end);
        if (entry->reserved)
            next_reserved = number_min(next_reserved, entry->start);
    }
    if (offset + size < old.size) {
        char *data = chunks_write(index->chunks, CHUNK_TIMELINE, position, old.size);
        memmove(data + offset, data + offset + size, old.size - offset - size);
    }
    chunks_write(index->chunks, CHUNK_TIMELINE, position, old.size - size);
    block->next_end[position % BLOCK_NODES] = next_end;
    block->next_reserved[position % BLOCK_NODES] = next_reserved;
}

void timeline_add(struct index *index, uint32_t position, const struct span *span,
                  const struct claim *claim)
{
    struct block *block = plane_edit_block(index, PLANE_NOW, position / BLOCK_NODES);
    int64_t old_end = block->next_end[position % BLOCK_NODES];
    timeline_add_entry(index, block, position, span, claim);
    sum_up_times(index, block, position, old_end);
}

void timeline_remove(struct index *index, uint32_t position, const struct span *span)
{
    struct block *block = plane_edit_block(index, PLANE_NOW, position / BLOCK_NODES);
    int64_t old_end = block->next_end[position % BLOCK_NODES];
    timeline_remove_entry(index, block, position, span);
    sum_up_times(index, block, position, old_end);
}

static void relieve_attachments(struct index *index, uint32_t position, int64_t time,
                                const struct demand *demand, int64_t *free)
{
    struct arena arena = {0};
    int64_t change[LIMIT_RESOURCES] = {0};
    attached_correct(attached_times(index, position, time, &arena), time, false, change);
    for (uint32_t part = 0; part < demand->count; part++)
        free[part] = number_add(free[part], change[demand->items[part].column]);
    arena_free(&arena);
}

struct relief timeline_relief(struct index *index, uint32_t position, int64_t time,
                              const struct demand *demand, int64_t *free)
{
    struct slice timeline = chunks_read(index->chunks, CHUNK_TIMELINE, position);
    struct relief relief = {0};
    for (const struct stored_span *entry = NULL; (entry = next_entry(timeline, entry));) {
        if (entry->reserved || entry->end > time)
            continue;
        relief.occupants += entry->occupants;
        relief.seals += entry->exclusive;
        for (uint32_t i = 0; i < entry->part_count; i++)
            for (uint32_t part = 0; part < demand->count; part++)
                if (entry->parts[i].column == demand->items[part].column)
                    free[part] = number_add(free[part], entry->parts[i].value);
    }
    if (attached_any(index, position))
        relieve_attachments(index, position, time, demand, free);
    return relief;
}

static int64_t vacant_room(struct index *index, const struct block *block, uint32_t position,
                           const struct supply_query *supply)
{
    const struct demand *demand = supply->demand;
    uint32_t slot = position % BLOCK_NODES;
    int64_t free[LIMIT_RESOURCES + 1];
    struct relief relief = {0};
    for (uint32_t part = 0; part < demand->count; part++)
        free[part] = block->free[demand->items[part].column * BLOCK_NODES + slot];
    if (block->next_end[slot] <= supply->time)
        relief = timeline_relief(index, position, supply->time, demand, free);
    if (block->seals[slot] != relief.seals || block->occupants[slot] != relief.occupants)
        return 0;
    int64_t room = supply->per_node;
    for (uint32_t part = 0; part < demand->count; part++)
        if (free[part] < number_multiply(room, demand->items[part].value))
            room = number_max(free[part], 0) / demand->items[part].value;
    return room;
}

int64_t timeline_vacant_supply(struct index *index, const struct supply_query *supply,
                               uint64_t *nodes)
{
    const void *summaries = plane_summaries(index, PLANE_NOW);
    int64_t total = 0;
    for (uint32_t number = 0; number < index->survey.node_blocks; number++) {
        const struct summary *summary = summary_at(&index->survey, summaries, number);
        uint64_t taken = summary->sealed | summary->occupied;
        uint64_t sites = supply->nodes[number];
        nodes[number] = 0;
        if (summary->next_end > supply->time)
            sites &= ~taken;
        const struct block *block = sites ? plane_block(index, PLANE_NOW, number) : NULL;
        for (; sites; sites &= sites - 1) {
            uint32_t slot = word_lowest(sites);
            if (taken & bitmap_bit(slot) && block->next_end[slot] > supply->time)
                continue;
            int64_t room = vacant_room(index, block, number * BLOCK_NODES + slot, supply);
            nodes[number] |= room ? bitmap_bit(slot) : 0;
            total = number_add(total, room);
        }
    }
    return total;
}

int64_t window_end(const struct window *window)
{
    return window->duration ? number_add(window->start, window->duration) : TIME_NEVER;
}

static struct span span_at(const struct stored_span *entry, int64_t now)
{
    struct span span = {.reserved = entry->reserved, .start = entry->start, .end = entry->end};
    if (span.reserved && span.start < now) {
        span.end = number_add(span.end, now - span.start);
        span.start = now;
    }
    return span;
}

struct spans timeline_spans(struct index *index, uint32_t position, int64_t now,
                            struct arena *arena)
{
    struct slice timeline = chunks_read(index->chunks, CHUNK_TIMELINE, position);
    struct spans spans = {0};
    for (const struct stored_span *entry = NULL; (entry = next_entry(timeline, entry));) {
        if (spans.count && spans.items[spans.count - 1].group == entry->group)
            continue;
        struct span span = span_at(entry, now);
        span.group = entry->group;
        if (entry->start == TIME_NONE)
            span.start = TIME_NONE;
        *LIST_PUSH(arena, &spans) = span;
    }
    return spans;
}

static int64_t next_end_on(struct index *index, uint32_t position, const struct window *window)
{
    struct slice timeline = chunks_read(index->chunks, CHUNK_TIMELINE, position);
    int64_t next = TIME_NEVER;
    for (const struct stored_span *entry = NULL; (entry = next_entry(timeline, entry));) {
        int64_t end = span_at(entry, window->now).end;
        if (end > window->start)
            next = number_min(next, end);
    }
    return next;
}

int64_t timeline_next_end(struct index *index, const struct window *window, const uint64_t *nodes)
{
    const void *summaries = plane_summaries(index, PLANE_NOW);
    int64_t next = TIME_NEVER;
    for (uint32_t number = 0; number < index->survey.blocks; number++) {
        uint64_t sites = nodes && number < index->survey.node_blocks ? nodes[number] : UINT64_MAX;
        if (!sites || summary_at(&index->survey, summaries, number)->next_end >= next)
            continue;
        const struct block *block = plane_block(index, PLANE_NOW, number);
        for (sites &= bitmap_range_word(0, 0, block->count); sites; sites &= sites - 1) {
            uint32_t slot = word_lowest(sites);
            if (block->next_end[slot] < next)
                next = number_min(next, next_end_on(index, number * BLOCK_NODES + slot, window));
        }
    }
    return next;
}

static bool step_precedes(const struct level_change *a, const struct level_change *b)
{
    return a->time != b->time ? a->time < b->time : a->sign > b->sign;
}

static void insert_steps(struct level_change *steps, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        struct level_change step = steps[i];
        uint32_t at = i;
        for (; at > 0 && step_precedes(&step, &steps[at - 1]); at--)
            steps[at] = steps[at - 1];
        steps[at] = step;
    }
}

/* Entries are by group, which is nearly by time. So a few are sorted one by one, and of two sorted
 * halves only the steps that overlap are merged. */
static void sort_steps(struct level_change *steps, uint32_t count, struct arena *arena)
{
    if (count <= FEW_STEPS) {
        insert_steps(steps, count);
        return;
    }
    uint32_t half = count / 2;
    sort_steps(steps, half, arena);
    sort_steps(steps + half, count - half, arena);
    uint32_t at = half;
    while (at > 0 && step_precedes(&steps[half], &steps[at - 1]))
        at--;
    if (at == half)
        return;
    const struct level_change *left = arena_copy(arena, steps + at, (half - at) * sizeof *steps);
    for (uint32_t right = half; at < right; at++)
        steps[at] = right < count && step_precedes(&steps[right], left) ? steps[right++] : *left++;
}

static void add_amounts(int64_t *free, const struct stored_span *entry, int sign)
{
    for (uint32_t i = 0; i < entry->part_count; i++)
        free[entry->parts[i].column] =
            number_add(free[entry->parts[i].column], sign * entry->parts[i].value);
}

/* Lowers `free` to the least that the steps ever leave of `level`. */
static void lower_to_trough(int64_t *free, int64_t *level, const struct level_changes *steps)
{
    LIST_EACH(step, steps) {
        add_amounts(level, step->entry, step->sign);
        for (uint32_t i = 0; i < step->entry->part_count; i++) {
            int64_t column = step->entry->parts[i].column;
            free[column] = number_min(free[column], level[column]);
        }
    }
}

static struct level_changes steps_in(struct slice timeline, const struct window *window,
                                     struct arena *arena)
{
    int64_t end = window_end(window);
    struct level_changes steps = {0};
    for (const struct stored_span *entry = NULL; (entry = next_entry(timeline, entry));) {
        struct span span = span_at(entry, window->now);
        bool over = span.end <= window->start;
        if (span.reserved ? over || span.start >= end : over && window->planned)
            continue;
        if (span.reserved)
            *LIST_PUSH(arena, &steps) =
                (struct level_change){number_max(span.start, window->start), -1, entry};
        if (span.end < end)
            *LIST_PUSH(arena, &steps) = (struct level_change){span.end, 1, entry};
    }
    return steps;
}

/* Amounts with no ids can be reserved one after another, so the peak counts, not the sum. */
static void reserve_amounts(struct standing *standing, struct slice timeline,
                            const struct window *window, uint32_t columns, struct arena *arena)
{
    struct arena_mark mark = arena_mark(arena);
    int64_t *level = arena_copy(arena, standing->free, columns * sizeof *level);
    struct level_changes steps = steps_in(timeline, window, arena);
    sort_steps(steps.items, steps.count, arena);
    lower_to_trough(standing->free, level, &steps);
    arena_rewind(arena, mark);
}

/* The same on a node with attached volumes, which are right only once all of a moment's steps are
 * taken. */
static void reserve_beside_volumes(struct standing *standing, struct index *index,
                                   uint32_t position, const struct window *window,
                                   struct arena *arena)
{
    struct arena_mark mark = arena_mark(arena);
    const struct attached_times *times = attached_times(index, position, window->now, arena);
    size_t size = index->survey.columns * sizeof *standing->free;
    int64_t *level = arena_copy(arena, standing->free, size);
    int64_t *corrected = arena_copy(arena, level, size);
    struct level_changes steps = {0};
    if (window->planned)
        attached_correct(times, window->start, false, standing->free);
    if (standing->reserved)
        steps = steps_in(chunks_read(index->chunks, CHUNK_TIMELINE, position), window, arena);
    sort_steps(steps.items, steps.count, arena);
    for (uint32_t i = 0; i < steps.count; i++) {
        const struct level_change *step = &steps.items[i];
        add_amounts(level, step->entry, step->sign);
        if (i + 1 < steps.count && step[1].time == step->time)
            continue;
        attached_correct(times, step->time, true, memcpy(corrected, level, size));
        for (uint32_t column = 0; column < index->survey.columns; column++)
            standing->free[column] = number_min(standing->free[column], corrected[column]);
    }
    arena_rewind(arena, mark);
}

static void count_free_units(struct standing *standing, const struct indexed_layout *indexed)
{
    const struct unit_runs *runs = &indexed->layout.runs;
    for (uint32_t i = 0; i < runs->count; i++)
        standing->free[indexed->columns[i]] = 0;
    for (uint32_t i = 0; i < runs->count; i++) {
        const struct unit_run *run = &runs->items[i];
        uint32_t taken =
            bitmap_count_range(standing->taken, run->first_bit, run->first_bit + run->count);
        standing->free[indexed->columns[i]] += (run->count - taken) * run->amount;
    }
}

/* Takes out the holds that a plan expects to be over by the window's start. */
static void release_ended(struct standing *standing, struct slice timeline,
                          const struct window *window, const struct block *block, uint32_t slot)
{
    uint32_t occupants = block->occupants[slot];
    uint32_t seals = block->seals[slot];
    const struct stored_span *entry = NULL;
    while (window->planned && (entry = next_entry(timeline, entry))) {
        if (entry->reserved || entry->end > window->start)
            continue;
        add_amounts(standing->free, entry, 1);
        for (uint32_t word = 0; word < entry->words; word++)
            standing->taken[word] &= ~entry_taken(entry)[word];
        occupants -= entry->occupants;
        seals -= entry->exclusive;
    }
    standing->occupied = occupants > 0;
    standing->sealed = seals > 0;
}

static void add_reservations(struct standing *standing, struct slice timeline,
                             const struct window *window)
{
    int64_t end = window_end(window);
    for (const struct stored_span *entry = NULL; (entry = next_entry(timeline, entry));) {
        struct span span = span_at(entry, window->now);
        if (!span.reserved || span.end <= window->start || span.start >= end)
            continue;
        for (uint32_t word = 0; word < entry->words; word++)
            standing->taken[word] |= entry_taken(entry)[word];
        standing->reserved = true;
        standing->occupied = true;
        standing->sealed |= entry->exclusive;
    }
}

static struct standing *standing_by_plane(const struct survey *survey, const struct block *block,
                                          uint32_t slot, struct arena *arena)
{
    struct standing *standing = ARENA_NEW(arena, struct standing, 1);
    standing->free = ARENA_NEW(arena, int64_t, survey->columns);
    standing->taken =
        arena_copy(arena, block_taken(survey, block, slot), block->words * sizeof(uint64_t));
    for (uint32_t column = 0; column < survey->columns; column++)
        standing->free[column] = block->free[column * BLOCK_NODES + slot];
    return standing;
}

struct standing *timeline_standing(struct index *index, uint32_t position,
                                   const struct window *window, struct arena *arena)
{
    const struct survey *survey = &index->survey;
    const struct block *block = plane_block(index, PLANE_NOW, position / BLOCK_NODES);
    const struct indexed_layout *layout = index_indexed_layout(index, position);
    struct slice timeline = chunks_read(index->chunks, CHUNK_TIMELINE, position);
    uint32_t slot = position % BLOCK_NODES;
    struct standing *standing = standing_by_plane(survey, block, slot, arena);
    release_ended(standing, timeline, window, block, slot);
    if (!window->ignore_reservations)
        add_reservations(standing, timeline, window);
    if (layout)
        count_free_units(standing, layout);
    else if (attached_any(index, position))
        reserve_beside_volumes(standing, index, position, window, arena);
    else if (standing->reserved)
        reserve_amounts(standing, timeline, window, survey->columns, arena);
    return standing;
}

static struct level_changes all_steps(struct slice timeline, const struct window *window,
                                      struct arena *arena)
{
    struct level_changes steps = {
        .items = ARENA_NEW(arena, struct level_change, 2 * (timeline.size / entry_size(0, 0)))};
    for (const struct stored_span *entry = NULL; (entry = next_entry(timeline, entry));) {
        struct span span = span_at(entry, window->now);
        if (span.reserved && (window->ignore_reservations || span.start >= span.end))
            continue;
        if (span.reserved)
            steps.items[steps.count++] = (struct level_change){span.start, -1, entry};
        if (span.end != TIME_NEVER)
            steps.items[steps.count++] = (struct level_change){span.end, 1, entry};
    }
    sort_steps(steps.items, steps.count, arena);
    return steps;
}

/* Of two entries that overlap, the first to end frees their units. So room can only run high. */
static void take_step(struct standing *standing, const struct level_change *step, bool has_layout)
{
    const struct stored_span *entry = step->entry;
    if (!has_layout || !entry->reserved)
        add_amounts(standing->free, entry, step->sign);
    for (uint32_t word = 0; word < entry->words; word++)
        standing->taken[word] = step->sign > 0 ? standing->taken[word] & ~entry_taken(entry)[word]
                                               : standing->taken[word] | entry_taken(entry)[word];
}

struct room_steps timeline_rooms(struct index *index, uint32_t position,
                                 const struct window *window, const struct demand *demand,
                                 struct arena *arena)
{
    const struct block *block = plane_block(index, PLANE_NOW, position / BLOCK_NODES);
    const struct indexed_layout *layout = index_indexed_layout(index, position);
    uint32_t slot = position % BLOCK_NODES;
    struct standing *standing = standing_by_plane(&index->survey, block, slot, arena);
    struct level_changes steps =
        all_steps(chunks_read(index->chunks, CHUNK_TIMELINE, position), window, arena);
    struct room_steps rooms = {.items = ARENA_NEW(arena, struct room_step, steps.count + 1)};
    int64_t occupants = block->occupants[slot];
    int64_t seals = block->seals[slot];
    int64_t time = INT64_MIN;
    const struct attached_times *volumes =
        index->limits_attachments ? attached_times(index, position, window->now, arena) : NULL;
    for (uint32_t next = 0;;) {
        standing->occupied = occupants > 0;
        standing->sealed = seals > 0;
        if (layout && !standing->sealed && !(demand->vacant && standing->occupied))
            count_free_units(standing, layout);
        struct standing corrected = *standing;
        if (volumes) {
            corrected.free =
                arena_copy(arena, standing->free, index->survey.columns * sizeof *standing->free);
            attached_correct(volumes, time, !window->ignore_reservations, corrected.free);
        }
        rooms.items[rooms.count++] =
            (struct room_step){time, (int32_t)standing_room(&corrected, demand, INT32_MAX)};
        if (next == steps.count)
            return rooms;
        for (time = steps.items[next].time; next < steps.count && steps.items[next].time == time;
             next++) {
            const struct level_change *step = &steps.items[next];
            take_step(standing, step, layout != NULL);
            occupants -= step->sign * (int64_t)(step->entry->reserved ? 1 : step->entry->occupants);
            seals -= step->sign * (int64_t)step->entry->exclusive;
        }
    }
}

static bool same_entry(const struct stored_span *a, const struct stored_span *b)
{
    size_t skipped = offsetof(struct stored_span, occupants);
    return a->start == b->start && a->end == b->end && a->part_count == b->part_count &&
           a->words == b->words &&
           memcmp((const char *)a + skipped, (const char *)b + skipped,
                  entry_size(a->part_count, a->words) - skipped) == 0;
}

bool timeline_alike(struct index *index, const struct block *block, uint32_t position,
                    uint32_t other_slot)
{
    const struct survey *survey = &index->survey;
    uint32_t slot = position % BLOCK_NODES;
    uint32_t other = position - slot + other_slot;
    if (block->next_end[slot] != block->next_end[other_slot] ||
        block->occupants[slot] != block->occupants[other_slot] ||
        block->seals[slot] != block->seals[other_slot] ||
        index_site(index, position)->layout != index_site(index, other)->layout ||
        memcmp(block_taken(survey, block, slot), block_taken(survey, block, other_slot),
               block->words * sizeof(uint64_t)) != 0 ||
        attached_any(index, position) || attached_any(index, other))
        return false;
    for (uint32_t at = 0; at < survey->columns * BLOCK_NODES; at += BLOCK_NODES)
        if (block->free[at + slot] != block->free[at + other_slot])
            return false;
    struct slice first = chunks_read(index->chunks, CHUNK_TIMELINE, position);
    struct slice second = chunks_read(index->chunks, CHUNK_TIMELINE, other);
    bool alike = first.size == second.size;
    for (const struct stored_span *a = NULL, *b = NULL; alike && (a = next_entry(first, a));) {
        b = next_entry(second, b);
        alike = same_entry(a, b);
    }
    return alike;
}

int64_t standing_room(const struct standing *standing, const struct demand *demand, int64_t most)
{
    if (standing->sealed || (demand->vacant && standing->occupied))
        return 0;
    LIST_EACH(part, demand)
        most = number_min(most, number_max(standing->free[part->column], 0) / part->value);
    return most;
}
