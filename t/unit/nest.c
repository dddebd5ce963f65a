/* The placement of jobspecs, against the rule played out on a tree with a vertex for each core. */
#include "match/nest/nest.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "format/flux/flux.h"
#include "index/index.h"
#include "model/shape.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum { CLUSTERS = 150, STEPS = 40, MOST_VERTICES = 1600, POOL_SIZE = 4, ROOT = 0 };

/* In depth-first order, so that [itself, end) is all that lies at or below it. */
struct vertex {
    const char *type;
    int id;
    int parent;
    int end;
    int site; /* the node or domain that it is, or lies in */
    int size;
    bool drained;
};

/* By vertex: the job that holds it, or 0; and whether the new job's R shows it. */
struct ledger {
    unsigned char holder[MOST_VERTICES];
    bool granted[MOST_VERTICES];
};

struct world {
    uint64_t seed;
    struct arena arena;
    struct vertex tree[MOST_VERTICES];
    int vertices;
    bool sockets;
    enum match_policy policy;
    struct ledger ledger;
    unsigned char job;
    bool least;

    struct snapshot snapshot;
    struct index *index;
    struct holds holds[STEPS + 1];
};

static int draw(struct world *world, int low, int high)
{
    return low + (int)(hash_number(++world->seed) % (uint64_t)(high - low + 1));
}

static bool is(const struct world *world, int vertex, const char *type)
{
    return text_equal(world->tree[vertex].type, type);
}

/* Random clusters */

static int add_vertex(struct world *world, const char *type, int id, int parent, bool site)
{
    int vertex = world->vertices++;
    assert_true(vertex < MOST_VERTICES);
    world->tree[vertex] = (struct vertex){
        .type = type,
        .id = id,
        .parent = parent,
        .site = site ? vertex : world->tree[parent].site,
        .size = text_equal(type, "memory") || text_equal(type, "ssd") ? POOL_SIZE : 1,
    };
    for (int above = vertex; above >= 0; above = world->tree[above].parent)
        world->tree[above].end = vertex + 1;
    return vertex;
}

static void add_units(struct world *world, const char *type, int count, int parent, int *next_id)
{
    for (int i = 0; i < count; i++) {
        *next_id += draw(world, 1, 8) == 1 ? 2 : 1;
        add_vertex(world, type, *next_id, parent, false);
    }
}

static void add_node(struct world *world, int rack, int rank)
{
    int node = add_vertex(world, "node", rank, rack, true);
    int ids[3] = {0};
    int groups = world->sockets ? draw(world, 1, 3) : 1;
    world->tree[node].drained = rank && draw(world, 1, 10) == 1;
    for (int i = 0; i < groups; i++) {
        int parent = world->sockets ? add_vertex(world, "socket", i, node, false) : node;
        /* Now and then a node's bits fill more than one word. */
        add_units(world, "core", draw(world, 1, 12) == 1 ? 70 : draw(world, 1, 8), parent, &ids[0]);
        add_units(world, "gpu", draw(world, 0, 2), parent, &ids[1]);
        add_units(world, "memory", draw(world, 1, 4), parent, &ids[2]);
    }
}

static void grow_tree(struct world *world)
{
    int rank = 0;
    world->sockets = draw(world, 0, 1);
    add_vertex(world, "cluster", 0, -1, true);
    for (int i = 0, racks = draw(world, 1, 3); i < racks; i++) {
        int rack = add_vertex(world, "rack", i, ROOT, true);
        add_units(world, "ssd", draw(world, 0, 4), rack, &(int){0});
        for (int nodes = draw(world, 1, 4); nodes > 0; nodes--)
            add_node(world, rack, rank++);
    }
}

