/* The short cuts for wide gangs, each against the long way: holds counted in rows, the supply, its
 * sweep over time, and holds that are coded once. */
#include "base/random.h"
#include "index/index.h"
#include "model/schema.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NODES = 150, GROUPS = 12, LONGEST = 10, SEEDS = 30 };

struct floor {
    struct arena arena;
    struct random random;
    struct nodes nodes;
    struct group groups[GROUPS];
};

/* Runs of like holds on neighbouring nodes, with gaps and changes between them. */
static void make_group(struct floor *floor, struct group *group, uint64_t id)
{
    struct random *random = &floor->random;
    *group = (struct group){.id = id, .end = random_between(random, 1, LONGEST)};
    group->status = random_chance(random, 250) ? GROUP_RESERVED : GROUP_ALLOCATED;
    if (random_chance(random, 150))
        group->end = TIME_NEVER;
    struct hold hold = {.role = "main", .count = 1, .exclusive = random_chance(random, 100)};
    *amounts_slot(&hold.each, &floor->arena, RESOURCE_CPU) = random_between(random, 1, 3);
    hold.node = (uint32_t)random_between(random, 1, NODES);
    for (int64_t left = random_between(random, 1, 100); left-- && hold.node <= NODES; hold.node++) {
        if (random_chance(random, 30))
            hold.count = (uint32_t)random_between(random, 1, 3);
        if (!random_chance(random, 30))
            *LIST_PUSH(&floor->arena, &group->holds) = hold;
    }
}

static void open_floor(struct floor *floor, uint64_t seed)
{
    *floor = (struct floor){.random = random_stream(seed, 0)};
    for (uint32_t i = 0; i < NODES; i++) {
        struct node *node = LIST_PUSH(&floor->arena, &floor->nodes);
        *node = (struct node){.id = i + 1, .name = arena_format(&floor->arena, "n%03u", i)};
        *amounts_slot(&node->capacity, &floor->arena, RESOURCE_CPU) = i < 100 ? 8 : 12;
    }
    for (uint32_t i = 0; i < GROUPS; i++)
        make_group(floor, &floor->groups[i], i + 1);
}

/* Holds that do not share their amounts make no row. */
static struct group taken_apart(struct group group, struct arena *arena)
{
    group.holds.items =
        arena_copy(arena, group.holds.items, group.holds.count * sizeof(struct hold));
    LIST_EACH(hold, &group.holds)
        hold->each.items = arena_copy(arena, hold->each.items, sizeof *hold->each.items);
    return group;
}

static void assert_same_bytes(struct slice a, struct slice b)
{
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}

static void rows_leave_the_index_as_single_holds_do(void **state)
{
    (void)state;
    static const enum chunk_kind kinds[] = {CHUNK_SUMMARY, CHUNK_BLOCK, CHUNK_TIMELINE};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct floor floor;
        open_floor(&floor, seed);
        struct index *rows = index_build(&floor.nodes);
        struct index *singles = index_build(&floor.nodes);
        for (uint32_t step = 0; step < 2 * GROUPS; step++) {
            const struct group *group = &floor.groups[step * (step < GROUPS ? 1 : 5) % GROUPS];
            struct group apart = taken_apart(*group, &floor.arena);
            usage_count_group(rows, group, step < GROUPS ? 1 : -1);
            usage_count_group(singles, &apart, step < GROUPS ? 1 : -1);
            for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
                for (uint64_t number = 0; number < NODES; number++)
                    assert_same_bytes(chunks_read(index_chunks(rows), kinds[kind], number),
                                      chunks_read(index_chunks(singles), kinds[kind], number));
        }
        index_close(rows);
        index_close(singles);
        arena_free(&floor.arena);
    }
}

static int64_t count_by_view(struct index *index, const struct supply_query *supply,
                             struct arena *arena)
{
    struct window window = {PLANE_NOW, .planned = supply->time != TIME_NONE,
                            .start = number_max(supply->time, 0), .ignore_reservations = true};
    struct view *view = view_open(index, &window, arena);
    int64_t total = 0;
    BITMAP_EACH(position, supply->nodes, NODES)
        if (view_fits(view, position / BLOCK_NODES, bitmap_bit(position), supply->demand))
            total += view_room(view, position, supply->demand, supply->per_node);
    return total;
}

static void the_supply_is_what_a_view_shows_node_by_node(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct floor floor;
        open_floor(&floor, seed);
        struct random *random = &floor.random;
        struct index *index = index_build(&floor.nodes);
        for (uint32_t i = 0; i < GROUPS; i++) {
            usage_count_group(index, &floor.groups[i], 1);
            uint64_t nodes[NODES / 64 + 1] = {0};
            for (uint32_t position = 0; position < NODES; position++)
                if (random_chance(random, 900))
                    bitmap_set(nodes, position);
            struct demand_part part = {0, random_between(random, 1, 5)};
            struct demand demand = {&part, 1, .vacant = random_chance(random, 200)};
            struct supply_query supply = {PLANE_NOW, TIME_NONE, nodes, &demand,
                                          random_between(random, 1, 9)};
            int64_t wanted = random_between(random, 1, 400);
            int64_t first = TIME_NEVER;
            for (; supply.time <= LONGEST; supply.time++) {
                int64_t count = count_by_view(index, &supply, &floor.arena);
                assert_int_equal(supply_count(index, &supply, INT64_MAX), count);
                if (count >= wanted && supply.time >= 0)
                    first = number_min(first, supply.time);
            }
            struct window window = {PLANE_NOW, .duration = 1, .ignore_reservations = true};
            struct sweep *sweep =
                sweep_open(index, &window, TIME_NEVER, &supply, wanted, &floor.arena);
            assert_int_equal(sweep_first(sweep, 0), first);
        }
        index_close(index);
        arena_free(&floor.arena);
    }
}

