/* Roles by path, and what the shapes of this folder build pods from.
 *
 * Where a kind has bare fields in the place of a pod template, they are put together into one, as
 * JSON. That goes through the same reader as any other template.
 *
 *     {"db", .count = "spec.instances", .resources = "spec.resources"}
 *
 * A path is from the object's root, or after `@` from the element of `each`. A key with a dot in
 * it, or an index, goes in brackets: metadata.annotations[example.com/size], spec.pools[0].size.
 */
#ifndef FORMAT_KUBE_KINDS_ROLES_H
#define FORMAT_KUBE_KINDS_ROLES_H

#include "format/kube/facts.h"
#include "format/kube/kinds/tables.h"

/* A NULL path gives nothing. In a pattern, {name} is the object's name and {role} the role's. */
struct role_row {
    const char *name;
    const char *name_at; /* a path that prevails over `name` */
    const char *each;    /* a list or a map: the row is a role for each element */
    const char *when;    /* the role exists only if this is there, and is not false */

    const char *count;
    uint32_t otherwise; /* the count where that path gives none */
    const char *times;  /* a factor, such as the number of shards */
    const char *minimum;

    const char *template;
    const char *pod; /* an object that spells its fields as a pod's spec does */
    const char *metadata;
    const char *resources;
    const char *node_selector;
    const char *affinity;
    const char *tolerations;
    const char *spreads;
    const char *priority_class;
    /* Each path gives a claim template, a claim's spec or the name of a claim; or a list of them.
     */
    struct strings claims;
    const char *stateful_set; /* the pattern of the name that numbered claims have in theirs */
    struct labels labels;     /* that the controller adds; the values are patterns */
};

/* A table for a kind's `roles`. */
#define ROLES(...) ((const struct role_row[]){__VA_ARGS__, {0}})

/* The shape of a kind that has `roles`. */
void shape_roles(struct workload *workload, const struct tree *spec);

/* The last step of a path from `root`, which may be NULL. */
struct field_spot path_follow(struct fields *fields, const struct tree *root, const char *path);
bool path_is_sound(const char *path);

/* A template that has the fields of `source` which decide where a pod can run. */
const struct tree *pod_of_fields(struct arena *arena, const struct tree *source);
/* Both may be NULL. Containers and volumes merge by name, as in a strategic merge patch. */
const struct tree *pod_patched(struct arena *arena, const struct tree *base,
                               const struct tree *patch);
/* Appends a container to a list of a template, such as "spec.containers". */
const struct tree *pod_with_container(struct arena *arena, const struct tree *template,
                                      const char *list, const char *name,
                                      const struct tree *resources);
/* `resources` that requests the first two and is limited to the others. Any may be NULL. */
const struct tree *resources_of(struct arena *arena, const char *cpu, const char *memory,
                                const char *cpu_limit, const char *memory_limit);
/* Whether a container of the template mounts the volume. */
bool pod_mounts(const struct tree *template, const char *volume);

#define CONTAINERS "spec.containers"
#define INIT_CONTAINERS "spec.initContainers"
#define LABEL_APP "app.kubernetes.io/"

#define NAMED SOME("metadata", ALL("name"), ALL("namespace"))

/* Counts stop just past the limit, where the workload is refused. */
static inline uint32_t count_times(uint32_t a, uint32_t b)
{
    return (uint32_t)number_min((int64_t)a * b, LIMIT_MEMBERS + 1);
}

static inline struct arena *workload_arena(const struct workload *workload)
{
    return workload->reading->fields->arena;
}

/* NULL is taken for "", as beside generateName. */
static inline const char *workload_name(const struct workload *workload)
{
    return text_or(workload->ref.name, "");
}

/* The labels by which the controller gives a pod the workload's name, and `role` if not NULL. */
struct labels workload_own_labels(struct workload *workload, const char *role);
/* As workload_add_set(), for a template that was built. */
struct pod_set *workload_add_role(struct workload *workload, const char *role,
                                  const struct tree *template, uint32_t count,
                                  const struct labels *added);
/* Gives a set's pods a claim. A live workload's pods name their own, so it gets none. */
void workload_add_claim(struct workload *workload, struct pod_set *set, const struct tree *claim,
                        struct claim_template named);
/* The same, where the claim must exist already. */
void workload_use_claim(struct workload *workload, struct pod_set *set, const char *name);
/* For an operator that numbers its pods as it sees fit. Gives runs of `count` numbers in all: first
 * those that the cluster's claims have after `prefix`, and then new ones, from `first` on. */
struct ordinal_runs {
    LIST_OF(struct ordinal_run {
        uint32_t first;
        uint32_t count;
    });
};
struct ordinal_runs workload_ordinals(struct workload *workload, const char *prefix, uint32_t first,
                                      uint32_t count);

/* NULL in a snapshot, and in a first reading, which it then has followed by a second. */
struct knowledge *workload_knowledge(struct workload *workload);
/* The JSON of an object that the workload's `field` names. If there is none, that is noted. */
const struct tree *workload_referent(struct workload *workload, enum fact_kind kind,
                                     const char *name, const char *field);
/* Notes that it needs an object which is not there. `listed` tells if others of the kind are. */
void workload_lacks(struct workload *workload, const char *field, const char *name, bool listed);

/* wrappers.c: for an object inside the workload's own, such as one that a workflow's step creates.
 */
struct object_reading reading_inside(const struct workload *wrapper, struct fields *fields,
                                     const struct tree *json);
/* Takes over its pods, all of which are needed, and its doubts. */
void workload_absorb(struct workload *wrapper, const struct workload *inner);
/* Notes an object of no known kind as unchecked, if it looks as if it made pods. */
void workload_doubt_unknown(struct workload *wrapper, const struct tree *json);

/* builtin.c: for the rows of other files. */
void shape_daemons(struct workload *workload, const struct tree *spec);
void count_runs(struct fields *fields, const struct tree *status, struct seen_workload *seen);
/* jobset.c: adds the pods of a JobSet that has these annotations, which may be NULL. */
void jobset_add_jobs(struct workload *workload, const struct tree *spec,
                     const struct tree *annotations);

/* exclusive.c: keeps the pods that share its value of `label` in one domain of `topology`, and
 * those with any other value out of it. `everywhere` is for the pods of all namespaces. */
void template_make_exclusive(struct arena *arena, struct template *template, const char *topology,
                             const char *label, bool everywhere);
/* The value that JobSet and LeaderWorkerSet give such a label: the SHA-1 of FIRST/SECOND. */
const char *exclusive_key(struct arena *arena, const char *first, const char *second);
/* Whether a constraint of the template refers to a label, beginning so, that it was not given. */
bool template_lacks_label(const struct template *template, const char *prefix);

#endif
