/* Why a gang does not fit: which role, how many of it do, and what rules out one more. */
#include "match/gang/divided.h"
#include "match/gang/solve.h"

#include <inttypes.h>

/* A refusal speaks of at most this many roles. */
enum { MOST_ROLES_EXPLAINED = 4 };

static void count_nodes(struct board *board, const struct role_state *role, struct reasons *reasons,
                        enum reason_code code, const char *key, uint32_t nodes)
{
    explain_count(board->gang->scope, reasons, code, role->spec->name, key, nodes);
}

/* A key that may be in the board's arena, for a reason that outlives it. */
static const char *kept_key(const struct board *board, const char *key)
{
    return arena_string(board->gang->scope->arena, key);
}

static void try_slot(const struct board *board, const struct role_state *role,
                     const struct node_slot *slot, struct nearest *nearest)
{
    const struct demand *demand = &role->prepared->demand;
    int64_t free[LIMIT_RESOURCES] = {0};
    for (uint32_t part = 0; part < demand->count; part++)
        for (uint32_t i = 0; i < board->gang->columns.count; i++)
            if (board->gang->columns.items[i] == demand->items[part].column)
                free[part] = slot->free[i];
    nearest_try(board->gang->scope, demand, slot->position, free, nearest);
}

/* Returns whether the gang's own members are what keeps another off the node. */
static bool explain_slot(struct board *board, const struct role_state *role,
                         const struct node_slot *slot, struct reasons *reasons)
{
    const struct gang *gang = board->gang;
    if (slot_room(board, slot, role, 1) > 0)
        return false;
    bool lacking = false;
    for (uint32_t i = 0; i < gang->columns.count; i++) {
        if (role->prepared->amounts[i] == 0 || slot->free[i] >= role->prepared->amounts[i])
            continue;
        const char *resource = index_resource(board->index, gang->columns.items[i]);
        count_nodes(board, role, reasons, REASON_INSUFFICIENT, resource, 1);
        lacking = true;
    }
    if (!lacking) {
        const char *own = slot_members(slot, role) > 0 ? role->spec->name : NULL;
        count_nodes(board, role, reasons, REASON_OCCUPIED, own, 1);
    }
    return true;
}

/* For a node that would take a member if the board were empty. */
static void explain_node(struct board *board, const struct role_state *role, uint32_t position,
                         struct reasons *reasons)
{
    const struct node_slot *slot = board_find_slot(board, position);
    if (slot && role->prepared->must && slot_members(slot, role) > 0)
        return;
    if (claims_room(board, role, position, 1) == 0) {
        count_nodes(board, role, reasons, REASON_DEVICE,
                    kept_key(board, inventory_lack(board->inventory)), 1);
        return;
    }
    const char *claim = attachments_lack(board, role, position);
    if (claim) {
        count_nodes(board, role, reasons, REASON_VOLUME, claim, 1);
        return;
    }
    if (slot && explain_slot(board, role, slot, reasons))
        return;
    const struct tie *tie = ties_blocker(role, position);
    count_nodes(board, role, reasons, tie ? tie->code : REASON_PACKING,
                tie ? kept_key(board, tie->key) : NULL, 1);
}

/* The nodes that no bar rules out. Those that an `every_node` role leaves alone need no reason. */
static uint64_t *explain_role_bars(struct board *board, const struct role_state *role,
                                   struct reasons *reasons)
{
    const struct prepared_role *prepared = role->prepared;
    struct scope scope = *board->gang->scope;
    struct bars bars = prepared->eligibility.bars;
    bars.capacity = 0;
    LIST_EACH(bar, &role->bars) {
        struct bar *copy = LIST_PUSH(scope.arena, &bars);
        *copy = *bar;
        copy->key = kept_key(board, bar->key);
    }
    if (prepared->must)
        scope.without = filter_invert(
            board->index, arena_copy(scope.arena, prepared->must, board->words * sizeof(uint64_t)));
    return explain_bars(&scope, view_window(board->view)->plane, prepared->spec->name, &bars,
                        reasons);
}

static struct reasons explain_role(struct board *board, const struct role_state *role,
                                   struct nearest *nearest)
{
    const struct prepared_role *prepared = role->prepared;
    struct reasons reasons = {0};
    uint64_t *rest = explain_role_bars(board, role, &reasons);
    if (prepared->missing) {
        uint32_t nodes = bitmap_count_range(rest, 0, board->nodes);
        count_nodes(board, role, &reasons, REASON_INSUFFICIENT, prepared->missing, nodes);
        return reasons;
    }
    if (!prepared->must)
        explain_too_small(board->gang->scope, board->view, prepared->spec->name, rest,
                          &prepared->demand, &reasons);
    explain_shortages(board->gang->scope, board->view, prepared->spec->name, rest,
                      &prepared->demand, &reasons, nearest);
    LIST_EACH(slot, &board->slots)
        if (!prepared->must && bitmap_test(rest, (*slot)->position))
            try_slot(board, role, *slot, nearest);
    BITMAP_EACH(position, rest, board->nodes)
        explain_node(board, role, position, &reasons);
    return reasons;
}

/* An attach limit is an amount to the solver, and to the user a matter of the claim. */
static struct reason blame_claim(const struct role *spec, struct reason reason)
{
    if (reason.code != REASON_INSUFFICIENT || !resource_is_attachments(reason.key))
        return reason;
    reason.code = REASON_VOLUME;
    for (uint32_t i = 0; spec->traits && i < spec->traits->mounts.count; i++)
        if (text_equal(spec->traits->mounts.items[i].attaches, reason.key) &&
            !spec->traits->mounts.items[i].volume)
            reason.key = spec->traits->mounts.items[i].key;
    return reason;
}

