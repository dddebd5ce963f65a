/* Pods that leave their nodes: where they run again, and which must go to make room.
 *
 *     mover_open()                       once for a transaction
 *         evacuees_add_pod()             each pod that is to leave
 *         relocate()                     evicts them, and places what their controllers make
 *         victims_choose()               the pods that are in a request's way
 *
 *     recovery_play(), preempt_check()   rm-grpcheck's --without and --preempt
 *
 * Take three pods on a node that is drained, under a budget that lets one be unavailable, and room
 * elsewhere for one. The first is evicted and runs again, so the second may go. That one is
 * `stranded`, and keeps the budget spent, so the third is `blocked`.
 *
 * Results live in the session's scratch arena.
 */
#ifndef OPS_ADMIT_MOVES_MOVES_H
#define OPS_ADMIT_MOVES_MOVES_H

#include "ops/admit/admit.h"

/* What is worked out once, however many plans are tried. */
struct mover {
    struct session *session;
    struct arena *arena; /* until the transaction ends */
    struct map replacements;
    struct map budgets; /* by namespace */
    struct map pods;    /* the same, and only once a budget has to be counted */
};

struct mover mover_open(struct session *session);
/* Gives its memory back before the transaction ends. */
void mover_close(struct mover *mover);

/* A budget, and how many more of its ready pods may go. Below 0, it is broken already. */
struct margin {
    const struct disruption_budget *budget;
    int64_t spare;
    bool wants_any;
};

struct margins {
    LIST_OF(const struct margin *);
};

/* The budgets that select such a pod. */
struct margins margins_of(struct mover *mover, const struct traits *traits, struct arena *arena);

/* What a controller makes in the place of a pod of some traits, its amounts aside. */
struct replacement {
    struct request request; /* of one role */
    struct margins margins;
    struct refusal refusal; /* with a message if none would be made for another node */
    bool meets_rules;       /* a quota, a LimitRange or a missing class bears on it */
};

/* The same for pods that are alike, given a hash of what matters of their traits. */
uint64_t pod_likeness(const struct pod *pod, uint64_t traits);
const struct replacement *replacement_of(struct mover *mover, const struct pod *pod);
/* The request for that pod, with a role of its own; and a key that is equal where those are. */
struct request replacement_request(const struct replacement *replacement, const struct pod *pod,
                                   struct arena *arena);
uint64_t replacement_key(const struct replacement *replacement, const struct pod *pod);
/* Whether the eviction API refuses every such pod, as things are. */
bool replacement_is_blocked(const struct replacement *replacement);
/* A stored pod as its controller makes it again on `node`, by the role of its replacement. */
struct pod pod_made_again(const struct pod *pod, const struct role *role, uint32_t node,
                          struct arena *arena);
/* namespace/name */
const char *pod_full_name(const struct pod *pod, struct arena *arena);
/* Whether it is on its way out anyway, or goes with its node. */
bool pod_needs_no_move(const struct pod *pod);
bool pod_is_made_again(const struct pod *pod);

/* whatif_take_pod() if `sign` is 1 and whatif_free_pod() if it is -1, between many placements. */
void moves_count_pod(struct whatif *whatif, const struct pod *pod, int sign);

struct evacuee {
    const char *name;
    struct pod pod;
    const struct replacement *replacement;
    bool is_counted; /* in the index, as opposed to a member that has no pod yet */
};

struct evacuees {
    LIST_OF(struct evacuee);
};

void evacuees_add_pod(struct mover *mover, struct evacuees *evacuees, const struct pod *pod);

struct relocation_terms {
    const uint64_t *leaving; /* the set of nodes that take no pod; or NULL */
    bool evicts;             /* so budgets count */
    bool packs;              /* fill the fullest nodes, and try no other way */
    bool spreads;            /* the same for the emptiest */
    bool is_trial;           /* a no needs no details */
    bool explains;           /* list what each node lacks for the stranded pods */
    /* Requests that must have room afterwards, wherever that is; or NULL. */
    const struct joint_parts *beside;
};

struct pod_move {
    const char *pod;
    uint32_t from;
    uint32_t to;
    const struct evacuee *evacuee;
};

struct pod_moves {
    LIST_OF(struct pod_move);
};

/* A copy that has only what a record shows. */
struct pod_move pod_move_kept(const struct pod_move *move, struct arena *arena);

struct blocked_pod {
    const char *pod;
    const char *budget;
    bool by_several; /* which the eviction API refuses, whatever they allow */
};

struct blocked_pods {
    LIST_OF(struct blocked_pod);
};

/* A blocked pod is among the moves or the stranded too, as if its budget gave way in the end. */
struct relocation {
    enum fit fit; /* of the pods, budgets aside */
    bool tight;
    struct pod_moves moves; /* in an order that works */
    struct stranded_pods stranded;
    struct blocked_pods blocked;
    struct strings unchecked;
    struct misses explain;
};

/* No other pod moves. It changes only what the engine sees, so the what-if must be undone. */
struct relocation relocate(struct whatif *whatif, struct evacuees *evacuees,
                           const struct relocation_terms *terms);
/* Makes the moves of stored pods in the records, once the what-if that found them is undone. */
void moves_record(struct whatif *whatif, const struct pod_moves *moves);

/* Lifts every pod of the nodes that the what-if has taken away, and stores those that are made
 * again on other nodes. */
struct relocation recovery_play(struct whatif *whatif);
/* Lists the stranded pods in the answer, and withholds a yes if there are any. */
void recovery_withhold(const struct relocation *recovery, struct answer *answer,
                       struct arena *arena);

struct victim_terms {
    /* As few pods as can be, of any priority. Otherwise as kube-scheduler preempts. */
    bool fewest;
    bool any_node; /* the first that would do, and not the best */
    bool (*allows)(void *context, const struct pod *pod); /* NULL for all */
    void *context;
};

/* Makes room for the request's members one at a time, and gives as `victims` the pods that had to
 * go, in that order. False if some member gets no room. Nothing changes. */
bool victims_choose(struct mover *mover, const struct request *request, struct admit_terms terms,
                    const struct victim_terms *rules, struct pods *victims);
/* Whether the pod is of one of the request's workloads. */
bool request_owns(const struct request *request, const struct pod *pod);

/* Whether the answer is a no that only what runs on the nodes may stand behind. */
bool answer_lacks_room(const struct answer *answer);
/* admit_check(), which preempts if the options allow, and else tells where that would help. */
struct answer preempt_check(struct session *session, const struct request *request,
                            struct admit_terms terms, const struct check_options *options);

#endif
