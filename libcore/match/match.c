#include "match/match.h"

#include "match/gang/gang.h"
#include "match/nest/nest.h"

struct matcher *matcher_prepare(const struct scope *scope, const struct request *request,
                                struct strings *unchecked, struct error *error)
{
    struct matcher *matcher = ARENA_NEW(scope->arena, struct matcher, 1);
    matcher->scope = *scope;
    if (request->shapes.count && index_survey(scope->index)->can.has_units) {
        matcher->nest = nest_prepare(&matcher->scope, request, unchecked, error);
        return matcher->nest ? matcher : NULL;
    }
    if (request->shapes.count) {
        struct request lowered = lower_shapes(request, scope->arena, unchecked);
        request = arena_copy(scope->arena, &lowered, sizeof lowered);
    }
    matcher->counts_peers = request_counts_peers(request);
    matcher->gang = gang_prepare(&matcher->scope, request, unchecked, error);
    return matcher->gang ? matcher : NULL;
}

struct matcher *matcher_prepare_quietly(const struct scope *scope, const struct request *request)
{
    struct error error;
    return matcher_prepare(scope, request, &(struct strings){0}, &error);
}

static struct view *open_view(const struct matcher *matcher, const struct window *window)
{
    return view_open(matcher->scope.index, window, matcher->scope.arena);
}

static enum fit place(struct matcher *matcher, const struct window *window, bool least,
                      struct holds *holds)
{
    struct view *view = open_view(matcher, window);
    *holds = (struct holds){0};
    return matcher->gang ? gang_place(matcher->gang, view, least, holds)
                         : nest_place(matcher->nest, view, least, holds);
}

enum fit matcher_place(struct matcher *matcher, const struct window *window, struct holds *holds)
{
    return place(matcher, window, false, holds);
}

enum fit matcher_fits(struct matcher *matcher, const struct window *window)
{
    struct holds holds;
    return matcher->gang ? gang_fits(matcher->gang, open_view(matcher, window))
                         : place(matcher, window, true, &holds);
}

/* All but the amounts of a node with no layout. */
static bool is_free(struct index *index, struct view *view, const struct hold *hold)
{
    uint32_t position = index_position(index, hold->node);
    uint32_t block = position / BLOCK_NODES;
    uint64_t site = bitmap_bit(position % BLOCK_NODES);
    if (view_sealed(view, block, site) || (hold->exclusive && view_occupied(view, block, site)))
        return false;
    const struct layout *layout = index_layout(index, position);
    return !layout ||
           (hold->taken.count <= bitmap_words(layout_bits(layout)) &&
            !bitmap_overlaps(hold->taken.items, view_taken(view, position), hold->taken.count));
}

/* It nearly always fits the nodes that it has, which spares reading all the others. */
static bool fits_again(struct matcher *matcher, const struct window *window,
                       const struct holds *holds)
{
    struct index *index = matcher->scope.index;
    uint64_t *own = filter_no_node(index, matcher->scope.arena);
    LIST_EACH(hold, holds) {
        uint32_t position = index_position(index, hold->node);
        if (position < index_survey(index)->nodes)
            bitmap_set(own, position);
    }
    struct needs needs = matcher_needs(matcher);
    struct room_hint *hints = ARENA_NEW(matcher->scope.arena, struct room_hint, needs.count);
    for (uint32_t i = 0; i < needs.count; i++)
        hints[i] = (struct room_hint){&needs.items[i].demand, needs.items[i].nodes, own};
    struct window narrowed = *window;
    narrowed.hints = hints;
    narrowed.hint_count = needs.count;
    return matcher_fits(matcher, &narrowed) == FIT_YES || matcher_fits(matcher, window) == FIT_YES;
}

bool matcher_keeps(struct matcher *matcher, const struct window *window, const struct holds *holds)
{
    struct view *view = open_view(matcher, window);
    bool kept = matcher->gang ? gang_allows(matcher->gang, view, holds, true)
                              : nest_allows(matcher->nest, holds);
    LIST_EACH(hold, holds)
        kept = kept && is_free(matcher->scope.index, view, hold);
    /* A jobspec's holds have no amounts, so they cannot tell that a node has lost units. */
    return kept && (matcher->gang || fits_again(matcher, window, holds));
}

bool matcher_allows(struct matcher *matcher, const struct window *window, const struct holds *holds)
{
    return matcher->gang ? gang_allows(matcher->gang, open_view(matcher, window), holds, false)
                         : nest_allows(matcher->nest, holds);
}

bool matcher_heeds_pods(const struct matcher *matcher)
{
    return matcher->gang && gang_heeds_pods(matcher->gang);
}

struct refusal matcher_explain(struct matcher *matcher, const struct window *window)
{
    struct view *view = open_view(matcher, window);
    return matcher->gang ? gang_explain(matcher->gang, view) : nest_explain(matcher->nest, view);
}

struct needs matcher_needs(struct matcher *matcher)
{
    return matcher->gang ? gang_needs(matcher->gang) : nest_needs(matcher->nest);
}

bool matcher_needs_tell_all(const struct matcher *matcher)
{
    return matcher->gang ? !matcher->counts_peers && gang_needs_tell_all(matcher->gang)
                         : nest_needs_tell_all(matcher->nest);
}

/* A pool is taken whole, and a jobspec finds the units of a socket only through that socket. */
static bool is_taken_singly(const struct matcher *matcher, const struct unit_run *run,
                            const struct demand *demand)
{
    int column = index_column(matcher->scope.index, run->resource);
    LIST_EACH(part, demand)
        if ((int)part->column == column)
            return unit_is_processor(run->type) && run->size == 1 &&
                   (matcher->gang || run->part == 0);
    return true;
}

const struct need *matcher_sole_need(struct matcher *matcher)
{
    struct index *index = matcher->scope.index;
    const struct survey *survey = index_survey(index);
    if (!(matcher->gang ? gang_is_one_count(matcher->gang) : nest_is_one_count(matcher->nest)))
        return NULL;
    const struct need *need = matcher_needs(matcher).items;
    if (need->count > 1 &&
        (need->demand.vacant ? need->per_node > 1 : need->per_node < need->count))
        return NULL;
    for (uint32_t position = 0; survey->can.has_units && position < survey->nodes; position++) {
        if (position &&
            index_site(index, position)->layout == index_site(index, position - 1)->layout)
            continue;
        const struct layout *layout = index_layout(index, position);
        if (!layout)
            return NULL;
        LIST_EACH(run, &layout->runs)
            if (!is_taken_singly(matcher, run, &need->demand))
                return NULL;
    }
    return need;
}

bool matcher_falls_short(struct matcher *matcher, int64_t time)
{
    struct needs needs = matcher_needs(matcher);
    LIST_EACH(need, &needs) {
        struct supply_query supply = need_supply(need, time);
        if (gaps_supply(matcher->scope.index, &supply, need->count) < need->count)
            return true;
    }
    return false;
}

struct candidate_sets matcher_candidates(struct matcher *matcher, const struct window *window)
{
    struct view *view = open_view(matcher, window);
    return matcher->gang ? gang_candidates(matcher->gang, view)
                         : nest_candidates(matcher->nest, view);
}

struct misses matcher_misses(struct matcher *matcher, const struct window *window)
{
    struct view *view = open_view(matcher, window);
    struct misses misses =
        matcher->gang ? gang_misses(matcher->gang, view) : nest_misses(matcher->nest, view);
    misses_sort(&misses);
    return misses;
}

int64_t matcher_copies(struct matcher *matcher, const struct window *window)
{
    return matcher->gang ? gang_copies(matcher->gang, window) : nest_copies(matcher->nest, window);
}
