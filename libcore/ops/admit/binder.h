/* One run of binding: what the gangs that it has served leave to those behind them.
 *
 * Gangs come by priority and age. None of this is stored, since every run meets the same gangs
 * again, so a state that is built afresh for each run gives the same answers.
 */
#ifndef OPS_ADMIT_BINDER_H
#define OPS_ADMIT_BINDER_H

#include "ops/admit/allocations.h"
#include "ops/admit/kept.h"
#include "ops/admit/volumes.h"

struct binder {
    struct arena arena;           /* outlives the session's scratch */
    const struct seen_pods *pods; /* all those of the input */
    struct map pods_by_name;      /* made on first use */
    bool chooses_volumes;
    bool chooses_devices;
    bool out_of_turn; /* the gang is ahead of its turn, so it keeps nothing if it must wait */
    struct kept_room kept;
    struct volume_stock stock;
    struct allocator allocator;
};

#endif
