/* Label selectors: each is read, or refused with a cause. */
#include "format/native/native.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct filter filter = {0};
    struct error error = {0};
    const char *text = arena_substring(&arena, (const char *)data, size);
    REQUIRE(native_parse_selector(text, &arena, &filter, &error) || error.kind == ERROR_INPUT);
    arena_free(&arena);
    return 0;
}
