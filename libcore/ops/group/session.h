/* A command, and one transaction of it. */
#ifndef OPS_GROUP_SESSION_H
#define OPS_GROUP_SESSION_H

#include "ops/group/report.h"

/* What every operation is given. */
struct command {
    struct store *store;
    bool now_given; /* by --now; otherwise `now` is when the command started */
    int64_t now;
    /* Reads the clock again, for a stream that outlives its start; NULL if `now` is given. */
    int64_t (*clock)(void);
    bool dry_run;
    const int64_t *max_age; /* no transaction runs on a state whose snapshot is older; or NULL */
    struct report report;
};

/* The time now, which is later than the command's start if the input was slow to come. */
static inline int64_t command_clock(const struct command *command)
{
    return command->clock ? command->clock() : command->now;
}

/* When an input with that mtime, or TIME_NONE, was taken. A file from a host whose clock is ahead
 * must not age the groups. */
static inline int64_t command_input_time(const struct command *command, int64_t modified)
{
    bool dated = !command->now_given && modified != TIME_NONE;
    return dated ? number_min(modified, command->now) : command->now;
}

/* What the last walk of a line under fcfs found, so that a stream of requests walks it once. */
struct line_head {
    uint64_t line;    /* 0 if none was walked */
    uint64_t changes; /* ledger_changes() at the walk */
    uint64_t parent;  /* of the request that asked, if that request goes first */
    struct rank rank; /* of the first that waits only for room; its id is 0 if none does */
};

/* What ops/queue has found out about the reservations. Only ops/group makes it forget. */
struct reservations_known {
    bool all_made;      /* every reservation that the queue policies owe */
    uint64_t full_line; /* while `all_made`: a line with as many as its depth allows, or 0 */
};

/* What ops/admit/forecast.c has found for a request. */
struct forecast_known {
    uint64_t key;   /* of the request; 0 for none */
    int64_t start;  /* or TIME_NONE */
    uint32_t ahead; /* the waiting groups that start before it */
};

/* How much of one resource some nodes will have free. */
struct amount_known {
    uint64_t key; /* of the nodes, the resource, the time and ledger_changes() */
    int64_t amount;
};

/* One transaction, as a function of ops/ sees it. */
struct session {
    struct ledger *ledger;
    const struct report *report;
    int64_t now;
    struct arena *scratch;   /* rewind it after each request or group */
    const uint64_t *without; /* the set of nodes that a what-if has taken away, or NULL */
    struct reservations_known reservations;
    struct line_head head;
    struct forecast_known forecasts[32];
    /* A dispatch has found every reservation good, and nothing has gone first past them since. */
    bool plans_hold;
    uint64_t gains; /* how often a change to a group has left a plan more room than it counted on */
    struct amount_known amounts[4]; /* for ops/queue/backfill.c */
    enum { NOMINEES_UNKNOWN, NOMINEES_NONE, NOMINEES_COUNTED } nominees; /* for nominees.c */
    const struct claimants *standing; /* the nominees that are counted for all requests, or NULL */
};

/* Runs `work` in one transaction, and flushes the report if it succeeds. A dry run writes nothing.
 */
bool command_transact(const struct command *command, enum access access,
                      bool (*work)(struct session *session, void *context, struct error *error),
                      void *context, struct error *error);

/* Gives the readers the rows of kinds that the state's configuration has. Call it outside any
 * transaction, before Kubernetes objects are read. */
bool command_learn_kinds(const struct command *command, struct error *error);

/* For a simulation, whose one transaction spans many instants. */
void session_set_time(struct session *session, int64_t now);

void report_answer(const struct session *session, const struct answer *answer);
void report_event(const struct session *session, const struct event *event);
void report_warning(const struct session *session, const char *format, ...) PRINTF_LIKE(2);

#endif
