/* One walk of a schema to write JSON, and one to read it. */
#include "ops/inspect/state_json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define EXACT_MOST (INT64_C(1) << 53)

enum { PAIR_NAME = 1, PAIR_VALUE = 2 };

/* An item of a list is written and read as a field of its own. */
static struct codec_field item_field(const struct codec_field *list)
{
    struct codec_field item = *list;
    item.type = list->item;
    return item;
}

static bool is_pairs(const struct codec_field *list)
{
    return list->item == CODEC_STRUCT && list->schema->pair;
}

static bool is_empty(const struct codec_field *field, const void *member)
{
    struct codec_list list;
    const void *pointer;
    switch (field->type) {
    case CODEC_BOOL:
        return !*(const bool *)member;
    case CODEC_ENUM:
    case CODEC_U32:
        return *(const uint32_t *)member == 0;
    case CODEC_U64:
    case CODEC_I64:
        return *(const uint64_t *)member == 0;
    case CODEC_TEXT:
    case CODEC_POINTER:
        memcpy(&pointer, member, sizeof pointer);
        return !pointer;
    case CODEC_LIST:
        memcpy(&list, member, sizeof list);
        return list.count == 0;
    case CODEC_STRUCT:
        for (uint32_t tag = 1; tag < field->schema->tag_end; tag++) {
            const struct codec_field *inner = &field->schema->fields[tag];
            if (!is_empty(inner, (const char *)member + inner->offset))
                return false;
        }
        return true;
    default:
        return true;
    }
}

static void write_wide(struct buffer *out, const char *key, bool is_signed, uint64_t bits)
{
    bool negative = is_signed && bits > INT64_MAX;
    uint64_t magnitude = negative ? -bits : bits;
    if (magnitude <= EXACT_MOST) {
        jsonout_integer(out, key, (int64_t)bits);
    } else {
        jsonout_key(out, key);
        buffer_format(out, "\"%s%" PRIu64 "\"", negative ? "-" : "", magnitude);
    }
}

static void write_field(struct buffer *out, const char *key, const struct codec_field *field,
                        const void *member);

static void write_list(struct buffer *out, const char *key, const struct codec_field *field,
                       const void *member)
{
    struct codec_list list;
    memcpy(&list, member, sizeof list);
    struct codec_field each = item_field(field);
    jsonout_open(out, key, is_pairs(field) ? '{' : '[');
    for (uint32_t i = 0; i < list.count; i++) {
        const char *item = list.items + i * codec_item_size(field);
        if (is_pairs(field)) {
            const struct codec_field *pair = field->schema->fields;
            const char *name = *(const char *const *)(const void *)(item + pair[PAIR_NAME].offset);
            write_field(out, text_or(name, ""), &pair[PAIR_VALUE], item + pair[PAIR_VALUE].offset);
        } else {
            write_field(out, NULL, &each, item);
        }
    }
    jsonout_close(out, is_pairs(field) ? '}' : ']');
}

static void write_field(struct buffer *out, const char *key, const struct codec_field *field,
                        const void *member)
{
    switch (field->type) {
    case CODEC_BOOL:
        jsonout_bool(out, key, *(const bool *)member);
        break;
    case CODEC_ENUM:
        jsonout_string(out, key, field->choices[*(const uint32_t *)member]);
        break;
    case CODEC_U32:
        jsonout_integer(out, key, *(const uint32_t *)member);
        break;
    case CODEC_U64:
    case CODEC_I64:
        write_wide(out, key, field->type == CODEC_I64, *(const uint64_t *)member);
        break;
    case CODEC_TEXT:
        jsonout_string(out, key, *(const char *const *)member);
        break;
    case CODEC_STRUCT:
        state_json_write(out, key, field->schema, member);
        break;
    case CODEC_POINTER:
        state_json_write(out, key, field->schema, *(const void *const *)member);
        break;
    default:
        write_list(out, key, field, member);
    }
}

void state_json_write(struct buffer *out, const char *key, const struct schema *schema,
                      const void *value)
{
    jsonout_open(out, key, '{');
    for (uint32_t tag = 1; tag < schema->tag_end; tag++) {
        const struct codec_field *field = &schema->fields[tag];
        const void *member = (const char *)value + field->offset;
        if (field->type == CODEC_ENUM || field->required || !is_empty(field, member))
            write_field(out, field->name, field, member);
    }
    jsonout_close(out, '}');
}

