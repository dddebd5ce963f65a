/* Passing over the parts of a YAML object that no reader keeps. */
#include "input/prune.h"
#include "input/yaml/reader.h"

static bool skip_node(struct reader *reader, int depth);

bool yaml_skip_member(struct reader *reader, int depth)
{
    const yaml_event_t *event = &reader->events.event;
    bool outside = reader->in_free_part;
    reader->in_free_part |= event->data.scalar.length == strlen(PRUNE_FREE_KEY) &&
                            text_equal((const char *)event->data.scalar.value, PRUNE_FREE_KEY);
    bool skipped = yaml_charge(reader, (struct object_weight){0, event->data.scalar.length}) &&
                   events_next(&reader->events) && skip_node(reader, depth);
    reader->in_free_part = outside;
    return skipped;
}

static bool skip_entry(struct reader *reader, bool of_mapping, int depth)
{
    if (!of_mapping)
        return skip_node(reader, depth);
    if (at_plain_key(reader))
        return yaml_skip_member(reader, depth);
    struct place members = {.depth = depth};
    struct tree unwanted = {TREE_OBJECT, .position = TREE_NOWHERE};
    return yaml_at_merge_key(reader)
               ? yaml_read_merge(reader, &unwanted, &(struct tree *){NULL}, &members)
               : yaml_read_member(reader, &unwanted, &members);
}

/* Checks and weighs a node as yaml_read_node() does, but builds only what an alias may stand for.
 */
static bool skip_node(struct reader *reader, int depth)
{
    const yaml_event_t *event = &reader->events.event;
    if (event->type == YAML_ALIAS_EVENT || anchor_name(event) || depth >= LIMIT_NESTING)
        return yaml_read_node(reader, &(struct place){.depth = depth}) != NULL;
    if (event->type == YAML_SCALAR_EVENT)
        return yaml_charge(reader, (struct object_weight){1, event->data.scalar.length});
    bool is_mapping = event->type == YAML_MAPPING_START_EVENT;
    if (!yaml_reach(reader, depth + 1) || !yaml_charge(reader, (struct object_weight){1, 0}))
        return false;
    while (events_next(&reader->events)) {
        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!skip_entry(reader, is_mapping, depth + 1))
            return false;
    }
    return false;
}
