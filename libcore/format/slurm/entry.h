/* One node, partition, job or reservation as scontrol prints it: KEY=VALUE, in any layout. */
#ifndef FORMAT_SLURM_ENTRY_H
#define FORMAT_SLURM_ENTRY_H

#include "format/slurm/slurm.h"

struct scontrol_entry {
    LIST_OF(struct label); /* in order; the first has its name */
    struct arena *arena;
    const char *origin; /* file:line */
    const char *fault;  /* the first, with its field; or NULL */
};

struct scontrol_entry entry_parse(const char *text, const char *origin, struct arena *arena);

/* The first value of the key, since users' own text comes late; NULL if it is missing or unset. */
const char *entry_text(const struct scontrol_entry *entry, const char *key);
bool entry_has(const struct scontrol_entry *entry, const char *key);
/* In any letter case. */
bool entry_is(const struct scontrol_entry *entry, const char *key, const char *value);
void entry_fail(struct scontrol_entry *entry, const char *key, const char *cause);

/* Each gives 0 for what is missing, unset or UNLIMITED, and notes a fault for anything else that it
 * cannot read. */
int64_t entry_count(struct scontrol_entry *entry, const char *key);
int64_t entry_size(struct scontrol_entry *entry, const char *key);
int64_t entry_duration(struct scontrol_entry *entry, const char *key);
int64_t entry_time(struct scontrol_entry *entry, const char *key);
/* The names live in `arena`. */
struct strings entry_hosts(struct scontrol_entry *entry, const char *key, struct arena *arena);

/* The value of one name in a list such as cpu=4,mem=8G; or NULL. */
const char *setting_in(const char *list, const char *name, struct arena *arena);

/* Adds a list such as gpu:a100:2(S:0),nic to amounts. A GRES with a type counts twice: as gpu:a100
 * and as gpu. */
bool gres_add(const char *list, struct amounts *amounts, struct arena *arena);

#endif
