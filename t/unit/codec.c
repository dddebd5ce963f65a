/* The record encoding: pinned bytes, round trips of random values, and bytes that are no record. */
#include "base/hash.h"
#include "base/memory.h"
#include "model/group.h"
#include "model/schema.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const struct schema *const schemas[] = {
    &schema_node,   &schema_traits, &schema_pod,    &schema_fact,       &schema_drain,
    &schema_config, &schema_group,  &schema_ending, &schema_dependency, &schema_account,
};

static uint64_t draw(void)
{
    static uint64_t drawn;
    return hash_number(++drawn);
}

static void invent(const struct schema *schema, void *value, struct arena *arena, int depth);

static void invent_member(const struct codec_field *field, int type, void *member,
                          struct arena *arena, int depth)
{
    uint64_t number = draw() >> draw() % 64;
    if (type == CODEC_BOOL) {
        *(bool *)member = true;
    } else if (type == CODEC_ENUM || type == CODEC_U32) {
        *(uint32_t *)member =
            (uint32_t)(type == CODEC_ENUM ? number % field->choice_count : number);
    } else if (type == CODEC_U64 || type == CODEC_I64) {
        *(uint64_t *)member = draw() % 2 ? number : ~number;
    } else if (type == CODEC_TEXT) {
        *(char **)member = arena_format(arena, "%*s", (int)(number % 200), "");
    } else if (type == CODEC_STRUCT) {
        invent(field->schema, member, arena, depth + 1);
    } else if (type == CODEC_POINTER) {
        *(void **)member = arena_alloc(arena, 1, field->schema->size);
        invent(field->schema, *(void **)member, arena, depth + 1);
    } else if (type == CODEC_LIST) {
        size_t size = codec_item_size(field);
        struct codec_list list = {arena_alloc(arena, 3, size), (uint32_t)(number % 4), 0};
        for (uint32_t i = 0; i < list.count; i++)
            invent_member(field, field->item, list.items + i * size, arena, depth);
        memcpy(member, &list, sizeof list);
    }
}

static void invent(const struct schema *schema, void *value, struct arena *arena, int depth)
{
    for (uint32_t tag = 1; tag < schema->tag_end && depth < 7; tag++) {
        const struct codec_field *field = &schema->fields[tag];
        if (draw() % 3)
            invent_member(field, field->type, (char *)value + field->offset, arena, depth);
    }
}

static void check_same(const struct schema *schema, const char *a, const char *b);

static void check_same_member(const struct codec_field *field, int type, const void *a,
                              const void *b)
{
    if (type == CODEC_TEXT || type == CODEC_POINTER) {
        const char *left = *(const char *const *)a;
        const char *right = *(const char *const *)b;
        assert_int_equal(left == NULL, right == NULL);
        if (left && right && type == CODEC_TEXT)
            assert_string_equal(left, right);
        else if (left && right)
            check_same(field->schema, left, right);
    } else if (type == CODEC_STRUCT) {
        check_same(field->schema, a, b);
    } else if (type == CODEC_LIST) {
        struct codec_list lists[2];
        memcpy(&lists[0], a, sizeof *lists);
        memcpy(&lists[1], b, sizeof *lists);
        assert_int_equal(lists[0].count, lists[1].count);
        for (size_t i = 0, size = codec_item_size(field); i < lists[0].count; i++)
            check_same_member(field, field->item, lists[0].items + i * size,
                              lists[1].items + i * size);
    } else if (type != CODEC_RETIRED) {
        assert_memory_equal(a, b, type == CODEC_BOOL ? 1 : type <= CODEC_U32 ? 4 : 8);
    }
}

static void check_same(const struct schema *schema, const char *a, const char *b)
{
    for (uint32_t tag = 1; tag < schema->tag_end; tag++) {
        const struct codec_field *field = &schema->fields[tag];
        check_same_member(field, field->type, a + field->offset, b + field->offset);
    }
}

