/* Holds, merged into one entry for each role and node. */
#include "cli/record.h"
#include "format/flux/flux.h"

/* The members of one role: on one node, or on all. */
struct tally {
    const struct hold *first;
    uint32_t number; /* in order of appearance */
    int64_t count;
    bool exclusive;
};

struct tallies {
    struct tally *items;
    uint32_t count;
    struct map by_key;
};

static struct tally *add_hold(struct tallies *tallies, void **slot, const struct hold *hold)
{
    if (!*slot) {
        tallies->items[tallies->count] = (struct tally){.first = hold, .number = tallies->count};
        *slot = &tallies->items[tallies->count++];
    }
    struct tally *tally = *slot;
    tally->count += hold->count;
    tally->exclusive |= hold->exclusive;
    return tally;
}

static const char *role_of(const struct hold *hold)
{
    return text_or(hold->role, "");
}

static void count_holds(const struct holds *holds, struct tallies *roles, struct tallies *entries,
                        struct arena *scratch)
{
    roles->items = ARENA_NEW(scratch, struct tally, holds->count);
    entries->items = ARENA_NEW(scratch, struct tally, holds->count);
    LIST_EACH(hold, holds) {
        if (hold->count == 0)
            continue;
        /* One hold, the most usual number, needs no maps. */
        if (holds->count == 1) {
            add_hold(roles, &(void *){NULL}, hold);
            add_hold(entries, &(void *){NULL}, hold);
            break;
        }
        const struct tally *role =
            add_hold(roles, map_slot_string(&roles->by_key, scratch, role_of(hold)), hold);
        uint64_t key = (uint64_t)role->number << 32 | hold->node;
        add_hold(entries, map_slot(&entries->by_key, scratch, key), hold);
    }
}

/* The index has the name ready, where a node's record would have to be decoded. */
static const char *node_name(struct ledger *ledger, uint32_t id)
{
    struct index *index = ledger_index(ledger);
    uint32_t position = index_position(index, id);
    return position == NO_POSITION ? ledger_node(ledger, id)->name : index_name(index, position);
}

static void write_entries(struct buffer *out, struct ledger *ledger, const struct tallies *entries,
                          bool sized)
{
    jsonout_open(out, "placement", '[');
    LIST_EACH(entry, entries) {
        jsonout_open(out, NULL, '{');
        jsonout_string(out, "role", role_of(entry->first));
        jsonout_string(out, "node", node_name(ledger, entry->first->node));
        jsonout_integer(out, "count", entry->count);
        if (sized)
            record_amounts(out, "resources", &entry->first->each);
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

static void write_role(struct buffer *out, const char *name, int64_t count,
                       const struct amounts *each, bool exclusive)
{
    jsonout_open(out, NULL, '{');
    jsonout_string(out, "name", name);
    jsonout_integer(out, "count", count);
    record_amounts(out, "resources", each);
    jsonout_bool(out, "exclusive", exclusive);
    jsonout_close(out, '}');
}

static const struct tally *role_named(const struct tallies *roles, const char *name)
{
    if (roles->count == 1)
        return text_equal(role_of(roles->items->first), name) ? roles->items : NULL;
    return map_find_string(&roles->by_key, name);
}

/* A role that is placed shows what it got, since a policy or `min` may differ from the request. */
static void write_requested_roles(struct buffer *out, const struct roles *requested,
                                  const struct tallies *held)
{
    jsonout_open(out, "roles", '[');
    LIST_EACH(role, requested) {
        const char *name = text_or(role->name, "");
        const struct tally *tally = role_named(held, name);
        write_role(out, name, tally ? tally->count : role->count, &role->resources,
                   tally ? tally->exclusive : role->exclusive);
    }
    jsonout_close(out, ']');
}

static void write_held_roles(struct buffer *out, const struct tallies *held)
{
    jsonout_open(out, "roles", '[');
    LIST_EACH(role, held)
        write_role(out, role_of(role->first), role->count, &role->first->each, role->exclusive);
    jsonout_close(out, ']');
}

static const struct node *find_node(void *context, uint32_t id)
{
    return ledger_node(context, id);
}

/* Whether the members of one role may differ in size from node to node. */
static bool has_uneven_members(struct ledger *ledger, const struct group *group)
{
    if (group->holds.count == 0)
        return false;
    struct capabilities can = index_survey(ledger_index(ledger))->can;
    return !can.has_units && (!can.runs_pods || request_is_divided(&group->request));
}

void placement_write(struct buffer *out, struct ledger *ledger, const struct group *group,
                     struct arena *scratch)
{
    struct tallies roles = {0};
    struct tallies entries = {0};
    count_holds(&group->holds, &roles, &entries, scratch);
    if (group->status != GROUP_PENDING)
        write_entries(out, ledger, &entries, has_uneven_members(ledger, group));
    bool has_units = group->holds.count > 0 && index_survey(ledger_index(ledger))->can.has_units;
    if (has_units)
        flux_write_allocation(out, "R", group, &(struct node_source){find_node, ledger}, scratch);
    if (group->request.roles.count > 0)
        write_requested_roles(out, &group->request.roles, &roles);
    else if (roles.count > 0 && !has_units)
        write_held_roles(out, &roles);
}
