/* The standard streams: writes that cannot fail in silence, and text that is safe to show. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "base/base.h"

/* Call first. It names the command in diagnostics, turns the signals of a failed write into errors
 * and exhaustion of memory into exit 3, and fails if stdout is closed. */
bool console_open(const char *command, struct error *error);

/* Writes all of it to stdout. After a failure errno tells the cause. */
bool console_write(struct slice bytes, struct error *error);
/* The same to any descriptor. */
bool console_write_to(int descriptor, struct slice bytes);
/* Writes lines that console_note() made to stderr. */
void console_write_notes(struct slice notes);

/* Appends the line `command: text`, made printable. */
void console_note(struct buffer *notes, const char *text);
/* Writes such a line to stderr at once. */
void console_say(const char *format, ...) PRINTF_LIKE(1);

/* Appends the text with \xNN for control characters and for bytes that are not UTF-8. */
void console_printable(struct buffer *out, const char *text);
bool console_is_utf8(const char *text);

#endif
