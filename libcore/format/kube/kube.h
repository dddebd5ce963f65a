/* Kubernetes objects to the model, and back.
 *
 *   kube_snapshot_begin(), _add() for each document, _end()    a cluster
 *   kube_requests_begin(), _add() for each document, _end()    requests
 *   kube_write_binding(), _choice(), _event()                  the answer for one pod
 */
#ifndef FORMAT_KUBE_KUBE_H
#define FORMAT_KUBE_KUBE_H

#include "format/values.h"

/* Whether a document is a Kubernetes object or list. */
bool kube_knows(const struct document *document);
/* For input_handler: whether a file of a folder or an archive may hold objects, unlike a log. */
bool kube_wants(void *context, const char *member);
const struct keep *kube_request_keep(void *context, const char *api_version, const char *spelled);

/* Gives the `state` of a cluster's reader. Everything, the state too, is in the snapshot's arena.
 */
void *kube_snapshot_begin(struct snapshot *snapshot);
const struct keep *kube_snapshot_keep(void *state, const char *api_version, const char *spelled);
bool kube_snapshot_add(void *state, const struct document *document, struct error *error);
/* Settles what depends on several objects: duplicates, owners of owners, a dump's namespaces. */
void kube_snapshot_end(void *state, const struct input_report *report);
/* When the input was taken, if its files have that time or TIME_NONE. */
int64_t kube_snapshot_time(const void *state, int64_t modified);

struct slim_options {
    struct strings files;
    bool whole;
    int64_t as_of; /* or TIME_NONE */
    int64_t now;
    bool now_given; /* so the times of files do not count */
    bool (*write)(void *context, struct slice bytes, struct error *error);
    void *context;
};

/* Writes the objects of the files as one List, with only what is read of them. */
bool kube_slim(const struct slim_options *options, struct error *error);

/* The users' rows of kinds hold for the whole process. Give them before any object is read; those
 * of files prevail over the configuration's. */
bool kube_kinds_from_files(const struct strings *files, struct error *error);
/* In the place of those of an earlier call. `rows` are a configuration's `kinds`. */
bool kube_kinds_from_config(const struct strings *rows, struct error *error);
/* Checks the list under `kinds`, and gives the text of each row. */
struct strings kube_kinds_read(struct fields *fields, const struct tree *parent);
bool kube_kind_is_sound(const char *row);

/* The resources that a snapshot should list, as kubectl names them. With `files`, which hold the
 * output of `kubectl api-resources -o name`, only those that the cluster serves. */
bool kube_resources(const struct strings *files, struct arena *arena, struct strings *names,
                    struct error *error);

/* For each ceiling of a ResourceQuota, the part that the objects among the facts take, pods aside.
 */
int64_t *kube_count_objects(const struct fact_source *facts, const struct quota *quota,
                            struct arena *arena);

struct kube_request_options {
    const char *namespace; /* for objects that name none */
    /* If set, the requests are the gangs and the single pods that wait for this scheduler, in the
     * order to bind them, each with its `members`. */
    const char *scheduler_name;
};

/* Reads requests. Everything, the reader too, lives in `arena`. */
struct kube_requests;

struct kube_requests *kube_requests_begin(const struct kube_request_options *options,
                                          struct arena *arena);
/* A faulty workload becomes a request with `notes.error`; false is for a fault of the whole input,
 * such as a Status. `order` comes back with the request that this document begins. */
bool kube_requests_add(struct kube_requests *reader, const struct document *document,
                       uint64_t order, struct error *error);
/* Joins the gangs, applies the facts (those of the input over those of `facts`), and calls `take`
 * for each request in turn. */
void kube_requests_end(struct kube_requests *reader, const struct fact_source *facts,
                       void (*take)(void *context, const struct request *request, uint64_t order),
                       void *context);

/* What a storage class has for new claims. */
const struct storage_stock *kube_stock(const struct fact_source *cluster, const char *class,
                                       struct arena *arena);

