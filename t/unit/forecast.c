/* A check's start against the plain play, which takes no shortcut, on random queues. */
#include "world.h"

#include "ops/queue/queue.h"

enum { SEEDS = 150, SEEDS_DEEP = 40 };

/* What the jobs of one scene ask for. Those of the first three can be counted. */
enum diet { DIET_MEMBERS, DIET_NODES, DIET_SLOTS, DIET_NODES_AND_SLOTS, DIET_ANY, DIET_COUNT };

struct scene {
    struct world world; /* first, since a step is given its address */
    enum diet diet;
    int64_t cores; /* of a member or a slot, where the diet has only one size */
    uint32_t nodes;
    bool is_odd;      /* some jobs have no limit, begin later, or wait for others */
    uint32_t stalled; /* dispatches that ended with several stalled reservations */
    uint32_t submitted;
    uint32_t counted; /* plays that counts could tell */
};

struct plain_play {
    uint64_t asker;
    bool keeps_its_plan;
    struct forecast_known result;
    uint64_t starts; /* a hash of who starts or is given a start, when and where, in order */
};

static bool put_scene(struct session *session, void *context, struct error *error)
{
    struct scene *scene = context;
    struct world *world = &scene->world;
    (void)error;
    for (uint32_t i = 0; i < scene->nodes; i++) {
        uint32_t cores = (uint32_t)random_between(&world->random, 4, 6);
        struct layout layout = {0};
        layout_open_part(&layout, session->scratch, TYPE_NODE, 0, 0);
        layout_add_units(&layout, session->scratch,
                         (struct unit_run){.type = TYPE_CORE, .count = cores, .size = 1});
        layout_close_part(&layout, 0);
        struct node node = {.name = arena_format(session->scratch, "m%u", i)};
        *amounts_slot(&node.capacity, session->scratch, RESOURCE_CPU) = cores * INT64_C(1000);
        labels_set(&node.labels, session->scratch, i % 2 ? "odd" : "even", "");
        node.layout = world->flux ? &layout : NULL;
        node.rank = world->flux ? WORLD_NODES + i : 0;
        ledger_put_node(session->ledger, &node);
    }
    ledger_reindex(session->ledger);
    return true;
}

static struct shape *add_shape(struct arena *arena, struct shapes *shapes, const char *type,
                               int64_t count)
{
    struct shape *shape = LIST_PUSH(arena, shapes);
    *shape = (struct shape){type, .count = {count, count, SERIES_ADD, .operand = 1}};
    return shape;
}

static struct request *jobspec(struct arena *arena, int64_t nodes, int64_t slots, int64_t cores)
{
    struct request *request = ARENA_NEW(arena, struct request, 1);
    struct shapes *top = &request->shapes;
    if (nodes) {
        struct shape *node = add_shape(arena, top, TYPE_NODE, nodes);
        node->exclusive = EXCLUSIVE_YES;
        top = &node->with;
    }
    struct shape *slot = add_shape(arena, top, TYPE_SLOT, slots);
    slot->label = "task";
    add_shape(arena, &slot->with, TYPE_CORE, cores);
    return request;
}

static struct request *random_size(struct scene *scene)
{
    struct world *world = &scene->world;
    struct random *random = &world->random;
    enum diet diet = scene->diet;
    int64_t cores = diet >= DIET_NODES_AND_SLOTS ? random_between(random, 1, 4) : scene->cores;
    int64_t count = random_between(random, 1, random_between(random, 1, scene->nodes / 2));
    if (diet >= DIET_NODES_AND_SLOTS)
        diet = (enum diet)random_between(random, diet == DIET_ANY ? 0 : DIET_NODES, DIET_SLOTS);
    if (diet == DIET_NODES)
        return jobspec(&world->arena, count, 1, random_between(random, 1, cores));
    if (diet == DIET_SLOTS)
        return jobspec(&world->arena, 0, count, cores);
    struct request *request = world_request(world, count, cores);
    request->roles.items->one_per_node = scene->diet == DIET_ANY && random_chance(random, 300);
    request->roles.items->exclusive = scene->diet == DIET_ANY && random_chance(random, 300);
    return request;
}

static struct request *random_job(struct scene *scene)
{
    struct world *world = &scene->world;
    struct random *random = &world->random;
    struct request *request = random_size(scene);
    request->group = arena_format(&world->arena, "j%u", scene->submitted++);
    request->user = random_chance(random, 500) ? "ana" : "ben";
    request->duration = 10 * random_between(random, 1, 12);
    request->priority = random_chance(random, 50);
    if (world->config.queues.count)
        request->queue = world->config.queues.items[random_between(random, 0, 1)].name;
    if (scene->is_odd && random_chance(random, 40))
        request->duration = 0;
    if (scene->is_odd && random_chance(random, 40))
        request->begin = world->command.now + random_between(random, 1, 300);
    if (scene->is_odd && world->count && random_chance(random, 80))
        *LIST_PUSH(&world->arena, &request->after) = arena_string(
            &world->arena, world->groups[random_between(random, 0, world->count - 1)]->name);
    return request;
}

