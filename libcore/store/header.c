/* Seals, and the header: its format, its transaction and a count for each table, 64 bits each. */
#include "store/header.h"

#include "store/sorted.h"

#include <endian.h>
#include <inttypes.h>

enum { WORD_FORMAT, WORD_TRANSACTION, WORD_COUNTS };

void record_seal(struct slice key, struct slice value, unsigned char *seal)
{
    uint64_t of_key = hash_bytes(key.data, key.size, 0);
    /* Unseeded, xxHash starts faster on long values. */
    uint64_t of_both = hash_number(of_key ^ hash_bytes(value.data, value.size, 0));
    uint32_t halves[] = {htobe32((uint32_t)of_key), htobe32((uint32_t)of_both)};
    memcpy(seal, halves, SEAL_BYTES);
}

static const char *seal_of(const struct record *record)
{
    return (const char *)record->sealed.data + record->sealed.size - SEAL_BYTES;
}

bool record_key_is_whole(const struct record *record)
{
    if (record->sealed.size < SEAL_BYTES || record->key.size - 1 > KEY_BYTES_MOST)
        return false;
    uint32_t half = htobe32((uint32_t)hash_bytes(record->key.data, record->key.size, 0));
    return memcmp(&half, seal_of(record), sizeof half) == 0;
}

bool record_is_whole(const struct record *record)
{
    if (record->sealed.size < SEAL_BYTES)
        return false;
    unsigned char seal[SEAL_BYTES];
    struct slice value = {record->sealed.data, record->sealed.size - SEAL_BYTES};
    record_seal(record->key, value, seal);
    return memcmp(seal, seal_of(record), SEAL_BYTES) == 0;
}

static void put_word(unsigned char *bytes, size_t position, uint64_t word)
{
    word = htobe64(word);
    memcpy(bytes + position * sizeof word, &word, sizeof word);
}

static uint64_t word_at(const struct record *record, size_t position)
{
    uint64_t word;
    memcpy(&word, (const char *)record->sealed.data + position * sizeof word, sizeof word);
    return be64toh(word);
}

void header_encode(const struct state_header *header, unsigned char *bytes)
{
    put_word(bytes, WORD_FORMAT, STORE_FORMAT);
    put_word(bytes, WORD_TRANSACTION, header->transaction);
    for (size_t table = 0; table < TABLE_END; table++)
        put_word(bytes, WORD_COUNTS + table, header->counts[table]);
}

void header_refuse_foreign(struct guard *guard)
{
    guard_refuse(guard, "is not a resmatch state, or is damaged past recognition, and was left "
                        "untouched. Name another file with --state or RM_STATE; or, to recover, "
                        "delete it and run rm-reconcile or `rm-state restore`");
}

void header_decode(struct guard *guard, const struct record *first, struct state_header *header)
{
    if (!slice_equal(first->key, HEADER_KEY))
        header_refuse_foreign(guard);
    if (first->sealed.size < sizeof(uint64_t) + SEAL_BYTES || !record_is_whole(first))
        guard_damaged(guard, "its header fails its checksum");
    if (word_at(first, WORD_FORMAT) > STORE_FORMAT)
        guard_refuse(guard,
                     "is from a newer version (format %" PRIu64 "; this one reads up to %d), and "
                     "was left untouched. Upgrade resmatch, or name another file with --state",
                     word_at(first, WORD_FORMAT), STORE_FORMAT);
    if (first->sealed.size != HEADER_BYTES + SEAL_BYTES)
        guard_damaged(guard, "its header has the wrong size");
    header->transaction = word_at(first, WORD_TRANSACTION);
    for (size_t table = 0; table < TABLE_END; table++)
        header->counts[table] = word_at(first, WORD_COUNTS + table);
}

uint64_t header_transaction(const struct record *first)
{
    bool whole = slice_equal(first->key, HEADER_KEY) &&
                 first->sealed.size == HEADER_BYTES + SEAL_BYTES && record_is_whole(first);
    return whole ? word_at(first, WORD_TRANSACTION) : 0;
}
