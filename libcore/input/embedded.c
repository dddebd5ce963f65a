#include "input/embedded.h"

#include "input/trees.h"
#include "input/yaml/yaml.h"

static void *allocate(size_t size)
{
    return memory_resize(NULL, 1, size);
}

void embedded_prepare(void)
{
    json_object_seed((uint32_t)random_secret() | 1);
    json_set_alloc_funcs(allocate, free);
}

static const struct tree *convert(struct arena *arena, json_t *json)
{
    static const enum tree_type types[] = {
        [JSON_OBJECT] = TREE_OBJECT, [JSON_ARRAY] = TREE_ARRAY, [JSON_INTEGER] = TREE_INTEGER,
        [JSON_REAL] = TREE_REAL,     [JSON_TRUE] = TREE_TRUE,   [JSON_FALSE] = TREE_FALSE,
        [JSON_NULL] = TREE_NULL,
    };
    if (json_is_string(json))
        return tree_new_string(arena, json_string_value(json), json_string_length(json),
                               TREE_NOWHERE);
    struct tree *value = tree_new(arena, types[json_typeof(json)], TREE_NOWHERE);
    const char *key;
    size_t index;
    json_t *inner;
    json_object_foreach(json, key, inner)
        tree_put(arena, value, arena_string(arena, key), convert(arena, inner));
    json_array_foreach(json, index, inner)
        tree_append(arena, value, convert(arena, inner));
    if (json_is_integer(json))
        value->integer = json_integer_value(json);
    if (json_is_real(json))
        value->real = json_real_value(json);
    return value;
}

const struct tree *tree_of_json(struct arena *arena, json_t *json)
{
    const struct tree *value = json ? convert(arena, json) : NULL;
    json_decref(json);
    return value;
}

struct parsing {
    struct arena *arena;
    struct slice rest;
    const struct tree *value;
    uint32_t documents;
};

static bool take_parsed(void *context, const struct document *document, struct error *error)
{
    struct parsing *parsing = context;
    (void)error;
    if (parsing->documents++ == 0 && document->part == DOCUMENT_WHOLE && !document->in_array)
        parsing->value = tree_copy(parsing->arena, document->value, NULL, NULL);
    return true;
}

static const struct tree *parse_yaml(struct arena *arena, const char *text)
{
    struct error error;
    struct input_report report = {0};
    struct parsing parsing = {arena, .rest = {text, strlen(text)}};
    struct input_handler handler = {take_parsed, .context = &parsing};
    struct input_reading reading = {&handler, &report, .error = &error};
    struct input_file file = {&reading, .name = "text"};
    struct stream stream = {stream_read_slice, &parsing.rest, .error = &error};
    bool read = yaml_read(&file, &stream);
    stream_free(&stream);
    arena_free(&reading.values);
    return read && parsing.documents == 1 ? parsing.value : NULL;
}

static bool is_within_nesting(const struct tree *value, int levels)
{
    bool within = levels > 0;
    KEY_EACH(key, value)
        within = within && is_within_nesting(VALUE_OF(key), levels - 1);
    for (size_t i = 0; i < tree_length(value); i++)
        within = within && is_within_nesting(tree_item(value, i), levels - 1);
    return within;
}

const struct tree *tree_parse(struct arena *arena, const char *text)
{
    const struct tree *value = tree_of_json(arena, json_loads(text, 0, NULL));
    if (!value)
        return parse_yaml(arena, text);
    return tree_is_object(value) && is_within_nesting(value, LIMIT_NESTING) ? value : NULL;
}

static json_t *json_of(const struct tree *value)
{
    if (tree_is_string(value))
        return json_stringn_nocheck(value->text, value->size);
    if (tree_is_number(value))
        return tree_is_real(value) ? json_real(value->real) : json_integer(value->integer);
    if (!tree_is_object(value) && !tree_is_array(value))
        return tree_is_boolean(value) ? json_boolean(tree_is_true(value)) : json_null();
    json_t *json = tree_is_object(value) ? json_object() : json_array();
    KEY_EACH(key, value)
        json_object_set_new_nocheck(json, key, json_of(VALUE_OF(key)));
    VALUE_EACH(element, value)
        json_array_append_new(json, json_of(element));
    return json;
}

static int append(const char *text, size_t size, void *out)
{
    buffer_append(out, text, size);
    return 0;
}

static void dump(struct buffer *out, const struct tree *value, size_t flags)
{
    json_t *json = json_of(value);
    json_dump_callback(json, append, out, JSON_COMPACT | JSON_ENCODE_ANY | flags);
    json_decref(json);
}

void tree_write(struct buffer *out, const char *key, const struct tree *value)
{
    jsonout_key(out, key);
    dump(out, value, JSON_SORT_KEYS);
}

const char *tree_dump(struct arena *arena, const struct tree *value)
{
    struct buffer out = {0};
    dump(&out, value, 0);
    const char *text = arena_string(arena, buffer_text(&out));
    buffer_free(&out);
    return text;
}
