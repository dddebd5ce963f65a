/* The standard streams. */
#include "cli/console.h"

#include "input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *command_name = "resmatch";

bool console_write_to(int descriptor, struct slice bytes)
{
    const char *rest = bytes.data;
    size_t size = bytes.size;
    while (size > 0) {
        ssize_t written = write(descriptor, rest, size);
        if (written >= 0) {
            rest += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static void die_of_exhaustion(void)
{
    static const char cause[] = ": out of memory\n";
    console_write_to(STDERR_FILENO, (struct slice){command_name, strlen(command_name)});
    console_write_to(STDERR_FILENO, (struct slice){cause, sizeof cause - 1});
    _exit(ERROR_SYSTEM);
}

/* The state file would get the number of a closed stream, and then what is printed. So the number
 * goes to /dev/null, opened the wrong way round, on which the stream still fails. */
static bool stop_gap(int descriptor)
{
    return open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) == descriptor;
}

bool console_open(const char *command, struct error *error)
{
    command_name = command;
    memory_on_exhaustion(die_of_exhaustion);
    embedded_prepare();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    struct pollfd streams[] = {{.fd = STDIN_FILENO}, {.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}};
    poll(streams, COUNT_OF(streams), 0);
    if (streams[STDOUT_FILENO].revents & POLLNVAL)
        return fail_system(error, "standard output is closed");
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if ((streams[i].revents & POLLNVAL) && !stop_gap(streams[i].fd))
            return fail_system(error, "/dev/null: %s", strerror(errno));
    return true;
}

bool console_write(struct slice bytes, struct error *error)
{
    if (console_write_to(STDOUT_FILENO, bytes))
        return true;
    int cause = errno;
    fail_system(error, "cannot write to standard output: %s", strerror(cause));
    errno = cause;
    return false;
}

void console_write_notes(struct slice notes)
{
    console_write_to(STDERR_FILENO, notes);
}

void console_note(struct buffer *notes, const char *text)
{
    buffer_format(notes, "%s: ", command_name);
    console_printable(notes, text);
    buffer_byte(notes, '\n');
}

void console_say(const char *format, ...)
{
    char text[2 * sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct buffer note = {0};
    console_note(&note, text);
    console_write_notes(buffer_slice(&note));
    buffer_free(&note);
}

bool console_is_utf8(const char *text)
{
    json_t *checked = json_string(text);
    json_decref(checked);
    return checked != NULL;
}

/* U+0080 to U+009F, which some terminals obey. */
static bool starts_c1_control(const unsigned char *at)
{
    return at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f;
}

void console_printable(struct buffer *out, const char *text)
{
    bool utf8 = console_is_utf8(text);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (starts_c1_control(at)) {
            buffer_format(out, "\\x%02x\\x%02x", at[0], at[1]);
            at++;
        } else if (*at < ' ' || *at == 0x7f || (*at > 0x7f && !utf8)) {
            buffer_format(out, "\\x%02x", *at);
        } else {
            buffer_byte(out, (char)*at);
        }
    }
}