static uint64_t read_wide(struct fields *fields, const struct tree *parent, const char *key,
                          bool is_signed)
{
    const char *text = tree_string(field_value(parent, key));
    if (!text)
        return (uint64_t)field_integer(fields, parent, key, is_signed ? INT64_MIN : 0, INT64_MAX,
                                       0);
    char *end;
    errno = 0;
    uint64_t bits = is_signed ? (uint64_t)strtoll(text, &end, 10) : strtoull(text, &end, 10);
    if (errno || end == text || *end || (!is_signed && strchr(text, '-')))
        field_fail(fields, parent, key, "expected an integer of 64 bits");
    return bits;
}

static uint32_t read_choice(struct fields *fields, const struct tree *parent, const char *key,
                            const struct codec_field *field)
{
    const char *name = field_text(fields, parent, key);
    for (uint32_t choice = 0; choice < field->choice_count; choice++)
        if (text_equal(name, field->choices[choice]))
            return choice;
    field_fail(fields, parent, key, "expected a name such as \"%s\"", field->choices[0]);
    return 0;
}

static void read_field(struct fields *fields, const struct tree *parent, const char *key,
                       const struct codec_field *field, void *member);

static void read_pairs(struct fields *fields, const struct tree *object,
                       const struct schema *schema, struct codec_list *list)
{
    list->items = arena_alloc(fields->arena, tree_keys(object), schema->size);
    const struct codec_field *second = &schema->fields[PAIR_VALUE];
    KEY_EACH(name, object) {
        char *item = list->items + list->count++ * schema->size;
        *(const char **)(void *)item = arena_string(fields->arena, name);
        read_field(fields, object, name, second, item + second->offset);
    }
    qsort(list->items, list->count, schema->size, text_order);
}

static void read_list(struct fields *fields, const struct tree *parent, const char *key,
                      const struct codec_field *field, void *member)
{
    struct codec_list list = {0};
    if (is_pairs(field)) {
        read_pairs(fields, field_object(fields, parent, key), field->schema, &list);
    } else {
        const struct tree *array = field_array(fields, parent, key);
        struct codec_field each = item_field(field);
        size_t size = codec_item_size(field);
        list.items = arena_alloc(fields->arena, tree_length(array), size);
        for (; list.count < tree_length(array); list.count++) {
            const struct tree *item = tree_item(array, list.count);
            if (tree_is_null(item))
                field_fail(fields, parent, key, "has a null item");
            read_field(fields, item, NULL, &each, list.items + list.count * size);
        }
    }
    if (field->required && list.count == 0)
        field_fail(fields, parent, key, "is empty");
    memcpy(member, &list, sizeof list);
}

static void read_field(struct fields *fields, const struct tree *parent, const char *key,
                       const struct codec_field *field, void *member)
{
    if (!field_value(parent, key) && field->type != CODEC_STRUCT) {
        if (field->required)
            field_fail(fields, parent, key, "is missing");
        return;
    }
    switch (field->type) {
    case CODEC_BOOL:
        *(bool *)member = field_bool(fields, parent, key, false);
        break;
    case CODEC_ENUM:
        *(uint32_t *)member = read_choice(fields, parent, key, field);
        break;
    case CODEC_U32:
        *(uint32_t *)member = (uint32_t)field_integer(fields, parent, key, 0, UINT32_MAX, 0);
        break;
    case CODEC_U64:
    case CODEC_I64:
        *(uint64_t *)member = read_wide(fields, parent, key, field->type == CODEC_I64);
        break;
    case CODEC_TEXT:
        *(const char **)member = field_string(fields, parent, key);
        break;
    case CODEC_STRUCT:
        state_json_read(fields, parent, key, field->schema, member);
        break;
    case CODEC_POINTER:
        *(void **)member = arena_alloc(fields->arena, 1, field->schema->size);
        state_json_read(fields, parent, key, field->schema, *(void **)member);
        break;
    default:
        read_list(fields, parent, key, field, member);
    }
}

void state_json_read(struct fields *fields, const struct tree *parent, const char *key,
                     const struct schema *schema, void *value)
{
    const struct tree *object = field_object(fields, parent, key);
    const char **known = ARENA_NEW(fields->arena, const char *, schema->tag_end);
    for (uint32_t tag = 1, count = 0; tag < schema->tag_end && !fields->failed; tag++) {
        const struct codec_field *field = &schema->fields[tag];
        if (field->type == CODEC_RETIRED)
            continue;
        known[count++] = field->name;
        if (object)
            read_field(fields, object, field->name, field, (char *)value + field->offset);
        else if (field->required)
            field_fail(fields, parent, key, "is missing");
    }
    field_only(fields, object, known);
    if (schema->derive)
        schema->derive(value);
}
