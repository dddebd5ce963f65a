/* The kinds of fact: which fields of each are kept, and what they mean. */
#ifndef FORMAT_KUBE_FACTKINDS_H
#define FORMAT_KUBE_FACTKINDS_H

#include "format/kube/facts.h"

struct fact_type {
    enum fact_kind kind;
    const char *stored;  /* a fact's `kind` */
    const char *spelled; /* an object's */
    const char *const *groups;
    bool namespaced;
    const struct keep *keep;
    const void *(*decode)(struct fields *fields, const struct object *object);
};

const struct fact_type *fact_type_of(enum fact_kind kind);
/* NULL for an object that is no fact. */
const struct fact_type *fact_type_find(const char *api_version, const char *spelled);

#endif
