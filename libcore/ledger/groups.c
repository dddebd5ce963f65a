/* Groups and their dependencies, with the tables that find them by name, workload and parent. */
#include "ledger/private.h"

#include <inttypes.h>
#include <stdlib.h>

static struct group *decode_group(struct ledger *ledger, struct slice bytes, struct arena *arena)
{
    struct group *group = ARENA_NEW(arena, struct group, 1);
    ledger_decode(ledger, &schema_group, bytes, arena, group);
    return group;
}

struct group *ledger_group(struct ledger *ledger, uint64_t id, struct arena *arena)
{
    struct slice bytes = store_get(ledger->store, TABLE_GROUPS, NUMBERS(id));
    return bytes.data ? decode_group(ledger, bytes, arena) : NULL;
}

struct group *ledger_listed_group(struct ledger *ledger, uint64_t id, struct arena *arena)
{
    return decode_group(ledger, store_get(ledger->store, TABLE_GROUPS, NUMBERS(id)), arena);
}

struct group *ledger_listed_request(struct ledger *ledger, uint64_t id, struct arena *arena)
{
    struct group *group = ARENA_NEW(arena, struct group, 1);
    if (!codec_decode_front(&schema_group, GROUP_TAG_OF_HOLDS,
                            store_get(ledger->store, TABLE_GROUPS, NUMBERS(id)), arena, group))
        store_damaged(ledger->store, "a record cannot be decoded");
    return group;
}

struct group *ledger_group_after(struct ledger *ledger, uint64_t id, struct arena *arena)
{
    struct scan scan;
    store_scan(ledger->store, TABLE_GROUPS, NUMBERS(id + 1), 0, &scan);
    return scan_next(&scan) ? decode_group(ledger, scan.value, arena) : NULL;
}

/* The number in a name of the form @ID, or 0. */
static uint64_t id_in_name(const char *name)
{
    if (name[0] != '@' || name[1] < '1' || name[1] > '9')
        return 0;
    char *end;
    uint64_t id = strtoull(name + 1, &end, 10);
    return *end ? 0 : id;
}

static uint64_t named_id(struct ledger *ledger, const char *name)
{
    if (store_count(ledger->store, TABLE_NAMES) == 0)
        return 0;
    return number_at(store_get(ledger->store, TABLE_NAMES, NAME_KEY(name)), 0);
}

uint64_t ledger_group_id(struct ledger *ledger, const char *name)
{
    uint64_t id = named_id(ledger, name);
    if (id || !id_in_name(name))
        return id;
    struct arena_mark mark = arena_mark(&ledger->scratch);
    const struct group *group = ledger_group(ledger, id_in_name(name), &ledger->scratch);
    id = group && text_equal(group->name, name) ? group->id : 0;
    arena_rewind(&ledger->scratch, mark);
    return id;
}

void ledger_name_group(struct ledger *ledger, struct group *group, struct arena *arena)
{
    group->id = ledger->counters.next_group++;
    /* A record adopted from another state may have brought a name of this form. */
    while (!group->name) {
        const char *name = arena_format(arena, "@%" PRIu64, group->id);
        if (named_id(ledger, name))
            group->id = ledger->counters.next_group++;
        else
            group->name = name;
    }
}

void ledger_file_owners(struct ledger *ledger)
{
    if (ledger->owners.size == 0)
        return;
    struct loan loan = {ledger->owners.data, .key_size = sizeof(uint64_t[2])};
    loan.count = rows_to_keys(loan.rows, ledger->owners.size / loan.key_size, loan.key_size, 2);
    loan.rows = memory_resize(loan.rows, loan.count, loan.key_size);
    ledger->owners = (struct buffer){0};
    store_lend(ledger->store, TABLE_OWNERS, loan);
}

static void derive_owner(struct ledger *ledger, uint64_t workload, uint64_t group, int sign)
{
    if (sign > 0 && ledger->index_suspended && ledger->marks == 0) {
        buffer_append(&ledger->owners, (uint64_t[]){workload, group}, sizeof(uint64_t[2]));
        return;
    }
    ledger_file_owners(ledger);
    ledger_derive(ledger, TABLE_OWNERS, NUMBERS(workload, group), NOTHING, sign);
}

struct ids ledger_groups_of(struct ledger *ledger, const struct workload_ref *workload,
                            struct arena *arena)
{
    ledger_file_owners(ledger);
    return ledger_ids(ledger, TABLE_OWNERS, NUMBERS(workload_hash(workload)), arena);
}

struct ids ledger_children(struct ledger *ledger, uint64_t parent, struct arena *arena)
{
    return ledger_ids(ledger, TABLE_CHILDREN, NUMBERS(parent), arena);
}

/* They are listed among the children, under 0, which is no group's id. */
struct ids ledger_orphans(struct ledger *ledger, uint64_t ancestor, struct arena *arena)
{
    return ledger_ids(ledger, TABLE_CHILDREN, NUMBERS(0, ancestor), arena);
}

/* Each manager is listed under its user, and under 0. */
struct ids ledger_running_managers(struct ledger *ledger, const char *const *user,
                                   struct arena *arena)
{
    return ledger_ids(ledger, TABLE_MANAGERS, NUMBERS(user ? user_number(*user) : 0), arena);
}

