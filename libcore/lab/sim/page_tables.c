/* The tables of the report: runs side by side, and jobs by size, by queue and by user. */
#include "lab/sim/page.h"

#include "lab/sim/plot.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

enum { COLOUR_OF_RECORD = PLOT_COLOURS - 1, HOUR = 3600 };

static void write_cell(struct report_page *page, const char *markup)
{
    buffer_format(page->out, "<td class=\"n\">%s", markup);
}

static void write_title(struct report_page *page, const char *markup)
{
    buffer_format(page->out, "<th class=\"n\">%s", markup);
}

static const char *count_text(struct report_page *page, int64_t count)
{
    return arena_format(&page->arena, "%" PRId64, count);
}

static const char *percent_text(struct report_page *page, double share)
{
    return arena_format(&page->arena, "%.1f%%", 100 * share);
}

static void write_bar(struct report_page *page, uint32_t colour, double value, double most)
{
    buffer_format(page->out, "<td class=\"bar\"><i class=\"c%u\" style=\"width:%.1f%%\"></i>\n",
                  colour, most > 0 ? 100 * value / most : 0);
}

static void write_waits(struct report_page *page, const char *label, const struct samples *waits,
                        const struct samples *slowdowns)
{
    static const int percents[] = {50, 95, 100};
    buffer_format(page->out, "<tr><td>%s", label);
    write_cell(page, count_text(page, (int64_t)waits->count));
    write_cell(page, waits->count ? page_time(page, samples_mean(waits)) : "");
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        write_cell(page, waits->count
                             ? page_time(page, (double)samples_percentile(waits, percents[i]))
                             : "");
    write_cell(page, slowdowns->count ? page_ratio(page, samples_mean(slowdowns)) : "");
}

void page_comparison(struct report_page *page)
{
    static const char *const titles[] = {"jobs",    "mean wait",     "median",  "95%",
                                         "longest", "mean slowdown", "makespan"};
    const struct simulation_results *results = page->results;
    const struct recorded_score *recorded = &results->items->score.recorded;
    bool has_record = recorded->waits.count > 0;
    if (results->count == 1 && !has_record)
        return;
    page_heading(page, "Comparison",
                 has_record
                     ? "Each policy on the same jobs, and the waits that the trace recorded. "
                       "The error is how far a job's wait is from its recorded one."
                     : "Each policy on the same jobs.");
    buffer_string(page->out, "<table id=\"comparison\">\n<tr><th>policy");
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        write_title(page, titles[i]);
    write_title(page, arena_format(&page->arena, "%ss in use", results->words.core));
    if (has_record)
        write_title(page, "mean error");
    LIST_EACH(result, results) {
        const struct samples *errors = &result->score.recorded.errors;
        write_waits(page, result->label, &result->score.waits, &result->score.slowdowns);
        write_cell(page, page_time(page, (double)result->gauge.makespan));
        write_cell(page, percent_text(page, gauge_cpu_utilisation(&result->gauge)));
        if (has_record)
            write_cell(page, errors->count ? page_time(page, samples_mean(errors)) : "");
        buffer_byte(page->out, '\n');
    }
    if (has_record) {
        write_waits(page, "recorded", &recorded->waits, &recorded->slowdowns);
        buffer_string(page->out, "<td><td><td>\n");
    }
    buffer_string(page->out, "</table>\n");
}

static double mean_wait(const struct cohort *cohort)
{
    return cohort->ran ? cohort->waited / (double)cohort->ran : 0;
}

static double mean_recorded_wait(const struct cohort *cohort)
{
    return cohort->recorded ? cohort->recorded_waited / (double)cohort->recorded : 0;
}

static const char *size_text(struct report_page *page, int size)
{
    int64_t most = INT64_C(1) << (2 * size);
    if (size == 0)
        return "up to 1";
    if (size + 1 == JOB_SIZES)
        return arena_format(&page->arena, "over %" PRId64, most / 4);
    return arena_format(&page->arena, "%" PRId64 "&ndash;%" PRId64, most / 4 + 1, most);
}

struct size_row {
    const char *label;
    uint32_t colour;
    int64_t jobs;
    double wait;
};

struct size_rows {
    LIST_OF(struct size_row);
};

static struct size_rows rows_of_size(struct report_page *page, int size)
{
    const struct simulation_results *results = page->results;
    const struct cohort *first = &results->items->score.sizes[size];
    struct size_rows rows = {0};
    for (uint32_t i = 0; i < results->count; i++) {
        const struct cohort *cohort = &results->items[i].score.sizes[size];
        if (cohort->ran)
            *LIST_PUSH(&page->arena, &rows) = (struct size_row){
                results->items[i].label, i % COLOUR_OF_RECORD, cohort->ran, mean_wait(cohort)};
    }
    if (first->recorded)
        *LIST_PUSH(&page->arena, &rows) = (struct size_row){
            "recorded", COLOUR_OF_RECORD, first->recorded, mean_recorded_wait(first)};
    return rows;
}

