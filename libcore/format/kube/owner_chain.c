/* Owner chains: the way from a pod or an object back to the outermost workload. */
#include "format/kube/owner_chain.h"

#include "format/kube/pod.h"

/* Owners may form a cycle in hand-written input. */
enum { GENERATIONS = 8 };

/* Gives the row of `descent->owner`, or NULL. */
static const struct kind *owner_read(struct fields *fields, const struct object *object,
                                     struct descent *descent)
{
    const struct kind *owner = NULL;
    ELEMENT_EACH(entry, fields, object->metadata, "ownerReferences") {
        const char *spelled = field_text(fields, entry, "kind");
        const char *api_version = given_text(fields, entry, "apiVersion");
        const struct kind *kind = kind_find(api_version, spelled);
        const char *name = name_fitted(fields, (struct field_spot){entry, "name"},
                                       object->namespace, given_string(fields, entry, "name"));
        descent->permanent |= text_equal(spelled, "Node");
        if (!kind && name && spelled && api_version && strchr(api_version, '/') &&
            tree_is_true(field_value(entry, "controller")))
            descent->foreign = (struct workload_ref){
                object->namespace, kind_full_name(fields->arena, api_version, spelled), name, NULL};
        if (!kind || !name || (descent->owner.kind && !field_bool(fields, entry, "controller", 0)))
            continue;
        descent->owner = (struct workload_ref){object->namespace, kind->name, name,
                                               given_string(fields, entry, "uid")};
        owner = kind;
    }
    return owner;
}

struct workload_ref group_ref(struct arena *arena, const struct workload_ref *set, uint32_t index)
{
    struct workload_ref group = *set;
    group.name = set->name ? arena_format(arena, "%s-%u", set->name, index) : NULL;
    return group;
}

struct workload_ref ref_shortened(struct arena *arena, const struct workload_ref *ref,
                                  const char *kind, size_t suffix)
{
    const char *name = arena_substring(arena, ref->name, strlen(ref->name) - suffix - 1);
    return (struct workload_ref){ref->namespace, kind, name, NULL};
}

const char *name_suffix(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && dash > name ? dash + 1 : "";
}

static inline const char *first_label(struct fields *fields, const struct object *object,
                                      const char *const keys[2])
{
    const char *text = keys[0] ? given_text(fields, object->labels, keys[0]) : NULL;
    if (!text && keys[1])
        text = given_text(fields, object->labels, keys[1]);
    return text ? arena_string(fields->arena, text) : NULL;
}

/* The first kind whose labels the pod has gives the workload; the first with a role, the role. */
static void labels_follow(struct label_claim claim, struct descent *descent)
{
    struct fields *fields = claim.fields;
    const struct object *pod = claim.pod;
    const struct kind *kind = claim.kind;
    claim.role = first_label(fields, pod, kind->role_labels);
    if (kind->mark.key &&
        !text_equal(given_text(fields, pod->labels, kind->mark.key), kind->mark.value))
        return;
    if (kind->claims && !kind->claims(&claim))
        return;
    struct workload_ref ref = {pod->namespace, kind->name, claim.name, NULL};
    /* A Ray head keeps that role inside any other kind. */
    bool is_head = text_equal(given_text(fields, pod->labels, "ray.io/node-type"), "head");
    descent->role = is_head ? "head" : claim.role;
    if (descent->outer.kind)
        return;
    if (text_equal(ref.kind, descent->owner.kind) && text_equal(ref.name, descent->owner.name)) {
        descent->outer = descent->owner;
        return;
    }
    ref.uid = first_label(fields, pod, kind->uid_labels);
    if (kind->group_label)
        ref.name = arena_format(fields->arena, "%s-%s", ref.name,
                                text_or(given_text(fields, pod->labels, kind->group_label), "0"));
    descent->outer = ref;
}

struct descent descent_of_pod(struct fields *fields, const struct object *pod)
{
    struct descent descent = {0};
    const struct kind *owner = owner_read(fields, pod, &descent);
    /* A pod that owns pods, as a Spark driver does, is no workload of theirs. */
    if (owner && owner->is_pod) {
        descent.owner = (struct workload_ref){0};
        owner = NULL;
    }
    descent.permanent |=
        (owner && owner->permanent) || field_value(pod->annotations, ANNOTATION_MIRROR);
    struct labelled_walk walk = {0};
    for (const struct kind *kind;
         !descent.role && (kind = kind_next_labelled(pod->labels, &walk));) {
        /* Users put a Job's labels on pods of any kind, so a known owner overrules those labels. */
        if (owner && kind->runs_for_others)
            continue;
        const char *name = first_label(fields, pod, kind->name_labels);
        if (name)
            labels_follow((struct label_claim){fields, pod, kind, owner, name, NULL}, &descent);
    }
    if (owner && owner->owned_role)
        descent.role = owner->owned_role;
    if (!descent.role)
        descent.role = gang_role(fields, pod);
    if (descent.outer.kind)
        return descent;
    descent.outer = descent.owner;
    if (owner && owner->outer_by_pod)
        owner->outer_by_pod(fields, pod, &descent.outer);
    return descent;
}

