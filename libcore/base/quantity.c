#include "base/quantity.h"

#include "base/buffer.h"
#include "base/decimal.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

static const struct suffix {
    char text[3];
    int tens;
    int twos;
} suffixes[] = {
    {"", 0, 0},    {"m", -3, 0},  {"Mi", 0, 20}, {"Gi", 0, 30}, {"Ki", 0, 10}, {"Ti", 0, 40},
    {"Pi", 0, 50}, {"Ei", 0, 60}, {"k", 3, 0},   {"M", 6, 0},   {"G", 9, 0},   {"T", 12, 0},
    {"P", 15, 0},  {"E", 18, 0},  {"u", -6, 0},  {"n", -9, 0},
};

static const struct suffix *find_suffix(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (text_equal(text, suffixes[i].text))
            return &suffixes[i];
    }
    return NULL;
}

static bool has_exponent(const char *number, const char *end)
{
    while (number < end && *number != 'e' && *number != 'E')
        number++;
    return number < end;
}

bool quantity_read(const char *text, bool thousandths, int64_t *value)
{
    bool negative = *text == '-';
    struct decimal number;
    const char *rest = decimal_read(text + (negative || *text == '+'), &number);
    const struct suffix *suffix = rest ? find_suffix(rest) : NULL;
    /* An exponent stands in the place of a suffix. */
    if (!suffix || (*rest && has_exponent(text, rest)))
        return false;
    number.exponent += suffix->tens + (thousandths ? 3 : 0);
    int64_t scaled = decimal_scale(&number, INT64_C(1) << suffix->twos, NULL);
    *value = negative ? -scaled : scaled;
    return true;
}

bool quantity_parse(const char *text, bool thousandths, int64_t *value)
{
    int64_t any;
    if (!quantity_read(text, thousandths, &any) || any < 0 || any > LIMIT_AMOUNT)
        return false;
    *value = any;
    return true;
}

void bytes_spell(struct buffer *out, double size)
{
    static const char *const units[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi"};
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1024;
    buffer_format(out, "%.4g%s", size, units[unit]);
}
