#include "model/request.h"

#include "model/shape.h"

bool tolerations_cover(const struct tolerations *tolerations, const struct taint *taint)
{
    LIST_EACH(toleration, tolerations)
        if ((!toleration->key || text_equal(toleration->key, taint->key)) &&
            (!toleration->value || text_equal(toleration->value, taint->value)) &&
            (!toleration->effect || text_equal(toleration->effect, taint->effect)))
            return true;
    return false;
}

int64_t roles_members(const struct roles *roles)
{
    int64_t members = 0;
    LIST_EACH(role, roles)
        members += role->count;
    return members;
}

bool request_counts_peers(const struct request *request)
{
    LIST_EACH(role, &request->roles)
        if (role_counts_peers(role))
            return true;
    return false;
}

void request_apply_defaults(const struct config *config, struct request *request,
                            struct arena *arena)
{
    request->queue = text_or(request->queue, config->default_queue);
    for (struct request *level = request; level->children;) {
        struct request *child = arena_copy(arena, level->children, sizeof *child);
        child->queue = text_or(child->queue, config->default_queue);
        level->children = child;
        level = child;
    }
    if (request->duration)
        return;
    const struct queue *queue = config_queue(config, request->queue);
    int64_t limit = config_duration_limit(config, queue);
    int64_t usual =
        queue && queue->default_duration ? queue->default_duration : config->default_duration;
    limit = config->only_defaults ? 0 : limit;
    bool by_default = usual && usual != TIME_NEVER && (!limit || usual <= limit);
    request->duration = by_default ? usual : limit;
    request->duration_from = by_default ? "default_duration" : limit ? "limits.duration" : NULL;
}

static void add_shapes(struct request_size *size, const struct shapes *shapes, int64_t copies,
                       bool in_slot)
{
    LIST_EACH(shape, shapes) {
        int64_t count = number_multiply(copies, shape->count.min);
        if (shape_is(shape, TYPE_CORE))
            size->cpu = number_add(size->cpu, number_multiply(count, MILLICORES));
        if (shape_is(shape, TYPE_NODE) && shape_is_held(shape, in_slot))
            size->whole_nodes = number_add(size->whole_nodes, count);
        add_shapes(size, &shape->with, count, in_slot || shape_is(shape, TYPE_SLOT));
    }
}

struct request_size request_size(const struct request *request)
{
    struct request_size size = {0};
    add_shapes(&size, &request->shapes, 1, false);
    LIST_EACH(role, &request->roles) {
        const struct division *division = role->division;
        int64_t cpu = number_multiply(amounts_get(&role->resources, RESOURCE_CPU), role->min);
        if (division)
            cpu = number_max(cpu, number_multiply(amounts_get(&division->each_task, RESOURCE_CPU),
                                                  division->tasks));
        size.cpu = number_add(size.cpu, cpu);
        size.whole_nodes += role->exclusive ? role->min : 0;
    }
    return size;
}
