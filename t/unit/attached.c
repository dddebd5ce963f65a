/* Attach limits against brute force: roles and running pods that share volumes, on a few nodes. */
#include "index/usage.h"
#include "match/gang/gang.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NODES = 4, ROLES = 3, VOLUMES = 4, PODS = 6, TRIALS = 4000 };

#define DISKS RESOURCE_ATTACHMENTS "disk"

static const char *const numerals[] = {"0", "1", "2", "3"};

struct user {
    int cpu;
    unsigned volumes; /* a bit for each that it names */
    int own;
};

struct toy_node {
    int cpu;
    int limit; /* less the users' own volumes */
    unsigned volumes;
};

struct toy {
    struct toy_node nodes[NODES];
    struct user roles[ROLES];
    int count[ROLES];
};

static uint64_t seed;

static int between(int least, int most)
{
    return least + (int)(hash_number(++seed) % (uint64_t)(most - least + 1));
}

static struct user random_user(int cpu)
{
    unsigned first = 1U << between(0, VOLUMES - 1);
    unsigned second = 1U << between(0, 3 * VOLUMES);
    return (struct user){cpu, (first | second) % (1U << VOLUMES), between(0, 4) == 0};
}

static int attachments_free(const struct toy_node *node)
{
    return node->limit - __builtin_popcount(node->volumes);
}

/* False if kube-scheduler would not have let it in. */
static bool add_user(struct toy_node *node, const struct user *user)
{
    bool attaches = user->own || (user->volumes & ~node->volumes);
    node->cpu -= user->cpu;
    node->limit -= user->own;
    node->volumes |= user->volumes;
    return node->cpu >= 0 && (!attaches || attachments_free(node) >= 0);
}

static bool can_place(struct toy toy)
{
    int role = 0;
    while (role < ROLES && toy.count[role] == 0)
        role++;
    if (role == ROLES)
        return true;
    toy.count[role]--;
    for (int node = 0; node < NODES; node++) {
        struct toy next = toy;
        if (add_user(&next.nodes[node], &toy.roles[role]) && can_place(next))
            return true;
    }
    return false;
}

static struct role role_of(const struct user *user, struct arena *arena)
{
    struct traits *traits = ARENA_NEW(arena, struct traits, 1);
    traits->namespace = "default";
    for (int i = 0; i < VOLUMES; i++)
        if (user->volumes >> i & 1)
            *LIST_PUSH(arena, &traits->mounts) =
                (struct volume_mount){numerals[i], .attaches = DISKS, .volume = numerals[i]};
    if (user->own)
        *LIST_PUSH(arena, &traits->mounts) = (struct volume_mount){"own", .attaches = DISKS};
    traits_seal(traits);
    struct role role = {.traits = traits};
    *amounts_slot(&role.resources, arena, RESOURCE_CPU) = user->cpu;
    *amounts_slot(&role.resources, arena, DISKS) = traits->mounts.count;
    return role;
}

/* Some pods come and go again, whether or not they were a volume's first. */
static struct index *random_cluster(struct toy *toy, struct arena *arena)
{
    struct nodes nodes = {0};
    for (int i = 0; i < NODES; i++) {
        toy->nodes[i] = (struct toy_node){between(3, 4), between(1, 3), 0};
        struct node *node = LIST_PUSH(arena, &nodes);
        *node = (struct node){.id = (uint32_t)i + 1, .name = numerals[i]};
        *amounts_slot(&node->capacity, arena, RESOURCE_CPU) = toy->nodes[i].cpu;
        *amounts_slot(&node->capacity, arena, DISKS) = toy->nodes[i].limit;
    }
    struct index *index = index_build(&nodes);
    struct pods leaving = {0};
    for (int i = 0; i < PODS; i++) {
        struct user user = random_user(0);
        struct role role = role_of(&user, arena);
        struct pod pod = {
            .node = (uint32_t)between(1, NODES), .amounts = role.resources, .traits = role.traits};
        usage_count_pod(index, &pod, 1);
        if (between(0, 2) == 0)
            *LIST_PUSH(arena, &leaving) = pod;
        else
            add_user(&toy->nodes[pod.node - 1], &user);
    }
    LIST_EACH(pod, &leaving)
        usage_count_pod(index, pod, -1);
    return index;
}

static struct request random_request(struct toy *toy, struct arena *arena)
{
    struct request request = {0};
    for (int i = 0; i < ROLES; i++) {
        toy->roles[i] = random_user(between(1, 3));
        toy->count[i] = between(1, 2);
        struct role *role = LIST_PUSH(arena, &request.roles);
        *role = role_of(&toy->roles[i], arena);
        role->name = numerals[i];
        role->count = role->min = (uint32_t)toy->count[i];
    }
    return request;
}

static bool one_trial(enum match_policy policy)
{
    struct arena arena = {0};
    struct toy toy;
    struct scope scope = {random_cluster(&toy, &arena), &arena, .policy = policy};
    struct request request = random_request(&toy, &arena);
    struct view *view = view_open(scope.index, &(struct window){.plane = PLANE_NOW}, &arena);
    for (uint32_t i = 0; i < NODES; i++)
        assert_int_equal(view_free(view, index_position(scope.index, i + 1),
                                   (uint32_t)index_column(scope.index, DISKS)),
                         attachments_free(&toy.nodes[i]));
    struct error error;
    struct holds holds = {0};
    struct gang *gang = gang_prepare(&scope, &request, &(struct strings){0}, &error);
    enum fit fit = gang_place(gang, view, false, &holds);
    assert_int_equal(fit, can_place(toy) ? FIT_YES : FIT_NO);
    LIST_EACH(hold, &holds)
        for (uint32_t i = 0; i < hold->count; i++)
            assert_true(add_user(&toy.nodes[hold->node - 1], &toy.roles[hold->role[0] - '0']));
    index_close(scope.index);
    arena_free(&arena);
    return fit == FIT_YES;
}

static void agrees_with_brute_force(void **state)
{
    (void)state;
    int yeses = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        yeses += one_trial(trial % 2 ? POLICY_LONODE : POLICY_SPREAD);
    assert_in_range(yeses, TRIALS / 5, TRIALS - TRIALS / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
