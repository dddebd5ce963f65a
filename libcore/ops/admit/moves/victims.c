/* Which pods must go for a request's members to have room.
 *
 * For a member that has none, each node is tried as kube-scheduler does it: all the pods that may
 * go are taken out, and then put back, the dearest first, for as long as the member still fits. The
 * node whose victims cost least is taken. A node's cost is remembered for the next member, and
 * worked out again only when it is the lowest.
 */
#include "ops/admit/moves/moves.h"
#include "ops/policy/policy.h"

enum { COST_PARTS = 5, WHOLE_SHARE = 1 << 20 };

/* Compared part by part. */
struct victim_cost {
    bool is_possible;
    int64_t parts[COST_PARTS];
};

struct suspect {
    const struct pod *pod;
    bool breaks_budget;
    int64_t worth; /* to the member: how much of what the node lacks it would give */
};

struct suspects {
    LIST_OF(struct suspect);
};

struct choosing {
    struct mover *mover;
    struct session *session;
    const struct request *request;
    const struct victim_terms *rules;
    struct scope scope;
    struct window window;
    struct whatif whatif;
    struct pods victims;
    struct map taken;   /* the victims, by pod_key() */
    struct map spent;   /* by margin: how many victims it selects */
    struct role role;   /* the one at hand */
    struct request one; /* of that role alone */
    int64_t below;      /* the priority of the pods that it may evict */
};

bool request_owns(const struct request *request, const struct pod *pod)
{
    LIST_EACH(workload, &request->workloads)
        if (workload_hash(workload) == workload_hash(&pod->workload))
            return true;
    return false;
}

static uint64_t pod_key(const struct pod *pod)
{
    return hash_string(pod->name, hash_string(pod->workload.namespace, 0));
}

static int64_t start_of(const struct pod *pod)
{
    return pod->started ? pod->started : INT64_MAX;
}

