/* The bits that a search takes, and the holds that they become. */
#include "match/nest/trail.h"

#include <string.h>

struct pick {
    struct site_spot *spot;
    const char *label;
    uint64_t taken; /* bits that were free before */
    uint64_t granted;
    uint32_t word;
    uint32_t slot;
};

/* A hold in the making. A site has one for each label. */
struct spot_share {
    struct hold hold;
    uint32_t last_slot;
    struct spot_share *next;
};

struct spots {
    LIST_OF(struct site_spot *);
};

void trail_begin(struct trail *trail, struct view *view)
{
    trail->view = view;
    trail->search++;
    trail->picks.count = 0;
}

static uint32_t words_of(const struct site_spot *spot)
{
    return bitmap_words(layout_bits(spot->layout));
}

struct site_spot *trail_spot(struct trail *trail, uint32_t position)
{
    void **slot = map_slot(&trail->spots, trail->arena, position);
    struct site_spot *spot = *slot;
    if (!spot) {
        *slot = spot = ARENA_NEW(trail->arena, struct site_spot, 1);
        spot->position = position;
        spot->layout = index_layout(trail->index, position);
        spot->used = ARENA_NEW(trail->arena, uint64_t, words_of(spot));
    }
    if (spot->search != trail->search) {
        spot->search = trail->search;
        spot->shares = NULL;
        memcpy(spot->used, view_taken(trail->view, position), words_of(spot) * sizeof(uint64_t));
    }
    return spot;
}

bool spot_is_free(const struct site_spot *spot, uint32_t part, bool wholly)
{
    const struct part *bits = &spot->layout->parts.items[part];
    uint32_t end = wholly ? bits->end_bit : bits->first_bit + 1;
    return bitmap_next(spot->used, bits->first_bit, end) == end;
}

void trail_take(struct trail *trail, struct site_spot *spot, uint32_t word, uint64_t bits,
                bool grant, struct slot_mark slot)
{
    *LIST_PUSH(trail->arena, &trail->picks) = (struct pick){
        spot, slot.label, bits & ~spot->used[word], grant ? bits : 0, word, slot.number,
    };
    spot->used[word] |= bits;
}

void trail_take_part(struct trail *trail, struct site_spot *spot, uint32_t part, bool grant,
                     struct slot_mark slot)
{
    uint32_t first = spot->layout->parts.items[part].first_bit;
    uint32_t end = spot->layout->parts.items[part].end_bit;
    for (uint32_t word = first / 64; word < bitmap_words(end); word++)
        trail_take(trail, spot, word, bitmap_range_word(word, first, end), grant, slot);
}

void trail_undo(struct trail *trail, uint32_t count)
{
    while (trail->picks.count > count) {
        const struct pick *pick = &trail->picks.items[--trail->picks.count];
        pick->spot->used[pick->word] &= ~pick->taken;
    }
}

/* What lies outside any slot goes with the site's first label. Labels are unique in a jobspec, so
 * their addresses tell them apart. */
static struct spot_share *share_for(struct site_spot *spot, const char *label, struct arena *arena)
{
    struct spot_share **link = &spot->shares;
    while (*link && label && (*link)->hold.role && (*link)->hold.role != label)
        link = &(*link)->next;
    if (!*link) {
        *link = ARENA_NEW(arena, struct spot_share, 1);
        (*link)->hold.taken = layout_no_bits(spot->layout, arena);
    }
    if (label)
        (*link)->hold.role = label;
    return *link;
}

static void add_holds(struct trail *trail, const struct site_spot *spot, bool whole,
                      struct arena *arena, struct holds *holds)
{
    uint32_t bits = layout_bits(spot->layout);
    /* A node that is held only because its rack is was not matched, and may be down. */
    whole &= !bitmap_test(spot->used, 0) || bitmap_next(spot->granted, 0, bits) < bits;
    for (uint32_t word = 0; whole && word < words_of(spot); word++) {
        spot->granted[word] = bitmap_range_word(word, 0, bits);
        spot->shares->hold.taken.items[word] |= spot->granted[word] & ~spot->used[word];
    }
    for (struct spot_share *share = spot->shares; share; share = share->next) {
        struct hold *hold = &share->hold;
        hold->node = index_site(trail->index, spot->position)->id;
        hold->exclusive = whole || bitmap_test(spot->used, 0);
        hold->granted = layout_no_bits(spot->layout, arena);
        for (uint32_t word = 0; word < words_of(spot); word++)
            hold->granted.items[word] = hold->taken.items[word] & spot->granted[word];
        *LIST_PUSH(arena, holds) = *hold;
    }
}

struct holds trail_holds(struct trail *trail, bool whole_nodes, struct arena *arena)
{
    uint32_t nodes = index_survey(trail->index)->nodes;
    struct spots spots = {0};
    LIST_EACH(pick, &trail->picks) {
        struct site_spot *spot = pick->spot;
        const char *label = spot->position < nodes ? pick->label : NULL;
        if (!spot->shares) {
            *LIST_PUSH(arena, &spots) = spot;
            spot->granted = ARENA_NEW(arena, uint64_t, words_of(spot));
        }
        struct spot_share *share = share_for(spot, label, arena);
        share->hold.taken.items[pick->word] |= pick->taken;
        spot->granted[pick->word] |= pick->granted;
        if (label && share->last_slot != pick->slot) {
            share->last_slot = pick->slot;
            share->hold.count++;
        }
    }
    struct holds holds = {ARENA_NEW(arena, struct hold, spots.count), 0, spots.count};
    LIST_EACH(spot, &spots)
        add_holds(trail, *spot, whole_nodes && (*spot)->position < nodes, arena, &holds);
    return holds;
}
