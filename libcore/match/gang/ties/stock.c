/* Claims that have no volume yet: each takes a spare volume that its node can reach, or else space
 * from which one is made there.
 *
 * There is one tie for each class. Its domains are the sets of nodes that reach the same volumes
 * and spaces. As in kube-scheduler, a claim takes the smallest volume that suits it. The claims of
 * other groups whose pods are still to come are served first.
 */
#include "match/gang/ties/kind.h"

extern const struct tie_ops tie_stock;

/* An offer or a space. */
struct lot {
    const struct volume_offer *offer; /* NULL for a space */
    const uint64_t *nodes;
    int64_t left; /* of an offer, 1 or 0 */
    int64_t largest;
};

/* The last answer of stock_room() for one domain. */
struct stock_answer {
    const struct role_state *role;
    uint64_t version;
    int64_t most;
    int64_t room;
};

struct stock_domain {
    LIST_OF(struct lot *); /* the offers, smallest first, and then the spaces */
    uint32_t position;     /* of one of its nodes */
    struct stock_answer answer;
};

/* A claim that several members may use. Only the first draws on the stock. */
struct shared_draw {
    uint32_t users;
    uint32_t domain;
    struct lot *lot;
    int64_t amount;
};

/* What one claim of one member has taken. `lot` is NULL if that is nothing. */
struct taking {
    const struct traits *traits;
    uint32_t domain;
    struct shared_draw *shared;
    struct lot *lot;
    int64_t amount;
};

struct stock_tie {
    struct tie tie;
    struct board *board;
    const char *class;
    struct stock_domain *domains;
    struct map shared;
    struct map reaches; /* of the mounts' `provision`, by address */
    struct {
        LIST_OF(struct taking);
    } takings;
    uint64_t version;
};

struct lots {
    LIST_OF(struct lot);
};

static bool draws_on(const struct volume_mount *mount, const char *class)
{
    return mount->draw && text_equal(mount->draw->terms.class, class);
}

/* Volumes of one zone have equal filters, and so get the same set. */
static const uint64_t *reach_of(struct index *index, const struct filter *filter)
{
    uint64_t key[] = {hash_string("reach of a volume", 0), codec_hash(&schema_filter, filter)};
    const uint64_t *nodes = *index_memo(index, key, sizeof key);
    if (!nodes)
        nodes = filter_nodes(index, filter, index_arena(index));
    *index_memo(index, key, sizeof key) = (void *)nodes;
    return nodes;
}

static bool may_provision(struct stock_tie *stock, const struct volume_mount *mount,
                          uint32_t domain)
{
    if (!mount->provision)
        return false;
    void **nodes = map_slot(&stock->reaches, &stock->board->arena, (uintptr_t)mount->provision);
    if (!*nodes)
        *nodes = (void *)reach_of(stock->board->index, mount->provision);
    return bitmap_test(*nodes, stock->domains[domain].position);
}

static bool lot_serves(const struct lot *lot, const struct volume_draw *draw, bool provisions)
{
    if (!lot->offer)
        return provisions && draw->rationed && draw->terms.bytes <= lot->left &&
               draw->terms.bytes <= lot->largest;
    return lot->left > 0 && (!draw->volume || text_equal(draw->volume, lot->offer->name)) &&
           offer_suits(lot->offer, &draw->terms, &draw->selector);
}

static bool draw_lot(struct stock_tie *stock, const struct volume_mount *mount,
                     struct taking *taking)
{
    bool provisions = may_provision(stock, mount, taking->domain);
    LIST_EACH(lot, &stock->domains[taking->domain]) {
        if (!lot_serves(*lot, mount->draw, provisions))
            continue;
        taking->lot = *lot;
        taking->amount = (*lot)->offer ? 1 : mount->draw->terms.bytes;
        taking->lot->left -= taking->amount;
        return true;
    }
    return provisions && !mount->draw->rationed;
}

static bool take_claim(struct stock_tie *stock, const struct volume_mount *mount,
                       struct taking *taking)
{
    if (!mount->shared)
        return draw_lot(stock, mount, taking);
    struct arena *arena = &stock->board->arena;
    uint64_t key = hash_string(mount->key, hash_string(taking->traits->namespace, 0));
    struct shared_draw *shared =
        slot_value(map_slot(&stock->shared, arena, key), arena, sizeof *shared);
    taking->shared = shared;
    if (shared->users++ > 0)
        return shared->domain == taking->domain;
    bool served = draw_lot(stock, mount, taking);
    *shared = (struct shared_draw){1, taking->domain, taking->lot, taking->amount};
    return served;
}

/* Adds one taking for each of a member's claims, served or not. */
static bool take_member(struct stock_tie *stock, const struct traits *traits, uint32_t domain)
{
    bool served = true;
    LIST_EACH(mount, &traits->mounts) {
        if (!draws_on(mount, stock->class))
            continue;
        struct taking taking = {.traits = traits, .domain = domain};
        served &= take_claim(stock, mount, &taking);
        *LIST_PUSH(&stock->board->arena, &stock->takings) = taking;
    }
    return served;
}

