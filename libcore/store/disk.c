/* Opening, locking and publishing the state's files. */
#include "store/disk.h"

#include "store/lmdb_internals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    PRIVATE_FILE = 0600,
    PRIVATE_FOLDER = 0700,
    LINKS_MOST = 40,
    NEARLY_FULL = 1 << 20,
};

static const struct {
    uint32_t magic;
    const char *name;
} remote_systems[] = {
    {NFS_SUPER_MAGIC, "NFS"},     {SMB_SUPER_MAGIC, "SMB"},   {0xff534d42, "CIFS"},
    {0xfe534d42, "SMB2"},         {0x00c36400, "CephFS"},     {AFS_SUPER_MAGIC, "AFS"},
    {AFS_FS_MAGIC, "AFS"},        {CODA_SUPER_MAGIC, "Coda"}, {V9FS_MAGIC, "9P"},
    {OCFS2_SUPER_MAGIC, "OCFS2"}, {0x01161970, "GFS2"},       {0x0bd00bd0, "Lustre"},
    {0x47504653, "GPFS"},         {0x19830326, "BeeGFS"},     {0xaad7aaea, "PanFS"},
};

void disk_init(struct disk *disk, struct guard *guard)
{
    *disk = (struct disk){.guard = guard, .data = -1, .lock = -1, .draft = -1};
}

static void close_one(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void drop_draft(struct disk *disk)
{
    if (disk->draft >= 0)
        unlink(disk->draft_path);
    close_one(&disk->draft);
}

void disk_close(struct disk *disk)
{
    drop_draft(disk);
    close_one(&disk->data);
    close_one(&disk->lock);
    free(disk->path);
    free(disk->lock_path);
    free(disk->draft_path);
    disk_init(disk, disk->guard);
}

/* The first `length` bytes of `start`, and then `end`. */
static char *join(const char *start, size_t length, const char *end)
{
    struct buffer text = {0};
    buffer_append(&text, start, length);
    buffer_append(&text, end, strlen(end) + 1);
    return text.data;
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Unlike realpath(), this follows a link to a state that is yet to be made. */
static void find_paths(struct disk *disk)
{
    if (disk->path)
        return;
    char *path = join("", 0, disk->guard->path);
    char target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < LINKS_MOST && (length = readlink(path, target, PATH_MAX - 1)) > 0; i++) {
        target[length] = '\0';
        char *next = join(path, target[0] == '/' ? 0 : folder_length(path), target);
        free(path);
        path = next;
    }
    disk->path = path;
    disk->lock_path = join(path, strlen(path), "-lock");
    disk->draft_path = join(path, strlen(path), "-draft");
}

static int open_file(const char *path, int flags)
{
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, PRIVATE_FILE);
}

static void refuse_remote(struct disk *disk, int fd)
{
    struct statfs system;
    if (fstatfs(fd, &system) != 0)
        return;
    for (size_t i = 0; i < COUNT_OF(remote_systems); i++)
        if ((uint32_t)system.f_type == remote_systems[i].magic)
            guard_refuse(disk->guard,
                         "is on a remote file system (%s), where its locks and its memory map are "
                         "not safe. Set RM_STATE to a file on a local disk",
                         remote_systems[i].name);
}

static void refuse_irregular(struct disk *disk)
{
    if (!S_ISREG(disk->status.st_mode))
        guard_refuse(disk->guard,
                     "is %s, not a resmatch state. Name a file with --state or RM_STATE",
                     S_ISDIR(disk->status.st_mode) ? "a directory" : "a special file");
}

bool disk_open(struct disk *disk)
{
    find_paths(disk);
    disk->data = open_file(disk->path, O_RDONLY);
    if (disk->data < 0 && errno == ENOENT)
        return false;
    if (disk->data < 0 || fstat(disk->data, &disk->status) != 0)
        guard_failed(disk->guard, "open", errno);
    refuse_irregular(disk);
    refuse_remote(disk, disk->data);
    if (disk->status.st_size == 0)
        close_one(&disk->data);
    return disk->data >= 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static bool lock_is_deleted(const struct disk *disk)
{
    struct stat status;
    return disk->lock >= 0 && fstat(disk->lock, &status) == 0 && status.st_nlink == 0;
}

void disk_confirm(struct disk *disk)
{
    struct stat named;
    if (stat(disk->path, &named) != 0 || !same_file(&named, &disk->status) || lock_is_deleted(disk))
        guard_again(disk->guard, "keeps being replaced");
    disk->status = named;
}

static int set_lock(int fd, int command, short type)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = GATE_BYTE, .l_len = 1};
    while (fcntl(fd, command, &range) != 0)
        if (errno != EINTR)
            return errno;
    return 0;
}

int disk_gate(struct disk *disk, bool enter)
{
    return set_lock(disk->lock, F_SETLKW, enter ? F_WRLCK : F_UNLCK);
}

/* Whoever may use the state may use its companions. Only root can give a file away. */
static int share_like(int fd, const struct stat *model)
{
    if (fchown(fd, model->st_uid, model->st_gid) != 0 && fchown(fd, (uid_t)-1, model->st_gid) != 0)
        return fchmod(fd, model->st_mode & 0606);
    return fchmod(fd, model->st_mode & 0666);
}

static int open_lock(struct disk *disk, bool create)
{
    for (;;) {
        disk->lock = open_file(disk->lock_path, O_RDWR);
        if (disk->lock >= 0)
            return 0;
        if (errno != ENOENT || !create)
            return errno;
        disk->lock = open_file(disk->lock_path, O_RDWR | O_CREAT | O_EXCL);
        if (disk->lock >= 0) {
            share_like(disk->lock, &disk->status);
            return 0;
        }
        if (errno != EEXIST)
            return errno;
    }
}

