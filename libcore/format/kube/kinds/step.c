/* The pod of one step of a workflow, as Argo's controller builds it. */
#include "format/kube/kinds/steps.h"

enum { FILLED_BYTES_MOST = 1 << 16 };

/* A step's own prevails, then for the first three its caller's, and then the workflow's. */
static const struct {
    const char *key;
    const char *of_workflow;
    const char *in_pod;
    bool of_caller;
} inherited[] = {
    {"nodeSelector", "nodeSelector", "spec.nodeSelector", true},
    {"affinity", "affinity", "spec.affinity", true},
    {"tolerations", "tolerations", "spec.tolerations", true},
    {"priorityClassName", "podPriorityClassName", "spec.priorityClassName", false},
    {"schedulerName", "schedulerName", "spec.schedulerName", false},
    {"hostNetwork", "hostNetwork", "spec.hostNetwork", false},
    {"podResources", "podResources", "spec.resources", false},
    {"resourceClaims", "resourceClaims", "spec.resourceClaims", false},
};

/* Volumes that every node has. Their names are often parameters. */
static const char *const local_volumes[] = {
    "configMap", "secret", "emptyDir", "hostPath", "projected", "downwardAPI",
};

static const char *value_named(const struct step_call *call, const char *name, size_t length)
{
    while (length > 0 && (*name == ' ' || *name == '=')) {
        name++;
        length--;
    }
    while (length > 0 && name[length - 1] == ' ')
        length--;
    const struct tree *value = tree_getn(call->values, name, length);
    return text_or(tree_string(value ? value : tree_getn(call->globals, name, length)),
                   UNKNOWN_VALUE);
}

const char *step_fill(const struct step_call *call, const char *text)
{
    struct buffer filled = {0};
    if (!strstr(text, "{{"))
        return text;
    for (const char *open, *close; filled.size <= FILLED_BYTES_MOST &&
                                   (open = strstr(text, "{{")) && (close = strstr(open, "}}"));
         text = close + 2) {
        buffer_append(&filled, text, (size_t)(open - text));
        buffer_string(&filled, value_named(call, open + 2, (size_t)(close - open - 2)));
    }
    buffer_string(&filled, text);
    text = filled.size > FILLED_BYTES_MOST
               ? UNKNOWN_VALUE
               : arena_string(workload_arena(call->workload), buffer_text(&filled));
    buffer_free(&filled);
    return text;
}

static bool has_text(const struct tree *json, const char *part)
{
    KEY_EACH(key, json)
        if (strstr(key, part) || has_text(tree_get(json, key), part))
            return true;
    for (size_t i = 0; i < tree_length(json); i++)
        if (has_text(tree_item(json, i), part))
            return true;
    return tree_is_string(json) && strstr(tree_string(json), part);
}

static const char *fill_text(void *call, const char *text)
{
    return step_fill(call, text);
}

/* Only the fields of `keep`, with their parameters filled in. One that stays unknown is left out.
 */
static const struct tree *settled(const struct step_call *call, const struct tree *json,
                                  const struct keep *keep, struct step *step)
{
    struct fields *fields = call->workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *result = NULL;
    for (; keep->key; keep++) {
        const struct tree *value = field_value(json, keep->key);
        if (keep->below && tree_is_array(value) &&
            within_limit(fields, json, keep->key, LIMIT_ENTRIES)) {
            for (size_t i = 0; i < tree_length(value); i++)
                result = tree_with_element(arena, result, keep->key,
                                           settled(call, tree_item(value, i), keep->below, step));
            continue;
        }
        if (has_text(value, "{{"))
            value = tree_copy(arena, value, fill_text, (void *)call);
        if (text_equal(keep->key, "name") ||
            (!has_text(value, UNKNOWN_VALUE) && !has_text(value, "{{"))) {
            result = tree_with_key(arena, result, keep->key, value);
            continue;
        }
        step->unknown = text_or(step->unknown, keep->key);
        /* To leave these out would refuse nodes that the step may well tolerate. */
        if (text_equal(keep->key, "tolerations"))
            result = tree_with_element(arena, result, keep->key,
                                       tree_parse(arena, "{\"operator\":\"Exists\"}"));
    }
    return result;
}

static const struct tree *with_all(struct fields *fields, const struct tree *pod, const char *list,
                                   const struct tree *parent, const char *key)
{
    within_limit(fields, parent, key, LIMIT_ENTRIES);
    ELEMENT_EACH(container, fields, parent, key)
        pod = tree_with_element(fields->arena, pod, list, container);
    return pod;
}

/* The executor's own containers ask for nothing, unless the controller is configured otherwise. */
static const struct tree *containers_of(struct fields *fields, const struct tree *template,
                                        const struct tree *defaults)
{
    static const char *const mains[] = {"container", "script", "resource", "data"};
    struct arena *arena = fields->arena;
    const struct tree *set = field_object(fields, template, "containerSet");
    const struct tree *pod = with_all(fields, NULL, CONTAINERS, set, "containers");
    for (size_t i = 0; !pod && i < COUNT_OF(mains); i++) {
        const struct tree *own = field_object(fields, template, mains[i]);
        if (own)
            pod = tree_with_element(
                arena, NULL, CONTAINERS,
                tree_with(arena, pod_patched(arena, field_object(fields, defaults, mains[i]), own),
                          "name", tree_of_text(arena, "main")));
    }
    if (!pod)
        return NULL;
    const struct tree *wait = tree_with(arena, NULL, "name", tree_of_text(arena, "wait"));
    pod =
        tree_with_element(arena, pod, CONTAINERS,
                          tree_with(arena, wait, "volumeMounts", field_value(set, "volumeMounts")));
    pod = pod_with_container(arena, pod, INIT_CONTAINERS, "init", NULL);
    return pod;
}

