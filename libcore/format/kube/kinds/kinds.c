/* The tables of kinds, and finding a row in them. */
#include "format/kube/kinds/kinds.h"

const struct kind *const kind_tables[] = {
    wrapper_kinds, operator_kinds, minicluster_kinds, builtin_kinds, NULL,
};

/* Both searches begin with Kubernetes' own kinds, which are the commonest. A Job with no apiVersion
 * is therefore not Volcano's. */
const struct kind *kind_find(const char *api_version, const char *spelled)
{
    for (size_t i = COUNT_OF(kind_tables) - 1; spelled && i-- > 0;)
        for (const struct kind *kind = kind_tables[i]; kind->name; kind++) {
            const char *own = text_or(kind->spelled, kind->name);
            if (own[0] == spelled[0] && strcmp(own, spelled) == 0 &&
                in_group(api_version, kind->group) &&
                (!kind->version || text_ends(api_version, kind->version)))
                return kind;
        }
    return NULL;
}

const struct kind *kind_of(const struct workload_ref *ref)
{
    for (size_t i = COUNT_OF(kind_tables) - 1; ref->kind && i-- > 0;)
        for (const struct kind *kind = kind_tables[i]; kind->name; kind++)
            if (kind->name[0] == ref->kind[0] && text_equal(kind->name, ref->kind))
                return kind;
    return NULL;
}
