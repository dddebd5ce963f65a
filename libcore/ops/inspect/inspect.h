/* Reading the state, and moving it whole: rm-list, rm-state and completion.
 *
 *     ops_list_*()                            list.h: rows, given to the caller's lister
 *     ops_state_check(), _dump(), _restore()  state.h
 *     ops_names()                             names.h
 *
 * Each call is one transaction, and only a restore writes.
 */
#ifndef OPS_INSPECT_INSPECT_H
#define OPS_INSPECT_INSPECT_H

#include "ops/inspect/list.h"
#include "ops/inspect/names.h"
#include "ops/inspect/state.h"

#endif
