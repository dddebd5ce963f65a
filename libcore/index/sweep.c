/* Counting the gaps that a window fits in, as its start moves on.
 *
 * A gap counts from its start until the window would outlast it. Each block gives its gaps in order
 * of start, so the sweep merges the blocks, and reads none before its first gap could begin.
 */
#include "index/gap_cache.h"

/* The next thing that a block, or a gap that counts, does to the total. */
struct sweep_event {
    int64_t time;
    uint32_t block;
    const struct gap_layer *layer; /* NULL for a block that has not been read */
    uint64_t sites;                /* of the layer, those that it is about */
};

struct sweep_events {
    LIST_OF(struct sweep_event); /* a heap, by time */
};

struct sweep {
    struct index *index;
    struct arena *arena;
    struct demand_gaps *gaps;
    struct supply_query supply;
    int64_t enough;
    int64_t now;
    int64_t duration; /* TIME_NEVER for no limit */
    int64_t latest;
    int64_t time;
    int64_t total;
    struct sweep_events rises; /* one for each block */
    struct sweep_events falls;
    uint64_t *nodes;
    const uint64_t *own; /* where a gap that outlasts `latest` is taken to have no end; or NULL */
};

static void push(struct sweep_events *heap, struct arena *arena, struct sweep_event event)
{
    (void)LIST_PUSH(arena, heap);
    uint32_t at = heap->count - 1;
    for (; at > 0 && event.time < heap->items[(at - 1) / 2].time; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = event;
}

static struct sweep_event pop(struct sweep_events *heap)
{
    struct sweep_event *items = heap->items;
    struct sweep_event first = items[0];
    uint32_t count = --heap->count;
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && items[child + 1].time < items[child].time;
        if (items[child].time >= items[count].time)
            break;
        items[at] = items[child];
        at = child;
    }
    items[at] = items[count];
    return first;
}

static int64_t first_time(const struct sweep_events *heap)
{
    return heap->count ? heap->items[0].time : TIME_NEVER;
}

/* The first start that is too late for it. */
static int64_t closing_of(const struct sweep *sweep, const struct gap_layer *layer)
{
    if (layer->end == TIME_NEVER)
        return TIME_NEVER;
    return sweep->duration == TIME_NEVER ? INT64_MIN : layer->end - sweep->duration + 1;
}

static int64_t room_of(const struct sweep *sweep, struct sweep_event event)
{
    int64_t height = number_min(event.layer->top, sweep->supply.per_node) - event.layer->floor;
    return height * word_count(event.sites & sweep->supply.nodes[event.block]);
}

static uint64_t endless_sites(const struct sweep *sweep, uint32_t block,
                              const struct gap_layer *layer)
{
    return sweep->own && layer->end > sweep->latest ? layer->sites & sweep->own[block] : 0;
}

/* Of a block's gaps from `layer` on, the first that will ever count. */
static void expect_rise(struct sweep *sweep, uint32_t block, const struct gap_layer *layer)
{
    const struct block_gaps *known = &sweep->gaps->blocks[block];
    if (known->count == 0)
        return;
    for (; layer < known->items + known->count && layer->start <= sweep->latest; layer++) {
        uint64_t sites = closing_of(sweep, layer) > number_max(layer->start, sweep->time)
                             ? layer->sites
                             : endless_sites(sweep, block, layer);
        if (layer->floor < sweep->supply.per_node && sites & sweep->supply.nodes[block]) {
            push(&sweep->rises, sweep->arena,
                 (struct sweep_event){layer->start, block, layer, layer->sites});
            return;
        }
    }
}

/* By the summary alone. */
static int64_t first_hope(const struct sweep *sweep, const struct summary *summary, uint64_t sites)
{
    return summary_hopeful(summary, sites, sweep->supply.demand) ? sweep->time : summary->next_end;
}

static struct sweep *open_beside(struct index *index, const struct window *window, int64_t latest,
                                 const struct supply_query *supply, int64_t enough,
                                 const uint64_t *own, struct arena *arena)
{
    struct sweep *sweep = ARENA_NEW(arena, struct sweep, 1);
    *sweep = (struct sweep){
        .index = index,
        .arena = arena,
        .gaps = gaps_of(index, supply->demand, window->ignore_reservations),
        .supply = *supply,
        .enough = enough,
        .now = window->now,
        .duration = window->duration ? window->duration : TIME_NEVER,
        .latest = number_min(latest, TIME_NEVER - 1),
        .time = window->start,
        .nodes = ARENA_NEW(arena, uint64_t, index->survey.node_blocks),
        .own = own,
    };
    const void *summaries = plane_summaries(index, PLANE_NOW);
    for (uint32_t block = 0; block < index->survey.node_blocks; block++) {
        uint64_t sites = supply->nodes[block];
        int64_t hope = sites
                           ? first_hope(sweep, summary_at(&index->survey, summaries, block), sites)
                           : TIME_NEVER;
        if (hope > sweep->latest)
            continue;
        if (gaps_are_current(index, sweep->gaps, block, sweep->now))
            expect_rise(sweep, block, sweep->gaps->blocks[block].items);
        else
            push(&sweep->rises, arena, (struct sweep_event){hope, block, NULL, 0});
    }
    return sweep;
}

