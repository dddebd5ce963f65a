/* The walk through a workflow's templates. */
#include "format/kube/kinds/steps.h"

enum { CALLS_MOST = 4096, DEPTH_MOST = 64 };

struct step_walk {
    struct workload *workload;
    struct fields *fields;
    bool expands; /* a loop is walked for each of its items, and not once for an unknown one */
    struct map called;
    struct map found;
    struct steps steps;
    uint32_t calls;
    uint32_t depth;
    const char *gap; /* why some steps were not reached, or NULL */
};

const struct tree *workflow_library(struct workload *workload, const struct tree *reference,
                                    const char *name, const char *field)
{
    bool of_cluster = field_bool(workload->reading->fields, reference, "clusterScope", false);
    return tree_at(workload_referent(workload,
                                     of_cluster ? FACT_OF_CLUSTER_WORKFLOW_TEMPLATE
                                                : FACT_OF_WORKFLOW_TEMPLATE,
                                     name, field),
                   "spec");
}

/* NULL if the parameter has no such key. A list or a map is of no use to a pod's placement. */
static const struct tree *value_of(const struct step_call *call, const struct tree *parameter,
                                   const char *key)
{
    struct fields *fields = call->workload->reading->fields;
    const struct tree *value = field_value(parameter, key);
    if (!value)
        return NULL;
    return tree_of_text(fields->arena,
                        tree_is_object(value) || tree_is_array(value)
                            ? UNKNOWN_VALUE
                            : step_fill(call, text_or(field_text(fields, value, NULL), "")));
}

/* An argument prevails over the template's own value, and that over its default. */
static const struct tree *inputs_of(const struct step_call *caller, const struct tree *template,
                                    const struct tree *arguments)
{
    struct fields *fields = caller->workload->reading->fields;
    const struct tree *inputs = field_object(fields, template, "inputs");
    const struct tree *values = NULL;
    within_limit(fields, inputs, "parameters", LIMIT_ENTRIES);
    ELEMENT_EACH(input, fields, inputs, "parameters") {
        const char *name = text_or(field_text(fields, input, "name"), "");
        const struct tree *given = tree_named(tree_at(arguments, "parameters"), name);
        const struct tree *value = value_of(caller, given ? given : input, "value");
        if (!value && !given && !field_value(input, "valueFrom"))
            value = value_of(caller, input, "default");
        values = tree_with_key(fields->arena, values,
                               arena_format(fields->arena, "inputs.parameters.%s", name), value);
    }
    return values;
}

static void note_step(struct step_walk *walk, struct step step)
{
    uint64_t hash = hash_string(
        step.manifest, hash_string(step.is_daemon ? step.name : NULL, step.unknown != NULL));
    void **slot =
        step.pod ? map_slot(&walk->found, walk->fields->arena, tree_hash(step.pod, hash)) : NULL;
    if (!slot || *slot)
        return;
    *slot = walk;
    *LIST_PUSH(walk->fields->arena, &walk->steps) = step;
}

static void follow_step(struct step_walk *walk, const struct step_call *caller,
                        const struct tree *library, const struct tree *step);

static void follow_all(struct step_walk *walk, const struct step_call *caller,
                       const struct tree *library, const struct tree *steps)
{
    for (size_t i = 0; i < tree_length(steps); i++) {
        const struct tree *step = tree_item(steps, i);
        if (tree_is_array(step))
            follow_all(walk, caller, library, step);
        else
            follow_step(walk, caller, library, element_at(walk->fields, steps, i));
    }
}

/* `library` is the spec in whose `templates` the names inside `template` are looked up. */
static void call_template(struct step_walk *walk, const struct step_call *caller,
                          const struct tree *library, const struct tree *template,
                          const struct tree *arguments)
{
    struct fields *fields = walk->fields;
    struct step_call call = *caller;
    call.template = template;
    call.caller = caller->template;
    call.values = inputs_of(caller, template, arguments);
    uint64_t hash = hash_number((uintptr_t) template) ^ (uintptr_t)call.caller;
    void **slot = map_slot(&walk->called, fields->arena, tree_hash(call.values, hash));
    if (*slot || fields->failed)
        return;
    *slot = walk;
    if (walk->depth == DEPTH_MOST) {
        walk->gap = "templates nest too deeply";
        return;
    }
    note_step(walk, step_read(&call));
    walk->depth++;
    follow_all(walk, &call, library, field_array(fields, template, "steps"));
    follow_all(walk, &call, library,
               field_array(fields, field_object(fields, template, "dag"), "tasks"));
    walk->depth--;
}

static const char *name_of(struct step_walk *walk, const struct step_call *caller,
                           const struct tree *parent, const char *key)
{
    const char *name = given_text(walk->fields, parent, key);
    name = name ? step_fill(caller, name) : NULL;
    if (!name || !strstr(name, UNKNOWN_VALUE))
        return name;
    walk->gap = "a template's name is known only when it runs";
    return NULL;
}

/* Calls the template that `step` has inline, or names under `key` or in another WorkflowTemplate.
 */
