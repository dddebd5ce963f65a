#include "input/held.h"

/* Before each value. `size` counts members, elements, or the bytes of a string or a spelling. */
struct held_header {
    uint32_t line;
    uint32_t type : 4;
    uint32_t size : 28;
};

static void pack_header(struct buffer *held, const struct tree *value, size_t size)
{
    struct held_header header = {(uint32_t)value->position, value->type, size};
    buffer_append(held, &header, sizeof header);
}

static void pack_text(struct buffer *held, const struct tree *value, const char *text,
                      size_t length)
{
    pack_header(held, value, length);
    buffer_append(held, text, length + 1);
}

static void pack_scalar(struct buffer *held, const struct tree *value)
{
    const char *spelling = value->spelling;
    pack_text(held, value, spelling ? spelling : "", spelling ? strlen(spelling) : 0);
    if (tree_is_number(value))
        buffer_append(held, &value->integer, sizeof value->integer);
}

void held_pack(struct buffer *held, const struct tree *value)
{
    if (tree_is_object(value)) {
        pack_header(held, value, tree_keys(value));
        KEY_EACH(key, value) {
            buffer_append(held, key, strlen(key) + 1);
            held_pack(held, VALUE_OF(key));
        }
    } else if (tree_is_array(value)) {
        pack_header(held, value, tree_length(value));
        VALUE_EACH(inner, value)
            held_pack(held, inner);
    } else if (tree_is_string(value)) {
        pack_text(held, value, tree_string(value), tree_string_size(value));
    } else {
        pack_scalar(held, value);
    }
}

static const char *take(const struct buffer *held, size_t *at, size_t size)
{
    *at += size;
    return held->data + *at - size;
}

const struct tree *held_unpack(struct arena *arena, const struct buffer *held, size_t *at)
{
    struct held_header header;
    memcpy(&header, take(held, at, sizeof header), sizeof header);
    struct tree *value = tree_new(arena, header.type, header.line);
    if (header.type == TREE_OBJECT) {
        for (uint32_t i = 0; i < header.size; i++) {
            const char *key = take(held, at, strlen(held->data + *at) + 1);
            tree_put(arena, value, key, held_unpack(arena, held, at));
        }
    } else if (header.type == TREE_ARRAY) {
        for (uint32_t i = 0; i < header.size; i++)
            tree_append(arena, value, held_unpack(arena, held, at));
    } else if (header.type == TREE_STRING) {
        value->text = take(held, at, header.size + 1);
        value->size = header.size;
    } else {
        const char *spelling = take(held, at, header.size + 1);
        value->spelling = header.size ? spelling : NULL;
        if (tree_is_number(value))
            memcpy(&value->integer, take(held, at, sizeof value->integer), sizeof value->integer);
    }
    return value;
}