struct sweep *sweep_open(struct index *index, const struct window *window, int64_t latest,
                         const struct supply_query *supply, int64_t enough, struct arena *arena)
{
    return open_beside(index, window, latest, supply, enough, NULL, arena);
}

static void rise(struct sweep *sweep)
{
    struct sweep_event event = pop(&sweep->rises);
    if (!event.layer) {
        const struct block_gaps *known =
            gaps_refresh(sweep->index, sweep->gaps, event.block, sweep->now, sweep->arena);
        expect_rise(sweep, event.block, known->items);
        return;
    }
    if (sweep->own) {
        event.sites = endless_sites(sweep, event.block, event.layer);
        sweep->total += room_of(sweep, event);
        event.sites ^= event.layer->sites;
    }
    event.time = closing_of(sweep, event.layer);
    if (event.time > sweep->time) {
        sweep->total += room_of(sweep, event);
        /* A node's higher layers lie within its lowest, of which it has one at a time. */
        if (event.layer->floor == 0)
            sweep->nodes[event.block] |= event.layer->sites;
        if (event.time <= sweep->latest)
            push(&sweep->falls, sweep->arena, event);
    }
    expect_rise(sweep, event.block, event.layer + 1);
}

static void move_to(struct sweep *sweep, int64_t time)
{
    sweep->time = number_max(sweep->time, time);
    while (sweep->falls.count && first_time(&sweep->falls) <= sweep->time) {
        struct sweep_event event = pop(&sweep->falls);
        sweep->total -= room_of(sweep, event);
        if (event.layer->floor == 0)
            sweep->nodes[event.block] &= ~event.layer->sites;
    }
}

int64_t sweep_first(struct sweep *sweep, int64_t time)
{
    move_to(sweep, time);
    while (sweep->total < sweep->enough && sweep->rises.count) {
        move_to(sweep, first_time(&sweep->rises));
        rise(sweep);
    }
    return sweep->total >= sweep->enough && sweep->time <= sweep->latest ? sweep->time : TIME_NEVER;
}

bool sweep_finds_earlier(struct index *index, const struct window *window, int64_t latest,
                         const struct supply_query *supply, int64_t enough, const uint64_t *own,
                         struct arena *arena)
{
    gaps_tidy(index);
    struct sweep *sweep = open_beside(index, window, latest, supply, enough, own, arena);
    return sweep_first(sweep, window->start) != TIME_NEVER;
}

int64_t sweep_next_rise(struct sweep *sweep, int64_t time)
{
    move_to(sweep, time);
    while (sweep->rises.count && first_time(&sweep->rises) <= time)
        rise(sweep);
    return first_time(&sweep->rises);
}

const uint64_t *sweep_nodes(struct sweep *sweep)
{
    size_t size = sweep->index->survey.node_blocks * sizeof *sweep->nodes;
    uint64_t *nodes = arena_copy(sweep->arena, sweep->nodes, size);
    LIST_EACH(event, &sweep->rises) {
        const struct block_gaps *known = &sweep->gaps->blocks[event->block];
        if (event->time > sweep->time)
            continue;
        if (!event->layer)
            nodes[event->block] = UINT64_MAX;
        for (const struct gap_layer *layer = event->layer;
             layer && layer < known->items + known->count && layer->start <= sweep->time; layer++)
            nodes[event->block] |= closing_of(sweep, layer) > sweep->time ? layer->sites : 0;
    }
    return nodes;
}

static int longest_first(const void *left, const void *right)
{
    return NUMBER_ORDER(((const struct lease *)right)->end, ((const struct lease *)left)->end);
}

struct leases sweep_leases(struct index *index, int64_t now, const struct supply_query *supply,
                           struct arena *arena)
{
    struct window window = {.now = now, .start = now, .duration = 1};
    struct leases leases = {0};
    gaps_tidy(index);
    struct sweep *sweep = sweep_open(index, &window, now, supply, INT64_MAX, arena);
    while (sweep->rises.count) {
        struct sweep_event next = sweep->rises.items[0];
        if (next.layer)
            *LIST_PUSH(arena, &leases) = (struct lease){next.layer->end, room_of(sweep, next)};
        rise(sweep);
    }
    LIST_SORT(&leases, longest_first);
    uint32_t count = 0;
    int64_t room = 0;
    LIST_EACH(lease, &leases) {
        room = number_add(room, lease->room);
        count += count == 0 || leases.items[count - 1].end != lease->end;
        leases.items[count - 1] = (struct lease){lease->end, room};
    }
    leases.count = count;
    return leases;
}

int64_t leases_until(const struct leases *leases, int64_t end)
{
    uint32_t lasting = 0;
    for (uint32_t high = leases->count; lasting < high;) {
        uint32_t middle = lasting + (high - lasting) / 2;
        if (leases->items[middle].end >= end)
            lasting = middle + 1;
        else
            high = middle;
    }
    return lasting ? leases->items[lasting - 1].room : 0;
}
