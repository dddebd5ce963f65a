/* A small cluster in memory, driven through the operations, one transaction a step. */
#ifndef UNIT_WORLD_H
#define UNIT_WORLD_H

#include "base/random.h"
#include "model/schema.h"
#include "ops/admit/admit.h"
#include "ops/group/group.h"
#include "ops/inspect/state.h"
#include "ops/queue/queue.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { WORLD_NODES = 4, WORLD_GROUPS = 128 };

struct world {
    struct arena arena;
    struct command command;
    struct random random;
    struct config config;
    bool flux; /* cores have ids */
    uint32_t nodes;
    int64_t cores[WORLD_NODES];
    int deadlocks; /* events since this was last zeroed */

    /* The state after the last step, by id. A node's id is its number plus 1. */
    struct arena seen;
    const struct group *groups[WORLD_GROUPS];
    uint32_t count;

    /* The step under way. */
    const struct request *request;
    struct submit_options options;
    const struct group *leaving;
    enum status status;
};

static void ignore_answer(void *context, struct ledger *ledger, const struct answer *answer)
{
    (void)context;
    (void)ledger;
    (void)answer;
}

static void count_event(void *context, const struct event *event)
{
    ((struct world *)context)->deadlocks += strcmp(event->name, "deadlock") == 0;
}

static void ignore_discard(void *context)
{
    (void)context;
}

static bool ignore_flush(void *context, struct error *error)
{
    (void)context;
    (void)error;
    return true;
}

static bool read_groups(struct ledger *ledger, void *context, struct error *error)
{
    struct world *world = context;
    (void)error;
    arena_reset(&world->seen);
    world->count = 0;
    uint64_t id = 0;
    for (const struct group *group; (group = ledger_group_after(ledger, id, &world->seen));
         id = group->id) {
        assert_true(world->count < WORLD_GROUPS);
        world->groups[world->count++] = group;
    }
    return true;
}

static void world_step(struct world *world, bool (*work)(struct session *, void *, struct error *))
{
    struct error error;
    assert_true(command_transact(&world->command, ACCESS_CREATE, work, world, &error));
    assert_true(ledger_transact(world->command.store, ACCESS_READ, read_groups, world, &error));
}

static bool put_nodes(struct session *session, void *context, struct error *error)
{
    struct world *world = context;
    (void)error;
    for (uint32_t i = 0; i < world->nodes; i++) {
        uint32_t cores = (uint32_t)world->cores[i];
        struct part whole = {.type = "node", .end_bit = cores + 1};
        struct unit_run run = {.type = "core",
                               .resource = RESOURCE_CPU,
                               .first_bit = 1,
                               .count = cores,
                               .size = 1,
                               .amount = 1000};
        struct layout layout = {{&whole, 1, 0}, {&run, 1, 0}};
        struct node node = {.name = arena_format(session->scratch, "n%u", i)};
        *amounts_slot(&node.capacity, session->scratch, RESOURCE_CPU) = cores * INT64_C(1000);
        labels_set(&node.labels, session->scratch, LABEL_HOSTNAME, node.name);
        labels_set(&node.labels, session->scratch, "zone", i % 2 ? "odd" : "even");
        node.layout = world->flux ? &layout : NULL;
        node.rank = world->flux ? i : 0;
        ledger_put_node(session->ledger, &node);
    }
    ledger_put_config(session->ledger, &world->config);
    ledger_reindex(session->ledger);
    return true;
}

/* The caller has set `random` and `config`. */
static void world_open(struct world *world)
{
    world->command = (struct command){
        .store = store_create(NULL),
        .now = 1000,
        .report = {.answer = ignore_answer,
                   .event = count_event,
                   .discard = ignore_discard,
                   .flush = ignore_flush,
                   .context = world},
    };
    world->flux = random_chance(&world->random, 500);
    world->nodes = (uint32_t)random_between(&world->random, 1, WORLD_NODES);
    for (uint32_t i = 0; i < world->nodes; i++)
        world->cores[i] = random_between(&world->random, 2, 6);
    world_step(world, put_nodes);
}

/* The index and every derived table must be what the records give. */
static void world_check(struct world *world)
{
    struct state_counts counts = {0};
    struct error error;
    if (!ops_state_check(&world->command, &counts, &error))
        fail_msg("%s", error.text);
}

static void world_close(struct world *world)
{
    world_check(world);
    store_destroy(world->command.store);
    arena_free(&world->arena);
    arena_free(&world->seen);
}

static struct request *world_request(struct world *world, int64_t members, int64_t cores)
{
    struct request *request = ARENA_NEW(&world->arena, struct request, 1);
    struct role *role = LIST_PUSH(&world->arena, &request->roles);
    *role = (struct role){.name = "main", .count = (uint32_t)members, .min = (uint32_t)members};
    *amounts_slot(&role->resources, &world->arena, RESOURCE_CPU) = cores * 1000;
    return request;
}

static int64_t member_cores(const struct request *request)
{
    return request->roles.items[0].resources.items[0].value / 1000;
}

/* Whether the request fits in these free cores. */
static inline bool fits_in(const struct world *world, const int64_t *free,
                           const struct request *request)
{
    int64_t members = 0;
    for (uint32_t i = 0; i < world->nodes; i++)
        members += free[i] > 0 ? free[i] / member_cores(request) : 0;
    return members >= request->roles.items[0].count;
}

static bool admit_step(struct session *session, void *context, struct error *error)
{
    struct world *world = context;
    (void)error;
    world->status =
        admit_submit(session, world->request, (struct admit_terms){0}, &world->options).status;
    return true;
}

static enum status world_submit(struct world *world, const struct request *request,
                                struct submit_options options)
{
    world->request = request;
    world->options = options;
    world_step(world, admit_step);
    return world->status;
}

static inline bool release_step(struct session *session, void *context, struct error *error)
{
    struct world *world = context;
    (void)error;
    end_group(session, world->leaving, &(struct release){.outcome = OUTCOME_COMPLETED});
    return true;
}

static inline void world_release(struct world *world, const struct group *group)
{
    world->leaving = group;
    world_step(world, release_step);
}

static inline bool dispatch_step(struct session *session, void *context, struct error *error)
{
    (void)context;
    (void)error;
    dispatch(session);
    return true;
}

#endif
