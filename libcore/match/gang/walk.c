/* Walks over nodes, and the ranking of domains. */
#include "match/gang/solve.h"

/* Keeps the fraction in a prospect's `ease`. */
enum { EASE_SCALE = 1 << 20 };

struct site_walk walk_start(struct board *board, const struct role_state *role,
                            const uint64_t *zone, enum match_policy policy)
{
    const uint64_t *nodes = role->open;
    if (zone) {
        uint64_t *inside = arena_copy(&board->scratch, nodes, board->words * sizeof *nodes);
        bitmap_keep(inside, zone, board->words);
        nodes = inside;
    }
    return (struct site_walk){
        board->view,  &board->scratch,    policy, nodes, &role->prepared->demand,
        board->nodes, .end = board->nodes};
}

int64_t walk_room(struct board *board, const struct role_state *role, const uint64_t *zone,
                  int64_t most)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    struct site_walk walk = walk_start(board, role, zone, POLICY_LONODE);
    int64_t room = 0;
    for (uint32_t position; room < most && (position = walk_next(&walk)) != NO_POSITION;)
        room += board_room(board, role, position, most - room);
    arena_rewind(&board->scratch, mark);
    return room;
}

/* The ranking in the making. */
struct ranking {
    struct board *board;
    const struct tie *tie;
    struct prospects prospects;
    uint32_t *numbers; /* by domain: its prospect's index plus one */
    int64_t *rooms;    /* by domain, for the role in hand */
    bool any_lacking;  /* among the roles so far */
};

static void measure_role(struct ranking *ranking, const struct role_state *role,
                         const uint64_t *zone)
{
    struct board *board = ranking->board;
    bool descends = policy_descends(board->policy);
    struct site_walk walk = walk_start(board, role, zone, POLICY_LONODE);
    WALK_EACH(position, &walk) {
        uint32_t domain = tie_domain(ranking->tie, position);
        int64_t room = domain == NO_DOMAIN ? 0 : board_room(board, role, position, LIMIT_MEMBERS);
        if (room == 0)
            continue;
        if (ranking->numbers[domain] == 0) {
            /* The domain had no room for the earlier roles. */
            *LIST_PUSH(&board->scratch, &ranking->prospects) = (struct prospect){
                domain, UINT32_MAX, 0, ranking->any_lacking ? 0 : INT64_MAX, !ranking->any_lacking};
            ranking->numbers[domain] = ranking->prospects.count;
        }
        struct prospect *prospect = &ranking->prospects.items[ranking->numbers[domain] - 1];
        prospect->first = (uint32_t)number_min(prospect->first, descends ? ~position : position);
        ranking->rooms[domain] += room;
    }
}

static void judge_role(struct ranking *ranking, const struct role_state *role)
{
    int64_t lacks = role_lacks(role);
    LIST_EACH(prospect, &ranking->prospects) {
        int64_t room = ranking->rooms[prospect->domain];
        ranking->rooms[prospect->domain] = 0;
        prospect->reach += number_min(room, role->most - role->placed);
        prospect->adequate = prospect->adequate && room >= lacks;
        if (lacks > 0)
            prospect->ease = number_min(prospect->ease, room * EASE_SCALE / lacks);
    }
    ranking->any_lacking = ranking->any_lacking || lacks > 0;
}

static int by_policy(const void *a, const void *b)
{
    return NUMBER_ORDER(((const struct prospect *)a)->first, ((const struct prospect *)b)->first);
}

static int tightest_first(const void *a, const void *b)
{
    int order =
        NUMBER_ORDER(((const struct prospect *)a)->ease, ((const struct prospect *)b)->ease);
    return order ? order : by_policy(a, b);
}

static int roomiest_first(const void *a, const void *b)
{
    int order =
        NUMBER_ORDER(((const struct prospect *)b)->reach, ((const struct prospect *)a)->reach);
    return order ? order : tightest_first(a, b);
}

struct prospects prospects_find(struct board *board, const struct tie *tie, const uint64_t *roles,
                                const uint64_t *zone)
{
    struct ranking ranking = {
        .board = board,
        .tie = tie,
        .numbers = ARENA_NEW(&board->scratch, uint32_t, tie->topology->domains),
        .rooms = ARENA_NEW(&board->scratch, int64_t, tie->topology->domains),
    };
    BITMAP_EACH(number, roles, board->roles.count) {
        measure_role(&ranking, &board->roles.items[number], zone);
        judge_role(&ranking, &board->roles.items[number]);
    }
    /* A preferred domain that has members already is the one to finish in. */
    LIST_EACH(prospect, &ranking.prospects)
        if (tie->ops->one_domain && tie->peers_in[prospect->domain] > 0)
            prospect->ease = -1;
    LIST_SORT(&ranking.prospects, tie->implied ? by_policy : tightest_first);
    return ranking.prospects;
}

void prospects_put_roomiest_first(struct prospects *prospects)
{
    LIST_SORT(prospects, roomiest_first);
}

const uint64_t *prospect_zone(struct board *board, const struct tie *tie, uint32_t domain,
                              const uint64_t *zone)
{
    uint64_t *nodes = ARENA_NEW(&board->scratch, uint64_t, board->words);
    topology_add_domain(tie->topology, domain, nodes);
    bitmap_keep(nodes, zone, board->words);
    return nodes;
}
