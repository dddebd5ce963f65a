/* The board's use of the device inventory, for roles that have claims. */
#include "match/gang/pool.h"

static void bar_everywhere(struct board *board, struct role_state *role)
{
    *LIST_PUSH(&board->arena, &role->bars) =
        (struct bar){REASON_DEVICE, inventory_lack(board->inventory),
                     filter_every_node(board->index, &board->arena), false};
    role->fault = inventory_fault(board->inventory);
}

/* The scheduler tries every node that has room, and may fill any of them first. */
static void bar_if_faulty(struct board *board, struct role_state *role)
{
    const struct prepared_role *prepared = role->prepared;
    const uint64_t *suspects = wish_suspects(board->inventory, role->wish);
    bool idle = view_window(board->view)->plane == PLANE_IDLE;
    const uint64_t *eligible = idle ? prepared->eligibility.ever : prepared->eligibility.now;
    BITMAP_EACH(position, suspects, suspects ? board->nodes : 0) {
        if (!bitmap_test(eligible, position) || !view_fits(board->view, position / BLOCK_NODES,
                                                           bitmap_bit(position), &prepared->demand))
            continue;
        int64_t most = view_room(board->view, position, &prepared->demand,
                                 prepared->must ? 1 : prepared->count);
        if (inventory_room(board->inventory, role->wish, position, most) < most &&
            inventory_fault(board->inventory)) {
            bar_everywhere(board, role);
            return;
        }
    }
}

void claims_open(struct board *board)
{
    uint32_t claimants = 0;
    LIST_EACH(role, &board->roles) {
        if (!role_claims_devices(role->spec))
            continue;
        if (!board->inventory)
            board->inventory =
                inventory_open(board->index, view_window(board->view), &board->arena);
        role->wish = inventory_wish(board->inventory, role->spec->traits);
        if (wish_is_empty(role->wish))
            role->wish = NULL;
        else
            board->contended |= ++claimants > 1 || wish_is_wide(role->wish);
    }
    for (uint32_t i = 0; claimants > 0 && i < board->roles.count; i++) {
        struct role_state *role = &board->roles.items[i];
        role->contends = role->wish && board->contended;
        if (role->wish)
            bar_if_faulty(board, role);
    }
}

bool claims_allow(const struct pool *pool)
{
    struct board *board = pool->board;
    if (!board->contended)
        return true;
    struct wish_counts wanted = {0};
    uint64_t *nodes = filter_no_node(board->index, &board->scratch);
    LIST_EACH(role, &board->roles) {
        if (!role->wish)
            continue;
        *LIST_PUSH(&board->scratch, &wanted) =
            (struct wish_count){role->wish, pool_lacks(pool, role->number)};
        LIST_EACH(node, pool)
            if (node->room[role->number] > 0)
                bitmap_set(nodes, node->slot->position);
    }
    return inventory_suffices(board->inventory, &wanted, nodes);
}
