/* An alias shares its anchor's value, and is charged as if it were a copy: those who walk the
 * document would pay for the expansion, even though it is never made.
 *
 * Each function starts at the first event of its node, and leaves the last one current.
 */
#include "input/layers.h"
#include "input/yaml/yaml.h"

#include "input/prune.h"
#include "input/scalars.h"
#include "input/yaml/reader.h"

/* What an event weighs that is passed over. */
enum { SKIPPED_EVENT_BYTES = 16 };

static bool read_element(struct reader *reader, const struct document_slot *slot, int depth);

static yaml_event_type_t event_type(const struct reader *reader)
{
    return reader->events.event.type;
}

static struct arena *use_arena(struct reader *reader, struct arena *arena)
{
    struct arena *outer = reader->arena;
    reader->arena = arena;
    return outer;
}

static bool add_weight(struct object_weight *total, struct object_weight more)
{
    total->values += more.values;
    total->bytes += more.bytes;
    return total->values <= LIMIT_OBJECT_VALUES && total->bytes <= LIMIT_OBJECT_BYTES;
}

/* For a value, or a key, that is written out. */
bool yaml_charge(struct reader *reader, struct object_weight weight)
{
    struct input_file *file = reader->file;
    reader->written += weight.values;
    /* The weight bounds what a live object holds, however far that is indented. */
    if (file->reading->handler->live)
        reader->events.bytes = 0;
    if (!add_weight(&file->weight, weight))
        return file->weight.bytes > LIMIT_OBJECT_BYTES ? file_fail_bytes(file, line_of(reader))
                                                       : file_fail_values(file, line_of(reader));
    if (reader->arena == &reader->anchored && !add_weight(&reader->anchored_weight, weight))
        return file_fail(file, line_of(reader),
                         "the anchors of one document pass the limit of %d values or %d MiB",
                         LIMIT_OBJECT_VALUES, LIMIT_OBJECT_BYTES >> 20);
    return true;
}

bool yaml_reach(struct reader *reader, int depth)
{
    if (depth > reader->deepest)
        reader->deepest = depth;
    return depth <= LIMIT_NESTING || file_fail_nesting(reader->file, line_of(reader));
}

static bool expand(struct reader *reader, const struct anchor *anchor, int depth)
{
    struct input_file *file = reader->file;
    if (!anchor)
        return file_fail(file, line_of(reader), "invalid YAML: an alias names no earlier anchor");
    if (!anchor->value)
        return file_fail(file, line_of(reader),
                         "an alias cannot stand for what contains it, or for a list of objects");
    if (!add_weight(&file->weight, anchor->weight))
        return file_fail(file, line_of(reader),
                         "YAML alias expansion passes the limit of %d values or %d MiB an object",
                         LIMIT_OBJECT_VALUES, LIMIT_OBJECT_BYTES >> 20);
    /* Text counts too, at about what a value takes. */
    reader->aliased += anchor->weight.values + anchor->weight.bytes / 64;
    if (reader->aliased > LIMIT_OBJECT_VALUES + ++reader->written * LIMIT_ALIAS_RATIO)
        return file_fail(file, line_of(reader),
                         "YAML alias expansion passes the limit of %d values for each one written",
                         LIMIT_ALIAS_RATIO);
    return yaml_reach(reader, depth + anchor->height);
}

static struct tree *read_alias(struct reader *reader, int depth)
{
    const char *name = (const char *)reader->events.event.data.alias.anchor;
    const struct anchor *anchor = map_find_string(&reader->anchors, name);
    return expand(reader, anchor, depth) ? anchor->value : NULL;
}

static struct tree *read_scalar(struct reader *reader)
{
    const yaml_event_t *event = &reader->events.event;
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    size_t length = event->data.scalar.length;
    if (!yaml_charge(reader, (struct object_weight){1, length}))
        return NULL;
    bool typed = tag ? text_equal(tag, YAML_INT_TAG) || text_equal(tag, YAML_FLOAT_TAG) ||
                           text_equal(tag, YAML_BOOL_TAG) || text_equal(tag, YAML_NULL_TAG)
                     : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (typed && strlen(text) == length)
        return scalar_resolve(reader->arena, text, length, line_of(reader));
    return tree_new_string(reader->arena, text, length, line_of(reader));
}

