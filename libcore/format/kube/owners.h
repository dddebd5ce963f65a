/* The workload objects of a snapshot, each under its outermost owner. */
#ifndef FORMAT_KUBE_OWNERS_H
#define FORMAT_KUBE_OWNERS_H

#include "format/kube/facts.h"
#include "format/kube/intern.h"
#include "format/kube/owner_chain.h"

/* A zeroed one but for the first three is ready. */
struct owners {
    struct interner *interner;
    struct lineage *lineage;
    struct fact_sink *facts;
    struct map positions;
    struct {
        LIST_OF(struct owner *);
    } objects;
};

void owners_add(struct owners *owners, struct fields *fields, const struct kind *kind,
                const struct object *object);
/* Call it when all objects and facts are in. */
void owners_end(struct owners *owners, struct seen_workloads *workloads);

#endif
