/* Random queues of jobs that contend for more than room: ties, limits and the manager rule.
 * While every job ends by its limit, none starts later than it was promised. */
#include "world.h"

enum { STEPS = 50, LONGEST = 12, CROWDED = 16, SEEDS = 90 };

/* Beside room. */
enum { RIVALS = 1, PEERS = 2, LIMITS = 4, MANAGERS = 8 };

struct play {
    struct world world;
    uint64_t seed;
    int contention;
    int64_t promised[STEPS + 1]; /* by id: the start last given, or 0 */
    int kept;                    /* promises that came due */
};

static const char *const users[] = {"ana", "bob"};
static const char *const apps[] = {"red", "blue"};
static const char *const topologies[] = {LABEL_HOSTNAME, "zone"};

static const char *either(struct world *world, const char *const *pair)
{
    return pair[random_between(&world->random, 0, 1)];
}

static struct peer_term random_term(struct world *world)
{
    struct peer_term term = {.topology = either(world, topologies)};
    struct requirement *app = LIST_PUSH(&world->arena, &term.selector);
    *app = (struct requirement){.key = "app", .relation = RELATION_IN};
    *LIST_PUSH(&world->arena, &app->values) = either(world, apps);
    *LIST_PUSH(&world->arena, &term.namespaces) = "default";
    return term;
}

static void make_pod(struct play *play, struct role *role)
{
    struct world *world = &play->world;
    struct arena *arena = &world->arena;
    struct traits *traits = ARENA_NEW(arena, struct traits, 1);
    traits->namespace = "default";
    labels_set(&traits->labels, arena, "app", either(world, apps));
    int64_t rival = play->contention & RIVALS ? random_between(&world->random, 1, 6) : 0;
    int64_t peer = play->contention & PEERS ? random_between(&world->random, 1, 5) : 0;
    if (rival == 1 || rival == 2)
        *LIST_PUSH(arena, &traits->repels) = random_term(world);
    if (rival == 3)
        *LIST_PUSH(arena, &traits->ports) = (struct port){.number = 80, .protocol = "TCP"};
    if (rival == 4)
        *LIST_PUSH(arena, &traits->sole_claims) = "data";
    if (peer == 1 || peer == 2)
        *LIST_PUSH(arena, &role->spreads) = (struct spread){random_term(world), .max_skew = 1};
    if (peer == 3)
        *LIST_PUSH(arena, &role->attracts) = random_term(world);
    traits_seal(traits);
    role->traits = traits;
}

static struct request *random_request(struct world *world)
{
    return world_request(world, random_between(&world->random, 1, 2),
                         random_between(&world->random, 1, 3));
}

static void submit(struct play *play, struct submit_options options)
{
    struct world *world = &play->world;
    struct request *request = random_request(world);
    request->duration = random_between(&world->random, 1, LONGEST);
    request->user = either(world, users);
    if (world->config.queues.count)
        request->queue = world->config.queues.items[random_between(&world->random, 0, 1)].name;
    if (play->contention & (RIVALS | PEERS))
        make_pod(play, request->roles.items);
    if (play->contention & MANAGERS && random_chance(&world->random, 600))
        request->children = random_request(world);
    world_submit(world, request, options);
}

static bool meet(const struct group *a, const struct group *b, const char *topology)
{
    LIST_EACH(one, &a->holds)
        LIST_EACH(other, &b->holds)
            if (text_equal(topology, "zone") ? one->node % 2 == other->node % 2
                                             : one->node == other->node)
                return true;
    return false;
}

static void check_apart(const struct group *a, const struct group *b)
{
    const struct traits *own = a->request.roles.items->traits;
    const struct traits *other = b->request.roles.items->traits;
    if (!own)
        return;
    assert_false(own->sole_claims.count && other->sole_claims.count);
    assert_false(own->ports.count && other->ports.count && meet(a, b, LABEL_HOSTNAME));
    LIST_EACH(term, &own->repels)
        assert_false(selector_matches(&term->selector, &other->labels, NULL) &&
                     meet(a, b, term->topology));
}

static void check_running(const struct world *world, const struct group *group)
{
    uint32_t running = 0;
    for (uint32_t i = 0; i < world->count; i++) {
        const struct group *other = world->groups[i];
        if (other->status != GROUP_ALLOCATED)
            continue;
        running += text_equal(group->request.user, other->request.user);
        if (other != group)
            check_apart(group, other);
    }
    assert_true(!world->config.limits.user_running || running <= world->config.limits.user_running);
}

