/* What the state learns from outside: snapshots, and an operator's drains.
 *
 *     ops_load()         adds what the input shows
 *     ops_reconcile()    also removes what the input shows to be gone
 *         read the input, and settle its coverage (coverage.h), before any transaction
 *         apply_snapshot() (apply.h): nodes, facts, pods, groups, purges, and then the index
 *     ops_drain()
 */
#ifndef OPS_RECONCILE_RECONCILE_H
#define OPS_RECONCILE_RECONCILE_H

#include "format/format.h"
#include "ops/group/group.h"

struct load_options {
    struct strings files;
    const char *config; /* a file, or NULL */
    bool whole;
    struct stand_in *stand_in; /* if it is used, nothing is loaded; or NULL */
};

bool ops_load(const struct command *command, const struct load_options *options,
              struct error *error);
/* The same, for --cluster. `doubt` gets why pods may be missing, as an entry of `unchecked`, or
 * NULL. The command's `max_age` is held against the input. */
bool ops_load_for_check(const struct command *command, const struct load_options *options,
                        const char **doubt, struct error *error);

struct reconcile_options {
    struct strings files;
    int64_t grace;
    int64_t as_of; /* TIME_NONE if not given */
    struct strings namespaces;
    const char *live;  /* a file, or NULL */
    int64_t max_purge; /* -1 for any number */
    bool allow_empty;
    bool whole;
    bool force;
};

enum { DEFAULT_GRACE = 300 };

/* `held_back` tells that --max-purge kept groups from being purged. */
bool ops_reconcile(const struct command *command, const struct reconcile_options *options,
                   bool *held_back, struct error *error);

struct drain_options {
    struct strings hostlists;
    const char *selector; /* or NULL */
    const char *reason;
    /* With any of these three it is about a window. The times are TIME_NONE if not given. */
    const char *name;
    int64_t from;
    int64_t until;
    bool undo;
};

bool ops_drain(const struct command *command, const struct drain_options *options,
               struct error *error);

#endif