/* Each vertex is named by its index, which leads from a hold back to the tree. */
static void load_tree(struct world *world)
{
    json_t *vertices = json_array();
    json_t *edges = json_array();
    for (int i = 0; i < world->vertices; i++) {
        const struct vertex *vertex = &world->tree[i];
        json_array_append_new(vertices,
                              json_pack("{si s{ss so si si si}}", "id", i, "metadata", "type",
                                        vertex->type, "name", json_sprintf("v%d", i), "id",
                                        vertex->id, "rank", vertex->id, "size", vertex->size));
        if (i != ROOT)
            json_array_append_new(edges,
                                  json_pack("{si si}", "source", vertex->parent, "target", i));
    }
    struct document document = {
        .value = tree_of_json(&world->snapshot.arena,
                              json_pack("{s{so so}}", "graph", "nodes", vertices, "edges", edges)),
        .file = "graph",
    };
    void *reader = flux_cluster_create(&world->snapshot);
    struct error error;
    assert_true(flux_cluster_add(reader, &document, &error));
    flux_cluster_destroy(reader);
    LIST_EACH(node, &world->snapshot.nodes)
        node->id = (uint32_t)strtol(strrchr(node->name, 'v') + 1, NULL, 10) + 1;
    world->index = index_build(&world->snapshot.nodes);

    uint64_t drained = 0;
    for (int i = 0; i < world->vertices; i++)
        if (world->tree[i].drained)
            drained |= bitmap_bit(index_position(world->index, (uint32_t)i + 1));
    index_change_node_set(world->index, SET_DRAINED, &drained);
}

/* Random jobspecs */

static struct shapes *add_shape(struct world *world, struct shapes *shapes, const char *type,
                                int most)
{
    struct shape *shape = LIST_PUSH(&world->arena, shapes);
    struct count_range *count = &shape->count;
    shape->type = type;
    shape->label = text_equal(type, "slot") ? "task" : NULL;
    *count = (struct count_range){.min = draw(world, 1, draw(world, 1, most)), .operand = 1};
    count->max = count->min;
    if (draw(world, 1, 6) == 1) {
        count->max = draw(world, 0, 3) ? count->min + draw(world, 1, 9) : INT64_MAX;
        count->series =
            (enum series)draw(world, SERIES_ADD, count->min > 1 ? SERIES_POWER : SERIES_MULTIPLY);
        count->operand = draw(world, count->series == SERIES_ADD ? 1 : 2, 3);
    }
    if (!shape->label && draw(world, 1, 7) == 1)
        shape->exclusive = draw(world, 0, 2) ? EXCLUSIVE_YES : EXCLUSIVE_NO;
    return &shape->with;
}

/* A run of adjacent levels, with a slot above one of them. */
static struct shapes draw_shapes(struct world *world)
{
    enum { RACK, NODE, SOCKET, UNITS };
    static const char *const types[] = {"rack", "node", "socket"};
    struct shapes top = {0};
    struct shapes *shapes = &top;
    int first = draw(world, RACK, UNITS);
    int slot = draw(world, first, UNITS);
    for (int level = first; level <= UNITS; level++) {
        if (level == slot)
            shapes = add_shape(world, shapes, "slot", level == first ? 6 : 3);
        if (level == NODE && (level == slot || first == RACK) && draw(world, 1, 4) == 1)
            add_shape(world, shapes, "ssd", 6);
        if (level < SOCKET || (level == SOCKET && world->sockets))
            shapes = add_shape(world, shapes, types[level], 2);
    }
    add_shape(world, shapes, "core", draw(world, 1, 20) == 1 ? 70 : 4);
    if (draw(world, 1, 4) == 1)
        add_shape(world, shapes, "gpu", 2);
    if (draw(world, 1, 3) == 1)
        add_shape(world, shapes, "memory", 9);
    return top;
}

/* The rule */

static int best_count(const struct world *world, const struct count_range *range, int available)
{
    int best = 0;
    for (int64_t count = range->min; count <= available && count <= range->max;) {
        int64_t base = count;
        best = (int)count;
        if (world->least)
            break;
        if (range->series == SERIES_POWER)
            for (int i = 1; i < range->operand; i++)
                count *= base;
        else
            count = range->series == SERIES_ADD ? count + range->operand : count * range->operand;
    }
    return best;
}

static int in_order(const struct world *world, int passed)
{
    return policy_descends(world->policy) ? world->vertices - 1 - passed : passed;
}

static bool nothing_held(const struct world *world, int vertex, int but_by)
{
    for (int i = vertex; i < world->tree[vertex].end; i++)
        if (world->ledger.holder[i] && world->ledger.holder[i] != but_by)
            return false;
    return true;
}

static bool is_available(const struct world *world, int vertex)
{
    int site = world->tree[vertex].site;
    if (policy_takes_whole_nodes(world->policy) && is(world, site, "node") &&
        !nothing_held(world, site, world->job))
        return false;
    return !world->ledger.holder[vertex] && !world->tree[site].drained;
}

