#include "ops/policy/chain.h"

static const struct request *at_full_size(const struct request *declared, struct arena *arena)
{
    struct request *full = arena_copy(arena, declared, sizeof *declared);
    full->group = "child";
    full->roles.items =
        arena_copy(arena, declared->roles.items, declared->roles.count * sizeof(struct role));
    LIST_EACH(role, &full->roles)
        role->min = role->count;
    return full;
}

static void narrow(struct shapes *shapes, struct arena *arena)
{
    shapes->items = arena_copy(arena, shapes->items, shapes->count * sizeof *shapes->items);
    LIST_EACH(shape, shapes) {
        shape->count.max = shape->count.min;
        narrow(&shape->with, arena);
    }
}

const struct request *chain_at_minimum(const struct request *request, struct arena *arena)
{
    struct request *least = arena_copy(arena, request, sizeof *request);
    least->roles.items =
        arena_copy(arena, request->roles.items, request->roles.count * sizeof(struct role));
    LIST_EACH(role, &least->roles)
        if (!request->min_total && role->min > 0)
            role->count = role->min;
    narrow(&least->shapes, arena);
    return least;
}

static enum fit place_in_turn(struct session *session, const struct scope *scope,
                              struct joint_parts *parts, const struct window *window,
                              struct refusal *refusal)
{
    struct whatif whatif = whatif_begin(session);
    enum fit fit = FIT_YES;
    for (uint32_t i = 0; i < parts->count && fit == FIT_YES; i++) {
        struct joint_part *part = &parts->items[i];
        struct scope setting = *scope;
        struct strings unchecked = {0};
        struct error error;
        setting.queue = part->queue;
        struct matcher *matcher = matcher_prepare(&setting, part->request, &unchecked, &error);
        fit = matcher ? matcher_place(matcher, window, &part->holds) : FIT_NO;
        if (!matcher)
            *refusal = (struct refusal){.message = arena_string(scope->arena, error.text)};
        else if (fit != FIT_YES)
            *refusal = matcher_explain(matcher, window);
        else if (i + 1 < parts->count)
            whatif_count_holds(&whatif, window->plane, &part->holds, 1);
    }
    whatif_undo(&whatif);
    return fit;
}

enum fit chain_fits(struct session *session, const struct scope *scope, const struct request *first,
                    bool declared, enum plane plane, struct holds *placed, struct refusal *refusal)
{
    const struct config *config = ledger_config(session->ledger);
    struct scope setting = *scope;
    struct window window = {.plane = plane};
    struct joint_parts parts = {0};
    setting.fixed = NULL;
    setting.avoid = NULL;
    if (first->shapes.count && first->children)
        first = chain_at_minimum(first, scope->arena);
    for (const struct request *level = first; level; level = level->children)
        *LIST_PUSH(scope->arena, &parts) = (struct joint_part){
            .request = level != first || declared ? at_full_size(level, scope->arena) : level,
            .queue = config_queue(config, level->queue),
        };
    enum fit fit = place_in_turn(session, &setting, &parts, &window, refusal);
    if (fit != FIT_YES && parts.count > 1) {
        struct refusal jointly;
        enum fit joint = joint_place(&setting, &parts, &window, &jointly);
        /* With whole nodes, levels that fit only by sharing one do not fit. */
        if (joint != FIT_UNKNOWN || !policy_takes_whole_nodes(scope->policy))
            fit = joint;
    }
    if (placed && parts.count)
        *placed = parts.items[0].holds;
    return fit;
}

/* Declared members, each with `left` still to give. */
struct room {
    struct amounts left;
    int64_t count;
    bool exclusive;
};

struct rooms {
    LIST_OF(struct room);
};

static const char *common_name(const char *resource)
{
    return resource_is_gpu(resource) ? RESOURCE_GPU : resource;
}

static struct amounts less(const struct amounts *from, const struct amounts *each, int64_t times,
                           struct arena *arena)
{
    struct amounts left = {0};
    LIST_EACH(amount, from)
        *amounts_slot(&left, arena, common_name(amount->name)) += amount->value;
    LIST_EACH(amount, each)
        *amounts_slot(&left, arena, common_name(amount->name)) -= amount->value * times;
    return left;
}

/* How many members of the role one declared member can stand for. */
static int64_t share_of(const struct room *room, const struct role *role, const char **excess)
{
    int64_t share =
        role->exclusive || role->one_per_node || role->resources.count == 0 ? 1 : role->count;
    if (role->exclusive && !room->exclusive) {
        *excess = "exclusive";
        return 0;
    }
    LIST_EACH(amount, &role->resources) {
        int64_t fitting = amounts_get(&room->left, common_name(amount->name)) / amount->value;
        if (fitting == 0)
            *excess = amount->name;
        share = number_min(share, fitting);
    }
    return share;
}

static bool seat_role(struct rooms *rooms, const struct role *role, struct arena *arena,
                      const char **excess)
{
    int64_t unseated = role->count;
    struct rooms used = {0};
    *excess = "count";
    for (uint32_t i = 0; i < rooms->count && unseated > 0; i++) {
        struct room *room = &rooms->items[i];
        int64_t most = room->count ? share_of(room, role, excess) : 0;
        while (most > 0 && room->count > 0 && unseated > 0) {
            int64_t share = number_min(most, unseated);
            int64_t filled = number_min(room->count, unseated / share);
            room->count -= filled;
            unseated -= filled * share;
            if (!role->exclusive)
                *LIST_PUSH(arena, &used) =
                    (struct room){less(&room->left, &role->resources, share, arena), filled, false};
        }
    }
    LIST_EACH(room, &used)
        *LIST_PUSH(arena, rooms) = *room;
    return unseated == 0;
}

static bool covers_level(const struct request *declared, const struct request *child,
                         struct arena *arena, const char **excess)
{
    struct strings unchecked = {0};
    struct roles roles =
        child->shapes.count ? lower_shapes(child, arena, &unchecked).roles : child->roles;
    struct rooms rooms = {0};
    LIST_EACH(role, &declared->roles)
        *LIST_PUSH(arena, &rooms) = (struct room){
            less(&role->resources, &(struct amounts){0}, 0, arena), role->count, role->exclusive};
    /* A role that a declared one covers by itself takes that one, whatever their order. */
    bool *seated = ARENA_NEW(arena, bool, roles.count);
    for (uint32_t i = 0; i < roles.count; i++) {
        for (uint32_t j = 0; j < rooms.count && !seated[i]; j++) {
            const struct role *twin = &declared->roles.items[j];
            bool named = text_equal(twin->name, roles.items[i].name);
            seated[i] = (named || amounts_equal(&twin->resources, &roles.items[i].resources)) &&
                        rooms.items[j].count >= roles.items[i].count &&
                        share_of(&rooms.items[j], &roles.items[i], excess) == 1;
            rooms.items[j].count -= seated[i] ? roles.items[i].count : 0;
        }
    }
    for (uint32_t i = 0; i < roles.count; i++)
        if (!seated[i] && !seat_role(&rooms, &roles.items[i], arena, excess))
            return false;
    return true;
}

bool chain_covers(const struct request *declared, const struct request *child, struct arena *arena,
                  const char **excess)
{
    for (; child; child = child->children, declared = declared->children) {
        *excess = "children";
        if (!declared || !covers_level(declared, child, arena, excess))
            return false;
    }
    return true;
}
