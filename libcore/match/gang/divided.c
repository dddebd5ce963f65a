/* A divided role in one view: gathering the bids, and dealing out the tasks. */
#include "match/gang/divided.h"

#include <inttypes.h>

struct auction {
    const struct divided *divided;
    struct view *view;
    struct arena *arena;
    const uint64_t *open;
    struct map *taken; /* by position: the amounts of earlier copies; or NULL */
    uint64_t *spent;   /* beside that: `open`, from which a node that has no bid is dropped */
    int64_t *room;
    int64_t *amounts;
    struct bid last; /* of the node that `room` was measured on; no tasks if it is not known */
    struct bids bids;
    int64_t worth; /* of all the bids */
    int64_t units;
};

static uint32_t node_count(const struct divided *divided)
{
    return index_survey(divided->scope->index)->nodes;
}

static struct auction auction_open(const struct divided *divided, struct view *view)
{
    struct arena *arena = divided->scope->arena;
    const struct eligibility *eligibility = &divided->role->eligibility;
    return (struct auction){
        .divided = divided,
        .view = view,
        .arena = arena,
        .open = view_window(view)->plane == PLANE_IDLE ? eligibility->ever : eligibility->now,
        .room = ARENA_NEW(arena, int64_t, divided->rates.count),
        .amounts = ARENA_NEW(arena, int64_t, divided->rates.count),
    };
}

/* Gives the last bid if this node would make the same, as most neighbours do; else one of no tasks.
 */
static struct bid measure_room(struct auction *auction, uint32_t position)
{
    const struct divided *divided = auction->divided;
    const int64_t *taken = auction->taken ? map_find(auction->taken, position) : NULL;
    struct bid last = auction->last;
    bool same = last.tasks > 0 && portion_nodes_alike(divided, last.position, position);
    for (uint32_t i = 0; i < divided->rates.count; i++) {
        int64_t room = view_free(auction->view, position, divided->rates.items[i].column) -
                       (taken ? taken[i] : 0);
        same &= room == auction->room[i];
        auction->room[i] = room;
    }
    auction->last = (struct bid){position, same ? last.tasks : 0, last.units, last.worth};
    return auction->last;
}

static bool add_bid(struct auction *auction, uint32_t position)
{
    struct bid bid = measure_room(auction, position);
    if (bid.tasks == 0)
        bid = portion_bid(auction->divided, position, auction->room, auction->amounts);
    auction->last = bid;
    if (bid.tasks == 0) {
        if (auction->spent)
            bitmap_clear(auction->spent, position);
        return false;
    }
    *LIST_PUSH(auction->arena, &auction->bids) = bid;
    auction->worth += bid.worth;
    auction->units += bid.units;
    return true;
}

static bool is_open(const struct auction *auction, uint32_t position)
{
    uint32_t block = position / BLOCK_NODES;
    uint64_t site = auction->open[block] & bitmap_bit(position % BLOCK_NODES);
    return site && view_fits(auction->view, block, site, &auction->divided->role->demand);
}

/* Gives one that has no bid, or NO_POSITION. */
static uint32_t add_required(struct auction *auction)
{
    if (auction->divided->required)
        BITMAP_EACH(position, auction->divided->required, node_count(auction->divided))
            if (!is_open(auction, position) || !add_bid(auction, position))
                return position;
    return NO_POSITION;
}

static struct bid_goal goal_of(const struct divided *divided)
{
    const struct division *division = divided->division;
    return (struct bid_goal){
        .min_nodes = divided->role->spec->min,
        .max_nodes = division->max_nodes ? division->max_nodes : division->tasks,
        .worth = division->tasks * portion_task_worth(divided),
        .units = division->pooled,
    };
}

/* Reads no more nodes than it has to, where the first ones do. */
static void add_others(struct auction *auction, const struct bid_goal *goal, int64_t nodes)
{
    const struct divided *divided = auction->divided;
    struct site_walk walk = {
        .view = auction->view,
        .arena = auction->arena,
        .policy = auction->taken ? POLICY_LONODE : divided->scope->policy,
        .sites = auction->open,
        .demand = &divided->role->demand,
        .nodes = node_count(divided),
        .end = node_count(divided),
    };
    while (auction->bids.count < nodes || auction->bids.count > goal->max_nodes ||
           auction->worth < goal->worth || auction->units < goal->units) {
        uint32_t position = walk_next(&walk);
        if (position == NO_POSITION)
            return;
        if (!divided->required || !bitmap_test(divided->required, position))
            add_bid(auction, position);
    }
}