void page_sizes(struct report_page *page)
{
    const char *core = page->results->words.core;
    struct size_rows sizes[JOB_SIZES];
    double most = 0;
    for (int size = 0; size < JOB_SIZES; size++) {
        sizes[size] = rows_of_size(page, size);
        LIST_EACH(row, &sizes[size])
            most = fmax(most, row->wait);
    }
    if (most == 0)
        return;
    page_heading(page, "Waits by job size",
                 arena_format(&page->arena, "The mean wait, by the %ss that a job held.", core));
    buffer_format(page->out,
                  "<table id=\"sizes\" class=\"sizes\">\n<tr><th>%ss<th>policy<th class=\"n\">jobs"
                  "<th class=\"n\">mean wait<th>\n",
                  core);
    for (int size = 0; size < JOB_SIZES; size++) {
        for (uint32_t i = 0; i < sizes[size].count; i++) {
            const struct size_row *row = &sizes[size].items[i];
            buffer_format(page->out, "<tr%s><td>%s<td>%s",
                          i + 1 < sizes[size].count ? " class=\"on\"" : "",
                          i ? "" : size_text(page, size), row->label);
            write_cell(page, count_text(page, row->jobs));
            write_cell(page, page_time(page, row->wait));
            write_bar(page, row->colour, row->wait, most);
        }
    }
    buffer_string(page->out, "</table>\n");
}

static void write_cohort(struct report_page *page, const struct cohort *cohort,
                         const struct cohort *all)
{
    double hours = cohort->core_seconds / HOUR;
    buffer_format(page->out, "<tr><td>%s", page_name(page, cohort->name));
    write_cell(page, count_text(page, cohort->jobs));
    if (all->ran < all->jobs)
        write_cell(page, count_text(page, cohort->jobs - cohort->ran));
    write_cell(page, cohort->ran ? page_time(page, mean_wait(cohort)) : "");
    if (all->recorded)
        write_cell(page, cohort->recorded ? page_time(page, mean_recorded_wait(cohort)) : "");
    write_cell(page, cohort->ran ? page_time(page, (double)cohort->longest_wait) : "");
    write_cell(page, arena_format(&page->arena, "%.*f", hours < 1 ? 2 : hours < 100, hours));
    write_cell(
        page,
        percent_text(page, all->core_seconds > 0 ? cohort->core_seconds / all->core_seconds : 0));
}

static void write_cohorts(struct report_page *page, const struct cohorts *cohorts, const char *word)
{
    const char *hours = arena_format(&page->arena, "%s-hours", page->results->words.core);
    uint32_t shown = (uint32_t)number_min(cohorts->count, ROWS_MOST);
    struct cohort all = {0};
    LIST_EACH(cohort, cohorts) {
        all.jobs += (*cohort)->jobs;
        all.ran += (*cohort)->ran;
        all.recorded += (*cohort)->recorded;
    }
    for (int size = 0; size < JOB_SIZES; size++)
        all.core_seconds += page->score->sizes[size].core_seconds;
    char *title = arena_format(&page->arena, "%s by %s", hours, word);
    *title = (char)toupper((unsigned char)*title);
    page_heading(page, title,
                 shown < cohorts->count
                     ? arena_format(&page->arena, "The %u of %u %ss that held the most.", shown,
                                    cohorts->count, word)
                     : "What the jobs held, for as long as they ran.");
    buffer_format(page->out, "<table>\n<tr><th>%s", word);
    write_title(page, "jobs");
    if (all.ran < all.jobs)
        write_title(page, "never ran");
    write_title(page, "mean wait");
    if (all.recorded)
        write_title(page, "as recorded");
    write_title(page, "longest");
    write_title(page, hours);
    write_title(page, "share");
    buffer_string(page->out, "<th>\n");
    for (uint32_t i = 0; i < shown; i++) {
        write_cohort(page, cohorts->items[i], &all);
        write_bar(page, 0, cohorts->items[i]->core_seconds, cohorts->items[0]->core_seconds);
    }
    buffer_string(page->out, "</table>\n");
}

void page_users(struct report_page *page)
{
    if (page->score->users.count > 0)
        write_cohorts(page, &page->score->users, "user");
}

void page_queues(struct report_page *page)
{
    if (page->score->queues.count > 1)
        write_cohorts(page, &page->score->queues, page->results->words.queue);
}
