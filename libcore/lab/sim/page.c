/* The sections of the report. Every list is cut short, and every name goes through plot_text(). */
#include "lab/sim/simulate.h"

#include "lab/sim/plot.h"

#include <inttypes.h>

enum { ROWS_MOST = 20, NAMES_MOST = 8, NAME_BYTES = 80, MESSAGE_BYTES = 400 };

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
    ".pair{display:flex;flex-wrap:wrap;gap:0 20px}.pair section{flex:1 1 400px}\n"
    "table{border-collapse:collapse;width:100%;margin-top:6px;font-variant-numeric:tabular-nums}\n"
    "th,td{text-align:left;vertical-align:top;padding:5px 10px;border-bottom:1px solid #e4e7eb}\n"
    "td{overflow-wrap:break-word;max-width:420px}th{font-size:13px;color:#52606d}"
    ".n{text-align:right}\n"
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

struct report_page {
    struct buffer *out;
    const struct score *score;
    const struct gauge *gauge;
    struct arena arena;
};

/* Two units are enough to read: 3h25m, and not 3h25m17s. */
static const char *rough_time(struct report_page *page, double seconds)
{
    int64_t whole = (int64_t)(seconds + 0.5);
    int64_t grain = whole >= 86400 ? 3600 : whole >= 3600 ? 60 : 1;
    struct buffer text = {0};
    duration_format(&text, (whole + grain / 2) / grain * grain);
    const char *copy = arena_string(&page->arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

static const char *name_of(struct report_page *page, const char *name)
{
    return plot_text(name, NAME_BYTES, &page->arena);
}

static void write_figure(struct report_page *page, const char *name, const char *value)
{
    buffer_format(page->out, "<div><dt>%s</dt><dd>%s</dd></div>\n", name, value);
}

static void write_heading(struct report_page *page, const char *title, const char *explanation)
{
    buffer_format(page->out, "<h2>%s</h2>\n<p>%s</p>\n", title, explanation);
}

static void write_key(struct report_page *page, char palette, uint32_t colour, const char *markup)
{
    buffer_format(page->out, "<span><i class=\"%c%u\"></i>%s</span> ", palette, colour, markup);
}

static uint32_t resources_shown(const struct report_page *page)
{
    return (uint32_t)number_min(page->gauge->resources.count, PLOT_COLOURS);
}

static void write_overview(struct report_page *page, const struct simulation_result *result)
{
    const struct score *score = page->score;
    struct arena *arena = &page->arena;
    buffer_format(page->out,
                  "<h1>Simulation of %" PRId64 " jobs on %u nodes</h1>\n"
                  "<p>Queue policy %s, match policy %s. Time runs from the first submission.</p>\n"
                  "<dl>\n",
                  score->jobs, page->gauge->core_rows.nodes,
                  queue_policy_name(result->queue_policy), match_policy_name(result->match_policy));
    write_figure(page, "makespan", rough_time(page, (double)page->gauge->makespan));
    write_figure(page, "jobs that ran", arena_format(arena, "%zu", score->waits.count));
    write_figure(page, "never ran",
                 arena_format(arena, "%" PRId64, score->jobs - (int64_t)score->waits.count));
    for (uint32_t i = 0; i < resources_shown(page); i++) {
        const struct resource_gauge *resource = &page->gauge->resources.items[i];
        write_figure(page, arena_format(arena, "%s in use", name_of(page, resource->name)),
                     arena_format(arena, "%.1f%%", 100 * gauge_utilisation(page->gauge, resource)));
    }
    buffer_string(page->out, "</dl>\n");
}

static const char *rough_ratio(struct report_page *page, double thousandths)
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
                  show(page, samples->sum / (double)samples->count));
    for (const int *percent = percents; *percent; percent++)
        buffer_format(page->out, "<td class=\"n\">%s",
                      show(page, (double)samples_percentile(samples, *percent)));
    buffer_byte(page->out, '\n');
}

static void write_percentiles(struct report_page *page)
{
    buffer_string(page->out, "<table>\n<tr><th><th class=\"n\">mean<th class=\"n\">median"
                             "<th class=\"n\">90%<th class=\"n\">99%<th class=\"n\">longest\n");
    write_samples(page, "Wait", &page->score->waits, rough_time);
    write_samples(page, "Turnaround", &page->score->turnarounds, rough_time);
    write_samples(page, "Bounded slowdown", &page->score->slowdowns, rough_ratio);
    buffer_string(page->out, "</table>\n");
}

static void write_utilisation(struct report_page *page)
{
    struct plot_line lines[PLOT_COLOURS];
    if (resources_shown(page) == 0)
        return;
    write_heading(page, "Utilisation", "The share of the cluster that jobs and its own pods hold.");
    buffer_string(page->out, "<div class=\"key\">");
    for (uint32_t i = 0; i < resources_shown(page); i++) {
        const struct resource_gauge *resource = &page->gauge->resources.items[i];
        lines[i] = (struct plot_line){&resource->used, 100 / resource->capacity};
        write_key(page, 'c', i, name_of(page, resource->name));
    }
    buffer_string(page->out, "</div>\n");
    plot_lines(page->out, "Utilisation over time", lines, resources_shown(page), true);
}

