/* From the flags of rm-gen to a plan, and the plan to stdout. */
#include "lab/gen/gen.h"

/* In the order of their enums. */
#define CLUSTER_FORMATS "kube kwok r jgf"
#define JOBS_FORMATS "native job appwrapper jobspec"
#define DISTRIBUTIONS "such as 4, 1,2,8, 1-8, log:1-64 or exp:4"

enum { RATE_MOST = 100 * 1000 * 1000 };

static bool read_count(const char *text, int64_t least, int64_t most, int64_t *value)
{
    return VALUE_COUNT.parse(text, value, NULL) && *value >= least && *value <= most;
}

static bool read_size(const char *text, int64_t *value)
{
    return read_count(text, 1, LIMIT_MEMBERS, value);
}

static bool read_percent(const char *text, int64_t *value)
{
    return read_count(text, 0, LIMIT_MEMBERS, value);
}

static bool read_time(const char *text, int64_t *value)
{
    return duration_parse(text, value) && *value > 0;
}

static bool parse_positive(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    return read_count(text, 1, INT64_MAX, target);
}

static bool parse_rate(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    return quantity_parse(text, true, target) && *(int64_t *)target <= RATE_MOST;
}

static bool parse_share(const char *text, void *target, struct arena *arena)
{
    return parse_rate(text, target, arena) && *(int64_t *)target <= 1000;
}

static bool parse_sizes(const char *text, void *target, struct arena *arena)
{
    return distribution_parse(text, read_size, arena, target);
}

static bool parse_times(const char *text, void *target, struct arena *arena)
{
    return distribution_parse(text, read_time, arena, target);
}

static bool parse_percents(const char *text, void *target, struct arena *arena)
{
    return distribution_parse(text, read_percent, arena, target);
}

static bool parse_taint(const char *text, void *target, struct arena *arena)
{
    char *effect = arena_string(arena, text);
    char *value = strsep(&effect, ":");
    const char *key = strsep(&value, "=");
    struct taint *taint = LIST_PUSH(arena, (struct taints *)target);
    *taint = (struct taint){key, text_or(value, ""), text_or(effect, "NoSchedule"), false};
    return key[0] != '\0' && console_is_utf8(text) &&
           words_find("NoSchedule PreferNoSchedule NoExecute", taint->effect) >= 0;
}

static bool parse_format(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    *(const char **)target = text_equal(text, "R") ? "r" : text;
    return words_find(VALUE_GENERATED_FORMAT.choices, *(const char **)target) >= 0;
}

const struct value_type VALUE_POSITIVE = {parse_positive, .expected = "a whole number from 1"};
const struct value_type VALUE_SHARE = {parse_share, .expected = "a share from 0 to 1"};
const struct value_type VALUE_RATE = {parse_rate, .expected = "a number from 0 to 100000"};
const struct value_type VALUE_SIZES = {parse_sizes, .expected = "counts from 1, " DISTRIBUTIONS};
const struct value_type VALUE_TIMES = {
    parse_times, .expected = "durations, such as 90s, 1m,5m, 1m-1h, log:1m-8h or exp:10m"};
const struct value_type VALUE_PERCENTS = {parse_percents,
                                          .expected = "percentages, such as 100 or 100-300"};
const struct value_type VALUE_TAINTS = {parse_taint, .expected = "KEY[=VALUE][:EFFECT]",
                                        .repeats = true};
const struct value_type VALUE_GENERATED_FORMAT = {parse_format,
                                                  .choices = CLUSTER_FORMATS " " JOBS_FORMATS};

static bool set_shape(struct node_shape *shape, const char *key, const char *value)
{
    if (!value)
        return false;
    if (text_equal(key, "cores"))
        return read_count(value, 1, LIMIT_UNITS / 4, &shape->cores);
    if (text_equal(key, "gpus"))
        return read_count(value, 0, LIMIT_UNITS / 4, &shape->gpus);
    if (text_equal(key, "memory"))
        return quantity_parse(value, false, &shape->memory);
    return text_equal(key, "weight") && read_count(value, 1, INT32_MAX, &shape->weight);
}

static bool read_shape(const char *text, struct arena *arena, struct node_shape *shape,
                       struct error *error)
{
    for (char *rest = arena_string(arena, text); rest;) {
        char *value = strsep(&rest, ",");
        const char *key = strsep(&value, "=");
        if (!set_shape(shape, key, value))
            return fail_input(error,
                              "--shape: expected cores=N,memory=BYTES,gpus=N,weight=N or some "
                              "of them, not '%s'",
                              text);
    }
    return true;
}

