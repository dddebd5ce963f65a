/* Why a jobspec does not fit. */
#include "match/nest/nest.h"

#include "match/nest/search.h"

#include <inttypes.h>

struct diagnosis {
    struct nest *nest;
    struct view *view;
    const char *role;
    struct reasons reasons;
    struct nearest nearest;
    uint32_t able;    /* nodes that could take what is asked of one */
    bool too_few;     /* and they are not enough, wherever they stand */
    const char *pool; /* the types that fell short above the nodes, or NULL */
    const char *domain;
    const char *hint;
};

static void blame(struct diagnosis *diagnosis, enum reason_code code, const char *key,
                  uint32_t nodes)
{
    explain_count(diagnosis->nest->scope, &diagnosis->reasons, code, diagnosis->role, key, nodes);
}

static uint64_t *usable_nodes(struct diagnosis *diagnosis)
{
    return explain_bars(diagnosis->nest->scope, view_window(diagnosis->view)->plane,
                        diagnosis->role, &diagnosis->nest->eligibility.bars, &diagnosis->reasons);
}

static uint32_t count_nodes(const struct diagnosis *diagnosis, const uint64_t *nodes)
{
    return bitmap_count_range(nodes, 0, index_survey(diagnosis->nest->scope->index)->nodes);
}

/* What runs out first on a node that is filled with matches of the step. */
static const char *scarcest(const struct diagnosis *diagnosis, const struct plan_step *step,
                            uint32_t position)
{
    const char *resource = step->shape->type;
    int64_t least = INT64_MAX;
    LIST_EACH(part, &step->each) {
        int64_t room = view_free(diagnosis->view, position, part->column) / part->value;
        if (room < least)
            resource = index_resource(diagnosis->nest->scope->index, part->column);
        least = number_min(least, room);
    }
    return resource;
}

/* The type of the part that a type's first vertex lies in, or NULL. */
static const char *home_of(const struct layout *layout, const char *type)
{
    LIST_EACH(run, &layout->runs)
        if (text_equal(run->type, type))
            return layout->parts.items[run->part].type;
    for (uint32_t part = 1; part < layout->parts.count; part++)
        if (text_equal(layout->parts.items[part].type, type))
            return layout->parts.items[layout->parts.items[part].parent].type;
    return NULL;
}

/* A jobspec that skips a level fails on nodes that look roomy, so it is worth a word. */
static const char *skipped_level(const struct layout *layout, const struct plan_step *step,
                                 const char *parent, struct arena *arena)
{
    const char *type = step->shape->type;
    const char *home = parent ? home_of(layout, type) : NULL;
    if (home && !text_equal(home, parent))
        return arena_format(arena, " (%s lies in %s here, not in %s)", type, home, parent);
    LIST_EACH(child, &step->with) {
        const char *hint =
            skipped_level(layout, child, step->kind == STEP_SLOT ? parent : type, arena);
        if (hint)
            return hint;
    }
    return NULL;
}

static void blame_shape(struct diagnosis *diagnosis, const struct plan_step *step,
                        uint32_t position)
{
    const struct scope *scope = diagnosis->nest->scope;
    const struct plan_step *inside =
        step->kind == STEP_NODE && step->with.count ? step->with.items : step;
    if (!diagnosis->hint)
        diagnosis->hint = text_or(
            skipped_level(index_layout(scope->index, position), step, NULL, scope->arena), "");
    blame(diagnosis, REASON_SHAPE, inside->kind == STEP_UNITS ? NULL : inside->shape->type, 1);
}

/* For a node, or for what a top-level step wants of each node. */
static void ask_nodes(struct diagnosis *diagnosis, struct plan_step *step, int64_t count)
{
    const struct scope *scope = diagnosis->nest->scope;
    uint64_t *nodes = usable_nodes(diagnosis);
    uint32_t able = 0;
    explain_too_small(scope, diagnosis->view, diagnosis->role, nodes, &step->each,
                      &diagnosis->reasons);
    explain_shortages(scope, diagnosis->view, diagnosis->role, nodes, &step->each,
                      &diagnosis->reasons, &diagnosis->nearest);
    BITMAP_EACH(position, nodes, index_survey(scope->index)->nodes) {
        if (!search_node(diagnosis->nest, step, position))
            blame_shape(diagnosis, step, position);
        else if (step->kind != STEP_NODE)
            blame(diagnosis, REASON_INSUFFICIENT, scarcest(diagnosis, step, position), 1);
        else
            able++;
    }
    diagnosis->able = (uint32_t)number_max(diagnosis->able, able);
    diagnosis->too_few |= able < count;
}

/* A pool of which some domain of the step's type has too little, or NULL. */
static const char *scarce_pool(const struct diagnosis *diagnosis, const struct plan_step *step)
{
    struct index *index = diagnosis->nest->scope->index;
    const struct survey *survey = index_survey(index);
    for (uint32_t block = survey->node_blocks; step->domains && block < survey->blocks; block++)
        LIST_EACH(part, &step->each)
            if (step->domains[block] &&
                view_short(diagnosis->view, block, step->domains[block], *part))
                return index_resource(index, part->column);
    return NULL;
}

