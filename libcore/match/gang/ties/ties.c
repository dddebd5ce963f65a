/* Ties: keeping their counts, and what the counts allow. */
#include "match/gang/board.h"

struct tie *ties_add(struct board *board, enum tie_kind kind, const struct topology *topology,
                     enum reason_code code, const char *key)
{
    struct arena *arena = &board->arena;
    struct tie *tie = ARENA_NEW(arena, struct tie, 1);
    *tie = (struct tie){
        .kind = kind,
        .number = board->ties.count,
        .code = code,
        .key = key,
        .topology = topology,
        .subjects = ARENA_NEW(arena, uint64_t, bitmap_words(board->roles.count)),
        .peers = ARENA_NEW(arena, uint64_t, bitmap_words(board->roles.count)),
        .peers_in = ARENA_NEW(arena, int32_t, topology->domains),
        .subjects_in = ARENA_NEW(arena, int32_t, topology->domains),
        .at_lowest = topology->domains,
    };
    *LIST_PUSH(arena, &board->ties) = tie;
    return tie;
}

void ties_link(struct board *board)
{
    LIST_EACH(tie, &board->ties) {
        board->ordered = board->ordered || tie_is_ordered(*tie);
        LIST_EACH(role, &board->roles) {
            struct tie_link link = {*tie, bitmap_test((*tie)->subjects, role->number),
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
    return true;
}

const struct tie_link *ties_find(const struct role_state *role, enum tie_kind kind)
{
    LIST_EACH(link, &role->links)
        if (link->subject && link->tie->kind == kind)
            return link;
    return NULL;
}

static void note_level(struct tie *tie, int64_t level)
{
    if (level < tie->lowest) {
        tie->lowest = level;
        tie->at_lowest = 0;
    }
    tie->at_lowest += level == tie->lowest;
}

static void follow_lowest(struct tie *tie, int64_t before, int64_t after)
{
    tie->at_lowest -= before == tie->lowest;
    note_level(tie, after);
    if (tie->at_lowest > 0)
        return;
    tie->lowest = INT64_MAX;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        note_level(tie, tie->peers_in[domain]);
}

void tie_add_peers(struct tie *tie, uint32_t domain, int64_t count)
{
    if (domain == NO_DOMAIN)
        return;
    int64_t before = tie->peers_in[domain];
    int64_t after = number_min(before + count, INT32_MAX);
    tie->peers_in[domain] = (int32_t)after;
    tie->total += count;
    if (tie->kind == TIE_SPREAD)
        follow_lowest(tie, before, after);
    if (tie->kind == TIE_SLICED) {
        tie->ragged += after % tie->size != 0;
        tie->ragged -= before % tie->size != 0;
    }
}

void ties_count(const struct role_state *role, uint32_t position, int64_t count)
{
    LIST_EACH(link, &role->links) {
        uint32_t domain = tie_domain(link->tie, position);
        if (link->peer)
            tie_add_peers(link->tie, domain, count);
        if (link->subject && domain != NO_DOMAIN)
            link->tie->subjects_in[domain] += (int32_t)count;
    }
}

static int64_t room_apart(const struct tie_link *link, uint32_t domain, int64_t most)
{
    if (domain == NO_DOMAIN)
        return most;
    if ((link->subject && link->tie->peers_in[domain]) ||
        (link->peer && link->tie->subjects_in[domain]))
        return 0;
    return link->subject && link->peer ? number_min(most, 1) : most;
}

static int64_t room_spread(const struct tie_link *link, uint32_t domain, int64_t most)
{
    const struct tie *tie = link->tie;
    if (!link->subject)
        return most;
    if (domain == NO_DOMAIN)
        return 0;
    int64_t headroom = (tie->too_few ? 0 : tie->lowest) + tie->size - tie->peers_in[domain];
    if (headroom < 0)
        return 0;
    return link->peer ? number_min(most, headroom) : most;
}

static bool may_join(const struct tie *tie, uint32_t domain)
{
    return domain != NO_DOMAIN && (tie->total == 0 || tie->peers_in[domain] > 0);
}

int64_t link_room(const struct tie_link *link, uint32_t position, int64_t most)
{
    uint32_t domain = tie_domain(link->tie, position);
    if (tie_is_slack(link->tie))
        return most;
    switch (link->tie->kind) {
    case TIE_APART:
        return room_apart(link, domain, most);
    case TIE_SPREAD:
        return room_spread(link, domain, most);
    case TIE_TOGETHER:
        return may_join(link->tie, domain) ? most : 0;
    case TIE_NEAR:
    case TIE_SLICED:
        break;
    }
    return most;
}

/* A member needs a peer in each of its domains. With no peer anywhere, one that would be its own
 * peer may go first. */
static const struct tie *unmet_affinity(const struct role_state *role, uint32_t position)
{
    const struct tie *unmet = NULL;
    bool may_start = true;
    LIST_EACH(link, &role->links) {
        const struct tie *tie = link->tie;
        if (tie->kind != TIE_NEAR || !link->subject || tie->waived)
            continue;
        uint32_t domain = tie_domain(tie, position);
        if (domain == NO_DOMAIN)
            return tie;
        if (tie->peers_in[domain] == 0)
            unmet = tie;
        may_start = may_start && link->peer && tie->total == 0;
    }
    return may_start ? NULL : unmet;
}

int64_t ties_room(const struct role_state *role, uint32_t position, int64_t most, bool arriving)
{
    LIST_EACH(link, &role->links) {
        if (arriving || !tie_is_ordered(link->tie))
            most = link_room(link, position, most);
        if (most == 0)
            return 0;
    }
    return arriving && unmet_affinity(role, position) ? 0 : most;
}

const struct tie *ties_blocker(const struct role_state *role, uint32_t position)
{
    LIST_EACH(link, &role->links)
        if (link_room(link, position, 1) == 0)
            return link->tie;
    return unmet_affinity(role, position);
}
