/* The order of admission's steps, and its refusals. */
#include "format/kube/admission/private.h"

#include <stdarg.h>
#include <stdio.h>

enum { FAULT_BYTES = 1024 };

static const char *fault_text(struct arena *arena, const char *format, va_list arguments)
{
    char text[FAULT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    return arena_string(arena, text);
}

void refuse_template(struct template *template, struct arena *arena, const char *culprit,
                     const char *format, ...)
{
    if (template->admission->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    template->admission->fault = fault_text(arena, format, arguments);
    va_end(arguments);
    template->admission->culprit = culprit;
}

void refuse_request(struct request *request, struct arena *arena, struct reason reason,
                    const char *format, ...)
{
    if (request->notes.refused)
        return;
    va_list arguments;
    va_start(arguments, format);
    struct refusal refusal = refusal_of(arena, reason, fault_text(arena, format, arguments));
    va_end(arguments);
    request->notes.refused = arena_copy(arena, &refusal, sizeof refusal);
}

const char *container_title(const struct template *template, const struct container *container,
                            struct arena *arena)
{
    const struct strings *names = &template->admission->containers;
    size_t number = (size_t)(container - template->demand.containers.items);
    const char *name = number < names->count ? names->items[number] : NULL;
    return name ? arena_format(arena, "container %s", name) : "a container";
}

static void containers_read(struct fields *fields, const struct tree *spec, const char *key,
                            struct template *template)
{
    ELEMENT_EACH(container, fields, spec, key) {
        *LIST_PUSH(fields->arena, &template->admission->containers) =
            given_string(fields, container, "name");
        fractions_read(fields, container, template);
    }
}

void admission_read(struct fields *fields, const struct object *pod, struct template *template)
{
    struct pod_admission *admission = ARENA_NEW(fields->arena, struct pod_admission, 1);
    template->admission = admission;
    charge_read(fields, pod, &admission->charge);
    admission->by_volcano = admission->charge.queue || volcano_group_of(fields, pod) ||
                            text_equal(given_text(fields, pod->spec, "schedulerName"), "volcano");
    /* What is in a live listing has been admitted. */
    if (fields->document->oddity)
        return;
    admission->kueue_queue = object_label(fields, pod, KUEUE_QUEUE_LABEL);
    admission->any_topology =
        field_value(pod->annotations, "kueue.x-k8s.io/podset-unconstrained-topology");
    /* A pod with a uid has its priority from an API server. */
    admission->has_priority = !pod->uid && field_value(pod->spec, "priority");
    admission->priority = field_integer(fields, pod->spec, "priority", INT32_MIN, INT32_MAX, 0);
    template->role.priority = admission->priority;
    template->role.never_preempts =
        text_equal(field_text(fields, pod->spec, "preemptionPolicy"), "Never");
    tolerations_read(fields, pod->spec, &admission->own_tolerations);
    containers_read(fields, pod->spec, "initContainers", template);
    containers_read(fields, pod->spec, "containers", template);
}

void admission_apply(struct knowledge *knowledge, struct template *template)
{
    ranges_fill(knowledge, template);
    plugins_apply(knowledge, template);
    classes_apply(knowledge, template);
    resources_validate(template, knowledge->arena);
    ranges_check(knowledge, template);
    quotas_require(knowledge, template);
    objects_of_pod(knowledge, template);
}

void admission_finish(struct knowledge *knowledge, const struct kube_gang *gang,
                      struct request *request)
{
    request->notes.quotas = input_quotas(knowledge);
    LIST_EACH(role, &request->roles) {
        const struct pod_admission *admission = admission_of(role);
        if (!admission || !admission->fault)
            continue;
        const struct workload_ref *own = &gang->entries.items[0]->workload.ref;
        struct reason reason = admission_reason(admission->culprit);
        reason.role = role->name;
        if (!reason.key)
            reason.key =
                arena_format(knowledge->arena, "%s %s", own->kind, text_or(own->name, role->name));
        refuse_request(request, knowledge->arena, reason,
                       "%s: the API server would refuse the pod: %s", role->name, admission->fault);
    }
    volcano_apply(knowledge, gang, request);
    /* The pods that wait to be bound exist, with all that comes before them. */
    if (gang->binding)
        return;
    kueue_apply(knowledge, gang, request);
    objects_of_gang(knowledge, gang, request);
}
