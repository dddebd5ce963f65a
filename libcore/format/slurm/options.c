/* sbatch's options, read as getopt_long() does: a long one may be cut short, and the last counts.
 */
#include "format/slurm/options.h"

#include <stdarg.h>
#include <stdio.h>

enum option_argument { TAKES_VALUE, TAKES_NONE, MAY_TAKE };

static const struct sbatch_option {
    const char *name;
    char letter;
    enum job_option option;
    enum option_argument argument;
} table[] = {
#define VALUED(name, letter, option)                                                               \
    {                                                                                              \
        name, letter, JOB_##option, TAKES_VALUE                                                    \
    }
#define SWITCH(name, letter, option)                                                               \
    {                                                                                              \
        name, letter, JOB_##option, TAKES_NONE                                                     \
    }
#define EITHER(name, letter, option)                                                               \
    {                                                                                              \
        name, letter, JOB_##option, MAY_TAKE                                                       \
    }
    VALUED("account", 'A', ACCOUNT),
    VALUED("acctg-freq", 0, HARMLESS),
    VALUED("array", 'a', ARRAY),
    VALUED("batch", 0, UNCHECKED),
    VALUED("bb", 0, UNCHECKED),
    VALUED("bbf", 0, UNCHECKED),
    VALUED("begin", 'b', BEGIN),
    VALUED("chdir", 'D', HARMLESS),
    VALUED("cluster", 0, UNCHECKED),
    VALUED("cluster-constraint", 0, UNCHECKED),
    VALUED("clusters", 'M', UNCHECKED),
    VALUED("comment", 0, HARMLESS),
    SWITCH("consolidate-segments", 0, UNCHECKED),
    VALUED("constraint", 'C', CONSTRAINT),
    VALUED("container", 0, HARMLESS),
    VALUED("container-id", 0, HARMLESS),
    SWITCH("contiguous", 0, UNCHECKED),
    VALUED("core-spec", 'S', UNCHECKED),
    VALUED("cores-per-socket", 0, UNCHECKED),
    VALUED("cpu-freq", 0, HARMLESS),
    VALUED("cpus-per-gpu", 0, CPUS_PER_GPU),
    VALUED("cpus-per-task", 'c', CPUS_PER_TASK),
    VALUED("deadline", 0, UNCHECKED),
    VALUED("delay-boot", 0, HARMLESS),
    VALUED("dependency", 'd', DEPENDENCY),
    VALUED("distribution", 'm', DISTRIBUTION),
    VALUED("error", 'e', HARMLESS),
    VALUED("exclude", 'x', EXCLUDE),
    EITHER("exclusive", 0, EXCLUSIVE),
    VALUED("export", 0, HARMLESS),
    VALUED("export-file", 0, HARMLESS),
    VALUED("extra", 0, UNCHECKED),
    VALUED("extra-node-info", 'B', UNCHECKED),
    EITHER("get-user-env", 0, HARMLESS),
    VALUED("gid", 0, UNCHECKED),
    VALUED("gpu-bind", 0, HARMLESS),
    VALUED("gpu-freq", 0, HARMLESS),
    VALUED("gpus", 'G', GPUS),
    VALUED("gpus-per-node", 0, GPUS_PER_NODE),
    VALUED("gpus-per-socket", 0, UNCHECKED),
    VALUED("gpus-per-task", 0, GPUS_PER_TASK),
    VALUED("gres", 0, GRES),
    VALUED("gres-flags", 0, GRES_FLAGS),
    VALUED("hint", 0, HINT),
    SWITCH("hold", 'H', HOLD),
    SWITCH("ignore-pbs", 0, HARMLESS),
    VALUED("input", 'i', HARMLESS),
    VALUED("job-name", 'J', NAME),
    VALUED("kill-on-invalid-dep", 0, HARMLESS),
    VALUED("licenses", 'L', UNCHECKED),
    VALUED("mail-type", 0, HARMLESS),
    VALUED("mail-user", 0, HARMLESS),
    VALUED("mcs-label", 0, UNCHECKED),
    VALUED("mem", 0, MEM),
    VALUED("mem-bind", 0, HARMLESS),
    VALUED("mem-per-cpu", 0, MEM_PER_CPU),
    VALUED("mem-per-gpu", 0, MEM_PER_GPU),
    VALUED("mincpus", 0, MINCPUS),
    VALUED("network", 0, UNCHECKED),
    EITHER("nice", 0, HARMLESS),
    EITHER("no-kill", 'k', HARMLESS),
    SWITCH("no-requeue", 0, HARMLESS),
    VALUED("nodefile", 'F', UNCHECKED),
    VALUED("nodelist", 'w', NODELIST),
    VALUED("nodes", 'N', NODES),
    VALUED("ntasks", 'n', NTASKS),
    VALUED("ntasks-per-core", 0, NTASKS_PER_CORE),
    VALUED("ntasks-per-gpu", 0, UNCHECKED),
    VALUED("ntasks-per-node", 0, NTASKS_PER_NODE),
    VALUED("ntasks-per-socket", 0, UNCHECKED),
    EITHER("oom-kill-step", 0, HARMLESS),
    VALUED("open-mode", 0, HARMLESS),
    VALUED("output", 'o', HARMLESS),
    SWITCH("overcommit", 'O', OVERCOMMIT),
    SWITCH("oversubscribe", 's', HARMLESS),
    SWITCH("parsable", 0, HARMLESS),
    VALUED("partition", 'p', PARTITION),
    VALUED("power", 0, HARMLESS),
    VALUED("prefer", 0, HARMLESS),
    VALUED("priority", 0, UNCHECKED),
    VALUED("profile", 0, HARMLESS),
    EITHER("propagate", 0, HARMLESS),
    VALUED("qos", 'q', QOS),
    SWITCH("quiet", 'Q', HARMLESS),
    SWITCH("reboot", 0, UNCHECKED),
    SWITCH("requeue", 0, HARMLESS),
    VALUED("reservation", 0, RESERVATION),
    EITHER("resv-ports", 0, UNCHECKED),
    VALUED("segment", 0, UNCHECKED),
    VALUED("signal", 0, HARMLESS),
    VALUED("sockets-per-node", 0, UNCHECKED),
    SWITCH("spread-job", 0, HARMLESS),
    SWITCH("stepmgr", 0, HARMLESS),
    VALUED("switches", 0, UNCHECKED),
    VALUED("tasks-per-node", 0, NTASKS_PER_NODE),
    SWITCH("test-only", 0, HARMLESS),
    VALUED("thread-spec", 0, UNCHECKED),
    VALUED("threads-per-core", 0, THREADS_PER_CORE),
    VALUED("time", 't', TIME),
    VALUED("time-min", 0, TIME_MIN),
    VALUED("tmp", 0, TMP),
    VALUED("tres-bind", 0, HARMLESS),
    VALUED("tres-per-task", 0, UNCHECKED),
    VALUED("uid", 0, UNCHECKED),
    SWITCH("use-min-nodes", 0, USE_MIN_NODES),
    SWITCH("verbose", 'v', HARMLESS),
    SWITCH("wait", 'W', HARMLESS),
    VALUED("wait-all-nodes", 0, HARMLESS),
    VALUED("wckey", 0, HARMLESS),
    VALUED("wrap", 0, HARMLESS),
};