/* Turns the bids into shares: the least on each node, and the rest on the first that have room. */
static void deal(struct bids *bids, const struct division *division)
{
    int64_t least = number_max(division->node_tasks, 1);
    int64_t tasks = number_max(division->tasks - least * bids->count, 0);
    int64_t units = number_max((int64_t)division->pooled - bids->count, 0);
    LIST_EACH(bid, bids) {
        bid->tasks = number_min(bid->tasks, least + tasks);
        tasks -= bid->tasks - least;
        bid->units = number_min(bid->units, 1 + units);
        units -= number_max(bid->units - 1, 0);
    }
}

static enum fit settle(struct auction *auction, bool least)
{
    const struct divided *divided = auction->divided;
    struct bid_goal goal = goal_of(divided);
    auction->bids.count = 0;
    auction->worth = auction->units = 0;
    if (divided->unknown || divided->refused || divided->role->missing ||
        add_required(auction) != NO_POSITION)
        return FIT_NO;
    goal.required = auction->bids.count;
    int64_t nodes = divided->division->widest && !least ? goal.max_nodes : goal.min_nodes;
    add_others(auction, &goal, nodes);
    if (auction->bids.count == 0)
        return FIT_NO;
    goal.min_nodes = number_max(goal.min_nodes, number_min(nodes, auction->bids.count));
    enum fit fit = bids_choose(&auction->bids, &goal, auction->arena);
    if (fit == FIT_YES)
        deal(&auction->bids, divided->division);
    return fit;
}

static int by_position(const void *a, const void *b)
{
    return NUMBER_ORDER(((const struct bid *)a)->position, ((const struct bid *)b)->position);
}

static struct amounts named_amounts(const struct auction *auction)
{
    const struct divided *divided = auction->divided;
    struct amounts named = {0};
    for (uint32_t i = 0; i < divided->rates.count; i++) {
        const char *name = index_resource(divided->scope->index, divided->rates.items[i].column);
        if (auction->amounts[i] > 0 && !text_equal(name, RESOURCE_PODS))
            *amounts_slot(&named, auction->arena, name) = auction->amounts[i];
    }
    return named;
}

enum fit divided_place(const struct divided *divided, struct view *view, bool least,
                       struct holds *holds)
{
    struct auction auction = auction_open(divided, view);
    enum fit fit = settle(&auction, least);
    if (fit != FIT_YES)
        return fit;
    LIST_SORT(&auction.bids, by_position);
    *holds = (struct holds){0};
    /* Like holds share their amounts, by which the index and the codec know them as a row. */
    struct amounts each = {0};
    LIST_EACH(share, &auction.bids) {
        if (share == auction.bids.items || share->tasks != share[-1].tasks ||
            share->units != share[-1].units ||
            !portion_nodes_alike(divided, share[-1].position, share->position)) {
            portion_amounts(divided, *share, auction.amounts);
            each = named_amounts(&auction);
            each.capacity = 0;
        }
        *LIST_PUSH(auction.arena, holds) = (struct hold){
            .node = index_site(divided->scope->index, share->position)->id,
            .role = divided->role->spec->name,
            .count = 1,
            .each = each,
            .exclusive = divided->role->demand.vacant,
        };
    }
    return FIT_YES;
}

static void find_unknown(struct divided *divided, const struct requirement *names)
{
    const struct postings *postings = index_postings(divided->scope->index, names->key);
    bool of_nodes = text_equal(names->key, LABEL_NAME);
    if (divided->unknown)
        return;
    divided->unknown_sort = of_nodes ? "node" : "node with";
    if (!postings && !of_nodes)
        divided->unknown = names->key;
    LIST_EACH(value, &names->values)
        if (!divided->unknown && (!postings || postings_find(postings, *value) == NO_POSITION))
            divided->unknown = *value;
}

static enum fit fit_when_idle(const struct divided *divided, const uint64_t *nodes)
{
    const struct scope *scope = divided->scope;
    struct auction auction = auction_open(
        divided, view_open(scope->index, &(struct window){.plane = PLANE_IDLE}, scope->arena));
    auction.open = nodes;
    return settle(&auction, true);
}

