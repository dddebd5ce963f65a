/* Nodes. A feature is a label with no value, and cpu counts Slurm's CPUs, which may be threads. */
#include "format/slurm/scontrol.h"

#include <inttypes.h>
#include <strings.h>

#define TAINT_DOWN "down"

/* The words of a state that keep new jobs off, by how they begin. */
static const struct label closed_states[] = {
    {"DRAIN", TAINT_DRAINED},      {"FAIL", TAINT_DRAINED},        {"DOWN", TAINT_DOWN},
    {"ERROR", TAINT_DOWN},         {"NOT_RESPONDING", TAINT_DOWN}, {"NO_RESPOND", TAINT_DOWN},
    {"INVAL", TAINT_DOWN},         {"UNKNOWN", TAINT_DOWN},        {"REBOOT", TAINT_DOWN},
    {"POWERING_DOWN", TAINT_DOWN}, {"FUTURE", TAINT_DOWN},         {"BLOCKED", TAINT_RESERVED},
};

static void add_taint(struct node *node, const char *key, struct arena *arena)
{
    LIST_EACH(taint, &node->taints)
        if (text_equal(taint->key, key))
            return;
    *LIST_PUSH(arena, &node->taints) = (struct taint){key, "", "NoSchedule", true};
    node->unready |= text_equal(key, TAINT_DOWN);
    node->cordoned |= text_equal(key, TAINT_DRAINED);
}

/* Older versions write a sign after the word in the place of a flag. */
static void read_state(struct scontrol_reading *reading, const struct scontrol_entry *entry,
                       struct node *node)
{
    struct strings words = slurm_split(entry_text(entry, "State"), "+", entry->arena);
    LIST_EACH(word, &words) {
        for (size_t i = 0; i < COUNT_OF(closed_states); i++)
            if (strncasecmp(*word, closed_states[i].key, strlen(closed_states[i].key)) == 0)
                add_taint(node, closed_states[i].value, reading->arena);
        if (strpbrk(*word, "*%@^"))
            add_taint(node, TAINT_DOWN, reading->arena);
        if (strchr(*word, '$') || text_starts(*word, "MAINT") || text_starts(*word, "RESERVED"))
            map_intern(&reading->set_aside, reading->arena, node->name);
    }
}

static void label_number(struct node *node, const char *key, int64_t number, struct arena *arena)
{
    if (number > 0)
        labels_set(&node->labels, arena, key, arena_format(arena, "%" PRId64, number));
}

static void label_partition(struct node *node, const char *name, struct arena *arena)
{
    labels_set(&node->labels, arena, partition_filter(name, arena).requirement.key, "");
}

static void read_labels(const struct scontrol_entry *entry, struct node *node, struct arena *arena)
{
    struct strings features = slurm_split(
        text_or(entry_text(entry, "AvailableFeatures"), entry_text(entry, "Features")), ",", arena);
    LIST_EACH(feature, &features)
        labels_set(&node->labels, arena, *feature, "");
    struct strings partitions = slurm_split(entry_text(entry, "Partitions"), ",", entry->arena);
    LIST_EACH(name, &partitions)
        label_partition(node, *name, arena);
}

static void read_cpus(struct scontrol_reading *reading, struct scontrol_entry *entry,
                      struct node *node)
{
    struct arena *arena = reading->arena;
    int64_t total = entry_count(entry, "CPUTot");
    int64_t sockets = entry_count(entry, "Sockets");
    int64_t cores = entry_count(entry, "CoresPerSocket");
    int64_t threads = number_min(number_max(entry_count(entry, "ThreadsPerCore"), 1), LIMIT_UNITS);
    if (total == 0 || total > LIMIT_UNITS)
        entry_fail(entry, "CPUTot", "missing, or out of range");
    /* A site may count cores as CPUs although they have threads. */
    if (threads > 1 && total == number_multiply(sockets, cores)) {
        *map_slot_string(&reading->ids_per_cpu, arena, node->name) =
            arena_copy(arena, &threads, sizeof threads);
        threads = 1;
    }
    int64_t usable = entry_has(entry, "CPUEfctv")
                         ? entry_count(entry, "CPUEfctv")
                         : total - number_multiply(entry_count(entry, "CoreSpecCount"), threads);
    *amounts_slot(&node->capacity, arena, RESOURCE_CPU) =
        number_min(number_max(usable, 0), LIMIT_UNITS) * MILLICORES;
    label_number(node, LABEL_THREADS, threads, arena);
    label_number(node, LABEL_SOCKETS, sockets, arena);
    label_number(node, LABEL_SOCKET_CORES, cores, arena);
}

