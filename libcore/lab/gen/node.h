/* One synthetic node, as the writers of every cluster format see it. */
#ifndef LAB_GEN_NODE_H
#define LAB_GEN_NODE_H

#include "lab/gen/generate.h"

enum { MADE_NAME_BYTES = 32, MADE_POD_SLOTS = 110 };

struct made_node {
    char name[MADE_NAME_BYTES];
    const struct node_shape *shape;
    int64_t zone;
    int64_t rack;
    bool tainted;
    struct random random; /* for whatever else belongs to this node */
};

/* Racks and zones are runs of consecutive nodes. */
struct made_node generate_node(const struct cluster_plan *plan, int64_t number);
/* Names have this many digits, so that their order is that of their numbers. */
int generate_digits(const struct cluster_plan *plan);
/* Fills `uid`, which has room for UID_BYTES. */
enum { UID_BYTES = 37 };
void generate_uid(struct random *random, char *uid);

/* Appends the background pods, each after a comma. */
bool generate_pods(const struct cluster_plan *plan, const struct sink *sink, struct error *error);
bool generate_resource_set(const struct cluster_plan *plan, const struct sink *sink,
                           struct error *error);
bool generate_graph(const struct cluster_plan *plan, const struct sink *sink, struct error *error);

#endif
