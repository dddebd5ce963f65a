/* The operator's configuration. A zeroed one is the default. */
#ifndef MODEL_CONFIG_H
#define MODEL_CONFIG_H

#include "model/labels.h"

enum match_policy {
    POLICY_UNSAID, /* the cluster's, else lonode */
    POLICY_LONODE,
    POLICY_HINODE,
    POLICY_LONODEX,
    POLICY_HINODEX,
    POLICY_PACK,
    POLICY_SPREAD,
};

enum queue_policy {
    QUEUE_UNSAID, /* the cluster's, else fcfs */
    QUEUE_FCFS,
    QUEUE_EASY,
    QUEUE_CONSERVATIVE,
};

enum { DEFAULT_QUEUE_DEPTH = 1000 };

enum size_measure { SIZE_NODES, SIZE_CORES, SIZE_GPUS, SIZE_MEASURES };

/* The least and the most that a request may ask for, as Flux's `job-size` has it. */
struct size_limit {
    enum size_measure measure;
    int64_t least;
    int64_t most; /* INT64_MAX for any */
};

struct size_limits {
    LIST_OF(struct size_limit);
};

/* nnodes, ncores or ngpus. */
const char *size_measure_name(enum size_measure measure);

/* 0 is no limit. A queue's duration replaces the cluster's; its counts apply beside them. */
struct limits {
    int64_t duration; /* in a queue, TIME_NEVER lifts the cluster's limit */
    uint32_t user_running;
    uint32_t user_managers;
    struct size_limits sizes; /* a queue's replace all of the cluster's */
};

/* Whether one of the counts covers such a group. */
static inline bool limits_count_group(const struct limits *limits, bool is_manager)
{
    return limits->user_running || (limits->user_managers && is_manager);
}

struct queue {
    const char *name;
    struct filter requires;
    struct limits limits;
    enum queue_policy queue_policy;
    int64_t default_duration;
    const char *parent; /* of a virtual queue: the one in whose line its requests wait */
};

struct queues {
    LIST_OF(struct queue);
};

enum { PRIORITY_AGE_UNIT = 7 * 86400, DEFAULT_HALF_LIFE = 7 * 86400, WEIGHT_MOST = 10000000 };

/* What a waiting request gains over its own priority. */
struct priority_weights {
    int64_t age;        /* for each PRIORITY_AGE_UNIT that it has waited */
    int64_t size;       /* if it asks for the whole cluster; below 0, small ones gain */
    int64_t fair_share; /* if its user has had none of the recent use */
    int64_t half_life;  /* of use; 0 for the default */
};

struct config {
    enum match_policy match_policy;
    enum queue_policy queue_policy;
    uint32_t queue_depth; /* 0 for the default */
    const char *default_queue;
    const struct filter *exclude; /* nodes that take no work, or NULL */
    struct limits limits;
    int64_t default_duration; /* for a request with none; 0 leaves that to the limit */
    struct queues queues;
    /* As in Flux, only a default stands in for what a request leaves out. With no duration it is
     * over any limit, and with no queue it is refused if there are queues. */
    bool only_defaults;
    struct strings assume;            /* the classes of what may stay unchecked in a yes */
    struct strings admission_plugins; /* those that the API server runs beyond its default ones */
    struct strings kinds; /* the users' rows, each as a text that only its reader knows */
    struct priority_weights priority;
};

static inline bool config_weighs_priority(const struct config *config)
{
    return config->priority.age || config->priority.size || config->priority.fair_share;
}

#define ASSUME_ALL "all"

/* Adds the words of "volume,kind" to `classes`. False if one is empty, or is no single word. */
bool assume_parse(const char *text, struct strings *classes, struct arena *arena);

/* Both parsers know the aliases. */
bool match_policy_parse(const char *name, enum match_policy *policy);
const char *match_policy_name(enum match_policy policy);
bool queue_policy_parse(const char *name, enum queue_policy *policy);
const char *queue_policy_name(enum queue_policy policy);

static inline bool policy_descends(enum match_policy policy)
{
    return policy == POLICY_HINODE || policy == POLICY_HINODEX;
}

static inline bool policy_takes_whole_nodes(enum match_policy policy)
{
    return policy == POLICY_LONODEX || policy == POLICY_HINODEX;
}

/* NULL if `name` is NULL or no such queue is defined. */
const struct queue *config_queue(const struct config *config, const char *name);
/* The parent of a virtual queue, or else `queue` itself, which may be NULL. */
const struct queue *config_real_queue(const struct config *config, const struct queue *queue);
/* Never QUEUE_UNSAID. `queue` may be NULL. */
enum queue_policy config_queue_policy(const struct config *config, const struct queue *queue);
bool config_limits_users(const struct config *config);
/* The longest duration that a request in the queue may have; 0 for any. */
int64_t config_duration_limit(const struct config *config, const struct queue *queue);

#endif
