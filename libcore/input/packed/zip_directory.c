/* The records are those of PKWARE's APPNOTE, section 4.3. Numbers are little-endian. */
#include "input/packed/zip_directory.h"

#include <stdlib.h>

enum {
    HEADER_BYTES = 30,
    ENTRY_BYTES = 46,
    END_BYTES = 22,
    END64_BYTES = 56,
    END64_MOST = 1 << 20,
    LOCATOR_BYTES = 20,
    EXTRA_ZIP64 = 1,
    FLAG_ENCRYPTED = 1,
    VERSION_LAST = 63, /* of the format, that a member can need */
};

#define BAD_DIRECTORY "its directory is not valid"

/* What an end record says of the directory. */
struct totals {
    uint64_t entries;
    uint64_t size;
    uint64_t offset;
};

static bool has_bytes(struct stream *stream, size_t count)
{
    return stream_peek(stream, count - 1) != STREAM_END;
}

static uint64_t number(const struct stream *stream, size_t offset, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | (unsigned char)stream->data[stream->at + offset + size];
    return value;
}

/* Each of these three that is all ones has its true value in the zip64 field, in this order. */
static bool widen(const struct stream *stream, size_t at, size_t end, struct zip_member *entry)
{
    uint64_t *fields[] = {&entry->size, &entry->packed_size, &entry->offset};
    while (at + 4 <= end) {
        bool zip64 = number(stream, at, 2) == EXTRA_ZIP64;
        size_t next = at + 4 + number(stream, at + 2, 2);
        if (next > end)
            return false;
        at += 4;
        for (size_t i = 0; zip64 && i < COUNT_OF(fields) && at + 8 <= next; i++) {
            if (*fields[i] == UINT32_MAX) {
                *fields[i] = number(stream, at, 8);
                at += 8;
            }
        }
        at = next;
    }
    return true;
}

size_t zip_peek_header(struct stream *stream, size_t from, struct zip_member *member)
{
    if (!has_bytes(stream, from + HEADER_BYTES))
        return 0;
    size_t name_size = number(stream, from + 26, 2);
    size_t size = HEADER_BYTES + name_size + number(stream, from + 28, 2);
    if (!has_bytes(stream, from + size))
        return 0;
    *member = (struct zip_member){
        .flags = (uint16_t)number(stream, from + 6, 2),
        .method = (uint16_t)number(stream, from + 8, 2),
        .crc = (uint32_t)number(stream, from + 14, 4),
        .packed_size = number(stream, from + 18, 4),
        .size = number(stream, from + 22, 4),
        .name = hash_bytes(stream->data + stream->at + from + HEADER_BYTES, name_size, 0),
    };
    bool valid = widen(stream, from + HEADER_BYTES + name_size, from + size, member);
    member->offset = stream_position(stream) + from;
    return valid ? size : 0;
}

static bool take_entry(struct stream *stream, struct zip_member *entry)
{
    if (!has_bytes(stream, ENTRY_BYTES))
        return false;
    size_t name_size = number(stream, 28, 2);
    size_t extra_end = ENTRY_BYTES + name_size + number(stream, 30, 2);
    size_t size = extra_end + number(stream, 32, 2);
    if (!has_bytes(stream, size))
        return false;
    *entry = (struct zip_member){
        .flags = (uint16_t)number(stream, 8, 2),
        .method = (uint16_t)number(stream, 10, 2),
        .crc = (uint32_t)number(stream, 16, 4),
        .packed_size = number(stream, 20, 4),
        .size = number(stream, 24, 4),
        .offset = number(stream, 42, 4),
        .name = hash_bytes(stream->data + stream->at + ENTRY_BYTES, name_size, 0),
    };
    bool valid = number(stream, 6, 1) <= VERSION_LAST &&
                 widen(stream, ENTRY_BYTES + name_size, extra_end, entry);
    stream->at += size;
    return valid;
}

