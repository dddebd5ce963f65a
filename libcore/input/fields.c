#include "input/fields.h"

#include "input/reads.h"
#include "input/scalars.h"
#include "input/stream.h"

#include <float.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* A longer value is not repeated in a message. */
enum { QUOTED_MOST = 64 };

static void append_key(struct buffer *path, const char *key)
{
    if (path->size)
        buffer_byte(path, '.');
    buffer_string(path, strlen(key) <= LIMIT_NAME_BYTES ? key : "...");
}

/* Appends the way from `from` down to `target`, if there is one. */
static bool find_path(const struct tree *from, const struct tree *target, struct buffer *path)
{
    if (from == target)
        return true;
    size_t size = path->size;
    KEY_EACH(key, from) {
        append_key(path, key);
        if (find_path(VALUE_OF(key), target, path))
            return true;
        path->size = size;
    }
    for (size_t index = 0; index < tree_length(from); index++) {
        buffer_byte(path, '[');
        buffer_integer(path, (int64_t)index);
        buffer_byte(path, ']');
        if (find_path(tree_item(from, index), target, path))
            return true;
        path->size = size;
    }
    return false;
}

static long line_of(const struct document *document, const struct tree *value)
{
    if (value->position == TREE_NOWHERE || !document->source || value == document->value)
        return document->line;
    if (!document->source->text)
        return value->position;
    return document->line + stream_count_newlines(document->source->text, (size_t)value->position);
}

const char *field_place(struct fields *fields, const struct tree *parent, const char *key)
{
    const struct document *document = fields->document;
    struct buffer path = {0};
    long line = document->line;
    if (parent && find_path(document->value, parent, &path)) {
        const struct tree *value = key ? tree_get(parent, key) : NULL;
        line = line_of(document, value ? value : parent);
    }
    if (key)
        append_key(&path, key);
    const char *place = arena_format(fields->arena, "%s:%ld%s%s", document->file, line,
                                     path.size ? ": " : "", buffer_text(&path));
    buffer_free(&path);
    return place;
}

