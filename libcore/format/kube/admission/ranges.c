/* LimitRanges: the defaults of a container, and the bounds of containers, pods and claims. */
#include "format/kube/admission/private.h"

struct bounds {
    struct amounts min;
    struct amounts max;
    struct amounts ratio; /* of limit to request, in thousandths */
};

struct limit_range {
    const char *name;
    struct amounts requests; /* a container's defaults */
    struct amounts limits;
    struct bounds container;
    struct bounds pod;
    struct bounds claim;
};

const struct keep limit_range_keep[] = {
    SOME("metadata", ALL("name"), ALL("namespace")),
    SOME("spec", SOME("limits", ALL("type"), ALL("default"), ALL("defaultRequest"), ALL("min"),
                      ALL("max"), ALL("maxLimitRequestRatio"))),
    {0},
};

static struct bounds bounds_read(struct fields *fields, const struct tree *item)
{
    struct bounds bounds = {.min = amounts_read(fields, item, "min"),
                            .max = amounts_read(fields, item, "max"),
                            .ratio = amounts_read(fields, item, "maxLimitRequestRatio")};
    LIST_EACH(ratio, &bounds.ratio)
        ratio->value =
            field_quantity(fields, field_value(item, "maxLimitRequestRatio"), ratio->name, true);
    return bounds;
}

const void *limit_range_decode(struct fields *fields, const struct object *object)
{
    struct limit_range *range = ARENA_NEW(fields->arena, struct limit_range, 1);
    range->name = text_or(object->name, "");
    ELEMENT_EACH(item, fields, object->spec, "limits") {
        const char *type = field_text(fields, item, "type");
        if (text_equal(type, "Pod"))
            range->pod = bounds_read(fields, item);
        if (text_equal(type, "PersistentVolumeClaim"))
            range->claim = bounds_read(fields, item);
        if (!text_equal(type, "Container"))
            continue;
        /* The API server's defaults for a LimitRange itself, which a manifest lacks. */
        range->container = bounds_read(fields, item);
        range->limits = amounts_read(fields, item, "default");
        amounts_fill(&range->limits, fields->arena, &range->container.max);
        range->requests = amounts_read(fields, item, "defaultRequest");
        amounts_fill(&range->requests, fields->arena, &range->limits);
        amounts_fill(&range->requests, fields->arena, &range->container.min);
    }
    return range;
}

static const char *range_title(const struct limit_range *range, struct arena *arena)
{
    return arena_format(arena, "LimitRange %s", range->name);
}

static void fill_container(struct template *template, struct arena *arena,
                           const struct limit_range *range, struct container *container)
{
    amounts_fill(&container->requests, arena, &range->requests);
    LIST_EACH(limit, &range->limits)
        if (!amount_stated(&container->limits, limit->name) &&
            amounts_get(&container->requests, limit->name) > limit->value)
            refuse_template(template, arena, range_title(range, arena),
                            "%s of %s has a request above the default limit of LimitRange %s",
                            limit->name, container_title(template, container, arena), range->name);
    amounts_fill(&container->limits, arena, &range->limits);
}

void ranges_fill(struct knowledge *knowledge, struct template *template)
{
    const struct decoded_facts *ranges =
        knowledge_list(knowledge, FACT_OF_LIMIT_RANGE, template->traits.namespace);
    LIST_EACH(range, ranges)
        LIST_EACH(container, &template->demand.containers)
            fill_container(template, knowledge->arena, *range, container);
}

/* In floating point, as the API server has it, since that decides the cases on the edge. */
static bool is_over_ratio(int64_t limit, int64_t request, int64_t thousandths)
{
    return (double)limit / (double)request * 1000 > (double)thousandths;
}

/* "cpu above max", or NULL. */
static const char *breach_of(const struct bounds *bounds, const struct container *asked,
                             struct arena *arena)
{
    LIST_EACH(most, &bounds->max) {
        const struct amount *limit = amount_stated(&asked->limits, most->name);
        if ((limit && limit->value > most->value) ||
            amounts_get(&asked->requests, most->name) > most->value)
            return arena_format(arena, "%s above max", most->name);
        if (!limit)
            return arena_format(arena, "%s with no limit under max", most->name);
    }
    LIST_EACH(least, &bounds->min) {
        const struct amount *request = amount_stated(&asked->requests, least->name);
        const struct amount *limit = amount_stated(&asked->limits, least->name);
        if (!request || request->value < least->value || (limit && limit->value < least->value))
            return arena_format(arena, "%s below min", least->name);
    }
    LIST_EACH(ratio, &bounds->ratio) {
        int64_t request = amounts_get(&asked->requests, ratio->name);
        int64_t limit = amounts_get(&asked->limits, ratio->name);
        if (request == 0 || limit == 0)
            return arena_format(arena, "%s with no request or no limit under maxLimitRequestRatio",
                                ratio->name);
        if (is_over_ratio(limit, request, ratio->value))
            return arena_format(arena, "%s above maxLimitRequestRatio", ratio->name);
    }
    return NULL;
}

static const char *breach_key(const struct limit_range *range, const char *breach,
                              struct arena *arena)
{
    return arena_format(arena, "LimitRange %s: %s", range->name, breach);
}

static void check_range(struct template *template, const struct limit_range *range,
                        struct arena *arena)
{
    LIST_EACH(container, &template->demand.containers) {
        const char *breach = breach_of(&range->container, container, arena);
        if (breach)
            refuse_template(template, arena, breach_key(range, breach, arena),
                            "%s has %s of LimitRange %s",
                            container_title(template, container, arena), breach, range->name);
    }
    if (range->pod.min.count + range->pod.max.count + range->pod.ratio.count == 0)
        return;
    struct container whole = pod_resources(&template->demand, arena);
    const char *breach = breach_of(&range->pod, &whole, arena);
    if (breach)
        refuse_template(template, arena, breach_key(range, breach, arena),
                        "the whole pod has %s of LimitRange %s", breach, range->name);
}

void ranges_check(struct knowledge *knowledge, struct template *template)
{
    const struct decoded_facts *ranges =
        knowledge_list(knowledge, FACT_OF_LIMIT_RANGE, template->traits.namespace);
    LIST_EACH(range, ranges)
        check_range(template, *range, knowledge->arena);
}

void ranges_check_claim(struct knowledge *knowledge, const char *namespace, const char *name,
                        const struct volume_claim *claim, struct request *request)
{
    struct arena *arena = knowledge->arena;
    const struct decoded_facts *ranges = knowledge_list(knowledge, FACT_OF_LIMIT_RANGE, namespace);
    struct amounts size = {&(struct amount){"storage", claim->terms.bytes}, 1, 0};
    LIST_EACH(item, ranges) {
        const struct limit_range *range = *item;
        struct bounds bounds = {.min = range->claim.min, .max = range->claim.max};
        const char *breach =
            breach_of(&bounds, &(struct container){.requests = size, .limits = size}, arena);
        if (breach)
            refuse_request(request, arena, admission_reason(breach_key(range, breach, arena)),
                           "the API server would refuse the claim %s: it has %s of LimitRange %s",
                           name, breach, range->name);
    }
}
