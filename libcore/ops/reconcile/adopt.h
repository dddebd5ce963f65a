/* What adopt.c, which takes records as they stand, shares with units.c, which finds the cores of a
 * scheduler's jobs. */
#ifndef OPS_RECONCILE_ADOPT_H
#define OPS_RECONCILE_ADOPT_H

#include "ops/reconcile/apply.h"

struct adoption {
    struct application *application;
    struct arena *scratch;
    struct map taken;    /* on Flux, by node id: the bits that running groups hold */
    struct map outlines; /* the names of the adopted groups that the input does not name */
    const struct seen_record *record;
    struct map own; /* as `taken`, of the record's earlier shares */
    struct error *error;
};

struct bits *adoption_taken(struct adoption *adoption, const struct node *node);
void adoption_mark_hold(struct adoption *adoption, const struct hold *hold, bool held);
/* `group` may be NULL. */
void adoption_mark_group(struct adoption *adoption, const struct group *group, bool held);
/* These two give NULL if the state has none. */
const struct node *adoption_node(const struct adoption *adoption, const struct seen_share *share);
const struct group *adoption_group(const struct adoption *adoption, const char *name);
/* Makes the record a running group with these holds, which are marked, in the place of `old`. */
bool adoption_enter(struct adoption *adoption, const struct group *old, struct holds holds);

/* Whether the record is one for units_adopt_jobs(). */
bool units_is_job(const struct adoption *adoption, const struct seen_record *record);
/* Call it for each stored group, first. */
void units_note_group(struct adoption *adoption, const struct group *group);
bool units_adopt_jobs(struct adoption *adoption);

#endif
