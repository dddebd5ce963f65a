#include "input/layers.h"

#include "input/build.h"
#include "input/prune.h"

static bool read_element(struct tokens *tokens, const struct document_slot *slot, int depth);

static bool expect(struct tokens *tokens, int byte, const char *expected)
{
    if (tokens_peek(tokens, 0) != byte)
        return tokens_fail(tokens, 0, expected);
    tokens_consume(tokens, 1);
    return true;
}

static bool take_if(struct tokens *tokens, int byte)
{
    if (tokens_peek(tokens, 0) != byte)
        return false;
    tokens_consume(tokens, 1);
    return true;
}

static bool enter(struct tokens *tokens, int depth)
{
    if (depth >= LIMIT_NESTING)
        return file_fail_nesting(tokens->file, tokens_line(tokens, tokens->first));
    tokens_consume(tokens, 1);
    return true;
}

static bool stream_array(struct tokens *tokens, const struct document_slot *slot, int depth)
{
    if (!enter(tokens, depth))
        return false;
    if (take_if(tokens, ']'))
        return true;
    do {
        if (!read_element(tokens, slot, depth + 1))
            return false;
    } while (take_if(tokens, ','));
    return expect(tokens, ']', "a comma or ]");
}

/* Of the checked value, or the key, that comes next. */
static bool weigh(struct tokens *tokens)
{
    size_t span = tokens_span(tokens, tokens->first);
    const uint32_t *offsets = tokens->offsets + tokens->first;
    tokens->file->weight.bytes += offsets[span > 1 ? span - 1 : 1] - offsets[0];
    return tokens->file->weight.bytes <= LIMIT_OBJECT_BYTES ||
           file_fail_bytes(tokens->file, tokens_line(tokens, tokens->first));
}

static struct tree *take_value(struct tokens *tokens, int depth)
{
    if (tokens_check(tokens, SPOT_NONE, depth) == CHECK_FAILED || !weigh(tokens))
        return NULL;
    struct tree *value = build_value(&(struct json_builder){.tokens = tokens}, tokens->first, NULL);
    if (value)
        tokens_consume(tokens, tokens_span(tokens, tokens->first));
    return value;
}

/* A copy of the key, since the text moves on. Takes the colon too. */
static const char *take_key(struct tokens *tokens)
{
    bool quoted = tokens_peek(tokens, 0) == '"';
    if (!quoted || tokens_peek(tokens, 1) != ':') {
        tokens_fail(tokens, quoted, quoted ? "a colon after the key" : "a key in double quotes");
        return NULL;
    }
    struct slice key = build_key(tokens, tokens->first);
    if (!key.data || !weigh(tokens))
        return NULL;
    const char *copy = arena_substring(&tokens->file->reading->values, key.data, key.size);
    tokens_consume(tokens, 2);
    return copy;
}

static bool read_members(struct tokens *tokens, struct tree *object, struct envelope *envelope,
                         enum document_spot spot, int depth);

static bool read_member(struct tokens *tokens, struct tree *object, struct envelope *envelope,
                        enum document_spot spot, int depth)
{
    const char *key = take_key(tokens);
    if (!key)
        return false;
    int bracket = tokens_peek(tokens, 0);
    if (bracket == STREAM_END)
        return tokens_fail(tokens, 0, "a value");
    long line = tokens_line(tokens, tokens->first);
    if (tree_get(object, key))
        return file_fail_repeated(tokens->file, line, key, strlen(key));
    struct arena *arena = &tokens->file->reading->values;
    enum document_spot below = spot_below(spot, key, strlen(key), bracket);
    struct tree *value = below == SPOT_NONE
                             ? take_value(tokens, depth)
                             : tree_new(arena, bracket == '{' ? TREE_OBJECT : TREE_ARRAY, line);
    if (!value)
        return false;
    tree_put(arena, object, key, value);
    if (below == SPOT_NONE)
        return true;
    envelope->streamed |= below >= SPOT_GRAPH;
    if (bracket == '{')
        return read_members(tokens, value, envelope, below, depth);
    struct document_slot slot = slot_at(below, envelope);
    return stream_array(tokens, &slot, depth);
}

static bool read_members(struct tokens *tokens, struct tree *object, struct envelope *envelope,
                         enum document_spot spot, int depth)
{
    if (!enter(tokens, depth))
        return false;
    if (take_if(tokens, '}'))
        return true;
    do {
        if (!read_member(tokens, object, envelope, spot, depth + 1))
            return false;
    } while (take_if(tokens, ','));
    return expect(tokens, '}', "a comma or }");
}

static bool read_envelope(struct tokens *tokens, const struct document_slot *slot, int depth)
{
    long line = tokens_line(tokens, tokens->first);
    struct envelope envelope = {.value =
                                    tree_new(&tokens->file->reading->values, TREE_OBJECT, line)};
    bool done = read_members(tokens, envelope.value, &envelope, SPOT_DOCUMENT, depth) &&
                file_deliver_envelope(tokens->file, slot, &envelope, line);
    buffer_free(&envelope.held);
    return done;
}

/* What the keys of a checked object say before it is built. */
struct glance {
    const char *api_version;
    const char *kind;
    bool has_items;
};

static bool token_is(const struct tokens *tokens, size_t token, const char *quoted)
{
    return memcmp(tokens_text(tokens, token), quoted, strlen(quoted)) == 0;
}

