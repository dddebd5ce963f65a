/* Plots as inline SVG. Their size depends on their kind, and never on the number of jobs.
 *
 * Colours come from the page's classes: c0 to c7 for lines, and h0 to h8 for shades.
 */
#ifndef LAB_SIM_PLOT_H
#define LAB_SIM_PLOT_H

#include "lab/sim/gauge.h"
#include "lab/sim/score.h"

enum { PLOT_COLOURS = 8, PLOT_SHADES = FREE_GPUS_MOST + 1 };

struct plot_line {
    const struct time_series *series;
    double scale; /* what is plotted, for a level of 1 */
};

/* Each `label` is trusted text that names the plot to a screen reader. */
void plot_lines(struct buffer *out, const char *label, const struct plot_line *lines, size_t count,
                bool percent);
/* PLOT_SHADES series that add up to `total`, one above the other. */
void plot_stack(struct buffer *out, const char *label, const struct time_series *layers,
                double total);
/* A band for each row, shaded by the share that is in use, or by the share that is `free`. */
void plot_rows(struct buffer *out, const char *label, const struct gauge_rows *rows, bool free,
               struct arena *scratch);
/* Of durations, in bins that widen. */
void plot_histogram(struct buffer *out, const char *label, const struct samples *samples);

/* Users' text as markup, cut to about `most` bytes. */
const char *plot_text(const char *text, size_t most, struct arena *arena);

#endif
