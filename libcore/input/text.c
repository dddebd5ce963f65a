#include "input/layers.h"
#include "input/yaml/yaml.h"

#include <ctype.h>
#include <fnmatch.h>

#define TABLE "this is kubectl's table output, not JSON or YAML; run kubectl with -o json"
#define MESSAGE "this is an error message, not JSON or YAML; the command that wrote it has failed"
#define TOML "this is TOML, which is not read; give the JSON that `flux config get` prints"

enum { CLAIM_BYTES = 256, CLAIM_LINES_BYTES = 1 << 20 };

/* First lines that tell what went wrong. Some of them are valid YAML. */
static const struct mistake {
    const char *pattern;
    const char *cause;
} mistakes[] = {
    {"NAME[ \t]*", TABLE},
    {"NAMESPACE[ \t]*", TABLE},
    {"Name:  *", "this is the output of kubectl describe; run kubectl get with -o json"},
    {"No resources found*", "kubectl found no resources, and said so in text; run it with -o json"},
    {"Error from server*", MESSAGE},
    {"[Ee]rror: *", MESSAGE},
    {"The connection to the server *", MESSAGE},
    {"Unable to connect to the server*", MESSAGE},
    {"[EF][0-9][0-9][0-9][0-9] [0-9][0-9]:*", MESSAGE},
    {"Warning: *", "this is a warning, not JSON or YAML; keep stderr out of the input"},
    {"```*", "this is a Markdown code fence, not JSON or YAML; remove it"},
    {"/[/*]*", "JSON and YAML have no such comments; start the line with #"},
    {"<[a-zA-Z?!]*", "this is HTML or XML, not JSON or YAML"},
};

/* What lies before the next value. */
struct gap {
    bool separated; /* it follows the start of the file, a --- or a log */
    size_t indent;  /* blanks after the stream's `at`, which YAML needs to see */
    int byte;       /* after those, or STREAM_END */
};

static bool at_document_marker(struct stream *stream)
{
    if (!stream_starts(stream, "---") && !stream_starts(stream, "..."))
        return false;
    return stream_peek(stream, 3) <= ' ';
}

static bool skip_helm(struct input_file *file, struct stream *stream, size_t *crossed)
{
    size_t start = stream_position(stream);
    bool skipped = helm_skip(file, stream);
    *crossed += stream_position(stream) - start;
    return skipped;
}

/* Moves past blank lines, comments, document markers, byte order marks, logs and helm's own
 * lines. */
static bool cross_gap(struct input_file *file, struct stream *stream, struct gap *gap)
{
    bool in_comment = false;
    gap->indent = 0;
    for (size_t crossed = 0; crossed <= LIMIT_OBJECT_BYTES; crossed++) {
        int byte = gap->byte = stream_peek(stream, gap->indent);
        if (byte == STREAM_END)
            return !stream->failed;
        if (byte == '\n' || byte == '\r' || byte == '#' || in_comment) {
            in_comment = byte != '\n' && byte != '\r';
            stream->at += gap->indent + 1;
            gap->indent = 0;
        } else if (byte == ' ' || byte == '\t') {
            gap->indent++;
        } else if (stream_starts(stream, STREAM_BOM) || at_document_marker(stream)) {
            stream->at += 3;
            crossed += 2;
            gap->separated = true;
        } else if (logs_start(stream)) {
            if (!logs_skip(file, stream))
                return false;
            gap->separated = true;
        } else if (helm_may_start(byte) && skip_helm(file, stream, &crossed)) {
            gap->separated = true;
        } else {
            return true;
        }
    }
    return file_fail_bytes(file, stream_line(stream, stream->at));
}

/* Whether a line might open YAML objects: a key and a value that is no sentence, or a sign that
 * only YAML uses. */
static bool opens_objects(const char *line)
{
    if (line[0] == '-' && (line[1] == ' ' || line[1] == '\0'))
        line += 1 + strspn(line + 1, " ");
    if (*line == '\0' || *line == '{' || *line == '&' || strncmp(line, "!!", 2) == 0 ||
        strncmp(line, "%YAML", 5) == 0)
        return true;
    line += strcspn(line, ": \t");
    line += strspn(line, " \t");
    if (line[0] != ':' || (unsigned char)line[1] > ' ')
        return false;
    char value[256];
    size_t length = strcspn(line, "#\"'[{");
    memcpy(value, line, length);
    value[length] = '\0';
    return fnmatch(": *[! ] [! ]* [! ]* [! ]*", value, 0) != 0;
}

static bool read_block_yaml(struct input_file *file, struct stream *stream, const struct gap *gap)
{
    char first[256];
    stream_copy_line(stream, gap->indent, first, sizeof first);
    if (stream->failed)
        return false;
    long line = stream_line(stream, stream->at);
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        if (fnmatch(mistakes[i].pattern, first, 0) == 0)
            return file_refuse(file, line, mistakes[i].cause);
    }
    if (!gap->separated)
        return file_refuse(file, line, "invalid JSON: unexpected text after a value");
    file->passed_over = file->objects == 0 && !opens_objects(first) && !file_is_meant(file);
    return !file->passed_over && yaml_read(file, stream);
}

