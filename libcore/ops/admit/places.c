#include "ops/admit/places.h"

#include "ops/admit/existing.h"

static bool has_bound_member(const struct members *members)
{
    LIST_EACH(member, members)
        if (member->node)
            return true;
    return false;
}

struct holds places_fixed(struct session *session, const struct request *request,
                          const struct group *standing, struct pods *own_pods)
{
    struct arena *arena = session->scratch;
    struct index *index = ledger_index(session->ledger);
    struct holds holds = {0};
    struct map by_name = {0};
    if (!has_bound_member(&request->notes.members) || !index_survey(index)->can.runs_pods)
        return holds;
    struct pods stored = existing_pods(session, request, standing);
    LIST_EACH(pod, &stored)
        *map_slot_string(&by_name, arena, pod->name) = pod;
    LIST_EACH(member, &request->notes.members) {
        uint32_t node = member->node ? filter_node_id(index, member->node) : 0;
        if (!node)
            continue;
        const struct role *role = &request->roles.items[member->role];
        const struct pod *pod = map_find_string(&by_name, member->name);
        /* They differ if the input is older than the state. */
        *LIST_PUSH(arena, &holds) = (struct hold){.node = pod ? pod->node : node,
                                                  .role = role->name,
                                                  .count = 1,
                                                  .each = pod ? pod->amounts : role->resources,
                                                  .bound = true,
                                                  .lasting = pod && pod->lasting};
        if (pod)
            *LIST_PUSH(arena, own_pods) = *pod;
    }
    return holds;
}

/* How well a held place suits a member of the role, the best first. */
enum suitability { SAME_AMOUNTS, SAME_NAME, ANY_PLACE, SUITABILITIES };

static bool suits(const struct hold *hold, const struct role *role, enum suitability least)
{
    if (least == SAME_AMOUNTS)
        return amounts_equal(&hold->each, &role->resources);
    return least == ANY_PLACE || text_equal(hold->role, role->name);
}

/* Moves the place that a Binding was given from `open` to `taken`. False if it is held no more. */
static bool take_place(const struct binding *binding, struct holds *open, struct holds *taken,
                       struct arena *arena)
{
    struct hold *found = NULL;
    LIST_EACH(hold, open)
        if (hold->node == binding->node && hold->count &&
            (!found || text_equal(hold->role, binding->role)))
            found = hold;
    if (!found)
        return false;
    found->count--;
    *LIST_PUSH(arena, taken) = *found;
    taken->items[taken->count - 1].count = 1;
    return true;
}

/* For each member, the Binding that was printed for it, or NULL. */
static const struct binding **bindings_of(const struct group *standing,
                                          const struct members *members, struct arena *arena)
{
    const struct binding **bindings = ARENA_NEW(arena, const struct binding *, members->count);
    struct map by_name = {0};
    for (uint32_t i = 0; standing && i < standing->bindings.count; i++)
        *map_slot_string(&by_name, arena, standing->bindings.items[i].pod) =
            &standing->bindings.items[i];
    for (uint32_t i = 0; by_name.count && i < members->count; i++) {
        const struct member *member = &members->items[i];
        const struct binding *binding = map_find_string(&by_name, member->name);
        if (binding && !member->node && text_equal(binding->uid, member->uid))
            bindings[i] = binding;
    }
    return bindings;
}

