/* Argo Workflows. Each step is a stage of its own, beside the daemons: it must fit, but need not
 * fit together with the others, since a step that finds no room waits for one that has. */
#include "format/kube/kinds/steps.h"
#include "format/kube/owner_chain.h"

#define ARGO "argoproj.io"
#define KIND_CRON_WORKFLOW "CronWorkflow"

#define PLACEMENT                                                                                  \
    ALL("nodeSelector"), ALL("affinity"), ALL("tolerations"), ALL("schedulerName"),                \
        ALL("podResources"), ALL("resourceClaims"), ALL("podSpecPatch"), ALL("volumes")
#define PARAMETERS SOME("parameters", ALL("name"), ALL("value"), ALL("default"), ALL("valueFrom"))

static const struct keep template_keep[] = {
    PLACEMENT,
    ALL("name"),
    ALL("priorityClassName"),
    ALL("daemon"),
    ALL("steps"),
    ALL("dag"),
    SOME("inputs", PARAMETERS),
    SOME("metadata", ALL("labels")),
    SOME_BY("container", container_keep),
    SOME_BY("script", container_keep),
    SOME_BY("sidecars", container_keep),
    SOME_BY("initContainers", container_keep),
    SOME("containerSet", SOME_BY("containers", container_keep), ALL("volumeMounts")),
    SOME("resource", ALL("action"), ALL("manifest")),
    SOME_BY("data", KEEP({0})),
    SOME_BY("http", KEEP({0})),
    SOME_BY("plugin", KEEP({0})),
    {0},
};

const struct keep workflow_template_keep[] = {
    NAMED,
    SOME("spec", PLACEMENT, ALL("entrypoint"), ALL("onExit"), ALL("hooks"), ALL("hostNetwork"),
         ALL("podPriorityClassName"), ALL("volumeClaimTemplates"), SOME("arguments", PARAMETERS),
         SOME("podMetadata", ALL("labels")), SOME_BY("templates", template_keep),
         SOME_BY("templateDefaults", template_keep)),
    {0},
};

/* NULL if the WorkflowTemplate that it names is not to be had. */
static const struct tree *whole_spec(struct workload *workload, const struct tree *spec)
{
    static const char *const by_name[] = {"parameters", "volumes", NULL};
    struct fields *fields = workload->reading->fields;
    const struct tree *reference = field_object(fields, spec, "workflowTemplateRef");
    if (!reference) {
        if (tree_length(field_array(fields, spec, "templates")) == 0)
            field_fail(fields, workload->reading->object.json, "spec",
                       "expected templates, or a workflowTemplateRef");
        return spec;
    }
    const struct tree *library =
        workflow_library(workload, reference, text_or(given_string(fields, reference, "name"), ""),
                         "workflowTemplateRef");
    return library ? tree_merged(fields->arena, library, spec, by_name) : NULL;
}

static void note_unknown(struct workload *workload, const struct step *step, const char *field)
{
    struct arena *arena = workload_arena(workload);
    strings_add_once(
        &workload->unchecked, arena,
        arena_format(arena, "step %s: its %s is known only when it runs", step->name, field));
}

/* Gives the index of its set. The workflow's claims are new for each run, and its steps share them.
 */
static uint32_t add_step(struct workload *workload, const struct tree *spec,
                         const struct step *step)
{
    struct fields *fields = workload->reading->fields;
    const char *run = workload->ref.name && !workload->kind->recurs ? workload->ref.name : NULL;
    struct labels added = {0};
    workload_label(workload, &added, "workflows." ARGO "/workflow", run);
    struct pod_set *set = workload_add_role(workload, step->name, step->pod, 1, &added);
    if (!run)
        run = arena_format(
            fields->arena, "%snew",
            text_or(given_text(fields, workload->reading->object.metadata, "generateName"),
                    workload_name(workload)));
    ELEMENT_EACH(claim, fields, spec, "volumeClaimTemplates") {
        const char *key = text_at(fields, claim, "metadata.name");
        if (pod_mounts(step->pod, key) && !tree_named(tree_at(step->pod, "spec.volumes"), key))
            workload_add_claim(
                workload, set, claim,
                (struct claim_template){CLAIM_SHARED, key,
                                        .prefix = arena_format(fields->arena, "%s-%s", run, key)});
    }
    if (step->unknown)
        note_unknown(workload, step, step->unknown);
    return workload->sets.count - 1;
}

