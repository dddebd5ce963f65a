#include "input/trees.h"

#include "input/fields.h"
#include "input/reads.h"
#include "input/yaml/yaml.h"

/* jansson takes from the arena only for the moment in which it makes or fills a value. */

static json_t *new_container(struct arena *arena, json_type type)
{
    struct arena *outer = values_use(arena);
    json_t *container = type == JSON_OBJECT ? json_object() : json_array();
    values_use(outer);
    return container;
}

/* Appends to an array if `key` is NULL. */
static void put(struct arena *arena, json_t *container, const char *key, const json_t *value)
{
    struct arena *outer = values_use(arena);
    if (key)
        json_object_set_nocheck(container, key, (json_t *)value);
    else
        json_array_append(container, (json_t *)value);
    values_use(outer);
}

static json_t *object_without(struct arena *arena, const json_t *object, const char *unwanted)
{
    json_t *copy = new_container(arena, JSON_OBJECT);
    KEY_EACH(key, object)
        if (!text_equal(key, unwanted))
            put(arena, copy, key, json_object_get(object, key));
    return copy;
}

static json_t *copy_scalar(struct arena *arena, const json_t *value, const char *text)
{
    const struct value_note *note = values_note(value);
    struct arena *outer = values_use(arena);
    json_t *copy;
    if (text)
        copy = json_string_nocheck(text);
    else if (json_is_string(value))
        copy = json_stringn_nocheck(json_string_value(value), json_string_length(value));
    else if (json_is_integer(value))
        copy = json_integer(json_integer_value(value));
    else if (json_is_real(value))
        copy = json_real(json_real_value(value));
    else
        copy = values_constant(json_typeof(value), 0, NULL);
    values_use(outer);
    return values_adopt(copy, note ? note->position : 0,
                        note ? arena_string(arena, note->spelling) : NULL);
}

const json_t *tree_text(struct arena *arena, const char *text)
{
    struct arena *outer = values_use(arena);
    const json_t *value = text ? json_string_nocheck(text) : NULL;
    values_use(outer);
    return value;
}

const json_t *tree_number(struct arena *arena, int64_t number)
{
    struct arena *outer = values_use(arena);
    const json_t *value = json_integer(number);
    values_use(outer);
    return value;
}

const json_t *tree_copy(struct arena *arena, const json_t *value,
                        const char *(*change)(void *context, const char *text), void *context)
{
    if (!value)
        return NULL;
    if (!json_is_object(value) && !json_is_array(value))
        return copy_scalar(
            arena, value,
            change && json_is_string(value) ? change(context, json_string_value(value)) : NULL);
    json_t *copy = new_container(arena, json_typeof(value));
    KEY_EACH(key, value)
        put(arena, copy, key, tree_copy(arena, json_object_get(value, key), change, context));
    for (size_t i = 0; i < json_array_size(value); i++)
        put(arena, copy, NULL, tree_copy(arena, json_array_get(value, i), change, context));
    const struct value_note *note = values_note(value);
    return note ? values_adopt(copy, note->position, NULL) : copy;
}

struct document *tree_keep_document(struct arena *arena, const struct document *document)
{
    static const struct document_source by_lines = {NULL};
    struct document *kept = ARENA_NEW(arena, struct document, 1);
    kept->value = (json_t *)tree_copy(arena, document->value, NULL, NULL);
    kept->api_version = arena_string(arena, document->api_version);
    kept->kind = arena_string(arena, document->kind);
    kept->file = arena_string(arena, document->file);
    kept->line = document->line;
    kept->source = document->source && !document->source->text ? &by_lines : NULL;
    return kept;
}

