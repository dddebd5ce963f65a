/* Partitions as queues, and reservations as windows. */
#include "format/slurm/scontrol.h"

#include <time.h>

/* Of a reservation that repeats, so many are planned around. */
enum { OCCURRENCES = 32, SUNDAY = 0, SATURDAY = 6 };

static void keep_entry(struct scontrol_reading *reading, enum site_part part, const char *name)
{
    labels_set(&reading->site.parts[part], reading->arena, name,
               arena_string(reading->arena, buffer_text(&reading->text)));
}

static void note_members(struct scontrol_reading *reading, const struct strings *nodes,
                         const char *name)
{
    LIST_EACH(node, nodes) {
        struct strings *partitions =
            slot_value(map_slot_string(&reading->memberships, reading->arena, *node),
                       reading->arena, sizeof *partitions);
        *LIST_PUSH(reading->arena, partitions) = name;
    }
}

void scontrol_read_partition(struct scontrol_reading *reading, struct scontrol_entry *entry)
{
    static const char *const counts[] = {"MinNodes", "MaxNodes", "MaxCPUsPerNode", "PriorityTier"};
    static const char *const sizes[] = {"DefMemPerCPU", "DefMemPerNode", "MaxMemPerCPU",
                                        "MaxMemPerNode"};
    struct arena *arena = reading->arena;
    struct snapshot *snapshot = reading->snapshot;
    const char *name = arena_string(arena, entry->items[0].value);
    int64_t limit = entry_duration(entry, "MaxTime");
    struct queue queue = {
        .name = name,
        .requires = partition_filter(name, arena),
        .limits.duration = limit,
        .default_duration = entry_duration(entry, "DefaultTime"),
    };
    struct strings nodes = entry_hosts(entry, "Nodes", entry->arena);
    /* A script reads these later, when a fault would have no place. */
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        entry_count(entry, counts[i]);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        entry_size(entry, sizes[i]);
    if (snapshot->queues.count == LIMIT_QUEUES)
        entry_fail(entry, "PartitionName", "over the limit of queues");
    if (entry->fault)
        return;
    struct queue *place =
        (struct queue *)config_queue(&(struct config){.queues = snapshot->queues}, name);
    *(place ? place : LIST_PUSH(arena, &snapshot->queues)) = queue;
    if (entry_is(entry, "Default", "YES"))
        snapshot->default_queue = name;
    note_members(reading, &nodes, name);
    keep_entry(reading, SITE_PARTITIONS, name);
}

/* The same time of day, on the next day that the flags allow. TIME_NONE if it does not repeat. */
static int64_t next_occurrence(int64_t start, const char *flags)
{
    bool weekdays = slurm_lists(flags, "WEEKDAY");
    bool weekends = slurm_lists(flags, "WEEKEND");
    if (slurm_lists(flags, "HOURLY"))
        return start + 3600;
    if (!weekdays && !weekends && !slurm_lists(flags, "DAILY") && !slurm_lists(flags, "WEEKLY"))
        return TIME_NONE;
    time_t time = start;
    struct tm day;
    if (!localtime_r(&time, &day))
        return TIME_NONE;
    for (;;) {
        day.tm_mday += slurm_lists(flags, "WEEKLY") ? 7 : 1;
        day.tm_isdst = -1;
        time = mktime(&day);
        bool is_weekend = day.tm_wday == SATURDAY || day.tm_wday == SUNDAY;
        if (time < 0 || slurm_lists(flags, "WEEKLY") || weekdays == weekends ||
            is_weekend == weekends)
            return time;
    }
}

/* One of some cores takes their nodes whole, which is on the safe side. */
void scontrol_read_reservation(struct scontrol_reading *reading, struct scontrol_entry *entry)
{
    struct arena *arena = reading->arena;
    const char *name = arena_string(arena, entry->items[0].value);
    const char *flags = entry_text(entry, "Flags");
    int64_t start = entry_time(entry, "StartTime");
    int64_t end = entry_time(entry, "EndTime");
    struct node_window window = {
        name, entry_hosts(entry, "Nodes", arena), start, end ? end : TIME_NEVER,
        .reason = slurm_lists(flags, "MAINT") ? "maintenance" : "reservation"};
    if (entry->fault)
        return;
    keep_entry(reading, SITE_RESERVATIONS, name);
    for (int number = 1; number <= OCCURRENCES && window.nodes.count > 0; number++) {
        *LIST_PUSH(arena, &reading->snapshot->windows) = window;
        window.name = arena_format(arena, "%s#%d", name, number + 1);
        window.start = next_occurrence(window.start, flags);
        window.end = window.start + end - start;
        if (window.start < 0 || end == 0 || window.end > LIMIT_SECONDS)
            break;
    }
}