int disk_enter(struct disk *disk, bool create)
{
    int code;
    /* The lock file may go while this waits at its gate. */
    do {
        close_one(&disk->lock);
        code = open_lock(disk, create);
        if (code == 0)
            code = disk_gate(disk, true);
    } while (code == 0 && lock_is_deleted(disk));
    if (code != 0)
        close_one(&disk->lock);
    return code;
}

/* Each user of LMDB holds a lock on the first byte. */
static bool lock_is_in_use(const struct disk *disk)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    return fcntl(disk->lock, F_GETLK, &range) != 0 || range.l_type != F_UNLCK;
}

int disk_claim_lock(struct disk *disk)
{
    uint64_t inode = disk->status.st_ino;
    uint64_t stamp = 0;
    if (pread(disk->lock, &stamp, sizeof stamp, LOCK_BYTES) == sizeof stamp && stamp == inode)
        return 0;
    int code = 0;
    if (stamp != 0 && lock_is_in_use(disk)) {
        if (unlink(disk->lock_path) == 0)
            guard_again(disk->guard, "keeps being replaced");
        code = errno;
    }
    /* LMDB maps the file, and a hole in it would fault on a full disk. */
    if (code == 0)
        code = posix_fallocate(disk->lock, 0, LOCK_BYTES + sizeof inode);
    if (code == 0 && (ftruncate(disk->lock, LOCK_BYTES + sizeof inode) != 0 ||
                      pwrite(disk->lock, &inode, sizeof inode, LOCK_BYTES) < 0))
        code = errno;
    if (code != 0)
        close_one(&disk->lock);
    return code;
}

/* The folder whose name is the first `length` bytes of the path. */
static int open_folder(const struct disk *disk, size_t length)
{
    char *folder = join(disk->path, length, ".");
    int fd = open_file(folder, O_RDONLY | O_DIRECTORY);
    int code = errno;
    free(folder);
    errno = code;
    return fd;
}

/* Returns 0 or an errno. A folder that may be written but not read cannot be synced. */
static int sync_folder(const struct disk *disk, size_t length)
{
    int fd = open_folder(disk, length);
    if (fd < 0)
        return errno == EACCES ? 0 : errno;
    int code = fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
    close(fd);
    return code;
}

static void make_folders(struct disk *disk)
{
    char *path = disk->path;
    for (char *slash = strchr(path + (*path == '/'), '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        size_t parent = folder_length(path);
        int code = access(path, F_OK) == 0 ? EEXIST : mkdir(path, PRIVATE_FOLDER) == 0 ? 0 : errno;
        *slash = '/';
        if (code == 0)
            code = sync_folder(disk, parent);
        if (code != 0 && code != EEXIST)
            guard_failed(disk->guard, "create the folder of", code);
    }
}

/* Waits for the draft. False if its last holder has renamed or removed it meanwhile. */
static bool take_draft(struct disk *disk)
{
    int fd = open_file(disk->draft_path, O_RDWR | O_CREAT);
    /* Unlike a process's lock, this one outlasts LMDB's closing of the same file. */
    int code = fd < 0 ? errno : set_lock(fd, F_OFD_SETLKW, F_WRLCK);
    struct stat held;
    struct stat named;
    if (code == 0 && fstat(fd, &held) == 0 && lstat(disk->draft_path, &named) == 0 &&
        same_file(&held, &named))
        disk->draft = fd;
    else
        close_one(&fd);
    if (code != 0)
        guard_failed(disk->guard, "create", code);
    return disk->draft >= 0;
}

bool disk_begin_draft(struct disk *disk, bool replace)
{
    find_paths(disk);
    make_folders(disk);
    while (!take_draft(disk))
        continue;
    refuse_remote(disk, disk->draft);
    bool existed = stat(disk->path, &disk->status) == 0;
    if (existed)
        refuse_irregular(disk);
    if (existed && disk->status.st_size > 0 && !replace) {
        drop_draft(disk);
        return false;
    }
    if ((existed && faccessat(AT_FDCWD, disk->path, W_OK, AT_EACCESS) != 0) ||
        ftruncate(disk->draft, 0) != 0 ||
        (existed ? share_like(disk->draft, &disk->status) : fchmod(disk->draft, PRIVATE_FILE)) !=
            0 ||
        fstat(disk->draft, &disk->status) != 0)
        guard_failed(disk->guard, "create", errno);
    return true;
}

void disk_publish(struct disk *disk)
{
    size_t folder = folder_length(disk->path);
    int code = disk_enter(disk, true);
    /* A folder that cannot be synced shows here, while the old state still stands. */
    if (code == 0)
        code = sync_folder(disk, folder);
    if (code == 0 && rename(disk->draft_path, disk->path) != 0)
        code = errno;
    if (code != 0)
        guard_failed(disk->guard, "create", code);
    close_one(&disk->draft);
    share_like(disk->lock, &disk->status);
    code = sync_folder(disk, folder);
    if (code != 0)
        guard_refuse(disk->guard,
                     "is written, but may not outlast a crash: cannot sync its folder: %s",
                     strerror(code));
}

int disk_explain_short_write(const struct disk *disk)
{
    int fd = disk->draft >= 0 ? disk->draft : disk->data;
    struct stat status;
    struct rlimit limit;
    if (fstat(fd, &status) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
        (rlim_t)status.st_size >= limit.rlim_cur)
        return EFBIG;
    struct statfs system;
    if (fstatfs(fd, &system) == 0 && system.f_blocks > 0 &&
        system.f_bavail * (uint64_t)system.f_bsize < NEARLY_FULL)
        return ENOSPC;
    return EIO;
}
