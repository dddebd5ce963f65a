/* Records as GitHub Flavored Markdown, for a job's summary or a comment.
 *
 * Text goes in code spans. Backslashes would stop the markup, but a forge would still turn
 * addresses, @names, #numbers and :emoji: into links, notifications and pictures.
 */
#include "cli/console.h"
#include "cli/grid.h"

static bool consists_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* A number, a status or a column's title. */
static bool is_harmless(const char *text)
{
    return consists_of(text, "0123456789") || consists_of(text, "abcdefghijklmnopqrstuvwxyz") ||
           consists_of(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-");
}

static void write_fence(struct buffer *out, const char *text, size_t length)
{
    size_t run = 0;
    size_t longest = 0;
    for (size_t i = 0; i < length; i++) {
        run = text[i] == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    for (size_t i = 0; i <= longest; i++)
        buffer_byte(out, '`');
}

/* A reader takes one space off each end of a span, unless the span has nothing else. */
static void write_span(struct buffer *out, const char *text, size_t length)
{
    if (length == 0)
        return;
    bool padded =
        strspn(text, " ") < length && (strchr("` ", text[0]) || strchr("` ", text[length - 1]));
    write_fence(out, text, length);
    buffer_string(out, padded ? " " : "");
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '|')
            buffer_byte(out, '\\');
        buffer_byte(out, text[i]);
    }
    buffer_string(out, padded ? " " : "");
    write_fence(out, text, length);
}

/* Readers disagree on whether a bar after two backslashes ends a cell, so a bar that follows a
 * backslash goes between two spans. */
static void write_spans(struct buffer *out, const char *text)
{
    for (const char *pair; (pair = strstr(text, "\\|")); text = pair + 2) {
        write_span(out, text, (size_t)(pair - text) + 1);
        buffer_string(out, "\\|");
    }
    write_span(out, text, strlen(text));
}

static void write_cell(struct buffer *out, const char *text, uint32_t depth)
{
    struct buffer shown = {0};
    console_printable(&shown, text_or(text, ""));
    buffer_string(out, "| ");
    for (uint32_t i = 0; i < depth && i < GRID_DEEPEST; i++)
        buffer_string(out, "&emsp;");
    if (is_harmless(buffer_text(&shown)))
        buffer_string(out, buffer_text(&shown));
    else
        write_spans(out, buffer_text(&shown));
    buffer_byte(out, ' ');
    buffer_free(&shown);
}

static void write_grid(struct buffer *out, const struct grid *grid, struct arena *arena)
{
    const struct table_column *columns = grid->form->columns;
    struct column_numbers shown = grid_shown(grid, arena);
    LIST_EACH(number, &shown)
        write_cell(out, columns[*number].title, 0);
    buffer_string(out, "|\n");
    LIST_EACH(number, &shown)
        buffer_string(out, columns[*number].right ? "| ---: " : "| --- ");
    buffer_string(out, "|\n");
    LIST_EACH(row, grid) {
        LIST_EACH(number, &shown)
            write_cell(out, row->cells[*number], *number == 0 ? row->depth : 0);
        buffer_string(out, "|\n");
    }
}

void markdown_render(struct buffer *out, struct slice records,
                     const struct table_form *const *forms, const char *verdict)
{
    if (verdict)
        buffer_format(out, "### resmatch: %s\n", verdict);
    grids_draw(out, records, forms, write_grid);
    /* Without a blank line, whatever is appended to a summary would be one more row. */
    if (out->size > 0)
        buffer_byte(out, '\n');
}
