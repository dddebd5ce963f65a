/* The volumes of a pod template, and the claims that its controller makes. */
#include "format/kube/pod.h"

#include <inttypes.h>

/* The disks that kube-scheduler keeps two pods of one node from sharing. */
static const struct disk_kind {
    const char *field;
    const char *id;
    const char *within; /* a field that is part of the id, and its default; or NULL */
    const char *otherwise;
    bool readers_share;
} disk_kinds[] = {
    {"gcePersistentDisk", "pdName", NULL, NULL, true},
    {"awsElasticBlockStore", "volumeID", NULL, NULL, false},
    {"rbd", "image", "pool", "rbd", true},
    {"iscsi", "iqn", NULL, NULL, true},
};

const struct keep pod_volume_keep[] = {
    ALL("name"), /* first, for rm-slim; an ephemeral volume's claim is named after it */
    SOME("persistentVolumeClaim", ALL("claimName")),
    SOME("gcePersistentDisk", ALL("pdName"), ALL("readOnly")),
    SOME("awsElasticBlockStore", ALL("volumeID")),
    SOME("rbd", ALL("image"), ALL("pool"), ALL("readOnly")),
    SOME("iscsi", ALL("iqn"), ALL("readOnly")),
    ALL("ephemeral"),
    {0},
};

static struct inline_disk disk_read(struct fields *fields, const struct disk_kind *kind,
                                    const struct tree *json)
{
    const char *within =
        kind->within ? text_or(given_text(fields, json, kind->within), kind->otherwise) : NULL;
    struct inline_disk disk = {
        .id = arena_format(fields->arena, "%s %s%s%s", kind->field, text_or(within, ""),
                           within ? "/" : "", text_or(given_text(fields, json, kind->id), "")),
        .read_only = kind->readers_share && field_bool(fields, json, "readOnly", false),
    };
    for (const struct volume_plugin *plugin = volume_plugins; plugin->field; plugin++)
        if (text_equal(plugin->field, kind->field))
            disk.driver = plugin->driver;
    return disk;
}

struct inline_disks disks_read(struct fields *fields, const struct tree *spec)
{
    struct inline_disks disks = {0};
    ELEMENT_EACH(volume, fields, spec, "volumes")
        for (size_t i = 0; tree_keys(volume) > 0 && i < COUNT_OF(disk_kinds); i++)
            if (field_value(volume, disk_kinds[i].field))
                *LIST_PUSH(fields->arena, &disks) = disk_read(
                    fields, &disk_kinds[i], field_object(fields, volume, disk_kinds[i].field));
    return disks;
}

struct strings claims_read(struct fields *fields, const struct tree *spec)
{
    struct strings claims = {0};
    ELEMENT_EACH(volume, fields, spec, "volumes") {
        const char *claim = text_at(fields, volume, "persistentVolumeClaim.claimName");
        if (claim)
            *LIST_PUSH(fields->arena, &claims) = claim;
    }
    return claims;
}

void claim_template_add(struct fields *fields, const struct tree *json, struct claim_template named,
                        struct template *template)
{
    struct object object = object_read(fields, json, template->traits.namespace);
    object.namespace = template->traits.namespace;
    object.uid = NULL;
    object.status = NULL;
    named.claim = *(const struct volume_claim *)claim_decode(fields, &object);
    *LIST_PUSH(fields->arena, &template->claim_templates) = named;
}

void claim_templates_add(struct fields *fields, const struct tree *parent, const char *key,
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
    template->traits.disks = disks_read(fields, pod->spec);
    template->named_claims = template->claims.count;
    ELEMENT_EACH(volume, fields, pod->spec, "volumes") {
        const char *name = text_or(field_string(fields, volume, "name"), "");
        const struct tree *ephemeral = field_object(fields, volume, "ephemeral");
        if (ephemeral && pod->name && pod->uid)
            *LIST_PUSH(arena, &template->claims) = arena_format(arena, "%s-%s", pod->name, name);
        else if (ephemeral)
            claim_template_add(fields, field_object(fields, ephemeral, "volumeClaimTemplate"),
                               (struct claim_template){CLAIM_EPHEMERAL, .key = name}, template);
    }
}
