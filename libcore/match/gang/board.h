/* The board: one attempt to place a gang in one view. For the files gang*.c alone.
 *
 * Members are put on nodes and taken back in reverse order; the index never
 * changes. A node gets a slot when it is first looked at closely, so an attempt
 * costs the nodes that it touches. Wherever a function takes a `zone`, that is
 * a set of nodes to stay inside, or NULL for all.
 */
#ifndef MATCH_GANG_BOARD_H
#define MATCH_GANG_BOARD_H

#include "base/bitmap.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/number.h"
#include "index/topology.h"
#include "match/common/filter.h"
#include "match/gang/gang.h"

/* A role, in the cluster's terms. */
struct prepared_role {
    const struct role *spec;
    struct eligibility eligibility;
    struct demand demand;
    struct amounts each;  /* for its holds */
    int64_t *amounts;     /* the demand again, by the gang's columns */
    const char *missing;  /* a resource that no node has, or NULL */
    const uint64_t *must; /* for `every_node`: the nodes that need a member */
    int64_t count;        /* the role's `count` and `min`, less its fixed members */
    int64_t min;
    uint64_t digest; /* of all but its name, where the gang has several roles */
};

struct gang {
    const struct scope *scope;
    const struct request *request;
    struct {
        LIST_OF(struct prepared_role);
    } roles; /* hardest to place first, whatever the request's order */
    struct {
        LIST_OF(uint32_t);
    } columns; /* the index's columns that any role asks for */
    int64_t min_total;
};

/* The ties count members in 32 bits. */
enum { BOARD_MEMBERS = 1 << 30 };

enum tie_kind {
    TIE_APART,    /* no domain has a subject and a peer other than itself */
    TIE_NEAR,     /* a subject joins a domain that has a peer */
    TIE_SPREAD,   /* a subject joins a domain that is not too far above the emptiest */
    TIE_TOGETHER, /* the subjects share one domain */
    TIE_SLICED,   /* each domain has whole slices of subjects */
};

/* A constraint among members: a count of them for each domain. The roles that feed it are counted,
 * with any matching pods, and those that hold it are bound by the counts. */
struct tie {
    enum tie_kind kind;
    uint32_t number;
    enum reason_code code; /* for a reason */
    const char *key;
    const struct topology *topology;
    uint64_t *subjects; /* sets of roles */
    uint64_t *peers;
    int32_t *peers_in; /* by domain */
    int32_t *subjects_in;
    int64_t total; /* of `fed`, less any pods that an idle cluster would not have */

    int64_t size;       /* the skew allowed, or the members of a slice */
    int64_t lowest;     /* spread: the least of `fed` */
    uint32_t at_lowest; /* spread: the domains that have that */
    bool too_few;       /* spread: with fewer domains than it asks for, the emptiest counts as 0 */
    uint32_t ragged;    /* slices: the domains that have part of one */
    bool preferred;     /* together: it guides the greedy pass and forbids nothing */
    bool implied;       /* together: it follows from affinity */
    bool settled;       /* together: the zone keeps to one domain already */
    bool waived;        /* the search is trying the gang without it */
    bool entered;       /* together: the greedy pass is trying a domain */
};

struct tie_link {
    struct tie *tie;
    bool subject;
    bool peer;
};

/* A prepared role on the board. */
struct role_state {
    const struct prepared_role *prepared;
    const struct role *spec;
    uint32_t number;
    const uint64_t *open; /* where the plane and other pods let it go */
    struct bars bars;     /* what other pods and topology add to the prepared role's */
    struct {
        LIST_OF(struct tie_link);
    } links;
    int64_t per_node;
    int64_t least; /* the goal is from `least` to `most` members */
    int64_t most;
    int64_t placed;
};

struct slot_share {
    struct slot_share *next;
    uint32_t role;
    int64_t count;
};

struct node_slot {
    uint32_t position;
    uint32_t place;  /* in the search's pool */
    uint64_t rank;   /* by load, while it is in a heap */
    int64_t members; /* on the board */
    int64_t company; /* those that an exclusive member would mind */
    bool sealed;     /* by an exclusive member */
    struct slot_share *shares;
    int64_t free[]; /* by the gang's columns */
};

struct move {
    struct node_slot *slot;
    struct role_state *role;
    int64_t count;
};

struct moves {
    LIST_OF(struct move);
};

