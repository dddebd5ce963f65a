#include "input/held.h"

/* Before each value. `size` counts members, elements, or the bytes of a string or a spelling. */
struct held_header {
    uint32_t line;
    uint32_t type : 4;
    uint32_t size : 28;
};

static void pack_header(struct buffer *held, const json_t *value, size_t size)
{
    struct held_header header = {(uint32_t)values_note(value)->position, json_typeof(value), size};
    buffer_append(held, &header, sizeof header);
}

static void pack_text(struct buffer *held, const json_t *value, const char *text, size_t length)
{
    pack_header(held, value, length);
    buffer_append(held, text, length + 1);
}

static void pack_scalar(struct buffer *held, const json_t *value)
{
    const char *spelling = values_note(value)->spelling;
    pack_text(held, value, spelling ? spelling : "", spelling ? strlen(spelling) : 0);
    if (json_is_integer(value))
        buffer_append(held, &(json_int_t){json_integer_value(value)}, sizeof(json_int_t));
    if (json_is_real(value))
        buffer_append(held, &(double){json_real_value(value)}, sizeof(double));
}

void held_pack(struct buffer *held, json_t *value)
{
    const char *key;
    size_t index;
    json_t *inner;
    if (json_is_object(value)) {
        pack_header(held, value, json_object_size(value));
        json_object_foreach(value, key, inner) {
            buffer_append(held, key, strlen(key) + 1);
            held_pack(held, inner);
        }
    } else if (json_is_array(value)) {
        pack_header(held, value, json_array_size(value));
        json_array_foreach(value, index, inner)
            held_pack(held, inner);
    } else if (json_is_string(value)) {
        pack_text(held, value, json_string_value(value), json_string_length(value));
    } else {
        pack_scalar(held, value);
    }
}

static const char *take(const struct buffer *held, size_t *at, size_t size)
{
    *at += size;
    return held->data + *at - size;
}

static json_t *unpack_scalar(const struct buffer *held, size_t *at, struct held_header header)
{
    const char *text = take(held, at, header.size + 1);
    const char *spelling = header.size ? text : NULL;
    json_int_t integer;
    double real;
    switch (header.type) {
    case JSON_STRING:
        return values_adopt(json_stringn_nocheck(text, header.size), header.line, NULL);
    case JSON_INTEGER:
        memcpy(&integer, take(held, at, sizeof integer), sizeof integer);
        return values_adopt(json_integer(integer), header.line, spelling);
    case JSON_REAL:
        memcpy(&real, take(held, at, sizeof real), sizeof real);
        return values_adopt(json_real(real), header.line, spelling);
    default:
        return values_constant(header.type, header.line, spelling);
    }
}

json_t *held_unpack(const struct buffer *held, size_t *at)
{
    struct held_header header;
    memcpy(&header, take(held, at, sizeof header), sizeof header);
    if (header.type == JSON_OBJECT) {
        json_t *object = values_adopt(json_object(), header.line, NULL);
        for (uint32_t i = 0; i < header.size; i++) {
            const char *key = take(held, at, strlen(held->data + *at) + 1);
            json_object_set_new_nocheck(object, key, held_unpack(held, at));
        }
        return object;
    }
    if (header.type == JSON_ARRAY) {
        json_t *array = values_adopt(json_array(), header.line, NULL);
        for (uint32_t i = 0; i < header.size; i++)
            json_array_append_new(array, held_unpack(held, at));
        return array;
    }
    return unpack_scalar(held, at, header);
}
