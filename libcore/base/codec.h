/* Plain structs to bytes and back, driven by a table of their fields.
 *
 * Equal values give equal bytes on every machine, so an encoding also serves
 * to compare, hash and copy.
 *
 * A struct is its fields in the order of their tags, each behind its tag byte,
 * and then a zero byte. What is zero, NULL or empty is left out, so a field
 * that is added later reads as zero from older bytes. A number is a varint,
 * low bits first, with a sign in bit 0; a text is its length plus one and its
 * bytes; a list is its count and its items.
 */
#ifndef BASE_CODEC_H
#define BASE_CODEC_H

#include "base/arena.h"
#include "base/buffer.h"

enum codec_type {
    CODEC_RETIRED, /* a tag that is not in use */
    CODEC_BOOL,
    CODEC_ENUM,
    CODEC_U32,
    CODEC_U64,
    CODEC_I64,
    CODEC_TEXT,
    CODEC_STRUCT,
    CODEC_POINTER, /* to a struct, or NULL */
    CODEC_LIST,    /* of `item`: U64, TEXT or STRUCT */
};

struct codec_field {
    const char *name;
    uint16_t offset;
    uint8_t type;
    uint8_t item;
    bool required; /* its readers take it for granted */
    uint8_t choice_count;
    const char *const *choices; /* the name of each value of an enum */
    const struct schema *schema;
};

struct schema {
    const struct codec_field *fields; /* indexed by tag; 0 is not one */
    uint32_t tag_end;
    uint32_t size;
    bool pair; /* a name and a value: a list of them is sorted by name, and an object in JSON */
    /* In a list, items often differ only in field 1, a U32 at the start of the struct. Such items
     * are coded once, and when decoded they share all that they point at. */
    bool repeats;
    void (*derive)(void *value);                           /* fills what is not stored, or NULL */
    void (*encode)(const void *value, struct buffer *out); /* from CODEC_UNROLL(), or NULL */
};

/* What every LIST_OF looks like. Copy one with memcpy, since its item type differs. */
struct codec_list {
    LIST_OF(char);
};

static inline size_t codec_item_size(const struct codec_field *field)
{
    if (field->item == CODEC_STRUCT)
        return field->schema->size;
    return field->item == CODEC_TEXT ? sizeof(char *) : sizeof(uint64_t);
}

/* Appends the encoding of `value`. */
void codec_encode(const struct schema *schema, const void *value, struct buffer *out);
/* Fills `value`, zeroing what is not stored. All that it points at is in `arena`.
 * False if the bytes are not an encoding; any bytes are safe to try. */
bool codec_decode(const struct schema *schema, struct slice bytes, struct arena *arena,
                  void *value);
/* The same for the fields below a tag. What follows them is not looked at. */
bool codec_decode_front(const struct schema *schema, uint32_t tag_end, struct slice bytes,
                        struct arena *arena, void *value);
/* A hash of the encoding. */
uint64_t codec_hash(const struct schema *schema, const void *value);
/* A deep copy of the stored fields, in `arena`. */
void *codec_copy(const struct schema *schema, const void *value, struct arena *arena);

/* Defines an encoder for a constant table of fields. The compiler folds the table into straight
 * code, which is about twice as fast as walking it. The rest of this file serves that. */
#define CODEC_UNROLL(function, fields)                                                             \
    static void function(const void *value, struct buffer *out)                                    \
    {                                                                                              \
        _Pragma("GCC unroll 64") for (uint32_t tag = 1; tag < COUNT_OF(fields); tag++)             \
            codec_put_field(out, tag, &(fields)[tag], value);                                      \
        buffer_byte(out, 0);                                                                       \
    }

/* In these, a tag of 0 is not written: the items of a list have none. */
void codec_put_number(struct buffer *out, uint32_t tag, uint64_t number);
void codec_put_text(struct buffer *out, uint32_t tag, const char *text);
void codec_put_struct(struct buffer *out, uint32_t tag, const struct codec_field *field,
                      const void *value);
void codec_put_list(struct buffer *out, uint32_t tag, const struct codec_field *field,
                    struct codec_list list);

static inline __attribute__((always_inline)) void codec_put_field(struct buffer *out, uint32_t tag,
                                                                  const struct codec_field *field,
                                                                  const void *value)
{
    const void *member = (const char *)value + field->offset;
    uint64_t number = 0;
    const void *pointer;
    struct codec_list list;
    switch (field->type) {
    case CODEC_BOOL:
        number = *(const bool *)member;
        break;
    case CODEC_ENUM:
    case CODEC_U32:
        number = *(const uint32_t *)member;
        break;
    case CODEC_U64:
        number = *(const uint64_t *)member;
        break;
    case CODEC_I64:
        number = *(const uint64_t *)member;
        number = number << 1 ^ -(number >> 63);
        break;
    case CODEC_TEXT:
        if (*(const char *const *)member)
            codec_put_text(out, tag, *(const char *const *)member);
        break;
    case CODEC_STRUCT:
        codec_put_struct(out, tag, field, member);
        break;
    case CODEC_POINTER:
        memcpy(&pointer, member, sizeof pointer);
        if (pointer)
            codec_put_struct(out, tag, field, pointer);
        break;
    case CODEC_LIST:
        memcpy(&list, member, sizeof list);
        if (list.count)
            codec_put_list(out, tag, field, list);
        break;
    default:
        break;
    }
    if (number)
        codec_put_number(out, tag, number);
}

#endif
