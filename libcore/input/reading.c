#include "input/reading.h"

#include "input/held.h"
#include "input/scalars.h"

#include <stdarg.h>
#include <stdio.h>

static const struct spot_step {
    enum document_spot from;
    int bracket;
    const char *key;
    size_t length;
    enum document_spot to;
} steps[] = {
#define KEY(text) text, sizeof text - 1
    {SPOT_DOCUMENT, '[', KEY("items"), SPOT_ITEMS},
    {SPOT_DOCUMENT, '{', KEY("graph"), SPOT_GRAPH},
    {SPOT_DOCUMENT, '{', KEY("scheduling"), SPOT_SCHEDULING},
    {SPOT_SCHEDULING, '{', KEY("graph"), SPOT_GRAPH},
    {SPOT_GRAPH, '[', KEY("nodes"), SPOT_VERTICES},
    {SPOT_GRAPH, '[', KEY("edges"), SPOT_EDGES},
#undef KEY
};

enum document_spot spot_below(enum document_spot spot, const char *key, size_t length, int bracket)
{
    for (const struct spot_step *step = steps; step < steps + COUNT_OF(steps); step++) {
        if (step->length == length && step->from == spot && step->bracket == bracket &&
            memcmp(step->key, key, length) == 0)
            return step->to;
    }
    return SPOT_NONE;
}

struct document_slot slot_at(enum document_spot spot, struct envelope *envelope)
{
    if (spot == SPOT_ITEMS)
        return (struct document_slot){.part = DOCUMENT_ITEM, .list = envelope};
    return (struct document_slot){.part = spot == SPOT_VERTICES ? DOCUMENT_VERTEX : DOCUMENT_EDGE};
}

static const char *member_text(const struct tree *object, const char *key)
{
    const char *text = tree_string(tree_get(object, key));
    return text && *text ? text : NULL;
}

bool file_find_type(struct input_file *file, const struct document_slot *slot,
                    const char **api_version, const char **kind)
{
    if (!slot->list || (*api_version && *kind))
        return true;
    const char *list_kind = member_text(slot->list->value, "kind");
    if (!list_kind)
        return *kind != NULL;
    if (!text_ends(list_kind, "List") || text_equal(list_kind, "List"))
        return true;
    if (!*api_version)
        *api_version = member_text(slot->list->value, "apiVersion");
    if (*kind)
        return true;
    *kind = arena_substring(&file->reading->values, list_kind, strlen(list_kind) - strlen("List"));
    return *api_version != NULL;
}

const struct keep *file_keep(struct input_file *file, const char *api_version, const char *kind)
{
    const struct input_handler *handler = file->reading->handler;
    if (!handler->keep || !kind)
        return NULL;
    return handler->keep(handler->context, api_version, kind);
}

/* What macOS adds to the folders and the archives that it makes. */
static bool is_from_finder(const char *member)
{
    const char *slash = strrchr(member, '/');
    const char *name = slash ? slash + 1 : member;
    return text_starts(name, "._") || text_equal(name, ".DS_Store") ||
           text_starts(member, "__MACOSX/") || strstr(member, "/__MACOSX/");
}

bool reading_wants(struct input_reading *reading, const char *member)
{
    if (is_from_finder(member))
        return false;
    const struct input_handler *handler = reading->handler;
    return !handler->wants || handler->wants(handler->context, member);
}

bool reading_idle(struct input_reading *reading)
{
    const struct input_handler *handler = reading->handler;
    if (!handler->idle || !reading->busy || reading->report->unverified)
        return true;
    reading->busy = false;
    return handler->idle(handler->context, reading->error);
}

static bool hand_over(struct input_file *file, const struct document_slot *slot,
                      struct document *document)
{
    struct input_reading *reading = file->reading;
    document->part = slot->part;
    document->file = file->name;
    document->yaml = file->yaml;
    document->in_array = slot->in_array;
    document->unverified = reading->report->unverified;
    document->member = file->member;
    reading->busy = true;
    return reading->handler->document(reading->handler->context, document, reading->error);
}

bool file_deliver(struct input_file *file, const struct document_slot *slot,
                  struct document *document)
{
    file->objects++;
    document->mended = file->mended;
    file->mended = NULL;
    if (!slot->list || file_find_type(file, slot, &document->api_version, &document->kind))
        return hand_over(file, slot, document);
    held_pack(&slot->list->held, document->value);
    if (++slot->list->held_items > LIMIT_HELD_ITEMS || slot->list->held.size > LIMIT_HELD_BYTES)
        return file_fail(file, document->line,
                         "items that name no kind pass the limit of %d, or of %d MiB, before their "
                         "list names its own; put apiVersion and kind before items",
                         LIMIT_HELD_ITEMS, LIMIT_HELD_BYTES >> 20);
    return true;
}

static struct document describe(const struct tree *value, long line)
{
    static const struct document_source by_lines = {NULL};
    return (struct document){
        .value = value,
        .api_version = member_text(value, "apiVersion"),
        .kind = member_text(value, "kind"),
        .line = line,
        .source = &by_lines,
    };
}

