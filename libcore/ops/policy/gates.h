/* Admission gates: what must let a group through, beside there being room for it.
 *
 * A gate is one function, and one row in gates.c. It is given the verdict so far, and returns that
 * verdict or a worse one, with the cause in the attempt's `refusal`. It writes nothing.
 */
#ifndef OPS_POLICY_GATES_H
#define OPS_POLICY_GATES_H

#include "ops/policy/attempt.h"

enum gate_stage {
    GATE_ARRIVAL,        /* once, of a new request; the attempt has only `session` and `group` */
    GATE_BEFORE_PLACING, /* at each try to start it */
    GATE_AFTER_PLACING,  /* likewise, with `holds` if it has room; the gate may move those */
    GATE_PLAN,           /* of a later start, with `holds`; a gate that refuses sets `later` */
    GATE_OPEN_PLAN,      /* of a reservation with no start */
    GATE_IDLE,           /* of a request that has room on the idle cluster */
};

/* Asks the gates of a stage in turn, until one has a cause other than room. */
enum verdict gates_ask(enum gate_stage stage, struct attempt *attempt, enum verdict so_far);

#endif