static void give_back(const struct taking *taking)
{
    struct shared_draw *shared = taking->shared;
    if (shared && --shared->users == 0 && shared->lot)
        shared->lot->left += shared->amount;
    if (!shared && taking->lot)
        taking->lot->left += taking->amount;
}

/* Members mostly leave in reverse order, so the search from the end is short. */
static void release_member(struct stock_tie *stock, const struct traits *traits, uint32_t domain)
{
    uint32_t claims = 0;
    LIST_EACH(mount, &traits->mounts)
        claims += draws_on(mount, stock->class);
    struct taking *takings = stock->takings.items;
    uint32_t end = stock->takings.count;
    while (takings[end - 1].traits != traits || takings[end - 1].domain != domain)
        end--;
    for (uint32_t i = end - claims; i < end; i++)
        give_back(&takings[i]);
    memmove(takings + end - claims, takings + end, (stock->takings.count - end) * sizeof *takings);
    stock->takings.count -= claims;
}

static void stock_count(const struct tie_link *link, uint32_t domain, int64_t count)
{
    struct stock_tie *stock = (struct stock_tie *)link->tie;
    stock->version++;
    for (; count > 0; count--)
        take_member(stock, link->role->spec->traits, domain);
    for (; count < 0; count++)
        release_member(stock, link->role->spec->traits, domain);
}

static bool took_any(const struct stock_tie *stock, uint32_t from)
{
    for (uint32_t i = from; i < stock->takings.count; i++)
        if (stock->takings.items[i].amount > 0)
            return true;
    return false;
}

static int64_t stock_room(const struct tie_link *link, uint32_t domain, int64_t most)
{
    struct stock_tie *stock = (struct stock_tie *)link->tie;
    struct stock_answer *last = &stock->domains[domain].answer;
    if (last->role == link->role && last->version == stock->version &&
        (most <= last->most || last->room < last->most))
        return number_min(most, last->room);
    uint32_t floor = stock->takings.count;
    int64_t room = 0;
    while (room < most) {
        uint32_t before = stock->takings.count;
        if (!take_member(stock, link->role->spec->traits, domain))
            break;
        /* After a member that took nothing, every other is served too. */
        room = took_any(stock, before) ? room + 1 : most;
    }
    while (stock->takings.count > floor)
        give_back(&stock->takings.items[--stock->takings.count]);
    *last = (struct stock_answer){link->role, stock->version, most, room};
    return room;
}

static bool stock_allows(const struct outlook *outlook, const struct tie *tie)
{
    struct board *board = outlook->board;
    uint64_t *one = board_no_roles(board, &board->scratch);
    BITMAP_EACH(role, tie->subjects, board->roles.count) {
        struct tie_link link = {(struct tie *)tie, &board->roles.items[role], true, true};
        bitmap_set(one, role);
        const int64_t *rooms = outlook_domain_rooms(outlook, tie, one);
        bitmap_clear(one, role);
        int64_t lacks = pool_lacks(outlook->pool, role);
        for (uint32_t domain = 0; lacks > 0 && domain < tie->topology->domains; domain++)
            if (rooms[domain] > 0)
                lacks -= stock_room(&link, domain, number_min(rooms[domain], lacks));
        if (lacks > 0)
            return false;
    }
    return true;
}

static void add_offers(struct board *board, const struct volume_offers *offers, struct map *names,
                       struct lots *lots)
{
    LIST_EACH(offer, offers) {
        void **known = map_slot_string(names, &board->arena, offer->name);
        if (!*known)
            *LIST_PUSH(&board->arena, lots) =
                (struct lot){offer, reach_of(board->index, &offer->nodes), .left = 1};
        *known = lots;
    }
}

static int lot_order(const void *first, const void *second)
{
    const struct volume_offer *a = ((const struct lot *)first)->offer;
    const struct volume_offer *b = ((const struct lot *)second)->offer;
    int order = NUMBER_ORDER(a->terms.bytes, b->terms.bytes);
    return order ? order : strcmp(a->name, b->name);
}

static struct lots gather_lots(struct board *board, const char *class,
                               const struct traits_list *users)
{
    const struct scope *scope = board->gang->scope;
    const struct storage_stock *stock = scope->stock.find(scope->stock.context, class);
    struct lots lots = {0};
    struct map names = {0};
    add_offers(board, &stock->offers, &names, &lots);
    LIST_EACH(user, users)
        LIST_EACH(mount, &(*user)->mounts)
            if (draws_on(mount, class))
                add_offers(board, &mount->draw->given, &names, &lots);
    LIST_SORT(&lots, lot_order);
    LIST_EACH(space, &stock->spaces)
        *LIST_PUSH(&board->arena, &lots) =
            (struct lot){NULL, reach_of(board->index, &space->nodes), space->bytes, space->largest};
    return lots;
}