static void call_named(struct step_walk *walk, const struct step_call *caller,
                       const struct tree *library, const struct tree *step, const char *key)
{
    struct fields *fields = walk->fields;
    const struct tree *reference = field_object(fields, step, "templateRef");
    const struct tree *template = field_object(fields, step, "inline");
    const char *name = name_of(walk, caller, reference ? reference : step, key);
    if (++walk->calls > CALLS_MOST) {
        walk->gap = "it has too many to follow";
        return;
    }
    if (reference) {
        const char *other = name_of(walk, caller, reference, "name");
        library = other ? workflow_library(walk->workload, reference, other, "templateRef") : NULL;
    }
    if (!template && name && library) {
        template = tree_named(field_array(fields, library, "templates"), name);
        if (!template)
            field_fail(fields, reference ? reference : step, key, "no template is named '%.100s'",
                       name);
    }
    if (template)
        call_template(walk, caller, library, template, field_object(fields, step, "arguments"));
}

static const struct tree *with_item(const struct step_call *caller, const struct tree *item)
{
    struct arena *arena = workload_arena(caller->workload);
    const struct tree *values =
        tree_with_key(arena, caller->values, "item", value_of(caller, item, NULL));
    if (!within_limit(caller->workload->reading->fields, item, NULL, LIMIT_ENTRIES))
        return values;
    KEY_EACH(key, item)
        values = tree_with_key(arena, values, arena_format(arena, "item.%s", key),
                               value_of(caller, item, key));
    return values;
}

static void follow_hooks(struct step_walk *walk, const struct step_call *caller,
                         const struct tree *library, const struct tree *parent)
{
    const struct tree *hooks = field_object(walk->fields, parent, "hooks");
    const struct tree *exit =
        tree_with(walk->fields->arena, NULL, "onExit", field_value(parent, "onExit"));
    /* The workflow's own handler has the workflow's arguments. */
    if (exit)
        call_named(walk, caller, library,
                   tree_with(walk->fields->arena, exit, "arguments",
                             caller->template ? NULL : field_value(parent, "arguments")),
                   "onExit");
    KEY_EACH(key, hooks)
        call_named(walk, caller, library, field_object(walk->fields, hooks, key), "template");
}

/* `withParam` is a JSON list in a text, which most often an earlier step writes. */
static const struct tree *items_of(struct step_walk *walk, const struct step_call *caller,
                                   const struct tree *step)
{
    struct arena *arena = walk->fields->arena;
    const char *text = given_text(walk->fields, step, "withParam");
    if (!text)
        return field_array(walk->fields, step, "withItems");
    return tree_at(tree_parse(arena, arena_format(arena, "{\"list\":%s}", step_fill(caller, text))),
                   "list");
}

static void follow_step(struct step_walk *walk, const struct step_call *caller,
                        const struct tree *library, const struct tree *step)
{
    if (!step || walk->calls > CALLS_MOST)
        return;
    const struct tree *items = walk->expands ? items_of(walk, caller, step) : NULL;
    for (size_t i = 0; i < tree_length(items) && walk->calls <= CALLS_MOST; i++) {
        struct step_call each = *caller;
        each.values = with_item(caller, tree_item(items, i));
        call_named(walk, &each, library, step, "template");
    }
    if (tree_length(items) == 0)
        call_named(walk, caller, library, step, "template");
    follow_hooks(walk, caller, library, step);
}

static const struct tree *globals_of(const struct step_call *call)
{
    struct workload *workload = call->workload;
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *arguments = field_object(fields, call->workflow, "arguments");
    const struct tree *globals = tree_with_key(arena, NULL, "workflow.namespace",
                                               tree_of_text(arena, workload->ref.namespace));
    if (!workload->kind->recurs)
        globals =
            tree_with_key(arena, globals, "workflow.name", tree_of_text(arena, workload->ref.name));
    within_limit(fields, arguments, "parameters", LIMIT_ENTRIES);
    ELEMENT_EACH(parameter, fields, arguments, "parameters") {
        const char *name = text_or(field_text(fields, parameter, "name"), "");
        const struct tree *value = value_of(call, parameter, "value");
        globals = tree_with_key(arena, globals, arena_format(arena, "workflow.parameters.%s", name),
                                value ? value : value_of(call, parameter, "default"));
    }
    return globals;
}

static struct step_walk walk_workflow(struct workload *workload, const struct tree *spec,
                                      bool expands)
{
    struct step_walk walk = {workload, workload->reading->fields, .expands = expands};
    struct step_call root = {workload, .workflow = spec};
    root.globals = globals_of(&root);
    call_named(&walk, &root, spec, spec, "entrypoint");
    /* The entry point may be given when the workflow is submitted. */
    if (!field_value(spec, "entrypoint"))
        ELEMENT_EACH(template, walk.fields, spec, "templates")
            call_template(&walk, &root, spec, template, field_value(spec, "arguments"));
    follow_hooks(&walk, &root, spec, spec);
    return walk;
}

struct steps workflow_steps(struct workload *workload, const struct tree *spec)
{
    /* A loop's items seldom reach a pod's placement, and there may be thousands. */
    struct step_walk walk = walk_workflow(workload, spec, false);
    bool lacks_values = walk.gap;
    LIST_EACH(step, &walk.steps)
        lacks_values |= step->unknown || (step->manifest && strstr(step->manifest, UNKNOWN_VALUE));
    if (lacks_values)
        walk = walk_workflow(workload, spec, true);
    if (walk.gap)
        *LIST_PUSH(walk.fields->arena, &workload->unchecked) =
            arena_format(walk.fields->arena, "step of the workflow: %s", walk.gap);
    return walk.steps;
}
