/* Bounds on amounts.
 *
 * A measure counts one resource in some unit, rounding down, for some of the
 * roles. In units of 1 it says that the total must suffice. In units of a
 * member it says that two 5-core members never share 8 cores.
 */
#include "match/gang/pool.h"

enum {
    MOST_ROLES_COMPARED = 32, /* with more, only the totals are measured */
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

static void measure_room(struct pool *pool, uint32_t role)
{
    struct measure *measure = new_measure(pool);
    *LIST_PUSH(&pool->board->scratch, measure) = (struct role_weight){role, 1};
    for (uint32_t place = 0; place < pool->count; place++)
        measure->supply[place] = pool->items[place].room[role];
    accumulate(pool, measure);
}

/* A member that has a node to itself uses up all that the node supplies. */
static void weigh_exclusive(const struct pool *pool, struct measure *measure, uint32_t role)
{
    int64_t least = INT64_MAX;
    for (uint32_t place = 0; place < pool->count; place++)
        if (pool->items[place].room[role] > 0)
            least = number_min(least, measure->supply[place]);
    if (least == 0 || least == INT64_MAX)
        return;
    LIST_EACH(weight, measure) {
        if (weight->role == role) {
            weight->each = least;
            return;
        }
    }
    *LIST_PUSH(&pool->board->scratch, measure) = (struct role_weight){role, least};
}

static int lightest_first(const void *a, const void *b)
{
    const struct role_weight *first = a;
    const struct role_weight *second = b;
    int order = NUMBER_ORDER(first->each, second->each);
    return order ? order : NUMBER_ORDER(first->role, second->role);
}

/* `roles` has a bit for each of the first 64; the rest are always in. */
static void measure_column(struct pool *pool, uint64_t roles, uint32_t column, int64_t unit)
{
    struct board *board = pool->board;
    struct measure *measure = new_measure(pool);
    LIST_EACH(role, &board->roles)
        if ((roles & bitmap_bit(role->number)) && role->prepared->amounts[column] >= unit)
            *LIST_PUSH(&board->scratch, measure) =
                (struct role_weight){role->number, role->prepared->amounts[column] / unit};
    for (uint32_t place = 0; place < pool->count; place++) {
        const struct pool_node *node = &pool->items[place];
        int64_t usable = 0;
        LIST_EACH(weight, measure)
            usable = number_add(usable, number_multiply(node->room[weight->role], weight->each));
        measure->supply[place] = number_min(usable, number_max(0, node->slot->free[column]) / unit);
    }
    LIST_EACH(role, &board->roles)
        if (role->spec->exclusive)
            weigh_exclusive(pool, measure, role->number);
    accumulate(pool, measure);
    if (measure->count < 2)
        pool->measures.count--;
    else
        LIST_SORT(measure, lightest_first);
}

static void measure_once(struct pool *pool, struct map *taken, uint64_t roles, uint32_t column,
                         int64_t unit)
{
    uint64_t hash = hash_number(hash_number(hash_number(roles) + column) + (uint64_t)unit);
    void **known = map_slot(taken, &pool->board->scratch, hash);
    if (*known || unit == 0 || (uint64_t)taken->count * pool->count > MOST_SUPPLIES)
        return;
    *known = pool;
    measure_column(pool, roles, column, unit);
}

/* The roles that fit on no node where this one does not, and so compete for its nodes. */
static uint64_t confined_with(const struct pool *pool, uint32_t role)
{
    uint64_t roles = UINT64_MAX;
    LIST_EACH(node, pool)
        for (uint32_t other = 0; node->room[role] == 0 && other < pool->board->roles.count; other++)
            if (node->room[other] > 0)
                roles &= ~bitmap_bit(other);
    return roles;
}

void measures_take(struct pool *pool)
{
    const struct board *board = pool->board;
    uint32_t columns = board->gang->columns.count;
    struct map taken = {0};
    for (uint32_t role = 0; role < board->roles.count; role++)
        measure_room(pool, role);
    for (uint32_t column = 0; column < columns; column++)
        measure_once(pool, &taken, UINT64_MAX, column, 1);
    if (board->roles.count > MOST_ROLES_COMPARED)
        return;
    LIST_EACH(role, &board->roles) {
        uint64_t rivals = confined_with(pool, role->number);
        for (uint32_t column = 0; column < columns; column++) {
            measure_once(pool, &taken, rivals, column, 1);
            measure_once(pool, &taken, rivals, column, role->prepared->amounts[column]);
        }
    }
}

/* How many members a role could place beyond those that it must. */
static int64_t spare(const struct pool *pool, uint32_t role, uint32_t from)
{
    int64_t room = pool->measures.items[role].supply[from];
    return number_min(pool_allows(pool, role), room) - pool_lacks(pool, role);
}

/* The board's total needs `extra` members beyond the roles' own minimums, of `spares` possible. The
 * lightest of them are the best case. */
static int64_t weigh_extra(const struct pool *pool, const struct measure *measure, uint32_t from,
                           int64_t extra, int64_t spares)
{
    int64_t weightless = spares;
    LIST_EACH(weight, measure)
        weightless -= spare(pool, weight->role, from);
    extra -= weightless;
    int64_t load = 0;
    LIST_EACH(weight, measure) {
        int64_t members = number_max(0, number_min(extra, spare(pool, weight->role, from)));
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
    *pool->steps -= board->roles.count;
    for (uint32_t role = 0; role < board->roles.count; role++) {
        if (spare(pool, role, from) < 0)
            return false;
        extra -= pool_lacks(pool, role);
        spares += spare(pool, role, from);
    }
    if (extra > spares)
        return false;
    for (uint32_t i = board->roles.count; i < pool->measures.count; i++) {
        const struct measure *measure = &pool->measures.items[i];
        int64_t load = extra > 0 ? weigh_extra(pool, measure, from, extra, spares) : 0;
        LIST_EACH(weight, measure)
            load = number_add(load, number_multiply(pool_lacks(pool, weight->role), weight->each));
        *pool->steps -= 1 + measure->count / 4;
        if (load > measure->supply[from])
            return false;
    }
    return true;
}
