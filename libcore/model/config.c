#include "model/config.h"

/* A policy's own name comes before its aliases. */
static const struct {
    const char *name;
    enum match_policy policy;
} match_policies[] = {
    {"lonode", POLICY_LONODE},   {"hinode", POLICY_HINODE},      {"lonodex", POLICY_LONODEX},
    {"hinodex", POLICY_HINODEX}, {"pack", POLICY_PACK},          {"spread", POLICY_SPREAD},
    {"first", POLICY_LONODE},    {"firstnodex", POLICY_LONODEX}, {"low", POLICY_LONODE},
    {"high", POLICY_HINODE},
};

static const char *const queue_policies[] = {
    [QUEUE_UNSAID] = "fcfs",
    [QUEUE_FCFS] = "fcfs",
    [QUEUE_EASY] = "easy",
    [QUEUE_CONSERVATIVE] = "conservative",
};

bool match_policy_parse(const char *name, enum match_policy *policy)
{
    for (size_t i = 0; i < COUNT_OF(match_policies); i++) {
        if (text_equal(match_policies[i].name, name)) {
            *policy = match_policies[i].policy;
            return true;
        }
    }
    return false;
}

const char *match_policy_name(enum match_policy policy)
{
    for (size_t i = 0; i < COUNT_OF(match_policies); i++)
        if (match_policies[i].policy == policy)
            return match_policies[i].name;
    return match_policies[0].name;
}

bool queue_policy_parse(const char *name, enum queue_policy *policy)
{
    for (size_t i = QUEUE_FCFS; i < COUNT_OF(queue_policies); i++) {
        if (text_equal(queue_policies[i], name)) {
            *policy = (enum queue_policy)i;
            return true;
        }
    }
    return false;
}

const char *queue_policy_name(enum queue_policy policy)
{
    return queue_policies[policy];
}

const char *size_measure_name(enum size_measure measure)
{
    static const char *const names[SIZE_MEASURES] = {"nnodes", "ncores", "ngpus"};
    return names[measure];
}

bool assume_parse(const char *text, struct strings *classes, struct arena *arena)
{
    for (;; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ", :");
        if (length == 0 || length > LIMIT_NAME_BYTES)
            return false;
        *LIST_PUSH(arena, classes) = arena_substring(arena, text, length);
        text += length;
        if (*text != ',')
            return *text == '\0';
    }
}

const struct queue *config_queue(const struct config *config, const char *name)
{
    LIST_EACH(queue, &config->queues)
        if (text_equal(queue->name, name))
            return queue;
    return NULL;
}

const struct queue *config_real_queue(const struct config *config, const struct queue *queue)
{
    const struct queue *parent =
        queue && queue->parent ? config_queue(config, queue->parent) : NULL;
    return parent ? parent : queue;
}

enum queue_policy config_queue_policy(const struct config *config, const struct queue *queue)
{
    queue = config_real_queue(config, queue);
    if (queue && queue->queue_policy != QUEUE_UNSAID)
        return queue->queue_policy;
    return config->queue_policy != QUEUE_UNSAID ? config->queue_policy : QUEUE_FCFS;
}

bool config_limits_users(const struct config *config)
{
    LIST_EACH(queue, &config->queues)
        if (queue->limits.user_running || queue->limits.user_managers)
            return true;
    return config->limits.user_running || config->limits.user_managers;
}

int64_t config_duration_limit(const struct config *config, const struct queue *queue)
{
    int64_t limit =
        queue && queue->limits.duration ? queue->limits.duration : config->limits.duration;
    return limit == TIME_NEVER ? 0 : limit;
}
