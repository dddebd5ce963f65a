/* Stdout gets what the virtual clock decides, and stderr all that the real one does. */
#include "lab/sim/sim.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* A table is aligned over one flush, so it gathers more. */
enum { JSON_BATCH = 64 << 10, TABLE_BATCH = 4 << 20 };
#define PROGRESS_DELAY 1.0
#define PROGRESS_PERIOD 0.25

struct watcher {
    struct output *output;
    const struct simulate_flags *flags;
    double started;
    double next_progress; /* never, unless stderr is a terminal */
    bool progress_shown;
};

static const struct table_column job_columns[] = {
    {"GROUP", "group", cell_plain, false},
    {"USER", "user", cell_plain, false},
    {"STATUS", "status", cell_plain, false},
    {"SUBMITTED", "submitted", cell_plain, true},
    {"WAIT", "wait", cell_duration, true},
    {"TURNAROUND", "turnaround", cell_duration, true},
    {"NEVER RAN", "why", cell_plain, false},
    {"REMARKS", NULL, cell_remarks, false},
    {0},
};

static const struct table_form *const tables[] = {
    &(const struct table_form){"status", .columns = job_columns},
    NULL,
};

static double read_clock(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static enum exit_verdict verdict_of(enum why why)
{
    if (why == WHY_NONE || why == WHY_INCOMPLETE)
        return EXIT_YES;
    if (why == WHY_UNDECIDED)
        return EXIT_UNDECIDED;
    return why == WHY_INVALID ? EXIT_INVALID : EXIT_NO;
}

static void take_fate(void *context, struct ledger *ledger, const struct fate *fate)
{
    struct watcher *watcher = context;
    struct output *output = watcher->output;
    output_judge(output, verdict_of(fate->why));
    if (fate->why == WHY_INVALID)
        console_note(&output->notes, answer_error(fate->answer));
    if (watcher->flags->summary_only)
        return;
    int64_t finish = fate->turnaround == TIME_NONE ? TIME_NONE : fate->submitted + fate->turnaround;
    struct buffer *out = output_begin(output);
    record_answer(out, ledger, fate->answer, finish, &output->scratch);
    if (!fate->answer->group)
        record_time(out, "submitted", fate->submitted);
    record_time(out, "finish", finish);
    record_time(out, "wait", fate->wait);
    record_time(out, "turnaround", fate->turnaround);
    record_text(out, "why", why_name(fate->why));
    output_end(output);
}

static void hide_progress(struct watcher *watcher)
{
    static const char erase[] = "\r\033[K";
    if (watcher->progress_shown)
        console_write_notes((struct slice){erase, sizeof erase - 1});
    watcher->progress_shown = false;
}

static void show_progress(struct watcher *watcher, const struct score *score, int64_t elapsed)
{
    struct buffer line = {0};
    buffer_format(&line, "\rrm-sim: %" PRId64 " of %" PRId64 " jobs (%" PRId64 "%%), at ",
                  score->settled, score->jobs, 100 * score->settled / score->jobs);
    duration_format(&line, elapsed);
    buffer_string(&line, "\033[K");
    console_write_notes(buffer_slice(&line));
    buffer_free(&line);
    watcher->progress_shown = true;
    watcher->next_progress = read_clock() + PROGRESS_PERIOD;
}

static bool take_progress(void *context, const struct score *score, int64_t elapsed,
                          struct error *error)
{
    struct watcher *watcher = context;
    struct output *output = watcher->output;
    size_t batch = output->format == FORMAT_TABLE ? TABLE_BATCH : JSON_BATCH;
    if (output->records.size >= batch || output->notes.size > 0) {
        if (output->notes.size > 0 || isatty(STDOUT_FILENO))
            hide_progress(watcher);
        if (!output_flush(output, error))
            return false;
    }
    if (watcher->next_progress > 0 && read_clock() >= watcher->next_progress)
        show_progress(watcher, score, elapsed);
    return true;
}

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
    write_fraction(out, "mean", samples->sum / (double)samples->count / unit);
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

static void write_summary(struct buffer *out, const struct simulation_result *result)
{
    const struct score *score = result->score;
    const struct gauge *gauge = result->gauge;
    jsonout_string(out, "event", "summary");
    jsonout_string(out, "queue_policy", queue_policy_name(result->queue_policy));
    jsonout_string(out, "match_policy", match_policy_name(result->match_policy));
    jsonout_integer(out, "jobs", score->jobs);
    jsonout_integer(out, "ran", (int64_t)score->waits.count);
    jsonout_integer(out, "completed", (int64_t)score->turnarounds.count);
    jsonout_integer(out, "overran", score->overran);
    jsonout_integer(out, "makespan", gauge->makespan);
    jsonout_open(out, "utilisation", '{');
    LIST_EACH(resource, &gauge->resources)
        write_fraction(out, resource->name, gauge_utilisation(gauge, resource));
    jsonout_close(out, '}');
    write_samples(out, "wait", &score->waits, 1);
    write_samples(out, "turnaround", &score->turnarounds, 1);
    write_samples(out, "bounded_slowdown", &score->slowdowns, 1000);
    jsonout_integer(out, "longest_queue", (int64_t)gauge->waiting.peak);
    write_never_ran(out, score);
    write_deadlocks(out, &score->deadlocks);
}

static bool write_page(const char *path, const struct simulation_result *result,
                       struct error *error)
{
    struct buffer page = {0};
    page_write(&page, result);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(page.data, 1, page.size, file) == page.size;
    written = file && fclose(file) == 0 && written;
    if (!written)
        (void)fail_system(error, "%s: %s", path, strerror(errno));
    buffer_free(&page);
    return written;
}

static bool take_result(void *context, const struct simulation_result *result, struct error *error)
{
    struct watcher *watcher = context;
    write_summary(output_begin(watcher->output), result);
    output_end(watcher->output);
    hide_progress(watcher);
    if (!output_flush(watcher->output, error))
        return false;
    double seconds = read_clock() - watcher->started;
    console_say("%" PRId64 " jobs and %" PRId64 " decisions in %.3f s: %.0f decisions/s",
                result->score->jobs, result->score->decisions, seconds,
                (double)result->score->decisions / seconds);
    return !watcher->flags->report || write_page(watcher->flags->report, result, error);
}

bool simulate_run(struct cli *cli, const struct simulate_flags *flags, struct error *error)
{
    struct watcher watcher = {&cli->output, flags, .started = read_clock()};
    const struct simulation_listener listener = {take_fate, take_progress, take_result, &watcher};
    if (!requests_check_stdin(&flags->options.cluster, &flags->options.files, error))
        return false;
    if (isatty(STDERR_FILENO))
        watcher.next_progress = watcher.started + PROGRESS_DELAY;
    cli->output.tables = tables;
    bool done = ops_simulate(&cli->command, &flags->options, &listener, error);
    hide_progress(&watcher);
    return done;
}