static void hold(struct world *world, int vertex, bool grant)
{
    for (int i = vertex; i < world->tree[vertex].end; i++) {
        world->ledger.holder[i] = world->job;
        world->ledger.granted[i] |= grant && !world->tree[world->tree[i].site].drained;
    }
}

static bool match(struct world *world, const struct shape *shape, int parent, bool in_slot);

/* Leaves the ledger half changed when it fails. */
static bool claim(struct world *world, const struct shape *shape, int vertex, bool in_slot)
{
    bool unit = !shape->with.count;
    bool held =
        unit || shape->exclusive == EXCLUSIVE_YES || (in_slot && shape->exclusive != EXCLUSIVE_NO);
    if (!is_available(world, vertex) || (held && !nothing_held(world, vertex, 0)))
        return false;
    LIST_EACH(inner, &shape->with)
        if (!match(world, inner, vertex, in_slot))
            return false;
    if (held)
        hold(world, vertex, unit || shape->exclusive == EXCLUSIVE_YES);
    return true;
}

/* The vertices that qualify, each judged alone. A negative parent is the top level. */
struct choices {
    int vertices[MOST_VERTICES];
    int count;
    int size;
};

static struct choices qualifying(struct world *world, const struct shape *shape, int parent,
                                 bool in_slot)
{
    struct choices choices = {.size = 1};
    struct ledger before = world->ledger;
    for (int passed = 0; passed < world->vertices; passed++) {
        int vertex = in_order(world, passed);
        if (!is(world, vertex, shape->type) ||
            (parent >= 0 && world->tree[vertex].parent != parent))
            continue;
        if (claim(world, shape, vertex, in_slot))
            choices.vertices[choices.count++] = vertex;
        choices.size = world->tree[vertex].size;
        world->ledger = before;
    }
    return choices;
}

/* How many vertices one request of the shape takes of the choices, or 0. */
static int share_of(const struct world *world, const struct shape *shape,
                    const struct choices *choices)
{
    int count = best_count(world, &shape->count, choices->count * choices->size);
    return (count + choices->size - 1) / choices->size;
}

static int slots_offered(struct world *world, const struct shape *slot, int parent)
{
    int slots = MOST_VERTICES;
    LIST_EACH(member, &slot->with) {
        struct choices choices = qualifying(world, member, parent, true);
        int share = share_of(world, member, &choices);
        slots = !share ? 0 : choices.count / share < slots ? choices.count / share : slots;
    }
    return slots;
}

static bool take_shares(struct world *world, const struct shape *shape, int parent, bool in_slot,
                        int shares)
{
    struct choices choices = qualifying(world, shape, parent, in_slot);
    int share = share_of(world, shape, &choices);
    for (int i = 0; i < share * shares; i++)
        assert_true(claim(world, shape, choices.vertices[i], in_slot));
    return share > 0;
}

static bool match(struct world *world, const struct shape *shape, int parent, bool in_slot)
{
    if (!shape_is(shape, "slot"))
        return take_shares(world, shape, parent, in_slot, 1);
    int offers[MOST_VERTICES] = {0};
    int total = 0;
    for (int i = 0; i < world->vertices; i++)
        if (parent < 0 ? world->tree[i].end > i + 1 : i == parent)
            total += offers[i] = slots_offered(world, shape, i);
    int count = best_count(world, &shape->count, total);
    for (int passed = 0, left = count; left > 0; passed++) {
        int vertex = in_order(world, passed);
        int slots = offers[vertex] < left ? offers[vertex] : left;
        for (uint32_t i = 0; slots && i < shape->with.count; i++)
            take_shares(world, &shape->with.items[i], vertex, true, slots);
        left -= slots;
    }
    return count > 0;
}

static bool place_by_rule(struct world *world, const struct shape *shape)
{
    memset(world->ledger.granted, 0, sizeof world->ledger.granted);
    struct ledger before = world->ledger;
    for (int least = 0; least < 2; least++) {
        world->least = least;
        if (!match(world, shape, -1, false)) {
            world->ledger = before;
            continue;
        }
        for (int i = 0; policy_takes_whole_nodes(world->policy) && i < world->vertices; i++)
            if (world->ledger.holder[i] == world->job && is(world, world->tree[i].site, "node") &&
                world->ledger.granted[i])
                hold(world, world->tree[i].site, true);
        return true;
    }
    return false;
}

