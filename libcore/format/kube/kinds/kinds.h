/* The kinds of workload: one row each, beside the functions that the row names.
 *
 * kind_find() gives the row of an object, and workload_read() then reads the object by that row.
 * Other code asks a row what its kind does, and never compares the name. To add a kind, add a row
 * to a table of this folder. Most rows need no function of their own: they give their roles by path
 * (roles.h), and so do the rows that users write (custom.c), which go before the shipped ones.
 */
#ifndef FORMAT_KUBE_KINDS_KINDS_H
#define FORMAT_KUBE_KINDS_KINDS_H

#include "format/kube/object.h"

#define KIND_JOB "Job"

struct knowledge;
struct owner_chains;
struct role_row;
struct workload;

/* A pod that has the name label of `kind`. */
struct label_claim {
    struct fields *fields;
    const struct object *pod;
    const struct kind *kind;
    const struct kind *owner; /* of the pod's controller, or NULL */
    const char *name;         /* as the name label gives it; `claims` may know better */
    const char *role;         /* as the role labels give it; `claims` may know better */
};

/* Paths are from the object's root. A path, a label or a function is NULL where a kind has none. */
struct kind {
    const char *name; /* in a workload_ref; one for each kind, whatever the version */
    const char *group;
    const char *version; /* NULL for any */
    const char *spelled; /* as `kind` gives it, where that differs from `name` */
    const char *plural;  /* as kubectl takes it, where the usual rule does not give it */

    /* Adds the pod sets that the spec describes. */
    void (*shape)(struct workload *workload, const struct tree *spec);
    const char *shape_at;         /* the `spec` that `shape` takes, where it lies deeper */
    const void *details;          /* for the row's own functions */
    const struct role_row *roles; /* for shape_roles() */
    /* Corrects what the spec says of a live object's pods, where the status knows better. */
    void (*live_members)(struct fields *fields, const struct tree *status,
                         struct seen_workload *seen);
    /* What a snapshot keeps for these two functions, beside the paths below and the gang of the
     * spec's `template`. With no `spec_reads`, it keeps the whole spec and status. */
    const struct keep *spec_reads;
    const struct keep *status_reads;

    const char *minimum;
    const char *deadline;
    int64_t no_deadline; /* a value that stands for none */
    const char *suspend;
    const char *active; /* the opposite of `suspend` */
    const char *priority;
    const char *priority_class;
    const char *priority_label;
    const char *queue;
    const char *default_queue;
    const char *phase;
    const char *success_time;   /* a time that the object gets only when it succeeds */
    const char *success_reason; /* of the closing condition; any other is a failure */

    /* The labels by which a pod names a workload of this kind. Of two, the first present counts. */
    const char *name_labels[2];
    const char *uid_labels[2];
    const char *role_labels[2];
    const char *group_label; /* numbers the groups, each of which is a workload of its own */
    const char *owned_role;  /* of a pod that the object owns directly */
    struct label mark;       /* a further label that such a pod must have, if it has a key */
    bool (*claims)(struct label_claim *claim); /* whether the pod is really of this kind */
    /* Each replaces a ref of this kind by its owner's, where a pod or the name shows the owner. */
    void (*outer_by_pod)(struct fields *fields, const struct object *pod, struct workload_ref *ref);
    bool (*outer_by_name)(struct owner_chains *chains, struct workload_ref *ref);
    /* The kind of the one object that runs the pods, under the same name and to the same end. */
    const char *namesake;
    enum identity identity; /* of its pods, if an update follows a strategy of Kubernetes' own */

