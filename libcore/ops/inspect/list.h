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
    const struct labels *labels;
    bool exclusive; /* one group has it to itself */
    bool overcommitted;
};

/* Nodes of one queue in one state. */
struct summary_row {
    const char *state; /* free, allocated or down */
    const char *queue; /* NULL for nodes that no queue takes */
    struct strings nodes;
    int64_t cpu;
    int64_t gpus;
    struct amounts largest_free; /* of the free row alone */
};

/* Nodes that have the same values of some labels. Excluded ones are in none. */
struct breakdown_row {
    struct strings values; /* NULL for a label that they lack */
    struct strings nodes;
    int64_t down;
    struct amounts capacity;
    struct amounts used;
    struct amounts free; /* these three are of the ready nodes */
    struct amounts largest_free;
    struct amounts largest_capacity;
};

struct breakdown {
    LIST_OF(struct breakdown_row *);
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
    int64_t pending; /* backlogs with no group among them */
    int64_t pending_pods;
    int64_t overrun;
    int64_t waiting_since; /* of the group or pod that has waited longest, or TIME_NONE */
};

struct queue_rows {
    LIST_OF(struct queue_row *);
};

struct metrics {
    int64_t now;
    const struct strings *by;
    struct breakdown nodes;   /* an empty value reads as "true" */
    struct queue_rows queues; /* with names and counts alone */
    int64_t snapshot_time;    /* or TIME_NONE */
    struct amounts purges;
};

/* What to list. Zeroed, it is all that the state has. */
struct list_terms {
    struct filter selector; /* of nodes; groups must hold one of them */
    const char *namespace;
    const char *user;
    const char *queue;
    struct strings by; /* the labels of a breakdown */
    bool backlogs;     /* those with no group follow the groups */
};

struct lister {
    struct list_terms terms;
    /* `branch` is NULL but in a tree. */
    void (*group)(void *context, struct ledger *ledger, const struct group *group,
                  const struct tree_place *branch, int64_t pending_pods);
    void (*backlog)(void *context, const struct backlog *backlog);
    void (*breakdown)(void *context, const struct strings *by, const struct breakdown_row *row);
    void (*metrics)(void *context, const struct metrics *metrics);
    void (*node)(void *context, const struct node_row *row);
    void (*summary)(void *context, const struct summary_row *row);
    void (*queue)(void *context, const struct queue_row *row);
    void (*ending)(void *context, const struct ending *ending);
    void (*window)(void *context, const struct node_window *window);
    /* After the last row. */
    bool (*finish)(void *context, struct error *error);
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
    LISTING_BREAKDOWN,
    LISTING_METRICS,
};

bool ops_list(const struct command *command, enum listing listing, const struct lister *lister,
              struct error *error);

/* The listings themselves, for ops_list(). */
void list_groups(struct session *session, const struct lister *lister);
void list_tree(struct session *session, const struct lister *lister);
void list_nodes(struct session *session, const struct lister *lister);
void list_summary(struct session *session, const struct lister *lister);
void list_queues(struct session *session, const struct lister *lister);
void list_breakdown(struct session *session, const struct lister *lister);

/* What they share. All that these give is in the session's scratch arena. */

struct queue_rows list_count_queues(const struct session *session, const struct list_terms *terms);
/* `empty` stands for the value of a label that has an empty one. */
struct breakdown list_sum_nodes(struct session *session, const struct list_terms *terms,
                                const char *empty);
void list_note_largest(struct amounts *largest, struct arena *arena, const char *resource,
                       int64_t amount);

/* By the selector; and by that and the queue. */
const uint64_t *list_selected_nodes(const struct session *session, const struct list_terms *terms);
const uint64_t *list_wanted_nodes(const struct session *session, const struct list_terms *terms);
/* By the namespace, the user and the queue. Where `namespace` is NULL, the name tells it. */
bool list_wants(const struct list_terms *terms, const char *name, const char *namespace,
                const char *user, const char *queue);
bool list_wants_group(const struct list_terms *terms, const struct group *group);
bool list_wants_backlog(const struct list_terms *terms, const struct backlog *backlog);

#endif
