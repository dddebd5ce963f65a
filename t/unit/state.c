/* rm-state check on states that no command would write: whole records that disagree. */
#include "scratch.h"

#include "ops/inspect/state.h"

static bool populate(struct ledger *ledger, void *context, struct error *error)
{
    (void)context;
    (void)error;
    struct amount cpu = {RESOURCE_CPU, 1000};
    struct node node = {.name = "a", .capacity = {&cpu, 1, 0}};
    ledger_put_node(ledger, &node);
    ledger_reindex(ledger);
    struct hold hold = {.node = node.id, .role = "worker", .count = 1, .each = node.capacity};
    struct group group = {.id = ledger_counters(ledger)->next_group++,
                          .name = "g",
                          .holds = {&hold, 1, 0},
                          .end = TIME_NEVER};
    ledger_change_group(ledger, NULL, &group);
    return true;
}

static bool clear_table(struct store *store, void *context, struct error *error)
{
    (void)error;
    store_clear(store, *(const enum table *)context);
    return true;
}

/* What check says once a table of a sound state has been emptied. */
static struct error check_without(const struct scratch *scratch, enum table table)
{
    struct command command = {.store = store_create(scratch->path)};
    struct state_counts counts;
    struct error error = {0};
    assert_true(ledger_transact(command.store, ACCESS_CREATE, populate, NULL, &error));
    assert_true(ops_state_check(&command, &counts, &error));
    assert_true(store_transact(command.store, ACCESS_WRITE, clear_table, &table, &error));
    bool sound = ops_state_check(&command, &counts, &error);
    assert_int_equal(sound, error.kind == ERROR_NONE);
    store_destroy(command.store);
    return error;
}

static void check_finds(void **state, enum table table, const char *fault)
{
    struct error error = check_without(*state, table);
    assert_int_equal(error.kind, ERROR_SYSTEM);
    assert_non_null(strstr(error.text, fault));
}

static void usage_with_no_group_is_found(void **state)
{
    check_finds(state, TABLE_GROUPS, "does not agree with the records");
}

static void a_group_that_its_name_does_not_find_is_found(void **state)
{
    check_finds(state, TABLE_NAMES, "does not agree with the records");
}

static void a_hold_on_no_node_is_found(void **state)
{
    check_finds(state, TABLE_NODES, "group g: it holds a node that is not in the state");
}

static void an_index_of_another_version_is_no_damage(void **state)
{
    assert_int_equal(check_without(*state, TABLE_CHUNKS).kind, ERROR_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(usage_with_no_group_is_found),
        SCRATCH_TEST(a_group_that_its_name_does_not_find_is_found),
        SCRATCH_TEST(a_hold_on_no_node_is_found),
        SCRATCH_TEST(an_index_of_another_version_is_no_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
