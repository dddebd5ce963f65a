/* Slices: each domain has whole slices of one role. Only a whole role may end in a short one. */
#include "match/gang/ties/kind.h"

extern const struct tie_ops tie_sliced;

struct sliced_tie {
    struct tie tie;
    int64_t size;    /* the members of a slice */
    uint32_t ragged; /* how many domains have part of a slice */
};

static int64_t slice_size(const struct tie *tie)
{
    return ((const struct sliced_tie *)tie)->size;
}

static void add_layer(struct board *board, struct role_state *role, struct slice_layer layer)
{
    struct tie *tie = tie_new(board, &tie_sliced, topology_of_label(board->index, layer.key),
                              REASON_TOPOLOGY, layer.key);
    ((struct sliced_tie *)tie)->size = layer.size;
    tie_confine(board, tie, role);
}

static void sliced_add(struct tie_setup *setup, struct role_state *role)
{
    const struct locality *locality = &role->spec->locality;
    if (!locality->slice_key || locality->slice_size == 0 || role->prepared->must)
        return;
    add_layer(setup->board, role, (struct slice_layer){locality->slice_key, locality->slice_size});
    LIST_EACH(layer, &locality->layers)
        add_layer(setup->board, role, *layer);
}

static void sliced_recount(struct tie *tie, int64_t before, int64_t after)
{
    struct sliced_tie *sliced = (struct sliced_tie *)tie;
    sliced->ragged += after % sliced->size != 0;
    sliced->ragged -= before % sliced->size != 0;
}

static bool sliced_complete(const struct tie_link *link)
{
    const struct role_state *role = link->role;
    return role->placed == 0 ||
           ((const struct sliced_tie *)link->tie)->ragged <= (role->placed == role->most);
}

static bool sliced_divides(const struct tie_link *link)
{
    return !link->role->spec->one_per_node && link->role->spec->count % slice_size(link->tie) == 0;
}

static bool sliced_allows(const struct outlook *outlook, const struct tie *tie)
{
    const struct role_state *role =
        &outlook->board->roles.items[bitmap_next(tie->subjects, 0, outlook->board->roles.count)];
    const int64_t *rooms = outlook_domain_rooms(outlook, tie, tie->subjects);
    int64_t short_slice = (tie->total + role->most - role->placed) % slice_size(tie);
    int64_t room = short_slice;
    uint32_t stranded = 0;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++) {
        int64_t whole = (tie->peers_in[domain] + rooms[domain]) / slice_size(tie) * slice_size(tie);
        room += whole;
        stranded += whole < tie->peers_in[domain];
    }
    int64_t lacks = pool_lacks(outlook->pool, role->number);
    if (role->placed + lacks == 0)
        return true;
    return stranded <= (short_slice > 0) && room >= tie->total + lacks;
}

/* Fills a zone by the slices of the next finer layer, if there is one. */
static void fill_below(struct board *board, struct role_state *role, const struct tie *tie,
                       const uint64_t *zone, int64_t count)
{
    bool is_below = false;
    LIST_EACH(link, &role->links) {
        if (is_below && link->tie->ops == &tie_sliced && count > 0) {
            tie_sliced.fill(link, board, zone, count);
            return;
        }
        is_below |= link->tie == tie;
    }
    fill_zone(board, role, zone, count);
}

/* As many whole slices as one domain takes, or all that the role still lacks. */
static void fill_slices(struct board *board, struct role_state *role, const struct tie *tie,
                        uint32_t domain, const uint64_t *zone, int64_t count)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    const uint64_t *nodes = prospect_zone(board, tie, domain, zone);
    uint32_t moves = board->moves.count;
    int64_t before = role->placed;
    fill_below(board, role, tie, nodes, count);
    int64_t whole = role->placed - before - tie->peers_in[domain] % slice_size(tie);
    if (role->placed < role->most && whole < role->placed - before) {
        board_undo(board, moves);
        fill_below(board, role, tie, nodes, whole);
    }
    arena_rewind(&board->scratch, mark);
}

static void sliced_fill(const struct tie_link *link, struct board *board, const uint64_t *zone,
                        int64_t count)
{
    const struct tie *tie = link->tie;
    struct role_state *role = link->role;
    struct arena_mark mark = arena_mark(&board->scratch);
    struct prospects prospects = prospects_find(board, tie, tie->subjects, zone);
    int64_t past_slice = (tie->total + count) % slice_size(tie);
    int64_t goal = role->placed + count + (past_slice ? slice_size(tie) - past_slice : 0);
    goal = number_min(goal, role->most);
    /* The second round is for a short last slice, which fits where a whole one did not. */
    for (int round = 0; round < 2; round++)
        LIST_EACH(prospect, &prospects)
            if (role->placed < goal)
                fill_slices(board, role, tie, prospect->domain, zone, goal - role->placed);
    arena_rewind(&board->scratch, mark);
}

const struct tie_ops tie_sliced = {
    .size = sizeof(struct sliced_tie),
    .gang_only = true,
    .add = sliced_add,
    .recount = sliced_recount,
    .allows = sliced_allows,
    .complete = sliced_complete,
    .fill = sliced_fill,
    .divides = sliced_divides,
};
