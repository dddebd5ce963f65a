/* What is on nodes that go: pods, and the room that groups hold where they have no pod. */
#include "ops/plan/private.h"

#include <inttypes.h>

static bool has_unbound_hold(const struct group *group)
{
    LIST_EACH(hold, &group->holds)
        if (!hold->bound)
            return true;
    return false;
}

static void learn_holders(struct planning *planning)
{
    struct session *session = planning->session;
    struct arena *arena = planning->mover.arena;
    struct arena_mark mark = arena_mark(session->scratch);
    uint64_t id = 0;
    for (const struct group *group;
         (group = ledger_group_after(session->ledger, id, session->scratch));
         arena_rewind(session->scratch, mark)) {
        id = group->id;
        if (group->status != GROUP_ALLOCATED || !has_unbound_hold(group))
            continue;
        LIST_EACH(hold, &group->holds) {
            struct ids *ids =
                slot_value(map_slot(&planning->holders, arena, hold->node), arena, sizeof *ids);
            if (!hold->bound && (ids->count == 0 || ids->items[ids->count - 1] != id))
                *LIST_PUSH(arena, ids) = id;
        }
    }
    planning->knows_holders = true;
}

/* Where its pods fill a node's count of occupants, no group need be looked for. */
static const struct ids *holders_of(struct planning *planning, uint32_t position,
                                    const struct pods *pods)
{
    struct session *session = planning->session;
    struct index *index = ledger_index(session->ledger);
    uint32_t occupants = 0;
    LIST_EACH(pod, pods)
        occupants += !pod->traits->permanent;
    if (occupants == index_occupants(index, position))
        return NULL;
    if (!planning->knows_holders)
        learn_holders(planning);
    return map_find(&planning->holders, index_site(index, position)->id);
}

static const struct role *pod_role_of(const struct group *group, const struct hold *hold)
{
    LIST_EACH(role, &group->request.roles)
        if (role->traits && text_equal(role->name, hold->role))
            return role;
    return NULL;
}

/* A member that has no pod yet will get one, which needs a node. */
static void add_members(struct departure *departure, const struct group *group,
                        const struct hold *hold, struct map *replacements, struct session *session)
{
    struct arena *arena = session->scratch;
    const struct role *role = pod_role_of(group, hold);
    struct replacement *replacement =
        slot_value(map_slot(replacements, arena, (uintptr_t)role), arena, sizeof *replacement);
    if (replacement->request.roles.count == 0) {
        struct role *again = arena_copy(arena, role, sizeof *role);
        replacement->request = (struct request){.roles = {again, 1, 0},
                                                .rules = group->request.rules,
                                                .priority = group->request.priority,
                                                .unchecked = group->request.unchecked};
        again->division = NULL;
        if (role->flavors.count)
            flavors_keep(again, &ledger_node(session->ledger, hold->node)->labels, arena);
    }
    for (uint32_t i = 0; i < hold->count && !role->every_node; i++) {
        const char *name = arena_format(arena, "%s (%s)", group->name, role->name);
        struct pod pod = {name, .node = hold->node, .amounts = hold->each, .traits = role->traits};
        *LIST_PUSH(arena, &departure->evacuees) = (struct evacuee){name, pod, replacement, false};
    }
}

static void add_group(struct departure *departure, struct whatif *whatif, const struct group *group,
                      const uint64_t *nodes)
{
    struct arena *arena = whatif->session->scratch;
    struct index *index = ledger_index(whatif->session->ledger);
    struct group leaving = {.id = group->id, .request = group->request, .end = TIME_NEVER};
    struct map replacements = {0};
    bool is_lost = false;
    LIST_EACH(hold, &group->holds) {
        uint32_t position = index_position(index, hold->node);
        if (hold->bound || position >= index_survey(index)->nodes || !bitmap_test(nodes, position))
            continue;
        if (!pod_role_of(group, hold) || !index_survey(index)->can.runs_pods) {
            is_lost = true;
            continue;
        }
        add_members(departure, group, hold, &replacements, whatif->session);
        *LIST_PUSH(arena, &leaving.holds) = *hold;
    }
    whatif_free_holds(whatif, &leaving);
    if (!is_lost)
        return;
    *LIST_PUSH(arena, &departure->lost) = group->name;
    departure->last_end = number_max(departure->last_end, group->end);
}

static void add_pod(struct planning *planning, struct departure *departure, struct whatif *whatif,
                    const struct pod *pod, bool fails)
{
    if (pod->traits->permanent && !fails)
        return;
    if (!pod_needs_no_move(pod) && pod_is_made_again(pod)) {
        evacuees_add_pod(&planning->mover, &departure->evacuees, pod);
        return;
    }
    moves_count_pod(whatif, pod, -1);
    if (pod_needs_no_move(pod))
        return;
    struct arena *arena = planning->session->scratch;
    *LIST_PUSH(arena, &departure->lost) = pod_full_name(pod, arena);
    departure->last_end = TIME_NEVER;
}

struct departure departure_gather(struct planning *planning, struct whatif *whatif,
                                  const uint64_t *nodes, bool fails)
{
    struct session *session = planning->session;
    struct index *index = ledger_index(session->ledger);
    struct departure departure = {0};
    struct map seen = {0};
    struct ids groups = {0};
    BITMAP_EACH(position, nodes, index_survey(index)->nodes) {
        struct pods pods = ledger_pods_on(session->ledger, index_site(index, position)->id,
                                          INT64_MAX, session->scratch);
        const struct ids *holders = holders_of(planning, position, &pods);
        for (uint32_t i = 0; holders && i < holders->count; i++) {
            void **slot = map_slot(&seen, session->scratch, holders->items[i]);
            if (!*slot)
                *LIST_PUSH(session->scratch, &groups) = holders->items[i];
            *slot = planning;
        }
        LIST_EACH(pod, &pods)
            add_pod(planning, &departure, whatif, pod, fails);
    }
    LIST_EACH(id, &groups)
        add_group(&departure, whatif, ledger_listed_group(session->ledger, *id, session->scratch),
                  nodes);
    LIST_SORT(&departure.lost, text_order);
    return departure;
}
