/* The board: its goal, its slots and its moves. */
#include "match/gang/ties/ties.h"

/* Small problems have enough steps to finish. */
#define SEARCH_STEPS INT64_C(8000000)
#define SMALL_SEARCH_STEPS INT64_C(100000000)

static const uint64_t *open_nodes(struct board *board, const struct role_state *role)
{
    const struct eligibility *eligibility = &role->prepared->eligibility;
    bool idle = view_window(board->view)->plane == PLANE_IDLE;
    const uint64_t *eligible = idle ? eligibility->ever : eligibility->now;
    if (role->prepared->missing)
        return ARENA_NEW(&board->arena, uint64_t, board->words);
    if (role->bars.count == 0)
        return eligible;
    uint64_t *open = arena_copy(&board->arena, eligible, board->words * sizeof *open);
    LIST_EACH(bar, &role->bars)
        bitmap_remove(open, bar->nodes, board->words);
    return open;
}

void board_open(struct board *board, const struct gang *gang, struct view *view)
{
    const struct survey *survey = index_survey(gang->scope->index);
    *board = (struct board){
        .gang = gang,
        .index = gang->scope->index,
        .view = view,
        .policy = gang->scope->policy,
        .nodes = survey->nodes,
        .words = survey->node_blocks,
        .role_words = bitmap_words(gang->roles.count),
        .steps = SEARCH_STEPS,
        .small_steps = SMALL_SEARCH_STEPS,
    };
    board->roles.count = gang->roles.count;
    board->roles.items = ARENA_NEW(&board->arena, struct role_state, board->roles.count);
    for (uint32_t number = 0; number < board->roles.count; number++) {
        board->roles.items[number].prepared = &gang->roles.items[number];
        board->roles.items[number].number = number;
        board->roles.items[number].spec = gang->roles.items[number].spec;
    }
    claims_open(board);
    if (gang->shares_volumes)
        attachments_open(board);
    ties_build(board);
    LIST_EACH(role, &board->roles)
        role->open = open_nodes(board, role);
    board_aim(board, 1, false);
}

void board_open_for_first(struct board *board, const struct gang *gang, struct view *view)
{
    board_open(board, gang, view);
    LIST_EACH(tie, &board->ties)
        (*tie)->settled = (*tie)->implied;
}

void board_close(struct board *board)
{
    arena_free(&board->arena);
    arena_free(&board->scratch);
}

void board_aim(struct board *board, int64_t copies, bool full)
{
    board->least = board->gang->min_total * copies;
    LIST_EACH(role, &board->roles) {
        const struct prepared_role *prepared = role->prepared;
        role->most = number_min(prepared->count * copies, BOARD_MEMBERS / board->roles.count);
        role->least = full ? role->most : prepared->min * copies;
        role->per_node = prepared->spec->one_per_node || prepared->must ? copies : INT64_MAX;
        if (prepared->spec->exclusive)
            role->per_node = 1;
    }
}

bool board_met(const struct board *board)
{
    LIST_EACH(role, &board->roles)
        if (role->placed < role->least || !ties_complete(role))
            return false;
    return board->placed >= board->least;
}

struct node_slot *board_find_slot(const struct board *board, uint32_t position)
{
    return map_find(&board->slots_by_position, position);
}

struct node_slot *board_slot(struct board *board, uint32_t position)
{
    void **known = map_slot(&board->slots_by_position, &board->arena, position);
    if (*known)
        return *known;
    uint32_t columns = board->gang->columns.count;
    struct node_slot *slot =
        arena_alloc(&board->arena, 1, sizeof *slot + columns * sizeof *slot->free);
    slot->position = position;
    for (uint32_t i = 0; i < columns; i++)
        slot->free[i] = view_free(board->view, position, board->gang->columns.items[i]);
    *known = slot;
    *LIST_PUSH(&board->arena, &board->slots) = slot;
    return slot;
}

static struct slot_share *find_share(const struct node_slot *slot, const struct role_state *role)
{
    struct slot_share *share = slot->shares;
    while (share && share->role != role->number)
        share = share->next;
    return share;
}

int64_t slot_members(const struct node_slot *slot, const struct role_state *role)
{
    const struct slot_share *share = find_share(slot, role);
    return share ? share->count : 0;
}

int64_t slot_room(const struct board *board, const struct node_slot *slot,
                  const struct role_state *role, int64_t most)
{
    const struct prepared_role *prepared = role->prepared;
    if (slot->sealed || (prepared->spec->exclusive && slot->company > 0))
        return 0;
    if (role->per_node != INT64_MAX)
        most = number_min(most, role->per_node - slot_members(slot, role));
    for (uint32_t i = 0; i < board->gang->columns.count; i++) {
        int64_t amount = prepared->amounts[i];
        if (amount == 0)
            continue;
        if (slot->free[i] < amount)
            return 0;
        if (most > 1)
            most = number_min(most, slot->free[i] / amount);
    }
    if (board->volumes)
        most = attachments_room(board, role, slot->position, most);
    return claims_room(board, role, slot->position, most);
}

int64_t board_room(const struct board *board, const struct role_state *role, uint32_t position,
                   int64_t most)
{
    most = ties_room(role, position, number_min(most, role->per_node), false);
    if (most == 0)
        return 0;
    const struct node_slot *slot = board_find_slot(board, position);
    if (slot)
        return slot_room(board, slot, role, most);
    most = view_room(board->view, position, &role->prepared->demand, most);
    if (board->volumes)
        most = attachments_room(board, role, position, most);
    return claims_room(board, role, position, most);
}

static void count_members(struct board *board, struct role_state *role, struct node_slot *slot,
                          int64_t count)
{
    const struct prepared_role *prepared = role->prepared;
    struct slot_share *share = find_share(slot, role);
    if (!share) {
        share = ARENA_NEW(&board->arena, struct slot_share, 1);
        *share = (struct slot_share){slot->shares, role->number, 0};
        slot->shares = share;
    }
    share->count += count;
    for (uint32_t i = 0; i < board->gang->columns.count; i++)
        slot->free[i] -= prepared->amounts[i] * count;
    if (board->volumes)
        attachments_count(board, role, slot, count);
    slot->members += count;
    if (!prepared->must)
        slot->company += count;
    if (prepared->spec->exclusive)
        slot->sealed = count > 0;
    role->placed += count;
    board->placed += count;
    ties_count(role, slot->position, count);
}

void board_put(struct board *board, struct role_state *role, struct node_slot *slot, int64_t count)
{
    *LIST_PUSH(&board->arena, &board->moves) = (struct move){slot, role, count};
    count_members(board, role, slot, count);
    if (role->wish)
        inventory_take(board->inventory, role->wish, slot->position, count);
}

int64_t board_offer(struct board *board, struct role_state *role, uint32_t position, int64_t most)
{
    int64_t count = ties_room(role, position, most, true);
    if (count == 0)
        return 0;
    struct node_slot *slot = board_slot(board, position);
    count = slot_room(board, slot, role, count);
    if (count > 0)
        board_put(board, role, slot, count);
    return count;
}

void board_undo(struct board *board, uint32_t moves)
{
    while (board->moves.count > moves) {
        const struct move *move = &board->moves.items[--board->moves.count];
        count_members(board, move->role, move->slot, -move->count);
        if (move->role->wish)
            inventory_undo(board->inventory);
    }
}
