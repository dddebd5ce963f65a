#include "ops/policy/seats.h"

static const struct window idle = {.plane = PLANE_IDLE};

static struct scope scope_of(const struct child_level *level, const struct request *request)
{
    struct scope scope =
        attempt_scope(level->session, request,
                      request == level->declared ? level->parent->policy : level->policy);
    scope.without = NULL;
    return scope;
}

static struct index *index_of(const struct child_level *level)
{
    return ledger_index(level->session->ledger);
}

/* Whether the child's members are sure to lie in one domain of the label. */
static bool stays_within(const struct child_level *level, const char *key)
{
    return !key || text_equal(level->declared->within, key) ||
           roles_members(&level->declared->roles) == 1 || roles_members(&level->lowered.roles) == 1;
}

static bool is_solitary(const struct child_level *level, const char *key)
{
    return topology_of_label(index_of(level), key)->solitary;
}

/* No declaration can keep other pods out of a zone, or bring them into one. */
static const char *role_excess(const struct child_level *level, const struct role *role)
{
    const struct locality *locality = &role->locality;
    if (role->every_node)
        return "count";
    if (role_counts_peers(role))
        return reason_name(role->attracts.count ? REASON_POD_AFFINITY : REASON_SPREAD);
    if (!stays_within(level, locality->preferred ? NULL : locality->key) ||
        !stays_within(level, locality->slice_key))
        return reason_name(REASON_TOPOLOGY);
    LIST_EACH(layer, &locality->layers)
        if (!stays_within(level, layer->key))
            return reason_name(REASON_TOPOLOGY);
    if (role->traits)
        LIST_EACH(term, &role->traits->repels)
            if (!is_solitary(level, term->topology))
                return reason_name(REASON_POD_ANTI_AFFINITY);
    return NULL;
}

static bool shares_claim(const struct traits *a, const struct traits *b)
{
    LIST_EACH(claim, &a->sole_claims)
        LIST_EACH(other, &b->sole_claims)
            if (text_equal(*claim, *other) && text_equal(a->namespace, b->namespace))
                return true;
    return false;
}

/* How the pods of the child's ancestors, which outlast it, are in its way. */
struct rivalry {
    bool on_node;
    const char *beyond_node;
};

static void add_rival(const struct child_level *level, const struct traits *rival,
                      const struct traits *own, struct rivalry *rivalry)
{
    struct census_query query = {index_of(level), level->session->scratch, NULL};
    if (shares_claim(rival, own))
        rivalry->beyond_node = reason_name(REASON_VOLUME);
    LIST_EACH(term, &rival->repels) {
        if (!census_term_matches(&query, term, own))
            continue;
        rivalry->on_node = true;
        if (!is_solitary(level, term->topology))
            rivalry->beyond_node = reason_name(REASON_POD_ANTI_AFFINITY);
    }
}

static struct rivalry rivalry_of(const struct child_level *level, const struct role *role)
{
    struct session *session = level->session;
    struct rivalry rivalry = {0};
    const struct group *above = role->traits ? level->parent : NULL;
    for (int depth = 0; above && depth < LIMIT_FAMILY_DEPTH; depth++) {
        LIST_EACH(other, &above->request.roles)
            if (other->traits)
                add_rival(level, other->traits, role->traits, &rivalry);
        above =
            above->parent ? ledger_group(session->ledger, above->parent, session->scratch) : NULL;
    }
    return rivalry;
}

/* Slots were counted for the parent's user in the declared queue. Elsewhere, managers may have all
 * the slots of a queue, and another user has one spare but not two. */
static const char *slots_excess(const struct child_level *level)
{
    const struct config *config = ledger_config(level->session->ledger);
    const struct request *child = level->child;
    const struct queue *queue = config_queue(config, child->queue);
    bool limited = queue && limits_count_group(&queue->limits, child->children != NULL);
    if (limited && !text_equal(child->queue, level->declared->queue))
        return "queue";
    bool other_user = child->user && !text_equal(child->user, level->parent->request.user);
    return other_user && (limited || (child->children && config_limits_users(config))) ? "user"
                                                                                       : NULL;
}

static bool is_inside_node(const char *type)
{
    return text_equal(type, "socket") || text_starts(type, "numa") || text_equal(type, "ranks");
}

static bool is_nested(const struct child_level *level)
{
    return level->child->shapes.count && index_survey(index_of(level))->can.has_units;
}