/* Counts attached volumes as amounts. Call _note() for each pod, _of_pod() for each that has
 * volumes, _note_rest(), and _of_node() for each node. `cluster` must last as long as the count. */
struct kube_attachments;

/* NULL if the cluster is not known to have CSINodes. */
struct kube_attachments *kube_attachments_open(const struct fact_source *cluster,
                                               struct arena *arena);
/* Gives whether the pod may have any. */
bool kube_attachments_note(struct kube_attachments *count, const struct pod *pod, const char *node,
                           struct arena *arena);
/* The volumes that are attached though no pod mounts them. */
void kube_attachments_note_rest(struct kube_attachments *count);
/* The pod and the node, with the attachments as they are now. */
struct pod kube_attachments_of_pod(struct kube_attachments *count, const struct pod *pod,
                                   const char *node, struct arena *arena);
struct node kube_attachments_of_node(struct kube_attachments *count, const struct node *node,
                                     struct arena *arena);

/* Tells from pods what Kueue has reserved for them. `cluster` must last as long as the result,
 * which is NULL if it has no ClusterQueue. */
struct kube_admissions *kube_admissions_open(const struct fact_source *cluster,
                                             struct arena *arena);
/* NULL if the pod shows no ClusterQueue. The debit has no amounts if its flavor is in doubt. All
 * the debits come to no more than the queues report. `node` is NULL for a pod that has none. */
const struct debit *kube_admission_of_pod(struct kube_admissions *all, const struct pod *pod,
                                          const struct traits *traits, const struct labels *node,
                                          struct arena *arena);

/* The request, of one member, for the pod that a controller would make in a stored pod's place. */
struct request kube_remake_pod(const struct pod *pod, const struct fact_source *facts,
                               struct arena *arena);

/* Whether admission may treat that pod otherwise than the one before it. If so, the second gives
 * the request today's defaults, or makes it `refused`. */
bool kube_pod_meets_rules(const struct pod *pod, const struct fact_source *facts,
                          struct arena *arena);
void kube_readmit_pod(const struct pod *pod, const struct fact_source *facts,
                      struct request *request, struct arena *arena);

/* The request for a pod that waits, as it is. With `by_name`, its ephemeral volumes are its own
 * claims. */
struct request kube_waiting_pod(const struct pod *pod, bool by_name,
                                const struct fact_source *facts, struct arena *arena);
bool kube_pod_has_own_claims(const struct pod *pod);

/* The nodes that reach a bound volume. Each part is one volume's. */
struct filter kube_bound_volumes(const struct fact_source *cluster, struct arena *arena);

/* The disruption budgets of a namespace. */
struct budgets kube_budgets(const struct fact_source *cluster, const char *namespace,
                            struct arena *arena);

/* Then charges those requests for the input's objects that make no pods. */
void kube_requests_add_objects(struct kube_requests *reader, struct requests *requests);
/* Reserves the member's open claims for it, and gives those that have no devices the chosen ones.
 * `updates` gathers one object for each claim. It is NULL at first, and the caller's to free. */
void kube_reserve_devices(json_t **updates, const struct member *member, const char *node,
                          const struct device_choices *choices, struct arena *arena);
/* Appends two lines for each claim, both for a server-side apply: to its status, and then to it. */
void kube_write_reservations(json_t *updates, struct buffer *statuses, struct buffer *finalizers);

/* Why a pod waits. */
struct kube_event {
    const char *scheduler;
    const char *message;
    bool refused; /* else it has its room, and waits for a volume */
    int64_t time;
    bool for_devices; /* in place of a volume */
};

/* Each appends an object and a newline. A Binding is to be created. The others are for a
 * server-side apply: a choice has only the fields that it sets. */
void kube_write_binding(struct buffer *out, const struct member *member, const char *node);
void kube_write_choice(struct buffer *out, const struct volume_choice *choice);
void kube_write_event(struct buffer *out, const struct member *member,
                      const struct kube_event *event, struct arena *arena);

#endif
