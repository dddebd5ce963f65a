/* One request on its way to an answer: the steps that check.c, submit.c and bind.c share.
 *
 *     admission_open()        names and defaults
 *     admission_standing()    the group that it already has, if it is to hold anything
 *     admission_vet()         of a new group; admission_continue() for one that runs already
 *     admission_make_way()    the queue's reservations are made, and the standing group is lifted
 *     admission_prepare()     the attempt
 *     admission_decide()      start, wait or refuse
 *     admission_accept()      makes the answer a yes
 *     admission_close()       records a yes, and undoes the rest; due once way has been made
 *
 * A step that returns false has put the refusal in the answer.
 */
#ifndef OPS_ADMIT_ADMISSION_H
#define OPS_ADMIT_ADMISSION_H

#include "ops/admit/admit.h"
#include "ops/admit/assume.h"
#include "ops/admit/existing.h"
#include "ops/admit/seating.h"
#include "ops/admit/vet.h"
#include "ops/queue/queue.h"

struct admission {
    struct session *session;
    struct admit_terms terms;
    struct request *asked; /* after defaults */
    struct answer answer;
    struct group *group; /* as it will be recorded; it has an id only if it is continued */
    bool accepted;
    bool skips_line; /* it asks for a window of its own, and not for a turn */
    struct strings awaited;
    struct attempt attempt;

    /* The group whose place it takes. One that is `continued` lives on in the new one, with its id
     * and its times. */
    const struct group *standing;
    bool continued;
    struct pods own_pods; /* stored pods that are its members */
    struct holds fixed;   /* all its members that are bound */
    /* When binding: the standing group's places for the unbound members, and for absent ones. */
    struct holds offered;
    struct holds kept;
    struct bindings unheard; /* the standing group's, of pods that the input lacks */
    struct seating seating;
    const struct group *updated; /* for rm-match: as its update would leave it, or NULL */

    struct whatif whatif; /* what a refusal must undo; it has a session once it has begun */
};

enum decision {
    DECISION_START,      /* on the attempt's holds; for the others, the answer says why not */
    DECISION_NEEDS_ROOM, /* so a start can be planned */
    DECISION_WAIT,       /* for its turn, its pods, a dependency, a limit or a manager */
    DECISION_REFUSE,     /* waiting is not known to help */
};

bool admission_open(struct admission *admission, struct session *session,
                    const struct request *request, struct admit_terms terms);
/* NULL if there is none. See existing_group() for `of_pods`. */
const struct group *admission_standing(struct admission *admission, bool of_pods);
/* For a retry: starts the standing group if it waits and can start. Gives whether it runs. */
bool admission_retry(struct admission *admission);
bool admission_vet(struct admission *admission);
/* The standing group takes on the request, and keeps what snapshots have shown. */
void admission_continue(struct admission *admission);
void admission_make_way(struct admission *admission);
bool admission_prepare(struct admission *admission);
enum decision admission_decide(struct admission *admission);
/* With these holds beside the fixed ones. False if the terms withhold the yes. */
bool admission_accept(struct admission *admission, enum group_status status, int64_t start,
                      struct holds holds);
struct answer admission_close(struct admission *admission);

void admission_refuse(struct admission *admission, enum status status, struct reason reason,
                      const char *message);
/* Adds what is unchecked whatever the request. */
void admission_doubt_cluster(const struct admission *admission, struct strings *unchecked);
/* Begun on first use, which spares most requests its cost. */
struct whatif *admission_whatif(struct admission *admission);

#endif
