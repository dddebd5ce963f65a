#include "index/headcount.h"

#include "index/bytes.h"
#include "index/devices.h"

/* Marks a position under which the census counts reserved members. */
#define RESERVED_THERE (UINT32_C(1) << 31)

/* Its items are breeds. */
static uint64_t share_key(const struct span *span, uint32_t position)
{
    const uint64_t words[] = {span->group, position, span->reserved};
    return hash_bytes(words, sizeof words, 0);
}

void headcount_add(struct index *index, const struct traits *traits, uint32_t position,
                   int64_t count, const struct span *span)
{
    census_count(index, traits, span->reserved ? position | RESERVED_THERE : position, count);
    if (traits->device_claims.count > 0)
        devices_count(index, traits, position, count);
    if (span->group)
        census_add(index, share_key(span, position), traits->hash, count);
}

static int64_t share_of(struct index *index, const struct span *span, uint32_t position,
                        uint64_t breed)
{
    return tally_count(index->chunks, share_key(span, position), breed);
}

static int64_t gone_by_start(const struct census_query *query, uint64_t breed, uint32_t position,
                             const struct window *window)
{
    const struct block *block = plane_block(query->index, PLANE_NOW, position / BLOCK_NODES);
    if (block->next_end[position % BLOCK_NODES] > window->start)
        return 0;
    int64_t gone = 0;
    struct spans spans = timeline_spans(query->index, position, window->now, query->arena);
    LIST_EACH(span, &spans)
        if (!span->reserved && span->end <= window->start)
            gone += share_of(query->index, span, position, breed);
    return gone;
}

/* Only a plan can count on a reservation. */
static bool comes_first(const struct span *span, const struct window *window)
{
    if (!window->planned || span->start == TIME_NONE)
        return false;
    return span->start != window->start ? span->start < window->start
                                        : !window->group || span->group < window->group;
}

static void add_reserved(const struct census_query *query, uint64_t breed,
                         const struct window *window, struct headcount *headcount)
{
    struct spans spans =
        timeline_spans(query->index, headcount->position, window->now, query->arena);
    LIST_EACH(span, &spans) {
        if (!span->reserved || span->group == window->group || span->end <= window->start ||
            span->start >= window_end(window))
            continue;
        int64_t count = share_of(query->index, span, headcount->position, breed);
        if (comes_first(span, window))
            headcount->there += count;
        else if (!window->kept)
            headcount->later += count;
    }
}

/* Adds one of the census's entries for the breed. */
static void add_home(const struct census_query *query, struct tally_entry home,
                     const struct window *window, struct headcount *headcount)
{
    bool timed = window->plane == PLANE_NOW;
    struct arena_mark mark = arena_mark(query->arena);
    if (!(home.item & RESERVED_THERE)) {
        headcount->there += home.count;
        if (timed && window->planned)
            headcount->there -= gone_by_start(query, home.key, headcount->position, window);
    } else if (timed && !window->ignore_reservations) {
        add_reserved(query, home.key, window, headcount);
    }
    arena_rewind(query->arena, mark);
}

struct headcounts headcounts_of(const struct census_query *query, uint64_t breed,
                                const struct window *window)
{
    struct tally_entries homes = {0};
    census_nodes(query, breed, &homes);
    struct headcounts headcounts = {ARENA_NEW(query->arena, struct headcount, homes.count), 0, 0};
    LIST_EACH(home, &homes) {
        struct headcount headcount = {.position = (uint32_t)home->item & ~RESERVED_THERE};
        add_home(query, *home, window, &headcount);
        if (headcount.there + headcount.later > 0)
            headcounts.items[headcounts.count++] = headcount;
    }
    return headcounts;
}

struct headcount headcount_on(const struct census_query *query, uint64_t breed, uint32_t position,
                              const struct window *window)
{
    struct headcount headcount = {.position = position};
    const uint32_t items[] = {position, position | RESERVED_THERE};
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        int64_t count = tally_count(query->index->chunks, breed, items[i]);
        if (count)
            add_home(query, (struct tally_entry){breed, items[i], count}, window, &headcount);
    }
    return headcount;
}
