#include "input/slim.h"

/* Far more than the indentation of the deepest line. */
enum { BLANKS_MOST = 1 << 20 };

struct slimmer {
    struct stream *stream;
    struct buffer *out;
    int outer;                             /* the depth around the object */
    int depth;                             /* with that */
    size_t taken;                          /* bytes other than blanks, copied or not */
    bool is_object[SLIM_NESTING_MOST + 1]; /* by depth */

    /* Where in `out` the latest string begins, and what the keys so far have said. */
    size_t string;
    bool at_api_version;
    bool in_free_part;
    bool may_be_deep;
    bool cut;
    bool cut_elsewhere; /* than in the free part */
};

static void take_byte(struct slimmer *slimmer)
{
    if (slimmer->depth <= LIMIT_NESTING)
        buffer_byte(slimmer->out, slimmer->stream->data[slimmer->stream->at]);
    slimmer->stream->at++;
    slimmer->taken++;
}

static bool latest_string_is(const struct slimmer *slimmer, const char *quoted)
{
    return text_starts(buffer_text(slimmer->out) + slimmer->string, quoted);
}

static bool take_string(struct slimmer *slimmer)
{
    struct buffer *out = slimmer->out;
    slimmer->string = out->size;
    take_byte(slimmer);
    for (bool escaped = false, open = true; open;) {
        int byte = stream_peek(slimmer->stream, 0);
        if (byte < ' ' || slimmer->taken > LIMIT_OBJECT_BYTES)
            return false;
        take_byte(slimmer);
        open = escaped || byte != '"';
        escaped = !escaped && byte == '\\';
    }
    if (slimmer->at_api_version)
        slimmer->may_be_deep = slim_allows_depth(
            (struct slice){out->data + slimmer->string, out->size - slimmer->string});
    slimmer->at_api_version = false;
    return true;
}

static void take_colon(struct slimmer *slimmer)
{
    int level = slimmer->depth - slimmer->outer;
    slimmer->at_api_version = level == 1 && latest_string_is(slimmer, "\"apiVersion\"");
    if (level <= 2)
        slimmer->in_free_part = level == 2 && latest_string_is(slimmer, "\"" SLIM_FREE_KEY "\"");
    take_byte(slimmer);
}

static bool take_opening(struct slimmer *slimmer, int bracket)
{
    if (slimmer->depth == SLIM_NESTING_MOST)
        return false;
    if (slimmer->depth == LIMIT_NESTING) {
        buffer_string(slimmer->out, " null ");
        slimmer->cut = true;
        slimmer->cut_elsewhere |= !slimmer->in_free_part;
    }
    slimmer->is_object[++slimmer->depth] = bracket == '{';
    take_byte(slimmer);
    return true;
}

static bool take_closing(struct slimmer *slimmer, int bracket)
{
    take_byte(slimmer);
    return slimmer->is_object[slimmer->depth--] == (bracket == '}');
}

static bool is_blank(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* One blank stays, so that two words do not become one. */
static bool take_blanks(struct slimmer *slimmer)
{
    size_t blanks = 0;
    for (; blanks < BLANKS_MOST && is_blank(stream_peek(slimmer->stream, 0)); blanks++)
        slimmer->stream->at++;
    if (slimmer->depth <= LIMIT_NESTING)
        buffer_byte(slimmer->out, ' ');
    return blanks < BLANKS_MOST;
}

static bool take_next(struct slimmer *slimmer)
{
    int byte = stream_peek(slimmer->stream, 0);
    if (is_blank(byte))
        return take_blanks(slimmer);
    if (byte < ' ' || slimmer->taken > LIMIT_OBJECT_BYTES)
        return false;
    if (byte == '"')
        return take_string(slimmer);
    if (byte == '{' || byte == '[')
        return take_opening(slimmer, byte);
    if (byte == '}' || byte == ']')
        return take_closing(slimmer, byte);
    if (byte == ':')
        take_colon(slimmer);
    else
        take_byte(slimmer);
    return true;
}

enum slimming slim_object(struct stream *stream, int depth, struct buffer *out)
{
    struct slimmer slimmer = {.stream = stream, .out = out, .outer = depth, .depth = depth};
    do {
        if (depth >= LIMIT_NESTING || !take_next(&slimmer))
            return SLIM_REFUSED;
    } while (slimmer.depth > depth);
    stream->at--;
    if (slimmer.cut_elsewhere && !slimmer.may_be_deep)
        return SLIM_REFUSED;
    return slimmer.cut ? SLIM_CUT : SLIM_WHOLE;
}
