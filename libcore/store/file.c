/* LMDB's environment and transactions: opening, beginning, committing and growing. */
#include "store/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Address space that a map has beyond the file. It costs nothing but under `ulimit -v`. */
enum { MAP_SPARE = 32 << 20, MAP_ROUNDING = 1 << 20 };

void file_init(struct state_file *file, struct guard *guard)
{
    file->guard = guard;
    disk_init(&file->disk, guard);
    file->pages = (struct pages){.guard = guard, .fd = -1};
}

void file_end(struct state_file *file)
{
    MDB_txn *txn = file->txn;
    if (!txn)
        return;
    file->txn = NULL;
    file->writer = NULL;
    file_drop_fingers(file);
    arena_free(&file->copies);
    file->guard->exposed = true;
    mdb_txn_abort(txn);
    file->guard->exposed = false;
}

void file_close(struct state_file *file)
{
    MDB_env *env = file->env;
    file->env = NULL;
    if (env && file->disk.lock >= 0)
        disk_gate(&file->disk, true);
    if (env)
        mdb_env_close(env);
    pages_free(&file->pages);
    disk_close(&file->disk);
    file->unlocked = false;
    file->draft = false;
}

int file_result(struct state_file *file, const char *action, int code)
{
    file->guard->exposed = false;
    if (code == 0 || code == MDB_NOTFOUND)
        return code;
    if (code == MDB_MAP_FULL)
        file->room = file->room * 2 + MAP_SPARE;
    if (code == MDB_MAP_FULL || code == MDB_MAP_RESIZED)
        guard_again(file->guard, "keeps outgrowing its map");
    if (code == MDB_TXN_FULL || code > 0)
        guard_failed(file->guard, action,
                     code == EIO ? disk_explain_short_write(&file->disk) : code);
    guard_damaged(file->guard, mdb_strerror(code));
}

static void on_assertion(MDB_env *env, const char *text)
{
    (void)text;
    guard_damaged(mdb_env_get_userctx(env), "a page is malformed");
}

/* The library that was loaded need not be the one whose header the build saw. */
static void refuse_unknown_library(struct state_file *file)
{
    int major, minor, patch;
    mdb_version(&major, &minor, &patch);
    if (!LMDB_IS_KNOWN(major, minor, patch))
        guard_refuse(
            file->guard,
            "cannot be used with LMDB %d.%d.%d: resmatch knows the page layout of " LMDB_KNOWN
            " only",
            major, minor, patch);
}

static size_t map_size(struct state_file *file, uint64_t size)
{
    size += size / 4 + file->room + MAP_SPARE;
    if (size > SIZE_MAX / 2)
        guard_failed(file->guard, "map", ENOMEM);
    return (size_t)(size - size % MAP_ROUNDING);
}

static void open_map(struct state_file *file, const char *path, unsigned flags, uint64_t size)
{
    file->writable = !(flags & MDB_RDONLY);
    FILE_CALL(file, "open", mdb_env_create(&file->env));
    mdb_env_set_userctx(file->env, file->guard);
    mdb_env_set_assert(file->env, on_assertion);
    /* LMDB then leaves the lock file at its size, and fills that with slots for readers. */
    mdb_env_set_maxreaders(file->env, 1);
    mdb_env_set_mapsize(file->env, map_size(file, size));
    FILE_CALL(file, file->writable ? "write" : "open",
              mdb_env_open(file->env, path, flags | MDB_NOSUBDIR | MDB_NOTLS, 0600));
}

bool file_may_write(const struct state_file *file)
{
    return !file->unlocked && faccessat(AT_FDCWD, file->disk.path, W_OK, AT_EACCESS) == 0;
}

/* A file with no lock file may be anyone's, and gets one only if it proves to be a state. */
static int make_lock(struct state_file *file)
{
    struct pages *pages = &file->pages;
    struct record first = {0};
    bool found = pages_first_record(pages, pages->root, &first) != 0;
    /* Another command may have made the lock by now, and be rewriting those pages. */
    int code = disk_enter(&file->disk, false);
    if (code != ENOENT)
        return code;
    disk_confirm(&file->disk);
    if (!found)
        pages_check_all(pages);
    header_decode(file->guard, &first, &file->header);
    /* Another name may have a lock already, and writers under two locks would not take turns. */
    if (file->disk.status.st_nlink > 1)
        return EMLINK;
    return file_may_write(file) ? disk_enter(&file->disk, true) : errno;
}

static bool open_state(struct state_file *file, bool exclusive)
{
    struct disk *disk = &file->disk;
    refuse_unknown_library(file);
    if (!disk_open(disk))
        return false;
    file->pages.fd = disk->data;
    pages_read_roots(&file->pages);
    pages_choose(&file->pages, pages_latest(&file->pages), (uint64_t)disk->status.st_size);
    int code = disk_enter(disk, false);
    if (code == ENOENT)
        code = make_lock(file);
    disk_confirm(disk);
    if (code == 0)
        code = disk_claim_lock(disk);
    if (code == EMLINK && exclusive)
        guard_refuse(file->guard, "has several hard links, and no lock file under this name. Use "
                                  "its first name, a symbolic link or a copy");
    if (code != 0 && exclusive)
        guard_failed(file->guard, "lock", code);
    file->unlocked = code != 0;
    unsigned flags = (exclusive ? 0 : MDB_RDONLY) | (file->unlocked ? MDB_NOLOCK : 0);
    uint64_t size = (uint64_t)disk->status.st_size;
    open_map(file, disk->path, flags, exclusive && file->expected > size ? file->expected : size);
    if (!file->unlocked)
        disk_gate(disk, false);
    return true;
}

