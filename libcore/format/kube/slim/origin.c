/* The metadata of a slim snapshot. Its one List would hide how the input came: in pages, in several
 * files, as a dump. So the signs of that are written down, and taken in the place of the List's. */
#include "format/kube/slim/slim.h"

#define RECORD "resmatch"

enum { SLIM_FORMAT = 1 };

#define NO_ROW "none"

struct slimmed_kind {
    const char *api_version;
    const char *spelled;
    const char *row;
};

static const struct {
    const char *key;
    size_t offset;
    const char *cause;
} gaps[] = {
    {"cutShort", offsetof(struct snapshot, cut_short), "a listing that did not finish"},
    {"onePage", offsetof(struct snapshot, one_page), "one page of a longer list"},
    {"loosePods", offsetof(struct snapshot, loose_pods),
     "a pod outside any list, so there may be others that are missing"},
    {"emptyFile", offsetof(struct snapshot, empty_file),
     "an empty file, so the command that wrote it may have failed"},
};

static const char **gap_of(struct snapshot *snapshot, size_t index)
{
    return (const char **)((char *)snapshot + gaps[index].offset);
}

static const char *row_of(const struct kind *kind)
{
    for (const struct kind *own = kind_tables[0]; own->name; own++)
        if (own == kind)
            return "own";
    return kind ? "shipped" : NO_ROW;
}

static struct slimmed_kind *kind_noted(struct origin *origin, const char *api_version,
                                       const char *spelled)
{
    struct arena *arena = &origin->extents->snapshot->arena;
    void **slot = map_slot(&origin->rows, arena, hash_string(spelled, hash_string(api_version, 0)));
    if (!*slot)
        *slot = arena_copy(arena,
                           &(struct slimmed_kind){arena_string(arena, api_version),
                                                  arena_string(arena, spelled),
                                                  row_of(kind_find(api_version, spelled))},
                           sizeof(struct slimmed_kind));
    return *slot;
}

void origin_note_kind(struct origin *origin, const char *api_version, const char *spelled)
{
    if (api_version && spelled)
        kind_noted(origin, api_version, spelled);
}

static int kind_order(const void *left, const void *right)
{
    const struct slimmed_kind *a = left;
    const struct slimmed_kind *b = right;
    int order = strcmp(a->api_version, b->api_version);
    return order ? order : strcmp(a->spelled, b->spelled);
}

