/* The PriorityClass and the RuntimeClass that a pod names. */
#include "format/kube/admission/private.h"

/* Only a snapshot that has other classes shows that this one does not exist. */
static void note_missing(struct knowledge *knowledge, struct template *template,
                         enum fact_kind kind, const char *field, const char *name)
{
    struct arena *arena = knowledge->arena;
    const char *title = arena_format(arena, "%s %s", fact_types[kind].spelled, name);
    if (knowledge_lists(knowledge, kind))
        refuse_template(template, arena, title, "the cluster has no %s", title);
    else
        *LIST_PUSH(arena, &template->unchecked) =
            arena_format(arena, "%s %s: not in the snapshot", field, name);
}

static void apply_priority_class(struct knowledge *knowledge, struct template *template)
{
    struct pod_admission *admission = template->admission;
    const char *name = admission->charge.priority_class;
    const struct priority_class *class = priority_class_find(knowledge, name);
    if (name && !class) {
        note_missing(knowledge, template, FACT_OF_PRIORITY, "priorityClassName", name);
        return;
    }
    if (class) {
        admission->charge.priority_class = class->name;
        template->role.priority = class->value;
        template->role.never_preempts |= class->never_preempts;
    }
    if (admission->has_priority && admission->priority != (class ? class->value : 0) &&
        (class || knowledge_lists(knowledge, FACT_OF_PRIORITY)))
        refuse_template(template, knowledge->arena, NULL,
                        "its priority is not the one that a PriorityClass gives it");
}

static void apply_runtime_class(struct knowledge *knowledge, struct template *template)
{
    struct arena *arena = knowledge->arena;
    const char *name = template->runtime_class;
    const struct runtime_class *class = knowledge_find(knowledge, FACT_OF_RUNTIME_CLASS, "", name);
    if (!class) {
        note_missing(knowledge, template, FACT_OF_RUNTIME_CLASS, "runtimeClass", name);
        return;
    }
    const char *title = arena_format(arena, "RuntimeClass %s", name);
    if (template->demand.overhead.count &&
        !amounts_equal(&template->demand.overhead, &class->overhead))
        refuse_template(template, arena, title, "its overhead is not that of %s", title);
    template->demand.overhead = class->overhead;
    selector_merge(template, &class->selector, title, arena);
    LIST_EACH(toleration, &class->tolerations)
        *LIST_PUSH(arena, &template->role.tolerations) = *toleration;
}

void classes_apply(struct knowledge *knowledge, struct template *template)
{
    apply_priority_class(knowledge, template);
    if (template->runtime_class)
        apply_runtime_class(knowledge, template);
    else if (template->demand.overhead.count && knowledge_lists(knowledge, FACT_OF_RUNTIME_CLASS))
        refuse_template(template, knowledge->arena, NULL, "it has overhead, and no RuntimeClass");
}
