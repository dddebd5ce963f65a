/* --constraint. As in Slurm, & and | bind alike, from left to right.
 *
 * [a|b] wants one of its features on all the nodes, so each is a way of its own. A count, a*2, is
 * about some nodes and not about each, so it rules out none and is unchecked.
 */
#include "format/slurm/options.h"

enum { WAYS_MOST = 64, TERMS_MOST = 32 };

struct constraint_reading {
    struct job_options *job;
    struct selector *known;
    const char *at;
    uint32_t way;  /* which part of the brackets to take */
    uint32_t ways; /* how many they have */
    int depth;     /* of the filter so far, at most */
    bool counted;
    bool failed;
};

static struct filter read_expression(struct constraint_reading *reading, bool in_brackets);

static bool skip(struct constraint_reading *reading, char byte)
{
    bool found = *reading->at == byte;
    reading->at += found;
    return found;
}

static struct filter read_feature(struct constraint_reading *reading)
{
    struct arena *arena = reading->job->arena;
    size_t length = strcspn(reading->at, "&,|()[]* \t");
    struct filter filter = label_filter(arena_substring(arena, reading->at, length),
                                        RELATION_EXISTS, (struct strings){0});
    reading->failed |= length == 0;
    reading->at += length;
    if (reading->way == 0)
        *LIST_PUSH(arena, reading->known) = filter.requirement;
    return filter;
}

static struct filter read_term(struct constraint_reading *reading)
{
    struct filter filter = {0};
    char opening = *reading->at;
    if (skip(reading, '(') || skip(reading, '[')) {
        reading->failed |= ++reading->depth > TERMS_MOST;
        if (!reading->failed)
            filter = read_expression(reading, opening == '[');
        reading->failed |= !skip(reading, opening == '[' ? ']' : ')');
    } else {
        filter = read_feature(reading);
    }
    if (skip(reading, '*')) {
        size_t digits = strspn(reading->at, "0123456789");
        reading->failed |= digits == 0;
        reading->at += digits;
        reading->counted = true;
    }
    return filter;
}

static struct filter read_expression(struct constraint_reading *reading, bool in_brackets)
{
    struct arena *arena = reading->job->arena;
    struct filter whole = {.kind = FILTER_ALL};
    struct filter term = read_term(reading);
    *LIST_PUSH(arena, &whole.parts) = term;
    while (!reading->failed && *reading->at && strchr("&,|", *reading->at)) {
        enum filter_kind kind = *reading->at++ == '|' ? FILTER_ANY : FILTER_ALL;
        if (kind != whole.kind && whole.parts.count > 1) {
            whole = (struct filter){.parts = {arena_copy(arena, &whole, sizeof whole), 1, 1}};
            reading->failed |= ++reading->depth > TERMS_MOST;
        }
        whole.kind = kind;
        term = read_term(reading);
        *LIST_PUSH(arena, &whole.parts) = term;
    }
    if (!in_brackets || whole.kind != FILTER_ANY)
        return whole.parts.count == 1 ? whole.parts.items[0] : whole;
    /* Slurm allows one pair of brackets. */
    reading->failed |= reading->ways > 0 || whole.parts.count > WAYS_MOST;
    reading->ways = whole.parts.count;
    return whole.parts.items[reading->way % whole.parts.count];
}

struct rule_sets constraint_read(struct job_options *job, struct selector *known)
{
    const char *text = job->values[JOB_CONSTRAINT];
    struct rule_sets sets = {0};
    for (uint32_t way = 0, ways = 1; way < ways; way++) {
        struct node_rules *rules = LIST_PUSH(job->arena, &sets);
        if (!text || !*text)
            break;
        struct constraint_reading reading = {job, known, text, .way = way};
        struct filter filter = read_expression(&reading, false);
        if (reading.failed || *reading.at) {
            options_fail(job, JOB_CONSTRAINT, "%.60s is not an expression of features", text);
        } else if (reading.counted) {
            options_leave_unchecked(job, JOB_CONSTRAINT);
        } else {
            rules_add(rules, job->arena, REASON_CONSTRAINT, text, filter);
            ways = reading.ways;
        }
    }
    return sets;
}
