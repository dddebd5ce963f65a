/* Volumes that several pods may mount. Each takes one attachment on a node for all its users, and
 * none where it is attached already. So it is no part of a role's demand: the first member to
 * bring it takes the attachment from the slot.
 */
#include "match/gang/board.h"

struct board_volumes {
    struct arena *arena;
    struct map users; /* an int64_t by volume and node: the members, and 1 for all other users */
};

void attachments_prepare(struct gang *gang, struct prepared_role *prepared)
{
    const struct traits *traits = prepared->spec->traits;
    for (uint32_t i = 0; traits && i < traits->mounts.count; i++) {
        const struct volume_mount *mount = &traits->mounts.items[i];
        uint64_t volume = attached_volume(mount);
        int column = volume ? index_column(gang->scope->index, mount->attaches) : NO_COLUMN;
        if (column < 0)
            continue;
        *LIST_PUSH(gang->scope->arena, &prepared->volumes) =
            (struct role_volume){volume, gang_column(gang, (uint32_t)column), mount->key};
        gang->shares_volumes = true;
    }
}

void attachments_open(struct board *board)
{
    board->volumes = ARENA_NEW(&board->arena, struct board_volumes, 1);
    board->volumes->arena = &board->arena;
}

static int64_t *users_of(const struct board *board, const struct role_volume *volume,
                         uint32_t position)
{
    struct arena *arena = board->volumes->arena;
    void **known = map_slot(&board->volumes->users, arena, hash_number(volume->id) + position);
    if (!*known) {
        int64_t users = attached_throughout(board->index, position, volume->id,
                                            view_window(board->view), arena);
        *known = arena_copy(arena, &users, sizeof users);
    }
    return *known;
}

/* How many of the role's volumes of one column a member would bring to the node. */
static int64_t brought(const struct board *board, const struct role_state *role, uint32_t position,
                       uint32_t column)
{
    int64_t count = 0;
    LIST_EACH(volume, &role->prepared->volumes)
        count += volume->column == column && *users_of(board, volume, position) == 0;
    return count;
}

/* The members that the volume's column has room for, if it is not attached; else `most`. */
static int64_t room_beside(const struct board *board, const struct role_state *role,
                           const struct role_volume *volume, uint32_t position, int64_t most)
{
    if (*users_of(board, volume, position) > 0)
        return most;
    const struct node_slot *slot = board_find_slot(board, position);
    int64_t free =
        slot ? slot->free[volume->column]
             : view_free(board->view, position, board->gang->columns.items[volume->column]);
    int64_t needed = brought(board, role, position, volume->column);
    int64_t own = role->prepared->amounts[volume->column];
    if (free < needed)
        return 0;
    return own ? number_min(most, (free - needed) / own) : most;
}

int64_t attachments_room(const struct board *board, const struct role_state *role,
                         uint32_t position, int64_t most)
{
    LIST_EACH(volume, &role->prepared->volumes)
        most = room_beside(board, role, volume, position, most);
    return most;
}

const char *attachments_lack(const struct board *board, const struct role_state *role,
                             uint32_t position)
{
    LIST_EACH(volume, &role->prepared->volumes)
        if (room_beside(board, role, volume, position, 1) == 0)
            return volume->claim;
    return NULL;
}

void attachments_count(struct board *board, const struct role_state *role, struct node_slot *slot,
                       int64_t count)
{
    LIST_EACH(volume, &role->prepared->volumes) {
        int64_t *users = users_of(board, volume, slot->position);
        slot->free[volume->column] -= (*users + count > 0) - (*users > 0);
        *users += count;
    }
}

uint64_t attachments_likeness(const struct board *board, const struct node_slot *slot,
                              const int32_t *room, uint64_t hash)
{
    int64_t usable = 0;
    LIST_EACH(role, &board->roles)
        usable += room[role->number] > 0 ? role->prepared->volumes.count : 0;
    LIST_EACH(role, &board->roles) {
        for (uint32_t i = 0; room[role->number] > 0 && i < role->prepared->volumes.count; i++) {
            const struct role_volume *volume = &role->prepared->volumes.items[i];
            int64_t free = slot->free[volume->column];
            /* Beside members' own volumes, any number may matter. */
            if (!board->gang->has_own_volumes)
                free = number_min(free, usable);
            hash = hash_number(hash + (uint64_t)free * 2 +
                               (*users_of(board, volume, slot->position) > 0));
        }
    }
    return hash;
}
