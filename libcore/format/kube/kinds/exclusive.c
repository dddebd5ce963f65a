/* Exclusive topologies: the affinity that the webhooks of JobSet and LeaderWorkerSet add.
 *
 * Their labels are SHA-1 digests. Held room must have the very value that its pods will have, or it
 * would repel them. One digest of a name is not worth a cryptographic library in every command.
 */
#include "format/kube/kinds/roles.h"

enum { BLOCK_BYTES = 64, LENGTH_BYTES = 8, ROUNDS = 80, DIGEST_WORDS = 5 };

static uint32_t rotated(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

static uint32_t round_term(int round, uint32_t b, uint32_t c, uint32_t d)
{
    if (round < 20)
        return ((b & c) | (~b & d)) + 0x5a827999;
    if (round < 40)
        return (b ^ c ^ d) + 0x6ed9eba1;
    if (round < 60)
        return ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    return (b ^ c ^ d) + 0xca62c1d6;
}

static void digest_block(uint32_t digest[DIGEST_WORDS], const unsigned char *block)
{
    uint32_t words[ROUNDS] = {0};
    for (int i = 0; i < BLOCK_BYTES; i++)
        words[i / 4] = words[i / 4] << 8 | block[i];
    for (int i = BLOCK_BYTES / 4; i < ROUNDS; i++)
        words[i] = rotated(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);
    uint32_t state[DIGEST_WORDS];
    memcpy(state, digest, sizeof state);
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t next = rotated(state[0], 5) + round_term(i, state[1], state[2], state[3]) +
                        state[4] + words[i];
        memmove(state + 1, state, sizeof state - sizeof *state);
        state[2] = rotated(state[2], 30);
        state[0] = next;
    }
    for (int i = 0; i < DIGEST_WORDS; i++)
        digest[i] += state[i];
}

const char *exclusive_key(struct arena *arena, const char *first, const char *second)
{
    const char *text = qualified(arena, first, second);
    size_t length = strlen(text);
    size_t size = (length + LENGTH_BYTES) / BLOCK_BYTES * BLOCK_BYTES + BLOCK_BYTES;
    unsigned char *padded = memcpy(arena_alloc(arena, size, 1), text, length + 1);
    padded[length] = 0x80;
    for (size_t i = 0; i < LENGTH_BYTES; i++)
        padded[size - 1 - i] = (unsigned char)((uint64_t)length * 8 >> (8 * i));
    uint32_t digest[DIGEST_WORDS] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    for (size_t at = 0; at < size; at += BLOCK_BYTES)
        digest_block(digest, padded + at);
    return arena_format(arena, "%08x%08x%08x%08x%08x", digest[0], digest[1], digest[2], digest[3],
                        digest[4]);
}

void template_make_exclusive(struct arena *arena, struct template *template, const char *topology,
                             const char *label, bool everywhere)
{
    static const struct selector every_namespace = {0};
    struct requirement own =
        filter_label_is(arena, label, labels_get(&template->traits.labels, label)).requirement;
    struct peer_term near = {topology, .namespace_selector = everywhere ? &every_namespace : NULL};
    if (!everywhere)
        *LIST_PUSH(arena, &near.namespaces) = template->traits.namespace;
    struct peer_term apart = near;
    *LIST_PUSH(arena, &near.selector) = own;
    own.relation = RELATION_NOT_IN;
    *LIST_PUSH(arena, &apart.selector) = (struct requirement){label, .relation = RELATION_EXISTS};
    *LIST_PUSH(arena, &apart.selector) = own;
    *LIST_PUSH(arena, &template->role.attracts) = near;
    *LIST_PUSH(arena, &template->traits.repels) = apart;
}

bool template_lacks_label(const struct template *template, const char *prefix)
{
    LIST_EACH(entry, &template->unchecked)
        if (text_starts(*entry, "label ") && text_starts(*entry + strlen("label "), prefix))
            return true;
    return false;
}