static void every_value_comes_back_and_no_part_of_one_does(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct buffer bytes = {0};
    for (size_t round = 0; round < 2000; round++) {
        const struct schema *schema = schemas[round % COUNT_OF(schemas)];
        char *value = arena_alloc(&arena, 1, schema->size);
        char *back = arena_alloc(&arena, 1, schema->size);
        invent(schema, value, &arena, 0);
        bytes.size = 0;
        codec_encode(schema, value, &bytes);
        assert_true(codec_decode(schema, buffer_slice(&bytes), &arena, back));
        check_same(schema, value, back);
        assert_int_equal(codec_hash(schema, back), hash_bytes(bytes.data, bytes.size, 0));
        struct slice cut = {bytes.data, draw() % bytes.size};
        assert_false(codec_decode(schema, cut, &arena, back));
        bytes.data[draw() % bytes.size] = (char)draw();
        if (codec_decode(schema, buffer_slice(&bytes), &arena, back))
            check_same(schema, back, codec_copy(schema, back, &arena));
        arena_reset(&arena);
    }
    buffer_free(&bytes);
    arena_free(&arena);
}

static void the_bytes_of_a_group_never_change(void **state)
{
    (void)state;
    struct amount cpu = {"cpu", 300};
    uint64_t word = 5;
    struct hold hold = {.node = 2, .role = "", .each = {&cpu, 1, 0}, .taken = {&word, 1, 0}};
    struct group group = {.id = 129,
                          .name = "a",
                          .status = GROUP_PENDING,
                          .request.priority = -2,
                          .holds = {&hold, 1, 0},
                          .queued = true};
    static const unsigned char pinned[] = {
        1,  0x81, 1,                                    /* id */
        2,  2,    'a',                                  /* name */
        3,  2,                                          /* status */
        4,  4,    3,   0,                               /* request */
        7,  1,    1,   2, 2,   1,                       /* holds: node, role */
        4,  1,    1,   4, 'c', 'p', 'u', 2, 0xd8, 4, 0, /* each */
        8,  1,    5,   0,                               /* taken */
        11, 1,    0,                                    /* queued */
    };
    struct buffer bytes = {0};
    codec_encode(&schema_group, &group, &bytes);
    assert_int_equal(bytes.size, sizeof pinned);
    assert_memory_equal(bytes.data, pinned, sizeof pinned);
    buffer_free(&bytes);
}

static void decoded_traits_have_their_hash(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct traits traits = {.namespace = "shop", .permanent = true};
    traits_seal(&traits);
    struct role role = {.traits = &traits};
    const struct role *copy = codec_copy(&schema_role, &role, &arena);
    assert_int_equal(copy->traits->hash, traits.hash);
    arena_free(&arena);
}

#define BYTES(text)                                                                                \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

static void what_is_no_encoding_is_refused(void **state)
{
    (void)state;
    static const struct slice refused[] = {
        BYTES("\0\0"),                                       /* bytes after the end */
        BYTES("\x7f\1\0"),                                   /* an unknown tag */
        BYTES("\3\1\1\1\0"),                                 /* tags out of order */
        BYTES("\3\3\0"),                                     /* no such status */
        BYTES("\x0b\2\0"),                                   /* no such truth */
        BYTES("\1\xff\xff\xff\xff\xff\xff\xff\xff\xff\2\0"), /* 65 bits */
        BYTES("\7\1\1\x80\x80\x80\x80\x10\0\0"),             /* a node of 33 bits */
        BYTES("\7\xff\xff\xff\xff\x0f\0"),                   /* more holds than bytes */
        BYTES("\2\x7fname\0"),                               /* a text past the end */
    };
    struct arena arena = {0};
    struct group group;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(codec_decode(&schema_group, refused[i], &arena, &group));
    arena_free(&arena);
}

static void nesting_is_bounded(void **state)
{
    (void)state;
    enum { TAG_CHILDREN = 15, DEEP = 100000 };
    struct arena arena = {0};
    char *bytes = ARENA_NEW(&arena, char, 2 * DEEP + 1);
    memset(bytes, TAG_CHILDREN, DEEP);
    struct request request;
    assert_true(
        codec_decode(&schema_request, (struct slice){bytes + DEEP - 100, 201}, &arena, &request));
    assert_false(
        codec_decode(&schema_request, (struct slice){bytes, 2 * DEEP + 1}, &arena, &request));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_value_comes_back_and_no_part_of_one_does),
        cmocka_unit_test(the_bytes_of_a_group_never_change),
        cmocka_unit_test(decoded_traits_have_their_hash),
        cmocka_unit_test(what_is_no_encoding_is_refused),
        cmocka_unit_test(nesting_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
