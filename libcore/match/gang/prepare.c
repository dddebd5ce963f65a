/* A request's roles in the cluster's terms, and in an order that is not the request's. */
#include "match/gang/divided.h"
#include "match/gang/ties/ties.h"

/* A Flux cluster that lists none of these has them all the same. */
static bool may_go_undescribed(const char *resource)
{
    return text_equal(resource, RESOURCE_MEMORY) || text_equal(resource, "ephemeral-storage");
}

static bool fail_ambiguous(const struct scope *scope, const char *resource, struct error *error)
{
    const char *choices = NULL;
    for (uint32_t column = 0; column < index_survey(scope->index)->columns; column++) {
        const char *name = index_resource(scope->index, column);
        if (resource_is_gpu(name))
            choices = choices ? arena_format(scope->arena, "%s or %s", choices, name) : name;
    }
    return fail_input(error, "%s is ambiguous on this cluster: ask for %s", resource,
                      text_or(choices, "a vendor's resource"));
}

static bool resolve_amounts(const struct scope *scope, struct prepared_role *prepared,
                            struct strings *unchecked, struct error *error)
{
    bool has_units = index_survey(scope->index)->can.has_units;
    LIST_EACH(amount, &prepared->spec->resources) {
        int column = index_column(scope->index, amount->name);
        int64_t value = amount->value;
        if (value <= 0)
            continue;
        if (column == AMBIGUOUS_COLUMN)
            return fail_ambiguous(scope, amount->name, error);
        if (column == NO_COLUMN && role_claims_devices(prepared->spec) &&
            wish_replaces(prepared->spec->traits, amount->name))
            continue;
        if (column == NO_COLUMN) {
            if (has_units && may_go_undescribed(amount->name))
                strings_add_once(unchecked, scope->arena, amount->name);
            else if (!prepared->missing && !resource_is_attachments(amount->name))
                prepared->missing = amount->name;
            continue;
        }
        if (has_units && text_equal(amount->name, RESOURCE_CPU))
            value = cpu_in_whole_cores(value);
        const struct traits *traits = prepared->spec->traits;
        int64_t own = value - (traits ? mounts_shared(&traits->mounts, amount->name) : 0);
        if (own > 0)
            demand_put(&prepared->demand, (uint32_t)column, own, scope->arena);
        const char *name = index_resource(scope->index, (uint32_t)column);
        int64_t *each = amounts_slot(&prepared->each, scope->arena, name);
        *each = number_add(*each, value);
    }
    int pods = index_column(scope->index, RESOURCE_PODS);
    if (pods >= 0)
        demand_put(&prepared->demand, (uint32_t)pods, 1, scope->arena);
    return true;
}

/* The nodes that are in service now, even for the idle cluster: a node that is out proves nothing,
 * and one that is merely to be avoided still needs its member. */
static void size_every_node(const struct gang *gang, struct prepared_role *prepared)
{
    struct scope scope = *gang->scope;
    const struct survey *survey = index_survey(scope.index);
    scope.avoid = NULL;
    const uint64_t *eligible = filter_eligible(&scope, gang->request, prepared->spec).now;
    uint64_t *must = arena_copy(scope.arena, eligible, survey->node_blocks * sizeof *must);
    LIST_EACH(fixed, &prepared->fixed)
        bitmap_clear(must, fixed->position);
    prepared->must = must;
    prepared->count = bitmap_count_range(must, 0, survey->nodes);
    prepared->min = prepared->count;
}

static void size_role(struct gang *gang, struct prepared_role *prepared)
{
    const struct role *spec = prepared->spec;
    const struct holds *holds = gang->scope->fixed;
    int64_t fixed = 0;
    for (uint32_t i = 0; holds && i < holds->count; i++) {
        const struct hold *hold = &holds->items[i];
        if (!text_equal(hold->role, spec->name))
            continue;
        fixed += hold->count;
        uint32_t position = index_position(gang->scope->index, hold->node);
        if (position < index_survey(gang->scope->index)->nodes)
            *LIST_PUSH(gang->scope->arena, &prepared->fixed) =
                (struct fixed_members){position, hold->count};
    }
    int64_t slice = spec->locality.slice_key ? spec->locality.slice_size : 0;
    int64_t min = slice > 1 ? (spec->min + slice - 1) / slice * slice : spec->min;
    prepared->count = number_max(0, spec->count - fixed);
    prepared->min = number_max(0, number_min(min, spec->count) - fixed);
    gang->min_total = number_max(0, gang->min_total - fixed);
    if (spec->every_node)
        size_every_node(gang, prepared);
}

