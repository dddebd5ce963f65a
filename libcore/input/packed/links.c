#include "input/packed/links.h"

#include <limits.h>

enum { HOPS_MOST = 40 };

/* Takes the next part off a path. NULL at its end. */
static const char *next_part(char **path)
{
    const char *part;
    do
        part = strsep(path, "/");
    while (part && (!*part || text_equal(part, ".")));
    return part;
}

static const char *below(struct arena *arena, const char *folder, const char *part)
{
    return arena_format(arena, "%s%s%s", folder, *folder ? "/" : "", part);
}

void links_add(struct links *links, const struct input_file *archive, const char *name,
               const char *target)
{
    struct arena *arena = &links->arena;
    struct buffer plain = {0};
    char *rest = arena_string(arena, name);
    for (const char *part; (part = next_part(&rest));) {
        buffer_append(&plain, "/", plain.size > 0);
        buffer_append(&plain, part, strlen(part));
    }
    name = arena_string(arena, buffer_text(&plain));
    buffer_free(&plain);
    *map_slot_string(&links->targets, arena, name) = arena_string(arena, text_or(target, ""));
    struct input_file file = {.member = name};
    if (target && reading_wants(archive->reading, name) &&
        (file_is_meant(&file) || file_is_named_packed(&file)))
        *LIST_PUSH(arena, &links->wanted) = name;
}

/* Follows a path part by part, as the system would once the archive was unpacked. */
static bool leads_inside(const struct links *links, const char *name, struct arena *arena)
{
    char *rest = arena_string(arena, name);
    const char *at = "";
    int hops = 0;
    for (const char *part; (part = next_part(&rest));) {
        if (text_equal(part, "..")) {
            const char *slash = strrchr(at, '/');
            if (!*at)
                return false;
            at = slash ? arena_substring(arena, at, (size_t)(slash - at)) : "";
            continue;
        }
        const char *next = below(arena, at, part);
        const char *target = map_find_string(&links->targets, next);
        if (strlen(next) > PATH_MAX)
            return false;
        if (!target || !*target) {
            at = next;
            continue;
        }
        if (++hops > HOPS_MOST || strlen(target) > PATH_MAX)
            return false;
        /* tar takes the first slash off the names that it stores, but not off a target. */
        if (*target == '/')
            at = "";
        rest = arena_format(arena, "%s/%s", target, text_or(rest, ""));
    }
    return map_find_string(&links->targets, at) != NULL;
}

bool links_check(struct links *links, struct input_file *archive)
{
    LIST_EACH(name, &links->wanted) {
        struct arena_mark mark = arena_mark(&links->arena);
        if (!leads_inside(links, *name, &links->arena))
            return file_fail(archive, 0,
                             "%.200s is a link to a file that the archive lacks; make it with "
                             "tar -h, or cpio -L",
                             *name);
        arena_rewind(&links->arena, mark);
    }
    return true;
}
