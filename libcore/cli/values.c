/* The kinds of value that a flag may take. */
#include "cli/console.h"
#include "cli/flags.h"
#include "ledger/ledger.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

const char *words_next(const char **words, size_t *length)
{
    if (!*words)
        return NULL;
    const char *word = *words + strspn(*words, " ");
    *length = strcspn(word, " ");
    *words = word + *length;
    return *length ? word : NULL;
}

int words_find(const char *words, const char *word)
{
    size_t length;
    const char *next;
    for (int place = 0; (next = words_next(&words, &length)); place++)
        if (strncmp(next, word, length) == 0 && word[length] == '\0')
            return place;
    return -1;
}

static bool parse_file(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    *(const char **)target = text;
    return text[0] != '\0';
}

static bool parse_text(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    *(const char **)target = text;
    return console_is_utf8(text);
}

static bool parse_name(const char *text, void *target, struct arena *arena)
{
    return text[0] != '\0' && strlen(text) <= LIMIT_NAME_BYTES && parse_text(text, target, arena);
}

static bool parse_files(const char *text, void *target, struct arena *arena)
{
    struct strings *files = target;
    return parse_file(text, (void *)LIST_PUSH(arena, files), arena);
}

static bool parse_names(const char *text, void *target, struct arena *arena)
{
    struct strings *names = target;
    return parse_name(text, (void *)LIST_PUSH(arena, names), arena);
}

/* Their syntax is checked where they are expanded. */
static bool parse_hostlists(const char *text, void *target, struct arena *arena)
{
    return console_is_utf8(text) && parse_files(text, target, arena);
}

static bool parse_classes(const char *text, void *target, struct arena *arena)
{
    return console_is_utf8(text) && assume_parse(text, target, arena);
}

static bool parse_integer(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    char *end;
    errno = 0;
    *(int64_t *)target = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0' && !isspace((unsigned char)text[0]);
}

static bool parse_count(const char *text, void *target, struct arena *arena)
{
    return parse_integer(text, target, arena) && *(int64_t *)target >= 0;
}

static bool parse_ids(const char *text, void *target, struct arena *arena)
{
    struct ids *ids = target;
    int64_t id;
    if (!parse_count(text, &id, arena))
        return false;
    *LIST_PUSH(arena, ids) = (uint64_t)id;
    return true;
}

static bool parse_duration(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    return duration_parse(text, target);
}

static bool parse_time(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    return time_parse(text, target);
}

static bool parse_match_policy(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    return match_policy_parse(text, target);
}

/* Each gives the usual name of a policy, or NULL. */
static const char *match_policy_named(const char *text)
{
    enum match_policy policy;
    return match_policy_parse(text, &policy) ? match_policy_name(policy) : NULL;
}

static const char *queue_policy_named(const char *text)
{
    enum queue_policy policy;
    return queue_policy_parse(text, &policy) ? queue_policy_name(policy) : NULL;
}

static bool parse_policies(const char *text, const char *(*named)(const char *text),
                           struct strings *names, struct arena *arena)
{
    *names = (struct strings){0};
    for (;; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        const char *name = named(arena_substring(arena, text, length));
        if (!name)
            return false;
        strings_add_once(names, arena, name);
        text += length;
        if (!*text)
            return true;
    }
}

static bool parse_match_policies(const char *text, void *target, struct arena *arena)
{
    return parse_policies(text, match_policy_named, target, arena);
}

static bool parse_queue_policies(const char *text, void *target, struct arena *arena)
{
    return parse_policies(text, queue_policy_named, target, arena);
}

static bool parse_outcome(const char *text, void *target, struct arena *arena)
{
    (void)arena;
    for (enum outcome outcome = OUTCOME_COMPLETED; outcome < OUTCOME_COUNT; outcome++) {
        if (strcmp(text, outcome_name(outcome)) == 0) {
            *(enum outcome *)target = outcome;
            return true;
        }
    }
    return false;
}

#define A_NAME "a name of 1 to 400 bytes of UTF-8"
_Static_assert(LIMIT_NAME_BYTES == 400, "A_NAME states the limit");

const struct value_type VALUE_SWITCH = {0};
const struct value_type VALUE_TEXT = {parse_text, .expected = "text in UTF-8"};
const struct value_type VALUE_FILE = {parse_file, "a file name", .offer = OFFER_FILES};
const struct value_type VALUE_NAME = {parse_name, .expected = A_NAME};
const struct value_type VALUE_GROUP = {parse_name, A_NAME, .offer = OFFER_GROUPS};
const struct value_type VALUE_QUEUE = {parse_name, A_NAME, .offer = OFFER_QUEUES};
const struct value_type VALUE_USER = {parse_name, A_NAME, .offer = OFFER_USERS};
const struct value_type VALUE_NAMES = {parse_names, A_NAME, .repeats = true};
const struct value_type VALUE_FILES = {parse_files, "a file name", NULL, OFFER_FILES, true};
const struct value_type VALUE_GROUPS = {parse_names, A_NAME, NULL, OFFER_GROUPS, true};
const struct value_type VALUE_HOSTLISTS = {parse_hostlists, "a hostlist, such as n[1-4]", NULL,
                                           OFFER_NODES, true};
const struct value_type VALUE_CLASSES = {
    parse_classes, "classes apart by commas, such as volume,kind, or all", .repeats = true};
const struct value_type VALUE_INTEGER = {parse_integer, .expected = "an integer"};
const struct value_type VALUE_COUNT = {parse_count, .expected = "a whole number"};
const struct value_type VALUE_IDS = {parse_ids, "a whole number", .repeats = true};
const struct value_type VALUE_DURATION = {parse_duration,
                                          .expected = "a duration, such as 90, 90s, 1h30m or 2d"};
const struct value_type VALUE_TIME = {
    parse_time, .expected = "epoch seconds, or a time such as 2026-01-01T00:00:00Z"};
#define MATCH_POLICIES "lonode hinode lonodex hinodex pack spread"
const struct value_type VALUE_MATCH_POLICY = {parse_match_policy, .choices = MATCH_POLICIES};
const struct value_type VALUE_MATCH_POLICIES = {parse_match_policies, .choices = MATCH_POLICIES};
const struct value_type VALUE_QUEUE_POLICIES = {parse_queue_policies,
                                                .choices = "fcfs easy conservative"};
const struct value_type VALUE_OUTCOME = {parse_outcome, .choices = "completed failed cancelled"};
