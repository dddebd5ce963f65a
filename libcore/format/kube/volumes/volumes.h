/* Storage: volumes, their claims and their classes, and what they mean for a pod's place.
 *
 * The rules are those of kube-scheduler's VolumeBinding plug-in. A claim of a class that waits for
 * its first consumer is open until a scheduler has chosen a spare volume for it, or a node to make
 * one for. It is then under way until the control plane has bound it.
 */
#ifndef FORMAT_KUBE_VOLUMES_VOLUMES_H
#define FORMAT_KUBE_VOLUMES_VOLUMES_H

#include "format/kube/object.h"

#define ANNOTATION_SELECTED_NODE "volume.kubernetes.io/selected-node"

struct knowledge;
struct template;

enum access_mode {
    MODE_ONE_NODE = 1,
    MODE_MANY_READERS = 2,
    MODE_MANY_WRITERS = 4,
    MODE_ONE_POD = 8,
};

/* What a claim asks for, or a volume offers. */
struct storage_terms {
    const char *class; /* "" for none; NULL if a claim leaves it to the default */
    int64_t bytes;
    unsigned modes; /* of enum access_mode */
    bool block;
};

struct volume {
    struct spare_volume spare; /* its name, and the nodes that can reach it */
    struct storage_terms terms;
    struct labels labels;
    struct object_ref claim; /* the one that it is kept for, if that has a name */
    int64_t created;
    bool available;
    bool leaving;
};

struct volume_claim {
    struct object_ref ref;
    struct storage_terms terms;
    struct selector selector;  /* of volumes */
    const char *volume;        /* NULL until it is bound, or asks for one by name */
    const char *selected_node; /* for which its volume is to be made, or was */
    const char *controller;    /* the uid of its owner */
    bool sole;                 /* ReadWriteOncePod */
    bool live;                 /* it comes from the API server, and not from a manifest */
    bool pending;
    bool lost;
    bool leaving;
};

struct storage_class {
    const char *name;
    struct filter nodes; /* for which it may make volumes */
    int64_t created;
    bool provisions;
    bool waits; /* for the first consumer */
    bool is_default;
};

/* For the rows of fact_types. */
extern const struct keep volume_keep[], claim_keep[], storage_class_keep[];
const void *volume_decode(struct fields *fields, const struct object *object);
const void *claim_decode(struct fields *fields, const struct object *object);
const void *storage_class_decode(struct fields *fields, const struct object *object);

enum claim_naming {
    CLAIM_NUMBERED, /* one for each pod: `prefix`, the pod's ordinal, `suffix`. It outlasts the pod.
                     */
    CLAIM_EPHEMERAL, /* a new one for each pod */
    CLAIM_SHARED,    /* one for all the pods, named `prefix` */
};

/* A claim that a controller makes, unless the cluster has one of its name. */
struct claim_template {
    enum claim_naming naming;
    const char *key; /* what the manifest calls it */
    const char *prefix;
    const char *suffix; /* may be NULL */
    struct volume_claim claim;
};

struct claim_templates {
    LIST_OF(struct claim_template);
};

/* Adds `named` to the template, with the claim that `json` describes by `metadata` and `spec`. The
 * strings of `named` must be in the arena of `fields`. */
void claim_template_add(struct fields *fields, const json_t *json, struct claim_template named,
                        struct template *template);
/* The same for each of a StatefulSet's `volumeClaimTemplates` in the list under `key`. */
void claim_templates_add(struct fields *fields, const json_t *parent, const char *key,
                         const char *set_name, struct template *template);
/* `ordinal` counts only for a numbered one. NULL for an ephemeral one. */
const char *claim_template_name(const struct claim_template *template, uint64_t ordinal,
                                struct arena *arena);
/* The volume claims that a pod's spec names. */
struct strings claims_read(struct fields *fields, const json_t *spec);
/* Adds what the list `volumes` of `pod`'s spec asks for. */
void template_read_volumes(struct fields *fields, const struct object *pod,
                           struct template *template);

enum claim_state {
    CLAIM_BOUND,
    CLAIM_UNDER_WAY,
    CLAIM_OPEN,
    CLAIM_STUCK,   /* no choice of a node helps */
    CLAIM_UNKNOWN, /* the snapshot lacks what would tell */
};

struct claim_progress {
    enum claim_state state;
    const char *cause;                /* of the last two */
    const struct volume_claim *claim; /* NULL if there is none */
    const struct volume *volume;      /* that it has, or that is kept for it; or NULL */
    struct filter nodes;              /* outside which its pod cannot run */
    /* Of an open claim. Those of one shape can have the same volumes. */
    struct open_claim open;
    uint64_t shape;
};

/* `pod_uid` is NULL, or the pod that must own the claim, as for an ephemeral volume. */
struct claim_progress claim_progress(struct knowledge *knowledge, const char *namespace,
                                     const char *name, const char *pod_uid);

#endif
