/* Labels, and the expressions that select by them. A Flux property is a label whose value is "". */
#ifndef MODEL_LABELS_H
#define MODEL_LABELS_H

#include "base/base.h"

/* As a requirement's key: the name of the node or the namespace, rather than a label. */
#define LABEL_NAME ""
#define LABEL_HOSTNAME "kubernetes.io/hostname"

struct label {
    const char *key;
    const char *value;
};

/* Sorted by key, each key once. */
struct labels {
    LIST_OF(struct label);
};

enum relation {
    RELATION_IN,
    RELATION_NOT_IN, /* holds for a missing label */
    RELATION_EXISTS,
    RELATION_ABSENT,
    RELATION_GREATER, /* than values[0], both as integers */
    RELATION_LESS,
};

struct requirement {
    const char *key;
    enum relation relation;
    struct strings values;
};

/* Every requirement must hold, so an empty selector matches everything. */
struct selector {
    LIST_OF(struct requirement);
};

enum filter_kind {
    FILTER_ALL,   /* of `parts`; with none, every node */
    FILTER_ANY,   /* of `parts`; with none, no node */
    FILTER_NOT,   /* not all of `parts` */
    FILTER_LABEL, /* `requirement` */
    FILTER_RANK,  /* `ranks` */
};

struct filters {
    LIST_OF(struct filter);
};

/* A test of a node. A zeroed one passes every node. */
struct filter {
    enum filter_kind kind;
    struct filters parts;
    struct requirement requirement;
    struct idset ranks;
};

/* Neither string is copied. */
void labels_set(struct labels *labels, struct arena *arena, const char *key, const char *value);
/* NULL for a key that is absent. */
const char *labels_get(const struct labels *labels, const char *key);

/* `value` is NULL for a missing label. */
bool requirement_holds(const struct requirement *requirement, const char *value);
/* `name` answers for LABEL_NAME, and may be NULL. */
bool selector_matches(const struct selector *selector, const struct labels *labels,
                      const char *name);

static inline struct filter label_filter(const char *key, enum relation relation,
                                         struct strings values)
{
    return (struct filter){.kind = FILTER_LABEL, .requirement = {key, relation, values}};
}

#endif
