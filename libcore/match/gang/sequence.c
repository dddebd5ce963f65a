/* Finding an order in which the members on the board can arrive.
 *
 * Affinity and spread judge each member by those that came before it. The
 * members are lifted from the ties' counts and let in again, depth first.
 */
#include "match/gang/solve.h"

/* The members of one move. */
struct party {
    const struct role_state *role;
    uint32_t position;
    int64_t waiting;
    bool noticed; /* its members are peers in an ordered tie */
};

struct arrival {
    uint32_t party;
    uint32_t tried; /* how many parties had their turn at this depth */
};

struct sequence {
    struct arena *arena;
    struct {
        LIST_OF(struct party);
    } parties;
    struct {
        LIST_OF(struct arrival);
    } arrivals;
    int64_t waiting;
    uint64_t state; /* a hash of who has arrived */
    struct map seen;
};

static void gather(struct sequence *sequence, const struct board *board)
{
    LIST_EACH(move, &board->moves) {
        struct party party = {move->role, move->slot->position, move->count, false};
        bool ordered = false;
        LIST_EACH(link, &move->role->links) {
            ordered = ordered || tie_is_ordered(link->tie);
            party.noticed = party.noticed || (tie_is_ordered(link->tie) && link->peer);
        }
        if (!ordered)
            continue;
        *LIST_PUSH(sequence->arena, &sequence->parties) = party;
        sequence->waiting += party.waiting;
        ties_count(party.role, party.position, -party.waiting);
    }
}

static uint64_t mark_of(uint32_t party)
{
    return hash_number(party + 1);
}

static void admit(struct sequence *sequence, uint32_t number, int64_t count)
{
    struct party *party = &sequence->parties.items[number];
    party->waiting -= count;
    sequence->waiting -= count;
    sequence->state += mark_of(number) * (uint64_t)count;
    ties_count(party->role, party->position, count);
}

/* Lets in the next party that may come, after the `tried` that had their turn. Turns start past
 * the last arrival, which deals members round the domains. */
static bool advance(struct sequence *sequence, uint32_t tried, int64_t *steps)
{
    uint32_t count = sequence->parties.count;
    uint32_t depth = sequence->arrivals.count;
    uint32_t start = depth ? sequence->arrivals.items[depth - 1].party + 1 : 0;
    while (tried < count) {
        uint32_t number = (start + tried++) % count;
        const struct party *party = &sequence->parties.items[number];
        --*steps;
        if (party->waiting == 0 || ties_room(party->role, party->position, 1, true) == 0)
            continue;
        void **seen = map_slot(&sequence->seen, sequence->arena, sequence->state + mark_of(number));
        if (*seen && party->noticed)
            continue;
        if (*seen)
            return false;
        *seen = sequence;
        admit(sequence, number, 1);
        /* An arrival that no ordered tie counts blocks no member, so it needs no alternative. */
        *LIST_PUSH(sequence->arena, &sequence->arrivals) =
            (struct arrival){number, party->noticed ? tried : count};
        return true;
    }
    return false;
}

static enum fit explore(struct sequence *sequence, int64_t *steps)
{
    for (uint32_t tried = 0; sequence->waiting > 0;) {
        if (*steps < 0)
            return FIT_UNKNOWN;
        if (advance(sequence, tried, steps)) {
            tried = 0;
            continue;
        }
        if (sequence->arrivals.count == 0)
            return FIT_NO;
        struct arrival last = sequence->arrivals.items[--sequence->arrivals.count];
        admit(sequence, last.party, -1);
        tried = last.tried;
    }
    return FIT_YES;
}

enum fit sequence_find(struct board *board, int64_t *steps)
{
    if (!board->ordered)
        return FIT_YES;
    struct arena_mark mark = arena_mark(&board->scratch);
    struct sequence sequence = {.arena = &board->scratch};
    gather(&sequence, board);
    enum fit fit = explore(&sequence, steps);
    for (uint32_t number = 0; number < sequence.parties.count; number++)
        admit(&sequence, number, sequence.parties.items[number].waiting);
    arena_rewind(&board->scratch, mark);
    return fit;
}
