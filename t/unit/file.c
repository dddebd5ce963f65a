/* The state file under damage, growth and company. RM_STRESS=1 flips far more bytes. */
#include "scratch.h"

#include "base/hash.h"
#include "store/overlay.h"

#include <endian.h>
#include <fcntl.h>
#include <lmdb.h>
#include <signal.h>
#include <sys/wait.h>

enum { RECORDS = 300, LARGE = 6000, PAGE = 4096 };

/* Puts or checks the records from `first` to `end` in one version; version 0 is absent. */
struct batch {
    uint32_t first;
    uint32_t end;
    uint32_t version;
    size_t size; /* of each value; 0 for a mix */
    int runs;
};

static struct slice value_of(const struct batch *batch, uint32_t record)
{
    static char bytes[1 << 20];
    size_t size = batch->size ? batch->size : record % 100 == 7 ? LARGE : 20 + record % 60;
    memset(bytes, (int)(record + batch->version), size);
    return (struct slice){bytes, size};
}

static bool write_batch(struct store *store, void *context, struct error *error)
{
    (void)error;
    struct batch *batch = context;
    batch->runs++;
    for (uint32_t record = batch->first; record < batch->end; record++) {
        struct slice key = {&(uint32_t){htobe32(record)}, sizeof record};
        if (batch->version)
            store_put(store, TABLE_GROUPS, key, value_of(batch, record));
        else
            store_delete(store, TABLE_GROUPS, key);
    }
    return true;
}

static bool read_batch(struct store *store, void *context, struct error *error)
{
    const struct batch *batch = context;
    for (uint32_t record = batch->first; record < batch->end; record++) {
        struct slice key = {&(uint32_t){htobe32(record)}, sizeof record};
        struct slice value = store_get(store, TABLE_GROUPS, key);
        if (!value.data)
            return fail_input(error, "absent");
        if (!slice_equal(value, value_of(batch, record)))
            return fail_input(error, "wrong");
    }
    return true;
}

static bool verify(struct store *store, void *context, struct error *error)
{
    store_verify(store);
    return !context || read_batch(store, context, error);
}

static struct error attempt(const char *path, enum access access,
                            bool (*work)(struct store *, void *, struct error *), void *context)
{
    struct error error = {0};
    struct store *store = store_create(path);
    bool done = store_transact(store, access, work, context, &error);
    store_destroy(store);
    assert_int_equal(done, error.kind == ERROR_NONE);
    return error;
}

static void succeed(const char *path, enum access access,
                    bool (*work)(struct store *, void *, struct error *), void *context)
{
    struct error error = attempt(path, access, work, context);
    assert_string_equal(error.kind ? error.text : "", "");
}

static struct buffer slurp(const char *path)
{
    struct buffer bytes = {0};
    int fd = open(path, O_RDONLY);
    struct stat status = {0};
    assert_int_equal(fstat(fd, &status), 0);
    buffer_reserve(&bytes, (size_t)status.st_size);
    bytes.size = (size_t)pread(fd, bytes.data, (size_t)status.st_size, 0);
    close(fd);
    return bytes;
}

static void spill(const char *path, const char *bytes, size_t size)
{
    int fd = open(path, O_WRONLY);
    assert_int_equal(pwrite(fd, bytes, size, 0), size);
    assert_int_equal(ftruncate(fd, (off_t)size), 0);
    close(fd);
}

static struct batch sample = {.end = RECORDS, .version = 4};

/* Several commits, so that there is a free list and an older root. */
static struct buffer make_sample(const char *path)
{
    for (uint32_t version = 1; version <= sample.version; version++)
        succeed(path, ACCESS_CREATE, write_batch,
                &(struct batch){.end = RECORDS, .version = version});
    return slurp(path);
}

/* Whatever happened to the file: no record is wrong or missing, and if it verifies then it is
 * sound. */
static bool survives(const char *path)
{
    struct error verified = attempt(path, ACCESS_READ, verify, &sample);
    assert_int_not_equal(verified.kind, ERROR_INPUT);
    struct error read = attempt(path, ACCESS_READ, read_batch, &sample);
    assert_int_not_equal(read.kind, ERROR_INPUT);
    struct error deleted = attempt(path, ACCESS_WRITE, write_batch, &(struct batch){.end = 90});
    struct batch more = {.first = RECORDS - 50, .end = RECORDS + 50, .version = 9};
    struct error added = attempt(path, ACCESS_WRITE, write_batch, &more);
    if (verified.kind) {
        assert_non_null(strstr(verified.text, "recover"));
        return false;
    }
    assert_int_equal(read.kind | deleted.kind | added.kind, ERROR_NONE);
    succeed(path, ACCESS_READ, verify, &more);
    return true;
}

