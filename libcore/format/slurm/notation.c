#include "format/slurm/notation.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

#define MEBIBYTE (INT64_C(1) << 20)

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, RANGES_MOST = 8 };

bool slurm_is_unset(const char *text)
{
    return !text || !*text || text_equal(text, "(null)") || text_equal(text, "None") ||
           text_equal(text, "NONE") || text_equal(text, "N/A") || text_equal(text, "Unknown");
}

/* Moves past the digits. A number that is too large stops at INT64_MAX. */
static bool take_number(const char **text, int64_t *number)
{
    const char *start = *text;
    for (*number = 0; isdigit((unsigned char)**text); ++*text)
        *number = number_add(number_multiply(*number, 10), **text - '0');
    return *text > start;
}

bool slurm_time_parse(const char *text, int64_t *time)
{
    static const char *const forms[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d"};
    *time = TIME_NONE;
    if (slurm_is_unset(text))
        return true;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm parts = {0};
        const char *rest = strptime(text, forms[i], &parts);
        if (!rest || *rest)
            continue;
        parts.tm_isdst = -1;
        int64_t local = mktime(&parts);
        *time = number_max(local, 0);
        return local >= -DAY && local <= LIMIT_SECONDS;
    }
    return time_parse(text, time);
}

bool slurm_duration_parse(const char *text, int64_t *seconds)
{
    if (!text)
        return false;
    *seconds = TIME_NEVER;
    if (!strcasecmp(text, "UNLIMITED") || !strcasecmp(text, "INFINITE") || text_equal(text, "-1"))
        return true;
    int64_t days = 0;
    bool has_days = strchr(text, '-') != NULL;
    if (has_days && (!take_number(&text, &days) || *text++ != '-'))
        return false;
    int64_t parts[3];
    size_t count = 0;
    do {
        if (count == COUNT_OF(parts) || !take_number(&text, &parts[count++]))
            return false;
    } while (*text++ == ':');
    *seconds = number_multiply(days, DAY);
    int64_t unit = has_days || count == COUNT_OF(parts) ? HOUR : MINUTE;
    for (size_t i = 0; i < count; i++, unit /= MINUTE)
        *seconds = number_add(*seconds, number_multiply(parts[i], unit));
    return text[-1] == '\0' && *seconds <= LIMIT_SECONDS;
}

/* 0 for a text that is no unit. */
static int64_t unit_named(const char *text, int64_t otherwise)
{
    static const char letters[] = "KMGTP";
    if (!*text)
        return otherwise;
    const char *letter = strchr(letters, toupper((unsigned char)*text));
    if (!letter || (text[1] && strcasecmp(text + 1, "B") != 0 && strcasecmp(text + 1, "iB") != 0))
        return 0;
    return INT64_C(1) << (10 * (letter - letters + 1));
}

bool slurm_size_parse(const char *text, int64_t *bytes)
{
    int64_t whole;
    if (!text || !take_number(&text, &whole))
        return false;
    /* scontrol prints two decimals. */
    int64_t hundredths = 0;
    if (*text == '.') {
        const char *start = ++text;
        if (!take_number(&text, &hundredths) || text - start != 2)
            return false;
    }
    int64_t unit = unit_named(text, MEBIBYTE);
    int64_t exact = number_add(number_multiply(whole, unit), hundredths * unit / 100);
    *bytes = number_add(exact, MEBIBYTE - 1) / MEBIBYTE * MEBIBYTE;
    return unit > 0 && *bytes <= LIMIT_AMOUNT;
}

bool slurm_count_parse(const char *text, int64_t *count)
{
    if (!text || !take_number(&text, count))
        return false;
    int64_t unit = unit_named(text, 1);
    *count = number_multiply(*count, unit);
    return unit > 0 && *count <= LIMIT_AMOUNT;
}

struct strings slurm_split(const char *text, const char *separators, struct arena *arena)
{
    struct strings parts = {0};
    if (slurm_is_unset(text))
        return parts;
    size_t depth = 0;
    for (const char *start = text;; text++) {
        if (*text == '[' || *text == '(') {
            depth++;
        } else if (depth > 0 && (*text == ']' || *text == ')')) {
            depth--;
        } else if (!*text || (depth == 0 && strchr(separators, *text))) {
            if (text > start)
                *LIST_PUSH(arena, &parts) = arena_substring(arena, start, (size_t)(text - start));
            if (!*text)
                return parts;
            start = text + 1;
        }
    }
}

bool slurm_lists(const char *list, const char *word)
{
    while (list && *list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncasecmp(list, word, length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

/* Expands the first range, and then what follows it for each of its names. */
static bool expand_host(const char *text, int ranges, struct arena *arena, struct strings *names)
{
    struct error error;
    const char *close = strchr(text, ']');
    if (ranges > RANGES_MOST)
        return false;
    if (!close || !strchr(close, '['))
        return hostlist_parse(text, arena, names, &error) && names->count <= LIMIT_NODES;
    struct strings heads = {0};
    if (!hostlist_parse(arena_substring(arena, text, (size_t)(close + 1 - text)), arena, &heads,
                        &error))
        return false;
    LIST_EACH(head, &heads)
        if (strlen(*head) + strlen(close) > LIMIT_NAME_BYTES ||
            !expand_host(arena_format(arena, "%s%s", *head, close + 1), ranges + 1, arena, names))
            return false;
    return true;
}

bool slurm_hosts_parse(const char *text, struct arena *arena, struct strings *names)
{
    struct strings parts = slurm_split(text, ", ", arena);
    LIST_EACH(part, &parts)
        if (!expand_host(*part, 1, arena, names))
            return false;
    return true;
}
