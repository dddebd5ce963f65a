/* The earliest start of a request.
 *
 * Room only appears when a hold ends, so the search walks the ends in order,
 * opening a block only when its first end comes up. It keeps a running count
 * for each of the request's needs, and places only when all are met. Counts
 * may run high, since a reservation that enters the window is not an event;
 * that costs a failed placement and never a missed start.
 */
#include "match/match.h"

/* Sorts a block after the sites of the same time, so that no more blocks open than needed. */
#define WHOLE_BLOCK (UINT32_C(1) << 31)

struct end_event {
    int64_t time;
    uint32_t where; /* a position, or WHOLE_BLOCK and a block */
    int64_t *rooms; /* the site's last count for each need; NULL before its first event */
};

struct start_search {
    struct matcher *matcher;
    struct index *index;
    struct view *view; /* of `first` */
    uint32_t nodes;
    struct arena *arena;
    struct window first;
    struct window window;
    int64_t latest;
    struct needs needs;
    bool leaps;      /* a site is of no use until it has room for one of the needs */
    bool only_gains; /* no end can take a peer from it */
    int64_t *totals;
    struct heap heap;
};

static bool precedes(const void *left, const void *right)
{
    const struct end_event *a = left;
    const struct end_event *b = right;
    return a->time != b->time ? a->time < b->time : a->where < b->where;
}

static void expect(struct start_search *search, int64_t time, uint32_t where)
{
    if (time == TIME_NEVER)
        return;
    struct end_event *moment = ARENA_NEW(search->arena, struct end_event, 1);
    *moment = (struct end_event){time, where, NULL};
    heap_push(&search->heap, search->arena, moment);
}

static int64_t next_time(const struct start_search *search)
{
    const struct end_event *moment = heap_first(&search->heap);
    return moment ? moment->time : TIME_NEVER;
}

static int64_t most_per_node(const struct need *need)
{
    return number_min(need->per_node, need->count);
}

/* A timeline knows nothing of windows, so the nodes that are set aside must not be counted. */
static void leave_out_closed(struct start_search *search)
{
    const uint64_t *closed = windows_closed(search->index, &search->first, search->arena);
    uint32_t words = bitmap_words(search->nodes);
    if (!closed)
        return;
    LIST_EACH(need, &search->needs) {
        uint64_t *open = arena_copy(search->arena, need->nodes, words * sizeof *open);
        bitmap_remove(open, closed, words);
        need->nodes = open;
    }
}

static void count_first_rooms(struct start_search *search)
{
    search->totals = ARENA_NEW(search->arena, int64_t, search->needs.count);
    for (uint32_t i = 0; i < search->needs.count; i++) {
        const struct need *need = &search->needs.items[i];
        int64_t most = most_per_node(need);
        for (uint32_t block = 0; block < bitmap_words(search->nodes); block++) {
            uint64_t sites = view_fits(search->view, block, need->nodes[block], &need->demand);
            if (most == 1)
                search->totals[i] += word_count(sites);
            for (; most > 1 && sites; sites &= sites - 1)
                search->totals[i] =
                    number_add(search->totals[i],
                               view_room(search->view, block * BLOCK_NODES + word_lowest(sites),
                                         &need->demand, most));
        }
    }
}

/* Fills `rooms` for the site in the window, and gives the site's next end. */
static int64_t measure(struct start_search *search, uint32_t position, const struct window *window,
                       int64_t *rooms)
{
    struct arena_mark mark = arena_mark(search->arena);
    const struct standing *standing =
        timeline_standing(search->index, position, window, search->arena);
    for (uint32_t i = 0; i < search->needs.count; i++) {
        const struct need *need = &search->needs.items[i];
        bool counts = position < search->nodes && bitmap_test(need->nodes, position);
        rooms[i] = counts ? standing_room(standing, &need->demand, most_per_node(need)) : 0;
    }
    int64_t next_end = standing->next_end;
    arena_rewind(search->arena, mark);
    return next_end;
}

static void add_rooms(struct start_search *search, const int64_t *rooms, int sign)
{
    for (uint32_t i = 0; i < search->needs.count; i++)
        search->totals[i] = number_add(search->totals[i], sign * rooms[i]);
}

/* Behind a long queue, a site has room at few of its many ends. */
static int64_t next_opening(struct start_search *search, uint32_t position,
                            const struct window *window)
{
    int64_t opening = TIME_NEVER;
    LIST_EACH(need, &search->needs)
        if (bitmap_test(need->nodes, position))
            opening =
                number_min(opening, timeline_opening(search->index, position, window,
                                                     search->latest, &need->demand, search->arena));
    return opening;
}

static bool has_room(const struct start_search *search, const int64_t *rooms)
{
    for (uint32_t i = 0; i < search->needs.count; i++)
        if (rooms[i] > 0)
            return true;
    return false;
}

