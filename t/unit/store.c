/* The store against a plain array: gets, puts, loans, scans, marks and commits, with and without a
 * file.
 */
#include "scratch.h"

#include "base/hash.h"
#include "base/memory.h"
#include "store/sorted.h"

enum { KEYS = 1500, TABLES = 3, MARKS_MOST = 4, VALUE_MOST = 9000 };

static const enum table tables[TABLES] = {TABLE_META, TABLE_NODES, TABLE_CHUNKS};

/* Each value is known by its version; 0 is absent. */
struct model {
    uint32_t versions[TABLES][KEYS];
};

struct trial {
    uint64_t seed;
    uint64_t drawn;
    uint32_t steps;
    bool succeed;
    struct model committed;
    struct model now;
    struct model marked[MARKS_MOST];
    size_t marks[MARKS_MOST];
    uint32_t depth;
};

static unsigned char key_bytes[KEYS][KEY_BYTES_MOST];
static struct slice keys[KEYS];

static int order_keys(const void *a, const void *b)
{
    return slice_order(*(const struct slice *)a, *(const struct slice *)b);
}

/* Digits in base 3 from zero bytes up, so that keys are prefixes of others, short and long. */
static void make_keys(void)
{
    for (uint32_t i = 0; i < KEYS; i++) {
        size_t size = i % 3 == 0 ? 0 : i % 30 == 1 ? KEY_BYTES_MOST - 7 : 7;
        memset(key_bytes[i], 'k', size);
        for (uint32_t rest = i; rest; rest = (rest - 1) / 3)
            key_bytes[i][size++] = (unsigned char)((rest - 1) % 3 * 127);
        keys[i] = (struct slice){key_bytes[i], size};
    }
    qsort(keys, KEYS, sizeof *keys, order_keys);
}

static uint32_t draw(struct trial *trial, uint32_t below)
{
    return (uint32_t)(hash_number(trial->seed * 1000003 + ++trial->drawn) % below);
}

static size_t size_of(uint32_t version)
{
    return version == 1 ? 0 : version == 2 ? VALUE_MOST : version * 7;
}

static struct slice value_of(uint32_t version)
{
    static unsigned char bytes[VALUE_MOST];
    size_t size = size_of(version);
    memset(bytes, (int)version, size);
    return (struct slice){bytes, size};
}

static void check_value(struct slice got, uint32_t version)
{
    assert_int_equal(got.data != NULL, version != 0);
    assert_true(version == 0 || slice_equal(got, value_of(version)));
}

static void put(struct store *store, struct trial *trial, uint32_t table, uint32_t key)
{
    uint32_t version = 1 + draw(trial, 12);
    store_put(store, tables[table], keys[key], value_of(version));
    trial->now.versions[table][key] = version;
}

static void delete_key(struct store *store, struct trial *trial, uint32_t table, uint32_t key)
{
    store_delete(store, tables[table], keys[key]);
    trial->now.versions[table][key] = 0;
}

/* Scans from a key, and now and then writes in the middle. */
static void scan_from(struct store *store, struct trial *trial, uint32_t table, uint32_t first,
                      size_t prefix, uint32_t most)
{
    struct scan scan;
    bool writing = most < KEYS && draw(trial, 2);
    store_scan(store, tables[table], keys[first], prefix, &scan);
    for (uint32_t key = first; key < KEYS; key++) {
        if (keys[key].size < prefix || memcmp(keys[key].data, keys[first].data, prefix) != 0)
            break;
        if (!trial->now.versions[table][key])
            continue;
        assert_true(scan_next(&scan));
        assert_true(slice_equal(scan.key, keys[key]));
        check_value(scan.value, trial->now.versions[table][key]);
        if (writing && draw(trial, 4))
            delete_key(store, trial, table, key);
        if (writing && draw(trial, 4) == 0)
            put(store, trial, table, (key + draw(trial, 5)) % KEYS);
        if (--most == 0)
            return;
    }
    assert_false(scan_next(&scan));
}

static void change_marks(struct store *store, struct trial *trial)
{
    if (trial->depth < MARKS_MOST && draw(trial, 5) < 2) {
        trial->marked[trial->depth] = trial->now;
        trial->marks[trial->depth++] = store_mark(store);
    } else if (trial->depth > 0) {
        trial->depth = draw(trial, trial->depth);
        if (draw(trial, 2)) {
            store_keep(store, trial->marks[trial->depth]);
        } else {
            store_rollback(store, trial->marks[trial->depth]);
            trial->now = trial->marked[trial->depth];
        }
    }
}

/* Clears a table, and puts most of it back. */
static void rebuild(struct store *store, struct trial *trial, uint32_t table)
{
    store_clear(store, tables[table]);
    uint32_t *versions = trial->now.versions[table];
    for (uint32_t key = 0; key < KEYS; key++) {
        if (draw(trial, 500) == 0)
            versions[key] = 0;
        if (versions[key])
            store_put(store, tables[table], keys[key], value_of(versions[key]));
    }
}

static void encode_version(const void *item, struct buffer *out)
{
    uint32_t version = *(const uint32_t *)item;
    for (size_t i = 0; i < size_of(version); i++)
        buffer_byte(out, (char)version);
}

