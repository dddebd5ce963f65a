/* Storage, as facts: volumes, their claims and their classes. claims.h puts the three together. */
#ifndef FORMAT_KUBE_STORAGE_H
#define FORMAT_KUBE_STORAGE_H

#include "format/kube/object.h"

#define ANNOTATION_SELECTED_NODE "volume.kubernetes.io/selected-node"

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

#endif
