/* Claims with no volume against brute force: two roles on a few nodes, each of which has spare
 * volumes of several sizes, or shares them with its zone. */
#include "match/gang/gang.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NODES = 4, ROLES = 2, VOLUMES = 6, TRIALS = 4000 };

static const char *const numerals[] = {"0", "1", "2", "3", "4", "5"};

struct toy {
    int cpu[NODES];
    int home[NODES]; /* the nodes of one home reach the same volumes */
    int volume_home[VOLUMES];
    int volume_size[VOLUMES]; /* 0 once it is taken */
    int count[ROLES];
    int role_cpu[ROLES];
    int claim_size[ROLES];
};

static uint64_t seed;

static int between(int least, int most)
{
    return least + (int)(hash_number(++seed) % (uint64_t)(most - least + 1));
}

static struct toy random_toy(void)
{
    struct toy toy;
    int homes = between(1, NODES);
    for (int node = 0; node < NODES; node++) {
        toy.cpu[node] = between(1, 5);
        toy.home[node] = node % homes;
    }
    for (int volume = 0; volume < VOLUMES; volume++) {
        toy.volume_home[volume] = between(0, homes - 1);
        toy.volume_size[volume] = between(1, 3);
    }
    for (int role = 0; role < ROLES; role++) {
        toy.count[role] = between(1, 3);
        toy.role_cpu[role] = between(1, 2);
        toy.claim_size[role] = between(1, 3);
    }
    return toy;
}

/* With `fixed`, so many members of each role must go on each node. */
static bool can_place(struct toy toy, int fixed[ROLES][NODES])
{
    int role = 0;
    while (role < ROLES && toy.count[role] == 0)
        role++;
    if (role == ROLES)
        return true;
    for (int choice = 0; choice < NODES * VOLUMES; choice++) {
        int node = choice / VOLUMES;
        int volume = choice % VOLUMES;
        if (toy.cpu[node] < toy.role_cpu[role] || toy.home[node] != toy.volume_home[volume] ||
            toy.volume_size[volume] < toy.claim_size[role] || (fixed && !fixed[role][node]))
            continue;
        struct toy next = toy;
        next.count[role]--;
        next.cpu[node] -= toy.role_cpu[role];
        next.volume_size[volume] = 0;
        if (fixed)
            fixed[role][node]--;
        if (can_place(next, fixed))
            return true;
        if (fixed)
            fixed[role][node]++;
    }
    return false;
}

static struct index *index_of(const struct toy *toy, struct arena *arena)
{
    struct nodes nodes = {0};
    for (int i = 0; i < NODES; i++) {
        struct node *node = LIST_PUSH(arena, &nodes);
        *node = (struct node){.id = (uint32_t)i + 1, .name = numerals[i]};
        *amounts_slot(&node->capacity, arena, RESOURCE_CPU) = toy->cpu[i];
        labels_set(&node->labels, arena, "home", numerals[toy->home[i]]);
    }
    return index_build(&nodes);
}

static struct storage_stock stock_of(const struct toy *toy, struct arena *arena)
{
    struct storage_stock stock = {0};
    for (int i = 0; i < VOLUMES; i++) {
        struct strings home = {0};
        *LIST_PUSH(arena, &home) = numerals[toy->volume_home[i]];
        *LIST_PUSH(arena, &stock.offers) =
            (struct volume_offer){numerals[i], .terms = {"local", .bytes = toy->volume_size[i]},
                                  .nodes = label_filter("home", RELATION_IN, home)};
    }
    return stock;
}

static const struct storage_stock *the_stock(void *stock, const char *class)
{
    assert_string_equal(class, "local");
    return stock;
}

static struct request request_of(const struct toy *toy, struct arena *arena)
{
    struct request request = {0};
    for (int i = 0; i < ROLES; i++) {
        struct volume_draw *draw = ARENA_NEW(arena, struct volume_draw, 1);
        draw->terms = (struct storage_terms){"local", .bytes = toy->claim_size[i]};
        struct traits *traits = ARENA_NEW(arena, struct traits, 1);
        traits->namespace = "default";
        *LIST_PUSH(arena, &traits->mounts) = (struct volume_mount){"data", .draw = draw};
        traits_seal(traits);
        struct role *role = LIST_PUSH(arena, &request.roles);
        *role = (struct role){numerals[i], (uint32_t)toy->count[i], (uint32_t)toy->count[i],
                              .traits = traits};
        *amounts_slot(&role->resources, arena, RESOURCE_CPU) = toy->role_cpu[i];
    }
    return request;
}

static bool places(const struct toy *toy, enum match_policy policy, int placed[ROLES][NODES])
{
    struct arena arena = {0};
    struct storage_stock stock = stock_of(toy, &arena);
    struct scope scope = {index_of(toy, &arena), &arena, policy, .stock = {the_stock, &stock}};
    struct request request = request_of(toy, &arena);
    struct error error;
    struct gang *gang = gang_prepare(&scope, &request, &(struct strings){0}, &error);
    struct window now = {.plane = PLANE_NOW};
    struct holds holds = {0};
    enum fit fit = gang_place(gang, view_open(scope.index, &now, &arena), false, &holds);
    assert_int_not_equal(fit, FIT_UNKNOWN);
    for (uint32_t i = 0; fit == FIT_YES && i < holds.count; i++)
        placed[holds.items[i].role[0] - '0'][holds.items[i].node - 1] += (int)holds.items[i].count;
    index_close(scope.index);
    arena_free(&arena);
    return fit == FIT_YES;
}

static void agrees_with_brute_force(void **state)
{
    (void)state;
    int yeses = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct toy toy = random_toy();
        int placed[ROLES][NODES] = {0};
        bool fits = places(&toy, trial % 2 ? POLICY_LONODE : POLICY_SPREAD, placed);
        assert_true(fits ? can_place(toy, placed) : !can_place(toy, NULL));
        yeses += fits;
    }
    assert_in_range(yeses, TRIALS / 5, TRIALS - TRIALS / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
