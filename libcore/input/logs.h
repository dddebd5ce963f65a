/* The containers' logs that `kubectl cluster-info dump` prints between its lists. */
#ifndef INPUT_LOGS_H
#define INPUT_LOGS_H

#include "input/reading.h"
#include "input/stream.h"

/* Whether a log starts at the stream's `at`. */
bool logs_start(struct stream *stream);
/* Moves past it and its closing marker, but not past the end of that line. */
bool logs_skip(struct input_file *file, struct stream *stream);

#endif