    bool is_pod;
    bool batch;           /* it runs to an end, so its pods are adopted and its status is read */
    bool is_gang;         /* its pods wait for each other, whether or not they have a gang label */
    bool is_a_shadow;     /* it describes its owner's pods, and makes none */
    bool permanent;       /* its pods stay as long as their node does */
    bool serves;          /* its pods run until someone removes them */
    bool recurs;          /* each object that it owns is one run, and inherits its deadline */
    bool wraps;           /* the objects inside it carry its name label, and may have no owner */
    bool runs_for_others; /* operators run their pods through objects of this kind */
    bool owns_workloads;  /* an object that it owns may have a group of its own */
    bool rolls;           /* the objects that it owns are its revisions, and add up to its count */
    bool sized_by_child;  /* the object that it owns is scaled, and its own spec stays as it was */
    bool shown_by_pods;   /* a pod's labels can confirm a guess of `outer_by_name` at this kind */
    bool owns_only_pods;  /* the workloads that it owns are not part of it */
    bool runs_steps;      /* its pods come one after another, and not all at once */
    bool places_its_pods; /* its sets have a locality that their pods do not show */
    bool is_guessed;      /* a pod's own owner, if the input has that, overrules the name label */
    bool is_fact;         /* other kinds refer to it, so it has a row in fact_types too */
    bool sizes_slices;    /* `shape` fills in the size of a topology slice that gives none */
};

/* Each table ends with a row that has no name. The first table is the users'. */
extern const struct kind *kind_tables[];

/* Visits the rows, outermost first: a JobSet's pods carry a Job's labels too. */
#define KIND_EACH(row)                                                                             \
    for (const struct kind *const *row##_table = kind_tables; *row##_table; row##_table++)         \
        for (const struct kind *row = *row##_table; row->name; row++)

/* Start it zeroed. */
struct labelled_walk {
    bool begun;
    uint64_t rows;
    uint32_t next;
};

/* NULL for an object that is no workload. */
const struct kind *kind_find(const char *api_version, const char *spelled);
/* NULL for a ref with no kind, or with a kind that has no row. */
const struct kind *kind_of(const struct workload_ref *ref);
/* In the order of KIND_EACH, the rows whose name label is among `labels`. */
const struct kind *kind_next_labelled(const struct tree *labels, struct labelled_walk *walk);

/* For an object that kind_find() does not know, and that is no fact. Gives the row by which it is
 * reported as unchecked, or NULL if nothing shows that it makes pods. */
const struct kind *kind_of_unknown(const struct tree *json, const char *api_version,
                                   const char *spelled);
/* KIND.GROUP, as kubectl spells it: the name of a kind that has no shipped row. */
const char *kind_full_name(struct arena *arena, const char *api_version, const char *spelled);

/* What a fact keeps of a container, and of a pod's spec. */
extern const struct keep container_keep[], pod_spec_keep[];
/* For the rows of fact_types whose objects a kind refers to. What they decode to is their JSON. */
extern const struct keep pod_template_keep[], workflow_template_keep[], training_runtime_keep[],
    serving_runtime_keep[], serving_config_keep[], kafka_keep[];
const void *referent_decode(struct fields *fields, const struct object *object);

/* Volcano's `networkTopology`: how high in the tree of HyperNodes a gang may reach. */
struct network_tier {
    bool is_hard;
    int64_t highest; /* -1 if only `name` tells */
    const char *name;
};

extern const struct keep hypernode_keep[];
const void *hypernode_decode(struct fields *fields, const struct object *object);
/* Gives the snapshot's nodes a label for each tier, once all its objects are in. */
void hypernodes_label(struct knowledge *knowledge, struct snapshot *snapshot);
struct network_tier network_tier_read(struct fields *fields, const struct tree *parent);
/* The node label in one of whose domains the gang must stay. NULL for anywhere, and if the cluster
 * shows no HyperNodes, which is added to `unchecked`. */
const char *network_tier_label(struct knowledge *knowledge, const struct network_tier *wanted,
                               struct strings *unchecked);

/* For the kinds that make Jobs. The pods that a Job's spec runs at once, once `done` are done. */
uint32_t job_width(struct fields *fields, const struct tree *spec, uint32_t done);
/* The labels that a Job of the workload's name gives its pods. */
struct labels job_labels(struct workload *workload);

#endif
