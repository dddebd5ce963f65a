/* From the objects of a request input to requests: one object, or the several that are a gang. */
#ifndef FORMAT_KUBE_GANG_H
#define FORMAT_KUBE_GANG_H

#include "format/kube/facts.h"
#include "format/kube/owner_chain.h"

/* One workload object or pod of the input. */
struct kube_entry {
    struct workload workload;
    struct descent descent; /* `outer` is resolved before a gang is built */
    uint64_t order;         /* as given to kube_requests_add() */
    uint32_t position;      /* in the input */
    const char *origin;
    const struct document *document; /* kept for a second reading, or NULL */
    const char *error;
    const char *unreadable; /* when binding: the cause, in an object that the server has taken */
    const char *node;       /* of a pod that is bound */
    const char *nominated;  /* of a pod that is not */
    const char *shadow;     /* when binding, the Kueue Workload that a pod names, or NULL */
    struct hook hook;
    uint32_t least_replicas; /* by an autoscaler */
    int64_t created;
    int64_t clock_start;
    bool over; /* finished or terminating: it asks for nothing more */
    bool succeeded;
    bool ours;         /* a pod of the scheduler that is binding */
    bool gated;        /* it is `over` for now, since it may not be bound yet */
    bool spoken_for;   /* another object of the input asks for its pods */
    bool is_pod_group; /* a faulty one; its workload has no kind, as for any faulty non-workload */
    bool is_one_group; /* its ref is that of one group of a kind that has several */
    bool known;        /* the cluster has this workload */
};

struct kube_entries {
    LIST_OF(struct kube_entry *);
};

struct kube_gang {
    const char *namespace;
    const char *name; /* NULL for an object with no name */
    bool labelled;    /* the name is a pod group's */
    bool is_workload; /* the name is that of its objects' outermost owner */
    bool binding;
    uint64_t order;
    struct kube_entries entries;    /* sorted, each object once */
    uint32_t succeeded;             /* pods of this run that have done their part */
    uint32_t unreadable;            /* waiting pods that were taken out */
    uint32_t gated;                 /* pods that may not be bound yet */
    struct kube_entries makers;     /* when binding, the workloads whose templates name the gang */
    const struct kube_entry *owner; /* when binding, the pods' workload if the input has it */
};

static inline bool entry_is_pod(const struct kube_entry *entry)
{
    return entry->workload.kind && entry->workload.kind->is_pod;
}

/* A role in the making. */
struct draft {
    struct role role;
    const char *label; /* the name that its pods' labels give it, or NULL */
    const char *of;    /* the object that it comes from */
    bool min_is_own;
};

struct drafts {
    LIST_OF(struct draft);
};

uint64_t drafts_members(const struct drafts *drafts);
/* All the pods of a set, with the cluster's defaults. */
struct draft draft_of_set(struct knowledge *knowledge, const struct pod_set *set);
/* Drafts the roles of the gang's entries, and fills `unchecked` and `notes.members`. */
struct drafts roles_draft(struct knowledge *knowledge, const struct kube_gang *gang,
                          struct request *request);
/* For `notes.unmounted`. */
uint64_t roles_unmounted(const struct kube_gang *gang, const struct drafts *drafts);
/* Gives each draft a name of its own, and moves the roles into the request. */
void roles_finish(struct drafts *drafts, struct arena *arena, struct request *request);

/* When binding: the pods of the gang's owner that will exist only once others run. */
struct latecomers {
    LIST_OF(struct latecomer {
        const struct pod_set *set;
        uint32_t count;
    });
    int64_t total; /* of those that will join this gang */
    int64_t size;  /* of the whole gang, by its owner, with them */
    int64_t least; /* the same, by the minimum of each set */
};

/* `gang->owner` must be set. */
struct latecomers latecomers_find(struct knowledge *knowledge, const struct kube_gang *gang);
/* How many of them will have that role. */
uint32_t latecomers_of_role(const struct latecomers *latecomers, const char *role);
/* Adds drafts with no members, which hold their room. The gang's minimum counts on `needed`. */
void latecomers_hold(struct knowledge *knowledge, const struct latecomers *latecomers,
                     int64_t needed, struct drafts *drafts, struct request *request);
/* Whether the state has placed the gang, and so holds what room it needs already. */
bool gang_is_placed(const struct knowledge *knowledge, const struct kube_gang *gang);

/* Sets each role's `min`, and `min_total` and `notes.missing`. May add drafts. */
void minimums_settle(struct knowledge *knowledge, const struct kube_gang *gang,
                     const struct pod_group *pod_group, struct drafts *drafts,
                     struct request *request);

/* Sorts the entries, and drops the repeated and those that are over. False if none is left. */
bool gang_sift(struct kube_gang *gang, struct arena *arena);
void gang_build(struct knowledge *knowledge, const struct kube_gang *gang, struct request *request);
/* The same for a gang of any kind: it calls gang_build() for each stage, if there are stages. */
void stages_build(struct knowledge *knowledge, const struct kube_gang *gang,
                  struct request *request);

/* The pod as a member, but for its role and its claims. */
struct member binding_member(const struct kube_entry *pod);
/* Reads the claims of an unbound pod into its member and its template, before defaults_apply().
 * `claimed` is the set of those that earlier members of the gang have. Gives a number that is the
 * same for pods that can have the same volumes. */
uint64_t binding_claims(struct knowledge *knowledge, const struct kube_entry *pod,
                        struct map *claimed, struct member *member, struct request *request);

/* For a gang that states no minimum: notes the pods that it is known to lack, and whether more may
 * be on their way. */
void binding_expect(struct arena *arena, const struct kube_gang *gang, struct request *request);

struct waiting_gang {
    struct request request;
    uint64_t order;
    int64_t since; /* when its oldest pod was made */
};

struct waiting_gangs {
    LIST_OF(struct waiting_gang);
};

/* Adds the gang if a pod of it is unbound, or if it has begun and no room is held for the pods that
 * come later. `owners` maps workload_hash() to a struct kube_entry. */
void binding_add(struct waiting_gangs *waiting, struct knowledge *knowledge,
                 const struct map *owners, struct kube_gang *gang);
/* By priority, age and name. */
void binding_sort(struct waiting_gangs *waiting);

#endif
