/* Kubernetes' ways to pick nodes and pods, as the model's filters and terms. */
#ifndef FORMAT_KUBE_SELECTORS_H
#define FORMAT_KUBE_SELECTORS_H

#include "format/kube/object.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"

/* The pod whose terms are read: a term may default to its namespace and refer to its labels. */
struct term_subject {
    const char *namespace;
    struct labels *labels;
    /* For a pod that does not exist yet: the name of its workload, which stands in for the
     * revision labels that a controller will add, and where to report other such labels. */
    const char *revision;
    struct strings *unchecked;
};

/* Labels whose values differ between two runs of one manifest. */
bool label_is_revision(const char *key);
/* Labels whose values differ between the pods of one template. */
bool label_is_index(const char *key);

/* The label has one of `values`. */
struct filter filter_label_in(const char *key, struct strings values);
struct filter filter_label_is(struct arena *arena, const char *key, const char *value);

/* One rule for each label of a nodeSelector. */
void rules_add_selector(struct node_rules *rules, struct arena *arena, const struct labels *labels);
/* From an object with `nodeSelectorTerms`. */
struct filter node_terms_read(struct fields *fields, const json_t *required);
void node_affinity_read(struct fields *fields, const json_t *affinity, struct node_rules *rules);
void tolerations_read(struct fields *fields, const json_t *parent, struct tolerations *tolerations);

/* `key` is podAffinity or podAntiAffinity. */
struct peer_terms peer_terms_read(struct fields *fields, const json_t *affinity, const char *key,
                                  const struct term_subject *subject);
struct spreads spreads_read(struct fields *fields, const json_t *spec,
                            const struct term_subject *subject);

#endif