enum { MINUTE = 60 };

static const char *name_of(enum job_option option)
{
    const struct sbatch_option *row = table;
    while (row->option != option)
        row++;
    return row->name;
}

static void fail_at(struct job_options *job, long line, const char *word, const char *cause)
{
    if (job->error)
        return;
    const char *place = line ? arena_format(job->arena, "%s:%ld", job->file, line) : job->file;
    job->error = arena_format(job->arena, "%s: %.60s: %s", place, word, cause);
}

void options_fail(struct job_options *job, enum job_option option, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail_at(job, job->lines[option], arena_format(job->arena, "--%s", name_of(option)), cause);
}

void options_leave_unchecked(struct job_options *job, enum job_option option)
{
    strings_add_once(&job->unchecked, job->arena,
                     arena_format(job->arena, "%s: %.100s", name_of(option), job->values[option]));
}

int64_t options_count(struct job_options *job, enum job_option option)
{
    const char *text = job->values[option];
    int64_t count = 0;
    if (!text || (slurm_count_parse(text, &count) && count >= 1 && count <= LIMIT_MEMBERS))
        return count;
    options_fail(job, option, "%.60s is not a number from 1 to %d", text, LIMIT_MEMBERS);
    return 0;
}

int64_t options_size(struct job_options *job, enum job_option option)
{
    const char *text = job->values[option];
    int64_t bytes = 0;
    if (!text || (slurm_size_parse(text, &bytes) && (!strchr(text, '.') || !job->lines[option])))
        return bytes;
    options_fail(job, option, "%.60s is not a size such as 500M or 4G", text);
    return 0;
}

