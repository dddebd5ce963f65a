#include "ops/policy/sizes.h"

#include <inttypes.h>

static void add_shapes(const struct shapes *shapes, int64_t copies, int64_t size[SIZE_MEASURES])
{
    static const char *const types[SIZE_MEASURES] = {TYPE_NODE, TYPE_CORE, TYPE_GPU};
    LIST_EACH(shape, shapes) {
        int64_t count = number_multiply(copies, shape->count.min);
        for (enum size_measure measure = 0; measure < SIZE_MEASURES; measure++)
            if (text_equal(shape->type, types[measure]))
                size[measure] = number_add(size[measure], count);
        add_shapes(&shape->with, count, size);
    }
}

static void add_role(const struct role *role, int64_t size[SIZE_MEASURES])
{
    if (role->exclusive || role->one_per_node)
        size[SIZE_NODES] += role->min;
    LIST_EACH(amount, &role->resources) {
        if (resource_is_gpu(amount->name))
            size[SIZE_GPUS] =
                number_add(size[SIZE_GPUS], number_multiply(amount->value, role->min));
        if (!text_equal(amount->name, RESOURCE_CPU))
            continue;
        int64_t cores = cpu_in_whole_cores(amount->value) / unit_amount(TYPE_CORE, NULL);
        size[SIZE_CORES] = number_add(size[SIZE_CORES], number_multiply(cores, role->min));
    }
}

static struct refusal refusal_by(const struct size_limit *limit, int64_t asked,
                                 const struct queue *queue, struct arena *arena)
{
    bool over = asked > limit->most;
    const char *name = size_measure_name(limit->measure);
    struct reason reason = {
        .code = REASON_JOB_SIZE,
        .key = arena_format(arena, "job-size.%s.%s", over ? "max" : "min", name),
        .limit = over ? limit->most : limit->least,
        .count = asked,
        .queue = queue ? queue->name : NULL,
    };
    return refusal_of(arena, reason,
                      arena_format(arena,
                                   "%s of %" PRId64 " is %s the job-size limit of %" PRId64 "%s%s",
                                   name, asked, over ? "over" : "under", reason.limit,
                                   queue ? " in queue " : "", text_or(reason.queue, "")));
}

enum verdict sizes_gate(struct attempt *attempt, enum verdict so_far)
{
    const struct config *config = ledger_config(attempt->session->ledger);
    for (const struct request *level = &attempt->group->request; level; level = level->children) {
        const struct queue *queue = config_queue(config, level->queue);
        const struct size_limits *limits = queue ? &queue->limits.sizes : &config->limits.sizes;
        if (limits->count == 0)
            continue;
        int64_t size[SIZE_MEASURES] = {0};
        add_shapes(&level->shapes, 1, size);
        LIST_EACH(role, &level->roles)
            add_role(role, size);
        LIST_EACH(limit, limits) {
            int64_t asked = size[limit->measure];
            if (asked >= limit->least && asked <= limit->most)
                continue;
            attempt->refusal = refusal_by(limit, asked, queue, attempt->session->scratch);
            return VERDICT_DENIED;
        }
    }
    return so_far;
}
