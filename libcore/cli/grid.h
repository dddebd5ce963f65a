/* Rows of text, aligned by libsmartcols, which also escapes what a terminal would obey. */
#ifndef CLI_GRID_H
#define CLI_GRID_H

#include "cli/table.h"

struct grid_row {
    const char **cells; /* one for each column; NULL where there is none */
    uint32_t depth;     /* in a tree: at most one more than the row before */
};

struct grid {
    LIST_OF(struct grid_row);
    const struct table_form *form;
};

/* libsmartcols recurses through a tree, and rows are indented. Deeper rows are drawn at this. */
enum { GRID_DEEPEST = 32 };

struct column_numbers {
    LIST_OF(uint32_t);
};

/* The first column, and those in which some row has a cell. */
struct column_numbers grid_shown(const struct grid *grid, struct arena *arena);
void grid_render(struct buffer *out, const struct grid *grid, struct arena *arena);

/* Makes grids of the records as table_render() does, and appends each by `render`. */
typedef void grid_renderer(struct buffer *out, const struct grid *grid, struct arena *arena);
void grids_draw(struct buffer *out, struct slice records, const struct table_form *const *forms,
                grid_renderer *render);

#endif
