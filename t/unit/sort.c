/* The radix sort against qsort(), on keys that are spread, crowded and equal. */
#include "base/base.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct test_row {
    uint64_t keys[2];
    uint64_t place;
};

static uint64_t draw(void)
{
    static uint64_t drawn;
    return hash_number(++drawn);
}

static uint64_t draw_key(int shape)
{
    switch (shape) {
    case 0:
        return draw();
    case 1:
        return draw() % 3;
    case 2:
        return UINT64_MAX - draw() % 2000;
    case 3:
        return UINT64_C(1) << draw() % 64;
    default:
        return 7;
    }
}

static int row_order(const void *first, const void *second)
{
    const struct test_row *a = first;
    const struct test_row *b = second;
    for (int key = 0; key < 2; key++)
        if (a->keys[key] != b->keys[key])
            return NUMBER_ORDER(a->keys[key], b->keys[key]);
    return NUMBER_ORDER(a->place, b->place);
}

static void rows_are_sorted_whole(void **state)
{
    (void)state;
    enum { SHAPES = 5, ROWS_MOST = 6000 };
    static struct test_row rows[ROWS_MOST];
    static struct test_row expected[ROWS_MOST];
    for (int trial = 0; trial < 8 * SHAPES * SHAPES; trial++) {
        size_t count = draw() % (trial % 2 ? 40 : ROWS_MOST);
        for (size_t i = 0; i < count; i++)
            expected[i] = rows[i] =
                (struct test_row){{draw_key(trial % SHAPES), draw_key(trial / SHAPES % SHAPES)}, i};
        qsort(expected, count, sizeof *expected, row_order);
        sort_rows(rows, count, sizeof *rows, 2);
        for (size_t i = 0; i < count; i++)
            assert_memory_equal(rows[i].keys, expected[i].keys, sizeof rows->keys);
        qsort(rows, count, sizeof *rows, row_order);
        assert_memory_equal(rows, expected, count * sizeof *rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_sorted_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
