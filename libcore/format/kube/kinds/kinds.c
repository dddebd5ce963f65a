/* The tables of kinds, and finding a row in them. */
#include "format/kube/kinds/tables.h"

enum { LAST_BIT = 63 };

static const struct kind no_kinds[] = {{0}};
static const struct kind *podless_kinds = no_kinds;

const struct kind *kind_tables[] = {
    no_kinds,          wrapper_kinds,  kserve_kinds,
    trainer_kinds,     jobset_kinds,   leader_worker_kinds,
    operator_kinds,    ray_kinds,      volcano_kinds,
    spark_kinds,       workflow_kinds, rollout_kinds,
    prometheus_kinds,  postgres_kinds, strimzi_kinds,
    minicluster_kinds, builtin_kinds,  NULL,
};

/* The rows that have a name label, so that a pod costs one look-up for each of its own labels
 * however many kinds there are. A set of rows has a bit for each, and its last bit is for the rest.
 */
static struct labelled_rows {
    struct arena arena;
    LIST_OF(const struct kind *);
    struct map by_label;
} labelled;

void kinds_set_custom(const struct kind *rows, const struct kind *podless)
{
    kind_tables[0] = rows;
    podless_kinds = podless;
    arena_free(&labelled.arena);
    labelled = (struct labelled_rows){0};
}

static bool is_spelled(const struct kind *kind, const char *spelled)
{
    const char *own = text_or(kind->spelled, kind->name);
    return own[0] == spelled[0] && strcmp(own, spelled) == 0;
}

static const struct kind *find_in(const struct kind *table, const char *api_version,
                                  const char *spelled)
{
    for (const struct kind *kind = table; kind->name; kind++)
        if (is_spelled(kind, spelled) && in_group(api_version, kind->group) &&
            (!kind->version || text_ends(api_version, kind->version)))
            return kind;
    return NULL;
}

bool kind_is_declared_podless(const char *api_version, const char *spelled)
{
    return api_version && spelled && find_in(podless_kinds, api_version, spelled);
}

/* After the users' rows, both searches begin with Kubernetes' own kinds, which are the commonest. A
 * Job with no apiVersion is therefore not Volcano's. */
const struct kind *kind_find(const char *api_version, const char *spelled)
{
    if (!spelled)
        return NULL;
    const struct kind *kind = api_version ? find_in(kind_tables[0], api_version, spelled) : NULL;
    if (!kind && kind_is_declared_podless(api_version, spelled))
        return NULL;
    for (size_t i = COUNT_OF(kind_tables) - 2; !kind && i > 0; i--)
        kind = find_in(kind_tables[i], api_version, spelled);
    return kind;
}

const struct kind *kind_shipped(const char *group, const char *spelled)
{
    for (size_t i = 1; kind_tables[i]; i++)
        for (const struct kind *kind = kind_tables[i]; kind->name; kind++)
            if (is_spelled(kind, spelled) && text_equal(kind->group, group))
                return kind;
    return NULL;
}

static const struct kind *named_in(const struct kind *table, const char *name)
{
    for (const struct kind *kind = table; kind->name; kind++)
        if (kind->name[0] == name[0] && text_equal(kind->name, name))
            return kind;
    return NULL;
}

const struct kind *kind_of(const struct workload_ref *ref)
{
    if (!ref->kind)
        return NULL;
    const struct kind *kind = named_in(kind_tables[0], ref->kind);
    for (size_t i = COUNT_OF(kind_tables) - 2; !kind && i > 0; i--)
        kind = named_in(kind_tables[i], ref->kind);
    return kind;
}

const char *kind_full_name(struct arena *arena, const char *api_version, const char *spelled)
{
    return arena_format(arena, "%s.%.*s", spelled, (int)strcspn(api_version, "/"), api_version);
}

static uint64_t bit_of(uint32_t row)
{
    return UINT64_C(1) << number_min(row, LAST_BIT);
}

static void gather_labelled(void)
{
    struct arena *arena = &labelled.arena;
    KIND_EACH(kind) {
        if (!kind->name_labels[0])
            continue;
        for (size_t i = 0; i < COUNT_OF(kind->name_labels) && kind->name_labels[i]; i++) {
            void **slot = map_slot_string(&labelled.by_label, arena, kind->name_labels[i]);
            *(uint64_t *)slot_value(slot, arena, sizeof(uint64_t)) |= bit_of(labelled.count);
        }
        *LIST_PUSH(arena, &labelled) = kind;
    }
}

const struct kind *kind_next_labelled(const struct tree *labels, struct labelled_walk *walk)
{
    if (!walk->begun && labels) {
        if (labelled.count == 0)
            gather_labelled();
        KEY_EACH(key, labels) {
            const uint64_t *rows = map_find_string(&labelled.by_label, key);
            walk->rows |= rows ? *rows : 0;
        }
    }
    walk->begun = true;
    while (walk->rows && walk->next < labelled.count)
        if (walk->rows & bit_of(walk->next++))
            return labelled.items[walk->next - 1];
    return NULL;
}
