/* The report: its frame, and the sections that show one run over time. */
#include "lab/sim/page.h"

#include "lab/sim/plot.h"

#include <inttypes.h>

enum { NAMES_MOST = 8, NAME_BYTES = 80, MESSAGE_BYTES = 400 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>resmatch simulation</title>\n<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1f2933;background:#fff;max-width:1000px;"
    "margin:28px auto;padding:0 16px}\n"
    "h1{font-size:24px;margin:0}h2{font-size:17px;margin:28px 0 0}p{margin:2px 0 "
    "6px;color:#52606d}\n"
    "dl{display:flex;flex-wrap:wrap;gap:10px;margin:16px 0}\n"
    "dl div{flex:1 1 auto;background:#f3f5f8;border-radius:6px;padding:10px 14px}\n"
    "dt{font-size:13px;color:#52606d;overflow-wrap:anywhere}dd{margin:0;font-size:22px;"
    "font-weight:600}\n"
    ".pair{display:flex;flex-wrap:wrap;gap:0 20px}.pair section{flex:1 1 400px;max-width:490px}\n"
    "table{border-collapse:collapse;width:100%;margin-top:6px;font-variant-numeric:tabular-nums}\n"
    "th,td{text-align:left;vertical-align:top;padding:5px 10px;border-bottom:1px solid #e4e7eb}\n"
    "td{overflow-wrap:break-word;max-width:420px}th{font-size:13px;color:#52606d}"
    ".n{text-align:right}\n"
    ".bar{width:24%}.bar i{display:block;height:12px;margin-top:5px;background:var(--c)}\n"
    ".sizes .bar{width:60%}.sizes td{padding-top:2px;padding-bottom:2px}.on td{border:0}\n"
    "details{margin-top:24px;border-top:2px solid #cbd2d9;padding-top:10px}\n"
    "summary{font-size:20px;font-weight:600;cursor:pointer}\n"
    "text{font-size:11px;fill:#52606d}.grid{stroke:#e4e7eb}.axis{stroke:#9aa5b1}\n"
    ".line{fill:none;stroke:var(--c);stroke-width:1.5}.area{fill:var(--c)}\n"
    ".band{stroke:var(--c);shape-rendering:crispEdges}\n"
    ".key span{margin-right:14px;white-space:nowrap;font-size:13px}\n"
    ".key i{display:inline-block;width:11px;height:11px;margin-right:5px;background:var(--c)}\n"
    ".c0{--c:#2166ac}.c1{--c:#e08214}.c2{--c:#1b9e77}.c3{--c:#c2378a}.c4{--c:#7570b3}"
    ".c5{--c:#8c6d31}.c6{--c:#56b4e9}.c7{--c:#666}\n"
    ".h0{--c:#f1f4f8}.h1{--c:#d6e4f2}.h2{--c:#b9d3ea}.h3{--c:#97bfe0}.h4{--c:#70a6d3}"
    ".h5{--c:#4c8bc3}.h6{--c:#2f6fae}.h7{--c:#1b5390}.h8{--c:#0c3566}\n"
    ".free .h1{--c:#d9efd9}.free .h2{--c:#bde2bd}.free .h3{--c:#9bd29f}.free .h4{--c:#74bf80}"
    ".free .h5{--c:#4ca864}.free .h6{--c:#2f8e4e}.free .h7{--c:#16723a}.free .h8{--c:#085228}\n"
    "</style>\n</head>\n<body>\n";

/* Two units are enough to read: 3h25m, and not 3h25m17s. */
const char *page_time(struct report_page *page, double seconds)
{
    int64_t whole = (int64_t)(seconds + 0.5);
    int64_t grain = whole >= 86400 ? 3600 : whole >= 3600 ? 60 : 1;
    struct buffer text = {0};
    duration_format(&text, (whole + grain / 2) / grain * grain);
    const char *copy = arena_string(&page->arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

const char *page_name(struct report_page *page, const char *name)
{
    return plot_text(name, NAME_BYTES, &page->arena);
}

static const char *resource_word(struct report_page *page, const struct resource_gauge *resource)
{
    if (text_equal(resource->name, RESOURCE_CPU))
        return arena_format(&page->arena, "%ss", page->results->words.core);
    return page_name(page, resource->name);
}

/* A sentence for a plot over time, if a step of it is longer than a second. */
static const char *means_note(struct report_page *page)
{
    int shift = page->gauge->running.shift;
    return shift ? arena_format(&page->arena, " Each step is the mean over %s.",
                                page_time(page, (double)(INT64_C(1) << shift)))
                 : "";
}

static void write_figure(struct report_page *page, const char *name, const char *value)
{
    buffer_format(page->out, "<div><dt>%s</dt><dd>%s</dd></div>\n", name, value);
}

void page_heading(struct report_page *page, const char *title, const char *explanation)
{
    buffer_format(page->out, "<h2>%s</h2>\n<p>%s</p>\n", title, explanation);
}

static void write_key(struct report_page *page, char palette, uint32_t colour, const char *markup)
{
    buffer_format(page->out, "<span><i class=\"%c%u\"></i>%s</span> ", palette, colour, markup);
}

struct shown_resources {
    const struct resource_gauge *items[PLOT_COLOURS];
    uint32_t count;
};

/* Those that were ever in use. */
static struct shown_resources resources_shown(const struct report_page *page)
{
    struct shown_resources shown = {0};
    LIST_EACH(resource, &page->gauge->resources)
        if (resource->used.integral > 0 && shown.count < PLOT_COLOURS)
            shown.items[shown.count++] = resource;
    return shown;
}

static void write_overview(struct report_page *page, const struct simulation_result *result)
{
    const struct score *score = page->score;
    struct arena *arena = &page->arena;
    struct shown_resources shown = resources_shown(page);
    int64_t never_ran = score->jobs - (int64_t)score->waits.count;
    buffer_format(page->out,
                  "<p>Queue policy %s, match policy %s. Time runs from the first submission.</p>\n"
                  "<dl>\n",
                  queue_policy_name(result->queue_policy), match_policy_name(result->match_policy));
    write_figure(page, "makespan", page_time(page, (double)page->gauge->makespan));
    write_figure(page, "jobs that ran", arena_format(arena, "%zu", score->waits.count));
    if (never_ran)
        write_figure(page, "never ran", arena_format(arena, "%" PRId64, never_ran));
    if (score->killed)
        write_figure(page, "killed at their limit", arena_format(arena, "%" PRId64, score->killed));
    LIST_EACH(resource, &shown)
        write_figure(
            page, arena_format(arena, "%s in use", resource_word(page, *resource)),
            arena_format(arena, "%.1f%%", 100 * gauge_utilisation(page->gauge, *resource)));
    buffer_string(page->out, "</dl>\n");
}

const char *page_ratio(struct report_page *page, double thousandths)
{
    return arena_format(&page->arena, "%.2f", thousandths / 1000);
}

static void write_samples(struct report_page *page, const char *name, const struct samples *samples,
                          const char *(*show)(struct report_page *page, double value))
{
    static const int percents[] = {50, 90, 99, 100, 0};
    if (samples->count == 0)
        return;
    buffer_format(page->out, "<tr><td>%s<td class=\"n\">%s", name,
                  show(page, samples_mean(samples)));
    for (const int *percent = percents; *percent; percent++)
        buffer_format(page->out, "<td class=\"n\">%s",
                      show(page, (double)samples_percentile(samples, *percent)));
    buffer_byte(page->out, '\n');
}

static void write_percentiles(struct report_page *page)
{
    buffer_string(page->out, "<table>\n<tr><th><th class=\"n\">mean<th class=\"n\">median"
                             "<th class=\"n\">90%<th class=\"n\">99%<th class=\"n\">longest\n");
    write_samples(page, "Wait", &page->score->waits, page_time);
    write_samples(page, "Turnaround", &page->score->turnarounds, page_time);
    write_samples(page, "Bounded slowdown", &page->score->slowdowns, page_ratio);
    buffer_string(page->out, "</table>\n");
}

static void write_utilisation(struct report_page *page)
{
    struct plot_line lines[PLOT_COLOURS];
    struct shown_resources shown = resources_shown(page);
    if (shown.count == 0)
        return;
    page_heading(page, "Utilisation",
                 arena_format(&page->arena, "The share of the cluster that %ss hold.%s",
                              page->results->words.occupant, means_note(page)));
    buffer_string(page->out, "<div class=\"key\">");
    for (uint32_t i = 0; i < shown.count; i++) {
        lines[i] = (struct plot_line){&shown.items[i]->used, 100 / shown.items[i]->capacity};
        write_key(page, 'c', i, resource_word(page, shown.items[i]));
    }
    buffer_string(page->out, "</div>\n");
    plot_lines(page->out, "Utilisation over time", lines, shown.count, true);
}

static void write_count(struct report_page *page, const char *title, const char *verb,
                        const struct time_series *series)
{
    if (series->peak == 0)
        return;
    page_heading(page, title,
                 arena_format(&page->arena, "At most %.0f %s at once.%s", series->peak, verb,
                              means_note(page)));
    plot_lines(page->out, arena_format(&page->arena, "%s over time", title),
               &(struct plot_line){series, 1}, 1, false);
}

static void write_histogram(struct report_page *page, const char *title, const char *explanation,
                            const char *label, const struct samples *samples)
{
    if (samples->sum == 0)
        return;
    buffer_string(page->out, "<section>\n");
    page_heading(page, title, explanation);
    plot_histogram(page->out, label, samples);
    buffer_string(page->out, "</section>\n");
}

static void write_histograms(struct report_page *page)
{
    buffer_string(page->out, "<div class=\"pair\">\n");
    write_histogram(page, "Dispatch time", "Jobs by their wait, from submission to start.",
                    "Histogram of dispatch times", &page->score->waits);
    write_histogram(page, "Completion time", "Jobs by their turnaround, from submission to end.",
                    "Histogram of completion times", &page->score->turnarounds);
    buffer_string(page->out, "</div>\n");
}

static void write_rows(struct report_page *page, const char *label, const struct gauge_rows *rows,
                       bool free)
{
    buffer_string(page->out, "<div class=\"key\">");
    write_key(page, 'h', 0, free ? "none free" : "idle");
    write_key(page, 'h', PLOT_SHADES / 2, "half");
    write_key(page, 'h', PLOT_SHADES - 1, free ? "all free" : "full");
    if (rows->nodes > rows->count)
        buffer_format(page->out, "<span>A row is the mean of up to %u neighbouring nodes.</span>",
                      (rows->nodes + rows->count - 1) / rows->count);
    buffer_string(page->out, "</div>\n");
    plot_rows(page->out, label, rows, free, &page->arena);
}

static void write_gpus(struct report_page *page)
{
    const struct gauge *gauge = page->gauge;
    bool used = false;
    LIST_EACH(row, &gauge->gpu_rows)
        used |= row->used.integral > 0;
    if (!used)
        return;
    page_heading(
        page, "Free GPUs per node",
        arena_format(&page->arena,
                     "Nodes by their number of free GPUs, and then node by node. GPUs that "
                     "are free in ones and twos are of no use to a large %s.%s",
                     page->results->words.occupant, means_note(page)));
    buffer_string(page->out, "<section class=\"free\">\n<div class=\"key\">");
    for (uint32_t free = 0; free <= FREE_GPUS_MOST; free++)
        if (gauge->free_gpus[free].integral > 0)
            write_key(page, 'h', free,
                      arena_format(&page->arena, "%u%s free", free,
                                   free == FREE_GPUS_MOST ? " or more" : ""));
    buffer_string(page->out, "</div>\n");
    plot_stack(page->out, "Nodes by free GPUs over time", gauge->free_gpus, gauge->gpu_rows.nodes);
    write_rows(page, "Free GPUs of each node over time", &gauge->gpu_rows, true);
    buffer_string(page->out, "</section>\n");
}

static void write_timeline(struct report_page *page)
{
    if (page->gauge->core_rows.count == 0 || page->gauge->running.time == 0)
        return;
    page_heading(page, "Timeline of nodes",
                 arena_format(&page->arena, "The share of each node's %ss that is held.%s",
                              page->results->words.core, means_note(page)));
    write_rows(page, "Timeline of nodes", &page->gauge->core_rows, false);
}

static void write_cause(struct report_page *page, const char *why, int64_t count,
                        const struct strings *groups, const char *message)
{
    uint32_t shown = (uint32_t)number_min(groups->count, NAMES_MOST);
    buffer_format(page->out, "<tr><td>%s<td class=\"n\">%" PRId64 "<td>", why, count);
    for (uint32_t i = 0; i < shown; i++)
        buffer_format(page->out, "%s%s", i ? ", " : "", page_name(page, groups->items[i]));
    buffer_format(page->out, "%s<td>%s\n", shown && count > shown ? ", &hellip;" : "",
                  plot_text(text_or(message, ""), MESSAGE_BYTES, &page->arena));
}

static void write_never_ran(struct report_page *page)
{
    const struct score *score = page->score;
    if ((int64_t)score->waits.count == score->jobs)
        return;
    page_heading(page, "Jobs that never ran", "Each message is that of the first such job.");
    buffer_string(page->out, "<table>\n<tr><th>why<th class=\"n\">jobs<th>names<th>message\n");
    for (enum why why = WHY_NONE + 1; why < WHY_COUNT; why++) {
        const struct never_ran *never = &score->never_ran[why];
        if (never->count > 0)
            write_cause(page, why_name(why), never->count, &never->groups, never->message);
    }
    buffer_string(page->out, "</table>\n");
    if (score->deadlocks.count == 0)
        return;
    page_heading(page, "Deadlocks", "Running parents whose children could never start.");
    buffer_string(page->out, "<table>\n<tr><th>set<th class=\"n\">parents<th>groups<th>message\n");
    for (uint32_t i = 0; i < score->deadlocks.count && i < ROWS_MOST; i++) {
        const struct event *deadlock = &score->deadlocks.items[i];
        write_cause(page, arena_format(&page->arena, "%u", i + 1), deadlock->groups.count,
                    &deadlock->groups, deadlock->refusal.message);
    }
    buffer_string(page->out, "</table>\n");
}

static void write_run(struct report_page *page, const struct simulation_result *result)
{
    bool alone = page->results->count == 1;
    page->score = &result->score;
    page->gauge = &result->gauge;
    write_overview(page, result);
    if (page->score->waits.count > 0)
        write_percentiles(page);
    write_never_ran(page);
    if (alone) {
        page_comparison(page);
        page_sizes(page);
    }
    write_utilisation(page);
    write_count(page, "Queue length", "waited", &page->gauge->waiting);
    write_count(page, "Running jobs", "ran", &page->gauge->running);
    write_histograms(page);
    write_gpus(page);
    write_timeline(page);
    page_queues(page);
    page_users(page);
}

void page_write(struct buffer *out, const struct simulation_results *results)
{
    struct report_page page = {.out = out, .results = results};
    const struct simulation_result *first = results->items;
    uint32_t nodes = first->gauge.core_rows.nodes;
    buffer_string(out, head);
    buffer_format(out, "<h1>Simulation of %" PRId64 " job%s on %u node%s</h1>\n", first->score.jobs,
                  first->score.jobs == 1 ? "" : "s", nodes, nodes == 1 ? "" : "s");
    if (results->count == 1) {
        write_run(&page, first);
    } else {
        page_comparison(&page);
        page_sizes(&page);
        LIST_EACH(result, results) {
            buffer_format(out, "<details open>\n<summary>Under %s</summary>\n", result->label);
            write_run(&page, result);
            buffer_string(out, "</details>\n");
        }
    }
    buffer_string(out, "</body>\n</html>\n");
    arena_free(&page.arena);
}
