/* The index's own machinery: marks, summaries, and picks against a scan. */
#include "index/index.h"
#include "base/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { CHUNKS = 3, CHUNK_BYTES = 16, DEEPEST = 6 };

struct image {
    size_t sizes[CHUNKS];
    char bytes[CHUNKS][CHUNK_BYTES];
};

static void a_rollback_undoes_all_since_its_mark(void **state)
{
    (void)state;
    struct chunks *chunks = chunks_create((struct chunk_source){0});
    struct random random = random_stream(2, 0);
    struct image now = {0};
    struct image saved[DEEPEST] = {0};
    size_t depth = 0;
    for (int step = 0; step < 20000; step++) {
        int64_t choice = random_between(&random, 0, 5);
        size_t number = (size_t)random_between(&random, 0, CHUNKS - 1);
        if (choice == 0 && depth < DEEPEST) {
            saved[depth] = now;
            assert_int_equal(chunks_mark(chunks), depth++);
        } else if (choice <= 2 && depth > 0) {
            depth = (size_t)random_between(&random, 0, (int64_t)depth - 1);
            (choice == 1 ? chunks_keep : chunks_rollback)(chunks, depth);
            now = choice == 1 ? now : saved[depth];
        } else {
            size_t size = now.sizes[number] = (size_t)random_between(&random, 0, CHUNK_BYTES);
            char *data = chunks_write(chunks, CHUNK_TALLY, number, size);
            memset(now.bytes[number] + size, 0, CHUNK_BYTES - size);
            if (size)
                data[step % size] = now.bytes[number][step % size] = (char)step;
        }
        struct slice read = chunks_read(chunks, CHUNK_TALLY, number);
        assert_int_equal(read.size, now.sizes[number]);
        assert_memory_equal(read.data, now.bytes[number], read.size);
    }
    chunks_destroy(chunks);
}

enum { NODES = 300 };

static uint32_t pick_by_scan(struct view *view, const uint64_t *set, const int64_t *free,
                             int64_t wanted, enum match_policy policy)
{
    uint32_t best = NO_POSITION;
    BITMAP_EACH(position, set, NODES) {
        if (free[position] < wanted)
            continue;
        int64_t lead = best == NO_POSITION ? 0
                                           : (int64_t)view_load(view, position, NULL, 0) -
                                                 view_load(view, best, NULL, 0);
        if (best == NO_POSITION || policy == POLICY_HINODE || (policy == POLICY_PACK && lead > 0) ||
            (policy == POLICY_SPREAD && lead < 0))
            best = position;
    }
    return best;
}

static void summaries_never_hide_the_best_node(void **state)
{
    (void)state;
    static const enum match_policy policies[] = {POLICY_LONODE, POLICY_HINODE, POLICY_PACK,
                                                 POLICY_SPREAD};
    struct arena arena = {0};
    struct random random = random_stream(3, 0);
    struct nodes nodes = {0};
    int64_t free[NODES];
    for (uint32_t i = 0; i < NODES; i++) {
        struct node *node = LIST_PUSH(&arena, &nodes);
        *node = (struct node){.id = i + 1, .name = arena_format(&arena, "n%03u", i)};
        *amounts_slot(&node->capacity, &arena, RESOURCE_CPU) = free[i] =
            random_between(&random, 4, 40);
    }
    struct index *index = index_build(&nodes);
    for (int step = 0; step < 3000; step++) {
        struct demand_part part = {0, random_between(&random, 1, 6)};
        uint64_t set[NODES / 64 + 1] = {0};
        for (uint32_t position = 0; position < NODES; position++)
            if (random_chance(&random, step % 2 ? 1000 : 100))
                bitmap_set(set, position);
        enum match_policy policy = policies[random_between(&random, 0, 3)];
        struct view *view = view_open(index, &(struct window){.plane = PLANE_NOW}, &arena);
        uint32_t picked =
            view_pick(view, set, &(struct demand){.items = &part, .count = 1}, policy);
        assert_int_equal(picked, pick_by_scan(view, set, free, part.value, policy));
        if (picked == NO_POSITION)
            continue;
        struct hold hold = {.node = picked + 1, .count = 1};
        *amounts_slot(&hold.each, &arena, RESOURCE_CPU) = part.value;
        usage_count_holds(index, PLANE_NOW, &(struct holds){&hold, 1, 0}, 1);
        free[picked] -= part.value;
    }
    index_close(index);
    arena_free(&arena);
}

static void count_cores(struct index *index, uint32_t position, int64_t cores, int sign)
{
    struct amount amount = {RESOURCE_CPU, cores};
    struct hold hold = {.node = position + 1, .count = 1, .each = {&amount, 1, 0}};
    usage_count_holds(index, PLANE_NOW, &(struct holds){&hold, 1, 0}, sign);
}

/* A summary is updated in place, so a range that failed to narrow would show the history. */
static void summaries_depend_on_contents_alone(void **state)
{
    (void)state;
    enum { FEW = 5 };
    struct arena arena = {0};
    struct random random = random_stream(1, 0);
    struct nodes nodes = {0};
    int64_t held[FEW] = {0};
    for (uint32_t i = 0; i < FEW; i++) {
        struct node *node = LIST_PUSH(&arena, &nodes);
        *node = (struct node){.id = i + 1, .name = arena_format(&arena, "n%u", i)};
        *amounts_slot(&node->capacity, &arena, RESOURCE_CPU) = 4;
    }
    struct index *index = index_build(&nodes);
    for (int step = 0; step < 2000; step++) {
        uint32_t position = (uint32_t)random_between(&random, 0, FEW - 1);
        if (step >= FEW)
            count_cores(index, position, held[position], -1);
        else
            position = (uint32_t)step;
        held[position] = random_between(&random, 1, 4);
        count_cores(index, position, held[position], 1);

        struct index *fresh = index_build(&nodes);
        for (uint32_t i = 0; i < FEW && held[i] > 0; i++)
            count_cores(fresh, i, held[i], 1);
        struct slice got = chunks_read(index_chunks(index), CHUNK_SUMMARY, PLANE_NOW);
        struct slice wanted = chunks_read(index_chunks(fresh), CHUNK_SUMMARY, PLANE_NOW);
        assert_memory_equal(got.data, wanted.data, wanted.size);
        index_close(fresh);
    }
    index_close(index);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_depend_on_contents_alone),
        cmocka_unit_test(a_rollback_undoes_all_since_its_mark),
        cmocka_unit_test(summaries_never_hide_the_best_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
