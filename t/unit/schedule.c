/* Random allocations, reservations, queueing, cancellations, drains and dispatches, held against
 * a model that looks at every core in every second. */
#include "world.h"

#include "base/number.h"

enum { STEPS = 60, LONGEST = 12, CROWDED = 24, HORIZON = LONGEST * (CROWDED + 2), SEEDS = 150 };

struct play {
    struct world world;
    /* In an orderly play each job ends on time and a dispatch follows, so every plan must hold.
     * Otherwise jobs overrun, dispatches are late, nodes are drained and priorities differ. */
    bool orderly;
    bool drained[WORLD_NODES];
    uint32_t draining;
    int64_t reserved_for[STEPS + 1]; /* by id: the start last given, or 0 */
    uint64_t last_started;           /* of the queued groups */
};

static bool covers(const struct group *group, int64_t time, int64_t now)
{
    if (group->status == GROUP_ALLOCATED)
        return time == now || time < group->end;
    return group->status == GROUP_RESERVED && group->start <= time && time < group->end;
}

/* The cores of a node in use in one second: as ids on Flux, else as that many low bits. */
static uint64_t in_use(const struct world *world, uint32_t node, int64_t time, bool running_only)
{
    uint64_t ids = 0;
    int64_t cores = 0;
    for (uint32_t i = 0; i < world->count; i++) {
        const struct group *group = world->groups[i];
        if (!covers(group, time, world->command.now) ||
            (running_only && group->status != GROUP_ALLOCATED))
            continue;
        LIST_EACH(hold, &group->holds) {
            if (hold->node != node + 1)
                continue;
            cores += hold->count * member_cores(&group->request);
            if (!world->flux)
                continue;
            assert_int_equal(word_count(hold->granted.items[0] >> 1),
                             hold->count * member_cores(&group->request));
            assert_int_equal(ids & hold->granted.items[0] >> 1, 0);
            ids |= hold->granted.items[0] >> 1;
        }
    }
    assert_true(cores <= world->cores[node]);
    return world->flux ? ids : (UINT64_C(1) << cores) - 1;
}

static bool fits_at(const struct world *world, const struct request *request, int64_t start)
{
    int64_t free[WORLD_NODES];
    for (uint32_t node = 0; node < world->nodes; node++) {
        uint64_t used = 0;
        for (int64_t time = start; time < start + request->duration; time++)
            used |= in_use(world, node, time, false);
        free[node] = world->cores[node] - word_count(used);
    }
    return fits_in(world, free, request);
}

static int64_t earliest(const struct world *world, const struct request *request)
{
    int64_t start = world->command.now;
    while (!fits_at(world, request, start))
        start++;
    return start;
}

static const struct group *first_queued(const struct world *world)
{
    for (uint32_t i = 0; i < world->count; i++)
        if (world->groups[i]->queued && world->groups[i]->status != GROUP_ALLOCATED)
            return world->groups[i];
    return NULL;
}

static void check_plans(struct play *play)
{
    const struct world *world = &play->world;
    int64_t now = world->command.now;
    int64_t last = now;
    for (uint32_t i = 0; i < world->count && play->orderly; i++) {
        const struct group *group = world->groups[i];
        int64_t *last_start = &play->reserved_for[group->id];
        if (*last_start)
            assert_true(group->status != GROUP_PENDING && group->start <= *last_start);
        if (group->status == GROUP_PENDING)
            continue;
        if (group->queued && !*last_start && world->config.queue_policy == QUEUE_FCFS) {
            assert_true(group->id > play->last_started);
            play->last_started = group->id;
        }
        *last_start = group->start;
        last = number_max(last, group->end);
    }
    for (uint32_t node = 0; node < world->nodes; node++)
        for (int64_t time = now; time <= last; time++)
            in_use(world, node, time, !play->orderly);
}

/* After a dispatch, whoever the policy protects has a reservation, and nothing waits that could
 * run. */
static void dispatch_and_check(struct play *play)
{
    struct world *world = &play->world;
    world_step(world, dispatch_step);
    const struct group *head = first_queued(world);
    if (!play->orderly || !head)
        return;
    if (world->config.queue_policy == QUEUE_FCFS) {
        assert_int_equal(head->status, GROUP_PENDING);
        return;
    }
    assert_int_equal(head->status, GROUP_RESERVED);
    for (uint32_t i = 0; i < world->count; i++) {
        const struct group *group = world->groups[i];
        if (group->status == GROUP_RESERVED)
            assert_true(group->start > world->command.now);
        if (group->status == GROUP_PENDING)
            assert_true(world->config.queue_policy == QUEUE_EASY &&
                        !fits_at(world, &group->request, world->command.now));
    }
}

