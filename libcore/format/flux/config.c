/* The JSON of `flux config get` to a configuration. Keys that matching does not use are ignored. */
#include "format/flux/flux.h"

#include "format/flux/jobspec.h"
#include "format/flux/rset.h"
#include "format/native/native.h"

/* Tables of a Flux instance, none of which the native form has. */
static const char *const tables[] = {
    "sched-fluxion-qmanager",
    "sched-fluxion-resource",
    "sched-fluxion-feasibility",
    "sched-simple",
    "policy",
    "resource",
    "access",
    "accounting",
    "archive",
    "bootstrap",
    "broker",
    "content",
    "exec",
    "heartbeat",
    "ingest",
    "job-manager",
    "kvs",
    "sdexec",
    "systemd",
    "tbon",
};

bool flux_knows_config(const struct document *document)
{
    if (native_knows_config(document))
        return false;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (tree_is_object(field_value(document->value, tables[i])))
            return true;
    const struct tree *queues = field_value(document->value, "queues");
    KEY_EACH(name, queues) {
        const struct tree *queue = tree_get(queues, name);
        if (tree_is_object(field_value(queue, "policy")) || field_value(queue, "parent") ||
            field_value(queue, "hosts"))
            return true;
    }
    return false;
}

/* 0 for no limit, which RFC 23 also spells as infinity. */
static int64_t read_duration(struct fields *fields, const struct tree *table, int64_t otherwise)
{
    const char *text = text_or(field_text(fields, table, "duration"), "");
    if (strcasecmp(text, "inf") == 0 || strcasecmp(text, "infinity") == 0)
        return 0;
    return field_duration(fields, table, "duration", otherwise);
}

static const struct tree *job_defaults(struct fields *fields, const struct tree *table)
{
    const struct tree *jobspec =
        field_object(fields, field_object(fields, table, "policy"), "jobspec");
    return field_object(fields, field_object(fields, jobspec, "defaults"), "system");
}

/* TIME_NONE if the table sets none. */
static int64_t duration_limit(struct fields *fields, const struct tree *table)
{
    const struct tree *limits =
        field_object(fields, field_object(fields, table, "policy"), "limits");
    return read_duration(fields, limits, TIME_NONE);
}

/* Those of the table, each in the place of the one that it inherits. -1 is no limit. */
static struct size_limits read_sizes(struct fields *fields, const struct tree *table,
                                     const struct size_limits *inherited)
{
    const struct tree *limits =
        field_object(fields, field_object(fields, table, "policy"), "limits");
    const struct tree *sizes = field_object(fields, limits, "job-size");
    const struct tree *least = field_object(fields, sizes, "min");
    const struct tree *most = field_object(fields, sizes, "max");
    struct size_limits result = {0};
    for (enum size_measure measure = 0; measure < SIZE_MEASURES; measure++) {
        const char *key = size_measure_name(measure);
        struct size_limit limit = {measure, 0, INT64_MAX};
        LIST_EACH(above, inherited)
            if (above->measure == measure)
                limit = *above;
        limit.least = number_max(field_integer(fields, least, key, -1, INT32_MAX, limit.least), 0);
        limit.most = field_integer(fields, most, key, -1, INT32_MAX, limit.most);
        limit.most = limit.most < 0 ? INT64_MAX : limit.most;
        if (limit.least > 0 || limit.most != INT64_MAX)
            *LIST_PUSH(fields->arena, &result) = limit;
    }
    return result;
}

static struct filter read_hosts(struct fields *fields, const struct tree *table)
{
    struct strings hosts = {0};
    if (field_value(table, "requires"))
        field_fail(fields, table, "hosts", "a queue has `hosts` or `requires`, not both");
    if (text_equal(field_text(fields, table, "hosts"), "all"))
        return (struct filter){0};
    field_hostlist(fields, table, "hosts", &hosts);
    if (hosts.count == 0)
        field_fail(fields, table, "hosts", "expected a hostlist of one host or more, or all");
    return label_filter(LABEL_NAME, RELATION_IN, hosts);
}

static void apply_queue_table(struct fields *fields, const struct tree *table, struct queue *queue)
{
    queue->limits.sizes = read_sizes(fields, table, &queue->limits.sizes);
    int64_t limit = duration_limit(fields, table);
    if (limit != TIME_NONE)
        queue->limits.duration = limit ? limit : TIME_NEVER;
    int64_t usual = read_duration(fields, job_defaults(fields, table), TIME_NONE);
    if (usual != TIME_NONE)
        queue->default_duration = usual ? usual : TIME_NEVER;
    struct filter *nodes = &queue->requires;
    if (field_value(table, "hosts"))
        *nodes = read_hosts(fields, table);
    else if (field_value(table, "requires"))
        *nodes = flux_read_properties(fields, table, "requires");
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct queue *)a)->name, ((const struct queue *)b)->name);
}

/* A virtual queue (RFC 33) has its parent's nodes and line, and its policy but for what it sets
 * itself. */
