/* The layers between the bytes of one file and its documents, from the outside in. */
#ifndef INPUT_LAYERS_H
#define INPUT_LAYERS_H

#include "input/tokens.h"

/* Any bytes: the first of them tell UTF-8 from UTF-16, and text from archives. Reads the stream,
 * which nothing has been read from, and frees its window. */
bool content_read(struct input_file *file, struct stream *stream);
/* UTF-8 text: tells JSON from YAML, and both from what was piped in by mistake. */
bool text_read(struct input_file *file, struct stream *stream);

/* Reads the object or array at the stream's `at`, and those that follow it directly. An object is
 * checked whole and then built, unless it holds a list or a graph, whose elements are streamed.
 * If it fails with `unexpected` and `pinned` both set, nothing was delivered or consumed. */
bool json_read(struct tokens *tokens, bool may_be_yaml);

/* Whether a container's log, as `kubectl cluster-info dump` prints it, starts at `at`. */
bool logs_start(struct stream *stream);
/* Whether one starts in the next `length` bytes, which must be available. */
bool logs_start_within(const struct stream *stream, size_t length);
/* Moves past the log and its closing marker, but not past the end of that line. */
bool logs_skip(struct input_file *file, struct stream *stream);

/* Whether one of helm's own lines may begin with this byte. */
static inline bool helm_may_start(int byte)
{
    return (byte >= 'A' && byte <= 'Z') || byte == '.';
}

/* Moves past the lines of helm's own that start at `at`. False if there are none. */
bool helm_skip(struct input_file *file, struct stream *stream);
/* False, with the error set, where the notes of a dry run start at `at`. */
bool helm_refuse_notes(struct input_file *file, struct stream *stream);

#endif