static bool agrees(const struct zip_member *member, const struct zip_member *entry)
{
    uint64_t after = member->span - entry->packed_size;
    bool spans =
        member->flags & ZIP_HAS_DESCRIPTOR
            ? after >= ZIP_DESCRIPTOR_LEAST && after <= ZIP_DESCRIPTOR_MOST && after % 4 == 0
            : after == 0 && member->packed_size == entry->packed_size;
    return spans && member->name == entry->name && member->method == entry->method &&
           !((member->flags ^ entry->flags) & FLAG_ENCRYPTED) && member->crc == entry->crc &&
           member->size == entry->size;
}

static int by_offset(const void *a, const void *b)
{
    uint64_t first = ((const struct zip_member *)a)->offset;
    uint64_t second = ((const struct zip_member *)b)->offset;
    return (first > second) - (first < second);
}

static const char *check_entry(struct stream *stream, struct zip_members *members)
{
    struct zip_member entry;
    if (!take_entry(stream, &entry))
        return BAD_DIRECTORY;
    struct zip_member *member =
        members->count ? bsearch(&entry, members->items, members->count, sizeof entry, by_offset)
                       : NULL;
    if (!member || member->listed)
        return "its directory lists a member that it does not have";
    member->listed = true;
    return agrees(member, &entry) ? NULL : "a member is not as its directory says";
}

static bool take_end64(struct stream *stream, const struct totals *totals)
{
    uint64_t start = stream_position(stream);
    if (!has_bytes(stream, END64_BYTES) || number(stream, 4, 8) > END64_MOST)
        return false;
    size_t size = 12 + number(stream, 4, 8);
    if (size < END64_BYTES || !has_bytes(stream, size + LOCATOR_BYTES) ||
        number(stream, 16, 8) != 0 || number(stream, 24, 8) != totals->entries ||
        number(stream, 32, 8) != totals->entries || number(stream, 40, 8) != totals->size ||
        number(stream, 48, 8) != totals->offset)
        return false;
    stream->at += size;
    bool locates = stream_starts(stream, "PK\6\7") && number(stream, 4, 4) == 0 &&
                   number(stream, 8, 8) == start && number(stream, 16, 4) <= 1;
    stream->at += LOCATOR_BYTES;
    return locates;
}

/* All ones defer to the zip64 record. Writers that have none let a count wrap around. */
static bool says(const struct stream *stream, size_t offset, size_t size, uint64_t want, bool zip64)
{
    uint64_t ones = (UINT64_C(1) << 8 * size) - 1;
    uint64_t value = number(stream, offset, size);
    return value == (want & ones) || (zip64 && value == ones);
}

static bool take_end(struct stream *stream, const struct totals *totals)
{
    bool zip64 = stream_starts(stream, "PK\6\6");
    if ((zip64 && !take_end64(stream, totals)) || !stream_starts(stream, "PK\5\6") ||
        !has_bytes(stream, END_BYTES))
        return false;
    size_t size = END_BYTES + number(stream, 20, 2);
    if (!has_bytes(stream, size) || !says(stream, 4, 2, 0, zip64) ||
        !says(stream, 6, 2, 0, zip64) || !says(stream, 8, 2, totals->entries, zip64) ||
        !says(stream, 10, 2, totals->entries, zip64) || !says(stream, 12, 4, totals->size, zip64) ||
        !says(stream, 16, 4, totals->offset, zip64))
        return false;
    stream->at += size;
    return true;
}

const char *zip_check_directory(struct stream *stream, struct zip_members *members)
{
    struct totals totals = {.offset = stream_position(stream)};
    if (!stream_starts(stream, "PK\1\2") && !stream_starts(stream, "PK\5\6") &&
        !stream_starts(stream, "PK\6\6"))
        return "neither a member nor its directory comes next";
    for (; stream_starts(stream, "PK\1\2"); totals.entries++) {
        const char *fault = check_entry(stream, members);
        if (fault)
            return fault;
    }
    totals.size = stream_position(stream) - totals.offset;
    if (!take_end(stream, &totals))
        return BAD_DIRECTORY;
    return totals.entries == members->count ? NULL : "it has a member that its directory lacks";
}
