/* Fluxion's placement rule, on layouts and bitmaps.
 *
 * A vertex of its tree is a part of a site here, or the root above all sites.
 * Under a parent, a step is started once and may then be gathered many times,
 * once for each slot; it goes on from where it stopped, so no candidate is
 * tried twice.
 */
#include "match/nest/search.h"

/* Both are far above what a job that fills the largest cluster needs. */
enum { MOST_EFFORT = 1 << 26, MOST_PICKS = 1 << 22 };

static const struct nest_vertex root = {0};
static const struct demand nothing = {0};

static int64_t gather(struct nest *nest, struct plan_step *step, const struct nest_vertex *parent,
                      int64_t wanted);

static bool may_go_on(struct nest *nest)
{
    if (nest->trail.picks.count > MOST_PICKS)
        nest->effort = 0;
    return --nest->effort >= 0;
}

static void start(struct nest *nest, struct plan_step *step, const struct nest_vertex *parent)
{
    step->passed = 0;
    step->settled = 0;
    if (step->kind == STEP_NODE)
        step->walk = tree_nodes(nest, parent, &step->each);
    else if (step->kind == STEP_DOMAIN)
        step->walk = tree_domains(nest, parent ? parent : &root, step, &step->each);
    else if (step->kind == STEP_SLOT && parent)
        LIST_EACH(member, &step->with)
            start(nest, member, parent);
}

/* Takes an acceptable count of a started step. On failure the caller undoes what was taken. */
static bool take(struct nest *nest, struct plan_step *step, const struct nest_vertex *parent)
{
    const struct count_range *range = &step->shape->count;
    int64_t least = step->settled ? step->settled : range->min;
    int64_t wanted = step->settled || nest->least ? least : step->most;
    uint32_t mark = nest->trail.picks.count;
    step->found = may_go_on(nest) ? gather(nest, step, parent, wanted) : 0;
    if (step->found < least) {
        step->fell_short = true;
        return false;
    }
    int64_t count = step->found >= wanted ? wanted : count_best(range, step->found);
    if (count < step->found && count < wanted) {
        trail_undo(&nest->trail, mark);
        start(nest, step, parent);
        gather(nest, step, parent, count);
    }
    step->settled = count;
    return true;
}

static bool take_children(struct nest *nest, struct plan_step *step,
                          const struct nest_vertex *vertex)
{
    uint32_t mark = nest->trail.picks.count;
    LIST_EACH(child, &step->with) {
        start(nest, child, vertex);
        if (!take(nest, child, vertex)) {
            trail_undo(&nest->trail, mark);
            return false;
        }
    }
    return true;
}

/* A node, or a part of one. */
static bool claim_part(struct nest *nest, struct plan_step *step, const struct nest_vertex *vertex)
{
    if (!spot_is_free(vertex->spot, vertex->part, step->held) || !take_children(nest, step, vertex))
        return false;
    struct slot_mark slot = step->wraps_slot ? (struct slot_mark){0} : nest->slot;
    if (step->held)
        trail_take_part(&nest->trail, vertex->spot, vertex->part, step->grants_all, slot);
    else if (!step->with.count)
        trail_take(&nest->trail, vertex->spot, 0, 0, false, slot);
    return true;
}

static bool claim_domain(struct nest *nest, struct plan_step *step,
                         const struct nest_vertex *vertex)
{
    if (vertex->spot && !spot_is_free(vertex->spot, 0, false))
        return false;
    if (!step->held)
        return take_children(nest, step, vertex);
    if (!tree_may_hold(nest, vertex) || !take_children(nest, step, vertex))
        return false;
    tree_hold(nest, vertex, step->grants_all);
    return true;
}

static int64_t gather_sites(struct nest *nest, struct plan_step *step,
                            const struct nest_vertex *parent, int64_t wanted)
{
    bool domains = step->kind == STEP_DOMAIN;
    /* A cluster that R describes has no domain: the root stands for it. */
    if (domains && !step->domains)
        return (!parent || !parent->spot) && !step->passed++ && claim_domain(nest, step, &root);
    int64_t found = 0;
    for (uint32_t at;
         found < wanted && may_go_on(nest) && (at = walk_next(&step->walk)) != NO_POSITION;) {
        if (domains && parent && !tree_is_child(nest, at, parent))
            continue;
        struct nest_vertex vertex = {trail_spot(&nest->trail, at), 0};
        found += domains ? claim_domain(nest, step, &vertex) : claim_part(nest, step, &vertex);
    }
    return found;
}