const char *seats_excess(const struct child_level *level)
{
    if (!stays_within(level, level->child->within))
        return "within";
    if (is_nested(level))
        LIST_EACH(type, &level->lost)
            if (!is_inside_node(*type))
                return *type;
    LIST_EACH(role, &level->lowered.roles) {
        const char *excess = text_or(role_excess(level, role), rivalry_of(level, role).beyond_node);
        if (excess)
            return excess;
    }
    return slots_excess(level);
}

/* A declared role on the idle cluster. */
struct declared_seat {
    const struct role *role;
    struct eligibility eligibility;
    uint64_t *nodes; /* that could take one member */
    bool whole;      /* no other group is on its node */
};

static bool fits_alone(const struct scope *scope, const struct request *request)
{
    struct matcher *matcher = matcher_prepare_quietly(scope, request);
    return matcher && matcher_fits(matcher, &idle) == FIT_YES;
}

/* The nodes that could take one member of the role by itself. */
static uint64_t *homes_of(const struct scope *scope, const struct request *request,
                          struct role role)
{
    struct request alone = {
        .roles = {&role, 1, 0}, .within = request->within, .rules = request->rules};
    role.count = role.min = 1;
    role.locality.slice_size = 1;
    role.locality.layers.count = 0;
    uint64_t *nodes = filter_no_node(scope->index, scope->arena);
    struct matcher *matcher = matcher_prepare_quietly(scope, &alone);
    if (matcher)
        bitmap_add(nodes, matcher_candidates(matcher, &idle).items[0].nodes,
                   index_survey(scope->index)->node_blocks);
    return nodes;
}

static struct declared_seat seat_of(const struct child_level *level, const struct role *role)
{
    struct scope scope = scope_of(level, level->declared);
    return (struct declared_seat){
        .role = role,
        .eligibility = filter_eligible(&scope, level->declared, role),
        .nodes = homes_of(&scope, level->declared, *role),
        .whole = role->exclusive || policy_takes_whole_nodes(scope.policy),
    };
}

/* Whether no two members of a declared role can share a node. */
static bool is_lone(const struct child_level *level, const struct role *role)
{
    if (role->exclusive)
        return true;
    struct scope scope = scope_of(level, level->declared);
    struct role twice = *role;
    twice.resources = (struct amounts){0};
    LIST_EACH(amount, &role->resources)
        *amounts_slot(&twice.resources, scope.arena, amount->name) =
            number_multiply(amount->value, 2);
    const uint64_t *roomy = homes_of(&scope, level->declared, twice);
    return bitmap_count_range(roomy, 0, index_survey(scope.index)->nodes) == 0;
}

static bool needs_several_nodes(const struct role *role)
{
    return role->one_per_node && role->count > 1;
}

/* What it needs of a node's other tenants. */
static const char *tenancy_misfit(const struct child_level *level, const struct role *role,
                                  const struct declared_seat *seat)
{
    bool one_member = roles_members(&level->lowered.roles) == 1;
    if (policy_takes_whole_nodes(scope_of(level, level->child).policy) && !seat->whole)
        return "exclusive";
    if (role_has_port_or_repels(role) && !(seat->whole && (one_member || seat->role->exclusive)))
        return reason_name(role->traits->ports.count ? REASON_HOST_PORT : REASON_POD_ANTI_AFFINITY);
    if (!seat->whole && rivalry_of(level, role).on_node)
        return reason_name(REASON_POD_ANTI_AFFINITY);
    return needs_several_nodes(role) && !is_lone(level, seat->role) ? "nodes" : NULL;
}

/* What keeps it off a node that the declared member could get. Too little of a resource is left
 * for the amounts to name. */
static const char *node_misfit(const struct child_level *level, const struct role *role,
                               const struct declared_seat *seat)
{
    struct scope scope = scope_of(level, level->child);
    uint32_t words = index_survey(scope.index)->node_blocks;
    /* The lowered rules have lost their ranks. */
    const struct request *request = is_nested(level) ? level->child : &level->lowered;
    struct eligibility eligibility = filter_eligible(&scope, request, role);
    uint64_t *in_service = arena_copy(scope.arena, seat->nodes, words * sizeof *in_service);
    for (uint32_t word = 0; word < words; word++)
        in_service[word] &= seat->eligibility.now[word];
    LIST_EACH(bar, &eligibility.bars)
        if (bitmap_overlaps(bar->nodes, bar->transient ? in_service : seat->nodes, words))
            return reason_name(bar->code);
    struct role bare = *role;
    bare.resources = (struct amounts){0};
    uint64_t *barred = filter_invert(scope.index, homes_of(&scope, request, bare));
    return bitmap_overlaps(barred, seat->nodes, words) ? reason_name(REASON_CONSTRAINT) : NULL;
}

