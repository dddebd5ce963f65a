/* A request's roles in the cluster's terms, and in an order that is not the request's. */
#include "base/text.h"
#include "match/gang/board.h"
#include "model/schema.h"

#include <stdlib.h>

enum { MILLICORES = 1000 };

static void note_unchecked(struct strings *unchecked, struct arena *arena, const char *entry)
{
    LIST_EACH(known, unchecked)
        if (text_equal(*known, entry))
            return;
    *LIST_PUSH(arena, unchecked) = entry;
}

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

static void demand_more(struct demand *demand, struct arena *arena, uint32_t column, int64_t value)
{
    LIST_EACH(part, demand) {
        if (part->column == column) {
            part->value = number_add(part->value, value);
            return;
        }
    }
    *LIST_PUSH(arena, demand) = (struct demand_part){column, value};
}

static bool resolve_amounts(const struct scope *scope, struct squad *squad,
                            struct strings *unchecked, struct error *error)
{
    bool has_units = index_survey(scope->index)->can.has_units;
    LIST_EACH(amount, &squad->role->resources) {
        int column = index_column(scope->index, amount->name);
        int64_t value = amount->value;
        if (value <= 0)
            continue;
        if (column == AMBIGUOUS_COLUMN)
            return fail_ambiguous(scope, amount->name, error);
        if (column == NO_COLUMN) {
            if (has_units && may_go_undescribed(amount->name))
                note_unchecked(unchecked, scope->arena, amount->name);
            else if (!squad->missing)
                squad->missing = amount->name;
            continue;
        }
        if (has_units && text_equal(amount->name, RESOURCE_CPU))
            value = number_add(value, MILLICORES - 1) / MILLICORES * MILLICORES;
        demand_more(&squad->demand, scope->arena, (uint32_t)column, value);
        const char *name = index_resource(scope->index, (uint32_t)column);
        int64_t *each = amounts_slot(&squad->each, scope->arena, name);
        *each = number_add(*each, value);
    }
    int pods = index_column(scope->index, RESOURCE_PODS);
    if (pods >= 0)
        demand_more(&squad->demand, scope->arena, (uint32_t)pods, 1);
    return true;
}

/* The nodes that are in service now, even for the idle cluster: a node that is out proves nothing,
 * and one that is merely to be avoided still needs its member. */
static void size_every_node(const struct gang *gang, struct squad *squad)
{
    struct scope scope = *gang->scope;
    const struct survey *survey = index_survey(scope.index);
    scope.avoid = NULL;
    const uint64_t *eligible = filter_eligible(&scope, gang->request, squad->role).now;
    uint64_t *must = arena_copy(scope.arena, eligible, survey->node_blocks * sizeof *must);
    for (uint32_t i = 0; scope.fixed && i < scope.fixed->count; i++) {
        uint32_t position = index_position(scope.index, scope.fixed->items[i].node);
        if (position < survey->nodes && text_equal(scope.fixed->items[i].role, squad->role->name))
            bitmap_clear(must, position);
    }
    squad->must = must;
    squad->count = bitmap_count_range(must, 0, survey->nodes);
    squad->min = squad->count;
}

static void size_squad(struct gang *gang, struct squad *squad)
{
    const struct role *role = squad->role;
    const struct holds *holds = gang->scope->fixed;
    int64_t fixed = 0;
    for (uint32_t i = 0; holds && i < holds->count; i++)
        if (text_equal(holds->items[i].role, role->name))
            fixed += holds->items[i].count;
    int64_t slice = role->locality.slice_key ? role->locality.slice_size : 0;
    int64_t min = slice > 1 ? (role->min + slice - 1) / slice * slice : role->min;
    squad->count = number_max(0, role->count - fixed);
    squad->min = number_max(0, number_min(min, role->count) - fixed);
    gang->min_total = number_max(0, gang->min_total - fixed);
    if (role->every_node)
        size_every_node(gang, squad);
}

static uint32_t column_number(struct gang *gang, uint32_t column)
{
    for (uint32_t i = 0; i < gang->columns.count; i++)
        if (gang->columns.items[i] == column)
            return i;
    *LIST_PUSH(gang->scope->arena, &gang->columns) = column;
    return gang->columns.count - 1;
}

static void share_columns(struct gang *gang)
{
    LIST_EACH(squad, &gang->squads)
        LIST_EACH(part, &squad->demand)
            column_number(gang, part->column);
    LIST_EACH(squad, &gang->squads) {
        squad->amounts = ARENA_NEW(gang->scope->arena, int64_t, gang->columns.count);
        LIST_EACH(part, &squad->demand)
            squad->amounts[column_number(gang, part->column)] = part->value;
    }
}

static int64_t gpus_of(const struct squad *squad)
{
    LIST_EACH(amount, &squad->each)
        if (resource_is_gpu(amount->name))
            return amount->value;
    return 0;
}

/* Roles that need a domain choose before others break the domains up, the largest first. */
static int64_t domain_size(const struct squad *squad)
{
    return squad->role->locality.key ? squad->count : 0;
}

/* The name comes last, so that even names made from the roles' places decide nothing but which of
 * two identical roles is which. */
static int hardest_first(const void *a, const void *b)
{
    const struct squad *first = a;
    const struct squad *second = b;
    const int orders[] = {
        NUMBER_ORDER(domain_size(second) > 0, domain_size(first) > 0),
        NUMBER_ORDER(second->role->exclusive, first->role->exclusive),
        NUMBER_ORDER(gpus_of(second), gpus_of(first)),
        NUMBER_ORDER(amounts_get(&second->each, RESOURCE_CPU),
                     amounts_get(&first->each, RESOURCE_CPU)),
        NUMBER_ORDER(amounts_get(&second->each, RESOURCE_MEMORY),
                     amounts_get(&first->each, RESOURCE_MEMORY)),
        NUMBER_ORDER(domain_size(second), domain_size(first)),
        NUMBER_ORDER(second->role->rules.count, first->role->rules.count),
        NUMBER_ORDER(first->count, second->count),
        NUMBER_ORDER(first->digest, second->digest),
    };
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        if (orders[i] != 0)
            return orders[i];
    return strcmp(text_or(first->role->name, ""), text_or(second->role->name, ""));
}

static void sort_squads(struct gang *gang)
{
    if (gang->squads.count < 2)
        return;
    LIST_EACH(squad, &gang->squads) {
        struct role nameless = *squad->role;
        nameless.name = "";
        squad->digest = codec_hash(&schema_role, &nameless);
    }
    qsort(gang->squads.items, gang->squads.count, sizeof *gang->squads.items, hardest_first);
}

struct gang *gang_prepare(const struct scope *scope, const struct request *request,
                          struct strings *unchecked, struct error *error)
{
    struct gang *gang = ARENA_NEW(scope->arena, struct gang, 1);
    *gang = (struct gang){scope, request, .min_total = request->min_total};
    gang->squads.count = request->roles.count;
    gang->squads.items = ARENA_NEW(scope->arena, struct squad, gang->squads.count);
    for (uint32_t i = 0; i < request->roles.count; i++) {
        const struct role *role = &request->roles.items[i];
        struct squad *squad = &gang->squads.items[i];
        squad->role = role;
        if (!resolve_amounts(scope, squad, unchecked, error))
            return NULL;
        squad->demand.vacant =
            role->exclusive || (policy_takes_whole_nodes(scope->policy) && !role->every_node);
        squad->eligibility = filter_eligible(scope, request, role);
        size_squad(gang, squad);
        peers_doubt(gang, role, unchecked);
    }
    sort_squads(gang);
    share_columns(gang);
    return gang;
}