uint32_t gang_column(struct gang *gang, uint32_t column)
{
    for (uint32_t i = 0; i < gang->columns.count; i++)
        if (gang->columns.items[i] == column)
            return i;
    *LIST_PUSH(gang->scope->arena, &gang->columns) = column;
    return gang->columns.count - 1;
}

static void share_columns(struct gang *gang)
{
    LIST_EACH(prepared, &gang->roles) {
        LIST_EACH(part, &prepared->demand)
            gang_column(gang, part->column);
        attachments_prepare(gang, prepared);
    }
    LIST_EACH(prepared, &gang->roles) {
        prepared->amounts = ARENA_NEW(gang->scope->arena, int64_t, gang->columns.count);
        LIST_EACH(part, &prepared->demand) {
            prepared->amounts[gang_column(gang, part->column)] = part->value;
            gang->has_own_volumes |=
                gang->shares_volumes &&
                resource_is_attachments(index_resource(gang->scope->index, part->column));
        }
    }
}

static int64_t gpus_of(const struct prepared_role *prepared)
{
    LIST_EACH(amount, &prepared->each)
        if (resource_is_gpu(amount->name))
            return amount->value;
    return 0;
}

/* A role with more selectors goes first, since the other may do with any device. */
static int64_t device_selectors(const struct prepared_role *prepared)
{
    int64_t selectors = 0;
    if (role_claims_devices(prepared->spec))
        LIST_EACH(claim, &prepared->spec->traits->device_claims)
            LIST_EACH(request, &claim->requests)
                selectors +=
                    1 + (request->options.count ? request->options.items[0].selectors.count : 0);
    return selectors;
}

/* Roles that need a domain choose before others break the domains up, the largest first. */
static int64_t domain_size(const struct prepared_role *prepared)
{
    return prepared->spec->locality.key ? prepared->count : 0;
}

/* The name comes last, so that even names made from the roles' places decide nothing but which of
 * two identical roles is which. */
static int hardest_first(const void *a, const void *b)
{
    const struct prepared_role *first = a;
    const struct prepared_role *second = b;
    const int orders[] = {
        NUMBER_ORDER(domain_size(second) > 0, domain_size(first) > 0),
        NUMBER_ORDER(second->spec->exclusive, first->spec->exclusive),
        NUMBER_ORDER(device_selectors(second), device_selectors(first)),
        NUMBER_ORDER(gpus_of(second), gpus_of(first)),
        NUMBER_ORDER(amounts_get(&second->each, RESOURCE_CPU),
                     amounts_get(&first->each, RESOURCE_CPU)),
        NUMBER_ORDER(amounts_get(&second->each, RESOURCE_MEMORY),
                     amounts_get(&first->each, RESOURCE_MEMORY)),
        NUMBER_ORDER(domain_size(second), domain_size(first)),
        NUMBER_ORDER(second->spec->rules.count, first->spec->rules.count),
        NUMBER_ORDER(first->count, second->count),
        NUMBER_ORDER(first->digest, second->digest),
    };
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        if (orders[i] != 0)
            return orders[i];
    return strcmp(text_or(first->spec->name, ""), text_or(second->spec->name, ""));
}

static void sort_roles(struct gang *gang)
{
    if (gang->roles.count < 2)
        return;
    LIST_EACH(prepared, &gang->roles) {
        struct role nameless = *prepared->spec;
        nameless.name = "";
        prepared->digest = codec_hash(&schema_role, &nameless);
    }
    LIST_SORT(&gang->roles, hardest_first);
}

struct gang *gang_prepare(const struct scope *scope, const struct request *request,
                          struct strings *unchecked, struct error *error)
{
    struct gang *gang = ARENA_NEW(scope->arena, struct gang, 1);
    *gang = (struct gang){scope, request, .min_total = request->min_total};
    gang->roles.count = request->roles.count;
    gang->roles.items = ARENA_NEW(scope->arena, struct prepared_role, gang->roles.count);
    for (uint32_t i = 0; i < request->roles.count; i++) {
        const struct role *spec = &request->roles.items[i];
        struct prepared_role *prepared = &gang->roles.items[i];
        prepared->spec = spec;
        if (!resolve_amounts(scope, prepared, unchecked, error))
            return NULL;
        prepared->demand.vacant =
            spec->exclusive || (policy_takes_whole_nodes(scope->policy) && !spec->every_node);
        prepared->eligibility = filter_eligible(scope, request, spec);
        size_role(gang, prepared);
        ties_doubt(gang, spec, unchecked);
        if (role_claims_devices(spec) && prepared->count > 0)
            wish_doubt(scope->index, spec->traits, prepared->eligibility.now, unchecked,
                       scope->arena);
    }
    sort_roles(gang);
    share_columns(gang);
    gang->divided = divided_prepare(gang);
    return gang;
}