static bool deliver_held(struct input_file *file, struct envelope *envelope)
{
    struct arena *arena = &file->reading->values;
    struct document_slot slot = slot_at(SPOT_ITEMS, envelope);
    bool taken = true;
    for (size_t at = 0; taken && at < envelope->held.size;) {
        struct arena_mark mark = arena_mark(arena);
        const struct tree *value = held_unpack(arena, &envelope->held, &at);
        struct document item = describe(value, value->position);
        file_find_type(file, &slot, &item.api_version, &item.kind);
        taken = hand_over(file, &slot, &item);
        arena_rewind(arena, mark);
    }
    return taken;
}

bool file_deliver_envelope(struct input_file *file, const struct document_slot *slot,
                           struct envelope *envelope, long line)
{
    struct document document = describe(envelope->value, line);
    if (!slot_takes_lists(slot)) {
        document.api_version = NULL;
        document.kind = NULL;
        return file_deliver(file, slot, &document);
    }
    const struct tree *items = tree_get(envelope->value, "items");
    if (envelope->streamed || tree_is_null(items)) {
        struct document_slot own = {.part = DOCUMENT_ENVELOPE, .in_array = slot->in_array};
        return deliver_held(file, envelope) && file_deliver(file, &own, &document);
    }
    if (items && text_ends(document.kind, "List"))
        return file_fail(file, items->position, "items: expected a list");
    return file_deliver(file, slot, &document);
}

bool file_fail(struct input_file *file, long line, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (line == 0)
        return fail_input(file->reading->error, "%s: %s", file->name, cause);
    return fail_input(file->reading->error, "%s:%ld: %s", file->name, line, cause);
}

const char *file_mend_key(struct input_file *file, long line, struct arena *arena, struct slice key)
{
    const char *cause = "a key holds a NUL character";
    if (!file->reading->handler->live) {
        file_fail(file, line, "%s", cause);
        return NULL;
    }
    file->mended = cause;
    return scalar_without_nuls(arena, key.data, key.size);
}

bool file_fail_nesting(struct input_file *file, long line)
{
    return file_fail(file, line, "nesting is deeper than the limit of %d levels", LIMIT_NESTING);
}

bool file_fail_bytes(struct input_file *file, long line)
{
    return file_fail(file, line,
                     "one object, or the space before it, is larger than the size limit of %d MiB",
                     LIMIT_OBJECT_BYTES >> 20);
}

bool file_fail_values(struct input_file *file, long line)
{
    return file_fail(file, line, "one object is larger than the limit of %d values",
                     LIMIT_OBJECT_VALUES);
}

bool file_fail_repeated(struct input_file *file, long line, const char *key, size_t length)
{
    bool quotable = length <= LIMIT_NAME_BYTES;
    return file_fail(file, line, "%.*s: duplicate key%s", quotable ? (int)length : 3,
                     quotable ? key : "...",
                     file->yaml ? "; is a --- missing between two documents?" : "");
}

static const char *const compressions[] = {".gz", ".zst", ".xz", ".bz2", ".lz4", ".lz", ".Z", NULL};

static bool is_among(const char *text, const char *const *texts)
{
    while (*texts && !text_equal(text, *texts))
        texts++;
    return *texts != NULL;
}

/* With a compression's ending after it, or without. */
static bool has_ending(const char *name, const char *const *endings)
{
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        for (const char *const *ending = endings; *ending; ending++)
            if (text_starts(dot, *ending) &&
                (!dot[strlen(*ending)] || is_among(dot + strlen(*ending), compressions)))
                return true;
    return false;
}

bool file_is_meant(const struct input_file *file)
{
    static const char *const endings[] = {".json", ".jsonl", ".ndjson", ".yaml", ".yml", NULL};
    return !file->member || has_ending(file->member, endings);
}

bool file_is_named_packed(const struct input_file *file)
{
    static const char *const archives[] = {".tar", ".tgz", ".zip", ".cpio", NULL};
    const char *name = text_or(file->member, file->name);
    return has_ending(name, archives) ||
           (!file->decompressed && is_among(strrchr(name, '.'), compressions));
}

void file_note_empty(const struct input_file *file)
{
    struct input_report *report = file->reading->report;
    if (file_is_meant(file) || file_is_named_packed(file))
        snprintf(report->empty, sizeof report->empty, "%s", file->name);
}

bool file_refuse(struct input_file *file, long line, const char *cause)
{
    file->passed_over = file->objects == 0 && !file_is_meant(file);
    return !file->passed_over && file_fail(file, line, "%s", cause);
}

bool file_refuse_element(struct input_file *file, enum document_part part, long line)
{
    const char *cause = "expected an object as each element of the list";
    if (part != DOCUMENT_WHOLE)
        return file_fail(file, line, "%s", cause);
    file->reading->report->saw_errors |= text_ends(file->member, "-errors.json");
    /* An array of anything else is sound JSON, and bundles have many. */
    file->passed_over = file->member && file->objects == 0;
    return !file->passed_over && file_fail(file, line, "%s", cause);
}
