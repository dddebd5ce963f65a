#include "input/trees.h"

#include "input/fields.h"
#include "input/reads.h"

static struct tree *new_container(struct arena *arena, enum tree_type type)
{
    return tree_new(arena, type, TREE_NOWHERE);
}

static struct tree *object_without(struct arena *arena, const struct tree *object,
                                   const char *unwanted)
{
    struct tree *copy = new_container(arena, TREE_OBJECT);
    KEY_EACH(key, object)
        if (!text_equal(key, unwanted))
            tree_put(arena, copy, key, VALUE_OF(key));
    return copy;
}

const struct tree *tree_of_text(struct arena *arena, const char *text)
{
    return text ? tree_new_string(arena, text, strlen(text), TREE_NOWHERE) : NULL;
}

const struct tree *tree_of_number(struct arena *arena, int64_t number)
{
    struct tree *value = tree_new(arena, TREE_INTEGER, TREE_NOWHERE);
    value->integer = number;
    return value;
}

const struct tree *tree_copy(struct arena *arena, const struct tree *value,
                             const char *(*change)(void *context, const char *text), void *context)
{
    if (!value)
        return NULL;
    if (tree_is_string(value)) {
        const char *text = change ? change(context, value->text) : NULL;
        return tree_new_string(arena, text_or(text, value->text), text ? strlen(text) : value->size,
                               value->position);
    }
    struct tree *copy = tree_new(arena, value->type, value->position);
    if (!tree_is_object(value) && !tree_is_array(value)) {
        *copy = *value;
        copy->spelling = arena_string(arena, value->spelling);
    }
    KEY_EACH(key, value)
        tree_put(arena, copy, arena_string(arena, key),
                 tree_copy(arena, VALUE_OF(key), change, context));
    VALUE_EACH(element, value)
        tree_append(arena, copy, tree_copy(arena, element, change, context));
    return copy;
}

struct document *tree_keep_document(struct arena *arena, const struct document *document)
{
    static const struct document_source by_lines = {NULL};
    struct document *kept = ARENA_NEW(arena, struct document, 1);
    kept->value = tree_copy(arena, document->value, NULL, NULL);
    kept->api_version = arena_string(arena, document->api_version);
    kept->kind = arena_string(arena, document->kind);
    kept->file = arena_string(arena, document->file);
    kept->line = document->line;
    kept->source = document->source && !document->source->text ? &by_lines : NULL;
    return kept;
}

const struct tree *tree_at(const struct tree *root, const char *path)
{
    for (const char *dot; root && (dot = strchr(path, '.')); path = dot + 1)
        root = tree_getn(root, path, (size_t)(dot - path));
    return root ? field_value(root, path) : NULL;
}

const char *tree_text_at(const struct tree *root, const char *path)
{
    const char *text = tree_string(tree_at(root, path));
    return text && *text ? text : NULL;
}

const struct tree *tree_named(const struct tree *list, const char *name)
{
    for (size_t i = 0; name && i < tree_length(list); i++)
        if (text_equal(tree_text_at(tree_item(list, i), "name"), name))
            return tree_item(list, i);
    return NULL;
}

uint64_t tree_hash(const struct tree *value, uint64_t seed)
{
    if (!value)
        return hash_number(seed);
    uint64_t hash = hash_number(seed + value->type + 1);
    if (tree_is_string(value))
        return hash_bytes(tree_string(value), tree_string_size(value), hash);
    if (tree_is_object(value)) {
        KEY_EACH(key, value)
            hash = tree_hash(VALUE_OF(key), hash_string(key, hash));
    } else if (tree_is_array(value)) {
        for (size_t i = 0; i < tree_length(value); i++)
            hash = tree_hash(tree_item(value, i), hash);
    } else {
        hash = hash_string(value->spelling, hash_number(hash) + (uint64_t)value->integer);
    }
    return hash_number(hash);
}

const struct tree *tree_with_key(struct arena *arena, const struct tree *root, const char *key,
                                 const struct tree *value)
{
    if (!value)
        return root;
    struct tree *copy = object_without(arena, root, NULL);
    tree_put(arena, copy, arena_string(arena, key), value);
    return copy;
}

const struct tree *tree_without_key(struct arena *arena, const struct tree *root, const char *key)
{
    return tree_get(root, key) ? object_without(arena, root, key) : root;
}

const struct tree *tree_with(struct arena *arena, const struct tree *root, const char *path,
                             const struct tree *value)
{
    const char *dot = strchr(path, '.');
    if (!dot || !value)
        return tree_with_key(arena, root, path, value);
    const char *key = arena_substring(arena, path, (size_t)(dot - path));
    return tree_with_key(arena, root, key, tree_with(arena, tree_get(root, key), dot + 1, value));
}

const struct tree *tree_with_element(struct arena *arena, const struct tree *root, const char *path,
                                     const struct tree *value)
{
    if (!value)
        return root;
    const struct tree *list = path ? tree_at(root, path) : root;
    struct tree *longer = new_container(arena, TREE_ARRAY);
    for (size_t i = 0; i < tree_length(list); i++)
        tree_append(arena, longer, tree_item(list, i));
    tree_append(arena, longer, value);
    return path ? tree_with(arena, root, path, longer) : longer;
}

static const struct tree *merged_by_name(struct arena *arena, const struct tree *base,
                                         const struct tree *patch, const char *const *by_name)
{
    struct tree *list = new_container(arena, TREE_ARRAY);
    struct map changes = {0};
    struct map present = {0};
    for (size_t i = 0; i < tree_length(patch); i++)
        *map_slot(&changes, arena, hash_string(tree_text_at(tree_item(patch, i), "name"), 0)) =
            (void *)tree_item(patch, i);
    for (size_t i = 0; i < tree_length(base); i++) {
        const struct tree *element = tree_item(base, i);
        const char *name = tree_text_at(element, "name");
        const struct tree *change = name ? map_find(&changes, hash_string(name, 0)) : NULL;
        *map_slot(&present, arena, hash_string(name, 0)) = list;
        tree_append(arena, list, tree_merged(arena, element, change, by_name));
    }
    for (size_t i = 0; i < tree_length(patch); i++) {
        const char *name = tree_text_at(tree_item(patch, i), "name");
        if (!name || !map_find(&present, hash_string(name, 0)))
            tree_append(arena, list, tree_item(patch, i));
    }
    return list;
}

static bool is_listed(const char *key, const char *const *keys)
{
    while (keys && *keys && !text_equal(*keys, key))
        keys++;
    return keys && *keys;
}

const struct tree *tree_merged(struct arena *arena, const struct tree *base,
                               const struct tree *patch, const char *const *by_name)
{
    if (!tree_is_object(base) || !tree_is_object(patch))
        return patch ? patch : base;
    struct tree *merged = new_container(arena, TREE_OBJECT);
    KEY_EACH(key, base)
        if (!tree_get(patch, key))
            tree_put(arena, merged, key, tree_get(base, key));
    KEY_EACH(key, patch) {
        const struct tree *old = tree_get(base, key);
        const struct tree *new = tree_get(patch, key);
        /* A value is read by whoever takes it from the result, where a null leaves no trace. */
        if (tree_is_null(new)) {
            reads_note(new, READ_VALUE);
            continue;
        }
        reads_note(old ? new : NULL, READ_KEY);
        if (tree_is_array(old) && tree_is_array(new) && is_listed(key, by_name))
            tree_put(arena, merged, key, merged_by_name(arena, old, new, by_name));
        else
            tree_put(arena, merged, key, tree_merged(arena, old, new, by_name));
    }
    return merged;
}
