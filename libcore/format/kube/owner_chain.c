/* The way from a pod or an object back to the outermost workload. */
#include "format/kube/owner_chain.h"

#include "format/kube/conventions.h"

#include <stdlib.h>

#define KUBEFLOW "training.kubeflow.org/"
#define KUEUE "kueue.x-k8s.io/"
#define LWS "leaderworkerset.sigs.k8s.io/"

/* Owners may form a cycle in hand-written input. */
enum { GENERATIONS = 8 };

/* Outermost first: a JobSet's pods carry a Job's labels too. */
static const struct naming {
    const char *label; /* gives the workload's name */
    const char *kind;
    const char *role;  /* the label that gives the role */
    const char *guard; /* a label that must have `guard_value` */
    const char *guard_value;
} namings[] = {
    {.label = "workload.codeflare.dev/appwrapper", KIND_APPWRAPPER},
    {.label = "appwrapper.mcad.ibm.com", KIND_APPWRAPPER},
    {.label = "jobset.sigs.k8s.io/jobset-name",
     KIND_JOBSET,
     "jobset.sigs.k8s.io/replicatedjob-name"},
    {.label = LWS "name", KIND_LWS},
    {.label = KUBEFLOW "job-name", KIND_MPIJOB, KUBEFLOW "replica-type"},
    {"ray.io/originated-from-cr-name", KIND_RAYJOB, NULL, "ray.io/originated-from-crd", "RayJob"},
    {.label = "ray.io/cluster", KIND_RAYCLUSTER, "ray.io/group"},
    {.label = "volcano.sh/job-name", KIND_VOLCANO, "volcano.sh/task-spec"},
    {"app.kubernetes.io/name", KIND_MINICLUSTER, NULL, "app", "flux-operator"},
    {.label = "batch.kubernetes.io/job-name", KIND_JOB},
    {.label = "job-name", KIND_JOB},
};

enum { WRAPPER_NAMINGS = 2 };

static const struct {
    const char *operator_name;
    const char *kind;
} kubeflow_operators[] = {
    {"pytorchjob-controller", "PyTorchJob"},
    {"tfjob-controller", "TFJob"},
};

/* Spelled as kubectl does, KIND.GROUP, so that it is never taken for a known kind. */
static const char *foreign_kind(struct arena *arena, const char *api_version, const char *spelled)
{
    return arena_format(arena, "%s.%.*s", spelled, (int)strcspn(api_version, "/"), api_version);
}

static void owner_read(struct fields *fields, const struct object *object, struct descent *descent)
{
    ELEMENT_EACH(entry, fields, object->metadata, "ownerReferences")
    {
        const char *spelled = field_text(fields, entry, "kind");
        const char *api_version = given_text(fields, entry, "apiVersion");
        const struct kind *kind = kind_find(api_version, spelled);
        const char *name = given_string(fields, entry, "name");
        descent->is_static |= text_equal(spelled, "Node");
        if (!kind && name && spelled && api_version && strchr(api_version, '/') &&
            json_is_true(field_value(entry, "controller")))
            descent->foreign = (struct workload_ref){
                object->namespace, foreign_kind(fields->arena, api_version, spelled), name, NULL};
        if (!kind || !name || (descent->owner.kind && !field_bool(fields, entry, "controller", 0)))
            continue;
        descent->owner = (struct workload_ref){object->namespace, kind->name, name,
                                               given_string(fields, entry, "uid")};
    }
}

/* Kubeflow's kinds share their labels. */
static const char *kubeflow_kind(struct fields *fields, const struct object *pod,
                                 const struct workload_ref *owner)
{
    if (owner->kind && text_equal(kind_named(owner->kind)->group, "kubeflow.org"))
        return owner->kind;
    const char *name = given_text(fields, pod->labels, KUBEFLOW "operator-name");
    for (size_t i = 0; i < COUNT_OF(kubeflow_operators); i++)
        if (text_equal(name, kubeflow_operators[i].operator_name))
            return kubeflow_operators[i].kind;
    return KIND_MPIJOB;
}

static bool naming_applies(struct fields *fields, const struct object *pod,
                           const struct naming *naming, const struct workload_ref *owner)
{
    if (!given_text(fields, pod->labels, naming->label))
        return false;
    /* Users put these two on pods of any kind; the owner knows better. */
    bool of_job = !owner->kind || text_equal(owner->kind, KIND_JOB);
    if (text_equal(naming->kind, KIND_JOB))
        return !owner->kind;
    if (text_equal(naming->kind, KIND_MINICLUSTER) && !of_job)
        return false;
    const char *guard = naming->guard ? given_text(fields, pod->labels, naming->guard) : NULL;
    if (!guard && text_equal(naming->kind, KIND_RAYJOB))
        return of_job;
    return text_equal(guard, naming->guard_value);
}