static void hear(void *context, struct ledger *ledger, const struct answer *answer)
{
    struct plain_play *play = context;
    const struct group *group = answer->group;
    bool runs = group->status == GROUP_ALLOCATED;
    (void)ledger;
    play->starts += runs ? hash_number(play->starts) : 0;
    if (group->start != TIME_NONE)
        play->starts += codec_hash(&schema_group, group);
    if (play->result.start != TIME_NONE)
        return;
    if (group->id == play->asker && (runs || play->keeps_its_plan))
        play->result.start = group->start;
    else if (runs)
        play->result.ahead++;
}

/* Moves to the next time at which a group ends, is reserved or may begin, and ends those groups. */
static bool move_on(struct session *session)
{
    int64_t next = TIME_NEVER;
    struct ids ending = {0};
    uint64_t id = 0;
    for (const struct group *group;
         (group = ledger_group_after(session->ledger, id, session->scratch)); id = group->id) {
        bool runs = group->status == GROUP_ALLOCATED;
        int64_t time = runs                                  ? number_max(group->end, session->now)
                       : group->start > session->now         ? group->start
                       : group->request.begin > session->now ? group->request.begin
                                                             : TIME_NEVER;
        if (!runs && group->request.begin > session->now)
            time = number_min(time, group->request.begin);
        ending.count = time < next ? 0 : ending.count;
        next = number_min(next, time);
        if (runs && time == next)
            *LIST_PUSH(session->scratch, &ending) = group->id;
    }
    if (next == TIME_NEVER)
        return false;
    session_set_time(session, next);
    LIST_EACH(each, &ending)
        end_group(session, ledger_listed_group(session->ledger, *each, session->scratch),
                  &(struct release){.outcome = OUTCOME_COMPLETED, .force = true});
    return true;
}

static struct end_times running_ends(struct session *session)
{
    struct end_times ends = {0};
    uint64_t id = 0;
    for (const struct group *group;
         (group = ledger_group_after(session->ledger, id, session->scratch)); id = group->id)
        if (group->status == GROUP_ALLOCATED && group->end != TIME_NEVER)
            *LIST_PUSH(session->scratch, &ends) = group->end;
    return ends;
}

/* Plays to the last end. With `memory` it also asks, after the first, what counts give. */
static struct plain_play play_out(struct scene *scene, struct session session,
                                  struct plan_memory *memory)
{
    const struct config *config = ledger_config(session.ledger);
    struct plain_play play = {.result.start = TIME_NONE};
    struct report report = {hear, .context = &play};
    session.report = &report;
    struct whatif whatif = whatif_begin(&session);
    struct group group = group_of(scene->world.request, session.now);
    group.queued = true;
    life_begin(&session, &group, NULL, NULL);
    play.asker = group.id;
    play.keeps_its_plan = queue_policy_of(config, queue_line(config, &group)) == QUEUE_CONSERVATIVE;
    dispatch_again(&session, memory);
    struct forecast_known counted = play.result;
    struct rank rank = ledger_rank(session.ledger, &group);
    struct end_times ends = running_ends(&session);
    bool is_counted = memory && counted.start == TIME_NONE &&
                      queue_play_by_count(&session, &rank, &ends, UINT32_MAX, &counted);
    bool is_hopeless = queue_lacks_room_for_good(&session, group.id, NULL);
    while (move_on(&session)) {
        dispatch_again(&session, memory);
        scene->stalled += memory && memory->stalled.groups.count > 1;
    }
    whatif_undo(&whatif);
    if (is_hopeless)
        assert_int_equal(play.result.start, TIME_NONE);
    if (is_counted) {
        assert_int_equal(counted.start, play.result.start);
        assert_int_equal(counted.ahead, play.result.ahead);
        scene->counted++;
    }
    return play;
}

static bool compare_plays(struct session *session, void *context, struct error *error)
{
    struct scene *scene = context;
    struct plan_memory memory = {.stalled.is_allowed = true};
    (void)error;
    struct plain_play plain = play_out(scene, *session, NULL);
    struct plain_play quick = play_out(scene, *session, &memory);
    plan_memory_free(&memory);
    assert_int_equal(quick.result.start, plain.result.start);
    assert_int_equal(quick.result.ahead, plain.result.ahead);
    assert_int_equal(quick.starts, plain.starts);
    return true;
}