static void mark_reach(struct board *board, const uint64_t *nodes, struct map *seen,
                       uint64_t *marks)
{
    void **known = map_slot(seen, &board->arena, (uintptr_t)nodes);
    if (*known)
        return;
    *known = marks;
    uint64_t mark = hash_number(seen->count);
    BITMAP_EACH(position, nodes, board->nodes)
        marks[position] += mark;
}

static const struct topology *divide_nodes(struct board *board, const char *class,
                                           const struct lots *lots, const struct traits_list *users)
{
    struct arena *arena = &board->arena;
    uint64_t *marks = ARENA_NEW(arena, uint64_t, board->nodes);
    struct map seen = {0};
    LIST_EACH(lot, lots)
        mark_reach(board, lot->nodes, &seen, marks);
    LIST_EACH(user, users)
        LIST_EACH(mount, &(*user)->mounts)
            if (draws_on(mount, class) && mount->provision)
                mark_reach(board, reach_of(board->index, mount->provision), &seen, marks);
    uint32_t *domain_of = ARENA_NEW(arena, uint32_t, board->nodes);
    struct topology topology = {.domain_of = domain_of,
                                .outside = filter_no_node(board->index, arena)};
    struct map domains = {0};
    for (uint32_t position = 0; position < board->nodes; position++) {
        void **first = map_slot(&domains, arena, marks[position]);
        domain_of[position] = *first ? *(uint32_t *)*first : topology.domains++;
        *first = &domain_of[position];
    }
    return arena_copy(arena, &topology, sizeof topology);
}

static void deal_lots(struct stock_tie *stock, const struct lots *lots)
{
    struct board *board = stock->board;
    const struct topology *topology = stock->tie.topology;
    uint64_t *chosen = filter_no_node(board->index, &board->arena);
    stock->domains = ARENA_NEW(&board->arena, struct stock_domain, topology->domains);
    for (uint32_t position = 0; position < board->nodes; position++)
        stock->domains[topology->domain_of[position]].position = position;
    for (uint32_t domain = 0; domain < topology->domains; domain++)
        bitmap_set(chosen, stock->domains[domain].position);
    uint64_t *reached = filter_no_node(board->index, &board->arena);
    LIST_EACH(lot, lots) {
        memcpy(reached, chosen, board->words * sizeof *reached);
        bitmap_keep(reached, lot->nodes, board->words);
        BITMAP_EACH(position, reached, board->nodes)
            *LIST_PUSH(&board->arena, &stock->domains[topology->domain_of[position]]) = lot;
    }
}

static void serve_others(struct tie_setup *setup, struct stock_tie *stock,
                         const struct traits_list *others)
{
    LIST_EACH(other, others) {
        struct headcounts homes = peers_nodes(setup, (*other)->hash);
        LIST_EACH(home, &homes)
            for (int64_t i = 0; i < home->there + home->later; i++)
                take_member(stock, *other, tie_domain(&stock->tie, home->position));
    }
}

static struct tie *stock_tie_new(struct tie_setup *setup, const struct volume_mount *mount)
{
    struct board *board = setup->board;
    const char *class = mount->draw->terms.class;
    struct traits_list others =
        setup->permanent_only ? (struct traits_list){0} : census_drawing(&setup->query, class);
    struct traits_list users = others;
    users.capacity = 0;
    LIST_EACH(role, &board->roles)
        if (role->spec->traits)
            *LIST_PUSH(&board->arena, &users) = role->spec->traits;
    struct lots lots = gather_lots(board, class, &users);
    struct stock_tie *stock = (struct stock_tie *)tie_new(
        board, &tie_stock, divide_nodes(board, class, &lots, &users), REASON_VOLUME, mount->key);
    stock->board = board;
    stock->class = class;
    deal_lots(stock, &lots);
    serve_others(setup, stock, &others);
    return &stock->tie;
}

static void stock_add(struct tie_setup *setup, struct role_state *role)
{
    if (!role->spec->traits)
        return;
    LIST_EACH(mount, &role->spec->traits->mounts) {
        if (!mount->draw)
            continue;
        uint64_t key = hash_string(mount->draw->terms.class, hash_string("stock", 0));
        void **known = map_slot(&setup->ties, &setup->board->arena, key);
        if (!*known)
            *known = stock_tie_new(setup, mount);
        struct tie *tie = *known;
        bitmap_set(tie->subjects, role->number);
        bitmap_set(tie->peers, role->number);
    }
}

const struct tie_ops tie_stock = {
    .size = sizeof(struct stock_tie),
    .add = stock_add,
    .count = stock_count,
    .room = stock_room,
    .allows = stock_allows,
};
