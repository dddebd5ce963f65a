/* The list of kinds, and what is the same for all of them. */
#include "match/gang/ties/kind.h"

extern const struct tie_ops tie_mounts, tie_stock, tie_apart, tie_near, tie_spread, tie_together,
    tie_sliced;

/* A refusal blames a role's ties in this order. */
static const struct tie_ops *const kinds[] = {&tie_mounts, &tie_stock,    &tie_apart, &tie_near,
                                              &tie_spread, &tie_together, &tie_sliced};

struct tie *tie_new(struct board *board, const struct tie_ops *ops, const struct topology *topology,
                    enum reason_code code, const char *key)
{
    struct arena *arena = &board->arena;
    struct tie *tie = arena_alloc(arena, 1, ops->size);
    *tie = (struct tie){
        .ops = ops,
        .number = board->ties.count,
        .code = code,
        .key = key,
        .topology = topology,
        .subjects = board_no_roles(board, arena),
        .peers = board_no_roles(board, arena),
        .subjects_in = ARENA_NEW(arena, int32_t, topology->domains),
        .peers_in = ARENA_NEW(arena, int32_t, topology->domains),
    };
    *LIST_PUSH(arena, &board->ties) = tie;
    return tie;
}

void tie_confine(struct board *board, struct tie *tie, struct role_state *role)
{
    bitmap_set(tie->subjects, role->number);
    bitmap_set(tie->peers, role->number);
    if (!tie->preferred)
        role_bar(board, role, tie->code, tie->key, tie->topology->outside);
    LIST_EACH(fixed, &role->prepared->fixed)
        tie_add_peers(tie, tie_domain(tie, fixed->position), fixed->count);
}

void role_bar(struct board *board, struct role_state *role, enum reason_code code, const char *key,
              const uint64_t *nodes)
{
    *LIST_PUSH(&board->arena, &role->bars) = (struct bar){code, key, nodes, false};
}

uint64_t *role_barred(struct board *board, struct role_state *role, enum reason_code code,
                      const char *key)
{
    LIST_EACH(bar, &role->bars)
        if (bar->code == code && text_equal(bar->key, key))
            return (uint64_t *)bar->nodes;
    uint64_t *nodes = filter_no_node(board->index, &board->arena);
    role_bar(board, role, code, key, nodes);
    return nodes;
}

static void add_ties(struct tie_setup *setup, bool gang_only)
{
    LIST_EACH(role, &setup->board->roles)
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (kinds[i]->gang_only == gang_only)
                kinds[i]->add(setup, role);
}

void ties_build(struct board *board)
{
    struct tie_setup setup = {
        .board = board,
        .query = {board->index, &board->arena, NULL},
        .permanent_only = view_window(board->view)->plane != PLANE_NOW,
    };
    add_ties(&setup, false);
    add_ties(&setup, true);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->finish)
            kinds[i]->finish(board);
    LIST_EACH(tie, &board->ties) {
        board->ordered = board->ordered || tie_is_ordered(*tie);
        LIST_EACH(role, &board->roles) {
            struct tie_link link = {*tie, role, bitmap_test((*tie)->subjects, role->number),
                                    bitmap_test((*tie)->peers, role->number)};
            if (link.subject || link.peer)
                *LIST_PUSH(&board->arena, &role->links) = link;
        }
    }
}

bool role_is_loose(const struct role_state *role)
{
    LIST_EACH(link, &role->links)
        if (!tie_is_slack(link->tie) && !tie_is_local(link->tie))
            return false;
    return !role->contends;
}

void tie_add_peers(struct tie *tie, uint32_t domain, int64_t count)
{
    if (domain == NO_DOMAIN)
        return;
    int64_t before = tie->peers_in[domain];
    tie->peers_in[domain] = (int32_t)number_min(before + count, INT32_MAX);
    tie->total += count;
    if (tie->ops->recount)
        tie->ops->recount(tie, before, tie->peers_in[domain]);
}

void ties_count(const struct role_state *role, uint32_t position, int64_t count)
{
    LIST_EACH(link, &role->links) {
        uint32_t domain = tie_domain(link->tie, position);
        if (link->peer)
            tie_add_peers(link->tie, domain, count);
        if (link->subject && domain != NO_DOMAIN)
            link->tie->subjects_in[domain] += (int32_t)count;
        if (link->tie->ops->count)
            link->tie->ops->count(link, domain, count);
    }
}

int64_t link_room(const struct tie_link *link, uint32_t position, int64_t most)
{
    const struct tie *tie = link->tie;
    if (tie_is_slack(tie) || !tie->ops->room)
        return most;
    return tie->ops->room(link, tie_domain(tie, position), most);
}

int64_t ties_room(const struct role_state *role, uint32_t position, int64_t most, bool arriving)
{
    LIST_EACH(link, &role->links)
        if (most != 0 && (arriving || !link->tie->ops->ordered))
            most = link_room(link, position, most);
    return most;
}

/* A missing peer may yet arrive, and an incomplete tie forbids no one node, so they come last. */
const struct tie *ties_blocker(const struct role_state *role, uint32_t position)
{
    const struct tie *blocker = NULL;
    LIST_EACH(link, &role->links) {
        bool blocks = link_room(link, position, 1) == 0;
        if (blocks && !link->tie->ops->needs_peer)
            return link->tie;
        if (blocks || (!blocker && link->tie->ops->complete))
            blocker = link->tie;
    }
    return blocker;
}

bool ties_complete(const struct role_state *role)
{
    LIST_EACH(link, &role->links)
        if (link->tie->ops->complete && !link->tie->waived && !link->tie->ops->complete(link))
            return false;
    return true;
}
