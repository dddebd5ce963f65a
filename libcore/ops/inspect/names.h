/* The names that a state knows, for completion. */
#ifndef OPS_INSPECT_NAMES_H
#define OPS_INSPECT_NAMES_H

#include "ledger/ledger.h"

enum name_kind {
    NAMES_OF_GROUPS,
    NAMES_OF_NODES,
    NAMES_OF_QUEUES,
    NAMES_OF_USERS,
};

/* Each name once. A missing state has none. */
bool ops_names(struct store *store, enum name_kind kind, struct arena *arena, struct strings *names,
               struct error *error);

#endif