/* Lends most keys of one size, as often as not to a table that it has cleared. */
static void lend(struct store *store, struct trial *trial, uint32_t table)
{
    static const uint32_t items[] = {1, 3, 4, 5};
    uint32_t *versions = trial->now.versions[table];
    if (draw(trial, 2)) {
        store_clear(store, tables[table]);
        memset(versions, 0, sizeof(uint32_t[KEYS]));
    }
    struct loan loan = {.key_size = 13, .encode = draw(trial, 4) ? encode_version : NULL};
    struct buffer rows = {0};
    for (uint32_t key = 0; key < KEYS; key++) {
        if (keys[key].size != loan.key_size || draw(trial, 5) == 0)
            continue;
        const uint32_t *item = &items[loan.encode ? draw(trial, COUNT_OF(items)) : 0];
        buffer_append(&rows, keys[key].data, loan.key_size);
        buffer_append(&rows, (const void *)&item, loan.encode ? sizeof item : 0);
        versions[key] = *item;
        loan.count++;
    }
    loan.rows = rows.data;
    store_lend(store, tables[table], loan);
}

static void step(struct store *store, struct trial *trial)
{
    uint32_t table = draw(trial, TABLES);
    uint32_t key = draw(trial, draw(trial, 2) ? KEYS : 20);
    uint32_t choice = draw(trial, 1000);
    if (choice < 600)
        put(store, trial, table, key);
    else if (choice < 700)
        delete_key(store, trial, table, key);
    else if (choice < 900)
        check_value(store_get(store, tables[table], keys[key]), trial->now.versions[table][key]);
    else if (choice < 950)
        scan_from(store, trial, table, key, draw(trial, (uint32_t)keys[key].size + 1), 12);
    else if (choice < 997)
        change_marks(store, trial);
    else if (choice < 998)
        lend(store, trial, table);
    else
        rebuild(store, trial, table);
}

static void check_all(struct store *store, struct trial *trial)
{
    for (uint32_t table = 0; table < TABLES; table++) {
        const uint32_t *versions = trial->now.versions[table];
        uint64_t count = 0;
        for (uint32_t key = 0; key < KEYS; key++)
            count += versions[key] != 0;
        assert_int_equal(store_count(store, tables[table]), count);
        scan_from(store, trial, table, 0, 0, KEYS + 1);
        bool differs =
            memcmp(versions, trial->committed.versions[table], sizeof(uint32_t[KEYS])) != 0;
        assert_int_equal(store_differs(store, tables[table]), differs);
    }
}

static bool play(struct store *store, void *context, struct error *error)
{
    struct trial *trial = context;
    trial->now = trial->committed;
    trial->depth = 0;
    store_verify(store);
    check_all(store, trial);
    for (uint32_t table = 0; table < TABLES; table++)
        if (store_count(store, tables[table]) == 0)
            lend(store, trial, table);
    for (uint32_t i = 0; i < trial->steps; i++)
        step(store, trial);
    check_all(store, trial);
    return trial->succeed || fail_input(error, "refused");
}

static void follow_model(const char *path, uint64_t seed, int rounds)
{
    struct trial *trial = memory_zeroed(1, sizeof *trial);
    trial->seed = seed;
    struct store *store = store_create(path);
    for (int round = 0; round < rounds; round++) {
        enum access access = draw(trial, 5) ? ACCESS_CREATE : ACCESS_TRY;
        trial->succeed = draw(trial, 8) != 0;
        trial->steps = draw(trial, draw(trial, 3) ? 3000 : 4);
        struct error error = {0};
        bool done = store_transact(store, access, play, trial, &error);
        assert_string_equal(error.text, trial->succeed ? "" : "refused");
        assert_int_equal(done, trial->succeed);
        if (done && access == ACCESS_CREATE)
            trial->committed = trial->now;
        if (path && draw(trial, 4) == 0) {
            store_destroy(store);
            store = store_create(path);
        }
    }
    store_destroy(store);
    free(trial);
}

static void a_store_in_memory_follows_the_model(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 20; seed++)
        follow_model(NULL, seed, seed <= 3 ? 24 : 2);
}

static void a_store_in_a_file_follows_the_model(void **state)
{
    const struct scratch *scratch = *state;
    for (uint64_t seed = 4; seed <= 20; seed++) {
        follow_model(scratch->path, seed, seed <= 6 ? 24 : 2);
        assert_true(unlink(scratch->path) == 0 || seed > 6);
    }
}

static bool fill(struct store *store, void *context, struct error *error)
{
    struct trial *trial = context;
    (void)error;
    for (uint32_t key = 0; key < KEYS; key++) {
        trial->committed.versions[key % TABLES][key] = 2 + key % 2;
        store_put(store, tables[key % TABLES], keys[key], value_of(2 + key % 2));
    }
    return true;
}

static void a_new_file_of_many_instalments_is_whole_and_takes_changes(void **state)
{
    const struct scratch *scratch = *state;
    static struct trial trial = {.steps = 500, .succeed = true};
    struct error error = {0};
    for (int round = 0; round < 3; round++) {
        struct store *store = store_create(scratch->path);
        assert_true(store_transact(store, ACCESS_CREATE, round ? play : fill, &trial, &error));
        if (round)
            trial.committed = trial.now;
        store_destroy(store);
    }
}

int main(void)
{
    make_keys();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_in_memory_follows_the_model),
        SCRATCH_TEST(a_store_in_a_file_follows_the_model),
        SCRATCH_TEST(a_new_file_of_many_instalments_is_whole_and_takes_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