static void configure(struct scene *scene, enum queue_policy policy)
{
    struct world *world = &scene->world;
    struct random *random = &world->random;
    static const enum match_policy policies[] = {POLICY_LONODE, POLICY_HINODE, POLICY_LONODEX,
                                                 POLICY_PACK, POLICY_SPREAD};
    world->config.queue_policy = policy;
    world->config.match_policy = policies[random_between(random, 0, COUNT_OF(policies) - 1)];
    world->config.queue_depth = random_chance(random, 500) ? random_between(random, 1, 8) : 0;
    world->config.limits.user_running = random_chance(random, 100) ? 5 : 0;
    for (int i = random_chance(random, 300) ? 0 : 2; i < 2; i++) {
        struct queue *queue = LIST_PUSH(&world->arena, &world->config.queues);
        queue->name = i ? "odd" : "even";
        if (random_chance(random, 900))
        queue->requires = label_filter(queue->name, RELATION_EXISTS, (struct strings){0});
    }
}

/* With long jobs for the odd nodes, so that those for the others are too far back to be moved up.
 */
static void fill_the_front(struct scene *scene)
{
    struct world *world = &scene->world;
    for (int i = 0; i < 40; i++) {
        struct request *request = jobspec(&world->arena, 1, 1, 1);
        request->duration = 1000;
        *LIST_PUSH(&world->arena, &request->rules) =
            (struct node_rule){reason_name(REASON_SELECTOR), "odd",
                               label_filter("odd", RELATION_EXISTS, (struct strings){0})};
        world_submit(world, request, (struct submit_options){.enqueue = true});
    }
}

/* `endless` of a thousand running jobs have no limit. Only the result's counts may be read. */
static struct scene try_scene(uint64_t seed, enum queue_policy policy, int64_t jobs_least,
                              int endless)
{
    struct scene scene = {.world.random = {seed}};
    struct world *world = &scene.world;
    struct random *random = &world->random;
    bool is_large = seed > SEEDS;
    configure(&scene, policy);
    world_open(world);
    scene.nodes = (uint32_t)random_between(random, 2, is_large ? 60 : 12);
    scene.cores = random_between(random, 1, 2);
    scene.is_odd = random_chance(random, 300);
    world_step(world, put_scene);
    enum diet diet = (enum diet)random_between(random, 0, DIET_COUNT - 1);
    /* What runs may be of any kind, whatever waits. */
    scene.diet = DIET_ANY;
    for (int i = 0; i < 6; i++) {
        struct request *request = random_job(&scene);
        if (endless && random_chance(random, endless))
            request->duration = 0;
        world_submit(world, request, (struct submit_options){0});
    }
    scene.diet = diet;
    if (policy == QUEUE_CONSERVATIVE && !is_large && random_chance(random, 500))
        fill_the_front(&scene);
    for (int64_t jobs = random_between(random, jobs_least, jobs_least + 30); jobs > 0; jobs--)
        world_submit(world, random_job(&scene), (struct submit_options){.enqueue = true});
    for (int round = 0; round < 3 && world->count; round++) {
        struct request *asker = random_job(&scene);
        asker->after.count = 0;
        world->request = asker;
        world_step(world, compare_plays);
        /* One ends early or is withdrawn, and others may overrun. */
        world->command.now += random_between(random, 0, 15);
        world_release(world, world->groups[random_between(random, 0, world->count / 4)]);
    }
    world_close(world);
    return scene;
}

static void count_under(enum queue_policy policy)
{
    uint32_t counted = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        counted += try_scene(seed, policy, 5, 0).counted;
    assert_in_range(counted, SEEDS / 2, SEEDS * 2);
}

static void shortcuts_change_nothing_under_fcfs(void **state)
{
    (void)state;
    count_under(QUEUE_FCFS);
}

static void shortcuts_change_nothing_under_easy(void **state)
{
    (void)state;
    count_under(QUEUE_EASY);
}

/* More wait than a dispatch moves up. */
static void shortcuts_change_nothing_under_conservative(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS_DEEP; seed++)
        assert_int_equal(try_scene(seed, QUEUE_CONSERVATIVE, 45, 0).counted, 0);
}

static void shortcuts_change_nothing_behind_holds_with_no_end(void **state)
{
    uint32_t stalled = 0;
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        stalled += try_scene(seed, QUEUE_CONSERVATIVE, 5, 700).stalled > 0;
    assert_in_range(stalled, SEEDS / 8, SEEDS);
    /* Here a walk that lifts nothing moves a reservation from under a stalled one. */
    assert_int_not_equal(try_scene(352, QUEUE_CONSERVATIVE, 30, 700).stalled, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shortcuts_change_nothing_under_fcfs),
        cmocka_unit_test(shortcuts_change_nothing_under_easy),
        cmocka_unit_test(shortcuts_change_nothing_under_conservative),
        cmocka_unit_test(shortcuts_change_nothing_behind_holds_with_no_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
