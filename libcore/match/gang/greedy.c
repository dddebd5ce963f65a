/* The greedy pass: role after role, with a domain chosen for those that must share one.
 *
 * Every member arrives past all its ties, so what it places is valid. Its
 * failure proves nothing.
 */
#include "match/gang/solve.h"

/* Domains are chosen inside each other to this depth. Deeper ties still hold. */
enum { DEEPEST_CHOICE = 3 };

static bool place_roles(struct board *board, const uint64_t *roles, const uint64_t *zone,
                        int depth);

static struct tie *undecided_tie(const struct role_state *role)
{
    LIST_EACH(link, &role->links)
        if (link->tie->ops->one_domain && !link->tie->settled && !link->tie->entered)
            return link->tie;
    return NULL;
}

static bool place_in_domain(struct board *board, const struct tie *tie, uint32_t domain,
                            const uint64_t *roles, const uint64_t *zone, int depth)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    bool placed = place_roles(board, roles, prospect_zone(board, tie, domain, zone), depth);
    arena_rewind(&board->scratch, mark);
    return placed;
}

static void choose_domain(struct board *board, const struct tie *tie, const uint64_t *roles,
                          const uint64_t *zone, int depth)
{
    struct prospects prospects = prospects_find(board, tie, roles, zone);
    if (board->growing)
        prospects_put_roomiest_first(&prospects);
    uint32_t moves = board->moves.count;
    LIST_EACH(prospect, &prospects) {
        if (prospect->adequate && place_in_domain(board, tie, prospect->domain, roles, zone, depth))
            return;
        board_undo(board, moves);
    }
    /* No domain has room for all. A preference settles for few domains; a requirement fills the
     * best one, which shows how far it falls short. */
    prospects_put_roomiest_first(&prospects);
    if (tie->preferred && tie->implied)
        prospects.count = 0;
    LIST_EACH(prospect, &prospects)
        if (place_in_domain(board, tie, prospect->domain, roles, zone, depth) || !tie->preferred)
            return;
    if (tie->preferred)
        place_roles(board, roles, zone, depth);
}

/* Places those of `roles` that are the tie's subjects. */
static void place_together(struct board *board, struct tie *tie, const uint64_t *roles,
                           const uint64_t *zone, int depth)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    uint64_t *subjects =
        arena_copy(&board->scratch, tie->subjects, board->role_words * sizeof *subjects);
    bitmap_keep(subjects, roles, board->role_words);
    tie->entered = true;
    choose_domain(board, tie, subjects, zone, depth + 1);
    tie->entered = false;
    arena_rewind(&board->scratch, mark);
}

static bool place_each_once(struct board *board, const uint64_t *roles, const uint64_t *zone,
                            int depth)
{
    const struct tie *failed = NULL;
    bool complete = true;
    LIST_EACH(role, &board->roles) {
        if ((roles && !bitmap_test(roles, role->number)) || role_lacks(role) == 0)
            continue;
        struct tie *tie = depth < DEEPEST_CHOICE ? undecided_tie(role) : NULL;
        if (!tie)
            fill_role(board, role, zone, role_lacks(role));
        else if (tie != failed)
            place_together(board, tie, roles, zone, depth);
        if (role_lacks(role) > 0) {
            complete = false;
            failed = tie;
        }
    }
    return complete;
}

/* Where order matters, one role's arrival may let in another that was turned away. */
static bool place_roles(struct board *board, const uint64_t *roles, const uint64_t *zone, int depth)
{
    for (;;) {
        int64_t before = board->placed;
        if (place_each_once(board, roles, zone, depth))
            return true;
        if (!board->ordered || board->placed == before)
            return false;
    }
}

void greedy_place(struct board *board, const uint64_t *zone)
{
    place_roles(board, NULL, zone, 0);
}

void greedy_place_role(struct board *board, const struct role_state *role, const uint64_t *zone)
{
    uint64_t *alone = board_no_roles(board, &board->arena);
    bitmap_set(alone, role->number);
    place_roles(board, alone, zone, 0);
}

/* Fills the domains that the role prefers and is in already. */
static void grow_in_place(struct board *board, struct role_state *role, const uint64_t *zone,
                          int64_t count)
{
    int64_t goal = role->placed + count;
    LIST_EACH(link, &role->links) {
        const struct tie *tie = link->tie;
        if (!tie->preferred || tie->implied)
            continue;
        struct arena_mark mark = arena_mark(&board->scratch);
        uint64_t *nodes = ARENA_NEW(&board->scratch, uint64_t, board->words);
        for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
            if (tie->peers_in[domain] > 0)
                topology_add_domain(tie->topology, domain, nodes);
        bitmap_keep(nodes, zone, board->words);
        fill_role(board, role, nodes, goal - role->placed);
        arena_rewind(&board->scratch, mark);
    }
}

static int64_t wanted(const struct board *board, const struct role_state *role, int64_t total)
{
    return number_min(role->most - role->placed, total - board->placed);
}

void greedy_grow(struct board *board, const uint64_t *zone, int64_t total)
{
    for (int64_t before = -1; board->placed > before && board->placed < total;) {
        before = board->ordered ? board->placed : INT64_MAX;
        LIST_EACH(role, &board->roles) {
            grow_in_place(board, role, zone, wanted(board, role, total));
            fill_role(board, role, zone, wanted(board, role, total));
        }
    }
}

bool greedy_meets(struct board *board, const uint64_t *zone, uint32_t forced, int64_t *steps)
{
    greedy_place(board, zone);
    greedy_grow(board, zone, board->least);
    return board_met(board) && (forced == 0 || sequence_find(board, steps) == FIT_YES);
}
