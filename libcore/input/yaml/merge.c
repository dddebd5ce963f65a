/* The merge key, <<, which takes the members of other mappings. */
#include "input/yaml/reader.h"

bool yaml_check_unstreamed(struct reader *reader, enum document_spot parent, const char *key,
                           const struct tree *value)
{
    enum document_spot spot = SPOT_NONE;
    if (tree_is_object(value) || tree_is_array(value))
        spot = spot_of(parent, key, tree_is_object(value) ? '{' : '[');
    if (spot == SPOT_SCHEDULING)
        return yaml_check_unstreamed(reader, spot, "graph", tree_get(value, "graph"));
    return spot == SPOT_NONE ||
           file_fail(reader->file, line_of(reader), "%s: write it out, not as an alias", key);
}

bool yaml_merge(struct reader *reader, struct tree *object, const struct tree *source,
                enum document_spot spot, bool present)
{
    /* kubectl writes a map's own key << with no quotes. */
    if (!tree_is_object(source) && reader->file->reading->handler->live && !spot) {
        reader->file->mended = "<<: expected a mapping to merge";
        return true;
    }
    if (!tree_is_object(source))
        return file_fail(reader->file, line_of(reader), "<<: expected a mapping to merge");
    KEY_EACH(key, source) {
        if ((tree_get(object, key) != NULL) != present)
            continue;
        if (!yaml_check_unstreamed(reader, spot, key, VALUE_OF(key)))
            return false;
        tree_put(reader->arena, object, key, VALUE_OF(key));
    }
    return true;
}

bool yaml_merge_new_keys(struct reader *reader, struct tree *object, const struct tree *sources,
                         enum document_spot spot)
{
    for (size_t i = tree_length(sources); i-- > 0;)
        if (!yaml_merge(reader, object, tree_item(sources, i), spot, false))
            return false;
    return true;
}

bool yaml_at_merge_key(const struct reader *reader)
{
    const yaml_event_t *event = &reader->events.event;
    return event->type == YAML_SCALAR_EVENT && event->data.scalar.value[0] == '<' &&
           text_equal((const char *)event->data.scalar.value, "<<") &&
           (event->data.scalar.plain_implicit ||
            text_equal((const char *)event->data.scalar.tag, "tag:yaml.org,2002:merge"));
}

static bool changes_kind(const struct tree *object, const struct tree *source)
{
    static const char *const keys[] = {"apiVersion", "kind"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct tree *given = tree_get(source, keys[i]);
        if (given && !text_equal(tree_string(given), tree_string(tree_get(object, keys[i]))))
            return true;
    }
    return false;
}

/* As in kubectl, and unlike YAML's own rule, a merge overrides all that was written above it.
 * Within one list of mappings the first wins. `sources` gains them, the strongest last. */
bool yaml_read_merge(struct reader *reader, struct tree *object, struct tree **sources,
                     const struct place *members)
{
    if (!events_next(&reader->events))
        return false;
    struct tree *value = yaml_read_node(reader, &(struct place){.depth = members->depth});
    if (!value)
        return false;
    if (!*sources)
        *sources = tree_new(reader->arena, TREE_ARRAY, TREE_NOWHERE);
    for (size_t i = tree_is_array(value) ? tree_length(value) : 1; i-- > 0;) {
        const struct tree *source = tree_is_array(value) ? tree_item(value, i) : value;
        if (members->spot && members->keep && changes_kind(object, source))
            return file_fail(reader->file, line_of(reader),
                             "<<: it gives the object another kind; put it first");
        if (!yaml_merge(reader, object, source, members->spot, true))
            return false;
        tree_append(reader->arena, *sources, source);
    }
    return true;
}
