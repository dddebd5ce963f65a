/* The binary encoding of structs. The format is in the header. */
#include "base/codec.h"

#include "base/hash.h"
#include "base/limits.h"

#include <stdlib.h>

enum {
    VARINT_MOST = 10,
    /* Above what any input can nest, and far below what the stack can. */
    DEPTH_MOST = 4 * LIMIT_NESTING,
    SCRATCH_BYTES = 1000,
};

_Static_assert(sizeof(enum codec_type) == sizeof(uint32_t), "enums are read as 32 bits");

static inline char *room(struct buffer *out, size_t size)
{
    if (size > out->capacity - out->size)
        buffer_reserve(out, size);
    return out->data + out->size;
}

static inline char *write_varint(char *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    return at;
}

static inline char *write_number(char *at, uint32_t tag, uint64_t number)
{
    *at = (char)tag;
    return write_varint(at + (tag != 0), number);
}

void codec_put_number(struct buffer *out, uint32_t tag, uint64_t number)
{
    char *end = write_number(room(out, 1 + VARINT_MOST), tag, number);
    out->size = (size_t)(end - out->data);
}

void codec_put_text(struct buffer *out, uint32_t tag, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    char *at = write_number(room(out, 1 + VARINT_MOST + length), tag, text ? length + 1 : 0);
    if (text)
        at = mempcpy(at, text, length);
    out->size = (size_t)(at - out->data);
}

static void put_repeating(struct buffer *out, const struct schema *schema,
                          const struct codec_list *list)
{
    const size_t skip = sizeof(uint32_t);
    size_t rest = 0; /* where the last item's bytes after field 1 are, and how many */
    size_t rest_size = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const char *item = list->items + (size_t)i * schema->size;
        uint32_t first = *(const uint32_t *)item;
        size_t start = out->size;
        if (first)
            codec_put_number(out, 1, first);
        if (i > 0 && !memcmp(item + skip, item - schema->size + skip, schema->size - skip)) {
            char *at = room(out, rest_size);
            memcpy(at, out->data + rest, rest_size);
            out->size += rest_size;
            continue;
        }
        rest = out->size;
        out->size = start;
        codec_encode(schema, item, out);
        rest_size = out->size - rest;
    }
}

void codec_put_list(struct buffer *out, uint32_t tag, const struct codec_field *field,
                    struct codec_list list)
{
    codec_put_number(out, tag, list.count);
    if (field->item == CODEC_STRUCT && field->schema->repeats) {
        put_repeating(out, field->schema, &list);
        return;
    }
    size_t size = codec_item_size(field);
    for (uint32_t i = 0; i < list.count; i++) {
        const void *item = list.items + i * size;
        if (field->item == CODEC_STRUCT)
            codec_encode(field->schema, item, out);
        else if (field->item == CODEC_TEXT)
            codec_put_text(out, 0, *(const char *const *)item);
        else
            codec_put_number(out, 0, *(const uint64_t *)item);
    }
}

void codec_put_struct(struct buffer *out, uint32_t tag, const struct codec_field *field,
                      const void *value)
{
    size_t start = out->size;
    buffer_byte(out, (char)tag);
    codec_encode(field->schema, value, out);
    if (field->type == CODEC_STRUCT && out->size == start + 2)
        out->size = start;
}

void codec_encode(const struct schema *schema, const void *value, struct buffer *out)
{
    if (schema->encode) {
        schema->encode(value, out);
        return;
    }
    const struct codec_field *fields = schema->fields;
    for (uint32_t tag = 1, end = schema->tag_end; tag < end; tag++)
        codec_put_field(out, tag, &fields[tag], value);
    buffer_byte(out, 0);
}

struct decoder {
    const unsigned char *at;
    const unsigned char *end;
    struct arena *arena;
    size_t items_left; /* each item takes a byte, which bounds what false counts can allocate */
    uint32_t depth_left;
};

static bool take_struct(struct decoder *in, const struct schema *schema, void *value);

static inline bool take_number(struct decoder *in, uint64_t *number)
{
    uint64_t sum = 0;
    for (uint32_t shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        unsigned char byte = *in->at++;
        sum |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *number = sum;
            return shift < 63 || byte <= 1;
        }
    }
    return false;
}

static bool take_text(struct decoder *in, const char **text)
{
    uint64_t size;
    if (!take_number(in, &size) || size > (size_t)(in->end - in->at) + 1)
        return false;
    if (size) {
        *text = arena_substring(in->arena, (const char *)in->at, size - 1);
        in->at += size - 1;
    }
    return true;
}

static bool take_repeating(struct decoder *in, const struct schema *schema,
                           const struct codec_list *list)
{
    struct slice rest = {0}; /* the last item's bytes after field 1 */
    for (uint32_t i = 0; i < list->count; i++) {
        char *item = list->items + (size_t)i * schema->size;
        struct decoder ahead = *in;
        uint64_t first = 0;
        bool numbered = ahead.at < ahead.end && *ahead.at++ == 1 && take_number(&ahead, &first) &&
                        first <= UINT32_MAX;
        if (numbered && rest.data && rest.size <= (size_t)(in->end - ahead.at) &&
            !memcmp(ahead.at, rest.data, rest.size)) {
            memcpy(item, item - schema->size, schema->size);
            *(uint32_t *)item = (uint32_t)first;
            in->at = ahead.at + rest.size;
        } else if (take_struct(in, schema, item)) {
            rest = (struct slice){numbered ? ahead.at : NULL, (size_t)(in->at - ahead.at)};
        } else {
            return false;
        }
    }
    return true;
}

