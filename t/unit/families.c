/* Random families run to their end: declared ones always finish, and undeclared ones are reported
 * stuck exactly when a search of every order finds them so. */
#include "world.h"

#include "base/text.h"
#include "ops/policy/policy.h"

enum { DEEPEST = 3, SEARCHED_GROUPS = 14, SEEDS = 300 };

/* What a job does when it runs: it submits `children` jobs like `child`, and waits for them. */
struct script {
    const struct request *request;
    const struct script *child;
    int64_t children;
};

struct run {
    struct world world;
    bool declared;
    struct script scripts[WORLD_GROUPS * 2]; /* by id; `children` counts down */
};

static const struct script *random_script(struct run *run, int depth)
{
    struct world *world = &run->world;
    struct script *script = ARENA_NEW(&world->arena, struct script, 1);
    struct request *request;
    do
        request = world_request(world, random_between(&world->random, 1, 2),
                                random_between(&world->random, 1, 2));
    while (!fits_in(world, world->cores, request));
    request->duration =
        random_chance(&world->random, 700) ? random_between(&world->random, 1, 20) : 0;
    if (depth > 0) {
        script->child = random_script(run, depth - 1);
        script->children = random_between(&world->random, 1, 2);
        request->children = run->declared ? script->child->request : NULL;
    }
    script->request = request;
    return script;
}

static void enqueue(struct run *run, const struct script *script, const char *user,
                    const char *parent)
{
    struct world *world = &run->world;
    struct request request = *script->request;
    request.user = user;
    request.parent = arena_string(&world->arena, parent);
    enum status status = world_submit(world, &request, (struct submit_options){.enqueue = true});
    if (status == STATUS_UNSATISFIABLE && !parent && request.children)
        return;
    assert_in_range(status, STATUS_ALLOCATED, STATUS_PENDING);
    run->scripts[world->groups[world->count - 1]->id] = *script;
}

static bool has_child(const struct world *world, uint32_t live, uint32_t parent)
{
    for (uint32_t i = 0; i < world->count; i++)
        if ((i >= 32 || live >> i & 1) && world->groups[i]->parent == world->groups[parent]->id)
            return true;
    return false;
}

static bool can_start(const struct world *world, uint32_t live, const struct request *request)
{
    int64_t free[WORLD_NODES];
    uint32_t running = 0;
    memcpy(free, world->cores, sizeof free);
    for (uint32_t i = 0; i < world->count; i++) {
        const struct group *group = world->groups[i];
        if (!(live >> i & 1) || group->status != GROUP_ALLOCATED)
            continue;
        running += text_equal(group->request.user, request->user);
        LIST_EACH(hold, &group->holds)
            free[hold->node - 1] -= hold->count * member_cores(&group->request);
    }
    uint32_t limit = world->config.limits.user_running;
    return (!limit || running < limit) && fits_in(world, free, request);
}

/* Whether some order of starts and ends leaves nothing of `live`. */
static bool can_all_end(const struct world *world, uint32_t live, bool *tried)
{
    if (live == 0 || tried[live])
        return live == 0;
    tried[live] = true;
    for (uint32_t i = 0; i < world->count; i++) {
        const struct group *group = world->groups[i];
        if (!(live >> i & 1) || has_child(world, live, i))
            continue;
        if ((group->status == GROUP_ALLOCATED || can_start(world, live, &group->request)) &&
            can_all_end(world, live & ~(1U << i), tried))
            return true;
    }
    return false;
}

static bool reported_stuck(struct world *world)
{
    struct error error;
    world->deadlocks = 0;
    assert_true(ops_deadlocks(&world->command, &error));
    if (world->count <= SEARCHED_GROUPS) {
        bool tried[1 << SEARCHED_GROUPS] = {0};
        assert_int_equal(world->deadlocks == 0,
                         can_all_end(world, (1U << world->count) - 1, tried));
    }
    return world->deadlocks > 0;
}

/* One running job, chosen at random, submits a child or ends. False if none can. */
static bool move(struct run *run)
{
    struct world *world = &run->world;
    uint32_t first = (uint32_t)random_between(&world->random, 0, world->count - 1);
    for (uint32_t turn = 0; turn < world->count; turn++) {
        uint32_t i = (first + turn) % world->count;
        const struct group *group = world->groups[i];
        struct script *script = &run->scripts[group->id];
        if (group->status != GROUP_ALLOCATED ||
            (!script->children && has_child(world, UINT32_MAX, i)))
            continue;
        world->command.now += random_between(&world->random, 0, 5);
        if (script->children-- > 0)
            enqueue(run, script->child, NULL, group->name);
        else
            world_release(world, group);
        world_step(world, dispatch_step);
        return true;
    }
    return false;
}

/* True if every job finished. */
static bool play(uint64_t seed, bool declared)
{
    static const char *const users[] = {"u1", "u2", "u3"};
    struct run *run = calloc(1, sizeof *run);
    assert_non_null(run);
    struct world *world = &run->world;
    struct random *random = &world->random;
    run->declared = declared;
    *random = random_stream(seed, declared);
    world->config.queue_policy = QUEUE_FCFS + seed % 3;
    world->config.limits.user_running =
        random_chance(random, 700) ? (uint32_t)random_between(random, 2, 5) : 0;
    world->config.limits.user_managers =
        declared && random_chance(random, 300) ? (uint32_t)random_between(random, 1, 4) : 0;
    world_open(world);
    for (int64_t roots = random_between(random, 2, 6); roots > 0; roots--)
        enqueue(run, random_script(run, (int)random_between(random, 0, DEEPEST)),
                users[random_between(random, 0, 2)], NULL);
    bool flagged = false;
    while (world->count && move(run))
        flagged = reported_stuck(world);
    bool finished = world->count == 0;
    if (flagged == finished)
        fail_msg("seed %d %s", (int)seed,
                 finished ? "finished, but was reported stuck" : "is stuck, but was not reported");
    world_close(world);
    free(run);
    return finished;
}

static void declared_families_always_finish(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        if (!play(seed, true))
            fail_msg("seed %d is stuck", (int)seed);
}

static void undeclared_families_are_reported_exactly_when_stuck(void **state)
{
    (void)state;
    int finished = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        finished += play(seed, false);
    assert_in_range(finished, SEEDS / 10, SEEDS - SEEDS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declared_families_always_finish),
        cmocka_unit_test(undeclared_families_are_reported_exactly_when_stuck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
