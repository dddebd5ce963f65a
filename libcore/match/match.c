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
    matcher->roles = request->roles.count;
    matcher->gang = gang_prepare(&matcher->scope, request, unchecked, error);
    return matcher->gang ? matcher : NULL;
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
    return place(matcher, window, true, &holds);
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

struct candidate_sets matcher_candidates(struct matcher *matcher, const struct window *window)
{
    struct view *view = open_view(matcher, window);
    return matcher->gang ? gang_candidates(matcher->gang, view)
                         : nest_candidates(matcher->nest, view);
}

int64_t matcher_copies(struct matcher *matcher, const struct window *window)
{
    return matcher->gang ? gang_copies(matcher->gang, window) : nest_copies(matcher->nest, window);
}
