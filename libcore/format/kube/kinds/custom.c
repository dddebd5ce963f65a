/* The rows that users write, in the configuration or in the files of --kinds. */
#include "format/kube/kinds/roles.h"

enum { LIMIT_ROWS = 1024, LIMIT_KIND_BYTES = 63, LIMIT_GROUP_BYTES = 253 };

static const char *const row_keys[] = {
    "apiVersion", "group", "kind",      "plural",  "pods",     "roles",   "serves",
    "gang",       "label", "roleLabel", "minimum", "deadline", "suspend", NULL,
};
static const char *const role_keys[] = {
    "name",
    "nameFrom",
    "each",
    "when",
    "count",
    "default",
    "times",
    "minimum",
    "template",
    "podSpec",
    "metadata",
    "resources",
    "nodeSelector",
    "affinity",
    "tolerations",
    "topologySpreadConstraints",
    "priorityClassName",
    "claims",
    "statefulSet",
    "labels",
    NULL,
};

struct custom_rows {
    LIST_OF(struct kind);
};

/* Refs point into these rows, so none is freed before the process ends. */
static struct arena kept;
static struct custom_rows configured, from_files;
static uint64_t configured_hash;

static const char *checked_path(struct fields *fields, const struct tree *role, const char *key,
                                const char *path)
{
    if (path && !path_is_sound(path))
        field_fail(fields, role, key, "expected a path such as spec.replicas, not '%.100s'", path);
    else if (path && path[0] == '@' && (!field_value(role, "each") || text_equal(key, "each")))
        field_fail(fields, role, key, "a path can begin with @ only under `each`");
    return path;
}

static const char *path_read(struct fields *fields, const struct tree *role, const char *key)
{
    return checked_path(fields, role, key, field_string(fields, role, key));
}

/* For the paths of a whole kind, which take no brackets. */
static const char *plain_path_read(struct fields *fields, const struct tree *row, const char *key)
{
    const char *path = path_read(fields, row, key);
    if (path && strchr(path, '['))
        field_fail(fields, row, key, "expected keys with dots between them");
    return path;
}

static struct strings claims_paths(struct fields *fields, const struct tree *role)
{
    struct strings paths = {0};
    if (tree_is_array(field_value(role, "claims")))
        paths = field_strings(fields, role, "claims");
    else if (field_value(role, "claims"))
        *LIST_PUSH(fields->arena, &paths) = field_string(fields, role, "claims");
    LIST_EACH(path, &paths)
        checked_path(fields, role, "claims", *path);
    return paths;
}

static struct role_row role_read(struct fields *fields, const struct tree *json)
{
    field_only(fields, json, role_keys);
    bool is_fixed = tree_is_number(field_value(json, "count"));
    return (struct role_row){
        .name = text_or(given_string(fields, json, "name"), "main"),
        .name_at = path_read(fields, json, "nameFrom"),
        .each = path_read(fields, json, "each"),
        .when = path_read(fields, json, "when"),
        .count = is_fixed ? NULL : path_read(fields, json, "count"),
        .otherwise = count_at(fields, json, is_fixed ? "count" : "default", 1),
        .times = path_read(fields, json, "times"),
        .minimum = path_read(fields, json, "minimum"),
        .template = path_read(fields, json, "template"),
        .pod = path_read(fields, json, "podSpec"),
        .metadata = path_read(fields, json, "metadata"),
        .resources = path_read(fields, json, "resources"),
        .node_selector = path_read(fields, json, "nodeSelector"),
        .affinity = path_read(fields, json, "affinity"),
        .tolerations = path_read(fields, json, "tolerations"),
        .spreads = path_read(fields, json, "topologySpreadConstraints"),
        .priority_class = path_read(fields, json, "priorityClassName"),
        .claims = claims_paths(fields, json),
        .stateful_set = given_string(fields, json, "statefulSet"),
        .labels = labels_read(fields, field_object(fields, json, "labels")),
    };
}

static const struct role_row *roles_read(struct fields *fields, const struct tree *row)
{
    struct {
        LIST_OF(struct role_row);
    } roles = {0};
    within_limit(fields, row, "roles", LIMIT_ROLES);
    ELEMENT_EACH(role, fields, row, "roles")
        *LIST_PUSH(fields->arena, &roles) = role_read(fields, role);
    if (roles.count == 0)
        field_fail(fields, row, "roles", "expected at least one role, or `pods: false`");
    (void)LIST_PUSH(fields->arena, &roles);
    return roles.items;
}

/* A row that overrides a shipped one keeps its name, by which groups and pods' labels know it. */
static struct kind names_read(struct fields *fields, const struct tree *row)
{
    const char *api_version = given_string(fields, row, "apiVersion");
    const char *slash = api_version ? strchr(api_version, '/') : NULL;
    struct kind kind = {
        .group = slash ? arena_substring(fields->arena, api_version, (size_t)(slash - api_version))
                       : text_or(api_version, given_string(fields, row, "group")),
        .version = slash,
        .spelled = given_string(fields, row, "kind"),
        .plural = given_string(fields, row, "plural"),
    };
    const char *key = api_version ? "apiVersion" : "group";
    if (api_version && field_value(row, "group"))
        field_fail(fields, row, "group", "cannot stand beside `apiVersion`");
    else if (!kind.group || !strchr(kind.group, '.') || strchr(kind.group, '/') ||
             strlen(kind.group) > LIMIT_GROUP_BYTES)
        field_fail(fields, row, key,
                   "expected the group of a custom resource, such as example.com");
    else if (!kind.spelled || strlen(kind.spelled) > LIMIT_KIND_BYTES)
        field_fail(fields, row, "kind", "expected a name of 1 to %d bytes", LIMIT_KIND_BYTES);
    if (fields->failed)
        return (struct kind){0};
    const struct kind *shipped = kind_shipped(kind.group, kind.spelled);
    kind.name = shipped ? shipped->name : kind_full_name(fields->arena, kind.group, kind.spelled);
    kind.serves = !shipped || shipped->serves;
    kind.phase = shipped ? shipped->phase : NULL;
    kind.is_fact = shipped && shipped->is_fact;
    return kind;
}