void places_divide(const struct group *standing, const struct request *request,
                   const struct bindings *unheard, struct holds *offered, struct holds *kept,
                   struct arena *arena)
{
    const struct members *members = &request->notes.members;
    const struct binding **printed = bindings_of(standing, members, arena);
    uint32_t *waiting = ARENA_NEW(arena, uint32_t, request->roles.count);
    struct holds open = members_where(&standing->holds, false, arena);
    LIST_EACH(binding, unheard)
        take_place(binding, &open, kept, arena);
    for (uint32_t i = 0; i < members->count; i++)
        if (!members->items[i].node &&
            !(printed[i] && take_place(printed[i], &open, offered, arena)))
            waiting[members->items[i].role]++;
    for (enum suitability least = 0; least < SUITABILITIES; least++) {
        for (uint32_t role = 0; role < request->roles.count; role++) {
            LIST_EACH(hold, &open) {
                uint32_t count = (uint32_t)number_min(waiting[role], hold->count);
                if (count == 0 || !suits(hold, &request->roles.items[role], least))
                    continue;
                *LIST_PUSH(arena, offered) = (struct hold){.node = hold->node, .count = count};
                hold->count -= count;
                waiting[role] -= count;
            }
        }
    }
    /* A member that was bound elsewhere than planned has no more use for its place. */
    int64_t absent = (int64_t)members_held(&standing->holds) - members->count - kept->count;
    if (request->notes.takes_turns)
        absent = 0;
    LIST_EACH(hold, &open) {
        hold->count = (uint32_t)number_max(number_min(hold->count, absent), 0);
        absent -= hold->count;
        if (hold->count)
            *LIST_PUSH(arena, kept) = *hold;
    }
}

static struct role *role_named(const struct roles *roles, const char *name)
{
    LIST_EACH(role, roles)
        if (text_equal(role->name, name))
            return role;
    return NULL;
}

struct roles places_roles(const struct group *standing, const struct request *request,
                          struct holds *kept, struct arena *arena)
{
    struct roles roles = {0};
    LIST_EACH(role, &request->roles)
        *LIST_PUSH(arena, &roles) = *role;
    LIST_EACH(hold, kept) {
        struct role *role = role_named(&roles, hold->role);
        const struct role *planned = role_named(&standing->request.roles, hold->role);
        /* The pods' own claims have their devices by now, but those of the absent have not. */
        if (role && planned && role_claims_devices(planned) && !role_claims_devices(role)) {
            hold->role = arena_format(arena, "%s-to-come", hold->role);
            role = role_named(&roles, hold->role);
        }
        if (!role && planned) {
            role = LIST_PUSH(arena, &roles);
            *role = *planned;
            role->name = hold->role;
            role->count = role->min = 0;
        }
        if (role)
            role->count += hold->count;
    }
    return roles;
}

struct assignment {
    const struct request *request;
    const struct holds *placed;
    uint32_t *used; /* for each hold */
    const struct hold **given;
};

/* `node` is 0 for any. Gives the hold at which it stopped: none before it has such a place left. */
static uint32_t give_place(struct assignment *assignment, uint32_t member, uint32_t node,
                           uint32_t first)
{
    const struct request *request = assignment->request;
    const char *role = request->roles.items[request->notes.members.items[member].role].name;
    for (; first < assignment->placed->count; first++) {
        const struct hold *hold = &assignment->placed->items[first];
        if (assignment->used[first] < hold->count && (!node || hold->node == node) &&
            text_equal(hold->role, role)) {
            assignment->used[first]++;
            assignment->given[member] = hold;
            break;
        }
    }
    return first;
}

const struct hold **places_assign(const struct group *standing, const struct request *request,
                                  const struct holds *placed, const struct hold *const *seated,
                                  struct arena *arena)
{
    const struct members *members = &request->notes.members;
    const struct binding **printed = bindings_of(standing, members, arena);
    struct assignment assignment = {request, placed, ARENA_NEW(arena, uint32_t, placed->count),
                                    ARENA_NEW(arena, const struct hold *, members->count)};
    for (uint32_t i = 0; i < members->count; i++)
        if (printed[i] && !seated[i])
            give_place(&assignment, i, printed[i]->node, 0);
    uint32_t *next = ARENA_NEW(arena, uint32_t, request->roles.count);
    for (uint32_t i = 0; i < members->count; i++) {
        const struct member *member = &members->items[i];
        if (!member->node && !seated[i] && !assignment.given[i])
            next[member->role] = give_place(&assignment, i, 0, next[member->role]);
    }
    return assignment.given;
}