/* Puts off a site that has had no room so far until it has some. False if it has some now. */
static bool leap(struct start_search *search, struct end_event *moment)
{
    if (!search->leaps || (moment->rooms && has_room(search, moment->rooms)))
        return false;
    int64_t opening =
        next_opening(search, moment->where, moment->rooms ? &search->window : &search->first);
    if (opening <= search->window.start)
        return false;
    if (!moment->rooms)
        moment->rooms = ARENA_NEW(search->arena, int64_t, search->needs.count);
    moment->time = opening;
    if (opening != TIME_NEVER)
        heap_push(&search->heap, search->arena, moment);
    return true;
}

static void take_event(struct start_search *search)
{
    struct end_event *moment = heap_pop(&search->heap);
    if (moment->where & WHOLE_BLOCK) {
        uint32_t number = moment->where & ~WHOLE_BLOCK;
        const int64_t *ends = view_ends(search->view, number);
        for (uint32_t slot = 0; slot < BLOCK_NODES; slot++)
            expect(search, ends[slot], number * BLOCK_NODES + slot);
        return;
    }
    if (leap(search, moment))
        return;
    if (!moment->rooms) {
        moment->rooms = ARENA_NEW(search->arena, int64_t, search->needs.count);
        measure(search, moment->where, &search->first, moment->rooms);
    }
    add_rooms(search, moment->rooms, -1);
    moment->time = measure(search, moment->where, &search->window, moment->rooms);
    add_rooms(search, moment->rooms, 1);
    if (moment->time != TIME_NEVER)
        heap_push(&search->heap, search->arena, moment);
}

static bool needs_met(const struct start_search *search)
{
    for (uint32_t i = 0; i < search->needs.count; i++)
        if (search->totals[i] < search->needs.items[i].count)
            return false;
    return true;
}

static bool fits_after_every_end(struct start_search *search)
{
    struct window last = search->first;
    last.start = TIME_NEVER - 1;
    last.ignore_windows = true;
    return matcher_fits(search->matcher, &last) == FIT_YES;
}

static int64_t walk_ends(struct start_search *search, int64_t latest, struct holds *holds)
{
    int64_t tried = search->first.start;
    /* An undecided placement is slow, so each one doubles the moments passed over next. */
    uint64_t stride = 0;
    uint64_t to_pass = 0;
    while (search->heap.count && next_time(search) <= latest) {
        search->window.start = number_max(search->window.start, next_time(search));
        take_event(search);
        if (search->window.start == tried || !needs_met(search))
            continue;
        bool first_try = tried == search->first.start;
        tried = search->window.start;
        if (to_pass > 0 && search->heap.count) {
            to_pass--;
            continue;
        }
        enum fit fit = matcher_place(search->matcher, &search->window, holds);
        if (fit == FIT_YES)
            return tried;
        if (first_try && search->only_gains && !fits_after_every_end(search))
            break;
        if (fit == FIT_UNKNOWN)
            to_pass = stride = stride * 2 + 1;
    }
    return TIME_NONE;
}

/* A wide request would open most blocks anyway, and counting them is cheaper than their events. */
static int64_t first_with_supply(const struct start_search *search)
{
    int64_t start = search->first.start;
    int64_t wide = number_max(index_survey(search->index)->nodes / 8, BLOCK_NODES);
    LIST_EACH(need, &search->needs) {
        struct supply_query supply = need_supply(need, start);
        if (need->count >= wide && start != TIME_NEVER)
            start = supply_first_time(search->index, &supply, need->count, search->arena);
    }
    return start;
}

/* No window for which nodes are set aside may end after the start and by `latest`. */
static int64_t search_until(struct matcher *matcher, const struct window *window, int64_t latest,
                            struct holds *holds)
{
    struct start_search search = {
        .matcher = matcher,
        .index = matcher->scope.index,
        .arena = matcher->scope.arena,
        .first = *window,
        .latest = latest,
        .heap.precedes = precedes,
    };
    search.first.planned = true;
    search.needs = matcher_needs(matcher);
    search.first.start = first_with_supply(&search);
    if (search.first.start == TIME_NEVER || search.first.start > number_max(latest, window->start))
        return TIME_NONE;
    search.window = search.first;
    if (matcher_place(matcher, &search.first, holds) == FIT_YES)
        return search.first.start;
    const struct survey *survey = index_survey(search.index);
    search.nodes = survey->nodes;
    search.view = view_open(search.index, &search.first, search.arena);
    for (uint32_t block = 0; block < survey->blocks; block++)
        expect(&search, view_first_end(search.view, block), WHOLE_BLOCK | block);
    if (search.heap.count == 0 || next_time(&search) > latest)
        return TIME_NONE;
    search.only_gains = !matcher->counts_peers;
    search.leaps = !matcher_heeds_pods(matcher) && !survey->can.has_units &&
                   !window->ignore_reservations && search.needs.count > 0 &&
                   search.needs.count == matcher->roles;
    leave_out_closed(&search);
    count_first_rooms(&search);
    return walk_ends(&search, latest, holds);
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