/* One that makes no pods has no shape. */
static struct kind row_read(struct fields *fields, const struct tree *row)
{
    field_only(fields, row, row_keys);
    struct kind kind = names_read(fields, row);
    if (!field_bool(fields, row, "pods", true)) {
        if (field_value(row, "roles"))
            field_fail(fields, row, "roles", "cannot stand beside `pods: false`");
        return kind;
    }
    kind.shape = shape_roles;
    kind.roles = roles_read(fields, row);
    kind.serves = field_bool(fields, row, "serves", kind.serves);
    kind.is_gang = field_bool(fields, row, "gang", false);
    kind.batch = !kind.serves || kind.is_gang;
    kind.name_labels[0] = given_string(fields, row, "label");
    kind.role_labels[0] = given_string(fields, row, "roleLabel");
    kind.minimum = plain_path_read(fields, row, "minimum");
    kind.deadline = plain_path_read(fields, row, "deadline");
    kind.suspend = plain_path_read(fields, row, "suspend");
    return kind;
}

struct strings kube_kinds_read(struct fields *fields, const struct tree *parent)
{
    struct strings texts = {0};
    within_limit(fields, parent, "kinds", LIMIT_ROWS);
    ELEMENT_EACH(row, fields, parent, "kinds") {
        row_read(fields, row);
        *LIST_PUSH(fields->arena, &texts) = tree_dump(fields->arena, row);
    }
    return texts;
}

static bool text_row_read(const char *text, struct arena *arena, struct kind *kind,
                          struct error *error)
{
    struct document document = {tree_parse(arena, text), .file = "the configuration's kinds",
                                .line = 1};
    struct fields fields = {&document, arena, error, false};
    *kind = row_read(&fields, document.value);
    return !fields.failed;
}

bool kube_kind_is_sound(const char *row)
{
    struct arena arena = {0};
    struct error error;
    struct kind kind;
    bool sound = text_row_read(row, &arena, &kind, &error);
    arena_free(&arena);
    return sound;
}

/* A later row hides an earlier one for the same objects, and a file's the configuration's. */
static void install(void)
{
    const struct custom_rows *const sources[] = {&from_files, &configured};
    struct custom_rows rows = {0};
    struct custom_rows podless = {0};
    struct map given = {0};
    for (size_t source = 0; source < COUNT_OF(sources); source++) {
        for (uint32_t i = sources[source]->count; i-- > 0;) {
            const struct kind *kind = &sources[source]->items[i];
            uint64_t all_versions = hash_string(kind->group, hash_string(kind->spelled, 0));
            uint64_t own = kind->version ? hash_string(kind->version, all_versions) : all_versions;
            if (map_find(&given, all_versions) || map_find(&given, own))
                continue;
            *map_slot(&given, &kept, own) = &kept;
            struct custom_rows *table = kind->shape ? &rows : &podless;
            *LIST_PUSH(&kept, table) = *kind;
        }
    }
    (void)LIST_PUSH(&kept, &rows);
    (void)LIST_PUSH(&kept, &podless);
    kinds_set_custom(rows.items, podless.items);
}

bool kube_kinds_from_config(const struct strings *rows, struct error *error)
{
    uint64_t hash = 0;
    LIST_EACH(text, rows)
        hash = hash_string(*text, hash);
    if (hash == configured_hash)
        return true;
    configured = (struct custom_rows){0};
    LIST_EACH(text, rows)
        if (!text_row_read(*text, &kept, LIST_PUSH(&kept, &configured), error))
            return false;
    configured_hash = hash;
    install();
    return true;
}

/* A document is one row, or has a list of them under `kinds` as a configuration does. */
static bool take_rows(void *context, const struct document *document, struct error *error)
{
    struct fields fields = {document, &kept, error, false};
    (void)context;
    if (!tree_get(document->value, "kinds"))
        *LIST_PUSH(&kept, &from_files) = row_read(&fields, document->value);
    ELEMENT_EACH(row, &fields, document->value, "kinds")
        *LIST_PUSH(&kept, &from_files) = row_read(&fields, row);
    if (from_files.count > LIMIT_ROWS)
        field_fail(&fields, document->value, NULL, "over the limit of %d rows", LIMIT_ROWS);
    return !fields.failed;
}

bool kube_kinds_from_files(const struct strings *files, struct error *error)
{
    struct input_report report;
    if (files->count == 0)
        return true;
    if (!input_read(files, &(struct input_handler){.document = take_rows}, &report, error))
        return false;
    if (*report.empty)
        return fail_input(error, "%s: empty, so the command that wrote it may have failed",
                          report.empty);
    install();
    return true;
}