static int by_importance(const void *first, const void *second)
{
    const struct suspect *a = first;
    const struct suspect *b = second;
    const int orders[] = {
        NUMBER_ORDER(b->breaks_budget, a->breaks_budget),
        NUMBER_ORDER(a->worth, b->worth),
        NUMBER_ORDER(b->pod->traits->priority, a->pod->traits->priority),
        NUMBER_ORDER(start_of(a->pod), start_of(b->pod)),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return strcmp(a->pod->name, b->pod->name);
}

static int64_t *tally_of(struct map *tallies, const struct margin *margin, struct arena *arena)
{
    return slot_value(map_slot(tallies, arena, (uintptr_t)margin), arena, sizeof(int64_t));
}

/* The scheduler, unlike the eviction API, takes an empty selector to select nothing. */
static void mark_budgets(struct choosing *choosing, struct suspects *suspects)
{
    struct arena *arena = choosing->session->scratch;
    struct map here = {0};
    LIST_EACH(suspect, suspects) {
        const struct traits *traits = suspect->pod->traits;
        struct margins margins = margins_of(choosing->mover, traits, arena);
        LIST_EACH(margin, &margins) {
            const int64_t *before = map_find(&choosing->spent, (uintptr_t)*margin);
            int64_t gone = ++*tally_of(&here, *margin, arena) + (before ? *before : 0);
            suspect->breaks_budget |= traits->labels.count && (*margin)->budget->selector.count &&
                                      gone > (*margin)->spare;
        }
    }
}

static void mark_worth(struct choosing *choosing, uint32_t position, struct suspects *suspects)
{
    struct index *index = choosing->scope.index;
    struct view *view = view_open(index, &choosing->window, choosing->session->scratch);
    LIST_EACH(amount, &choosing->role.resources) {
        int column = index_column(index, amount->name);
        int64_t lack = column < 0 ? 0 : amount->value - view_free(view, position, (uint32_t)column);
        if (lack <= 0)
            continue;
        LIST_EACH(suspect, suspects) {
            int64_t has =
                amounts_get(&suspect->pod->amounts, index_resource(index, (uint32_t)column));
            suspect->worth += (int64_t)((double)number_min(has, lack) / (double)lack * WHOLE_SHARE);
        }
    }
}

static struct suspects suspects_on(struct choosing *choosing, uint32_t node)
{
    struct session *session = choosing->session;
    const struct victim_terms *rules = choosing->rules;
    struct suspects suspects = {0};
    struct pods pods = ledger_pods_on(session->ledger, node, choosing->below, session->scratch);
    LIST_EACH(pod, &pods)
        if (!map_find(&choosing->taken, pod_key(pod)) && !request_owns(choosing->request, pod) &&
            (!rules->allows || rules->allows(rules->context, pod)))
            *LIST_PUSH(session->scratch, &suspects) = (struct suspect){.pod = pod};
    return suspects;
}

static struct victim_cost cost_of(const struct suspects *victims, bool fewest)
{
    struct victim_cost cost = {.is_possible = true};
    int64_t highest = INT64_MIN;
    int64_t earliest = INT64_MAX;
    LIST_EACH(victim, victims)
        highest = number_max(highest, victim->pod->traits->priority);
    LIST_EACH(victim, victims) {
        const struct pod *pod = victim->pod;
        cost.parts[0] += fewest ? 1 : victim->breaks_budget;
        /* Each counts as above 0, so that more victims never cost less. */
        cost.parts[2] += fewest ? amounts_get(&pod->amounts, RESOURCE_CPU)
                                : pod->traits->priority - (int64_t)INT32_MIN;
        if (pod->traits->priority == highest)
            earliest = number_min(earliest, start_of(pod));
    }
    cost.parts[1] = highest;
    cost.parts[3] = victims->count;
    cost.parts[4] = -earliest;
    return cost;
}

static int cost_order(const struct victim_cost *a, const struct victim_cost *b)
{
    if (a->is_possible != b->is_possible)
        return a->is_possible ? -1 : 1;
    for (int i = 0; i < COST_PARTS; i++)
        if (a->parts[i] != b->parts[i])
            return NUMBER_ORDER(a->parts[i], b->parts[i]);
    return 0;
}

static struct victim_cost try_node(struct choosing *choosing, struct matcher *matcher,
                                   uint32_t position, struct suspects *victims)
{
    uint32_t node = index_site(choosing->scope.index, position)->id;
    struct suspects suspects = suspects_on(choosing, node);
    struct hold hold = {node, choosing->role.name, 1, .exclusive = choosing->role.exclusive};
    struct holds there = {&hold, 1, 0};
    *victims = (struct suspects){0};
    if (suspects.count == 0)
        return (struct victim_cost){0};
    if (choosing->rules->fewest)
        mark_worth(choosing, position, &suspects);
    struct whatif whatif = whatif_begin(choosing->session);
    LIST_EACH(suspect, &suspects)
        whatif_free_pod(&whatif, suspect->pod);
    if (!matcher_keeps(matcher, &choosing->window, &there)) {
        whatif_undo(&whatif);
        return (struct victim_cost){0};
    }
    LIST_SORT(&suspects, by_importance);
    if (!choosing->rules->fewest) {
        mark_budgets(choosing, &suspects);
        LIST_SORT(&suspects, by_importance);
    }
    LIST_EACH(suspect, &suspects) {
        whatif_take_pod(&whatif, suspect->pod);
        if (matcher_keeps(matcher, &choosing->window, &there))
            continue;
        whatif_free_pod(&whatif, suspect->pod);
        *LIST_PUSH(choosing->session->scratch, victims) = *suspect;
    }
    whatif_undo(&whatif);
    return victims->count ? cost_of(victims, choosing->rules->fewest) : (struct victim_cost){0};
}

static void evict(struct choosing *choosing, const struct suspects *victims)
{
    struct arena *arena = choosing->session->scratch;
    LIST_EACH(victim, victims) {
        struct margins margins = margins_of(choosing->mover, victim->pod->traits, arena);
        LIST_EACH(margin, &margins)
            ++*tally_of(&choosing->spent, *margin, arena);
        *map_slot(&choosing->taken, arena, pod_key(victim->pod)) = choosing;
        *LIST_PUSH(arena, &choosing->victims) = *victim->pod;
        whatif_free_pod(&choosing->whatif, victim->pod);
    }
}

/* The costs of some nodes. They are in the order of `nodes`. */
struct shortlist {
    struct positions nodes;
    struct victim_cost *costs;
    bool is_fresh; /* nothing has changed since they were worked out */
};

static void cost_all(struct choosing *choosing, struct matcher *matcher, struct shortlist *list)
{
    struct arena_mark mark = arena_mark(choosing->session->scratch);
    struct suspects victims;
    bool done = false;
    for (uint32_t i = 0; i < list->nodes.count; i++) {
        list->costs[i] = done ? (struct victim_cost){0}
                              : try_node(choosing, matcher, list->nodes.items[i], &victims);
        done |= choosing->rules->any_node && list->costs[i].is_possible;
        arena_rewind(choosing->session->scratch, mark);
    }
    list->is_fresh = true;
}

static struct matcher *matcher_for(struct choosing *choosing, uint32_t most)
{
    choosing->role.count = most;
    choosing->role.min = 1;
    return matcher_prepare_quietly(&choosing->scope, &choosing->one);
}

static bool make_room_for_one(struct choosing *choosing, struct shortlist *list)
{
    struct matcher *matcher = matcher_for(choosing, 1);
    while (matcher && list->nodes.count > 0) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < list->nodes.count; i++)
            best = cost_order(&list->costs[i], &list->costs[best]) < 0 ? i : best;
        if (!list->costs[best].is_possible) {
            if (list->is_fresh)
                break;
            cost_all(choosing, matcher, list);
            continue;
        }
        struct suspects victims;
        struct victim_cost before = list->costs[best];
        list->costs[best] = try_node(choosing, matcher, list->nodes.items[best], &victims);
        if (cost_order(&list->costs[best], &before) <= 0) {
            evict(choosing, &victims);
            list->is_fresh = false;
            return true;
        }
    }
    return false;
}

