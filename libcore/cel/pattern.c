/* RE2 patterns against short ASCII texts. The C library's have another syntax and no bound on time.
 *
 * A set of places in the text is one number. Each part of the pattern turns the places where it may
 * begin into those where it may end, so nothing backtracks: in "abab", `ab` turns {0,1,2,3,4} into
 * {2,4}. A repeated part is read again for each round, until the set stops growing.
 */
#include "cel/private.h"

#include <ctype.h>

/* Also a set of ASCII characters. */
typedef unsigned __int128 set128 __attribute__((aligned(8))); /* as an arena aligns */

enum { MOST_LETTERS = 127, MOST_GROUPS = 32, MOST_ROUNDS = 1000 };

struct pattern_reading {
    struct cel_run *run;
    const char *text;
    uint32_t length;
    const char *at;
    uint32_t depth;
    bool any_case;
    bool beyond;
};

static set128 alternatives(struct pattern_reading *reading, set128 places);

static set128 give_up(struct pattern_reading *reading)
{
    reading->beyond = true;
    reading->at = "";
    return 0;
}

static bool take(struct pattern_reading *reading, const char *token)
{
    if (*reading->at != *token || !text_starts(reading->at, token))
        return false;
    reading->at += strlen(token);
    return true;
}

static set128 only(uint32_t member)
{
    return (set128)1 << member;
}

static set128 span(uint32_t first, uint32_t last)
{
    return (only(last) - only(first)) | only(last);
}

static set128 word_letters(void)
{
    return span('0', '9') | span('a', 'z') | span('A', 'Z') | only('_');
}

static set128 folded(const struct pattern_reading *reading, set128 letters)
{
    if (!reading->any_case)
        return letters;
    return letters | (letters & span('a', 'z')) >> 32 | (letters & span('A', 'Z')) << 32;
}

/* The characters that one character or one escape stands for. */
static set128 letters_of(struct pattern_reading *reading)
{
    bool escaped = take(reading, "\\");
    unsigned char letter = (unsigned char)*reading->at;
    if (!letter || letter > MOST_LETTERS)
        return give_up(reading);
    reading->at++;
    if (!escaped || !isalnum(letter))
        return only(letter);
    set128 letters;
    switch (tolower(letter)) {
    case 'd':
        letters = span('0', '9');
        break;
    case 'w':
        letters = word_letters();
        break;
    case 's':
        letters = only(' ') | span('\t', '\n') | span('\f', '\r');
        break;
    default:
        return letter == 't' || letter == 'n' ? only(letter == 't' ? '\t' : '\n')
                                              : give_up(reading);
    }
    return isupper(letter) ? ~letters : letters;
}

static bool is_single(set128 letters)
{
    return letters && !(letters & (letters - 1));
}

static set128 bracket(struct pattern_reading *reading)
{
    bool negated = take(reading, "^");
    set128 letters = 0;
    do {
        if (take(reading, "[:"))
            return give_up(reading);
        set128 first = letters_of(reading);
        if (!text_starts(reading->at, "-]") && take(reading, "-")) {
            set128 last = letters_of(reading);
            if (!is_single(first) || !is_single(last) || last < first)
                return give_up(reading);
            first = (last - first) | last;
        }
        letters |= first;
    } while (!reading->beyond && !take(reading, "]"));
    letters = folded(reading, letters);
    return negated ? ~letters : letters;
}

static set128 advance(const struct pattern_reading *reading, set128 places, set128 letters)
{
    set128 ends = 0;
    for (uint32_t i = 0; i < reading->length && places >> i; i++)
        if (places >> i & letters >> (unsigned char)reading->text[i] & 1)
            ends |= only(i + 1);
    return ends;
}

static set128 boundaries(const struct pattern_reading *reading)
{
    set128 after_word = advance(reading, ~(set128)0, word_letters());
    return after_word ^ after_word >> 1;
}