struct descent descent_of_workload(struct fields *fields, const struct object *object)
{
    struct descent descent = {0};
    const struct kind *owned = owner_read(fields, object, &descent);
    if (owned && owned->owns_only_pods) {
        descent.owner = (struct workload_ref){0};
        owned = NULL;
    }
    descent.outer = descent.owner;
    /* The workers of a group are owned by their leader pod, and a wrapper may set no owner. */
    KIND_EACH(kind) {
        if (owned ? !kind->group_label : !kind->wraps)
            continue;
        const char *name = first_label(fields, object, kind->name_labels);
        if (name)
            descent.outer = (struct workload_ref){object->namespace, kind->name, name, NULL};
    }
    return descent;
}

struct owner_link {
    const char *uid;
    struct workload_ref outer;
};

void owner_chains_add(struct owner_chains *chains, const struct workload_ref *object,
                      const struct workload_ref *outer)
{
    struct owner_link link = {object->uid, *outer};
    uint64_t hash = workload_hash(object);
    if (outer->kind && workload_hash(outer) == hash)
        link.outer.kind = NULL;
    *map_slot(&chains->objects, chains->arena, hash) =
        arena_copy(chains->arena, &link, sizeof link);
}

void owner_chains_add_pod(struct owner_chains *chains, const struct descent *descent)
{
    const struct kind *kind = kind_of(&descent->outer);
    if (kind && kind->shown_by_pods)
        *map_slot(&chains->shown, chains->arena, workload_hash(&descent->outer)) = chains;
}

void owner_chains_add_shadow(struct owner_chains *chains, const struct workload_ref *shadow,
                             const struct descent *descent)
{
    const struct workload_ref *owner = descent->owner.kind ? &descent->owner : &descent->foreign;
    if (owner->kind)
        *map_slot(&chains->shadows, chains->arena, workload_hash(owner)) =
            arena_copy(chains->arena, shadow, sizeof *shadow);
}

const struct workload_ref *owner_chains_shadow(const struct owner_chains *chains,
                                               const struct workload_ref *owner)
{
    if (!owner->kind || chains->shadows.count == 0)
        return NULL;
    return map_find(&chains->shadows, workload_hash(owner));
}

static const struct owner_link *find_link(const struct owner_chains *chains,
                                          const struct workload_ref *ref)
{
    return chains->objects.count ? map_find(&chains->objects, workload_hash(ref)) : NULL;
}

bool owner_chains_has(const struct owner_chains *chains, const struct workload_ref *ref)
{
    return find_link(chains, ref) || map_find(&chains->shown, workload_hash(ref));
}

static bool guess_outer(struct owner_chains *chains, struct workload_ref *ref)
{
    const struct kind *kind = kind_of(ref);
    return kind->outer_by_name && kind->outer_by_name(chains, ref);
}

bool owner_chains_guesses(struct owner_chains *chains, const struct descent *descent)
{
    struct workload_ref owner = descent->owner;
    if (!owner.kind || find_link(chains, &owner))
        return false;
    if (text_equal(owner.kind, descent->outer.kind))
        return text_equal(owner.name, descent->outer.name) && guess_outer(chains, &owner);
    return kind_of(&owner)->outer_by_pod && kind_of(&descent->outer)->rolls;
}

struct workload_ref owner_chains_resolve(struct owner_chains *chains, const struct descent *descent,
                                         bool *listed)
{
    struct workload_ref ref = descent->outer;
    bool found = descent->owner.kind && find_link(chains, &descent->owner);
    /* The owner of a revision was a guess, which the revision's own object settles. */
    const struct kind *named = found ? kind_of(&ref) : NULL;
    if (named && (named->rolls || named->is_guessed))
        ref = descent->owner;
    for (int generation = 0; generation < GENERATIONS; generation++) {
        const struct owner_link *link = find_link(chains, &ref);
        found |= link != NULL;
        if (link && link->outer.kind) {
            ref = link->outer;
        } else if (link) {
            ref.uid = text_or(ref.uid, link->uid);
            break;
        } else if (!guess_outer(chains, &ref)) {
            break;
        }
    }
    if (listed)
        *listed = found;
    return ref;
}
