/* Numbers and strings as an expression spells them. */
#include "cel/private.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

struct cel_value cel_read_number(const char **at, bool negative)
{
    const char *start = *at;
    const char *after = start + strspn(start, "0123456789");
    bool is_real = (*after == '.' && decimal_is_digit(after[1])) || *after == 'e' || *after == 'E';
    char *end;
    struct cel_value value;
    errno = 0;
    if (is_real) {
        double real = strtod(start, &end);
        value = cel_double(negative ? -real : real);
    } else {
        uint64_t size = strtoull(start, &end, text_starts(start, "0x") ? 16 : 10);
        if (size > (uint64_t)INT64_MAX + negative)
            errno = ERANGE;
        value = cel_int((int64_t)(negative ? -size : size));
    }
    *at = end;
    if (errno)
        return cel_beyond("a number is out of range");
    return isalnum((unsigned char)*end) ? cel_beyond("an unsigned or malformed number") : value;
}

/* The ASCII character that follows a backslash, or 0 for any other. */
static char read_escape(const char **at)
{
    static const char letters[] = "abfnrtv\\?\"'`";
    static const char meanings[] = "\a\b\f\n\r\t\v\\?\"'`";
    char letter = **at;
    if (!letter)
        return 0;
    const char *plain = strchr(letters, letter);
    if (plain) {
        ++*at;
        return meanings[plain - letters];
    }
    bool octal = decimal_is_digit(letter);
    size_t length = octal ? 3 : 0;
    if (letter == 'x' || letter == 'X')
        length = 2;
    else if (letter == 'u' || letter == 'U')
        length = letter == 'u' ? 4 : 8;
    const char *first = *at + !octal;
    if (strspn(first, octal ? "01234567" : "0123456789abcdefABCDEF") < length)
        return 0;
    char digits[9] = "";
    memcpy(digits, first, length);
    unsigned long code = strtoul(digits, NULL, octal ? 8 : 16);
    *at = first + length;
    return (char)(code < 0x80 ? code : 0);
}

struct cel_value cel_read_string(const char **at, struct arena *arena)
{
    bool raw = **at == 'r' || **at == 'R';
    const char *open = *at + raw;
    size_t quotes = open[1] == *open && open[2] == *open ? 3 : 1;
    const char *next = open + quotes;
    struct buffer text = {0};
    bool sound = true;
    while (sound && strncmp(next, open, quotes) != 0) {
        char letter = *next;
        sound = letter && (quotes == 3 || (letter != '\n' && letter != '\r'));
        next += sound;
        if (letter == '\\' && !raw) {
            letter = read_escape(&next);
            sound = letter != 0;
        }
        buffer_byte(&text, letter);
    }
    *at = sound ? next + quotes : next;
    struct cel_value value = sound ? cel_string(arena_string(arena, buffer_text(&text)))
                                   : cel_beyond("a string has no end, or an unusual escape");
    buffer_free(&text);
    return value;
}
