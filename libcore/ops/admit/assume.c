#include "ops/admit/assume.h"

/* What lets a class be checked, where one thing does. */
static const struct label cures[] = {
    {"snapshot", "list the pods of all namespaces, and pass --whole if kubectl succeeded"},
    {"volume", "give the snapshot the storage classes, claims, volumes and CSI objects"},
    {"resourceClaims", "give the snapshot the device classes, resource slices and claims"},
    {"runtimeClass", "give the snapshot the runtime classes"},
    {"priorityClassName", "give the snapshot the priority classes"},
    {"quota", "give the snapshot the objects of the kinds that the quota counts"},
    {"queueName", "give the snapshot Kueue's local queues"},
    {"clusterQueue", "give the snapshot Kueue's cluster queues"},
    {"flavors", "give the snapshot Kueue's resource flavors"},
    {"workloads", "give the snapshot Kueue's workloads"},
    {"namespace", "give the snapshot the namespaces"},
    {"podGroup", "add the PodGroup to the input"},
    {"kind", "give it a row with --kinds"},
};

static const char *class_of(const char *entry, struct arena *arena)
{
    return arena_substring(arena, entry, strcspn(entry, " :"));
}

/* A field's name may be given without its Name, as runtimeClass is. */
static bool is_class(const char *name, const char *class)
{
    size_t length = strlen(class) - (text_ends(class, "Name") ? strlen("Name") : 0);
    return strncmp(name, class, length) == 0 &&
           (!name[length] || text_equal(name + length, "Name"));
}

static bool names_class(const struct strings *classes, const char *class)
{
    LIST_EACH(name, classes)
        if (is_class(*name, class) || text_equal(*name, ASSUME_ALL))
            return true;
    return false;
}

static bool is_assumed(struct session *session, const struct admit_terms *terms, const char *entry)
{
    if (terms->strict)
        return false;
    const char *class = class_of(entry, session->scratch);
    /* Nothing rations memory on a cluster that describes none. */
    if (text_equal(class, RESOURCE_MEMORY) &&
        index_column(ledger_index(session->ledger), RESOURCE_MEMORY) == NO_COLUMN)
        return true;
    return names_class(&terms->assume, class) ||
           names_class(&ledger_config(session->ledger)->assume, class);
}

bool assume_covers(struct session *session, const struct admit_terms *terms,
                   const struct strings *unchecked)
{
    if (terms->assumes_all)
        return true;
    LIST_EACH(entry, unchecked)
        if (!is_assumed(session, terms, *entry))
            return false;
    return true;
}

static const char *describe(const struct reasons *open, bool strict, struct arena *arena)
{
    struct strings classes = {0};
    LIST_EACH(reason, open)
        strings_add_once(&classes, arena, class_of(reason->key, arena));
    const char *first = class_of(open->items[0].key, arena);
    const char *list = first;
    for (uint32_t i = 1; i < classes.count; i++)
        list = arena_format(arena, "%s,%s", list, classes.items[i]);
    const char *cure = "";
    for (size_t i = 0; i < COUNT_OF(cures); i++)
        if (text_equal(cures[i].key, first))
            cure = arena_format(arena, "%s, or ", cures[i].value);
    return arena_format(arena, "not checked: %s%s; %spass --assume %s%s", open->items[0].key,
                        open->count > 1 ? ", and more" : "", cure, list,
                        strict ? " in place of --strict" : "");
}

bool assume_withholds(struct session *session, const struct admit_terms *terms,
                      struct answer *answer)
{
    if (terms->assumes_all)
        return false;
    struct reasons open = {0};
    LIST_EACH(entry, &answer->unchecked)
        if (!is_assumed(session, terms, *entry))
            *LIST_PUSH(session->scratch, &open) =
                (struct reason){.code = REASON_UNCHECKED, .key = *entry};
    if (open.count == 0)
        return false;
    answer->status = STATUS_UNDECIDED;
    answer->refusal = (struct refusal){describe(&open, terms->strict, session->scratch), open};
    answer->group = NULL;
    answer->pods = NULL;
    answer->choices = (struct volume_choices){0};
    return true;
}
