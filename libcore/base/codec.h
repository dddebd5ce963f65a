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
    void (*derive)(void *value); /* fills what is not stored, or NULL */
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

#endif
