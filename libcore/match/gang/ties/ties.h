/* Ties: the constraints among a gang's members, one file for each kind.
 *
 * A tie divides the nodes into domains and counts its peers in each: members of some roles, and
 * perhaps running pods. The counts restrict where members of its subject roles may go.
 *
 *   ties_build()              once for each board
 *   ties_room(), ties_count() before and after each move
 *   ties_allow()              for the search: can the nodes that remain still meet the goal?
 *   ties_complete()           for a finished placement
 *
 * A new kind is a file that defines a struct tie_ops, and an entry in the list in ties.c.
 */
#ifndef MATCH_GANG_TIES_TIES_H
#define MATCH_GANG_TIES_TIES_H

#include "match/gang/board.h"

struct outlook;
struct pool;
struct tie_setup;

/* A kind that has more to keep makes this the first member of its own struct. */
struct tie {
    const struct tie_ops *ops;
    uint32_t number;
    enum reason_code code; /* with `key`, the reason for a refusal */
    const char *key;
    const struct topology *topology;
    uint64_t *subjects; /* sets of roles */
    uint64_t *peers;
    int32_t *subjects_in; /* by domain */
    int32_t *peers_in;
    int64_t total;  /* of `peers_in`, less any pods that an idle cluster would not have */
    bool preferred; /* it guides the greedy pass and forbids nothing */
    bool implied;   /* it follows from another tie */
    bool settled;   /* every placement in the present zone keeps it */
    bool waived;    /* the search is trying the gang without it */
    bool entered;   /* the greedy pass is trying one of its domains */
};

/* One role's part in one tie. */
struct tie_link {
    struct tie *tie;
    struct role_state *role;
    bool subject;
    bool peer;
};

/* All that the solver knows of a kind of tie. Only `size`, `add` and `allows` are required. */
struct tie_ops {
    size_t size;     /* of the kind's struct */
    bool ordered;    /* a member is judged by the members that arrived before it */
    bool gang_only;  /* pods and other copies of the gang are never peers */
    bool separates;  /* a domain takes one member of the roles that are both subject and peer */
    bool needs_peer; /* a subject needs a peer in its domain, and peers elsewhere do not matter */
    bool levels;     /* a full domain opens again as the others catch up */
    bool one_domain; /* the subjects share one domain, which the solver chooses first */

    /* Adds the ties and the bars that a role asks for. */
    void (*add)(struct tie_setup *setup, struct role_state *role);
    /* Adds what follows from them, once every role has been added. */
    void (*finish)(struct board *board);
    /* So many members of the link's role have come to a domain, or left it. */
    void (*count)(const struct tie_link *link, uint32_t domain, int64_t count);
    /* One domain's count of peers has changed. */
    void (*recount)(struct tie *tie, int64_t before, int64_t after);
    /* How many members of the link's role may arrive in a domain now, up to `most`. */
    int64_t (*room)(const struct tie_link *link, uint32_t domain, int64_t most);
    /* False only if no placement on the nodes that remain keeps the tie. */
    bool (*allows)(const struct outlook *outlook, const struct tie *tie);
    /* Whether the subject's members keep a tie that cannot be judged one member at a time. */
    bool (*complete)(const struct tie_link *link);
    /* Takes the place of fill_zone() for a subject. */
    void (*fill)(const struct tie_link *link, struct board *board, const uint64_t *zone,
                 int64_t count);
    /* Whether a placement of several copies as one gang can always be dealt out into copies. */
    bool (*divides)(const struct tie_link *link);
};

static inline bool tie_is_ordered(const struct tie *tie)
{
    return tie->ops->ordered && !tie->waived;
}

/* The tie forbids nothing, at least for now. */
static inline bool tie_is_slack(const struct tie *tie)
{
    return tie->preferred || tie->settled || tie->waived;
}

/* The tie concerns each node alone. */
static inline bool tie_is_local(const struct tie *tie)
{
    return tie->ops->separates && tie->topology->solitary;
}

static inline uint32_t tie_domain(const struct tie *tie, uint32_t position)
{
    return tie->topology->domain_of[position];
}

/* Adds to `unchecked` what the role's ties would need and the snapshots have not told. */
void ties_doubt(const struct gang *gang, const struct role *spec, struct strings *unchecked);
/* Whether it can matter to the gang which other pods there are, amounts aside. */
bool ties_heed_pods(const struct gang *gang);
/* Gives the board its ties, and each role its links and its bars. */
void ties_build(struct board *board);
/* Whether a member may move to any node that has room for it, and nothing else changes. */
bool role_is_loose(const struct role_state *role);

void tie_add_peers(struct tie *tie, uint32_t domain, int64_t count);
void ties_count(const struct role_state *role, uint32_t position, int64_t count);
/* How many members the ties let onto a node, up to `most`. Ordered ties count only with
 * `arriving`, which means that the members come now, before any others. */
int64_t ties_room(const struct role_state *role, uint32_t position, int64_t most, bool arriving);
/* The same for one tie and arriving members. */
int64_t link_room(const struct tie_link *link, uint32_t position, int64_t most);
/* The tie to blame for keeping a member off a node, or NULL. */
const struct tie *ties_blocker(const struct role_state *role, uint32_t position);
bool ties_complete(const struct role_state *role);
/* A bound in the sense of pool.h. It costs a pass over the nodes from place `from` on. */
bool ties_allow(const struct pool *pool, uint32_t from);

#endif
