/* The resources to ask kubectl for: one for each row of a kind or a fact, and the nodes. */
#include "format/kube/facts.h"
#include "format/kube/kube.h"

#include <ctype.h>

/* Every cluster serves these groups, so a list that lacks one of their resources is not whole. */
static const char *const groups_always_served[] = {"", "apps", "batch", NULL};

struct resources {
    struct arena *arena;
    const struct map *served; /* or NULL for all */
    struct map added;
    struct strings names;
    const char *lacking;
};

/* As the API server and kubebuilder name them. The group makes `podgroups` unambiguous. */
static const char *plural_of(const char *kind, struct arena *arena)
{
    int length = (int)strlen(kind);
    if (length > 1 && text_ends(kind, "y") && !strchr("aeiou", kind[length - 2]))
        return arena_format(arena, "%.*sies", length - 1, kind);
    return arena_format(
        arena, "%s%s", kind,
        text_ends(kind, "s") || text_ends(kind, "x") || text_ends(kind, "ch") ? "es" : "s");
}

static const char *full_resource(const char *plural, const char *group, struct arena *arena)
{
    char *name = arena_format(arena, "%s%s%s", plural, *group ? "." : "", group);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return name;
}

const char *resource_name(const char *kind, const char *group, struct arena *arena)
{
    return full_resource(plural_of(kind, arena), group, arena);
}

const char *resource_of_kind(const struct kind *kind, struct arena *arena)
{
    return kind->plural ? full_resource(kind->plural, kind->group, arena)
                        : resource_name(text_or(kind->spelled, kind->name), kind->group, arena);
}

static void add_name(struct resources *resources, const char *name, const char *group)
{
    if (map_find_string(&resources->added, name))
        return;
    map_intern(&resources->added, resources->arena, name);
    if (!resources->served || map_find_string(resources->served, name))
        *LIST_PUSH(resources->arena, &resources->names) = name;
    else if (!resources->lacking && is_one_of(group, groups_always_served))
        resources->lacking = name;
}

static void add_resource(struct resources *resources, const char *kind, const char *group)
{
    add_name(resources, resource_name(kind, group, resources->arena), group);
}

static bool claims_any(struct slice start)
{
    (void)start;
    return true;
}

struct served_reading {
    struct arena *arena;
    struct map names;
};

static bool add_served(void *context, struct slice line, const char *file, long number,
                       struct error *error)
{
    (void)file;
    (void)number;
    (void)error;
    struct served_reading *reading = context;
    const char *text = arena_substring(reading->arena, line.data, line.size);
    *map_slot_bytes(&reading->names, reading->arena, text, strcspn(text, " \t\r")) = reading;
    return true;
}

bool kube_resources(const struct strings *files, struct arena *arena, struct strings *names,
                    struct error *error)
{
    struct served_reading reading = {.arena = arena};
    struct input_lines lines = {claims_any, add_served, .context = &reading};
    if (files->count > 0 &&
        !input_read(files, &(struct input_handler){.lines = &lines}, NULL, error))
        return false;

    struct resources resources = {arena, .served = files->count > 0 ? &reading.names : NULL};
    add_resource(&resources, "Node", "");
    KIND_EACH(kind)
        if (kind->is_pod)
            add_resource(&resources, kind->name, kind->group);
    KIND_EACH(kind)
        add_name(&resources, resource_of_kind(kind, arena), kind->group);
    for (size_t i = 0; i < fact_type_count; i++)
        for (const char *const *group = fact_types[i].groups; *group && !fact_types[i].unasked;
             group++)
            add_resource(&resources, fact_types[i].spelled, *group);
    *names = resources.names;
    return !resources.lacking ||
           fail_input(error,
                      "the list of resources lacks %s, which every cluster has; expected all that "
                      "`kubectl api-resources -o name` prints",
                      resources.lacking);
}
