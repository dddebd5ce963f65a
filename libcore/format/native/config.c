/* The native configuration: policies, limits and queues. */
#include "format/native/native.h"

static const char *const config_keys[] = {
    "match_policy", "queue_policy",     "queue_depth", "default_queue",     "exclude", "limits",
    "queues",       "default_duration", "assume",      "admission_plugins", "kinds",   "priority",
    NULL,
};
static const char *const queue_keys[] = {
    "requires", "limits", "queue_policy", "default_duration", NULL,
};
static const char *const weight_keys[] = {"age", "size", "fair_share", "half_life", NULL};
static const char *const limit_keys[] = {"duration", "user_running", "user_managers", NULL};

bool native_knows_config(const struct document *document)
{
    for (const char *const *key = config_keys; *key; key++)
        if (strcmp(*key, "queues") != 0 && field_value(document->value, *key))
            return true;
    return false;
}

/* `unlimited` is what a duration of 0 stands for. */
static struct limits read_limits(struct fields *fields, const struct tree *parent,
                                 int64_t unlimited)
{
    const struct tree *object = field_object(fields, parent, "limits");
    field_only(fields, object, limit_keys);
    int64_t duration = field_duration(fields, object, "duration", TIME_NONE);
    struct limits limits = {
        .duration = duration == 0 ? unlimited : duration,
        .user_running = (uint32_t)field_integer(fields, object, "user_running", 0, INT32_MAX, 0),
        .user_managers = (uint32_t)field_integer(fields, object, "user_managers", 0, INT32_MAX, 0),
    };
    if (duration == TIME_NONE)
        limits.duration = 0;
    return limits;
}

static enum queue_policy read_queue_policy(struct fields *fields, const struct tree *parent)
{
    enum queue_policy policy = QUEUE_UNSAID;
    const char *name = field_text(fields, parent, "queue_policy");
    if (name && !queue_policy_parse(name, &policy))
        field_fail(fields, parent, "queue_policy", "expected fcfs, easy or conservative, not '%s'",
                   name);
    return policy;
}

static enum match_policy read_match_policy(struct fields *fields, const struct tree *parent)
{
    enum match_policy policy = POLICY_UNSAID;
    const char *name = field_text(fields, parent, "match_policy");
    if (name && !match_policy_parse(name, &policy))
        field_fail(fields, parent, "match_policy",
                   "expected lonode, hinode, lonodex, hinodex, pack or spread, not '%s'", name);
    return policy;
}

/* `key` or `key=value`, negated by a leading ^. */
static struct filter read_requirement(struct fields *fields, const struct tree *queue,
                                      const char *text)
{
    bool negated = text[0] == '^';
    const char *key = text + negated;
    size_t length = strcspn(key, "=");
    if (length == 0)
        field_fail(fields, queue, "requires", "expected key, key=value or ^key, not '%s'", text);
    struct strings values = {0};
    if (key[length] == '=')
        *LIST_PUSH(fields->arena, &values) = key + length + 1;
    enum relation relation = values.count ? RELATION_IN : RELATION_EXISTS;
    if (negated)
        relation = values.count ? RELATION_NOT_IN : RELATION_ABSENT;
    return label_filter(arena_substring(fields->arena, key, length), relation, values);
}

static void read_queue(struct fields *fields, const struct tree *object, struct queue *queue)
{
    field_only(fields, object, queue_keys);
    struct strings required = native_strings(fields, object, "requires");
    LIST_EACH(text, &required)
        *LIST_PUSH(fields->arena, &queue->requires.parts) = read_requirement(fields, object, *text);
    queue->limits = read_limits(fields, object, TIME_NEVER);
    queue->queue_policy = read_queue_policy(fields, object);
    queue->default_duration = field_duration(fields, object, "default_duration", 0);
}

static struct queues read_queues(struct fields *fields, const struct tree *parent)
{
    struct queues queues = {0};
    const struct tree *object = field_object(fields, parent, "queues");
    KEY_EACH(name, object) {
        if (name[0] == '\0' || strlen(name) > LIMIT_NAME_BYTES)
            field_fail(fields, parent, "queues", "a name has 1 to %d bytes", LIMIT_NAME_BYTES);
        struct queue *queue = LIST_PUSH(fields->arena, &queues);
        queue->name = arena_string(fields->arena, name);
        read_queue(fields, field_object(fields, object, name), queue);
    }
    return queues;
}

static const struct filter *read_exclude(struct fields *fields, const struct tree *parent)
{
    struct strings hostlists = native_strings(fields, parent, "exclude");
    struct filter *filter = ARENA_NEW(fields->arena, struct filter, 1);
    LIST_EACH(text, &hostlists) {
        struct error cause;
        if (!fields->failed && !native_parse_hosts(*text, fields->arena, filter, &cause))
            field_fail(fields, parent, "exclude", "%s", cause.text);
    }
    return filter->requirement.values.count ? filter : NULL;
}

static struct strings read_assume(struct fields *fields, const struct tree *parent)
{
    struct strings classes = {0};
    struct strings texts = native_strings(fields, parent, "assume");
    LIST_EACH(text, &texts)
        if (!assume_parse(*text, &classes, fields->arena))
            field_fail(fields, parent, "assume",
                       "expected classes such as volume, or all, not '%s'", *text);
    return classes;
}

static struct priority_weights read_weights(struct fields *fields, const struct tree *parent)
{
    const struct tree *object = field_object(fields, parent, "priority");
    struct priority_weights weights = {0};
    field_only(fields, object, weight_keys);
    weights.age = field_integer(fields, object, "age", 0, WEIGHT_MOST, 0);
    weights.size = field_integer(fields, object, "size", -WEIGHT_MOST, WEIGHT_MOST, 0);
    weights.fair_share = field_integer(fields, object, "fair_share", 0, WEIGHT_MOST, 0);
    weights.half_life = field_duration(fields, object, "half_life", 0);
    if (weights.half_life == 0 && field_value(object, "half_life"))
        field_fail(fields, object, "half_life", "expected a second or more");
    return weights;
}

void native_read_config(struct fields *fields, const struct tree *object, struct config *config)
{
    field_only(fields, object, config_keys);
    config->match_policy = read_match_policy(fields, object);
    config->queue_policy = read_queue_policy(fields, object);
    config->queue_depth = (uint32_t)field_integer(fields, object, "queue_depth", 1, INT32_MAX, 0);
    config->default_queue = native_name(fields, object, "default_queue");
    config->exclude = read_exclude(fields, object);
    config->limits = read_limits(fields, object, 0);
    config->default_duration = field_duration(fields, object, "default_duration", 0);
    config->assume = read_assume(fields, object);
    config->admission_plugins = native_strings(fields, object, "admission_plugins");
    config->priority = read_weights(fields, object);
    config->queues = read_queues(fields, object);
    if (config->default_queue && config->queues.count &&
        !config_queue(config, config->default_queue))
        field_fail(fields, object, "default_queue", "'%s' is not among the queues",
                   config->default_queue);
}
