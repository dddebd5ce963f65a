/* The parts of reading a cluster, which snapshot.c puts together. */
#ifndef FORMAT_KUBE_CLUSTER_H
#define FORMAT_KUBE_CLUSTER_H

#include "format/kube/facts.h"
#include "format/kube/owner_chain.h"

/* What to parse of each kind. A zeroed one but for `arena` is ready. */
struct kept_fields {
    struct arena *arena;
    const struct keep *metadata;
    struct map by_kind;
};

const struct keep *kept_fields_find(struct kept_fields *kept, const char *api_version,
                                    const char *spelled);
/* A table with the one member `metadata`, as of a pod or a workload. */
const struct keep *kept_fields_metadata(struct kept_fields *kept);

/* What a document of a snapshot is. At most one of the last three is set. */
struct object_type {
    const char *spelled;
    bool is_node;
    const struct kind *kind;
    const struct fact_type *fact;
};

struct object_type object_type_of(const struct document *document);

/* One copy of each text and each set of amounts. A zeroed one but for `arena` is empty. */
struct interner {
    struct arena *arena;
    struct map texts;
    struct map amounts;
};

/* NULL stays NULL. */
const char *intern_text(struct interner *interner, const char *text);
struct amounts intern_amounts(struct interner *interner, const struct amounts *amounts);
/* A hint that they will soon be interned. */
void intern_expect(const struct interner *interner, const struct amounts *amounts);
/* These two share the strings alone. */
struct labels intern_labels(struct interner *interner, const struct labels *labels);
struct workload_ref intern_ref(struct interner *interner, const struct workload_ref *ref);

/* All that the node points at is the interner's. */
struct node node_read(struct fields *fields, const struct object *object,
                      struct interner *interner);

/* The workload objects, each under its outermost owner. Set the first three fields. */
struct owners {
    struct interner *interner;
    struct owner_chains *chains;
    struct fact_sink *facts;
    struct map positions;
    struct {
        LIST_OF(struct owner *);
    } objects;
    bool marks_pods; /* some object has something to tell owners_mark_pod() */
};

void owners_add(struct owners *owners, struct fields *fields, const struct kind *kind,
                const struct object *object);
/* The objects of that kind so far may lack what tells their size and their deadline. */
void owners_doubt(struct owners *owners, const struct kind *kind);
/* Whether the pod would be made again, and where, by its workload and its direct owner. */
void owners_mark_pod(const struct owners *owners, struct seen_pod *seen);
/* Call it when all objects and facts are in. */
void owners_end(struct owners *owners, struct seen_workloads *workloads);

/* The signs that the input is not the whole cluster. Set the first two fields. */
struct completeness {
    struct snapshot *snapshot;
    struct interner *interner;
    struct map listed; /* the namespaces whose pods were listed */
    struct strings namespaces;
    uint32_t pod_lists;
    bool is_must_gather;
    /* In a stream from `kubectl cluster-info dump`, each namespace's lists end with its pods. */
    const char *section;      /* the namespace of the lists since the last PodList */
    const char *open_section; /* the place of the first of them */
    bool after_node_list;
    /* The namespace of the last pod of the list that is being read, and whether it has others. */
    const char *latest;
    bool mixed;
};

/* Whether the document comes from a folder in which a support bundle keeps objects. */
bool in_bundle(const struct document *document);
/* Call one of these for each document. `namespace` is interned. */
void completeness_add_pod(struct completeness *signs, const struct document *document,
                          const char *namespace);
void completeness_add_other(struct completeness *signs, const struct document *document);
void completeness_end(struct completeness *signs, const struct input_report *report);
/* To the metadata of a slim snapshot, once they are ended, and from there. */
void completeness_write(const struct completeness *signs, struct buffer *out);
void completeness_take(struct completeness *signs, struct fields *fields,
                       const struct tree *record);

/* Gathers the snapshot's `extents`, and what it says of namespaces. Set the first field. */
struct extent_reader {
    struct snapshot *snapshot;
    struct map tallies;
    uint64_t objects;
    uint64_t loose; /* of those, the ones in no list */
    struct list_signs {
        const char *namespace; /* of its latest object */
        bool spans;
        bool has_pods;
    } list; /* the one that is being read */
    bool some_list_spans;
    bool pod_list_spans;
};

/* Call it for each document. `kind` is an extent's and must last, or is NULL for any other. */
void extents_add(struct extent_reader *reader, const struct document *document, const char *kind,
                 bool namespaced);
void extents_end(struct extent_reader *reader);
/* To the metadata of a slim snapshot, in the place of extents_end(); and from there, in the place
 * of what the objects of its List showed. */
void extents_write(struct extent_reader *reader, bool whole, struct buffer *out);
void extents_take(struct extent_reader *reader, struct fields *fields, const struct tree *record);

#endif