static const char *glance_at_string(struct tokens *tokens, size_t token)
{
    if (*tokens_text(tokens, token) != '"' || token_is(tokens, token, "\"\""))
        return NULL;
    return arena_substring(&tokens->file->reading->values, tokens_text(tokens, token) + 1,
                           tokens_length(tokens, token) - 2);
}

/* False if an escape hides what they say, as in "apps\/v1". */
static bool glance_at(struct tokens *tokens, struct glance *glance)
{
    size_t end = tokens->first + tokens_span(tokens, tokens->first) - 1;
    for (size_t key = tokens->first + 1; key < end; key += 3 + tokens_span(tokens, key + 2)) {
        if (token_is(tokens, key, "\"apiVersion\""))
            glance->api_version = glance_at_string(tokens, key + 2);
        else if (token_is(tokens, key, "\"kind\""))
            glance->kind = glance_at_string(tokens, key + 2);
        else if (token_is(tokens, key, "\"items\""))
            glance->has_items = true;
        else if (memchr(tokens_text(tokens, key), '\\', tokens_length(tokens, key)))
            return false;
    }
    return !(glance->api_version && strchr(glance->api_version, '\\')) &&
           !(glance->kind && strchr(glance->kind, '\\'));
}

/* A second try at an object that was refused for its nesting or its bytes. If this one is refused
 * too, the first error stands. */
static bool read_pruned(struct tokens *tokens, const struct document_slot *slot, int depth)
{
    struct input_file *file = tokens->file;
    if (!file->reading->handler->live || tokens->pruned)
        return false;
    long line = tokens_line(tokens, tokens->first);
    struct buffer text = {0};
    tokens->stream->at = tokens->offsets[tokens->first];
    enum pruning pruning = prune_object(tokens->stream, depth, &text);
    bool done = pruning != PRUNE_REFUSED;
    if (done) {
        struct slice rest = buffer_slice(&text);
        struct stream stream = {stream_read_slice, &rest, file->reading->error,
                                .newlines = line - 1};
        struct tokens copy = {.file = file, .stream = &stream, .pruned = true};
        *file->reading->error = (struct error){0};
        file->mended = pruning == PRUNE_CUT ? PRUNE_CAUSE : NULL;
        tokens_restart(&copy);
        done = read_element(&copy, slot, depth);
        tokens_free(&copy);
        stream_free(&stream);
    }
    buffer_free(&text);
    if (!done)
        return false;
    tokens->failed = tokens->excessive = false;
    tokens_restart(tokens);
    return expect(tokens, '}', "a comma or }");
}

static bool read_object(struct tokens *tokens, const struct document_slot *slot, int depth)
{
    struct input_file *file = tokens->file;
    bool typed = slot_takes_lists(slot);
    enum check check = tokens_check(tokens, typed ? SPOT_DOCUMENT : SPOT_NONE, depth);
    if (check == CHECK_FAILED)
        return tokens->excessive && read_pruned(tokens, slot, depth);
    struct glance glance = {0};
    if (check == CHECK_STREAMED || (typed && (!glance_at(tokens, &glance) || glance.has_items)))
        return read_envelope(tokens, slot, depth);

    struct object_weight outer = file->weight;
    if (!weigh(tokens)) {
        file->weight = outer;
        return read_pruned(tokens, slot, depth);
    }
    bool held = !file_find_type(file, slot, &glance.api_version, &glance.kind);
    const struct keep *keep = held ? NULL : file_keep(file, glance.api_version, glance.kind);
    struct json_builder builder = {tokens, held ? NULL : tokens_text(tokens, tokens->first)};
    struct document document = {
        .api_version = glance.api_version,
        .kind = glance.kind,
        .line = tokens_line(tokens, tokens->first),
        .source = &(struct document_source){builder.origin},
    };
    document.value = build_document(&builder, tokens->first, keep);
    if (!document.value || !file_deliver(file, slot, &document))
        return false;
    tokens_consume(tokens, tokens_span(tokens, tokens->first));
    return true;
}

static bool read_element(struct tokens *tokens, const struct document_slot *slot, int depth)
{
    struct input_file *file = tokens->file;
    int byte = tokens_peek(tokens, 0);
    if (byte == '[' && slot->in_array)
        return stream_array(tokens, slot, depth);
    if (byte != '{')
        return tokens_check(tokens, SPOT_NONE, depth) != CHECK_FAILED &&
               file_refuse_element(file, slot->part, tokens_line(tokens, tokens->first));
    struct arena_mark mark = arena_mark(&file->reading->values);
    struct object_weight outer = file->weight;
    bool done = read_object(tokens, slot, depth);
    file->weight = outer;
    arena_rewind(&file->reading->values, mark);
    if (done)
        tokens_unpin(tokens);
    return done;
}

bool json_read(struct tokens *tokens, bool may_be_yaml)
{
    tokens_restart(tokens);
    tokens->pinned = may_be_yaml;
    for (int byte; (byte = tokens_peek(tokens, 0)) == '{' || byte == '[';) {
        struct document_slot slot = {.part = DOCUMENT_WHOLE, .in_array = byte == '['};
        if (!read_element(tokens, &slot, 0))
            return false;
        tokens_unpin(tokens);
    }
    return !tokens->failed;
}