static bool is_one_unit(const struct role *role)
{
    return role->resources.count == 1 && amounts_get(&role->resources, RESOURCE_CPU) == MILLICORES;
}

/* Up to `most` of the seat's nodes that are built like the one at `first`. */
static uint64_t *nodes_like(struct index *index, uint64_t *left, uint32_t first, int64_t *most,
                            struct arena *arena)
{
    uint64_t *nodes = filter_no_node(index, arena);
    uint32_t layout = index_site(index, first)->layout;
    BITMAP_EACH(position, left, index_survey(index)->nodes) {
        if (index_site(index, position)->layout != layout)
            continue;
        bitmap_clear(left, position);
        if (*most > 0) {
            bitmap_set(nodes, position);
            --*most;
        }
    }
    return nodes;
}

/* A declared member takes its cores from any sockets, and a slot from one. So on nodes with sockets
 * the seat must be a whole node, and the jobspec is tried on each kind of node. */
static const char *socket_misfit(const struct child_level *level, const struct role *role,
                                 const struct declared_seat *seat)
{
    struct scope scope = scope_of(level, level->child);
    const struct survey *survey = index_survey(scope.index);
    if (!is_nested(level) || (is_one_unit(role) && !role->one_per_node && !level->lost.count))
        return NULL;
    uint64_t *left = arena_copy(scope.arena, seat->nodes, survey->node_blocks * sizeof *left);
    BITMAP_EACH(first, left, survey->nodes) {
        int64_t lacking = roles_members(&level->declared->roles);
        scope.without =
            filter_invert(scope.index, nodes_like(scope.index, left, first, &lacking, scope.arena));
        if (index_layout(scope.index, first)->parts.count > 1 &&
            (!seat->whole || (lacking == 0 && !fits_alone(&scope, level->child))))
            return "socket";
    }
    return NULL;
}

static bool has_sockets(struct index *index)
{
    static const char memo_key[] = "sockets";
    const bool *known = *index_memo(index, memo_key, sizeof memo_key);
    if (known)
        return *known;
    bool found = false;
    for (uint32_t position = 0; position < index_survey(index)->nodes && !found; position++)
        found = index_layout(index, position)->parts.count > 1;
    *index_memo(index, memo_key, sizeof memo_key) =
        arena_copy(index_arena(index), &found, sizeof found);
    return found;
}

static bool has_rivals(const struct child_level *level, const struct role *role)
{
    struct census_query query = {index_of(level), level->session->scratch, NULL};
    return role->traits && (role_has_port_or_repels(role) || rivalry_of(level, role).on_node ||
                            census_rivals(&query, role->traits).count);
}

/* Most children: they go wherever their amounts are free, which takes no look at the nodes. */
static bool is_plain(const struct child_level *level)
{
    const struct request *child = level->child;
    if (child->rules.count || child->within || level->policy != level->parent->policy ||
        !text_equal(child->queue, level->declared->queue) ||
        (is_nested(level) && has_sockets(index_of(level))))
        return false;
    LIST_EACH(role, &level->declared->roles)
        if (role->tolerations.count)
            return false;
    LIST_EACH(role, &level->lowered.roles)
        if (role->rules.count || role->locality.key || role->locality.slice_key ||
            needs_several_nodes(role) || has_rivals(level, role))
            return false;
    return true;
}

const char **seats_misfits(const struct child_level *level)
{
    if (is_plain(level))
        return NULL;
    const struct roles *roles = &level->lowered.roles;
    const struct roles *declared = &level->declared->roles;
    const char **misfits =
        ARENA_NEW(level->session->scratch, const char *, (size_t)roles->count * declared->count);
    for (uint32_t j = 0; j < declared->count; j++) {
        struct declared_seat seat = seat_of(level, &declared->items[j]);
        for (uint32_t i = 0; i < roles->count; i++) {
            const struct role *role = &roles->items[i];
            const char *misfit = tenancy_misfit(level, role, &seat);
            misfit = misfit ? misfit : node_misfit(level, role, &seat);
            misfits[i * declared->count + j] = misfit ? misfit : socket_misfit(level, role, &seat);
        }
    }
    return misfits;
}
