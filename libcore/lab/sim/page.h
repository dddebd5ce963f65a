/* The report while it is written. Every list is cut short, and every name goes through page_name().
 */
#ifndef LAB_SIM_PAGE_H
#define LAB_SIM_PAGE_H

#include "lab/sim/simulate.h"

enum { ROWS_MOST = 20 };

struct report_page {
    struct buffer *out;
    const struct simulation_results *results;
    const struct score *score; /* these two are of the run that is being shown */
    const struct gauge *gauge;
    struct arena arena;
};

/* Markup, in the page's arena. */
const char *page_name(struct report_page *page, const char *name);
const char *page_time(struct report_page *page, double seconds);
const char *page_ratio(struct report_page *page, double thousandths);
void page_heading(struct report_page *page, const char *title, const char *explanation);

/* page_tables.c. Each writes nothing if it has nothing to show. The first two are of all runs. */
void page_comparison(struct report_page *page);
void page_sizes(struct report_page *page);
void page_users(struct report_page *page);
void page_queues(struct report_page *page);

#endif
