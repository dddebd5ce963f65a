/* One object, cut down to what a table names and what the readers have asked for. */
#include "format/kube/slim/slim.h"

#include <inttypes.h>

/* What the tables say of one value. */
struct cover {
    bool named;  /* by `table` */
    bool whole;  /* with all that is below it */
    bool scalar; /* named by `scalars` */
    const struct keep *table;
    const struct keep *scalars;
};

/* These mean the same when they are empty and when they are absent. */
static const char *const needless_if_empty[] = {"annotations", "conditions", "ports",
                                                "tolerations", "volumes",    NULL};
/* An operator's reader may look through such a list, which decides nothing of a live workload. */
static const char *const private_lists[] = {"env", "envFrom", "args", "command", NULL};
static const char *const private_parts[] = {"data", "stringData", "binaryData", NULL};

static bool write_value(struct buffer *out, const struct excerpt *excerpt, const char *key,
                        const struct tree *value, struct cover cover);

static const struct keep *row_of(const struct keep *keep, const char *key)
{
    for (; keep && keep->key; keep++)
        if (keep->key[0] == key[0] && strcmp(keep->key, key) == 0)
            return keep;
    return NULL;
}

static struct cover cover_below(struct cover cover, const char *key)
{
    const struct keep *row = row_of(cover.table, key);
    const struct keep *hint = row_of(cover.scalars, key);
    return (struct cover){
        .named = cover.whole || row,
        .whole = cover.whole || (row && !row->below),
        .scalar = hint && !hint->below,
        .table = row ? row->below : NULL,
        .scalars = hint ? hint->below : NULL,
    };
}

static unsigned marks_of(const struct excerpt *excerpt, const struct tree *value)
{
    return excerpt->only_table || !value ? 0 : reads_of(excerpt->reads, value);
}

static bool is_json_number(const char *text)
{
    json_t *parsed = json_loads(text, JSON_DECODE_ANY, NULL);
    bool number = json_is_number(parsed);
    json_decref(parsed);
    return number;
}

/* YAML's 1.10, 007 and `yes` stay what the readers took them for. */
static void write_scalar(struct buffer *out, const struct excerpt *excerpt, const char *key,
                         const struct tree *value)
{
    const char *text = tree_string(value);
    const char *spelling = text ? NULL : tree_spelling(value);
    if (text && strlen(text) == tree_string_size(value)) {
        jsonout_string(out, key, text);
    } else if (spelling && is_json_number(spelling)) {
        jsonout_key(out, key);
        buffer_string(out, spelling);
    } else if (spelling && reads_of(excerpt->reads, value) & READ_TEXT) {
        jsonout_string(out, key, spelling);
    } else {
        tree_write(out, key, value);
    }
}

static bool has_read_member(const struct excerpt *excerpt, const struct tree *object,
                            const char *aside)
{
    KEY_EACH(key, object)
        if (!text_equal(key, aside) && marks_of(excerpt, tree_get(object, key)))
            return true;
    return false;
}

/* The readers pass over the conditions of other types, and the tolerations that every pod has. */
static bool is_passed_over(const struct excerpt *excerpt, const char *list,
                           const struct tree *element)
{
    if (excerpt->only_table || !tree_is_object(element))
        return false;
    if (text_equal(list, "conditions"))
        return tree_get(element, "status") && !has_read_member(excerpt, element, "type");
    if (text_equal(list, "tolerations"))
        return !toleration_is_own(element) && !has_read_member(excerpt, element, NULL);
    return marks_of(excerpt, element) & READ_SPARED;
}

/* The table begins with the name, which only an ephemeral volume needs. */
static const struct keep *volume_table(const struct tree *volume)
{
    return tree_get(volume, "ephemeral") ? pod_volume_keep : pod_volume_keep + 1;
}

/* Where a table takes volumes whole, most sources are read for nothing but their type. */
static void write_volume(struct buffer *out, const struct excerpt *excerpt,
                         const struct tree *volume)
{
    jsonout_open(out, NULL, '{');
    KEY_EACH(key, volume) {
        struct cover cover = cover_below((struct cover){.table = volume_table(volume)}, key);
        cover.named = true;
        write_value(out, excerpt, key, tree_get(volume, key), cover);
    }
    jsonout_close(out, '}');
}