static bool is_local(const struct tree *volume)
{
    for (size_t i = 0; i < COUNT_OF(local_volumes); i++)
        if (tree_get(volume, local_volumes[i]))
            return true;
    return false;
}

static const struct tree *with_volumes(struct fields *fields, const struct tree *pod,
                                       const struct tree *parent)
{
    within_limit(fields, parent, "volumes", LIMIT_ENTRIES);
    ELEMENT_EACH(volume, fields, parent, "volumes") {
        const char *name = field_text(fields, volume, "name");
        if (!is_local(volume) && pod_mounts(pod, name) &&
            !tree_named(tree_at(pod, "spec.volumes"), name))
            pod = tree_with_element(fields->arena, pod, "spec.volumes", volume);
    }
    return pod;
}

static const struct tree *with_patch(const struct step_call *call, const struct tree *pod,
                                     const struct tree *parent, struct step *step)
{
    struct fields *fields = call->workload->reading->fields;
    const char *text = given_text(fields, parent, "podSpecPatch");
    if (!text || !*(text = step_fill(call, text)))
        return pod;
    const struct tree *patch = tree_parse(fields->arena, text);
    bool is_unknown = !patch && strstr(text, UNKNOWN_VALUE);
    KEY_EACH(key, patch)
        is_unknown |= strstr(key, UNKNOWN_VALUE) != NULL;
    if (is_unknown)
        step->unknown = "podSpecPatch";
    else if (!patch)
        field_fail(fields, parent, "podSpecPatch", "expected a pod's spec, in JSON or YAML");
    return pod_patched(fields->arena, pod, tree_with(fields->arena, NULL, "spec", patch));
}

static const struct tree *given(const struct tree *parent, const char *key)
{
    const struct tree *value = field_value(parent, key);
    bool is_empty = (tree_is_object(value) || tree_is_array(value)) &&
                    tree_keys(value) + tree_length(value) == 0;
    return is_empty ? NULL : value;
}

static const struct tree *with_inherited(const struct step_call *call, const struct tree *template,
                                         const struct tree *pod)
{
    for (size_t i = 0; i < COUNT_OF(inherited); i++) {
        const struct tree *value = given(template, inherited[i].key);
        if (!value && inherited[i].of_caller)
            value = given(call->caller, inherited[i].key);
        pod = tree_with(workload_arena(call->workload), pod, inherited[i].in_pod,
                        value ? value : given(call->workflow, inherited[i].of_workflow));
    }
    return pod;
}

/* A label whose value is unknown can match no selector that is known. */
static const struct tree *labels_of(const struct step_call *call, const struct tree *template)
{
    struct arena *arena = workload_arena(call->workload);
    const struct tree *labels = tree_merged(arena, tree_at(call->workflow, "podMetadata.labels"),
                                            tree_at(template, "metadata.labels"), NULL);
    return has_text(labels, "{{") ? tree_copy(arena, labels, fill_text, (void *)call) : labels;
}

static void manifest_read(const struct step_call *call, struct step *step)
{
    static const char *const making[] = {"create", "apply", "replace", NULL};
    struct fields *fields = call->workload->reading->fields;
    const struct tree *resource = field_object(fields, call->template, "resource");
    const char *action = step_fill(call, text_or(given_text(fields, resource, "action"), ""));
    if (is_one_of(action, making) || strstr(action, UNKNOWN_VALUE))
        step->manifest =
            step_fill(call, text_or(given_text(fields, resource, "manifest"), UNKNOWN_VALUE));
}

struct step step_read(const struct step_call *call)
{
    struct fields *fields = call->workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *defaults = field_object(fields, call->workflow, "templateDefaults");
    const struct tree *template = pod_patched(arena, defaults, call->template);
    struct step step = {
        .name = text_or(given_string(fields, call->template, "name"), "inline"),
        .is_daemon = tree_is_true(field_value(template, "daemon")),
    };
    /* One agent pod serves all such steps of a workflow. */
    if (field_value(call->template, "http") || field_value(call->template, "plugin"))
        return (struct step){
            "agent", .is_daemon = true,
            .pod = pod_with_container(arena, NULL, CONTAINERS, "main",
                                      resources_of(arena, "10m", "64M", "100m", "256M"))};
    const struct tree *pod = containers_of(fields, call->template, defaults);
    if (!pod)
        return step;
    pod = with_all(fields, pod, CONTAINERS, template, "sidecars");
    pod = with_all(fields, pod, INIT_CONTAINERS, template, "initContainers");
    pod = with_volumes(fields, with_volumes(fields, with_inherited(call, template, pod), template),
                       call->workflow);
    pod = with_patch(call, with_patch(call, pod, call->workflow, &step), template, &step);
    step.pod =
        tree_with(arena, NULL, "spec", settled(call, tree_at(pod, "spec"), pod_spec_keep, &step));
    step.pod = tree_with(arena, step.pod, "metadata.labels", labels_of(call, template));
    manifest_read(call, &step);
    return step;
}