struct parsing {
    struct arena *arena;
    struct slice rest;
    const json_t *value;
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

static const json_t *parse_yaml(struct arena *arena, const char *text)
{
    struct error error;
    struct input_report report = {0};
    struct parsing parsing = {arena, .rest = {text, strlen(text)}};
    struct input_handler handler = {take_parsed, .context = &parsing};
    struct input_reading reading = {&handler, &report, .error = &error};
    struct input_file file = {&reading, .name = "text"};
    struct stream stream = {stream_read_slice, &parsing.rest, .error = &error};
    struct arena *outer = values_use(&reading.values);
    bool read = yaml_read(&file, &stream);
    values_use(outer);
    stream_free(&stream);
    arena_free(&reading.values);
    return read && parsing.documents == 1 ? parsing.value : NULL;
}

static bool is_within_nesting(const json_t *value, int levels)
{
    bool within = levels > 0;
    KEY_EACH(key, value)
        within = within && is_within_nesting(json_object_get(value, key), levels - 1);
    for (size_t i = 0; i < json_array_size(value); i++)
        within = within && is_within_nesting(json_array_get(value, i), levels - 1);
    return within;
}

const json_t *tree_parse(struct arena *arena, const char *text)
{
    values_prepare();
    struct arena *outer = values_use(arena);
    const json_t *value = json_loads(text, 0, NULL);
    values_use(outer);
    if (!value)
        return parse_yaml(arena, text);
    return json_is_object(value) && is_within_nesting(value, LIMIT_NESTING) ? value : NULL;
}

const json_t *tree_at(const json_t *root, const char *path)
{
    for (const char *dot; root && (dot = strchr(path, '.')); path = dot + 1)
        root = json_object_getn(root, path, (size_t)(dot - path));
    return root ? field_value(root, path) : NULL;
}

const char *tree_text_at(const json_t *root, const char *path)
{
    const char *text = json_string_value(tree_at(root, path));
    return text && *text ? text : NULL;
}

const json_t *tree_named(const json_t *list, const char *name)
{
    for (size_t i = 0; name && i < json_array_size(list); i++)
        if (text_equal(tree_text_at(json_array_get(list, i), "name"), name))
            return json_array_get(list, i);
    return NULL;
}

uint64_t tree_hash(const json_t *value, uint64_t seed)
{
    if (!value)
        return hash_number(seed);
    uint64_t hash = hash_number(seed + json_typeof(value) + 1);
    if (json_is_string(value))
        return hash_bytes(json_string_value(value), json_string_length(value), hash);
    if (json_is_object(value)) {
        KEY_EACH(key, value)
            hash = tree_hash(json_object_iter_value(json_object_key_to_iter(key)),
                             hash_string(key, hash));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            hash = tree_hash(json_array_get(value, i), hash);
    } else {
        double real = json_real_value(value);
        hash = hash_bytes(&real, sizeof real, hash + (uint64_t)json_integer_value(value));
        hash = hash_string(tree_spelling(value), hash);
    }
    return hash_number(hash);
}

const char *tree_spelling(const json_t *value)
{
    const struct value_note *note = values_note(value);
    return note ? note->spelling : NULL;
}

static int append(const char *text, size_t size, void *out)
{
    buffer_append(out, text, size);
    return 0;
}

void tree_write(struct buffer *out, const char *key, const json_t *value)
{
    jsonout_key(out, key);
    json_dump_callback(value, append, out, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
}

const json_t *tree_with_key(struct arena *arena, const json_t *root, const char *key,
                            const json_t *value)
{
    if (!value)
        return root;
    json_t *copy = object_without(arena, root, NULL);
    put(arena, copy, key, value);
    return copy;
}

const json_t *tree_without_key(struct arena *arena, const json_t *root, const char *key)
{
    return json_object_get(root, key) ? object_without(arena, root, key) : root;
}

const json_t *tree_with(struct arena *arena, const json_t *root, const char *path,
                        const json_t *value)
{
    const char *dot = strchr(path, '.');
    if (!dot || !value)
        return tree_with_key(arena, root, path, value);
    const char *key = arena_substring(arena, path, (size_t)(dot - path));
    return tree_with_key(arena, root, key,
                         tree_with(arena, json_object_get(root, key), dot + 1, value));
}

const json_t *tree_with_element(struct arena *arena, const json_t *root, const char *path,
                                const json_t *value)
{
    if (!value)
        return root;
    const json_t *list = path ? tree_at(root, path) : root;
    json_t *longer = new_container(arena, JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(list); i++)
        put(arena, longer, NULL, json_array_get(list, i));
    put(arena, longer, NULL, value);
    return path ? tree_with(arena, root, path, longer) : longer;
}

static const json_t *merged_by_name(struct arena *arena, const json_t *base, const json_t *patch,
                                    const char *const *by_name)
{
    json_t *list = new_container(arena, JSON_ARRAY);
    struct map changes = {0};
    struct map present = {0};
    for (size_t i = 0; i < json_array_size(patch); i++)
        *map_slot(&changes, arena, hash_string(tree_text_at(json_array_get(patch, i), "name"), 0)) =
            json_array_get(patch, i);
    for (size_t i = 0; i < json_array_size(base); i++) {
        const json_t *element = json_array_get(base, i);
        const char *name = tree_text_at(element, "name");
        const json_t *change = name ? map_find(&changes, hash_string(name, 0)) : NULL;
        *map_slot(&present, arena, hash_string(name, 0)) = list;
        put(arena, list, NULL, tree_merged(arena, element, change, by_name));
    }
    for (size_t i = 0; i < json_array_size(patch); i++) {
        const char *name = tree_text_at(json_array_get(patch, i), "name");
        if (!name || !map_find(&present, hash_string(name, 0)))
            put(arena, list, NULL, json_array_get(patch, i));
    }
    return list;
}

static bool is_listed(const char *key, const char *const *keys)
{
    while (keys && *keys && !text_equal(*keys, key))
        keys++;
    return keys && *keys;
}

const json_t *tree_merged(struct arena *arena, const json_t *base, const json_t *patch,
                          const char *const *by_name)
{
    if (!json_is_object(base) || !json_is_object(patch))
        return patch ? patch : base;
    json_t *merged = new_container(arena, JSON_OBJECT);
    KEY_EACH(key, base)
        if (!json_object_get(patch, key))
            put(arena, merged, key, json_object_get(base, key));
    KEY_EACH(key, patch) {
        const json_t *old = json_object_get(base, key);
        const json_t *new = json_object_get(patch, key);
        /* A value is read by whoever takes it from the result, where a null leaves no trace. */
        if (json_is_null(new)) {
            reads_note(new, READ_VALUE);
            continue;
        }
        reads_note(old ? new : NULL, READ_KEY);
        if (json_is_array(old) && json_is_array(new) && is_listed(key, by_name))
            put(arena, merged, key, merged_by_name(arena, old, new, by_name));
        else
            put(arena, merged, key, tree_merged(arena, old, new, by_name));
    }
    return merged;
}
