/* The census and its tally against plain arrays, and against the same counts in another order. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "match/common/common.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NODES = 40, BREEDS = 400, KEYS = 3, ITEMS = 2500 };

static const char *const spaces[] = {"shop", "lab", "unknown"};
static const char *const keys[] = {"app", "tier", "team"};
static const char *const values[] = {"a", "b", "c"};

static uint64_t seed;

static uint32_t below(size_t end)
{
    return (uint32_t)(hash_number(++seed) % end);
}

static void add_digest(void *context, enum chunk_kind kind, uint64_t number, struct slice bytes)
{
    if (bytes.data && (kind == CHUNK_TALLY || kind == CHUNK_TRAITS))
        *(uint64_t *)context += hash_bytes(bytes.data, bytes.size, number + kind);
}

/* 0 with no chunks. */
static uint64_t digest_of(struct chunks *chunks)
{
    uint64_t digest = 0;
    chunks_each_changed(chunks, add_digest, &digest);
    return digest;
}

static void assert_tally_is(struct chunks *chunks, int64_t counts[KEYS][ITEMS])
{
    struct arena arena = {0};
    struct chunks *rebuilt = chunks_create((struct chunk_source){0});
    for (uint32_t key = 0; key < KEYS; key++) {
        uint64_t size = 0;
        for (uint32_t item = 0; item < ITEMS; item++) {
            assert_int_equal(tally_count(chunks, key, item), counts[key][item]);
            tally_add(rebuilt, key, item, counts[key][item]);
            size += counts[key][item] != 0;
        }
        struct tally_entries entries = {0};
        tally_list(chunks, key, &entries, &arena);
        assert_int_equal(entries.count, size);
        assert_int_equal(tally_size(chunks, key), size);
        LIST_EACH(entry, &entries)
            assert_int_equal(entry->count, counts[key][entry->item]);
    }
    assert_int_equal(digest_of(chunks), digest_of(rebuilt));
    chunks_destroy(rebuilt);
    arena_free(&arena);
}

static void a_tally_is_the_same_however_it_grew_and_shrank(void **state)
{
    (void)state;
    static int64_t counts[KEYS][ITEMS];
    const uint32_t items[KEYS] = {45, 350, ITEMS};
    struct chunks *chunks = chunks_create((struct chunk_source){0});
    for (int round = 0; round < 8; round++) {
        for (int step = 0; step < 12000; step++) {
            uint32_t key = below(KEYS);
            uint32_t item = below(items[key]);
            bool adds = below(20) < (round % 2 ? 5U : 19U);
            int64_t change = adds ? 1 : -counts[key][item];
            counts[key][item] += change;
            tally_add(chunks, key, item, change);
        }
        assert_tally_is(chunks, counts);
    }
    for (uint32_t key = 0; key < KEYS; key++)
        for (uint32_t item = 0; item < ITEMS; item++)
            tally_add(chunks, key, item, -counts[key][item]);
    assert_int_equal(digest_of(chunks), 0);
    chunks_destroy(chunks);
}

/* The keys crowd into a few homes, beside some that are there already. */
static void a_batch_makes_the_chunks_that_single_additions_do(void **state)
{
    (void)state;
    struct chunks *single = chunks_create((struct chunk_source){0});
    struct chunks *batched = chunks_create((struct chunk_source){0});
    struct tally_batch *batch = tally_batch_begin();
    for (uint32_t number = 0; number < 300; number++) {
        uint64_t key = hash_number(number) << 12 | below(5) * 1000;
        uint32_t items = number % 50 == 1 ? 2 * ITEMS : 1 + below(70);
        for (uint32_t step = 0; step < items; step++) {
            uint64_t item = number % 2 ? below(items) : hash_number(below(items));
            int64_t count = (int64_t)below(4) - 1;
            tally_add(single, key, item, count);
            if (number % 7 == 0)
                tally_add(batched, key, item, count);
            else
                tally_batch_add(batch, key, item, count);
        }
    }
    tally_batch_end(batch, batched);
    assert_int_equal(digest_of(batched), digest_of(single));
    chunks_destroy(single);
    chunks_destroy(batched);
}

static struct selector random_selector(struct arena *arena)
{
    struct selector selector = {0};
    for (uint32_t count = below(3); count > 0; count--) {
        struct requirement *requirement = LIST_PUSH(arena, &selector);
        requirement->key = keys[below(COUNT_OF(keys))];
        requirement->relation = below(2) ? RELATION_IN : (enum relation)below(RELATION_GREATER);
        for (uint32_t listed = 1 + below(2); listed > 0; listed--)
            *LIST_PUSH(arena, &requirement->values) = values[below(COUNT_OF(values))];
    }
    return selector;
}

