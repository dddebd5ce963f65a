/* A site's timeline: its holds that end, and its reservations.
 *
 * A hold with no end changes nothing over time, so it is in the plane alone.
 * A reservation that is due but has not started slides along with the clock,
 * and so keeps its resources from others for as long as it has to wait.
 */
#ifndef INDEX_TIMELINE_H
#define INDEX_TIMELINE_H

#include "index/supply.h"

/* What one hold or pod takes of one site. */
struct claim {
    const struct demand_part *parts;
    uint32_t part_count;
    uint32_t occupants;
    bool exclusive;
    struct bits taken;
};

struct span {
    uint64_t group;
    uint32_t hold; /* its number in the group */
    bool reserved;
    int64_t start; /* TIME_NONE for a reservation that may start at any moment */
    int64_t end;
};

void timeline_add(struct index *index, uint32_t position, const struct span *span,
                  const struct claim *claim);
void timeline_remove(struct index *index, uint32_t position, const struct span *span);

/* The same, for a caller that edits the site's block of PLANE_NOW, and sums it up afterwards. */
struct block;
void timeline_add_entry(struct index *index, struct block *block, uint32_t position,
                        const struct span *span, const struct claim *claim);
void timeline_remove_entry(struct index *index, struct block *block, uint32_t position,
                           const struct span *span);

struct relief {
    uint32_t occupants;
    uint32_t seals;
};

/* What the running holds that end by `time` give back. Their amounts are added to `free`, which has
 * a number for each part of the demand. */
struct relief timeline_relief(struct index *index, uint32_t position, int64_t time,
                              const struct demand *demand, int64_t *free);

/* As supply_count() on PLANE_NOW, for a demand that is `vacant`. It also sets `nodes` to those that
 * count for something. */
int64_t timeline_vacant_supply(struct index *index, const struct supply_query *supply,
                               uint64_t *nodes);

struct spans {
    LIST_OF(struct span);
};

/* One for each group in a site's timeline. A reservation that is due starts `now`. */
struct spans timeline_spans(struct index *index, uint32_t position, int64_t now,
                            struct arena *arena);
/* The first end after the window's start on a domain or a node of the set, or TIME_NEVER. NULL is
 * every node. */
int64_t timeline_next_end(struct index *index, const struct window *window, const uint64_t *nodes);

/* What a site has free for the whole of a window. */
struct standing {
    int64_t *free; /* by column */
    uint64_t *taken;
    bool sealed;
    bool occupied;
    bool reserved;
};

/* The window must be on PLANE_NOW. */
struct standing *timeline_standing(struct index *index, uint32_t position,
                                   const struct window *window, struct arena *arena);

struct room_step {
    int64_t time; /* INT64_MIN for the first */
    int32_t room;
};

struct room_steps {
    LIST_OF(struct room_step);
};

/* How many times the demand fits on a node from each moment on, if every hold keeps its times. Of
 * the window it reads `now` and `ignore_reservations`. */
struct room_steps timeline_rooms(struct index *index, uint32_t position,
                                 const struct window *window, const struct demand *demand,
                                 struct arena *arena);
/* Whether a site has the same free at all times as another slot of its block of PLANE_NOW. */
bool timeline_alike(struct index *index, const struct block *block, uint32_t position,
                    uint32_t other_slot);

/* How many times the demand fits, at most `most`. */
int64_t standing_room(const struct standing *standing, const struct demand *demand, int64_t most);

int64_t window_end(const struct window *window);

#endif
