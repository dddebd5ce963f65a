/* What every Kubernetes object has: a kind, metadata, and fields at dotted paths. */
#include "format/kube/object.h"

const char *given_text(struct fields *fields, const struct tree *parent, const char *key)
{
    const char *text = parent ? field_text(fields, parent, key) : NULL;
    return text && *text ? text : NULL;
}

const char *given_string(struct fields *fields, const struct tree *parent, const char *key)
{
    return arena_string(fields->arena, given_text(fields, parent, key));
}

const struct tree *element_at(struct fields *fields, const struct tree *array, size_t index)
{
    const struct tree *element = tree_item(array, index);
    if (tree_is_object(element) && !fields->failed)
        return element;
    field_fail(fields, array, NULL, "expected a list of objects");
    return NULL;
}

static const char *given_name(struct fields *fields, const struct tree *metadata, const char *key)
{
    const char *name = metadata ? field_name(fields, metadata, key) : NULL;
    return name && *name ? name : NULL;
}

struct object object_read(struct fields *fields, const struct tree *json, const char *namespace)
{
    const struct tree *metadata = field_object(fields, json, "metadata");
    return (struct object){
        .json = json,
        .metadata = metadata,
        .labels = field_object(fields, metadata, "labels"),
        .annotations = field_object(fields, metadata, "annotations"),
        .spec = field_object(fields, json, "spec"),
        .status = field_object(fields, json, "status"),
        .namespace = text_or(given_name(fields, metadata, "namespace"), namespace),
        .name = given_name(fields, metadata, "name"),
        .uid = given_string(fields, metadata, "uid"),
    };
}

const char *object_label(struct fields *fields, const struct object *object, const char *key)
{
    return key ? given_string(fields, object->labels, key) : NULL;
}

const char *object_annotation(struct fields *fields, const struct object *object, const char *key)
{
    return key ? given_string(fields, object->annotations, key) : NULL;
}

const struct tree *object_condition(struct fields *fields, const struct object *object,
                                    const char *type)
{
    ELEMENT_EACH(condition, fields, object->status, "conditions") {
        if (!text_equal(field_text(fields, condition, "type"), type))
            continue;
        const char *status = field_text(fields, condition, "status");
        if (text_equal(status, "True") || text_equal(status, "true"))
            return condition;
    }
    return NULL;
}

/* An item lacks a kind where its list was cut short of the `kind` that follows the items. */
const char *document_kind(const struct document *document)
{
    if (document->kind || document->part != DOCUMENT_ITEM)
        return document->kind;
    const struct tree *status = tree_get(document->value, "status");
    if (tree_get(tree_get(document->value, "spec"), "containers"))
        return "Pod";
    if (tree_get(status, "allocatable") || tree_get(status, "nodeInfo"))
        return "Node";
    return NULL;
}

bool document_check_status(const struct document *document, struct error *error)
{
    const struct tree *json = document->value;
    if (!text_equal(document->kind, "Status") || is_custom(document->api_version) ||
        text_equal(tree_string(tree_get(json, "status")), "Success"))
        return true;
    return fail_input(error, "%s:%ld: the API server answered with a Status error, %lld %s: %s",
                      document->file, document->line,
                      (long long)tree_integer(tree_get(json, "code")),
                      text_or(tree_string(tree_get(json, "reason")), "Failure"),
                      text_or(tree_string(tree_get(json, "message")), "no message"));
}

bool document_is_cut_short(const struct document *document)
{
    const struct tree *name = tree_get(tree_get(document->value, "metadata"), "name");
    return document->part == DOCUMENT_ENVELOPE && document->yaml && !name &&
           !text_ends(document->kind, "List");
}

bool in_group(const char *api_version, const char *group)
{
    if (!api_version)
        return true;
    size_t length = strlen(group);
    if (length == 0)
        return !strchr(api_version, '/');
    return strncmp(api_version, group, length) == 0 && api_version[length] == '/';
}