static bool stream_sequence(struct reader *reader, const struct document_slot *slot, int depth)
{
    reader->streamed++;
    if (!yaml_reach(reader, depth + 1))
        return false;
    while (events_next(&reader->events)) {
        if (event_type(reader) == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_element(reader, slot, depth + 1))
            return false;
    }
    return false;
}

static bool read_sequence(struct reader *reader, struct tree *array, const struct place *place)
{
    while (events_next(&reader->events)) {
        if (event_type(reader) == YAML_SEQUENCE_END_EVENT)
            return true;
        struct tree *element =
            yaml_read_node(reader, &(struct place){.depth = place->depth + 1, .keep = place->keep});
        if (!element)
            return false;
        tree_append(reader->arena, array, element);
    }
    return false;
}

/* A key is its spelling, whatever that would mean as a value. */
static const char *read_key(struct reader *reader, int depth)
{
    const yaml_event_t *event = &reader->events.event;
    const char *text = NULL;
    size_t length = 0;
    if (event->type == YAML_SCALAR_EVENT && !event->data.scalar.anchor) {
        length = event->data.scalar.length;
        text = arena_copy(reader->arena, event->data.scalar.value, length + 1);
    } else if (event->type == YAML_SCALAR_EVENT || event->type == YAML_ALIAS_EVENT) {
        const struct tree *value = yaml_read_node(reader, &(struct place){.depth = depth});
        if (!value)
            return NULL;
        text = tree_is_string(value) ? tree_string(value) : tree_spelling(value);
        length = tree_is_string(value) ? tree_string_size(value) : strlen(text_or(text, ""));
    }
    if (!text)
        file_fail(reader->file, line_of(reader),
                  "expected a key, not a list or a mapping; is this a template, not yet rendered?");
    else if (strlen(text) != length)
        text = file_mend_key(reader->file, line_of(reader), reader->arena,
                             (struct slice){text, length});
    return text && yaml_charge(reader, (struct object_weight){0, length}) ? text : NULL;
}

/* An object's own members are all built, since its kind may come after any of them. */
static const struct keep *keep_of_object(struct reader *reader, const struct tree *object)
{
    const char *api_version = tree_string(tree_get(object, "apiVersion"));
    const char *kind = tree_string(tree_get(object, "kind"));
    if (!api_version || !kind || !*api_version || !*kind || reader->arena == &reader->anchored)
        return NULL;
    return file_keep(reader->file, api_version, kind);
}

bool yaml_read_member(struct reader *reader, struct tree *object, struct place *place)
{
    long line = line_of(reader);
    bool is_own = place->spot == SPOT_DOCUMENT;
    if (is_own && !place->keep)
        place->keep = keep_of_object(reader, object);
    const struct keep *kept = NULL;
    if (place->keep && at_plain_key(reader)) {
        const yaml_event_t *key = &reader->events.event;
        kept =
            keep_find(place->keep, (struct slice){key->data.scalar.value, key->data.scalar.length});
        if (!kept && !place->spot)
            return yaml_skip_member(reader, place->depth);
    }
    place->key = read_key(reader, place->depth);
    if (!place->key)
        return false;
    /* Deeper down the last one counts, as for kubectl: charts often repeat a label. */
    if (place->spot && tree_get(object, place->key))
        return file_fail_repeated(reader->file, line, place->key, strlen(place->key));
    if (!events_next(&reader->events))
        return false;
    bool alias = event_type(reader) == YAML_ALIAS_EVENT;
    bool outside = reader->in_free_part;
    reader->in_free_part |= text_equal(place->key, PRUNE_FREE_KEY);
    struct place member = *place;
    member.keep = kept ? kept->below : NULL;
    struct tree *value = yaml_read_node(reader, &member);
    reader->in_free_part = outside;
    if (!value || (alias && !yaml_check_unstreamed(reader, place->spot, place->key, value)))
        return false;
    /* A block starts on the line after its key, and people look for the key. */
    if (!alias)
        value->position = line;
    tree_put(reader->arena, object, place->key, value);
    return true;
}