/* A node tells which of its GRES are in use only under --details, or where they are accounted. */
static struct seen_usage read_usage(struct scontrol_entry *entry, const struct node *node,
                                    struct arena *arena)
{
    struct seen_usage usage = {.node = node->name};
    struct amounts told = {0};
    bool tells_all =
        entry_has(entry, "GresUsed") && gres_add(entry_text(entry, "GresUsed"), &told, arena);
    LIST_EACH(amount, &node->capacity) {
        if (text_equal(amount->name, RESOURCE_CPU) || text_equal(amount->name, RESOURCE_MEMORY))
            continue;
        const char *tres = arena_format(entry->arena, "gres/%s", amount->name);
        int64_t used = amounts_get(&told, amount->name);
        if (!tells_all && !setting_in(entry_text(entry, "CfgTRES"), tres, entry->arena))
            *amounts_slot(&usage.untold, arena, amount->name) = amount->value;
        else if (tells_all ||
                 slurm_count_parse(setting_in(entry_text(entry, "AllocTRES"), tres, entry->arena),
                                   &used))
            *amounts_slot(&usage.amounts, arena, amount->name) = number_min(used, amount->value);
    }
    /* The count of a GRES bounds that of each of its types. */
    LIST_EACH(amount, &usage.untold) {
        const char *name = arena_substring(entry->arena, amount->name, strcspn(amount->name, ":"));
        if (amounts_get(&usage.untold, name) == 0 && !text_equal(name, amount->name))
            amount->value = number_min(amount->value, amounts_get(&usage.amounts, name));
    }
    *amounts_slot(&usage.amounts, arena, RESOURCE_CPU) =
        number_min(entry_count(entry, "CPUAlloc"), LIMIT_UNITS) * MILLICORES;
    *amounts_slot(&usage.amounts, arena, RESOURCE_MEMORY) = entry_size(entry, "AllocMem");
    return usage;
}

void scontrol_read_node(struct scontrol_reading *reading, struct scontrol_entry *entry)
{
    struct arena *arena = reading->arena;
    struct node node = {.name = arena_string(arena, entry->items[0].value), .podless = true};
    read_labels(entry, &node, arena);
    read_cpus(reading, entry, &node);
    read_state(reading, entry, &node);
    int64_t memory =
        number_max(entry_size(entry, "RealMemory") - entry_size(entry, "MemSpecLimit"), 0);
    *amounts_slot(&node.capacity, arena, RESOURCE_MEMORY) = memory;
    label_number(&node, LABEL_MEGABYTES, memory >> 20, arena);
    label_number(&node, LABEL_TMP_MEGABYTES, entry_size(entry, "TmpDisk") >> 20, arena);
    if (!gres_add(entry_text(entry, "Gres"), &node.capacity, arena))
        scontrol_warn(reading, entry, "Gres: not a list of NAME:TYPE:COUNT; the rest is left out");
    struct labels *told = &reading->site.parts[SITE_NODES];
    if (told->count == 0 && entry_text(entry, "Version"))
        labels_set(told, arena, "Version", arena_string(arena, entry_text(entry, "Version")));
    struct seen_usage usage = read_usage(entry, &node, arena);
    if (entry->fault)
        return;
    *LIST_PUSH(arena, &reading->snapshot->nodes) = node;
    *LIST_PUSH(arena, &reading->snapshot->usage) = usage;
}

void scontrol_finish_nodes(struct scontrol_reading *reading)
{
    LIST_EACH(node, &reading->snapshot->nodes) {
        const struct strings *partitions = map_find_string(&reading->memberships, node->name);
        for (uint32_t i = 0; partitions && i < partitions->count; i++)
            label_partition(node, partitions->items[i], reading->arena);
        /* With no list of reservations, nothing tells whose it is or for how long. */
        if (!reading->site.known[SITE_RESERVATIONS] &&
            map_find_string(&reading->set_aside, node->name))
            add_taint(node, TAINT_RESERVED, reading->arena);
    }
}
