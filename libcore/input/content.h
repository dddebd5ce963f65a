/* Any bytes to documents. The first of them tell UTF-8 from UTF-16, and text from archives. */
#ifndef INPUT_CONTENT_H
#define INPUT_CONTENT_H

#include "input/reading.h"
#include "input/stream.h"

/* Reads the stream, which nothing has been read from, and frees its window. */
bool content_read(struct input_file *file, struct stream *stream);

#endif
