/* rm-list: the state, row by row.
 *
 * Each listing is one read transaction. Rows go to the lister from inside it, so the lister keeps
 * them until the command's report is flushed. What is passed lives for the call.
 */
#ifndef OPS_INSPECT_LIST_H
#define OPS_INSPECT_LIST_H

#include "ops/group/group.h"

/* A group's direct children, those that have ended too. A reserved one counts as pending. */
struct brood {
    int64_t pending;
    int64_t running;
    int64_t completed;
    int64_t failed;
    int64_t cancelled;
};

/* In a tree, each group follows its parent, or a descendant of an elder sibling. */
struct tree_place {
    uint32_t depth;
    const struct brood *children; /* NULL for a group that neither had nor declared any */
};

struct node_row {
    const char *name;
    bool ranked;
    uint32_t rank;
    const char *state;  /* ready, drained, excluded, cordoned or unready */
    const char *reason; /* of a drain, or NULL */
    struct amounts capacity;
    struct amounts free; /* under the same names; never below zero */
    bool exclusive;      /* one group has it to itself */
    bool overcommitted;
};

/* Nodes of one queue in one state. */
struct summary_row {
    const char *state; /* free, allocated or down */
    const char *queue; /* NULL for nodes that no queue takes */
    struct strings nodes;
    int64_t cpu;
    int64_t gpus;
};

struct queue_row {
    const char *name; /* NULL for the groups that are in none */
    bool configured;
    bool is_default;
    enum queue_policy policy;
    struct limits limits; /* the duration that applies, and the queue's own counts */
    struct strings nodes;
    int64_t running;
    int64_t reserved;
    int64_t pending;
};

struct lister {
    /* `branch` is NULL but in a tree. */
    void (*group)(void *context, struct ledger *ledger, const struct group *group,
                  const struct tree_place *branch);
    void (*node)(void *context, const struct node_row *row);
    void (*summary)(void *context, const struct summary_row *row);
    void (*queue)(void *context, const struct queue_row *row);
    void (*ending)(void *context, const struct ending *ending);
    void (*window)(void *context, const struct node_window *window);
    void *context;
};

enum listing {
    LISTING_GROUPS,
    LISTING_NODES,
    LISTING_QUEUES,
    LISTING_SUMMARY,
    LISTING_HISTORY,
    LISTING_WINDOWS,
    LISTING_TREE,
};

bool ops_list(const struct command *command, enum listing listing, const struct lister *lister,
              struct error *error);

/* The listings themselves, for ops_list(). */
void list_groups(struct session *session, const struct lister *lister);
void list_tree(struct session *session, const struct lister *lister);
void list_nodes(struct session *session, const struct lister *lister);
void list_summary(struct session *session, const struct lister *lister);
void list_queues(struct session *session, const struct lister *lister);

#endif
