/* The least of a gang that may start: by its PodGroup, its pods' labels and annotations, or its
 * kind. */
#include "format/kube/gang.h"

#define TASK_GROUPS "yunikorn.apache.org/task-groups"

uint64_t drafts_members(const struct drafts *drafts)
{
    uint64_t total = 0;
    LIST_EACH(draft, drafts)
        total += draft->role.count;
    return total;
}

/* Demands `least` members of the roles with that label, and gives how many they lack. */
static uint32_t require_role(struct drafts *drafts, const char *label, uint32_t least)
{
    LIST_EACH(draft, drafts) {
        if (!text_equal(draft->label, label))
            continue;
        draft->role.min = (uint32_t)number_min(least, draft->role.count);
        draft->min_is_own = true;
        least -= draft->role.min;
    }
    return least;
}

static void add_missing(struct request *request, int64_t more)
{
    request->notes.missing = (uint32_t)number_min(request->notes.missing + more, INT32_MAX);
}

/* What YuniKorn reserves for the members that do not exist yet. */
static void add_placeholders(struct knowledge *knowledge, struct fields *fields,
                             const struct kube_gang *gang, const struct tree *task_group,
                             uint32_t count, struct drafts *drafts)
{
    struct object pod = {.labels = field_object(fields, task_group, "labels"),
                         .spec = task_group,
                         .namespace = gang->namespace};
    struct template *template = template_read(fields, &pod, &(struct labels){0}, "");
    struct container container = {.requests = amounts_read(fields, task_group, "minResource")};
    *LIST_PUSH(fields->arena, &template->demand.containers) = container;
    template->admitted = true;
    defaults_apply(knowledge, template);
    struct draft draft = {template->role, given_string(fields, task_group, "name"), NULL, true};
    draft.role.count = count;
    draft.role.min = count;
    *LIST_PUSH(fields->arena, drafts) = draft;
}

static void apply_task_groups(struct knowledge *knowledge, const struct kube_gang *gang,
                              const struct membership *said, const struct latecomers *late,
                              struct drafts *drafts, struct request *request)
{
    struct error error;
    json_error_t fault;
    const struct tree *list =
        tree_of_json(knowledge->arena, json_loads(said->task_groups, 0, &fault));
    struct document document = {.value = list, .file = "its JSON", .line = 1};
    struct fields fields = {&document, knowledge->arena, &error, false};
    if (!tree_is_array(list) || tree_length(list) > LIMIT_ROLES)
        fields.failed = !fail_input(&error, "expected a JSON array of at most %d task groups%s%s",
                                    LIMIT_ROLES, list ? "" : ": ", list ? "" : fault.text);
    for (size_t i = 0; !fields.failed && i < tree_length(list); i++) {
        const struct tree *group = element_at(&fields, list, i);
        const char *name = given_text(&fields, group, "name");
        if (!name) {
            field_fail(&fields, group, "name", "missing");
            break;
        }
        uint32_t lacking = require_role(drafts, name, count_at(&fields, group, "minMember", 0));
        if (gang->binding && !said->drives)
            add_missing(request, number_max((int64_t)lacking - latecomers_of_role(late, name), 0));
        else if (lacking > 0 && !(gang->binding && gang_is_placed(knowledge, gang)))
            add_placeholders(knowledge, &fields, gang, group, lacking, drafts);
    }
    if (fields.failed)
        request->notes.error = arena_format(knowledge->arena, "%s: metadata.annotations.%s: %s",
                                            request->notes.origin, TASK_GROUPS, error.text);
}

/* Lets the gang start with `minimum` members, whichever roles they are of. */
static void apply_minimum(struct drafts *drafts, uint64_t minimum, struct request *request)
{
    uint64_t total = drafts_members(drafts);
    if (minimum >= total) {
        LIST_EACH(draft, drafts)
            draft->role.min = draft->role.count;
        request->notes.missing =
            (uint32_t)number_max(request->notes.missing, (int64_t)(minimum - total));
        return;
    }
    uint64_t assured = 0;
    uint32_t elastic = 0;
    struct role *last = NULL;
    LIST_EACH(draft, drafts) {
        if (!draft->min_is_own)
            draft->role.min = 0;
        assured += draft->role.min;
        if (draft->role.min < draft->role.count) {
            elastic++;
            last = &draft->role;
        }
    }
    if (assured >= minimum)
        return;
    if (elastic == 1)
        last->min += (uint32_t)(minimum - assured);
    else
        request->min_total = (uint32_t)minimum;
}