static void check(struct play *play, bool dispatched)
{
    const struct world *world = &play->world;
    for (uint32_t i = 0; i < world->count; i++) {
        const struct group *group = world->groups[i];
        int64_t *promised = &play->promised[group->id];
        bool waits = group->status != GROUP_ALLOCATED;
        if (*promised && (group->start == TIME_NONE || group->start > *promised ||
                          (dispatched && waits && *promised <= world->command.now)))
            fail_msg("seed %d: at %d, %s has lost its start of %d", (int)play->seed,
                     (int)world->command.now, group->name, (int)*promised);
        play->kept += *promised && !waits;
        *promised = waits && group->start != TIME_NONE ? group->start : 0;
        if (!waits)
            check_running(world, group);
    }
}

static uint64_t hash_groups(const struct world *world)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < world->count; i++)
        hash = hash_number(hash) + codec_hash(&schema_group, world->groups[i]);
    return hash;
}

static void dispatch_twice(struct play *play)
{
    world_step(&play->world, dispatch_step);
    uint64_t first = hash_groups(&play->world);
    world_step(&play->world, dispatch_step);
    if (hash_groups(&play->world) != first)
        fail_msg("seed %d: a second dispatch at %d changed something", (int)play->seed,
                 (int)play->world.command.now);
    check(play, true);
}

static void tick(struct play *play)
{
    struct world *world = &play->world;
    world->command.now++;
    for (uint32_t i = world->count; i > 0; i--)
        if (world->groups[i - 1]->status == GROUP_ALLOCATED &&
            world->groups[i - 1]->end == world->command.now)
            world_release(world, world->groups[i - 1]);
    dispatch_twice(play);
}

/* A submission makes the reservations that are owed, and starts none of them. */
static bool has_due(const struct world *world)
{
    for (uint32_t i = 0; i < world->count; i++)
        if (world->groups[i]->status == GROUP_RESERVED &&
            world->groups[i]->start == world->command.now)
            return true;
    return false;
}

static void take_step(struct play *play)
{
    struct world *world = &play->world;
    int64_t choice = random_between(&world->random, world->count < CROWDED ? 0 : 6, 9);
    if (choice < 6) {
        submit(play, (struct submit_options){.reserve = choice<2, .enqueue = choice> 2});
        check(play, false);
        if (has_due(world))
            dispatch_twice(play);
    } else if (choice == 6 && world->count && !(play->contention & PEERS)) {
        /* A start that rests on a count of peers needs them to stay for as long as they said. */
        world_release(world, world->groups[random_between(&world->random, 0, world->count - 1)]);
        dispatch_twice(play);
    } else {
        for (int64_t ticks = random_between(&world->random, 1, 3); ticks > 0; ticks--)
            tick(play);
    }
}

static struct limits random_limits(struct world *world)
{
    return (struct limits){.user_running = (uint32_t)random_between(&world->random, 0, 3),
                           .user_managers = (uint32_t)random_between(&world->random, 0, 2)};
}

static void limit_users(struct world *world)
{
    world->config.limits = random_limits(world);
    if (random_chance(&world->random, 500))
        return;
    for (int i = 0; i < 2; i++)
        *LIST_PUSH(&world->arena, &world->config.queues) =
            (struct queue){.name = i ? "short" : "long", .limits = random_limits(world)};
}

static void play_all(int contention)
{
    int kept = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct play play = {.world.random = random_stream(seed, (uint64_t)contention),
                            .seed = seed,
                            .contention = contention};
        play.world.config.queue_policy = QUEUE_FCFS + seed % 3;
        play.world.config.match_policy = (enum match_policy[]){
            POLICY_LONODE, POLICY_HINODE, POLICY_PACK, POLICY_SPREAD}[seed % 4];
        if (contention & LIMITS)
            limit_users(&play.world);
        world_open(&play.world);
        for (int step = 0; step < STEPS; step++)
            take_step(&play);
        world_close(&play.world);
        kept += play.kept;
    }
    assert_true(kept > SEEDS);
}

static void starts_are_kept_against_anti_affinity_ports_and_claims(void **state)
{
    (void)state;
    play_all(RIVALS);
}

static void starts_are_kept_against_affinity_and_spread(void **state)
{
    (void)state;
    play_all(PEERS);
}

static void starts_are_kept_against_limits(void **state)
{
    (void)state;
    play_all(LIMITS);
}

static void starts_are_kept_against_managers(void **state)
{
    (void)state;
    play_all(MANAGERS);
    play_all(MANAGERS | LIMITS);
}

static void starts_are_kept_against_all_at_once(void **state)
{
    (void)state;
    play_all(RIVALS | PEERS | LIMITS | MANAGERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starts_are_kept_against_anti_affinity_ports_and_claims),
        cmocka_unit_test(starts_are_kept_against_affinity_and_spread),
        cmocka_unit_test(starts_are_kept_against_limits),
        cmocka_unit_test(starts_are_kept_against_managers),
        cmocka_unit_test(starts_are_kept_against_all_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