static struct peer_term random_term(struct arena *arena)
{
    struct peer_term term = {"zone", below(20) == 0, .selector = random_selector(arena)};
    for (uint32_t count = below(3); count > 0; count--)
        *LIST_PUSH(arena, &term.namespaces) = spaces[below(COUNT_OF(spaces))];
    if (below(3) == 0) {
        struct selector selector = random_selector(arena);
        term.namespace_selector = arena_copy(arena, &selector, sizeof selector);
    }
    return term;
}

static struct traits random_traits(struct arena *arena, uint32_t number)
{
    struct traits traits = {.namespace = spaces[below(COUNT_OF(spaces))]};
    traits.permanent = below(4) == 0;
    traits.terminating = below(4) == 0;
    labels_set(&traits.labels, arena, "name", arena_format(arena, "%u", number));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (below(3))
            labels_set(&traits.labels, arena, keys[i], values[below(COUNT_OF(values))]);
    if (below(4) == 0)
        *LIST_PUSH(arena, &traits.repels) = random_term(arena);
    if (below(4) == 0)
        *LIST_PUSH(arena, &traits.ports) = (struct port){80 + below(3), "TCP", NULL};
    if (below(4) == 0)
        *LIST_PUSH(arena, &traits.sole_claims) = values[below(COUNT_OF(values))];
    traits_seal(&traits);
    return traits;
}

struct town {
    struct arena arena;
    struct index *index;
    struct traits breeds[BREEDS];
    uint32_t homes[BREEDS];
};

static struct index *empty_index(struct arena *arena)
{
    struct nodes nodes = {0};
    for (uint32_t id = 1; id <= NODES; id++)
        *LIST_PUSH(arena, &nodes) = (struct node){.id = id, .name = arena_format(arena, "n%u", id)};
    struct index *index = index_build(&nodes);
    struct labels labels = {0};
    index_add_namespace(index, "lab", &labels);
    labels_set(&labels, arena, "team", "a");
    index_add_namespace(index, "shop", &labels);
    return index;
}

static int town_build(void **state)
{
    static struct town town;
    town.index = empty_index(&town.arena);
    for (uint32_t i = 0; i < BREEDS; i++) {
        town.breeds[i] = random_traits(&town.arena, i);
        town.homes[i] = below(NODES);
        census_count(town.index, &town.breeds[i], town.homes[i], 2);
    }
    *state = &town;
    return 0;
}

static int town_free(void **state)
{
    struct town *town = *state;
    index_close(town->index);
    arena_free(&town->arena);
    return 0;
}

static void the_census_does_not_depend_on_the_order_of_counting(void **state)
{
    struct town *town = *state;
    struct index *other = empty_index(&town->arena);
    for (uint32_t i = BREEDS; i-- > 0;) {
        struct traits visitor = random_traits(&town->arena, BREEDS + i);
        census_count(other, &visitor, 0, 1);
        census_count(other, &town->breeds[i], town->homes[i], 3);
        census_count(other, &visitor, 0, -1);
        census_count(other, &town->breeds[i], town->homes[i], -1);
    }
    assert_int_equal(digest_of(index_chunks(other)), digest_of(index_chunks(town->index)));
    for (uint32_t i = 0; i < BREEDS; i++)
        census_count(other, &town->breeds[i], town->homes[i], -2);
    assert_int_equal(digest_of(index_chunks(other)), 0);
    index_close(other);
}

static const struct breed *find_breed(const struct breeds *breeds, uint64_t hash)
{
    LIST_EACH(breed, breeds)
        if (breed->hash == hash)
            return breed;
    return NULL;
}

static void a_term_selects_what_a_scan_would(void **state)
{
    struct town *town = *state;
    struct census_query inquiry = {town->index, &town->arena, NULL};
    for (int trial = 0; trial < 100; trial++) {
        struct peer_term term = random_term(&town->arena);
        struct breeds breeds = census_select(&inquiry, &term);
        uint32_t matching = 0;
        for (const struct traits *traits = town->breeds; traits < town->breeds + BREEDS; traits++) {
            const struct breed *breed = find_breed(&breeds, traits->hash);
            assert_int_equal(breed != NULL, census_term_matches(&inquiry, &term, traits));
            assert_true(!breed || (breed->permanent == traits->permanent &&
                                   breed->terminating == traits->terminating));
            matching += breed != NULL;
        }
        assert_int_equal(breeds.count, matching);
    }
}

static bool bars(const struct census_query *inquiry, const struct traits *rival,
                 const struct traits *own)
{
    return (rival->repels.count && census_term_matches(inquiry, rival->repels.items, own)) ||
           (rival->ports.count && own->ports.count &&
            rival->ports.items->number == own->ports.items->number) ||
           (rival->sole_claims.count && own->sole_claims.count &&
            text_equal(rival->namespace, own->namespace) &&
            text_equal(*rival->sole_claims.items, *own->sole_claims.items));
}

