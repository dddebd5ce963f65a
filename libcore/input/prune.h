/* Pruning a live object that is over the limit of nesting or of bytes.
 *
 * An API server stores a custom resource, or any object's managedFields, to 10,000 levels, and
 * kubectl's indentation then makes hundreds of megabytes of a few kilobytes. Nothing that is read
 * lies that deep, so such an object is read without its indentation and its deepest parts.
 */
#ifndef INPUT_PRUNE_H
#define INPUT_PRUNE_H

#include "input/stream.h"

#define PRUNE_FREE_KEY "managedFields"
#define PRUNE_CAUSE "nesting is deeper than the limit"

/* The server's own limit, and room for the list around the object. */
enum { PRUNE_NESTING_MOST = 10000 + LIMIT_NESTING };

/* Kinds of the core group have no field that takes any JSON, but for PRUNE_FREE_KEY. */
static inline bool prune_allows_depth(struct slice api_version)
{
    return api_version.size > 0 && memchr(api_version.data, '/', api_version.size);
}

enum pruning {
    PRUNE_REFUSED, /* no server holds such an object, or it is damaged */
    PRUNE_WHOLE,
    PRUNE_CUT,
};

/* Copies the JSON object at the stream's `at`, which stands inside `depth` brackets, and leaves
 * `at` on its closing bracket. The copy's grammar is still to be checked. */
enum pruning prune_object(struct stream *stream, int depth, struct buffer *out);

#endif
