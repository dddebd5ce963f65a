/* The usage rule, over random histories of a gang's pods. */
#include "ops/group/group.h"

#include "base/hash.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NODES = 4, ROLES = 2, HISTORIES = 2000, SNAPSHOTS = 8, GRACE = 25, MEMBERS_MOST = 4 };

static const char *const role_names[ROLES] = {"leader", "worker"};

struct history {
    uint64_t seed;
    struct arena arena;
    struct group group;
    struct role roles[ROLES];
    bool labelled; /* pods name their roles */
    /* The model: what has become of each member. */
    enum { UNSEEN, WAITING, BOUND, LOST } fates[ROLES][MEMBERS_MOST];
    uint32_t nodes[ROLES][MEMBERS_MOST];
    int64_t bindings[ROLES]; /* so far; a replacement looks like any other member */
};

static uint32_t draw(struct history *history, uint32_t below)
{
    return (uint32_t)(hash_number(++history->seed) % below);
}

static void plan_gang(struct history *history)
{
    history->labelled = draw(history, 2);
    history->group.request.roles = (struct roles){history->roles, ROLES, 0};
    for (uint32_t number = 0; number < ROLES; number++) {
        struct role *role = &history->roles[number];
        *role = (struct role){.name = role_names[number], .count = 1 + draw(history, MEMBERS_MOST)};
        *amounts_slot(&role->resources, &history->arena, RESOURCE_CPU) = number + 1;
        for (uint32_t i = 0; i < role->count; i++)
            *LIST_PUSH(&history->arena, &history->group.holds) =
                (struct hold){.node = draw(history, NODES),
                              .role = role->name,
                              .count = 1,
                              .each = role->resources};
    }
}

/* Pods are made, bound and lost. One is bound only once it has been seen waiting. */
static void age_member(struct history *history, uint32_t role, uint32_t i)
{
    if (draw(history, 2) == 0)
        return;
    if (history->fates[role][i] == WAITING) {
        history->fates[role][i] = BOUND;
        history->nodes[role][i] = draw(history, NODES);
        history->bindings[role]++;
    } else {
        history->fates[role][i] = history->fates[role][i] == BOUND ? LOST : WAITING;
    }
}

static struct attendance next_snapshot(struct history *history, int64_t time)
{
    struct attendance attendance = {.most = UINT64_MAX, .time = time, .grace = GRACE};
    for (uint32_t role = 0; role < ROLES; role++) {
        for (uint32_t i = 0; i < history->roles[role].count; i++) {
            age_member(history, role, i);
            struct pod pod = {.role = history->labelled ? role_names[role] : NULL,
                              .node = history->nodes[role][i],
                              .amounts = history->roles[role].resources};
            if (history->fates[role][i] == BOUND)
                *LIST_PUSH(&history->arena, &attendance.live) = pod;
            if (history->fates[role][i] == WAITING)
                *LIST_PUSH(&history->arena, &attendance.waiting) = pod;
        }
    }
    return attendance;
}

static int64_t count_holds(const struct holds *holds, uint32_t role, bool bound)
{
    int64_t count = 0;
    LIST_EACH(hold, holds)
        if (hold->role == role_names[role] && hold->bound == bound)
            count += hold->count;
    return count;
}

static void check_pods_are_bound(const struct holds *holds, const struct pods *live)
{
    int64_t balance[NODES] = {0};
    LIST_EACH(pod, live)
        balance[pod->node] += amounts_get(&pod->amounts, RESOURCE_CPU);
    LIST_EACH(hold, holds)
        if (hold->bound)
            balance[hold->node] -= hold->count * amounts_get(&hold->each, RESOURCE_CPU);
    for (uint32_t node = 0; node < NODES; node++)
        assert_int_equal(balance[node], 0);
}

static void check_role(const struct history *history, uint32_t role)
{
    const struct group *group = &history->group;
    int64_t bound = 0;
    int64_t waiting = 0;
    for (uint32_t i = 0; i < history->roles[role].count; i++) {
        bound += history->fates[role][i] == BOUND;
        waiting += history->fates[role][i] == WAITING;
    }
    int64_t held = count_holds(&group->holds, role, false);
    assert_int_equal(count_holds(&group->holds, role, true), bound);
    assert_true(held >= waiting);
    assert_true(held >= history->roles[role].count - history->bindings[role]);
    assert_int_equal(bound + held + count_holds(&group->vacancies, role, false),
                     history->roles[role].count);
}

static void each_member_counts_once_and_no_waiting_pod_loses_its_room(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < HISTORIES; number++) {
        struct history history = {.seed = number << 32};
        struct group *group = &history.group;
        plan_gang(&history);
        for (int64_t step = 1; step <= SNAPSHOTS; step++) {
            struct attendance attendance = next_snapshot(&history, step * 10);
            attendance.wanted = draw(&history, 2) ? UINT64_MAX : 0;
            members_follow(group, &attendance, &history.arena);
            check_pods_are_bound(&group->holds, &attendance.live);
            for (uint32_t role = 0; role < ROLES; role++)
                check_role(&history, role);

            uint64_t held = members_held(&group->holds);
            assert_false(members_follow(group, &attendance, &history.arena));
            assert_int_equal(members_held(&group->holds), held);
        }
        arena_free(&history.arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_member_counts_once_and_no_waiting_pod_loses_its_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