static void write_count(struct report_page *page, const char *title, const char *verb,
                        const struct time_series *series)
{
    write_heading(page, title,
                  series->peak > 0
                      ? arena_format(&page->arena, "At most %.0f %s at once.", series->peak, verb)
                      : arena_format(&page->arena, "No job %s.", verb));
    plot_lines(page->out, arena_format(&page->arena, "%s over time", title),
               &(struct plot_line){series, 1}, 1, false);
}

static void write_histograms(struct report_page *page)
{
    buffer_string(page->out, "<div class=\"pair\">\n<section>\n");
    write_heading(page, "Dispatch time", "Jobs by their wait, from submission to start.");
    plot_histogram(page->out, "Histogram of dispatch times", &page->score->waits);
    buffer_string(page->out, "</section>\n<section>\n");
    write_heading(page, "Completion time", "Jobs by their turnaround, from submission to end.");
    plot_histogram(page->out, "Histogram of completion times", &page->score->turnarounds);
    buffer_string(page->out, "</section>\n</div>\n");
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
    if (gauge->gpu_rows.count == 0) {
        write_heading(page, "Free GPUs per node", "The cluster has no GPUs.");
        return;
    }
    write_heading(page, "Free GPUs per node",
                  "Nodes by their number of free GPUs, and then node by node. GPUs that are free "
                  "in ones and twos are of no use to a large pod.");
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
    if (page->gauge->core_rows.count == 0)
        return;
    write_heading(page, "Timeline of nodes", "The share of each node's cores that is held.");
    write_rows(page, "Timeline of nodes", &page->gauge->core_rows, false);
}

static void write_cause(struct report_page *page, const char *why, int64_t count,
                        const struct strings *groups, const char *message)
{
    uint32_t shown = (uint32_t)number_min(groups->count, NAMES_MOST);
    buffer_format(page->out, "<tr><td>%s<td class=\"n\">%" PRId64 "<td>", why, count);
    for (uint32_t i = 0; i < shown; i++)
        buffer_format(page->out, "%s%s", i ? ", " : "", name_of(page, groups->items[i]));
    buffer_format(page->out, "%s<td>%s\n", shown && count > shown ? ", &hellip;" : "",
                  plot_text(text_or(message, ""), MESSAGE_BYTES, &page->arena));
}

static void write_never_ran(struct report_page *page)
{
    const struct score *score = page->score;
    if ((int64_t)score->waits.count == score->jobs)
        return;
    write_heading(page, "Jobs that never ran", "Each message is that of the first such job.");
    buffer_string(page->out, "<table>\n<tr><th>why<th class=\"n\">jobs<th>groups<th>message\n");
    for (enum why why = WHY_NONE + 1; why < WHY_COUNT; why++) {
        const struct never_ran *never = &score->never_ran[why];
        if (never->count > 0)
            write_cause(page, why_name(why), never->count, &never->groups, never->message);
    }
    buffer_string(page->out, "</table>\n");
    if (score->deadlocks.count == 0)
        return;
    write_heading(page, "Deadlocks", "Running parents whose children could never start.");
    buffer_string(page->out, "<table>\n<tr><th>set<th class=\"n\">parents<th>groups<th>message\n");
    for (uint32_t i = 0; i < score->deadlocks.count && i < ROWS_MOST; i++) {
        const struct event *deadlock = &score->deadlocks.items[i];
        write_cause(page, arena_format(&page->arena, "%u", i + 1), deadlock->groups.count,
                    &deadlock->groups, deadlock->refusal.message);
    }
    buffer_string(page->out, "</table>\n");
}

static void write_users(struct report_page *page)
{
    const struct user_scores *users = &page->score->users;
    uint32_t shown = (uint32_t)number_min(users->count, ROWS_MOST);
    if (shown == 0)
        return;
    write_heading(
        page, "Users",
        arena_format(&page->arena, "By their number of jobs: %u of %u.", shown, users->count));
    buffer_string(page->out, "<table>\n<tr><th>user<th class=\"n\">jobs<th class=\"n\">never ran"
                             "<th class=\"n\">mean wait<th class=\"n\">longest wait\n");
    for (uint32_t i = 0; i < shown; i++) {
        const struct user_score *user = users->items[i];
        buffer_format(page->out,
                      "<tr><td>%s<td class=\"n\">%" PRId64 "<td class=\"n\">%" PRId64
                      "<td class=\"n\">%s<td class=\"n\">%s\n",
                      name_of(page, user->user), user->jobs, user->jobs - user->ran,
                      user->ran ? rough_time(page, user->waited / (double)user->ran) : "",
                      user->ran ? rough_time(page, (double)user->longest_wait) : "");
    }
    buffer_string(page->out, "</table>\n");
}

void page_write(struct buffer *out, const struct simulation_result *result)
{
    struct report_page page = {out, result->score, result->gauge, {0}};
    buffer_string(out, head);
    write_overview(&page, result);
    if (page.score->waits.count > 0)
        write_percentiles(&page);
    write_never_ran(&page);
    write_utilisation(&page);
    write_count(&page, "Queue length", "waited", &page.gauge->waiting);
    write_count(&page, "Running jobs", "ran", &page.gauge->running);
    write_histograms(&page);
    write_gpus(&page);
    write_timeline(&page);
    write_users(&page);
    buffer_string(out, "</body>\n</html>\n");
    arena_free(&page.arena);
}
