/* A zip's central directory, held against the members that came before it.
 *
 * The directory is what unzip goes by, and a pipe gives it last. The two must
 * list the same members, at the same offsets, with the same names, sizes and CRCs.
 */
#ifndef INPUT_PACKED_ZIP_DIRECTORY_H
#define INPUT_PACKED_ZIP_DIRECTORY_H

#include "input/packed/private.h"

/* With this flag, a member's CRC and sizes follow its data, in 4 or 8 bytes each, and may have a
 * signature before them. */
enum { ZIP_HAS_DESCRIPTOR = 8, ZIP_DESCRIPTOR_LEAST = 12, ZIP_DESCRIPTOR_MOST = 24 };

struct zip_member {
    uint64_t offset; /* of its header */
    uint64_t span;   /* from the end of that to the next header */
    uint64_t packed_size;
    uint64_t size;
    uint64_t name; /* a hash */
    uint32_t crc;
    uint16_t flags;
    uint16_t method;
    bool listed;
};

/* By rising offset. */
struct zip_members {
    LIST_OF(struct zip_member);
};

/* Fills in what the header says that lies `from` bytes ahead. Gives its size; 0 if it is not valid.
 */
size_t zip_peek_header(struct stream *stream, size_t from, struct zip_member *member);
/* From the stream's `at` to its end. Returns the fault, or NULL. */
const char *zip_check_directory(struct stream *stream, struct zip_members *members);

#endif
