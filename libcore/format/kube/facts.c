/* Facts: the objects that shape a request without being one. */
#include "format/kube/facts.h"

#include <inttypes.h>

#define REPLICAS_TEXT "{\"replicas\":"
#define TEMPLATE_TEXT ",\"template\":\""
#define BEHIND_TEXT "\",\"behind\":"

static uint64_t fact_hash(const char *kind, const char *namespace, const char *name)
{
    return hash_string(name, hash_string(namespace, hash_string(kind, name != NULL)));
}

/* The reader may have parsed more than it was asked to, and none of that may be stored. */
static void write_kept(struct buffer *out, const char *key, const struct tree *json,
                       const struct keep *keep)
{
    if (keep && tree_is_object(json)) {
        jsonout_open(out, key, '{');
        for (; keep->key; keep++)
            if (field_value(json, keep->key))
                write_kept(out, keep->key, field_value(json, keep->key), keep->below);
        jsonout_close(out, '}');
    } else if (keep && tree_is_array(json)) {
        jsonout_open(out, key, '[');
        for (size_t i = 0; i < tree_length(json); i++)
            write_kept(out, NULL, tree_item(json, i), keep);
        jsonout_close(out, ']');
    } else {
        tree_write(out, key, json);
    }
}

/* A list's items move, so the map holds each one's index. */
static const uint32_t *position_of(const struct fact_sink *sink, const char *kind,
                                   const char *namespace, const char *name)
{
    return map_find(&sink->positions, fact_hash(kind, namespace, name));
}

static struct fact *fact_slot(struct fact_sink *sink, const char *kind, const char *namespace,
                              const char *name)
{
    const uint32_t *position = position_of(sink, kind, namespace, name);
    if (position)
        return &sink->facts->items[*position];
    *map_slot(&sink->positions, sink->arena, fact_hash(kind, namespace, name)) =
        arena_copy(sink->arena, &sink->facts->count, sizeof(uint32_t));
    struct fact *fact = LIST_PUSH(sink->arena, sink->facts);
    fact->kind = kind;
    fact->namespace = arena_string(sink->arena, namespace);
    fact->name = arena_string(sink->arena, name);
    return fact;
}

void fact_sink_add(struct fact_sink *sink, struct fields *fields, const struct fact_type *type,
                   const struct object *object)
{
    const void *decoded = type->decode(fields, object);
    if (fields->failed || !object->name)
        return;
    struct fact *fact =
        fact_slot(sink, type->stored, type->namespaced ? object->namespace : "", object->name);
    if (type == &fact_types[FACT_OF_DEVICE_SLICE]) {
        device_slice_condense(decoded, fact, sink->arena);
        return;
    }
    struct buffer text = {0};
    write_kept(&text, NULL, object->json, type->keep);
    fact->text = arena_string(sink->arena, buffer_text(&text));
    buffer_free(&text);
    struct fields lasting = {fields->document, sink->arena, fields->error, false};
    if (type == &fact_types[FACT_OF_NAMESPACE])
        fact->labels = *(const struct labels *)type->decode(&lasting, object);
    if (type->has_quota)
        fact->quota = codec_copy(&schema_quota, type->decode(fields, object), sink->arena);
}

static const char *workload_fact(struct arena *arena, const struct workload_ref *ref)
{
    return arena_format(arena, FACT_WORKLOAD "%s", ref->kind);
}

void fact_sink_add_workload(struct fact_sink *sink, const struct workload_ref *ref,
                            uint32_t replicas, struct revision revision)
{
    *LIST_PUSH(sink->arena, sink->facts) = (struct fact){
        .kind = workload_fact(sink->arena, ref),
        .namespace = ref->namespace,
        .name = ref->name,
        .text = revision.digest
                    ? arena_format(sink->arena,
                                   REPLICAS_TEXT "%u" TEMPLATE_TEXT "%016" PRIx64 BEHIND_TEXT "%u}",
                                   replicas, revision.digest, revision.behind)
                    : arena_format(sink->arena, REPLICAS_TEXT "%u}", replicas),
    };
}

static struct facts cluster_facts(struct knowledge *knowledge, const char *kind,
                                  const char *namespace, const char *name)
{
    const struct fact_source *cluster = knowledge->cluster;
    if (!cluster)
        return (struct facts){0};
    return cluster->find(cluster->context, kind, namespace, name, knowledge->arena);
}