static bool read_mapping(struct reader *reader, struct tree *object, struct place *members)
{
    struct tree *sources = NULL;
    while (events_next(&reader->events)) {
        if (event_type(reader) == YAML_MAPPING_END_EVENT)
            return yaml_merge_new_keys(reader, object, sources, members->spot);
        if (yaml_at_merge_key(reader) ? !yaml_read_merge(reader, object, &sources, members)
                                      : !yaml_read_member(reader, object, members))
            return false;
    }
    return false;
}

static struct tree *read_collection(struct reader *reader, const struct place *place)
{
    bool mapping = event_type(reader) == YAML_MAPPING_START_EVENT;
    if (!yaml_reach(reader, place->depth + 1) || !yaml_charge(reader, (struct object_weight){1, 0}))
        return NULL;
    struct tree *value =
        tree_new(reader->arena, mapping ? TREE_OBJECT : TREE_ARRAY, line_of(reader));
    enum document_spot spot = place->spot;
    if (place->key)
        spot = spot_of(spot, place->key, mapping ? '{' : '[');
    else if (spot)
        place->envelope->value = value;
    if (spot >= SPOT_GRAPH)
        place->envelope->streamed = true;
    bool done;
    if (mapping) {
        struct place members = {place->envelope, spot, NULL, place->depth + 1, place->keep};
        done = read_mapping(reader, value, &members);
    } else if (spot) {
        struct document_slot slot = slot_at(spot, place->envelope);
        done = stream_sequence(reader, &slot, place->depth);
    } else {
        done = read_sequence(reader, value, place);
    }
    return done ? value : NULL;
}

static bool may_be_deep(const struct reader *reader)
{
    const struct tree *version =
        tree_get(reader->object ? reader->object->value : NULL, "apiVersion");
    return reader->file->reading->handler->live &&
           (reader->in_free_part ||
            prune_allows_depth((struct slice){tree_string(version), tree_string_size(version)}));
}

/* Gives null for a collection that starts at the limit of nesting. */
static struct tree *skip_collection(struct reader *reader)
{
    int depth = LIMIT_NESTING;
    do {
        yaml_event_type_t type = event_type(reader);
        bool closes = type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
        depth += (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT) - closes;
        if (depth == LIMIT_NESTING) {
            reader->file->mended = PRUNE_CAUSE;
            return tree_new(reader->arena, TREE_NULL, line_of(reader));
        }
        if (depth > PRUNE_NESTING_MOST) {
            file_fail_nesting(reader->file, line_of(reader));
            break;
        }
    } while (yaml_charge(reader, (struct object_weight){0, SKIPPED_EVENT_BYTES}) &&
             events_next(&reader->events));
    return NULL;
}

static struct tree *read_content(struct reader *reader, const struct place *place)
{
    if (event_type(reader) == YAML_SCALAR_EVENT)
        return read_scalar(reader);
    if (place->depth == LIMIT_NESTING && may_be_deep(reader))
        return skip_collection(reader);
    return read_collection(reader, place);
}

static struct tree *read_anchored(struct reader *reader, const struct place *place,
                                  const char *name)
{
    struct anchor *anchor = ARENA_NEW(&reader->anchored, struct anchor, 1);
    *map_slot_string(&reader->anchors, &reader->anchored, name) = anchor;
    struct object_weight before = reader->file->weight;
    size_t streamed = reader->streamed;
    int deepest = reader->deepest;
    reader->deepest = place->depth;

    struct place whole = *place;
    whole.keep = NULL;
    struct arena *outer = use_arena(reader, &reader->anchored);
    struct tree *value = yaml_charge(reader, (struct object_weight){0, strlen(name)})
                             ? read_content(reader, &whole)
                             : NULL;
    use_arena(reader, outer);

    anchor->value = reader->streamed == streamed ? value : NULL;
    anchor->weight.values = reader->file->weight.values - before.values;
    anchor->weight.bytes = reader->file->weight.bytes - before.bytes;
    anchor->height = reader->deepest - place->depth;
    if (deepest > reader->deepest)
        reader->deepest = deepest;
    return value;
}

