#include "input/layers.h"

#define OPENING "==== START"
#define MARKER OPENING " logs for container "
#define CLOSING "==== END"

enum { MARKER_MOST = 1024 };

bool logs_start(struct stream *stream)
{
    return stream_starts(stream, MARKER);
}

bool logs_start_within(const struct stream *stream, size_t length)
{
    return memmem(stream->data + stream->at, length, MARKER, strlen(MARKER)) != NULL;
}

/* A log may hold anything, other markers too, and need not end its last line. */
bool logs_skip(struct input_file *file, struct stream *stream)
{
    long line = stream_line(stream, stream->at);
    char marker[MARKER_MOST] = CLOSING;
    size_t length = strlen(CLOSING);
    stream->at += strlen(OPENING);
    for (int byte; length < sizeof marker && (byte = stream_peek(stream, 0)) >= ' '; stream->at++)
        marker[length++] = (char)byte;
    file->reading->report->saw_logs = true;
    do {
        size_t available = stream_available(stream);
        const char *found = memmem(stream->data + stream->at, available, marker, length);
        if (found) {
            stream->at = (size_t)(found - stream->data) + length;
            return true;
        }
        if (available > length)
            stream->at = stream->size - length;
    } while (stream_fill(stream));
    return !stream->failed &&
           file_fail(file, line, "the dump is cut short: this log has no END marker");
}