struct board {
    const struct gang *gang;
    struct index *index;
    struct view *view;
    enum match_policy policy; /* for the order of nodes */
    uint32_t nodes;
    uint32_t words;       /* in a set of nodes */
    struct arena arena;   /* for as long as the board */
    struct arena scratch; /* whoever takes from it rewinds it */
    struct {
        LIST_OF(struct role_state);
    } roles;
    struct {
        LIST_OF(struct tie *);
    } ties;
    struct map slots_by_position;
    struct {
        LIST_OF(struct node_slot *);
    } slots;
    struct moves moves;
    int64_t placed;
    int64_t least; /* over all roles */
    bool ordered;  /* some tie depends on the order in which members arrive */
    bool growing;  /* roles will go on past `least`, so roomy domains beat tight ones */
    /* What the searches may still spend, and what small ones may spend beyond that. */
    int64_t steps;
    int64_t small_steps;
    uint32_t reorders; /* greedy passes in other orders, so far */
};

/* board.c */

/* An empty board, aimed at one copy's minimum. */
void board_open(struct board *board, const struct gang *gang, struct view *view);
void board_close(struct board *board);
/* Sets the goal: so many copies of the gang, at their minimum or in full. */
void board_aim(struct board *board, int64_t copies, bool full);
bool board_met(const struct board *board);

/* NULL for a node that has no slot yet. */
struct node_slot *board_find_slot(const struct board *board, uint32_t position);
struct node_slot *board_slot(struct board *board, uint32_t position);
int64_t slot_members(const struct node_slot *slot, const struct role_state *role);
/* These take a node that a walk gave for the role, and return how many more members it has room
 * for, up to `most`. The first leaves the ties aside, and the second those that need an order. */
int64_t slot_room(const struct board *board, const struct node_slot *slot,
                  const struct role_state *role, int64_t most);
int64_t board_room(const struct board *board, const struct role_state *role, uint32_t position,
                   int64_t most);

void board_put(struct board *board, struct role_state *role, struct node_slot *slot, int64_t count);
/* Puts as many as may arrive now, up to `most`, and returns how many. */
int64_t board_offer(struct board *board, struct role_state *role, uint32_t position, int64_t most);
/* Takes back all but the first `moves` moves. */
void board_undo(struct board *board, uint32_t moves);

/* Leaves no more than `most` in an account. Returns the rest, for the caller to give back. */
static inline int64_t steps_ration(int64_t *steps, int64_t most)
{
    int64_t set_aside = *steps > most ? *steps - most : 0;
    *steps -= set_aside;
    return set_aside;
}

static inline int64_t role_lacks(const struct role_state *role)
{
    return number_max(0, role->least - role->placed);
}

/* ties.c */

static inline bool tie_is_ordered(const struct tie *tie)
{
    return (tie->kind == TIE_NEAR || tie->kind == TIE_SPREAD) && !tie->waived;
}

/* It forbids nothing, at least for now. */
static inline bool tie_is_slack(const struct tie *tie)
{
    return tie->preferred || tie->settled || tie->waived;
}

/* It concerns each node alone. */
static inline bool tie_is_local(const struct tie *tie)
{
    return tie->kind == TIE_APART && tie->topology->solitary;
}

static inline uint32_t tie_domain(const struct tie *tie, uint32_t position)
{
    return tie->topology->domain_of[position];
}

/* A new tie that no role holds or feeds. */
struct tie *ties_add(struct board *board, enum tie_kind kind, const struct topology *topology,
                     enum reason_code code, const char *key);
/* Gives each role its links, once every tie has its subjects, its peers and its pods. */
void ties_link(struct board *board);
/* Whether a member may move to any node that has room for it, and nothing else changes. */
bool role_is_loose(const struct role_state *role);
/* The role's first link of a kind that it holds, or NULL. */
const struct tie_link *ties_find(const struct role_state *role, enum tie_kind kind);

void tie_add_peers(struct tie *tie, uint32_t domain, int64_t count);
void ties_count(const struct role_state *role, uint32_t position, int64_t count);
/* How many members the ties let onto a node, up to `most`. With `arriving`, they must be able to
 * come now, before any others. */
int64_t ties_room(const struct role_state *role, uint32_t position, int64_t most, bool arriving);
/* The same for one arriving role and one tie, but for affinity, whose ties answer together. */
int64_t link_room(const struct tie_link *link, uint32_t position, int64_t most);
/* The tie that keeps a member from arriving, or NULL. */
const struct tie *ties_blocker(const struct role_state *role, uint32_t position);

/* peers.c and locality.c: each adds ties, and bars to the roles. */

void peers_tie(struct board *board);
/* Adds to `unchecked` what the role's peers would need and the snapshots have not told. */
void peers_doubt(const struct gang *gang, const struct role *spec, struct strings *unchecked);
void locality_tie(struct board *board);
void role_bar(struct board *board, struct role_state *role, enum reason_code code, const char *key,
              const uint64_t *nodes);

#endif