static void no_rival_is_missed(void **state)
{
    struct town *town = *state;
    struct census_query inquiry = {town->index, &town->arena, NULL};
    for (uint32_t trial = 0; trial < 100; trial++) {
        struct traits own = random_traits(&town->arena, trial);
        struct traits_list rivals = census_rivals(&inquiry, &own);
        uint32_t found = 0;
        uint32_t expected = 0;
        LIST_EACH(rival, &rivals)
            found += bars(&inquiry, *rival, &own);
        for (uint32_t i = 0; i < BREEDS; i++)
            expected += bars(&inquiry, &town->breeds[i], &own);
        assert_int_equal(found, expected);
    }
}

static void an_undescribed_namespace_is_unchecked_only_if_its_labels_matter(void **state)
{
    struct town *town = *state;
    struct strings unchecked = {0};
    struct census_query inquiry = {town->index, &town->arena, &unchecked};
    struct selector selector = {0};
    struct peer_term term = {.namespace_selector = &selector};
    assert_int_equal(census_select(&inquiry, &term).count, BREEDS);
    assert_int_equal(unchecked.count, 0);

    *LIST_PUSH(&town->arena, &selector) =
        (struct requirement){.key = "team", .relation = RELATION_EXISTS};
    census_select(&inquiry, &term);
    assert_int_equal(unchecked.count, 1);
    assert_string_equal(unchecked.items[0], "namespace unknown: labels not known");
}

enum { CROWDS = 6, MARKS = 4 };

/* Who is where, as a rollback must find it again. */
struct homes {
    uint32_t of[BREEDS];
    size_t mark;
};

static void count_pod(struct index *index, struct traits *traits, uint32_t home, int sign)
{
    struct pod pod = {.node = index_site(index, home)->id, .traits = traits};
    uint64_t before = crowds_state(index);
    usage_count_pod(index, &pod, sign);
    if (below(40))
        crowds_note(index, before, &pod, sign);
}

static void assert_crowd_is(struct town *town, struct index *index, const int32_t *counts,
                            const struct peer_term *term, const struct homes *homes)
{
    struct census_query inquiry = {index, &town->arena, NULL};
    int32_t expected[NODES] = {0};
    for (uint32_t i = 0; i < BREEDS; i++)
        expected[homes->of[i]] +=
            !town->breeds[i].terminating && census_term_matches(&inquiry, term, &town->breeds[i]);
    assert_non_null(counts);
    assert_memory_equal(counts, expected, sizeof expected);
}

static void a_crowd_follows_moves_told_untold_and_undone(void **state)
{
    struct town *town = *state;
    struct index *index = empty_index(&town->arena);
    struct spread spreads[CROWDS];
    struct homes homes[MARKS + 1];
    uint32_t depth = 0;
    uint32_t watched = 0;
    for (uint32_t i = 0; i < BREEDS; i++)
        count_pod(index, &town->breeds[i], homes[0].of[i] = below(NODES), 1);
    for (int step = 0; step < 3000; step++) {
        uint32_t choice = below(10);
        if (step % (3000 / CROWDS) == 0) {
            spreads[watched] = (struct spread){.term = random_term(&town->arena)};
            crowds_watch(index, watched, &spreads[watched]);
            watched++;
        } else if (choice == 0 && depth < MARKS) {
            homes[depth + 1] = homes[depth];
            homes[++depth].mark = chunks_mark(index_chunks(index));
        } else if (choice == 1 && depth > 0) {
            chunks_rollback(index_chunks(index), homes[depth--].mark);
        } else if (choice < 5) {
            uint32_t key = below(watched);
            assert_crowd_is(town, index, crowds_find(index, key, &town->arena), &spreads[key].term,
                            &homes[depth]);
        } else {
            uint32_t i = below(BREEDS);
            count_pod(index, &town->breeds[i], homes[depth].of[i], -1);
            count_pod(index, &town->breeds[i], homes[depth].of[i] = below(NODES), 1);
        }
    }
    assert_null(crowds_find(index, CROWDS, &town->arena));
    index_close(index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tally_is_the_same_however_it_grew_and_shrank),
        cmocka_unit_test(a_batch_makes_the_chunks_that_single_additions_do),
        cmocka_unit_test(the_census_does_not_depend_on_the_order_of_counting),
        cmocka_unit_test(a_term_selects_what_a_scan_would),
        cmocka_unit_test(no_rival_is_missed),
        cmocka_unit_test(an_undescribed_namespace_is_unchecked_only_if_its_labels_matter),
        cmocka_unit_test(a_crowd_follows_moves_told_untold_and_undone),
    };
    return cmocka_run_group_tests(tests, town_build, town_free);
}
