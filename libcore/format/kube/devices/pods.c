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

/* Of several classes for one resource the newest counts, and at equal ages the first by name. */
static const char *class_for(struct knowledge *knowledge, const char *resource)
{
    static const char implicit[] = "deviceclass.resource.kubernetes.io/";
    if (text_starts(resource, implicit))
        return resource + strlen(implicit);
    const struct device_class *newest = NULL;
    const struct decoded_facts *classes = knowledge_list(knowledge, FACT_OF_DEVICE_CLASS, "");
    LIST_EACH(item, classes) {
        const struct device_class *class = *item;
        if (text_equal(class->resource, resource) &&
            (!newest || class->created > newest->created ||
             (class->created == newest->created && strcmp(class->name, newest->name) < 0)))
            newest = class;
    }
    return newest ? newest->name : NULL;
}

/* The scheduler makes a claim for an extended resource that a class stands for. */
static void apply_resource(struct knowledge *knowledge, struct template *template,
                           const struct amount *amount)
{
    struct arena *arena = knowledge->arena;
    const char *class = strchr(amount->name, '/') ? class_for(knowledge, amount->name) : NULL;
    if (!class)
        return;
    struct resource_claim *claim = ARENA_NEW(arena, struct resource_claim, 1);
    struct device_request request = {.name = amount->name};
    *LIST_PUSH(arena, &request.options) = (struct device_option){
        amount->name, class, .count = (uint32_t)number_min(amount->value, CLAIM_MOST_DEVICES + 1)};
    *LIST_PUSH(arena, &claim->spec.requests) = request;
    add_resolved(knowledge, template, &(struct device_use){.name = amount->name}, claim, false);
    struct device_claims *claims = &template->traits.device_claims;
    claims->items[claims->count - 1].resource = amount->name;
}

void devices_apply(struct knowledge *knowledge, struct template *template)
{
    if (template->has_devices)
        return;
    LIST_EACH(use, &template->device_uses)
        apply_use(knowledge, template, use);
    LIST_EACH(amount, &template->role.resources)
        apply_resource(knowledge, template, amount);
}

static bool is_reserved_for(const struct resource_claim *claim, const struct member *member)
{
    LIST_EACH(consumer, &claim->consumers)
        if (text_equal(consumer->name, member->name) && text_equal(consumer->uid, member->uid))
            return true;
    return false;
}

/* Why no choice of a node would make the claim ready for the pod, or NULL. What the state has of a
 * claim may be out of date, so only one in the input is written on. */
static const char *obstacle_of(struct knowledge *knowledge, const struct device_use *use,
                               const struct resource_claim *claim, const struct member *member)
{
    const char *cause = NULL;
    if (!use->claim)
        return arena_format(knowledge->arena, "resourceClaims: %s has no claim yet", use->name);
    if (claim && claim->leaving)
        cause = "is being deleted";
    else if (claim && claim->record.allocated && is_reserved_for(claim, member))
        return NULL;
    else if (!claim ||
             !knowledge_in_input(knowledge, FACT_OF_RESOURCE_CLAIM, member->namespace, use->claim))
        cause = "is not in the input";
    else if (claim->consumers.count >= CLAIM_MOST_PODS)
        cause = "has as many pods as it may";
    return cause ? arena_format(knowledge->arena, "ResourceClaim %s/%s %s", member->namespace,
                                use->claim, cause)
                 : NULL;
}

static void open_claim(struct knowledge *knowledge, struct template *template,
                       const struct device_use *use, const struct resource_claim *claim,
                       struct member *member)
{
    struct arena *arena = knowledge->arena;
    LIST_EACH(earlier, &member->devices)
        if (text_equal(earlier->ref.name, use->claim))
            return;
    struct open_devices open = {
        claim->ref, UINT32_MAX,
        .text = knowledge_text(knowledge, FACT_OF_RESOURCE_CLAIM, member->namespace, use->claim)};
    if (!claim->record.allocated) {
        open.number = template->traits.device_claims.count;
        add_resolved(knowledge, template, use, claim, !use->template);
        LIST_EACH(request, &claim->spec.requests)
            LIST_EACH(option, &request->options)
                labels_set(&open.classes, arena, option->class,
                           knowledge_text(knowledge, FACT_OF_DEVICE_CLASS, "", option->class));
    }
    *LIST_PUSH(arena, &member->devices) = open;
}

/* An assumption may pass a claim that asks for less than it says, but must not allocate one. */
static const char *obstacle_to_allocating(struct knowledge *knowledge,
                                          const struct resource_claim *claim)
{
    const struct resolved_claim *resolved = claim_resolve(knowledge, claim->ref.namespace, claim);
    LIST_EACH(request, &resolved->claim.requests)
        if (request->fault)
            return request->fault;
    return resolved->unchecked.count ? resolved->unchecked.items[0] : NULL;
}

/* A claim that is allocated holds its devices itself, so the role only has to be near them. */
static bool apply_to_member(struct knowledge *knowledge, struct template *template,
                            const struct device_use *use, struct member *member)
{
    static const struct filter nowhere = {.kind = FILTER_ANY};
    const struct resource_claim *claim =
        find(knowledge, FACT_OF_RESOURCE_CLAIM, template, use->claim);
    const char *obstacle = obstacle_of(knowledge, use, claim, member);
    if (!obstacle && claim && !claim->record.allocated)
        obstacle = obstacle_to_allocating(knowledge, claim);
    const struct filter *nodes = obstacle || !claim ? &nowhere : claim->record.nodes;
    if (nodes)
        rules_add(&template->role.rules, knowledge->arena, REASON_DEVICE, first_request(use, claim),
                  *nodes);
    if (obstacle && !member->obstacle) {
        member->obstacle = obstacle;
        member->unmet_request = first_request(use, claim);
    }
    if (obstacle || !claim)
        return false;
    bool reserved = claim->record.allocated && is_reserved_for(claim, member);
    if (!reserved)
        open_claim(knowledge, template, use, claim, member);
    if (!reserved || claim->preparing)
        member->awaits_devices = text_or(member->awaits_devices, use->claim);
    return reserved;
}

bool devices_apply_to_member(struct knowledge *knowledge, struct template *template,
                             struct member *member)
{
    bool begun = false;
    template->has_devices = true;
    for (uint32_t i = 0; !member->node && i < template->device_uses.count; i++)
        begun |= apply_to_member(knowledge, template, &template->device_uses.items[i], member);
    return begun;
}
