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

void grid_render(struct buffer *out, const struct grid *grid, struct arena *arena);

#endif
