/* How far the input lists each kind, and which namespaces its lists are known to span.
 *
 * kubectl fetches each resource in pages. When one fails it still prints a well-formed List of the
 * pages that came, so a count that is a whole number of pages may have been cut there.
 */
#include "format/kube/cluster.h"

enum { PAGE_OBJECTS = 500 };

/* One resource in the list that is being read. Several may be of one kind, as PodGroups are. */
struct kind_tally {
    uint32_t extent; /* its place in the snapshot's list */
    uint32_t count;
    const char *page_end; /* the key of the last object of its last whole page */
};

static uint32_t extent_of(struct snapshot *snapshot, const char *kind)
{
    const struct kind_extent *known = extent_find(snapshot, kind);
    if (known)
        return (uint32_t)(known - snapshot->extents.items);
    *LIST_PUSH(&snapshot->arena, &snapshot->extents) = (struct kind_extent){.kind = kind};
    return snapshot->extents.count - 1;
}

static struct kind_tally *tally_of(struct extent_reader *reader, const struct document *document,
                                   const char *kind)
{
    struct arena *arena = &reader->snapshot->arena;
    uint64_t key = hash_string(text_or(document->api_version, ""), (uintptr_t)kind);
    void **slot = map_slot(&reader->tallies, arena, key);
    if (!*slot) {
        struct kind_tally tally = {.extent = extent_of(reader->snapshot, kind)};
        *slot = arena_copy(arena, &tally, sizeof tally);
    }
    return *slot;
}

static void end_list(struct extent_reader *reader)
{
    for (size_t i = 0; i < reader->tallies.capacity; i++) {
        struct kind_tally *tally = reader->tallies.slots[i].value;
        if (!tally || tally->count == 0)
            continue;
        struct kind_extent *extent = &reader->snapshot->extents.items[tally->extent];
        if (tally->count % PAGE_OBJECTS == 0 &&
            (!extent->cut || strcmp(tally->page_end, extent->cut) < 0))
            extent->cut = tally->page_end;
        tally->count = 0;
    }
    reader->some_list_spans |= reader->list.spans;
    reader->pod_list_spans |= reader->list.spans && reader->list.has_pods;
    reader->list = (struct list_signs){0};
}

static void add_namespace(struct extent_reader *reader, const char *namespace)
{
    struct snapshot *snapshot = reader->snapshot;
    if (text_equal(namespace, reader->list.namespace))
        return;
    reader->list.spans |= reader->list.namespace != NULL;
    reader->list.namespace = map_intern(&snapshot->shown_namespaces, &snapshot->arena, namespace);
}

void extents_add(struct extent_reader *reader, const struct document *document, const char *kind,
                 bool namespaced)
{
    struct snapshot *snapshot = reader->snapshot;
    if (document->part == DOCUMENT_ENVELOPE) {
        end_list(reader);
        return;
    }
    const struct tree *metadata = tree_get(document->value, "metadata");
    const char *given = tree_string(tree_get(metadata, "namespace"));
    const char *fallback = namespaced ? DEFAULT_NAMESPACE : NULL;
    const char *namespace = given && *given && (!kind || namespaced) ? given : fallback;
    if (namespace)
        add_namespace(reader, namespace);
    bool loose = document->part == DOCUMENT_WHOLE && !document->in_array && !in_bundle(document);
    snapshot->is_one_object = loose && reader->objects == 0;
    reader->objects++;
    reader->loose += loose;
    if (!kind)
        return;

    struct kind_tally *tally = tally_of(reader, document, kind);
    struct kind_extent *extent = &snapshot->extents.items[tally->extent];
    extent->is_one_object = loose && extent->objects == 0;
    extent->objects++;
    reader->list.has_pods |= text_equal(kind, KIND_POD);
    if (++tally->count % PAGE_OBJECTS == 0) {
        const char *name = text_or(tree_string(tree_get(metadata, "name")), "");
        tally->page_end = namespace ? qualified(&snapshot->arena, namespace, name)
                                    : arena_string(&snapshot->arena, name);
    }
}

void extents_end(struct extent_reader *reader)
{
    struct snapshot *snapshot = reader->snapshot;
    end_list(reader);
    /* One pod beside lists is no stream of loose objects, and can be taken for what it shows. But
     * the lists lack it, so they prove nothing gone. */
    if (snapshot->loose_pods && reader->loose == 1 && reader->objects > 1) {
        snapshot->loose_pods = NULL;
        snapshot->is_one_object = true;
    }
    /* Jobs from -A say nothing of how the pods of another file were listed. */
    snapshot->spans_namespaces =
        snapshot->pods.count > 0 ? reader->pod_list_spans : reader->some_list_spans;
}

void extents_write(struct extent_reader *reader, bool whole, struct buffer *out)
{
    struct snapshot *snapshot = reader->snapshot;
    end_list(reader);
    struct strings shown = {0};
    for (size_t i = 0; i < snapshot->shown_namespaces.capacity; i++)
        if (snapshot->shown_namespaces.slots[i].value)
            *LIST_PUSH(&snapshot->arena, &shown) = snapshot->shown_namespaces.slots[i].value;
    LIST_SORT(&shown, text_order);
    jsonout_strings(out, "namespaces", &shown);
    jsonout_bool(out, "spans", whole || reader->some_list_spans);
    jsonout_bool(out, "podsSpan", whole || reader->pod_list_spans);
    jsonout_integer(out, "loose", (int64_t)reader->loose);
    jsonout_open(out, "alone", '[');
    LIST_EACH(extent, &snapshot->extents)
        if (extent->is_one_object)
            jsonout_string(out, NULL, extent->kind);
    jsonout_close(out, ']');
    jsonout_open(out, "cuts", '{');
    LIST_EACH(extent, &snapshot->extents)
        if (extent->cut && !whole)
            jsonout_string(out, extent->kind, extent->cut);
    jsonout_close(out, '}');
}

void extents_take(struct extent_reader *reader, struct fields *fields, const struct tree *record)
{
    struct snapshot *snapshot = reader->snapshot;
    for (size_t i = 0; i < reader->tallies.capacity; i++)
        if (reader->tallies.slots[i].value)
            ((struct kind_tally *)reader->tallies.slots[i].value)->count = 0;
    reader->list = (struct list_signs){0};
    reader->some_list_spans |= field_bool(fields, record, "spans", false);
    reader->pod_list_spans |= field_bool(fields, record, "podsSpan", false);
    struct strings shown = field_strings(fields, record, "namespaces");
    LIST_EACH(namespace, &shown)
        map_intern(&snapshot->shown_namespaces, &snapshot->arena, *namespace);
    reader->objects += count_at(fields, record, "dropped", 0);
    reader->loose += count_at(fields, record, "loose", 0);
    snapshot->is_one_object = reader->objects == 1 && reader->loose == 1;

    struct strings alone = field_strings(fields, record, "alone");
    const struct tree *cuts = field_object(fields, record, "cuts");
    LIST_EACH(extent, &snapshot->extents) {
        LIST_EACH(kind, &alone)
            extent->is_one_object |= extent->objects == 1 && text_equal(*kind, extent->kind);
        const char *cut = field_text(fields, cuts, extent->kind);
        if (cut && (!extent->cut || strcmp(cut, extent->cut) < 0))
            extent->cut = arena_string(&snapshot->arena, cut);
    }
}