struct field_spot spot_at(struct fields *fields, const struct tree *root, const char *path)
{
    if (!path)
        return (struct field_spot){NULL, ""};
    for (const char *dot; root && (dot = strchr(path, '.')); path = dot + 1) {
        const struct tree *below = tree_getn(root, path, (size_t)(dot - path));
        if (below && !tree_is_object(below))
            below = field_object(fields, root,
                                 arena_substring(fields->arena, path, (size_t)(dot - path)));
        root = below;
    }
    return (struct field_spot){root, path};
}

const struct tree *object_at(struct fields *fields, const struct tree *root, const char *path)
{
    struct field_spot spot = spot_at(fields, root, path);
    return field_object(fields, spot.parent, spot.key);
}

const char *text_at(struct fields *fields, const struct tree *root, const char *path)
{
    struct field_spot spot = spot_at(fields, root, path);
    return given_string(fields, spot.parent, spot.key);
}

uint32_t count_at(struct fields *fields, const struct tree *root, const char *path,
                  uint32_t otherwise)
{
    struct field_spot spot = spot_at(fields, root, path);
    return (uint32_t)field_integer(fields, spot.parent, spot.key, 0, INT32_MAX, otherwise);
}

struct labels labels_read(struct fields *fields, const struct tree *map)
{
    struct labels labels = {0};
    bool sorted = true;
    KEY_EACH(key, map) {
        if (fields->document->mended && strstr(key, MENDED_NUL))
            field_fail(fields, map, NULL, "%s", fields->document->mended);
        sorted =
            sorted && (labels.count == 0 || strcmp(labels.items[labels.count - 1].key, key) < 0);
        *LIST_PUSH(fields->arena, &labels) = (struct label){
            arena_string(fields->arena, key), text_or(field_name(fields, map, key), "")};
    }
    /* A label begins with its key. */
    if (!sorted)
        qsort(labels.items, labels.count, sizeof *labels.items, text_order);
    return labels;
}

bool within_limit(struct fields *fields, const struct tree *parent, const char *key, int most)
{
    const struct tree *value = field_value(parent, key);
    return tree_length(value) + tree_keys(value) <= (size_t)most ||
           field_odd(fields, ODD_UNREADABLE, parent, key, "over the limit of %d entries", most);
}

const char *name_fitted(struct fields *fields, struct field_spot spot, const char *namespace,
                        const char *name)
{
    enum { HASH_BYTES = sizeof "~0123456789abcdef" - 1 };
    if (!name || !fields->document->oddity)
        return name;
    int64_t room = LIMIT_NAME_BYTES - (namespace ? (int64_t)strlen(namespace) + 1 : 0);
    if ((int64_t)strlen(name) <= room || room < HASH_BYTES)
        return name;
    field_odd(fields, ODD_HARMLESS, spot.parent, spot.key, "over the limit of %d bytes in a name",
              LIMIT_NAME_BYTES);
    int kept = (int)room - HASH_BYTES;
    /* Not inside a character. */
    while (kept > 0 && (name[kept] & 0xc0) == 0x80)
        kept--;
    return arena_format(fields->arena, "%.*s~%016llx", kept, name,
                        (unsigned long long)hash_string(name, 0));
}

bool is_custom(const char *api_version)
{
    return api_version && strchr(api_version, '.') &&
           (!strstr(api_version, ".k8s.io/") || strstr(api_version, ".sigs.k8s.io/"));
}

const char *qualified(struct arena *arena, const char *namespace, const char *name)
{
    char *text = arena_alloc(arena, strlen(namespace) + strlen(name) + 2, 1);
    char *end = stpcpy(text, namespace);
    *end = '/';
    stpcpy(end + 1, name);
    return text;
}

bool is_one_of(const char *text, const char *const *table)
{
    for (; text && table && *table; table++)
        if (strcmp(text, *table) == 0)
            return true;
    return false;
}
