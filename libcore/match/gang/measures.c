/* Bounds on amounts.
 *
 * A measure counts one resource in some unit, rounding down, for some of the
 * teams. In units of 1 it says that the total must suffice. In units of a
 * member it says that two 5-core members never share 8 cores.
 */
#include "base/hash.h"
#include "match/gang/pool.h"

#include <stdlib.h>

enum {
    MOST_TEAMS_COMPARED = 32, /* with more, only the totals are measured */
    MOST_SUPPLIES = 1 << 22,  /* measures times nodes, past which no more are taken */
};

static struct measure *new_measure(struct pool *pool)
{
    struct measure *measure = LIST_PUSH(&pool->board->scratch, &pool->measures);
    measure->supply = ARENA_NEW(&pool->board->scratch, int64_t, pool->count + 1);
    return measure;
}

static void accumulate(const struct pool *pool, struct measure *measure)
{
    for (uint32_t place = pool->count; place-- > 0;)
        measure->supply[place] = number_add(measure->supply[place], measure->supply[place + 1]);
}

static void measure_room(struct pool *pool, uint32_t team)
{
    struct measure *measure = new_measure(pool);
    *LIST_PUSH(&pool->board->scratch, measure) = (struct role_weight){team, 1};
    for (uint32_t place = 0; place < pool->count; place++)
        measure->supply[place] = pool->items[place].room[team];
    accumulate(pool, measure);
}

/* A member that has a node to itself uses up all that the node supplies. */
static void weigh_exclusive(const struct pool *pool, struct measure *measure, uint32_t team)
{
    int64_t least = INT64_MAX;
    for (uint32_t place = 0; place < pool->count; place++)
        if (pool->items[place].room[team] > 0)
            least = number_min(least, measure->supply[place]);
    if (least == 0 || least == INT64_MAX)
        return;
    LIST_EACH(weight, measure) {
        if (weight->team == team) {
            weight->each = least;
            return;
        }
    }
    *LIST_PUSH(&pool->board->scratch, measure) = (struct role_weight){team, least};
}

static int lightest_first(const void *a, const void *b)
{
    const struct role_weight *first = a;
    const struct role_weight *second = b;
    int order = NUMBER_ORDER(first->each, second->each);
    return order ? order : NUMBER_ORDER(first->team, second->team);
}

/* `teams` has a bit for each of the first 64; the rest are always in. */
static void measure_column(struct pool *pool, uint64_t teams, uint32_t column, int64_t unit)
{
    struct board *board = pool->board;
    struct measure *measure = new_measure(pool);
    LIST_EACH(team, &board->teams)
        if ((teams & bitmap_bit(team->number)) && team->squad->amounts[column] >= unit)
            *LIST_PUSH(&board->scratch, measure) =
                (struct role_weight){team->number, team->squad->amounts[column] / unit};
    for (uint32_t place = 0; place < pool->count; place++) {
        const struct pool_node *node = &pool->items[place];
        int64_t usable = 0;
        LIST_EACH(weight, measure)
            usable = number_add(usable, number_multiply(node->room[weight->team], weight->each));
        measure->supply[place] = number_min(usable, number_max(0, node->slot->free[column]) / unit);
    }
    LIST_EACH(team, &board->teams)
        if (team->squad->role->exclusive)
            weigh_exclusive(pool, measure, team->number);
    accumulate(pool, measure);
    if (measure->count < 2)
        pool->measures.count--;
    else
        qsort(measure->items, measure->count, sizeof *measure->items, lightest_first);
}

static void measure_once(struct pool *pool, struct map *taken, uint64_t teams, uint32_t column,
                         int64_t unit)
{
    uint64_t hash = hash_number(hash_number(hash_number(teams) + column) + (uint64_t)unit);
    void **known = map_slot(taken, &pool->board->scratch, hash);
    if (*known || unit == 0 || (uint64_t)taken->count * pool->count > MOST_SUPPLIES)
        return;
    *known = pool;
    measure_column(pool, teams, column, unit);
}

/* The teams that fit on no node where this one does not, and so compete for its nodes. */
static uint64_t confined_with(const struct pool *pool, uint32_t team)
{
    uint64_t teams = UINT64_MAX;
    LIST_EACH(node, pool)
        for (uint32_t other = 0; node->room[team] == 0 && other < pool->board->teams.count; other++)
            if (node->room[other] > 0)
                teams &= ~bitmap_bit(other);
    return teams;
}

void measures_take(struct pool *pool)
{
    const struct board *board = pool->board;
    uint32_t columns = board->gang->columns.count;
    struct map taken = {0};
    for (uint32_t team = 0; team < board->teams.count; team++)
        measure_room(pool, team);
    for (uint32_t column = 0; column < columns; column++)
        measure_once(pool, &taken, UINT64_MAX, column, 1);
    if (board->teams.count > MOST_TEAMS_COMPARED)
        return;
    LIST_EACH(team, &board->teams) {
        uint64_t rivals = confined_with(pool, team->number);
        for (uint32_t column = 0; column < columns; column++) {
            measure_once(pool, &taken, rivals, column, 1);
            measure_once(pool, &taken, rivals, column, team->squad->amounts[column]);
        }
    }
}

/* How many members a team could place beyond those that it must. */
static int64_t spare(const struct pool *pool, uint32_t team, uint32_t from)
{
    int64_t room = pool->measures.items[team].supply[from];
    return number_min(pool_allows(pool, team), room) - pool_lacks(pool, team);
}

/* The board's total needs `extra` members beyond the teams' own minimums, of `spares` possible. The
 * lightest of them are the best case. */
static int64_t weigh_extra(const struct pool *pool, const struct measure *measure, uint32_t from,
                           int64_t extra, int64_t spares)
{
    int64_t weightless = spares;
    LIST_EACH(weight, measure)
        weightless -= spare(pool, weight->team, from);
    extra -= weightless;
    int64_t load = 0;
    LIST_EACH(weight, measure) {
        int64_t members = number_max(0, number_min(extra, spare(pool, weight->team, from)));
        load = number_add(load, number_multiply(members, weight->each));
        extra -= members;
    }
    return load;
}

bool measures_allow(const struct pool *pool, uint32_t from)
{
    const struct board *board = pool->board;
    int64_t extra = board->least - board->placed;
    int64_t spares = 0;
    *pool->steps -= board->teams.count;
    for (uint32_t team = 0; team < board->teams.count; team++) {
        if (spare(pool, team, from) < 0)
            return false;
        extra -= pool_lacks(pool, team);
        spares += spare(pool, team, from);
    }
    if (extra > spares)
        return false;
    for (uint32_t i = board->teams.count; i < pool->measures.count; i++) {
        const struct measure *measure = &pool->measures.items[i];
        int64_t load = extra > 0 ? weigh_extra(pool, measure, from, extra, spares) : 0;
        LIST_EACH(weight, measure)
            load = number_add(load, number_multiply(pool_lacks(pool, weight->team), weight->each));
        *pool->steps -= 1 + measure->count / 4;
        if (load > measure->supply[from])
            return false;
    }
    return true;
}
