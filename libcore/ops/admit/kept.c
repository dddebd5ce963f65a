#include "ops/admit/kept.h"

static uint64_t gang_shape(const struct scope *scope, const struct request *request)
{
    struct request shape = {.queue = request->queue,
                            .roles = request->roles,
                            .min_total = request->min_total,
                            .within = request->within,
                            .rules = request->rules,
                            .group = scope->fixed ? request->group : NULL};
    return codec_hash(&schema_request, &shape) + scope->policy;
}

/* For each role, the nodes that could take a member; none at all if the gang does not fit. */
static struct candidate_sets usable(const struct scope *scope, const struct request *request,
                                    struct window window)
{
    struct matcher *matcher = matcher_prepare_quietly(scope, request);
    if (!matcher || matcher_fits(matcher, &window) != FIT_YES)
        return (struct candidate_sets){0};
    return matcher_candidates(matcher, &window);
}

/* Once the other jobs have ended. Its own bound members will still be there. */
static struct candidate_sets usable_in_time(const struct attempt *attempt,
                                            const struct request *request)
{
    struct whatif whatif = whatif_begin(attempt->session);
    if (attempt->scope.fixed)
        whatif_count_holds(&whatif, PLANE_MANAGED, attempt->scope.fixed, 1);
    struct candidate_sets sets =
        usable(&attempt->scope, request, (struct window){.plane = PLANE_MANAGED});
    whatif_undo(&whatif);
    return sets;
}

/* Now, if its members took no room. */
static struct candidate_sets usable_but_for_room(const struct attempt *attempt,
                                                 const struct request *request)
{
    struct scope scope = attempt->scope;
    struct request weightless = *request;
    weightless.roles = (struct roles){0};
    LIST_EACH(role, &request->roles) {
        struct role *copy = LIST_PUSH(scope.arena, &weightless.roles);
        *copy = *role;
        copy->resources = (struct amounts){0};
        copy->exclusive = false;
    }
    scope.policy = POLICY_LONODE;
    struct window window = attempt_window(attempt);
    window.ignore_reservations = true;
    return usable(&scope, &weightless, window);
}

static bool blames_other_pods(const struct refusal *refusal)
{
    static const enum reason_code codes[] = {
        REASON_HOST_PORT, REASON_POD_AFFINITY, REASON_POD_ANTI_AFFINITY,
        REASON_SPREAD,    REASON_VOLUME,       REASON_DEVICE};
    LIST_EACH(reason, &refusal->reasons)
        for (size_t i = 0; i < COUNT_OF(codes); i++)
            if (reason->code == codes[i])
                return true;
    return false;
}

static int64_t unplaced(const struct scope *scope, const struct role *role)
{
    int64_t count = role->count;
    for (uint32_t i = 0; scope->fixed && i < scope->fixed->count; i++)
        if (text_equal(scope->fixed->items[i].role, role->name))
            count -= scope->fixed->items[i].count;
    return number_max(count, 0);
}

static struct demand demand_of(const struct scope *scope, const struct role *role)
{
    struct demand demand = {.vacant = role->exclusive || policy_takes_whole_nodes(scope->policy)};
    LIST_EACH(amount, &role->resources) {
        int column = index_column(scope->index, amount->name);
        if (column >= 0 && amount->value > 0)
            demand_put(&demand, (uint32_t)column, amount->value, scope->arena);
    }
    int pods = index_column(scope->index, RESOURCE_PODS);
    if (pods >= 0)
        demand_put(&demand, (uint32_t)pods, 1, scope->arena);
    return demand;
}

/* Amounts by column, then position. A column is NULL until it is used. */
static int64_t *column_of(int64_t **amounts, uint32_t column, struct index *index,
                          struct arena *arena)
{
    if (!amounts[column])
        amounts[column] = ARENA_NEW(arena, int64_t, index_survey(index)->nodes);
    return amounts[column];
}

