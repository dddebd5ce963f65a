#include "index/attached.h"

#include "index/bytes.h"

struct node_users {
    const struct volume_users *items;
    uint32_t count;
};

struct attached_times {
    struct node_users users;
    struct spans spans;
    const struct span **span_of; /* by user; NULL for one that stays */
    int64_t now;
};

uint64_t attached_volume(const struct volume_mount *mount)
{
    if (!mount->volume || !mount->attaches)
        return 0;
    return hash_string(mount->volume, hash_string(mount->attaches, 0)) | 1;
}

static struct node_users users_on(struct index *index, uint32_t position)
{
    if (!index->limits_attachments)
        return (struct node_users){0};
    struct slice bytes = chunks_read(index->chunks, CHUNK_ATTACHED, position);
    return (struct node_users){bytes.data, (uint32_t)(bytes.size / sizeof(struct volume_users))};
}

bool attached_any(struct index *index, uint32_t position)
{
    return users_on(index, position).count > 0;
}

static int user_order(const struct volume_users *a, const struct volume_users *b)
{
    int order = NUMBER_ORDER(a->volume, b->volume);
    order = order ? order : NUMBER_ORDER(a->group, b->group);
    order = order ? order : NUMBER_ORDER(a->column, b->column);
    return order ? order : NUMBER_ORDER(a->kind, b->kind);
}

/* The first place that is not before `wanted`. */
static uint32_t place_of(struct node_users all, const struct volume_users *wanted)
{
    uint32_t low = 0;
    for (uint32_t high = all.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (user_order(&all.items[middle], wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void store_users(struct index *index, uint32_t position, struct volume_users users)
{
    struct node_users old = users_on(index, position);
    uint32_t at = place_of(old, &users);
    bool listed = at < old.count && user_order(&old.items[at], &users) == 0;
    uint32_t after = old.count - at - listed;
    users.count += listed ? old.items[at].count : 0;
    struct volume_users *items =
        chunks_write(index->chunks, CHUNK_ATTACHED, position, (old.count + 1) * sizeof users);
    bool stays = users.count != 0;
    memmove(items + at + stays, items + at + listed, after * sizeof users);
    if (stays)
        items[at] = users;
    chunks_write(index->chunks, CHUNK_ATTACHED, position, (at + stays + after) * sizeof users);
}

static bool is_in_plane(enum user_kind kind, enum plane plane)
{
    if (plane == PLANE_NOW)
        return kind != USER_RESERVED;
    return kind == USER_PERMANENT || (kind == USER_LASTING && plane == PLANE_LASTING);
}

static int64_t users_in(struct node_users all, uint64_t volume, enum plane plane)
{
    int64_t count = 0;
    for (uint32_t i = place_of(all, &(struct volume_users){.volume = volume});
         i < all.count && all.items[i].volume == volume; i++)
        count += is_in_plane(all.items[i].kind, plane) ? all.items[i].count : 0;
    return count;
}

static int64_t surplus_of(int64_t users)
{
    return number_max(users - 1, 0);
}

void attached_count(struct index *index, uint32_t position, struct volume_users users,
                    int64_t gains[PLANE_COUNT])
{
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
        gains[plane] = 0;
        if (!users.volume || !is_in_plane(users.kind, plane))
            continue;
        int64_t before = users_in(users_on(index, position), users.volume, plane);
        gains[plane] = surplus_of(before + users.count) - surplus_of(before);
    }
    store_users(index, position, users);
}

int64_t attached_users(struct index *index, uint32_t position, uint64_t volume)
{
    return users_in(users_on(index, position), volume, PLANE_NOW);
}

static int by_group(const void *group, const void *span)
{
    return NUMBER_ORDER(*(const uint64_t *)group, ((const struct span *)span)->group);
}

static const struct span *span_of(const struct spans *spans, const struct volume_users *users)
{
    bool is_member = users->kind == USER_TIMED || users->kind == USER_RESERVED;
    if (spans->count == 0 || (!is_member && !users->group))
        return NULL;
    const struct span *span =
        bsearch(&users->group, spans->items, spans->count, sizeof *span, by_group);
    return span && span->reserved == (users->kind == USER_RESERVED) ? span : NULL;
}

struct attached_times *attached_times(struct index *index, uint32_t position, int64_t now,
                                      struct arena *arena)
{
    struct node_users users = users_on(index, position);
    if (users.count == 0)
        return NULL;
    struct attached_times *times = ARENA_NEW(arena, struct attached_times, 1);
    *times = (struct attached_times){users, timeline_spans(index, position, now, arena),
                                     ARENA_NEW(arena, const struct span *, users.count), now};
    for (uint32_t i = 0; i < users.count; i++)
        times->span_of[i] = span_of(&times->spans, &users.items[i]);
    return times;
}

static int64_t end_of(const struct attached_times *times, uint32_t user)
{
    return times->span_of[user] ? times->span_of[user]->end : TIME_NEVER;
}

static bool is_there(const struct attached_times *times, uint32_t user, int64_t time, bool reserved)
{
    const struct span *span = times->span_of[user];
    if (times->users.items[user].kind != USER_RESERVED)
        return !span || time < span->end;
    return reserved && span && number_max(span->start, times->now) <= time && time < span->end;
}

void attached_correct(const struct attached_times *times, int64_t time, bool reserved,
                      int64_t *free)
{
    const struct node_users *all = &times->users;
    int64_t running = 0;
    int64_t charged = 0; /* by `free` as it comes, before the plane's surplus */
    int64_t there = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        const struct volume_users *users = &all->items[i];
        int64_t present = is_there(times, i, time, reserved) ? users->count : 0;
        int64_t change = users->count - present;
        if (users->volume) {
            running += users->kind == USER_RESERVED ? 0 : users->count;
            charged += users->kind <= USER_POD ? users->count : present;
            there += present;
            if (i + 1 < all->count && users[1].volume == users->volume)
                continue;
            change = charged - surplus_of(running) - (there > 0);
            running = charged = there = 0;
        }
        free[users->column] = number_add(free[users->column], change);
    }
}

/* A reservation that starts once the volume's users have gone may be counting on its attachment. */
bool attached_throughout(struct index *index, uint32_t position, uint64_t volume,
                         const struct window *window, struct arena *arena)
{
    if (window->plane != PLANE_NOW)
        return users_in(users_on(index, position), volume, window->plane) > 0;
    struct arena_mark mark = arena_mark(arena);
    const struct attached_times *times = attached_times(index, position, window->now, arena);
    bool attached = false;
    int64_t until = INT64_MIN;
    for (uint32_t i = 0; times && i < times->users.count; i++) {
        const struct volume_users *users = &times->users.items[i];
        if (users->volume != volume || users->count <= 0 ||
            !(window->planned ? is_there(times, i, window->start, !window->ignore_reservations)
                              : users->kind != USER_RESERVED))
            continue;
        attached = true;
        until = number_max(until, end_of(times, i));
    }
    for (uint32_t i = 0; attached && !window->ignore_reservations && i < times->spans.count; i++) {
        const struct span *span = &times->spans.items[i];
        int64_t start = number_max(span->start, window->now);
        attached = !span->reserved || start < until || start >= window_end(window);
    }
    arena_rewind(arena, mark);
    return attached;
}
