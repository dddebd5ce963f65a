/* Walks over nodes, and the ranking of domains. */
#include "match/gang/walk.h"

#include <stdlib.h>

/* Past this many picks by load, sorting the rest is cheaper than asking the view for each. */
enum { PICKS_BEFORE_SORTING = 48 };

/* Keeps the fraction in a prospect's `ease`. */
enum { EASE_SCALE = 1 << 20 };

struct node_walk walk_start(struct board *board, const struct role_state *role,
                            const uint64_t *zone, enum match_policy policy)
{
    struct node_walk walk = {board, &role->prepared->demand, role->open, .policy = policy};
    if (zone) {
        uint64_t *nodes = ARENA_NEW(&board->scratch, uint64_t, board->words);
        for (uint32_t word = 0; word < board->words; word++)
            nodes[word] = role->open[word] & zone[word];
        walk.nodes = nodes;
    }
    return walk;
}

static uint64_t fitting(const struct node_walk *walk, uint32_t block, uint64_t sites)
{
    return sites ? view_fits(walk->board->view, block, sites, walk->demand) : 0;
}

static uint32_t next_by_position(struct node_walk *walk)
{
    bool descends = policy_descends(walk->policy);
    if (walk->given == 1) {
        walk->block = walk->last / BLOCK_NODES;
        walk->word = fitting(walk, walk->block, walk->nodes[walk->block] & ~bitmap_bit(walk->last));
    }
    while (!walk->word) {
        walk->block += descends ? UINT32_MAX : 1;
        if (walk->block >= walk->board->words)
            return NO_POSITION;
        walk->word = fitting(walk, walk->block, walk->nodes[walk->block]);
    }
    uint32_t bit = descends ? word_highest(walk->word) : word_lowest(walk->word);
    walk->word &= ~bitmap_bit(bit);
    return walk->block * BLOCK_NODES + bit;
}

static int descending(const void *a, const void *b)
{
    return NUMBER_ORDER(*(const uint64_t *)b, *(const uint64_t *)a);
}

static void sort_rest(struct node_walk *walk)
{
    struct board *board = walk->board;
    for (uint32_t block = 0; block < board->words; block++) {
        for (uint64_t word = fitting(walk, block, walk->rest[block]); word; word &= word - 1) {
            uint32_t position = block * BLOCK_NODES + word_lowest(word);
            uint32_t load = view_load(board->view, position, NULL, 0);
            *LIST_PUSH(&board->scratch, &walk->sorted) = load_rank(walk->policy, load, position);
        }
    }
    if (walk->sorted.count > 1)
        qsort(walk->sorted.items, walk->sorted.count, sizeof *walk->sorted.items, descending);
}

static uint32_t next_by_load(struct node_walk *walk)
{
    struct board *board = walk->board;
    if (!walk->rest)
        walk->rest = arena_copy(&board->scratch, walk->nodes, board->words * sizeof *walk->rest);
    bitmap_clear(walk->rest, walk->last);
    if (walk->given < PICKS_BEFORE_SORTING)
        return view_pick(board->view, walk->rest, walk->demand, walk->policy);
    if (walk->given == PICKS_BEFORE_SORTING)
        sort_rest(walk);
    return walk->sorted.count ? (uint32_t)walk->sorted.items[--walk->sorted.count] : NO_POSITION;
}

uint32_t walk_step(struct node_walk *walk)
{
    if (walk->given == 0)
        walk->last = view_pick(walk->board->view, walk->nodes, walk->demand, walk->policy);
    else if (policy_goes_by_load(walk->policy))
        walk->last = next_by_load(walk);
    else
        walk->last = next_by_position(walk);
    walk->given++;
    return walk->last;
}

int64_t walk_room(struct board *board, const struct role_state *role, const uint64_t *zone,
                  int64_t most)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    struct node_walk walk = walk_start(board, role, zone, POLICY_LONODE);
    int64_t room = 0;
    for (uint32_t position; room < most && (position = walk_step(&walk)) != NO_POSITION;)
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
    struct node_walk walk = walk_start(board, role, zone, POLICY_LONODE);
    WALK_EACH(position, &walk) {
        uint32_t domain = tie_domain(ranking->tie, position);
        int64_t room = domain == NO_DOMAIN ? 0 : board_room(board, role, position, LIMIT_MEMBERS);
        if (room == 0)
            continue;
        if (ranking->numbers[domain] == 0) {
            /* Until now it had room for no role. */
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

static void sort_prospects(struct prospects *prospects, int (*order)(const void *, const void *))
{
    if (prospects->count > 1)
        qsort(prospects->items, prospects->count, sizeof *prospects->items, order);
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
    sort_prospects(&ranking.prospects, tie->implied ? by_policy : tightest_first);
    return ranking.prospects;
}

void prospects_put_roomiest_first(struct prospects *prospects)
{
    sort_prospects(prospects, roomiest_first);
}

const uint64_t *prospect_zone(struct board *board, const struct tie *tie, uint32_t domain,
                              const uint64_t *zone)
{
    uint64_t *nodes = ARENA_NEW(&board->scratch, uint64_t, board->words);
    topology_add_domain(tie->topology, domain, nodes);
    for (uint32_t word = 0; zone && word < board->words; word++)
        nodes[word] &= zone[word];
    return nodes;
}
