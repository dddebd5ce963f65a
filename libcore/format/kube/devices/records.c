/* The claims of a snapshot, and the pods that keep each allocated. */
#include "format/kube/devices/private.h"

static bool names(const struct device_claims *claims, const char *name)
{
    LIST_EACH(claim, claims)
        if (text_equal(claim->name, name))
            return true;
    return false;
}

static void add_name(struct arena *arena, struct device_claims *claims, const char *name)
{
    if (name && !names(claims, name))
        *LIST_PUSH(arena, claims) = (struct device_claim){name, .by_name = true};
}

struct device_claims devices_of_pod(struct fields *fields, const struct object *pod)
{
    struct device_claims claims = {0};
    struct device_uses uses = device_uses_read(fields, pod);
    LIST_EACH(use, &uses)
        add_name(fields->arena, &claims, use->claim);
    const struct tree *extended = field_object(fields, pod->status, "extendedResourceClaimStatus");
    if (extended)
        add_name(fields->arena, &claims, given_string(fields, extended, "resourceClaimName"));
    return claims;
}

static uint64_t name_key(const char *namespace, const char *name)
{
    return hash_string(name, hash_string(namespace, 0));
}

static struct map pods_with_claims(const struct seen_pods *pods, struct arena *arena)
{
    struct map found = {0};
    LIST_EACH(item, pods) {
        struct pod *pod = &(*item)->pod;
        if (pod->traits->device_claims.count > 0 && pod_is_live(*item))
            *map_slot(&found, arena, name_key(pod->workload.namespace, pod->name)) = pod;
    }
    return found;
}

static struct claim_record record_of(const struct fact *fact, const struct resource_claim *claim,
                                     const struct map *pods)
{
    struct claim_record record = claim->record;
    LIST_EACH(consumer, &claim->consumers) {
        const struct pod *pod =
            consumer->name ? map_find(pods, name_key(fact->namespace, consumer->name)) : NULL;
        record.strangers += !pod || !text_equal(pod->uid, consumer->uid) ||
                            !names(&pod->traits->device_claims, fact->name);
    }
    record.pinned = record.allocated && (record.strangers > 0 || claim->consumers.count == 0);
    return record;
}

void devices_record(struct knowledge *knowledge, struct snapshot *snapshot)
{
    if (!extent_find(snapshot, FACT_DEVICE_CLAIM))
        return;
    struct map pods = pods_with_claims(&snapshot->pods, knowledge->arena);
    LIST_EACH(fact, &snapshot->facts) {
        const struct resource_claim *claim =
            text_equal(fact->kind, FACT_DEVICE_CLAIM)
                ? knowledge_find(knowledge, FACT_OF_RESOURCE_CLAIM, fact->namespace, fact->name)
                : NULL;
        if (!claim)
            continue;
        struct claim_record record = record_of(fact, claim, &pods);
        fact->claim = arena_copy(knowledge->arena, &record, sizeof record);
    }
}
