/* The device allocator against brute force, on seeded clusters of a few devices. */
#include "match/devices/devices.h"
#include "match/match.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NODES = 3, ROLES = 2, MOST_DEVICES = 20, MOST_PICKS = 64, COUNTER = 3, CAPACITY = 3 };
enum { EVERY_NODE = NODES, ANY_SORT = 2 };

static const char *const names[] = {"n0", "n1", "n2", "wide"};
static const char *const numbers[] = {"0", "1", "2"};
static const char *const sort_selectors[] = {"device.attributes['d'].sort == 0",
                                             "device.attributes['d'].sort == 1", "true"};

struct toy_device {
    uint32_t home; /* a node, or EVERY_NODE */
    int sort;
    int numa;
    int cost; /* of its pool's counter */
    bool shared;
    int users;
};

struct toy_option {
    int sort;
    int count; /* 0 for all */
};

enum toy_rule { RULE_NONE, RULE_SAME, RULE_DISTINCT };

struct toy_claim {
    int requests;
    int options[2];
    struct toy_option option[2][2];
    enum toy_rule rule;
};

struct toy_member {
    const struct toy_claim *claim;
    uint32_t node;
};

struct trial {
    struct arena arena;
    struct random random;
    bool shares; /* counters and capacity; what All then means depends on the order */
    struct toy_device devices[MOST_DEVICES];
    int device_count;
    struct toy_claim claims[ROLES];
    struct role roles[ROLES];
    struct index *index;
    /* What brute force is allocating for, and what it has picked. */
    const struct toy_member *members;
    int member_count;
    int picks[MOST_PICKS];
    int pick_count;
};

static int draw(struct trial *trial, int least, int most)
{
    return (int)random_between(&trial->random, least, most);
}

static bool matches(const struct toy_device *device, const struct toy_option *option, uint32_t node)
{
    return (device->home == node || device->home == EVERY_NODE) &&
           (option->sort == ANY_SORT || option->sort == device->sort);
}

static bool may_pick(const struct trial *trial, const struct toy_device *device, enum toy_rule rule,
                     int first_pick)
{
    int used = 0;
    for (const struct toy_device *other = trial->devices;
         other < trial->devices + trial->device_count; other++)
        used += other->home == device->home && (other->users || other == device) ? other->cost : 0;
    for (int i = first_pick; rule != RULE_NONE && i < trial->pick_count; i++)
        if ((trial->devices[trial->picks[i]].numa == device->numa) == (rule == RULE_DISTINCT))
            return false;
    return used <= COUNTER && device->users < (device->shared ? CAPACITY : 1);
}

struct toy_step {
    int member;
    int request;
    int first_pick; /* of the member */
};

static bool brute_request(struct trial *trial, struct toy_step step);

static bool brute_devices(struct trial *trial, struct toy_step step,
                          const struct toy_option *option, int first, int wanted)
{
    const struct toy_member *member = &trial->members[step.member];
    if (wanted == 0)
        return brute_request(trial,
                             (struct toy_step){step.member, step.request + 1, step.first_pick});
    for (int i = first; i < trial->device_count; i++) {
        struct toy_device *device = &trial->devices[i];
        if (!matches(device, option, member->node) ||
            !may_pick(trial, device, member->claim->rule, step.first_pick))
            continue;
        device->users++;
        trial->picks[trial->pick_count++] = i;
        if (brute_devices(trial, step, option, i + 1, wanted - 1))
            return true;
        device->users--;
        trial->pick_count--;
    }
    return false;
}

static bool brute_request(struct trial *trial, struct toy_step step)
{
    if (step.member == trial->member_count)
        return true;
    const struct toy_member *member = &trial->members[step.member];
    if (step.request == member->claim->requests)
        return brute_request(trial, (struct toy_step){step.member + 1, 0, trial->pick_count});
    for (int i = 0; i < member->claim->options[step.request]; i++) {
        const struct toy_option *option = &member->claim->option[step.request][i];
        int wanted = option->count;
        for (int j = 0; option->count == 0 && j < trial->device_count; j++)
            wanted += matches(&trial->devices[j], option, member->node);
        if (wanted > 0 && brute_devices(trial, step, option, 0, wanted))
            return true;
    }
    return false;
}

/* Tries every way to serve all of them. Given one, that is the scheduler's first choice. */
static bool brute_allocate(struct trial *trial, const struct toy_member *members, int count)
{
    trial->members = members;
    trial->member_count = count;
    return brute_request(trial, (struct toy_step){0, 0, trial->pick_count});
}

static void brute_undo(struct trial *trial, int picks)
{
    while (trial->pick_count > picks)
        trial->devices[trial->picks[--trial->pick_count]].users--;
}