/* Where the nodes that it names could hold it, it waits for those and takes no others. */
static void keep_to_required(struct divided *divided)
{
    const struct scope *scope = divided->scope;
    struct eligibility *eligibility = &divided->role->eligibility;
    size_t size = index_survey(scope->index)->node_blocks * sizeof(uint64_t);
    uint32_t words = index_survey(scope->index)->node_blocks;
    uint64_t *others =
        filter_invert(scope->index, arena_copy(scope->arena, divided->required, size));
    uint64_t *ever = arena_copy(scope->arena, eligibility->ever, size);
    bitmap_remove(ever, others, words);
    if (fit_when_idle(divided, ever) != FIT_YES)
        return;
    uint64_t *now = arena_copy(scope->arena, eligibility->now, size);
    bitmap_remove(now, others, words);
    struct bars bars = {0};
    *LIST_PUSH(scope->arena, &bars) = (struct bar){REASON_CONSTRAINT, "nodelist", others, false};
    LIST_EACH(bar, &eligibility->bars)
        *LIST_PUSH(scope->arena, &bars) = *bar;
    *eligibility = (struct eligibility){ever, now, bars};
}

struct divided *divided_prepare(struct gang *gang)
{
    if (gang->roles.count != 1 || !gang->roles.items[0].spec->division)
        return NULL;
    const struct scope *scope = gang->scope;
    struct divided *divided = ARENA_NEW(scope->arena, struct divided, 1);
    divided->scope = scope;
    divided->role = gang->roles.items;
    const struct division *division = divided->division = divided->role->spec->division;
    portion_prepare(divided);
    struct filter required = label_filter(LABEL_NAME, RELATION_IN, division->required);
    find_unknown(divided, &required.requirement);
    LIST_EACH(names, &division->known)
        find_unknown(divided, names);
    if (division->required.count > 0 && !divided->unknown) {
        divided->required = filter_nodes(scope->index, &required, scope->arena);
        keep_to_required(divided);
    }
    /* Miscounted, it may fit a busy node and not an idle one. Slurm goes by the idle ones. */
    divided->refused =
        division->miscounts && fit_when_idle(divided, divided->role->eligibility.ever) == FIT_NO;
    return divided;
}

bool divided_has_room(const struct divided *divided, struct view *view, const struct holds *holds)
{
    struct index *index = divided->scope->index;
    LIST_EACH(hold, holds) {
        LIST_EACH(amount, &hold->each) {
            int column = index_column(index, amount->name);
            if (column < 0 || view_free(view, index_position(index, hold->node), (uint32_t)column) <
                                  amount->value)
                return false;
        }
    }
    return true;
}

void divided_add_needs(const struct divided *divided, struct needs *needs)
{
    const struct division *division = divided->division;
    struct arena *arena = divided->scope->arena;
    if (division->node_tasks || division->tasks <= divided->role->spec->min || divided->cpu < 0)
        return;
    const struct portion_rate *cpu = &divided->rates.items[divided->cpu];
    struct need tasks = {divided->role->eligibility.now, {0}, division->tasks, division->tasks};
    tasks.demand.vacant = divided->role->demand.vacant;
    demand_put(&tasks.demand, cpu->column, number_max(cpu->task, 1), arena);
    *LIST_PUSH(arena, needs) = tasks;
}

/* How many more times the shares fit as they are, which is at least once. */
static int64_t repeats(struct auction *auction)
{
    const struct divided *divided = auction->divided;
    int64_t most = divided->role->demand.vacant ? 1 : LIMIT_MEMBERS;
    LIST_EACH(share, &auction->bids) {
        measure_room(auction, share->position);
        portion_amounts(divided, *share, auction->amounts);
        for (uint32_t i = 0; i < divided->rates.count; i++)
            if (auction->amounts[i] > 0)
                most = number_min(most, auction->room[i] / auction->amounts[i]);
    }
    return most;
}

