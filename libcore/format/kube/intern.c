/* One copy of each text and each set of amounts, in an arena that outlives a document. */
#include "format/kube/cluster.h"

const char *intern_text(struct interner *interner, const char *text)
{
    return map_intern(&interner->texts, interner->arena, text);
}

static uint64_t amounts_key(const struct amounts *amounts)
{
    uint64_t hash = 0;
    LIST_EACH(amount, amounts)
        hash = hash_string(amount->name, hash_number(hash ^ (uint64_t)amount->value));
    return hash;
}

void intern_expect(const struct interner *interner, const struct amounts *amounts)
{
    map_prefetch(&interner->amounts, amounts_key(amounts));
}

struct amounts intern_amounts(struct interner *interner, const struct amounts *amounts)
{
    void **slot = map_slot(&interner->amounts, interner->arena, amounts_key(amounts));
    if (*slot && amounts_equal(*slot, amounts))
        return *(struct amounts *)*slot;
    struct amounts copy = {ARENA_NEW(interner->arena, struct amount, amounts->count), 0, 0};
    LIST_EACH(amount, amounts)
        copy.items[copy.count++] =
            (struct amount){intern_text(interner, amount->name), amount->value};
    *slot = arena_copy(interner->arena, &copy, sizeof copy);
    return copy;
}

struct labels intern_labels(struct interner *interner, const struct labels *labels)
{
    struct labels copy = {ARENA_NEW(interner->arena, struct label, labels->count), 0, 0};
    LIST_EACH(label, labels)
        copy.items[copy.count++] =
            (struct label){intern_text(interner, label->key), intern_text(interner, label->value)};
    return copy;
}

struct workload_ref intern_ref(struct interner *interner, const struct workload_ref *ref)
{
    if (!ref->kind)
        return *ref;
    return (struct workload_ref){intern_text(interner, ref->namespace), ref->kind,
                                 intern_text(interner, ref->name), intern_text(interner, ref->uid)};
}