int64_t options_duration(struct job_options *job, enum job_option option)
{
    const char *text = job->values[option];
    int64_t seconds = 0;
    if (!text)
        return 0;
    if (!slurm_duration_parse(text, &seconds)) {
        options_fail(job, option, "%.60s is not a time such as 90, 1:30:00 or 2-12", text);
        return 0;
    }
    if (seconds == 0 || seconds > LIMIT_SECONDS - MINUTE)
        return TIME_NEVER;
    return (seconds + MINUTE - 1) / MINUTE * MINUTE;
}

static void set_option(struct job_options *job, const struct sbatch_option *row, const char *value,
                       long line)
{
    if (row->option == JOB_UNCHECKED)
        strings_add_once(&job->unchecked, job->arena, row->name);
    job->values[row->option] = value;
    job->lines[row->option] = line;
}

/* NULL unless one option has the name, or just one begins with it. */
static const struct sbatch_option *find_long(const char *name, size_t length, size_t *matches)
{
    const struct sbatch_option *found = NULL;
    *matches = 0;
    for (const struct sbatch_option *row = table; row < table + COUNT_OF(table); row++) {
        if (strncmp(row->name, name, length) != 0)
            continue;
        if (!row->name[length])
            return row;
        found = row;
        ++*matches;
    }
    return *matches == 1 ? found : NULL;
}

/* These two return whether they took the next word too, which may be NULL. */
static bool read_long(struct job_options *job, const struct directive_word *word, const char *next)
{
    const char *name = word->text + strlen("--");
    size_t length = strcspn(name, "=");
    const char *value = name[length] ? name + length + 1 : NULL;
    size_t matches;
    const struct sbatch_option *row = find_long(name, length, &matches);
    if (!row && matches > 0) {
        fail_at(job, word->line, word->text, "several options begin like this");
        return false;
    }
    /* A plug-in or a later version may know it. */
    if (!row) {
        strings_add_once(&job->unchecked, job->arena,
                         arena_format(job->arena, "option: --%.*s is unknown",
                                      (int)number_min((int64_t)length, 60), name));
        return !value && next && *next != '-';
    }
    bool takes_next = !value && row->argument == TAKES_VALUE;
    if (takes_next ? !next : value && row->argument == TAKES_NONE)
        fail_at(job, word->line, word->text, value ? "takes no value" : "needs a value");
    else
        set_option(job, row, takes_next ? next : text_or(value, ""), word->line);
    return takes_next;
}

static bool read_short(struct job_options *job, const struct directive_word *word, const char *next)
{
    for (const char *letter = word->text + 1; *letter; letter++) {
        const struct sbatch_option *row = table;
        while (row < table + COUNT_OF(table) && row->letter != *letter)
            row++;
        if (row == table + COUNT_OF(table)) {
            fail_at(job, word->line, word->text, "sbatch has no such option");
            return false;
        }
        bool takes_next = row->argument == TAKES_VALUE && !letter[1];
        if (takes_next && !next)
            fail_at(job, word->line, word->text, "needs a value");
        else
            set_option(job, row,
                       takes_next                    ? next
                       : row->argument == TAKES_NONE ? ""
                                                     : letter + 1,
                       word->line);
        if (row->argument != TAKES_NONE)
            return takes_next;
    }
    return false;
}

void options_parse(struct job_options *job, const struct directive_words *words)
{
    for (uint32_t i = 0; i < words->count && !job->error; i++) {
        const struct directive_word *word = &words->items[i];
        const char *next = i + 1 < words->count ? word[1].text : NULL;
        if (word->text[0] != '-' || !word->text[1])
            fail_at(job, word->line, word->text, "not an option");
        else
            i += word->text[1] == '-' ? read_long(job, word, next) : read_short(job, word, next);
    }
}
