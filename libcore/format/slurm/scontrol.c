/* The lines of scontrol's listings, gathered into entries.
 *
 * An entry starts in the first column, and its other lines are indented. Other lines, such as a
 * shell's prompt, are passed over.
 */
#include "format/slurm/scontrol.h"

#define CONFIG_HEADING "Configuration data as of "
#define STRAY_KEY "Stray" /* ends the value above a line that is no part of an entry */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { CHATTER_LINES = 64 };

static const struct entry_sort {
    const char *opening;
    const char *word;
    const char *none;     /* the line that stands for an empty listing */
    const char *late_key; /* that an entry lacks if it was cut short */
    enum site_part part;
    void (*read)(struct scontrol_reading *reading, struct scontrol_entry *entry);
} sorts[] = {
    {"NodeName=", "node", "No nodes in the system", "State", SITE_NODES, scontrol_read_node},
    {"PartitionName=", "partition", "No partitions in the system", "State", SITE_PARTITIONS,
     scontrol_read_partition},
    {"ReservationName=", "reservation", "No reservations in the system", "Nodes", SITE_RESERVATIONS,
     scontrol_read_reservation},
    {"JobId=", "job", "No jobs in the system", "JobState", SITE_JOBS, scontrol_read_job},
};

void scontrol_warn(struct scontrol_reading *reading, const struct scontrol_entry *entry,
                   const char *text)
{
    *LIST_PUSH(reading->arena, &reading->snapshot->warnings) =
        arena_format(reading->arena, "%s: %s=%.60s: %s", entry->origin, entry->items[0].key,
                     entry->items[0].value, text);
}

/* A node that is left out takes no work, and what a job uses still counts by its nodes' own word.
 * But a reservation or a partition that is left out would turn a no into a yes. */
static void pass_over(struct scontrol_reading *reading, const struct scontrol_entry *entry,
                      enum site_part part)
{
    if (part == SITE_PARTITIONS || part == SITE_RESERVATIONS) {
        reading->snapshot->cut_short =
            arena_format(reading->arena, "%s: %s", entry->origin, entry->fault);
        return;
    }
    reading->lost_jobs |= part == SITE_JOBS;
    scontrol_warn(reading, entry,
                  arena_format(entry->arena, "%s; it is passed over", entry->fault));
}

/* An entry that ends its file too soon shows that the listing was cut. */
static void close_entry(struct scontrol_reading *reading, bool ends_file)
{
    const struct entry_sort *sort = reading->sort;
    if (!sort)
        return;
    struct arena *scratch = &reading->scratch;
    struct scontrol_entry entry =
        entry_parse(buffer_text(&reading->text),
                    arena_format(reading->arena, "%s:%ld", reading->file, reading->line), scratch);
    const char *name = entry.items[0].value;
    if (strpbrk(name, "[]") || text_equal(name, "DEFAULT"))
        reading->snapshot->cut_short = arena_format(
            reading->arena, "%s: this is slurm.conf; give what `scontrol show %ss` prints",
            entry.origin, sort->word);
    else if (!*name || strlen(name) > LIMIT_NAME_BYTES / 2 || strchr(name, '\n'))
        entry_fail(&entry, entry.items[0].key, "not a name");
    else if (!entry_has(&entry, sort->late_key))
        entry_fail(&entry, sort->late_key, "missing");
    else
        sort->read(reading, &entry);
    if (entry.fault && ends_file && !entry_has(&entry, sort->late_key))
        reading->snapshot->cut_short =
            arena_format(reading->arena,
                         "%s: %s %.60s has no %s: the listing is cut short, or is "
                         "not from scontrol show",
                         entry.origin, sort->word, name, sort->late_key);
    else if (entry.fault)
        pass_over(reading, &entry, sort->part);
    reading->site.known[sort->part] = true;
    reading->sort = NULL;
    arena_reset(scratch);
}

static void read_setting(struct scontrol_reading *reading, const char *line)
{
    size_t length = strcspn(line, " =");
    const char *value = line + length + strspn(line + length, " ");
    if (*value != '=')
        return;
    const char *key = arena_substring(&reading->scratch, line, length);
    value += 1 + strspn(value + 1, " ");
    if (site_keeps_setting(key))
        labels_set(&reading->site.parts[SITE_CONFIG], reading->arena,
                   arena_string(reading->arena, key),
                   arena_substring(reading->arena, value, strcspn(value, " ")));
}

static bool tells_of_failure(const char *line)
{
    return text_starts(line, "slurm_load_") && strstr(line, " error");
}

