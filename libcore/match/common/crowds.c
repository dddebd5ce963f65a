#include "match/common/crowds.h"

enum { CROWDS_MOST = 64 };

struct crowd {
    uint64_t key;
    const struct peer_term *term;
    uint64_t state; /* that `counts` are of; 0 for none */
    int32_t *counts;
};

/* One pod's coming or going. */
struct crowd_step {
    uint64_t before;
    uint64_t crowds; /* a bit for each that has the pod */
    uint32_t position;
    int16_t sign;
    uint16_t watched; /* how many crowds there were */
};

struct crowds {
    LIST_OF(struct crowd);
    struct map steps; /* by the state after */
};

static void **crowds_slot(struct index *index)
{
    return index_memo(index, "crowds", strlen("crowds"));
}

/* Each running pod that is counted in or out rewrites this chunk, once it exists. Stamps only grow,
 * and a rollback brings the old one back. */
uint64_t crowds_state(struct index *index)
{
    struct chunks *chunks = index_chunks(index);
    return chunks_read(chunks, CHUNK_SUMMARY, PLANE_NOW).data
               ? chunks_stamp(chunks, CHUNK_SUMMARY, PLANE_NOW) + 1
               : 0;
}

void crowds_note(struct index *index, uint64_t state, const struct pod *pod, int sign)
{
    struct crowds *crowds = *crowds_slot(index);
    if (!crowds || state == 0 || crowds_state(index) == state)
        return;
    struct census_query query = {index, index_arena(index), NULL};
    struct crowd_step step = {state, 0, index_position(index, pod->node), (int16_t)sign,
                              (uint16_t)crowds->count};
    for (uint32_t i = 0; i < crowds->count && !pod->traits->terminating; i++)
        if (census_term_matches(&query, crowds->items[i].term, pod->traits))
            step.crowds |= bitmap_bit(i);
    *map_slot(&crowds->steps, query.arena, crowds_state(index)) =
        arena_copy(query.arena, &step, sizeof step);
}

void crowds_watch(struct index *index, uint64_t key, const struct spread *spread)
{
    struct arena *arena = index_arena(index);
    struct crowds *crowds = slot_value(crowds_slot(index), arena, sizeof *crowds);
    struct spread lent = *spread;
    if (crowds->count == CROWDS_MOST || crowds_state(index) == 0)
        return;
    const struct role *copy =
        codec_copy(&schema_role, &(struct role){"", .spreads = {&lent, 1, 0}}, arena);
    int32_t *counts = ARENA_NEW(arena, int32_t, index_survey(index)->end);
    *LIST_PUSH(arena, crowds) = (struct crowd){key, &copy->spreads.items->term, 0, counts};
}

/* The later of two states steps back until they meet. False if some step is not known. */
static bool follow(const struct crowds *crowds, struct crowd *crowd, uint64_t present)
{
    uint32_t number = (uint32_t)(crowd - crowds->items);
    for (uint64_t past = crowd->state; past != present;) {
        bool undoes = past > present;
        uint64_t *later = undoes ? &past : &present;
        const struct crowd_step *step = map_find(&crowds->steps, *later);
        if (!step || step->watched <= number)
            return false;
        if (step->crowds & bitmap_bit(number))
            crowd->counts[step->position] += undoes ? -step->sign : step->sign;
        *later = step->before;
    }
    return true;
}

static void count_afresh(struct index *index, struct crowd *crowd, struct arena *scratch)
{
    struct arena_mark mark = arena_mark(scratch);
    struct census_query query = {index, scratch, NULL};
    struct window running = {PLANE_NOW, .ignore_reservations = true};
    struct breeds breeds = census_select(&query, crowd->term);
    memset(crowd->counts, 0, index_survey(index)->end * sizeof *crowd->counts);
    LIST_EACH(breed, &breeds) {
        if (breed->terminating)
            continue;
        struct headcounts homes = headcounts_of(&query, breed->hash, &running);
        LIST_EACH(home, &homes)
            crowd->counts[home->position] += (int32_t)home->there;
    }
    arena_rewind(scratch, mark);
}

const int32_t *crowds_find(struct index *index, uint64_t key, struct arena *scratch)
{
    struct crowds *crowds = *crowds_slot(index);
    uint64_t present = crowds ? crowds_state(index) : 0;
    if (present == 0)
        return NULL;
    LIST_EACH(crowd, crowds) {
        if (crowd->key != key)
            continue;
        if (!follow(crowds, crowd, present))
            count_afresh(index, crowd, scratch);
        crowd->state = present;
        return crowd->counts;
    }
    return NULL;
}