static bool write_elements(struct buffer *out, const struct excerpt *excerpt, const char *key,
                           const struct tree *array, struct cover cover)
{
    bool wanted = cover.named || marks_of(excerpt, array) & READ_VALUE;
    bool of_volumes = text_equal(key, "volumes");
    bool any = false;
    cover.named = wanted;
    if (!excerpt->only_table && text_equal(key, "conditions"))
        cover.table = NULL;
    VALUE_EACH(element, array) {
        if (is_passed_over(excerpt, key, element))
            continue;
        if (of_volumes && cover.whole && tree_is_object(element)) {
            write_volume(out, excerpt, element);
            any = true;
            continue;
        }
        size_t start = out->size;
        struct cover own = cover;
        if (of_volumes && row_of(cover.table, "ephemeral"))
            own.table = volume_table(element);
        bool written = write_value(out, excerpt, NULL, element, own);
        if (written && of_volumes && out->data[out->size - 2] == '{')
            out->size = start;
        else if (written)
            any = true;
        else
            jsonout_string(out, NULL, NULL);
    }
    return any;
}

static const struct tree *without_private_parts(struct arena *arena, const struct tree *value,
                                                bool is_container)
{
    const struct tree *rest = value;
    if (tree_length(value) > 0)
        rest = NULL;
    VALUE_EACH(element, value)
        rest = tree_with_element(arena, rest, NULL,
                                 without_private_parts(arena, element, is_container));
    KEY_EACH(key, value) {
        const struct tree *member = tree_get(value, key);
        bool drops = is_container ? !row_of(container_keep, key)
                                  : (tree_is_array(member) && is_one_of(key, private_lists)) ||
                                        is_one_of(key, private_parts);
        if (drops)
            rest = tree_without_key(arena, rest, key);
        else if (tree_is_object(member) || tree_is_array(member))
            rest = tree_with_key(
                arena, rest, key,
                without_private_parts(arena, member, strcasestr(key, "containers") != NULL));
    }
    return rest;
}

/* A workflow's step has the object that it makes as text. One that does not parse before its
 * parameters are filled in is left out, and the step is then unchecked. */
static bool write_manifest(struct buffer *out, const struct excerpt *excerpt, const char *text)
{
    enum { MANIFEST_BYTES_MOST = 1 << 14 }; /* each change copies what holds it */
    const struct tree *object =
        strlen(text) <= MANIFEST_BYTES_MOST ? tree_parse(excerpt->arena, text) : NULL;
    if (!object)
        return false;
    struct buffer inner = {0};
    tree_write(&inner, NULL, without_private_parts(excerpt->arena, object, false));
    jsonout_string(out, "manifest", buffer_text(&inner));
    buffer_free(&inner);
    return true;
}

static bool write_members(struct buffer *out, const struct excerpt *excerpt,
                          const struct tree *object, struct cover cover, bool is_top)
{
    bool any = false;
    KEY_EACH(key, object) {
        const struct tree *value = VALUE_OF(key);
        struct cover below = cover_below(cover, key);
        if (is_top && (text_equal(key, "apiVersion") || text_equal(key, "kind")))
            continue;
        if (below.whole && !cover.whole && text_equal(key, "manifest") && tree_is_string(value))
            any |= write_manifest(out, excerpt, tree_string(value));
        else if (below.named || !tree_is_array(value) || !is_one_of(key, private_lists))
            any |= write_value(out, excerpt, key, value, below);
    }
    if (object == excerpt->template && !tree_get(object, TEMPLATE_DIGEST)) {
        jsonout_string(out, TEMPLATE_DIGEST,
                       arena_format(excerpt->arena, "%016" PRIx64, template_digest(object)));
        any = true;
    }
    return any;
}

/* False if it wrote nothing. */
static bool write_value(struct buffer *out, const struct excerpt *excerpt, const char *key,
                        const struct tree *value, struct cover cover)
{
    unsigned marks = marks_of(excerpt, value);
    if (marks & READ_SPARED)
        return false;
    bool wanted = cover.named || marks & READ_VALUE;
    bool is_object = tree_is_object(value);
    if (!is_object && !tree_is_array(value)) {
        wanted |= cover.scalar;
        if (wanted)
            write_scalar(out, excerpt, key, value);
        else if (marks & READ_KEY)
            jsonout_string(out, key, "");
        return wanted || marks & READ_KEY;
    }
    size_t start = out->size;
    jsonout_open(out, key, is_object ? '{' : '[');
    bool any = is_object ? write_members(out, excerpt, value, cover, false)
                         : write_elements(out, excerpt, key, value, cover);
    jsonout_close(out, is_object ? '}' : ']');
    bool needless = !excerpt->only_table && is_one_of(key, needless_if_empty);
    if (any || ((wanted || marks & READ_KEY) && !needless))
        return true;
    out->size = start;
    return false;
}

void excerpt_write(struct buffer *out, const struct excerpt *excerpt, const struct tree *object)
{
    write_members(out, excerpt, object,
                  (struct cover){.table = excerpt->table, .scalars = excerpt->scalars}, true);
}