static void start_line(struct scontrol_reading *reading, const char *line, const char *file,
                       long number)
{
    for (const struct entry_sort *sort = sorts; sort < sorts + COUNT_OF(sorts); sort++) {
        reading->site.known[sort->part] |= text_starts(line, sort->none);
        if (!text_starts(line, sort->opening))
            continue;
        if (!text_equal(file, reading->file))
            reading->file = arena_string(reading->arena, file);
        reading->sort = sort;
        reading->line = number;
        reading->text.size = 0;
        buffer_string(&reading->text, line);
        return;
    }
    if (text_starts(line, CONFIG_HEADING))
        reading->site.known[SITE_CONFIG] = true;
    else if (tells_of_failure(line))
        reading->snapshot->cut_short = arena_format(
            reading->arena, "%s:%ld: a listing has failed: %.200s", file, number, line);
    else if (reading->site.known[SITE_CONFIG])
        read_setting(reading, line);
}

static bool opens_entry(const char *line)
{
    for (size_t i = 0; i < COUNT_OF(sorts); i++)
        if (text_starts(line, sorts[i].opening) || text_starts(line, sorts[i].none))
            return true;
    return text_starts(line, CONFIG_HEADING) || tells_of_failure(line);
}

static bool take_line(void *context, struct slice bytes, const char *file, long number,
                      struct error *error)
{
    struct scontrol_reading *reading = context;
    if (number == 1)
        close_entry(reading, true);
    reading->copy.size = 0;
    buffer_append(&reading->copy, bytes.data, bytes.size);
    const char *line = buffer_text(&reading->copy);
    if (text_starts(line, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);
    if (reading->sort && (*line == ' ' || *line == '\t')) {
        buffer_byte(&reading->text, ' ');
        buffer_string(&reading->text, line);
        return reading->text.size <= LIMIT_OBJECT_BYTES ||
               fail_input(error, "%s:%ld: one entry is larger than the size limit of %d MiB", file,
                          number, LIMIT_OBJECT_BYTES >> 20);
    }
    /* A comment or a reason may have line breaks of its own, and fields follow it. */
    if (!opens_entry(line) && reading->sort) {
        if (*line)
            buffer_string(&reading->text, " " STRAY_KEY "=");
        return true;
    }
    close_entry(reading, false);
    start_line(reading, line, file, number);
    return true;
}

/* Chatter may stand above the first entry, but not what begins JSON or YAML. */
static enum line_claim claim_line(struct slice bytes, long number, unsigned *memo)
{
    char line[256] = "";
    memcpy(line, bytes.data, number_min((int64_t)bytes.size, sizeof line - 1));
    (void)memo;
    if (opens_entry(line))
        return CLAIM_YES;
    bool is_yaml = text_starts(line, "apiVersion:") || text_starts(line, "kind:");
    return is_yaml || number == CHATTER_LINES ? CLAIM_NO : CLAIM_NOT_YET;
}

void *scontrol_begin(struct snapshot *snapshot)
{
    struct scontrol_reading *reading = ARENA_NEW(&snapshot->arena, struct scontrol_reading, 1);
    reading->snapshot = snapshot;
    reading->arena = &snapshot->arena;
    reading->lines =
        (struct input_lines){.claims_line = claim_line, .line = take_line, .context = reading};
    return reading;
}

struct input_lines *scontrol_lines(void *state)
{
    return &((struct scontrol_reading *)state)->lines;
}

void scontrol_end(void *state, const struct input_report *report)
{
    struct scontrol_reading *reading = state;
    struct snapshot *snapshot = reading->snapshot;
    const struct slurm_site *site = &reading->site;
    (void)report;
    close_entry(reading, true);
    if (site->known[SITE_NODES])
        scontrol_finish_nodes(reading);
    if (site->known[SITE_JOBS])
        scontrol_finish_jobs(reading);
    snapshot->lists_jobs |= site->known[SITE_JOBS] && !reading->lost_jobs;
    snapshot->lists_windows |= site->known[SITE_RESERVATIONS];
    snapshot->lists_queues |= site->known[SITE_PARTITIONS];
    if (site->known[SITE_PARTITIONS] || site->known[SITE_CONFIG])
        snapshot->queue_policy = text_equal(site_setting(site, "SchedulerType"), "sched/builtin")
                                     ? QUEUE_FCFS
                                     : QUEUE_CONSERVATIVE;
    site_store(site, snapshot);
}

void scontrol_destroy(void *state)
{
    struct scontrol_reading *reading = state;
    buffer_free(&reading->text);
    buffer_free(&reading->copy);
    arena_free(&reading->scratch);
}
