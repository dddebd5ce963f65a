/* Plans: questions about a cluster that could be, each asked in a what-if. None changes anything.
 *
 *     PLAN_DRAIN, PLAN_LOSE    would all that runs on some nodes run again elsewhere?
 *     PLAN_ROOM                what would make a request run?
 *     PLAN_PENDING             why does what waits wait?
 *     PLAN_SHRINK              which nodes could all go?
 *
 * ops_plan() tells the report's `plan` of each answer.
 */
#ifndef OPS_PLAN_PLAN_H
#define OPS_PLAN_PLAN_H

#include "ops/admit/moves/moves.h"

enum plan_verb { PLAN_DRAIN, PLAN_LOSE, PLAN_ROOM, PLAN_PENDING, PLAN_SHRINK };
#define PLAN_VERBS "drain lose room pending shrink"

struct plan_options {
    enum plan_verb verb;
    struct admit_options admit; /* all of it for room; its terms and `explain` for the others */
    struct strings nodes;       /* hostlists */
    const char *selector;       /* or NULL */
    const char *each;           /* a label, or NULL */
};

enum action { ACTION_WAIT, ACTION_MOVE, ACTION_PREEMPT, ACTION_CANCEL, ACTION_ADD };

/* One thing that would make a request run. */
struct remedy {
    enum action action;
    int64_t start;          /* to wait */
    struct pod_moves moves; /* to move */
    struct strings names;   /* the pods to preempt, or the groups to cancel */
    const char *like;       /* to add */
    uint32_t count;
};

struct remedies {
    LIST_OF(struct remedy);
};

/* Members that do not apply to its verb are zeroed. */
struct plan_answer {
    enum plan_verb verb;
    struct answer answer;

    struct strings nodes;
    const char *label; /* whose `value` those nodes have */
    const char *value;
    struct relocation relocation;
    struct strings lost; /* the pods and groups that nothing makes again */
    struct amounts freed;

    struct remedies remedies;

    int64_t pods; /* that wait */
    int64_t waited;
    int64_t deadline;
    int64_t deadline_used;
};

bool ops_plan(const struct command *command, const struct plan_options *options,
              struct error *error);

#endif
