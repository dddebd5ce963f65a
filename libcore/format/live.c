/* Reading a list of live group names, which stands in for pods where there are none.
 *
 * A name that is misread purges a running job, so what is not a list of names is refused.
 */
#include "format/format.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t"

enum { LINE_BYTES_MOST = 4096 };

struct live_reading {
    FILE *stream;
    const char *file;
    long line;
    struct arena *arena;
    struct map *names;
    struct strings comments;
};

static void add_name(struct live_reading *reading, const char *name, size_t length)
{
    while (length > 0 && strchr(BLANKS, name[length - 1]))
        length--;
    *map_slot_bytes(reading->names, reading->arena, name, length) = reading->names;
}

static bool add_line(struct live_reading *reading, const char *text, struct error *error)
{
    if (text_starts(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    text += strspn(text, BLANKS);
    if (text_starts(text, "{\"") || text_starts(text, "[\"") || text_equal(text, "{") ||
        text_equal(text, "["))
        return fail_input(error, "%s:%ld: this is JSON; --live takes one group name a line",
                          reading->file, reading->line);
    if (*text == '#')
        *LIST_PUSH(reading->arena, &reading->comments) = arena_string(reading->arena, text);
    if (*text == '\0' || *text == '#')
        return true;
    const char *last_quote = strrchr(text, '"');
    if (*text == '"' && last_quote > text)
        add_name(reading, text + 1, (size_t)(last_quote - text - 1));
    /* A name may hold a # itself, so a line that ends in a comment counts both ways. */
    add_name(reading, text, strlen(text));
    for (const char *mark = text; (mark = strchr(mark + 1, '#'));) {
        if (strchr(BLANKS, mark[-1])) {
            add_name(reading, text, (size_t)(mark - text));
            break;
        }
    }
    return true;
}

static bool read_lines(struct live_reading *reading, struct error *error)
{
    char text[LINE_BYTES_MOST + 1];
    size_t length = 0;
    for (int byte = 0; byte != EOF;) {
        byte = getc_unlocked(reading->stream);
        if (byte == EOF || byte == '\n' || byte == '\r') {
            text[length] = '\0';
            if (!add_line(reading, text, error))
                return false;
            length = 0;
            reading->line += byte == '\n';
        } else if (byte < ' ' && byte != '\t') {
            return fail_input(error,
                              "%s:%ld: a control character; --live takes one group name a line, "
                              "in UTF-8, neither UTF-16 nor compressed",
                              reading->file, reading->line);
        } else if (length == LINE_BYTES_MOST) {
            return fail_input(error, "%s:%ld: over the limit of %d bytes in a line", reading->file,
                              reading->line, LINE_BYTES_MOST);
        } else {
            text[length++] = (char)byte;
        }
    }
    return !ferror(reading->stream) || fail_input(error, "%s: %s", reading->file, strerror(errno));
}

bool snapshot_read_live(const char *file, struct arena *arena, struct map *names, int64_t *modified,
                        struct error *error)
{
    bool piped = text_equal(file, "-");
    FILE *stream = piped ? stdin : fopen(file, "re");
    if (!stream)
        return fail_input(error, "%s: %s", file, strerror(errno));
    struct stat status;
    bool regular = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
    *modified = regular && status.st_mtime >= 0 ? status.st_mtime : TIME_NONE;
    struct live_reading reading = {stream, piped ? "stdin" : file, 1, arena, names, {0}};
    bool read = read_lines(&reading, error);
    /* A comment may be a name too, but does not make a list out of nothing. */
    for (uint32_t i = 0; names->count > 0 && i < reading.comments.count; i++)
        add_name(&reading, reading.comments.items[i], strlen(reading.comments.items[i]));
    if (!piped)
        fclose(stream);
    return read;
}