int64_t divided_copies(const struct divided *divided, struct view *view)
{
    struct auction auction = auction_open(divided, view);
    struct map taken = {0};
    auction.taken = &taken;
    auction.open = auction.spent = arena_copy(
        auction.arena, auction.open, bitmap_words(node_count(divided)) * sizeof *auction.open);
    int64_t copies = 0;
    while (copies < LIMIT_MEMBERS && settle(&auction, true) == FIT_YES) {
        int64_t times = repeats(&auction);
        LIST_EACH(share, &auction.bids) {
            int64_t *sums = slot_value(map_slot(&taken, auction.arena, share->position),
                                       auction.arena, (divided->rates.count + 1) * sizeof *sums);
            portion_amounts(divided, *share, auction.amounts);
            for (uint32_t i = 0; i < divided->rates.count; i++)
                sums[i] += auction.amounts[i] * times;
            if (divided->role->demand.vacant)
                bitmap_clear(auction.spent, share->position);
        }
        copies += times;
    }
    return number_min(copies, LIMIT_MEMBERS);
}

/* Counts the resources that keep the nodes from the least portion, or else from one more task. */
static void explain_bids(struct auction *auction, const uint64_t *nodes, struct reasons *reasons)
{
    const struct divided *divided = auction->divided;
    const struct division *division = divided->division;
    BITMAP_EACH(position, nodes, node_count(divided)) {
        if (add_bid(auction, position)) {
            struct bid more = auction->bids.items[auction->bids.count - 1];
            more.tasks +=
                !division->node_tasks && more.tasks * divided->role->spec->min < division->tasks;
            more.units += more.units * divided->role->spec->min < division->pooled;
            portion_amounts(divided, more, auction->amounts);
        }
        for (uint32_t i = 0; i < divided->rates.count; i++)
            explain_count(divided->scope, reasons, REASON_INSUFFICIENT, divided->role->spec->name,
                          index_resource(divided->scope->index, divided->rates.items[i].column),
                          auction->amounts[i] > 0 && auction->amounts[i] > auction->room[i]);
    }
}

static const char *describe_shortfall(const struct auction *auction)
{
    struct bid_goal goal = goal_of(auction->divided);
    struct arena *arena = auction->arena;
    int64_t each = portion_task_worth(auction->divided);
    if (auction->bids.count < goal.min_nodes)
        return arena_format(arena, "%" PRIu32 " of %" PRId64 " nodes fit", auction->bids.count,
                            goal.min_nodes);
    if (auction->worth < goal.worth)
        return arena_format(arena, "%" PRId64 " of %" PRId64 " tasks fit", auction->worth / each,
                            goal.worth / each);
    if (auction->units < goal.units)
        return arena_format(arena, "%" PRId64 " of %" PRId64 " GPUs fit", auction->units,
                            goal.units);
    return arena_format(arena, "it does not fit on %" PRId64 " node%s", goal.max_nodes,
                        goal.max_nodes == 1 ? "" : "s");
}

struct refusal divided_explain(const struct divided *divided, struct view *view)
{
    struct nearest nearest = {0};
    const struct scope *scope = divided->scope;
    const struct prepared_role *role = divided->role;
    const char *name = role->spec->name;
    if (divided->unknown)
        return refusal_of(scope->arena,
                          (struct reason){REASON_CONSTRAINT, name, divided->unknown,
                                          .nodes = node_count(divided)},
                          arena_format(scope->arena, "the cluster has no %s %s",
                                       divided->unknown_sort, divided->unknown));
    struct auction auction = auction_open(divided, view);
    struct reasons reasons = {0};
    uint64_t *rest =
        explain_bars(scope, view_window(view)->plane, name, &role->eligibility.bars, &reasons);
    if (role->missing) {
        explain_count(scope, &reasons, REASON_INSUFFICIENT, name, role->missing,
                      bitmap_count_range(rest, 0, node_count(divided)));
    } else {
        explain_shortages(scope, view, name, rest, &role->demand, &reasons, &nearest);
        explain_bids(&auction, rest, &reasons);
    }
    const char *lead = describe_shortfall(&auction);
    LIST_EACH(bid, &auction.bids) {
        if (bid->worth < bid->tasks * portion_task_worth(divided)) {
            lead = arena_format(scope->arena, "%s, as Slurm before 23.02.5 counts CPUs", lead);
            break;
        }
    }
    uint32_t lacking = add_required(&auction);
    if (lacking != NO_POSITION)
        lead = arena_format(scope->arena, "node %s, which it names, cannot take it",
                            index_name(scope->index, lacking));
    const char *message = explain_sentence(lead, &reasons, &nearest, scope->arena);
    if (reasons.count == 0)
        explain_count(scope, &reasons, REASON_PACKING, name, NULL, node_count(divided));
    return (struct refusal){message, reasons};
}