/* Gives how many of them had room. */
static uint32_t seat(struct choosing *choosing, uint32_t most, uint64_t *avoid)
{
    struct matcher *matcher = matcher_for(choosing, most);
    struct group seated = {.request = choosing->one, .end = TIME_NEVER};
    if (!matcher || matcher_place(matcher, &choosing->window, &seated.holds) != FIT_YES)
        return 0;
    whatif_take_room(&choosing->whatif, &seated);
    if (choosing->role.one_per_node)
        attempt_mark_nodes(choosing->scope.index, &seated.holds, avoid, true);
    return (uint32_t)members_held(&seated.holds);
}

/* Those where a member could be, were it not for the pods that come and go. */
static const uint64_t *nodes_when_idle(struct choosing *choosing)
{
    struct scope scope = choosing->scope;
    scope.in_service = true;
    choosing->role.count = choosing->role.min = 1;
    struct matcher *matcher = matcher_prepare_quietly(&scope, &choosing->one);
    return matcher ? matcher_candidates(matcher, &(struct window){.plane = PLANE_IDLE}).items->nodes
                   : filter_no_node(scope.index, scope.arena);
}

static bool seat_role(struct choosing *choosing, const struct role *role, struct positions nodes)
{
    struct arena *arena = choosing->session->scratch;
    struct index *index = choosing->scope.index;
    uint64_t *avoid = filter_no_node(index, arena);
    positions_add(nodes, avoid);
    choosing->scope.avoid = filter_invert(index, avoid);
    choosing->role = *role;
    choosing->role.locality = (struct locality){0};
    choosing->role.one_per_node |= role->every_node;
    choosing->role.every_node = false;
    int64_t priority = role->charge ? role->priority : choosing->request->priority;
    choosing->below = choosing->rules->fewest ? INT64_MAX : priority;
    uint32_t wanted = choosing->request->min_total ? role->count : role->min;
    if (role->every_node)
        wanted = bitmap_count_range(nodes_when_idle(choosing), 0, index_survey(index)->nodes);
    struct shortlist list = {nodes, .costs = ARENA_NEW(arena, struct victim_cost, nodes.count)};
    wanted -= wanted ? seat(choosing, wanted, avoid) : 0;
    if (wanted && role->never_preempts && !choosing->rules->fewest)
        return false;
    while (wanted > 0) {
        uint32_t seated = make_room_for_one(choosing, &list) ? seat(choosing, wanted, avoid) : 0;
        if (seated == 0)
            return false;
        wanted -= seated;
    }
    return true;
}

static bool choose_among(struct choosing *choosing, struct positions nodes)
{
    choosing->victims = (struct pods){0};
    choosing->taken = choosing->spent = (struct map){0};
    choosing->whatif = whatif_begin(choosing->session);
    bool seated = true;
    LIST_EACH(role, &choosing->request->roles)
        seated = seated && seat_role(choosing, role, nodes);
    whatif_undo(&choosing->whatif);
    return seated;
}

/* The label in one of whose domains the request stays, or NULL. */
static const char *domain_key(const struct request *request)
{
    const char *key = request->within;
    LIST_EACH(role, &request->roles)
        key = text_or(key, role->locality.preferred ? NULL : role->locality.key);
    return key;
}

static bool choose_in_a_domain(struct choosing *choosing, const char *key, struct pods *best)
{
    const struct postings *domains = index_postings(choosing->scope.index, key);
    bool found = false;
    for (uint32_t i = 0; domains && i < postings_count(domains); i++) {
        if (!choose_among(choosing, postings_nodes(domains, i)))
            continue;
        if (!found || choosing->victims.count < best->count)
            *best = choosing->victims;
        found = true;
        if (choosing->rules->any_node)
            break;
    }
    return found;
}

static bool choose_anywhere(struct choosing *choosing, struct pods *victims)
{
    uint32_t count = index_survey(choosing->scope.index)->nodes;
    uint32_t *all = ARENA_NEW(choosing->session->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        all[i] = i;
    bool seated = choose_among(choosing, (struct positions){all, count});
    *victims = choosing->victims;
    return seated;
}

bool victims_choose(struct mover *mover, const struct request *request, struct admit_terms terms,
                    const struct victim_terms *rules, struct pods *victims)
{
    struct session *session = mover->session;
    struct request lowered = request->shapes.count
                                 ? lower_shapes(request, session->scratch, &(struct strings){0})
                                 : *request;
    struct choosing choosing = {
        mover,
        session,
        &lowered,
        rules,
        .scope = attempt_scope(session, request, terms.policy),
        .window = {PLANE_NOW, session->now, .start = session->now, .duration = request->duration},
    };
    if (!policy_takes_whole_nodes(choosing.scope.policy))
        choosing.scope.policy = POLICY_SPREAD;
    choosing.one = (struct request){.roles = {&choosing.role, 1, 0}, .rules = lowered.rules};
    struct whatif nominees = nominees_begin(session, request);
    const char *key = domain_key(&lowered);
    bool seated =
        key ? choose_in_a_domain(&choosing, key, victims) : choose_anywhere(&choosing, victims);
    nominees_end(&nominees);
    return seated;
}
