/* Stored records: any bytes are safe to decode, and what decodes can be stored again. */
#include "base/memory.h"
#include "stored.h"

static const struct schema *const schemas[] = {
    &schema_node,   &schema_traits,     &schema_pod,     &schema_fact,
    &schema_drain,  &schema_request,    &schema_config,  &schema_group,
    &schema_ending, &schema_dependency, &schema_account,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        void *value = arena_alloc(&arena, 1, schemas[i]->size);
        if (codec_decode(schemas[i], (struct slice){data, size}, &arena, value))
            require_storable(schemas[i], value);
    }
    arena_free(&arena);
    return 0;
}
