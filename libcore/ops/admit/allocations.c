#include "ops/admit/allocations.h"

enum { MOST_ORDERS = 8 };

static struct inventory *inventory_of(struct allocator *allocator)
{
    if (!allocator->inventory)
        allocator->inventory =
            inventory_of_allocations(allocator->index, allocator->input, allocator->arena);
    return allocator->inventory;
}

/* Gives how many of the members in `order` were served. If not all, nothing stays taken. */
static uint32_t serve(struct allocator *allocator, const struct request *request,
                      const struct hold *const *seats, const struct ids *order,
                      const struct wish *const *wishes, struct pod_answer *pods)
{
    uint32_t served = 0;
    for (; served < order->count; served++) {
        uint64_t member = order->items[served];
        if (!inventory_choose(
                allocator->inventory, wishes[request->notes.members.items[member].role],
                index_position(allocator->index, seats[member]->node), &pods[member].devices))
            break;
    }
    for (uint32_t i = 0; served < order->count && i < served; i++)
        inventory_undo(allocator->inventory);
    return served;
}

bool allocations_choose(struct allocator *allocator, const struct request *request,
                        const struct hold *const *seats, struct pod_answer *pods)
{
    const struct members *members = &request->notes.members;
    struct ids order = {0};
    for (uint32_t i = 0; i < members->count; i++)
        if (seats[i] && members->items[i].devices.count > 0)
            *LIST_PUSH(allocator->arena, &order) = i;
    if (order.count == 0)
        return true;
    const struct wish **wishes =
        ARENA_NEW(allocator->arena, const struct wish *, request->roles.count);
    LIST_EACH(member, &order) {
        uint32_t role = members->items[*member].role;
        if (!wishes[role])
            wishes[role] =
                inventory_wish(inventory_of(allocator), request->roles.items[role].traits);
    }
    /* The placement may have rested on another order, so a member that is left short goes first. */
    for (uint32_t tries = 0; tries < MOST_ORDERS; tries++) {
        uint32_t served = serve(allocator, request, seats, &order, wishes, pods);
        if (served == order.count) {
            LIST_EACH(member, &order)
                pods[*member].reserves = true;
            return true;
        }
        uint64_t failed = order.items[served];
        memmove(order.items + 1, order.items, served * sizeof failed);
        order.items[0] = failed;
    }
    return false;
}
