/* What the readers of all formats share: loops over JSON, and the model's filters and rules. */
#ifndef FORMAT_VALUES_H
#define FORMAT_VALUES_H

#include "input/input.h"
#include "model/model.h"

#include <stdlib.h>

/* Visits the values of an array, which may be NULL. */
#define VALUE_EACH(value, array)                                                                   \
    for (const json_t *value##_array = (array), *value; value##_array; value##_array = NULL)       \
        for (size_t value##_index = 0; (value = json_array_get(value##_array, value##_index));     \
             value##_index++)

static inline void rules_add(struct node_rules *rules, struct arena *arena, enum reason_code code,
                             const char *key, struct filter filter)
{
    *LIST_PUSH(arena, rules) = (struct node_rule){reason_name(code), key, filter};
}

#endif
