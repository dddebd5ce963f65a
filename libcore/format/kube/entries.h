/* The reader of requests: entries.c reads each object, and requests.c makes requests of them. */
#ifndef FORMAT_KUBE_ENTRIES_H
#define FORMAT_KUBE_ENTRIES_H

#include "format/kube/admission/admission.h"

struct kube_requests {
    struct kube_request_options options;
    struct arena *arena;
    struct arena *passing; /* for entries and gangs, which no request points at */
    struct kube_entries entries;
    struct facts fact_list;
    struct fact_sink facts;
    struct owner_chains chains;
    struct knowledge knowledge;
    /* The same without the release's own objects, for the hooks that run before an install. */
    struct facts early_list;
    struct fact_sink early_facts;
    struct knowledge early;
    struct map owners; /* the entries that are no pods, by their refs */
    struct map sets;   /* instead, those that have numbered groups */
    struct map placed; /* by workload, whether it has a group */
    struct map joined; /* the gangs that several entries may join */
    struct {
        LIST_OF(struct kube_gang *);
    } gangs;
    struct chart_objects others;
    struct map workloads; /* for second readings: the struct workload of each ref */
    struct map templates; /* of pods, by likeness() */
    bool has_shadows;
    uint32_t slimmed; /* the entries up to the end of the last slim snapshot */
};

/* Reads a kept object now that all the facts and workloads are known. `group` may be NULL. */
void entry_read_again(struct kube_requests *reader, struct kube_entry *entry,
                      const uint32_t *group);
/* A slim snapshot has of an operator's object only what a live one is read for. */
void entry_doubt_if_slimmed(const struct kube_requests *reader, struct kube_entry *entry);

#endif