static void a_flipped_bit_is_found_or_harmless(void **state)
{
    const struct scratch *scratch = *state;
    struct buffer bytes = make_sample(scratch->path);
    uint64_t rounds = getenv("RM_STRESS") ? 30000 : 150;
    uint64_t found = 0;
    for (uint64_t round = 1; round <= rounds; round++) {
        /* Most go to the roots and to the heads of pages, where LMDB keeps its own numbers. */
        uint64_t chance = hash_number(round);
        size_t page = chance % (round % 3 == 0 ? 2 : bytes.size / PAGE);
        size_t within = (chance >> 16) % (round % 3 == 0 ? 152 : round % 3 == 1 ? 32 : PAGE);
        unsigned char *victim = (unsigned char *)bytes.data + page * PAGE + within;
        *victim ^= 1U << (chance >> 40) % 8;
        spill(scratch->path, bytes.data, bytes.size);
        *victim ^= 1U << (chance >> 40) % 8;
        found += !survives(scratch->path);
    }
    assert_in_range(found, rounds / 5, rounds - 1);
    buffer_free(&bytes);
}

/* Each record alone, as a command that reads only a few would. */
static void no_lookup_is_misled(const char *path)
{
    struct store *store = store_create(path);
    for (uint32_t record = 0; record < RECORDS; record += record % 100 < 8 ? 1 : 5) {
        struct batch one = {.first = record, .end = record + 1, .version = sample.version};
        struct error error = {0};
        store_transact(store, ACCESS_READ, read_batch, &one, &error);
        assert_int_not_equal(error.kind, ERROR_INPUT);
    }
    store_destroy(store);
}

/* Each page loses its last item; a link of the top page leads to every other page in turn. */
static void a_damaged_page_hides_no_record_and_leads_to_no_old_one(void **state)
{
    const struct scratch *scratch = *state;
    struct buffer bytes = make_sample(scratch->path);
    size_t pages = bytes.size / PAGE;
    for (size_t number = ROOT_PAGES; number < pages; number++) {
        struct lmdb_page *page = (void *)(bytes.data + number * PAGE);
        page->lower -= 2;
        spill(scratch->path, bytes.data, bytes.size);
        page->lower += 2;
        no_lookup_is_misled(scratch->path);
    }
    const struct lmdb_root *root = (void *)(bytes.data + sample.version % 2 * (size_t)PAGE);
    struct lmdb_page *top = (void *)(bytes.data + root->trees[TREE_RECORDS].top * PAGE);
    assert_int_equal(top->flags, PAGE_BRANCH);
    for (uint32_t number = ROOT_PAGES; number < pages; number++) {
        memcpy((char *)top + top->offsets[2], &number, sizeof number);
        spill(scratch->path, bytes.data, bytes.size);
        no_lookup_is_misled(scratch->path);
    }
    buffer_free(&bytes);
}

static void a_cut_is_found_or_harmless(void **state)
{
    const struct scratch *scratch = *state;
    struct buffer bytes = make_sample(scratch->path);
    for (size_t size = 1; size < bytes.size; size += size < 200 ? 50 : 3000) {
        spill(scratch->path, bytes.data, size);
        assert_true(!survives(scratch->path) || size > bytes.size / 8);
    }
    buffer_free(&bytes);
}

static bool cut_and_read(struct store *store, void *context, struct error *error)
{
    return truncate(context, 2 * PAGE) == 0 && read_batch(store, &sample, error);
}

static void a_cut_under_a_reader_is_no_signal(void **state)
{
    const struct scratch *scratch = *state;
    succeed(scratch->path, ACCESS_CREATE, write_batch, &sample);
    struct error error = attempt(scratch->path, ACCESS_READ, cut_and_read, (void *)scratch->path);
    assert_non_null(strstr(error.text, "cut short"));
}

static void a_full_map_grows_and_other_processes_follow(void **state)
{
    const struct scratch *scratch = *state;
    succeed(scratch->path, ACCESS_CREATE, write_batch, &sample);
    struct batch large = {.end = 40, .version = 1, .size = 1 << 20};
    int go[2];
    assert_int_equal(pipe(go), 0);
    pid_t child = fork();
    if (child == 0) {
        bool done = read(go[0], &(char){0}, 1) == 1 &&
                    attempt(scratch->path, ACCESS_WRITE, write_batch, &large).kind == ERROR_NONE;
        _exit(done ? large.runs : 0);
    }
    struct error error = {0};
    struct store *store = store_create(scratch->path);
    bool before = store_transact(store, ACCESS_READ, verify, &sample, &error);
    int status;
    assert_int_equal(write(go[1], "", 1), 1);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(before);
    assert_int_equal(WEXITSTATUS(status), 2);
    assert_true(store_transact(store, ACCESS_READ, verify, &large, &error));
    store_destroy(store);
}