static int brute_take(struct trial *trial, int role, uint32_t node, int most)
{
    struct toy_member member = {&trial->claims[role], node};
    int count = 0;
    while (count < most && brute_allocate(trial, &member, 1))
        count++;
    return count;
}

static struct device device_of(struct trial *trial, const struct toy_device *toy)
{
    struct arena *arena = &trial->arena;
    struct device device = {arena_format(arena, "%d", trial->device_count), .shared = toy->shared};
    *LIST_PUSH(arena, &device.attributes) =
        (struct device_attribute){"sort", ATTRIBUTE_INT, numbers[toy->sort]};
    *LIST_PUSH(arena, &device.attributes) =
        (struct device_attribute){"numa", ATTRIBUTE_INT, numbers[toy->numa]};
    *LIST_PUSH(arena, &device.capacities) =
        (struct device_capacity){"c", "3m", CAPACITY, .usual = 1};
    if (toy->cost)
        *amounts_slot(&device.counters, arena, "set/c") = toy->cost;
    return device;
}

static struct fact draw_slice(struct trial *trial, uint32_t home)
{
    struct device_slice *slice = ARENA_NEW(&trial->arena, struct device_slice, 1);
    *slice =
        (struct device_slice){"d", names[home], 1, 1, .node = home < NODES ? names[home] : NULL};
    *amounts_slot(&slice->counters, &trial->arena, "set/c") = COUNTER;
    for (int left = home < NODES ? draw(trial, 1, 5) : draw(trial, -3, 3); left > 0; left--) {
        struct toy_device *toy = &trial->devices[trial->device_count++];
        *toy = (struct toy_device){.home = home, .sort = draw(trial, 0, 1)};
        toy->numa = draw(trial, 0, 2);
        toy->cost = trial->shares ? draw(trial, 0, 2) : 0;
        toy->shared = trial->shares && draw(trial, 0, 3) == 0;
        *LIST_PUSH(&trial->arena, &slice->devices) = device_of(trial, toy);
    }
    return (struct fact){.name = names[home], .slice = slice};
}

static struct device_claim draw_claim(struct trial *trial, struct toy_claim *toy)
{
    struct arena *arena = &trial->arena;
    struct device_claim claim = {0};
    toy->rule = (enum toy_rule)number_max(draw(trial, -2, 2), 0);
    toy->requests = draw(trial, 1, 2);
    if (toy->rule != RULE_NONE)
        *LIST_PUSH(arena, &claim.constraints) =
            (struct device_constraint){"d/numa", .distinct = toy->rule == RULE_DISTINCT};
    for (int i = 0; i < toy->requests; i++) {
        struct device_request request = {.name = numbers[i]};
        toy->options[i] = draw(trial, 1, 2);
        for (int j = 0; j < toy->options[i]; j++) {
            struct toy_option *option = &toy->option[i][j];
            option->sort = draw(trial, 0, ANY_SORT);
            bool all = !trial->shares && toy->rule == RULE_NONE && draw(trial, 0, 7) == 0;
            option->count = all ? 0 : draw(trial, 1, 2);
            struct device_option *real = LIST_PUSH(arena, &request.options);
            *real = (struct device_option){numbers[i], .count = (uint32_t)option->count};
            *LIST_PUSH(arena, &real->selectors) = sort_selectors[option->sort];
        }
        *LIST_PUSH(arena, &claim.requests) = request;
    }
    return claim;
}

static void trial_open(struct trial *trial, uint64_t seed)
{
    *trial = (struct trial){.random = random_stream(seed, 0), .shares = seed % 3 == 0};
    struct arena *arena = &trial->arena;
    struct nodes nodes = {0};
    struct facts slices = {0};
    for (uint32_t home = 0; home <= NODES; home++) {
        *LIST_PUSH(arena, &slices) = draw_slice(trial, home);
        if (home < NODES)
            *LIST_PUSH(arena, &nodes) = (struct node){.id = home + 1, .name = names[home]};
    }
    trial->index = index_build(&nodes);
    devices_index(trial->index, &slices, &(struct facts){0});
    for (int role = 0; role < ROLES; role++) {
        struct traits *traits = ARENA_NEW(arena, struct traits, 1);
        traits->namespace = "";
        *LIST_PUSH(arena, &traits->device_claims) = draw_claim(trial, &trial->claims[role]);
        traits_seal(traits);
        uint32_t count = (uint32_t)draw(trial, 1, 3);
        trial->roles[role] = (struct role){numbers[role], count, count, .traits = traits};
    }
}

static void trial_close(struct trial *trial)
{
    index_close(trial->index);
    arena_free(&trial->arena);
}

