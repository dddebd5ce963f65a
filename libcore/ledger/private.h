/* What the files of the ledger share. */
#ifndef LEDGER_PRIVATE_H
#define LEDGER_PRIVATE_H

#include "ledger/keys.h"
#include "ledger/ledger.h"

struct ledger {
    struct store *store;
    struct counters counters;
    struct config config;
    struct index *index; /* NULL until it is first needed */
    struct {
        LIST_OF(struct index *);
    } earlier; /* indexes that were replaced, to which a mark may go back */
    uint32_t marks;
    bool index_suspended;
    bool began_groupless; /* and with nothing in the tables that find groups */
    uint64_t changes;
    int64_t now;
    struct arena arena;   /* for the transaction */
    struct arena scratch; /* for one call */
    struct buffer encoded;
    struct map nodes;
    struct map traits;
    struct map traits_written;
    struct map quotas;        /* for ledger_quotas() */
    struct map charged_kinds; /* whether there may be a fact of each kind that is charged */
    union pod_row *pod_rows;  /* of a rebuild, which damage may cut short */
    /* Keys for TABLE_OWNERS that wait to be put all at once, while the index is suspended. */
    struct buffer owners;
    /* What new groups are charged, until it is read or a mark is made: a stream posts it once. */
    struct bill unposted[CHARGED_RESERVED + 1];
    struct arena unposted_arena;
};

void ledger_put(struct ledger *ledger, enum table table, struct slice key,
                const struct schema *schema, const void *value);
/* Takes bytes that do not decode for damage. */
void ledger_decode(struct ledger *ledger, const struct schema *schema, struct slice bytes,
                   struct arena *arena, void *value);
/* The last number of each key that starts with `prefix`. */
struct ids ledger_ids(struct ledger *ledger, enum table table, struct slice prefix,
                      struct arena *arena);

/* Puts the key with a value if `sign` is 1, and deletes it if that is -1. */
void ledger_derive(struct ledger *ledger, enum table table, struct slice key, struct slice value,
                   int sign);
/* Whether ledger_derive_identity() fills it. */
static inline bool table_finds_groups(enum table table)
{
    return table == TABLE_NAMES || table == TABLE_OWNERS || table == TABLE_CHILDREN;
}

/* These write what waits: all of it, `owners`, and `unposted`. */
void ledger_catch_up(struct ledger *ledger);
void ledger_file_owners(struct ledger *ledger);
void ledger_post_charges(struct ledger *ledger);
/* Each fills its derived tables from its records. */
void ledger_derive_identity(struct ledger *ledger, const struct group *group, int sign);
void ledger_derive_standing(struct ledger *ledger, const struct group *group, int sign);
void ledger_derive_dependants(struct ledger *ledger);
void ledger_derive_endings(struct ledger *ledger);

/* Never 0. */
static inline uint64_t user_number(const char *user)
{
    return hash_string(user, 0) | 1;
}

/* A group's rank with no penalty; and the penalty of the user with that number. */
struct rank ranks_stored(struct ledger *ledger, const struct group *group);
uint64_t ranks_penalty(struct ledger *ledger, uint64_t user);
/* Before any rank is taken, as part of a rebuild. */
void ranks_measure_cluster(struct ledger *ledger, const struct nodes *nodes);
/* The user's part of all recent use, from 0 to 1. */
double accounts_share(struct ledger *ledger, uint64_t user);

/* Counts a group into its line, the reservations and its user's totals, or out of them. */
void lines_count_group(struct ledger *ledger, const struct group *group, int sign);
void bookings_count_group(struct ledger *ledger, const struct group *group, int sign);
void charges_count_pod(struct ledger *ledger, const struct pod *pod, int sign);
/* For a rebuild, which adds pods and facts up in memory, and posts the sums once. */
void charges_add_pod(struct bill *bill, const struct pod *pod);
void charges_add_facts(struct ledger *ledger, struct bill *bill);
void charges_post(struct ledger *ledger, struct bill *bill, enum charged column, int sign);

/* A pod as the table of each node's pods has it. */
struct resident {
    uint64_t node;
    uint64_t priority;
    uint64_t workload;
    uint64_t name;
};

struct resident resident_of(const struct pod *pod);
void residents_change(struct ledger *ledger, const struct pod *old, const struct pod *pod);
/* For a rebuild, which has them all at once. It takes the array, which is from malloc(). */
void residents_derive(struct ledger *ledger, struct resident *all, size_t count);
void ledger_take_index(struct ledger *ledger, struct index *index);
/* Leaves `traits` unset, and gives their hash. */
uint64_t pod_decode_own(struct ledger *ledger, struct slice value, struct arena *arena,
                        struct pod *pod);
const struct traits *traits_decode(struct ledger *ledger, uint64_t hash, struct slice value,
                                   struct arena *arena);
void pod_decode(struct ledger *ledger, struct slice value, struct arena *arena, struct pod *pod);

/* Makes ledger_take_review() true. */
void lines_note_new_nodes(struct ledger *ledger);

#endif
