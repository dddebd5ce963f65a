/* The API server's own rules for the resources of a pod, which hold in every namespace. */
#include "format/kube/admission/private.h"

static void fractions_in(struct fields *fields, const struct tree *amounts,
                         struct template *template)
{
    KEY_EACH(name, amounts) {
        if (!resource_is_extended(name))
            continue;
        struct error ignored;
        struct fields lenient = fields_aside(fields, &ignored);
        if (field_quantity(&lenient, amounts, name, true) % 1000 != 0)
            refuse_template(template, fields->arena, NULL, "%s must be a whole number", name);
    }
}

void fractions_read(struct fields *fields, const struct tree *container, struct template *template)
{
    const struct tree *resources = field_object(fields, container, "resources");
    fractions_in(fields, field_object(fields, resources, "requests"), template);
    fractions_in(fields, field_object(fields, resources, "limits"), template);
}

static bool is_resource_name(const char *name)
{
    if (strchr(name, '/'))
        return !text_starts(name, "requests.");
    return text_equal(name, RESOURCE_CPU) || text_equal(name, RESOURCE_MEMORY) ||
           text_equal(name, EPHEMERAL_STORAGE) || text_starts(name, HUGE_PAGES);
}

static bool is_whole_pages(const struct amount *amount)
{
    int64_t page;
    return quantity_parse(amount->name + strlen(HUGE_PAGES), false, &page) && page > 0 &&
           amount->value % page == 0;
}

/* Each limit is a request too by now, so the requests name every resource. */
static const char *fault_of_request(const struct container *container, const struct amount *request)
{
    const struct amount *limit = amount_stated(&container->limits, request->name);
    bool in_pages = text_starts(request->name, HUGE_PAGES);
    bool exact = in_pages || resource_is_extended(request->name);
    if (!is_resource_name(request->name))
        return "is not the name of a container's resource";
    if (exact && !limit)
        return "needs a limit, equal to its request";
    if (exact && limit->value != request->value)
        return "must have the same request and limit";
    if (limit && request->value > limit->value)
        return "has a request above its limit";
    if (in_pages && !is_whole_pages(request))
        return "is not a whole number of pages";
    if (in_pages && !amount_stated(&container->requests, RESOURCE_CPU) &&
        !amount_stated(&container->requests, RESOURCE_MEMORY))
        return "needs cpu or memory beside it";
    return NULL;
}

static void validate_pod_level(struct template *template, struct arena *arena)
{
    const struct pod_demand *demand = &template->demand;
    struct container pod = {.requests = demand->pod_level, .limits = demand->pod_limits};
    struct amounts total = containers_total(&demand->containers, false, arena);
    if (demand->pod_level_stray)
        refuse_template(template, arena, NULL, "%s cannot be set for the whole pod",
                        demand->pod_level_stray);
    LIST_EACH(request, &pod.requests) {
        const char *fault = fault_of_request(&pod, request);
        if (!fault && request->value < amounts_get(&total, request->name))
            fault = "has a request below that of its containers";
        if (fault)
            refuse_template(template, arena, NULL, "%s of the whole pod %s", request->name, fault);
    }
    LIST_EACH(limit, &pod.limits)
        LIST_EACH(container, &demand->containers)
            if (container->kind == CONTAINER_MAIN &&
                amounts_get(&container->limits, limit->name) > limit->value)
                refuse_template(template, arena, NULL, "%s of %s has a limit above the pod's",
                                limit->name, container_title(template, container, arena));
}

void resources_validate(struct template *template, struct arena *arena)
{
    const struct pod_demand *demand = &template->demand;
    LIST_EACH(container, &demand->containers) {
        LIST_EACH(request, &container->requests) {
            const char *fault = fault_of_request(container, request);
            if (fault)
                refuse_template(template, arena, NULL, "%s of %s %s", request->name,
                                container_title(template, container, arena), fault);
        }
    }
    if (demand->pod_level.count || demand->pod_level_stray)
        validate_pod_level(template, arena);
}