static int64_t room_by_view(struct index *index, const struct window *window,
                            const struct supply_query *supply, uint64_t *with_room,
                            struct arena *arena)
{
    struct view *view = view_open(index, window, arena);
    int64_t total = 0;
    BITMAP_EACH(position, supply->nodes, NODES) {
        if (view_fits(view, position / BLOCK_NODES, bitmap_bit(position), supply->demand)) {
            total += view_room(view, position, supply->demand, supply->per_node);
            bitmap_set(with_room, position);
        }
    }
    return total;
}

/* Few demands, so that each finds its gaps as an earlier sweep has left them. */
static int check_a_sweep(struct floor *floor, struct index *index)
{
    struct random *random = &floor->random;
    uint64_t nodes[NODES / 64 + 1] = {0};
    for (uint32_t position = 0; position < NODES; position++)
        if (random_chance(random, 900))
            bitmap_set(nodes, position);
    struct demand_part part = {0, 3 * random_between(random, 1, 2)};
    struct demand demand = {&part, 1, .vacant = random_chance(random, 200)};
    struct supply_query supply = {.nodes = nodes, &demand, random_between(random, 1, 4)};
    int64_t wanted = random_between(random, 1, NODES * supply.per_node);
    struct window window = {PLANE_NOW, random_between(random, 0, 3), .planned = true};
    window.start = window.now + random_between(random, 0, 2);
    window.duration = random_between(random, 0, 5);
    window.ignore_reservations = random_chance(random, 200);
    int64_t latest = random_between(random, window.start, 2 * LONGEST);
    struct sweep *sweep = sweep_open(index, &window, latest, &supply, wanted, &floor->arena);
    int64_t found = sweep_first(sweep, window.start);
    int later_starts = 0;
    for (int64_t first = window.start; window.start <= latest; window.start++) {
        uint64_t with_room[COUNT_OF(nodes)] = {0};
        bool enough = room_by_view(index, &window, &supply, with_room, &floor->arena) >= wanted;
        assert_int_equal(found == window.start, enough);
        if (!enough)
            continue;
        bitmap_remove(with_room, sweep_nodes(sweep), COUNT_OF(nodes));
        assert_int_equal(bitmap_count_range(with_room, 0, NODES), 0);
        later_starts += found > first;
        first = TIME_NEVER;
        found = sweep_first(sweep, window.start + 1);
    }
    assert_int_equal(found, TIME_NEVER);
    return later_starts;
}

static void a_sweep_finds_each_start_with_room_as_groups_come_and_go(void **state)
{
    (void)state;
    int later_starts = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct floor floor;
        open_floor(&floor, seed);
        struct index *index = index_build(&floor.nodes);
        bool counted[GROUPS] = {0};
        for (struct group *group = floor.groups; group < floor.groups + GROUPS; group++)
            if (group->status == GROUP_RESERVED)
                group->start =
                    random_between(&floor.random, 0, number_min(group->end, LONGEST) - 1);
        for (uint32_t step = 0; step < 6 * GROUPS; step++) {
            int64_t i = random_between(&floor.random, 0, GROUPS - 1);
            size_t mark = chunks_mark(index_chunks(index));
            usage_count_group(index, &floor.groups[i], counted[i] ? -1 : 1);
            later_starts += check_a_sweep(&floor, index);
            bool kept = random_chance(&floor.random, counted[i] ? 300 : 800);
            (kept ? chunks_keep : chunks_rollback)(index_chunks(index), mark);
            counted[i] ^= kept;
            later_starts += check_a_sweep(&floor, index);
        }
        index_close(index);
        arena_free(&floor.arena);
    }
    assert_true(later_starts > 10 * SEEDS);
}

static void like_holds_are_coded_as_any_others(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct floor floor;
        open_floor(&floor, seed);
        const struct group *group = floor.groups;
        struct group apart = taken_apart(*group, &floor.arena);
        assert_int_equal(codec_hash(&schema_group, group), codec_hash(&schema_group, &apart));
        const struct group *copy = codec_copy(&schema_group, group, &floor.arena);
        assert_int_equal(copy->holds.count, group->holds.count);
        for (uint32_t i = 0; i < group->holds.count; i++)
            assert_int_equal(codec_hash(&schema_hold, &copy->holds.items[i]),
                             codec_hash(&schema_hold, &group->holds.items[i]));
        arena_free(&floor.arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_leave_the_index_as_single_holds_do),
        cmocka_unit_test(the_supply_is_what_a_view_shows_node_by_node),
        cmocka_unit_test(a_sweep_finds_each_start_with_room_as_groups_come_and_go),
        cmocka_unit_test(like_holds_are_coded_as_any_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
