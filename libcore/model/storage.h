/* Storage: what a pod's volumes ask of its place, and what the cluster has for new claims. */
#ifndef MODEL_STORAGE_H
#define MODEL_STORAGE_H

#include "model/labels.h"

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
    uint32_t modes; /* of enum access_mode */
    bool block;
};

/* A volume that exists, and that no claim has. */
struct volume_offer {
    const char *name;
    struct storage_terms terms;
    struct labels labels;
    struct filter nodes; /* that can reach it */
};

struct volume_offers {
    LIST_OF(struct volume_offer);
};

/* Whether a claim of these terms and this selector could have the volume. */
bool offer_suits(const struct volume_offer *offer, const struct storage_terms *terms,
                 const struct selector *selector);

/* Space from which a driver makes the volumes of some nodes. */
struct storage_space {
    struct filter nodes;
    int64_t bytes;
    int64_t largest; /* of one volume */
};

/* What one class has for new claims, by the last snapshot. */
struct storage_stock {
    struct volume_offers offers;
    struct {
        LIST_OF(struct storage_space);
    } spaces;
};

/* What a claim with no volume takes from its class's stock: an offer, or else space. */
struct volume_draw {
    struct storage_terms terms;
    struct selector selector;
    const char *volume;         /* the one offer that it will get, or NULL */
    struct volume_offers given; /* those that come with the request */
    bool rationed;              /* a volume is made only where there is space */
};

/* One claim of a pod, as far as rules on nodes and amounts cannot say what it needs. */
struct volume_mount {
    const char *key;      /* the claim's name, or its template's */
    bool shared;          /* it is the claim `key`, and not one for each member */
    const char *attaches; /* the resource of which it takes one, or NULL */
    bool one_node;        /* its volume is mounted on one node at a time */
    /* Its volume serves one domain of each of these labels, so all its users must be there. */
    struct strings topologies;
    /* The nodes for which a volume can be made. NULL if it has one, or if its class makes none. */
    const struct filter *provision;
    bool at_once; /* that volume is made with no regard to where the pod can run */
    const struct volume_draw *draw;
    /* With `attaches`, if other pods may mount the same: namespace/claim, or a disk's id. */
    const char *volume;
};

struct volume_mounts {
    LIST_OF(struct volume_mount);
};

/* A disk that a pod names itself. Only readers may share it on one node. */
struct inline_disk {
    const char *id;
    bool read_only;
    const char *driver; /* the CSI driver that attaches it, or NULL */
};

struct inline_disks {
    LIST_OF(struct inline_disk);
};

/* The disk of `own` that keeps its pod off a node with a pod that has `others`, or NULL. */
const char *disks_clash(const struct inline_disks *own, const struct inline_disks *others);

/* How many volumes of one driver a node may have attached, and a pod has. The driver's name
 * follows. A cluster that has no such resource sets no limit. */
#define RESOURCE_ATTACHMENTS "attachable-volumes-csi-"
#define UNLIMITED_ATTACHMENTS (INT64_C(1) << 40)

static inline bool resource_is_attachments(const char *name)
{
    return text_starts(name, RESOURCE_ATTACHMENTS);
}

struct amounts;

/* How many of the mounts take one of the resource for a volume that other pods may mount too. */
int64_t mounts_shared(const struct volume_mounts *mounts, const char *resource);

/* A snapshot's pod gets its attachments last, so they are no part of its size. */
struct amounts amounts_unattached(const struct amounts *amounts, struct arena *arena);
bool amounts_same_size(const struct amounts *a, const struct amounts *b);

#endif
