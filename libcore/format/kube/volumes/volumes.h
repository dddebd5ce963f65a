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

/* What the text of a bound volume's fact has, by which most can be passed over unread. */
#define TEXT_BOUND "\"phase\":\"Bound\""

struct volume {
    struct spare_volume spare; /* first, so that a spare one leads back to its volume */
    struct volume_offer offer;
    const char *driver;      /* the CSI driver that mounts it, or NULL */
    struct object_ref claim; /* the one that it is kept for, if that has a name */
    int64_t created;
    bool live; /* it comes from the API server, and not from a manifest */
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
    const char *attributes_class;
    bool sole;       /* ReadWriteOncePod */
    bool live;       /* it comes from the API server, and not from a manifest */
    bool has_source; /* it is to be filled from a snapshot or another claim */
    bool pending;
    bool lost;
    bool leaving;
};

struct storage_class {
    const char *name;
    struct filter nodes; /* for which it may make volumes */
    int64_t created;
    const char *driver; /* that makes its volumes, or NULL */
    bool waits;         /* for the first consumer */
    bool is_default;
};

/* The one that the API server gives a new claim which names none, or NULL. */
const struct storage_class *default_storage_class(struct knowledge *knowledge);

struct csi_driver {
    bool attaches;
    bool rationed; /* it publishes the space that it has */
};

/* A CSINode. */
struct node_drivers {
    const char *node;
    LIST_OF(struct node_driver {
        const char *name;
        struct strings topologies;
        int64_t limit; /* of attached volumes */
    });
};

/* A CSIStorageCapacity. */
struct class_space {
    const char *class;
    struct storage_space space;
};

/* A VolumeAttachment. */
struct attachment {
    const char *node;
    const char *driver;
    const char *volume;
};

/* All that is known of a provisioner. */
struct driver_facts {
    bool is_csi;
    struct csi_driver driver;
    struct strings topologies; /* the labels by which its volumes are out of some nodes' reach */
    const char *resource;      /* for its attachments; NULL if no node is known to run it */
};

const struct driver_facts *driver_find(struct knowledge *knowledge, const char *name);

/* A built-in kind of volume: its field, its provisioner, and the driver that stands in for it. */
struct volume_plugin {
    const char *field;
    const char *provisioner;
    const char *driver;
};

extern const struct volume_plugin volume_plugins[]; /* ends with a zeroed one */

/* The API server takes sizes that no disk has, and those are clamped. */
int64_t bytes_read(struct fields *fields, const struct tree *parent, const char *key);

/* For the rows of fact_types. */
extern const struct keep driver_keep[], node_drivers_keep[], space_keep[], attachment_keep[];
const void *driver_decode(struct fields *fields, const struct object *object);
const void *node_drivers_decode(struct fields *fields, const struct object *object);
const void *space_decode(struct fields *fields, const struct object *object);
const void *attachment_decode(struct fields *fields, const struct object *object);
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
void claim_template_add(struct fields *fields, const struct tree *json, struct claim_template named,
                        struct template *template);
/* The same for each of a StatefulSet's `volumeClaimTemplates` in the list under `key`. */
void claim_templates_add(struct fields *fields, const struct tree *parent, const char *key,
                         const char *set_name, struct template *template);
/* `ordinal` counts only for a numbered one. NULL for an ephemeral one. */
const char *claim_template_name(const struct claim_template *template, uint64_t ordinal,
                                struct arena *arena);
/* The volume claims that a pod's spec names. */
struct strings claims_read(struct fields *fields, const struct tree *spec);
/* The disks that it names itself. */
struct inline_disks disks_read(struct fields *fields, const struct tree *spec);
extern const struct keep pod_volume_keep[];
/* Adds what the list `volumes` of `pod`'s spec asks for. */
void template_read_volumes(struct fields *fields, const struct object *pod,
                           struct template *template);

enum claim_state {
    CLAIM_BOUND,
    CLAIM_UNDER_WAY,
    CLAIM_OPEN,
    CLAIM_PENDING, /* it should have been bound at once, and may yet be */
    CLAIM_STUCK,   /* no choice of a node helps */
    CLAIM_UNKNOWN, /* the snapshot lacks what would tell */
};

struct claim_progress {
    enum claim_state state;
    const char *cause;                 /* of the last three */
    const struct volume_claim *claim;  /* NULL if there is none */
    const struct volume *volume;       /* that it has, or that is kept for it; or NULL */
    struct filter nodes;               /* outside which its pod cannot run */
    struct storage_terms terms;        /* the claim's, with the class that it gets */
    const struct storage_class *class; /* of a claim that is not bound; may be NULL */
    bool at_once;                      /* it does not wait for its first consumer */
    /* Of an open claim. Those of one shape can have the same volumes. */
    struct open_claim open;
    uint64_t shape;
};

/* `pod_uid` is NULL, or the pod that must own the claim, as for an ephemeral volume. */
struct claim_progress claim_progress(struct knowledge *knowledge, const char *namespace,
                                     const char *name, const char *pod_uid);
/* Of the claim `name`, which is made from the template if there is none or `name` is NULL. */
struct claim_progress claim_progress_of(struct knowledge *knowledge,
                                        const struct claim_template *template, const char *name);

/* A pod that is being given its volumes. */
struct mounter {
    struct role *role;
    struct traits *traits;
    struct strings *unchecked;
    struct map *said;      /* if set, each doubt about a claim template is named once */
    const char **obstacle; /* gains why the first claim that is stuck gets no volume */
    const char *key;       /* of the claim in hand, for a refusal */
    bool by_name;          /* the spec names that claim, so any copy of the pod has the same */
};

/* Adds all that a claim asks but for its rule on nodes, which this may narrow in `progress`. */
void mount_add(struct knowledge *knowledge, struct mounter *pod, struct claim_progress *progress,
               bool shared);
/* Whether other pods of the template's gang may use the claim. */
bool template_shares_claim(const struct template *template, const char *name);
/* After defaults_apply(), once: adds what all pods of the template ask alike. */
void mounts_apply(struct knowledge *knowledge, struct template *template);
bool template_has_numbered_claims(const struct template *template);
/* Adds the rest for one pod, to a copy of the template's role. Sets `traits` and `key`. With
 * `runs` the cluster has the workload, and so its claims, even if the snapshot shows none. */
void mounts_apply_numbered(struct knowledge *knowledge, const struct template *template,
                           uint64_t ordinal, bool runs, struct mounter *pod);

#endif