static void add_role(struct board *board, const struct role_state *role, const char *setting,
                     struct refusal *refusal)
{
    struct arena *arena = board->gang->scope->arena;
    const struct role *spec = role->spec;
    int64_t fixed = role->prepared->must ? 0 : spec->count - role->prepared->count;
    struct nearest nearest = {0};
    struct reasons reasons = explain_role(board, role, &nearest);
    struct buffer lead = {0};
    if (refusal->message)
        buffer_format(&lead, "%s. ", refusal->message);
    buffer_string(&lead, text_or(spec->name, "members"));
    buffer_string(&lead, ": ");
    buffer_integer(&lead, fixed + role->placed);
    buffer_string(&lead, " of ");
    buffer_integer(&lead, fixed + role->most);
    buffer_string(&lead, " fit");
    buffer_string(&lead, setting);
    if (role->least < role->most && role->placed < role->least)
        buffer_format(&lead, ", and it needs %" PRId64, fixed + role->least);
    if (role->fault)
        buffer_format(&lead, ", since %s", role->fault);
    refusal->message = explain_sentence(buffer_text(&lead), &reasons, &nearest, arena);
    buffer_free(&lead);
    LIST_EACH(reason, &reasons)
        *LIST_PUSH(arena, &refusal->reasons) = blame_claim(spec, *reason);
}

static bool depends_on_others(const struct board *board, const struct role_state *role)
{
    LIST_EACH(link, &role->links)
        if (link->subject && tie_is_ordered(link->tie) &&
            bitmap_count_range(link->tie->peers, 0, board->roles.count) > link->peer)
            return true;
    return false;
}

static bool fails_alone(struct board *board, struct role_state *role)
{
    board_undo(board, 0);
    if (role->prepared->must)
        fill_every_node(board, role);
    if (depends_on_others(board, role))
        return role_lacks(role) > 0 && walk_room(board, role, NULL, 1) == 0;
    greedy_place_role(board, role, NULL);
    return role_lacks(role) > 0;
}

static void explain_together(struct board *board, struct refusal *refusal)
{
    struct arena *arena = board->gang->scope->arena;
    board_undo(board, 0);
    LIST_EACH(role, &board->roles)
        if (role->prepared->must)
            fill_every_node(board, role);
    greedy_place(board, NULL);
    LIST_EACH(role, &board->roles) {
        if (role_lacks(role) > 0) {
            add_role(board, role, " beside the other roles", refusal);
            return;
        }
    }
    greedy_grow(board, NULL, board->least);
    if (board->placed >= board->least)
        return;
    refusal->message = arena_format(arena, "%" PRId64 " members fit, and the gang needs %" PRId64,
                                    board->placed, board->least);
    uint32_t explained = 0;
    LIST_EACH(role, &board->roles)
        if (role->placed < role->most && explained++ < MOST_ROLES_EXPLAINED)
            add_role(board, role, "", refusal);
}

struct refusal gang_explain(struct gang *gang, struct view *view)
{
    if (gang->divided)
        return divided_explain(gang->divided, view);
    struct refusal refusal = {0};
    struct board board;
    board_open(&board, gang, view);
    uint32_t explained = 0;
    LIST_EACH(role, &board.roles) {
        if (explained < MOST_ROLES_EXPLAINED && fails_alone(&board, role)) {
            add_role(&board, role, "", &refusal);
            explained++;
        }
    }
    if (!refusal.message)
        explain_together(&board, &refusal);
    if (!refusal.message)
        refusal.message = "the members have room, but cannot all arrive under their constraints";
    if (refusal.reasons.count == 0)
        *LIST_PUSH(gang->scope->arena, &refusal.reasons) =
            (struct reason){.code = REASON_PACKING, .nodes = board.nodes};
    board_close(&board);
    return refusal;
}

static void add_misses(struct board *board, const struct role_state *role, struct misses *misses)
{
    const struct scope *scope = board->gang->scope;
    const struct prepared_role *prepared = role->prepared;
    struct bars bars = prepared->eligibility.bars;
    bars.capacity = 0;
    LIST_EACH(bar, &role->bars)
        *LIST_PUSH(scope->arena, &bars) = (struct bar){bar->code, bar->key, bar->nodes, true};
    uint32_t first = misses->count;
    misses_add(scope, board->view, role->spec->name, &bars, &prepared->demand, misses);
    for (struct miss *miss = misses->items + first; miss < misses->items + misses->count; miss++) {
        const struct tie *tie = miss->count ? NULL : ties_blocker(role, miss->position);
        if (tie && ties_room(role, miss->position, 1, true) == 0)
            *LIST_PUSH(scope->arena, miss) =
                (struct miss_cause){tie->code, arena_string(scope->arena, tie->key), 0, 0};
        const char *claim = attachments_lack(board, role, miss->position);
        if (claim)
            *LIST_PUSH(scope->arena, miss) = (struct miss_cause){REASON_VOLUME, claim, 1, 0};
        if (prepared->missing)
            *LIST_PUSH(scope->arena, miss) =
                (struct miss_cause){REASON_INSUFFICIENT, prepared->missing,
                                    amounts_get(&role->spec->resources, prepared->missing), 0};
        LIST_EACH(cause, miss) {
            struct reason reason =
                blame_claim(role->spec, (struct reason){cause->code, .key = cause->key});
            cause->code = reason.code;
            cause->key = reason.key;
        }
    }
}

struct misses gang_misses(struct gang *gang, struct view *view)
{
    struct misses misses = {0};
    struct board board;
    board_open_for_first(&board, gang, view);
    LIST_EACH(role, &board.roles)
        add_misses(&board, role, &misses);
    board_close(&board);
    return misses;
}
