/* JSON, YAML, dumps and UTF-16: the documents do not depend on how the bytes arrive. */
#include "../unit/bytes.h"
#include "fuzz.h"
#include "input/fields.h"

static bool transcribe(void *context, const struct document *document, struct error *error)
{
    struct arena arena = {0};
    struct fields fields = {.document = document, .arena = &arena, .error = error};
    const char *text = tree_dump(&arena, document->value);
    /* jansson writes nothing past a text that is not UTF-8. */
    REQUIRE(tree_is_object(tree_of_json(&arena, json_loads(text, JSON_ALLOW_NUL, NULL))));
    buffer_format(context, "%s %d %s\n", field_place(&fields, document->value, "spec"),
                  document->part, text);
    arena_free(&arena);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer whole = {0};
    struct buffer pieces = {0};
    struct error error = {0};
    struct input_handler handler = {.document = transcribe, .context = &whole};
    bool done = bytes_read((struct slice){data, size}, SIZE_MAX, &handler, &error);
    REQUIRE(done || error.kind == ERROR_INPUT);
    handler.context = &pieces;
    if (done && bytes_read((struct slice){data, size}, piece_for(data, size), &handler, &error))
        REQUIRE(strcmp(buffer_text(&whole), buffer_text(&pieces)) == 0);
    else
        REQUIRE(!done);
    buffer_free(&whole);
    buffer_free(&pieces);
    return 0;
}
