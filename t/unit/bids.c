/* Choosing the nodes of a divided role, against trying every set of them. */
#include "match/gang/divided.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { ROUNDS = 20000, BIDS_MOST = 8 };

static bool meets(const struct bid *bids, uint32_t set, const struct bid_goal *goal)
{
    int64_t tasks = 0;
    int64_t units = 0;
    for (uint32_t i = 0; i < BIDS_MOST; i++) {
        tasks += set >> i & 1 ? bids[i].worth : 0;
        units += set >> i & 1 ? bids[i].units : 0;
    }
    uint32_t required = (1U << goal->required) - 1;
    return (set & required) == required && word_count(set) >= goal->min_nodes &&
           word_count(set) <= goal->max_nodes && tasks >= goal->worth && units >= goal->units;
}

static void a_choice_is_found_if_there_is_one(void **state)
{
    (void)state;
    struct random random = random_stream(14, 0);
    struct arena arena = {0};
    int found = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct bid given[BIDS_MOST] = {0};
        uint32_t count = (uint32_t)random_between(&random, 1, BIDS_MOST);
        bool pooled = random_chance(&random, 800);
        for (uint32_t i = 0; i < count; i++) {
            int64_t tasks = random_between(&random, 1, 9);
            given[i] =
                (struct bid){i, tasks, pooled * random_between(&random, 1, 11 - tasks), tasks};
        }
        struct bid_goal goal = {.required = (uint32_t)random_between(&random, 0, count / 3)};
        goal.min_nodes = random_between(&random, 1, 3);
        goal.max_nodes = goal.min_nodes + random_between(&random, 0, 2);
        goal.worth = random_between(&random, 1, 7 * goal.max_nodes);
        goal.units = pooled * random_between(&random, 1, 6 * goal.max_nodes);
        bool possible = false;
        for (uint32_t set = 0; set < 1U << count; set++)
            possible |= meets(given, set, &goal);

        struct bids bids = {arena_copy(&arena, given, sizeof given), count, 0};
        assert_int_equal(bids_choose(&bids, &goal, &arena), possible ? FIT_YES : FIT_NO);
        if (possible) {
            uint32_t set = 0;
            LIST_EACH(bid, &bids)
                set |= 1U << bid->position;
            assert_int_equal(word_count(set), bids.count);
            assert_true(meets(given, set, &goal));
        }
        found += possible;
        arena_reset(&arena);
    }
    assert_in_range(found, ROUNDS / 4, 3 * ROUNDS / 4);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_choice_is_found_if_there_is_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