/* All that the gang's pods say of the gang together. */
static struct membership gather(const struct kube_gang *gang)
{
    struct membership all = {0};
    LIST_EACH(entry, &gang->entries) {
        LIST_EACH(set, &(*entry)->workload.sets) {
            const struct membership *own = set->template->membership;
            if (!own)
                continue;
            all.minimum = (uint32_t)number_max(all.minimum, own->minimum);
            all.drives |= own->drives;
            all.needs_pod_group |= own->needs_pod_group;
            all.workload = text_or(all.workload, own->workload);
            all.task_groups = text_or(all.task_groups, own->task_groups);
            all.gang_groups = text_or(all.gang_groups, own->gang_groups);
        }
    }
    return all;
}

/* Whether its pods wait for each other, as far as they show themselves. */
static bool is_whole(const struct kube_gang *gang)
{
    return gang->labelled ||
           (gang->is_workload && kind_of(&gang->entries.items[0]->descent.outer)->is_gang);
}

/* The minimum where neither a PodGroup nor the pods give one. 0 leaves each role as it is. */
static uint64_t implied_minimum(const struct kube_gang *gang, const struct latecomers *late)
{
    if (!gang->binding)
        return gang->entries.count == 1 ? gang->entries.items[0]->workload.minimum : 0;
    if (!gang->owner)
        return is_whole(gang) ? 0 : 1;
    const struct workload *owner = &gang->owner->workload;
    if (!gang->labelled && !(gang->is_workload && (owner->minimum || owner->kind->is_gang)))
        return 1;
    int64_t minimum = owner->minimum ? number_min(owner->minimum, late->size) : late->least;
    return (uint64_t)number_max(minimum - (owner->done ? 0 : gang->succeeded), 1);
}

/* A workload remembers the pods that are done with after they are deleted. */
static int64_t succeeded_of(const struct kube_gang *gang)
{
    int64_t counted = gang->owner ? gang->owner->workload.done : 0;
    LIST_EACH(entry, &gang->entries)
        counted += (*entry)->workload.done;
    return number_max(counted, gang->succeeded);
}

/* Kubernetes' scheduler lets the pods wait for their PodGroup. */
static void await_pod_group(struct knowledge *knowledge, const struct kube_gang *gang,
                            const struct membership *said, struct request *request)
{
    if (gang->binding ||
        knowledge_lists(knowledge, said->workload ? FACT_OF_POD_GROUPS : FACT_OF_POD_GROUP))
        add_missing(request, 1);
    else
        *LIST_PUSH(knowledge->arena, &request->unchecked) =
            arena_format(knowledge->arena, "podGroup %s: not in the input", request->group);
}

/* Koordinator's gang group is a JSON list of namespace/name. It ignores one that is malformed. */
static void find_partners(struct arena *arena, const char *text, struct request *request)
{
    const struct tree *list =
        tree_at(tree_parse(arena, arena_format(arena, "{\"list\":%s}", text)), "list");
    struct strings names = {0};
    if (tree_length(list) > LIMIT_ENTRIES) {
        strings_add_once(&request->unchecked, arena, ANNOTATION_GANG_GROUPS);
        return;
    }
    *LIST_PUSH(arena, &names) = request->gang;
    for (size_t i = 0; i < tree_length(list); i++)
        if (tree_is_string(tree_item(list, i)))
            strings_add_once(&names, arena, tree_string(tree_item(list, i)));
    LIST_SORT(&names, text_order);
    if (names.count > 1)
        request->notes.partners = names;
}

/* The pods of a Volcano Job do not say how near to each other they must be; their owner does, and
 * so does their PodGroup. */
