/* What the building of YAML nodes, in nodes.c, shares with merging and skipping. */
#ifndef INPUT_YAML_READER_H
#define INPUT_YAML_READER_H

#include "input/yaml/events.h"

struct anchor {
    struct tree *value; /* NULL while it is being read, and if a list in it was streamed */
    struct object_weight weight;
    int height;
};

struct reader {
    struct events events;
    struct input_file *file;
    struct arena *arena; /* where values are being made */
    /* Anchors, with their values, outlive the item of a list that defines them. */
    struct arena anchored;
    struct map anchors;
    struct object_weight anchored_weight;
    int deepest;
    size_t streamed;               /* arrays so far */
    size_t written;                /* values in the text of the whole stream */
    size_t aliased;                /* values that its aliases stand for */
    const struct envelope *object; /* the one that is being read */
    bool in_free_part;             /* of it: see prune.h */
};

/* Where a node stands. */
struct place {
    struct envelope *envelope;
    enum document_spot spot; /* of the node if it is a document, else of its parent */
    const char *key;
    int depth;
    const struct keep *keep; /* what is worth building of the node, or of a mapping's members */
};

static inline long line_of(const struct reader *reader)
{
    return events_line(&reader->events);
}

static inline enum document_spot spot_of(enum document_spot parent, const char *key, int bracket)
{
    return parent ? spot_below(parent, key, strlen(key), bracket) : SPOT_NONE;
}

static inline const yaml_char_t *anchor_name(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return event->data.scalar.anchor;
    return event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                    : event->data.mapping_start.anchor;
}

/* Whether nothing but its text need be looked at. */
static inline bool at_plain_key(const struct reader *reader)
{
    const yaml_event_t *event = &reader->events.event;
    return event->type == YAML_SCALAR_EVENT && !event->data.scalar.anchor &&
           event->data.scalar.value[0] != '<' &&
           strlen((const char *)event->data.scalar.value) == event->data.scalar.length;
}

struct tree *yaml_read_node(struct reader *reader, const struct place *place);
bool yaml_read_member(struct reader *reader, struct tree *object, struct place *place);
bool yaml_charge(struct reader *reader, struct object_weight weight);
bool yaml_reach(struct reader *reader, int depth);

bool yaml_at_merge_key(const struct reader *reader);
bool yaml_read_merge(struct reader *reader, struct tree *object, struct tree **sources,
                     const struct place *members);
/* What came by an alias or a merge is already whole, and cannot be streamed. */
bool yaml_check_unstreamed(struct reader *reader, enum document_spot parent, const char *key,
                           const struct tree *value);
/* Takes from `source` either the keys that the object has already, or those that it lacks. */
bool yaml_merge(struct reader *reader, struct tree *object, const struct tree *source,
                enum document_spot spot, bool present);
/* New keys wait for the end of the mapping, so that one written later is no duplicate. */
bool yaml_merge_new_keys(struct reader *reader, struct tree *object, const struct tree *sources,
                         enum document_spot spot);

/* From a plain key to the last event of its value. */
bool yaml_skip_member(struct reader *reader, int depth);

#endif