/* The comparison */

static uint32_t bit_of(const struct world *world, const struct layout *layout, int vertex)
{
    uint32_t id = (uint32_t)world->tree[vertex].id;
    LIST_EACH(run, &layout->runs)
        if (is(world, vertex, run->type) && id >= run->first_id && id < run->first_id + run->count)
            return run->first_bit + id - run->first_id;
    return is(world, vertex, "socket") ? layout->parts.items[id + 1].first_bit : 0;
}

static void expect_same_holds(struct world *world, const struct holds *holds)
{
    for (int i = 0; i < world->vertices; i++) {
        uint32_t id = (uint32_t)world->tree[i].site + 1;
        uint32_t bit =
            bit_of(world, index_layout(world->index, index_position(world->index, id)), i);
        int taken = 0;
        int granted = 0;
        LIST_EACH(hold, holds) {
            if (hold->node != id)
                continue;
            taken += bitmap_test(hold->taken.items, bit);
            granted += bitmap_test(hold->granted.items, bit);
            assert_int_equal(hold->exclusive, world->ledger.holder[id - 1] == world->job);
        }
        assert_int_equal(taken, world->ledger.holder[i] == world->job);
        assert_int_equal(granted, world->ledger.granted[i]);
    }
}

static void expect_needs_met(struct nest *nest, struct view *view)
{
    struct needs needs = nest_needs(nest);
    LIST_EACH(need, &needs) {
        uint64_t nodes = view_fits(view, 0, need->nodes[0], &need->demand);
        int64_t room = 0;
        BITMAP_EACH(position, &nodes, BLOCK_NODES)
            room += view_room(view, position, &need->demand, need->per_node);
        assert_true(room >= need->count);
    }
}

static bool submit(struct world *world)
{
    struct request request = {.shapes = draw_shapes(world)};
    struct scope scope = {.index = world->index, .arena = &world->arena, .policy = world->policy};
    struct nest *nest = nest_prepare(&scope, &request, &(struct strings){0}, &(struct error){0});
    struct view *view =
        view_open(world->index, &(struct window){.plane = PLANE_NOW}, &world->arena);
    struct holds *holds = &world->holds[world->job];
    bool fits = place_by_rule(world, request.shapes.items);
    assert_int_equal(nest_place(nest, view, false, holds), fits ? FIT_YES : FIT_NO);
    if (!fits) {
        struct refusal refusal = nest_explain(nest, view);
        assert_true(refusal.reasons.count > 0);
        return false;
    }
    expect_same_holds(world, holds);
    expect_needs_met(nest, view);
    usage_count_holds(world->index, PLANE_NOW, holds, 1);
    return true;
}

static void cancel(struct world *world, int job)
{
    usage_count_holds(world->index, PLANE_NOW, &world->holds[job], -1);
    world->holds[job].count = 0;
    for (int i = 0; i < world->vertices; i++)
        if (world->ledger.holder[i] == job)
            world->ledger.holder[i] = 0;
}

static void jobspecs_are_placed_as_on_a_tree_of_vertices(void **state)
{
    (void)state;
    int placed = 0;
    for (uint64_t seed = 1; seed <= CLUSTERS; seed++) {
        struct world *world = memory_zeroed(1, sizeof *world);
        world->seed = seed << 32;
        grow_tree(world);
        load_tree(world);
        for (world->job = 1; world->job <= STEPS; world->job++) {
            world->policy = (enum match_policy)draw(world, POLICY_LONODE,
                                                    seed % 2 ? POLICY_HINODE : POLICY_HINODEX);
            placed += submit(world);
            for (int i = 0; i < 2; i++)
                cancel(world, draw(world, world->job > 6 ? world->job - 6 : 1, world->job));
            cancel(world, draw(world, 1, world->job));
        }
        index_close(world->index);
        arena_free(&world->snapshot.arena);
        arena_free(&world->arena);
        free(world);
    }
    /* Both answers must be common for the comparison to mean much. */
    assert_in_range(placed, CLUSTERS * STEPS / 4, CLUSTERS * STEPS * 3 / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobspecs_are_placed_as_on_a_tree_of_vertices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