/* The index of the next of `count` items in the policy's order. */
static uint32_t nth(const struct nest *nest, uint32_t passed, uint32_t count)
{
    return policy_descends(nest->scope->policy) ? count - 1 - passed : passed;
}

static int64_t gather_parts(struct nest *nest, struct plan_step *step,
                            const struct nest_vertex *parent, int64_t wanted)
{
    const struct parts *parts = &parent->spot->layout->parts;
    int64_t found = 0;
    while (found < wanted && step->passed < parts->count && may_go_on(nest)) {
        struct nest_vertex vertex = {parent->spot, nth(nest, step->passed++, parts->count)};
        const struct part *part = &parts->items[vertex.part];
        if (vertex.part && part->parent == parent->part &&
            text_equal(part->type, step->shape->type))
            found += claim_part(nest, step, &vertex);
    }
    return found;
}

/* Takes up to `wanted` free units of a run, and says how many. */
static int64_t take_from_run(struct nest *nest, struct site_spot *spot, const struct unit_run *run,
                             int64_t wanted)
{
    uint32_t end = run->first_bit + run->count;
    uint32_t words = bitmap_words(end) - run->first_bit / 64;
    int64_t found = 0;
    for (uint32_t passed = 0; passed < words && found < wanted; passed++) {
        uint32_t word = run->first_bit / 64 + nth(nest, passed, words);
        uint64_t free = ~spot->used[word] & bitmap_range_word(word, run->first_bit, end);
        uint64_t bits = word_first_bits(free, wanted - found, policy_descends(nest->scope->policy));
        if (bits)
            trail_take(&nest->trail, spot, word, bits, true, nest->slot);
        found += word_count(bits);
    }
    return found;
}

/* Pools are taken whole, so this may find more than is wanted. */
static int64_t gather_units(struct nest *nest, struct plan_step *step,
                            const struct nest_vertex *parent, int64_t wanted)
{
    const struct unit_runs *runs = &parent->spot->layout->runs;
    int64_t scale = step->scale ? step->scale : 1;
    int64_t goal = number_multiply(wanted, scale);
    int64_t covered = 0;
    for (; step->passed < runs->count && may_go_on(nest); step->passed++) {
        const struct unit_run *run = &runs->items[nth(nest, step->passed, runs->count)];
        if (run->part != parent->part || !text_equal(run->type, step->shape->type))
            continue;
        int64_t bytes = step->scale ? pool_bytes(run->type, run->measure) : 0;
        int64_t weight = number_multiply(run->size, bytes ? bytes : scale);
        int64_t units = take_from_run(nest, parent->spot, run, (goal - covered - 1) / weight + 1);
        covered = number_add(covered, number_multiply(units, weight));
        if (covered >= goal)
            break;
    }
    return covered / scale;
}

static bool fill_slot(struct nest *nest, struct plan_step *slot, const struct nest_vertex *parent)
{
    uint32_t mark = nest->trail.picks.count;
    nest->slot = (struct slot_mark){slot->shape->label, ++nest->slots};
    LIST_EACH(member, &slot->with) {
        if (!take(nest, member, parent)) {
            trail_undo(&nest->trail, mark);
            return false;
        }
    }
    /* All that the slot asked for was unchecked, but it still has to be somewhere. */
    if (!slot->with.count && parent->spot)
        trail_take(&nest->trail, parent->spot, 0, 0, false, nest->slot);
    return true;
}

static int64_t gather_slots(struct nest *nest, struct plan_step *slot,
                            const struct nest_vertex *parent, int64_t wanted)
{
    struct slot_mark outer = nest->slot;
    int64_t found = 0;
    wanted = slot->with.count ? wanted : number_min(wanted, slot->shape->count.min);
    while (found < wanted && may_go_on(nest) && fill_slot(nest, slot, parent))
        found++;
    nest->slot = outer;
    return found;
}

static int64_t gather_afresh(struct nest *nest, struct plan_step *step,
                             const struct nest_vertex *parent, int64_t wanted)
{
    start(nest, step, parent);
    return wanted > 0 ? gather(nest, step, parent, wanted) : 0;
}

