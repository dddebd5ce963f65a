#include "input/prune.h"

/* Far more than the indentation of the deepest line. */
enum { BLANKS_MOST = 1 << 20 };

struct pruner {
    struct stream *stream;
    struct buffer *out;
    int outer;                              /* the depth around the object */
    int depth;                              /* with that */
    size_t taken;                           /* bytes other than blanks, copied or not */
    bool is_object[PRUNE_NESTING_MOST + 1]; /* by depth */

    /* Where in `out` the latest string begins, and what the keys so far have said. */
    size_t string;
    bool at_api_version;
    bool in_free_part;
    bool may_be_deep;
    bool cut;
    bool cut_elsewhere; /* than in the free part */
};

static void take_byte(struct pruner *pruner)
{
    if (pruner->depth <= LIMIT_NESTING)
        buffer_byte(pruner->out, pruner->stream->data[pruner->stream->at]);
    pruner->stream->at++;
    pruner->taken++;
}

static bool latest_string_is(const struct pruner *pruner, const char *quoted)
{
    return text_starts(buffer_text(pruner->out) + pruner->string, quoted);
}

static bool take_string(struct pruner *pruner)
{
    struct buffer *out = pruner->out;
    pruner->string = out->size;
    take_byte(pruner);
    for (bool escaped = false, open = true; open;) {
        int byte = stream_peek(pruner->stream, 0);
        if (byte < ' ' || pruner->taken > LIMIT_OBJECT_BYTES)
            return false;
        take_byte(pruner);
        open = escaped || byte != '"';
        escaped = !escaped && byte == '\\';
    }
    if (pruner->at_api_version)
        pruner->may_be_deep = prune_allows_depth(
            (struct slice){out->data + pruner->string, out->size - pruner->string});
    pruner->at_api_version = false;
    return true;
}

static void take_colon(struct pruner *pruner)
{
    int level = pruner->depth - pruner->outer;
    pruner->at_api_version = level == 1 && latest_string_is(pruner, "\"apiVersion\"");
    if (level <= 2)
        pruner->in_free_part = level == 2 && latest_string_is(pruner, "\"" PRUNE_FREE_KEY "\"");
    take_byte(pruner);
}

static bool take_opening(struct pruner *pruner, int bracket)
{
    if (pruner->depth == PRUNE_NESTING_MOST)
        return false;
    if (pruner->depth == LIMIT_NESTING) {
        buffer_string(pruner->out, " null ");
        pruner->cut = true;
        pruner->cut_elsewhere |= !pruner->in_free_part;
    }
    pruner->is_object[++pruner->depth] = bracket == '{';
    take_byte(pruner);
    return true;
}

static bool take_closing(struct pruner *pruner, int bracket)
{
    take_byte(pruner);
    return pruner->is_object[pruner->depth--] == (bracket == '}');
}

static bool is_blank(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* One blank stays, so that two words do not become one. */
static bool take_blanks(struct pruner *pruner)
{
    size_t blanks = 0;
    for (; blanks < BLANKS_MOST && is_blank(stream_peek(pruner->stream, 0)); blanks++)
        pruner->stream->at++;
    if (pruner->depth <= LIMIT_NESTING)
        buffer_byte(pruner->out, ' ');
    return blanks < BLANKS_MOST;
}

static bool take_next(struct pruner *pruner)
{
    int byte = stream_peek(pruner->stream, 0);
    if (is_blank(byte))
        return take_blanks(pruner);
    if (byte < ' ' || pruner->taken > LIMIT_OBJECT_BYTES)
        return false;
    if (byte == '"')
        return take_string(pruner);
    if (byte == '{' || byte == '[')
        return take_opening(pruner, byte);
    if (byte == '}' || byte == ']')
        return take_closing(pruner, byte);
    if (byte == ':')
        take_colon(pruner);
    else
        take_byte(pruner);
    return true;
}

enum pruning prune_object(struct stream *stream, int depth, struct buffer *out)
{
    struct pruner pruner = {.stream = stream, .out = out, .outer = depth, .depth = depth};
    do {
        if (depth >= LIMIT_NESTING || !take_next(&pruner))
            return PRUNE_REFUSED;
    } while (pruner.depth > depth);
    stream->at--;
    if (pruner.cut_elsewhere && !pruner.may_be_deep)
        return PRUNE_REFUSED;
    return pruner.cut ? PRUNE_CUT : PRUNE_WHOLE;
}
