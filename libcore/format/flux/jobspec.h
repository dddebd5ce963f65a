/* The parts of a jobspec that have a language of their own. Each reports through `fields`. */
#ifndef FORMAT_FLUX_JOBSPEC_H
#define FORMAT_FLUX_JOBSPEC_H

#include "format/values.h"

/* The `count` of a resource: a number, an idset, an RFC 45 range, or a dictionary. */
struct count_range flux_read_count(struct fields *fields, const struct tree *resource);
/* A constraint object of RFC 31. */
struct filter flux_read_constraint(struct fields *fields, const struct tree *constraint);
/* An array of properties that must all be present, or absent if they begin with ^. */
struct filter flux_read_properties(struct fields *fields, const struct tree *parent,
                                   const char *key);

#endif