static const struct window now = {.plane = PLANE_NOW};

static void check_moves(struct trial *trial, uint64_t seed)
{
    struct inventory *inventory = inventory_open(trial->index, &now, &trial->arena);
    const struct wish *wishes[ROLES];
    for (int role = 0; role < ROLES; role++)
        wishes[role] = inventory_wish(inventory, trial->roles[role].traits);
    int before[12];
    int moves = 0;
    for (size_t turn = 0; turn < COUNT_OF(before); turn++) {
        int role = draw(trial, 0, ROLES - 1);
        uint32_t node = (uint32_t)draw(trial, 0, NODES - 1);
        before[moves] = trial->pick_count;
        int room = brute_take(trial, role, node, 4);
        brute_undo(trial, before[moves]);
        if (inventory_room(inventory, wishes[role], node, 4) != room)
            fail_msg("seed %llu, turn %zu", (unsigned long long)seed, turn);
        if (room > 0) {
            inventory_take(inventory, wishes[role], node, brute_take(trial, role, node, 1));
            moves++;
        } else if (moves > 0) {
            inventory_undo(inventory);
            brute_undo(trial, before[--moves]);
        }
    }
}

static void each_member_gets_the_first_allocation_that_there_is(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        struct trial trial;
        trial_open(&trial, seed);
        check_moves(&trial, seed);
        trial_close(&trial);
    }
}

/* Whether the members can be served node by node, with role `first` first on each. */
static bool brute_place(struct trial *trial, int first, uint32_t turn, int *left)
{
    if (turn == NODES * ROLES)
        return left[0] + left[1] == 0;
    int role = (first + (int)turn) % ROLES;
    bool placed = false;
    for (int count = 0; !placed && count <= left[role]; count++) {
        int picks = trial->pick_count;
        left[role] -= count;
        placed = brute_take(trial, role, turn / ROLES, count) == count &&
                 brute_place(trial, first, turn + 1, left);
        left[role] += count;
        brute_undo(trial, picks);
    }
    return placed;
}

static enum fit place(struct trial *trial, const struct request *request, struct holds *holds)
{
    struct scope scope = {trial->index, &trial->arena, .policy = POLICY_LONODE};
    return matcher_place(matcher_prepare_quietly(&scope, request), &now, holds);
}

static void add_members(struct trial *trial, const struct holds *holds, struct toy_member *members,
                        int *count)
{
    LIST_EACH(hold, holds)
        for (uint32_t i = 0; i < hold->count; i++)
            members[(*count)++] =
                (struct toy_member){&trial->claims[*hold->role - '0'], hold->node - 1};
}

static void a_gang_fits_if_it_does_in_any_order_and_only_if_devices_exist(void **state)
{
    (void)state;
    int fitting = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        struct trial trial;
        trial_open(&trial, seed);
        struct holds holds;
        enum fit fit = place(&trial, &(struct request){.roles = {trial.roles, ROLES, 0}}, &holds);
        int left[] = {(int)trial.roles[0].count, (int)trial.roles[1].count};
        struct toy_member members[3 * ROLES];
        int count = 0;
        add_members(&trial, &holds, members, &count);
        bool right = fit == FIT_YES ? brute_allocate(&trial, members, count)
                                    : fit == FIT_NO && !(brute_place(&trial, 0, 0, left) &&
                                                         brute_place(&trial, 1, 0, left));
        if (!right)
            fail_msg("seed %llu", (unsigned long long)seed);
        fitting += fit == FIT_YES;
        trial_close(&trial);
    }
    assert_in_range(fitting, 300, 2700);
}

static void what_groups_hold_can_always_be_served_together(void **state)
{
    (void)state;
    int refused = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        struct trial trial;
        trial_open(&trial, seed);
        struct toy_member members[6];
        int count = 0;
        for (uint64_t id = 1; id <= COUNT_OF(members); id++) {
            struct role *role = &trial.roles[draw(&trial, 0, ROLES - 1)];
            role->count = role->min = 1;
            struct group group = {id, .request.roles = {role, 1, 0}, .end = TIME_NEVER};
            refused += place(&trial, &group.request, &group.holds) != FIT_YES;
            usage_count_group(trial.index, &group, 1);
            add_members(&trial, &group.holds, members, &count);
        }
        if (!brute_allocate(&trial, members, count))
            fail_msg("seed %llu", (unsigned long long)seed);
        trial_close(&trial);
    }
    assert_in_range(refused, 1800, 16200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_member_gets_the_first_allocation_that_there_is),
        cmocka_unit_test(a_gang_fits_if_it_does_in_any_order_and_only_if_devices_exist),
        cmocka_unit_test(what_groups_hold_can_always_be_served_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
