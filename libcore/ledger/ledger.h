/* The ledger: the model's records in a store, and the index that follows them.
 *
 *     ledger_transact(store, access, work, ...)    gives `work` the ledger
 *         ledger_group(), ledger_pods(), ledger_walk_lines(), ledger_index()    read
 *         ledger_change_group(), ledger_change_pod(), ledger_put_*()            write
 *
 * Writing a group or a pod keeps the index and every derived table in step.
 * Writing nodes, facts or the configuration does not: do all of that first, and
 * then call ledger_reindex(), which derives everything afresh.
 *
 * What is read into an `arena` owns no memory of the store, but may share that of
 * a pod that was lent. The functions that
 * walk may be given writes in the middle.
 */
#ifndef LEDGER_LEDGER_H
#define LEDGER_LEDGER_H

#include "index/index.h"
#include "ledger/bookings.h"
#include "ledger/charges.h"
#include "ledger/lines.h"
#include "store/store.h"

/* Changes to these are saved with the transaction. */
struct counters {
    uint64_t next_group;
    uint32_t next_node;
    uint64_t next_ending;
    int64_t snapshot_time; /* of the last one applied, or TIME_NONE */
    bool saw_kube_system;  /* the last snapshot had pods there */
    uint64_t same_second;  /* how often a snapshot dated by the clock had the time of the last */
};

/* store_transact() with a ledger. An index of another version is rebuilt first. */
bool ledger_transact(struct store *store, enum access access,
                     bool (*work)(struct ledger *ledger, void *context, struct error *error),
                     void *context, struct error *error);

/* The configuration alone, in a transaction of its own that needs no index and no file. */
bool ledger_read_config(struct store *store, struct arena *arena, struct config *config,
                        struct error *error);

struct store *ledger_store(struct ledger *ledger);
struct counters *ledger_counters(struct ledger *ledger);
/* Under ACCESS_REPLACE: moves the next group id past all that the old state gave out. */
void ledger_skip_replaced_ids(struct ledger *ledger);
/* Valid until ledger_reindex(), or a rollback to before one. */
struct index *ledger_index(struct ledger *ledger);
/* Also drops the traits, and the gone nodes, that nothing names any more. */
void ledger_reindex(struct ledger *ledger);

/* Writes the counters and the changed chunks to the store. ledger_transact() does so to commit. */
void ledger_flush(struct ledger *ledger);

struct ledger_mark {
    size_t store;
    struct index *index;
    size_t chunks;
    struct counters counters;
    uint64_t changes;
    int64_t now;
};

struct ledger_mark ledger_mark(struct ledger *ledger);
void ledger_rollback(struct ledger *ledger, const struct ledger_mark *mark);
void ledger_keep(struct ledger *ledger, const struct ledger_mark *mark);

const struct config *ledger_config(struct ledger *ledger);
void ledger_put_config(struct ledger *ledger, const struct config *config);

/* Nodes, gone ones and domains included. ledger_node() is cached for the transaction, and takes a
 * missing id for damage. */
const struct node *ledger_node(struct ledger *ledger, uint32_t id);
struct nodes ledger_nodes(struct ledger *ledger, struct arena *arena);
/* Gives an id to a node that has none. */
void ledger_put_node(struct ledger *ledger, struct node *node);

/* Pods are keyed by workload and name. `workload` may be NULL for all of them. A pod that is read
 * lives until the next step of the walk; its traits, for the transaction. */
struct pod_walk {
    struct pod pod;
    struct ledger *ledger;
    struct scan scan;
};

void ledger_pods(struct ledger *ledger, const struct workload_ref *workload, struct pod_walk *walk);
bool pod_walk_next(struct pod_walk *walk, struct arena *arena);
/* The stored pod of the same workload and name, if there is one. */
bool ledger_pod(struct ledger *ledger, const struct pod *like, struct arena *arena,
                struct pod *pod);
/* The pods of a node whose priority is `below` that, the lowest first. */
struct pods ledger_pods_on(struct ledger *ledger, uint32_t node, int64_t below,
                           struct arena *arena);
/* Of all pods; INT64_MAX if there is none. */
int64_t ledger_lowest_priority(struct ledger *ledger);
/* For these two, of a pod that an earlier release stored. */
#define PRIORITY_UNKNOWN INT64_MIN
/* `old` is the pod as stored, or NULL to add; `pod` is NULL to delete. While the index is
 * suspended, a pod may replace a stored one with no `old`. */
void ledger_change_pod(struct ledger *ledger, const struct pod *old, const struct pod *pod);
/* The same for many that are added or replaced while the index is suspended. They may not be copied
 * until the commit, so they and their traits must stay as they are until the transaction is over.
 */
void ledger_lend_pods(struct ledger *ledger, const struct pod *const *pods, uint32_t count);
/* Changes `shown` alone, which the index does not know. */
void ledger_date_pod(struct ledger *ledger, struct pod *stored, int64_t shown);

struct fact_source ledger_fact_source(struct ledger *ledger);
struct facts ledger_facts(struct ledger *ledger, struct arena *arena);
struct facts ledger_facts_of_kind(struct ledger *ledger, const char *kind, struct arena *arena);
void ledger_put_fact(struct ledger *ledger, const struct fact *fact);
void ledger_delete_fact(struct ledger *ledger, const struct fact *fact);

/* How many of a service's pods wait for a node. The state stores bound pods alone, so this count
 * is a fact, which completes the live replicas where no object gives them. */
#define FACT_WAITING "waiting"
void ledger_put_waiting(struct ledger *ledger, const struct workload_ref *workload, uint32_t pods,
                        struct arena *arena);
uint32_t ledger_waiting(struct ledger *ledger, const struct workload_ref *workload,
                        struct arena *arena);