/* False if no slot is to be had: the table is full of live readers, or one of them has this
 * process's id in another PID namespace. */
static bool begin_reading(struct state_file *file)
{
    file->guard->exposed = true;
    int code = mdb_txn_begin(file->env, NULL, MDB_RDONLY, &file->txn);
    if (code == MDB_READERS_FULL && mdb_reader_check(file->env, NULL) == 0)
        code = mdb_txn_begin(file->env, NULL, MDB_RDONLY, &file->txn);
    bool crowded = code == MDB_READERS_FULL || code == EAGAIN || code == EACCES;
    file_result(file, "read", crowded ? 0 : code);
    return !crowded;
}

static void begin_writing(struct state_file *file)
{
    FILE_CALL(file, "lock", mdb_txn_begin(file->env, NULL, 0, &file->txn));
    /* The slot of a killed reader would keep every freed page from being used again. */
    FILE_CALL(file, "lock", mdb_reader_check(file->env, NULL));
}

/* A flipped id can make the older root look like the newer, which would undo a commit. */
static void check_roots(struct state_file *file, uint64_t snapshot, bool exclusive)
{
    struct pages *pages = &file->pages;
    const struct lmdb_root *other = &pages->roots[(snapshot + 1) % 2];
    if (pages->root->transaction != snapshot || (exclusive && other->transaction > snapshot))
        guard_damaged(file->guard, "its latest commit is not the one that its lock file names");
    struct record first;
    if (other->transaction != snapshot + 1 && pages_first_record(pages, other, &first) &&
        header_transaction(&first) > snapshot)
        guard_damaged(file->guard, "its latest commit is hidden");
    /* LMDB does not write a last page that is free again by the commit. */
    if (pages->root->last_page >= pages->file_pages)
        pages_check_free(pages);
}

static void check_snapshot(struct state_file *file, bool exclusive)
{
    /* A writer has the id of the commit to come. */
    uint64_t snapshot = mdb_txn_id(file->txn) - exclusive;
    pages_read_roots(&file->pages);
    disk_confirm(&file->disk);
    pages_choose(&file->pages, &file->pages.roots[snapshot % 2],
                 (uint64_t)file->disk.status.st_size);
    check_roots(file, snapshot, exclusive);
    file_read_header(file);
    uint64_t records = 1;
    for (size_t table = 0; table < TABLE_END; table++)
        records += file->header.counts[table];
    if (file->header.transaction != snapshot)
        guard_damaged(file->guard, "its header is not from its latest commit");
    if (records != file->pages.root->trees[TREE_RECORDS].entries)
        guard_damaged(file->guard, "it does not have the records that its header counts");
}

bool file_begin(struct state_file *file, bool exclusive)
{
    if (!file->env || (exclusive && !file->writable)) {
        file_close(file);
        if (!open_state(file, exclusive))
            return false;
    }
    if (exclusive)
        begin_writing(file);
    else if (!begin_reading(file))
        return file_begin(file, true);
    FILE_CALL(file, "open", mdb_dbi_open(file->txn, NULL, 0, &file->records));
    check_snapshot(file, exclusive);
    return true;
}

bool file_begin_draft(struct state_file *file, bool replace)
{
    file_close(file);
    refuse_unknown_library(file);
    if (!disk_begin_draft(&file->disk, replace))
        return false;
    file->draft = true;
    file->drafted = 0;
    open_map(file, file->disk.draft_path, MDB_NOLOCK | MDB_NOSYNC, 0);
    FILE_CALL(file, "create", mdb_txn_begin(file->env, NULL, 0, &file->txn));
    FILE_CALL(file, "create", mdb_dbi_open(file->txn, NULL, 0, &file->records));
    return true;
}

uint64_t file_commits_missed(const struct state_file *file)
{
    MDB_envinfo info;
    if (!file->txn || mdb_env_info(file->env, &info) != 0)
        return 0;
    size_t snapshot = mdb_txn_id(file->txn);
    return info.me_last_txnid > snapshot ? info.me_last_txnid - snapshot : 0;
}

static void commit(struct state_file *file)
{
    file->guard->exposed = true;
    int code = mdb_txn_commit(file->txn);
    file->txn = NULL;
    file->writer = NULL;
    file_result(file, "write", code);
}

void file_pay_instalment(struct state_file *file)
{
    commit(file);
    /* Only a hint: the sync of the last commit waits for these pages, and reports their errors. */
    sync_file_range(file->disk.draft, 0, 0, SYNC_FILE_RANGE_WRITE);
    struct stat status;
    if (fstat(file->disk.draft, &status) != 0)
        guard_failed(file->guard, "write", errno);
    size_t size = map_size(file, (uint64_t)status.st_size);
    FILE_CALL(file, "map", mdb_env_set_mapsize(file->env, size));
    FILE_CALL(file, "write", mdb_txn_begin(file->env, NULL, 0, &file->txn));
    FILE_CALL(file, "write", mdb_cursor_open(file->txn, file->records, &file->writer));
    file->drafted = 0;
}

void file_commit(struct state_file *file)
{
    if (file->header.transaction != mdb_txn_id(file->txn))
        file_date_header(file);
    FILE_CALL(file, "write", mdb_env_set_flags(file->env, MDB_NOSYNC, false));
    commit(file);
    file->room = 0;
    if (file->draft)
        disk_publish(&file->disk);
}