static set128 group(struct pattern_reading *reading, set128 places)
{
    bool any_case = reading->any_case;
    if (reading->depth == MOST_GROUPS)
        return give_up(reading);
    if (take(reading, "?i:"))
        reading->any_case = true;
    else
        take(reading, "?:");
    reading->depth++;
    places = alternatives(reading, places);
    reading->depth--;
    reading->any_case = any_case;
    return take(reading, ")") ? places : give_up(reading);
}

static set128 atom(struct pattern_reading *reading, set128 places)
{
    const char *first = reading->at;
    if (!cel_spend(reading->run, 1) || strchr("*+?{", *first))
        return give_up(reading);
    if (take(reading, "("))
        return group(reading, places);
    if (take(reading, "^") || take(reading, "\\A"))
        return places & 1;
    if (take(reading, "$") || take(reading, "\\z"))
        return places & only(reading->length);
    if (take(reading, "\\b"))
        return places & boundaries(reading);
    if (take(reading, "."))
        return advance(reading, places, ~only('\n'));
    set128 letters = take(reading, "[") ? bracket(reading) : folded(reading, letters_of(reading));
    if (!reading->beyond && !cel_spend(reading->run, (size_t)(reading->at - first) / 16))
        return give_up(reading);
    return advance(reading, places, letters);
}

struct rounds {
    int64_t least;
    int64_t most;
};

static struct rounds counted_rounds(struct pattern_reading *reading)
{
    struct rounds rounds = {0};
    const char *at = decimal_read_integer(reading->at, &rounds.least);
    rounds.most = rounds.least;
    if (text_starts(at, ",}")) {
        rounds.most = MOST_ROUNDS;
        at++;
    } else if (text_starts(at, ",")) {
        at = decimal_read_integer(at + 1, &rounds.most);
    }
    if (text_starts(at, "}") && rounds.least <= rounds.most && rounds.most <= MOST_ROUNDS)
        reading->at = at + 1;
    else
        give_up(reading);
    return rounds;
}

static set128 repetition(struct pattern_reading *reading, set128 places)
{
    const char *first = reading->at;
    set128 reached = atom(reading, places);
    struct rounds rounds = {0, MOST_ROUNDS};
    if (take(reading, "+"))
        rounds.least = 1;
    else if (take(reading, "?"))
        rounds.most = 1;
    else if (take(reading, "{"))
        rounds = counted_rounds(reading);
    else if (!take(reading, "*"))
        return reached;
    /* Whether it is lazy changes where it matches, and not whether. */
    take(reading, "?");
    const char *after = reading->at;
    set128 ends = rounds.least == 0 ? places : 0;
    for (int64_t round = 1; round <= rounds.most && !reading->beyond && (reached & ~ends);
         round++) {
        if (round >= rounds.least)
            ends |= reached;
        reading->at = first;
        reached = atom(reading, reached);
    }
    reading->at = reading->beyond ? "" : after;
    return ends;
}

static set128 alternatives(struct pattern_reading *reading, set128 places)
{
    set128 ends = 0;
    do {
        set128 reached = places;
        while (*reading->at && !strchr("|)", *reading->at)) {
            if (take(reading, "(?i)"))
                reading->any_case = true;
            else
                reached = repetition(reading, reached);
        }
        ends |= reached;
    } while (cel_spend(reading->run, 1) && take(reading, "|"));
    return ends;
}

struct cel_value cel_matches(struct cel_run *run, const char *text, const char *pattern)
{
    struct pattern_reading reading = {run, text, .at = pattern};
    for (; text[reading.length]; reading.length++)
        if (reading.length == MOST_LETTERS || text[reading.length] & 0x80)
            return cel_beyond("a pattern meets a string that is long or not ASCII");
    set128 ends = alternatives(&reading, span(0, reading.length));
    return reading.beyond || *reading.at ? cel_beyond("a pattern is malformed or unusual")
                                         : cel_bool(ends != 0);
}