/* YAML's flow style opens as JSON does, and would find a meaning in much broken JSON. So what has
 * its first key in double quotes gets a second reading only for the sake of a comment. */
static bool read_flow_yaml(struct input_file *file, struct stream *stream, int unexpected)
{
    const char *opening = stream->data + stream->at;
    char first = opening[strspn(opening, "[ \t\r\n")];
    bool objects = first == '{' || first == '#' || first == '&';
    if (objects && opening[strspn(opening, "[{ \t\r\n")] == '"' && unexpected != '#')
        return false;
    *file->reading->error = (struct error){0};
    if (!objects)
        return file_refuse_element(file, DOCUMENT_WHOLE, stream_line(stream, stream->at));
    return yaml_read(file, stream);
}

/* Whether the line that starts there is [table], [[table]] or key = value. What opens as JSON or
 * YAML does is not waited for. */
static bool is_toml(struct stream *stream, size_t at)
{
    size_t brackets = 0;
    while (brackets < 2 && stream_peek(stream, at + brackets) == '[')
        brackets++;
    if (!islower(stream_peek(stream, at + brackets)))
        return false;
    char line[256];
    stream_copy_line(stream, at + brackets, line, sizeof line);
    const char *rest = line;
    while (isalnum((unsigned char)*rest) || (*rest && strchr("._-\"", *rest)))
        rest++;
    rest += strspn(rest, " \t");
    if (brackets)
        return *rest == ']' && !text_starts(line, "true]") && !text_starts(line, "false]") &&
               !text_starts(line, "null]");
    if (*rest != '=')
        return false;
    rest += 1 + strspn(rest + 1, " \t");
    return *rest && (strchr("\"'[{0123456789", *rest) || text_starts(rest, "true") ||
                     text_starts(rest, "false"));
}

static bool read_values(struct input_file *file, struct stream *stream, struct tokens *tokens)
{
    for (struct gap gap = {.separated = true}; cross_gap(file, stream, &gap);
         gap.separated = false) {
        if (gap.byte == STREAM_END)
            return true;
        if (!file->member && file->objects == 0 && is_toml(stream, gap.indent))
            return file_fail(file, stream_line(stream, stream->at), TOML);
        if (gap.byte != '{' && gap.byte != '[')
            return read_block_yaml(file, stream, &gap);
        if (!json_read(tokens, gap.separated))
            return tokens->unexpected && tokens->pinned &&
                   read_flow_yaml(file, stream, tokens->unexpected);
    }
    return false;
}

static bool is_claimed_by_line(const struct input_lines *lines, struct stream *stream)
{
    unsigned memo = 0;
    long number = 1;
    bool start_blank = true; /* the line has only blanks so far */
    for (size_t start = 0, end = 0; end < CLAIM_LINES_BYTES; end++) {
        int byte = stream_peek(stream, end);
        /* A shell's prompt may begin with a bracket too. */
        start_blank = end == start || (start_blank && isblank(stream_peek(stream, end - 1)));
        if (start_blank && (byte == '{' || (byte == '[' && !isalpha(stream_peek(stream, end + 1)))))
            return false;
        if (byte != '\n' && byte != '\r' && byte != STREAM_END)
            continue;
        struct slice line = {stream->data + stream->at + start, end - start};
        enum line_claim claim =
            end > 0 || byte != STREAM_END ? lines->claims_line(line, number++, &memo) : CLAIM_NO;
        if (claim != CLAIM_NOT_YET || byte == STREAM_END)
            return claim == CLAIM_YES;
        end += byte == '\r' && stream_peek(stream, end + 1) == '\n';
        start = end + 1;
    }
    return false;
}

static bool is_claimed(const struct input_lines *lines, struct stream *stream)
{
    if (stream_starts(stream, STREAM_BOM))
        stream->at += strlen(STREAM_BOM);
    if (lines->claims_line)
        return is_claimed_by_line(lines, stream);
    stream_peek(stream, CLAIM_BYTES - 1);
    return lines->claims((struct slice){stream->data + stream->at, stream_available(stream)});
}

static bool read_lines(struct input_file *file, struct stream *stream,
                       const struct input_lines *lines)
{
    for (long number = 1; stream_peek(stream, 0) != STREAM_END; number++) {
        size_t size = 0;
        int byte;
        while ((byte = stream_peek(stream, size)) != '\n' && byte != '\r' && byte != STREAM_END) {
            if (++size > LIMIT_OBJECT_BYTES)
                return file_fail_bytes(file, number);
        }
        struct slice line = {stream->data + stream->at, size};
        if (stream->failed ||
            !lines->line(lines->context, line, file->name, number, file->reading->error))
            return false;
        stream->at += size + (byte != STREAM_END);
        if (byte == '\r' && stream_starts(stream, "\n"))
            stream->at++;
    }
    return !stream->failed;
}

bool text_read(struct input_file *file, struct stream *stream)
{
    const struct input_lines *lines = file->reading->handler->lines;
    while (lines && !is_claimed(lines, stream))
        lines = lines->next;
    if (lines) {
        file->reading->report->saw_lines = true;
        return read_lines(file, stream, lines);
    }
    struct tokens tokens = {.file = file, .stream = stream};
    bool done = read_values(file, stream, &tokens);
    tokens_free(&tokens);
    return done || file->passed_over;
}