static void write_kinds(struct buffer *out, const struct map *rows, struct arena *arena)
{
    struct {
        LIST_OF(struct slimmed_kind);
    } kinds = {0};
    for (size_t i = 0; i < rows->capacity; i++)
        if (rows->slots[i].value)
            *LIST_PUSH(arena, &kinds) = *(const struct slimmed_kind *)rows->slots[i].value;
    LIST_SORT(&kinds, kind_order);
    jsonout_open(out, "kinds", '[');
    LIST_EACH(kind, &kinds) {
        jsonout_open(out, NULL, '{');
        jsonout_string(out, "version", kind->api_version);
        jsonout_string(out, "name", kind->spelled);
        jsonout_string(out, "row", kind->row);
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

/* A row that rm-slim lacked may read fields, or whole objects, that are no longer there. */
static void take_kinds(struct origin *origin, struct fields *fields, const struct tree *record)
{
    struct snapshot *snapshot = origin->extents->snapshot;
    ELEMENT_EACH(entry, fields, record, "kinds") {
        const char *api_version = text_or(field_text(fields, entry, "version"), "");
        const char *spelled = text_or(field_text(fields, entry, "name"), "");
        const struct kind *kind = kind_find(api_version, spelled);
        struct slimmed_kind *noted = kind_noted(origin, api_version, spelled);
        if (!kind || text_equal(field_text(fields, entry, "row"), row_of(kind)))
            continue;
        noted->row = NO_ROW;
        origin->doubted = true;
        if (origin->owners)
            owners_doubt(origin->owners, kind);
        *LIST_PUSH(&snapshot->arena, &snapshot->warnings) =
            arena_format(&snapshot->arena,
                         "%s: rm-slim did not have this row of %.100s, so the sizes of its "
                         "workloads are not known; give it the same --config or --rows",
                         fields->document->file, spelled);
    }
}

void origin_write(struct buffer *out, const struct origin *origin, int64_t time, bool whole,
                  uint64_t dropped)
{
    struct snapshot *snapshot = origin->extents->snapshot;
    jsonout_open(out, "metadata", '{');
    jsonout_open(out, RECORD, '{');
    jsonout_integer(out, "slim", SLIM_FORMAT);
    jsonout_key(out, "time");
    buffer_byte(out, '"');
    time_format(out, time);
    buffer_byte(out, '"');
    jsonout_bool(out, "whole", whole);
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (*gap_of(snapshot, i))
            jsonout_bool(out, gaps[i].key, true);
    jsonout_integer(out, "dropped", (int64_t)dropped);
    completeness_write(origin->completeness, out);
    extents_write(origin->extents, whole, out);
    write_kinds(out, &origin->rows, &snapshot->arena);
    jsonout_close(out, '}');
    jsonout_close(out, '}');
}

static const struct tree *record_of(const struct document *document)
{
    return document->part == DOCUMENT_ENVELOPE ? tree_at(document->value, "metadata." RECORD)
                                               : NULL;
}

bool is_slim_list(const struct document *document)
{
    return record_of(document);
}

static void take_record(struct origin *origin, struct fields *fields)
{
    const struct document *document = fields->document;
    const struct tree *record = record_of(document);
    origin->has_other |= !record;
    if (!record)
        return;
    struct snapshot *snapshot = origin->extents->snapshot;
    int64_t time = field_time(fields, record, "time");
    if (field_integer(fields, record, "slim", 1, INT64_MAX, 0) > SLIM_FORMAT)
        field_fail(fields, record, "slim", "from a newer rm-slim; this version reads format %d",
                   SLIM_FORMAT);
    if (time == TIME_NONE)
        field_fail(fields, record, "time", "expected the time at which the snapshot was taken");
    snapshot->taken = snapshot->is_dated ? number_min(snapshot->taken, time) : time;
    snapshot->is_dated = true;
    origin->doubted |= !field_bool(fields, record, "whole", false);
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (field_bool(fields, record, gaps[i].key, false) && !*gap_of(snapshot, i))
            *gap_of(snapshot, i) = arena_format(&snapshot->arena, "%s: it was made from %s",
                                                document->file, gaps[i].cause);
    completeness_take(origin->completeness, fields, record);
    extents_take(origin->extents, fields, record);
    take_kinds(origin, fields, record);
}

void origin_add(struct origin *origin, struct fields *fields, const struct object_type *type)
{
    const struct document *document = fields->document;
    if (document->part != DOCUMENT_ITEM)
        take_record(origin, fields);
    if (!type->kind || !type->kind->is_pod)
        completeness_add_other(origin->completeness, document);
    if (type->fact)
        extents_add(origin->extents, document, type->fact->stored, type->fact->namespaced);
    else if (type->kind)
        extents_add(origin->extents, document, type->kind->name, true);
    else
        extents_add(origin->extents, document, type->is_node ? KIND_NODE : NULL, false);
}

/* A slim snapshot's own file tells only when it was copied or checked out. */
int64_t origin_time(const struct origin *origin, int64_t modified)
{
    const struct snapshot *snapshot = origin->extents->snapshot;
    if (!snapshot->is_dated)
        return modified;
    return origin->has_other && modified != TIME_NONE ? number_min(modified, snapshot->taken)
                                                      : snapshot->taken;
}

void origin_end(const struct origin *origin, const struct input_report *report)
{
    struct snapshot *snapshot = origin->extents->snapshot;
    snapshot->modified = origin_time(origin, report->modified);
    snapshot->whole = snapshot->is_dated && !origin->has_other && !origin->doubted;
}