/* Every pod that the last input on it showed to wait for a node. Each is stored as a fact. */
struct unbound_pod {
    struct pod pod;
    struct pod_wait wait;
};

struct unbound_pods {
    LIST_OF(struct unbound_pod);
};

struct unbound_pods ledger_unbound(struct ledger *ledger, struct arena *arena);
/* These two are for a suspended index, since quotas count such pods. */
void ledger_put_unbound(struct ledger *ledger, const struct unbound_pod *pod);
void ledger_delete_unbound(struct ledger *ledger, const struct unbound_pod *pod);

/* When an input last listed a kind, or the pods of a namespace. Each is stored as a fact. */
#define FACT_LISTED "listed"

struct listing_time {
    const char *kind;
    const char *namespace; /* "" for the whole cluster */
    int64_t time;
};

struct listing_times {
    LIST_OF(struct listing_time);
};

struct listing_times ledger_listing_times(struct ledger *ledger, struct arena *arena);
/* Of one kind, in the whole cluster; or TIME_NONE. */
int64_t ledger_listing_time(struct ledger *ledger, const char *kind, struct arena *arena);
void ledger_put_listing_time(struct ledger *ledger, const struct listing_time *listed,
                             struct arena *arena);
void ledger_delete_listing_time(struct ledger *ledger, const struct listing_time *listed);
/* As of when the state knows what runs, or TIME_NONE. Until an input has shown any of that, it is
 * the time of the nodes. */
int64_t ledger_usage_time(struct ledger *ledger, struct arena *arena);

struct drains {
    LIST_OF(struct drain);
};

/* After changing drains, ledger_index_drains() is enough. */
struct drains ledger_drains(struct ledger *ledger, struct arena *arena);
void ledger_put_drain(struct ledger *ledger, const struct drain *drain);
void ledger_delete_drain(struct ledger *ledger, const char *node);
void ledger_index_drains(struct ledger *ledger);

/* By start. After changing windows, ledger_index_windows() is enough. */
struct node_windows ledger_windows(struct ledger *ledger, struct arena *arena);
void ledger_put_window(struct ledger *ledger, const struct node_window *window);
void ledger_delete_window(struct ledger *ledger, const char *name);
void ledger_index_windows(struct ledger *ledger);

struct ids {
    LIST_OF(uint64_t);
};

/* NULL or 0 if there is none. */
struct group *ledger_group(struct ledger *ledger, uint64_t id, struct arena *arena);
uint64_t ledger_group_id(struct ledger *ledger, const char *name);
/* For an id that one of the ledger's own lists has just given: its lack is damage. */
struct group *ledger_listed_group(struct ledger *ledger, uint64_t id, struct arena *arena);
/* The same with only its id, name, status, request and policy, so a wide one costs no more. */
struct group *ledger_listed_request(struct ledger *ledger, uint64_t id, struct arena *arena);
/* The group with the lowest id above `id`, for walking from 0. */
struct group *ledger_group_after(struct ledger *ledger, uint64_t id, struct arena *arena);
/* The groups that remember a workload of this namespace, kind and name. */
struct ids ledger_groups_of(struct ledger *ledger, const struct workload_ref *workload,
                            struct arena *arena);
struct ids ledger_children(struct ledger *ledger, uint64_t parent, struct arena *arena);
/* The groups whose `ancestor` it is. */
struct ids ledger_orphans(struct ledger *ledger, uint64_t ancestor, struct arena *arena);
/* Those of one user, who may be the unnamed one; or of all, if `user` is NULL. Oldest first. */
struct ids ledger_running_managers(struct ledger *ledger, const char *const *user,
                                   struct arena *arena);

/* Gives a new group its id, and @ID if it has no name. */
void ledger_name_group(struct ledger *ledger, struct group *group, struct arena *arena);
/* `old` is the group as stored, or NULL to add; `group` is NULL to delete. Only
 * ops/group/life.c calls it. */
void ledger_change_group(struct ledger *ledger, const struct group *old, const struct group *group);
/* Grows with each change to a group or a pod in this transaction, so it dates what is derived from
 * them. */
uint64_t ledger_changes(const struct ledger *ledger);
/* Between changing nodes or pods and ledger_reindex(), when the index is out of date anyway, this
 * makes changes to groups and pods leave it alone. Derived tables still follow. */
void ledger_suspend_index(struct ledger *ledger);

/* A pending group joins its line only when it has no dependency left. Add dependencies before the
 * group itself. */
void ledger_add_dependency(struct ledger *ledger, const struct dependency *dependency);
void ledger_drop_dependency(struct ledger *ledger, const struct dependency *dependency);
/* At most `most` names. */
struct strings ledger_dependencies(struct ledger *ledger, uint64_t group, uint32_t most,
                                   struct arena *arena);
/* The group of each dependency. */
struct ids ledger_awaiting(struct ledger *ledger, struct arena *arena);
struct ids ledger_dependants(struct ledger *ledger, const char *name, struct arena *arena);

struct endings {
    LIST_OF(struct ending);
};

/* Oldest first; the last LIMIT_HISTORY are kept. */
struct endings ledger_history(struct ledger *ledger, struct arena *arena);
void ledger_add_ending(struct ledger *ledger, const struct ending *ending);
/* The latest under a name, or NULL; and a change to that one. */
struct ending *ledger_ending(struct ledger *ledger, const char *name, struct arena *arena);
void ledger_amend_ending(struct ledger *ledger, const struct ending *ending);

/* How many groups have been purged, by reason. History forgets, so each count is a fact. */
#define FACT_PURGES "purges"
void ledger_count_purge(struct ledger *ledger, const char *reason);
struct amounts ledger_purges(struct ledger *ledger, struct arena *arena);

#endif
