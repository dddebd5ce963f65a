/* Placing a divided role, which is the only role of its gang. See model/division.h.
 *
 *   portion   what one node takes for some tasks and pooled units (portion.c)
 *   bid       the most tasks, and the most units, that a node has room for. Neither limits the
 * other
 *
 * A placement is a set of bids that is within the range of nodes, and has enough of both
 * (choose.c). Six tasks and three GPUs on two nodes, of the bids (tasks, GPUs) a (5, 1), b (1, 3)
 * and c (1, 1), go to a and b.
 */
#ifndef MATCH_GANG_DIVIDED_H
#define MATCH_GANG_DIVIDED_H

#include "match/gang/board.h"

/* One resource that a portion has. */
struct portion_rate {
    uint32_t column;
    int64_t node;
    int64_t task;
    int64_t unit;
};

struct divided {
    const struct scope *scope;
    struct prepared_role *role;
    const struct division *division;
    struct {
        LIST_OF(struct portion_rate);
    } rates;
    int cpu; /* these two are numbers in `rates`, or -1 */
    int memory;
    const uint32_t *threads; /* by position; NULL for 1 everywhere */
    const uint32_t *grains;
    const uint64_t *required; /* or NULL */
    const char *unknown;      /* a node or a label that it names and the cluster lacks */
    const char *unknown_sort;
    bool refused; /* whatever is free */
};

struct bid {
    uint32_t position;
    int64_t tasks;
    int64_t units;
    int64_t
        worth; /* what its tasks count for: one each, or their CPUs where those are miscounted */
};

struct bids {
    LIST_OF(struct bid);
};

struct bid_goal {
    uint32_t required; /* the first bids, which must be taken */
    int64_t min_nodes;
    int64_t max_nodes;
    int64_t worth;
    int64_t units;
};

/* NULL unless the gang is one divided role. */
struct divided *divided_prepare(struct gang *gang);
enum fit divided_place(const struct divided *divided, struct view *view, bool least,
                       struct holds *holds);
/* Whether the amounts of the holds are free. */
bool divided_has_room(const struct divided *divided, struct view *view, const struct holds *holds);
struct refusal divided_explain(const struct divided *divided, struct view *view);
void divided_add_needs(const struct divided *divided, struct needs *needs);
int64_t divided_copies(const struct divided *divided, struct view *view);

void portion_prepare(struct divided *divided);
/* Fills `amounts`, by the rates. */
void portion_amounts(const struct divided *divided, struct bid share, int64_t *amounts);
/* Whether equal shares of the two nodes have the same amounts. */
bool portion_nodes_alike(const struct divided *divided, uint32_t a, uint32_t b);
int64_t portion_task_worth(const struct divided *divided);
/* A bid of no tasks if the least portion does not fit in `room`. Then `amounts` has that portion.
 */
struct bid portion_bid(const struct divided *divided, uint32_t position, const int64_t *room,
                       int64_t *amounts);

/* On FIT_YES, leaves only bids that together meet the goal, the required ones first. */
enum fit bids_choose(struct bids *bids, const struct bid_goal *goal, struct arena *arena);

#endif
