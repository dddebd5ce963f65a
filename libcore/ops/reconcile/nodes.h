/* The roster: the state's nodes while a snapshot is applied, before the index knows them.
 *
 * A node is its name and its twin number, and keeps its id through every
 * snapshot. One that is removed stays as `gone`, so that what names it counts
 * again if it returns.
 */
#ifndef OPS_RECONCILE_NODES_H
#define OPS_RECONCILE_NODES_H

#include "base/map.h"
#include "ledger/ledger.h"

struct roster_node {
    struct node node;
    const struct layout *former; /* the layout that holds refer to, if the input changed it */
    bool listed;                 /* by the input */
};

struct roster_nodes {
    LIST_OF(struct roster_node *);
};

struct roster {
    struct ledger *ledger;
    struct arena *arena;
    struct roster_nodes all;
    struct map by_name;
    struct map by_id;
    struct map by_rank; /* on Flux, once it is updated */
    struct capabilities can;
    bool relaid; /* some node has a `former` layout */
};

void roster_open(struct roster *roster, struct ledger *ledger, struct arena *arena);

/* Whether both the state and the input have nodes, and none in common. */
bool roster_is_foreign(const struct roster *roster, const struct nodes *nodes);

/* Adds and updates these nodes. If they are `complete`, and there are any, the others are gone. */
bool roster_update(struct roster *roster, const struct nodes *nodes, bool complete,
                   struct error *error);

/* NULL if there is none. */
const struct roster_node *roster_find(const struct roster *roster, const char *name, uint32_t twin);
const struct roster_node *roster_by_id(const struct roster *roster, uint32_t id);
/* The id of a node by name. An unknown one is added as gone. */
uint32_t roster_id(struct roster *roster, const char *name);

/* The holds, under the layouts that their nodes have now. */
struct holds roster_translate(const struct roster *roster, const struct holds *holds,
                              struct arena *arena);

#endif
