#include "model/cluster.h"

#include "model/schema.h"

void traits_seal(struct traits *traits)
{
    traits->hash = codec_hash(&schema_traits, traits) | 1;
}

uint64_t workload_hash(const struct workload_ref *workload)
{
    uint64_t hash = hash_string(workload->namespace, 0);
    return hash_string(workload->name, hash_string(workload->kind, hash));
}

struct capabilities node_capabilities(const struct node *node)
{
    bool laid_out = node && node->layout;
    bool podless = laid_out || (node && node->podless);
    return (struct capabilities){.runs_pods = !podless, .has_units = laid_out, .ranked = laid_out};
}

const char *workload_path(const struct workload_ref *workload, struct arena *arena)
{
    return arena_format(arena, "%s/%s/%s", workload->namespace, workload->kind, workload->name);
}