/* A role that needs a vacant node wants all of everything. */
static void add_wants(const struct scope *scope, struct view *idle, const struct role *role,
                      const uint64_t *nodes, int64_t **wants)
{
    struct demand demand = demand_of(scope, role);
    int64_t count = unplaced(scope, role);
    BITMAP_EACH(position, nodes, count ? index_survey(scope->index)->nodes : 0) {
        int64_t members = view_room(idle, position, &demand, count);
        LIST_EACH(part, &demand) {
            int64_t all = view_free(idle, position, part->column);
            int64_t *want = &column_of(wants, part->column, scope->index, scope->arena)[position];
            *want = demand.vacant ? all : number_min(*want + members * part->value, all);
        }
    }
}

static void keep_wants(struct kept_room *kept, struct index *index, int64_t **wants,
                       const char *name)
{
    const struct survey *survey = index_survey(index);
    if (!kept->nodes) {
        kept->nodes = filter_no_node(index, kept->arena);
        kept->keepers = ARENA_NEW(kept->arena, const char *, survey->nodes);
        kept->amounts = ARENA_NEW(kept->arena, int64_t *, survey->columns);
    }
    for (uint32_t column = 0; column < survey->columns; column++) {
        for (uint32_t position = 0; wants[column] && position < survey->nodes; position++) {
            if (wants[column][position] <= 0)
                continue;
            int64_t *amount = &column_of(kept->amounts, column, index, kept->arena)[position];
            *amount = number_max(*amount, wants[column][position]);
            kept->keepers[position] = text_or(kept->keepers[position], name);
            bitmap_set(kept->nodes, position);
        }
    }
}

void kept_add(struct kept_room *kept, const struct attempt *attempt, const struct request *request,
              const struct refusal *refusal)
{
    const struct scope *scope = &attempt->scope;
    const struct survey *survey = index_survey(scope->index);
    void **met = map_slot(&kept->shapes, kept->arena, gang_shape(scope, request));
    if (*met)
        return;
    *met = kept;
    bool tied = blames_other_pods(refusal);
    struct candidate_sets sets = usable_in_time(attempt, request);
    struct candidate_sets untied =
        tied && sets.count ? usable_but_for_room(attempt, request) : sets;
    if (untied.count == 0)
        return;
    struct view *idle =
        view_open(scope->index, &(struct window){.plane = PLANE_MANAGED}, scope->arena);
    int64_t **wants = ARENA_NEW(scope->arena, int64_t *, survey->columns);
    for (uint32_t i = 0; i < sets.count; i++) {
        uint64_t *nodes =
            arena_copy(scope->arena, sets.items[i].nodes, survey->node_blocks * sizeof *nodes);
        bitmap_keep(nodes, untied.items[i].nodes, survey->node_blocks);
        add_wants(scope, idle, &request->roles.items[i], nodes, wants);
    }
    keep_wants(kept, scope->index, wants, arena_string(kept->arena, attempt->group->name));
}

/* Of all its unplaced members, which might go on one node. */
static struct demand whole_demand(const struct scope *scope, const struct request *request)
{
    struct demand whole = {0};
    LIST_EACH(role, &request->roles) {
        struct demand each = demand_of(scope, role);
        int64_t count = unplaced(scope, role);
        whole.vacant |= each.vacant;
        for (uint32_t i = 0; count && i < each.count; i++)
            demand_put(&whole, each.items[i].column, number_multiply(each.items[i].value, count),
                       scope->arena);
    }
    return whole;
}

uint64_t *kept_from(const struct kept_room *kept, const struct attempt *attempt)
{
    const struct scope *scope = &attempt->scope;
    if (!kept->nodes)
        return NULL;
    struct demand whole = whole_demand(scope, &attempt->group->request);
    struct window window = attempt_window(attempt);
    struct view *view = view_open(scope->index, &window, scope->arena);
    uint64_t *nodes = filter_no_node(scope->index, scope->arena);
    BITMAP_EACH(position, kept->nodes, index_survey(scope->index)->nodes) {
        bool takes = whole.vacant;
        for (uint32_t i = 0; !takes && i < whole.count; i++) {
            const struct demand_part *part = &whole.items[i];
            const int64_t *amounts = kept->amounts[part->column];
            takes = amounts && amounts[position] > 0 &&
                    view_free(view, position, part->column) - amounts[position] < part->value;
        }
        if (takes)
            bitmap_set(nodes, position);
    }
    return nodes;
}
