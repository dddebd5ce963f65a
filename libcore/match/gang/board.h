/* The board, in the terms of gang.h. Moves are taken back in reverse order. A node gets a slot
 * when it is first looked at closely, so an attempt costs only the nodes that it touches. */
#ifndef MATCH_GANG_BOARD_H
#define MATCH_GANG_BOARD_H

#include "match/devices/devices.h"
#include "match/gang/gang.h"

/* Members that are placed already, on one node that is in the cluster. */
struct fixed_members {
    uint32_t position;
    uint32_t count;
};

/* A volume that several pods may mount, and that counts against an attach limit. */
struct role_volume {
    uint64_t id;
    uint32_t column; /* among the gang's */
    const char *claim;
};

/* A role, in the cluster's terms. */
struct prepared_role {
    const struct role *spec;
    struct eligibility eligibility;
    struct demand demand;
    struct amounts each;  /* one member's amounts, for the holds */
    int64_t *amounts;     /* the demand again, by the gang's columns */
    const char *missing;  /* a resource that no node has, or NULL */
    const uint64_t *must; /* for `every_node`: the nodes that need a member */
    int64_t count;        /* the role's `count` and `min`, less its fixed members */
    int64_t min;
    struct {
        LIST_OF(struct fixed_members);
    } fixed;
    struct {
        LIST_OF(struct role_volume);
    } volumes;       /* whose attachments are in `each`, and not in the demand */
    uint64_t digest; /* of all but the name, where the gang has several roles */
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
    bool shares_volumes;     /* some role has `volumes` */
    bool has_own_volumes;    /* some role's demand has attachments */
    struct divided *divided; /* takes the place of the board for a divided role; or NULL */
};

/* The ties count members in 32 bits. */
enum { BOARD_MEMBERS = 1 << 30 };

/* A prepared role on the board. */
struct role_state {
    const struct prepared_role *prepared;
    const struct role *spec;
    uint32_t number;
    const uint64_t *open; /* the eligible nodes, less `bars` */
    struct bars bars;     /* from the ties */
    struct {
        LIST_OF(struct tie_link);
    } links;
    const struct wish *wish; /* NULL unless it claims devices */
    bool contends;           /* for devices, with another role or across nodes */
    const char *fault;       /* in its claims, for which the scheduler would give it up; or NULL */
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
    uint64_t rank;   /* by load, while the slot is in a heap */
    int64_t members; /* on the board */
    int64_t company; /* the members that keep an exclusive one off */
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
    uint32_t role_words;  /* in a set of roles */
    struct arena arena;   /* for as long as the board */
    struct arena scratch; /* a function rewinds what it takes from here */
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
    struct inventory *inventory;   /* NULL unless a role claims devices */
    bool contended;                /* some role contends */
    struct board_volumes *volumes; /* NULL unless the gang shares volumes */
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

/* An empty board, aimed at one copy's minimum. */
void board_open(struct board *board, const struct gang *gang, struct view *view);
/* The same for one member alone, which what affinity implies for the whole gang does not bind. */
void board_open_for_first(struct board *board, const struct gang *gang, struct view *view);
void board_close(struct board *board);
/* Sets the goal: so many copies of the gang, at their minimum or in full. */
void board_aim(struct board *board, int64_t copies, bool full);
bool board_met(const struct board *board);

/* claims.c: gives the board its inventory, and the roles their wishes. */
void claims_open(struct board *board);

/* How many more members of the role a node has devices for, up to `most`. */
static inline int64_t claims_room(const struct board *board, const struct role_state *role,
                                  uint32_t position, int64_t most)
{
    return role->wish ? inventory_room(board->inventory, role->wish, position, most) : most;
}

/* prepare.c: the number of one of the index's columns among the gang's, which may gain it. */
uint32_t gang_column(struct gang *gang, uint32_t column);

/* attachments.c */
void attachments_prepare(struct gang *gang, struct prepared_role *prepared);
void attachments_open(struct board *board);
/* How many more members of the role a node has the attachments for, up to `most`, if it has the
 * role's demand for so many. */
int64_t attachments_room(const struct board *board, const struct role_state *role,
                         uint32_t position, int64_t most);
/* The claim for which a node has no attachment left, or NULL. */
const char *attachments_lack(const struct board *board, const struct role_state *role,
                             uint32_t position);
void attachments_count(struct board *board, const struct role_state *role, struct node_slot *slot,
                       int64_t count);
/* Adds to `hash` what tells two nodes apart that have this room for each role. */
uint64_t attachments_likeness(const struct board *board, const struct node_slot *slot,
                              const int32_t *room, uint64_t hash);

/* NULL for a node that has no slot yet. */
struct node_slot *board_find_slot(const struct board *board, uint32_t position);
struct node_slot *board_slot(struct board *board, uint32_t position);
int64_t slot_members(const struct node_slot *slot, const struct role_state *role);
/* These take a node that a walk gave for the role, and return how many more members it has room
 * for, up to `most`. The first leaves the ties aside, and the second only the ordered ties. */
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

static inline uint64_t *board_no_roles(const struct board *board, struct arena *arena)
{
    return ARENA_NEW(arena, uint64_t, board->role_words);
}

#endif