/* Asks the nodes below a step, and notes what fell short on the way down to them. */
static void ask_domains(struct diagnosis *diagnosis, struct plan_step *step, int64_t copies)
{
    int64_t count = number_multiply(copies, step->shape->count.min);
    if (step->kind == STEP_NODE) {
        ask_nodes(diagnosis, step, count);
        return;
    }
    if (step->fell_short && step->kind == STEP_UNITS)
        diagnosis->pool = step->shape->type;
    if (step->fell_short && step->kind == STEP_DOMAIN) {
        diagnosis->pool = text_or(scarce_pool(diagnosis, step), diagnosis->pool);
        diagnosis->domain = step->shape->type;
    }
    LIST_EACH(child, &step->with)
        ask_domains(diagnosis, child, count);
}

static void forget_failures(struct plan_steps *steps)
{
    LIST_EACH(step, steps) {
        step->fell_short = false;
        forget_failures(&step->with);
    }
}

static void ask_above_nodes(struct diagnosis *diagnosis, struct plan_step *step)
{
    ask_domains(diagnosis, step, 1);
    if (diagnosis->too_few)
        return;
    uint32_t nodes =
        diagnosis->able ? diagnosis->able : count_nodes(diagnosis, usable_nodes(diagnosis));
    if (diagnosis->pool)
        blame(diagnosis, REASON_INSUFFICIENT, diagnosis->pool, nodes);
    else if (diagnosis->domain)
        blame(diagnosis, REASON_TOPOLOGY, diagnosis->domain, nodes);
    else
        blame(diagnosis, REASON_PACKING, NULL, nodes);
}

static const char *ask_why(struct diagnosis *diagnosis)
{
    struct nest *nest = diagnosis->nest;
    struct arena *arena = nest->scope->arena;
    if (nest->plan.absent) {
        const char *type = nest->plan.absent->shape->type;
        blame(diagnosis, REASON_INSUFFICIENT, type,
              count_nodes(diagnosis, usable_nodes(diagnosis)));
        return arena_format(arena, "the cluster has no %s", type);
    }
    forget_failures(&nest->plan.steps);
    search_begin(nest, diagnosis->view, true);
    struct plan_step *step = search_request(nest);
    if (!step || nest->effort < 0)
        return "the search for a placement ran out of steps";
    const struct shape *slot =
        shapes_find(&(struct shapes){(struct shape *)step->shape, 1, 0}, TYPE_SLOT);
    int64_t found = step->found;
    diagnosis->role = slot ? slot->label : NULL;
    search_begin(nest, diagnosis->view, true);
    if (step->above_nodes)
        ask_above_nodes(diagnosis, step);
    else
        ask_nodes(diagnosis, step, 0);
    return arena_format(arena, "%s: %" PRId64 " of %" PRId64 " fit%s", step->shape->type, found,
                        step->shape->count.min, text_or(diagnosis->hint, ""));
}

struct refusal nest_explain(struct nest *nest, struct view *view)
{
    struct diagnosis diagnosis = {.nest = nest, .view = view};
    const char *lead = ask_why(&diagnosis);
    const char *message =
        explain_sentence(lead, &diagnosis.reasons, &diagnosis.nearest, nest->scope->arena);
    /* Every node would do, and there are too few: the lead says so already. */
    if (!diagnosis.reasons.count)
        blame(&diagnosis, REASON_INSUFFICIENT, TYPE_NODE, diagnosis.able);
    return (struct refusal){message, diagnosis.reasons};
}

/* `step` is what is asked of one node. */
static void add_misses(struct nest *nest, struct view *view, struct plan_step *step,
                       struct misses *misses)
{
    const struct shape *slot =
        shapes_find(&(struct shapes){(struct shape *)step->shape, 1, 0}, TYPE_SLOT);
    const struct plan_step *absent = nest->plan.absent;
    uint32_t first = misses->count;
    misses_add(nest->scope, view, slot ? slot->label : step->shape->type, &nest->eligibility.bars,
               &step->each, misses);
    search_begin(nest, view, true);
    for (struct miss *miss = misses->items + first; miss < misses->items + misses->count; miss++) {
        if (absent)
            *LIST_PUSH(nest->scope->arena, miss) = (struct miss_cause){
                REASON_INSUFFICIENT, absent->shape->type, absent->shape->count.min, 0};
        else if (miss->count == 0 && !search_node(nest, step, miss->position))
            LIST_PUSH(nest->scope->arena, miss)->code = REASON_SHAPE;
    }
}

struct misses nest_misses(struct nest *nest, struct view *view)
{
    struct misses misses = {0};
    LIST_EACH(step, &nest->plan.steps)
        add_misses(nest, view, step->nodes ? step->nodes : step, &misses);
    return misses;
}