static void apply_network(struct knowledge *knowledge, const struct kube_gang *gang,
                          const struct pod_group *pod_group, struct drafts *drafts,
                          struct request *request)
{
    if (gang->owner && gang->owner->workload.kind->places_its_pods) {
        LIST_EACH(text, &gang->owner->workload.unchecked)
            strings_add_once(&request->unchecked, knowledge->arena, *text);
        LIST_EACH(draft, drafts)
            LIST_EACH(set, &gang->owner->workload.sets)
                if (text_equal(draft->label, set->role) && !draft->role.locality.key &&
                    !draft->role.locality.slice_key)
                    draft->role.locality = set->template->role.locality;
        return;
    }
    if (pod_group && pod_group->network.is_hard)
        request->within =
            text_or(request->within,
                    network_tier_label(knowledge, &pod_group->network, &request->unchecked));
    if (pod_group && pod_group->has_subgroup_tiers)
        strings_add_once(&request->unchecked, knowledge->arena, "networkTopology");
}

static void require_roles(const struct pod_group *pod_group, const struct latecomers *late,
                          struct drafts *drafts, struct request *request)
{
    LIST_EACH(role, &pod_group->role_minimums) {
        int64_t lacking =
            require_role(drafts, role->name, (uint32_t)number_min(role->value, INT32_MAX));
        add_missing(request, number_max(lacking - latecomers_of_role(late, role->name), 0));
    }
}

/* A gang waits for no pod that waits for the gang. Those that can exist now must, up to its
 * minimum, and there must be room for the others. */
static void apply_with_latecomers(struct knowledge *knowledge, const struct kube_gang *gang,
                                  int64_t minimum, const struct latecomers *late,
                                  struct drafts *drafts, struct request *request)
{
    int64_t needed = number_max(number_min(minimum - (late->size - late->total), late->total), 0);
    if (minimum > 0)
        apply_minimum(drafts, (uint64_t)number_max(minimum - needed, 1), request);
    if (late->count > 0 && (gang->labelled || minimum > 1) && !gang_is_placed(knowledge, gang))
        latecomers_hold(knowledge, late, needed, drafts, request);
}

void minimums_settle(struct knowledge *knowledge, const struct kube_gang *gang,
                     const struct pod_group *pod_group, struct drafts *drafts,
                     struct request *request)
{
    struct membership said = gather(gang);
    if (drafts->count == 0)
        return;
    if (gang->labelled && said.needs_pod_group && !pod_group)
        await_pod_group(knowledge, gang, &said, request);
    const char *partners = text_or(pod_group ? pod_group->gang_groups : NULL, said.gang_groups);
    if (gang->labelled && partners)
        find_partners(knowledge->arena, partners, request);
    apply_network(knowledge, gang, pod_group, drafts, request);
    struct latecomers late =
        gang->owner ? latecomers_find(knowledge, gang) : (struct latecomers){0};
    if (said.task_groups)
        apply_task_groups(knowledge, gang, &said, &late, drafts, request);
    uint64_t minimum = pod_group && pod_group->minimum ? pod_group->minimum : said.minimum;
    /* A pod that is bound on its own is no gang, whatever its annotations say of the others. */
    if (!gang->labelled && entry_is_pod(gang->entries.items[0]) && !gang->is_workload)
        minimum = 0;
    int64_t succeeded = succeeded_of(gang);
    if (pod_group && succeeded == 0)
        require_roles(pod_group, &late, drafts, request);
    if (gang->binding && minimum == 0 && !said.task_groups && is_whole(gang))
        binding_expect(knowledge->arena, gang, request);
    if (minimum > 0)
        minimum = (uint64_t)number_max((int64_t)minimum - succeeded, 1);
    else
        minimum = implied_minimum(gang, &late);
    if (minimum == 0)
        add_missing(request, gang->unreadable);
    apply_with_latecomers(knowledge, gang, (int64_t)minimum, &late, drafts, request);

    uint64_t assured = request->min_total;
    LIST_EACH(draft, drafts)
        assured += draft->role.min;
    if (assured == 0)
        apply_minimum(drafts, 1, request);
}