void field_fail(struct fields *fields, const struct tree *parent, const char *key,
                const char *format, ...)
{
    if (fields->failed)
        return;
    char cause[sizeof fields->error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fields->failed = true;
    fail_input(fields->error, "%s: %s", field_place(fields, parent, key), cause);
}

bool field_odd(struct fields *fields, enum oddness level, const struct tree *parent,
               const char *key, const char *format, ...)
{
    struct oddity *oddity = fields->document->oddity;
    if (oddity && oddity->level >= level)
        return true;
    struct error error;
    char cause[sizeof error.text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    struct fields aside = fields_aside(fields, &error);
    if (!fields->failed)
        field_fail(&aside, parent, key, "%s", cause);
    fields_rejoin(fields, &aside, level);
    return oddity;
}

bool fields_rejoin(struct fields *fields, const struct fields *aside, enum oddness level)
{
    struct oddity *oddity = fields->document->oddity;
    if (!aside->failed)
        return true;
    if (oddity && oddity->level < level) {
        oddity->level = level;
        oddity->text = arena_string(fields->arena, aside->error->text);
    } else if (!oddity && !fields->failed) {
        *fields->error = *aside->error;
        fields->failed = true;
    }
    return false;
}

const struct tree *field_value(const struct tree *parent, const char *key)
{
    const struct tree *value = key && parent ? tree_get(parent, key) : parent;
    if (tree_is_null(value))
        return NULL;
    reads_note(value, READ_VALUE);
    return value;
}

size_t field_members(const struct tree *object)
{
    if (reads_watched)
        KEY_EACH(key, object)
            reads_note(VALUE_OF(key), READ_KEY);
    return tree_keys(object);
}

void field_spare(const struct tree *parent, const char *key)
{
    if (reads_watched)
        reads_note(field_value(parent, key), READ_SPARED);
}

static const struct tree *typed_value(struct fields *fields, const struct tree *parent,
                                      const char *key, enum tree_type type, const char *expected)
{
    const struct tree *value = field_value(parent, key);
    if (!value || value->type == type)
        return value;
    field_fail(fields, parent, key, "expected %s", expected);
    return NULL;
}

const struct tree *field_object(struct fields *fields, const struct tree *parent, const char *key)
{
    return typed_value(fields, parent, key, TREE_OBJECT, "an object");
}

const struct tree *field_array(struct fields *fields, const struct tree *parent, const char *key)
{
    return typed_value(fields, parent, key, TREE_ARRAY, "a list");
}

/* For a number whose spelling is lost: the fewest digits that give the same double. */
static const char *spell_real(struct arena *arena, double real)
{
    const char *text = arena_format(arena, "%.*g", DBL_DIG, real);
    return strtod(text, NULL) == real ? text : arena_format(arena, "%.*g", DBL_DECIMAL_DIG, real);
}

/* NULL for an object, an array, or a string that C would cut short. */
static const char *spell(struct arena *arena, const struct tree *value)
{
    if (tree_is_string(value)) {
        const char *text = tree_string(value);
        return strlen(text) == tree_string_size(value) ? text : NULL;
    }
    if (tree_spelling(value))
        return value->spelling;
    if (tree_is_integer(value))
        return arena_format(arena, "%" PRId64, tree_integer(value));
    if (tree_is_real(value))
        return spell_real(arena, tree_real(value));
    if (tree_is_boolean(value))
        return tree_is_true(value) ? "true" : "false";
    return NULL;
}

static void fail_value(struct fields *fields, const struct tree *parent, const char *key,
                       const char *expected)
{
    const char *text = spell(fields->arena, field_value(parent, key));
    if (text && strlen(text) <= QUOTED_MOST)
        field_fail(fields, parent, key, "expected %s, not \"%s\"", expected, text);
    else
        field_fail(fields, parent, key, "expected %s", expected);
}

static void odd_value(struct fields *fields, const struct tree *parent, const char *key,
                      const char *expected)
{
    const struct oddity *oddity = fields->document->oddity;
    if (oddity && oddity->level != ODD_NOT)
        return;
    struct error error;
    struct fields aside = fields_aside(fields, &error);
    fail_value(&aside, parent, key, expected);
    fields_rejoin(fields, &aside, ODD_HARMLESS);
}

#define NO_NUL "expected a string with no NUL character"

const char *field_text(struct fields *fields, const struct tree *parent, const char *key)
{
    const struct tree *value = field_value(parent, key);
    const char *text = value ? spell(fields->arena, value) : NULL;
    reads_note(value, READ_TEXT);
    if (text || !value)
        return text;
    if (!tree_is_string(value))
        field_fail(fields, parent, key, "expected a string");
    else if (field_odd(fields, ODD_HARMLESS, parent, key, NO_NUL))
        return scalar_without_nuls(fields->arena, tree_string(value), tree_string_size(value));
    return NULL;
}

const char *field_name(struct fields *fields, const struct tree *parent, const char *key)
{
    const struct tree *value = field_value(parent, key);
    const char *text = value ? spell(fields->arena, value) : NULL;
    reads_note(value, READ_TEXT);
    if (value && !text)
        field_fail(fields, parent, key, "%s", tree_is_string(value) ? NO_NUL : "expected a string");
    return arena_string(fields->arena, text);
}

const char *field_string(struct fields *fields, const struct tree *parent, const char *key)
{
    return arena_string(fields->arena, field_text(fields, parent, key));
}

struct strings field_strings(struct fields *fields, const struct tree *parent, const char *key)
{
    const struct tree *array = field_array(fields, parent, key);
    struct strings strings = {0};
    VALUE_EACH(element, array) {
        const char *text = field_string(fields, element, NULL);
        if (text)
            *LIST_PUSH(fields->arena, &strings) = text;
        else
            field_fail(fields, element, NULL, "expected a string");
    }
    return strings;
}

bool field_bool(struct fields *fields, const struct tree *parent, const char *key, bool otherwise)
{
    const struct tree *value = field_value(parent, key);
    if (!value)
        return otherwise;
    enum tree_type type = value->type;
    if (type == TREE_STRING && spell(fields->arena, value))
        type = scalar_word(tree_string(value));
    if (type == TREE_TRUE || type == TREE_FALSE)
        return type == TREE_TRUE;
    fail_value(fields, parent, key, "true or false");
    return otherwise;
}

/* A number in plain decimals, whatever base YAML wrote it in, or a string as it is. */
static const char *spell_amount(struct arena *arena, const struct tree *value)
{
    if (tree_is_integer(value))
        return arena_format(arena, "%" PRId64, tree_integer(value));
    const char *text = spell(arena, value);
    if (tree_is_real(value) && strchr(text, '_'))
        return spell_real(arena, tree_real(value));
    return text ? text : "";
}

/* 3, "3", 3.0 or 1e3. One that does not fit is not `in_range`. */
static bool read_integer(struct arena *arena, const struct tree *value, int64_t *integer,
                         bool *in_range)
{
    *in_range = true;
    if (tree_is_integer(value)) {
        *integer = tree_integer(value);
        return true;
    }
    const char *text = spell_amount(arena, value);
    struct decimal number;
    const char *rest = decimal_read(text + (*text == '-' || *text == '+'), &number);
    if (!rest || *rest)
        return false;
    bool exact;
    int64_t size = decimal_scale(&number, 1, &exact);
    *in_range = size < INT64_MAX;
    *integer = *text == '-' ? -size : size;
    return exact;
}

int64_t field_integer(struct fields *fields, const struct tree *parent, const char *key,
                      int64_t least, int64_t most, int64_t otherwise)
{
    const struct tree *value = field_value(parent, key);
    int64_t integer;
    bool in_range;
    if (!value)
        return otherwise;
    if (!read_integer(fields->arena, value, &integer, &in_range))
        field_fail(fields, parent, key, "expected an integer");
    else if (integer < least || (integer < 0 && !in_range))
        field_fail(fields, parent, key, "expected an integer of at least %" PRId64, least);
    else if (integer > most || !in_range)
        field_fail(fields, parent, key, "expected an integer within the limit of %" PRId64, most);
    else
        return integer;
    return otherwise;
}

/* Whether the value is a whole number in [0, most], which needs no parsing. */
static bool is_count(const struct tree *value, int64_t most)
{
    return tree_is_integer(value) && tree_integer(value) >= 0 && tree_integer(value) <= most;
}

int64_t field_quantity(struct fields *fields, const struct tree *parent, const char *key,
                       bool thousandths)
{
    const struct tree *value = field_value(parent, key);
    int64_t scale = thousandths ? 1000 : 1;
    int64_t amount = 0;
    if (is_count(value, LIMIT_AMOUNT / scale))
        return tree_integer(value) * scale;
    if (!value)
        return 0;
    bool read = quantity_read(spell_amount(fields->arena, value), thousandths, &amount);
    if (read && amount >= 0 && amount <= LIMIT_AMOUNT)
        return amount;
    const struct oddity *oddity = fields->document->oddity;
    const char *expected = thousandths
                               ? "a quantity such as 2 or 500m, from 0 to the limit of 72T"
                               : "a quantity such as 2 or 16Gi, from 0 to the limit of 64Pi";
    if (read && oddity && (amount > 0 || oddity->any_sign)) {
        odd_value(fields, parent, key, expected);
        return amount > 0 ? LIMIT_AMOUNT : 0;
    }
    fail_value(fields, parent, key, expected);
    return 0;
}

int64_t field_duration(struct fields *fields, const struct tree *parent, const char *key,
                       int64_t otherwise)
{
    const struct tree *value = field_value(parent, key);
    int64_t seconds = otherwise;
    if (is_count(value, LIMIT_SECONDS))
        return tree_integer(value);
    if (value && !duration_parse(spell_amount(fields->arena, value), &seconds))
        fail_value(fields, parent, key, "a duration such as 90, 1h30m or 2d");
    return seconds;
}

/* The server takes any year of four digits, and turns that to UTC: -0001 and 10000 occur. */
static bool has_odd_year(const char *text)
{
    int64_t year;
    const char *rest = decimal_read_integer(text + (*text == '-'), &year);
    return rest && (year < 1970 || year > 9999) && fnmatch("-[01]?-[0-3]?T*Z", rest, 0) == 0;
}

int64_t field_time(struct fields *fields, const struct tree *parent, const char *key)
{
    const struct tree *value = field_value(parent, key);
    int64_t time = TIME_NONE;
    if (is_count(value, LIMIT_SECONDS))
        return tree_integer(value);
    const char *text = value ? spell_amount(fields->arena, value) : NULL;
    if (!text || time_parse(text, &time))
        return time;
    const char *expected = "a time in epoch seconds or RFC 3339, from 1970 to 9999";
    if (has_odd_year(text))
        odd_value(fields, parent, key, expected);
    else
        fail_value(fields, parent, key, expected);
    return TIME_NONE;
}

static bool is_known(const char *key, const char *const *known)
{
    for (; *known; known++) {
        if (**known == *key && strcmp(*known, key) == 0)
            return true;
    }
    return false;
}

void field_only(struct fields *fields, const struct tree *object, const char *const *known)
{
    KEY_EACH(key, object) {
        if (is_known(key, known))
            continue;
        struct buffer choices = {0};
        for (const char *const *choice = known; *choice; choice++)
            buffer_format(&choices, "%s%s", choice == known ? "" : ", ", *choice);
        field_fail(fields, object, key, "unknown key; expected one of %s", buffer_text(&choices));
        buffer_free(&choices);
        return;
    }
}
