/* Names, lists and amounts, as every native format writes them. */
#include "format/native/native.h"

const char *native_name(struct fields *fields, const struct tree *parent, const char *key)
{
    const char *name = field_string(fields, parent, key);
    if (name && name[0] == '\0')
        field_fail(fields, parent, key, "expected a name, not an empty string");
    else if (name && strlen(name) > LIMIT_NAME_BYTES)
        field_fail(fields, parent, key, "over the limit of %d bytes in a name", LIMIT_NAME_BYTES);
    return name;
}

struct strings native_strings(struct fields *fields, const struct tree *parent, const char *key)
{
    const struct tree *value = field_value(parent, key);
    if (tree_is_array(value))
        return field_strings(fields, parent, key);
    struct strings texts = {0};
    const char *text = value ? field_string(fields, parent, key) : NULL;
    if (text)
        *LIST_PUSH(fields->arena, &texts) = text;
    return texts;
}

struct amounts native_amounts(struct fields *fields, const struct tree *role)
{
    struct amounts amounts = {0};
    const struct tree *resources = field_object(fields, role, "resources");
    if (tree_keys(resources) > LIMIT_RESOURCES) {
        field_fail(fields, role, "resources", "over the limit of %d resources", LIMIT_RESOURCES);
        return amounts;
    }
    KEY_EACH(key, resources) {
        bool cores = text_equal(key, RESOURCE_CPU) || text_equal(key, "core");
        int64_t amount = field_quantity(fields, resources, key, cores);
        if (key[0] == '\0' || strlen(key) > LIMIT_NAME_BYTES)
            field_fail(fields, role, "resources", "a resource's name has 1 to %d bytes",
                       LIMIT_NAME_BYTES);
        if (amount == 0)
            continue;
        const char *name = cores ? RESOURCE_CPU : arena_string(fields->arena, key);
        int64_t *slot = amounts_slot(&amounts, fields->arena, name);
        if (*slot)
            field_fail(fields, resources, key, "core is another name for cpu: give one of them");
        *slot = amount;
    }
    return amounts;
}

const struct tree *native_element(struct fields *fields, const struct tree *parent, const char *key,
                                  size_t index)
{
    const struct tree *element = tree_item(tree_get(parent, key), index);
    if (tree_is_object(element))
        return element;
    field_fail(fields, parent, key, "expected an object at index %zu", index);
    return NULL;
}