struct tree *yaml_read_node(struct reader *reader, const struct place *place)
{
    const yaml_event_t *event = &reader->events.event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, place->depth);
    const yaml_char_t *name = anchor_name(event);
    return name ? read_anchored(reader, place, (const char *)name) : read_content(reader, place);
}

static bool read_object(struct reader *reader, const struct document_slot *slot, int depth)
{
    long line = line_of(reader);
    bool alias = event_type(reader) == YAML_ALIAS_EVENT;
    struct envelope envelope = {0};
    struct place place = {.envelope = &envelope, .depth = depth};
    if (event_type(reader) == YAML_MAPPING_START_EVENT && slot_takes_lists(slot))
        place.spot = SPOT_DOCUMENT;
    const struct envelope *outer = reader->object;
    reader->object = &envelope;
    struct tree *value = yaml_read_node(reader, &place);
    reader->object = outer;
    bool done = value != NULL;
    if (tree_is_object(value)) {
        envelope.value = alias ? tree_new(reader->arena, TREE_OBJECT, line) : value;
        done = !alias || yaml_merge(reader, envelope.value, value, SPOT_DOCUMENT, false);
        done = done && file_deliver_envelope(reader->file, slot, &envelope, line);
        reader->events.bytes = 0;
        reader->events.directives = 0;
    } else if (value && depth > 0) {
        done = file_refuse_element(reader->file, slot->part, line);
    } else if (value && !tree_is_null(value)) {
        const char *cause =
            arena_format(reader->arena, "expected JSON or YAML objects, but this is plain text%s",
                         events_hint(&reader->events, "; kubectl needs -o json"));
        done = file_refuse(reader->file, line, cause);
    }
    buffer_free(&envelope.held);
    return done;
}

static bool read_element(struct reader *reader, const struct document_slot *slot, int depth)
{
    struct input_file *file = reader->file;
    if (event_type(reader) == YAML_SEQUENCE_START_EVENT && slot->part == DOCUMENT_WHOLE) {
        /* Only a closing bracket shows that a list is whole. */
        bool flow = reader->events.event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        struct document_slot inner = {.part = DOCUMENT_WHOLE,
                                      .in_array = depth ? slot->in_array : flow};
        return stream_sequence(reader, &inner, depth);
    }
    struct arena *values = &file->reading->values;
    struct arena_mark mark = arena_mark(values);
    struct arena *outer_arena = use_arena(reader, values);
    struct object_weight outer_weight = file->weight;
    bool done = read_object(reader, slot, depth);
    file->weight = outer_weight;
    use_arena(reader, outer_arena);
    arena_rewind(values, mark);
    return done;
}

static bool read_documents(struct reader *reader)
{
    const struct document_slot whole = {.part = DOCUMENT_WHOLE};
    size_t blank = 0;
    while (events_next(&reader->events)) {
        if (event_type(reader) == YAML_STREAM_END_EVENT)
            return true;
        if (event_type(reader) != YAML_DOCUMENT_START_EVENT)
            continue;
        arena_reset(&reader->anchored);
        reader->anchors = (struct map){0};
        reader->anchored_weight = (struct object_weight){0};
        size_t objects = reader->file->objects;
        if (!events_next(&reader->events) || !read_element(reader, &whole, 0))
            return false;
        blank = reader->file->objects == objects ? blank + 1 : 0;
        if (blank > LIMIT_BLANK_DOCUMENTS)
            return file_fail(reader->file, line_of(reader),
                             "more than the limit of %d blank documents in a row",
                             LIMIT_BLANK_DOCUMENTS);
    }
    return false;
}

bool yaml_read(struct input_file *file, struct stream *stream)
{
    struct reader reader = {.file = file, .arena = &file->reading->values};
    file->yaml = true;
    events_begin(&reader.events, file, stream);
    bool done = read_documents(&reader);
    events_end(&reader.events);
    arena_free(&reader.anchored);
    return done;
}
