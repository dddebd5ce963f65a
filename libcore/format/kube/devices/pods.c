/* The claims of a pod that is asked about, or that waits to be bound. */
#include "format/kube/devices/private.h"

/* Gives a use the claim that has been made for it. False if the pod needs none after all. */
static bool follow_status(struct fields *fields, const struct object *pod, struct device_use *use)
{
    ELEMENT_EACH(status, fields, pod->status, "resourceClaimStatuses") {
        if (text_equal(field_text(fields, status, "name"), use->name)) {
            use->claim = given_string(fields, status, "resourceClaimName");
            return use->claim != NULL;
        }
    }
    return true;
}

struct device_uses device_uses_read(struct fields *fields, const struct object *pod)
{
    struct device_uses uses = {0};
    if (!field_value(pod->spec, "resourceClaims") ||
        !within_limit(fields, pod->spec, "resourceClaims", LIMIT_ENTRIES))
        return uses;
    ELEMENT_EACH(entry, fields, pod->spec, "resourceClaims") {
        struct device_use use = {text_or(given_string(fields, entry, "name"), ""),
                                 given_string(fields, entry, "resourceClaimName"),
                                 given_string(fields, entry, "resourceClaimTemplateName")};
        if (use.claim && use.template)
            field_fail(fields, entry, "resourceClaimName",
                       "cannot stand beside resourceClaimTemplateName");
        if (!use.template || follow_status(fields, pod, &use))
            *LIST_PUSH(fields->arena, &uses) = use;
    }
    return uses;
}

static void add_claim(struct arena *arena, struct template *template, struct device_claim claim)
{
    LIST_EACH(earlier, &template->traits.device_claims)
        if (claim.name && text_equal(earlier->name, claim.name))
            return;
    *LIST_PUSH(arena, &template->traits.device_claims) = claim;
}

static const char *first_request(const struct device_use *use, const struct resource_claim *claim)
{
    return claim && claim->spec.requests.count ? claim->spec.requests.items[0].name : use->name;
}

/* A claim that is never allocated, though pods may join it if it has a name and is so already. */
static struct device_claim hopeless(struct arena *arena, const char *name, const char *request,
                                    const char *fault)
{
    struct device_claim claim = {.name = name};
    *LIST_PUSH(arena, &claim.requests) = (struct device_request){request, .fault = fault};
    return claim;
}

/* Why there is no such object, or NULL if that is unchecked. */
static const char *note_absent(struct knowledge *knowledge, struct template *template,
                               const struct device_use *use, bool as_template)
{
    struct arena *arena = knowledge->arena;
    enum fact_kind kind = as_template ? FACT_OF_RESOURCE_CLAIM_TEMPLATE : FACT_OF_RESOURCE_CLAIM;
    const char *name = as_template ? use->template : use->claim;
    const char *object =
        arena_format(arena, "%s %s/%s", fact_types[kind].spelled, template->traits.namespace, name);
    if (name && knowledge_lists(knowledge, kind))
        return arena_format(arena, "%s does not exist", object);
    *LIST_PUSH(arena, &template->unchecked) =
        name
            ? arena_format(arena, "resourceClaims %s: %s is not in the snapshot", use->name, object)
            : arena_format(arena, "resourceClaims: %s", use->name);
    return NULL;
}

static const struct resource_claim *find(struct knowledge *knowledge, enum fact_kind kind,
                                         const struct template *template, const char *name)
{
    return name ? knowledge_find(knowledge, kind, template->traits.namespace, name) : NULL;
}

