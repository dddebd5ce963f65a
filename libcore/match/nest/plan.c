/* Resolving a jobspec's shapes against the cluster. */
#include "match/nest/plan.h"

/* What the cluster has of one type. */
struct type_stock {
    enum step_kind kind;
    bool on_domains;
    uint64_t *domains;
    struct strings measures; /* of its pools, each once */
};

struct planner {
    const struct scope *scope;
    struct strings *unchecked;
    struct plan plan;
};

static struct type_stock *stock_of(struct map *catalogue, const char *type, enum step_kind kind,
                                   struct arena *arena)
{
    void **slot = map_slot_string(catalogue, arena, type);
    if (!*slot) {
        *slot = ARENA_NEW(arena, struct type_stock, 1);
        ((struct type_stock *)*slot)->kind = kind;
    }
    return *slot;
}

static void add_layout(struct map *catalogue, const struct layout *layout, bool domain,
                       struct arena *arena)
{
    for (uint32_t part = 1; part < layout->parts.count; part++)
        stock_of(catalogue, layout->parts.items[part].type, STEP_PART, arena);
    LIST_EACH(run, &layout->runs) {
        struct type_stock *stock = stock_of(catalogue, run->type, STEP_UNITS, arena);
        stock->on_domains |= domain;
        strings_add_once(&stock->measures, arena, run->measure);
    }
}

static void add_sites(struct map *catalogue, struct index *index, uint32_t first, uint32_t end)
{
    const struct survey *survey = index_survey(index);
    struct arena *arena = index_arena(index);
    struct map seen = {0};
    for (uint32_t position = first; position < end; position++) {
        bool domain = position >= survey->first_domain;
        void **slot = map_slot(&seen, arena, index_site(index, position)->layout);
        if (!*slot) {
            *slot = catalogue;
            add_layout(catalogue, index_layout(index, position), domain, arena);
        }
        if (!domain)
            continue;
        const char *type = index_layout(index, position)->parts.items[0].type;
        struct type_stock *stock = stock_of(catalogue, type, STEP_DOMAIN, arena);
        if (!stock->domains)
            stock->domains = ARENA_NEW(arena, uint64_t, survey->blocks);
        bitmap_set(stock->domains, position);
    }
}

/* The types of the domains and their pools, or of all that lies in nodes. */
static const struct type_stock *find_stock(struct index *index, const char *type, bool of_domains)
{
    const struct survey *survey = index_survey(index);
    const char *key = of_domains ? "domain types" : "node types";
    struct map *catalogue = *index_memo(index, key, strlen(key));
    if (!catalogue) {
        catalogue = ARENA_NEW(index_arena(index), struct map, 1);
        if (of_domains)
            add_sites(catalogue, index, survey->first_domain, survey->end);
        else
            add_sites(catalogue, index, 0, survey->nodes);
        *index_memo(index, key, strlen(key)) = catalogue;
    }
    return map_find_string(catalogue, type);
}

/* The least amount that covers `count` of the step in pools of one measure. */
static int64_t amount_in(const struct plan_step *step, int64_t count, const char *measure)
{
    const char *type = step->shape->type;
    int64_t bytes = pool_bytes(type, measure);
    if (step->scale && bytes)
        count = (number_multiply(count, step->scale) - 1) / bytes + 1;
    return number_multiply(count, unit_amount(type, measure));
}

static int64_t least_amount(struct index *index, const struct plan_step *step, int64_t count)
{
    if (unit_is_processor(step->shape->type))
        return amount_in(step, count, NULL);
    int64_t least = INT64_MAX;
    for (int of_domains = 0; of_domains < 2; of_domains++) {
        const struct type_stock *stock = find_stock(index, step->shape->type, of_domains);
        for (uint32_t i = 0; stock && i < stock->measures.count; i++)
            least = number_min(least, amount_in(step, count, stock->measures.items[i]));
    }
    return least;
}

