/* Why a gang does not fit: which role, how many of it do, and what rules out one more. */
#include "match/common/explain.h"
#include "base/text.h"
#include "match/gang/solve.h"

#include <inttypes.h>

/* A refusal speaks of at most this many roles. */
enum { MOST_ROLES_EXPLAINED = 4 };

static void count_nodes(struct board *board, const struct team *team, struct reasons *reasons,
                        enum reason_code code, const char *key, uint32_t nodes)
{
    struct reason reason = {code, team->squad->role->name, key, .nodes = nodes};
    explain_count(reasons, board->gang->scope->arena, reason);
}

/* Returns whether the gang's own members are what keeps another off the node. */
static bool explain_slot(struct board *board, const struct team *team, const struct node_slot *slot,
                         struct reasons *reasons)
{
    const struct gang *gang = board->gang;
    if (slot_room(board, slot, team, 1) > 0)
        return false;
    bool lacking = false;
    for (uint32_t i = 0; i < gang->columns.count; i++) {
        if (team->squad->amounts[i] == 0 || slot->free[i] >= team->squad->amounts[i])
            continue;
        const char *resource = index_resource(board->index, gang->columns.items[i]);
        count_nodes(board, team, reasons, REASON_INSUFFICIENT, resource, 1);
        lacking = true;
    }
    if (!lacking) {
        const char *own = slot_members(slot, team) > 0 ? team->squad->role->name : NULL;
        count_nodes(board, team, reasons, REASON_OCCUPIED, own, 1);
    }
    return true;
}

/* For a node that would take a member if the board were empty. */
static void explain_node(struct board *board, const struct team *team, uint32_t position,
                         struct reasons *reasons)
{
    const struct node_slot *slot = board_find_slot(board, position);
    if (slot && team->squad->must && slot_members(slot, team) > 0)
        return;
    if (slot && explain_slot(board, team, slot, reasons))
        return;
    const struct tie *tie = ties_blocker(team, position);
    const struct tie_link *sliced = ties_find(team, TIE_SLICED);
    if (!tie && sliced)
        tie = sliced->tie;
    count_nodes(board, team, reasons, tie ? tie->code : REASON_PACKING, tie ? tie->key : NULL, 1);
}

/* The nodes that no bar rules out. Those that an `every_node` role leaves alone need no reason. */
static uint64_t *explain_team_bars(struct board *board, const struct team *team,
                                   struct reasons *reasons)
{
    const struct squad *squad = team->squad;
    struct scope scope = *board->gang->scope;
    struct bars bars = squad->eligibility.bars;
    bars.capacity = 0;
    LIST_EACH(bar, &team->bars) {
        struct bar *copy = LIST_PUSH(scope.arena, &bars);
        *copy = *bar;
        copy->key = arena_string(scope.arena, bar->key);
    }
    if (squad->must) {
        uint64_t *others = ARENA_NEW(scope.arena, uint64_t, board->words);
        for (uint32_t word = 0; word < board->words; word++)
            others[word] = ~squad->must[word];
        scope.without = others;
    }
    return explain_bars(&scope, view_window(board->view)->plane, squad->role->name, &bars, reasons);
}

static struct reasons explain_team(struct board *board, const struct team *team)
{
    const struct squad *squad = team->squad;
    struct reasons reasons = {0};
    uint64_t *rest = explain_team_bars(board, team, &reasons);
    if (squad->missing) {
        uint32_t nodes = bitmap_count_range(rest, 0, board->nodes);
        count_nodes(board, team, &reasons, REASON_INSUFFICIENT, squad->missing, nodes);
        return reasons;
    }
    explain_shortages(board->gang->scope, board->view, squad->role->name, rest, &squad->demand,
                      &reasons);
    BITMAP_EACH(position, rest, board->nodes)
        explain_node(board, team, position, &reasons);
    return reasons;
}

static void add_team(struct board *board, const struct team *team, const char *setting,
                     struct refusal *refusal)
{
    struct arena *arena = board->gang->scope->arena;
    const struct role *role = team->squad->role;
    int64_t fixed = team->squad->must ? 0 : role->count - team->squad->count;
    struct reasons reasons = explain_team(board, team);
    struct buffer lead = {0};
    if (refusal->message)
        buffer_format(&lead, "%s. ", refusal->message);
    buffer_string(&lead, text_or(role->name, "members"));
    buffer_string(&lead, ": ");
    buffer_integer(&lead, fixed + team->placed);
    buffer_string(&lead, " of ");
    buffer_integer(&lead, fixed + team->most);
    buffer_string(&lead, " fit");
    buffer_string(&lead, setting);
    if (team->least < team->most && team->placed < team->least)
        buffer_format(&lead, ", and it needs %" PRId64, fixed + team->least);
    refusal->message = explain_sentence(buffer_text(&lead), &reasons, arena);
    buffer_free(&lead);
    LIST_EACH(reason, &reasons)
        *LIST_PUSH(arena, &refusal->reasons) = *reason;
}

static bool depends_on_others(const struct board *board, const struct team *team)
{
    LIST_EACH(link, &team->links)
        if (link->holds && tie_is_ordered(link->tie) &&
            bitmap_count_range(link->tie->feeders, 0, board->teams.count) > link->feeds)
            return true;
    return false;
}

static bool fails_alone(struct board *board, struct team *team)
{
    uint64_t *alone = ARENA_NEW(&board->arena, uint64_t, bitmap_words(board->teams.count));
    bitmap_set(alone, team->number);
    board_undo(board, 0);
    if (team->squad->must)
        fill_every_node(board, team);
    if (depends_on_others(board, team))
        return team_lacks(team) > 0 && walk_room(board, team, NULL, 1) == 0;
    greedy_place(board, alone, NULL);
    return team_lacks(team) > 0;
}

static void explain_together(struct board *board, struct refusal *refusal)
{
    struct arena *arena = board->gang->scope->arena;
    board_undo(board, 0);
    LIST_EACH(team, &board->teams)
        if (team->squad->must)
            fill_every_node(board, team);
    greedy_place(board, NULL, NULL);
    LIST_EACH(team, &board->teams) {
        if (team_lacks(team) > 0) {
            add_team(board, team, " beside the other roles", refusal);
            return;
        }
    }
    greedy_grow(board, NULL, board->least);
    if (board->placed >= board->least)
        return;
    refusal->message = arena_format(arena, "%" PRId64 " members fit, and the gang needs %" PRId64,
                                    board->placed, board->least);
    uint32_t explained = 0;
    LIST_EACH(team, &board->teams)
        if (team->placed < team->most && explained++ < MOST_ROLES_EXPLAINED)
            add_team(board, team, "", refusal);
}

struct refusal gang_explain(struct gang *gang, struct view *view)
{
    struct refusal refusal = {0};
    struct board board;
    board_open(&board, gang, view);
    uint32_t explained = 0;
    LIST_EACH(team, &board.teams) {
        if (explained < MOST_ROLES_EXPLAINED && fails_alone(&board, team)) {
            add_team(&board, team, "", &refusal);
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
