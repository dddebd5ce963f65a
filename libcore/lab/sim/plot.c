/* Axes, lines, stacked areas, bands of nodes and histograms. */
#include "lab/sim/plot.h"

#include "cli/cli.h"

#include <inttypes.h>

enum { WIDE = 1000, NARROW = 490, HEIGHT = 180, TOP = 10, BOTTOM = 26, RIGHT = 22 };
enum { TIME_LEFT = 104, COUNT_LEFT = 56, LABEL_BYTES = 15, LABEL_HEIGHT = 14 };
enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* Durations that people would choose, for the ticks of an axis and the bins of a histogram. */
static const int64_t round_times[] = {
    1,          2,           5,           10,       30,       MINUTE,   2 * MINUTE,
    5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR,     2 * HOUR, 4 * HOUR, 12 * HOUR,
    DAY,        2 * DAY,     7 * DAY,     14 * DAY, 30 * DAY, 90 * DAY, 365 * DAY,
};

struct frame {
    struct buffer *out;
    int left;
    int width; /* of the plotting area, as the height is */
    int height;
    double top_value;
};

const char *plot_text(const char *text, size_t most, struct arena *arena)
{
    if (strlen(text) <= most)
        return markup_escaped(text, arena);
    while (most > 0 && (text[most] & 0xc0) == 0x80)
        most--;
    return arena_format(arena, "%s&hellip;",
                        markup_escaped(arena_substring(arena, text, most), arena));
}

static struct frame open_frame(struct buffer *out, const char *label, int width, int left,
                               int height)
{
    buffer_format(out, "<svg role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %d %d\">\n", label, width,
                  TOP + height + BOTTOM);
    return (struct frame){out, left, width - left - RIGHT, height, 1};
}

static double y_of(const struct frame *frame, double value)
{
    return TOP + frame->height * (1 - value / frame->top_value);
}

static double x_of(const struct frame *frame, const struct time_series *series, int64_t time)
{
    return frame->left + frame->width * (double)time / (double)number_max(series->time, 1);
}

static void write_left_label(const struct frame *frame, double y, const char *markup)
{
    buffer_format(frame->out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                  frame->left - 6, y + 4, markup);
}

static void write_time_label(const struct frame *frame, double x, int64_t seconds)
{
    int base = TOP + frame->height;
    buffer_format(frame->out,
                  "<path class=\"axis\" d=\"M%.1f %dv4\"/>"
                  "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">",
                  x, base, x, base + 18);
    duration_format(frame->out, seconds);
    buffer_string(frame->out, "</text>\n");
}

/* Sets the scale, to the next round number from `most`. */
static void draw_value_axis(struct frame *frame, double most, const char *unit)
{
    int64_t step = 1;
    for (int turn = 0; (double)step * 5 < most; turn++)
        step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
    int64_t top = step;
    while ((double)top < most)
        top += step;
    frame->top_value = (double)top;
    struct buffer label = {0};
    for (int64_t value = 0; value <= top; value += step) {
        double y = y_of(frame, (double)value);
        buffer_format(frame->out, "<path class=\"grid\" d=\"M%d %.1fh%d\"/>", frame->left, y,
                      frame->width);
        label.size = 0;
        buffer_format(&label, "%" PRId64 "%s", value, unit);
        write_left_label(frame, y, buffer_text(&label));
    }
    buffer_free(&label);
}

static void close_frame(const struct frame *frame)
{
    buffer_format(frame->out, "<path class=\"axis\" d=\"M%d %dh%d\"/></svg>\n", frame->left,
                  TOP + frame->height, frame->width);
}

static void close_time_frame(const struct frame *frame, const struct time_series *series)
{
    int64_t step = 1;
    for (size_t i = 1; series->time / step > 10; i++)
        step = i < COUNT_OF(round_times) ? round_times[i] : step * 2;
    for (int64_t time = 0; time <= series->time; time += step)
        write_time_label(frame, x_of(frame, series, time), time);
    close_frame(frame);
}

/* Goes on from the left end of the axis, a step for each bucket. */
static void write_steps(const struct frame *frame, const struct time_series *series,
                        const double *values)
{
    for (int i = 0; i < series_length(series); i++)
        buffer_format(frame->out, "V%.1fH%.1f", y_of(frame, values[i]),
                      x_of(frame, series, series_bucket_start(series, i + 1)));
}

void plot_lines(struct buffer *out, const char *label, const struct plot_line *lines, size_t count,
                bool percent)
{
    struct frame frame = open_frame(out, label, WIDE, TIME_LEFT, HEIGHT);
    double values[PLOT_COLOURS][SERIES_BUCKETS] = {{0}};
    double most = 0;
    for (size_t line = 0; line < count; line++) {
        for (int i = 0; i < series_length(lines[line].series); i++) {
            values[line][i] = series_mean(lines[line].series, i) * lines[line].scale;
            most = values[line][i] > most ? values[line][i] : most;
        }
    }
    draw_value_axis(&frame, percent ? 100 : most, percent ? "%" : "");
    for (size_t line = count; line-- > 0;) {
        buffer_format(out, "<path class=\"line c%zu\" d=\"M%d %.1f", line, frame.left,
                      y_of(&frame, values[line][0]));
        write_steps(&frame, lines[line].series, values[line]);
        buffer_string(out, "\"/>\n");
    }
    close_time_frame(&frame, lines[0].series);
}

