/* The volumes of a pod template, and the claims that its controller makes. */
#include "format/kube/pod.h"

#include <inttypes.h>

/* Disks that the scheduler lets one pod of a node use; a snapshot does not keep their ids. */
static const char *const inline_disks[] = {
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "rbd",
    "iscsi",
};

struct strings claims_read(struct fields *fields, const json_t *spec)
{
    struct strings claims = {0};
    ELEMENT_EACH(volume, fields, spec, "volumes") {
        const char *claim = text_at(fields, volume, "persistentVolumeClaim.claimName");
        if (claim)
            *LIST_PUSH(fields->arena, &claims) = claim;
    }
    return claims;
}

void claim_template_add(struct fields *fields, const json_t *json, struct claim_template named,
                        struct template *template)
{
    struct object object = object_read(fields, json, template->traits.namespace);
    object.namespace = template->traits.namespace;
    object.uid = NULL;
    object.status = NULL;
    named.claim = *(const struct volume_claim *)claim_decode(fields, &object);
    *LIST_PUSH(fields->arena, &template->claim_templates) = named;
}

void claim_templates_add(struct fields *fields, const json_t *parent, const char *key,
                         const char *set_name, struct template *template)
{
    within_limit(fields, parent, key, LIMIT_ENTRIES);
    ELEMENT_EACH(claim, fields, parent, key) {
        const char *name = text_at(fields, claim, "metadata.name");
        if (!name) {
            field_fail(fields, claim, "metadata", "expected a name");
            return;
        }
        const char *prefix = arena_format(fields->arena, "%s-%s-", name, text_or(set_name, ""));
        claim_template_add(fields, claim,
                           (struct claim_template){CLAIM_NUMBERED, name, .prefix = prefix},
                           template);
    }
}

const char *claim_template_name(const struct claim_template *template, uint64_t ordinal,
                                struct arena *arena)
{
    if (template->naming != CLAIM_NUMBERED)
        return template->naming == CLAIM_SHARED ? template->prefix : NULL;
    return arena_format(arena, "%s%" PRIu64 "%s", template->prefix, ordinal,
                        text_or(template->suffix, ""));
}

void template_read_volumes(struct fields *fields, const struct object *pod,
                           struct template *template)
{
    struct arena *arena = fields->arena;
    template->claims = claims_read(fields, pod->spec);
    template->named_claims = template->claims.count;
    ELEMENT_EACH(volume, fields, pod->spec, "volumes") {
        const char *name = text_or(field_string(fields, volume, "name"), "");
        const json_t *ephemeral = object_at(fields, volume, "ephemeral.volumeClaimTemplate");
        if (ephemeral && pod->name && pod->uid)
            *LIST_PUSH(arena, &template->claims) = arena_format(arena, "%s-%s", pod->name, name);
        else if (ephemeral)
            claim_template_add(fields, ephemeral,
                               (struct claim_template){CLAIM_EPHEMERAL, .key = name}, template);
        for (size_t i = 0; i < COUNT_OF(inline_disks); i++)
            if (field_value(volume, inline_disks[i]))
                *LIST_PUSH(arena, &template->unchecked) =
                    arena_format(arena, "volume on an inline disk: %s", name);
    }
}