void ledger_derive_identity(struct ledger *ledger, const struct group *group, int sign)
{
    if (id_in_name(group->name) != group->id)
        ledger_derive(ledger, TABLE_NAMES, NAME_KEY(group->name), NUMBERS(group->id), sign);
    LIST_EACH(workload, &group->request.workloads)
        derive_owner(ledger, workload_hash(workload), group->id, sign);
    if (group->parent)
        ledger_derive(ledger, TABLE_CHILDREN, NUMBERS(group->parent, group->id), NOTHING, sign);
    if (group->ancestor)
        ledger_derive(ledger, TABLE_CHILDREN, NUMBERS(0, group->ancestor, group->id), NOTHING,
                      sign);
}

static bool same_identity(const struct group *a, const struct group *b)
{
    const struct workload_refs *workloads = &a->request.workloads;
    if (a->id != b->id || a->parent != b->parent || a->ancestor != b->ancestor ||
        !text_equal(a->name, b->name) || workloads->count != b->request.workloads.count)
        return false;
    for (uint32_t i = 0; i < workloads->count; i++)
        if (workload_hash(&workloads->items[i]) != workload_hash(&b->request.workloads.items[i]))
            return false;
    return true;
}

void ledger_derive_standing(struct ledger *ledger, const struct group *group, int sign)
{
    if (group->status == GROUP_ALLOCATED && group->request.children) {
        ledger_derive(ledger, TABLE_MANAGERS, NUMBERS(0, group->id), NOTHING, sign);
        ledger_derive(ledger, TABLE_MANAGERS, NUMBERS(user_number(group->request.user), group->id),
                      NOTHING, sign);
    }
    lines_count_group(ledger, group, sign);
    bookings_count_group(ledger, group, sign);
    if (ledger->index_suspended)
        return;
    usage_count_group(ledger_index(ledger), group, sign);
    ledger_charge_group(ledger, group, sign);
}

static void write_dependency(struct ledger *ledger, const struct dependency *dependency, int sign)
{
    uint64_t on = hash_string(dependency->on, 0);
    ledger->encoded.size = 0;
    codec_encode(&schema_dependency, dependency, &ledger->encoded);
    ledger_derive(ledger, TABLE_DEPENDENCIES, NUMBERS(dependency->group, on),
                  buffer_slice(&ledger->encoded), sign);
    ledger_derive(ledger, TABLE_DEPENDANTS, NUMBERS(on, dependency->group), NOTHING, sign);
}

static void drop_all_dependencies(struct ledger *ledger, uint64_t group)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct strings names = ledger_dependencies(ledger, group, UINT32_MAX, &ledger->scratch);
    LIST_EACH(name, &names)
        write_dependency(ledger, &(struct dependency){group, *name}, -1);
    arena_rewind(&ledger->scratch, mark);
}

void ledger_change_group(struct ledger *ledger, const struct group *old, const struct group *group)
{
    ledger->changes++;
    bool renamed = !old || !group || !same_identity(old, group);
    if (old) {
        if (renamed)
            ledger_derive_identity(ledger, old, -1);
        ledger_derive_standing(ledger, old, -1);
        if (old->status == GROUP_PENDING && old->request.after.count &&
            (!group || group->status != GROUP_PENDING))
            drop_all_dependencies(ledger, old->id);
        if (!group)
            store_delete(ledger->store, TABLE_GROUPS, NUMBERS(old->id));
    }
    if (group) {
        ledger_put(ledger, TABLE_GROUPS, NUMBERS(group->id), &schema_group, group);
        if (renamed)
            ledger_derive_identity(ledger, group, 1);
        ledger_derive_standing(ledger, group, 1);
    }
}

uint64_t ledger_changes(const struct ledger *ledger)
{
    return ledger->changes;
}

void ledger_add_dependency(struct ledger *ledger, const struct dependency *dependency)
{
    write_dependency(ledger, dependency, 1);
}

void ledger_drop_dependency(struct ledger *ledger, const struct dependency *dependency)
{
    ledger->changes++;
    write_dependency(ledger, dependency, -1);
    struct arena_mark mark = arena_mark(&ledger->scratch);
    if (ledger_dependencies(ledger, dependency->group, 1, &ledger->scratch).count == 0)
        lines_count_group(ledger, ledger_listed_group(ledger, dependency->group, &ledger->scratch),
                          1);
    arena_rewind(&ledger->scratch, mark);
}

struct strings ledger_dependencies(struct ledger *ledger, uint64_t group, uint32_t most,
                                   struct arena *arena)
{
    struct strings names = {0};
    struct scan scan;
    store_scan(ledger->store, TABLE_DEPENDENCIES, NUMBERS(group), sizeof group, &scan);
    while (names.count < most && scan_next(&scan)) {
        struct dependency dependency;
        ledger_decode(ledger, &schema_dependency, scan.value, arena, &dependency);
        *LIST_PUSH(arena, &names) = dependency.on;
    }
    return names;
}

struct ids ledger_awaiting(struct ledger *ledger, struct arena *arena)
{
    return ledger_ids(ledger, TABLE_DEPENDENCIES, NOTHING, arena);
}

struct ids ledger_dependants(struct ledger *ledger, const char *name, struct arena *arena)
{
    return ledger_ids(ledger, TABLE_DEPENDANTS, NUMBERS(hash_string(name, 0)), arena);
}

void ledger_derive_dependants(struct ledger *ledger)
{
    struct scan scan;
    store_scan(ledger->store, TABLE_DEPENDENCIES, NOTHING, 0, &scan);
    while (scan_next(&scan))
        store_put(ledger->store, TABLE_DEPENDANTS,
                  NUMBERS(number_at(scan.key, 1), number_at(scan.key, 0)), NOTHING);
}
