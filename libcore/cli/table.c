/* From JSON records to the rows of tables. */
#include "cli/table.h"

#include "cli/grid.h"

static const struct table_column field_columns[] = {{.title = "FIELD"}, {.title = "VALUE"}, {0}};
static const struct table_form table_of_fields = {.columns = field_columns};

struct drawing {
    struct grid grid;
    struct arena arena; /* owns the grid */
    struct buffer cell;
    grid_renderer *render;
};

json_t *records_next(struct slice *records)
{
    if (records->size == 0)
        return NULL;
    const char *line = records->data;
    const char *newline = memchr(line, '\n', records->size);
    size_t size = newline ? (size_t)(newline - line) + 1 : records->size;
    *records = (struct slice){line + size, records->size - size};
    json_t *record = json_loadb(line, size, 0, NULL);
    return record ? record : json_pack("{ss}", "error", "this record is not valid JSON");
}

static const json_t *reach(const json_t *value, const char *path, struct arena *arena)
{
    const char *dot = path ? strchr(path, '.') : NULL;
    if (!dot)
        return path ? json_object_get(value, path) : value;
    const char *outer = arena_substring(arena, path, (size_t)(dot - path));
    return json_object_get(json_object_get(value, outer), dot + 1);
}

static const char *make_cell(struct drawing *drawing, void (*cell)(struct buffer *, const json_t *),
                             const json_t *value)
{
    if (!value || json_is_null(value))
        return NULL;
    drawing->cell.size = 0;
    cell(&drawing->cell, value);
    return drawing->cell.size ? arena_string(&drawing->arena, buffer_text(&drawing->cell)) : NULL;
}

static struct grid_row *add_row(struct drawing *drawing)
{
    size_t count = 0;
    while (drawing->grid.form->columns[count].title)
        count++;
    struct grid_row *row = LIST_PUSH(&drawing->arena, &drawing->grid);
    row->cells = ARENA_NEW(&drawing->arena, const char *, count);
    return row;
}

static void add_record(struct drawing *drawing, const struct table_form *form, const json_t *record)
{
    struct grid_row *row = add_row(drawing);
    if (form->tree)
        row->depth = (uint32_t)json_integer_value(json_object_get(record, "depth"));
    for (size_t i = 0; form->columns[i].title; i++) {
        const struct table_column *column = &form->columns[i];
        row->cells[i] =
            make_cell(drawing, column->cell, reach(record, column->key, &drawing->arena));
    }
}

static void add_fields(struct drawing *drawing, const char *prefix, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        const char *path = arena_format(&drawing->arena, "%s%s%s", prefix, *prefix ? "." : "", key);
        if (json_is_object(value)) {
            add_fields(drawing, path, value);
            continue;
        }
        struct grid_row *row = add_row(drawing);
        row->cells[0] = path;
        row->cells[1] = make_cell(drawing, cell_plain, value);
    }
}

static const struct table_form *form_for(const json_t *record,
                                         const struct table_form *const *forms)
{
    for (; *forms; forms++)
        if (json_object_get(record, (*forms)->key))
            return *forms;
    return &table_of_fields;
}

static void draw(struct drawing *drawing, struct buffer *out)
{
    if (drawing->grid.count == 0)
        return;
    if (out->size > 0)
        buffer_byte(out, '\n');
    drawing->render(out, &drawing->grid, &drawing->arena);
    drawing->grid = (struct grid){0};
    arena_reset(&drawing->arena);
}

static void draw_details(struct drawing *drawing, const struct table_form *form,
                         const json_t *record, struct buffer *out)
{
    for (const struct table_form *detail = TABLES_OF_DETAILS; detail->key; detail++) {
        const json_t *list = json_object_get(record, detail->key);
        if (json_array_size(list) == 0 || text_equal(form->omits, detail->key))
            continue;
        draw(drawing, out);
        drawing->grid.form = detail;
        for (size_t i = 0; i < json_array_size(list); i++)
            add_record(drawing, detail, json_array_get(list, i));
    }
}

void grids_draw(struct buffer *out, struct slice records, const struct table_form *const *forms,
                grid_renderer *render)
{
    struct drawing drawing = {.grid.form = &table_of_fields, .render = render};
    for (json_t *record; (record = records_next(&records));) {
        const struct table_form *form = form_for(record, forms);
        if (form != drawing.grid.form)
            draw(&drawing, out);
        drawing.grid.form = form;
        if (form == &table_of_fields)
            add_fields(&drawing, "", record);
        else
            add_record(&drawing, form, record);
        draw_details(&drawing, form, record, out);
        json_decref(record);
    }
    draw(&drawing, out);
    arena_free(&drawing.arena);
    buffer_free(&drawing.cell);
}

void table_render(struct buffer *out, struct slice records, const struct table_form *const *forms)
{
    grids_draw(out, records, forms, grid_render);
}
