/* The placer of roles against brute force, on seeded toy gangs near the limit of what fits.
 * RM_TRIALS multiplies the number of trials. */
#include "match/gang/gang.h"
#include "base/bitmap.h"
#include "base/memory.h"
#include "index/index.h"
#include "toy.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum feature {
    FILTERS = 1,
    SOLITUDE = 2, /* ports, exclusive roles, one to a node */
    REPULSION = 4,
    ATTRACTION = 8,
    SPREAD = 16,
    LOCALITY = 32,
    ELASTIC = 64,
    EVERYTHING = 127,
};

static const char *const level_keys[] = {[LEVEL_HOST] = "host", [LEVEL_ZONE] = "zone"};
static const char *const numerals[] = {"0", "1", "2", "3", "4", "5", "6"};

static uint64_t seed;

static int between(int least, int most)
{
    return least + (int)(hash_number(++seed) % (uint64_t)(most - least + 1));
}

static bool one_in(int cases)
{
    return between(1, cases) == 1;
}

static int trials(int usual)
{
    const char *factor = getenv("RM_TRIALS");
    return factor ? usual * (int)strtol(factor, NULL, 10) : usual;
}

static struct toy_term random_term(int own_app)
{
    struct toy_term term = {.level = between(LEVEL_HOST, LEVEL_ZONE)};
    term.app = one_in(2) ? own_app : between(1, 3);
    term.skew = one_in(4) ? 2 : 1;
    term.min_domains = one_in(8) ? 3 : 0;
    term.honors_pool = !one_in(4);
    term.honors_taint = one_in(2);
    return term;
}

static struct toy_role random_role(int features, int count)
{
    struct toy_role role = {.count = count, .min = count};
    role.cpu = between(0, 4);
    role.memory = between(0, 4);
    role.app = between(1, 3);
    role.pool = features & FILTERS && one_in(4) ? between(1, 2) : NONE;
    role.tolerates = one_in(2);
    role.port = features & SOLITUDE && one_in(6) ? between(1, 2) : NONE;
    role.exclusive = features & SOLITUDE && one_in(10);
    role.one_per_node = features & SOLITUDE && one_in(10);
    role.in_one_zone = features & LOCALITY && one_in(4);
    role.slice = features & LOCALITY && one_in(5) ? 2 : NONE;
    if (features & ELASTIC && one_in(2))
        role.min = between(0, count);
    if (features & REPULSION && one_in(4))
        role.repels = random_term(role.app);
    if (features & ATTRACTION && one_in(3))
        role.attracts = random_term(role.app);
    for (int i = 0; i < TOY_SPREADS; i++)
        if (features & SPREAD && one_in(3))
            role.spreads[i] = random_term(role.app);
    return role;
}

/* The nodes have about what the members ask for in all. */
static void add_nodes(struct toy *toy, int features)
{
    int cpu = 0;
    int memory = 0;
    for (int role = 0; role < toy->roles; role++) {
        cpu += toy->role[role].count * toy->role[role].cpu;
        memory += toy->role[role].count * toy->role[role].memory;
    }
    for (int i = 0; i < toy->nodes; i++) {
        struct toy_node *node = &toy->node[i];
        node->cpu = cpu / toy->nodes + between(1, 4);
        node->memory = memory / toy->nodes + between(1, 4);
        node->pods = one_in(4) ? between(1, 3) : 110;
        if (i > 0 && one_in(2))
            *node = node[-1];
        node->zone = one_in(12) ? NONE : between(1, toy->nodes > 4 ? 3 : 2);
        node->pool = between(1, 2);
        node->tainted = features & FILTERS && one_in(6);
    }
}

static struct toy random_toy(int features, int nodes, int roles, int members)
{
    struct toy toy = {.nodes = nodes, .roles = roles, .kinds = roles + between(0, 2)};
    int counts[TOY_ROLES] = {0};
    for (int member = 0; member < members; member++)
        counts[member < roles ? member : between(0, roles - 1)]++;
    for (int role = 0; role < roles; role++)
        toy.role[role] = random_role(features, counts[role]);
    add_nodes(&toy, features);
    for (int kind = roles; kind < toy.kinds; kind++) {
        toy.role[kind] = random_role(features, 1);
        toy.role[kind].exclusive = false;
        toy.role[kind].cpu /= 2;
        toy.role[kind].memory /= 2;
        toy.residents.of[kind][between(0, nodes - 1)] = 1;
    }
    toy.within_zone = features & LOCALITY && one_in(5);
    toy.min_total = features & ELASTIC && one_in(3) ? between(1, members) : 0;
    return toy;
}

/* A toy in the engine's terms. */
struct world {
    struct arena arena;
    struct scope scope;
    struct request request;
    struct gang *gang;
};