/* The tallest area comes first, and each lower one is painted over it. */
void plot_stack(struct buffer *out, const char *label, const struct time_series *layers,
                double total)
{
    struct frame frame = open_frame(out, label, WIDE, TIME_LEFT, HEIGHT);
    double heights[SERIES_BUCKETS];
    for (int i = 0; i < SERIES_BUCKETS; i++)
        heights[i] = total;
    draw_value_axis(&frame, total, "");
    for (int layer = PLOT_SHADES; layer-- > 0;) {
        if (layers[layer].integral == 0)
            continue;
        buffer_format(out, "<path class=\"area h%d\" d=\"M%d %d", layer, frame.left, TOP + HEIGHT);
        write_steps(&frame, layers, heights);
        buffer_format(out, "V%dz\"/>\n", TOP + HEIGHT);
        for (int i = 0; i < series_length(layers); i++)
            heights[i] -= series_mean(&layers[layer], i);
    }
    close_time_frame(&frame, layers);
}

/* Only nothing at all gets the lightest shade, and only everything the darkest. */
static int shade_of(const struct gauge_row *row, int bucket, bool free)
{
    double share = series_mean(&row->used, bucket) / row->capacity;
    share = free ? 1 - share : share;
    int shade = (int)(share * (PLOT_SHADES - 1) + 0.5);
    return (int)number_max(number_min(shade, PLOT_SHADES - 1 - (share < 0.999)), share > 0.001);
}

/* One path for all runs of a shade, in units of a bucket and a row: the shortest form there is. */
static void write_shade(struct buffer *out, const struct gauge_rows *rows, bool free, int shade)
{
    buffer_format(out, "<path class=\"band h%d\" d=\"M0 0", shade);
    for (uint32_t y = 0; y < rows->count; y++) {
        const struct gauge_row *row = &rows->items[y];
        int length = series_length(&row->used);
        for (int first = 0, end; first < length; first = end + 1) {
            for (end = first; end < length && shade_of(row, end, free) == shade;)
                end++;
            if (end > first)
                buffer_format(out, "M%d %uh%d", first, y, end - first);
        }
    }
    buffer_string(out, "\"/>\n");
}

static void write_row_labels(const struct frame *frame, const struct gauge_rows *rows,
                             struct arena *scratch)
{
    int row_height = frame->height / (int)rows->count;
    uint32_t stride = (uint32_t)((LABEL_HEIGHT + row_height - 1) / row_height);
    for (uint32_t y = 0; y < rows->count; y += stride) {
        const struct gauge_row *row = &rows->items[y];
        const char *span =
            row->nodes > 1 ? arena_format(scratch, "%s to %s", row->first, row->last) : row->first;
        write_left_label(frame, TOP + (y + 0.5) * row_height,
                         arena_format(scratch, "%s<title>%s</title>",
                                      plot_text(row->first, LABEL_BYTES, scratch),
                                      plot_text(span, 200, scratch)));
    }
}

void plot_rows(struct buffer *out, const char *label, const struct gauge_rows *rows, bool free,
               struct arena *scratch)
{
    const struct time_series *series = &rows->items[0].used;
    int row_height = (int)number_min(number_max(256 / rows->count, 5), 22);
    struct frame frame = open_frame(out, label, WIDE, TIME_LEFT, row_height * (int)rows->count);
    /* The inner picture clips the last bucket, which may be a short one. */
    buffer_format(out,
                  "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" viewBox=\"0 -.5 %.3f %u\" "
                  "preserveAspectRatio=\"none\">\n",
                  frame.left, TOP, frame.width, frame.height,
                  (double)series->time / (double)(INT64_C(1) << series->shift), rows->count);
    for (int shade = 0; shade < PLOT_SHADES; shade++)
        write_shade(out, rows, free, shade);
    buffer_string(out, "</svg>\n");
    write_row_labels(&frame, rows, scratch);
    close_time_frame(&frame, series);
}

enum { BINS = COUNT_OF(round_times) + 1 };

static int64_t bin_start(size_t bin)
{
    return bin ? round_times[bin - 1] : 0;
}

static void write_bar(const struct frame *frame, double x, double width, size_t bin, size_t count)
{
    double y = y_of(frame, (double)count);
    double height = TOP + frame->height - y < 1 ? 1 : TOP + frame->height - y;
    buffer_format(frame->out,
                  "<rect class=\"area c0\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">"
                  "<title>%zu from ",
                  x + 1, TOP + frame->height - height, width - 2, height, count);
    duration_format(frame->out, bin_start(bin));
    buffer_string(frame->out, "</title></rect>\n");
}

void plot_histogram(struct buffer *out, const char *label, const struct samples *samples)
{
    size_t counts[BINS] = {0};
    size_t last = 0;
    size_t most = 0;
    for (size_t i = 0; i < samples->count; i++) {
        while (last + 1 < BINS && samples->items[i] >= bin_start(last + 1))
            last++;
        most = ++counts[last] > most ? counts[last] : most;
    }
    struct frame frame = open_frame(out, label, NARROW, COUNT_LEFT, HEIGHT);
    draw_value_axis(&frame, (double)most, "");
    size_t shown = last < 5 ? 6 : last + 1;
    double width = frame.width / (double)shown;
    for (size_t bin = 0; bin <= shown && bin < BINS; bin++) {
        double x = frame.left + width * (double)bin;
        if (counts[bin])
            write_bar(&frame, x, width, bin, counts[bin]);
        if (shown <= 14 || bin % 2 == 0)
            write_time_label(&frame, x, bin_start(bin));
    }
    close_frame(&frame);
}
