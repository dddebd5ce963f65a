/* The summary of each run, and the table that compares several. */
#include "lab/sim/summary.h"

static const struct table_column comparison_columns[] = {
    {"POLICY", "policy", cell_plain, false},
    {"RAN", "ran", cell_plain, true},
    {"NEVER RAN", "never_ran", cell_plain, true},
    {"MAKESPAN", "makespan", cell_duration, true},
    {"CPU USE", "cpu", cell_plain, true},
    {"MEAN WAIT", "wait.mean", cell_duration, true},
    {"MEDIAN", "wait.p50", cell_duration, true},
    {"95%", "wait.p95", cell_duration, true},
    {"LONGEST", "wait.max", cell_duration, true},
    {"SLOWDOWN", "bounded_slowdown.mean", cell_plain, true},
    {"MEAN ERROR", "error.mean", cell_duration, true},
    {0},
};

const struct table_form TABLE_OF_RUNS = {"policy", .columns = comparison_columns};

static void write_fraction(struct buffer *out, const char *key, double value)
{
    jsonout_thousandths(out, key, (int64_t)(value * 1000 + 0.5));
}

/* `unit` is how many of a sample make one. */
static void write_samples(struct buffer *out, const char *key, const struct samples *samples,
                          double unit)
{
    static const struct {
        const char *key;
        int percent;
    } points[] = {{"p50", 50}, {"p90", 90}, {"p95", 95}, {"p99", 99}, {"max", 100}, {0}};
    if (samples->count == 0) {
        jsonout_string(out, key, NULL);
        return;
    }
    jsonout_open(out, key, '{');
    write_fraction(out, "mean", samples_mean(samples) / unit);
    for (size_t i = 0; points[i].key; i++)
        write_fraction(out, points[i].key,
                       (double)samples_percentile(samples, points[i].percent) / unit);
    jsonout_close(out, '}');
}

static void write_never_ran(struct buffer *out, const struct score *score)
{
    jsonout_open(out, "never_ran", '[');
    for (enum why why = WHY_NONE + 1; why < WHY_COUNT; why++) {
        const struct never_ran *never = &score->never_ran[why];
        if (never->count == 0)
            continue;
        jsonout_open(out, NULL, '{');
        jsonout_string(out, "why", why_name(why));
        jsonout_integer(out, "count", never->count);
        jsonout_strings(out, "groups", &never->groups);
        record_diagnostic(out, "message", text_or(never->message, why_name(why)));
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

static void write_deadlocks(struct buffer *out, const struct deadlock_events *deadlocks)
{
    if (deadlocks->count == 0)
        return;
    jsonout_open(out, "deadlocks", '[');
    LIST_EACH(deadlock, deadlocks) {
        jsonout_open(out, NULL, '{');
        record_texts(out, "groups", &deadlock->groups);
        record_texts(out, "cancel", &deadlock->cancel);
        record_refusal(out, &deadlock->refusal);
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

static void write_recorded(struct buffer *out, const struct recorded_score *recorded)
{
    if (recorded->waits.count == 0)
        return;
    jsonout_open(out, "recorded", '{');
    jsonout_integer(out, "jobs", (int64_t)recorded->waits.count);
    write_samples(out, "wait", &recorded->waits, 1);
    write_samples(out, "bounded_slowdown", &recorded->slowdowns, 1000);
    write_samples(out, "error", &recorded->errors, 1);
    jsonout_close(out, '}');
}

static void write_summary(struct buffer *out, const struct simulation_result *result)
{
    const struct score *score = &result->score;
    const struct gauge *gauge = &result->gauge;
    jsonout_string(out, "event", "summary");
    jsonout_string(out, "queue_policy", queue_policy_name(result->queue_policy));
    jsonout_string(out, "match_policy", match_policy_name(result->match_policy));
    jsonout_integer(out, "jobs", score->jobs);
    jsonout_integer(out, "ran", (int64_t)score->waits.count);
    jsonout_integer(out, "completed", (int64_t)score->turnarounds.count);
    jsonout_integer(out, "overran", score->overran);
    jsonout_integer(out, "killed", score->killed);
    jsonout_integer(out, "makespan", gauge->makespan);
    jsonout_open(out, "utilisation", '{');
    LIST_EACH(resource, &gauge->resources)
        write_fraction(out, resource->name, gauge_utilisation(gauge, resource));
    jsonout_close(out, '}');
    write_samples(out, "wait", &score->waits, 1);
    write_samples(out, "turnaround", &score->turnarounds, 1);
    write_samples(out, "bounded_slowdown", &score->slowdowns, 1000);
    jsonout_integer(out, "longest_queue", (int64_t)gauge->waiting.peak);
    write_recorded(out, &score->recorded);
    write_never_ran(out, score);
    write_deadlocks(out, &score->deadlocks);
}

static struct buffer *begin_row(struct output *output, const char *label,
                                const struct samples *waits, const struct samples *slowdowns)
{
    struct buffer *out = output_begin(output);
    jsonout_string(out, "policy", label);
    jsonout_integer(out, "ran", (int64_t)waits->count);
    write_samples(out, "wait", waits, 1);
    write_samples(out, "bounded_slowdown", slowdowns, 1000);
    return out;
}

static void write_comparison(struct output *output, const struct simulation_results *results)
{
    const struct recorded_score *recorded = &results->items->score.recorded;
    LIST_EACH(result, results) {
        const struct score *score = &result->score;
        struct buffer *out = begin_row(output, result->label, &score->waits, &score->slowdowns);
        record_count(out, "never_ran", score->jobs - (int64_t)score->waits.count);
        jsonout_integer(out, "makespan", result->gauge.makespan);
        write_fraction(out, "cpu", gauge_cpu_utilisation(&result->gauge));
        if (score->recorded.errors.count > 0)
            write_samples(out, "error", &score->recorded.errors, 1);
        output_end(output);
    }
    if (recorded->waits.count == 0)
        return;
    begin_row(output, "recorded", &recorded->waits, &recorded->slowdowns);
    output_end(output);
}

void summaries_write(struct output *output, const struct simulation_results *results)
{
    if (results->count > 1 && output->format == FORMAT_TABLE) {
        write_comparison(output, results);
        return;
    }
    LIST_EACH(result, results) {
        write_summary(output_begin(output), result);
        output_end(output);
    }
}