static struct amounts amounts_of(struct arena *arena, int cpu, int memory)
{
    struct amounts amounts = {0};
    if (cpu)
        *amounts_slot(&amounts, arena, RESOURCE_CPU) = cpu;
    if (memory)
        *amounts_slot(&amounts, arena, RESOURCE_MEMORY) = memory;
    return amounts;
}

static struct requirement equal_to(struct arena *arena, const char *key, int number)
{
    struct requirement requirement = {.key = key, .relation = RELATION_IN};
    *LIST_PUSH(arena, &requirement.values) = numerals[number];
    return requirement;
}

static struct peer_term term_of(struct arena *arena, const struct toy_term *toy)
{
    struct peer_term term = {.topology = level_keys[toy->level]};
    *LIST_PUSH(arena, &term.selector) = equal_to(arena, "app", toy->app);
    *LIST_PUSH(arena, &term.namespaces) = "default";
    return term;
}

static const struct traits *traits_of(struct arena *arena, const struct toy_role *toy)
{
    struct traits *traits = ARENA_NEW(arena, struct traits, 1);
    traits->namespace = "default";
    labels_set(&traits->labels, arena, "app", numerals[toy->app]);
    if (toy->port)
        *LIST_PUSH(arena, &traits->ports) = (struct port){(uint32_t)toy->port, "TCP", NULL};
    if (toy->repels.level)
        *LIST_PUSH(arena, &traits->repels) = term_of(arena, &toy->repels);
    traits_seal(traits);
    return traits;
}

static struct role role_of(struct arena *arena, const struct toy_role *toy, int number)
{
    struct role role = {
        .name = arena_format(arena, "%d", number),
        .count = (uint32_t)toy->count,
        .min = (uint32_t)toy->min,
        .exclusive = toy->exclusive,
        .one_per_node = toy->one_per_node,
        .resources = amounts_of(arena, toy->cpu, toy->memory),
        .traits = traits_of(arena, toy),
        .locality = {.key = toy->in_one_zone ? "zone" : NULL,
                     .slice_key = toy->slice ? "host" : NULL,
                     .slice_size = (uint32_t)toy->slice},
    };
    if (toy->pool)
        *LIST_PUSH(arena, &role.rules) = (struct node_rule){
            "selector", "pool", {FILTER_LABEL, .requirement = equal_to(arena, "pool", toy->pool)}};
    if (toy->tolerates)
        *LIST_PUSH(arena, &role.tolerations) = (struct toleration){.key = "special"};
    if (toy->attracts.level)
        *LIST_PUSH(arena, &role.attracts) = term_of(arena, &toy->attracts);
    for (const struct toy_term *term = toy->spreads; term < toy->spreads + TOY_SPREADS; term++)
        if (term->level)
            *LIST_PUSH(arena, &role.spreads) =
                (struct spread){term_of(arena, term), (uint32_t)term->skew,
                                (uint32_t)term->min_domains, term->honors_pool, term->honors_taint};
    return role;
}

static struct index *index_of(struct arena *arena, const struct toy *toy)
{
    struct nodes nodes = {0};
    for (int i = 0; i < toy->nodes; i++) {
        const struct toy_node *own = &toy->node[i];
        struct node *node = LIST_PUSH(arena, &nodes);
        *node = (struct node){(uint32_t)i + 1, numerals[i],
                              .capacity = amounts_of(arena, own->cpu, own->memory)};
        *amounts_slot(&node->capacity, arena, RESOURCE_PODS) = own->pods;
        labels_set(&node->labels, arena, "host", numerals[i]);
        labels_set(&node->labels, arena, "pool", numerals[own->pool]);
        if (own->zone)
            labels_set(&node->labels, arena, "zone", numerals[own->zone]);
        if (own->tainted)
            *LIST_PUSH(arena, &node->taints) = (struct taint){"special", "", "NoSchedule", false};
    }
    struct index *index = index_build(&nodes);
    for (int kind = toy->roles; kind < toy->kinds; kind++) {
        const struct toy_role *own = &toy->role[kind];
        struct pod pod = {.amounts = amounts_of(arena, own->cpu, own->memory),
                          .traits = traits_of(arena, own)};
        for (pod.node = 1; pod.node <= (uint32_t)toy->nodes; pod.node++)
            if (toy->residents.of[kind][pod.node - 1])
                usage_count_pod(index, &pod, 1);
    }
    return index;
}

