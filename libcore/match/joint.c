#include "match/joint.h"

#include "match/match.h"

/* Where a role of the joint gang came from. */
struct origin {
    struct joint_part *part;
    const char *role;
};

struct joint {
    struct arena *arena;
    struct request request;
    struct holds fixed;
    struct map origins; /* by the role's name in the joint gang */
    bool looser;        /* than the parts, so only its no holds */
    bool stricter;      /* so only its yes holds */
};

static const char *joint_name(struct joint *joint, const struct joint_part *part, const char *role)
{
    const char *name =
        arena_format(joint->arena, "%s/%s", text_or(part->request->group, "request"), role);
    if (map_find_string(&joint->origins, name))
        name = arena_format(joint->arena, "%s#%u", name, joint->request.roles.count);
    return name;
}

static void add_role(struct joint *joint, struct joint_part *part, const struct request *request,
                     const struct role *given, const char *set)
{
    struct arena *arena = joint->arena;
    struct role role = *given;
    role.name = joint_name(joint, part, given->name);
    role.rules.capacity = 0;
    joint->looser |= role.division != NULL;
    role.division = NULL;
    LIST_EACH(rule, &request->rules)
        *LIST_PUSH(arena, &role.rules) = *rule;
    if (part->queue)
        *LIST_PUSH(arena, &role.rules) =
            (struct node_rule){reason_name(REASON_QUEUE), part->queue->name, part->queue->requires};
    if (role.locality.set)
        role.locality.set = arena_format(arena, "%s/%s", set, role.locality.set);
    if (request->within) {
        joint->looser |= role.locality.key && !role.locality.preferred;
        role.locality.key = request->within;
        role.locality.preferred = false;
        role.locality.set = set;
    }
    if (request->min_total) {
        joint->stricter |= role.min < role.count;
        role.min = role.count;
    }
    *LIST_PUSH(arena, &joint->request.roles) = role;
    *map_slot_string(&joint->origins, arena, role.name) =
        arena_copy(arena, &(struct origin){part, given->name}, sizeof(struct origin));
    for (uint32_t i = 0; part->fixed && i < part->fixed->count; i++) {
        struct hold hold = part->fixed->items[i];
        if (text_equal(hold.role, given->name)) {
            hold.role = role.name;
            *LIST_PUSH(arena, &joint->fixed) = hold;
        }
    }
}

static void add_part(struct joint *joint, const struct scope *scope, struct joint_part *part)
{
    struct request request = *part->request;
    if (request.shapes.count) {
        struct strings lost = {0};
        request = lower_shapes(part->request, joint->arena, &lost);
        joint->looser |= index_survey(scope->index)->can.has_units;
        joint->stricter |= index_survey(scope->index)->can.has_units && lost.count;
    }
    const char *set = arena_format(joint->arena, "%u", joint->request.roles.count);
    part->holds = (struct holds){0};
    LIST_EACH(role, &request.roles)
        add_role(joint, part, &request, role, set);
}

static bool within_limits(const struct roles *roles)
{
    return roles->count <= LIMIT_ROLES && roles_members(roles) <= LIMIT_MEMBERS;
}

/* Parts may share a node in one gang, but not under a policy that gives each its nodes whole.
 * On Flux, the holds on one node share its pools, which groups that end apart cannot. */
static bool share_out(struct joint *joint, const struct scope *scope, const struct holds *holds)
{
    struct map users = {0};
    LIST_EACH(hold, holds) {
        const struct origin *origin = map_find_string(&joint->origins, hold->role);
        void **user = map_slot(&users, joint->arena, hold->node);
        bool pooled = index_survey(scope->index)->can.has_units &&
                      amounts_get(&hold->each, RESOURCE_MEMORY) &&
                      index_column(scope->index, RESOURCE_MEMORY) >= 0;
        if (*user && *user != origin->part && (hold->exclusive || pooled))
            return false;
        *user = origin->part;
        struct hold *share = LIST_PUSH(joint->arena, &origin->part->holds);
        *share = *hold;
        share->role = origin->role;
    }
    return true;
}

enum fit joint_place(const struct scope *scope, struct joint_parts *parts,
                     const struct window *window, struct refusal *refusal)
{
    struct joint joint = {.arena = scope->arena};
    LIST_EACH(part, parts)
        add_part(&joint, scope, part);
    LIST_EACH(role, &joint.request.roles)
        role->count = role->every_node ? role->count : role->min;
    struct scope setting = *scope;
    setting.queue = NULL;
    setting.fixed = joint.fixed.count ? &joint.fixed : NULL;

    struct matcher *matcher = within_limits(&joint.request.roles)
                                  ? matcher_prepare_quietly(&setting, &joint.request)
                                  : NULL;
    struct holds holds;
    enum fit fit = matcher ? matcher_place(matcher, window, &holds) : FIT_UNKNOWN;
    if (fit == FIT_YES && !joint.looser && share_out(&joint, scope, &holds))
        return FIT_YES;
    if (fit == FIT_NO && !joint.stricter) {
        *refusal = matcher_explain(matcher, window);
        return FIT_NO;
    }
    *refusal = (struct refusal){
        .message = "no placement of them all was found, and no proof that none exists"};
    LIST_PUSH(scope->arena, &refusal->reasons)->code = REASON_PACKING;
    return FIT_UNKNOWN;
}