static bool take_list(struct decoder *in, const struct codec_field *field, void *member)
{
    uint64_t count;
    if (!take_number(in, &count) || count > in->items_left || count > UINT32_MAX)
        return false;
    in->items_left -= count;
    size_t size = codec_item_size(field);
    struct codec_list list = {arena_alloc(in->arena, count, size), (uint32_t)count, 0};
    memcpy(member, &list, sizeof list);
    if (field->item == CODEC_STRUCT && field->schema->repeats)
        return take_repeating(in, field->schema, &list);
    for (uint32_t i = 0; i < list.count; i++) {
        void *item = list.items + i * size;
        bool taken = field->item == CODEC_STRUCT ? take_struct(in, field->schema, item)
                     : field->item == CODEC_TEXT ? take_text(in, item)
                                                 : take_number(in, item);
        if (!taken)
            return false;
    }
    return true;
}

static inline bool take_scalar(struct decoder *in, const struct codec_field *field, void *member)
{
    uint64_t number;
    if (!take_number(in, &number))
        return false;
    switch (field->type) {
    case CODEC_BOOL:
        *(bool *)member = number != 0;
        return number <= 1;
    case CODEC_ENUM:
        *(uint32_t *)member = (uint32_t)number;
        return number < field->choice_count;
    case CODEC_U32:
        *(uint32_t *)member = (uint32_t)number;
        return number <= UINT32_MAX;
    case CODEC_U64:
        *(uint64_t *)member = number;
        return true;
    case CODEC_I64:
        *(uint64_t *)member = number >> 1 ^ -(number & 1);
        return true;
    default:
        return false;
    }
}

static inline bool take_field(struct decoder *in, const struct codec_field *field, void *member)
{
    void *target;
    switch (field->type) {
    case CODEC_TEXT:
        return take_text(in, member);
    case CODEC_STRUCT:
        return take_struct(in, field->schema, member);
    case CODEC_POINTER:
        target = arena_alloc(in->arena, 1, field->schema->size);
        memcpy(member, &target, sizeof target);
        return take_struct(in, field->schema, target);
    case CODEC_LIST:
        return take_list(in, field, member);
    default:
        return take_scalar(in, field, member);
    }
}

/* `value` is zeroed already. */
static bool take_struct(struct decoder *in, const struct schema *schema, void *value)
{
    if (in->depth_left == 0)
        return false;
    in->depth_left--;
    for (uint32_t previous = 0;;) {
        if (in->at == in->end)
            return false;
        uint32_t tag = *in->at++;
        if (tag == 0)
            break;
        if (tag <= previous || tag >= schema->tag_end)
            return false;
        const struct codec_field *field = &schema->fields[tag];
        if (!take_field(in, field, (char *)value + field->offset))
            return false;
        previous = tag;
    }
    in->depth_left++;
    if (schema->derive)
        schema->derive(value);
    return true;
}

static bool decode(const struct schema *schema, struct slice bytes, uint32_t depth,
                   struct arena *arena, void *value)
{
    memset(value, 0, schema->size);
    if (!bytes.data)
        return false;
    const unsigned char *first = bytes.data;
    struct decoder in = {first, first + bytes.size, arena, bytes.size, depth};
    return take_struct(&in, schema, value) && in.at == in.end;
}

bool codec_decode(const struct schema *schema, struct slice bytes, struct arena *arena, void *value)
{
    return decode(schema, bytes, DEPTH_MOST, arena, value);
}

bool codec_decode_front(const struct schema *schema, uint32_t tag_end, struct slice bytes,
                        struct arena *arena, void *value)
{
    memset(value, 0, schema->size);
    if (!bytes.data)
        return false;
    const unsigned char *first = bytes.data;
    struct decoder in = {first, first + bytes.size, arena, bytes.size, DEPTH_MOST};
    for (uint32_t previous = 0; in.at < in.end && previous < *in.at && *in.at < tag_end;) {
        const struct codec_field *field = &schema->fields[previous = *in.at++];
        if (!take_field(&in, field, (char *)value + field->offset))
            return false;
    }
    return in.at < in.end;
}

static struct buffer encoding_of(const struct schema *schema, const void *value)
{
    struct buffer bytes = {0};
    buffer_reserve(&bytes, SCRATCH_BYTES);
    codec_encode(schema, value, &bytes);
    return bytes;
}

uint64_t codec_hash(const struct schema *schema, const void *value)
{
    struct buffer bytes = encoding_of(schema, value);
    uint64_t hash = hash_bytes(bytes.data, bytes.size, 0);
    buffer_free(&bytes);
    return hash;
}

void *codec_copy(const struct schema *schema, const void *value, struct arena *arena)
{
    struct buffer bytes = encoding_of(schema, value);
    void *copy = arena_alloc(arena, 1, schema->size);
    /* Only an enum out of its range fails here, which is a bug in the caller. */
    if (!decode(schema, buffer_slice(&bytes), UINT32_MAX, arena, copy))
        abort();
    buffer_free(&bytes);
    return copy;
}
