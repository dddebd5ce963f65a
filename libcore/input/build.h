/* Checked JSON tokens to values, leaving out what a `keep` tree does not name. */
#ifndef INPUT_BUILD_H
#define INPUT_BUILD_H

#include "input/tokens.h"

struct json_builder {
    struct tokens *tokens;
    /* What positions count from. If NULL they are lines, which costs more but outlives the text. */
    const char *origin;
};

/* Each returns NULL, or a slice of NULL, with the error set. */

struct tree *build_value(const struct json_builder *builder, size_t token, const struct keep *keep);
/* An object in which no key may come twice. Deeper down, the last one counts, as for kubectl. */
struct tree *build_document(const struct json_builder *builder, size_t token,
                            const struct keep *keep);
/* A key with its escapes undone; it may point into the stream. */
struct slice build_key(struct tokens *tokens, size_t token);

#endif
