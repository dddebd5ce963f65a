#include "input/yaml/events.h"

#include "input/layers.h"

/* libyaml compares each %TAG with all before it. */
enum { DIRECTIVES_MOST = 1000 };

/* Where the output of a second helm follows the first. Its lines are fed as blank ones. */
static bool skip_helm(struct events *events)
{
    struct stream *stream = events->stream;
    long line = stream_line(stream, stream->at);
    size_t start = stream_position(stream);
    events->mid_line = !helm_skip(events->file, stream);
    events->owed_newlines = stream_line(stream, stream->at) - line;
    events->bytes += stream_position(stream) - start;
    return helm_refuse_notes(events->file, stream);
}

static bool begin_line(struct events *events)
{
    struct stream *stream = events->stream;
    events->mid_line = true;
    if (stream_starts(stream, STREAM_BOM))
        stream->at += strlen(STREAM_BOM);
    if (stream_starts(stream, "%") && ++events->directives > DIRECTIVES_MOST)
        return file_fail(events->file, stream_line(stream, stream->at),
                         "a YAML document has more than the limit of %d directives",
                         DIRECTIVES_MOST);
    if (helm_may_start(stream_peek(stream, 0)))
        return skip_helm(events);
    if (!logs_start(stream))
        return true;
    long line = stream_line(stream, stream->at);
    if (!logs_skip(events->file, stream))
        return false;
    events->owed = "---";
    events->owed_newlines = stream_line(stream, stream->at) - line;
    return true;
}

static size_t feed_owed(struct events *events, unsigned char *into, size_t room)
{
    size_t size = 0;
    for (; size < room && *events->owed; size++)
        into[size] = (unsigned char)*events->owed++;
    for (; size < room && events->owed_newlines > 0; events->owed_newlines--)
        into[size++] = '\n';
    return size;
}

/* Feeds what has arrived, up to the next line that begin_line() should see. */
static size_t feed_text(struct events *events, unsigned char *into, size_t room)
{
    struct stream *stream = events->stream;
    if (stream_peek(stream, 0) == STREAM_END)
        return 0;
    const char *start = stream->data + stream->at;
    const char *end = start + (stream_available(stream) < room ? stream_available(stream) : room);
    const char *at = start;
    do {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        events->mid_line = !newline;
        at = newline ? newline + 1 : end;
    } while (at < end && *at != '=' && *at != '%' && *at != STREAM_BOM[0] && !helm_may_start(*at));
    size_t size = (size_t)(at - start);
    memcpy(into, start, size);
    events->odd_space |= memchr(start, '\xc2', size) && memmem(start, size, ":\xc2\xa0", 3) != NULL;
    stream->at += size;
    events->bytes += size;
    return size;
}

static int feed(void *context, unsigned char *into, size_t room, size_t *size)
{
    struct events *events = context;
    struct stream *stream = events->stream;
    if (events->bytes > LIMIT_OBJECT_BYTES)
        events->failed = !file_fail_bytes(events->file, stream_line(stream, stream->at));
    else if (!events->mid_line && events->owed_newlines == 0)
        events->failed = !begin_line(events);
    if (events->failed)
        return 0;
    *size = feed_owed(events, into, room);
    if (*size == 0)
        *size = feed_text(events, into, room);
    events->failed = stream->failed;
    return !events->failed;
}

void events_begin(struct events *events, struct input_file *file, struct stream *stream)
{
    *events = (struct events){
        .file = file,
        .stream = stream,
        .first_line = stream_line(stream, stream->at),
        .owed = "",
    };
    if (!yaml_parser_initialize(&events->parser))
        memory_exhausted();
    yaml_parser_set_input(&events->parser, feed, events);
    yaml_parser_set_encoding(&events->parser, YAML_UTF8_ENCODING);
}

const char *events_hint(const struct events *events, const char *otherwise)
{
    return events->odd_space ? "; a colon is followed by a no-break space" : otherwise;
}

static const char *hint_at_cause(const struct events *events)
{
    const yaml_parser_t *parser = &events->parser;
    int next = parser->unread > 0 ? *parser->buffer.pointer : STREAM_END;
    if (parser->eof && next == '\0' && parser->problem_mark.index == parser->mark.index)
        return "; was the input cut short?";
    if (next == '\t')
        return "; YAML is indented with spaces, not tabs";
    return events_hint(events, "");
}

/* libyaml's messages are fixed texts, and so never quote the input. */
static bool fail_syntax(struct events *events)
{
    const yaml_parser_t *parser = &events->parser;
    if (parser->error == YAML_READER_ERROR) {
        /* The fault lies just past what was decoded. */
        long ahead = stream_count_newlines((const char *)parser->buffer.pointer,
                                           (size_t)(parser->buffer.last - parser->buffer.pointer));
        return file_fail(events->file, events->first_line + (long)parser->mark.line + ahead,
                         "not UTF-8 text: %s", parser->problem);
    }
    return file_fail(events->file, events->first_line + (long)parser->problem_mark.line,
                     "invalid YAML: %s%s%s%s", parser->problem, parser->context ? " " : "",
                     text_or(parser->context, ""), hint_at_cause(events));
}

bool events_next(struct events *events)
{
    yaml_event_delete(&events->event);
    if (yaml_parser_parse(&events->parser, &events->event))
        return true;
    if (events->parser.error == YAML_MEMORY_ERROR)
        memory_exhausted();
    return !events->failed && fail_syntax(events);
}

long events_line(const struct events *events)
{
    return events->first_line + (long)events->event.start_mark.line;
}

void events_end(struct events *events)
{
    yaml_event_delete(&events->event);
    yaml_parser_delete(&events->parser);
}
