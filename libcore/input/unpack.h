/* Archives and compressed streams, read in one pass and never written to disk.
 *
 * libarchive and what it links would triple the start-up of every command, so it is loaded when
 * it is first needed.
 */
#ifndef INPUT_UNPACK_H
#define INPUT_UNPACK_H

#include "input/reading.h"
#include "input/stream.h"

bool unpack_read(struct input_file *file, struct stream *stream);

#endif