static void world_open(struct world *world, const struct toy *toy, enum match_policy policy,
                       bool reversed)
{
    *world = (struct world){0};
    struct arena *arena = &world->arena;
    world->scope = (struct scope){index_of(arena, toy), arena, .policy = policy};
    world->request.within = toy->within_zone ? "zone" : NULL;
    world->request.min_total = (uint32_t)toy->min_total;
    for (int i = 0; i < toy->roles; i++) {
        int number = reversed ? toy->roles - 1 - i : i;
        *LIST_PUSH(arena, &world->request.roles) = role_of(arena, &toy->role[number], number);
    }
    struct strings unchecked = {0};
    struct error error;
    world->gang = gang_prepare(&world->scope, &world->request, &unchecked, &error);
    assert_non_null(world->gang);
    assert_int_equal(unchecked.count, 0);
}

static void world_close(struct world *world)
{
    index_close(world->scope.index);
    arena_free(&world->arena);
}

static const struct window now = {.plane = PLANE_NOW};

static struct view *view_of(struct world *world)
{
    return view_open(world->scope.index, &now, &world->arena);
}

static enum fit place(const struct toy *toy, enum match_policy policy, bool reversed,
                      struct toy_counts *counts)
{
    struct world world;
    world_open(&world, toy, policy, reversed);
    struct holds holds = {0};
    enum fit fit = gang_place(world.gang, view_of(&world), false, &holds);
    *counts = toy->residents;
    LIST_EACH(hold, &holds)
        counts->of[strtol(hold->role, NULL, 10)][hold->node - 1] += hold->count;
    if (fit != FIT_YES) {
        struct refusal refusal = gang_explain(world.gang, view_of(&world));
        assert_true(strlen(refusal.message) > 0);
        assert_true(refusal.reasons.count > 0);
    }
    world_close(&world);
    return fit;
}