struct workload_ref group_ref(struct arena *arena, const struct workload_ref *set, uint32_t index)
{
    struct workload_ref group = *set;
    group.name = set->name ? arena_format(arena, "%s-%u", set->name, index) : NULL;
    return group;
}

static const char *role_read(struct fields *fields, const struct object *pod,
                             const struct naming *naming)
{
    const char *type = given_text(fields, pod->labels, "ray.io/node-type");
    if (text_equal(type, "head"))
        return "head";
    if (text_equal(naming->kind, KIND_RAYJOB))
        return type ? object_label(fields, pod, "ray.io/group") : "submitter";
    if (text_equal(naming->kind, KIND_LWS)) {
        const char *index = given_text(fields, pod->labels, LWS "worker-index");
        return text_equal(index, "0") ? "leader" : "worker";
    }
    const char *role = object_label(fields, pod, naming->role);
    if (!role && text_equal(naming->kind, KIND_MPIJOB))
        return object_label(fields, pod, KUBEFLOW "job-role");
    return role;
}

static struct workload_ref named_by(struct fields *fields, const struct object *pod,
                                    const struct naming *naming, const struct workload_ref *owner)
{
    struct workload_ref ref = {pod->namespace, naming->kind,
                               object_label(fields, pod, naming->label), NULL};
    if (text_equal(ref.kind, KIND_MPIJOB))
        ref.kind = kubeflow_kind(fields, pod, owner);
    if (text_equal(ref.kind, owner->kind) && text_equal(ref.name, owner->name))
        return *owner;
    if (text_equal(ref.kind, KIND_JOBSET))
        ref.uid = object_label(fields, pod, "jobset.sigs.k8s.io/jobset-uid");
    if (text_equal(ref.kind, KIND_JOB))
        ref.uid = text_or(object_label(fields, pod, "batch.kubernetes.io/controller-uid"),
                          object_label(fields, pod, "controller-uid"));
    const char *group = given_text(fields, pod->labels, LWS "group-index");
    if (text_equal(ref.kind, KIND_LWS))
        ref.name = arena_format(fields->arena, "%s-%s", ref.name, text_or(group, "0"));
    return ref;
}

static struct workload_ref shortened(struct arena *arena, const struct workload_ref *ref,
                                     const char *kind, size_t suffix)
{
    const char *name = arena_substring(arena, ref->name, strlen(ref->name) - suffix - 1);
    return (struct workload_ref){ref->namespace, kind, name, NULL};
}

/* What follows the last dash of a name, or "". */
static const char *suffix_of(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && dash > name ? dash + 1 : "";
}

struct descent descent_of_pod(struct fields *fields, const struct object *pod)
{
    struct descent descent = {0};
    owner_read(fields, pod, &descent);
    /* A pod that owns pods, as a Spark driver does, is no workload of theirs. */
    if (text_equal(descent.owner.kind, KIND_POD))
        descent.owner = (struct workload_ref){0};
    descent.is_static |= field_value(pod->annotations, "kubernetes.io/config.mirror") != NULL;
    for (size_t i = 0; pod->labels && i < COUNT_OF(namings) && !descent.role; i++) {
        if (!naming_applies(fields, pod, &namings[i], &descent.owner))
            continue;
        if (!descent.outer.kind)
            descent.outer = named_by(fields, pod, &namings[i], &descent.owner);
        descent.role = role_read(fields, pod, &namings[i]);
    }
    if (text_equal(descent.owner.kind, KIND_MINICLUSTER))
        descent.role = "services";
    if (!descent.role)
        descent.role = gang_role(fields, pod);
    if (descent.outer.kind)
        return descent;
    descent.outer = descent.owner;
    if (text_equal(descent.owner.kind, KIND_REPLICASET)) {
        const char *hash = given_text(fields, pod->labels, "pod-template-hash");
        if (hash && text_equal(suffix_of(descent.owner.name), hash))
            descent.outer = shortened(fields->arena, &descent.owner, KIND_DEPLOYMENT, strlen(hash));
    }
    return descent;
}

struct descent descent_of_workload(struct fields *fields, const struct object *object)
{
    struct descent descent = {0};
    owner_read(fields, object, &descent);
    descent.outer = descent.owner;
    /* A LeaderWorkerSet's workers hang from their leader pod, and MCAD may set no owner. */
    const char *set = object_label(fields, object, LWS "name");
    if (set && descent.owner.kind)
        descent.outer = (struct workload_ref){object->namespace, KIND_LWS, set, NULL};
    for (size_t i = 0; i < WRAPPER_NAMINGS && !descent.outer.kind; i++) {
        const char *wrapper = object_label(fields, object, namings[i].label);
        if (wrapper)
            descent.outer =
                (struct workload_ref){object->namespace, KIND_APPWRAPPER, wrapper, NULL};
    }
    return descent;
}

static const char *label_or_annotation(struct fields *fields, const struct object *pod,
                                       const char *key)
{
    return text_or(given_text(fields, pod->labels, key), given_text(fields, pod->annotations, key));
}

