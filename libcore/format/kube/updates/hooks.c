/* Helm's hooks: objects of a chart that are made at a moment of their own. */
#include "format/kube/updates/updates.h"

#include <strings.h>

#define BLANKS " \t\n"

static const struct hook_event {
    const char *name;
    bool before;
    bool after;
} events[] = {
    {"pre-install", .before = true},
    {"pre-upgrade", .before = true},
    {"post-install", .after = true},
    {"post-upgrade", .after = true},
    {.name = "pre-delete"},
    {.name = "post-delete"},
    {.name = "pre-rollback"},
    {.name = "post-rollback"},
    {.name = "test"},
    {.name = "test-success"},
    {.name = "test-failure"},
};

static const struct hook_event *event_named(const char *name, size_t length)
{
    for (const struct hook_event *event = events; event < events + COUNT_OF(events); event++)
        if (strlen(event->name) == length && strncasecmp(event->name, name, length) == 0)
            return event;
    return NULL;
}

/* Helm takes a weight that is no number for 0. */
static int32_t weight_of(const struct tree *value)
{
    int64_t weight = tree_integer(value);
    if (tree_is_string(value)) {
        char *end;
        weight = strtoll(tree_string(value), &end, 10);
        weight = *end ? 0 : weight;
    }
    return (int32_t)number_max(number_min(weight, INT32_MAX), INT32_MIN);
}

bool hook_read(const struct tree *object, struct hook *hook)
{
    const struct tree *annotations = tree_at(object, "metadata.annotations");
    const char *text = tree_string(field_value(annotations, "helm.sh/hook"));
    struct hook found = {0};
    bool named = false;
    while (text && *(text += strspn(text, "," BLANKS))) {
        size_t length = strcspn(text, "," BLANKS);
        const struct hook_event *event = event_named(text, length);
        /* An event that is not known may be one of an install, so the object counts throughout. */
        if (!event)
            return true;
        named = true;
        found.before |= event->before;
        found.after |= event->after;
        found.first |= text_equal(event->name, "pre-install");
        text += length;
    }
    if (!found.before && !found.after)
        return !named;
    found.weight = weight_of(field_value(annotations, "helm.sh/hook-weight"));
    *hook = found;
    return true;
}
