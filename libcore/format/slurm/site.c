#include "format/slurm/site.h"

static const char *const part_names[SITE_PARTS] = {
    [SITE_NODES] = "nodes",
    [SITE_PARTITIONS] = "partitions",
    [SITE_RESERVATIONS] = "reservations",
    [SITE_CONFIG] = "config",
    [SITE_JOBS] = "jobs",
};

void site_store(const struct slurm_site *site, struct snapshot *snapshot)
{
    for (int part = 0; part < SITE_PARTS; part++)
        if (site->known[part])
            *LIST_PUSH(&snapshot->arena, &snapshot->facts) =
                (struct fact){FACT_SLURM, "", part_names[part], .labels = site->parts[part]};
}

struct slurm_site site_load(const struct fact_source *facts, bool with_jobs, struct arena *arena)
{
    struct slurm_site site = {0};
    for (int part = 0; part < (with_jobs ? SITE_PARTS : SITE_JOBS); part++) {
        struct facts found = facts->find(facts->context, FACT_SLURM, "", part_names[part], arena);
        site.known[part] = found.count > 0;
        if (found.count > 0)
            site.parts[part] = found.items[0].labels;
    }
    return site;
}

bool site_is_known(const struct slurm_site *site)
{
    return site->known[SITE_NODES] || site->known[SITE_PARTITIONS];
}

bool slurm_is_cluster(const struct fact_source *facts, struct arena *arena)
{
    struct slurm_site site = site_load(facts, false, arena);
    return site_is_known(&site);
}

bool site_keeps_setting(const char *key)
{
    return slurm_lists("AccountingStorageEnforce,CliFilterPlugins,DefMemPerCPU,DefMemPerNode,"
                       "EnforcePartLimits,JobDefaults,JobSubmitPlugins,MaxArraySize,MaxMemPerCPU,"
                       "MaxMemPerNode,MCSPlugin,SchedulerType,SelectType,SelectTypeParameters,"
                       "SLURM_VERSION,TopologyPlugin",
                       key);
}

const char *site_setting(const struct slurm_site *site, const char *key)
{
    const char *value = labels_get(&site->parts[SITE_CONFIG], key);
    return slurm_is_unset(value) || text_equal(value, "none") || text_ends(value, "/none") ? NULL
                                                                                           : value;
}

struct scontrol_entry site_entry(const struct slurm_site *site, enum site_part part,
                                 const char *name, struct arena *arena)
{
    return entry_parse(text_or(labels_get(&site->parts[part], name), ""), name, arena);
}

void site_add_job(const struct slurm_site *site, const char *id, struct strings *groups,
                  struct arena *arena)
{
    if (text_ends(id, "_*"))
        id = arena_substring(arena, id, strlen(id) - strlen("_*"));
    struct strings names =
        slurm_split(text_or(labels_get(&site->parts[SITE_JOBS], id), id), ",", arena);
    LIST_EACH(name, &names)
        *LIST_PUSH(arena, groups) = *name;
}

struct filter partition_filter(const char *name, struct arena *arena)
{
    return label_filter(arena_format(arena, LABEL_PARTITION "%s", name), RELATION_EXISTS,
                        (struct strings){0});
}
