/* The functions of strings. CEL counts in code points, so those that count take only ASCII. */
#include "cel/private.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#define NOT_ASCII cel_beyond("a string is not ASCII")
#define OUT_OF_RANGE cel_error("index out of range")

static const char *text_of(const struct cel_call *call, uint32_t number)
{
    return call->arguments[number].text;
}

static bool is_ascii(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

static struct cel_value piece(const struct cel_call *call, const char *first, size_t length)
{
    return cel_string(arena_substring(call->run->arena, first, length));
}

static struct cel_value concatenate(const struct cel_call *call)
{
    return cel_string(arena_format(call->run->arena, "%s%s", text_of(call, 0), text_of(call, 1)));
}

static struct cel_value length_of(const struct cel_call *call)
{
    int64_t points = 0;
    for (const char *byte = text_of(call, 0); *byte; byte++)
        points += (*byte & 0xc0) != 0x80;
    return cel_int(points);
}

static struct cel_value has_part(const struct cel_call *call)
{
    const char *text = text_of(call, 0);
    const char *part = text_of(call, 1);
    if (call->variant == '^')
        return cel_bool(text_starts(text, part));
    return cel_bool(call->variant == '$' ? text_ends(text, part) : strstr(text, part) != NULL);
}

static struct cel_value matches(const struct cel_call *call)
{
    return cel_matches(call->run, text_of(call, 0), text_of(call, 1));
}

/* The variant is the first letter of the case that changes. */
static struct cel_value change_case(const struct cel_call *call)
{
    char *text = arena_string(call->run->arena, text_of(call, 0));
    for (char *letter = text; *letter; letter++)
        if (*letter >= call->variant && *letter < call->variant + 26)
            *letter ^= 'a' ^ 'A';
    return cel_string(text);
}

static struct cel_value trim(const struct cel_call *call)
{
    const char *text = text_of(call, 0);
    if (!is_ascii(text))
        return NOT_ASCII;
    text += strspn(text, " \t\n\v\f\r");
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return piece(call, text, length);
}

/* With the variant, one character. */
static struct cel_value substring(const struct cel_call *call)
{
    const char *text = text_of(call, 0);
    int64_t length = (int64_t)strlen(text);
    int64_t first = call->arguments[1].number;
    int64_t end = call->count == 3 ? call->arguments[2].number : length;
    if (!is_ascii(text))
        return NOT_ASCII;
    if (first < 0 || first > end || end > length)
        return OUT_OF_RANGE;
    return piece(call, text + first, (size_t)(call->variant ? first < end : end - first));
}

/* With the variant, the last place. */
static struct cel_value index_of(const struct cel_call *call)
{
    const char *text = text_of(call, 0);
    const char *part = text_of(call, 1);
    size_t length = strlen(text);
    if (!is_ascii(text))
        return NOT_ASCII;
    if (!cel_spend(call->run, length * (1 + strlen(part) / 16)))
        return CEL_SPENT;
    for (size_t i = 0; i <= length; i++) {
        size_t place = call->variant ? length - i : i;
        if (text_starts(text + place, part))
            return cel_int((int64_t)place);
    }
    return cel_int(-1);
}

/* At most `most` pieces, unless that is negative. */
static struct cel_value pieces_of(const struct cel_call *call, int64_t most)
{
    const char *text = text_of(call, 0);
    const char *separator = text_of(call, 1);
    struct {
        LIST_OF(struct cel_value);
    } pieces = {0};
    if (!*separator)
        return cel_beyond("a separator is empty");
    while (text && pieces.count != most) {
        const char *end = pieces.count + 1 == most ? NULL : strstr(text, separator);
        if (!cel_spend(call->run, 1))
            return CEL_SPENT;
        *LIST_PUSH(call->run->arena, &pieces) =
            end ? piece(call, text, (size_t)(end - text)) : cel_string(text);
        text = end ? end + strlen(separator) : NULL;
    }
    return (struct cel_value){CEL_LIST, pieces.count, .items = pieces.items};
}

static struct cel_value split(const struct cel_call *call)
{
    return pieces_of(call, call->count == 3 ? call->arguments[2].number : -1);
}

static struct cel_value joined(struct cel_run *run, struct cel_value list, const char *separator)
{
    size_t size = 1;
    for (uint32_t i = 0; i < list.count; i++) {
        if (list.items[i].type != CEL_STRING)
            return cel_failed(list.items[i]) ? list.items[i] : CEL_MISMATCH;
        size_t more = strlen(list.items[i].text) + strlen(separator);
        if (!cel_spend(run, 1 + more / 16))
            return CEL_SPENT;
        size += more;
    }
    char *text = arena_alloc(run->arena, size, 1);
    char *end = text;
    for (uint32_t i = 0; i < list.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list.items[i].text);
    return cel_string(text);
}

static struct cel_value join(const struct cel_call *call)
{
    return joined(call->run, call->arguments[0], call->count == 2 ? text_of(call, 1) : "");
}

static struct cel_value replace(const struct cel_call *call)
{
    int64_t times = call->count == 4 ? call->arguments[3].number : -1;
    struct cel_value pieces = pieces_of(call, times < 0 ? -1 : number_add(times, 1));
    return cel_failed(pieces) ? pieces : joined(call->run, pieces, text_of(call, 2));
}

static struct cel_value to_integer(const struct cel_call *call)
{
    const char *text = text_of(call, 0);
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    bool sound = decimal_is_digit(text[*text == '-' || *text == '+']) && !*end && !errno;
    return sound ? cel_int(number) : cel_error("a string is no integer");
}

static struct cel_value to_double(const struct cel_call *call)
{
    const char *text = text_of(call, 0);
    char *end;
    errno = 0;
    double real = strtod(text, &end);
    bool plain = *text && !*end && !errno && !text[strspn(text, "0123456789+-.eE")];
    return plain ? cel_double(real) : cel_beyond("a string is no plain number");
}

static struct cel_value to_bool(const struct cel_call *call)
{
    static const char *const words[] = {"0",     "1",    "f",     "t",    "false", "true",
                                        "FALSE", "TRUE", "False", "True", "F",     "T"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_equal(words[i], text_of(call, 0)))
            return cel_bool(i % 2);
    return cel_error("a string is no boolean");
}

static struct cel_value to_string(const struct cel_call *call)
{
    struct cel_value value = call->arguments[0];
    if (value.type == CEL_DOUBLE)
        return cel_beyond("it spells a double");
    if (value.type == CEL_BOOL)
        return cel_string(value.number ? "true" : "false");
    return cel_string(arena_format(call->run->arena, "%" PRId64, value.number));
}

const struct cel_function cel_string_functions[] = {
    {"+", "ss", concatenate, 0},
    {"size", "s", length_of, 0},
    {".size", "s", length_of, 0},
    {".contains", "ss", has_part, 0},
    {".startsWith", "ss", has_part, '^'},
    {".endsWith", "ss", has_part, '$'},
    {"matches", "ss", matches, 0},
    {".matches", "ss", matches, 0},
    {".lowerAscii", "s", change_case, 'A'},
    {".upperAscii", "s", change_case, 'a'},
    {".trim", "s", trim, 0},
    {".charAt", "si", substring, true},
    {".substring", "si", substring, false},
    {".substring", "sii", substring, false},
    {".indexOf", "ss", index_of, false},
    {".lastIndexOf", "ss", index_of, true},
    {".split", "ss", split, 0},
    {".split", "ssi", split, 0},
    {".join", "l", join, 0},
    {".join", "ls", join, 0},
    {".replace", "sss", replace, 0},
    {".replace", "sssi", replace, 0},
    {"int", "s", to_integer, 0},
    {"double", "s", to_double, 0},
    {"bool", "s", to_bool, 0},
    {"string", "i", to_string, 0},
    {"string", "b", to_string, 0},
    {"string", "d", to_string, 0},
    {0},
};
