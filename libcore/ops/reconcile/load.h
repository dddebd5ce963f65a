/* rm-load, rm-reconcile and --cluster: snapshots into the state. */
#ifndef OPS_RECONCILE_LOAD_H
#define OPS_RECONCILE_LOAD_H

#include "ops/group/group.h"

struct load_options {
    struct strings files;
    const char *config; /* a file, or NULL */
};

bool ops_load(const struct command *command, const struct load_options *options,
              struct error *error);

struct reconcile_options {
    struct strings files;
    int64_t grace;
    int64_t as_of; /* TIME_NONE if not given */
    struct strings namespaces;
    const char *live;  /* a file, or NULL */
    int64_t max_purge; /* -1 for any number */
    bool allow_empty;
    bool force;
};

enum { DEFAULT_GRACE = 300 };

/* `held_back` tells that --max-purge kept groups from being purged. */
bool ops_reconcile(const struct command *command, const struct reconcile_options *options,
                   bool *held_back, struct error *error);

#endif
