#include "model/labels.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

/* The index of the first label whose key is not below `key`. */
static uint32_t position(const struct labels *labels, const char *key)
{
    uint32_t low = 0;
    uint32_t high = labels->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(labels->items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void labels_set(struct labels *labels, struct arena *arena, const char *key, const char *value)
{
    uint32_t at = position(labels, key);
    if (at == labels->count || !text_equal(labels->items[at].key, key)) {
        (void)LIST_PUSH(arena, labels);
        struct label *slot = &labels->items[at];
        memmove(slot + 1, slot, (labels->count - 1 - at) * sizeof *slot);
    }
    labels->items[at] = (struct label){key, value};
}

const char *labels_get(const struct labels *labels, const char *key)
{
    uint32_t at = position(labels, key);
    if (at == labels->count || !text_equal(labels->items[at].key, key))
        return NULL;
    return labels->items[at].value;
}

static bool as_integer(const char *text, long long *number)
{
    if (!text || isspace((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0';
}

static bool listed(const struct strings *values, const char *value)
{
    LIST_EACH(candidate, values)
        if (text_equal(*candidate, value))
            return true;
    return false;
}

bool requirement_holds(const struct requirement *requirement, const char *value)
{
    switch (requirement->relation) {
    case RELATION_IN:
        return listed(&requirement->values, value);
    case RELATION_NOT_IN:
        return !listed(&requirement->values, value);
    case RELATION_EXISTS:
        return value != NULL;
    case RELATION_ABSENT:
        return value == NULL;
    case RELATION_GREATER:
    case RELATION_LESS:
        break;
    }
    long long number;
    long long bound;
    if (requirement->values.count != 1 || !as_integer(value, &number) ||
        !as_integer(requirement->values.items[0], &bound))
        return false;
    return requirement->relation == RELATION_GREATER ? number > bound : number < bound;
}

bool selector_matches(const struct selector *selector, const struct labels *labels,
                      const char *name)
{
    LIST_EACH(requirement, selector) {
        bool by_name = text_equal(requirement->key, LABEL_NAME);
        if (!requirement_holds(requirement, by_name ? name : labels_get(labels, requirement->key)))
            return false;
    }
    return true;
}