/* A fact was checked when it was written; one that does not read back counts as unknown. */
static const void *decode(struct knowledge *knowledge, const struct fact_type *type,
                          const struct fact *fact)
{
    struct error error;
    struct arena scratch = {0};
    struct document document = {
        .value = tree_of_json(&scratch, json_loads(fact->text, JSON_ALLOW_NUL, NULL)),
        .file = fact->kind,
        .oddity = &(struct oddity){.any_sign = true}};
    struct fields fields = {&document, knowledge->arena, &error, false};
    if (!document.value)
        return NULL;
    struct object object = object_read(&fields, document.value, fact->namespace);
    const void *decoded = type->decode(&fields, &object);
    arena_free(&scratch);
    return fields.failed ? NULL : decoded;
}

/* Applying a chart's claim or volume again does not unbind it. */
static bool yields_to_cluster(const struct fact_type *type, const void *own)
{
    if (type == &fact_types[FACT_OF_VOLUME])
        return !((const struct volume *)own)->live;
    return type == &fact_types[FACT_OF_CLAIM] && !((const struct volume_claim *)own)->live;
}

static const void *look_up(struct knowledge *knowledge, const struct fact_type *type,
                           const char *namespace, const char *name)
{
    const uint32_t *position = position_of(knowledge->input, type->stored, namespace, name);
    const void *own =
        position ? decode(knowledge, type, &knowledge->input->facts->items[*position]) : NULL;
    if (own && !yields_to_cluster(type, own))
        return own;
    struct facts found = cluster_facts(knowledge, type->stored, namespace, name);
    return found.count ? decode(knowledge, type, &found.items[0]) : own;
}

const void *knowledge_find(struct knowledge *knowledge, enum fact_kind kind, const char *namespace,
                           const char *name)
{
    const struct fact_type *type = &fact_types[kind];
    void **slot =
        map_slot(&knowledge->answers, knowledge->arena, fact_hash(type->stored, namespace, name));
    if (!*slot) {
        const void *answer = look_up(knowledge, type, namespace, name);
        *slot = arena_copy(knowledge->arena, (const void *)&answer, sizeof answer);
    }
    return *(const void **)*slot;
}

static int fact_order(const void *a, const void *b)
{
    return strcmp(((const struct fact *)a)->name, ((const struct fact *)b)->name);
}

static void add_decoded(struct knowledge *knowledge, const struct fact_type *type,
                        struct facts *facts, struct decoded_facts *list)
{
    LIST_SORT(facts, fact_order);
    LIST_EACH(fact, facts) {
        const void *decoded = decode(knowledge, type, fact);
        if (decoded)
            *LIST_PUSH(knowledge->arena, list) = decoded;
    }
}

/* Sorts the input's facts of one kind by namespace, once, however many namespaces ask. */
static struct facts input_facts(struct knowledge *knowledge, const struct fact_type *type,
                                const char *namespace)
{
    struct arena *arena = knowledge->arena;
    void **slot = map_slot(&knowledge->answers, arena, hash_string(type->stored, 2));
    if (!*slot) {
        *slot = ARENA_NEW(arena, struct map, 1);
        LIST_EACH(fact, knowledge->input->facts) {
            if (!text_equal(fact->kind, type->stored))
                continue;
            void **list = map_slot_string(*slot, arena, fact->namespace);
            struct facts *facts = slot_value(list, arena, sizeof *facts);
            *LIST_PUSH(arena, facts) = *fact;
        }
    }
    const struct facts *facts = map_find_string(*slot, namespace);
    return facts ? *facts : (struct facts){0};
}

const struct decoded_facts *knowledge_list(struct knowledge *knowledge, enum fact_kind kind,
                                           const char *namespace)
{
    const struct fact_type *type = &fact_types[kind];
    uint64_t hash = fact_hash(type->stored, namespace, NULL);
    struct decoded_facts *list = map_find(&knowledge->answers, hash);
    if (list)
        return list;
    struct facts facts = input_facts(knowledge, type, namespace);
    struct facts stored = cluster_facts(knowledge, type->stored, namespace, NULL);
    LIST_EACH(fact, &stored)
        if (!position_of(knowledge->input, type->stored, namespace, fact->name))
            *LIST_PUSH(knowledge->arena, &facts) = *fact;
    list = ARENA_NEW(knowledge->arena, struct decoded_facts, 1);
    add_decoded(knowledge, type, &facts, list);
    *map_slot(&knowledge->answers, knowledge->arena, hash) = list;
    return list;
}

