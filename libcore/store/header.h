/* What the store adds to LMDB's keys and values: a seal on each record, and a header.
 *
 * A key in the file is its table's number and then the caller's key. A value
 * ends with the seal: 32 bits of the key's hash, which vouch for a key without
 * a pass over its value, and 32 of a hash of both. Numbers are big-endian.
 *
 * The header is the first record. Its key, its seal and the place of its
 * format are the same in every format, so any release can name a newer one.
 */
#ifndef STORE_HEADER_H
#define STORE_HEADER_H

#include "store/guard.h"
#include "store/store.h"

enum { SEAL_BYTES = 8, HEADER_BYTES = 8 * (2 + TABLE_END) };

#define HEADER_KEY ((struct slice){"\0resmatch", sizeof "\0resmatch" - 1})

/* As the file has it: the key with its table, the value with its seal. */
struct record {
    struct slice key;
    struct slice sealed;
};

static inline struct slice record_key(const struct record *record)
{
    return (struct slice){(const char *)record->key.data + 1, record->key.size - 1};
}

void record_seal(struct slice key, struct slice value, unsigned char *seal);
bool record_key_is_whole(const struct record *record);
bool record_is_whole(const struct record *record);

struct state_header {
    uint64_t transaction; /* LMDB's id of the commit that wrote it */
    uint64_t counts[TABLE_END];
};

void header_encode(const struct state_header *header, unsigned char *bytes);
/* Unwinds unless the file's first record is a whole header of a format that this release knows. */
void header_decode(struct guard *guard, const struct record *first, struct state_header *header);
/* The transaction in a whole header, else 0. */
uint64_t header_transaction(const struct record *first);

_Noreturn void header_refuse_foreign(struct guard *guard);

#endif
