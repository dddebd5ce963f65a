/* The earliest start of a request.
 *
 * Room only appears when a hold ends. A sweep over the index's gaps finds the first start at which
 * all of the request's needs are met, and only then is a placer asked, about the nodes that the
 * sweeps have left. If that fails, the search goes on from the next end that could matter.
 */
#include "match/match.h"

/* After so many placements have failed, it is worth asking whether any could succeed. */
enum { FAILURES_BEFORE_DOUBT = 3 };

struct start_search {
    struct matcher *matcher;
    struct index *index;
    struct arena *arena;
    struct window window;
    int64_t latest;
    struct needs needs;
    struct sweep **sweeps; /* these two by need */
    struct room_hint *hints;
};

/* Gaps know nothing of windows, so the nodes that are set aside must not be counted. */
static void open_sweeps(struct start_search *search)
{
    const uint64_t *closed = windows_closed(search->index, &search->window, search->arena);
    uint32_t words = index_survey(search->index)->node_blocks;
    search->sweeps = ARENA_NEW(search->arena, struct sweep *, search->needs.count);
    search->hints = ARENA_NEW(search->arena, struct room_hint, search->needs.count);
    gaps_tidy(search->index);
    for (uint32_t i = 0; i < search->needs.count; i++) {
        const struct need *need = &search->needs.items[i];
        struct supply_query supply = need_supply(need, TIME_NONE);
        if (closed) {
            uint64_t *open = arena_copy(search->arena, need->nodes, words * sizeof *open);
            bitmap_remove(open, closed, words);
            supply.nodes = open;
        }
        search->sweeps[i] = sweep_open(search->index, &search->window, search->latest, &supply,
                                       need->count, search->arena);
        search->hints[i] = (struct room_hint){&need->demand, need->nodes, NULL};
    }
    search->window.hints = search->hints;
    search->window.hint_count = search->needs.count;
}

/* Moves the window to the first start from `time` on at which every need is met. */
static bool meet_needs(struct start_search *search, int64_t time)
{
    uint32_t count = search->needs.count;
    for (uint32_t i = 0, met = 0; met < count && time != TIME_NEVER; i = (i + 1) % count) {
        int64_t first = sweep_first(search->sweeps[i], time);
        met = first == time ? met + 1 : 1;
        time = first;
    }
    if (time == TIME_NEVER || time > search->latest)
        return false;
    search->window.start = time;
    for (uint32_t i = 0; i < count; i++)
        search->hints[i].with_room = sweep_nodes(search->sweeps[i]);
    return true;
}

/* Where nothing matters but the room for its needs, neither does an end on a node that has none. */
static int64_t next_chance(struct start_search *search)
{
    if (!matcher_needs_tell_all(search->matcher))
        return timeline_next_end(search->index, &search->window, NULL);
    uint32_t words = index_survey(search->index)->node_blocks;
    uint64_t *with_room = filter_no_node(search->index, search->arena);
    int64_t next = TIME_NEVER;
    for (uint32_t i = 0; i < search->needs.count; i++) {
        next = number_min(next, sweep_next_rise(search->sweeps[i], search->window.start));
        bitmap_add(with_room, sweep_nodes(search->sweeps[i]), words);
    }
    return number_min(next, timeline_next_end(search->index, &search->window, with_room));
}

static bool fits_after_every_end(const struct start_search *search)
{
    struct window last = search->window;
    last.start = TIME_NEVER - 1;
    last.ignore_windows = last.ignore_reservations = true;
    last.hint_count = 0;
    return matcher_fits(search->matcher, &last) != FIT_NO;
}

static int64_t walk_chances(struct start_search *search, struct holds *holds)
{
    /* An undecided placement is slow, so each one doubles the chances passed over next. */
    uint64_t stride = 0;
    uint64_t to_pass = 0;
    uint32_t failures = 0;
    for (int64_t time = search->window.start; meet_needs(search, time);) {
        if (to_pass > 0 && (time = next_chance(search)) != TIME_NEVER) {
            to_pass--;
            continue;
        }
        enum fit fit = matcher_place(search->matcher, &search->window, holds);
        if (fit == FIT_YES)
            return search->window.start;
        /* An end may take a peer from it, so then the last moment need not be the best. */
        if (++failures == FAILURES_BEFORE_DOUBT && !search->matcher->counts_peers &&
            !fits_after_every_end(search))
            break;
        if (fit == FIT_UNKNOWN && failures > 1)
            to_pass = stride = stride * 2 + 1;
        time = next_chance(search);
    }
    return TIME_NONE;
}

/* No window for which nodes are set aside may end after the start and by `latest`. */
static int64_t search_until(struct matcher *matcher, const struct window *window, int64_t latest,
                            struct holds *holds)
{
    struct start_search search = {
        .matcher = matcher,
        .index = matcher->scope.index,
        .arena = matcher->scope.arena,
        .window = *window,
        .latest = number_max(latest, window->start),
        .needs = matcher_needs(matcher),
    };
    search.window.planned = true;
    open_sweeps(&search);
    return walk_chances(&search, holds);
}

int64_t matcher_earliest(struct matcher *matcher, const struct window *window, int64_t latest,
                         struct holds *holds)
{
    for (struct window from = *window;;) {
        int64_t opening = windows_next_opening(matcher->scope.index, &from);
        bool is_last = opening == TIME_NEVER || opening > latest;
        int64_t start = search_until(matcher, &from, is_last ? latest : opening - 1, holds);
        if (start != TIME_NONE || is_last)
            return start;
        from.start = opening;
    }
}