/* `shared` is false for a claim that is the pod's alone, so that like pods are one role. */
static void add_resolved(struct knowledge *knowledge, struct template *template,
                         const struct device_use *use, const struct resource_claim *claim,
                         bool shared)
{
    struct arena *arena = knowledge->arena;
    const struct resolved_claim *resolved =
        claim_resolve(knowledge, template->traits.namespace, claim);
    struct device_claim added = resolved->claim;
    added.name = shared ? use->claim : NULL;
    if (template->node_name)
        added = hopeless(arena, added.name, first_request(use, claim),
                         "no claim is allocated for a pod that sets nodeName");
    if (claim->leaving)
        added = hopeless(arena, NULL, first_request(use, claim),
                         arena_format(arena, "ResourceClaim %s/%s is being deleted",
                                      template->traits.namespace, use->claim));
    LIST_EACH(text, &resolved->unchecked)
        strings_add_once(&template->unchecked, arena, *text);
    add_claim(arena, template, added);
}

static void apply_use(struct knowledge *knowledge, struct template *template,
                      const struct device_use *use)
{
    const struct resource_claim *claim =
        find(knowledge, FACT_OF_RESOURCE_CLAIM, template, use->claim);
    bool shared = claim && (!use->template || claim->record.allocated);
    if (!claim)
        claim = find(knowledge, FACT_OF_RESOURCE_CLAIM_TEMPLATE, template, use->template);
    if (claim) {
        add_resolved(knowledge, template, use, claim, shared);
        return;
    }
    const char *fault = note_absent(knowledge, template, use, use->template != NULL);
    if (fault)
        add_claim(knowledge->arena, template, hopeless(knowledge->arena, NULL, use->name, fault));
}

void devices_apply(struct knowledge *knowledge, struct template *template)
{
    LIST_EACH(use, &template->device_uses)
        apply_use(knowledge, template, use);
}

static bool is_reserved_for(const struct resource_claim *claim, const struct member *member)
{
    LIST_EACH(consumer, &claim->consumers)
        if (text_equal(consumer->name, member->name) && text_equal(consumer->uid, member->uid))
            return true;
    return false;
}

/* Why the kubelet would not start the pod with this claim, or NULL. */
static const char *unreadiness(const struct resource_claim *claim, const struct member *member)
{
    if (claim->leaving)
        return "is being deleted";
    if (!claim->record.allocated)
        return "is not allocated";
    if (!is_reserved_for(claim, member))
        return "is not reserved for the pod";
    return claim->preparing ? "has a device that is not ready" : NULL;
}

/* Gives the obstacle, if there is one. */
static const char *apply_to_member(struct knowledge *knowledge, struct template *template,
                                   const struct device_use *use, const struct member *member,
                                   const struct resource_claim *claim)
{
    struct arena *arena = knowledge->arena;
    const char *lack = claim ? unreadiness(claim, member) : "is not in the input or the state";
    if (!use->claim)
        return arena_format(arena, "resourceClaims: %s has no claim yet", use->name);
    if (lack)
        return arena_format(arena, "ResourceClaim %s/%s %s", member->namespace, use->claim, lack);
    if (claim->record.nodes)
        rules_add(&template->role.rules, arena, REASON_DEVICE, first_request(use, claim),
                  *claim->record.nodes);
    return NULL;
}

/* No assumption lets such a pod be bound. Its claims hold their devices, so its role needs none. */
void devices_apply_to_member(struct knowledge *knowledge, struct template *template,
                             struct member *member)
{
    for (uint32_t i = 0; !member->node && i < template->device_uses.count; i++) {
        const struct device_use *use = &template->device_uses.items[i];
        const struct resource_claim *claim =
            find(knowledge, FACT_OF_RESOURCE_CLAIM, template, use->claim);
        const char *obstacle = apply_to_member(knowledge, template, use, member, claim);
        if (!obstacle)
            continue;
        rules_add(&template->role.rules, knowledge->arena, REASON_DEVICE, first_request(use, claim),
                  (struct filter){.kind = FILTER_ANY});
        if (!member->obstacle)
            member->unmet_request = first_request(use, claim);
        member->obstacle = text_or(member->obstacle, obstacle);
    }
    template->device_uses.count = 0;
}
