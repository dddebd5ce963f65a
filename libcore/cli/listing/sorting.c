/* --sort-by. */
#include "cli/listing/listing.h"

struct sorted_line {
    struct slice line;
    uint32_t place;
    int direction;
    enum { KEY_MISSING, KEY_NUMBER, KEY_TEXT } type;
    double number;
    const char *text;
};

/* {.free['nvidia\.com/gpu']} becomes free.nvidia.com/gpu. */
static const char *plain_path(const char *path, struct arena *arena)
{
    char *plain = ARENA_NEW(arena, char, strlen(path) + 1);
    char *end = plain;
    for (; *path; path++) {
        if (*path == '[')
            *end++ = '.';
        else if (!strchr("{}]'\"\\", *path))
            *end++ = *path;
    }
    return plain + strspn(plain, ".");
}

static const json_t *child_of(const json_t *value, const char *name, size_t length)
{
    if (json_is_array(value) && length > 0 && strspn(name, "0123456789") == length)
        return json_array_get(value, strtoul(name, NULL, 10));
    return json_object_getn(value, name, length);
}

/* A label's key has dots of its own, so the longest name that exists is taken at each step. */
static const json_t *field_at(const json_t *value, const char *path)
{
    for (size_t length = strlen(path); value && length > 0; length--) {
        const json_t *child =
            path[length] == '.' || path[length] == '\0' ? child_of(value, path, length) : NULL;
        if (child)
            return path[length] ? field_at(child, path + length + 1) : child;
    }
    return NULL;
}

static void take_key(struct sorted_line *sorted, const json_t *value, struct arena *arena)
{
    if (json_is_number(value) || json_is_boolean(value)) {
        sorted->type = KEY_NUMBER;
        sorted->number = json_is_true(value) ? 1 : json_number_value(value);
    } else if (value && !json_is_null(value)) {
        struct buffer text = {0};
        cell_plain(&text, value);
        sorted->type = KEY_TEXT;
        sorted->text = arena_string(arena, buffer_text(&text));
        buffer_free(&text);
    }
}

static int by_key(const void *left, const void *right)
{
    const struct sorted_line *a = left;
    const struct sorted_line *b = right;
    int order = NUMBER_ORDER(a->type, b->type);
    if (order == 0)
        order = a->type == KEY_TEXT ? NUMBER_ORDER(strverscmp(a->text, b->text), 0)
                                    : NUMBER_ORDER(a->number, b->number);
    return order ? order * a->direction : NUMBER_ORDER(a->place, b->place);
}

bool records_sort(struct buffer *records, const char *path, struct error *error)
{
    struct arena arena = {0};
    struct {
        LIST_OF(struct sorted_line);
    } lines = {0};
    bool reverse = path[0] == '-';
    const char *plain = plain_path(path + reverse, &arena);
    bool found = false;
    for (struct slice rest = buffer_slice(records); rest.size > 0;) {
        struct sorted_line sorted = {rest, lines.count, .direction = reverse ? -1 : 1};
        json_t *record = records_next(&rest);
        const json_t *value = field_at(record, plain);
        sorted.line.size -= rest.size;
        take_key(&sorted, value, &arena);
        found |= value != NULL;
        json_decref(record);
        *LIST_PUSH(&arena, &lines) = sorted;
    }
    LIST_SORT(&lines, by_key);
    struct buffer ordered = {0};
    LIST_EACH(sorted, &lines)
        buffer_append(&ordered, sorted->line.data, sorted->line.size);
    buffer_free(records);
    *records = ordered;
    arena_free(&arena);
    return found || lines.count == 0 ||
           fail_input(error, "--sort-by: no record has the field '%.200s'", path + reverse);
}
