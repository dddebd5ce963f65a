/* Placing a jobspec, and the other questions that one search answers. */
#include "match/nest/nest.h"

#include "match/nest/search.h"

struct nest *nest_prepare(const struct scope *scope, const struct request *request,
                          struct strings *unchecked, struct error *error)
{
    struct nest *nest = ARENA_NEW(scope->arena, struct nest, 1);
    nest->scope = scope;
    nest->plan = plan_shapes(scope, &request->shapes, unchecked);
    if (!nest->plan.steps.count) {
        fail_input(error, "resources: the jobspec asks for nothing that this cluster describes");
        return NULL;
    }
    nest->eligibility = filter_eligible(scope, request, NULL);
    nest->trail = (struct trail){.index = scope->index, .arena = scope->arena};
    return nest;
}

static enum fit search(struct nest *nest, struct view *view, bool least)
{
    search_begin(nest, view, least);
    bool failed = nest->plan.absent || search_request(nest);
    return nest->effort < 0 ? FIT_UNKNOWN : failed ? FIT_NO : FIT_YES;
}

/* A job never waits for more than its minimums: they alone decide whether it fits, and it gets
 * them where one greedy range would starve the rest of the request. */
static enum fit place(struct nest *nest, struct view *view, bool least, struct arena *arena,
                      struct holds *holds)
{
    enum fit fit = search(nest, view, true);
    if (fit == FIT_YES && !least && nest->plan.has_ranges && search(nest, view, false) != FIT_YES)
        search(nest, view, true);
    if (fit == FIT_YES)
        *holds = trail_holds(&nest->trail, policy_takes_whole_nodes(nest->scope->policy), arena);
    return fit;
}

enum fit nest_place(struct nest *nest, struct view *view, bool least, struct holds *holds)
{
    return place(nest, view, least, nest->scope->arena, holds);
}

bool nest_allows(const struct nest *nest, const struct holds *holds)
{
    struct index *index = nest->scope->index;
    LIST_EACH(hold, holds) {
        uint32_t position = index_position(index, hold->node);
        if (position == NO_POSITION || (hold->count && position < index_survey(index)->nodes &&
                                        !bitmap_test(nest->eligibility.now, position)))
            return false;
    }
    return true;
}

/* At the top of a jobspec, it is wholly on one node, and may be on any. */
static bool is_within_a_node(const struct plan_step *step)
{
    return step->kind != STEP_UNITS && !step->on_domains;
}

/* Each of the `copies` of a step's parent has nodes of its own. */
static void add_needs(const struct nest *nest, const struct plan_steps *steps, int64_t copies,
                      bool top, struct needs *needs)
{
    LIST_EACH(step, steps) {
        int64_t count = number_multiply(copies, step->shape->count.min);
        struct need need = {nest->eligibility.now, step->each, 1, count};
        if (step->kind == STEP_NODE) {
            *LIST_PUSH(nest->scope->arena, needs) = need;
        } else if (step->above_nodes) {
            add_needs(nest, &step->with, count, false, needs);
        } else if (top && is_within_a_node(step)) {
            need.per_node = count;
            *LIST_PUSH(nest->scope->arena, needs) = need;
        }
    }
}

struct needs nest_needs(struct nest *nest)
{
    struct needs needs = {0};
    add_needs(nest, &nest->plan.steps, 1, true, &needs);
    return needs;
}

static bool have_needs(const struct plan_steps *steps, bool top)
{
    LIST_EACH(step, steps) {
        bool has = step->above_nodes ? step->kind == STEP_SLOT && have_needs(&step->with, false)
                                     : top && is_within_a_node(step);
        if (step->kind != STEP_NODE && !has)
            return false;
    }
    return true;
}

bool nest_needs_tell_all(const struct nest *nest)
{
    return have_needs(&nest->plan.steps, true);
}

static bool are_slots_of_units(const struct plan_steps *steps)
{
    LIST_EACH(step, steps)
        if (step->kind != STEP_UNITS &&
            (step->kind != STEP_SLOT || !step->with.count || !are_slots_of_units(&step->with)))
            return false;
    return true;
}

bool nest_is_one_count(const struct nest *nest)
{
    const struct survey *survey = index_survey(nest->scope->index);
    const struct plan_steps *top = &nest->plan.steps;
    return top->count == 1 && !nest->plan.has_ranges && survey->end <= survey->first_domain &&
           are_slots_of_units(top->items->kind == STEP_NODE ? &top->items->with : top);
}

/* For a slot of nodes, those that could be its first. A slot of racks or of a rack's pools does not
 * choose among nodes, so it lists none. */
static const uint64_t *slot_candidates(struct nest *nest, struct plan_step *slot, bool vacant)
{
    uint64_t *nodes = filter_no_node(nest->scope->index, nest->scope->arena);
    struct plan_step *step = slot->above_nodes ? slot->nodes : slot;
    if (!step || nest->plan.absent)
        return nodes;
    struct demand demand = step->each;
    demand.vacant |= vacant;
    struct site_walk walk = tree_nodes(nest, NULL, &demand);
    WALK_EACH(position, &walk)
        if (search_node(nest, step, position))
            bitmap_set(nodes, position);
    return nodes;
}

static void add_candidates(struct nest *nest, const struct plan_steps *steps, bool vacant,
                           struct candidate_sets *sets)
{
    LIST_EACH(step, steps) {
        if (step->kind == STEP_SLOT) {
            struct candidate_set set = {step->shape->label, slot_candidates(nest, step, vacant)};
            *LIST_PUSH(nest->scope->arena, sets) = set;
        }
        add_candidates(nest, &step->with, vacant || step->each.vacant, sets);
    }
}

struct candidate_sets nest_candidates(struct nest *nest, struct view *view)
{
    struct candidate_sets sets = {0};
    search_begin(nest, view, true);
    add_candidates(nest, &nest->plan.steps, false, &sets);
    return sets;
}

int64_t nest_copies(struct nest *nest, const struct window *window)
{
    struct index *index = nest->scope->index;
    size_t mark = chunks_mark(index_chunks(index));
    struct arena scratch = {0};
    struct holds holds;
    int64_t copies = 0;
    while (copies < LIMIT_MEMBERS &&
           place(nest, view_open(index, window, &scratch), true, &scratch, &holds) == FIT_YES) {
        usage_count_holds(index, window->plane, &holds, 1);
        arena_reset(&scratch);
        copies++;
    }
    arena_free(&scratch);
    chunks_rollback(index_chunks(index), mark);
    return copies;
}
