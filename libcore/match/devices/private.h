/* What the files of the device allocator share. */
#ifndef MATCH_DEVICES_PRIVATE_H
#define MATCH_DEVICES_PRIVATE_H

#include "match/devices/devices.h"

/* catalog.c: what depends on the slices alone, and so lives as long as the index. */

struct catalog_device {
    const struct device *spec;
    const struct device_slice *slice;
    uint64_t pool;         /* the key of its pool */
    const uint64_t *reach; /* of a wide device; NULL for every node */
    uint32_t home;         /* its position, or DEVICES_WIDE */
    uint32_t number;       /* among those of that home */
};

struct catalog {
    LIST_OF(struct catalog_device);
    struct device_slices slices;
};

const struct catalog *catalog_of(struct index *index, uint32_t home);

/* The selectors of an option, and what they have answered. */
struct selection;

enum selected {
    SELECTED_NO,
    SELECTED_YES,
    SELECTED_ERROR,
    SELECTED_UNKNOWN, /* beyond the evaluator; it counts as a yes */
};

struct selection *selection_of(struct index *index, const struct strings *selectors);
enum selected selection_test(struct selection *selection, const struct catalog_device *device);
/* What went wrong, for either of the last two answers. */
const char *selection_cause(const struct selection *selection, const struct catalog_device *device,
                            struct arena *arena);
/* Whether it may take any wide device. */
bool selection_is_wide(struct selection *selection);

/* The nodes that reach a device for which the answer is one of the last two. */
struct selection_flaws {
    uint64_t *errors; /* NULL for none */
    uint64_t *unknowns;
    const struct catalog_device *unknown; /* one such device */
};

const struct selection_flaws *selection_flaws(struct selection *selection);

/* inventory.c. Each int64_t that a move changes goes through inventory_add(), so that it can be
 * undone. */

struct inventory_device {
    const struct catalog_device *listed;
    int64_t users;
    int64_t sealed; /* no other claim may have it */
    int64_t *left;  /* of each capacity, if it is shared */
};

struct inventory_node {
    LIST_OF(struct inventory_device *); /* that it reaches, in the order to try them */
    bool unsettled;                     /* it reaches a pool that cannot be allocated from */
    bool has_pods;                      /* these two tell what has been counted */
    bool has_members;
    struct wish_counts held;
};

/* A claim that several pods may name. */
struct named_claim {
    uint64_t key;
    const struct claim_record *record; /* or NULL */
    int64_t allocated;
    int64_t pods;
    /* While it is allocated: the one node that can use it, or else sets that a node must be in. */
    uint32_t position;
    uint32_t reaches;
    const uint64_t *reach[CLAIM_MOST_DEVICES];
};

struct wish_option {
    const struct device_option *spec;
    struct selection *selection;
};

struct wish_request {
    LIST_OF(struct wish_option);
    const struct device_request *spec;
    uint32_t claim; /* its place in the wish */
};

struct wish_claim {
    const struct device_claim *spec;
    struct named_claim *named; /* NULL for a member's own */
    bool wide;
};

struct wish {
    LIST_OF(struct wish_claim);
    struct {
        LIST_OF(struct wish_request);
    } requests; /* of all claims, in order */
    bool wide;
};

struct inventory_change {
    int64_t *cell;
    int64_t before;
};

/* One device that the member in hand has got. */
struct device_pick {
    struct inventory_device *device;
    const struct wish_request *request;
    const struct wish_option *option;
};

struct inventory {
    struct census_query query;
    struct window window;
    struct map nodes;    /* by position, DEVICES_WIDE too */
    struct map devices;  /* by pool and name */
    struct map counters; /* what is left, by pool and name */
    struct map claims;   /* by key */
    bool overlooks_held;
    bool has_all; /* every node's pods and members have been counted */
    struct {
        LIST_OF(struct inventory_change);
    } changes;
    struct {
        LIST_OF(uint32_t); /* the number of changes before each */
    } moves;
    struct {
        LIST_OF(struct device_pick);
    } picks;
    int64_t mark;
    int64_t steps;
    bool gave_up;
    const char *lack;
    const char *fault;
};

void inventory_add(struct inventory *inventory, int64_t *cell, int64_t more);
void inventory_rewind(struct inventory *inventory, uint32_t changes);
/* A node with all that is on it counted. */
struct inventory_node *inventory_node(struct inventory *inventory, uint32_t position);
/* One more user, who takes the counters if it is the first. False if they run short. */
bool inventory_use(struct inventory *inventory, struct inventory_device *device);

/* wish.c */
struct named_claim *wish_named(struct inventory *inventory, uint64_t key);
/* Of the claims that a pod of these traits has yet to get. */
struct wish *wish_of(struct inventory *inventory, const struct traits *traits);

/* allocate.c: what a claim takes of one capacity, or -1 if the device's policy forbids that. */
int64_t allocate_share(const struct device_capacity *capacity, const struct amounts *asked);
/* Devices for one member, which are then in `picks`. False changes nothing. */
bool allocate_member(struct inventory *inventory, const struct wish *wish,
                     const struct inventory_node *node, uint32_t position);

#endif
