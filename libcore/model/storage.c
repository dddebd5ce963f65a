#include "model/storage.h"

#include "model/amounts.h"

bool offer_suits(const struct volume_offer *offer, const struct storage_terms *terms,
                 const struct selector *selector)
{
    const struct storage_terms *offered = &offer->terms;
    return offered->bytes >= terms->bytes && offered->block == terms->block &&
           (terms->modes & ~offered->modes) == 0 &&
           text_equal(text_or(offered->class, ""), terms->class) &&
           selector_matches(selector, &offer->labels, NULL);
}

const char *disks_clash(const struct inline_disks *own, const struct inline_disks *others)
{
    LIST_EACH(disk, own)
        LIST_EACH(other, others)
            if (text_equal(disk->id, other->id) && !(disk->read_only && other->read_only))
                return disk->id;
    return NULL;
}

int64_t mounts_shared(const struct volume_mounts *mounts, const char *resource)
{
    int64_t count = 0;
    LIST_EACH(mount, mounts)
        count += mount->volume && text_equal(mount->attaches, resource);
    return count;
}

struct amounts amounts_unattached(const struct amounts *amounts, struct arena *arena)
{
    struct amounts rest = {0};
    LIST_EACH(amount, amounts)
        if (!resource_is_attachments(amount->name))
            *LIST_PUSH(arena, &rest) = *amount;
    return rest;
}

static bool has_all_of(const struct amounts *amounts, const struct amounts *others)
{
    LIST_EACH(other, others)
        if (!resource_is_attachments(other->name) &&
            amounts_get(amounts, other->name) != other->value)
            return false;
    return true;
}

bool amounts_same_size(const struct amounts *a, const struct amounts *b)
{
    return has_all_of(a, b) && has_all_of(b, a);
}
