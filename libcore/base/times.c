#include "base/times.h"

#include "base/decimal.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* Largest first. They are looked up from the end, which finds `ms` before `m`. */
static const struct unit {
    const char *name;
    int64_t milliseconds;
} units[] = {
    {"d", DAY * 1000}, {"h", HOUR * 1000}, {"m", MINUTE * 1000}, {"s", 1000}, {"ms", 1},
};

/* Takes exactly `digits` digits of at most `most`, or sets `*at` to NULL, where it stays. */
static inline int take_number(const char **at, int digits, int most)
{
    const char *text = *at;
    int value = 0;
    int taken = 0;
    for (; text && taken < digits && decimal_is_digit(text[taken]); taken++)
        value = value * 10 + (text[taken] - '0');
    *at = taken == digits && !decimal_is_digit(text[taken]) && value <= most ? text + taken : NULL;
    return *at ? value : 0;
}

static inline int take_one_of(const char **at, const char *choices)
{
    while (*at && *choices && *choices != **at)
        choices++;
    *at = *at && *choices ? *at + 1 : NULL;
    return *at ? *choices : 0;
}

static void skip_fraction(const char **at)
{
    int64_t dropped;
    if (*at && **at == '.')
        *at = decimal_read_integer(*at + 1, &dropped);
}

/* Seconds east of UTC. */
static int take_zone(const char **at)
{
    int sign = take_one_of(at, "Zz+-");
    if (sign != '+' && sign != '-')
        return 0;
    int offset = take_number(at, 2, 23) * HOUR;
    take_one_of(at, ":");
    offset += take_number(at, 2, 59) * MINUTE;
    return sign == '-' ? -offset : offset;
}

static int64_t days_before_year(int year)
{
    int past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400;
}

/* Days since the epoch. timegm() would read the time zone's file, and take February 30th. */
static int64_t take_date(const char **at)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int year = take_number(at, 4, 9999);
    take_one_of(at, "-");
    int month = take_number(at, 2, 12);
    take_one_of(at, "-");
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    int length = month ? before[month] - before[month - 1] + (leap && month == 2) : 0;
    int day = take_number(at, 2, length);
    if (month == 0 || day == 0) {
        *at = NULL;
        return 0;
    }
    return days_before_year(year) - days_before_year(1970) + before[month - 1] +
           (leap && month > 2) + day - 1;
}

static int64_t take_timestamp(const char **at)
{
    int64_t time = take_date(at) * DAY;
    take_one_of(at, "Tt ");
    time += take_number(at, 2, 23) * HOUR;
    take_one_of(at, ":");
    time += take_number(at, 2, 59) * MINUTE;
    take_one_of(at, ":");
    time += take_number(at, 2, 60);
    skip_fraction(at);
    return time - take_zone(at);
}

bool time_parse(const char *text, int64_t *time)
{
    struct decimal number;
    const char *at = decimal_read(text, &number);
    int64_t value;
    if (at && *at == '\0') {
        bool exact;
        value = decimal_scale(&number, 1, &exact);
        value -= !exact;
    } else {
        at = text;
        value = take_timestamp(&at);
    }
    if (!at || *at || value < 0 || value > LIMIT_SECONDS)
        return false;
    *time = value;
    return true;
}

static const struct unit *find_unit(const char *text)
{
    for (size_t i = COUNT_OF(units); i-- > 0;) {
        if (text_starts(text, units[i].name))
            return &units[i];
    }
    return NULL;
}

bool duration_parse(const char *text, int64_t *seconds)
{
    int64_t milliseconds = 0;
    const char *at = text;
    do {
        struct decimal number;
        bool first = at == text;
        at = decimal_read(at, &number);
        if (!at)
            return false;
        /* A bare number is seconds only on its own: 1h30 could mean either unit. */
        const struct unit *unit = find_unit(first && !*at ? "s" : at);
        if (!unit)
            return false;
        milliseconds = number_add(milliseconds, decimal_scale(&number, unit->milliseconds, NULL));
        at += *at ? strlen(unit->name) : 0;
    } while (*at);
    if (milliseconds > LIMIT_SECONDS * 1000)
        return false;
    *seconds = (milliseconds + 999) / 1000;
    return true;
}

void time_format(struct buffer *out, int64_t time)
{
    time_t seconds = (time_t)number_max(0, number_min(time, LIMIT_SECONDS));
    struct tm parts;
    char text[sizeof "2026-01-01T00:00:00Z"];
    gmtime_r(&seconds, &parts);
    buffer_append(out, text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts));
}

void duration_format(struct buffer *out, int64_t seconds)
{
    if (seconds <= 0)
        buffer_string(out, "0s");
    for (const struct unit *unit = units; seconds > 0; unit++) {
        int64_t size = unit->milliseconds / 1000;
        if (seconds < size)
            continue;
        buffer_integer(out, seconds / size);
        buffer_string(out, unit->name);
        seconds %= size;
    }
}
