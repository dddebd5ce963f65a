/* One pass over the waiting groups, and what it may do to their reservations.
 *
 * A reservation is only ever moved while all the others stand, so none gets
 * later, unless the plan has already been broken by a late start, an overrun, a
 * drain or a child: then all are made again in the order of their old starts.
 * One that is still good and can be no earlier stays on its nodes, and the walks
 * go on until nothing can gain, so a second pass at the same time changes nothing.
 */
#ifndef OPS_QUEUE_PASS_H
#define OPS_QUEUE_PASS_H

#include "ops/queue/queue.h"

struct line_progress {
    bool blocked;       /* under fcfs */
    bool has_head;      /* under easy, in this walk */
    struct waiter head; /* if it has had its turn as that; otherwise its id is 0 */
    uint32_t examined;  /* that stayed waiting */
    uint32_t reserved;  /* that it has come to, and that stay so */
    uint64_t passed;    /* the first that waits for room with no reservation, or 0 */
};

/* What came of a waiter's turn. */
enum turn {
    TURN_LEFT,          /* it has started, or has gone further back */
    TURN_NEEDS_ROOM,    /* so it may block its line, or be owed a reservation */
    TURN_NEEDS_TIME,    /* for more than room: it blocks no one, but may have a reservation */
    TURN_LANE_WAITS,    /* for a limit, which holds back the rest of its lane too */
    TURN_BLOCKS_NO_ONE, /* it waits for managers, or cannot run here at all */
};

/* A waiting group as it was before the pass first changed it. */
struct before {
    uint64_t id;
    enum group_status status;
    int64_t start;
    uint64_t nodes;
    bool served;
    bool shifted; /* to other nodes at the same start */
};

/* What a turn has looked at. */
enum tried {
    TRIED_NOW_ALONE, /* a start now, even with no reservation in the way */
    TRIED_NOW,
    TRIED_ALL_STARTS,
};

struct pass {
    struct session *session;
    const struct config *config;
    bool starts; /* else it only reserves */
    bool repaired;
    bool plans_held; /* as the session had it before the pass */
    bool started;    /* some group, in this walk */
    uint32_t walks;
    bool passed_any;    /* this walk has left a waiter that could still gain */
    bool passed_swayed; /* and one whose turn may go otherwise once others have come */
    bool passed_spared; /* one that only more room could help; see spare.c */
    bool again;         /* one that it has passed may have room after all, or has moved ahead */
    struct arena arena;
    struct line_progress *lines;
    struct map failures; /* these two by shape: of the pending, and of the reserved */
    struct map no_room;
    struct plan_memory *memory; /* or NULL */
    struct mirror *mirror;      /* that memory's */
    bool waits_for_room_alone;  /* a plain request does: there is no limit and no expiration */
    bool ruled_out;             /* the waiter whose turn it is, by the sieve */
    enum tried tried;           /* in the last turn */
    struct map noted;
    struct map stayed; /* those that have been shown to need no turn */
    struct ids spared; /* the same, not yet in that map */
    uint64_t gains;    /* the session's, when this walk began */
    struct {
        LIST_OF(struct before *);
    } changes;
};

struct before *pass_note(struct pass *pass, const struct group *group);
/* Reports each group that still waits and is not as it was noted. */
void pass_report_plans(struct pass *pass);

void pass_start(struct pass *pass, const struct attempt *attempt);
void pass_lift(struct pass *pass, uint64_t id);
/* Gives a pending group a reservation, at `from` or later. False if it can have none. */
bool pass_plan(struct pass *pass, uint64_t id, int64_t from);
void pass_repair(struct pass *pass);
/* Repairs a plan that is late, and with `lift_open` lifts the reservations that have no start. */
void pass_clear_the_way(struct pass *pass, bool lift_open);

/* Starts a reserved group, or with `replan` moves it up. False if it can no longer keep its start.
 */
bool pass_advance(struct pass *pass, struct attempt *attempt, bool replan, enum turn *turn);
/* Starts a pending group, or gives it the reservation that it is owed. It takes over those of
 * lower ranks if it gains either by that. */
enum turn pass_offer(struct pass *pass, struct attempt *attempt, uint64_t line);

/* stalled.c. Only the first needs the pass to have a memory. */
/* After a pending waiter's turn may have given it a reservation with no start. */
void stalled_adopt(struct pass *pass, const struct waiter *waiter);
void stalled_lift(struct pass *pass);
/* Before a walk, and before turns outside one. */
void stalled_begin_turns(struct pass *pass);
/* False unless the waiter is stalled, and has now had its turn. */
bool stalled_turn(struct pass *pass, const struct waiter *waiter);
/* Leaves each as a dispatch with no shortcut would have it by now, and forgets them. */
void stalled_restore(struct pass *pass);
/* Does so if one of the two would take over from the other, or if the line's depth is at stake. */
void stalled_before_offer(struct pass *pass, uint64_t line, const struct rank *rank);

/* spare.c */
void spare_begin(struct pass *pass);
/* After the turn of a waiter that needs room, and has a reservation. */
void spare_note(struct pass *pass, const struct waiter *waiter, struct attempt *attempt);
/* Whether such a turn would come of this reserved waiter, and leave it as it is. */
bool spare_turn(struct pass *pass, const struct waiter *waiter, bool moves_up);

#endif