/* Nodes, cores and GPUs are known without a look at the nodes' layouts. */
static void classify(struct index *index, struct plan_step *step)
{
    const struct survey *survey = index_survey(index);
    const struct shape *shape = step->shape;
    if (shape_is(shape, TYPE_SLOT)) {
        step->kind = STEP_SLOT;
    } else if (shape_is(shape, TYPE_NODE)) {
        step->kind = STEP_NODE;
    } else if (unit_is_processor(shape->type)) {
        step->kind = index_column(index, unit_resource(shape->type)) < 0 ? STEP_ABSENT : STEP_UNITS;
        const struct type_stock *stock = find_stock(index, shape->type, true);
        step->on_domains = stock && stock->on_domains;
    } else if (shape_is(shape, TYPE_CLUSTER) && survey->end <= survey->first_domain) {
        step->kind = STEP_DOMAIN;
    } else {
        const struct type_stock *stock = find_stock(index, shape->type, true);
        stock = stock ? stock : find_stock(index, shape->type, false);
        step->kind = stock ? stock->kind : STEP_ABSENT;
        step->on_domains = stock && stock->on_domains;
        step->domains = stock ? stock->domains : NULL;
    }
    step->above_nodes = step->kind == STEP_NODE || step->kind == STEP_DOMAIN;
}

static void add_units(const struct scope *scope, const struct plan_step *step, int64_t count,
                      struct demand *demand)
{
    int column = index_column(scope->index, unit_resource(step->shape->type));
    demand_put(demand, (uint32_t)column, least_amount(scope->index, step, count), scope->arena);
}

/* A site that lacks the sum of the minimums below a step cannot match it. */
static void sum_up(const struct scope *scope, struct plan_step *step)
{
    bool slot = step->kind == STEP_SLOT;
    step->on_domains |= slot;
    step->nodes = step->kind == STEP_NODE ? step : NULL;
    LIST_EACH(child, &step->with) {
        int64_t min = child->shape->count.min;
        step->nodes = step->nodes ? step->nodes : child->nodes;
        step->wraps_slot |= child->wraps_slot || child->kind == STEP_SLOT;
        step->above_nodes |= slot && child->above_nodes;
        step->on_domains &= child->on_domains;
        if (child->kind == STEP_UNITS)
            add_units(scope, child, min, &step->each);
        else if (!child->above_nodes)
            LIST_EACH(part, &child->each)
                demand_put(&step->each, part->column, number_multiply(part->value, min),
                           scope->arena);
    }
    if (step->kind == STEP_UNITS)
        add_units(scope, step, 1, &step->each);
    if (step->kind == STEP_NODE || step->kind == STEP_DOMAIN)
        step->each.vacant = step->held;
    if (step->kind != STEP_DOMAIN && policy_takes_whole_nodes(scope->policy))
        step->each.vacant = true;
}

static struct plan_steps plan_steps(struct planner *planner, const struct shapes *shapes,
                                    bool in_slot);

static void plan_step(struct planner *planner, struct plan_step *step, bool in_slot)
{
    const struct shape *shape = step->shape;
    step->held = shape_is_held(shape, in_slot);
    step->most = count_best(&shape->count, INT64_MAX);
    step->scale = measure_bytes(shape->measure);
    planner->plan.has_ranges |= step->most > shape->count.min;
    if (step->kind == STEP_ABSENT && !planner->plan.absent)
        planner->plan.absent = step;
    if (step->kind == STEP_UNITS)
        LIST_EACH(inner, &shape->with)
            *LIST_PUSH(planner->scope->arena, planner->unchecked) = inner->type;
    else
        step->with = plan_steps(planner, &shape->with, in_slot || step->kind == STEP_SLOT);
    step->grants_all = shape->exclusive == EXCLUSIVE_YES || (step->held && !step->with.count);
    sum_up(planner->scope, step);
}

static struct plan_steps plan_steps(struct planner *planner, const struct shapes *shapes,
                                    bool in_slot)
{
    struct plan_steps steps = {0};
    if (shapes->count)
        steps.items = ARENA_NEW(planner->scope->arena, struct plan_step, shapes->count);
    LIST_EACH(shape, shapes) {
        struct plan_step *step = &steps.items[steps.count];
        step->shape = shape;
        classify(planner->scope->index, step);
        /* R has no word for memory, so its absence says nothing of the nodes. */
        if (step->kind == STEP_ABSENT && shape_is(shape, TYPE_MEMORY)) {
            *LIST_PUSH(planner->scope->arena, planner->unchecked) = TYPE_MEMORY;
            continue;
        }
        steps.count++;
        plan_step(planner, step, in_slot);
    }
    return steps;
}

struct plan plan_shapes(const struct scope *scope, const struct shapes *shapes,
                        struct strings *unchecked)
{
    struct planner planner = {.scope = scope, .unchecked = unchecked};
    planner.plan.steps = plan_steps(&planner, shapes, false);
    return planner.plan;
}
