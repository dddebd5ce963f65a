#include "ops/group/overcommit.h"

#include "ops/group/life.h"
#include "ops/group/whatif.h"

static struct view *view_now(struct session *session, struct arena *arena)
{
    struct window window = {
        .plane = PLANE_NOW,
        .now = session->now,
        .start = session->now,
        .ignore_reservations = true,
        .ignore_windows = true,
    };
    return view_open(ledger_index(session->ledger), &window, arena);
}

void overcommit_report(struct session *session, struct arena *arena)
{
    struct index *index = ledger_index(session->ledger);
    const struct survey *survey = index_survey(index);
    struct view *view = view_now(session, arena);
    for (uint32_t position = 0; position < survey->nodes; position++) {
        struct event event = {.name = "overcommitted"};
        for (uint32_t column = 0; column < survey->columns; column++)
            if (view_free(view, position, column) < 0)
                *LIST_PUSH(arena, &event.resources) = index_resource(index, column);
        if (event.resources.count > 0) {
            event.node = index_name(index, position);
            report_event(session, &event);
        }
    }
}

static bool lacks(struct index *index, struct view *view, uint32_t position, const char *resource)
{
    int column = index_column(index, resource);
    return column >= 0 && view_free(view, position, (uint32_t)column) < 0;
}

static void find_shortages(struct session *session, const struct holds *holds, bool *overcommitted)
{
    struct index *index = ledger_index(session->ledger);
    struct view *view = view_now(session, session->scratch);
    for (uint32_t i = 0; i < holds->count; i++) {
        uint32_t position = index_position(index, holds->items[i].node);
        if (position == NO_POSITION)
            continue;
        overcommitted[i] = lacks(index, view, position, RESOURCE_PODS);
        LIST_EACH(amount, &holds->items[i].each)
            overcommitted[i] |= amount->value > 0 && lacks(index, view, position, amount->name);
    }
}

/* Where another group has the node to itself, or this one would but for another. */
static void find_rivals(struct session *session, const struct group *group, bool *overcommitted)
{
    struct index *index = ledger_index(session->ledger);
    struct map own_pods = {0};
    LIST_EACH(hold, &group->holds)
        if (hold->bound)
            *map_slot(&own_pods, session->scratch, hold->node) = hold;
    struct whatif whatif = whatif_begin(session);
    whatif_free_room(&whatif, group);
    struct view *view = view_now(session, session->scratch);
    for (uint32_t i = 0; i < group->holds.count; i++) {
        const struct hold *hold = &group->holds.items[i];
        uint32_t position = index_position(index, hold->node);
        if (position == NO_POSITION)
            continue;
        uint32_t block = position / BLOCK_NODES;
        uint64_t site = bitmap_bit(position % BLOCK_NODES);
        overcommitted[i] |= view_sealed(view, block, site) ||
                            (hold->exclusive && !map_find(&own_pods, hold->node) &&
                             view_occupied(view, block, site));
    }
    whatif_undo(&whatif);
}

/* Gives up one member on each node that is short, or all of them. Returns whether there was any. */
static bool yield_members(struct session *session, const struct group *old, bool once_bound)
{
    struct arena *arena = session->scratch;
    bool *overcommitted = ARENA_NEW(arena, bool, old->holds.count);
    find_shortages(session, &old->holds, overcommitted);
    find_rivals(session, old, overcommitted);
    struct group group = *old;
    struct map relieved = {0};
    group.holds = (struct holds){0};
    group.vacancies.capacity = 0;
    for (uint32_t i = 0; i < old->holds.count; i++) {
        struct hold hold = old->holds.items[i];
        bool yields = overcommitted[i] && !hold.bound &&
                      (!once_bound || (hold.vacated && !map_find(&relieved, hold.node)));
        if (yields) {
            struct hold given_up = hold;
            given_up.count = once_bound ? 1 : hold.count;
            hold.count -= given_up.count;
            *map_slot(&relieved, arena, hold.node) = &relieved;
            if (hold.vacated)
                *LIST_PUSH(arena, &group.vacancies) = given_up;
        }
        if (!yields || hold.count > 0)
            *LIST_PUSH(arena, &group.holds) = hold;
    }
    if (relieved.count > 0)
        life_change(session, old, &group);
    return relieved.count > 0;
}

void overcommit_yield(struct session *session, uint64_t id, bool once_bound)
{
    for (bool yielded = true; yielded;) {
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *group = ledger_group(session->ledger, id, session->scratch);
        yielded = group && group->status == GROUP_ALLOCATED &&
                  yield_members(session, group, once_bound) && once_bound;
        arena_rewind(session->scratch, mark);
    }
}
