/* How Slurm writes times, durations, sizes and lists. Each parser takes a whole text, which may be
 * NULL, and is false for anything else. */
#ifndef FORMAT_SLURM_NOTATION_H
#define FORMAT_SLURM_NOTATION_H

#include "base/base.h"

/* Whether it is NULL, empty, or a word for no value: (null), None, N/A or Unknown. */
bool slurm_is_unset(const char *text);

/* 2026-01-01T08:00:00 in $TZ, with or without the seconds or the time of day; the same with a zone;
 * or epoch seconds, as SLURM_TIME_FORMAT=%s prints them. What is unset gives TIME_NONE. */
bool slurm_time_parse(const char *text, int64_t *time);
/* M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. UNLIMITED and INFINITE give TIME_NEVER. */
bool slurm_duration_parse(const char *text, int64_t *seconds);
/* Megabytes, or a number with K, M, G, T or P, each 1024 of the last. Rounds up to whole MiB. */
bool slurm_size_parse(const char *text, int64_t *bytes);
/* A whole number up to LIMIT_AMOUNT, which K, M, G, T or P may multiply. */
bool slurm_count_parse(const char *text, int64_t *count);

/* The parts of a text between any of the separators, outside brackets and parentheses. Empty ones
 * are left out, and what is unset has none. */
struct strings slurm_split(const char *text, const char *separators, struct arena *arena);
/* Whether a list with commas has the word, in any letter case. */
bool slurm_lists(const char *list, const char *word);
/* Appends the names of a hostlist, in which a name may have several ranges: r[1-2]n[01-16]. */
bool slurm_hosts_parse(const char *text, struct arena *arena, struct strings *names);

#endif