static bool read_shapes(struct generate_options *options, struct arena *arena, struct error *error)
{
    struct node_shape usual = {.weight = 1};
    if (!set_shape(&usual, "cores", text_or(options->cores, "64")))
        return fail_input(error, "--cores: expected a count from 1 to %d", LIMIT_UNITS / 4);
    if (!set_shape(&usual, "gpus", text_or(options->gpus, "0")))
        return fail_input(error, "--gpus: expected a count from 0 to %d", LIMIT_UNITS / 4);
    if (!set_shape(&usual, "memory", text_or(options->memory, "256Gi")))
        return fail_input(error, "--memory: expected a quantity, such as 256Gi");
    struct node_shapes *shapes = &options->cluster.shapes;
    LIST_EACH(text, &options->shapes) {
        struct node_shape *shape = LIST_PUSH(arena, shapes);
        *shape = usual;
        if (!read_shape(*text, arena, shape, error))
            return false;
    }
    if (shapes->count == 0)
        *LIST_PUSH(arena, shapes) = usual;
    return true;
}

static bool run_cluster(struct generate_options *options, const struct sink *sink,
                        struct arena *arena, struct error *error)
{
    struct cluster_plan *plan = &options->cluster;
    int format = words_find(CLUSTER_FORMATS, text_or(options->format, "kube"));
    if (format < 0)
        return fail_input(error, "--format: a cluster's is one of: " CLUSTER_FORMATS);
    plan->format = (enum cluster_format)format;
    plan->seed = (uint64_t)options->seed;
    plan->nodes = options->count;
    plan->pod_gpu_share = options->gpu_share;
    return read_shapes(options, arena, error) && ops_generate_cluster(plan, sink, error);
}

static void default_to(struct distribution *distribution, const struct value_type *type,
                       const char *text, struct arena *arena)
{
    if (distribution->values.count == 0)
        (void)type->parse(text, distribution, arena);
}

static bool run_jobs(struct generate_options *options, const struct sink *sink, struct arena *arena,
                     struct error *error)
{
    struct jobs_plan *plan = &options->jobs;
    int format = words_find(JOBS_FORMATS, text_or(options->format, "native"));
    if (format < 0)
        return fail_input(error, "--format: that of jobs is one of: " JOBS_FORMATS);
    if (!parse_sizes(text_or(options->cores, "1,1,2,4,8"), &plan->cores, arena))
        return fail_input(error, "--cores: expected %s", VALUE_SIZES.expected);
    if (!parse_sizes(text_or(options->gpus, "1,1,2,4,8"), &plan->gpus, arena))
        return fail_input(error, "--gpus: expected %s", VALUE_SIZES.expected);
    if (!quantity_parse(text_or(options->memory, "2Gi"), false, &plan->memory))
        return fail_input(error, "--memory: expected a quantity, such as 2Gi");
    if (options->gpus && options->gpu_share == 0)
        return fail_input(error, "--gpus: no job would have any without a --gpu-share above 0");
    if (options->memory && format == JOBS_JOBSPEC)
        return fail_input(error, "--memory: a version 1 jobspec has no place for it");
    default_to(&plan->runtime, &VALUE_TIMES, "exp:10m", arena);
    default_to(&plan->estimate, &VALUE_PERCENTS, "100-200", arena);
    default_to(&plan->gang_size, &VALUE_SIZES, "2-8", arena);
    default_to(&plan->children, &VALUE_SIZES, "2-8", arena);
    plan->format = (enum jobs_format)format;
    plan->seed = (uint64_t)options->seed;
    plan->count = options->count;
    plan->gpu_share = options->gpu_share;
    return ops_generate_jobs(plan, sink, error);
}

bool generate_run(struct cli *cli, struct generate_options *options, struct error *error)
{
    const struct report *report = &cli->command.report;
    struct sink sink = {&cli->output.records, report->flush, report->context};
    /* Documents are for other commands, and no table can show them. */
    cli->output.format = FORMAT_JSON;
    if (text_equal(cli->verb, "cluster"))
        return run_cluster(options, &sink, &cli->arena, error);
    return run_jobs(options, &sink, &cli->arena, error);
}
