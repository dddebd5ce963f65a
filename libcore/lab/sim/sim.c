/* Stdout gets what the virtual clock decides, and stderr all that the real one does. */
#include "lab/sim/sim.h"

#include "lab/sim/summary.h"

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
    {"QUEUE POLICY", "queue_policy", cell_plain, false},
    {"MATCH POLICY", "match_policy", cell_plain, false},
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
    &TABLE_OF_RUNS,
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

static void take_fate(void *context, const struct simulation_results *results,
                      struct ledger *ledger, const struct fate *fate)
{
    struct watcher *watcher = context;
    struct output *output = watcher->output;
    output_judge(output, verdict_of(fate->why));
    if (fate->why == WHY_INVALID && results->done == 0)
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
    if (fate->recorded_wait != TIME_NONE)
        jsonout_integer(out, "recorded_wait", fate->recorded_wait);
    record_flag(out, "killed", fate->killed);
    record_text(out, "why", why_name(fate->why));
    if (results->count > 1) {
        const struct simulation_result *run = &results->items[results->done];
        jsonout_string(out, "queue_policy", queue_policy_name(run->queue_policy));
        jsonout_string(out, "match_policy", match_policy_name(run->match_policy));
    }
    output_end(output);
}

static void hide_progress(struct watcher *watcher)
{
    static const char erase[] = "\r\033[K";
    if (watcher->progress_shown)
        console_write_notes((struct slice){erase, sizeof erase - 1});
    watcher->progress_shown = false;
}

static void show_progress(struct watcher *watcher, const struct simulation_results *results,
                          int64_t elapsed)
{
    const struct simulation_result *run = &results->items[results->done];
    const struct score *score = &run->score;
    struct buffer line = {0};
    buffer_string(&line, "\rrm-sim: ");
    if (results->count > 1)
        buffer_format(&line, "%s (%u/%u): ", run->label, results->done + 1, results->count);
    buffer_format(&line, "%" PRId64 " of %" PRId64 " jobs (%" PRId64 "%%), at ", score->settled,
                  score->jobs, 100 * score->settled / score->jobs);
    duration_format(&line, elapsed);
    buffer_string(&line, "\033[K");
    console_write_notes(buffer_slice(&line));
    buffer_free(&line);
    watcher->progress_shown = true;
    watcher->next_progress = read_clock() + PROGRESS_PERIOD;
}

static bool take_progress(void *context, const struct simulation_results *results, int64_t elapsed,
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
        show_progress(watcher, results, elapsed);
    return true;
}

static bool write_page(const char *path, const struct simulation_results *results,
                       struct error *error)
{
    struct buffer page = {0};
    page_write(&page, results);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(page.data, 1, page.size, file) == page.size;
    written = file && fclose(file) == 0 && written;
    if (!written)
        (void)fail_system(error, "%s: %s", path, strerror(errno));
    buffer_free(&page);
    return written;
}

static bool take_results(void *context, const struct simulation_results *results,
                         struct error *error)
{
    struct watcher *watcher = context;
    summaries_write(watcher->output, results);
    hide_progress(watcher);
    if (!output_flush(watcher->output, error))
        return false;
    double seconds = read_clock() - watcher->started;
    int64_t decisions = 0;
    LIST_EACH(result, results)
        decisions += result->score.decisions;
    console_say("%" PRId64 " jobs and %" PRId64 " decisions in %.3f s: %.0f decisions/s",
                results->items->score.jobs, decisions, seconds, (double)decisions / seconds);
    return !watcher->flags->report || write_page(watcher->flags->report, results, error);
}

bool simulate_run(struct cli *cli, const struct simulate_flags *flags, struct error *error)
{
    struct watcher watcher = {&cli->output, flags, .started = read_clock()};
    const struct simulation_listener listener = {take_fate, take_progress, take_results, &watcher};
    if (!requests_check_stdin(&flags->options.cluster, &flags->options.files, error))
        return false;
    if (isatty(STDERR_FILENO))
        watcher.next_progress = watcher.started + PROGRESS_DELAY;
    cli->output.tables = tables;
    bool done = ops_simulate(&cli->command, &flags->options, &listener, error);
    hide_progress(&watcher);
    return done;
}
