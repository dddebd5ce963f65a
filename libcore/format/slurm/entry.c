#include "format/slurm/entry.h"

#include <ctype.h>
#include <strings.h>

#define BLANKS " \t\n"

/* The length of the key that starts here, or 0. */
static size_t key_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_:/", text[length])))
        length++;
    return isupper((unsigned char)*text) && text[length] == '=' ? length : 0;
}

/* A job's name is its user's text, and may look like fields. The real ones go on with these two. */
static const char *end_of_job_name(const char *value)
{
    for (const char *user = value; (user = strstr(user, "UserId=")); user++) {
        const char *next = user + strcspn(user, BLANKS);
        if (next[-1] == ')' && text_starts(next + strspn(next, BLANKS), "GroupId="))
            return user;
    }
    return NULL;
}

static const char *end_of_value(const char *value)
{
    const char *end = value + strcspn(value, BLANKS);
    while (*(end += strspn(end, BLANKS)) && !key_length(end))
        end += strcspn(end, BLANKS);
    return end;
}

struct scontrol_entry entry_parse(const char *text, const char *origin, struct arena *arena)
{
    struct scontrol_entry entry = {.arena = arena, .origin = origin};
    bool named = false;
    for (size_t length; (length = key_length(text));) {
        const char *key = arena_substring(arena, text, length);
        const char *value = text + length + 1;
        bool is_name = !named && text_equal(key, "JobName");
        named |= is_name;
        text = text_or(is_name ? end_of_job_name(value) : NULL, end_of_value(value));
        size_t size = (size_t)(text - value);
        while (size > 0 && strchr(BLANKS, value[size - 1]))
            size--;
        *LIST_PUSH(arena, &entry) = (struct label){key, arena_substring(arena, value, size)};
    }
    return entry;
}

static const char *raw_value(const struct scontrol_entry *entry, const char *key)
{
    LIST_EACH(field, entry)
        if (strcmp(field->key, key) == 0)
            return field->value;
    return NULL;
}

const char *entry_text(const struct scontrol_entry *entry, const char *key)
{
    const char *value = raw_value(entry, key);
    return slurm_is_unset(value) ? NULL : value;
}

bool entry_has(const struct scontrol_entry *entry, const char *key)
{
    return raw_value(entry, key) != NULL;
}

bool entry_is(const struct scontrol_entry *entry, const char *key, const char *value)
{
    return strcasecmp(text_or(raw_value(entry, key), ""), value) == 0;
}

void entry_fail(struct scontrol_entry *entry, const char *key, const char *cause)
{
    if (!entry->fault)
        entry->fault = arena_format(entry->arena, "%s: %s", key, cause);
}

static int64_t read_number(struct scontrol_entry *entry, const char *key,
                           bool (*parse)(const char *text, int64_t *number), const char *what)
{
    const char *text = entry_text(entry, key);
    int64_t number;
    if (!text || text_equal(text, "UNLIMITED") || text_equal(text, "Partition_Limit"))
        return 0;
    if (parse(text, &number))
        return number == TIME_NEVER ? 0 : number;
    entry_fail(entry, key, arena_format(entry->arena, "%.60s is not %s", text, what));
    return 0;
}

int64_t entry_count(struct scontrol_entry *entry, const char *key)
{
    return read_number(entry, key, slurm_count_parse, "a number");
}

int64_t entry_size(struct scontrol_entry *entry, const char *key)
{
    return read_number(entry, key, slurm_size_parse, "a size");
}

int64_t entry_duration(struct scontrol_entry *entry, const char *key)
{
    return read_number(entry, key, slurm_duration_parse, "a duration");
}

int64_t entry_time(struct scontrol_entry *entry, const char *key)
{
    return read_number(entry, key, slurm_time_parse, "a whole time; unset SLURM_TIME_FORMAT");
}

struct strings entry_hosts(struct scontrol_entry *entry, const char *key, struct arena *arena)
{
    struct strings names = {0};
    if (!slurm_hosts_parse(entry_text(entry, key), arena, &names))
        entry_fail(entry, key, "not a list of nodes");
    return names;
}

const char *setting_in(const char *list, const char *name, struct arena *arena)
{
    struct strings settings = slurm_split(list, ",", arena);
    size_t length = strlen(name);
    LIST_EACH(setting, &settings)
        if (strncasecmp(*setting, name, length) == 0 && (*setting)[length] == '=')
            return *setting + length + 1;
    return NULL;
}

static void add_count(struct amounts *amounts, const char *name, int64_t count, struct arena *arena)
{
    int64_t *total = amounts_slot(amounts, arena, name);
    *total = number_min(*total + count, LIMIT_AMOUNT);
}

/* Older versions give the count of a job's GRES only in parentheses. */
static int64_t count_in_note(const char *note, struct arena *arena)
{
    const char *value = strchr(text_or(note, ""), ':');
    if (!value)
        return 1;
    value = arena_substring(arena, value + 1, strcspn(value + 1, ")"));
    struct idset ids = {0};
    struct error error;
    int64_t count;
    if (text_starts(note, "(IDX:") && idset_parse(value, arena, &ids, &error))
        return (int64_t)idset_size(&ids);
    return text_starts(note, "(CNT:") && slurm_count_parse(value, &count) ? count : 1;
}

static bool add_one_gres(const char *text, struct amounts *amounts, struct arena *arena)
{
    if (text_starts(text, "gres:") || text_starts(text, "gres/"))
        text += strlen("gres:");
    const char *note = strrchr(text, '(');
    if (note && text_starts(note, "(null)"))
        note = NULL;
    struct strings words = slurm_split(
        arena_substring(arena, text, note ? (size_t)(note - text) : strlen(text)), ":=", arena);
    int64_t count;
    if (words.count > 1 && slurm_count_parse(words.items[words.count - 1], &count))
        words.count--;
    else
        count = count_in_note(note, arena);
    if (words.count > 1 && text_equal(words.items[words.count - 1], "no_consume"))
        words.count--;
    if (words.count == 0 || words.count > 2 ||
        strlen(text) > LIMIT_NAME_BYTES + strlen(text_or(note, "")))
        return false;
    const char *name = words.items[0];
    /* These mean something else to the engine. */
    if (text_equal(name, RESOURCE_CPU) || text_equal(name, RESOURCE_MEMORY) ||
        text_equal(name, RESOURCE_PODS))
        name = arena_format(arena, "gres/%s", name);
    if (count > 0)
        add_count(amounts, name, count, arena);
    if (count > 0 && words.count == 2 && !slurm_is_unset(words.items[1]))
        add_count(amounts, arena_format(arena, "%s:%s", name, words.items[1]), count, arena);
    return true;
}

bool gres_add(const char *list, struct amounts *amounts, struct arena *arena)
{
    struct strings parts = slurm_split(list, ",;", arena);
    LIST_EACH(part, &parts)
        if (amounts->count > LIMIT_RESOURCES || !add_one_gres(*part, amounts, arena))
            return false;
    return true;
}