static bool meets(const struct fact *fact, const struct fact_query *query)
{
    return text_equal(fact->kind, query->kind) &&
           (!query->having || strstr(fact->text, query->having)) &&
           !(query->lacking && strstr(fact->text, query->lacking));
}

static struct facts cluster_search(struct knowledge *knowledge, const struct fact_query *query)
{
    const struct fact_source *cluster = knowledge->cluster;
    return cluster ? cluster->search(cluster->context, query, knowledge->arena) : (struct facts){0};
}

struct decoded_facts knowledge_search(struct knowledge *knowledge, enum fact_kind kind,
                                      struct fact_query query)
{
    const struct fact_type *type = &fact_types[kind];
    query.kind = type->stored;
    struct facts facts = {0};
    LIST_EACH(fact, knowledge->input->facts)
        if ((!query.most || facts.count < query.most) && meets(fact, &query))
            *LIST_PUSH(knowledge->arena, &facts) = *fact;
    struct facts stored = cluster_search(knowledge, &query);
    LIST_EACH(fact, &stored)
        if (!position_of(knowledge->input, type->stored, fact->namespace, fact->name))
            *LIST_PUSH(knowledge->arena, &facts) = *fact;
    struct decoded_facts list = {0};
    add_decoded(knowledge, type, &facts, &list);
    return list;
}

bool knowledge_lists(struct knowledge *knowledge, enum fact_kind kind)
{
    struct fact_query query = {fact_types[kind].stored, .most = 1};
    void **slot = knowledge_memo(knowledge, hash_string(query.kind, 3));
    if (!*slot) {
        bool any = cluster_search(knowledge, &query).count > 0;
        *slot = arena_copy(knowledge->arena, &any, sizeof any);
    }
    return *(bool *)*slot;
}

bool knowledge_in_input(const struct knowledge *knowledge, enum fact_kind kind,
                        const char *namespace, const char *name)
{
    return position_of(knowledge->input, fact_types[kind].stored, namespace, name) != NULL;
}

const char *knowledge_text(struct knowledge *knowledge, enum fact_kind kind, const char *namespace,
                           const char *name)
{
    const char *stored = fact_types[kind].stored;
    const uint32_t *position = position_of(knowledge->input, stored, namespace, name);
    if (position)
        return knowledge->input->facts->items[*position].text;
    struct facts found = cluster_facts(knowledge, stored, namespace, name);
    return found.count ? found.items[0].text : NULL;
}

void **knowledge_memo(struct knowledge *knowledge, uint64_t key)
{
    return map_slot(&knowledge->answers, knowledge->arena, key);
}

bool knowledge_replicas(struct knowledge *knowledge, const struct workload_ref *ref,
                        uint32_t *replicas)
{
    struct facts found =
        cluster_facts(knowledge, workload_fact(knowledge->arena, ref), ref->namespace, ref->name);
    if (found.count == 0 || !text_starts(found.items[0].text, REPLICAS_TEXT))
        return false;
    *replicas = (uint32_t)strtoul(found.items[0].text + strlen(REPLICAS_TEXT), NULL, 10);
    return true;
}

struct revision knowledge_revision(struct knowledge *knowledge, const struct workload_ref *ref)
{
    struct facts found =
        cluster_facts(knowledge, workload_fact(knowledge->arena, ref), ref->namespace, ref->name);
    const char *text = found.count ? strstr(text_or(found.items[0].text, ""), TEMPLATE_TEXT) : NULL;
    if (!text)
        return (struct revision){0};
    char *rest;
    uint64_t digest = strtoull(text + strlen(TEMPLATE_TEXT), &rest, 16);
    if (!text_starts(rest, BEHIND_TEXT))
        return (struct revision){0};
    return (struct revision){digest, (uint32_t)strtoul(rest + strlen(BEHIND_TEXT), NULL, 10)};
}