static void a_commit_that_changes_nothing_writes_nothing(void **state)
{
    const struct scratch *scratch = *state;
    struct buffer before = make_sample(scratch->path);
    succeed(scratch->path, ACCESS_WRITE, write_batch, &sample);
    struct buffer after = slurp(scratch->path);
    assert_true(slice_equal(buffer_slice(&before), buffer_slice(&after)));
    buffer_free(&before);
    buffer_free(&after);
}

static void check_refused(const struct scratch *scratch, struct slice key, struct slice value,
                          const char *cause)
{
    MDB_env *env;
    MDB_txn *txn;
    MDB_dbi table;
    assert_int_equal(mdb_env_create(&env), 0);
    assert_int_equal(mdb_env_open(env, scratch->path, MDB_NOSUBDIR | MDB_NOLOCK, 0600), 0);
    assert_int_equal(mdb_txn_begin(env, NULL, 0, &txn), 0);
    assert_int_equal(mdb_dbi_open(txn, NULL, 0, &table), 0);
    assert_int_equal(mdb_put(txn, table, &(MDB_val){key.size, (void *)key.data},
                             &(MDB_val){value.size, (void *)value.data}, 0),
                     0);
    assert_int_equal(mdb_txn_commit(txn), 0);
    mdb_env_close(env);
    struct buffer before = slurp(scratch->path);
    struct error error = attempt(scratch->path, ACCESS_CREATE, write_batch, &sample);
    assert_int_equal(error.kind, ERROR_SYSTEM);
    assert_non_null(strstr(error.text, cause));
    struct buffer after = slurp(scratch->path);
    assert_true(slice_equal(buffer_slice(&before), buffer_slice(&after)));
    assert_int_not_equal(access(scratch->lock, F_OK), 0);
    buffer_free(&before);
    buffer_free(&after);
}

static void another_programs_database_is_left_untouched(void **state)
{
    check_refused(*state, (struct slice){"key", 3}, (struct slice){"value", 5},
                  "not a resmatch state");
}

static void a_newer_format_is_left_untouched(void **state)
{
    unsigned char header[8 + SEAL_BYTES] = {[7] = STORE_FORMAT + 1};
    record_seal(HEADER_KEY, (struct slice){header, 8}, header + 8);
    check_refused(*state, HEADER_KEY, (struct slice){header, sizeof header}, "newer version");
}

static void the_seal_never_changes(void **state)
{
    (void)state;
    unsigned char seal[SEAL_BYTES];
    record_seal((struct slice){"key", 3}, (struct slice){"value", 5}, seal);
    assert_memory_equal(seal, "\xa0\x51\x65\xe3\x2a\x89\xf9\x93", SEAL_BYTES);
}

static bool signal_and_stall(struct store *store, void *context, struct error *error)
{
    (void)store;
    (void)error;
    return write(*(int *)context, "", 1) == 1 && pause() == 0;
}

/* A process that stays in a transaction until it is killed. */
static pid_t start_staller(const char *path, enum access access)
{
    int ready[2];
    assert_int_equal(pipe(ready), 0);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit((int)attempt(path, access, signal_and_stall, &ready[1]).kind);
    }
    close(ready[1]);
    assert_int_equal(read(ready[0], &(char){0}, 1), 1);
    close(ready[0]);
    return child;
}

static void end_staller(pid_t child)
{
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(waitpid(child, NULL, 0), child);
}

static void readers_and_writers_do_not_wait_for_each_other(void **state)
{
    const struct scratch *scratch = *state;
    succeed(scratch->path, ACCESS_CREATE, write_batch, &sample);
    pid_t reader = start_staller(scratch->path, ACCESS_READ);
    pid_t writer = start_staller(scratch->path, ACCESS_WRITE);
    succeed(scratch->path, ACCESS_READ, verify, &sample);
    end_staller(writer);
    struct buffer bytes = make_sample(scratch->path);
    end_staller(reader);
    buffer_free(&bytes);
}

static bool count_slots(struct store *store, void *context, struct error *error)
{
    (void)error;
    return mdb_env_get_maxreaders(store->file.env, context) == 0;
}

