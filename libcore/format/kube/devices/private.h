/* What the readers of devices share. */
#ifndef FORMAT_KUBE_DEVICES_PRIVATE_H
#define FORMAT_KUBE_DEVICES_PRIVATE_H

#include "format/kube/facts.h"

/* slices.c. A missing one is a fault. */
const char *device_name_read(struct fields *fields, const struct tree *parent, const char *key);
/* In thousandths, from a map of quantities or of objects with a `value`. `prefix` may be NULL. */
void device_amounts_read(struct fields *fields, const struct tree *map, const char *prefix,
                         struct amounts *amounts);
/* NULL if there is no `nodeSelector`. */
const struct filter *device_nodes_read(struct fields *fields, const struct tree *parent);

/* classes.c: a claim as the engine takes it. */
struct resolved_claim {
    struct device_claim claim;
    struct strings unchecked;
};

const struct resolved_claim *claim_resolve(struct knowledge *knowledge, const char *namespace,
                                           const struct resource_claim *claim);

#endif
