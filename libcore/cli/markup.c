/* Escaping for XML and HTML. */
#include "cli/markup.h"

#include "cli/console.h"

/* XML has no way to write U+FFFE and U+FFFF, nor the controls that console_printable() sees to. */
static const struct {
    const char *text;
    const char *written;
} escapes[] = {
    {"&", "&amp;"},
    {"<", "&lt;"},
    {">", "&gt;"},
    {"\"", "&quot;"},
    {"'", "&apos;"},
    {"\xef\xbf\xbe", "&#xfffd;"},
    {"\xef\xbf\xbf", "&#xfffd;"},
};

/* Gives the number of bytes that it took. */
static size_t write_character(struct buffer *out, const char *at)
{
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (text_starts(at, escapes[i].text)) {
            buffer_string(out, escapes[i].written);
            return strlen(escapes[i].text);
        }
    }
    buffer_byte(out, *at);
    return 1;
}

const char *markup_escaped(const char *text, struct arena *arena)
{
    struct buffer shown = {0};
    struct buffer xml = {0};
    console_printable(&shown, text);
    for (const char *at = buffer_text(&shown); *at;)
        at += write_character(&xml, at);
    const char *copy = arena_string(arena, buffer_text(&xml));
    buffer_free(&shown);
    buffer_free(&xml);
    return copy;
}
