/* Paths to streams: files, pipes and folders. */
#include "input/input.h"

#include "input/layers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Each idle call may cost a commit, so a writer that is just behind is given a moment... */
    MOMENT_MILLISECONDS = 1,
    /* ...but one that is always just behind does not put off its answers for ever. */
    PATIENCE_MILLISECONDS = 100,
    PIPE_BYTES = 1 << 20,
    PIPE_GROWS_AFTER = 32 << 10,
};

struct descriptor {
    struct input_file *file;
    int number;
    bool may_wait;
    size_t total;
    int64_t behind_since; /* when the writer first kept delivered documents waiting, or 0 */
};

/* One call of input_read(). */
struct path_walk {
    struct input_reading reading;
    struct arena arena;
    struct map visited; /* what the current folder has led to, by device and inode */
    int64_t oldest;
    bool all_regular;
};

static bool fail_errno(struct error *error, const char *name)
{
    return fail_input(error, "%s: %s", name, strerror(errno));
}

static bool is_readable(int number, int milliseconds)
{
    return poll(&(struct pollfd){.fd = number, .events = POLLIN}, 1, milliseconds) > 0;
}

static bool idle_if_waiting(struct descriptor *descriptor)
{
    struct input_reading *reading = descriptor->file->reading;
    if (!reading->handler->idle || !reading->busy || reading->report->unverified ||
        is_readable(descriptor->number, 0))
        return true;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    int64_t now = (int64_t)clock.tv_sec * 1000 + clock.tv_nsec / 1000000;
    if (descriptor->behind_since == 0)
        descriptor->behind_since = now;
    if (now - descriptor->behind_since < PATIENCE_MILLISECONDS &&
        is_readable(descriptor->number, MOMENT_MILLISECONDS))
        return true;
    descriptor->behind_since = 0;
    return reading_idle(reading);
}

static ssize_t read_descriptor(void *source, char *into, size_t room, struct error *error)
{
    struct descriptor *descriptor = source;
    if (descriptor->may_wait && !idle_if_waiting(descriptor))
        return -1;
    ssize_t count;
    while ((count = read(descriptor->number, into, room)) < 0) {
        if (errno == EAGAIN) {
            is_readable(descriptor->number, -1);
        } else if (errno != EINTR) {
            fail_errno(error, descriptor->file->name);
            return -1;
        }
    }
    /* A larger pipe lets a busy writer run on while we parse. It is no loss if this fails. */
    bool was_small = descriptor->total < PIPE_GROWS_AFTER;
    descriptor->total += (size_t)count;
    if (descriptor->may_wait && was_small && descriptor->total >= PIPE_GROWS_AFTER)
        fcntl(descriptor->number, F_SETPIPE_SZ, PIPE_BYTES);
    return count;
}

static bool read_open_file(struct path_walk *walk, struct input_file *file, int number,
                           const struct stat *status)
{
    struct descriptor descriptor = {file, number, .may_wait = !S_ISREG(status->st_mode)};
    struct stream stream = {
        .read = read_descriptor, .source = &descriptor, .error = walk->reading.error};
    bool done = content_read(file, &stream);
    walk->all_regular &= !descriptor.may_wait;
    if (!file->passed_over)
        walk->oldest = number_min(walk->oldest, number_max(status->st_mtime, 0));
    return done;
}

static bool read_file(struct path_walk *walk, const char *path, const char *member,
                      const struct stat *status)
{
    /* Opening a named pipe waits for its writer. */
    if (!S_ISREG(status->st_mode) && !reading_idle(&walk->reading))
        return false;
    int number = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (number < 0)
        return fail_errno(walk->reading.error, path);
    /* The file may have been replaced meanwhile, and its time must be that of its contents. */
    struct stat opened;
    struct input_file file = {.reading = &walk->reading, .name = path, .member = member};
    bool done = fstat(number, &opened) == 0 ? read_open_file(walk, &file, number, &opened)
                                            : fail_errno(walk->reading.error, path);
    close(number);
    return done;
}

/* Links may lead to the same place twice, or in a circle. */
static bool visit_once(struct path_walk *walk, const struct stat *status)
{
    uint64_t identity[] = {status->st_dev, status->st_ino};
    void **seen = map_slot_bytes(&walk->visited, &walk->arena, identity, sizeof identity);
    bool first = !*seen;
    *seen = walk;
    return first;
}

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* By bytes, whatever the locale. */
static int name_order(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool read_folder(struct path_walk *walk, const char *path, size_t root_length);

static bool read_found(struct path_walk *walk, const char *path, size_t root_length)
{
    const char *member = path + root_length;
    struct stat status;
    if (stat(path, &status) != 0) {
        int cause = errno;
        bool wanted = reading_wants(&walk->reading, member);
        errno = cause;
        return !wanted || fail_errno(walk->reading.error, path);
    }
    if (S_ISDIR(status.st_mode))
        return !visit_once(walk, &status) || read_folder(walk, path, root_length);
    if (!S_ISREG(status.st_mode) || !reading_wants(&walk->reading, member))
        return true;
    return !visit_once(walk, &status) || read_file(walk, path, member, &status);
}

/* The first `root_length` bytes of a path name the folder that the user gave. */
static bool read_folder(struct path_walk *walk, const char *path, size_t root_length)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_shown, name_order);
    if (count < 0)
        return fail_errno(walk->reading.error, path);
    const char *slash = text_ends(path, "/") ? "" : "/";
    bool done = true;
    for (int i = 0; i < count; i++) {
        const char *found = arena_format(&walk->arena, "%s%s%s", path, slash, entries[i]->d_name);
        done = done && read_found(walk, found, root_length);
        free(entries[i]);
    }
    free((void *)entries);
    return done;
}

static bool read_path(struct path_walk *walk, const char *path)
{
    struct stat status;
    if (text_equal(path, "-")) {
        struct input_file file = {.reading = &walk->reading, .name = "stdin"};
        if (fstat(STDIN_FILENO, &status) != 0)
            return fail_errno(walk->reading.error, file.name);
        return read_open_file(walk, &file, STDIN_FILENO, &status);
    }
    if (stat(path, &status) != 0)
        return fail_errno(walk->reading.error, path);
    if (!S_ISDIR(status.st_mode))
        return read_file(walk, path, NULL, &status);
    walk->visited = (struct map){0};
    visit_once(walk, &status);
    return read_folder(walk, path, strlen(path) + !text_ends(path, "/"));
}

bool input_read(const struct strings *paths, const struct input_handler *handler,
                struct input_report *report, struct error *error)
{
    struct input_report unwanted;
    struct path_walk walk = {
        .reading = {.handler = handler, .report = report ? report : &unwanted, .error = error},
        .oldest = TIME_NEVER,
        .all_regular = true,
    };
    *walk.reading.report = (struct input_report){.modified = TIME_NONE};
    uint32_t count = paths ? paths->count : 0;
    bool done = count > 0 || read_path(&walk, "-");
    for (uint32_t i = 0; done && i < count; i++)
        done = read_path(&walk, paths->items[i]);
    if (walk.all_regular && walk.oldest != TIME_NEVER)
        walk.reading.report->modified = walk.oldest;
    arena_free(&walk.reading.values);
    arena_free(&walk.arena);
    return done;
}