static void read_queues(struct fields *fields, const struct tree *queues, struct config *config)
{
    KEY_EACH(name, queues) {
        const struct tree *table = field_object(fields, queues, name);
        const char *parent = field_string(fields, table, "parent");
        struct queue queue = {.name = arena_string(fields->arena, name), .parent = parent};
        queue.limits.sizes = config->limits.sizes;
        if (parent && !field_value(queues, parent))
            field_fail(fields, table, "parent", "there is no queue %s", parent);
        if (parent && field_value(field_object(fields, queues, parent), "parent"))
            field_fail(fields, table, "parent", "%s is a virtual queue itself", parent);
        if (parent)
            apply_queue_table(fields, field_object(fields, queues, parent), &queue);
        apply_queue_table(fields, table, &queue);
        *LIST_PUSH(fields->arena, &config->queues) = queue;
    }
    LIST_SORT(&config->queues, by_name);
}

/* hybrid protects the first 64 waiting jobs, and conservative reserves for each of those too. */
static enum queue_policy parse_queue_policy(struct fields *fields, const struct tree *table,
                                            const char *key, const char *name)
{
    enum queue_policy policy = QUEUE_UNSAID;
    if (text_equal(name, "hybrid"))
        return QUEUE_CONSERVATIVE;
    if (name && !queue_policy_parse(name, &policy))
        field_fail(fields, table, key, "expected fcfs, easy, hybrid or conservative");
    return policy;
}

/* "batch:easy debug:fcfs" */
static void read_policy_per_queue(struct fields *fields, const struct tree *qmanager,
                                  struct config *config)
{
    static const char key[] = "queue-policy-per-queue";
    char *rest = arena_string(fields->arena, field_text(fields, qmanager, key));
    while (rest) {
        char *policy = strsep(&rest, " ");
        const char *name = strsep(&policy, ":");
        struct queue *queue = (struct queue *)config_queue(config, name);
        if (queue && policy)
            queue->queue_policy = parse_queue_policy(fields, qmanager, key, policy);
        else if (*name)
            field_fail(fields, qmanager, key, "expected QUEUE:POLICY for defined queues, not %s",
                       name);
    }
}

static void read_qmanager(struct fields *fields, const struct tree *qmanager, struct config *config)
{
    const struct tree *parameters = field_object(fields, qmanager, "queue-params");
    int64_t depth = field_integer(fields, parameters, "queue-depth", 1, INT32_MAX, 0);
    int64_t most = field_integer(fields, parameters, "max-queue-depth", 1, INT32_MAX, INT32_MAX);
    config->queue_depth = (uint32_t)((depth ? depth : DEFAULT_QUEUE_DEPTH) > most ? most : depth);
    config->queue_policy = parse_queue_policy(fields, qmanager, "queue-policy",
                                              field_text(fields, qmanager, "queue-policy"));
    read_policy_per_queue(fields, qmanager, config);
}

/* A name, or a custom policy such as "policy=high node_exclusive=true". */
static enum match_policy read_match_policy(struct fields *fields, const struct tree *table)
{
    const char *text = field_text(fields, table, "match-policy");
    enum match_policy policy = POLICY_UNSAID;
    if (text && strchr(text, '=')) {
        bool high = strstr(text, "policy=high") != NULL;
        if (strstr(text, "node_exclusive=true"))
            return high ? POLICY_HINODEX : POLICY_LONODEX;
        return high ? POLICY_HINODE : POLICY_LONODE;
    }
    if (text && !match_policy_parse(text, &policy))
        field_fail(fields, table, "match-policy",
                   "%s is not supported; expected first, firstnodex, low, high, lonode, hinode, "
                   "lonodex or hinodex",
                   text);
    return policy;
}

/* Flux takes the text for an idset if it can be one. */
static const struct filter *read_exclude(struct fields *fields, const struct tree *resource)
{
    const char *text = field_text(fields, resource, "exclude");
    if (!text || !*text)
        return NULL;
    struct filter *filter = ARENA_NEW(fields->arena, struct filter, 1);
    if (!text[strspn(text, "0123456789,-[]")]) {
        *filter =
            (struct filter){.kind = FILTER_RANK, .ranks = field_idset(fields, resource, "exclude")};
        return filter;
    }
    struct strings hosts = {0};
    field_hostlist(fields, resource, "exclude", &hosts);
    *filter = label_filter(LABEL_NAME, RELATION_IN, hosts);
    return filter;
}

void flux_read_config(struct fields *fields, const struct tree *object, struct config *config)
{
    const struct tree *defaults = job_defaults(fields, object);
    int64_t limit = duration_limit(fields, object);
    config->limits.duration = limit == TIME_NONE ? 0 : limit;
    config->limits.sizes = read_sizes(fields, object, &(struct size_limits){0});
    config->only_defaults = true;
    config->default_duration = read_duration(fields, defaults, 0);
    config->default_queue = field_string(fields, defaults, "queue");
    read_queues(fields, field_object(fields, object, "queues"), config);
    if (config->default_queue && !config_queue(config, config->default_queue))
        field_fail(fields, defaults, "queue", "there is no queue %s", config->default_queue);
    read_qmanager(fields, field_object(fields, object, "sched-fluxion-qmanager"), config);
    config->match_policy =
        read_match_policy(fields, field_object(fields, object, "sched-fluxion-resource"));
    config->exclude = read_exclude(fields, field_object(fields, object, "resource"));
}