static void a_full_reader_table_fails_no_one(void **state)
{
    const struct scratch *scratch = *state;
    succeed(scratch->path, ACCESS_CREATE, write_batch, &sample);
    pid_t readers[128] = {0};
    unsigned slots = 0;
    succeed(scratch->path, ACCESS_READ, count_slots, &slots);
    assert_in_range(slots, 100, 128);
    for (size_t i = 0; i < slots; i++)
        readers[i] = start_staller(scratch->path, ACCESS_READ);
    struct error error = attempt(scratch->path, ACCESS_READ, verify, &sample);
    for (size_t i = 0; i < slots; i++)
        end_staller(readers[i]);
    assert_int_equal(error.kind, ERROR_NONE);
}

static void a_killed_reader_holds_no_pages_back(void **state)
{
    const struct scratch *scratch = *state;
    succeed(scratch->path, ACCESS_CREATE, write_batch, &sample);
    /* While it is open here, the lock file is not reset. */
    struct error error = {0};
    pid_t reader = start_staller(scratch->path, ACCESS_READ);
    struct store *store = store_create(scratch->path);
    assert_true(store_transact(store, ACCESS_WRITE, verify, &sample, &error));
    end_staller(reader);
    struct stat sizes[2];
    for (uint32_t version = 1; version <= 40; version++) {
        struct batch batch = {.end = RECORDS, .version = version};
        assert_true(store_transact(store, ACCESS_WRITE, write_batch, &batch, &error));
        assert_int_equal(stat(scratch->path, &sizes[version > 10]), 0);
    }
    assert_true(sizes[1].st_size < sizes[0].st_size * 3 / 2);
    store_destroy(store);
}

/* Rewrites all records in the next version, or checks that all are of one version. */
static bool take_turn(struct store *store, void *context, struct error *error)
{
    bool writing = *(const enum access *)context != ACCESS_TRY;
    struct slice first = store_get(store, TABLE_GROUPS, (struct slice){"\0\0\0", 4});
    struct batch batch = {.end = 20,
                          .version = first.data ? *(const unsigned char *)first.data : 0};
    if (first.data && !verify(store, &batch, error))
        return false;
    batch.version = batch.version % 200 + 1;
    return !writing || write_batch(store, &batch, error);
}

static pid_t start_worker(const char *path, uint64_t seed)
{
    static const enum access accesses[] = {ACCESS_TRY, ACCESS_TRY, ACCESS_CREATE, ACCESS_CREATE,
                                           ACCESS_REPLACE};
    pid_t child = fork();
    if (child != 0)
        return child;
    alarm(60);
    for (struct store *store = store_create(path);; seed = hash_number(seed + 1)) {
        enum access access = accesses[seed % 5];
        struct error error;
        if (!store_transact(store, access, take_turn, &access, &error))
            _exit(fprintf(stderr, "%s\n", error.text) != 0);
        if (seed % 3 == 0) {
            store_destroy(store);
            store = store_create(path);
        }
    }
}

static void no_kill_makes_another_process_fail(void **state)
{
    enum { WORKERS = 6 };
    const struct scratch *scratch = *state;
    pid_t workers[WORKERS] = {0};
    int failures = 0;
    uint64_t rounds = getenv("RM_STRESS") ? 5000 : 300;
    for (uint64_t round = 0; round < rounds + WORKERS; round++) {
        pid_t *worker = &workers[round % WORKERS];
        int status = SIGKILL;
        usleep((useconds_t)(hash_number(round) % 2000));
        if (*worker > 0 && kill(*worker, SIGKILL) == 0)
            waitpid(*worker, &status, 0);
        failures += WTERMSIG(status) != SIGKILL;
        *worker = round < rounds ? start_worker(scratch->path, round) : 0;
    }
    assert_int_equal(failures, 0);
    succeed(scratch->path, ACCESS_TRY, verify, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_cut_under_a_reader_is_no_signal),
        SCRATCH_TEST(a_flipped_bit_is_found_or_harmless),
        SCRATCH_TEST(a_damaged_page_hides_no_record_and_leads_to_no_old_one),
        SCRATCH_TEST(a_cut_is_found_or_harmless),
        SCRATCH_TEST(a_full_map_grows_and_other_processes_follow),
        SCRATCH_TEST(a_commit_that_changes_nothing_writes_nothing),
        SCRATCH_TEST(another_programs_database_is_left_untouched),
        SCRATCH_TEST(a_newer_format_is_left_untouched),
        cmocka_unit_test(the_seal_never_changes),
        SCRATCH_TEST(readers_and_writers_do_not_wait_for_each_other),
        SCRATCH_TEST(a_full_reader_table_fails_no_one),
        SCRATCH_TEST(a_killed_reader_holds_no_pages_back),
        SCRATCH_TEST(no_kill_makes_another_process_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
