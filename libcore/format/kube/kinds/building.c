/* What the shapes of this folder build pods from, and how they find the objects that they name. */
#include "format/kube/kinds/roles.h"

const struct keep container_keep[] = {
    ALL("name"),
    ALL("resources"),
    ALL("restartPolicy"),
    SOME("ports", ALL("hostPort"), ALL("containerPort"), ALL("hostIP"), ALL("protocol")),
    SOME("volumeMounts", ALL("name")),
    {0},
};

const struct keep pod_spec_keep[] = {
    SOME_BY("containers", container_keep),
    SOME_BY("initContainers", container_keep),
    ALL("affinity"),
    ALL("hostNetwork"),
    ALL("nodeName"),
    ALL("nodeSelector"),
    ALL("overhead"),
    ALL("priorityClassName"),
    ALL("resourceClaims"),
    ALL("runtimeClassName"),
    ALL("schedulerName"),
    ALL("schedulingGroup"),
    ALL("tolerations"),
    ALL("topologySpreadConstraints"),
    ALL("volumes"),
    ALL("resources"),
    {0},
};

const void *referent_decode(struct fields *fields, const struct object *object)
{
    return tree_copy(fields->arena, object->json, NULL, NULL);
}

const struct tree *pod_of_fields(struct arena *arena, const struct tree *source)
{
    const struct tree *spec = NULL;
    /* Beside bare fields, `resources` are a container's and not the whole pod's. */
    for (const struct keep *field = pod_spec_keep; source && field->key; field++)
        if (!text_equal(field->key, "resources"))
            spec = tree_with_key(arena, spec, field->key, field_value(source, field->key));
    return tree_with_key(arena, NULL, "spec", spec);
}

const struct tree *pod_patched(struct arena *arena, const struct tree *base,
                               const struct tree *patch)
{
    static const char *const by_name[] = {
        "containers",     "initContainers", "volumes", "volumeMounts",
        "resourceClaims", "replicatedJobs", NULL,
    };
    return tree_merged(arena, base, patch, by_name);
}

const struct tree *pod_with_container(struct arena *arena, const struct tree *template,
                                      const char *list, const char *name,
                                      const struct tree *resources)
{
    const struct tree *container = tree_with_key(arena, NULL, "name", tree_of_text(arena, name));
    return tree_with_element(arena, template, list,
                             tree_with_key(arena, container, "resources", resources));
}

const struct tree *resources_of(struct arena *arena, const char *cpu, const char *memory,
                                const char *cpu_limit, const char *memory_limit)
{
    const struct tree *resources = tree_with(arena, NULL, "requests.cpu", tree_of_text(arena, cpu));
    resources = tree_with(arena, resources, "requests.memory", tree_of_text(arena, memory));
    resources = tree_with(arena, resources, "limits.cpu", tree_of_text(arena, cpu_limit));
    return tree_with(arena, resources, "limits.memory", tree_of_text(arena, memory_limit));
}

bool pod_mounts(const struct tree *template, const char *volume)
{
    const struct tree *const lists[] = {tree_at(template, CONTAINERS),
                                        tree_at(template, INIT_CONTAINERS)};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < tree_length(lists[i]); j++)
            if (tree_named(tree_at(tree_item(lists[i], j), "volumeMounts"), volume))
                return true;
    return false;
}

struct labels workload_own_labels(struct workload *workload, const char *role)
{
    const struct kind *kind = workload->kind;
    struct labels labels = {0};
    if (kind->name_labels[0])
        workload_label(workload, &labels, kind->name_labels[0], workload->ref.name);
    if (kind->role_labels[0])
        workload_label(workload, &labels, kind->role_labels[0], role);
    if (kind->mark.key)
        workload_label(workload, &labels, kind->mark.key, kind->mark.value);
    return labels;
}

struct pod_set *workload_add_role(struct workload *workload, const char *role,
                                  const struct tree *template, uint32_t count,
                                  const struct labels *added)
{
    const struct tree *parent = tree_with_key(workload_arena(workload), NULL, "template", template);
    struct pod_set *set = workload_add_set(workload, parent, "template", count, added);
    set->role = role;
    return set;
}

void workload_add_claim(struct workload *workload, struct pod_set *set, const struct tree *claim,
                        struct claim_template named)
{
    struct fields *fields = workload->reading->fields;
    if (reading_is_live(workload->reading) || fields->failed)
        return;
    claim_template_add(fields, claim, named, set->template);
    if ((int64_t)set->count * set->template->claim_templates.count > LIMIT_MEMBERS)
        field_fail(fields, workload->reading->object.json, "spec",
                   "over the limit of %d claims of all replicas", LIMIT_MEMBERS);
}

void workload_use_claim(struct workload *workload, struct pod_set *set, const char *name)
{
    struct template *template = set->template;
    if (!name)
        return;
    strings_add_once(&template->claims, workload_arena(workload), name);
    template->named_claims = template->claims.count;
}

struct knowledge *workload_knowledge(struct workload *workload)
{
    workload->reads_again |= !workload->reading->knowledge;
    return workload->reading->knowledge;
}

static int ordinal_order(const void *a, const void *b)
{
    return NUMBER_ORDER(((const struct ordinal_run *)a)->first,
                        ((const struct ordinal_run *)b)->first);
}

static void add_run(struct ordinal_runs *runs, struct arena *arena, struct ordinal_run run)
{
    struct ordinal_run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (last && last->first + last->count == run.first)
        last->count += run.count;
    else
        *LIST_PUSH(arena, runs) = run;
}

struct ordinal_runs workload_ordinals(struct workload *workload, const char *prefix, uint32_t first,
                                      uint32_t count)
{
    struct arena *arena = workload_arena(workload);
    struct knowledge *knowledge =
        prefix && !reading_is_live(workload->reading) ? workload_knowledge(workload) : NULL;
    struct decoded_facts claims = {0};
    if (knowledge)
        claims = *knowledge_list(knowledge, FACT_OF_CLAIM, workload->ref.namespace);
    struct ordinal_runs found = {0};
    LIST_EACH(item, &claims) {
        const char *name = ((const struct volume_claim *)*item)->ref.name;
        int64_t ordinal;
        const char *rest = text_starts(name, prefix)
                               ? decimal_read_integer(name + strlen(prefix), &ordinal)
                               : NULL;
        if (rest && !*rest && ordinal < INT32_MAX)
            *LIST_PUSH(arena, &found) = (struct ordinal_run){(uint32_t)ordinal, 1};
    }
    LIST_SORT(&found, ordinal_order);
    found.count = (uint32_t)number_min(found.count, count);
    struct ordinal_runs runs = {0};
    LIST_EACH(run, &found) {
        add_run(&runs, arena, *run);
        first = (uint32_t)number_max(first, run->first + 1);
    }
    if (count > found.count || count == 0)
        add_run(&runs, arena, (struct ordinal_run){first, count - found.count});
    return runs;
}

void workload_lacks(struct workload *workload, const char *field, const char *name, bool listed)
{
    struct arena *arena = workload_arena(workload);
    (void)listed;
    strings_add_once(&workload->unchecked, arena,
                     arena_format(arena, "%s %s: not in the snapshot", field, name));
}

const struct tree *workload_referent(struct workload *workload, enum fact_kind kind,
                                     const char *name, const char *field)
{
    struct knowledge *knowledge = workload_knowledge(workload);
    if (!knowledge)
        return NULL;
    const struct tree *json = knowledge_find(
        knowledge, kind, fact_types[kind].namespaced ? workload->ref.namespace : "", name);
    if (!json)
        workload_lacks(workload, field, name, knowledge_lists(knowledge, kind));
    return json;
}