/* The workload that a step creates, or one with no sets. A workflow inside is read one level deep.
 */
static struct workload created_by(struct workload *workload, const struct step *step)
{
    struct error error;
    struct fields aside = fields_aside(workload->reading->fields, &error);
    struct workload inner = {0};
    const struct tree *json = tree_parse(aside.arena, step->manifest);
    const char *spelled = tree_text_at(json, "kind");
    const struct kind *kind = kind_find(tree_text_at(json, "apiVersion"), spelled);
    if (!spelled || strstr(spelled, UNKNOWN_VALUE) || (kind && workload->reading->depth > 0)) {
        note_unknown(workload, step, "manifest");
    } else if (kind) {
        struct object_reading reading = reading_inside(workload, &aside, json);
        workload_read(&inner, kind, &reading);
    } else {
        workload_doubt_unknown(workload, json);
    }
    if (!aside.failed)
        return inner;
    if (strstr(step->manifest, UNKNOWN_VALUE))
        note_unknown(workload, step, "manifest");
    else
        field_fail(workload->reading->fields, NULL, NULL, "the manifest of the step %s: %s",
                   step->name, error.text);
    return (struct workload){0};
}

static void add_stages(struct workload *workload, const struct tree *spec, const struct step *step,
                       struct stage beside)
{
    struct arena *arena = workload_arena(workload);
    beside.capacity = 0;
    *LIST_PUSH(arena, &beside) = add_step(workload, spec, step);
    uint32_t first = workload->sets.count;
    struct workload inner = step->manifest ? created_by(workload, step) : (struct workload){0};
    workload_absorb(workload, &inner);
    for (uint32_t i = 0; i == 0 || i < inner.stages.count; i++) {
        struct stage stage = {beside.items, beside.count, 0};
        uint32_t sets = inner.stages.count ? inner.stages.items[i].count : inner.sets.count;
        for (uint32_t j = 0; j < sets; j++)
            *LIST_PUSH(arena, &stage) =
                first + (inner.stages.count ? inner.stages.items[i].items[j] : j);
        *LIST_PUSH(arena, &workload->stages) = stage;
    }
}

static void shape_workflow(struct workload *workload, const struct tree *own)
{
    struct fields *fields = workload->reading->fields;
    /* A live one keeps the room of one step between its steps, and its pods speak for themselves.
     */
    if (reading_is_live(workload->reading)) {
        workload_add_pod(workload, &(struct object){.namespace = workload->ref.namespace}, 1, NULL);
        return;
    }
    const struct tree *spec = whole_spec(workload, own);
    struct steps steps = spec ? workflow_steps(workload, spec) : (struct steps){0};
    struct stage daemons = {0};
    LIST_EACH(step, &steps)
        if (step->is_daemon && !fields->failed)
            *LIST_PUSH(fields->arena, &daemons) = add_step(workload, spec, step);
    LIST_EACH(step, &steps)
        if (!step->is_daemon && !fields->failed)
            add_stages(workload, spec, step, daemons);
}

/* A CronWorkflow names each run after the second at which it was due. */
static bool guess_cron_workflow(struct owner_chains *chains, struct workload_ref *ref)
{
    enum { DIGITS = 10 };
    const char *suffix = name_suffix(ref->name);
    if (strlen(suffix) != DIGITS || strspn(suffix, "0123456789") != DIGITS)
        return false;
    struct workload_ref cron = ref_shortened(chains->arena, ref, KIND_CRON_WORKFLOW, DIGITS);
    if (!owner_chains_has(chains, &cron))
        return false;
    *ref = cron;
    return true;
}

#define WORKFLOW(spec)                                                                             \
    .group = ARGO, .shape = shape_workflow, .batch = true, .runs_steps = true,                     \
    .deadline = spec ".activeDeadlineSeconds", .spec_reads = KEEP({0})

const struct kind workflow_kinds[] = {
    {"Workflow", WORKFLOW("spec"), .phase = "status.phase", .owns_only_pods = true,
     .status_reads = KEEP(ALL("startedAt"), ALL("finishedAt")),
     .outer_by_name = guess_cron_workflow},
    {KIND_CRON_WORKFLOW, WORKFLOW("spec.workflowSpec"), .shape_at = "spec.workflowSpec",
     .suspend = "spec.suspend", .recurs = true, .live_members = count_runs,
     .status_reads = KEEP(ALL("active")), .owns_workloads = true},
    {0},
};
