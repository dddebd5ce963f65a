/* What must hold of the records, in a state that is checked and in a dump that is restored.
 *
 * The engine takes all of this for granted. Each function gives the first
 * fault that it finds as a phrase, or NULL.
 */
#ifndef OPS_INSPECT_STATE_RULES_H
#define OPS_INSPECT_STATE_RULES_H

#include "ops/inspect/state.h"

/* Of one record alone. Each takes the struct that it is named after. */
const char *fault_of_counters(const void *record);
const char *fault_of_config(const void *record);
const char *fault_of_node(const void *record);
const char *fault_of_pod(const void *record);
const char *fault_of_fact(const void *record);
const char *fault_of_hold(const void *record);
const char *fault_of_group(const void *record);
const char *fault_of_drain(const void *record);
const char *fault_of_window(const void *record);
const char *fault_of_account(const void *record);
const char *fault_of_ending(const void *record);

/* Of every record, alone and beside the others; it reads no derived table. The phrase lasts for the
 * transaction. */
const char *fault_of_ledger(struct ledger *ledger, struct state_counts *counts);

#endif
