/* What every Kubernetes object has: a kind, metadata, and fields at dotted paths. */
#ifndef FORMAT_KUBE_OBJECT_H
#define FORMAT_KUBE_OBJECT_H

#include "format/kube/kube.h"

#define DEFAULT_NAMESPACE "default"
#define LABEL_JOB "batch.kubernetes.io/job-name"
#define LABEL_OLD_JOB "job-name"

/* A copy of `keep` that also keeps `below` of the member `key`, or all of it if `below` is NULL. */
const struct keep *keep_with(struct arena *arena, const struct keep *keep, const char *key,
                             const struct keep *below);

enum {
    LIMIT_ENTRIES = 1024,   /* containers of a pod, and other lists that are searched in turn */
    LIMIT_GROUPS = 1 << 16, /* of a LeaderWorkerSet, each of which is a request */
    LIMIT_WRAPPERS = 4,     /* AppWrappers inside each other */
};

/* The strings are in the arena of `fields`; the JSON is the document's. */
struct object {
    const struct tree *json;
    const struct tree *metadata;
    const struct tree *labels;
    const struct tree *annotations;
    const struct tree *spec;
    const struct tree *status;
    const char *namespace;
    const char *name; /* NULL in a pod template, or beside generateName */
    const char *uid;
};

/* `namespace` is for an object that names none. */
struct object object_read(struct fields *fields, const struct tree *json, const char *namespace);
const char *object_label(struct fields *fields, const struct object *object, const char *key);
const char *object_annotation(struct fields *fields, const struct object *object, const char *key);
/* The first condition of that type whose status is True, or NULL. */
const struct tree *object_condition(struct fields *fields, const struct object *object,
                                    const char *type);

/* The document's kind, or for an item that has none, the one that its shape shows. */
const char *document_kind(const struct document *document);
/* False, with the cause, if the document is the API server's refusal. */
bool document_check_status(const struct document *document, struct error *error);
/* An absent apiVersion is in every group, and the core group is "". */
bool in_group(const char *api_version, const char *group);

/* kubectl prints a list's kind after its items, and YAML that is cut anywhere stays valid. */
bool document_is_cut_short(const struct document *document);
#define CUT_SHORT "a YAML list with items and no kind is cut short"

/* A field as fields.h takes it. A NULL path gives a spot that holds nothing. */
struct field_spot {
    const struct tree *parent;
    const char *key;
};

struct field_spot spot_at(struct fields *fields, const struct tree *root, const char *path);
const struct tree *object_at(struct fields *fields, const struct tree *root, const char *path);
const char *text_at(struct fields *fields, const struct tree *root, const char *path);
/* A number of pods. */
uint32_t count_at(struct fields *fields, const struct tree *root, const char *path,
                  uint32_t otherwise);

/* As field_text() and field_string(), but Kubernetes takes an empty string for an absent one. */
const char *given_text(struct fields *fields, const struct tree *parent, const char *key);
const char *given_string(struct fields *fields, const struct tree *parent, const char *key);
/* An element of an array. NULL after any fault, such as its not being an object. */
const struct tree *element_at(struct fields *fields, const struct tree *array, size_t index);

/* Visits the objects of the array under `key`. */
#define ELEMENT_EACH(element, fields, parent, key)                                                 \
    for (const struct tree *element##_array = field_array(fields, parent, key), *element = NULL;   \
         element##_array; element##_array = NULL)                                                  \
        for (size_t element##_index = 0;                                                           \
             element##_index < tree_length(element##_array) &&                                     \
             (element = element_at(fields, element##_array, element##_index));                     \
             element##_index++)

/* From a map of strings. */
struct labels labels_read(struct fields *fields, const struct tree *map);
/* Whether to read the list or map under `key`. With more than `most` entries it is unreadable: a
 * fault, and false, unless the document has an oddity. */
bool within_limit(struct fields *fields, const struct tree *parent, const char *key, int most);
/* A name, from a spot where the API server allows any length. In a live object, one
 * that is over the limit beside `namespace`, which may be NULL, is cut and ends in its hash. */
const char *name_fitted(struct fields *fields, struct field_spot spot, const char *namespace,
                        const char *name);
/* Whether the kind is defined by a CRD, whose schema may let a field hold anything. */
bool is_custom(const char *api_version);
/* "namespace/name" */
const char *qualified(struct arena *arena, const char *namespace, const char *name);
/* `table` ends with NULL. */
bool is_one_of(const char *text, const char *const *table);

#endif