static void submit(struct play *play, struct submit_options options)
{
    struct world *world = &play->world;
    struct random *random = &world->random;
    struct request *request =
        world_request(world, random_between(random, 1, 4), random_between(random, 1, 3));
    request->duration = random_between(random, 1, LONGEST);
    if (!fits_in(world, world->cores, request)) {
        assert_int_equal(world_submit(world, request, options), STATUS_UNSATISFIABLE);
        return;
    }
    if (!play->orderly) {
        request->priority = random_between(random, 0, 2);
        request->duration *= !random_chance(random, 150);
        if (world_submit(world, request, options) != STATUS_ALLOCATED)
            return;
        LIST_EACH(hold, &world->groups[world->count - 1]->holds)
            assert_false(play->drained[hold->node - 1]);
        return;
    }
    int64_t start = earliest(world, request);
    bool behind =
        !options.reserve && world->config.queue_policy == QUEUE_FCFS && first_queued(world);
    bool has_movable_head = world->config.queue_policy == QUEUE_EASY && first_queued(world);
    enum status status = world_submit(world, request, options);
    /* The head may have made way. check_plans() sees that it is no later for that. */
    if (status == STATUS_ALLOCATED && has_movable_head)
        return;
    assert_int_equal(status == STATUS_ALLOCATED, start == world->command.now && !behind);
    if (options.reserve || status == STATUS_RESERVED)
        assert_int_equal(world->groups[world->count - 1]->start, start);
    else if (status != STATUS_ALLOCATED)
        assert_int_equal(status, options.enqueue ? STATUS_PENDING : STATUS_BUSY);
}

static bool toggle_drain(struct session *session, void *context, struct error *error)
{
    struct play *play = context;
    const char *name = arena_format(session->scratch, "n%u", play->draining);
    (void)error;
    play->drained[play->draining] ^= true;
    if (play->drained[play->draining])
        ledger_put_drain(session->ledger, &(struct drain){.node = name});
    else
        ledger_delete_drain(session->ledger, name);
    ledger_index_drains(session->ledger);
    return true;
}

static void tick(struct play *play)
{
    struct world *world = &play->world;
    world->command.now++;
    for (uint32_t i = world->count; i > 0 && play->orderly; i--)
        if (world->groups[i - 1]->status == GROUP_ALLOCATED &&
            world->groups[i - 1]->end == world->command.now)
            world_release(world, world->groups[i - 1]);
    if (play->orderly)
        dispatch_and_check(play);
}

static void take_step(struct play *play)
{
    struct world *world = &play->world;
    int64_t choice = random_between(&world->random, world->count < CROWDED ? 0 : 5, 10);
    if (choice < 5) {
        submit(play, (struct submit_options){.reserve = choice == 0, .enqueue = choice > 1});
    } else if (choice < 7 && world->count) {
        world_release(world, world->groups[random_between(&world->random, 0, world->count - 1)]);
        if (play->orderly)
            dispatch_and_check(play);
    } else if (choice == 7 && !play->orderly) {
        play->draining = (uint32_t)random_between(&world->random, 0, world->nodes - 1);
        world_step(world, toggle_drain);
    } else if (choice == 8) {
        dispatch_and_check(play);
    } else {
        for (int64_t ticks = random_between(&world->random, 1, 3); ticks > 0; ticks--)
            tick(play);
    }
    check_plans(play);
}

/* With every node back and each job ending, however late, nothing is left waiting for ever. */
static void run_out(struct play *play)
{
    struct world *world = &play->world;
    play->orderly = false;
    for (play->draining = 0; play->draining < world->nodes; play->draining++)
        if (play->drained[play->draining])
            world_step(world, toggle_drain);
    for (int turn = 0; world->count; turn++) {
        assert_true(turn < HORIZON);
        world->command.now += random_between(&world->random, 1, LONGEST);
        for (uint32_t i = world->count; i > 0; i--)
            if (world->groups[i - 1]->status == GROUP_ALLOCATED)
                world_release(world, world->groups[i - 1]);
        world_step(world, dispatch_step);
        check_plans(play);
    }
}

static void play_all(bool orderly)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct play play = {.world.random = random_stream(seed, orderly), .orderly = orderly};
        play.world.config.queue_policy = QUEUE_FCFS + seed % 3;
        play.world.config.match_policy = (enum match_policy[]){
            POLICY_LONODE, POLICY_HINODE, POLICY_PACK, POLICY_SPREAD}[seed % 4];
        world_open(&play.world);
        for (int step = 0; step < STEPS; step++)
            take_step(&play);
        world_check(&play.world);
        run_out(&play);
        world_close(&play.world);
    }
}

static void answers_are_the_models_and_no_reservation_is_broken(void **state)
{
    (void)state;
    play_all(true);
}

static void no_core_is_held_twice_whatever_goes_wrong(void **state)
{
    (void)state;
    play_all(false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_the_models_and_no_reservation_is_broken),
        cmocka_unit_test(no_core_is_held_twice_whatever_goes_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
