/* The state's nodes while a snapshot is applied, before the index knows them.
 *
 * A node is its name and its twin number, and keeps its id through every
 * snapshot. One that is removed stays as `gone`, so that what names it counts
 * again if it returns.
 */
#ifndef OPS_RECONCILE_NODES_H
#define OPS_RECONCILE_NODES_H

#include "ledger/ledger.h"

struct known_node {
    struct node node;
    const struct layout *former; /* the layout that holds refer to, if the input changed it */
    bool listed;                 /* by the input */
};

struct known_node_list {
    LIST_OF(struct known_node *);
};

struct known_nodes {
    struct ledger *ledger;
    struct arena *arena;
    struct known_node_list all;
    struct map by_name;
    struct map by_id;
    struct map by_rank; /* on Flux, once it is updated */
    struct capabilities can;
    int64_t left_out; /* resource names that the index has no room for, once it is updated */
    bool relaid;      /* some node has a `former` layout */
};

void nodes_open(struct known_nodes *known, struct ledger *ledger, struct arena *arena);

/* Whether both the state and the input have nodes, and none in common. */
bool nodes_is_foreign(const struct known_nodes *known, const struct nodes *nodes);

/* Whether their versions show that the state has had a later input: some are behind, and none is
 * ahead. One that is ahead may be all that shows a clock or an etcd that was set back. */
bool nodes_are_older(const struct known_nodes *known, const struct nodes *nodes);

/* Adds and updates these nodes. A stored one stays if its version is later, or if the input is
 * `older` and the versions do not tell; if it differs, its name is added to `newer`. */
bool nodes_update(struct known_nodes *known, const struct nodes *nodes, bool older,
                  struct strings *newer, struct error *error);
void nodes_remove(struct known_nodes *known, struct known_node *entry);
/* Call it after the last change: it checks the limits, and that no two share a rank. */
bool nodes_check(struct known_nodes *known, struct error *error);

/* NULL if there is none. */
const struct known_node *nodes_find(const struct known_nodes *known, const char *name,
                                    uint32_t twin);
const struct known_node *nodes_by_id(const struct known_nodes *known, uint32_t id);
/* The id of a node by name. An unknown one is added as gone. */
uint32_t nodes_id(struct known_nodes *known, const char *name);

/* The holds, under the layouts that their nodes have now. */
struct holds nodes_translate(const struct known_nodes *known, const struct holds *holds,
                             struct arena *arena);

/* Enters, as gone, a node that a job names and the state lacks. NULL on a cluster of another sort.
 */
const struct known_node *nodes_expect(struct known_nodes *known, const char *name);

#endif