/* The Workload of a group of plain pods has the group's name. */
const char *shadow_name(struct fields *fields, const struct object *pod)
{
    return text_or(given_text(fields, pod->annotations, KUEUE "workload"),
                   label_or_annotation(fields, pod, KUEUE "pod-group-name"));
}

const char *shadow_role(struct fields *fields, const struct object *pod)
{
    return label_or_annotation(fields, pod, KUEUE "podset");
}

struct link {
    const char *uid;
    struct workload_ref outer;
};

void lineage_add(struct lineage *lineage, const struct workload_ref *object,
                 const struct workload_ref *outer)
{
    struct link link = {object->uid, *outer};
    uint64_t hash = workload_hash(object);
    if (outer->kind && workload_hash(outer) == hash)
        link.outer.kind = NULL;
    *map_slot(&lineage->objects, lineage->arena, hash) =
        arena_copy(lineage->arena, &link, sizeof link);
}

void lineage_add_pod(struct lineage *lineage, const struct descent *descent)
{
    if (text_equal(descent->outer.kind, KIND_RAYJOB))
        *map_slot(&lineage->ray_jobs, lineage->arena, workload_hash(&descent->outer)) = lineage;
}

void lineage_add_shadow(struct lineage *lineage, const struct workload_ref *shadow,
                        const struct descent *descent)
{
    const struct workload_ref *owner = descent->owner.kind ? &descent->owner : &descent->foreign;
    if (owner->kind)
        *map_slot(&lineage->shadows, lineage->arena, workload_hash(owner)) =
            arena_copy(lineage->arena, shadow, sizeof *shadow);
}

const struct workload_ref *lineage_shadow(const struct lineage *lineage,
                                          const struct workload_ref *owner)
{
    if (!owner->kind || lineage->shadows.count == 0)
        return NULL;
    return map_find(&lineage->shadows, workload_hash(owner));
}

/* A CronJob names each Job after the minute that it was due; a date such as 20260101 is lower. */
static bool guess_cron_job(struct lineage *lineage, struct workload_ref *ref)
{
    enum { DIGITS = 8, MINUTE_2017 = 25000000, MINUTE_2084 = 60000000 };
    const char *suffix = suffix_of(ref->name);
    if (strlen(suffix) != DIGITS || strspn(suffix, "0123456789") != DIGITS)
        return false;
    long minute = strtol(suffix, NULL, 10);
    if (minute < MINUTE_2017 || minute > MINUTE_2084)
        return false;
    *ref = shortened(lineage->arena, ref, KIND_CRONJOB, DIGITS);
    return true;
}

/* A RayJob's cluster ends in five random characters, which are never vowels. */
static bool guess_ray_job(struct lineage *lineage, struct workload_ref *ref)
{
    enum { RANDOM = 5 };
    const char *suffix = suffix_of(ref->name);
    if (strlen(suffix) != RANDOM)
        return false;
    struct workload_ref job = shortened(lineage->arena, ref, KIND_RAYJOB, RANDOM);
    if (text_ends(job.name, "-raycluster"))
        job = shortened(lineage->arena, &job, KIND_RAYJOB, strlen("raycluster"));
    uint64_t hash = workload_hash(&job);
    if (strspn(suffix, "bcdfghjklmnpqrstvwxz2456789") != RANDOM &&
        !map_find(&lineage->objects, hash) && !map_find(&lineage->ray_jobs, hash))
        return false;
    *ref = job;
    return true;
}

static bool guess_outer(struct lineage *lineage, struct workload_ref *ref)
{
    if (text_equal(ref->kind, KIND_JOB))
        return guess_cron_job(lineage, ref);
    return text_equal(ref->kind, KIND_RAYCLUSTER) && guess_ray_job(lineage, ref);
}

static const struct link *find_link(const struct lineage *lineage, const struct workload_ref *ref)
{
    return lineage->objects.count ? map_find(&lineage->objects, workload_hash(ref)) : NULL;
}

struct workload_ref lineage_resolve(struct lineage *lineage, const struct descent *descent,
                                    bool *listed)
{
    struct workload_ref ref = descent->outer;
    bool found = descent->owner.kind && find_link(lineage, &descent->owner);
    /* The Deployment was a guess, which the ReplicaSet's own object settles. */
    if (found && text_equal(ref.kind, KIND_DEPLOYMENT))
        ref = descent->owner;
    for (int generation = 0; generation < GENERATIONS; generation++) {
        const struct link *link = find_link(lineage, &ref);
        found |= link != NULL;
        if (link && link->outer.kind) {
            ref = link->outer;
        } else if (link) {
            ref.uid = text_or(ref.uid, link->uid);
            break;
        } else if (!guess_outer(lineage, &ref)) {
            break;
        }
    }
    if (listed)
        *listed = found;
    return ref;
}
