/* CEL: each expression is refused with a cause, or gives the same value each time that it runs. */
#include "cel/cel.h"
#include "fuzz.h"

static struct cel_value map_of(const struct cel_value *items, size_t size)
{
    return (struct cel_value){CEL_MAP, (uint32_t)(size / sizeof *items / 2), .items = items};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct cel_value none = {.type = CEL_MAP};
    const struct cel_value own[] = {
        cel_string("s"),      cel_string("NVIDIA A100"), cel_string("i"),
        cel_int(3),           cel_string("b"),           cel_bool(true),
        cel_string("v"),      cel_semver("8.9.0-rc.1"),  cel_string("q"),
        cel_quantity("40Gi"), cel_string("u"),           cel_beyond("unknown"),
    };
    const struct cel_value domains[] = {cel_string("a"), map_of(own, sizeof own)};
    struct cel_value device = map_of(domains, sizeof domains);
    device.fallback = &none;

    struct arena arena = {0};
    const char *text = arena_substring(&arena, (const char *)data, size);
    const char *cause;
    const struct cel_program *program = cel_compile(text, "d", &arena, &cause);
    REQUIRE(!program != !cause);
    if (program) {
        struct cel_value first = cel_evaluate(program, device, &arena);
        struct cel_value again = cel_evaluate(program, device, &arena);
        REQUIRE(first.type == again.type && first.count == again.count);
        REQUIRE(first.type != CEL_BOOL || (first.number == again.number && !(first.number & ~1)));
        REQUIRE((first.type != CEL_ERROR && first.type != CEL_BEYOND) || *first.text);
    }
    arena_free(&arena);
    return 0;
}
