/* The census: which kinds of pod are on which nodes.
 *
 * It serves affinity, anti-affinity, spread, host ports and sole claims. Its
 * chunks depend only on what is counted, never on the order of counting. A
 * question costs what it matches, not what the cluster holds.
 */
#ifndef INDEX_CENSUS_H
#define INDEX_CENSUS_H

#include "index/cluster.h"
#include "index/tally.h"

/* Adds `count` pods of these traits to a node, or takes them out if it is negative. */
void census_count(struct index *index, const struct traits *traits, uint32_t position,
                  int64_t count);

/* For an empty census, a faster way to count stored pods in. Between the first and the last of
 * these nothing may be asked or counted out, and each breed that is counted must be described,
 * once. */
void census_begin_batch(struct index *index);
void census_describe(struct index *index, const struct traits *traits);
void census_end_batch(struct index *index);

/* The pods that share one set of traits. */
struct breed {
    uint64_t hash;
    bool permanent;
    bool terminating;
};

struct breeds {
    LIST_OF(struct breed);
};

struct traits_list {
    LIST_OF(const struct traits *);
};

/* The setting of a question. Answers live in `arena`. */
struct census_query {
    struct index *index;
    struct arena *arena;
    /* Gains the namespaces whose labels would matter and are not known; may be NULL. */
    struct strings *unchecked;
};

const struct traits *census_traits(const struct census_query *query, uint64_t breed);

/* A namespace that no snapshot has described is taken to have no labels. */
bool census_term_matches(const struct census_query *query, const struct peer_term *term,
                         const struct traits *traits);

/* These two are in ascending order of hash, each breed once. */
struct breeds census_select(const struct census_query *query, const struct peer_term *term);
/* All whose anti-affinity, ports, claims or disks bar a pod of these traits, and perhaps others. */
struct traits_list census_rivals(const struct census_query *query, const struct traits *traits);
/* The members whose claims draw on the stock of a storage class. */
struct traits_list census_drawing(const struct census_query *query, const char *class);
/* Notes only what is unchecked about the pods that repel these traits. */
void census_doubt_rivals(const struct census_query *query, const struct traits *traits);

/* Appends an entry for each node that has pods of the breed. Its item is what census_count() was
 * given as the position. */
void census_nodes(const struct census_query *query, uint64_t breed, struct tally_entries *nodes);

#endif
