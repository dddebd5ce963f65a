#include "ops/policy/peers.h"

enum { OTHER_PLACES = 16 };

/* A reserved group that counts some of the newcomer's members. */
struct peer_watcher {
    struct attempt attempt;
    struct window window;
    const char *topology; /* of a term that selects them */
};

struct peer_watchers {
    LIST_OF(struct peer_watcher);
};

static bool selects(const struct attempt *attempt, const struct peer_term *term)
{
    struct census_query query = {attempt->scope.index, attempt->session->scratch, NULL};
    LIST_EACH(role, &attempt->group->request.roles)
        if (role->traits && census_term_matches(&query, term, role->traits))
            return true;
    return false;
}

static const char *counting_topology(const struct attempt *attempt, const struct request *reserved)
{
    LIST_EACH(role, &reserved->roles) {
        LIST_EACH(spread, &role->spreads)
            if (selects(attempt, &spread->term))
                return spread->term.topology;
        LIST_EACH(term, &role->attracts)
            if (selects(attempt, term))
                return term->topology;
    }
    return NULL;
}

/* With the newcomer counted as `guest`, unless that is NULL. */
static bool is_content(struct peer_watcher *watcher, const struct group *guest)
{
    struct attempt *attempt = &watcher->attempt;
    struct whatif whatif = whatif_begin(attempt->session);
    if (guest)
        whatif_take_room(&whatif, guest);
    bool content = matcher_allows(attempt->matcher, &watcher->window, &attempt->group->holds);
    whatif_undo(&whatif);
    return content;
}

/* On its own reservation a group yields only to the older ones that are due, so none can wait for
 * another in a circle. */
static bool concerns(const struct attempt *attempt, const struct booking *booking)
{
    const struct window *window = &attempt->window;
    if (window->kept)
        return booking->start == window->start && booking->id < window->group;
    return booking->start == TIME_NONE || booking->start >= window->start;
}

/* Those that start while the newcomer runs, or while it would have under its old reservation. */
static struct peer_watchers find_watchers(const struct attempt *attempt)
{
    struct session *session = attempt->session;
    const struct group *old = attempt->group->status == GROUP_RESERVED ? attempt->group : NULL;
    int64_t before = number_max(window_end(&attempt->window), old ? old->end : 0);
    struct bookings bookings =
        attempt_bookings(attempt, (struct booking_query){BOOKED_TIED, .before = before});
    struct peer_watchers watchers = {0};
    LIST_EACH(booking, &bookings) {
        if (!concerns(attempt, booking))
            continue;
        const struct group *group =
            ledger_listed_group(session->ledger, booking->id, session->scratch);
        struct peer_watcher watcher = {.topology = counting_topology(attempt, &group->request)};
        struct error error;
        if (!watcher.topology || !attempt_begin(&watcher.attempt, session, group, NULL, &error))
            continue;
        /* One with no start is judged a moment after the newcomer has come. */
        watcher.window = attempt_own_window(
            &watcher.attempt, group->start == TIME_NONE ? attempt->window.start + 1 : group->start);
        if (is_content(&watcher, old))
            *LIST_PUSH(session->scratch, &watchers) = watcher;
    }
    return watchers;
}

static const struct peer_watcher *first_upset(const struct attempt *attempt,
                                              struct peer_watchers *watchers,
                                              const struct holds *holds)
{
    struct group guest = *attempt->group;
    guest.id = guest.id ? guest.id : UINT64_MAX;
    life_enter(&guest, attempt->window.planned ? GROUP_RESERVED : GROUP_ALLOCATED,
               attempt->window.start, *holds);
    LIST_EACH(watcher, watchers)
        if (!is_content(watcher, &guest))
            return watcher;
    return NULL;
}

/* Adds the domain that has the most of these members to a set of nodes. */
static void avoid_fullest(const struct scope *scope, const char *key, const struct holds *holds,
                          uint64_t *nodes)
{
    const struct topology *topology = topology_of_label(scope->index, key);
    int64_t *members = ARENA_NEW(scope->arena, int64_t, topology->domains);
    uint32_t fullest = NO_DOMAIN;
    LIST_EACH(hold, holds) {
        uint32_t domain = topology->domain_of[index_position(scope->index, hold->node)];
        if (domain == NO_DOMAIN)
            continue;
        members[domain] += hold->count;
        if (fullest == NO_DOMAIN || members[domain] > members[fullest])
            fullest = domain;
    }
    if (fullest != NO_DOMAIN)
        topology_add_domain(topology, fullest, nodes);
}

static bool place_in(struct attempt *attempt, const struct scope *scope, struct holds *holds)
{
    struct matcher *matcher = matcher_prepare_quietly(scope, &attempt->group->request);
    return matcher && matcher_place(matcher, &attempt->window, holds) == FIT_YES;
}

/* Keeps out of one domain after another, and then tries the members far apart. */
static bool move_aside(struct attempt *attempt, struct peer_watchers *watchers,
                       const struct peer_watcher *upset)
{
    struct scope scope = attempt->scope;
    struct holds holds = attempt->holds;
    uint64_t *avoided = filter_no_node(scope.index, scope.arena);
    bitmap_add(avoided, scope.avoid, index_survey(scope.index)->node_blocks);
    scope.avoid = avoided;
    for (int turn = 0; upset && turn < OTHER_PLACES; turn++) {
        avoid_fullest(&scope, upset->topology, &holds, avoided);
        if (!place_in(attempt, &scope, &holds))
            break;
        upset = first_upset(attempt, watchers, &holds);
    }
    scope = attempt->scope;
    scope.policy = POLICY_SPREAD;
    if (upset && (policy_takes_whole_nodes(attempt->scope.policy) ||
                  !place_in(attempt, &scope, &holds) || first_upset(attempt, watchers, &holds)))
        return false;
    attempt->holds = holds;
    return true;
}

enum verdict peers_gate(struct attempt *attempt, enum verdict so_far)
{
    const struct group *group = attempt->group;
    if (so_far != VERDICT_STARTS || (attempt->window.kept && attempt->window.planned))
        return so_far;
    struct peer_watchers watchers = find_watchers(attempt);
    const struct peer_watcher *upset =
        watchers.count ? first_upset(attempt, &watchers, &attempt->holds) : NULL;
    /* A manager's holds are those that were found safe. */
    if (!upset ||
        (!attempt->pinned && !group->request.children && move_aside(attempt, &watchers, upset)))
        return so_far;
    const struct group *reserved = upset->attempt.group;
    struct arena *arena = attempt->session->scratch;
    attempt->later = reserved->start == TIME_NONE ? TIME_NEVER : upset->window.start + 1;
    attempt->refusal = refusal_of(
        arena, (struct reason){.code = REASON_QUEUED, .key = reserved->name},
        arena_format(arena,
                     "it would break the affinity or the spread on %s of %s, which is reserved",
                     upset->topology, reserved->name));
    return VERDICT_RESERVED_AHEAD;
}
