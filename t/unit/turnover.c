/* Scans over keys that the transaction has deleted: the work is counted, and must be linear. */
#include "scratch.h"

#include "base/hash.h"
#include "ledger/keys.h"
#include "store/overlay.h"

enum { KEYS = 2000, SEEKS_A_KEY = 8 };

/* The base has the even numbers. */
static bool fill(struct store *store, void *context, struct error *error)
{
    (void)context;
    (void)error;
    for (uint64_t i = 0; i < KEYS; i++)
        store_put(store, TABLE_PODS, NUMBERS(2 * i), NOTHING);
    return true;
}

static void delete_all(struct store *store)
{
    for (uint64_t i = 0; i < KEYS; i++)
        store_delete(store, TABLE_PODS, NUMBERS(2 * i));
}

static bool any_from(struct store *store, uint64_t key)
{
    struct scan scan;
    store_scan(store, TABLE_PODS, NUMBERS(key), 0, &scan);
    return scan_next(&scan);
}

static void replace_all(struct store *store)
{
    delete_all(store);
    for (uint64_t i = 0; i < KEYS; i++)
        store_put(store, TABLE_PODS, NUMBERS(2 * i + 1), NOTHING);
    struct scan scan;
    store_scan(store, TABLE_PODS, NOTHING, 0, &scan);
    for (uint64_t i = 0; i < KEYS; i++) {
        assert_true(scan_next(&scan));
        assert_int_equal(number_at(scan.key, 0), 2 * i + 1);
    }
    assert_false(scan_next(&scan));
}

static void start_ever_later(struct store *store)
{
    delete_all(store);
    for (uint64_t i = 0; i < KEYS; i++)
        assert_false(any_from(store, 2 * i));
}

static void start_anywhere(struct store *store)
{
    delete_all(store);
    for (uint64_t i = 0; i < KEYS; i++)
        assert_false(any_from(store, hash_number(i) % KEYS * 2));
}

static void take_from_the_head(struct store *store)
{
    for (uint64_t i = 0; i < KEYS; i++) {
        assert_true(any_from(store, 0));
        store_delete(store, TABLE_PODS, NUMBERS(2 * i));
    }
}

static void (*const patterns[])(struct store *) = {replace_all, start_ever_later, start_anywhere,
                                                   take_from_the_head};

static bool count_work(struct store *store, void *context, struct error *error)
{
    (void)error;
    store->base_seeks = 0;
    patterns[*(size_t *)context](store);
    assert_in_range(store->base_seeks, KEYS, KEYS * SEEKS_A_KEY);
    return true;
}

static void deleted_keys_are_not_walked_again(void **state)
{
    const struct scratch *scratch = *state;
    for (int in_file = 0; in_file < 2; in_file++) {
        struct store *store = store_create(in_file ? scratch->path : NULL);
        struct error error = {0};
        assert_true(store_transact(store, ACCESS_CREATE, fill, NULL, &error));
        for (size_t pattern = 0; pattern < COUNT_OF(patterns); pattern++)
            assert_true(store_transact(store, ACCESS_READ, count_work, &pattern, &error));
        store_destroy(store);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(deleted_keys_are_not_walked_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
