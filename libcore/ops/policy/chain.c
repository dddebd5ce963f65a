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
