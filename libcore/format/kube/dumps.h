/* How much of the truth an input tells: dumps, bundles, pages and lists that were cut short. */
#ifndef FORMAT_KUBE_DUMPS_H
#define FORMAT_KUBE_DUMPS_H

#include "format/kube/intern.h"
#include "format/kube/object.h"

/* A zeroed one but for the first two is ready. */
struct coverage {
    struct snapshot *snapshot;
    struct interner *interner;
    struct map listed; /* the namespaces whose pods were listed */
    struct strings namespaces;
    /* In a stream from `kubectl cluster-info dump`, each namespace's lists end with its pods. */
    const char *section;      /* the namespace of the lists since the last PodList */
    const char *open_section; /* the place of the first of them */
    bool after_node_list;
    /* The namespace of the last pod of the list that is being read, and whether it has others. */
    const char *latest;
    bool mixed;
};

/* Whether a document is a bundle's record of the listings that failed. */
bool is_listing_error(const struct document *document);

/* Call one of these for each document. `namespace` is interned. */
void coverage_add_pod(struct coverage *coverage, const struct document *document,
                      const char *namespace);
void coverage_add_other(struct coverage *coverage, const struct document *document);
void coverage_end(struct coverage *coverage, const struct input_report *report);

#endif
