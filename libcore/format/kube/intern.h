/* One copy of each text and each set of amounts, in an arena that outlives a document. */
#ifndef FORMAT_KUBE_INTERN_H
#define FORMAT_KUBE_INTERN_H

#include "base/map.h"
#include "model/cluster.h"

/* A zeroed one but for `arena` is empty. */
struct interner {
    struct arena *arena;
    struct map texts;
    struct map amounts;
};

/* NULL stays NULL. */
const char *intern_text(struct interner *interner, const char *text);
struct amounts intern_amounts(struct interner *interner, const struct amounts *amounts);
/* These two share the strings alone. */
struct labels intern_labels(struct interner *interner, const struct labels *labels);
struct workload_ref intern_ref(struct interner *interner, const struct workload_ref *ref);

#endif
