#include "ops/policy/cover.h"

#include "ops/policy/seats.h"

/* Declared members, each with `left` still to give. */
struct room {
    struct amounts left;
    int64_t count;
    bool exclusive;
    bool shared;     /* it stands for some other member already */
    uint32_t origin; /* the declared role */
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

/* Its members take a node each, and leave nothing of it to the others. */
static bool takes_node(const struct role *role)
{
    return role->exclusive || role_has_port_or_repels(role);
}

/* How many members of the role one declared member can stand for. `misfits` is the role's row of
 * seats_misfits(), or NULL. */
static int64_t share_of(const struct room *room, const struct role *role, const char **misfits,
                        const char **excess)
{
    int64_t share =
        takes_node(role) || role->one_per_node || role->resources.count == 0 ? 1 : role->count;
    if (role->exclusive && !room->exclusive) {
        *excess = "exclusive";
        return 0;
    }
    if (misfits && misfits[room->origin]) {
        *excess = misfits[room->origin];
        return 0;
    }
    if (takes_node(role) && room->shared)
        return 0;
    LIST_EACH(amount, &role->resources) {
        int64_t fitting = amounts_get(&room->left, common_name(amount->name)) / amount->value;
        if (fitting == 0)
            *excess = amount->name;
        share = number_min(share, fitting);
    }
    return share;
}

static bool seat_role(struct rooms *rooms, const struct role *role, const char **misfits,
                      struct arena *arena, const char **excess)
{
    int64_t unseated = role->count;
    struct rooms used = {0};
    *excess = "count";
    for (uint32_t i = 0; i < rooms->count && unseated > 0; i++) {
        struct room *room = &rooms->items[i];
        /* The members of two declared roles may share a node. */
        bool apart = !role->one_per_node || room->exclusive || used.count == 0 ||
                     used.items[used.count - 1].origin == room->origin;
        int64_t most = room->count && apart ? share_of(room, role, misfits, excess) : 0;
        while (most > 0 && room->count > 0 && unseated > 0) {
            int64_t share = number_min(most, unseated);
            int64_t filled = number_min(room->count, unseated / share);
            room->count -= filled;
            unseated -= filled * share;
            if (!takes_node(role))
                *LIST_PUSH(arena, &used) =
                    (struct room){less(&room->left, &role->resources, share, arena), filled,
                                  .shared = true, .origin = room->origin};
        }
    }
    LIST_EACH(room, &used)
        *LIST_PUSH(arena, rooms) = *room;
    return unseated == 0;
}

static const char **row_of(const char **misfits, const struct roles *declared, uint32_t role)
{
    return misfits ? misfits + (size_t)role * declared->count : NULL;
}

static bool seat_roles(const struct roles *declared, const struct roles *roles,
                       const char **misfits, struct arena *arena, const char **excess)
{
    struct rooms rooms = {0};
    LIST_EACH(role, declared)
        *LIST_PUSH(arena, &rooms) =
            (struct room){less(&role->resources, &(struct amounts){0}, 0, arena), role->count,
                          role->exclusive, .origin = (uint32_t)(role - declared->items)};
    /* A role that a declared one covers by itself takes that one, whatever their order. */
    bool *seated = ARENA_NEW(arena, bool, roles->count);
    for (uint32_t i = 0; i < roles->count; i++) {
        const struct role *role = &roles->items[i];
        for (uint32_t j = 0; j < rooms.count && !seated[i]; j++) {
            const struct role *twin = &declared->items[j];
            bool named = text_equal(twin->name, role->name);
            seated[i] = (named || amounts_equal(&twin->resources, &role->resources)) &&
                        rooms.items[j].count >= role->count &&
                        share_of(&rooms.items[j], role, row_of(misfits, declared, i), excess) == 1;
            rooms.items[j].count -= seated[i] ? role->count : 0;
        }
    }
    for (uint32_t i = 0; i < roles->count; i++)
        if (!seated[i] &&
            !seat_role(&rooms, &roles->items[i], row_of(misfits, declared, i), arena, excess))
            return false;
    return true;
}

static struct request as_roles(const struct request *request, struct arena *arena,
                               struct strings *lost)
{
    return request->shapes.count ? lower_shapes(request, arena, lost) : *request;
}

/* A copy with amounts, counts and exclusive nodes alone. */
static struct roles sizes_of(const struct request *request, struct arena *arena)
{
    struct roles roles = as_roles(request, arena, &(struct strings){0}).roles;
    roles.items = arena_copy(arena, roles.items, roles.count * sizeof *roles.items);
    LIST_EACH(role, &roles)
        role->traits = NULL;
    return roles;
}

bool cover_by_size(const struct request *larger, const struct request *request, struct arena *arena)
{
    for (; request; request = request->children, larger = larger->children) {
        if (!larger)
            return false;
        struct roles room = sizes_of(larger, arena);
        struct roles roles = sizes_of(request, arena);
        const char *excess;
        if (!seat_roles(&room, &roles, NULL, arena, &excess))
            return false;
    }
    return true;
}

/* On nodes with units, each member takes whole cores. */
static struct roles as_taken(struct session *session, struct roles roles)
{
    struct arena *arena = session->scratch;
    if (!index_survey(ledger_index(session->ledger))->can.has_units)
        return roles;
    roles.items = arena_copy(arena, roles.items, roles.count * sizeof *roles.items);
    LIST_EACH(role, &roles) {
        struct amounts *each = &role->resources;
        each->items = arena_copy(arena, each->items, each->count * sizeof *each->items);
        LIST_EACH(amount, each)
            if (text_equal(amount->name, RESOURCE_CPU))
                amount->value = cpu_in_whole_cores(amount->value);
    }
    return roles;
}

static const char *level_excess(struct child_level *level)
{
    struct session *session = level->session;
    level->lowered = as_roles(level->child, session->scratch, &level->lost);
    const char *excess = seats_excess(level);
    if (excess)
        return excess;
    struct roles declared = as_taken(session, level->declared->roles);
    struct roles roles = as_taken(session, level->lowered.roles);
    return seat_roles(&declared, &roles, seats_misfits(level), session->scratch, &excess) ? NULL
                                                                                          : excess;
}

const char *cover_excess(struct session *session, const struct group *parent,
                         const struct group *child)
{
    const struct request *declared = parent->request.children;
    for (const struct request *level = &child->request; level; level = level->children) {
        if (!declared)
            return "children";
        const char *excess = level_excess(
            &(struct child_level){session, parent, declared, level, .policy = child->policy});
        if (excess)
            return excess;
        declared = declared->children;
    }
    return NULL;
}
