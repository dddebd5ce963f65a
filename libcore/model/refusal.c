#include "model/refusal.h"

#define NAME(value, name, ...) [REASON_##value] = name,
static const char *const names[REASON_COUNT] = {REASONS(NAME)};

const char *reason_name(enum reason_code code)
{
    return names[code];
}

enum reason_code reason_named(const char *name)
{
    for (enum reason_code code = REASON_NONE + 1; code < REASON_COUNT; code++)
        if (text_equal(names[code], name))
            return code;
    return REASON_NONE;
}

struct refusal refusal_of(struct arena *arena, struct reason reason, const char *message)
{
    struct refusal refusal = {.message = message};
    *LIST_PUSH(arena, &refusal.reasons) = reason;
    return refusal;
}
