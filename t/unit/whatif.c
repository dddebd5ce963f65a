/* What-ifs against counting cores by hand: nested, undone or kept. */
#include "world.h"

enum { SEEDS = 150, DEPTH = 3, MOST_NODES = WORLD_NODES + DEPTH };

/* The cluster as a what-if should make it look. A node's id is its number plus 1. */
struct sketch {
    uint32_t nodes;
    int64_t free[MOST_NODES];
    bool removed[MOST_NODES];
    bool lifted[WORLD_GROUPS];
    bool pod_lifted;
    bool must_undo;
};

static const struct workload_ref workload = {"shop", "Deployment", "web", NULL};

static void assert_looks_like(struct world *world, struct session *session,
                              const struct sketch *sketch)
{
    for (int64_t cores = 1; cores <= 3; cores++) {
        int64_t copies = 0;
        for (uint32_t i = 0; i < sketch->nodes; i++)
            copies += sketch->removed[i] ? 0 : sketch->free[i] / cores;
        struct answer answer =
            admit_check(session, world_request(world, 1, cores), (struct admit_terms){0},
                        &(struct check_options){.copies = true});
        assert_int_equal(answer.copies, copies);
        assert_int_equal(answer.status == STATUS_FITS, copies > 0);
    }
}

static void lift_a_group(struct world *world, struct whatif *whatif, struct sketch *sketch)
{
    int64_t number = random_between(&world->random, 0, world->count - 1);
    const struct group *group = world->groups[number];
    if (sketch->lifted[number])
        return;
    sketch->lifted[number] = true;
    whatif_lift_group(whatif, group);
    LIST_EACH(hold, &group->holds)
        sketch->free[hold->node - 1] += hold->count * member_cores(&group->request);
}

static void lift_the_pod(struct world *world, struct whatif *whatif, struct sketch *sketch)
{
    bool there = !world->flux && !sketch->pod_lifted;
    assert_int_equal(whatif_lift_pods(whatif, &workload), there ? 1 : -1);
    sketch->free[0] += there;
    sketch->pod_lifted = true;
}

static void add_a_node(struct whatif *whatif, struct sketch *sketch, int64_t cores)
{
    struct session *session = whatif->session;
    struct node node = *ledger_node(session->ledger, 1);
    node.id = 0;
    node.rank = sketch->nodes;
    node.name = arena_format(session->scratch, "n%u", sketch->nodes);
    whatif_add_nodes(whatif, &(struct nodes){&node, 1, 0});
    assert_int_equal(node.id, sketch->nodes + 1);
    assert_string_equal(ledger_node(session->ledger, node.id)->name, node.name);
    sketch->free[sketch->nodes++] = cores;
}

static void remove_a_node(struct world *world, struct whatif *whatif, struct sketch *sketch)
{
    uint32_t number = (uint32_t)random_between(&world->random, 0, sketch->nodes - 1);
    uint64_t nodes = bitmap_bit(index_position(ledger_index(whatif->session->ledger), number + 1));
    whatif_remove_nodes(whatif, &nodes);
    sketch->removed[number] = sketch->must_undo = true;
}

static void explore(struct world *world, struct session *session, struct sketch *outer, int depth)
{
    struct sketch sketch = *outer;
    struct whatif whatif = whatif_begin(session);
    sketch.must_undo = false;
    int64_t choice = random_between(&world->random, 0, 3);
    if (choice == 0 && world->count)
        lift_a_group(world, &whatif, &sketch);
    else if (choice == 1)
        lift_the_pod(world, &whatif, &sketch);
    else if (choice == 2 && !session->without && sketch.nodes < MOST_NODES)
        add_a_node(&whatif, &sketch, world->cores[0]);
    else
        remove_a_node(world, &whatif, &sketch);
    for (int turn = 0; turn < 2; turn++) {
        assert_looks_like(world, session, &sketch);
        if (depth < DEPTH)
            explore(world, session, &sketch, depth + 1);
    }
    bool keep = !sketch.must_undo && random_chance(&world->random, 300);
    whatif_end(&whatif, keep);
    sketch.must_undo = outer->must_undo;
    if (keep)
        *outer = sketch;
    assert_looks_like(world, session, outer);
}

static bool put_pod(struct session *session, void *context, struct error *error)
{
    struct traits traits = {.namespace = workload.namespace};
    struct pod pod = {.name = "web-0", .workload = workload, .node = 1, .traits = &traits};
    (void)context;
    (void)error;
    traits_seal(&traits);
    *amounts_slot(&pod.amounts, session->scratch, RESOURCE_CPU) = 1000;
    ledger_change_pod(session->ledger, NULL, &pod);
    return true;
}

static bool explore_step(struct session *session, void *context, struct error *error)
{
    struct world *world = context;
    struct sketch sketch = {.nodes = world->nodes};
    (void)error;
    memcpy(sketch.free, world->cores, sizeof world->cores);
    sketch.free[0] -= !world->flux;
    for (uint32_t i = 0; i < world->count; i++)
        LIST_EACH(hold, &world->groups[i]->holds)
            sketch.free[hold->node - 1] -= hold->count * member_cores(&world->groups[i]->request);
    explore(world, session, &sketch, 1);
    return true;
}

static void the_engine_sees_each_change_until_it_is_undone(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct world world = {.random = {seed}};
        world_open(&world);
        if (!world.flux)
            world_step(&world, put_pod);
        for (int i = 0; i < 4; i++)
            world_submit(&world,
                         world_request(&world, random_between(&world.random, 1, 2),
                                       random_between(&world.random, 1, 2)),
                         (struct submit_options){0});
        world_step(&world, explore_step);
        world_close(&world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_engine_sees_each_change_until_it_is_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