#define EXPECT(condition, trial)                                                                   \
    if (!(condition))                                                                              \
    fail_msg("trial %d: %s", trial, #condition)

static enum match_policy random_policy(void)
{
    static const enum match_policy policies[] = {POLICY_LONODE, POLICY_HINODE, POLICY_PACK,
                                                 POLICY_SPREAD};
    return policies[between(0, COUNT_OF(policies) - 1)];
}

/* The verdict, which must be a decision, with a valid placement, in either order of roles. */
static bool decide(const struct toy *toy, int trial, struct toy_counts *counts)
{
    enum match_policy policy = random_policy();
    struct toy_counts reversed;
    enum fit fit = place(toy, policy, false, counts);
    EXPECT(fit != FIT_UNKNOWN, trial);
    EXPECT(place(toy, policy, true, &reversed) == fit, trial);
    EXPECT(memcmp(counts, &reversed, sizeof reversed) == 0, trial);
    EXPECT(fit == FIT_NO || (toy_is_complete(toy, counts) && toy_reaches(toy, counts)), trial);
    return fit == FIT_YES;
}

static bool could_be_larger(struct toy toy, const struct toy_counts *counts)
{
    toy.min_total = 1;
    for (int role = 0; role < toy.roles; role++) {
        toy.role[role].min = toy_members(&toy, counts, role);
        toy.min_total += toy.role[role].min;
    }
    return toy_fits(&toy);
}

static struct toy small_toy(int features, int trial)
{
    seed = (uint64_t)features << 48 | (uint64_t)trial << 16;
    int roles = between(1, 4);
    int nodes = between(2, 4);
    return random_toy(features, nodes, roles, between(roles, 7));
}

static void agrees_with_brute_force(void **state)
{
    int features = *(const int *)*state;
    int fitted = 0;
    int count = trials(400);
    for (int trial = 0; trial < count; trial++) {
        struct toy toy = small_toy(features, trial);
        struct toy_counts counts;
        bool fits = decide(&toy, trial, &counts);
        EXPECT(fits == toy_fits(&toy), trial);
        EXPECT(!fits || !(features & ELASTIC) || !could_be_larger(toy, &counts), trial);
        fitted += fits;
    }
    assert_in_range(fitted, count / 10, count - count / 20);
}

static void decides_six_nodes_and_sixteen_pods(void **state)
{
    int features = *(const int *)*state;
    for (int trial = 0; trial < trials(60); trial++) {
        seed = (uint64_t)features << 56 | (uint64_t)trial << 16;
        struct toy toy = random_toy(features, TOY_NODES, one_in(3) ? 16 : between(1, 6), 16);
        struct toy_counts counts;
        decide(&toy, trial, &counts);
    }
}

/* Sixteen different pods that fill six nodes to the brim, and then a little more or less. */
static void finds_a_perfect_packing(void **state)
{
    (void)state;
    for (int trial = 0; trial < trials(30); trial++) {
        seed = (uint64_t)trial << 16;
        struct toy toy = {.nodes = TOY_NODES, .roles = TOY_ROLES, .kinds = TOY_ROLES};
        for (int role = 0; role < TOY_ROLES; role++) {
            struct toy_role *own = &toy.role[role];
            struct toy_node *node = &toy.node[role < TOY_NODES ? role : between(0, TOY_NODES - 1)];
            *own = (struct toy_role){.count = 1, .min = 1, .cpu = between(100, 400)};
            own->memory = trial % 2 ? between(100, 400) : 0;
            node->cpu += own->cpu;
            node->memory += own->memory;
            node->pods = TOY_ROLES;
        }
        struct toy_counts counts;
        EXPECT(decide(&toy, trial, &counts), trial);
        for (int node = 0; node < TOY_NODES; node++)
            toy.node[node].cpu += between(-5, 6);
        decide(&toy, trial, &counts);
    }
}

/* One slice would break the spread, and two keep it. */
static void grows_past_a_minimum_that_does_not_fit(void **state)
{
    (void)state;
    struct toy toy = {.nodes = 2, .roles = 1, .kinds = 1};
    toy.node[0] = toy.node[1] = (struct toy_node){.pods = 3};
    toy.role[0] = (struct toy_role){.count = 6, .min = 2, .slice = 2, .app = 1};
    toy.role[0].spreads[0] = (struct toy_term){LEVEL_HOST, .app = 1, .skew = 1};
    struct toy_counts counts;
    assert_true(decide(&toy, 0, &counts));
    assert_int_equal(toy_members(&toy, &counts, 0), 4);
}

static void candidates_are_the_nodes_that_take_one_member(void **state)
{
    (void)state;
    for (int trial = 0; trial < trials(400); trial++) {
        struct toy toy = small_toy(EVERYTHING, trial);
        struct world world;
        world_open(&world, &toy, POLICY_LONODE, false);
        struct candidate_sets sets = gang_candidates(world.gang, view_of(&world));
        for (int role = 0; role < toy.roles; role++)
            for (int node = 0; node < toy.nodes; node++)
                EXPECT(bitmap_test(sets.items[role].nodes, (uint32_t)node) ==
                           toy_may_bind(&toy, &toy.residents, role, node),
                       trial);
        world_close(&world);
    }
}

static bool copies_fit(struct toy toy, int64_t copies)
{
    for (int role = 0; role < toy.roles; role++) {
        toy.role[role].count *= (int)copies;
        toy.role[role].min *= (int)copies;
    }
    return toy_fits(&toy);
}

static void copies_are_as_many_as_fit_together(void **state)
{
    (void)state;
    for (int trial = 0; trial < trials(200); trial++) {
        seed = (uint64_t)trial << 16;
        int roles = between(1, 2);
        struct toy toy = random_toy(FILTERS | REPULSION | SPREAD, 3, roles, between(roles, 3));
        for (int node = 0; node < toy.nodes; node++)
            toy.node[node].pods = between(2, 4);
        struct world world;
        world_open(&world, &toy, random_policy(), false);
        int64_t copies = gang_copies(world.gang, &now);
        world_close(&world);
        EXPECT(copies_fit(toy, copies) && !copies_fit(toy, copies + 1), trial);
    }
}

#define WITH(test, features)                                                                       \
    {                                                                                              \
#test " with " #features, test, NULL, NULL, &(int)                                         \
        {                                                                                          \
            features                                                                               \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH(agrees_with_brute_force, FILTERS),
        WITH(agrees_with_brute_force, SOLITUDE | REPULSION),
        WITH(agrees_with_brute_force, ATTRACTION),
        WITH(agrees_with_brute_force, SPREAD | FILTERS),
        WITH(agrees_with_brute_force, LOCALITY),
        WITH(agrees_with_brute_force, ELASTIC | FILTERS | SOLITUDE),
        WITH(agrees_with_brute_force, ELASTIC | ATTRACTION | SPREAD),
        WITH(agrees_with_brute_force, EVERYTHING),
        WITH(decides_six_nodes_and_sixteen_pods, FILTERS | ELASTIC),
        WITH(decides_six_nodes_and_sixteen_pods, SOLITUDE | REPULSION),
        WITH(decides_six_nodes_and_sixteen_pods, ATTRACTION),
        WITH(decides_six_nodes_and_sixteen_pods, SPREAD),
        WITH(decides_six_nodes_and_sixteen_pods, LOCALITY),
        WITH(decides_six_nodes_and_sixteen_pods, EVERYTHING),
        cmocka_unit_test(finds_a_perfect_packing),
        cmocka_unit_test(grows_past_a_minimum_that_does_not_fit),
        cmocka_unit_test(candidates_are_the_nodes_that_take_one_member),
        cmocka_unit_test(copies_are_as_many_as_fit_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
