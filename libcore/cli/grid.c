#include "cli/grid.h"

#include "cli/console.h"

#include <libsmartcols.h>
#include <locale.h>
#include <stdlib.h>

static void must(bool allocated)
{
    if (!allocated)
        memory_exhausted();
}

static bool is_used(const struct grid *grid, uint32_t column)
{
    LIST_EACH(row, grid)
        if (row->cells[column])
            return true;
    return false;
}

struct column_numbers grid_shown(const struct grid *grid, struct arena *arena)
{
    struct column_numbers shown = {0};
    for (uint32_t number = 0; grid->form->columns[number].title; number++)
        if (number == 0 || is_used(grid, number))
            *LIST_PUSH(arena, &shown) = number;
    return shown;
}

static void add_columns(struct libscols_table *table, const struct grid *grid,
                        const struct column_numbers *shown)
{
    LIST_EACH(number, shown) {
        const struct table_column *column = &grid->form->columns[*number];
        int flags = column->right ? SCOLS_FL_RIGHT : 0;
        if (*number == 0 && grid->form->tree)
            flags |= SCOLS_FL_TREE;
        must(scols_table_new_column(table, column->title, 0, flags) != NULL);
    }
}

static void add_rows(struct libscols_table *table, const struct grid *grid,
                     const struct column_numbers *shown)
{
    struct libscols_line *ancestors[GRID_DEEPEST + 1] = {0};
    LIST_EACH(row, grid) {
        uint32_t depth = row->depth < GRID_DEEPEST ? row->depth : GRID_DEEPEST;
        ancestors[depth] = scols_table_new_line(table, depth > 0 ? ancestors[depth - 1] : NULL);
        must(ancestors[depth] != NULL);
        for (uint32_t i = 0; i < shown->count; i++) {
            const char *cell = text_or(row->cells[shown->items[i]], "-");
            must(scols_line_set_data(ancestors[depth], i, cell) == 0);
        }
    }
}

static void write_prose(struct buffer *out, const struct grid *grid)
{
    LIST_EACH(row, grid) {
        for (uint32_t i = 0; grid->form->columns[i].title; i++) {
            console_printable(out, text_or(row->cells[i], ""));
            buffer_string(out, row->cells[i] ? "\n" : "");
        }
    }
}

void grid_render(struct buffer *out, const struct grid *grid, struct arena *arena)
{
    if (grid->form->is_prose) {
        write_prose(out, grid);
        return;
    }
    /* The library measures and escapes text by the user's locale. */
    setlocale(LC_CTYPE, "");
    struct libscols_table *table = scols_new_table();
    must(table != NULL);
    /* A long line wraps, rather than lose the end of a name or a reason. */
    scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
    struct column_numbers shown = grid_shown(grid, arena);
    add_columns(table, grid, &shown);
    add_rows(table, grid, &shown);
    char *text = NULL;
    must(scols_print_table_to_string(table, &text) == 0);
    buffer_string(out, text);
    if (!text_ends(text, "\n"))
        buffer_byte(out, '\n');
    free(text);
    scols_unref_table(table);
}