/* Under each part of a site in turn. */
static int64_t gather_in_site(struct nest *nest, struct plan_step *step, uint32_t position,
                              int64_t wanted)
{
    struct site_spot *spot = trail_spot(&nest->trail, position);
    uint32_t parts = spot->layout->parts.count;
    int64_t found = 0;
    for (uint32_t passed = 0; passed < parts && found < wanted; passed++) {
        struct nest_vertex parent = {spot, nth(nest, passed, parts)};
        found = number_add(found, gather_afresh(nest, step, &parent, wanted - found));
    }
    return found;
}

static int64_t gather_in_sites(struct nest *nest, struct plan_step *step, struct site_walk walk,
                               int64_t wanted)
{
    int64_t found = 0;
    for (uint32_t at; found < wanted && may_go_on(nest) && (at = walk_next(&walk)) != NO_POSITION;)
        found = number_add(found, gather_in_site(nest, step, at, wanted - found));
    return found;
}

/* Slots of nodes or domains, under a vertex and each domain below it. A domain's own nodes follow
 * those of its child domains. */
static int64_t gather_in_domains(struct nest *nest, struct plan_step *slot,
                                 const struct nest_vertex *vertex, int64_t wanted)
{
    bool descending = policy_descends(nest->scope->policy);
    int64_t found = descending ? gather_afresh(nest, slot, vertex, wanted) : 0;
    struct site_walk walk = tree_domains(nest, vertex, slot, &nothing);
    for (uint32_t at;
         found < wanted && may_go_on(nest) && (at = walk_next(&walk)) != NO_POSITION;) {
        if (!tree_is_child(nest, at, vertex))
            continue;
        struct nest_vertex child = {trail_spot(&nest->trail, at), 0};
        found += gather_in_domains(nest, slot, &child, wanted - found);
    }
    return descending ? found : found + gather_afresh(nest, slot, vertex, wanted - found);
}

static int64_t gather_anywhere(struct nest *nest, struct plan_step *step, int64_t wanted)
{
    if (step->above_nodes)
        return gather_in_domains(nest, step, &root, wanted);
    int64_t found = gather_in_sites(nest, step, tree_nodes(nest, NULL, &step->each), wanted);
    if (found >= wanted || !step->on_domains || !step->each.count)
        return found;
    /* Policies that take whole nodes leave domains shared. */
    struct demand amounts = step->each;
    amounts.vacant = false;
    struct site_walk domains = tree_domains(nest, &root, step, &amounts);
    return number_add(found, gather_in_sites(nest, step, domains, wanted - found));
}

/* Takes as many as qualify, up to `wanted`, and says how many. */
static int64_t gather(struct nest *nest, struct plan_step *step, const struct nest_vertex *parent,
                      int64_t wanted)
{
    if (step->kind == STEP_NODE || step->kind == STEP_DOMAIN)
        return gather_sites(nest, step, parent, wanted);
    if (!parent)
        return gather_anywhere(nest, step, wanted);
    if (step->kind == STEP_SLOT)
        return gather_slots(nest, step, parent, wanted);
    if (!parent->spot)
        return 0;
    return step->kind == STEP_PART ? gather_parts(nest, step, parent, wanted)
                                   : gather_units(nest, step, parent, wanted);
}

void search_begin(struct nest *nest, struct view *view, bool least)
{
    bool idle = view_window(view)->plane == PLANE_IDLE;
    trail_begin(&nest->trail, view);
    nest->nodes = idle ? nest->eligibility.ever : nest->eligibility.now;
    nest->least = least;
    nest->effort = MOST_EFFORT;
    nest->slots = 0;
}

struct plan_step *search_request(struct nest *nest)
{
    LIST_EACH(step, &nest->plan.steps) {
        start(nest, step, NULL);
        if (!take(nest, step, NULL))
            return step;
    }
    return NULL;
}

bool search_node(struct nest *nest, struct plan_step *step, uint32_t position)
{
    uint32_t mark = nest->trail.picks.count;
    struct nest_vertex node = {trail_spot(&nest->trail, position), 0};
    bool found = step->kind == STEP_NODE ? claim_part(nest, step, &node)
                                         : gather_in_site(nest, step, position, 1) > 0;
    trail_undo(&nest->trail, mark);
    return found;
}
